//! What a replay says about the match and the build that recorded it.

use std::fmt;

use tickback::{Game, Identity, InputLayout, SIMULATION_REVISION, SimError, Simulate, Simulation};

use super::ReplayError;

/// The start of a replay.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    /// The game's [`NAME`](Game::NAME).
    pub game: String,
    /// The game's [`BUILD`](Game::BUILD).
    pub build: String,
    /// The engine's [`SIMULATION_REVISION`].
    pub revision: u32,
    /// From [`Simulation::hash_assets`].
    pub asset_hash: u64,
    /// The match's [`Setup`](Game::Setup), as postcard.
    pub setup: Vec<u8>,
    /// The match's seed.
    pub seed: u64,
    /// Frames a second.
    pub tick_rate: u32,
    /// The number of seats.
    pub seats: usize,
    /// The size of one seat's input.
    pub input_bytes: usize,
    /// The size of the largest command, or 0 if the game has none.
    pub command_bytes: usize,
    /// Whatever the recording program wants to keep, such as names and the date.
    pub notes: String,
}

impl Header {
    /// Describes a match of a [`Game`].
    pub fn of<G: Game>(sim: &Simulation<G>) -> Result<Self, SimError> {
        Ok(Self { setup: tickback::encode_setup(sim.setup())?, seed: sim.seed(), ..Self::new(sim)? })
    }

    /// Describes any simulation by its [identity](Simulate::identity). The setup and seed are left for the caller.
    pub fn new<'s>(sim: &impl Simulate<'s>) -> Result<Self, SimError> {
        let Identity { game, build, revision, asset_hash, .. } = sim.identity()?;
        Ok(Self { game: game.into(), build: build.into(), revision, asset_hash, ..Self::nameless(sim) })
    }

    /// Only the sizes and the tick rate, which spares hashing the assets.
    pub(super) fn nameless<'s>(sim: &impl Simulate<'s>) -> Self {
        Self {
            game: String::new(),
            build: String::new(),
            revision: SIMULATION_REVISION,
            asset_hash: 0,
            setup: Vec::new(),
            seed: 0,
            tick_rate: sim.tick_rate(),
            seats: sim.layout().seats(),
            input_bytes: sim.layout().input_bytes(),
            command_bytes: sim.layout().command_bytes(),
            notes: String::new(),
        }
    }

    /// Sets the notes.
    #[must_use]
    pub fn with_notes(self, notes: impl Into<String>) -> Self {
        Self { notes: notes.into(), ..self }
    }

    pub(super) fn layout(&self) -> Result<InputLayout, SimError> {
        InputLayout::new(self.seats, self.input_bytes)?.with_commands(self.command_bytes)
    }

    pub(super) fn check_layout(&self, of_match: InputLayout) -> Result<(), ReplayError> {
        if self.layout() != Ok(of_match) {
            return Err(ReplayError::Unusable("its header has other seats or inputs than the match"));
        }
        Ok(())
    }

    /// The first reason why the same inputs need not give the same results under the two headers.
    pub fn mismatch(&self, other: &Self) -> Option<Mismatch> {
        if self.revision != other.revision {
            Some(Mismatch::Revision(self.revision, other.revision))
        } else if self.build != other.build {
            Some(Mismatch::Build(self.build.clone(), other.build.clone()))
        } else {
            (self.asset_hash != other.asset_hash).then_some(Mismatch::Assets(self.asset_hash, other.asset_hash))
        }
    }
}

/// Why a replay's results may differ from another's, or from this build's, with no desync. The replay's value is first.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mismatch {
    /// The engine's simulation revisions.
    Revision(u32, u32),
    /// The game's build ids.
    Build(String, String),
    /// The hashes of the assets.
    Assets(u64, u64),
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Revision(recorded, other) => write!(f, "recorded with simulation revision {recorded}, not {other}"),
            Self::Build(recorded, other) => write!(f, "recorded with build {recorded:?}, not {other:?}"),
            Self::Assets(recorded, other) => write!(f, "recorded with assets {recorded:016x}, not {other:016x}"),
        }
    }
}
