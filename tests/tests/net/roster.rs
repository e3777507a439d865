//! Machines that vanish, leave, are cut off, restart, come late or only watch.

use std::time::Duration;

use tickback::{Rng, Simulation};
use tickback_net::*;

use crate::rig::*;
use crate::table::{MS, STEP, link};
use crate::tally::*;

fn until(frame: u32) -> SessionSettings {
    SessionSettings::new().end_at(frame)
}

/// The victim's last datagrams reach each survivor up to three frames apart, and then it is gone.
fn vanish(rig: &mut Rig, victim: usize, rng: &mut Rng) {
    let last_heard: Vec<_> = rig.machines.iter().map(|_| rng.below(4)).collect();
    for frame in 0..4 {
        (0..).zip(&last_heard).filter(|&(_, &last)| last == frame).for_each(|(to, _)| rig.cut(&[victim as u64], &[to]));
        rig.run_for(4 * STEP);
    }
    rig.machines[victim].paused = true;
}

#[test]
fn survivors_of_a_vanished_peer_agree_take_nothing_back_and_keep_their_buttons_held() {
    for seed in 0..effort(72, 1008) {
        let (players, loss) = ([3, 4, 8][seed as usize % 3], [0.0, 0.05, 0.2][seed as usize / 3 % 3]);
        let (at_start, twice) = (seed / 9 % 4 == 1, seed / 9 % 4 == 2);
        let mut rng = Rng::new(seed);
        let settings = until(240).send_rate([20, 60][rng.below(2) as usize]);
        let mut rig = Rig::new(players, link(100, 10, loss), settings, seed);
        let first = rng.below(players as u32) as usize;
        let victims =
            &[first, (first + 1 + rng.below(players as u32 - 1) as usize) % players][..1 + usize::from(twice)];
        rig.run_until(|rig| {
            rig.machines
                .iter()
                .enumerate()
                .any(|(at, m)| !victims.contains(&at) && m.session.status() == Status::Playing)
        });
        if at_start {
            rig.cut(&[first as u64], &[0, 1, 2, 3, 4, 5, 6, 7]);
        } else {
            rig.run_for(SECOND + rng.below(500) * MS);
        }
        for &victim in victims {
            vanish(&mut rig, victim, &mut rng);
            // The second goes before, during or just after the change that the first causes.
            rig.run_for(rng.below(2500) * MS);
        }
        // Survivors who are no majority may lack a quorum, if the second went before the first was dropped.
        rig.run_out();
        let is_minority = 2 * victims.len() >= players;
        let may_lack_quorum = |m: &Watched| is_minority && matches!(m.session.status(), Status::Unconfirmed { .. });
        rig.end_in_agreement(!rig.machines.iter().any(may_lack_quorum));

        let survivors: Vec<_> = rig.machines.iter().filter(|machine| !machine.paused).collect();
        let emptied: Vec<_> = survivors[0].seat_changes().iter().map(|change| change.0).collect();
        assert!(
            emptied.len() == victims.len() && emptied.iter().all(|seat| victims.contains(seat)),
            "{}",
            rig.describe()
        );
        for survivor in &survivors {
            assert!(!survivor.was_replaced() && survivor.rows.len() == 240, "{}", rig.describe());
            assert_eq!(survivor.seat_changes(), survivors[0].seat_changes());
            // Not a press is lost or moved. The input delay is 2. A new roster may start that far beyond a machine's own
            // frame, and the ticks that it thus skips ask for no input, so their moves repeat the last.
            let starts: Vec<_> = survivor.seat_changes().iter().map(|change| change.2).collect();
            for (&frame, row) in survivor.rows.range(2..) {
                let may_be_skipped = starts.iter().any(|&start| (start..start + 2).contains(&frame));
                let is_repeat = |seat: usize| may_be_skipped && row[seat] == survivor.rows[&(frame - 1)][seat];
                let is_pressed = |seat: usize| row[seat].is_none_or(|input| input == press(seat, frame - 2));
                assert!((0..players).all(|seat| is_pressed(seat) || is_repeat(seat)), "{frame}: {}", rig.describe());
            }
        }
    }
}

