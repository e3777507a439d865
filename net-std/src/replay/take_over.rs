//! Taking over a replay: the user plays some seats from a frame on, and the others keep their recorded inputs.

use tickback::Input;
use tickback::{EventSink, Game, InputRow, MAX_COMMAND_BYTES, Memory, SavedState, SimError};

use super::{Cursor, Playback, Replay, ReplayError};
use crate::NetError;
use crate::input::{LocalSeat, encode_command};

pub(super) struct TakeOver<G: Game> {
    /// The state to retry from.
    start: SavedState<'static, G>,
    seats: Vec<LocalSeat<G::Input>>,
}

impl<G: Game> TakeOver<G> {
    /// Plays one frame. No keyframe is loaded, since the match is no longer the recorded one.
    pub(super) fn step(
        &mut self,
        cursor: &mut Cursor<G>,
        replay: &Replay,
        events: &mut dyn EventSink<G::Event>,
    ) -> Result<bool, SimError> {
        if cursor.sim.finished() {
            return Ok(false);
        }
        let mut row = match replay.inputs(cursor.frame) {
            Some(recorded) => cursor.row_from(recorded)?,
            None => hands_off(cursor, replay)?,
        };
        for local in &mut self.seats {
            row.set(local.seat, Some(local.take_sample().to_bytes().as_ref()))?;
            row.set_command_bytes(local.seat, local.take_command(MAX_COMMAND_BYTES).as_deref())?;
        }
        cursor.advance(row.inputs(), events).map(|()| true)
    }
}

/// For a frame that the recording lacks: those who played its last frame before that stay seated, and do nothing.
fn hands_off<G: Game>(cursor: &Cursor<G>, replay: &Replay) -> Result<InputRow, SimError> {
    let mut row = InputRow::new(cursor.sim.layout());
    let run = replay.runs.range(..=cursor.frame).rev().find(|(_, rows)| !rows.is_empty());
    if let Some(last) = run.and_then(|(_, rows)| rows.get(rows.len() - 1)) {
        (0..last.seats()).try_for_each(|seat| row.set(seat, last.bytes(seat).map(|_| &[][..])))?;
    }
    Ok(row)
}

/// Taking over.
impl<G: Game> Playback<'_, G> {
    /// From the frame shown, [`step`](Self::step) plays `seats` with what [`set_input`](Self::set_input) gives, and the
    /// others as they were recorded. Where the recording has no inputs, as after its end, their hands are off. A seat
    /// that was empty may be taken too.
    ///
    /// Calling it again moves the frame to [retry](Self::retry) from. A [`seek`](Self::seek) returns to the recording.
    pub fn take_over(&mut self, seats: &[usize]) -> Result<(), ReplayError> {
        let sim = &self.cursor.sim;
        let all = 0..sim.layout().seats();
        seats.iter().try_for_each(|&seat| SimError::check_range("seat to take over", seat, 0..=all.end - 1))?;
        let seats = all.filter(|seat| seats.contains(seat)).map(|seat| LocalSeat::new(seat, sim.tick_rate())).collect();
        self.take_over = Some(Box::new(TakeOver { start: sim.new_saved(&mut Memory::heap())?, seats }));
        // On a frame that the recording machine missed, the state is an earlier one.
        self.cursor.frame = self.cursor.sim.frame();
        Ok(())
    }

    /// The frame from which it was taken over, or `None` while it shows the recording.
    pub fn taken_over_at(&self) -> Option<u32> {
        self.take_over.as_ref().map(|take_over| take_over.start.frame())
    }

    /// Whether a seat has been taken over.
    pub fn is_local(&self, seat: usize) -> bool {
        self.take_over.iter().flat_map(|take_over| &take_over.seats).any(|local| local.seat == seat)
    }

    /// Goes back to the frame from which it was taken over, with the same seats. Inputs and commands that were waiting
    /// are dropped.
    pub fn retry(&mut self) -> Result<(), ReplayError> {
        let TakeOver { start, seats } = &mut **self.take_over.as_mut().ok_or(ReplayError::NotTakenOver)?;
        self.cursor.sim.restore(start)?;
        self.cursor.frame = start.frame();
        self.cursor.recents.restart();
        seats.iter_mut().for_each(|local| *local = LocalSeat::new(local.seat, self.cursor.sim.tick_rate()));
        Ok(())
    }

    /// As [`Session::set_input`](crate::Session::set_input), for a seat that has been taken over.
    pub fn set_input(&mut self, seat: usize, input: G::Input) -> Result<(), NetError> {
        local_seat(&mut self.take_over, seat).map(|local| local.add_sample(input, true))
    }

    /// As [`Session::send_command`](crate::Session::send_command), for a seat that has been taken over.
    pub fn send_command(&mut self, seat: usize, command: &G::Command) -> Result<(), NetError> {
        let (sim, local) = (&self.cursor.sim, local_seat(&mut self.take_over, seat)?);
        local.queue_command(sim, &encode_command(sim.layout(), command)?)
    }
}

fn local_seat<G: Game>(
    take_over: &mut Option<Box<TakeOver<G>>>,
    seat: usize,
) -> Result<&mut LocalSeat<G::Input>, NetError> {
    let mut seats = take_over.iter_mut().flat_map(|take_over| &mut take_over.seats);
    seats.find(|local| local.seat == seat).ok_or(NetError::NotLocal(seat))
}
