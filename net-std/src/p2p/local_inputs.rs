//! Turns this machine's samples and commands into moves, the input delay ahead of the frame being played.
//!
//! A machine's *moves* on a frame are a row that has only that machine's seats.

use tickback::{Input, InputLayout, InputRow, Inputs, SimError};

use crate::NetError;
use crate::input::{LocalSeat, RowLog, Seats};

/// The layout of the moves of a machine with these seats.
pub(super) fn layout_of(seats: Seats, game: InputLayout) -> Result<InputLayout, SimError> {
    InputLayout::new(seats.len().max(1), game.input_bytes())?.with_commands(game.command_bytes())
}

pub(super) struct LocalInputs<I> {
    /// Each with the input of its newest move.
    seats: Vec<(LocalSeat<I>, Option<I>)>,
    pub(super) layout: InputLayout,
    pub(super) moves: RowLog,
    pub(super) delay: u32,
}

impl<I: Input> LocalInputs<I> {
    pub(super) fn new(own: Seats, game: InputLayout, tick_rate: u32, delay: u32) -> Result<Self, SimError> {
        let seats = own.iter().map(|seat| (LocalSeat::new(seat, tick_rate), None)).collect();
        Ok(Self { seats, layout: layout_of(own, game)?, moves: RowLog::default(), delay })
    }

    pub(super) fn seat(&mut self, seat: usize) -> Result<&mut LocalSeat<I>, NetError> {
        self.seats.iter_mut().map(|(local, _)| local).find(|local| local.seat == seat).ok_or(NetError::NotLocal(seat))
    }

    /// A seat's inputs from `frame` on.
    pub(super) fn buffered(&self, seat: usize, frame: u32) -> impl Iterator<Item = I> {
        let index = self.seats.iter().position(|(local, _)| local.seat == seat);
        self.moves.since(frame).filter_map(move |moves| moves.get(index?))
    }

    /// Makes the next moves that must exist before `frame` is played, if any are missing. Those for the frames that a
    /// longer delay has skipped do nothing new.
    pub(super) fn make_moves(
        &mut self,
        frame: u32,
        max_command_bytes: usize,
        mut sample: impl FnMut(&mut LocalSeat<I>) -> I,
    ) -> Result<Option<Inputs<'_>>, SimError> {
        let (next, due) = (self.moves.end(), frame.saturating_add(self.delay).min(u32::MAX - 1));
        if next > due {
            return Ok(None);
        }
        let mut row = InputRow::new(self.layout);
        for (index, (local, last)) in self.seats.iter_mut().enumerate() {
            *last = if next == due { Some(sample(local)) } else { last.map(I::predict) };
            row.set(index, Some(last.map(I::to_bytes).unwrap_or_default().as_ref()))?;
            if let Some(command) = (next == due).then(|| local.take_command(max_command_bytes)).flatten() {
                row.set_command_bytes(index, Some(&command))?;
            }
        }
        self.moves.insert(next, row.inputs());
        Ok(self.moves.get(next))
    }
}
