use std::time::Duration;

use tickback::{EventStatus, Simulation, Stick};
use tickback_net::*;

use crate::pucks::*;
use crate::table::*;

const SOUND: [Faults; 8] = [Faults { flip_charge_on: None, heal_on: None, nudge_on: None }; 8];

#[test]
fn four_peers_on_a_bad_link_hold_59_fps_and_end_like_an_offline_run_of_the_confirmed_inputs() {
    for seed in 0..10 {
        let mut machines = puck_match(&SOUND[..4], link(100, 20, 0.05), SessionSettings::new().end_at(601), seed);
        let mut offline = pucks(4, Faults::default());
        run(&mut machines, |index, machine| {
            update_scripted(machine, STEP);
            for (frame, inputs) in machine.confirmed_inputs().filter(|_| index == 2) {
                // The default input delay is 2.
                let expected = frame.checked_sub(2).map_or(Pad::default(), |pressed| scripted(3, pressed));
                assert_eq!((frame, inputs.get(3)), (offline.frame(), Some(expected)));
                offline.advance(inputs, &mut |_, _| ()).unwrap();
            }
        });
        assert_eq!(agreed_end(&mut machines), (601, offline.checksum()));
        for stats in machines.iter().map(Session::stats) {
            assert!((59.0..61.0).contains(&stats.fps()) && stats.rollbacks > 50, "seed {seed}: {stats:?}");
        }
    }
}

#[test]
fn ten_thousand_frames_at_300_ms_with_a_checksum_on_each_raise_no_desync() {
    let settings = SessionSettings::new().input_delay(0).check_interval(1).end_at(10_000);
    let mut machines = puck_match(&SOUND[..2], link(300, 0, 0.0), settings, 0);
    run_scripted(&mut machines);
    assert_eq!(agreed_end(&mut machines).0, 10_000);
    assert!(machines.iter().all(|machine| machine.stats().max_rollback >= 9));
}

#[test]
fn any_settings_and_any_link_end_in_agreement() {
    let mut rng = tickback::Rng::new(5);
    for seed in 0..60 {
        let mut pick = |choices: &[u32]| choices[rng.below(choices.len() as u32) as usize];
        let settings = SessionSettings::new()
            .window(pick(&[2, 3, 8, 40]))
            .input_delay(pick(&[0, 1, 4, 16]))
            .check_interval(pick(&[1, 7, 3600]))
            .evidence_frames(0)
            .timeout(Duration::from_secs(20))
            .end_at(pick(&[0, 1, 70, 200]));
        let link = link(pick(&[0, 60, 400]), pick(&[0, 80]), f64::from(pick(&[0, 5, 25])) / 100.0);
        let link = link.burst(pick(&[1, 4]).into()).duplication(0.05).reordering(0.05).corruption(0.02);
        let mut machines = puck_match(&SOUND[..pick(&[2, 3, 8]) as usize], link, settings, seed);
        run_scripted(&mut machines);
        agreed_end(&mut machines);
    }
}

#[test]
fn damaged_datagrams_are_dropped_and_counted() {
    let mut machines = puck_match(&SOUND[..2], link(40, 0, 0.0).corruption(0.2), SessionSettings::new().end_at(600), 0);
    run_scripted(&mut machines);
    agreed_end(&mut machines);
    assert!(machines[0].stats().rejected > 25);
}

#[test]
fn machines_hold_several_seats_around_an_empty_one() {
    let owners = [Some(1), Some(0), None, Some(1), Some(0)];
    let sims = [(); 2].map(|()| pucks(5, Faults::default()));
    let mut machines = connect(sims, &owners, link(80, 10, 0.05), SessionSettings::new().input_delay(0).end_at(300), 0);
    run_scripted(&mut machines);

    let mut offline = pucks(5, Faults::default());
    for frame in 0..300 {
        offline.tick(&[0, 1, 2, 3, 4].map(|seat| owners[seat].map(|_| scripted(seat, frame)))).unwrap();
    }
    assert_eq!(agreed_end(&mut machines), (300, offline.checksum()));
    assert_eq!(offline.game().pucks[2].empty_frames, 300);
}

