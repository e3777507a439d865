//! The input delay of lockstep, which follows the connection.

use std::collections::BTreeSet;
use std::time::Duration;

use tickback_net::*;

use crate::rig::*;
use crate::table::{STEP, connect, link};
use crate::tally::*;

fn set_link(rig: &mut Rig, conditions: LinkConditions) {
    rig.machines.iter_mut().for_each(|machine| machine.session.transport_mut().set_conditions(conditions).unwrap());
}

/// Runs for `time`. It gives the first machine's frame rate, and the delays that it has had, in order.
fn watch(rig: &mut Rig, time: Duration) -> (f64, Vec<u32>) {
    let (end, first, mut delays) = (rig.now + time, rig.machines[0].session.frame(), Vec::new());
    while rig.now < end {
        rig.step();
        delays.push(rig.machines[0].session.input_delay());
    }
    delays.dedup();
    (f64::from(rig.machines[0].session.frame() - first) / time.as_secs_f64(), delays)
}

#[test]
fn four_peers_at_150_ms_and_5_percent_loss_keep_60_hz_within_8000_bytes_a_second() {
    for seed in 0..effort(1, 4) {
        let mut rig = Rig::new(4, link(150, 0, 0.05), SessionSettings::lockstep().end_at(effort(1200, 7000)), seed);
        rig.run_to_frame(300);
        let (_, delays) = watch(&mut rig, effort(14, 110) * SECOND);
        rig.finish_in_agreement();
        let stats = || rig.machines.iter().map(|machine| machine.session.stats());
        let fps = stats().map(|it| it.fps()).fold(f64::MAX, f64::min);
        let traffic = stats().map(|it| it.up_bytes_per_s().max(it.down_bytes_per_s())).fold(0.0, f64::max);
        let stalls = stats().map(|it| it.stalls).max().unwrap();
        let story = format!("seed {seed}: {fps:.2} fps, {traffic:.0} B/s, {stalls} stalls, delays {delays:?}");
        println!("{story}");
        assert!(fps >= 59.5 && traffic <= 8000.0 && stats().all(|it| it.rollbacks == 0), "{story}");
        assert!(delays.len() <= effort(3, 12) && delays.iter().all(|&delay| delay <= 17), "{story}");
    }
}

/// Prints the manual's table.
#[test]
fn lockstep_keeps_its_tick_rate_on_other_links() {
    let links =
        [(4, 150, 30, 0.1), (2, 20, 0, 0.0), (2, 150, 0, 0.05), (4, 20, 0, 0.0), (4, 150, 0, 0.0), (4, 150, 0, 0.05)];
    for (players, round_trip_ms, jitter_ms, loss) in links.into_iter().take(effort(1, usize::MAX)) {
        let mut rig = Rig::new(players, link(round_trip_ms, jitter_ms, loss), SessionSettings::lockstep(), 1);
        rig.run_to_frame(effort(240, 600));
        let (fps, delays) = watch(&mut rig, effort(5, 60) * SECOND);
        let traffic = rig.machines[0].session.stats().up_bytes_per_s();
        println!("{players} at {round_trip_ms} ms, {jitter_ms} ms, {loss}: {fps:.1} fps, {traffic:.0} B/s, {delays:?}");
        assert!(fps >= 58.5, "{players} players at {round_trip_ms} ms: {fps} fps");
    }
}

