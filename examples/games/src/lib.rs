//! The rules and bots of Tickback's example games. They need no `std` and draw nothing, so the demo, the tests and the
//! fuzzers all run the same code. Only `skirmish` needs an allocator, and it is behind the feature of that name.
#![no_std]
#![deny(clippy::float_arithmetic)]

#[cfg(feature = "skirmish")]
extern crate alloc;

pub mod arena;
pub mod barrage;
pub mod brawl;
#[cfg(feature = "skirmish")]
pub mod skirmish;
pub mod sumo;

use tickback::{Game, Simulation, Timeline, World};

/// A game that can play itself.
pub trait Bot: Game {
    /// What a bot in `seat` does now. It depends on the arguments alone, so it can run inside a tick for an empty
    /// seat, or outside as a peer's source of input.
    fn bot(&self, world: &World, assets: &Self::Assets, seat: usize) -> Self::Input;

    /// The command that a bot in `seat` gives now, if any. Ask once for each frame.
    fn bot_command(&self, _world: &World, _assets: &Self::Assets, _seat: usize) -> Option<Self::Command> {
        None
    }
}

/// What a bot in `seat` does on a simulation's next tick.
pub fn bot_input<G: Bot>(sim: &Simulation<G>, seat: usize) -> G::Input {
    sim.game().bot(sim.world(), sim.assets(), seat)
}

/// The command that a bot in `seat` gives on a simulation's next tick, if any.
pub fn bot_command<G: Bot>(sim: &Simulation<G>, seat: usize) -> Option<G::Command> {
    sim.game().bot_command(sim.world(), sim.assets(), seat)
}

/// The game's state on the newest confirmed frame. Scores and results are shown from it, since the present frame rests
/// on guessed inputs, and a rollback can take its win away.
pub fn confirmed_game<'a, 's, G: Game>(timeline: &'a Timeline<'s, Simulation<'s, G>>) -> &'a G {
    timeline.saved(timeline.confirmed()).expect("a timeline holds its confirmed frame").game()
}
