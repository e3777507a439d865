//! Short animations driven by the game's events.

use macroquad::prelude::*;
use tickback::EventReport;
use tickback_games::sumo::{Ability, Cue, Piece, Tuning};

use super::{ability_colour, ring};
use crate::games::animations::Animations;
use crate::play::canvas::{BACKGROUND, arc, disc, floats, mix, seat_colour};
use crate::play::particles::{Burst, Particles};

const SPARK: Color = Color::from_hex(0xfffbd0);
/// A hit at this speed, in metres a second, gets the largest sparks and shake.
const HARDEST_HIT: f32 = 14.0;

#[derive(Default)]
pub(super) struct Effects {
    running: Animations<Cue>,
    hits: Particles,
}

impl Effects {
    pub(super) fn hear(&mut self, report: EventReport<Cue>) {
        if let Cue::Hit { at, speed, .. } = report.event {
            self.hits.hear(&report, Some(Burst { at: floats(at), force: force(speed), colour: SPARK }));
        }
        self.running.hear(report);
    }

    /// How far heavy hits push the camera just now.
    pub(super) fn shake(&self) -> Vec2 {
        self.running.shake(|cue| if let Cue::Hit { speed, .. } = cue { force(speed) } else { 0.0 })
    }

    pub(super) fn draw(&mut self, tuning: &Tuning, elapsed_seconds: f32) {
        self.running.play(elapsed_seconds, |cue, progress| draw_cue(cue, progress, tuning));
        self.hits.draw(elapsed_seconds);
    }
}

fn force(speed: tickback::Fx) -> f32 {
    (speed.to_f32() / HARDEST_HIT).min(1.0)
}

fn draw_cue(cue: Cue, progress: f32, tuning: &Tuning) {
    let fade = 1.0 - progress;
    let spread = 1.0 - fade.powi(3);
    match cue {
        Cue::Launch { at, toward, .. } => {
            for puff in [-0.7, -0.25, 0.25, 0.7] {
                let back = Vec2::from_angle(puff).rotate(-floats(toward));
                disc(floats(at) + back * (0.5 + spread), 0.15 + 0.2 * spread, WHITE.with_alpha(0.5 * fade));
            }
        }
        Cue::Hit { .. } | Cue::Cast { ability: Ability::Shield, .. } | Cue::Score { .. } => {}
        Cue::Cast { ability, at, .. } => {
            let (reach, colour) = (tuning.ability_range.to_f32() * spread, ability_colour(ability));
            disc(floats(at), reach, colour.with_alpha(0.35 * fade));
            arc(floats(at), reach, 0.14, 0.0..1.0, colour.with_alpha(fade));
        }
        Cue::RingOut { piece, at, velocity } => {
            let (at, tumble) = (floats(at) + floats(velocity) * 0.2 * spread, 6.0 * progress);
            match piece {
                Piece::Crate(_) => ring::draw_crate(at, tuning.crate_half.to_f32() * fade, tumble),
                Piece::Wrestler(seat) => {
                    let colour = mix(seat_colour(seat.into()).0, BACKGROUND, progress);
                    ring::draw_figure(at, tuning.radius.to_f32() * fade, Vec2::from_angle(tumble), colour, 1.0);
                }
            }
        }
    }
}
