//! Machines that sleep, or update too rarely to keep up.

use std::time::Duration;

use tickback_net::*;

use crate::machine::Sleep;
use crate::network::*;
use crate::rig::*;

fn sleep_for(rig: &mut Rig, sleeper: usize, sleep: Sleep, time: Duration) {
    rig.set_sleep(sleeper, Some(sleep));
    rig.run_for(time);
    rig.set_sleep(sleeper, None);
}

#[track_caller]
fn assert_kept_their_match(rig: &Rig, machines: impl IntoIterator<Item = usize>) {
    for machine in machines.into_iter().map(|index| &rig.machines[index]) {
        let is_kept = machine.setback == 0 && !machine.was_replaced();
        assert!(is_kept, "one who stayed was thrown back {} frames{}", machine.setback, rig.describe());
    }
}

#[test]
fn a_peer_that_slept_for_a_minute_takes_the_match_of_those_who_played_on() {
    let sleepers = [(2, 0), (2, 1), (3, 0), (3, 2), (4, 0)];
    for_each(cross(sleepers, Sleep::KINDS), |((players, sleeper), sleep)| {
        let mut rig: Rig = Rig::playing(Plan::new(Mode::Peers, players, 80));
        sleep_for(&mut rig, sleeper, sleep, 60 * SECOND);
        rig.run_for(10 * SECOND);
        assert_kept_their_match(&rig, (0..players).filter(|&index| index != sleeper));
        assert!(rig.all_seated(), "the sleeper is not back{}", rig.describe());
        rig.finish_in_agreement();
    });
}

#[test]
fn peers_that_slept_take_the_match_of_one_who_played_on_however_many_they_are() {
    for_each(cross([3, 4], Sleep::KINDS), |(players, sleep)| {
        let mut rig: Rig = Rig::playing(Plan::new(Mode::Peers, players, 90));
        (0..players - 1).for_each(|index| rig.set_sleep(index, Some(sleep)));
        rig.run_for(60 * SECOND);
        (0..players - 1).for_each(|index| rig.set_sleep(index, None));
        rig.run_for(20 * SECOND);
        assert_kept_their_match(&rig, [players - 1]);
        assert!(rig.all_seated(), "the sleepers are not back{}", rig.describe());
        rig.finish_in_agreement();
    });
}

#[test]
fn a_peer_that_sleeps_past_the_end_does_not_finish_a_second_match() {
    for_each(cross([(2, 0), (2, 1), (3, 0)], Sleep::KINDS), |((players, sleeper), sleep)| {
        let mut rig: Rig = Rig::playing(Plan::new(Mode::Peers, players, 10));
        sleep_for(&mut rig, sleeper, sleep, 60 * SECOND);
        rig.run_out(30 * SECOND);
        rig.assert_at_most_one_result();
    });
}

#[test]
fn a_client_that_slept_for_less_than_its_time_out_gets_its_seat_back() {
    for_each(cross([0, 1], Sleep::KINDS), |(sleeper, sleep)| {
        let mut rig: Rig = Rig::playing(Plan::new(Mode::Server, 2, 20));
        sleep_for(&mut rig, sleeper, sleep, 8 * SECOND);
        rig.run_for(5 * SECOND);
        assert_kept_their_match(&rig, [1 - sleeper, rig.hub()]);
        assert!(rig.all_seated(), "the sleeper is not back{}", rig.describe());
        rig.finish_in_agreement();
    });
}

#[test]
fn a_client_that_slept_until_the_server_forgot_it_is_told_and_disturbs_nobody() {
    for_each(Sleep::KINDS, |sleep| {
        let mut rig: Rig = Rig::playing(Plan::new(Mode::Server, 2, 80));
        sleep_for(&mut rig, 0, sleep, 60 * SECOND);
        rig.expect("the sleeper times out", 11 * SECOND, |rig| {
            matches!(rig.machines[0].status, Status::TimedOut { .. })
        });
        rig.run_out(30 * SECOND);
        assert_kept_their_match(&rig, [1, rig.hub()]);
        assert_eq!((rig.machines[1].status, rig.machines[2].empty_frames[1]), (Status::Finished, 0));
        rig.assert_at_most_one_result();
    });
}

/// One of four updates once a second, as a hidden tab does, for 25 s.
fn hide_a_tab(mode: Mode) {
    for_each(cross([0, 3], [None, Some(250 * MS), Some(50 * MS)]), |(slow, clamp)| {
        let mut rig: Rig = Rig::playing(Plan::new(mode, 4, 45));
        let others = || (0..4).filter(|&index| index != slow);
        (rig.machines[slow].period, rig.machines[slow].clamp) = (SECOND, clamp.unwrap_or(Duration::MAX));
        rig.run_for(5 * SECOND);
        let before = rig.machines[1].empty_frames[slow];
        let rate = rig.frame_rate(others(), 20 * SECOND);
        assert!(rate >= 55.0, "the others hold {rate:.1} frames a second{}", rig.describe());
        let share = f64::from(rig.machines[1].empty_frames[slow] - before) / (20.0 * rate);
        assert!(share >= 0.9, "the bot has the seat on {:.0}% of frames{}", 100.0 * share, rig.describe());

        assert!(mode == Mode::Server || rig.machines[slow].status == Status::Joining, "{}", rig.describe());

        rig.machines[slow].period = rig.plan.period;
        rig.expect("the slow machine is back", 8 * SECOND, Rig::all_seated);
        let before = rig.machines[1].empty_frames[slow];
        rig.finish_in_agreement();
        assert_eq!(rig.machines[1].empty_frames[slow], before, "it lost its seat again{}", rig.describe());
        assert_kept_their_match(&rig, others());
        assert!(others().all(|seat| rig.machines[1].empty_frames[seat] == 0), "another lost a seat{}", rig.describe());
    });
}

#[test]
fn a_peer_that_updates_once_a_second_does_not_slow_the_others_and_returns() {
    hide_a_tab(Mode::Peers);
}

#[test]
fn a_client_that_updates_once_a_second_leaves_its_seat_to_the_bot_and_returns() {
    hide_a_tab(Mode::Server);
}