#[test]
fn the_delay_rises_with_round_trip_jitter_and_loss_then_stays_and_falls_again() {
    let mut rig = Rig::new(2, link(20, 0, 0.0), SessionSettings::lockstep(), 0);
    let mut settle = |conditions, seconds| {
        set_link(&mut rig, conditions);
        let (_, moves) = watch(&mut rig, seconds * SECOND);
        let (fps, delays) = watch(&mut rig, 4 * SECOND);
        println!("{conditions:?}: {moves:?}, then {delays:?} at {fps} fps");
        assert!(fps >= 59.0 && delays.len() <= 2, "{conditions:?}: {delays:?} at {fps} fps");
        delays[0]
    };
    let near = settle(link(20, 0, 0.0), 1);
    let far = settle(link(600, 0, 0.0), 12);
    let jittery = settle(link(600, 60, 0.0), 4);
    let lossy = settle(link(600, 60, 0.25), 5);
    // Half of 600 ms is 18 frames.
    assert!(near <= 3 && (19..=22).contains(&far) && far < jittery && jittery + 1 < lossy);
    assert!(settle(link(20, 0, 0.0), 16) <= near + 1);
}

#[test]
fn a_delay_that_was_set_stays_fixed() {
    let mut rig = Rig::new(2, link(300, 0, 0.05), SessionSettings::lockstep().input_delay(3), 0);
    assert_eq!(watch(&mut rig, 4 * SECOND).1, [3]);

    let mut rig = Rig::new(2, link(300, 0, 0.05), SessionSettings::lockstep(), 0);
    rig.run_to_frame(60);
    rig.machines[0].session.set_input_delay(5).unwrap();
    assert_eq!(watch(&mut rig, 2 * SECOND).1, [5]);
    assert!(rig.machines[1].session.input_delay() > 9);
}

#[test]
fn each_tap_and_command_takes_effect_once_while_the_delay_moves() {
    let mut machines =
        connect([tally(2), tally(2)], &[Some(0), Some(1)], link(20, 0, 0.0), SessionSettings::lockstep(), 0);
    let (mut asked, mut taps, mut commands, mut delays) = (0u32, Vec::new(), 0, BTreeSet::new());
    let mut heard = Vec::new();
    for step in 0..5000 {
        // A slow rise, which takes many steps, and then a fall.
        let conditions = link(if step < 1200 { 20 + step / 3 } else { 20 }, 0, 0.0);
        machines.iter_mut().for_each(|machine| machine.transport_mut().set_conditions(conditions).unwrap());
        if step % 5 == 0 && step < 4500 {
            machines[0].send_command(0, &commands).unwrap();
            commands += 1;
        }
        // This input predicts itself and merges to the later, so only the moment of a change can spare a tap.
        let tap = |_, _: &TallySim| {
            asked += 1;
            let pressed = if asked % 3 == 0 && step < 4800 { (asked % 255) as u8 + 1 } else { 0 };
            taps.extend((pressed > 0).then_some(pressed));
            [pressed, 0]
        };
        machines[0].update_with(STEP, tap).unwrap();
        machines[1].update(STEP).unwrap();
        heard.extend(machines[1].confirmed_inputs().map(|(_, row)| row.get::<[u8; 2]>(0).unwrap()[0]));
        delays.insert(machines[0].input_delay());
    }
    assert!(delays.len() > 8 && machines[0].input_delay() <= 4, "{delays:?}, {}", machines[0].input_delay());
    heard.retain(|&pressed| pressed > 0);
    assert_eq!(heard, taps);
    assert!(machines[1].sim().game().picks.iter().map(|pick| pick.2).eq(0..commands));
}

#[test]
fn the_delay_follows_the_connection_for_an_input_that_never_rests() {
    let mut machines =
        connect([tally(2), tally(2)], &[Some(0), Some(1)], link(20, 0, 0.0), SessionSettings::lockstep(), 0);
    let mut play = |round_trip_ms, seconds: u32| {
        for _ in 0..seconds * 250 {
            for machine in &mut machines {
                machine.transport_mut().set_conditions(link(round_trip_ms, 0, 0.0)).unwrap();
                machine.update_with(STEP, |_, sim| (sim.frame() as u16).to_le_bytes()).unwrap();
            }
        }
        machines[0].input_delay()
    };
    let [near, far, back] = [play(20, 1), play(200, 2), play(20, 14)];
    assert!(near + 4 <= far && back + 2 <= far, "{near}, {far}, {back}");
}
