//! Large snapshots on narrow links.

use tickback_net::*;

use crate::games::Padded;
use crate::network::*;
use crate::rig::*;
use crate::tally::Stage;

/// Two players, and a third seat.
fn with_snapshot(mode: Mode, bytes: usize, seconds: u32, loss: f64) -> Rig<Padded> {
    let stage = Stage { ballast: bytes, ..Stage::of(3) };
    Rig::playing(Plan { stage, link: link(60, 0, loss), ..Plan::new(mode, 2, seconds) })
}

fn narrow_the_uplinks(rig: &Rig<Padded>, narrow: Bottleneck) {
    let senders = if rig.plan.mode == Mode::Server { 2..3 } else { 0..2 };
    senders.for_each(|index| rig.host(index).uplink.bottleneck = Some(narrow));
}

/// 4 MB take 32 s at 1 Mbit/s, and 34 s with headers.
fn join_through_a_megabit(queue_bytes: usize, loss: f64) {
    for_each(cross(MODES, cross([Some(2), None], [Way::Down, Way::Up])), |(mode, (seat, way))| {
        let mut rig = with_snapshot(mode, 4_000_000, 85, loss);
        let (joiner, narrow) = (rig.join(seat), Bottleneck { kbit_per_s: 1000, queue_bytes });
        match way {
            Way::Up => narrow_the_uplinks(&rig, narrow),
            _ => rig.host(joiner).downlink.bottleneck = Some(narrow),
        }
        let is_in = |rig: &Rig<Padded>| rig.machines[joiner].status == Status::Playing && rig.all_seated();
        println!("joined after {:?}", rig.expect("the newcomer is in the match", 75 * SECOND, is_in));
        rig.finish_in_agreement();
        rig.assert_no_seat_emptied();
    });
}

#[test]
fn four_megabytes_reach_a_newcomer_through_one_megabit() {
    join_through_a_megabit(64_000, 0.0);
}

#[test]
fn four_megabytes_reach_a_newcomer_through_one_megabit_with_loss() {
    join_through_a_megabit(64_000, 0.03);
}

#[test]
fn four_megabytes_reach_a_newcomer_through_one_megabit_with_a_shallow_queue() {
    join_through_a_megabit(8_000, 0.0);
}

const HALF_A_MEGABIT: Bottleneck = Bottleneck { kbit_per_s: 500, queue_bytes: 256_000 };

#[test]
fn a_snapshot_on_a_servers_narrow_uplink_does_not_make_the_players_late() {
    for_each([None, Some(2)], |seat| {
        let mut rig = with_snapshot(Mode::Server, 300_000, 40, 0.0);
        narrow_the_uplinks(&rig, HALF_A_MEGABIT);
        let newcomer = rig.join(seat);
        rig.run_for(30 * SECOND);
        let late: u64 = rig.late_inputs()[..2].iter().sum();
        assert!(late <= 10, "{late} inputs were late{}", rig.describe());
        assert_eq!(rig.machines[newcomer].status, Status::Playing, "{}", rig.describe());
        rig.finish_in_agreement();
        rig.assert_no_seat_emptied();
    });
}

#[test]
fn a_snapshot_on_a_peers_narrow_uplink_does_not_hold_up_the_players() {
    for_each([None, Some(2)], |seat| {
        let mut rig = with_snapshot(Mode::Peers, 300_000, 40, 0.0);
        narrow_the_uplinks(&rig, HALF_A_MEGABIT);
        let newcomer = rig.join(seat);
        // The snapshot fills the link for 5 s. Seating a player stops the others for about a round trip.
        let rate = rig.frame_rate(0..2, 10 * SECOND);
        assert!(rate >= 57.0, "the players hold {rate:.1} frames a second{}", rig.describe());
        rig.expect("the newcomer is in the match", 20 * SECOND, |rig| rig.machines[newcomer].status == Status::Playing);
        rig.finish_in_agreement();
        rig.assert_no_seat_emptied();
    });
}

#[test]
fn a_newcomer_can_read_how_much_of_its_snapshot_has_come() {
    for_each(cross(MODES, [Some(2), None]), |(mode, seat)| {
        let mut rig = with_snapshot(mode, 4_000_000, 85, 0.0);
        let joiner = rig.join(seat);
        rig.host(joiner).downlink.bottleneck = Some(Bottleneck { kbit_per_s: 1000, queue_bytes: 64_000 });
        let mut before = 0;
        for seconds in (3..=30).step_by(3) {
            rig.run_for(3 * SECOND);
            let download = rig.machines[joiner].participant().download().expect("no download is under way");
            assert!((4_000_000..4_010_000).contains(&download.total_bytes), "of {} bytes", download.total_bytes);
            let received = download.received_bytes;
            assert!(before < received && received <= seconds * 125_000, "{received} bytes after {seconds} s");
            before = received;
        }
        rig.expect("the newcomer is in the match", 45 * SECOND, |rig| rig.machines[joiner].status == Status::Playing);
        assert!(rig.machines[joiner].participant().download().is_none());
    });
}

#[test]
fn a_snapshot_through_an_uplink_that_barely_carries_the_match_unseats_nobody() {
    // The server's datagrams to three clients take about 55 of these 80 kbit/s.
    let mut rig = with_snapshot(Mode::Server, 50_000, 90, 0.02);
    narrow_the_uplinks(&rig, Bottleneck { kbit_per_s: 80, queue_bytes: 64_000 });
    let joiner = rig.join(Some(2));
    println!(
        "joined after {:?}",
        rig.expect("the newcomer is in the match", 80 * SECOND, |rig| rig.machines[joiner].seated[2])
    );
    rig.finish_in_agreement();
    rig.assert_no_seat_emptied();
}

#[test]
fn jitter_is_not_taken_for_a_queue() {
    for_each(cross(MODES, 1..=4), |(mode, seed)| {
        let stage = Stage { ballast: 1_000_000, ..Stage::of(3) };
        let mut rig: Rig<Padded> =
            Rig::playing(Plan { stage, seed, link: link(200, 80, 0.0), ..Plan::new(mode, 2, 40) });
        let spectator = rig.join(None);
        // A window of 128 pieces carries 0.7 MB/s at this round trip, and takes 4 s to open.
        let took = rig
            .expect("the spectator is watching", 12 * SECOND, |rig| rig.machines[spectator].status == Status::Playing);
        println!("watching after {took:?}");
    });
}
