//! Inputs on their ticks, the clocks, prediction and reconciliation.

use std::collections::BTreeMap;

use tickback::{EventStatus, Input, Inputs};
use tickback_net::*;

use crate::pucks::*;
use crate::rig::*;
use crate::tally::*;

fn puck_rig(players: usize, link: LinkConditions, end: u32, client: ClientSettings, seed: u64) -> Rig<PuckSim> {
    let settings = ServerSettings::new().wait_for(players).end_at(end);
    let mut rig = Rig::new(pucks(players, Faults::default()), scripted, link, settings, seed);
    (0..players).for_each(|seat| _ = rig.join(pucks(players, Faults::default()), client.seat(seat)));
    rig
}

#[test]
fn everyone_ends_where_an_offline_run_of_the_servers_inputs_does() {
    let bad = link(150, 30, 0.1).burst(2.0).duplication(0.05).reordering(0.05).corruption(0.02);
    for seed in 0..effort(3, 100) {
        let mut rig = puck_rig(4, bad, 600, ClientSettings::new().input_delay(seed as u32 % 3), seed);
        rig.finish_in_agreement();
        let mut offline = pucks(4, Faults::default());
        for row in rig.rows.values() {
            offline.advance(Inputs::from_bytes(offline.layout(), row).unwrap(), &mut |_, _| ()).unwrap();
        }
        assert_eq!((offline.frame(), offline.checksum()), (600, rig.server.checksum()));
        for machine in &rig.machines {
            assert!(
                machine.client.stats().rollbacks > 50 && machine.client.stats().fps() > 59.0,
                "{:?}",
                machine.client.stats()
            );
            assert!(!machine.notices.iter().any(is_replacement), "{}", rig.describe());
        }
    }
}

#[test]
fn each_input_is_used_on_its_own_tick_or_else_the_last_is_predicted_and_it_counts_as_late() {
    let mut rig = puck_rig(2, link(120, 40, 0.3).reordering(0.2), 1500, ClientSettings::new(), 1);
    // So that every input differs from the prediction that stands in for it.
    rig.script = |seat, frame| Pad { tap: true, ..scripted(seat, frame) };
    rig.finish_in_agreement();
    for seat in 0..2 {
        let (made, mut replaced) = (&rig.machines[seat].made, 0);
        for (&frame, input) in made.range(60..1500) {
            let (used, last) = (rig.used(frame, seat).unwrap(), Pad::from_slice(rig.used(frame - 1, seat).unwrap()));
            assert!(used == input || used == last.predict().to_bytes(), "frame {frame}");
            replaced += u64::from(used != input);
        }
        let late = rig.stats(seat).unwrap().late_inputs;
        assert!(made.len() > 1400 && (1..=late).contains(&replaced) && late < 75, "{replaced} of {late}");
        assert_eq!(rig.client(seat).late_inputs(), late);
    }
}

#[test]
fn the_local_player_moves_on_the_tick_of_the_press_however_long_the_round_trip() {
    let mut rig = puck_rig(2, link(300, 0, 0.0), 600, ClientSettings::new(), 1);
    rig.run_to_frame(100);
    for _ in 0..500 {
        rig.step();
        let (machine, frame) = (&rig.machines[0], rig.machines[0].client.frame());
        assert_eq!(
            machine.client.timeline().inputs(frame - 1).unwrap().bytes(0),
            Some(&machine.made[&(frame - 1)][..])
        );
        assert_eq!(machine.client.input_frame(), frame);
    }
}

#[test]
fn a_late_tap_is_dropped_and_its_predicted_event_is_cancelled() {
    let mut rig = puck_rig(2, link(100, 0, 0.0), 500, ClientSettings::new(), 1);
    rig.script = |_, frame| Pad { tap: frame % 100 == 10, ..Pad::default() };
    rig.run_until(|rig| rig.machines[0].client.frame() >= 200);
    rig.machines[0].socket.is_mute.set(true);
    rig.run_for(500 * MS);
    rig.machines[0].socket.is_mute.set(false);
    rig.finish_in_agreement();
    let mut fates: BTreeMap<u32, Vec<EventStatus>> = BTreeMap::new();
    rig.machines[0]
        .events
        .iter()
        .filter(|news| news.event == 0)
        .for_each(|news| fates.entry(news.frame).or_default().push(news.status));
    assert_eq!(fates[&110], [EventStatus::Predicted, EventStatus::Confirmed]);
    assert_eq!(fates[&210], [EventStatus::Predicted, EventStatus::Cancelled]);
    assert_eq!(fates[&310], [EventStatus::Predicted, EventStatus::Confirmed]);
    let taps = |seat: usize| rig.server.sim().game().pucks[seat].taps;
    assert_eq!(taps(0) + 1, taps(1));
    assert!((20..=32).contains(&rig.client(0).late_inputs()) && rig.client(1).late_inputs() == 0);
}

