//! Sumo for 2 to 8: steer, hold to charge, release to launch, and push the others out of a shrinking ring.
//!
//! This file runs the match: its phases, the ring and the score.

mod bot;
mod cue;
mod fight;
mod looks;
mod pad;
mod setup;
mod wrestler;

use serde::{Deserialize, Serialize};
use tickback::{Angle, Body, Capacity, Error, Fx, Game, Rng, Settings, Shape, Start, Tick, Vec2, World, fx};

pub use cue::{Cue, Piece};
pub use pad::{Ability, Pad};
pub use setup::{Rules, Tuning};
pub use wrestler::{Stance, Wrestler};

/// The most wrestlers in a match.
pub const MAX_PLAYERS: usize = 8;
const CRATES: u8 = 6;
const MAX_PIECES: usize = MAX_PLAYERS + CRATES as usize;
/// How often a match without rounds replaces a lost crate.
const RESTOCK_TICKS: u32 = 240;

/// Where a match stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    /// Everyone is on their mark, and nothing moves.
    Countdown,
    /// The round is on.
    Fight,
    /// The round is decided.
    RoundOver {
        /// The last wrestler in the ring, or `None` if the last ones fell together.
        winner: Option<u8>,
    },
    /// The match is decided.
    MatchOver {
        /// Who reached the goal.
        winner: u8,
    },
}

/// The state of a match, beside the physics.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sumo {
    /// The match's picks and toggles.
    pub rules: Rules,
    /// Where the match stands.
    pub phase: Phase,
    /// Ticks since the phase began.
    pub clock: u32,
    /// The round, from 1.
    pub round: u16,
    /// The ring's present radius. Its centre is the origin.
    pub ring: Fx,
    /// One for each seat.
    pub wrestlers: heapless::Vec<Wrestler, MAX_PLAYERS>,
    /// Drawn anew each round. Bots take their whims from it, since outside a tick they have no generator.
    luck: u32,
}

impl Game for Sumo {
    const NAME: &'static str = "sumo";
    const BUILD: &'static str = "1";

    type Assets = Tuning;
    type Setup = Rules;
    type Input = Pad;
    type Command = ();
    type Event = Cue;

    fn seats(rules: &Rules) -> usize {
        // `start` refuses a number outside these, and names sumo's limits in place of the engine's.
        usize::from(rules.players).clamp(2, MAX_PLAYERS)
    }

    fn capacity(_: &Rules) -> Capacity {
        Capacity::bodies(MAX_PIECES as u32)
    }

    fn settings(_: &Rules) -> Settings {
        Settings::new().gravity(Vec2::ZERO)
    }

    fn start(rules: &Rules, start: &mut Start<Self>) -> Result<Self, Error> {
        if !(2..=MAX_PLAYERS).contains(&usize::from(rules.players)) {
            return Err(Error::Refused("sumo is for 2 to 8 players"));
        }
        let wrestlers = (0..rules.players).map(|_| Wrestler::default()).collect();
        let mut sumo =
            Self { rules: *rules, phase: Phase::Countdown, clock: 0, round: 0, ring: Fx::ZERO, wrestlers, luck: 0 };
        sumo.set_up_round(start.world, start.rng, start.assets, 0)?;
        Ok(sumo)
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        // The world only refuses when the tuning is outside its limits or a loaded state names bodies that are gone.
        // That happens alike on every peer, and there is no game left to play.
        if self.play(tick).is_err() {
            tick.finish();
        }
    }
}

impl Sumo {
    /// The ring's radius at the start of a round.
    pub fn full_ring(&self, tuning: &Tuning) -> Fx {
        tuning.ring_radius + tuning.ring_radius_per_player * i32::from(self.rules.players)
    }

    fn play(&mut self, tick: &mut Tick<Self>) -> Result<(), Error> {
        let tuning = tick.assets;
        // Before anything changes, so that a bot in an empty seat sees just what a player saw.
        let pads = self.read_pads(tick);
        self.clock = self.clock.saturating_add(1);
        match self.phase {
            Phase::Countdown if self.clock >= u32::from(tuning.countdown_ticks) => self.begin(Phase::Fight),
            Phase::Fight if self.rules.rounds => {
                self.shrink_ring(tuning);
                self.fight(pads, tick)?;
                self.judge_round(tick);
            }
            Phase::Fight => {
                self.bring_back(tick)?;
                self.fight(pads, tick)?;
            }
            Phase::RoundOver { .. } if self.clock >= u32::from(tuning.pause_ticks) => {
                let frame = tick.frame();
                self.set_up_round(tick.world, tick.rng, tuning, frame)?;
            }
            Phase::MatchOver { .. } => tick.finish(),
            Phase::Countdown | Phase::RoundOver { .. } => {}
        }
        Ok(())
    }

