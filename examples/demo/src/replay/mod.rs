//! The `replay` commands: thin wrappers on `tickback_net::replay`, for any game.

mod record;
mod take_over;
mod viewer;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::{Args, Subcommand, ValueEnum};
use serde_json::json;
use tickback::Game;
use tickback_net::replay::{self, Comparison, Ending, Replay};

pub(crate) use record::{RecordArg, Recording};

use crate::assets::AssetsArg;
use crate::games::{Example, GameName, Task};
use crate::output::{complain, say};
use crate::{Verdict, progress_bar};

#[derive(Args)]
pub(crate) struct ReplayArgs {
    #[command(subcommand)]
    command: ReplayCommand,
}

#[derive(Subcommand)]
enum ReplayCommand {
    /// Print what a recording holds, and whether it is whole
    Info { file: PathBuf },
    /// Play a recording's inputs again, and compare with its checksums and keyframes
    Verify {
        file: PathBuf,
        /// Print the result as one JSON object
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        assets: AssetsArg,
    },
    /// Find the first frame and the fields in which two recordings of one match differ
    Diff {
        a: PathBuf,
        b: PathBuf,
        #[command(flatten)]
        assets: AssetsArg,
    },
    /// Watch a recording in a window, with pause, step and a scrub bar
    View {
        file: PathBuf,
        #[command(flatten)]
        assets: AssetsArg,
    },
}

/// A command, and its first file.
pub(crate) struct Opened {
    command: ReplayCommand,
    replay: Replay,
}

impl ReplayArgs {
    pub(crate) fn open(self) -> Result<Opened> {
        use ReplayCommand::*;
        let (Info { file } | Verify { file, .. } | Diff { a: file, .. } | View { file, .. }) = &self.command;
        Ok(Opened { replay: open(file)?, command: self.command })
    }
}

impl Opened {
    /// Runs the command with the game that the file names.
    pub(crate) fn dispatch(self) -> Result<Verdict> {
        let name = &self.replay.header().game;
        match GameName::from_str(name, false) {
            Ok(game) => game.run(self),
            Err(_) if matches!(self.command, ReplayCommand::Info { .. }) => Ok(info(&self.replay)),
            Err(_) => bail!("the replay is of the game {name:?}, which this program does not have"),
        }
    }
}

impl Task for Opened {
    fn run<G: Example>(self) -> Result<Verdict> {
        match self.command {
            ReplayCommand::Info { .. } => Ok(info(&self.replay)),
            ReplayCommand::Verify { json, assets, .. } => verify::<G>(&self.replay, assets.load::<G>()?, json),
            ReplayCommand::Diff { b, assets, .. } => diff::<G>(&self.replay, &open(&b)?, assets.load::<G>()?),
            ReplayCommand::View { assets, .. } => viewer::open::<G>(self.replay, assets.load::<G>()?),
        }
    }
}

/// A file that ends early is still of use, up to there.
fn open(path: &Path) -> Result<Replay> {
    let replay = Replay::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    if replay.ending() != Ending::Complete {
        complain!("warning: {} is {}, and ends at frame {}", path.display(), replay.ending(), replay.last_frame());
    }
    if let Some(frame) = replay.crash_frame() {
        complain!("warning: {} ends in a crash; playing frame {frame} runs the tick that failed", path.display());
    }
    Ok(replay)
}

fn info(replay: &Replay) -> Verdict {
    say!("{replay}");
    Verdict::Passed
}

fn verify<G: Game>(replay: &Replay, assets: G::Assets, json: bool) -> Result<Verdict> {
    let progress = progress_bar(replay.last_frame() - replay.first_frame());
    let verdict = replay::verify::<G>(replay, assets.clone(), |done, _| progress.set_position(done.into()))?;
    drop(progress);
    if let Some(desync) = replay::explain::<G>(replay, assets)? {
        complain!("this machine vs a peer that disagreed with it: {desync}");
    }
    let (frames, checksums, outcome) = match &verdict {
        replay::Verdict::Matches { frame, checksum, .. } => {
            // A kill leaves a file cut short. Damage is a fault, and may hide any amount of the match.
            let damage = matches!(replay.ending(), Ending::Damaged { .. });
            let fault = damage.then(|| format!("the file is {}, so the rest cannot be checked", replay.ending()));
            (*frame, vec![format!("{checksum:016x}")], fault.map_or(Verdict::Passed, Verdict::Failed))
        }
        replay::Verdict::Departs(divergence) => {
            let reason = format!("the recording departs from a clean run at frame {}", divergence.frame);
            (divergence.agreed.unwrap_or(0), Vec::new(), Verdict::Failed(reason))
        }
        replay::Verdict::OtherBuild(replay::Mismatch::Assets(..)) => {
            bail!("{verdict}; give --assets the file that the match was played with, if any")
        }
        _ => bail!("{verdict}"),
    };
    if json {
        let (complete, result) = (replay.ending() == Ending::Complete, verdict.to_string());
        say!("{}", json!({ "frames": frames, "checksums": checksums, "complete": complete, "result": result }));
    } else {
        say!("{verdict}");
    }
    Ok(outcome)
}

fn diff<G: Game>(a: &Replay, b: &Replay, assets: G::Assets) -> Result<Verdict> {
    let comparison = replay::diff::<G>(a, b, assets)?;
    let verdict = match &comparison {
        Comparison::Same { .. } => Verdict::Passed,
        Comparison::States(divergence) => Verdict::Failed(format!("the states differ at frame {}", divergence.frame)),
        Comparison::Inputs { .. } => Verdict::Failed("the inputs differ, so these are not one match".into()),
        _ => bail!("the replays cannot be compared: {comparison}"),
    };
    say!("{comparison}");
    Ok(verdict)
}
