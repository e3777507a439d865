//! Prints a scene's outcomes as rows of a table or as JSON lines.

use bench_scenes::Memory;
use serde::Serialize;

use crate::engines::Name;
use crate::measure::{Outcome, Times, median, percentile};

/// An outcome's medians.
#[derive(Serialize)]
struct Line<'a> {
    scene: &'a str,
    engine: Name,
    step_us: f64,
    save_us: f64,
    restore_us: f64,
    checksum_us: f64,
    rollback_frame_us: f64,
    snapshot_bytes: usize,
    #[serde(flatten)]
    memory: Option<&'a Memory>,
}

impl<'a> Line<'a> {
    fn new(scene: &'a str, outcome: &'a Outcome) -> Self {
        let Outcome { engine, times, snapshot_bytes, memory, .. } = outcome;
        Self {
            scene,
            engine: *engine,
            step_us: median(&times.tick),
            save_us: median(&times.save),
            restore_us: median(&times.restore),
            checksum_us: median(&times.checksum),
            rollback_frame_us: median(&times.rollback_frame),
            snapshot_bytes: *snapshot_bytes,
            memory: memory.as_ref(),
        }
    }
}

/// An outcome's times over its rivals', each against the one that is faster at that.
pub struct Ratios {
    /// The median over the frames.
    pub tick: f64,
    /// The median over the frames.
    pub rollback_frame: f64,
    /// Of the rollback frames' 99th percentiles.
    pub slowest: f64,
}

impl Ratios {
    /// For Tickback, if it had a rival: a peer, or failing that itself without reuse.
    pub fn of(outcome: &Outcome, all: &[Outcome]) -> Option<Self> {
        let has_peer = all.iter().any(|other| other.engine.is_peer());
        let is_rival = |name: Name| if has_peer { name.is_peer() } else { name == Name::Plain };
        if is_rival(outcome.engine) {
            return None;
        }
        let worst = |ratio: fn(&Times, &Times) -> f64| {
            let rivals = all.iter().filter(|other| is_rival(other.engine));
            rivals.map(|rival| ratio(&outcome.times, &rival.times)).reduce(f64::max)
        };
        Some(Self {
            tick: worst(|ours, theirs| median_ratio(&ours.tick, &theirs.tick))?,
            rollback_frame: worst(|ours, theirs| median_ratio(&ours.rollback_frame, &theirs.rollback_frame))?,
            slowest: worst(|ours, theirs| {
                percentile(&ours.rollback_frame, 99) / percentile(&theirs.rollback_frame, 99)
            })?,
        })
    }
}

fn median_ratio(ours: &[f64], theirs: &[f64]) -> f64 {
    median(&ours.iter().zip(theirs).map(|(ours, theirs)| ours / theirs).collect::<Vec<_>>())
}

pub fn print_json(scene: &str, outcomes: &[Outcome]) {
    for outcome in outcomes {
        println!("{}", serde_json::to_string(&Line::new(scene, outcome)).expect("plain fields serialise"));
    }
}

pub fn print_heading() {
    println!("Times are median microseconds. A ratio is against the faster peer in that column; lower is better.\n");
    println!(
        "{:12} {:8} {:>9} {:>7} {:>8} {:>8} {:>8} {:>14} {:>7} {:>10} {:>7} {:>14}",
        "scene",
        "engine",
        "tick",
        "ratio",
        "save",
        "restore",
        "checksum",
        "rollback frame",
        "ratio",
        "its 99%",
        "ratio",
        "snapshot bytes"
    );
}

pub fn print_rows(scene: &str, outcomes: &[Outcome]) {
    for outcome in outcomes {
        let Line { step_us, save_us, restore_us, checksum_us, rollback_frame_us, snapshot_bytes, .. } =
            Line::new(scene, outcome);
        let [tick, rollback_frame, slowest] = Ratios::of(outcome, outcomes)
            .map(|ratios| [ratios.tick, ratios.rollback_frame, ratios.slowest].map(|ratio| format!("{ratio:.3}x")))
            .unwrap_or_default();
        println!(
            "{scene:12} {:8} {step_us:9.1} {tick:>7} {save_us:8.1} {restore_us:8.1} {checksum_us:8.1} \
             {rollback_frame_us:14.1} {rollback_frame:>7} {:10.1} {slowest:>7} {snapshot_bytes:14}",
            outcome.engine.label(),
            percentile(&outcome.times.rollback_frame, 99),
        );
    }
}
