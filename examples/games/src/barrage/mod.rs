//! Barrage, a bullet hell for 2 to 4: dodge together, and wear a boss down through five acts.
//!
//! This file runs the match: its phases, the hits and the end. Every shot is a projectile, so the state here is small.

mod boss;
mod bot;
mod cue;
mod pad;
mod setup;
mod ship;
mod shot;

use serde::{Deserialize, Serialize};
use tickback::view::Visible;
use tickback::{Body, BodyRef, Capacity, Error, Fx, Game, Settings, Shape, Start, Tick, Vec2, fx, vec2};

use crate::Bot;
pub use boss::{Act, Boss};
pub use cue::Cue;
pub use pad::Pad;
pub use setup::{Rules, Tuning};
pub use ship::Ship;
pub use shot::Shot;

/// The most ships in a match.
pub const MAX_PLAYERS: usize = 4;
/// The field reaches this far from the origin.
pub const FIELD: Vec2 = vec2!(22, 18);
/// The room for shots at each step of [`Rules::density`].
const SHOTS_PER_DENSITY: u32 = 2048;

const SHIPS: u32 = 1;
const BOSS: u32 = 2;
const WALLS: u32 = 4;

/// Where a match stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    /// Before each act, the boss moves to its place, holds its fire and cannot be hurt.
    Lull,
    /// An act is on.
    Fight,
    /// The last act is broken.
    Won,
    /// The last life is lost.
    Lost,
}

/// The state of a match, beside the physics.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Barrage {
    /// The match's picks and toggles.
    pub rules: Rules,
    /// Where the match stands.
    pub phase: Phase,
    /// Ticks since the phase began.
    pub clock: u32,
    /// The hits that the team can still take.
    pub lives: u16,
    /// One for each seat.
    pub ships: heapless::Vec<Ship, MAX_PLAYERS>,
    /// The enemy.
    pub boss: Boss,
}

impl Game for Barrage {
    const NAME: &'static str = "barrage";
    const BUILD: &'static str = "1";

    type Assets = Tuning;
    type Setup = Rules;
    type Input = Pad;
    type Command = ();
    type Event = Cue;

    fn seats(rules: &Rules) -> usize {
        // `start` refuses a number outside these, and names barrage's limits in place of the engine's.
        usize::from(rules.players).clamp(2, MAX_PLAYERS)
    }

    fn capacity(rules: &Rules) -> Capacity {
        let shots = SHOTS_PER_DENSITY * u32::from(rules.density.clamp(1, Rules::FULL_DENSITY));
        // Shots end a few at a time, and the default room for events would be most of each saved frame.
        Capacity::bodies(MAX_PLAYERS as u32 + 5).projectiles(shots).events(shots / 8)
    }

    fn settings(_: &Rules) -> Settings {
        Settings::new().gravity(Vec2::ZERO)
    }

    fn start(rules: &Rules, start: &mut Start<Self>) -> Result<Self, Error> {
        if !(2..=MAX_PLAYERS).contains(&usize::from(rules.players)) {
            return Err(Error::Refused("barrage is for 2 to 4 players"));
        }
        if !(1..=Rules::FULL_DENSITY).contains(&rules.density) {
            return Err(Error::Refused("barrage's density is from 1 to 4"));
        }
        // Shots end on four blocks that frame the field, a little way out so that they leave the picture first.
        for side in [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y] {
            let at = side * (side.dot(FIELD).abs() + fx!(30.6));
            start.world.spawn(Body::fixed().at(at), Shape::rect(fx!(30), fx!(30)).layers(WALLS, 0))?;
        }
        let ships = (0..rules.players).map(|seat| Ship::enter(seat, rules, start.world, start.assets));
        Ok(Self {
            rules: *rules,
            phase: Phase::Lull,
            clock: 0,
            lives: u16::from(rules.lives) * u16::from(rules.players),
            ships: ships.collect::<Result<_, _>>()?,
            boss: Boss::enter(rules, start.world, start.assets)?,
        })
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        // The world only refuses when a loaded state names bodies that are gone. That happens alike on every peer,
        // and there is no game left to play.
        if matches!(self.phase, Phase::Won | Phase::Lost) || self.play(tick).is_err() {
            tick.finish();
        }
    }
}

impl Visible for Barrage {
    fn owner(&self, body: BodyRef) -> Option<usize> {
        self.seat_of(body.id())
    }
}

impl Barrage {
    fn seat_of(&self, body: tickback::BodyId) -> Option<usize> {
        self.ships.iter().position(|ship| ship.body == body)
    }

    fn play(&mut self, tick: &mut Tick<Self>) -> Result<(), Error> {
        // Before anything changes, so that a bot in an empty seat sees just what a player saw.
        let pads: heapless::Vec<Pad, MAX_PLAYERS> = (0..self.ships.len())
            .map(|seat| tick.input(seat).unwrap_or_else(|| self.bot(tick.world, tick.assets, seat)))
            .collect();
        for ((seat, ship), pad) in (0..).zip(&mut self.ships).zip(pads) {
            ship.obey(seat, pad, tick)?;
        }
        let attack_clock = (self.phase == Phase::Fight).then_some(self.clock);
        self.boss.play(attack_clock, &self.rules, &self.ships, tick)?;
        tick.world.step();
        self.take_hits(tick)?;
        for (seat, ship) in (0..).zip(&mut self.ships) {
            ship.graze(seat, &self.rules, tick)?;
        }
        self.clock = self.clock.wrapping_add(1);
        self.judge(tick)
    }

    fn take_hits(&mut self, tick: &mut Tick<Self>) -> Result<(), Error> {
        for index in 0..tick.world.projectile_event_count() {
            let Some(event) = tick.world.projectile_event(index) else { break };
            let target = event.hit.map(|hit| hit.target.body);
            if let Some(seat) = target.and_then(|body| self.seat_of(body)) {
                let is_hurt = self.ships[seat].take_hit(seat as u8, tick)?;
                self.lives = self.lives.saturating_sub(is_hurt.into());
            } else if target == Some(self.boss.body) && self.phase == Phase::Fight {
                self.boss.health = self.boss.health.saturating_sub(1);
                // A spark for one dart in eight is plenty.
                if event.word % 8 == 0 {
                    Cue::Wound { dart: event.word, at: event.position }.emit(tick);
                }
            } else if Shot::from_kind(event.kind) == Some(Shot::Warning) {
                boss::ignite(&event, tick.world);
            }
        }
        Ok(())
    }

    fn judge(&mut self, tick: &mut Tick<Self>) -> Result<(), Error> {
        let endless = self.rules.lives == 0;
        if self.lives == 0 && !endless {
            self.begin(Phase::Lost);
        } else if self.phase == Phase::Lull && self.clock >= u32::from(tick.assets.lull_ticks) {
            self.begin(Phase::Fight);
        } else if self.phase == Phase::Fight && self.boss.health == 0 {
            Cue::Break { act: self.boss.act, at: tick.world.body(self.boss.body)?.position() }.emit(tick);
            tick.world.cancel_within(Vec2::ZERO, Fx::MAX, |_| true);
            match self.boss.act.next().or(endless.then_some(Act::Rings)) {
                Some(act) => {
                    self.boss.begin(act, &self.rules, tick.assets);
                    self.begin(Phase::Lull);
                }
                None => self.begin(Phase::Won),
            }
        }
        Ok(())
    }

    fn begin(&mut self, phase: Phase) {
        (self.phase, self.clock) = (phase, 0);
    }
}
