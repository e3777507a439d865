//! Short animations driven by the game's events.

use macroquad::prelude::*;
use tickback::{EventReport, EventStatus};
use tickback_games::arena::{Arena, Cue, Piece, Tuning, Weapon};

use super::colour;
use super::field::MONSTER;
use crate::games::animations::Animations;
use crate::games::common::own_seat;
use crate::play::Moment;
use crate::play::canvas::{FAINT_INK, INK, arc, disc, floats, line};
use crate::play::particles::{Burst, Particles};

const FLAME: Color = Color::from_hex(0xffb347);

/// Further from the picture than confirmed ticks ever are, as after a seek in a replay.
const STALE_FRAMES: f64 = 120.0;

#[derive(Default)]
pub(super) struct Effects {
    running: Animations<Cue>,
    hits: Particles,
    /// What the others did. They are drawn from confirmed ticks, so it waits until the picture gets there.
    waiting: Vec<EventReport<Cue>>,
    own_seat: Option<usize>,
}

impl Effects {
    pub(super) fn hear(&mut self, report: EventReport<Cue>) {
        let actor = match report.event {
            Cue::Fired { seat, .. }
            | Cue::Refused { seat, .. }
            | Cue::Hit { seat, shot: Some(_), .. }
            | Cue::Death { piece: Piece::Player(seat), .. } => seat.into(),
            Cue::Death { .. } => Arena::MONSTER_SEAT,
            Cue::Hit { .. } | Cue::Blast { .. } | Cue::Bite { .. } => return self.start(report),
        };
        if Some(actor) == self.own_seat {
            self.start(report);
        } else if report.status == EventStatus::Confirmed {
            self.waiting.push(report);
        }
    }

    fn start(&mut self, report: EventReport<Cue>) {
        if let Cue::Hit { at, .. } = report.event {
            self.hits.hear(&report, Some(Burst { at: floats(at), force: 0.05, colour: INK }));
        }
        self.running.hear(report);
    }

    pub(super) fn draw(&mut self, moment: &Moment<Arena>, elapsed_seconds: f32) {
        self.own_seat = own_seat(moment);
        let shown = moment.view.time(Some(Arena::MONSTER_SEAT));
        for report in std::mem::take(&mut self.waiting) {
            match f64::from(report.frame) - shown {
                ahead if ahead.abs() > STALE_FRAMES => {}
                ahead if ahead > 0.0 => self.waiting.push(report),
                _ => EventReport::certain(report.id, report.key, report.frame, report.event)
                    .into_iter()
                    .for_each(|news| self.start(news)),
            }
        }
        self.running.play(elapsed_seconds, |cue, progress| draw_cue(cue, progress, moment.sim.assets()));
        self.hits.draw(elapsed_seconds);
    }
}

fn draw_cue(cue: Cue, progress: f32, tuning: &Tuning) {
    let fade = 1.0 - progress;
    let spread = 1.0 - fade.powi(3);
    match cue {
        Cue::Fired { seat, shot, from, to } => {
            let (width, alpha) = if shot.weapon == Weapon::Lance { (0.18 * fade, fade) } else { (0.06, fade.powi(4)) };
            line(floats(from), floats(to), width, colour(seat.into()).with_alpha(alpha));
        }
        Cue::Refused { shot, .. } => arc(floats(shot.muzzle()), spread, 0.08, 0.0..1.0, FAINT_INK.with_alpha(fade)),
        Cue::Hit { .. } => {}
        Cue::Blast { at, .. } => {
            let reach = tuning.blast_radius.to_f32() * spread;
            disc(floats(at), reach, FLAME.with_alpha(0.4 * fade * fade));
            arc(floats(at), reach, 0.14, 0.0..1.0, FLAME.with_alpha(fade));
        }
        Cue::Bite { at, .. } => arc(floats(at), 0.9 - 0.4 * spread, 0.12, 0.0..1.0, MONSTER.with_alpha(fade)),
        Cue::Death { piece, at, .. } => {
            let tint = if let Piece::Player(seat) = piece { colour(seat.into()) } else { MONSTER };
            for shard in 0..7 {
                let out = Vec2::from_angle(shard as f32 * 0.9);
                disc(floats(at) + out * 1.2 * spread, 0.2 * fade, tint);
            }
        }
    }
}
