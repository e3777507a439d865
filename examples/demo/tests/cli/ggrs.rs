//! `match --mode ggrs`.

use serde_json::Value;

use crate::{assert_refused, assert_refused_in, demo, demo_in, games};

#[test]
fn every_game_plays_through_stock_ggrs_and_the_recording_verifies() {
    for game in games() {
        let folder = tempfile::tempdir().unwrap();
        let link = "--rtt-ms 100 --jitter-ms 20 --loss 5 --corrupt 5 --input-delay 1";
        let played = format!("match --game {game} --mode ggrs --players 3 --frames 150 {link} --record r --json");
        let [played, verified] = [played.as_str(), "replay verify r --json"].map(|args| {
            let run = demo_in(folder.path(), args);
            assert_eq!(run.status, Some(0), "{args}: {}", run.stderr);
            serde_json::from_str::<Value>(&run.stdout).unwrap()
        });
        assert_eq!((&played["frames"], &verified["frames"]), (&150.into(), &150.into()));
        assert_eq!(played["checksums"].as_array().unwrap(), &vec![verified["checksums"][0].clone(); 3]);
        for field in ["rollbacks", "fps", "up_bytes_per_s", "down_bytes_per_s", "max_datagram_bytes"] {
            assert!(played[field].as_f64().is_some_and(|figure| figure > 0.0), "{field} in {played}");
        }
    }
}

#[test]
fn the_seed_reaches_the_game_and_the_report_names_the_mode() {
    // Within the input delay, the bots have no say.
    let [first, again, other] =
        [1, 1, 2].map(|seed| demo(&format!("match --mode ggrs --frames 2 --seed {seed}")).stdout);
    assert!(first.contains("4 bots, each on its own UDP socket, through stock GGRS") && first.contains("In sync"));
    let checksums = |report: &str| report.lines().find(|line| line.contains("checksums")).unwrap().to_owned();
    assert_eq!(checksums(&first), checksums(&again));
    assert_ne!(checksums(&first), checksums(&other));
}

#[test]
fn peers_that_never_answer_fail_the_match() {
    let run = demo("match --mode ggrs --players 2 --loss 100");
    assert_eq!((run.status, run.stderr.trim()), (Some(1), "failed: player 0: a peer did not answer"));
}

#[test]
fn flags_that_stock_ggrs_cannot_honour_are_refused_before_a_file_is_made() {
    let folder = tempfile::tempdir().unwrap();
    assert_refused_in(folder.path(), "match --mode ggrs --drop 1@30 --record r", "--drop does not apply");
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    assert_refused("match --mode ggrs --key k", "--key does not apply");
    assert_refused("match --mode ggrs --input-delay 17", "input delay 17");
    assert_refused("play sumo --mode ggrs", "only for `match`");
}
