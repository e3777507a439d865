//! Turns a fuzzer's bytes into a match of any game, and checks that every way of running it agrees.

use tickback::{Difference, EventStatus, Game, Input, SimError, Simulation, Timeline, TimelineSettings};

use crate::replay::{Header, Playback, Recorder, Replay, ReplayError, Verdict, verify};

/// Bounds the time that one input takes.
const MAX_FRAMES: u32 = 3600;
const MAX_MISPREDICTION: u8 = 7;
/// Seat bytes from here up empty the seat.
const LEAVE: u8 = 224;
const KEYFRAME_INTERVAL: u32 = 100;

/// What [`fuzz_game`] found.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FuzzError {
    /// The game refused the setup, or its state could not be written or read back.
    #[error(transparent)]
    Refused(#[from] ReplayError),
    /// Another way of running the match gave another state than the straight run.
    #[error("frame {frame}: {} (the straight run vs {run})", describe(.field))]
    #[non_exhaustive]
    Diverged {
        /// The frame whose state differs.
        frame: u32,
        /// Which other run.
        run: &'static str,
        /// The first field that differs. `None` if only the checksums do.
        field: Option<Box<Difference>>,
    },
    /// The events confirmed after rollbacks have other keys than those of the straight run.
    #[error("frame {0}: the keys of the events differ after a rollback")]
    Events(u32),
    /// The match's own replay does not verify.
    #[error("{0}")]
    Replay(Verdict),
}

fn describe(field: &Option<Box<Difference>>) -> String {
    field.as_ref().map_or("the states differ, but in no named field".into(), ToString::to_string)
}

impl From<SimError> for FuzzError {
    fn from(error: SimError) -> Self {
        Self::Refused(error.into())
    }
}

/// Plays the match that `data` describes, and fails if its result depends on how it is run. Call it from a fuzz target,
/// or from a test with random bytes.
///
/// Any bytes are a match of up to 3,600 frames: a seed, then players who come, go and change their input. It is played
/// straight, with mispredictions and rollbacks, and by a scalar simulation that keeps starting afresh from portable
/// bytes. It is also recorded, and the replay is verified and sought through.
pub fn fuzz_game<G: Game>(assets: G::Assets, setup: G::Setup, data: &[u8]) -> Result<(), FuzzError> {
    let (seed, beats) = data.split_first_chunk().map_or((0, data), |(seed, rest)| (u64::from_le_bytes(*seed), rest));
    let mut runs = Runs::<G>::new(Simulation::new(assets, setup, seed)?)?;
    for beat in beats.chunks_exact(2 + runs.straight.layout().input_bytes()) {
        runs.play(beat[0], beat[1], &beat[2..])?;
    }
    runs.check_replay()
}

struct Runs<G: Game> {
    seats: Vec<Option<G::Input>>,
    straight: Simulation<'static, G>,
    rolled: Timeline<'static, Simulation<'static, G>>,
    joiner: Simulation<'static, G>,
    recorder: Recorder<Vec<u8>>,
    /// The straight run's, by frame.
    checksums: Vec<u64>,
}

fn another<G: Game>(sim: &Simulation<G>) -> Result<Simulation<'static, G>, SimError> {
    Simulation::new(sim.assets().clone(), sim.setup().clone(), sim.seed())
}

fn diverged<G: Game>(straight: &Simulation<G>, other: &Simulation<G>, run: &'static str) -> FuzzError {
    FuzzError::Diverged { frame: straight.frame(), run, field: Difference::first(straight, other).map(Box::new) }
}

impl<G: Game> Runs<G> {
    fn new(mut straight: Simulation<'static, G>) -> Result<Self, FuzzError> {
        let mut rolled = Timeline::new(another(&straight)?, TimelineSettings::new().window(MAX_MISPREDICTION.into()))?;
        let mut recorder = Recorder::new(Header::of(&straight)?, Vec::new()).keyframe_every(KEYFRAME_INTERVAL);
        recorder.record(&mut rolled);
        let (seats, checksums) = (vec![None; straight.layout().seats()], vec![straight.checksum()]);
        let mut runs = Self { seats, joiner: another(&straight)?, straight, rolled, recorder, checksums };
        runs.rejoin()?;
        Ok(runs)
    }

