//! Finds desyncs on one machine, like GGRS's `SyncTestSession`: it plays every frame several times and compares the
//! results.

#![expect(clippy::result_large_err, reason = "the error holds the field's name, and there may be no allocator")]

use core::fmt;

use super::state::{ROOT, Verify};
use super::{EventReport, Game, InputRow, Inputs, SimError, Simulation, Timeline, TimelineRoom};
use crate::storage::Buf;
use crate::{Difference, Error, Memory, codec};

/// How a [`SyncTest`] went back in time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Restore {
    /// From a saved clone, as a rollback does.
    Slot,
    /// From portable bytes, as a replay or a late joiner does.
    Bytes,
}

/// Why a [`SyncTest`] failed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum SyncError {
    /// A call was refused, or the game's state holds a float, which is named by [`SimError::Field`].
    Refused(SimError),
    /// A frame came out differently the second time.
    #[non_exhaustive]
    Diverged {
        /// The first frame whose state differed.
        frame: u32,
        /// The frame that was restored.
        from: u32,
        /// How it was restored.
        restore: Restore,
        /// The first field that differs: its first value, then its second. `None` if only the checksums differ.
        field: Option<Difference>,
    },
}

impl From<SimError> for SyncError {
    fn from(error: SimError) -> Self {
        Self::Refused(error)
    }
}

impl fmt::Display for SyncError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (frame, from, restore, field) = match self {
            Self::Refused(error) => return error.fmt(f),
            Self::Diverged { frame, from, restore, field } => (frame, from, restore, field),
        };
        match field {
            Some(field) => write!(f, "frame {frame}: {field}")?,
            None => write!(f, "frame {frame}: the states differ, but in no named field")?,
        }
        let (source, suspects) = match restore {
            Restore::Slot => ("a slot", "state outside the game, such as a static, a clock or a shared pointer"),
            Restore::Bytes => ("bytes", "a field that is left out of serialisation"),
        };
        write!(f, " (after restoring frame {from} from {source}; look for {suspects})")
    }
}

impl core::error::Error for SyncError {}

/// Plays a game while rolling back on every frame, and fails as soon as a frame comes out differently.
///
/// After each tick it goes back `depth` frames twice, once from a slot and once from portable bytes into a second
/// simulation. Each frame on the way forward must give the bytes that were stored when it was first played. Stored
/// bytes, unlike a stored clone, cannot be changed through a shared pointer.
///
/// It also fails on a float in the game's state, since one machine cannot show that others would compute it alike.
pub struct SyncTest<'s, G: Game> {
    timeline: Timeline<'s, Simulation<'s, G>>,
    spare: Simulation<'s, G>,
    first_run: FirstRun<'s>,
    failure: Option<SyncError>,
}

#[cfg(feature = "alloc")]
impl<G: Game> SyncTest<'static, G> {
    /// Starts a match that rolls back `depth` frames, 1 to 1,024.
    pub fn new(assets: G::Assets, setup: G::Setup, seed: u64, depth: u32) -> Result<Self, SimError> {
        let sim = Simulation::<G>::new(assets, setup, seed)?;
        let timeline = Timeline::new(sim, super::TimelineSettings::new().window(depth))?;
        Self::build(&mut Memory::heap(), timeline, 0)
    }

    /// Every field that differed, once [`tick`](Self::tick) has failed.
    pub fn differences(&self) -> alloc::vec::Vec<Difference> {
        match self.failure {
            Some(SyncError::Diverged { restore, .. }) => {
                let (first, second) = self.runs(restore);
                Difference::all(first, second)
            }
            _ => alloc::vec::Vec::new(),
        }
    }
}

impl<'s, G: Game> SyncTest<'s, G> {
    /// Tests `sim` on borrowed storage, rolling back `SLOTS - 1` frames. `state_bytes` is the most that
    /// [`Simulation::write_bytes`] will need. Beyond what [`Timeline::new_in`] takes, `memory` must hold a second
    /// world and `SLOTS + 1` times `state_bytes + 8`.
    pub fn new_in<const SLOTS: usize, const EVENTS: usize>(
        memory: &mut Memory<'s>,
        room: &'s mut TimelineRoom<'s, Simulation<'s, G>, SLOTS, EVENTS>,
        sim: Simulation<'s, G>,
        state_bytes: usize,
    ) -> Result<Self, SimError> {
        let mut timeline = Timeline::new_in(memory, room, sim)?;
        timeline.reuse_unpolled_room();
        Self::build(memory, timeline, state_bytes)
    }

    fn build(
        memory: &mut Memory<'s>,
        timeline: Timeline<'s, Simulation<'s, G>>,
        stride: usize,
    ) -> Result<Self, SimError> {
        let (sim, slots) = (timeline.sim(), timeline.window() as usize + 1);
        let spare = Simulation::new_in(memory, sim.assets().clone(), sim.setup().clone(), sim.seed())?;
        let (bytes, lens) = (memory.take(slots.saturating_mul(stride))?, memory.take(slots)?);
        let mut first_run = FirstRun { bytes, lens, scratch: memory.take(stride)? };
        first_run.store(sim)?;
        Ok(Self { timeline, spare, first_run, failure: None })
    }

