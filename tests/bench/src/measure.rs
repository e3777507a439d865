//! Timing. The engines take turns at the same frames on one thread, and each keeps its fastest turn.

use std::hint::black_box;

use serde::Serialize;

use crate::engines::{Engine, Memory, Name, ROLLBACK_DEPTH};
use crate::scene::{Frame, Kick, Point, Scene};

/// Rollback frames in one sample of a running scene.
const RUN_FRAMES: usize = 30;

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
    #[serde(flatten)]
    pub memory: Option<Memory>,
    /// Where the movers ended.
    #[serde(skip)]
    pub positions: Vec<Point>,
    /// Of bullets, during the warm-up.
    #[serde(skip)]
    pub hits: usize,
    /// Whether every turn ended on one checksum.
    #[serde(skip)]
    pub repeatable: bool,
}

struct Contestant {
    name: Name,
    engine: Box<dyn Engine>,
    hits: usize,
    turns: Vec<(Times, u64)>,
}

/// Times the scene on each of the named engines that can build it.
pub fn run(scene: &Scene, names: &[Name], repeats: u32) -> Vec<Outcome> {
    let surprises = scene.surprises(if scene.running { RUN_FRAMES } else { 0 });
    let frames = scene.frames(scene.warm_up_frames + ROLLBACK_DEPTH + surprises.len());
    let (warm_up, timed) = frames.split_at(scene.warm_up_frames);
    let mut contestants = Vec::new();
    for &name in names {
        for mut engine in name.build(scene) {
            let hits = warm_up.iter().map(|frame| advance(&mut *engine, frame)).sum();
            engine.save(0);
            contestants.push(Contestant { name, engine, hits, turns: Vec::new() });
        }
    }
    let clock = Clock::calibrate();
    for _ in 0..repeats {
        for contestant in &mut contestants {
            contestant.turns.push(take_turn(&mut *contestant.engine, timed, &surprises, &clock));
        }
    }
    contestants.chunk_by_mut(|a, b| a.name == b.name).filter_map(fastest).collect()
}

/// The outcome of the fastest of one engine's ways of saving.
fn fastest(variants: &mut [Contestant]) -> Option<Outcome> {
    let outcomes = variants.iter_mut().filter_map(|Contestant { name, engine, hits, turns }| {
        Some(Outcome {
            engine: *name,
            times: turns.iter().map(|(times, _)| *times).reduce(Times::min)?,
            snapshot_bytes: engine.portable_bytes(),
            memory: engine.memory(),
            positions: engine.positions(),
            hits: *hits,
            repeatable: turns.iter().all(|(_, checksum)| *checksum == turns[0].1),
        })
    });
    outcomes.min_by(|a, b| a.times.rollback_frame_us.total_cmp(&b.times.rollback_frame_us))
}

fn advance(engine: &mut dyn Engine, frame: &Frame) -> usize {
    frame.kicks.iter().for_each(|kick| engine.kick(kick));
    frame.shots.iter().for_each(|shot| engine.fire(shot));
    black_box(engine.step())
}

/// The slot for the state before `frame`, counted from the first timed one.
fn slot(frame: usize) -> usize {
    frame.checked_sub(1).map_or(0, |earlier| earlier % ROLLBACK_DEPTH + 1)
}

/// Times each call of the first frames, which also brings this engine back into the caches and gives it a history. Then
/// times whole rollback frames: the same frames again, or one for each surprise, each a frame later than the last.
fn take_turn(engine: &mut dyn Engine, frames: &[Frame], surprises: &[Kick], clock: &Clock) -> (Times, u64) {
    let history = &frames[..ROLLBACK_DEPTH - usize::from(!surprises.is_empty())];
    let restore_us = clock.time(|| engine.restore(0));
    let (mut step_us, mut save_us) = (0.0, 0.0);
    for (next, frame) in (1..).zip(history) {
        step_us += clock.time(|| _ = advance(engine, frame)) / history.len() as f64;
        save_us += clock.time(|| engine.save(slot(next))) / history.len() as f64;
    }
    let checksum_us = clock.time(|| _ = black_box(engine.checksum()));

    let (mut checksum, count) = (0, surprises.len().max(1));
    let all_us = clock.time(|| {
        for first in 0..count {
            engine.restore(slot(first));
            surprises.get(first).inspect(|kick| engine.kick(kick));
            for (next, frame) in (first + 1..).zip(&frames[first..][..ROLLBACK_DEPTH]) {
                advance(engine, frame);
                engine.save(slot(next));
            }
            checksum = black_box(engine.checksum());
        }
    });
    (Times { step_us, save_us, restore_us, checksum_us, rollback_frame_us: all_us / count as f64 }, checksum)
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
