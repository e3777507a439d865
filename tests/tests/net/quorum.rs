//! Who may finish a match that players have dropped out of, left, or come back to as other programs.

use tickback_net::*;

use crate::rig::*;
use crate::table::link;
use crate::tally::*;

fn playing(players: usize, frames: u32) -> Rig {
    let mut rig = Rig::new(players, link(60, 5, 0.02), SessionSettings::new().end_at(frames), 0);
    rig.run_to_frame(60);
    rig
}

fn finished(rig: &Rig) -> Vec<usize> {
    (0..rig.machines.len()).filter(|&index| rig.machines[index].session.status() == Status::Finished).collect()
}

#[track_caller]
fn assert_a_restart_beside_2_leaves_the_result_to_0(mut rig: Rig) {
    rig.heal();
    rig.split(&[0], &[1, 2]);
    rig.machines[1] = rig.player(1, 3, tally(3));
    // A joiner needs to reach only those who are playing.
    rig.run_out();
    assert!(rig.machines[2].session.player(1) != Player::Empty, "{}", rig.describe());
    assert_eq!(finished(&rig), [0], "{}", rig.describe());
}

#[test]
fn players_may_drop_out_one_by_one_until_one_is_left() {
    let mut rig = playing(5, 900);
    for victim in [4, 0, 3, 2] {
        rig.machines[victim].paused = true;
        rig.run_for(4 * SECOND);
    }
    rig.finish_in_agreement();
}

#[test]
fn those_who_dropped_out_one_by_one_cannot_finish_together_though_they_are_more() {
    let mut rig = playing(5, 1200);
    for (cut_off, rest) in [(4, &[0, 1, 2, 3][..]), (3, &[0, 1, 2]), (2, &[0, 1])] {
        rig.split(&[cut_off], rest);
        rig.run_for(4 * SECOND);
    }
    rig.heal();
    rig.split(&[0, 1], &[2, 3, 4]);
    rig.run_out();
    assert!(rig.machines[2].session.player(4) != Player::Empty, "{}", rig.describe());
    assert_eq!(finished(&rig), [0, 1], "{}", rig.describe());
}

#[test]
fn a_second_split_at_any_moment_of_the_vote_on_the_first_leaves_at_most_one_result() {
    // Some of 0, 1 and 2 may have seen their quorum formed, and others not, when 2 changes sides.
    for delay_ms in (1900..2900).step_by(20) {
        let mut rig = playing(5, 600);
        rig.split(&[0, 1, 2], &[3, 4]);
        rig.run_for(std::time::Duration::from_millis(delay_ms));
        rig.heal();
        rig.cut(&[0, 1], &[2]);
        rig.split(&[0, 1], &[3, 4]);
        rig.run_for(SECOND / 5);
        rig.split(&[0, 1], &[2]);
        rig.run_out();
        let winners = finished(&rig);
        assert!([&[][..], &[0, 1], &[2, 3, 4]].contains(&&winners[..]), "after {delay_ms} ms: {}", rig.describe());
    }
}

#[test]
fn those_who_leave_count_for_neither_side() {
    for (players, leavers) in [(2, 0..1), (4, 0..3)] {
        let mut rig = playing(players, 300);
        rig.machines[leavers.clone()].iter_mut().for_each(|machine| machine.session.leave());
        rig.run_out();
        assert_eq!(finished(&rig), [players - 1], "{}", rig.describe());
    }
}

#[test]
fn either_of_two_may_restart_and_both_finish() {
    for restarted in 0..2 {
        let mut rig = playing(2, 600);
        rig.machines[restarted].paused = true;
        rig.run_for(3 * SECOND);
        rig.machines[restarted] = rig.player(restarted, 2, tally(2));
        rig.finish_in_agreement();
    }
}

#[test]
fn a_program_that_restarts_on_the_other_side_of_a_split_does_not_vote_twice() {
    let mut rig = playing(3, 1200);
    rig.split(&[0, 1], &[2]);
    rig.run_for(4 * SECOND);
    assert_a_restart_beside_2_leaves_the_result_to_0(rig);
}

