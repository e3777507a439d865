//! Writes the goldens, their seals and the stored files for the present simulation revision.
//!
//! It refuses to change what that revision already has, unless `--unreleased` asks and no release has had it.

mod records;
mod samples;

use std::fs;
use std::process::ExitCode;

use records::{Seals, golden_path, play_scenes, seals_path, stored_files};
use tickback::SIMULATION_REVISION;

/// The last revision that a release has had. Users hold its files.
const RELEASED_REVISION: u32 = 1;

fn bless(unreleased: bool) -> Result<(), Box<dyn std::error::Error>> {
    if unreleased && SIMULATION_REVISION == RELEASED_REVISION {
        return Err(format!("revision {RELEASED_REVISION} has been released; raise SIMULATION_REVISION").into());
    }
    let (golden, mut seals) = (play_scenes(true), Seals::parse(&fs::read_to_string(seals_path())?));
    if unreleased {
        seals.forget(SIMULATION_REVISION);
    }
    let sealed = seals.admit(&golden).map_err(|changed| {
        format!(
            "the results of {} have changed; raise SIMULATION_REVISION, or pass --unreleased if no release has revision \
             {SIMULATION_REVISION}",
            changed.join(", ")
        )
    })?;
    fs::write(golden_path(), golden)?;
    fs::write(seals_path(), seals.to_string())?;
    println!("sealed {sealed} scenes for revision {SIMULATION_REVISION}");
    for (path, bytes) in stored_files().into_iter().filter(|(path, _)| unreleased || !path.exists()) {
        fs::write(&path, bytes)?;
        println!("wrote {}", path.display());
    }
    Ok(())
}

fn main() -> ExitCode {
    let result = match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [] => bless(false),
        [flag] if flag == "--unreleased" => bless(true),
        _ => Err("the only argument is --unreleased".into()),
    };
    result.map_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
