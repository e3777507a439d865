//! The rollback mechanism: a ring of saved frames, their inputs, and the event ledger. Sessions, replays and the sync
//! test all go through it.
//!
//! Its frame numbers keep `oldest <= confirmed <= frame <= confirmed + window`.

use super::input_ring::InputRing;
use super::ledger::{Ledger, Node, UndoneEvent};
use super::slots::Slots;
use super::{EventReport, EventSink, Input, InputLayout, InputRow, Inputs, SimError};
use crate::{Error, Memory};

/// The events that a timeline on the heap holds for a host that has never polled: two hours of one a frame at 60 Hz.
#[cfg(feature = "alloc")]
const UNPOLLED_EVENTS: usize = 1 << 19;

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

    /// Plays one frame. After an error the state may be anything: a timeline restores the frame before.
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

    /// Refuses an encoded command that [`advance`](Self::advance) would ignore. Sessions ask before they send one.
    fn check_command(&self, _command: &[u8]) -> Result<(), SimError> {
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
    /// A window of 8 frames, no evidence frames, no reuse, and room reserved for 1,024 events.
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

    /// Whether a rollback reuses earlier results for the bodies that it does not affect: see [`Simulate::reuse_frames`].
    pub const fn reuse(self, reuse: bool) -> Self {
        Self { reuse, ..self }
    }

    /// Reserves room for this many events that await their last report, up to 16,777,216. The room grows as needed,
    /// so this only spares allocations.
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
///
/// An event keeps its room until its last report is polled. A frame that emits more than fit is refused with
/// [`OutOfRoom`](crate::Error::OutOfRoom).
pub struct TimelineRoom<'s, S: Simulate<'s>, const SLOTS: usize, const EVENTS: usize> {
    saved: [Option<S::Saved>; SLOTS],
    events: [Node<S::Event>; EVENTS],
    undone: [UndoneEvent; EVENTS],
}

impl<'s, S: Simulate<'s>, const SLOTS: usize, const EVENTS: usize> TimelineRoom<'s, S, SLOTS, EVENTS> {
    /// Empty room.
    pub const fn new() -> Self {
        Self {
            saved: [const { None }; SLOTS],
            events: [const { Node::FREE }; EVENTS],
            undone: [UndoneEvent::NONE; EVENTS],
        }
    }
}

impl<'s, S: Simulate<'s>, const SLOTS: usize, const EVENTS: usize> Default for TimelineRoom<'s, S, SLOTS, EVENTS> {
    fn default() -> Self {
        Self::new()
    }
}

/// A simulation with its recent frames saved, so that it can roll back.
///
/// "Frame *n*" names both the state before the *n*th tick and the inputs of that tick. Frames before
/// [`confirmed`](Self::confirmed) are final; those from there to [`frame`](Self::frame) can be undone with
/// [`rewind`](Self::rewind) and played again with better inputs. Once it is built, it allocates only when more events
/// await their last report than ever before, or when a frame's commands outgrow its slot.
pub struct Timeline<'s, S: Simulate<'s>> {
    sim: S,
    layout: InputLayout,
    /// Frame `n` is in slot `n % len`, and its inputs in the same slot of `inputs`.
    saved: Slots<'s, Option<S::Saved>>,
    inputs: InputRing<'s>,
    ledger: Ledger<'s, S::Event>,
    window: u32,
    oldest: u32,
    confirmed: u32,
    frame: u32,
    pub(super) end: u32,
    /// The tick of `frame` was begun with the inputs in its row, and returned an error or panicked.
    failed: bool,
}

#[cfg(feature = "alloc")]
impl<S: Simulate<'static>> Timeline<'static, S> {
    /// Starts a timeline at the simulation's current frame, which counts as confirmed.
    pub fn new(mut sim: S, settings: TimelineSettings) -> Result<Self, SimError> {
        SimError::check_range("rollback window", settings.window as usize, 1..=1024)?;
        SimError::check_range("evidence frames", settings.evidence_frames as usize, 0..=1024)?;
        SimError::check_range("events to reserve room for", settings.events, 0..=super::ledger::MAX_EVENTS)?;
        if settings.reuse {
            sim.reuse_frames(&mut Memory::heap(), settings.window)?;
        }
        let saved = Slots::allocate((settings.window + settings.evidence_frames + 1) as usize);
        let mut ledger = Ledger::new(Slots::reserve(settings.events), Slots::reserve(settings.events));
        ledger.limit_unpolled(UNPOLLED_EVENTS.max(settings.events));
        Self::build(&mut Memory::heap(), saved, ledger, settings.window, sim)
    }
}

