//! Short animations driven by the game's events. Each starts when its event is predicted, and stops early if a
//! rollback cancels it.

use macroquad::prelude::*;
use tickback::{EventReport, EventStatus};
use tickback_games::sumo::{Ability, Cue, Piece, Tuning};

use super::{ability_colour, ring};
use crate::play::canvas::{BACKGROUND, arc, disc, floats, mix, seat_colour};
use crate::play::particles::{Burst, Particles};

const SPARK: Color = Color::from_hex(0xfffbd0);
const LIFE_SECONDS: f32 = 0.5;
/// A hit at this speed, in metres a second, gets the largest sparks and shake.
const HARDEST_HIT: f32 = 14.0;

#[derive(Default)]
pub(super) struct Effects {
    running: Vec<Effect>,
    hits: Particles,
}

struct Effect {
    id: u64,
    cue: Cue,
    /// From 0 at the start to 1 at the end.
    progress: f32,
}

impl Effects {
    pub(super) fn hear(&mut self, report: EventReport<Cue>) {
        if let Cue::Hit { at, speed, .. } = report.event {
            self.hits.hear(&report, Some(Burst { at: floats(at), force: force(speed), colour: SPARK }));
        }
        match report.status {
            EventStatus::Predicted => self.running.push(Effect { id: report.id, cue: report.event, progress: 0.0 }),
            EventStatus::Cancelled => self.running.retain(|effect| effect.id != report.id),
            EventStatus::Confirmed => {}
        }
    }

    /// How far heavy hits push the camera just now.
    pub(super) fn shake(&self) -> Vec2 {
        let jolt = |effect: &Effect| match effect.cue {
            Cue::Hit { speed, .. } => (force(speed) - 0.5).max(0.0) * (1.0 - effect.progress).powi(4),
            _ => 0.0,
        };
        Vec2::from_angle(get_time() as f32 * 70.0) * 0.25 * self.running.iter().map(jolt).fold(0.0, f32::max)
    }

    pub(super) fn draw(&mut self, tuning: &Tuning, elapsed_seconds: f32) {
        for effect in &mut self.running {
            effect.draw(tuning);
            effect.progress += elapsed_seconds / LIFE_SECONDS;
        }
        self.running.retain(|effect| effect.progress < 1.0);
        self.hits.draw(elapsed_seconds);
    }
}

fn force(speed: tickback::Fx) -> f32 {
    (speed.to_f32() / HARDEST_HIT).min(1.0)
}

impl Effect {
    fn draw(&self, tuning: &Tuning) {
        let fade = 1.0 - self.progress;
        let spread = 1.0 - fade.powi(3);
        match self.cue {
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
                let (at, tumble) = (floats(at) + floats(velocity) * 0.2 * spread, 6.0 * self.progress);
                match piece {
                    Piece::Crate(_) => ring::draw_crate(at, tuning.crate_half.to_f32() * fade, tumble),
                    Piece::Wrestler(seat) => {
                        let colour = mix(seat_colour(seat.into()).0, BACKGROUND, self.progress);
                        ring::draw_figure(at, tuning.radius.to_f32() * fade, Vec2::from_angle(tumble), colour, 1.0);
                    }
                }
            }
        }
    }
}
