//! Bytes a second for each client, each way, counting 50 header bytes a datagram.

use tickback::{Rng, Simulation};
use tickback_net::*;

use crate::rig::*;
use crate::tally::*;

/// The busiest client's bytes a second, up and down, at 100 ms and 5% loss. Down is what the server sent, lost or not.
fn bandwidth<const N: usize>(players: usize, script: fn(usize, u32) -> [u8; N]) -> [f64; 2]
where
    [u8; N]: Default,
{
    let sim = || Simulation::<Tally<N>>::new(Quirks::default(), Stage::of(players), 1).unwrap();
    let settings = ServerSettings::new().wait_for(players).end_at(effort(300, 3600));
    let mut rig = Rig::new(sim(), script, link(100, 0, 0.05), settings, 1);
    rig.is_forgetful = true;
    (0..players).for_each(|_| _ = rig.join(sim(), ClientSettings::new()));
    rig.finish_in_agreement();
    let seconds = rig.server.stats().play_time.as_secs_f64();
    let down = rig.server.clients().map(|client| (client.sent.bytes + 50 * client.sent.datagrams) as f64 / seconds);
    let up = rig.machines.iter().map(|machine| machine.client.stats().up_bytes_per_s());
    assert!(rig.machines.iter().all(|machine| machine.client.stats().fps() > 59.0));
    assert!(
        rig.server.clients().map(|client| client.late_inputs).sum::<u64>()
            < players as u64 * u64::from(rig.server.frame()) / 100
    );
    [up.fold(0.0, f64::max), down.fold(0.0, f64::max)]
}

/// `N` bytes, all of which change every `EVERY` ticks, at a different phase for each seat.
fn changing<const N: usize, const EVERY: u32>(seat: usize, frame: u32) -> [u8; N] {
    let turn = (frame + seat as u32) / EVERY;
    let mut rng = Rng::new(u64::from(turn) << 8 | seat as u64);
    std::array::from_fn(|_| rng.next_u32() as u8 & 0xFE | turn as u8 & 1)
}

#[test]
fn bandwidth_is_within_4000_for_16_players_and_8000_for_64() {
    for (players, limit) in [(16, 4000.0), (64, 8000.0)] {
        let [up, down] = bandwidth(players, changing::<2, 8>);
        println!("{players} players, 2 bytes that change every eighth tick: {up:.0} up, {down:.0} down");
        assert!(up <= limit && down <= limit);
    }
}

#[test]
fn bandwidth_when_every_aim_changes_on_every_tick_is_twice_the_changes_and_the_headers() {
    let aiming = |seat, frame| {
        let (keys, aim) = (changing::<2, 8>(seat, frame), changing::<2, 1>(seat, frame));
        [keys[0], keys[1], aim[0], aim[1]]
    };
    for players in effort(&[16][..], &[16, 64]) {
        let [up, down] = bandwidth(*players, aiming);
        println!("{players} players, the same and a 2-byte aim that changes on every tick: {up:.0} up, {down:.0} down");
        // A change takes one byte more than itself.
        let changes = *players as f64 * 60.0 * (3.0 + 2.0 / 8.0);
        assert!(up < 4000.0 && down < 2.1 * changes + 4000.0);
    }
}

#[test]
fn the_largest_inputs_of_the_most_players_get_through() {
    let [up, down] = bandwidth(effort(24, 64), changing::<32, 1>);
    println!("32 bytes that all change on every tick: {up:.0} up, {down:.0} down");
}
