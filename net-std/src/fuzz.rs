//! Turns a fuzzer's bytes into a match of any game, and checks that every way of running it agrees.

use tickback::{
    Difference, EventStatus, Game, InputLayout, InputRow, SimError, Simulation, Timeline, TimelineSettings,
};

use crate::replay::{Header, Playback, Recorder, Replay, ReplayError, Verdict, verify};

/// Bounds the time that one input takes.
const MAX_FRAMES: u32 = 3600;
const MAX_MISPREDICTION: u8 = 7;
/// Seat bytes from here up empty the seat.
const LEAVE: u8 = 224;
/// A game whose commands are no larger than this gets all their bytes from the fuzzer.
const MAX_LITERAL_COMMAND: usize = 64;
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
/// Any bytes are a match of up to 3,600 frames: a seed, then players who come, go, change their input and give
/// commands. It is played straight, with mispredictions and rollbacks, and by a scalar simulation that keeps starting
/// afresh from portable bytes. It is also recorded, and the replay is verified and sought through.
pub fn fuzz_game<G: Game>(assets: G::Assets, setup: G::Setup, data: &[u8]) -> Result<(), FuzzError> {
    let (seed, mut data) = data.split_first_chunk().map_or((0, data), |(seed, rest)| (u64::from_le_bytes(*seed), rest));
    let mut runs = Runs::<G>::new(assets, setup, seed)?;
    while let Some(beat) = Beat::take(&mut data, runs.straight.layout()) {
        runs.play(&beat)?;
    }
    runs.check_replay()
}

/// A change to one seat, and the frames until the next.
struct Beat<'d> {
    seat: usize,
    leaves: bool,
    input: &'d [u8],
    command: Option<Vec<u8>>,
    mispredicted_frames: u8,
    frames: u32,
    rejoin: bool,
}

impl<'d> Beat<'d> {
    fn take(data: &mut &'d [u8], layout: InputLayout) -> Option<Self> {
        let (plan, seat) = (*data.split_off_first()?, *data.split_off_first()?);
        let commands = plan & 0x80 != 0 && layout.command_bytes() > 0;
        Some(Self {
            seat: usize::from(seat) % layout.seats(),
            leaves: seat >= LEAVE,
            input: data.split_off(..layout.input_bytes())?,
            command: if commands { take_command(data, layout.command_bytes()) } else { None },
            mispredicted_frames: plan & MAX_MISPREDICTION,
            frames: 1 << (plan >> 3 & 7),
            rejoin: plan & 0x40 != 0,
        })
    }
}

/// A command of `len` bytes, of which a game decodes as many as it needs. A long one is a count, that many bytes and then
/// the last of them repeated, so that a short input can still hold many commands of the largest size.
fn take_command(data: &mut &[u8], len: usize) -> Option<Vec<u8>> {
    let literal = if len <= MAX_LITERAL_COMMAND { len } else { usize::from(*data.split_off_first()?) + 1 };
    let mut command = data.split_off(..literal)?.to_vec();
    command.resize(len, *command.last()?);
    Some(command)
}

/// Boxed, since each simulation holds the assets, and a test thread has little stack.
struct Runs<G: Game> {
    row: InputRow,
    straight: Box<Simulation<'static, G>>,
    rolled: Box<Timeline<'static, Simulation<'static, G>>>,
    joiner: Box<Simulation<'static, G>>,
    recorder: Recorder<Vec<u8>>,
    /// The straight run's, by frame.
    checksums: Vec<u64>,
}

fn another<G: Game>(sim: &Simulation<G>) -> Result<Box<Simulation<'static, G>>, SimError> {
    Simulation::new(sim.assets().clone(), sim.setup().clone(), sim.seed()).map(Box::new)
}

fn diverged<G: Game>(straight: &Simulation<G>, other: &Simulation<G>, run: &'static str) -> FuzzError {
    FuzzError::Diverged { frame: straight.frame(), run, field: Difference::first(straight, other).map(Box::new) }
}

impl<G: Game> Runs<G> {
    // Not inlined, so that the unboxed simulations leave the stack before the match is played.
    #[inline(never)]
    fn new(assets: G::Assets, setup: G::Setup, seed: u64) -> Result<Self, FuzzError> {
        let mut straight = Box::new(Simulation::new(assets, setup, seed)?);
        let settings = TimelineSettings::new().window(MAX_MISPREDICTION.into()).reuse(true);
        let mut rolled = Box::new(Timeline::new(*another(&straight)?, settings)?);
        let mut recorder = Recorder::new(Header::of(&straight)?, Vec::new()).keyframe_every(KEYFRAME_INTERVAL);
        recorder.record(&mut rolled);
        let (row, checksums) = (InputRow::new(straight.layout()), vec![straight.checksum()]);
        let mut runs = Self { row, joiner: another(&straight)?, straight, rolled, recorder, checksums };
        runs.rejoin()?;
        Ok(runs)
    }

    fn play(&mut self, beat: &Beat) -> Result<(), FuzzError> {
        if self.straight.frame() >= MAX_FRAMES || self.straight.finished() {
            return Ok(());
        }
        let wrong: Vec<u8> = beat.input.iter().map(|byte| !byte).collect();
        self.row.set(beat.seat, Some(&wrong))?;
        self.mispredict(beat.mispredicted_frames)?;
        self.rolled.sim().world().validate();
        self.row.set(beat.seat, (!beat.leaves).then_some(beat.input))?;
        self.row.set_command_bytes(beat.seat, beat.command.as_deref())?;
        if beat.rejoin {
            self.rejoin()?;
        }
        for _ in 0..beat.frames.min(MAX_FRAMES - self.straight.frame()) {
            self.tick()?;
            self.row.set_command_bytes(beat.seat, None)?;
        }
        Ok(())
    }

    fn mispredict(&mut self, frames: u8) -> Result<(), SimError> {
        for _ in 0..frames {
            self.rolled.advance(self.row.inputs())?;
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
        self.straight.advance(self.row.inputs(), &mut |key, _| keys.push(key))?;
        self.joiner.advance(self.row.inputs(), &mut |_, _| ())?;
        self.rolled.advance(self.row.inputs())?;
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
        if keys != confirmed {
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
