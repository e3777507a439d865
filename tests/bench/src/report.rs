//! Prints a scene's outcomes as rows of a table or as JSON lines.

use serde::Serialize;

use crate::measure::{Outcome, Times};

pub fn print_json(scene: &str, outcomes: &[Outcome]) {
    #[derive(Serialize)]
    struct Line<'a> {
        scene: &'a str,
        #[serde(flatten)]
        outcome: &'a Outcome,
    }
    for outcome in outcomes {
        println!("{}", serde_json::to_string(&Line { scene, outcome }).expect("plain fields serialise"));
    }
}

pub fn print_heading() {
    println!("Times are microseconds. A ratio is against the better peer in that column; lower is better.\n");
    println!(
        "{:12} {:8} {:>9} {:>9} {:>9} {:>9} {:>15} {:>7} {:>15} {:>7}",
        "scene", "engine", "step", "save", "restore", "checksum", "rollback frame", "ratio", "snapshot bytes", "ratio"
    );
}

/// A figure of `outcome` over the better peer's, if a peer took part.
pub fn ratio(outcome: &Outcome, outcomes: &[Outcome], figure: fn(&Outcome) -> f64) -> Option<f64> {
    let best_peer = outcomes.iter().filter(|peer| peer.engine.is_peer()).map(figure).reduce(f64::min);
    best_peer.map(|best| figure(outcome) / best)
}

pub fn print_rows(scene: &str, outcomes: &[Outcome]) {
    let ratio = |outcome, figure| ratio(outcome, outcomes, figure).map_or("-".into(), |ratio| format!("{ratio:.3}x"));
    for outcome in outcomes {
        let Times { step_us, save_us, restore_us, checksum_us, rollback_frame_us } = outcome.times;
        println!(
            "{scene:12} {:8} {step_us:9.1} {save_us:9.1} {restore_us:9.1} {checksum_us:9.1} \
             {rollback_frame_us:15.1} {:>7} {:15} {:>7}",
            outcome.engine.label(),
            ratio(outcome, |outcome| outcome.times.rollback_frame_us),
            outcome.snapshot_bytes,
            ratio(outcome, |outcome| outcome.snapshot_bytes as f64),
        );
    }
}