#[test]
fn held_buttons_are_predicted_as_held_across_a_change_of_roster() {
    // While all wait for a silent peer, moves for later frames pile up. After a farewell there may be none to go by.
    for seed in 0..8 {
        let mut rig = Rig::new(4, link(100, 10, 0.2), until(600), seed);
        rig.run_to_frame(60);
        if seed == 0 {
            rig.machines[3].paused = true
        } else {
            rig.machines[3].session.leave()
        }
        while rig.machines[0].session.confirmed() < 120 {
            rig.step();
            for timeline in rig.machines[..3].iter().map(|machine| machine.session.timeline()) {
                let mut predicted = (timeline.confirmed()..timeline.frame()).flat_map(|frame| timeline.inputs(frame));
                assert!(predicted.all(|inputs| (0..3).all(|seat| inputs.bytes(seat).unwrap()[1] == HELD)));
            }
        }
    }
}

#[test]
fn play_resumes_within_half_a_second_of_a_drop_being_declared() {
    let mut slowest = Duration::ZERO;
    for seed in 0..effort(30, 300) {
        let players = [3, 4, 8][seed as usize % 3];
        let mut rig = Rig::new(players, link(100, 0, 0.05), SessionSettings::new(), seed);
        rig.run_to_frame(60);
        vanish(&mut rig, 1, &mut Rng::new(seed));
        let has_declared = |m: &Watched| !m.paused && m.session.peers().any(|peer| !peer.playing);
        rig.run_until(|rig| rig.machines.iter().any(has_declared));
        let (declared, frozen) = (rig.now, rig.machines.iter().map(|m| m.session.frame()).collect::<Vec<_>>());
        rig.run_until(|rig| rig.machines.iter().zip(&frozen).all(|(m, &frame)| m.paused || m.session.frame() > frame));
        slowest = slowest.max(rig.now - declared);
    }
    println!("the slowest survivor's picture moved again after {slowest:?}");
    assert!(slowest <= 500 * MS);
}

#[test]
fn peer_that_leaves_costs_the_others_no_time_out() {
    let mut rig = Rig::new(3, link(100, 10, 0.05), until(300), 0);
    rig.run_to_frame(100);
    rig.machines[1].session.leave();
    rig.run_for(700 * MS);
    assert_eq!((rig.machines[1].session.status(), rig.machines[0].session.player(1)), (Status::Left, Player::Empty));
    rig.machines[1].paused = true;
    rig.finish_in_agreement();
}

#[test]
fn peer_cut_off_for_a_second_and_a_half_keeps_its_seat() {
    for seed in 0..10 {
        let mut rig = Rig::new(3, link(100, 10, 0.05), until(300), seed);
        rig.run_to_frame(100);
        rig.split(&[seed % 3], &[0, 1, 2]);
        rig.run_for(1500 * MS);
        rig.heal();
        rig.finish_in_agreement();
        assert!(rig.machines.iter().all(|machine| machine.notices.is_empty()), "{}", rig.describe());
    }
}

#[test]
fn after_a_split_of_five_seconds_the_lesser_group_is_replaced_and_rejoins() {
    let splits: [(&[u64], &[u64]); 4] = [(&[1, 2], &[0]), (&[0], &[1]), (&[0, 3], &[1, 2]), (&[0, 1, 2], &[3])];
    for seed in 0..effort(24, 600) {
        let (stays, rejoins) = splits[seed as usize % 4];
        let players = stays.len() + rejoins.len();
        let mut rig = Rig::new(players, link(100, 10, [0.0, 0.05, 0.2][seed as usize % 3]), until(700), seed);
        rig.run_to_frame(100);
        rig.split(stays, rejoins);
        rig.run_for(5 * SECOND);
        assert!(rig.machines.iter().all(|machine| machine.session.confirmed() > 200), "{}", rig.describe());
        rig.heal();
        rig.finish_in_agreement();
        assert!(rig.all_seated(players), "{}", rig.describe());
        for (id, machine) in (0..).zip(&rig.machines) {
            let told = machine.notices.iter().any(|notice| matches!(notice, Notice::Replaced { from: 70..130, .. }));
            assert_eq!(
                (machine.was_replaced(), told),
                (rejoins.contains(&id), rejoins.contains(&id)),
                "{}",
                rig.describe()
            );
        }
    }
}

