//! What the game's events leave on the picture: arrows, sparks, remains, the soldiers' poses and a line of news.

use macroquad::prelude::*;
use tickback::{EventReport, EventStatus};
use tickback_games::skirmish::{Cue, Kind, MAX_PLAYERS, Name, Piece, Well};

use super::fog::Eyes;
use super::sprites::{STONE, Sprite, Sprites};
use crate::play::canvas::{INK, floats, mix, seat_colour};

const BLOW_SECONDS: f32 = 0.3;
const BURST_SECONDS: f32 = 0.6;
const REMAINS_SECONDS: f32 = 20.0;
const NEWS_SECONDS: f32 = 3.0;
const SPARK: Color = Color::from_hex(0xfff1b8);

struct Effect {
    id: u64,
    cue: Cue,
    age: f32,
}

/// The simulation has no use for the way that a soldier faces, so the picture keeps it.
#[derive(Clone, Copy, Default)]
struct Pose {
    facing: Vec2,
    struck_at_seconds: Option<f32>,
}

#[derive(Default)]
pub(super) struct Effects {
    /// Cues that have not yet been held against the fog.
    heard: Vec<Effect>,
    running: Vec<Effect>,
    /// By seat and slot.
    poses: [Vec<Pose>; MAX_PLAYERS],
    news: Option<(String, f32)>,
    seconds: f32,
    /// How long the last picture took.
    step_seconds: f32,
}

impl Effects {
    pub(super) fn hear(&mut self, EventReport { id, event: cue, status, .. }: EventReport<Cue>) {
        match status {
            EventStatus::Predicted => self.heard.push(Effect { id, cue, age: 0.0 }),
            EventStatus::Cancelled => {
                [&mut self.heard, &mut self.running].into_iter().for_each(|list| list.retain(|effect| effect.id != id))
            }
            EventStatus::Confirmed => {}
        }
    }

    pub(super) fn news(&self) -> Option<&str> {
        self.news.as_ref().filter(|(_, since)| self.seconds - since < NEWS_SECONDS).map(|(text, _)| text.as_str())
    }

    pub(super) fn pass_time(&mut self, eyes: Eyes, seconds: f32) {
        (self.seconds, self.step_seconds) = (self.seconds + seconds, seconds);
        self.running.retain_mut(|effect| {
            effect.age += seconds;
            effect.age < if matches!(effect.cue, Cue::Strike { .. }) { BLOW_SECONDS } else { REMAINS_SECONDS }
        });
        for effect in std::mem::take(&mut self.heard) {
            if let Some(text) = headline(effect.cue, eyes.team) {
                self.news = Some((text, self.seconds));
            }
            let is_shown = match effect.cue {
                Cue::Strike { by, from, target, at } => {
                    if let Piece::Soldier(_) = by.piece {
                        let facing = floats(at - from).normalize_or(Vec2::X);
                        *self.pose_of(by) = Pose { facing, struck_at_seconds: Some(self.seconds) };
                    }
                    eyes.shows(target, at) && target.piece != Piece::Keep || eyes.sight(from) == tickback::Sight::Now
                }
                Cue::Fall { name, at } => eyes.shows(name, at),
                Cue::Capture { .. } => true,
                Cue::Refused { .. } => false,
            };
            self.running.extend(is_shown.then_some(effect));
        }
    }

    /// The way that a soldier faces on this picture, and how far it is into a blow, from 0 to 1.
    pub(super) fn pose(&mut self, name: Name, at: Vec2, velocity: Vec2) -> (Vec2, f32) {
        let (now, share) = (self.seconds, (10.0 * self.step_seconds).min(1.0));
        let pose = self.pose_of(name);
        let since_blow = pose.struck_at_seconds.map_or(f32::MAX, |then| now - then);
        if velocity.length_squared() > 0.5 && since_blow > 0.8 {
            pose.facing = pose.facing.lerp(velocity.normalize(), share);
        }
        // Until it has moved, it faces the middle of the island.
        (pose.facing.normalize_or((-at).normalize_or(Vec2::X)), (1.0 - since_blow / BLOW_SECONDS).max(0.0))
    }

    fn pose_of(&mut self, name: Name) -> &mut Pose {
        let (poses, slot) = (&mut self.poses[usize::from(name.seat) % MAX_PLAYERS], usize::from(name.slot));
        poses.resize(poses.len().max(slot + 1), Pose::default());
        &mut poses[slot]
    }

    /// What lies on the ground.
    pub(super) fn draw_remains(&self, sprites: &Sprites) {
        for effect in &self.running {
            let Cue::Fall { name, at } = effect.cue else { continue };
            let colour = if name.piece == Piece::Wall { STONE } else { seat_colour(name.seat.into()).0 };
            let tint = mix(colour, BLACK, 0.6).with_alpha(0.55 * (1.0 - effect.age / REMAINS_SECONDS));
            sprites.stretch(Sprite::Blot, floats(at), vec2(0.55, 0.36), name.serial as f32, tint);
        }
    }

    /// What flies over the soldiers.
    pub(super) fn draw_blows(&self, sprites: &Sprites) {
        let wave = |at, reach: f32, age: f32, colour: Color| {
            let left = 1.0 - age / BURST_SECONDS;
            sprites.draw(Sprite::Ring, floats(at), reach * (1.0 - left.powi(3)), 0.0, colour.with_alpha(left));
        };
        for &Effect { cue, age, .. } in self.running.iter().filter(|effect| effect.age < BURST_SECONDS) {
            let progress = age / BLOW_SECONDS;
            match cue {
                Cue::Strike {
                    by: Name { piece: Piece::Keep | Piece::Soldier(Kind::Archer), .. }, from, at, ..
                } => {
                    let (from, at) = (floats(from), floats(at));
                    sprites.stretch(
                        Sprite::Block,
                        from.lerp(at, progress),
                        vec2(0.3, 0.03),
                        (at - from).to_angle(),
                        INK,
                    );
                }
                Cue::Strike { at, .. } => {
                    sprites.draw(Sprite::Blot, floats(at), 0.3 * (1.0 - progress), 0.0, SPARK);
                }
                Cue::Fall { name, at } => {
                    let colour = mix(seat_colour(name.seat.into()).0, WHITE, 0.5);
                    wave(at, if name.piece == Piece::Keep { 16.0 } else { 0.9 }, age, colour);
                }
                Cue::Capture { seat, at, .. } => wave(at, 1.5 * Well::RADIUS.to_f32(), age, seat_colour(seat.into()).0),
                Cue::Refused { .. } => {}
            }
        }
    }
}

/// What to tell the player of `team` about a cue.
fn headline(cue: Cue, team: Option<u8>) -> Option<String> {
    match cue {
        Cue::Refused { seat, why } if team == Some(seat) => Some(why.to_string()),
        Cue::Capture { seat, .. } if team == Some(seat) => Some("You have taken a well".into()),
        Cue::Strike { target: Name { piece: Piece::Keep, seat, .. }, .. } if team == Some(seat) => {
            Some("Your keep is under attack".into())
        }
        Cue::Fall { name: Name { piece: Piece::Keep, seat, .. }, .. } => {
            Some(format!("{}'s keep has fallen", seat_colour(seat.into()).1))
        }
        _ => None,
    }
}
