//! Times Tickback, Box2D and Rapier on the same scenes. The headline is the rollback frame: one restore, eight
//! steps each followed by a save, and one checksum.

mod chart;
mod check;
mod engines;
mod measure;
mod report;
mod scene;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use clap::{Parser, ValueEnum, value_parser};

use engines::Name;

/// Times Tickback, Box2D and Rapier on the same scenes. Exits with 1 if an engine loses a scene.
#[derive(Parser)]
struct Args {
    /// Run only this scene; may be repeated
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(scene::ALL.map(|(name, _)| name)))]
    scene: Vec<String>,
    /// Run only this engine, as for profiling; may be repeated [default: all but scalar]
    #[arg(long, ignore_case = true)]
    engine: Vec<Name>,
    /// How often each engine runs the timed frames; its fastest run counts [default: 40, or 9 in bullets and yard]
    #[arg(long, value_parser = value_parser!(u32).range(9..=1_000_000))]
    repeats: Option<u32>,
    /// Print one JSON object a line instead of a table
    #[arg(long)]
    json: bool,
    /// Also draw the ratios into this SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

fn main() -> ExitCode {
    let args = Args::parse();
    keep_freed_memory();
    let mut engines = Name::value_variants().to_vec();
    engines.retain(|&name| if args.engine.is_empty() { name != Name::Scalar } else { args.engine.contains(&name) });
    let wanted = |name: &str| args.scene.is_empty() || args.scene.iter().any(|scene| scene.eq_ignore_ascii_case(name));

    let print = if args.json { report::print_json } else { report::print_rows };
    if !args.json {
        report::print_heading();
    }
    let (mut status, mut ratios) = (ExitCode::SUCCESS, Vec::new());
    for (name, describe) in scene::ALL.into_iter().filter(|(name, _)| wanted(name)) {
        let scene = describe();
        let engines: Vec<_> = engines.iter().copied().filter(|name| name.plays(&scene)).collect();
        let repeats = args.repeats.unwrap_or(if !scene.alone && (scene.running || scene.bullets > 0) { 9 } else { 40 });
        let outcomes = measure::run(&scene, &engines, repeats);
        print(name, &outcomes);
        let ours = outcomes.iter().find(|outcome| outcome.engine == Name::Tickback);
        let ratio = ours.and_then(|ours| report::ratio(ours, &outcomes, |outcome| outcome.times.rollback_frame_us));
        ratios.extend(ratio.map(|ratio| (name, ratio)));

        for fault in check::faults(&scene, &outcomes) {
            eprintln!("{name}: {fault}");
            status = ExitCode::FAILURE;
        }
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
