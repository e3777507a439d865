//! High tick rates, clocks that drift, and spikes of delay.

use std::time::Duration;

use crate::network::*;
use crate::rig::*;
use crate::tally::Stage;

fn at_rate(mode: Mode, players: usize, tick_rate: u32, seconds: u32) -> Plan {
    let stage = Stage { tick_rate, ..Stage::of(players) };
    Plan { stage, end_at: Some(tick_rate * seconds), ..Plan::new(mode, players, seconds) }
}

#[test]
fn default_settings_hold_any_tick_rate_at_100_ms_and_5_percent_loss() {
    for_each(cross(MODES, [240, 120, 30]), |(mode, tick_rate)| {
        let mut rig: Rig = Rig::playing(Plan { link: link(100, 0, 0.05), ..at_rate(mode, 4, tick_rate, 35) });
        let rate = rig.frame_rate(0..4, 30 * SECOND);
        assert!(rate >= f64::from(tick_rate) * 236.0 / 240.0, "the players hold {rate:.1} frames a second");
        if mode == Mode::Server {
            let late = rig.late_inputs();
            assert!(late.iter().all(|&late| late <= u64::from(32 * tick_rate / 100)), "over 1% are late: {late:?}");
        }
        rig.finish_in_agreement();
        rig.assert_no_seat_emptied();
    });
}

/// Two ways for round trips to be 20 to 60 ms.
#[derive(Clone, Copy, Debug)]
enum Spread {
    AmongClients,
    ByJitter,
}

#[test]
fn clients_whose_clocks_are_one_percent_out_are_seldom_late() {
    let variants = cross(cross([0.99, 1.01], [Spread::AmongClients, Spread::ByJitter]), [30, 60, 250]);
    for_each(variants, |((clock_rate, spread), updates_per_s)| {
        let plan = Plan { link: link(40, 10, 0.0), period: SECOND / updates_per_s, ..at_rate(Mode::Server, 8, 30, 62) };
        let mut rig: Rig = Rig::new(plan);
        rig.machines[..8].iter_mut().for_each(|client| client.clock_rate = clock_rate);
        if let Spread::AmongClients = spread {
            // The way down takes 10 ms, and the way up from 10 to 50.
            rig.host(8).set_link(link(20, 0, 0.0));
            (0..8).for_each(|index| rig.host(index).set_link(link(20 + 80 * index as u32 / 7, 0, 0.0)));
        }
        rig.run_to_frame(1800);
        let late = rig.late_inputs();
        assert!(late.len() == 8 && late.iter().all(|&late| late <= 5), "of 1,800 inputs each, {late:?} were late");
        rig.finish_in_agreement();
        rig.assert_no_seat_emptied();
    });
}

#[test]
fn peers_whose_clocks_are_one_percent_out_keep_the_pace_of_the_slowest() {
    for_each([30, 60, 250], |updates_per_s| {
        let mut rig: Rig = Rig::playing(Plan { period: SECOND / updates_per_s, ..at_rate(Mode::Peers, 4, 30, 65) });
        rig.machines.iter_mut().zip([0.99, 1.0, 1.01, 0.99]).for_each(|(peer, rate)| peer.clock_rate = rate);
        let rate = rig.frame_rate(0..4, 60 * SECOND);
        assert!(rate >= 29.4, "the players hold {rate:.1} frames a second");
        rig.finish_in_agreement();
        rig.assert_no_seat_emptied();
    });
}

#[derive(Clone, Copy, Debug)]
enum Spike {
    /// The client's link holds everything for 300 ms, and then lets it all go.
    Held(Way),
    /// What the client sends in this many milliseconds takes 300 ms longer.
    Added(u32),
}

impl Spike {
    fn apply(self, rig: &Rig, since: Duration) {
        let mut host = rig.host(0);
        match self {
            Self::Held(way) => {
                let is_on = since < 300 * MS;
                (host.uplink.is_held, host.downlink.is_held) = (is_on && way != Way::Down, is_on && way != Way::Up);
            }
            Self::Added(ms) => host.set_link(link(if since < ms * MS { 660 } else { 60 }, 0, 0.0)),
        }
    }
}

#[test]
fn one_spike_of_delay_does_not_make_a_clients_clock_jump_or_freeze() {
    let spikes = WAYS.map(Spike::Held).into_iter().chain([Spike::Added(100), Spike::Added(300)]);
    for_each(
        cross(spikes, [(30, 30), (30, 60), (30, 250), (60, 60), (60, 250)]),
        |(spike, (tick_rate, updates_per_s))| {
            let mut rig: Rig =
                Rig::playing(Plan { period: SECOND / updates_per_s, ..at_rate(Mode::Server, 2, tick_rate, 25) });
            rig.run_for(6 * SECOND);
            let (began, mut moved_at, mut jump, mut freeze) = (rig.now, rig.now, 0, Duration::ZERO);
            while rig.now < began + 15 * SECOND {
                let before = rig.machines[0].frame();
                spike.apply(&rig, rig.now - began);
                rig.step();
                let frames = rig.machines[0].frame().abs_diff(before);
                (jump, freeze) = (jump.max(frames), freeze.max(rig.now - moved_at));
                moved_at = if frames > 0 { rig.now } else { moved_at };
            }
            // A clock that runs a little fast or slow plays two ticks in one update, or none.
            let is_smooth = jump <= 2 && freeze <= 2 * SECOND / tick_rate + 5 * MS;
            assert!(is_smooth, "the client jumped {jump} frames, and froze for {freeze:?}");
            rig.finish_in_agreement();
            rig.assert_no_seat_emptied();
        },
    );
}
