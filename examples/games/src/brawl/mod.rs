//! A platform fighter for 2 to 4. Hits add damage, damage adds knockback, and a fighter who is knocked out of the
//! blast zone loses a stock.
//!
//! This file runs the match: its phases, the order of a tick, and the stocks.

mod assets;
mod bot;
mod combat;
mod cue;
mod fighter;
mod items;
mod looks;
mod machinery;
mod pad;

use serde::{Deserialize, Serialize};
use tickback::{BodyMap, Capacity, Error, Game, Start, Tick, Vec2, World};

pub use assets::{
    Assets, BlastZone, Blow, Bridge, Build, Ground, Hazard, HitBox, ItemKind, Items, Lift, List, MAX_ITEMS, Moves,
    Prop, Stage, Strike,
};
use assets::{MAX_BRIDGES, MAX_GROUND_SHAPES, MAX_HAZARDS, MAX_LIFTS, MAX_PLANKS, MAX_PROP_SHAPES};
pub use cue::{Cue, Piece};
pub use fighter::{Action, Fighter, Move};
pub use items::Item;
use machinery::Machinery;
pub use pad::Pad;

use crate::Bot;

/// The most fighters in a match.
pub const MAX_PLAYERS: usize = 4;

/// The collision layers. Fighters meet only the stage, and pass through each other and through items.
mod layer {
    /// The engine's default, so that a stage file need not name it.
    pub(super) const STAGE: u32 = 1;
    pub(super) const FIGHTER: u32 = 2;
    pub(super) const ITEM: u32 = 4;
    /// The solid part of a hazard, which bats items about.
    pub(super) const BALL: u32 = 8;
    /// The sensors of hazards and thrown items.
    pub(super) const HARM: u32 = 16;
}

/// The picks and toggles of one match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rules {
    /// Fighters, from 2 to 4.
    pub players: u8,
    /// The knock-outs that put a fighter out of the match, or 0 to play for ever.
    pub stocks: u8,
    /// Whether the stage's swinging balls are there.
    pub hazards: bool,
    /// Whether items drop.
    pub items: bool,
}

impl Rules {
    /// An endless match with everything switched on.
    pub const fn new(players: u8) -> Self {
        Self { players, stocks: 0, hazards: true, items: true }
    }
}

/// Where a match stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    /// The stage is moving, but the pads do nothing yet.
    Countdown,
    /// The fight is on.
    Fight,
    /// The match is decided.
    Over {
        /// The last fighter with a stock, or `None` if the last ones went out together.
        winner: Option<u8>,
    },
}

/// The state of a match, beside the physics.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Brawl {
    /// The match's picks and toggles.
    pub rules: Rules,
    /// Where the match stands.
    pub phase: Phase,
    /// Ticks since the match began.
    pub clock: u32,
    /// One for each seat.
    pub fighters: heapless::Vec<Fighter, MAX_PLAYERS>,
    /// The items that nobody carries.
    pub items: BodyMap<Item, MAX_ITEMS>,
    /// How many item bodies there have been, for their tags.
    items_made: u32,
    machinery: Machinery,
    /// Bots take their whims from it, since outside a tick they have no generator.
    luck: u32,
}

impl Game for Brawl {
    const NAME: &'static str = "brawl";
    const BUILD: &'static str = "1";

    type Assets = Assets;
    type Setup = Rules;
    type Input = Pad;
    type Command = ();
    type Event = Cue;

    fn seats(rules: &Rules) -> usize {
        // `start` refuses a number outside these, and names brawl's limits in place of the engine's.
        usize::from(rules.players).clamp(2, MAX_PLAYERS)
    }

    /// Room for the largest stage that the assets can describe.
    fn capacity(_: &Rules) -> Capacity {
        let (planks, posts) = (MAX_BRIDGES * MAX_PLANKS, 2 * MAX_BRIDGES + MAX_HAZARDS);
        let bodies = 1 + posts + planks + MAX_LIFTS + MAX_HAZARDS + MAX_ITEMS + MAX_PLAYERS;
        let sensors = MAX_HAZARDS + MAX_ITEMS;
        let props = (MAX_LIFTS + MAX_ITEMS) * MAX_PROP_SHAPES;
        let shapes = MAX_GROUND_SHAPES + props + planks + MAX_HAZARDS + MAX_PLAYERS + sensors;
        Capacity::bodies(bodies as u32).shapes(shapes as u32).events(256)
    }

