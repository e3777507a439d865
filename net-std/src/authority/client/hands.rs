//! The local player's inputs, from samples to the frames that they are for, and its commands.

use std::collections::VecDeque;

use tickback::{Input, MAX_INPUT_BYTES};

use crate::NetError;
use crate::authority::server::patch;

/// The most bytes of moves in a datagram. It leaves room for a small piece, which never gets a datagram of its own.
const MOVE_BYTES: usize = 896;
const MAX_QUEUED_COMMANDS: usize = 256;
/// More than the widest window, and than the server takes to say when an input came.
const KEPT_MOVES: usize = 1024;

struct Move<I> {
    input: I,
    /// The [clock](super::clock::Clock::now)'s time when it was made.
    made_at: f64,
}

pub(super) struct Hands<I> {
    /// The samples since the last tick, merged.
    pending: Option<I>,
    latest: I,
    /// The frame of the first of `moves`. A move never changes once it is made.
    first: u32,
    moves: VecDeque<Move<I>>,
    /// The server has no use for moves before this frame.
    pub(super) acknowledged: u32,
    pub(super) commands: VecDeque<Vec<u8>>,
}

impl<I: Input> Hands<I> {
    pub(super) fn new() -> Self {
        let (pending, first, moves, acknowledged, commands) = Default::default();
        Self { pending, latest: I::from_slice(&[]), first, moves, acknowledged, commands }
    }

    pub(super) fn add_sample(&mut self, input: I, merge: bool) {
        self.pending = Some(self.pending.filter(|_| merge).map_or(input, |earlier| earlier.merge(input)));
        self.latest = input;
    }

    pub(super) fn take_sample(&mut self) -> I {
        self.pending.take().unwrap_or_else(|| self.latest.predict())
    }

    pub(super) fn queue_command(&mut self, seat: usize, command: &[u8]) -> Result<(), NetError> {
        if self.commands.len() == MAX_QUEUED_COMMANDS {
            return Err(NetError::TooManyCommands { seat, limit: MAX_QUEUED_COMMANDS });
        }
        self.commands.push_back(command.into());
        Ok(())
    }

    /// The frame that the next move is for.
    pub(super) fn end(&self) -> u32 {
        self.first + self.moves.len() as u32
    }

    /// Makes the next move one for `frame`, or later. The frames between are given nothing new.
    pub(super) fn skip_to(&mut self, frame: u32, now: f64) {
        if self.moves.is_empty() || frame.saturating_sub(self.end()) as usize > KEPT_MOVES {
            self.moves.clear();
            self.first = self.first.max(frame);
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

    /// The newest unacknowledged moves, up to `limit` and as many as fit a datagram: the first's frame, and the patches.
    pub(super) fn unacknowledged(&self, input_bytes: usize, limit: u32) -> (u32, Vec<u8>) {
        let limit = limit.min((MOVE_BYTES / patch::longest(input_bytes)) as u32);
        let first = self.acknowledged.max(self.end().saturating_sub(limit)).clamp(self.first, self.end());
        let (mut old, mut patches) = ([0; MAX_INPUT_BYTES], Vec::new());
        for input in (first..self.end()).filter_map(|frame| self.input(frame)) {
            let new: [u8; MAX_INPUT_BYTES] = Input::from_slice(input.to_bytes().as_ref());
            patch::write(&old[..input_bytes], &new[..input_bytes], &mut patches);
            old = new;
        }
        (first, patches)
    }

    fn get(&self, frame: u32) -> Option<&Move<I>> {
        self.moves.get(frame.checked_sub(self.first)? as usize)
    }
}