#[test]
fn deaf_or_mute_peer_costs_nobody_else_a_seat() {
    for seed in 0..effort(24, 240) {
        let (players, is_deaf) = (2 + seed as usize % 3, seed % 2 == 0);
        let (all, faulty) = ([0, 1, 2, 3], [seed / 6 % players as u64]);
        let mut rig = Rig::new(players, link(100, 10, 0.05), until(1000), seed);
        rig.run_to_frame(60);
        if is_deaf {
            rig.cut(&all, &faulty)
        } else {
            rig.cut(&faulty, &all)
        }
        rig.run_for(10 * SECOND);
        for (_, sound) in (0..).zip(&rig.machines).filter(|(id, _)| *id != faulty[0]) {
            assert!(
                matches!(sound.notices[..], [Notice::SeatEmptied { seat, .. }] if seat as u64 == faulty[0]),
                "{}",
                rig.describe()
            );
        }
        rig.heal();
        rig.finish_in_agreement();
        assert!(rig.all_seated(players), "{}", rig.describe());
    }
}

#[test]
fn peer_that_hears_only_one_other_cannot_take_it_from_the_rest() {
    for seed in 0..4 {
        let mut rig = Rig::new(4, link(100, 10, 0.05), until(1000), seed);
        rig.run_to_frame(60);
        rig.cut(&[2, 3], &[0]);
        rig.run_for(6 * SECOND);
        for sound in &rig.machines[1..] {
            assert!(matches!(sound.notices[..], [Notice::SeatEmptied { seat: 0, .. }]), "{}", rig.describe());
        }
    }
}

#[test]
fn rejoiner_plays_on_alone_if_the_group_goes_or_stops_hearing_it() {
    for group_goes in [true, false] {
        let mut rig = Rig::new(3, link(100, 10, 0.05), until(1200), 0);
        rig.run_to_frame(60);
        rig.split(&[0, 1], &[2]);
        rig.run_for(4 * SECOND);
        rig.heal();
        rig.run_until(|rig| rig.machines[2].session.status() == Status::Joining);
        rig.cut(&[2], &[0, 1]);
        rig.machines[..2].iter_mut().for_each(|machine| machine.paused = group_goes);
        rig.run_for(3 * SECOND);
        assert_eq!(rig.machines[2].session.status(), Status::Playing);
        rig.heal();
        rig.end_in_agreement(!group_goes);
    }
}

#[test]
fn rejoiner_is_told_what_is_void_by_a_machine_that_restarted_meanwhile() {
    let mut rig = Rig::new(3, link(100, 10, 0.05), until(900), 0);
    rig.run_to_frame(60);
    rig.split(&[0, 1], &[2]);
    rig.run_for(4 * SECOND);
    rig.machines[0] = rig.player(0, 3, tally(3));
    rig.run_for(4 * SECOND);
    rig.heal();
    rig.finish_in_agreement();
}

#[test]
fn two_peers_that_cannot_reach_each_other_lose_one_seat_once() {
    let mut rig = Rig::new(4, link(100, 10, 0.05), until(2000), 0);
    rig.run_to_frame(60);
    rig.split(&[1], &[2]);
    rig.run_for(20 * SECOND);
    assert!(matches!(rig.machines[0].seat_changes()[..], [(2, false, _)]), "{}", rig.describe());
}

