//! What a session holds in memory follows what exists and what changes.
#![cfg(target_os = "linux")]

use std::process::Command;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickback::{Body, BodyId, Capacity, Error, Fx, Game, Shape, Simulation, Start, Tick, Vec2, fx, vec2};
use tickback_net::{MemoryNetwork, Player, Session, SessionSettings};

/// Static tiles, each a body, and balls that never come to rest on a floor.
#[derive(Clone, Serialize, Deserialize)]
struct Yard(Vec<BodyId>);

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Size {
    tiles: i32,
    balls: i32,
    capacity: Capacity,
}

impl Game for Yard {
    const NAME: &'static str = "yard";
    type Assets = ();
    type Setup = Size;
    type Input = [u8; 1];
    type Command = ();
    type Event = ();

    fn seats(_: &Size) -> usize {
        2
    }

    fn capacity(size: &Size) -> Capacity {
        size.capacity
    }

    fn start(size: &Size, start: &mut Start<Self>) -> Result<Self, Error> {
        for tile in 0..size.tiles {
            let at = Vec2::new((tile % 500).into(), (-2 - tile / 500).into());
            start.world.spawn(Body::fixed().at(at), Shape::rect(Fx::HALF, Fx::HALF))?;
        }
        start.world.spawn(Body::fixed(), Shape::rect(fx!(5000), Fx::HALF))?;
        let ball = |i: i32| Body::dynamic().at(Vec2::new(i.into(), Fx::ONE));
        let balls = (0..size.balls).map(|i| start.world.spawn(ball(i), Shape::circle(fx!(0.4))));
        Ok(Self(balls.collect::<Result<_, _>>()?))
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        let kick = tick.seats().filter_map(|seat| seat.input).map(|[byte]| i32::from(byte)).sum::<i32>();
        for &ball in &self.0 {
            tick.world.body_mut(ball).unwrap().wake();
        }
        tick.world.body_mut(self.0[0]).unwrap().apply_impulse(vec2!(0, 0.05) * kick);
        tick.world.step();
    }
}

/// The megabytes that are resident and reserved for each of two sessions, after three turns of their rings of saved frames.
///
/// The test runs itself again in a process of its own, where it plays and gets `None`.
fn session_megabytes(size: Size) -> Option<[u64; 2]> {
    const CHILD: &str = "TICKBACK_MEASURED";
    let peaks = || {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        ["VmHWM:", "VmPeak:"].map(|name| {
            let kib = status.lines().find_map(|line| line.strip_prefix(name)?.strip_suffix("kB")).unwrap();
            kib.trim().parse::<u64>().unwrap() * 1024
        })
    };
    if std::env::var_os(CHILD).is_some() {
        let before = peaks();
        play(size);
        let [resident, reserved] = [0, 1].map(|i| (peaks()[i] - before[i]) / 2_000_000);
        eprint!("{resident} {reserved}");
        return None;
    }
    let (program, test) = (std::env::current_exe().unwrap(), std::thread::current());
    // With one arena, the allocator reserves no address space of its own for the test's thread.
    let environment = [(CHILD, "1"), ("MALLOC_ARENA_MAX", "1")];
    let child = Command::new(program).args([test.name().unwrap(), "--exact", "--nocapture"]).envs(environment).output();
    let report = String::from_utf8(child.unwrap().stderr).unwrap();
    let figures: Vec<u64> = report.split(' ').map(|figure| figure.parse().expect(&report)).collect();
    println!("{} tiles, {} balls: {} MB resident, {} MB reserved", size.tiles, size.balls, figures[0], figures[1]);
    Some([figures[0], figures[1]])
}

fn play(size: Size) {
    let network = MemoryNetwork::new();
    let [a, b] = [(); 2].map(|()| network.join());
    let seats = [[Player::Local, Player::Remote(b.id())], [Player::Remote(a.id()), Player::Local]];
    let mut sessions = [(a, seats[0]), (b, seats[1])].map(|(transport, players)| {
        let sim = Simulation::<Yard>::new((), size, 1).unwrap();
        Session::new(sim, &players, transport, SessionSettings::new().input_delay(0)).unwrap()
    });
    for _ in 0..140 {
        for session in &mut sessions {
            session.update_with(Duration::from_micros(16_667), |_, sim| [sim.frame() as u8 % 3]).unwrap();
        }
    }
    assert!(sessions.iter().all(|session| session.frame() > 120));
    assert!(sessions.iter().any(|session| session.stats().rollbacks > 20));
}

#[test]
fn a_large_level_is_not_held_once_for_each_saved_frame() {
    let size = Size { tiles: 50_000, balls: 8, capacity: Capacity::bodies(50_009) };
    assert!(session_megabytes(size).is_none_or(|[resident, reserved]| resident <= 150 && reserved <= 600));
}

#[test]
fn saved_frames_repeat_only_what_moves() {
    let size = Size { tiles: 0, balls: 5_000, capacity: Capacity::bodies(5_001) };
    assert!(session_megabytes(size).is_none_or(|[resident, _]| resident <= 101));
}

#[test]
fn unused_room_takes_next_to_nothing() {
    let size = Size { tiles: 0, balls: 8, capacity: Capacity::new() };
    assert!(session_megabytes(size).is_none_or(|[resident, reserved]| resident <= 10 && reserved <= 30));
}