/// The mean number of a player's inputs that wait on the server, and the share that came late, over ten seconds.
fn buffer_and_lateness(rig: &mut Rig) -> (f64, f64) {
    let (late, mut buffered) = (rig.stats(0).unwrap().late_inputs, 0);
    for _ in 0..2500 {
        rig.step();
        buffered += rig.stats(0).unwrap().buffered_frames;
    }
    (f64::from(buffered) / 2500.0, (rig.stats(0).unwrap().late_inputs - late) as f64 / 600.0)
}

#[test]
fn the_buffer_grows_with_the_jitter_and_shrinks_after_it() {
    let mut rig = Rig::tally(2, 2, link(200, 0, 0.0), ServerSettings::new(), 1);
    let mut settle_on = |link| {
        rig.machines[0].socket.set_link(link);
        rig.run_for(12 * SECOND);
        buffer_and_lateness(&mut rig)
    };
    let [calm, rough, calm_again, far] =
        [link(200, 0, 0.0), link(200, 80, 0.0), link(200, 0, 0.0), link(600, 0, 0.0)].map(&mut settle_on);
    println!("frames buffered and share late: {calm:?}, {rough:?}, {calm_again:?}, {far:?}");
    // Two inputs come in each datagram, and the clock keeps most of a frame in hand.
    assert!(calm.0 < 3.0 && calm_again.0 < 3.0 && far.0 < 3.0);
    // 80 ms is 4.8 frames.
    assert!((calm.0 + 3.0..calm.0 + 7.0).contains(&rough.0));
    assert!(calm.1 == 0.0 && calm_again.1 == 0.0 && far.1 == 0.0 && rough.1 < 0.01);
}

#[test]
fn under_one_input_in_a_hundred_is_late_on_a_poor_link() {
    let (players, seconds) = (8, effort(60u32, 600));
    let mut rig = Rig::tally(players, players, link(200, 30, 0.05), ServerSettings::new(), 1);
    rig.is_forgetful = true;
    let (mut depths, mut buffered) = (Vec::new(), 0);
    for _ in 0..seconds * 10 {
        rig.run_for(100 * MS);
        depths.extend(rig.machines.iter().map(|machine| machine.client.frame() - machine.client.confirmed()));
        buffered += rig.server.clients().map(|client| client.buffered_frames).sum::<u32>();
    }
    let late =
        rig.server.clients().map(|client| client.late_inputs).sum::<u64>() as f64 / f64::from(8 * rig.server.frame());
    let mean = |total: u32| f64::from(total) / depths.len() as f64;
    let (depth, deepest) = (mean(depths.iter().sum()), depths.iter().max().unwrap());
    println!(
        "{:.3}% late, {:.1} frames buffered, {depth:.1} predicted, {deepest} at most",
        late * 100.0,
        mean(buffered)
    );
    assert!(late < 0.005);
    assert!(rig.machines.iter().all(|machine| machine.client.stats().stalls <= u64::from(seconds) / 60));
}

#[test]
fn clients_keep_pace_with_a_server_whose_clock_is_a_percent_off() {
    for percent in [99, 101] {
        let mut rig = Rig::tally(1, 1, link(80, 10, 0.0), ServerSettings::new(), 1);
        rig.is_forgetful = true;
        for _ in 0..60 {
            rig.run_for(400 * MS);
            // One machine misses, or the other gains, a step in a hundred.
            if percent == 99 {
                rig.client(0).update(STEP).unwrap();
            } else {
                rig.server.update(STEP).unwrap();
            }
        }
        let stats = rig.stats(0).unwrap();
        assert!(stats.late_inputs == 0 && stats.buffered_frames <= 8, "{percent}%: {stats:?}");
    }
}

#[test]
fn a_client_that_draws_only_a_few_pictures_a_second_is_still_on_time() {
    for steps_a_picture in [12, 17, 25, 50] {
        let mut rig = Rig::tally(1, 1, link(60, 5, 0.0), ServerSettings::new(), 1);
        for step in 0..7500 {
            rig.machines[0].is_stalled = step % steps_a_picture != 0;
            rig.step();
        }
        let stats = rig.stats(0).unwrap();
        assert!(stats.playing && stats.late_inputs < 18, "every {steps_a_picture} steps: {stats:?}");
    }
}

