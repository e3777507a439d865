//! Turns this machine's samples and commands into moves, the input delay ahead of the frame being played.

use std::collections::VecDeque;

use tickback::Input;

use super::moves::{Command, Move, Moves, Track};
use super::roster::Seats;
use crate::NetError;

const MAX_QUEUED_COMMANDS: usize = 256;

pub(super) struct LocalSeat<I> {
    pub(super) seat: usize,
    /// The samples since the last tick, merged.
    pending: Option<I>,
    latest: I,
    /// The input of the newest move.
    last_move: Option<I>,
    commands: VecDeque<Command>,
}

impl<I: Input> LocalSeat<I> {
    pub(super) fn add_sample(&mut self, input: I, merge: bool) {
        self.pending = Some(self.pending.filter(|_| merge).map_or(input, |earlier| earlier.merge(input)));
        self.latest = input;
    }

    pub(super) fn take_sample(&mut self) -> I {
        self.pending.take().unwrap_or_else(|| self.latest.predict())
    }

    pub(super) fn queue_command(&mut self, command: &[u8]) -> Result<(), NetError> {
        if self.commands.len() == MAX_QUEUED_COMMANDS {
            return Err(NetError::TooManyCommands { seat: self.seat, limit: MAX_QUEUED_COMMANDS });
        }
        self.commands.push_back(command.into());
        Ok(())
    }

    /// With no `sample`, a move in which the player does nothing new.
    fn make_move(&mut self, sample: Option<I>) -> Move {
        self.last_move = sample.or(self.last_move.map(I::predict));
        let input = self.last_move.map(|input| Input::from_slice(input.to_bytes().as_ref())).unwrap_or_default();
        Move { input, command: sample.and_then(|_| self.commands.pop_front()) }
    }
}

pub(super) struct Locals<I> {
    seats: Vec<LocalSeat<I>>,
    pub(super) track: Track,
    pub(super) delay: u32,
}

impl<I: Input> Locals<I> {
    pub(super) fn new(own: Seats, delay: u32) -> Self {
        let local =
            |seat| LocalSeat { seat, pending: None, latest: I::from_slice(&[]), last_move: None, commands: [].into() };
        Self { seats: own.iter().map(local).collect(), track: Track::default(), delay }
    }

    pub(super) fn seat(&mut self, seat: usize) -> Result<&mut LocalSeat<I>, NetError> {
        self.seats.iter_mut().find(|local| local.seat == seat).ok_or(NetError::NotLocal(seat))
    }

    /// A seat's inputs from `frame` on.
    pub(super) fn buffered(&self, seat: usize, frame: u32) -> impl Iterator<Item = I> {
        let index = self.seats.iter().position(|local| local.seat == seat);
        self.track.since(frame).filter_map(move |moves| Some(I::from_slice(&moves[index?].input)))
    }

    /// Makes the next moves that must exist before `frame` is played, if any are missing.
    pub(super) fn next_moves(&mut self, frame: u32, mut sample: impl FnMut(&mut LocalSeat<I>) -> I) -> Option<Moves> {
        let missing =
            frame.checked_add(self.delay)?.checked_sub(self.track.end()).filter(|_| self.track.end() < u32::MAX)?;
        let make = |local: &mut LocalSeat<I>| {
            let sample = (missing == 0).then(|| sample(local));
            local.make_move(sample)
        };
        let moves: Moves = self.seats.iter_mut().map(make).collect();
        self.track.push(moves.clone());
        Some(moves)
    }
}
