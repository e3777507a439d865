//! What a game's callbacks may read and report, besides the world and the state.

use tickback::{BodyId, Rng, SimError};
use tickback_ffi::glue::{Array, Buffer, Done, Failure, Handle, Maybe, Out, Shared, fail};
use tickback_ffi::*;

use super::input::Bytes;

/// The longest command of a game that does not set its `command_bytes`. Later versions may raise it.
pub(crate) const TB_MAX_COMMAND_BYTES: usize = 31;
/// The most that a game's `command_bytes` can be: 4 KiB with the command's length. Later versions may raise it.
pub(crate) const TB_MAX_LARGE_COMMAND_BYTES: usize = 4094;

pub(crate) type Command = Vec<u8>;

/// One frame of a match, lent to a callback for as long as that runs.
#[derive(Default)]
pub(crate) struct tb_tick {
    frame: u32,
    inputs: Vec<Option<Bytes>>,
    commands: Vec<(usize, Command)>,
    /// The match's, while a callback runs.
    rng: Option<Rng>,
    owners: Vec<(BodyId, u8)>,
    pub(super) events: Vec<(u64, Payload)>,
    pub(super) finished: bool,
}

/// A seat's input or command.
#[repr(C)]
struct tb_bytes {
    /// Those past the length are zero.
    bytes: [u8; 64],
    length: u32,
}

impl tb_bytes {
    const ROOM: usize = 64;
}

impl From<&[u8]> for tb_bytes {
    fn from(given: &[u8]) -> Self {
        let mut bytes = [0; Self::ROOM];
        bytes[..given.len()].copy_from_slice(given);
        Self { bytes, length: given.len() as u32 }
    }
}

impl tb_tick {
    pub(super) fn prepare(
        &mut self,
        frame: u32,
        inputs: impl Iterator<Item = Option<Bytes>>,
        commands: impl Iterator<Item = (usize, Command)>,
    ) {
        (self.frame, self.finished) = (frame, false);
        self.events.clear();
        self.inputs.splice(.., inputs);
        self.commands.clear();
        self.commands.extend(commands);
    }

    pub(super) fn open(&mut self, rng: &Rng, owners: &mut Vec<(BodyId, u8)>) {
        self.rng = Some(rng.clone());
        std::mem::swap(&mut self.owners, owners);
    }

    /// Returns the frame.
    pub(super) fn close(&mut self, rng: &mut Rng, owners: &mut Vec<(BodyId, u8)>) -> u32 {
        *rng = self.rng.take().unwrap_or_else(|| rng.clone());
        std::mem::swap(&mut self.owners, owners);
        self.frame
    }

    fn seat(&self, seat: u32) -> Done<usize> {
        SimError::check_range("seat", seat as usize, 0..=self.inputs.len() - 1)?;
        Ok(seat as usize)
    }

    fn command(&self, seat: u32) -> Done<Option<&[u8]>> {
        let seat = self.seat(seat)?;
        Ok(self.commands.iter().find(|(giver, _)| *giver == seat).map(|(_, bytes)| bytes.as_slice()))
    }
}

fn with(tick: Handle<tb_tick>, work: impl FnOnce(&mut tb_tick) -> Done) -> tb_result {
    tick.with(|tick| match tick.rng {
        Some(_) => work(tick),
        None => fail(TB_ERROR_INVALID, "a tick may be used only while its callback runs"),
    })
}

/// The number of this frame. The first is 0.
#[unsafe(no_mangle)]
extern "C" fn tb_tick_frame(tick: Shared<tb_tick>, frame: Out<u32>) -> tb_result {
    with(tick, |tick| frame.put(tick.frame))
}

/// A seat's input, if anyone sits there. A game cannot tell a predicted input from a real one. The bytes come from
/// other machines, so every value must mean something.
#[unsafe(no_mangle)]
extern "C" fn tb_tick_input(tick: Shared<tb_tick>, seat: u32, input: Maybe<tb_bytes>) -> tb_result {
    with(tick, |tick| input.find(|| Ok(tick.inputs[tick.seat(seat)?].as_ref().map(AsRef::<[u8]>::as_ref))))
}

/// The command that a seat gives on this frame. It comes from another machine, so check that it is allowed. A game whose
/// `command_bytes` is above 64 needs `tb_tick_command_bytes`, since a longer command gives `TB_ERROR_TOO_SMALL` here.
#[unsafe(no_mangle)]
extern "C" fn tb_tick_command(tick: Shared<tb_tick>, seat: u32, command: Maybe<tb_bytes>) -> tb_result {
    with(tick, |tick| {
        command.find(|| match tick.command(seat)? {
            Some(bytes) if bytes.len() > tb_bytes::ROOM => {
                fail(TB_ERROR_TOO_SMALL, format!("the command has {} bytes; use tb_tick_command_bytes", bytes.len()))
            }
            found => Ok(found),
        })
    })
}

/// As `tb_tick_command`, for a command of any length. If the seat gives none, the count is 0 and the result `TB_NONE`.
#[unsafe(no_mangle)]
extern "C" fn tb_tick_command_bytes(
    tick: Shared<tb_tick>,
    seat: u32,
    command: Buffer<u8>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    with(tick, |tick| {
        let found = tick.command(seat)?;
        command.copy(capacity, count, found.unwrap_or_default())?;
        found.map(drop).ok_or(Failure::NONE)
    })
}

/// 64 bits from the match's random generator, which starts from its seed and rolls back. They can seed a `tb_rng`.
#[unsafe(no_mangle)]
extern "C" fn tb_tick_rng_next_u64(tick: Handle<tb_tick>, bits: Out<u64>) -> tb_result {
    with(tick, |tick| bits.check().and_then(|()| bits.put(tick.rng.as_mut().map_or(0, Rng::next_u64))))
}

/// Tells the presentation that something happened, as `tb_timeline_emit` does. In a start it does nothing.
#[unsafe(no_mangle)]
extern "C" fn tb_tick_emit(tick: Handle<tb_tick>, key: u64, bytes: Array<u8>, length: usize) -> tb_result {
    with(tick, |tick| {
        tick.events.push((key, Payload::new(bytes.bytes(length)?)?));
        Ok(())
    })
}

/// Says which seat a body belongs to. Only such bodies can be drawn ahead or behind: see `tb_feel`.
#[unsafe(no_mangle)]
extern "C" fn tb_tick_set_owner(tick: Handle<tb_tick>, body: tb_body_id, seat: u32) -> tb_result {
    with(tick, |tick| {
        let owner = (BodyId::from_bits(body), tick.seat(seat)? as u8);
        match tick.owners.binary_search_by_key(&owner.0.index(), |(id, _)| id.index()) {
            Ok(place) => tick.owners[place] = owner,
            Err(place) => tick.owners.insert(place, owner),
        }
        Ok(())
    })
}

/// Ends the match after this tick. Like any other change, it is undone if this frame was mispredicted.
#[unsafe(no_mangle)]
extern "C" fn tb_tick_finish(tick: Handle<tb_tick>) -> tb_result {
    with(tick, |tick| {
        tick.finished = true;
        Ok(())
    })
}
