//! Random schedules of rollbacks, confirmations and polls.

use std::ops::Range;

use proptest::array::uniform;
use proptest::collection::vec;
use proptest::prelude::*;

/// The rollback window that a schedule is made for.
pub(crate) const WINDOW: u32 = 10;

/// What a host does in one pass of its loop.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Turn {
    depth: u32,
    /// The input of each frame that is played.
    pub(crate) inputs: [u8; WINDOW as usize],
    /// How many more frames are confirmed.
    pub(crate) confirms: u32,
    /// The most reports that are polled.
    pub(crate) polls: usize,
}

impl Turn {
    /// The frames to play on a timeline that is at `frame` and ends at `end`.
    pub(crate) fn frames(&self, confirmed: u32, frame: u32, end: u32) -> Range<u32> {
        frame - self.depth % (frame - confirmed + 1)..(frame + 1).min(confirmed + WINDOW).min(end)
    }
}

/// Up to `turns` turns, with inputs and polls below the given bounds.
pub(crate) fn schedule(turns: usize, inputs: u8, polls: usize) -> impl Strategy<Value = Vec<Turn>> {
    let turn = (0..1000_u32, uniform(0..inputs), 0..3_u32, 0..polls);
    vec(turn.prop_map(|(depth, inputs, confirms, polls)| Turn { depth, inputs, confirms, polls }), 0..turns)
}

/// The turns of a schedule, and then quiet ones that bring any match to its end.
pub(crate) fn padded(turns: &[Turn]) -> impl Iterator<Item = Turn> {
    turns.iter().copied().chain(std::iter::repeat(Turn { depth: 0, inputs: [0; _], confirms: 2, polls: 0 }))
}
