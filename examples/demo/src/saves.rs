//! The `--save` and `--resume` flags.

use std::path::{Path, PathBuf, absolute};

use anyhow::{Context, Result, anyhow, ensure};
use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, ValueEnum};
use tickback::{Game, Simulation};
use tickback_net::Participant;
use tickback_net::replay::{Header, Mismatch, ReplayError, Save};

use crate::games::GameName;

/// Said in place of saving, which leaves the last save from which one could play on.
pub(crate) const FINISHED: &str = "The game is over, so it is not saved";

#[derive(Args)]
#[command(next_help_heading = "Saves")]
pub(crate) struct SaveArgs {
    /// Save the match to this file, in place of an earlier save: `match` at its end, `play` on F5 and on leaving, and
    /// `serve` every 10 s and when play stops
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Go on with a saved match; its game, rules and seed are the file's
    #[arg(long, value_name = "FILE", conflicts_with_all = ["Picks", "seed"], value_parser = PathBufValueParser::new().try_map(Save::open))]
    resume: Option<Save>,
}

impl SaveArgs {
    /// The game that was `named`, or else the save's, or else sumo.
    pub(crate) fn game(&self, named: Option<GameName>) -> Result<GameName> {
        let (None, Some(save)) = (named, &self.resume) else { return Ok(named.unwrap_or(GameName::Sumo)) };
        let name = &save.header().game;
        GameName::from_str(name, false)
            .map_err(|_| anyhow!("the save is of the game {name:?}, which this program does not have"))
    }

    pub(crate) fn resumed(&self) -> Option<&Save> {
        self.resume.as_ref()
    }

    /// The saved match with `--resume`, and otherwise a new one.
    pub(crate) fn start<G: Game>(
        &self,
        assets: G::Assets,
        setup: G::Setup,
        seed: u64,
    ) -> Result<Simulation<'static, G>> {
        let Some(save) = &self.resume else { return Ok(Simulation::new(assets, setup, seed)?) };
        save.load(assets).map_err(|error| match error {
            ReplayError::OtherBuild(Mismatch::Assets(..)) => {
                anyhow!("{error}; give --assets the file that the match was played with, if any")
            }
            _ => error.into(),
        })
    }

    /// Refuses a `--save` that could not be written, before a match is played for it. It touches no file.
    pub(crate) fn check<G: Game>(&self, recording: Option<&Path>) -> Result<()> {
        let Some(path) = &self.save else { return Ok(()) };
        let is_recording = recording.is_some_and(|recording| absolute(recording).ok() == absolute(path).ok());
        ensure!(!is_recording, "--save and --record name the same file");
        Save::check_path(path, G::NAME).with_context(|| cannot_save(path))
    }

    /// Writes to the file of `--save`, and returns a line that says so.
    pub(crate) fn write(&self, save: &Save) -> Result<String> {
        let path = self.save.as_ref().context("there is no file to save to; start with --save FILE")?;
        save.write(path).with_context(|| cannot_save(path))?;
        Ok(format!("Saved frame {} to {}", save.frame(), path.display()))
    }

    pub(crate) fn is_saving(&self) -> bool {
        self.save.is_some()
    }
}

fn cannot_save(path: &Path) -> String {
    format!("cannot save to {}", path.display())
}

pub(crate) fn take<G: Game>(machine: &mut dyn Participant<Sim = Simulation<'static, G>>) -> Result<Save, ReplayError> {
    machine.save(Header::of(machine.sim())?)
}

/// Frame 0 of the same match, which is all that a machine without the file can build.
pub(crate) fn afresh<G: Game>(sim: &Simulation<G>) -> Result<Simulation<'static, G>> {
    Ok(Simulation::new(sim.assets().clone(), sim.setup().clone(), sim.seed())?)
}
