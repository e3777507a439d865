//! Skirmish in each command.

use tickback_games::skirmish::Order;
use tickback_net::replay::Replay;

use crate::{assert_refused, demo, demo_in};

#[test]
fn skirmish_plays_in_lockstep_by_default_and_every_bot_sends_orders() {
    let folder = tempfile::tempdir().unwrap();
    let run =
        demo_in(folder.path(), "match --game skirmish --units 40 --frames 60 --rtt-ms 60 --input-delay 1 --record r");
    assert_eq!(run.status, Some(0), "{}", run.stderr);
    assert!(run.stdout.contains("in lockstep") && run.stdout.contains("rollbacks   0 "), "{}", run.stdout);
    let replay = Replay::open(folder.path().join("r")).unwrap();
    for seat in 0..4 {
        let mut orders = (0..60).filter_map(|frame| replay.inputs(frame)?.command(seat));
        assert!(orders.any(|order| matches!(order, Order::Attack { .. })), "seat {seat} sent nobody anywhere");
    }
}

#[test]
fn a_battle_passes_the_sync_test() {
    let run = demo("synctest --game skirmish --players 3 --units 30 --pitched --frames 260 --depth 2");
    assert_eq!(run.status, Some(0), "{}", run.stderr);
}

#[test]
fn armies_and_maps_that_cannot_be_are_refused() {
    assert_refused("match --game skirmish --players 5", "2 to 4");
    assert_refused("match --game skirmish --units 32001", "at most 32,000");
    assert_refused("play skirmish --side 514", "from 64 to 512");
    assert_refused("serve skirmish --side 101", "even number");
    assert_refused("synctest --game skirmish --units 2000 --side 64", "do not fit");
    assert_refused("match --units 100", "only to skirmish");
}