#[test]
fn any_run_of_cuts_and_pauses_ends_with_everyone_seated_and_agreed() {
    // In 299, every group gives way to another at once.
    for seed in (0..effort(15, 1000)).chain([299]) {
        let mut rng = Rng::new(seed);
        let players = 2 + rng.below(4) as usize;
        let settings = [SessionSettings::new(), SessionSettings::lockstep().input_delay(8)][seed as usize % 5 / 4];
        let conditions = link(rng.below(200), rng.below(30), f64::from(rng.below(20)) / 100.0).duplication(0.02);
        let mut rig = Rig::new(players, conditions, settings.end_at(2700), seed);
        rig.run_to_frame(10);
        for _ in 0..6 {
            let mut some = || (0..players as u64).filter(|_| rng.below(2) == 0).collect::<Vec<_>>();
            let (a, b) = (some(), some());
            match rng.below(4) {
                0 => rig.cut(&a, &b),
                1 => rig.split(&a, &b),
                2 => rig.heal(),
                _ => rig.machines[rng.below(players as u32) as usize].paused ^= true,
            }
            rig.run_for(rng.below(3500) * MS);
        }
        rig.heal();
        rig.machines.iter_mut().for_each(|machine| machine.paused = false);
        rig.finish_in_agreement();
        assert!(rig.all_seated(players), "{}", rig.describe());
    }
}

#[test]
fn restarted_program_takes_its_seat_back() {
    for (seed, away) in [0, 100, 1000, 4000].into_iter().enumerate() {
        let mut rig = Rig::new(3, link(100, 10, 0.05), until(600), seed as u64);
        rig.run_to_frame(100);
        rig.machines[0].paused = true;
        rig.run_for(away * MS);
        rig.machines[0] = rig.player(0, 3, tally(3));
        rig.finish_in_agreement();
        assert!(matches!(rig.machines[1].seat_changes()[..], [(0, false, _), (0, true, _)]), "{}", rig.describe());
    }
}

#[test]
fn late_joiner_takes_a_free_seat_and_its_large_snapshot_stops_nobody() {
    let sim = || Simulation::new(Quirks::default(), Stage { ballast: 300_000, ..Stage::of(3) }, 1).unwrap();
    let mut rig = Rig::of(vec![sim(), sim()], link(100, 10, 0.1), until(700).check_interval(60), 0);
    rig.run_to_frame(100);
    assert!(matches!(rig.machines[0].session.invite(PeerId(2), 1), Err(NetError::SeatTaken(1))));
    rig.machines.iter_mut().for_each(|machine| machine.session.invite(PeerId(2), 2).unwrap());
    rig.machines.push(rig.player(2, 3, sim()));
    rig.finish_in_agreement();
    assert!(matches!(rig.machines[0].seat_changes()[..], [(2, true, 160..600)]), "{}", rig.describe());
    assert!(rig.machines.iter().all(|machine| machine.seat_changes().last() == rig.machines[0].seat_changes().last()));
    assert!(rig.machines[0].session.stats().fps() > 58.0, "{:?}", rig.machines[0].session.stats());
}

fn watched_match(seed: u64) -> Rig {
    let mut rig = Rig::new(2, link(100, 10, 0.05), until(1200), seed);
    rig.machines.iter_mut().for_each(|machine| machine.session.add_spectator(PeerId(2)).unwrap());
    rig.machines.push(rig.player(2, 2, tally(2)));
    rig.run_to_frame(200);
    assert_eq!(rig.machines[2].session.status(), Status::Playing);
    rig
}

#[test]
fn spectator_pauses_for_ten_seconds_and_catches_up_without_missing_a_frame() {
    let mut rig = watched_match(0);
    rig.machines[2].paused = true;
    rig.run_for(10 * SECOND);
    rig.machines[2].paused = false;
    rig.machines[2].update(10 * SECOND);
    rig.run_for(SECOND);
    assert!(rig.machines[2].session.frame() + 45 > rig.machines[0].session.frame(), "{}", rig.describe());
    rig.finish_in_agreement();
    let rows = &rig.machines[2].rows;
    assert!(rows.len() > 1100 && rows.keys().copied().eq(1200 - rows.len() as u32..1200), "{}", rig.describe());
}

