//! Short animations driven by the game's events.

use macroquad::prelude::*;
use tickback::EventReport;
use tickback_games::barrage::{Cue, Tuning};

use super::ACTS;
use crate::games::animations::Animations;
use crate::play::canvas::{INK, arc, disc, floats, mix, seat_colour};
use crate::play::particles::{Burst, Particles};

#[derive(Default)]
pub(super) struct Effects {
    running: Animations<Cue>,
    sparks: Particles,
}

impl Effects {
    pub(super) fn hear(&mut self, report: EventReport<Cue>) {
        let burst = |at, force, colour| Some(Burst { at: floats(at), force, colour });
        let burst = match report.event {
            Cue::Hit { seat, at } => burst(at, 1.0, mix(seat_colour(seat.into()).0, WHITE, 0.3)),
            Cue::Graze { at, .. } => burst(at, 0.0, INK),
            Cue::Wound { at, .. } => burst(at, 0.15, Color::from_hex(0xffe9a8)),
            Cue::Break { act, at } => burst(at, 4.0, ACTS[act as usize].1),
            Cue::Bomb { .. } => None,
        };
        self.sparks.hear(&report, burst);
        self.running.hear(report);
    }

    /// How far the camera is pushed just now.
    pub(super) fn shake(&self) -> Vec2 {
        self.running.shake(|cue| if matches!(cue, Cue::Bomb { .. } | Cue::Break { .. }) { 2.0 } else { 0.0 })
    }

    pub(super) fn draw(&mut self, tuning: &Tuning, elapsed_seconds: f32) {
        self.running.play(elapsed_seconds, |cue, progress| match cue {
            Cue::Bomb { seat, at } => {
                wave(floats(at), tuning.bomb_radius.to_f32(), progress, seat_colour(seat.into()).0)
            }
            Cue::Break { act, at } => wave(floats(at), 36.0, progress, ACTS[act as usize].1),
            Cue::Hit { .. } | Cue::Graze { .. } | Cue::Wound { .. } => {}
        });
        self.sparks.draw(elapsed_seconds);
    }
}

fn wave(at: Vec2, reach: f32, progress: f32, colour: Color) {
    let fade = 1.0 - progress;
    let radius = reach * (1.0 - fade.powi(4));
    disc(at, radius, colour.with_alpha(0.3 * fade));
    arc(at, radius, 0.5 * fade, 0.0..1.0, mix(colour, WHITE, 0.6).with_alpha(fade));
}