    /// Changes one seat. From its low bits up, `plan` holds the frames to mispredict first (3 bits), the logarithm of
    /// the frames to play (3 bits), and whether to start the joiner afresh.
    fn play(&mut self, plan: u8, seat: u8, input: &[u8]) -> Result<(), FuzzError> {
        if self.straight.frame() >= MAX_FRAMES || self.straight.finished() {
            return Ok(());
        }
        let index = usize::from(seat) % self.seats.len().max(1);
        let wrong: Vec<u8> = input.iter().map(|byte| !byte).collect();
        self.set_seat(index, Some(&wrong));
        self.mispredict(plan & MAX_MISPREDICTION)?;
        self.set_seat(index, (seat < LEAVE).then_some(input));
        if plan & 0x40 != 0 {
            self.rejoin()?;
        }
        (0..(1 << (plan >> 3 & 7)).min(MAX_FRAMES - self.straight.frame())).try_for_each(|_| self.tick())
    }

    fn set_seat(&mut self, index: usize, input: Option<&[u8]>) {
        if let Some(seat) = self.seats.get_mut(index) {
            *seat = input.map(G::Input::from_slice);
        }
    }

    fn mispredict(&mut self, frames: u8) -> Result<(), SimError> {
        for _ in 0..frames {
            self.rolled.tick(&self.seats)?;
            while self.rolled.poll_event().is_some() {}
        }
        self.rolled.rewind(self.rolled.confirmed())
    }

    fn rejoin(&mut self) -> Result<(), SimError> {
        self.joiner = another(&self.straight)?;
        self.joiner.use_simd(false);
        self.joiner.load_bytes(&self.straight.to_bytes()?)
    }

    fn tick(&mut self) -> Result<(), FuzzError> {
        let (frame, mut keys) = (self.straight.frame(), Vec::new());
        self.straight.tick_with(&self.seats, &mut |key, _| keys.push(key))?;
        self.joiner.tick(&self.seats)?;
        self.rolled.tick(&self.seats)?;
        self.rolled.confirm(self.rolled.frame())?;
        self.recorder.record(&mut self.rolled);

        let checksum = self.straight.checksum();
        self.checksums.resize(self.straight.frame() as usize + 1, checksum);
        if self.rolled.checksum(self.rolled.frame()) != Some(checksum) {
            return Err(diverged(&self.straight, self.rolled.sim(), "one with rollbacks"));
        }
        if self.joiner.checksum() != checksum {
            return Err(diverged(&self.straight, &self.joiner, "one loaded from bytes"));
        }
        let reports = std::iter::from_fn(|| self.rolled.poll_event());
        let mut confirmed: Vec<_> =
            reports.filter(|report| report.status == EventStatus::Confirmed).map(|report| report.key).collect();
        keys.sort_unstable();
        confirmed.sort_unstable();
        if keys != confirmed && self.rolled.dropped_events() == 0 {
            return Err(FuzzError::Events(frame));
        }
        Ok(())
    }

    fn check_replay(mut self) -> Result<(), FuzzError> {
        let replay = Replay::from_bytes(&self.recorder.finish(&mut self.rolled)?)?;
        let (last, assets) = (self.straight.frame(), self.straight.assets().clone());
        let verdict = verify::<G>(&replay, assets.clone(), |_, _| ())?;
        if verdict != (Verdict::Matches { frame: last, checksum: self.straight.checksum() }) {
            return Err(FuzzError::Replay(verdict));
        }
        let mut playback = Playback::<G>::new(&replay, assets)?;
        for frame in [last, last / 2] {
            playback.seek(frame)?;
            if playback.checksum() != self.checksums[frame as usize] {
                return Err(FuzzError::Diverged { frame, run: "a seek in its replay", field: None });
            }
        }
        Ok(())
    }
}
