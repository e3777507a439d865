//! Arena in each command.

use crate::{assert_refused, demo, demo_in};

#[test]
fn arena_passes_the_sync_test_and_a_recorded_match_verifies() {
    let run = demo("synctest --game arena --players 16 --frames 400");
    assert_eq!(run.status, Some(0), "{}", run.stderr);
    let folder = tempfile::tempdir().unwrap();
    for command in ["match --game arena --frames 180 --rtt-ms 80 --loss 5 --record m.tbr", "replay verify m.tbr"] {
        let run = demo_in(folder.path(), command);
        assert_eq!(run.status, Some(0), "{command}: {}", run.stderr);
    }
    assert_refused("match --game arena --players 33", "2 to 32");
}
