//! The `--record` flag.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use tickback::{Game, Simulation};
use tickback_net::replay::{Header, Recorder, ReplayError, create_file};

use crate::assets::AssetsArg;
use crate::output::complain;

#[derive(Args)]
pub(crate) struct RecordArg {
    /// Record the match to a replay file; a replay that is there is moved aside
    #[arg(long = "record", id = "record", value_name = "FILE")]
    path: Option<PathBuf>,
}

impl RecordArg {
    pub(crate) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Creates the file, if one was asked for. Call it once the other arguments are accepted, so that a command that is
    /// refused touches no file, and before any peer waits on this one.
    pub(crate) fn create(&self, assets: &AssetsArg) -> Result<Option<Recording>> {
        let Some(path) = self.path.clone() else { return Ok(None) };
        ensure!(!assets.is_at(&path), "--record {} is the --assets file; record under another name", path.display());
        let (file, moved) = create_file(&path).with_context(|| format!("cannot write {}", path.display()))?;
        if let Some(moved) = moved {
            complain!("note: the replay that was at {} is now {}", path.display(), moved.display());
        }
        Ok(Some(Recording { path, file }))
    }
}

pub(crate) struct Recording {
    path: PathBuf,
    file: File,
}

impl Recording {
    pub(crate) fn recorder<G: Game>(&self, sim: &Simulation<G>) -> Result<Recorder<Box<dyn Write + Send>>> {
        let header = Header::of(sim)?.with_notes(concat!("tickback-demo ", env!("CARGO_PKG_VERSION")));
        Ok(Recorder::new(header, Box::new(self.file.try_clone()?)))
    }

    /// Says why the recording stopped early, if it did. The match went on regardless.
    pub(crate) fn fault(self, error: Option<&ReplayError>) -> Option<String> {
        error.map(|error| format!("the recording {} stopped early: {error}", self.path.display()))
    }
}
