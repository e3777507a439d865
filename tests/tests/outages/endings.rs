//! Outages around a match's last frame.

use std::time::Duration;

use tickback_net::*;

use crate::network::*;
use crate::rig::*;

/// The last frame.
const END: u32 = 360;
/// The number of players, and those of them who are cut off from the rest.
const SPLITS: [(usize, &[usize]); 7] =
    [(2, &[1]), (3, &[0]), (3, &[2]), (4, &[0]), (4, &[3]), (4, &[0, 1]), (4, &[1, 2])];

fn near_the_end(mode: Mode, players: usize, frames_before: u32) -> Rig {
    let mut rig = Rig::new(Plan::new(mode, players, END / 60));
    rig.run_to_frame(END - frames_before);
    rig
}

fn outage(rig: &mut Rig, group: &[usize], way: Way, time: Duration) {
    rig.cut(group, way);
    rig.run_for(time);
    rig.heal();
}

#[test]
fn peers_whose_link_is_down_across_the_end_finish_with_one_result() {
    for_each(cross(SPLITS, cross([6, 15, 60, 180], WAYS)), |((players, group), (frames_before, way))| {
        let mut rig = near_the_end(Mode::Peers, players, frames_before);
        outage(&mut rig, group, way, SECOND * frames_before / 60 + 3 * SECOND);
        rig.finish_in_agreement();
    });
}

#[test]
fn peers_that_are_split_for_good_finish_only_on_the_side_with_the_quorum() {
    for_each(cross(SPLITS, cross([6, 60, 240], WAYS)), |((players, group), (frames_before, way))| {
        let mut rig = near_the_end(Mode::Peers, players, frames_before);
        rig.cut(group, way);
        // The frames that are left, the time-out, and the wait for those who are missing, with 4 s to spare.
        rig.run_out(SECOND * frames_before / 60 + 16 * SECOND);
        rig.assert_at_most_one_result();
        if way == Way::Both {
            let group_has_quorum = 2 * group.len() == players && group.contains(&0);
            for (index, machine) in rig.machines.iter().enumerate() {
                let has_quorum = group.contains(&index) == group_has_quorum;
                let is_right = match machine.status {
                    Status::Unconfirmed { seat, .. } => !has_quorum && group.contains(&seat) != group.contains(&index),
                    status => has_quorum && status == Status::Finished,
                };
                assert!(is_right, "machine {index} ended in {:?}{}", machine.status, rig.describe());
            }
        }
    });
}

#[test]
fn peers_that_are_split_while_they_compare_results_never_finish_two() {
    for_each(cross(&SPLITS[..6], cross((0..300).step_by(20), WAYS)), |(&(players, group), (delay_ms, way))| {
        let mut rig = near_the_end(Mode::Peers, players, 8);
        rig.run_for(delay_ms * MS);
        rig.cut(group, way);
        rig.run_out(16 * SECOND);
        rig.assert_at_most_one_result();
    });
}

#[test]
fn a_group_that_shrinks_and_then_splits_does_not_finish_two_results() {
    for_each(cross([[0, 1], [3, 4], [0, 4]], [1, 2, 3]), |(first, second)| {
        let mut rig: Rig = Rig::playing(Plan::new(Mode::Peers, 5, 12));
        rig.cut(&first, Way::Both);
        rig.run_for(5 * SECOND);
        rig.cut(&[second], Way::Both);
        rig.run_out(30 * SECOND);
        assert_eq!(rig.results().len(), 1, "the number of results{}", rig.describe());
    });
}

#[test]
fn a_peer_whose_rivals_have_left_finishes_alone() {
    for_each([2, 3, 4], |players| {
        let mut rig: Rig = Rig::playing(Plan::new(Mode::Peers, players, 6));
        (0..players - 1).for_each(|index| rig.machines[index].participant().leave());
        rig.run_out(8 * SECOND);
        assert_eq!(rig.machines[players - 1].status, Status::Finished, "{}", rig.describe());
    });
}

/// A client plays its last frame about three frames before the server does.
#[test]
fn a_player_whose_link_is_down_from_the_last_frame_still_gets_the_result() {
    for_each(cross(cross(MODES, [2, 4]), cross([0, 1, 2, 3, 5], WAYS)), |((mode, players), (frames_before, way))| {
        let mut rig = near_the_end(mode, players, frames_before);
        outage(&mut rig, &[1], way, 1500 * MS);
        rig.finish_in_agreement();
    });
}

#[test]
fn a_client_whose_link_is_down_across_the_end_still_gets_the_result() {
    for_each(cross([6, 60, 180], WAYS), |(frames_before, way)| {
        let mut rig = near_the_end(Mode::Server, 2, frames_before);
        outage(&mut rig, &[1], way, SECOND * frames_before / 60 + 3 * SECOND);
        rig.finish_in_agreement();
    });
}

#[test]
fn a_spectator_whose_link_is_down_from_the_last_frame_still_gets_the_result() {
    for_each(cross(MODES, WAYS), |(mode, way)| {
        let mut rig: Rig = Rig::playing(Plan::new(mode, 2, END / 60));
        let spectator = rig.join(None);
        rig.run_to_frame(END);
        outage(&mut rig, &[spectator], way, 1500 * MS);
        rig.finish_in_agreement();
    });
}

#[test]
fn the_spectator_of_a_peer_without_a_quorum_is_unconfirmed_too() {
    let mut rig: Rig = Rig::playing(Plan::new(Mode::Peers, 2, 10));
    let spectator = rig.join(None);
    rig.network().cuts.extend(Way::Both.paths(&[0], &[spectator]));
    rig.run_for(3 * SECOND);
    rig.cut(&[0], Way::Both);
    rig.run_out(25 * SECOND);
    let misses_seat_0 = |index: usize| matches!(rig.machines[index].status, Status::Unconfirmed { seat: 0, .. });
    assert!(misses_seat_0(1) && misses_seat_0(spectator), "{}", rig.describe());
}