#[test]
fn game_that_finishes_itself_ends_everywhere_with_the_same_confirmed_events() {
    let sims = [(); 3].map(|()| Simulation::<Pucks>::new(Faults::default(), Rules { seats: 3, goal: 20 }, 1).unwrap());
    let mut machines = connect(sims, &[Some(0), Some(1), Some(2)], link(200, 30, 0.2), SessionSettings::new(), 0);
    let mut confirmed = [const { Vec::new() }; 3];
    run(&mut machines, |index, machine| {
        update_scripted(machine, STEP);
        let reports = std::iter::from_fn(|| machine.poll_event());
        confirmed[index].extend(reports.filter(|r| r.status == EventStatus::Confirmed).map(|r| (r.frame, r.event)));
    });
    let (end, _) = agreed_end(&mut machines);
    let frames = (2..end).flat_map(|frame| [0, 1, 2].map(|seat| (frame, seat)));
    let taps: Vec<_> = frames.filter(|&(frame, seat)| scripted(seat, frame - 2).tap).collect();
    assert_eq!(confirmed, [(); 3].map(|()| taps.clone()));
    assert_eq!(machines[0].sim().game().pucks.iter().map(|puck| puck.taps).max(), Some(20));
    assert_eq!(taps.last().unwrap().0, end - 1);
}

#[test]
fn tap_shorter_than_a_tick_counts_once_at_any_display_rate_and_through_stalls() {
    for steps_per_picture in [1, 12] {
        let settings = SessionSettings::new().window(4).end_at(400);
        let mut machines = puck_match(&SOUND[..2], link(200, 0, 0.0), settings, 0);
        let (mut steps, mut taps) = (0, 0);
        run(&mut machines, |index, machine| {
            steps += u32::from(index == 0);
            if index == 1 {
                update_scripted(machine, STEP);
            } else if steps % steps_per_picture == 0 {
                let tap = machine.status() == Status::Playing && machine.frame() < 350 && steps % 108 == 0;
                taps += u32::from(tap);
                machine.set_input(0, Pad { stick: Stick::CENTER, tap }).unwrap();
                machine.update(STEP * steps_per_picture).unwrap();
            }
        });
        agreed_end(&mut machines);
        assert!(taps > 10 && machines[0].stats().stalls > 10);
        assert_eq!(machines[1].sim().game().pucks[0].taps, taps);
    }
}

#[test]
fn peer_with_a_fast_clock_is_held_level_without_stalling() {
    let mut machines = puck_match(&SOUND[..2], link(100, 0, 0.0), SessionSettings::new().end_at(3000), 0);
    let (mut frames, mut widest) = ([0u32; 2], 0);
    run(&mut machines, |index, machine| {
        update_scripted(machine, if index == 0 { STEP.mul_f64(1.02) } else { STEP });
        frames[index] = machine.frame();
        widest = widest.max(frames[0].abs_diff(frames[1]));
    });
    agreed_end(&mut machines);
    // Left alone, it would gain 60 frames.
    assert!(widest <= 5 && machines[0].stats().stalls == 0, "{widest} frames apart");
}

#[test]
fn peer_that_never_answers_ends_in_a_time_out_with_the_transport_s_error() {
    let sims = [(); 2].map(|()| pucks(3, Faults::default()));
    let settings = SessionSettings::new().connect_timeout(Duration::from_secs(3));
    let mut machines = connect(sims, &[Some(0), Some(1), Some(7)], link(50, 0, 0.0), settings, 0);
    run_scripted(&mut machines);
    for machine in &machines {
        assert!(matches!((machine.status(), machine.frame()), (Status::TimedOut { peer: PeerId(7), .. }, 0)));
        assert_eq!(machine.transport_error().unwrap().to_string(), "peer 7 is not known to this transport");
    }
}
