//! One player's inputs and commands, waiting on the server for their ticks.

use std::collections::{BTreeMap, VecDeque};

use tickback::{Input, InputRow, MAX_INPUT_BYTES, SimError};

use super::patch;
use super::wire::{Arrival, Moves, Place, Receipt, SLACK_PARTS};
use crate::link::Rejected;

/// More than a client that sends one a tick can have waiting.
const MAX_COMMANDS: usize = 512;
/// An input that took more datagrams than this to get through met an outage, which no buffer should be sized for.
const COUNTED_DATAGRAMS: u32 = 3;

/// The server's clock.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    /// The frame to be played next.
    pub(super) frame: u32,
    /// How much of the wait for it has passed.
    pub(super) fraction: f64,
    /// Inputs and commands may be for at most this many frames ahead.
    pub(super) reach: u32,
}

pub(super) struct Seat {
    pub(super) place: Place,
    waiting: BTreeMap<u32, [u8; MAX_INPUT_BYTES]>,
    /// No input from this frame on has been heard of.
    heard: u32,
    /// The input last played, or `None` while the seat is empty.
    last: Option<[u8; MAX_INPUT_BYTES]>,
    /// Ticks since an input came in time.
    missed: u32,
    /// No input has come in time yet, so none counts as late.
    is_settling: bool,
    commands: VecDeque<(u32, Vec<u8>)>,
    closest: Option<Arrival>,
    pub(super) late: u64,
}

impl Seat {
    pub(super) fn new(place: Place) -> Self {
        let (waiting, heard, last, missed, commands, closest, late) = Default::default();
        Self { place, waiting, heard, last, missed, is_settling: true, commands, closest, late }
    }

    pub(super) fn is_taken(&self) -> bool {
        self.last.is_some()
    }

    /// Takes the seat with hands off, ahead of the first input.
    pub(super) fn sit_down(&mut self) {
        self.last = Some([0; _]);
    }

    pub(super) fn buffered(&self, frame: u32) -> u32 {
        self.waiting.last_key_value().map_or(0, |(newest, _)| (newest + 1).saturating_sub(frame))
    }

    pub(super) fn hear(&mut self, moves: &Moves, input_bytes: usize, now: Moment) -> Result<(), Rejected> {
        let (mut input, mut rest, mut end) = ([0; MAX_INPUT_BYTES], moves.patches, moves.first);
        while !rest.is_empty() && end - moves.first < now.reach && end < u32::MAX {
            rest = patch::read(rest, &mut input[..input_bytes]).map_err(|_| Rejected)?;
            if end.checked_sub(now.frame).is_some_and(|ahead| ahead < now.reach) {
                self.waiting.entry(end).or_insert(input);
            }
            end += 1;
        }
        let span = COUNTED_DATAGRAMS * u32::from(moves.batch);
        let oldest_new = self.heard.max(moves.first).max(end.saturating_sub(span));
        if oldest_new < end {
            let frames = f64::from(oldest_new) - f64::from(now.frame) + 1.0 - now.fraction;
            let arrival = Arrival { frame: oldest_new, slack: (frames * SLACK_PARTS).floor() as i32 };
            self.closest = self.closest.into_iter().chain([arrival]).min_by_key(|arrival| arrival.slack);
            self.heard = end;
        }
        Ok(())
    }

    pub(super) fn queue_command(&mut self, frame: u32, command: Vec<u8>, now: Moment) -> Result<(), Rejected> {
        let frame = frame.min(now.frame.saturating_add(now.reach));
        (self.commands.len() < MAX_COMMANDS).then(|| self.commands.push_back((frame, command))).ok_or(Rejected)
    }

    /// Fills in this seat for `frame`. After `patience` ticks with no input, it stays empty.
    pub(super) fn play<I: Input>(&mut self, frame: u32, patience: u32, row: &mut InputRow) -> Result<(), SimError> {
        if let Some(input) = self.waiting.remove(&frame) {
            (self.last, self.missed, self.is_settling) = (Some(input), 0, false);
        } else if let Some(last) = &mut self.last {
            let predicted = I::from_slice(last).predict().to_bytes();
            last.iter_mut().zip(predicted.as_ref()).for_each(|(byte, new)| *byte = *new);
            self.missed += 1;
            self.late += u64::from(!self.is_settling);
            self.last.take_if(|_| self.missed > patience);
        }
        let Some(input) = &self.last else { return Ok(()) };
        let (seat, command) = (self.place.seat.into(), self.commands.pop_front_if(|(due, _)| *due <= frame));
        row.set(seat, Some(input))?;
        row.set_command_bytes(seat, command.as_ref().map(|(_, bytes)| &bytes[..]))
    }

    pub(super) fn receipt(&mut self, frame: u32) -> Receipt {
        Receipt { buffered: self.buffered(frame), late: self.late, closest: self.closest.take() }
    }
}
