//! A replay of one unbroken run of frames that is built in memory: it grows at the end, and is cut at the start.

use std::sync::Arc;

use tickback::Inputs;

use super::{Replay, Rows};

impl Replay {
    /// The latest keyframe at or before `frame`, or else the first.
    pub(super) fn keyframe_before(&self, frame: u32) -> u32 {
        self.keyframes.range(..=frame).next_back().map_or(self.first_frame, |(&keyframe, _)| keyframe)
    }

    /// Adds the inputs of the last frame, and the state that they lead to if that is to be a keyframe.
    pub(super) fn push(&mut self, inputs: Inputs, state: Option<Arc<[u8]>>) {
        debug_assert_eq!(self.runs.len(), 1);
        self.runs.entry(self.first_frame).or_default().push(inputs);
        self.last_frame += 1;
        self.keyframes.extend(state.map(|state| (self.last_frame, state)));
    }

    /// Forgets all that is not needed to show `frame` and those after it.
    pub(crate) fn discard_before(&mut self, frame: u32) {
        let first = self.keyframe_before(frame);
        if first > self.first_frame {
            let mut rows = Rows::default();
            rows.extend((first..self.last_frame).filter_map(|frame| self.inputs(frame)));
            (self.first_frame, self.runs) = (first, [(first, rows)].into());
            self.keyframes = self.keyframes.split_off(&first);
        }
    }

    /// Adds the frames that follow in `source`, up to `end`.
    pub(super) fn extend_from(&mut self, source: &Self, end: u32) {
        while let Some(inputs) = source.inputs(self.last_frame).filter(|_| self.last_frame < end) {
            self.push(inputs, source.keyframes.get(&(self.last_frame + 1)).cloned());
        }
    }
}
