//! Hides input delay: simulates ahead of the present with the local inputs that are already queued.

use super::slots::Slots;
use super::{Input, InputRow, Inputs, SimError, Simulate, Timeline};
use crate::Memory;

/// Plays the local inputs that are still waiting out their delay on a spare simulation, so that the local player can
/// be drawn as if there were no delay. The match itself is only read, and the preview's events are dropped.
pub struct Preview<'s, S: Simulate<'s>> {
    spare: S,
    /// Slot `n` holds frame `start + n + 1`.
    saved: Slots<'s, Option<S::Saved>>,
    start: u32,
    depth: u32,
    /// One bit for each seat that had an input waiting.
    seats: u64,
}

#[cfg(feature = "alloc")]
impl<S: Simulate<'static>> Preview<'static, S> {
    /// A preview of up to `frames` frames, at most 64. `spare` is a second simulation with the match's assets and
    /// setup; its state does not matter.
    pub fn new(spare: S, frames: usize) -> Result<Self, SimError> {
        SimError::check_range("preview frames", frames, 0..=64)?;
        Self::build(&mut Memory::heap(), Slots::allocate(frames), spare)
    }
}

impl<'s, S: Simulate<'s>> Preview<'s, S> {
    /// A preview on borrowed storage, of up to one frame for each item of `room`. For each, `memory` must hold what
    /// [`Simulate::new_saved`] takes.
    pub fn new_in(memory: &mut Memory<'s>, room: &'s mut [Option<S::Saved>], spare: S) -> Result<Self, SimError> {
        Self::build(memory, Slots::Borrowed(room), spare)
    }

    fn build(memory: &mut Memory<'s>, mut saved: Slots<'s, Option<S::Saved>>, spare: S) -> Result<Self, SimError> {
        for slot in saved.iter_mut() {
            *slot = Some(spare.new_saved(memory)?);
        }
        Ok(Self { spare, saved, start: 0, depth: 0, seats: 0 })
    }

    /// Starts again from the timeline's newest frame. Call it whenever that frame has changed.
    ///
    /// `waiting(seat, n)` is the input that a local seat will have `n` frames after the next. The preview runs for as
    /// long as any seat has one; the other seats are [predicted](Input::predict).
    pub fn update(
        &mut self,
        timeline: &Timeline<'s, S>,
        waiting: impl FnMut(usize, usize) -> Option<S::Input>,
    ) -> Result<(), SimError> {
        self.update_through(timeline, waiting, |spare, inputs| spare.advance(inputs, &mut |_, _| ()))
    }

    /// Like [`update`](Self::update), with `play` to advance the spare simulation, so that a recorder can see a tick
    /// that fails. Only for Tickback's own crates.
    #[doc(hidden)]
    pub fn update_through(
        &mut self,
        timeline: &Timeline<'s, S>,
        mut waiting: impl FnMut(usize, usize) -> Option<S::Input>,
        mut play: impl FnMut(&mut S, Inputs) -> Result<(), SimError>,
    ) -> Result<(), SimError> {
        let (layout, start) = (timeline.sim().layout(), timeline.frame());
        self.spare.layout().check(layout)?;
        timeline.saved(start).map_or(Ok(()), |present| self.spare.restore(present))?;
        (self.start, self.depth) = (start, 0);

        let last_played = start.checked_sub(1).and_then(|frame| timeline.inputs(frame));
        let mut row = InputRow::new(layout);
        for (ahead, slot) in self.saved.iter_mut().flatten().enumerate() {
            let mut known = 0;
            for seat in 0..layout.seats() {
                let before = if ahead == 0 { last_played } else { Some(row.inputs()) };
                let predicted = before.and_then(|inputs| inputs.get(seat)).map(S::Input::predict);
                let input = waiting(seat, ahead).inspect(|_| known |= 1 << seat).or(predicted);
                row.set(seat, input.map(Input::to_bytes).as_ref().map(AsRef::as_ref))?;
            }
            if ahead == 0 && known != 0 {
                self.seats = known;
            }
            if known == 0 || self.spare.finished() || self.spare.frame() >= timeline.end {
                break;
            }
            play(&mut self.spare, row.inputs())?;
            self.spare.save(slot)?;
            self.depth += 1;
        }
        Ok(())
    }

    /// The most frames that it can look ahead.
    pub fn capacity(&self) -> usize {
        self.saved.len()
    }

    /// The furthest frame previewed.
    pub fn frame(&self) -> u32 {
        self.start.saturating_add(self.depth)
    }

    /// Whether a seat had inputs waiting. While none has any, as during a change of roster, the last answer is kept.
    pub fn leads(&self, seat: usize) -> bool {
        seat < super::MAX_SEATS && self.seats >> seat & 1 == 1
    }

    /// The state at a frame after the timeline's, up to [`frame`](Self::frame).
    pub fn saved(&self, frame: u32) -> Option<&S::Saved> {
        let slot = frame.checked_sub(self.start)?.checked_sub(1).filter(|&slot| slot < self.depth)?;
        self.saved[slot as usize].as_ref()
    }
}
