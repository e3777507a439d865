//! Short animations driven by the game's events: dust, sparks, a shake, and the blast of a knock-out.

use macroquad::prelude::*;
use tickback::EventReport;
use tickback_games::brawl::{Assets, Cue};

use crate::games::animations::Animations;
use crate::play::canvas::{arc, disc, floats, mix, seat_colour};
use crate::play::particles::{Burst, Particles};

/// Knockback at this speed, in metres a second, gets the largest sparks and shake.
const HARDEST_HIT: f32 = 30.0;

#[derive(Default)]
pub(super) struct Effects {
    running: Animations<Cue>,
    sparks: Particles,
}

impl Effects {
    pub(super) fn hear(&mut self, report: EventReport<Cue>) {
        if let Cue::Hit { seat, at, .. } = report.event {
            let colour = mix(seat_colour(seat.into()).0, YELLOW, 0.6);
            self.sparks.hear(&report, Some(Burst { at: floats(at), force: force(report.event), colour }));
        }
        self.running.hear(report);
    }

    /// How far heavy hits push the camera just now.
    pub(super) fn shake(&self) -> Vec2 {
        self.running.shake(force)
    }

    pub(super) fn draw(&mut self, assets: &Assets, elapsed_seconds: f32) {
        self.running.play(elapsed_seconds, |cue, progress| draw_cue(cue, progress, assets));
        self.sparks.draw(elapsed_seconds);
    }
}

/// From 0 for a brush to 1 for the hardest hit.
fn force(cue: Cue) -> f32 {
    match cue {
        Cue::Hit { speed, .. } => (speed.to_f32() / HARDEST_HIT).min(1.0),
        Cue::KnockOut { .. } => 1.0,
        Cue::Jump { .. } | Cue::Throw { .. } => 0.0,
    }
}

fn draw_cue(cue: Cue, progress: f32, assets: &Assets) {
    let fade = 1.0 - progress;
    let spread = 1.0 - fade.powi(3);
    match cue {
        Cue::Jump { at, .. } => {
            for side in [-0.6, -0.25, 0.25, 0.6] {
                disc(floats(at) + vec2(side, 0.05) * spread, 0.08 + 0.1 * spread, WHITE.with_alpha(0.4 * fade));
            }
        }
        Cue::KnockOut { seat, at } => {
            let (at, colour, zone) = (floats(at), seat_colour(seat.into()).0, assets.stage.blast_zone);
            let inward = (floats(zone.min).midpoint(floats(zone.max)) - at).normalize_or_zero();
            for (bend, length) in [(-0.4, 6.0), (0.4, 6.0), (-0.2, 9.0), (0.2, 9.0), (0.0, 13.0)] {
                let ray = Vec2::from_angle(bend).rotate(inward);
                let (half_base, tint) = (ray.perp() * 0.9 * fade, mix(WHITE, colour, 0.3 + 1.7 * f32::abs(bend)));
                draw_triangle(at - half_base, at + half_base, at + ray * length * spread, tint.with_alpha(fade));
            }
            arc(at, 4.0 * spread, 0.5 * fade, 0.0..1.0, colour.with_alpha(fade));
        }
        Cue::Hit { .. } | Cue::Throw { .. } => {}
    }
}
