//! Times Tickback, Box2D and Rapier on the same scenes. The headline is the rollback frame: one restore, eight
//! ticks each followed by a save, and one checksum.

mod armies;
mod chart;
mod check;
mod engines;
mod measure;
mod report;

use std::path::PathBuf;
use std::process::ExitCode;

use bench_scenes::ALL;
use clap::builder::PossibleValuesParser;
use clap::{Parser, ValueEnum, value_parser};

use engines::Name;
use report::Ratios;

/// Times Tickback, Box2D and Rapier on the same scenes. Exits with 1 if an engine loses a scene.
#[derive(Parser)]
struct Args {
    /// Run only this scene; may be repeated
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(ALL.iter().map(|&(name, _)| name).chain([armies::NAME])))]
    scene: Vec<String>,
    /// Run only this engine, as for profiling; may be repeated [default: Tickback and the scene's rivals]
    #[arg(long, ignore_case = true)]
    engine: Vec<Name>,
    /// How many ticks, and as many rollback frames, are timed [default: 200, or 30 with bullets]
    #[arg(long, value_parser = value_parser!(u32).range(9..=900))]
    repeats: Option<u32>,
    /// Print one JSON object a line instead of a table
    #[arg(long)]
    json: bool,
    /// Also draw the ratios of Tickback to the peers into this SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

fn main() -> ExitCode {
    let args = Args::parse();
    keep_freed_memory();
    if !option_env!("CFLAGS").is_some_and(|flags| flags.contains("-DNDEBUG")) {
        eprintln!("Box2D has its assertions on, so it is too slow: build from inside the checkout, with CFLAGS unset");
    }
    let mut asked = Name::value_variants().to_vec();
    asked.retain(|name| args.engine.contains(name));
    let wanted = |name: &str| args.scene.is_empty() || args.scene.iter().any(|scene| scene.eq_ignore_ascii_case(name));

    let print = if args.json { report::print_json } else { report::print_rows };
    if !args.json && ALL.iter().any(|(name, _)| wanted(name)) {
        report::print_heading();
    }
    let (mut status, mut ratios) = (ExitCode::SUCCESS, Vec::new());
    for &(name, describe) in ALL.iter().filter(|(name, _)| wanted(name)) {
        let scene = describe();
        let engines = if asked.is_empty() { Name::defaults(&scene) } else { &asked };
        let repeats = args.repeats.unwrap_or(if scene.bullets > 0 { 30 } else { 200 });
        let outcomes = measure::run(&scene, engines, repeats as usize);
        print(name, &outcomes);
        if engines.iter().any(|name| name.is_peer()) {
            let ours = outcomes.iter().find(|outcome| outcome.engine == Name::Tickback);
            ratios.extend(ours.and_then(|ours| Ratios::of(ours, &outcomes)).map(|ratios| (name, ratios)));
        }

        for fault in check::faults(&scene, &outcomes) {
            eprintln!("{name}: {fault}");
            status = ExitCode::FAILURE;
        }
    }
    if wanted(armies::NAME) && asked.is_empty() && !armies::run(args.repeats.unwrap_or(200) as usize, args.json) {
        eprintln!("{}: Box2D's discs did not keep to Tickback's", armies::NAME);
        status = ExitCode::FAILURE;
    }
    if args.chart.is_some() && ratios.is_empty() {
        eprintln!("there is nothing to chart: no scene was played by both Tickback and a peer");
        return ExitCode::from(2);
    }
    if let Some(path) = args.chart
        && let Err(error) = std::fs::write(&path, chart::svg(&ratios))
    {
        eprintln!("cannot write {}: {error}", path.display());
        return ExitCode::from(2);
    }
    status
}

/// The peers allocate on every save. By default glibc hands large blocks back to the kernel, and they would be
/// timed faulting the pages in again.
fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for (threshold, bytes) in [(libc::M_MMAP_THRESHOLD, 32 << 20), (libc::M_TRIM_THRESHOLD, 1 << 30)] {
        // SAFETY: `mallopt` takes any values, and no other thread is running.
        let accepted = unsafe { libc::mallopt(threshold, bytes) };
        assert_eq!(accepted, 1, "glibc refused an allocator threshold");
    }
}
