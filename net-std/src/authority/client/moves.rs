//! The local player's inputs, by the frames that they are for.

use std::collections::VecDeque;

use tickback::{Input, InputLayout, InputRow, SimError};

use crate::authority::protocol::Moves;
use crate::input::{LocalSeat, RowCodec};

/// The most that a packet holds beside its moves.
const ENVELOPE_BYTES: usize = 64;
/// More than the widest window, and than the server takes to say when an input came.
const KEPT_MOVES: usize = 1024;

struct Move<I> {
    input: I,
    /// The [clock](super::clock::Clock::now)'s time when it was due, as far as that can be relied on.
    made_at: f64,
}

pub(super) struct LocalPlayer<I> {
    pub(super) local: LocalSeat<I>,
    /// The frame of the first of `moves`. A move never changes once it is made.
    first: u32,
    moves: VecDeque<Move<I>>,
    /// The server has no use for moves before this frame.
    acknowledged: u32,
}

impl<I: Input> LocalPlayer<I> {
    pub(super) fn new(seat: usize, tick_rate: u32) -> Self {
        Self { local: LocalSeat::new(seat, tick_rate), first: 0, moves: VecDeque::new(), acknowledged: 0 }
    }

    pub(super) fn acknowledge(&mut self, end: u32) {
        self.acknowledged = self.acknowledged.max(end);
    }

    /// The frame that the next move is for.
    pub(super) fn end(&self) -> u32 {
        self.first + self.moves.len() as u32
    }

    /// Forgets the moves, whose times are those of a clock that has been stopped. No frame is given a second move.
    pub(super) fn restart(&mut self, frame: u32) {
        self.first = self.end().max(frame);
        self.moves.clear();
    }

    /// Makes the next move one for `frame`, or later. The frames between are given nothing new.
    pub(super) fn skip_to(&mut self, frame: u32, now: f64) {
        if self.moves.is_empty() || frame.saturating_sub(self.end()) as usize > KEPT_MOVES {
            self.restart(frame);
        }
        while let Some(last) = self.moves.back().filter(|_| self.end() < frame) {
            self.push(last.input.predict(), now);
        }
    }

    pub(super) fn push(&mut self, input: I, made_at: f64) {
        if self.moves.len() == KEPT_MOVES {
            self.moves.pop_front();
            self.first += 1;
        }
        self.moves.push_back(Move { input, made_at });
    }

    pub(super) fn input(&self, frame: u32) -> Option<I> {
        self.get(frame).map(|made| made.input)
    }

    pub(super) fn made_at(&self, frame: u32) -> Option<f64> {
        self.get(frame).map(|made| made.made_at)
    }

    /// The newest unacknowledged moves, up to `limit` and as many as fit a payload of `room` bytes: the first's frame,
    /// and the rows.
    pub(super) fn unacknowledged(
        &self,
        game: InputLayout,
        limit: u32,
        room: usize,
    ) -> Result<(u32, Vec<u8>), SimError> {
        let layout = Moves::layout(game)?;
        let mut first = self.acknowledged.max(self.end().saturating_sub(limit)).clamp(self.first, self.end());
        loop {
            let (mut codec, mut row, mut rows) = (RowCodec::new(layout), InputRow::new(layout), Vec::new());
            for input in (first..self.end()).filter_map(|frame| self.input(frame)) {
                row.set(0, Some(input.to_bytes().as_ref()))?;
                codec.write(row.inputs(), &mut rows);
            }
            if rows.len() + ENVELOPE_BYTES <= room {
                return Ok((first, rows));
            }
            // The oldest are the likeliest to have arrived, or to be late.
            first += (self.end() - first).div_ceil(4);
        }
    }

    fn get(&self, frame: u32) -> Option<&Move<I>> {
        self.moves.get(frame.checked_sub(self.first)? as usize)
    }
}