    fn start(rules: &Rules, start: &mut Start<Self>) -> Result<Self, Error> {
        if !(2..=MAX_PLAYERS).contains(&usize::from(rules.players)) {
            return Err(Error::Refused("brawl is for 2 to 4 players"));
        }
        start.world.set_gravity(-Vec2::Y * start.assets.gravity)?;
        let mut brawl = Self {
            rules: *rules,
            phase: Phase::Countdown,
            clock: 0,
            fighters: (0..rules.players).map(|_| Fighter::default()).collect(),
            items: BodyMap::new(),
            items_made: 0,
            machinery: Machinery::build(start.world, &start.assets.stage, rules.hazards)?,
            luck: start.rng.next_u32(),
        };
        for (seat, fighter) in (0..).zip(&mut brawl.fighters) {
            fighter.enter(seat, start.world, start.assets)?;
        }
        Ok(brawl)
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        // The world only refuses when assets made in code are outside its limits, or a loaded state names bodies that
        // are gone. That happens alike on every peer, and there is no game left to play.
        if self.play(tick).is_err() || matches!(self.phase, Phase::Over { .. }) {
            tick.finish();
        }
    }
}

impl Brawl {
    /// How many more knock-outs would put a seat's fighter out, or `None` in an endless match.
    pub fn stocks_left(&self, seat: usize) -> Option<u16> {
        self.fighters.get(seat).and_then(|fighter| fighter.stocks_left(self.rules))
    }

    fn play(&mut self, tick: &mut Tick<Self>) -> Result<(), Error> {
        // Before anything changes, so that a bot in an empty seat sees just what a player saw.
        let pads = self.read_pads(tick);
        self.clock = self.clock.wrapping_add(1);
        self.machinery.drive(tick.world, &tick.assets.stage, self.clock)?;
        self.run_items(tick)?;
        // Characters move after the step, onto platforms that are already where this frame shows them.
        tick.world.step();
        for (seat, pad) in (0..self.fighters.len()).zip(pads) {
            self.handle_item(seat, pad, tick)?;
            self.fighters[seat].act(seat as u8, pad, tick)?;
        }
        self.trade_blows(tick)?;
        self.knock_out(tick)?;
        self.bring_back(tick.world, tick.assets)?;
        self.judge(tick.assets);
        Ok(())
    }

    /// Each seat's input, or a bot's if it is empty.
    fn read_pads(&self, tick: &Tick<Self>) -> [Pad; MAX_PLAYERS] {
        let mut pads = [Pad::default(); MAX_PLAYERS];
        for (pad, seat) in pads.iter_mut().zip(tick.seats()).filter(|_| self.phase == Phase::Fight) {
            *pad = seat.input.unwrap_or_else(|| self.bot(tick.world, tick.assets, seat.index));
        }
        pads
    }

    fn knock_out(&mut self, tick: &mut Tick<Self>) -> Result<(), Error> {
        for seat in 0..self.fighters.len() {
            let fighter = &mut self.fighters[seat];
            let Some(body) = fighter.body() else { continue };
            let at = tick.world.body(body)?.position();
            if tick.assets.stage.blast_zone.holds(at) {
                continue;
            }
            tick.world.despawn(body)?;
            let scorer = fighter.leave();
            if let Some(scorer) = scorer.and_then(|scorer| self.fighters.get_mut(usize::from(scorer))) {
                scorer.knock_outs = scorer.knock_outs.saturating_add(1);
            }
            Cue::KnockOut { seat: seat as u8, at }.emit(tick);
        }
        Ok(())
    }

    fn bring_back(&mut self, world: &mut World, assets: &Assets) -> Result<(), Error> {
        for (seat, fighter) in (0..).zip(&mut self.fighters) {
            if fighter.body().is_none() && fighter.stocks_left(self.rules) != Some(0) {
                fighter.wait(seat, world, assets)?;
            }
        }
        Ok(())
    }

    fn judge(&mut self, assets: &Assets) {
        if self.phase == Phase::Countdown && self.clock >= u32::from(assets.countdown_ticks) {
            self.phase = Phase::Fight;
        }
        let mut standing = (0..self.fighters.len()).filter(|&seat| self.stocks_left(seat) != Some(0));
        if let (winner, None) = (standing.next(), standing.next()) {
            self.phase = Phase::Over { winner: winner.map(|seat| seat as u8) };
        }
    }
}