#[test]
fn play_recovers_within_two_seconds_of_a_hitch_on_the_server() {
    for hitch in [100 * MS, 400 * MS, 5 * SECOND] {
        let mut rig = Rig::tally(2, 2, link(100, 10, 0.02), ServerSettings::new().end_at(1500), 1);
        rig.run_to_frame(400);
        rig.is_stalled = true;
        rig.run_for(hitch);
        rig.is_stalled = false;
        rig.run_for(2 * SECOND);
        let (buffered, late) = buffer_and_lateness(&mut rig);
        assert!(buffered < 7.0 && late < 0.01, "{hitch:?}: {buffered} frames buffered, {late} late");
        assert_eq!(rig.seat_changes().len(), 2);
        rig.finish_in_agreement();
    }
}

#[test]
fn a_round_trip_beyond_the_window_delays_the_picture_and_loses_no_input() {
    let mut rig = Rig::new(tally(1), press, link(500, 0, 0.0), ServerSettings::new().end_at(600), 1);
    rig.join(tally(1), ClientSettings::new().window(8));
    rig.finish_in_agreement();
    assert!(rig.client(0).stats().max_rollback <= 8 && rig.client(0).stats().stalls > 0);
    assert!(rig.machines[0].made.range(..600).all(|(&frame, input)| rig.used(frame, 0) == Some(input)));
    assert!(rig.machines[0].made.len() > 500 && rig.client(0).late_inputs() == 0);
}

#[test]
fn other_tick_rates_and_send_rates_work_alike() {
    for (tick_rate, up, down) in [(20, 30, 20), (240, 30, 20), (240, 240, 240), (60, 10, 5), (60, 240, 240)] {
        let sim = || TallySim::<2>::new(Quirks::default(), Stage { tick_rate, ..Stage::of(2) }, 1).unwrap();
        let settings = ServerSettings::new().wait_for(2).send_rate(down).end_at(20 * tick_rate);
        let mut rig = Rig::new(sim(), press, link(100, 20, 0.05), settings, 2);
        (0..2).for_each(|_| _ = rig.join(sim(), ClientSettings::new().send_rate(up)));
        rig.finish_in_agreement();
        let stats = rig.stats(0).unwrap();
        assert!(stats.late_inputs < u64::from(20 * tick_rate) / 50, "{tick_rate} Hz, {up} up: {stats:?}");
    }
}

#[test]
fn samples_within_a_tick_are_merged_and_a_seat_that_is_not_ours_is_refused() {
    let mut rig = puck_rig(2, link(40, 0, 0.0), 300, ClientSettings::new(), 1);
    rig.script = |_, _| Pad::default();
    rig.run_to_frame(100);
    assert!(matches!(rig.client(0).set_input(1, Pad::default()), Err(NetError::NotLocal(1))));
    [true, false].into_iter().for_each(|tap| rig.client(0).set_input(0, Pad { tap, ..Pad::default() }).unwrap());
    rig.client(0).update(40 * MS).unwrap();
    rig.finish_in_agreement();
    assert_eq!(rig.server.sim().game().pucks[0].taps, 1);
}

#[test]
fn commands_get_through_while_inputs_fill_every_datagram() {
    // Each datagram's commands make one piece: of just under 128 bytes in the first case, and over 256 in the second.
    for (tick_rate, first_pick) in [(120, 0), (240, 60_000)] {
        let sim = || TallySim::<25>::new(Quirks::default(), Stage { tick_rate, ..Stage::of(1) }, 1).unwrap();
        let mut rig = Rig::new(sim(), |_, frame| [frame as u8; 25], link(400, 0, 0.0), ServerSettings::new(), 1);
        rig.join(sim(), ClientSettings::new().send_rate(10));
        rig.run_to_frame(3 * tick_rate);
        let picks: Vec<u16> = (first_pick..first_pick + 100).collect();
        picks.iter().for_each(|pick| rig.client(0).send_command(0, pick).unwrap());
        rig.run_for(4 * SECOND);
        let applied: Vec<_> = rig.server.sim().game().picks.iter().map(|&(.., pick)| pick).collect();
        assert_eq!(applied, picks, "at {tick_rate} ticks a second");
    }
}