#[test]
fn spectator_that_goes_costs_the_players_nothing() {
    for says_so in [false, true] {
        let mut rig = watched_match(1);
        if says_so {
            rig.machines[2].session.leave()
        } else {
            rig.machines[2].paused = true
        }
        rig.run_for(2 * SECOND);
        rig.machines[2].paused = true;
        let sent = rig.machines[0].session.stats().sent.datagrams;
        rig.run_for(5 * SECOND);
        assert!(rig.machines[0].session.stats().sent.datagrams - sent <= 101);
        rig.finish_in_agreement();
        assert!(rig.machines[..2].iter().all(|m| m.notices.is_empty() && m.session.stats().stalls == 0));
    }
}

#[test]
fn spectator_follows_another_player_when_its_source_vanishes_and_keeps_what_it_saw() {
    for victim in 0..2 {
        let mut rig = watched_match(2);
        rig.run_to_frame(205);
        rig.machines[victim].paused = true;
        rig.end_in_agreement(victim == 1);
        assert!((100..180).all(|frame| rig.machines[2].rows.contains_key(&frame)), "{}", rig.describe());
    }
}

#[test]
fn spectator_of_the_lesser_group_is_told_what_is_void() {
    for seed in 0..4 {
        let mut rig = Rig::new(3, link(100, 10, 0.05), until(700), seed);
        rig.machines.iter_mut().for_each(|machine| machine.session.add_spectator(PeerId(3)).unwrap());
        rig.machines.push(rig.player(3, 3, tally(3)));
        rig.run_to_frame(100);
        rig.split(&[0, 3], &[1, 2]);
        rig.run_for(5 * SECOND);
        rig.heal();
        rig.finish_in_agreement();
    }
}

#[test]
fn removed_peer_loses_its_seat_for_good() {
    let mut rig = Rig::new(3, link(100, 10, 0.05), until(600), 0);
    rig.run_to_frame(60);
    rig.machines[0].session.remove_peer(PeerId(2));
    rig.run_out();
    assert!(rig.machines[..2].iter().all(|m| matches!(m.seat_changes()[..], [(2, false, _)])), "{}", rig.describe());
}

#[test]
fn input_delay_changes_at_any_time_without_a_pause() {
    let (mut rig, mut rng) = (Rig::new(3, link(100, 10, 0.05), until(900), 0), Rng::new(0));
    while rig.machines[0].session.confirmed() < 600 {
        rig.machines[rng.below(3) as usize].session.set_input_delay(rng.below(17)).unwrap();
        rig.run_for(rng.below(100) * MS);
    }
    assert_eq!(
        rig.machines[0].session.set_input_delay(130).unwrap_err().to_string(),
        "input delay 130 is outside 0..=16"
    );
    rig.machines[0].session.set_input_delay(7).unwrap();
    rig.run_for(SECOND);
    assert_eq!(rig.machines[0].session.buffered_inputs(0).count(), 7);
    rig.finish_in_agreement();
    assert!(rig.machines[1].rows.range(700..).all(|(&frame, row)| row[0] == Some(press(0, frame - 7))));
    assert!(rig.machines.iter().all(|machine| machine.notices.is_empty() && machine.session.stats().fps() > 59.0));
}

#[test]
fn a_joiner_or_spectator_is_told_at_once_of_a_state_too_large_for_either_queue() {
    let sim = || Simulation::new(Quirks::default(), Stage { ballast: 5000, ..Stage::of(3) }, 1).unwrap();
    let settings = |bytes| until(400).queue_bytes(bytes);
    for (theirs, own, players) in [(4096, 8192, 3), (8192, 4096, 3), (4096, 8192, 2), (8192, 4096, 2)] {
        let mut rig = Rig::of(vec![sim(), sim()], link(100, 20, 0.05), settings(theirs), 1);
        rig.run_to_frame(60);
        for Watched { session, .. } in &mut rig.machines {
            if players == 3 { session.invite(PeerId(2), 2) } else { session.add_spectator(PeerId(2)) }.unwrap();
        }
        rig.settings = settings(own);
        rig.machines.push(rig.player(2, players, sim()));
        rig.run_for(3 * SECOND);
        let newcomer = rig.machines.pop().unwrap().session;
        assert_eq!(newcomer.status(), Status::Dismissed { reason: Dismissal::StateTooLarge }, "{theirs} and {own}");
        rig.finish_in_agreement();
    }
}
