//! A long match on a bad link, with its memory counted.

#[path = "../../../core/tests/sim/counting.rs"]
#[expect(dead_code, reason = "only the bytes are counted here")]
mod counting;

use tickback_net::*;

use crate::rig::effort;
use crate::table::*;
use crate::tally::{press, tally};

fn bursty() -> LinkConditions {
    link(150, 30, 0.1).burst(3.0).corruption(0.01)
}

#[test]
fn long_match_on_a_bursty_corrupting_link_stays_in_sync_in_flat_memory() {
    let frames = effort(3, 60) * 3600;
    let (sims, owners) = ([4; 4].map(tally), [0, 1, 2, 3].map(Some));
    let mut machines = connect(sims, &owners, bursty(), SessionSettings::new().end_at(frames), 0);
    let (mut peaks, mut notices) = ([0; 3], 0);
    run(&mut machines, |_, machine| {
        machine.update_with(STEP, |seat, sim| press(seat, sim.frame())).unwrap();
        while machine.poll_event().is_some() {}
        notices += std::iter::from_fn(|| machine.poll_notice()).count();
        let peak = &mut peaks[(machine.frame() / (frames / 3)).min(2) as usize];
        *peak = counting::held_bytes().max(*peak);
    });
    assert_eq!((agreed_end(&mut machines).0, notices), (frames, 0));
    let stats = machines[0].stats();
    println!("{frames} frames at {:.1} fps; peak bytes in each third: {peaks:?}; {stats:?}", stats.fps());
    assert!(peaks[2] - peaks[0] < 32 << 10 && stats.rejected > 0);
}

#[test]
fn longer_window_or_faster_sending_rides_out_bursts_of_loss() {
    let usual = SessionSettings::new();
    let choices = [usual, usual.window(24), usual.window(32), SessionSettings::low_latency()];
    let fps = choices.map(|settings| {
        let settings = settings.end_at(effort(1, 10) * 3600);
        let mut machines = connect([4; 4].map(tally), &[0, 1, 2, 3].map(Some), bursty(), settings, 0);
        run(&mut machines, |_, machine| _ = machine.update_with(STEP, |seat, sim| press(seat, sim.frame())).unwrap());
        machines[0].stats().fps()
    });
    println!("fps at windows of 16, 24 and 32, and with a datagram a tick: {fps:.1?}");
    assert!(fps[2] >= 58.0 && fps[3] >= 59.0);
}

#[test]
fn a_route_that_has_grown_longer_plays_as_well_as_one_that_always_was() {
    // The longer round trip looks like a queue, for as long as the short one is remembered.
    let (long, settings) = (link(500, 0, 0.4), SessionSettings::new().window(30).timeout(30_000 * MS));
    let [changed, steady] = [link(0, 0, 0.0), long].map(|first| {
        let frames = |seed| {
            let mut machines = connect([2; 2].map(tally), &[Some(0), Some(1)], first, settings, seed);
            [first, long].map(|conditions| {
                machines.iter_mut().for_each(|machine| machine.transport_mut().set_conditions(conditions).unwrap());
                let before = machines[0].confirmed();
                for index in (0..2).cycle().take(2 * 5000) {
                    machines[index].update_with(STEP, |seat, sim| press(seat, sim.frame())).unwrap();
                }
                machines[0].confirmed() - before
            })[1]
        };
        (0..4).map(frames).sum::<u32>()
    });
    println!("{changed} frames against {steady}");
    assert!(steady > 4 * 900 && changed * 10 >= steady * 9, "{changed} frames against {steady}");
}
