//! Timing. The match goes on, and the engines take turns. A turn is a plain tick and then a rollback frame.

use std::hint::black_box;

use bench_scenes::{Engine, Frame, Memory, Nudge, Point, ROLLBACK_DEPTH, SLOTS, Scene};

use crate::engines::Name;

/// Microseconds of thread CPU time, with an entry for each timed frame.
#[derive(Default)]
pub struct Times {
    pub tick: Vec<f64>,
    pub save: Vec<f64>,
    pub restore: Vec<f64>,
    pub checksum: Vec<f64>,
    pub rollback_frame: Vec<f64>,
}

/// One engine's result on one scene.
pub struct Outcome {
    pub engine: Name,
    pub times: Times,
    pub snapshot_bytes: usize,
    pub memory: Option<Memory>,
    /// Where the movers ended.
    pub positions: Vec<Point>,
    /// By the bullets and the queries, during the warm-up.
    pub found: f32,
    /// Whether the last frames gave the same checksum when played again.
    pub repeatable: bool,
}

/// The least sample that `percent` of them do not exceed.
pub fn percentile(samples: &[f64], percent: usize) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[(samples.len() * percent).div_ceil(100) - 1]
}

pub fn median(samples: &[f64]) -> f64 {
    percentile(samples, 50)
}

/// One engine's match.
struct Match<'a> {
    scene: &'a Scene,
    frames: &'a [Frame],
    name: Name,
    engine: Box<dyn Engine>,
    /// How many frames have been played.
    now: usize,
    found: f32,
    times: Times,
}

/// Times `repeats` ticks and as many rollback frames on each of the named engines.
pub fn run(scene: &Scene, names: &[Name], repeats: usize) -> Vec<Outcome> {
    let frames = &scene.frames(scene.warm_up_frames + SLOTS + 2 * repeats);
    let mut matches = Vec::new();
    for &name in names {
        for engine in name.build(scene) {
            let mut started = Match { scene, frames, name, engine, now: 0, found: 0.0, times: Times::default() };
            started.warm_up();
            matches.push(started);
        }
    }
    let clock = Clock::calibrate();
    for nudge in scene.nudges(repeats) {
        // Whole turns, so that each engine finds the caches as cold as the others do.
        for each in &mut matches {
            each.time_tick(&clock);
            each.time_rollback_frame(&nudge, &clock);
        }
    }
    let mut outcomes: Vec<_> = matches.into_iter().map(Match::finish).collect();
    // Of one engine's ways of saving, the fastest counts.
    outcomes.dedup_by(|next, kept| {
        let same = next.engine == kept.engine;
        if same && median(&next.times.rollback_frame) < median(&kept.times.rollback_frame) {
            std::mem::swap(next, kept);
        }
        same
    });
    outcomes
}

impl Match<'_> {
    fn tick(&mut self) -> f32 {
        self.now += 1;
        black_box(self.scene.tick(&mut *self.engine, &self.frames[self.now - 1]))
    }

    fn save(&mut self) {
        self.engine.save(self.now % SLOTS);
    }

    fn play_and_save(&mut self, frames: usize) {
        for _ in 0..frames {
            self.tick();
            self.save();
        }
    }

    fn go_back(&mut self) {
        self.now -= ROLLBACK_DEPTH - 1;
        self.engine.restore(self.now % SLOTS);
    }

    /// Ends with every slot filled.
    fn warm_up(&mut self) {
        self.found = (0..self.scene.warm_up_frames).map(|_| self.tick()).sum();
        self.play_and_save(SLOTS);
    }

    fn time_tick(&mut self, clock: &Clock) {
        let (tick, save) = (clock.time(|| _ = self.tick()), clock.time(|| self.save()));
        self.times.tick.push(tick);
        self.times.save.push(save);
    }

    fn time_rollback_frame(&mut self, nudge: &Nudge, clock: &Clock) {
        let restore = clock.time(|| self.go_back());
        let replay = clock.time(|| {
            self.engine.nudge(nudge);
            self.play_and_save(ROLLBACK_DEPTH);
        });
        let checksum = clock.time(|| _ = black_box(self.engine.checksum()));
        self.times.restore.push(restore);
        self.times.checksum.push(checksum);
        self.times.rollback_frame.push(restore + replay + checksum);
    }

    fn finish(mut self) -> Outcome {
        let checksum = self.engine.checksum();
        self.go_back();
        self.play_and_save(ROLLBACK_DEPTH - 1);
        Outcome {
            engine: self.name,
            times: self.times,
            snapshot_bytes: self.engine.portable_bytes(),
            memory: self.engine.memory(),
            positions: self.engine.positions(),
            found: self.found,
            repeatable: self.engine.checksum() == checksum,
        }
    }
}

/// Reading thread CPU time is a system call, as dear as a small save, so its cost is taken off each reading.
pub struct Clock {
    overhead_ns: i64,
}

impl Clock {
    pub fn calibrate() -> Self {
        Self { overhead_ns: (0..1000).map(|_| elapsed_ns(|| ())).min().unwrap_or(0) }
    }

    pub fn time(&self, work: impl FnOnce()) -> f64 {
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
