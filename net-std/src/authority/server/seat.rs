//! One player's inputs and commands, waiting on the server for their ticks.

use std::collections::BTreeMap;

use tickback::{Input, InputLayout, InputRow, MAX_COMMAND_BYTES, MAX_INPUT_BYTES, SimError};
use tracing::warn;

use crate::authority::protocol::{InputArrival, InputReport, Moves, Place, SLACK_PARTS};
use crate::input::{CommandQueue, RowCodec};
use crate::link::Rejected;

/// More than a client that keeps to its rate can have waiting.
const MAX_COMMANDS: usize = 512;
const MAX_WAITING_COMMAND_BYTES: usize = 256 << 10;
/// An input that took more datagrams than this to get through met an outage, which no buffer should be sized for.
const COUNTED_DATAGRAMS: u32 = 3;

type InputBytes = [u8; MAX_INPUT_BYTES];

/// The server's clock.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    /// The frame to be played next.
    pub(super) frame: u32,
    /// How much of the wait for it has passed. It is above 1 if the tick is overdue.
    pub(super) fraction: f64,
    /// Inputs and commands may be for at most this many frames ahead.
    pub(super) reach: u32,
}

enum Occupancy {
    /// It is taken again once this many more inputs running have come in time.
    Empty { probation: u32 },
    Taken {
        /// The input last played.
        last: InputBytes,
        /// Ticks since an input came in time.
        missed: u32,
        /// Rises with each input that is late, and falls with each that is not.
        arrears: u32,
    },
}

pub(super) struct Seat {
    pub(super) place: Place,
    occupancy: Occupancy,
    /// The arrears past which the seat is empty, and the probation of a player who cannot keep up, in ticks.
    patience: u32,
    probation: u32,
    waiting: BTreeMap<u32, InputBytes>,
    /// No input from this frame on has been heard of.
    heard: u32,
    /// No input has come in time yet, so none counts as late.
    is_settling: bool,
    commands: CommandQueue,
    closest: Option<InputArrival>,
    pub(super) late: u64,
}

impl Seat {
    pub(super) fn new(place: Place, tick_rate: u32, patience: u32) -> Self {
        Self {
            place,
            occupancy: Occupancy::Empty { probation: 0 },
            patience,
            // A client that is updated once a second gets its inputs through in shorter runs than this.
            probation: tick_rate,
            waiting: BTreeMap::new(),
            heard: 0,
            is_settling: true,
            // A little above what a client sends, so that a backlog from an outage drains.
            commands: CommandQueue::new(CommandQueue::BYTES_PER_SECOND * 5 / 4, tick_rate),
            closest: None,
            late: 0,
        }
    }

    pub(super) fn is_taken(&self) -> bool {
        matches!(self.occupancy, Occupancy::Taken { .. })
    }

    /// Takes the seat with no button held, ahead of the first input.
    pub(super) fn take(&mut self) {
        self.occupancy = Occupancy::Taken { last: [0; _], missed: 0, arrears: 0 };
    }

    pub(super) fn buffered(&self, frame: u32) -> u32 {
        self.waiting.last_key_value().map_or(0, |(newest, _)| (newest + 1).saturating_sub(frame))
    }

    pub(super) fn receive(&mut self, moves: &Moves, layout: InputLayout, now: Moment) -> Result<(), Rejected> {
        let mut codec = RowCodec::new(Moves::layout(layout).map_err(|_| Rejected)?);
        let (mut rest, mut end) = (moves.rows, moves.first);
        while !rest.is_empty() && end - moves.first < now.reach && end < u32::MAX {
            let row = codec.read_fixed(&mut rest).map_err(|_| Rejected)?;
            if end.checked_sub(now.frame).is_some_and(|ahead| ahead < now.reach) {
                self.waiting.entry(end).or_insert_with(|| row.get(0).unwrap_or_default());
            }
            end += 1;
        }
        let span = COUNTED_DATAGRAMS * u32::from(moves.batch);
        let oldest_new = self.heard.max(moves.first).max(end.saturating_sub(span));
        if oldest_new < end {
            let frames = f64::from(oldest_new) - f64::from(now.frame) + 1.0 - now.fraction;
            let arrival = InputArrival { frame: oldest_new, slack: (frames * SLACK_PARTS).floor() as i32 };
            self.closest = self.closest.into_iter().chain([arrival]).min_by_key(|arrival| arrival.slack);
            self.heard = end;
        }
        Ok(())
    }

    pub(super) fn queue_command(&mut self, frame: u32, command: Vec<u8>, now: Moment) -> Result<(), Rejected> {
        if self.commands.len() >= MAX_COMMANDS || self.commands.waiting_bytes() > MAX_WAITING_COMMAND_BYTES {
            return Err(Rejected);
        }
        self.commands.push(frame.min(now.frame.saturating_add(now.reach)), command);
        Ok(())
    }

    /// Fills in this seat for `frame`, unless it is empty.
    pub(super) fn play<I: Input>(&mut self, frame: u32, row: &mut InputRow) -> Result<(), SimError> {
        let (input, seat) = (self.waiting.remove(&frame), self.place.seat.into());
        self.is_settling &= input.is_none();
        match (&mut self.occupancy, input) {
            (Occupancy::Empty { probation: 0 }, None) => {}
            (Occupancy::Empty { probation: 0 | 1 }, Some(last)) => {
                self.occupancy = Occupancy::Taken { last, missed: 0, arrears: 0 };
            }
            (Occupancy::Empty { probation }, _) => *probation = input.map_or(self.probation, |_| *probation - 1),
            (Occupancy::Taken { last, missed, arrears }, Some(input)) => {
                (*last, *missed, *arrears) = (input, 0, arrears.saturating_sub(1));
            }
            (Occupancy::Taken { last, missed, arrears }, None) => {
                *last = InputBytes::from_slice(I::from_slice(last).predict().to_bytes().as_ref());
                (*missed, *arrears) = (*missed + 1, *arrears + 1);
                self.late += u64::from(!self.is_settling);
                if *arrears > self.patience {
                    let is_silent = *missed > self.patience / 2 && *missed > self.probation || *missed == *arrears;
                    let cause = if is_silent { "none of its inputs comes in time" } else { "it cannot keep up" };
                    warn!(seat, frame, cause, "going on without a player");
                    self.occupancy = Occupancy::Empty { probation: if is_silent { 0 } else { self.probation } };
                }
            }
        }
        let Occupancy::Taken { last, .. } = &self.occupancy else { return Ok(()) };
        row.set(seat, Some(last))?;
        self.commands.take(frame, MAX_COMMAND_BYTES).map_or(Ok(()), |bytes| row.set_command_bytes(seat, Some(&bytes)))
    }

    pub(super) fn report(&mut self, frame: u32) -> InputReport {
        InputReport { buffered: self.buffered(frame), late: self.late, closest: self.closest.take() }
    }
}
