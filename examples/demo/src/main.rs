//! Plays Tickback's example games: between bots over UDP, under a sync test, in a window, as a server, or from a replay.
//! It also holds the gallery of samples.
#![deny(clippy::print_stdout, clippy::print_stderr, reason = "they panic on a closed pipe; use `output`")]

mod assets;
mod bot_match;
mod cli;
mod commands;
mod games;
mod level;
mod output;
mod play;
mod replay;
mod rooms;
mod samples;
mod serve;
mod synctest;

use std::process::ExitCode;

use anyhow::Result;

use cli::Command;
use output::{complain, say};

/// The exit status for a desync or another failed check.
const FAILED: u8 = 1;
/// The exit status when a command cannot start, as with a bad argument.
const REFUSED: u8 = 2;

/// How a command ended, once it had started.
#[derive(Debug, PartialEq, Eq)]
enum Verdict {
    Passed,
    Failed(String),
}

fn main() -> ExitCode {
    ExitCode::from(conclude(cli::parse().and_then(run)))
}

fn run(command: Option<Command>) -> Result<Verdict> {
    match command {
        Some(Command::Match(args)) => args.game.check(&args.picks)?.run(args),
        Some(Command::Synctest(args)) => args.game.check(&args.picks)?.run(args),
        Some(Command::Play(args)) => args.game.check(&args.picks)?.run(args),
        Some(Command::Serve(args)) => args.game.check(&args.picks)?.run(args),
        Some(Command::Replay(args)) => args.open()?.dispatch(),
        Some(Command::Samples(args)) => args.run(),
        Some(Command::Level(args)) => args.run(),
        None => {
            let verdict = run(Some(cli::showcase()))?;
            say!("\nPlay it yourself:   cargo run --release -- play sumo      (or: brawl, barrage, arena, skirmish)");
            say!("See each feature:   cargo run --release -- samples");
            say!("Other commands:     cargo run --release -- --help");
            Ok(verdict)
        }
    }
}

/// Says in one line what went wrong, if anything, and gives the exit status.
fn conclude(outcome: Result<Verdict>) -> u8 {
    match outcome {
        Ok(Verdict::Passed) => output::fault().map_or(0, |error| {
            complain!("failed: cannot write the output: {error}");
            FAILED
        }),
        Ok(Verdict::Failed(reason)) => {
            complain!("failed: {reason}");
            FAILED
        }
        Err(error) => {
            complain!("error: {error:#}");
            REFUSED
        }
    }
}

/// A bar on standard error, drawn only if that is a terminal.
fn progress_bar(frames: u32) -> indicatif::ProgressBar {
    let style =
        indicatif::ProgressStyle::with_template("{bar:40} frame {pos} of {len}").expect("the template is valid");
    indicatif::ProgressBar::new(frames.into()).with_style(style).with_finish(indicatif::ProgressFinish::AndClear)
}

#[cfg(test)]
mod tests;
