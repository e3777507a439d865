//! Skirmish, a strategy game for 2 to 4: hold wells for gold, train an army, and raze the others' keeps.
//!
//! This file runs the match. Players act through [`Order`]s alone, so the traffic does not grow with the armies. The
//! engine moves the units and works out what each side sees; the rules only say where to go and whom to hit.

mod army;
mod bot;
mod combat;
mod cue;
mod economy;
mod map;
mod name;
mod order;
mod setup;
mod soldier;
mod squad;
mod walls;

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};
use tickback::view::Visible;
use tickback::{Error, Game, Settings, Start, Tick, Vec2};

use crate::Bot;
pub use army::Army;
pub use cue::Cue;
pub use economy::Well;
pub use map::Map;
pub use name::{Name, Piece};
pub use order::{Order, Refusal};
pub use setup::{Kind, Rules, Stats, Tuning};
pub use soldier::{Soldier, Stance};
pub use squad::Squad;
pub use walls::wall_cells;

/// The most seats in a match.
pub const MAX_PLAYERS: usize = 4;

/// How a match ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    /// Only this seat's keep stands.
    Won(u8),
    /// The last keeps fell on one tick.
    Drawn,
}

/// The state of a match. Positions, the grid and what each side has seen are in the world.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skirmish {
    /// The match's picks and toggles.
    pub rules: Rules,
    /// The island's size and landmarks.
    pub map: Map,
    /// Ticks since the start.
    pub clock: u32,
    /// One for each seat.
    pub armies: Vec<Army>,
    /// The places that pay whoever holds them.
    pub wells: heapless::Vec<Well, { Map::MAX_WELLS }>,
    /// How the match ended, once it has.
    pub outcome: Option<Outcome>,
}

/// `clone_from` reuses the lists' room, so saving a frame allocates nothing.
impl Clone for Skirmish {
    fn clone(&self) -> Self {
        Self { armies: self.armies.clone(), wells: self.wells.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        let mut armies = core::mem::take(&mut self.armies);
        armies.clone_from(&source.armies);
        *self = Self { armies, wells: source.wells.clone(), ..*source };
    }
}

impl Game for Skirmish {
    const NAME: &'static str = "skirmish";
    const BUILD: &'static str = "1";
    /// A bit for each slot of the largest army, and the rest of the order.
    const COMMAND_BYTES: usize = Rules::MAX_ARMY / 8 + 24;

    type Assets = Tuning;
    type Setup = Rules;
    /// Nothing happens on every tick, so an input says only that the seat is taken.
    type Input = [u8; 0];
    type Command = Order;
    type Event = Cue;

    fn seats(rules: &Rules) -> usize {
        // `start` refuses a number outside these, and names skirmish's limits in place of the engine's.
        usize::from(rules.players).clamp(2, MAX_PLAYERS)
    }

    fn settings(_: &Rules) -> Settings {
        Settings::new().gravity(Vec2::ZERO)
    }

    fn start(rules: &Rules, start: &mut Start<Self>) -> Result<Self, Error> {
        let map = Map::new(rules)?;
        map.lay_out(rules, start.world, start.rng)?;
        let armies = (0..rules.players).map(|seat| Army::enter(seat, rules, map, start.world, start.assets));
        Ok(Self {
            rules: *rules,
            map,
            clock: 0,
            armies: armies.collect::<Result<_, _>>()?,
            wells: map.wells().map(|at| Well { at, owner: None }).collect(),
            outcome: None,
        })
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        // The world only refuses when a loaded state names bodies that are gone. That happens alike on every peer,
        // and there is no game left to play.
        if self.play(tick).is_err() || self.outcome.is_some() {
            tick.finish();
        }
    }
}

impl Visible for Skirmish {}

impl Skirmish {
    /// An order that sends all of a seat's soldiers toward a point, fighting whatever they meet.
    pub fn charge(&self, seat: usize, at: Vec2) -> Order {
        let slots = self.armies.get(seat).into_iter().flat_map(Army::soldiers).map(|(slot, _)| slot);
        Order::Attack { squad: Squad::of(slots), to: self.map.cell_at(at) }
    }

    /// How many soldiers are alive, over all seats.
    pub fn population(&self) -> u32 {
        self.armies.iter().map(|army| u32::from(army.size)).sum()
    }

    fn play(&mut self, tick: &mut Tick<Self>) -> Result<(), Error> {
        // Before anything changes, so that a bot in an empty seat sees just what a player saw.
        let empty_seats = tick.seats().filter(|seat| seat.input.is_none()).map(|seat| seat.index);
        let bots: heapless::Vec<_, MAX_PLAYERS> =
            empty_seats.filter_map(|seat| Some((seat, self.bot_command(tick.world, tick.assets, seat)?))).collect();
        for (seat, order) in tick.commands().chain(bots) {
            match self.check(seat, &order, tick.world, tick.assets) {
                Ok(()) => self.obey(seat, &order, tick)?,
                Err(why) => Cue::Refused { seat: seat as u8, why }.emit(tick),
            }
        }
        self.run_economy(tick)?;
        self.fight(tick)?;
        tick.world.step();
        self.clock = self.clock.wrapping_add(1);
        let mut standing = self.armies.iter().filter(|army| army.stands());
        self.outcome = match (standing.next(), standing.next()) {
            (None, _) => Some(Outcome::Drawn),
            (Some(last), None) => Some(Outcome::Won(last.seat)),
            _ => None,
        };
        Ok(())
    }
}
