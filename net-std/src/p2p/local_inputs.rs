//! Turns this machine's samples and commands into moves, the input delay ahead of the frame being played.
//!
//! A machine's *moves* on a frame are a row that has only that machine's seats.

use tickback::{Input, InputLayout, InputRow, Inputs, SimError};

use crate::NetError;
use crate::input::{LocalSeat, RowLog, Seats};

/// An automatic delay changes on a tick on which no input does, so that no press is dropped or drawn out. For inputs
/// that never rest, it waits this long to rise, and this long to fall.
const RISE_PATIENCE_MS: u32 = 250;
const FALL_PATIENCE_MS: u32 = 2000;
/// It falls by one frame in this many ticks at most, so a held button loses little of its time.
const TICKS_PER_FALL: u32 = 8;

/// The layout of the moves of a machine with these seats.
pub(super) fn layout_of(seats: Seats, game: InputLayout) -> Result<InputLayout, SimError> {
    InputLayout::new(seats.len().max(1), game.input_bytes())?.with_commands(game.command_bytes())
}

struct Seat<I> {
    local: LocalSeat<I>,
    /// The input of its newest move.
    last: Option<I>,
    /// This tick's sample, if it was taken early to see whether the delay may change.
    sampled: Option<I>,
}

pub(super) struct LocalInputs<I> {
    seats: Vec<Seat<I>>,
    pub(super) layout: InputLayout,
    pub(super) moves: RowLog,
    delay: u32,
    /// The delay that it is moving to, and the ticks for which it has waited to take a step.
    goal: u32,
    waited_ticks: u32,
    tick_rate: u32,
}

impl<I: Input> LocalInputs<I> {
    pub(super) fn new(own: Seats, game: InputLayout, tick_rate: u32, delay: u32) -> Result<Self, SimError> {
        let seats =
            own.iter().map(|seat| Seat { local: LocalSeat::new(seat, tick_rate), last: None, sampled: None }).collect();
        Ok(Self {
            seats,
            layout: layout_of(own, game)?,
            moves: RowLog::default(),
            delay,
            goal: delay,
            waited_ticks: 0,
            tick_rate,
        })
    }

    pub(super) fn delay(&self) -> u32 {
        self.delay
    }

    pub(super) fn set_delay(&mut self, frames: u32) {
        (self.delay, self.goal) = (frames, frames);
    }

    /// Moves the delay to `frames`, as the inputs allow.
    pub(super) fn aim_for_delay(&mut self, frames: u32) {
        self.goal = frames;
    }

    pub(super) fn seat(&mut self, seat: usize) -> Result<&mut LocalSeat<I>, NetError> {
        self.seats.iter_mut().map(|it| &mut it.local).find(|local| local.seat == seat).ok_or(NetError::NotLocal(seat))
    }

    /// A seat's inputs from `frame` on.
    pub(super) fn buffered(&self, seat: usize, frame: u32) -> impl Iterator<Item = I> {
        let index = self.seats.iter().position(|it| it.local.seat == seat);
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
        if self.moves.end() <= frame {
            // Nothing is held back, so any delay will do.
            self.delay = self.goal;
        } else if self.moves.end() == frame.saturating_add(self.delay) {
            self.step_delay(&mut sample);
        }
        let (next, due) = (self.moves.end(), frame.saturating_add(self.delay).min(u32::MAX - 1));
        if next > due {
            return Ok(None);
        }
        let mut row = InputRow::new(self.layout);
        for (index, Seat { local, last, sampled }) in self.seats.iter_mut().enumerate() {
            *last =
                if next == due { Some(sampled.take().unwrap_or_else(|| sample(local))) } else { last.map(I::predict) };
            row.set(index, Some(last.map(I::to_bytes).unwrap_or_default().as_ref()))?;
            if let Some(command) = (next == due).then(|| local.take_command(max_command_bytes)).flatten() {
                row.set_command_bytes(index, Some(&command))?;
            }
        }
        self.moves.insert(next, row.inputs());
        Ok(self.moves.get(next))
    }

    /// Takes a step towards the goal, if this tick is a good one for it.
    fn step_delay(&mut self, sample: &mut impl FnMut(&mut LocalSeat<I>) -> I) {
        self.waited_ticks = if self.goal == self.delay { 0 } else { self.waited_ticks + 1 };
        let (waited, tick_rate) = (self.waited_ticks, self.tick_rate);
        let has_waited = |ms| waited * 1000 >= ms * tick_rate;
        if self.goal > self.delay && (has_waited(RISE_PATIENCE_MS) || self.is_at_rest(sample)) {
            (self.delay, self.waited_ticks) = (self.goal, 0);
        } else if self.goal < self.delay
            && waited >= TICKS_PER_FALL
            && (has_waited(FALL_PATIENCE_MS) || self.is_at_rest(sample))
        {
            // This tick makes no move. A sample that was taken says nothing new, and one that was not joins the next.
            self.seats.iter_mut().for_each(|seat| seat.sampled = None);
            (self.delay, self.waited_ticks) = (self.delay - 1, 0);
        }
    }

    /// Takes this tick's samples, and says whether each is what would have been predicted.
    fn is_at_rest(&mut self, sample: &mut impl FnMut(&mut LocalSeat<I>) -> I) -> bool {
        self.seats.iter_mut().all(|Seat { local, last, sampled }| {
            let now = sampled.get_or_insert_with(|| sample(local)).to_bytes();
            last.is_some_and(|last| last.predict().to_bytes().as_ref() == now.as_ref())
        })
    }
}
