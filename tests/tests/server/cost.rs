//! What a match of 16 `arena` bots costs in each mode, over UDP on loopback. Time is virtual, and cost is the thread's
//! CPU time, so other work on the machine counts only through the caches. Nothing here asserts a speed.
#![cfg(unix)]

use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};
use tickback::Simulation;
use tickback_games::arena::{Arena, Rules};
use tickback_games::bot_input;
use tickback_net::*;

use crate::rig::{effort, link};

const PLAYERS: usize = 16;
const TICK: Duration = Duration::from_nanos(16_666_667);

type Sim = Simulation<'static, Arena>;
type Players = Vec<Box<dyn Participant<Sim = Sim>>>;

fn sim() -> Sim {
    Simulation::new(Default::default(), Rules::new(PLAYERS as u8), 1).unwrap()
}

fn wire<T: Transport>(transport: T, seed: usize) -> SimulatedLink<T> {
    SimulatedLink::new(transport, link(100, 0, 0.05), seed as u64).unwrap()
}

fn frames() -> u32 {
    effort(30, 1800)
}

fn cpu_time(job: impl FnOnce()) -> Duration {
    let now = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap();
    let before = now();
    job();
    now() - before
}

/// Plays to the end, prints the players' figures, and returns their checksum.
fn play(mode: &str, mut players: Players, mut on_tick: impl FnMut()) -> u64 {
    let mut spent = Duration::ZERO;
    while !players.iter().all(|player| player.status().is_over()) {
        on_tick();
        spent += cpu_time(|| {
            for player in &mut players {
                player.update_with(TICK, &mut |seat, sim| bot_input(sim, seat)).unwrap();
                while player.poll_event().is_some() {}
            }
        });
    }
    let mean = |figure: fn(&Stats) -> f64| players.iter().map(|player| figure(&player.stats())).sum::<f64>() / 16.0;
    println!(
        "{mode}: each player {:.0} us a frame, {:.1} fps, {:.0} B/s up, {:.0} down, {:.1} frames a rollback",
        spent.as_secs_f64() * 1e6 / 16.0 / f64::from(frames()),
        mean(Stats::fps),
        mean(Stats::up_bytes_per_s),
        mean(Stats::down_bytes_per_s),
        mean(|stats| stats.resimulated_frames as f64 / stats.rollbacks.max(1) as f64),
    );
    let ends: Vec<_> = players.iter_mut().map(|player| (player.status(), player.checksum())).collect();
    assert_eq!(ends, [(Status::Finished, ends[0].1); PLAYERS]);
    ends[0].1
}

#[test]
fn cost_under_a_server() {
    let listener = UdpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let settings = ServerSettings::new().wait_for(PLAYERS).end_at(frames());
    let mut server = Server::new(sim(), wire(listener, PLAYERS), settings).unwrap();
    let client = |seat| {
        let mut udp = UdpTransport::bind("127.0.0.1:0").unwrap();
        let id = udp.add_peer(address);
        Box::new(Client::new(sim(), wire(udp, seat), id, ClientSettings::new()).unwrap()) as _
    };
    let mut spent = Duration::ZERO;
    let checksum = play("server", (0..PLAYERS).map(client).collect(), || {
        spent += cpu_time(|| {
            server.update(TICK).unwrap();
            while server.poll_event().is_some() {}
        });
    });
    assert_eq!(checksum, server.checksum());
    let per_frame = spent / frames();
    println!(
        "the server: {} us a frame, so {:.0} matches a core; {:.0} B/s up, {:.0} down",
        per_frame.as_micros(),
        TICK.div_duration_f64(per_frame),
        server.stats().up_bytes_per_s(),
        server.stats().down_bytes_per_s(),
    );
}

#[test]
fn cost_between_peers() {
    for (mode, settings) in
        [("rollback", SessionSettings::new()), ("lockstep", SessionSettings::lockstep().input_delay(6))]
    {
        let sockets: Vec<_> = (0..PLAYERS).map(|_| UdpTransport::bind("127.0.0.1:0").unwrap()).collect();
        let addresses: Vec<_> = sockets.iter().map(|udp| udp.local_addr().unwrap()).collect();
        let session = |(seat, mut udp): (usize, UdpTransport)| {
            let mut players: Vec<_> = addresses.iter().map(|&address| Player::Remote(udp.add_peer(address))).collect();
            players[seat] = Player::Local;
            Box::new(Session::new(sim(), &players, wire(udp, seat), settings.end_at(frames())).unwrap()) as _
        };
        play(mode, sockets.into_iter().enumerate().map(session).collect(), || ());
    }
}