    /// The match as it stands.
    pub fn sim(&self) -> &Simulation<'s, G> {
        self.timeline.sim()
    }

    /// The checksum of the match as it stands.
    pub fn checksum(&mut self) -> u64 {
        self.timeline.checksum(self.timeline.frame()).unwrap_or_default()
    }

    /// The next report on an event, as from [`Timeline::poll_event`].
    pub fn poll_event(&mut self) -> Option<EventReport<G::Event>> {
        self.timeline.poll_event()
    }

    /// Plays one frame with `seats[i]` in seat `i`, and checks it. Once it has found a fault, every call says so.
    pub fn tick(&mut self, seats: &[Option<G::Input>]) -> Result<(), SyncError> {
        self.advance(InputRow::from_seats(self.sim().layout(), seats)?.inputs())
    }

    /// Like [`tick`](Self::tick), with encoded inputs, which may hold commands.
    pub fn advance(&mut self, inputs: Inputs) -> Result<(), SyncError> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        self.refuse_floats()?;
        let from = (self.timeline.frame().saturating_sub(self.timeline.window() - 1)).max(self.timeline.confirmed());
        self.timeline.confirm(from)?;
        self.timeline.advance(inputs)?;
        self.refuse_floats()?;
        self.first_run.store(self.timeline.sim())?;
        let to = self.timeline.frame();
        // A state that cannot be restored from a slot would fail the second check for the wrong reason.
        let (restore, frame) = match self.replay_from_slot(from, to)? {
            Some(frame) => (Restore::Slot, Some(frame)),
            None => (Restore::Bytes, self.replay_from_bytes(from, to)?),
        };
        let Some(frame) = frame else {
            // No later tick will confirm the last frames, and with them their events.
            if self.sim().finished() {
                self.timeline.confirm(to)?;
            }
            return Ok(());
        };
        match restore {
            Restore::Slot => self.spare.load_bytes(self.first_run.get(frame))?,
            Restore::Bytes => self.timeline.rewind(frame)?,
        }
        let (first, second) = self.runs(restore);
        let failure = SyncError::Diverged { frame, from, restore, field: Difference::first(first, second) };
        Err(self.failure.insert(failure).clone())
    }

    fn refuse_floats(&self) -> Result<(), SimError> {
        Ok(codec::refuse_floats(ROOT, self.sim().game())?)
    }

    /// After a failure, the state as first played and as played again.
    fn runs(&self, restore: Restore) -> (&Simulation<'s, G>, &Simulation<'s, G>) {
        match restore {
            Restore::Slot => (&self.spare, self.sim()),
            Restore::Bytes => (self.sim(), &self.spare),
        }
    }

    /// Rolls the timeline back to `from` and plays it to `to` again. Returns the first frame that differs.
    fn replay_from_slot(&mut self, from: u32, to: u32) -> Result<Option<u32>, SimError> {
        self.timeline.rewind(from)?;
        for frame in from..=to {
            if !self.first_run.matches(frame, self.timeline.sim())? {
                return Ok(Some(frame));
            }
            if frame < to {
                self.timeline.advance_with_stored_inputs()?;
            }
        }
        Ok(None)
    }

    /// Loads frame `from` into the spare simulation and plays that to `to`. Returns the first frame that differs.
    fn replay_from_bytes(&mut self, from: u32, to: u32) -> Result<Option<u32>, SimError> {
        self.spare.load_bytes(self.first_run.get(from))?;
        for frame in from..=to {
            if !self.first_run.matches(frame, &self.spare)? {
                return Ok(Some(frame));
            }
            if let Some(inputs) = self.timeline.inputs(frame) {
                self.spare.advance(inputs, &mut |_, _| ())?;
            }
        }
        Ok((self.checksum() != self.spare.checksum()).then_some(to))
    }
}

/// The portable bytes of recent frames as they were first played, in a ring with a fixed stride.
struct FirstRun<'s> {
    bytes: Buf<'s, u8>,
    lens: Buf<'s, usize>,
    /// Its length is the stride of `bytes`.
    scratch: Buf<'s, u8>,
}

impl FirstRun<'_> {
    fn store<G: Game>(&mut self, sim: &Simulation<G>) -> Result<(), SimError> {
        let (slot, len) = (sim.frame() as usize % self.lens.len(), self.write(sim, Verify::ReadBack)?);
        self.bytes[slot * self.scratch.len()..][..len].copy_from_slice(&self.scratch[..len]);
        self.lens[slot] = len;
        Ok(())
    }

    /// Writes the state into `scratch`, and returns its length.
    fn write<G: Game>(&mut self, sim: &Simulation<G>, verify: Verify) -> Result<usize, SimError> {
        loop {
            match sim.write_with(&mut self.scratch, verify) {
                Err(SimError::Core(Error::TooSmall { needed, .. }))
                    if needed > self.scratch.len() && self.scratch.can_grow() =>
                {
                    self.widen(needed)
                }
                written => return written,
            }
        }
    }

    /// Gives each frame room for `len` bytes. The last frame moves first, so that none is overwritten.
    fn widen(&mut self, len: usize) {
        let narrow = self.scratch.len();
        self.scratch.grow(len);
        let wide = self.scratch.len();
        self.bytes.resize(self.lens.len() * wide);
        for (slot, &len) in self.lens.iter().enumerate().rev() {
            self.bytes.copy_within(slot * narrow..slot * narrow + len, slot * wide);
        }
    }

    fn get(&self, frame: u32) -> &[u8] {
        let slot = frame as usize % self.lens.len();
        &self.bytes[slot * self.scratch.len()..][..self.lens[slot]]
    }

    fn matches<G: Game>(&mut self, frame: u32, sim: &Simulation<G>) -> Result<bool, SimError> {
        let len = self.write(sim, Verify::Skip)?;
        Ok(self.scratch[..len] == *self.get(frame))
    }
}
