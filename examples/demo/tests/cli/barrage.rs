//! Barrage in each command.

use crate::{assert_refused, demo, demo_in};

#[test]
fn barrage_passes_the_sync_test_and_a_recorded_match_verifies() {
    let run = demo("synctest --game barrage --players 2 --frames 900");
    assert_eq!(run.status, Some(0), "{}", run.stderr);
    let folder = tempfile::tempdir().unwrap();
    for command in ["match --game barrage --frames 300 --rtt-ms 80 --loss 5 --record m.tbr", "replay verify m.tbr"] {
        let run = demo_in(folder.path(), command);
        assert_eq!(run.status, Some(0), "{command}: {}", run.stderr);
    }
    assert_refused("match --game barrage --players 5", "2 to 4");
}
