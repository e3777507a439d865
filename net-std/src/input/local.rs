//! A seat that is played on this machine: its samples between ticks, and its commands.

use tickback::{Input, Simulate};

use super::{CommandQueue, MAX_QUEUED_COMMANDS, check_command};
use crate::NetError;

/// Gives a local seat's input for one tick.
pub(crate) type Sampler<'a, S> =
    dyn FnMut(&mut LocalSeat<<S as Simulate<'static>>::Input>, &S) -> <S as Simulate<'static>>::Input + 'a;

pub(crate) struct LocalSeat<I> {
    pub(crate) seat: usize,
    /// The samples since the last tick, merged.
    pending: Option<I>,
    latest: I,
    commands: CommandQueue,
}

impl<I: Input> LocalSeat<I> {
    pub(crate) fn new(seat: usize, tick_rate: u32) -> Self {
        let commands = CommandQueue::new(CommandQueue::BYTES_PER_SECOND, tick_rate);
        Self { seat, pending: None, latest: I::from_slice(&[]), commands }
    }

    /// Until the seat `is_playing`, a sample replaces the last, so that a press from before the match does not act in it.
    pub(crate) fn add_sample(&mut self, input: I, is_playing: bool) {
        self.pending = Some(self.pending.filter(|_| is_playing).map_or(input, |earlier| earlier.merge(input)));
        self.latest = input;
    }

    pub(crate) fn take_sample(&mut self) -> I {
        self.pending.take().unwrap_or_else(|| self.latest.predict())
    }

    pub(crate) fn queue_command(&mut self, sim: &impl Simulate<'static>, command: &[u8]) -> Result<(), NetError> {
        check_command(sim, command)?;
        if self.commands.len() == MAX_QUEUED_COMMANDS {
            return Err(NetError::TooManyCommands { seat: self.seat, limit: MAX_QUEUED_COMMANDS });
        }
        self.commands.push(0, command.into());
        Ok(())
    }

    /// This tick's command, unless it is longer than `max_bytes`.
    pub(crate) fn take_command(&mut self, max_bytes: usize) -> Option<Vec<u8>> {
        self.commands.take(0, max_bytes)
    }
}
