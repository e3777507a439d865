//! The one rollback mechanism: saved frames, inputs by frame, and the event ledger.

use super::ledger::{Entry, Ledger, Progress};
use super::slots::Slots;
use super::{EventReport, EventSink, Input, InputLayout, InputRow, Inputs, SimError};
use crate::storage::{Buf, Memory};

/// An event that a rollback moves by up to this many frames is still the same event.
const EVENT_TOLERANCE_FRAMES: u32 = 3;

/// Something that a [`Timeline`] can save, restore and advance. [`Simulation`](crate::Simulation) implements it for
/// any [`Game`](crate::Game); implement it yourself for state that is not a Rust `Game`.
///
/// `'s` is the lifetime of borrowed storage, and `'static` on the heap.
pub trait Simulate<'s> {
    /// How inputs are predicted and merged. A timeline only ever sees their bytes.
    type Input: Input;
    /// What [`advance`](Self::advance) emits.
    type Event: Clone + 's;
    /// A reusable slot for one frame's whole state.
    type Saved: 's;

    /// The number of seats and the size of an input. It must never change.
    fn layout(&self) -> InputLayout;

    /// Frames a second. It must never change.
    fn tick_rate(&self) -> u32;

    /// The frame that `advance` will play next. A timeline starts there.
    fn frame(&self) -> u32;

    /// Whether the match has ended.
    fn finished(&self) -> bool;

    /// Makes a slot. Timelines call this only while they are built.
    fn new_saved(&self, memory: &mut Memory<'s>) -> Result<Self::Saved, SimError>;

    /// Copies the state into a slot.
    fn save(&self, slot: &mut Self::Saved) -> Result<(), SimError>;

    /// Returns to the state in a slot.
    fn restore(&mut self, slot: &Self::Saved) -> Result<(), SimError>;

    /// Plays one frame.
    fn advance(&mut self, inputs: Inputs, events: &mut dyn EventSink<Self::Event>) -> Result<(), SimError>;

    /// The checksum of a slot, equal on every machine that holds the same state.
    fn saved_checksum(slot: &mut Self::Saved) -> u64;

    /// Writes a slot in a form that any machine can load, for replays, and returns its length. If that is more
    /// than `out` holds, the caller ignores `out` and tries again with enough room.
    fn write_saved(slot: &Self::Saved, out: &mut [u8]) -> Result<usize, SimError>;

    /// Takes the state that [`write_saved`](Self::write_saved) wrote on another machine, frame number included.
    /// Bytes that are refused must change nothing. Without it, a machine cannot join or watch a match under way.
    fn load(&mut self, _bytes: &[u8]) -> Result<(), SimError> {
        Err(SimError::CannotLoad)
    }

    /// Says that up to the last `frames` will often be played again, so that a world can
    /// [reuse its steps](crate::World::reuse_steps_in). It must change no result.
    fn reuse_frames(&mut self, _memory: &mut Memory<'s>, _frames: u32) -> Result<(), SimError> {
        Ok(())
    }

    /// What machines compare before they play together.
    fn identity(&self) -> Result<Identity<'_>, SimError> {
        Ok(Identity::new(""))
    }
}

/// What must be equal, besides the state, for two simulations to give the same results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Identity<'a> {
    /// The game's name.
    pub game: &'a str,
    /// The version of its rules.
    pub build: &'a str,
    /// The engine's [`SIMULATION_REVISION`](crate::SIMULATION_REVISION).
    pub revision: u32,
    /// A hash of the assets.
    pub asset_hash: u64,
    /// A hash of the setup and the world's capacity.
    pub setup_hash: u64,
}

impl<'a> Identity<'a> {
    /// A game on this engine, with the other fields left blank.
    pub const fn new(game: &'a str) -> Self {
        Self { game, build: "", revision: crate::SIMULATION_REVISION, asset_hash: 0, setup_hash: 0 }
    }
}