impl<'s, S: Simulate<'s>> Timeline<'s, S> {
    /// Starts a timeline on borrowed storage. For each of the `SLOTS`, `memory` must hold what
    /// [`Simulate::new_saved`] takes (for a game, [`Capacity::snapshot_bytes`](crate::Capacity::snapshot_bytes)) and
    /// one [`InputLayout::row_bytes`]. A frame whose commands take more than that is refused.
    pub fn new_in<const SLOTS: usize, const EVENTS: usize>(
        memory: &mut Memory<'s>,
        room: &'s mut TimelineRoom<'s, S, SLOTS, EVENTS>,
        sim: S,
    ) -> Result<Self, SimError> {
        SimError::check_range("timeline slots", SLOTS, 2..=1025)?;
        let ledger = Ledger::new(Slots::Borrowed(&mut room.events), Slots::Borrowed(&mut room.undone));
        Self::build(memory, Slots::Borrowed(&mut room.saved), ledger, SLOTS as u32 - 1, sim)
    }

    fn build(
        memory: &mut Memory<'s>,
        mut saved: Slots<'s, Option<S::Saved>>,
        ledger: Ledger<'s, S::Event>,
        window: u32,
        sim: S,
    ) -> Result<Self, SimError> {
        let (layout, frame, slots) = (sim.layout(), sim.frame(), saved.len());
        let inputs = InputRing::new(memory, layout, slots)?;
        for (made, slot) in saved.iter_mut().enumerate() {
            *slot = Some(sim.new_saved(memory).map_err(|error| match error {
                SimError::Core(Error::TooSmall { needed, available, .. }) => {
                    let needed = needed.saturating_mul(slots - made);
                    Error::TooSmall { what: "the rest of the timeline", needed, available }.into()
                }
                other => other,
            })?);
        }
        let (oldest, confirmed, end) = (frame, frame, u32::MAX);
        let mut timeline =
            Self { sim, layout, saved, inputs, ledger, window, oldest, confirmed, frame, end, failed: false };
        timeline.save(frame)?;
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
        self.ledger.confirm(self.confirmed, self.ended());
        Ok(())
    }

    /// Whether the match has finished or reached its end frame, for good: no rollback can undo it.
    pub fn ended(&self) -> bool {
        self.at_end() && self.confirmed == self.frame && !self.failed
    }

    fn at_end(&self) -> bool {
        self.frame >= self.end || self.sim.finished()
    }

    /// Plays one frame and saves the result. At the end of the match it does nothing.
    ///
    /// If the simulation fails, or its events do not fit a [`TimelineRoom`], the timeline stays on the frame before and
    /// reports none of those events. After a panic, [`sim`](Self::sim) is in mid-tick until the next advance or rewind.
    pub fn advance(&mut self, inputs: Inputs) -> Result<(), SimError> {
        self.layout.check(inputs.layout())?;
        if self.failed {
            self.rewind(self.frame)?;
        }
        if self.at_end() {
            return Ok(());
        }
        if self.frame - self.confirmed >= self.window {
            return Err(SimError::WindowFull { window: self.window });
        }
        self.inputs.set(self.slot(self.frame), inputs)?;
        self.advance_with_stored_inputs()
    }

    /// Plays one frame with the inputs that are already in its row.
    pub(super) fn advance_with_stored_inputs(&mut self) -> Result<(), SimError> {
        debug_assert!(self.frame - self.confirmed < self.window);
        // Set first, so that a panic leaves it set.
        self.failed = true;
        if let Err(error) = self.play_and_save() {
            let restored = self.rewind(self.frame);
            self.failed = true;
            return restored.and(Err(error));
        }
        (self.frame, self.failed) = (self.frame + 1, false);
        Ok(())
    }

    fn play_and_save(&mut self) -> Result<(), SimError> {
        let frame = self.frame;
        let inputs = self.inputs.get(self.slot(frame));
        self.sim.advance(inputs, &mut |key, event| self.ledger.emit(frame, key, event))?;
        self.ledger.check_room()?;
        // The next frame takes the oldest's slot, which is spoilt even if the save fails.
        self.oldest = self.oldest.max((frame + 1).saturating_sub(self.saved.len() as u32 - 1));
        debug_assert!(self.oldest <= self.confirmed);
        self.save(frame + 1)
    }

    /// [`advance`](Self::advance) with `seats[i]` in seat `i`. Seats past the end of the slice are empty.
    pub fn tick(&mut self, seats: &[Option<S::Input>]) -> Result<(), SimError> {
        self.advance(InputRow::from_seats(self.layout, seats)?.inputs())
    }

    /// Goes back to `frame`, between [`confirmed`](Self::confirmed) and [`frame`](Self::frame).
    pub fn rewind(&mut self, frame: u32) -> Result<(), SimError> {
        self.check_unconfirmed("frame to rewind to", frame)?;
        if let Some(slot) = &self.saved[self.slot(frame)] {
            self.sim.restore(slot)?;
        }
        (self.frame, self.failed) = (frame, false);
        self.ledger.undo_from(frame);
        Ok(())
    }

    /// Declares the inputs of all frames before `frame` final. It must lie between [`confirmed`](Self::confirmed)
    /// and [`frame`](Self::frame).
    pub fn confirm(&mut self, frame: u32) -> Result<(), SimError> {
        self.check_unconfirmed("frame to confirm", frame)?;
        if frame > self.confirmed {
            self.confirmed = frame;
            self.ledger.confirm(frame, self.ended());
        }
        Ok(())
    }

    /// Forgets the past and goes on from another machine's state, as [`Simulate::write_saved`] wrote it. Its frame,
    /// earlier or later, counts as confirmed. Events that were only predicted are cancelled.
    pub fn replace(&mut self, state: &[u8]) -> Result<(), SimError> {
        self.sim.load(state)?;
        self.ledger.undo_from(self.confirmed);
        self.ledger.confirm(self.confirmed, true);
        let frame = self.sim.frame();
        (self.oldest, self.confirmed, self.frame, self.failed) = (frame, frame, frame, false);
        self.save(frame)
    }

    /// The inputs that `frame` was last played with, if it has been played and is still held.
    pub fn inputs(&self, frame: u32) -> Option<Inputs<'_>> {
        let held = (self.oldest..self.frame).contains(&frame);
        held.then(|| self.inputs.get(self.slot(frame)))
    }

    /// The inputs with which the tick of [`frame`](Self::frame) returned an error or panicked, until the next advance
    /// or rewind.
    pub fn failed_inputs(&self) -> Option<Inputs<'_>> {
        self.failed.then(|| self.inputs.get(self.slot(self.frame)))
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

    /// The next report on an event. Call it until it gives `None`, once a rollback has been played out.
    ///
    /// Once it has been called, no report is lost, however long they wait. A timeline on the heap grows to hold
    /// 16,777,216 events, and then refuses to advance.
    pub fn poll_event(&mut self) -> Option<EventReport<S::Event>> {
        self.ledger.poll(self.frame)
    }

    /// How many confirmed events were forgotten before the first [`poll_event`](Self::poll_event). Until that call, a
    /// timeline on the heap holds the latest 524,288, so that a host with no use for events need not poll them.
    pub fn dropped_events(&self) -> u64 {
        self.ledger.dropped()
    }

    /// Until the first poll, lets new events evict old confirmed ones in borrowed room too, as they do on the heap.
    pub(super) fn reuse_unpolled_room(&mut self) {
        self.ledger.limit_unpolled(usize::MAX);
    }

    fn save(&mut self, frame: u32) -> Result<(), SimError> {
        let slot = self.slot(frame);
        self.saved[slot].as_mut().map_or(Ok(()), |slot| self.sim.save(slot))
    }

    fn check_unconfirmed(&self, what: &'static str, frame: u32) -> Result<(), SimError> {
        SimError::check_range(what, frame as usize, self.confirmed as usize..=self.frame as usize)
    }

    fn holds(&self, frame: u32) -> bool {
        (self.oldest..=self.frame).contains(&frame)
    }

    fn slot(&self, frame: u32) -> usize {
        frame as usize % self.saved.len()
    }
}
