//! One seat's commands, waiting for their ticks.

use std::collections::VecDeque;

use serde::{Serialize, de::DeserializeOwned};
use tickback::{InputLayout, InputRow, MAX_COMMAND_BYTES, SimError, Simulate};

/// Commands up to this size go at one a tick. Larger ones are also held to a rate in bytes, since every machine must
/// be sent them ahead of the inputs that follow.
pub(crate) const SMALL_COMMAND_BYTES: usize = 64;
/// How many of a local player's commands may wait.
pub(crate) const MAX_QUEUED_COMMANDS: usize = 256;
/// What a seat may save up.
const BURST_BYTES: usize = 2 * MAX_COMMAND_BYTES;

/// A command's bytes, if they fit the layout.
pub(crate) fn encode_command(
    layout: InputLayout,
    command: &(impl Serialize + DeserializeOwned),
) -> Result<Vec<u8>, SimError> {
    let mut row = InputRow::new(layout);
    row.set(0, Some(&[]))?;
    row.set_command(0, command)?;
    Ok(row.inputs().command_bytes(0).unwrap_or_default().to_vec())
}

/// Whether an encoded command fits the layout, and is one that the game can read.
pub(crate) fn check_command<'s>(sim: &impl Simulate<'s>, command: &[u8]) -> Result<(), SimError> {
    sim.layout().check_command(command.len())?;
    sim.check_command(command)
}

/// A queue with a token bucket.
pub(crate) struct CommandQueue {
    /// Each with the first frame on which it may take effect.
    waiting: VecDeque<(u32, Vec<u8>)>,
    waiting_bytes: usize,
    credit_bytes: usize,
    bytes_per_tick: usize,
}

impl CommandQueue {
    /// The rate at which a player sends large commands.
    pub(crate) const BYTES_PER_SECOND: usize = 16 << 10;

    pub(crate) fn new(bytes_per_second: usize, tick_rate: u32) -> Self {
        let bytes_per_tick = bytes_per_second.div_ceil(tick_rate as usize);
        Self { waiting: VecDeque::new(), waiting_bytes: 0, credit_bytes: BURST_BYTES, bytes_per_tick }
    }

    pub(crate) fn len(&self) -> usize {
        self.waiting.len()
    }

    pub(crate) fn waiting_bytes(&self) -> usize {
        self.waiting_bytes
    }

    pub(crate) fn push(&mut self, first_frame: u32, command: Vec<u8>) {
        self.waiting_bytes += command.len();
        self.waiting.push_back((first_frame, command));
    }

    /// The command for `frame`, if one is due and is no longer than `max_bytes`. Call it once a tick.
    pub(crate) fn take(&mut self, frame: u32, max_bytes: usize) -> Option<Vec<u8>> {
        self.credit_bytes = (self.credit_bytes + self.bytes_per_tick).min(BURST_BYTES);
        let cost = |command: &[u8]| if command.len() > SMALL_COMMAND_BYTES { command.len() } else { 0 };
        let (_, command) = self.waiting.pop_front_if(|(due, command)| {
            *due <= frame && command.len() <= max_bytes && cost(command) <= self.credit_bytes
        })?;
        self.credit_bytes -= cost(&command);
        self.waiting_bytes -= command.len();
        Some(command)
    }
}