/// The sizes of a [`Timeline`] on the heap.
#[cfg(feature = "alloc")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct TimelineSettings {
    window: u32,
    evidence_frames: u32,
    events: usize,
    reuse: bool,
}

#[cfg(feature = "alloc")]
impl TimelineSettings {
    /// A window of 8 frames, no evidence frames, no reuse, and room for 1,024 events.
    pub const fn new() -> Self {
        Self { window: 8, evidence_frames: 0, events: 1024, reuse: false }
    }

    /// The most frames that may be unconfirmed, and so the deepest rollback: 1 to 1,024.
    pub const fn window(self, frames: u32) -> Self {
        Self { window: frames, ..self }
    }

    /// How many confirmed frames to keep beyond the window, for tracing a desync or drawing the past: up to 1,024.
    pub const fn evidence_frames(self, frames: u32) -> Self {
        Self { evidence_frames: frames, ..self }
    }

    /// Whether a rollback takes what it has not changed from last time: see [`Simulate::reuse_frames`].
    pub const fn reuse(self, reuse: bool) -> Self {
        Self { reuse, ..self }
    }

    /// The most events that may await their last report: up to 65,536.
    pub const fn events(self, events: usize) -> Self {
        Self { events, ..self }
    }
}

#[cfg(feature = "alloc")]
impl Default for TimelineSettings {
    fn default() -> Self {
        Self::new()
    }
}

/// Room for a [`Timeline`] with no allocator: `SLOTS` saved frames, which give a window of `SLOTS - 1`, and `EVENTS`
/// events that await their last report. It holds the game's own state; the bulk of each frame is in the [`Memory`].
pub struct TimelineRoom<'s, S: Simulate<'s>, const SLOTS: usize, const EVENTS: usize> {
    saved: [Option<S::Saved>; SLOTS],
    events: [Option<Entry<S::Event>>; EVENTS],
}

impl<'s, S: Simulate<'s>, const SLOTS: usize, const EVENTS: usize> TimelineRoom<'s, S, SLOTS, EVENTS> {
    /// Empty room.
    pub const fn new() -> Self {
        Self { saved: [const { None }; SLOTS], events: [const { None }; EVENTS] }
    }
}

impl<'s, S: Simulate<'s>, const SLOTS: usize, const EVENTS: usize> Default for TimelineRoom<'s, S, SLOTS, EVENTS> {
    fn default() -> Self {
        Self::new()
    }
}

/// A simulation with a past that can be rewritten.
///
/// "Frame *n*" names both the state before the *n*th tick and the inputs of that tick. Frames before
/// [`confirmed`](Self::confirmed) are final; those from there to [`frame`](Self::frame) can be undone with
/// [`rewind`](Self::rewind) and played again with better inputs. Nothing allocates once it is built.
pub struct Timeline<'s, S: Simulate<'s>> {
    sim: S,
    layout: InputLayout,
    /// Frame `n` is in slot `n % len`, and its inputs in the same row of `inputs`.
    saved: Slots<'s, S::Saved>,
    inputs: Buf<'s, u8>,
    ledger: Ledger<'s, S::Event>,
    window: u32,
    oldest: u32,
    confirmed: u32,
    frame: u32,
    pub(super) end: u32,
}

#[cfg(feature = "alloc")]
impl<S: Simulate<'static>> Timeline<'static, S> {
    /// Starts a timeline at the simulation's current frame, which counts as confirmed.
    pub fn new(mut sim: S, settings: TimelineSettings) -> Result<Self, SimError> {
        SimError::check_range("rollback window", settings.window as usize, 1..=1024)?;
        SimError::check_range("evidence frames", settings.evidence_frames as usize, 0..=1024)?;
        SimError::check_range("event capacity", settings.events, 0..=65_536)?;
        if settings.reuse {
            sim.reuse_frames(&mut Memory::heap(), settings.window)?;
        }
        let saved = Slots::allocate((settings.window + settings.evidence_frames + 1) as usize);
        Self::build(&mut Memory::heap(), saved, Slots::allocate(settings.events), settings.window, sim)
    }
}

