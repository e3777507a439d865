//! The games that the demo knows. To add one, implement [`Example`] for it and give it a [`GameName`].

mod animations;
mod arena;
mod barrage;
mod brawl;
pub(crate) mod common;
pub(crate) mod debug;
mod skirmish;
mod sumo;

use std::path::Path;

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;
use tickback::view::{Feel, Visible};
use tickback_games::Bot;
use tickback_games::arena::Arena;
use tickback_games::barrage::Barrage;
use tickback_games::brawl::Brawl;
use tickback_games::skirmish::Skirmish;
use tickback_games::sumo::Sumo;

use crate::Verdict;
use crate::cli::{Mode, Picks};
use crate::play::View;

/// What the demo needs from a game beyond its rules and its bot.
pub(crate) trait Example: Bot<Assets: Default + Sync, Setup: Sync> + Visible {
    /// Its controls and drawing.
    type View: View<Self>;

    /// How its players keep in step, unless `--mode` says otherwise: by rollback, in lockstep or with a server.
    const MODE: Mode = Mode::Rollback;

    /// The setup for a match that ends when someone has `goal` points, or never if that is 0.
    fn setup(picks: &Picks, goal: u8) -> Self::Setup;

    /// How the player in a seat sees it, until the overlay says otherwise.
    fn feel(_seat: usize) -> Feel {
        Feel::new()
    }

    /// The assets that `--assets` names.
    fn read_assets(_: &Path) -> Result<Self::Assets> {
        bail!("{} has no asset file, so --assets does not apply; brawl has one", Self::NAME)
    }
}

/// A command that works on any game.
pub(crate) trait Task {
    fn run<G: Example>(self) -> Result<Verdict>;
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum GameName {
    /// Push the others out of a shrinking ring; 2 to 8 players
    Sumo,
    /// Knock the others off a stage of platforms; 2 to 4 players
    Brawl,
    /// Dodge thousands of shots together, and bring down the boss; 2 to 4 players
    Barrage,
    /// Shoot it out among monsters, with lag compensation; 2 to 32 players
    Arena,
    /// Lead an army of up to thousands against the others' keeps, in lockstep; 2 to 4 players
    Skirmish,
}

impl GameName {
    /// Refuses the flags that belong to another game.
    pub(crate) fn check(self, picks: &Picks) -> Result<Self> {
        let has_armies = picks.units.is_some() || picks.side.is_some() || picks.pitched;
        ensure!(!has_armies || matches!(self, Self::Skirmish), "--units, --side and --pitched apply only to skirmish");
        Ok(self)
    }

    pub(crate) fn run(self, task: impl Task) -> Result<Verdict> {
        match self {
            Self::Sumo => task.run::<Sumo>(),
            Self::Brawl => task.run::<Brawl>(),
            Self::Barrage => task.run::<Barrage>(),
            Self::Arena => task.run::<Arena>(),
            Self::Skirmish => task.run::<Skirmish>(),
        }
    }
}
