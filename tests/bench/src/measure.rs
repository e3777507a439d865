//! Timing. The engines take turns at the same frames on one thread, and each keeps its fastest turn.

use std::hint::black_box;

use serde::Serialize;

use crate::engines::{Engine, Name, ROLLBACK_DEPTH};
use crate::scene::{Kick, Point, Scene};

/// Microseconds of thread CPU time.
#[derive(Clone, Copy, Serialize)]
pub struct Times {
    pub step_us: f64,
    pub save_us: f64,
    pub restore_us: f64,
    pub checksum_us: f64,
    pub rollback_frame_us: f64,
}

impl Times {
    fn min(self, other: Self) -> Self {
        Self {
            step_us: self.step_us.min(other.step_us),
            save_us: self.save_us.min(other.save_us),
            restore_us: self.restore_us.min(other.restore_us),
            checksum_us: self.checksum_us.min(other.checksum_us),
            rollback_frame_us: self.rollback_frame_us.min(other.rollback_frame_us),
        }
    }
}

/// One engine's result on one scene.
#[derive(Serialize)]
pub struct Outcome {
    pub engine: Name,
    #[serde(flatten)]
    pub times: Times,
    pub snapshot_bytes: usize,
    /// Where the movers ended.
    #[serde(skip)]
    pub positions: Vec<Point>,
    /// Whether every turn ended on one checksum.
    #[serde(skip)]
    pub repeatable: bool,
}

struct Contestant {
    name: Name,
    engine: Box<dyn Engine>,
    turns: Vec<(Times, u64)>,
}

/// Times the scene on each of the named engines that can build it.
pub fn run(scene: &Scene, names: &[Name], repeats: u32) -> Vec<Outcome> {
    let kicks = scene.kicks(scene.warm_up_frames + ROLLBACK_DEPTH);
    let (warm_up, timed) = kicks.split_at(scene.warm_up_frames);
    let mut contestants = Vec::new();
    for &name in names {
        for mut engine in name.build(scene) {
            warm_up.iter().for_each(|kicks| advance(&mut *engine, kicks));
            engine.save(0);
            contestants.push(Contestant { name, engine, turns: Vec::new() });
        }
    }
    let clock = Clock::calibrate();
    for _ in 0..repeats {
        for contestant in &mut contestants {
            contestant.turns.push(take_turn(&mut *contestant.engine, timed, &clock));
        }
    }
    contestants.chunk_by_mut(|a, b| a.name == b.name).filter_map(fastest).collect()
}

/// The outcome of the fastest of one engine's ways of saving.
fn fastest(variants: &mut [Contestant]) -> Option<Outcome> {
    let outcomes = variants.iter_mut().filter_map(|Contestant { name, engine, turns }| {
        Some(Outcome {
            engine: *name,
            times: turns.iter().map(|(times, _)| *times).reduce(Times::min)?,
            snapshot_bytes: engine.portable_bytes(),
            positions: engine.positions(),
            repeatable: turns.iter().all(|(_, checksum)| *checksum == turns[0].1),
        })
    });
    outcomes.min_by(|a, b| a.times.rollback_frame_us.total_cmp(&b.times.rollback_frame_us))
}

fn advance(engine: &mut dyn Engine, kicks: &[Kick]) {
    kicks.iter().for_each(|kick| engine.kick(kick));
    engine.step();
}

/// Runs a rollback frame twice: timing each call, which also brings this engine back into the caches, then whole.
fn take_turn(engine: &mut dyn Engine, frames: &[Vec<Kick>], clock: &Clock) -> (Times, u64) {
    let restore_us = clock.time(|| engine.restore(0));
    let (mut step_us, mut save_us) = (0.0, 0.0);
    for (slot, kicks) in (1..).zip(frames) {
        step_us += clock.time(|| advance(engine, kicks)) / frames.len() as f64;
        save_us += clock.time(|| engine.save(slot)) / frames.len() as f64;
    }
    let checksum_us = clock.time(|| _ = black_box(engine.checksum()));

    let mut checksum = 0;
    let rollback_frame_us = clock.time(|| {
        engine.restore(0);
        for (slot, kicks) in (1..).zip(frames) {
            advance(engine, kicks);
            engine.save(slot);
        }
        checksum = engine.checksum();
    });
    (Times { step_us, save_us, restore_us, checksum_us, rollback_frame_us }, checksum)
}

/// Reading thread CPU time is a system call, as dear as a small save, so its cost is taken off each reading.
struct Clock {
    overhead_ns: i64,
}

impl Clock {
    fn calibrate() -> Self {
        Self { overhead_ns: (0..1000).map(|_| elapsed_ns(|| ())).min().unwrap_or(0) }
    }

    fn time(&self, work: impl FnOnce()) -> f64 {
        (elapsed_ns(work) - self.overhead_ns).max(0) as f64 / 1e3
    }
}

fn elapsed_ns(work: impl FnOnce()) -> i64 {
    let start = thread_cpu_ns();
    work();
    thread_cpu_ns() - start
}

fn thread_cpu_ns() -> i64 {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `now` is a valid place to write to.
    let status = unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut now) };
    assert_eq!(status, 0, "this system has no thread CPU clock");
    now.tv_sec * 1_000_000_000 + now.tv_nsec
}