impl<'s, S: Simulate<'s>> Timeline<'s, S> {
    /// Starts a timeline on borrowed storage. For each of the `SLOTS`, `memory` must hold what
    /// [`Simulate::new_saved`] takes (for a game, [`Capacity::snapshot_bytes`](crate::Capacity::snapshot_bytes)) and
    /// one [`InputLayout::row_bytes`].
    pub fn new_in<const SLOTS: usize, const EVENTS: usize>(
        memory: &mut Memory<'s>,
        room: &'s mut TimelineRoom<'s, S, SLOTS, EVENTS>,
        sim: S,
    ) -> Result<Self, SimError> {
        SimError::check_range("timeline slots", SLOTS, 2..=1025)?;
        Self::build(memory, Slots::Borrowed(&mut room.saved), Slots::Borrowed(&mut room.events), SLOTS as u32 - 1, sim)
    }

    fn build(
        memory: &mut Memory<'s>,
        mut saved: Slots<'s, S::Saved>,
        events: Slots<'s, Entry<S::Event>>,
        window: u32,
        sim: S,
    ) -> Result<Self, SimError> {
        for slot in saved.iter_mut() {
            *slot = Some(sim.new_saved(memory)?);
        }
        let (layout, frame) = (sim.layout(), sim.frame());
        let inputs = memory.take(saved.len() * layout.row_bytes())?;
        let ledger = Ledger::new(events, EVENT_TOLERANCE_FRAMES);
        let mut timeline =
            Self { sim, layout, saved, inputs, ledger, window, oldest: frame, confirmed: frame, frame, end: u32::MAX };
        timeline.save()?;
        Ok(timeline)
    }

    /// The simulation as it stands at [`frame`](Self::frame).
    pub fn sim(&self) -> &S {
        &self.sim
    }

    /// Gives the simulation back.
    pub fn into_sim(self) -> S {
        self.sim
    }

    /// The frame that will be played next.
    pub fn frame(&self) -> u32 {
        self.frame
    }

    /// The newest frame whose state is final. The inputs of all frames before it are final.
    pub fn confirmed(&self) -> u32 {
        self.confirmed
    }

    /// The oldest frame whose state and inputs are still held.
    pub fn oldest(&self) -> u32 {
        self.oldest
    }

    /// The most frames that may be unconfirmed.
    pub fn window(&self) -> u32 {
        self.window
    }

    /// Stops the timeline when it reaches `frame`, which must not be in the past.
    pub fn end_at(&mut self, frame: u32) -> Result<(), SimError> {
        SimError::check_range("end frame", frame as usize, self.frame as usize..=u32::MAX as usize)?;
        self.end = frame;
        Ok(())
    }

    /// Whether the match has finished or reached its end frame, for good: no rollback can undo it.
    pub fn ended(&self) -> bool {
        self.at_end() && self.confirmed == self.frame
    }

    fn at_end(&self) -> bool {
        self.frame >= self.end || self.sim.finished()
    }

    /// Plays one frame and saves the result. At the end of the match it does nothing.
    pub fn advance(&mut self, inputs: Inputs) -> Result<(), SimError> {
        self.layout.check(inputs.layout())?;
        if self.at_end() {
            return Ok(());
        }
        if self.frame - self.confirmed >= self.window {
            return Err(SimError::WindowFull { window: self.window });
        }
        let row = self.row(self.frame);
        self.inputs[row].copy_from_slice(inputs.as_bytes());
        self.advance_as_before()
    }

    /// Plays one frame with the inputs that its row holds.
    pub(super) fn advance_as_before(&mut self) -> Result<(), SimError> {
        let frame = self.frame;
        let inputs = Inputs::from_bytes(self.layout, &self.inputs[self.row(frame)])?;
        self.ledger.restart_pass();
        self.sim.advance(inputs, &mut |key, event| self.ledger.emit(frame, key, event))?;
        self.frame += 1;
        self.oldest = self.oldest.max(self.frame.saturating_sub(self.saved.len() as u32 - 1));
        self.save()
    }

    /// [`advance`](Self::advance) with `seats[i]` in seat `i`. Seats past the end of the slice are empty.
    pub fn tick(&mut self, seats: &[Option<S::Input>]) -> Result<(), SimError> {
        self.advance(InputRow::from_seats(self.layout, seats)?.inputs())
    }

    /// Goes back to `frame`, between [`confirmed`](Self::confirmed) and [`frame`](Self::frame).
    pub fn rewind(&mut self, frame: u32) -> Result<(), SimError> {
        self.check_open("frame to rewind to", frame)?;
        if let Some(slot) = &self.saved[self.slot(frame)] {
            self.sim.restore(slot)?;
        }
        self.frame = frame;
        self.ledger.undo_from(frame);
        Ok(())
    }

    /// Declares the inputs of all frames before `frame` final. It must lie between [`confirmed`](Self::confirmed)
    /// and [`frame`](Self::frame).
    pub fn confirm(&mut self, frame: u32) -> Result<(), SimError> {
        self.check_open("frame to confirm", frame)?;
        self.confirmed = frame;
        self.ledger.restart_pass();
        Ok(())
    }

    /// Forgets the past and goes on from another machine's state, as [`Simulate::write_saved`] wrote it. Its frame,
    /// earlier or later, counts as confirmed. Events that were only predicted are cancelled.
    pub fn replace(&mut self, state: &[u8]) -> Result<(), SimError> {
        self.sim.load(state)?;
        self.ledger.settle(self.confirmed);
        let frame = self.sim.frame();
        (self.oldest, self.confirmed, self.frame) = (frame, frame, frame);
        self.save()
    }

    /// The inputs that `frame` was last played with, if it has been played and is still held.
    pub fn inputs(&self, frame: u32) -> Option<Inputs<'_>> {
        let held = (self.oldest..self.frame).contains(&frame);
        held.then(|| Inputs::from_bytes(self.layout, &self.inputs[self.row(frame)]).ok())?
    }

    /// The state at `frame`, from [`oldest`](Self::oldest) to [`frame`](Self::frame).
    pub fn saved(&self, frame: u32) -> Option<&S::Saved> {
        self.saved[self.slot(frame)].as_ref().filter(|_| self.holds(frame))
    }

    /// The checksum of the state at `frame`, from [`oldest`](Self::oldest) to [`frame`](Self::frame). Frames that
    /// nobody asks about are never hashed.
    pub fn checksum(&mut self, frame: u32) -> Option<u64> {
        let (slot, held) = (self.slot(frame), self.holds(frame));
        self.saved[slot].as_mut().filter(|_| held).map(S::saved_checksum)
    }

    /// The next piece of news about an event. Call it until it gives `None`, once a rollback has been played out.
    pub fn poll_event(&mut self) -> Option<EventReport<S::Event>> {
        self.ledger.poll(Progress { frame: self.frame, confirmed: self.confirmed, ended: self.ended() })
    }

    /// How many emissions found the ledger full, because it is too small or was not polled. The simulation itself is
    /// not affected.
    pub fn dropped_events(&self) -> u64 {
        self.ledger.dropped()
    }

    fn save(&mut self) -> Result<(), SimError> {
        let slot = self.slot(self.frame);
        self.saved[slot].as_mut().map_or(Ok(()), |slot| self.sim.save(slot))
    }

    fn check_open(&self, what: &'static str, frame: u32) -> Result<(), SimError> {
        SimError::check_range(what, frame as usize, self.confirmed as usize..=self.frame as usize)
    }

    fn holds(&self, frame: u32) -> bool {
        (self.oldest..=self.frame).contains(&frame)
    }

    fn slot(&self, frame: u32) -> usize {
        frame as usize % self.saved.len()
    }

    fn row(&self, frame: u32) -> core::ops::Range<usize> {
        let start = self.slot(frame) * self.layout.row_bytes();
        start..start + self.layout.row_bytes()
    }
}