#[test]
fn a_substitute_does_not_bring_the_vote_of_the_machine_that_it_replaces() {
    let mut rig = playing(2, 900);
    rig.split(&[0], &[1, 2]);
    rig.run_for(4 * SECOND);
    rig.machines[1].session.invite(PeerId(2), 0).unwrap();
    let players = [Player::Local, Player::Remote(PeerId(1))];
    rig.machines.push(Watched::new(Session::new(tally(2), &players, rig.wire(2), rig.settings).unwrap()));
    rig.run_out();
    assert_eq!(rig.machines[1].session.player(0), Player::Remote(PeerId(2)));
    assert_eq!(finished(&rig), [0], "{}", rig.describe());
}

#[test]
fn one_who_leaves_on_seeing_the_end_does_not_cost_the_other_its_result() {
    for (leaver, seed) in (0..2).flat_map(|leaver| (0..8).map(move |seed| (leaver, seed))) {
        let mut rig = Rig::new(2, link(100, 10, 0.05), SessionSettings::new().end_at(120 + seed), seed.into());
        rig.run_until(|rig| rig.machines[leaver].session.confirmed() == 120 + seed);
        rig.machines[leaver].session.leave();
        rig.run_for(2 * SECOND);
        assert_eq!(rig.machines[1 - leaver].session.status(), Status::Finished, "{}", rig.describe());
    }
}

#[test]
fn one_who_was_dropped_finishes_if_all_the_others_leave() {
    let mut rig = playing(2, 600);
    rig.split(&[0], &[1]);
    rig.run_for(4 * SECOND);
    rig.heal();
    rig.machines[0].session.leave();
    rig.run_out();
    assert_eq!(finished(&rig), [1], "{}", rig.describe());
}

#[test]
fn a_restart_does_not_revive_a_quorum_that_has_passed_to_another_machine() {
    let mut rig = playing(3, 2400);
    // The quorum goes from 1 and 2 to 1, to 0 and 1, and to 0. Machine 2 knows only of the first.
    for (cut_off, rest) in [(0, &[1, 2]), (2, &[0, 1])] {
        rig.heal();
        rig.split(&[0], &[1, 2]);
        rig.split(&[cut_off], rest);
        rig.run_for(4 * SECOND);
    }
    rig.heal();
    rig.split(&[2], &[0, 1]);
    rig.run_for(4 * SECOND);
    assert_a_restart_beside_2_leaves_the_result_to_0(rig);
}

#[test]
fn one_who_joins_a_locked_group_keeps_its_result_when_the_rest_have_gone() {
    const END: u32 = 1200;
    let mut rig = Rig::new(5, link(100, 0, 0.0), SessionSettings::low_latency().end_at(END), 0);
    rig.run_to_frame(60);
    rig.split(&[0], &[2, 3, 4]);
    rig.cut(&[1], &[0]);
    rig.run_for(5 * SECOND);
    rig.split(&[1], &[2, 3, 4]);
    // Machine 2 gets the locks of 3 and 4, and finishes. They hear neither that nor each other.
    rig.run_until(|rig| rig.machines[3..].iter().all(|machine| machine.session.confirmed() == END));
    let isolate = |rig: &Rig, pairs: &[(u64, u64)]| {
        rig.heal();
        rig.cut(&[2], &[0, 1, 3, 4]);
        rig.split(&[0], &[1, 2, 3, 4]);
        pairs.iter().for_each(|&(a, b)| rig.split(&[a], &[b]));
    };
    isolate(&rig, &[(3, 4), (1, 3), (1, 4)]);
    rig.run_for(3 * SECOND);
    // Machine 1 joins 3, and then 4 makes them a quorum.
    let plays_with = |rig: &Rig, id| rig.machines[1].session.peers().any(|it| it.peer == PeerId(id) && it.playing);
    isolate(&rig, &[(3, 4), (1, 4)]);
    rig.run_until(|rig| plays_with(rig, 3));
    isolate(&rig, &[]);
    rig.run_until(|rig| plays_with(rig, 4));
    rig.run_for(SECOND / 2);
    rig.machines[3..].iter_mut().for_each(|machine| machine.session.leave());
    rig.run_for(SECOND / 2);
    rig.heal();
    rig.split(&[0, 1], &[2, 3, 4]);
    rig.run_out();
    let winners = finished(&rig);
    assert!(winners.contains(&1) && winners.contains(&2), "{}", rig.describe());
    let result = rig.machines[2].session.checksum();
    for index in winners {
        assert_eq!(rig.machines[index].session.checksum(), result, "machine {index}, {}", rig.describe());
    }
}