    fn begin(&mut self, phase: Phase) {
        (self.phase, self.clock) = (phase, 0);
    }

    fn set_up_round(&mut self, world: &mut World, rng: &mut Rng, tuning: &Tuning, frame: u32) -> Result<(), Error> {
        while let Some(id) = { world.bodies().next().map(|body| body.id()) } {
            world.despawn(id)?;
        }
        self.begin(Phase::Countdown);
        self.round = self.round.saturating_add(1);
        self.ring = self.full_ring(tuning);
        self.luck = rng.next_u32();
        for seat in 0..self.wrestlers.len() {
            self.put_on_mark(seat, world, tuning, frame)?;
        }
        (0..CRATES).try_for_each(|number| self.drop_crate(number, world, rng, tuning, frame))
    }

    /// The marks are spread evenly round the ring, clockwise from the left.
    fn put_on_mark(&mut self, seat: usize, world: &mut World, tuning: &Tuning, frame: u32) -> Result<(), Error> {
        let bearing = Angle::HALF - Angle::from_ratio(seat as i32, self.wrestlers.len() as i32);
        let mark = bearing.direction() * (self.ring * fx!(0.62));
        self.wrestlers[seat].enter(world, tuning, mark, Piece::Wrestler(seat as u8).tag(frame))
    }

    /// Each crate has its own sector inside the marks, so that no two start overlapping.
    fn drop_crate(
        &self,
        number: u8,
        world: &mut World,
        rng: &mut Rng,
        tuning: &Tuning,
        frame: u32,
    ) -> Result<(), Error> {
        if !self.rules.hazards {
            return Ok(());
        }
        let bearing = Angle::from_turns((Fx::from_int(number.into()) + rng.unit() / 3) / i32::from(CRATES));
        let at = bearing.direction() * (self.ring * rng.range(fx!(0.27), fx!(0.42)));
        let body = Body::dynamic().at(at).angle(Angle::from_turns(rng.unit())).mass(tuning.crate_mass);
        let body = body.damping(tuning.drag, tuning.drag).tag(Piece::Crate(number).tag(frame));
        world.spawn(body, Shape::rect(tuning.crate_half, tuning.crate_half)).map(drop)
    }

    fn shrink_ring(&mut self, tuning: &Tuning) {
        if self.clock > u32::from(tuning.grace_ticks) {
            self.ring = (self.ring - self.full_ring(tuning) / i32::from(tuning.closing_ticks)).max(Fx::ZERO);
        }
    }

    fn judge_round(&mut self, tick: &mut Tick<Self>) {
        let mut standing = (0..).zip(&self.wrestlers).filter_map(|(seat, wrestler)| wrestler.body.map(|_| seat));
        if let (winner, None) = (standing.next(), standing.next()) {
            self.begin(Phase::RoundOver { winner });
            if let Some(seat) = winner {
                self.award(seat, tick);
            }
        }
    }

    fn award(&mut self, seat: u8, tick: &mut Tick<Self>) {
        let decided = matches!(self.phase, Phase::MatchOver { .. });
        let Some(wrestler) = self.wrestlers.get_mut(usize::from(seat)).filter(|_| !decided) else { return };
        wrestler.score = wrestler.score.saturating_add(1);
        Cue::Score { seat, total: wrestler.score }.emit(tick);
        if wrestler.score == self.rules.goal {
            self.begin(Phase::MatchOver { winner: seat });
        }
    }

    /// Without rounds, nothing resets the ring: the fallen return after a pause, and lost crates one by one.
    fn bring_back(&mut self, tick: &mut Tick<Self>) -> Result<(), Error> {
        let frame = tick.frame();
        for seat in 0..self.wrestlers.len() {
            let wrestler = &mut self.wrestlers[seat];
            if wrestler.body.is_none() {
                wrestler.absent = wrestler.absent.saturating_add(1);
                if wrestler.absent >= tick.assets.pause_ticks {
                    self.put_on_mark(seat, tick.world, tick.assets, frame)?;
                }
            }
        }
        let is_lost =
            |&number: &u8| tick.world.bodies().all(|body| Piece::from_tag(body.tag()) != Piece::Crate(number));
        if self.clock.is_multiple_of(RESTOCK_TICKS)
            && let Some(number) = (0..CRATES).find(is_lost)
        {
            self.drop_crate(number, tick.world, tick.rng, tick.assets, frame)?;
        }
        Ok(())
    }
}
