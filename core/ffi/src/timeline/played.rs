//! A simulation that the host has already played: advancing only takes in the state and the events that it hands over.

use std::cell::RefCell;

use serde::Serialize;
use tickback::{Error, EventSink, InputLayout, Inputs, Memory, SimError, Simulate, Snapshot, World};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{Payload, TB_MAX_STATE_BYTES};
use crate::glue::{Done, Owner, fail, lock};
use crate::library::TB_ERROR_VERSION;
use crate::world::tb_world;

/// Portable bytes are this, a hash of the rest, the frame, the state's length, the state and the world's bytes.
const MAGIC: &[u8] = b"TBKT\x01";

/// Passes on any bytes but those of a later format, which the last byte of [`MAGIC`] names.
pub(super) fn not_newer(bytes: &[u8]) -> Done<&[u8]> {
    match bytes {
        [b'T', b'B', b'K', b'T', found @ 2..=255, ..] => {
            fail(TB_ERROR_VERSION, format!("the bytes have format version {found}; upgrade Tickback"))
        }
        _ => Ok(bytes),
    }
}

pub(super) struct Played {
    pub(super) world: Owner<tb_world>,
    layout: InputLayout,
    frame: u32,
    /// A timeline lends its simulation only by shared reference, so what the host hands over goes through cells.
    state: RefCell<Vec<u8>>,
    pub(super) events: RefCell<Vec<(u64, Payload)>>,
}

/// One frame. It serialises for diffs, the host's state first.
#[derive(Serialize)]
pub(super) struct Frame<W> {
    pub(super) frame: u32,
    pub(super) state: Vec<u8>,
    pub(super) world: W,
}

impl Frame<Snapshot<'static>> {
    pub(super) fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let numbers = [self.frame, self.state.len() as u32].map(u32::to_le_bytes);
        let body = [numbers.as_flattened(), &self.state, &self.world.to_bytes()?].concat();
        Ok([MAGIC, &xxh3_64(&body).to_le_bytes(), &body].concat())
    }
}

impl<'a> Frame<&'a [u8]> {
    pub(super) fn from_bytes(bytes: &'a [u8]) -> Result<Self, Error> {
        let read = || {
            let (hash, body) = bytes.strip_prefix(MAGIC)?.split_first_chunk()?;
            let (frame, rest) = body.split_first_chunk().filter(|_| u64::from_le_bytes(*hash) == xxh3_64(body))?;
            let (len, rest) = rest.split_first_chunk()?;
            let (state, world) = rest.split_at_checked(u32::from_le_bytes(*len) as usize)?;
            Some(Self { frame: u32::from_le_bytes(*frame), state: state.to_vec(), world })
        };
        read().ok_or(Error::Damaged("they are cut short, altered, or not a timeline's"))
    }
}

impl Played {
    pub(super) fn new(world: Owner<tb_world>, state: &[u8]) -> Result<Self, SimError> {
        let layout = InputLayout::new(1, 0)?;
        let played = Self { world, layout, frame: 0, state: RefCell::default(), events: RefCell::default() };
        played.hand_over(state).map(|()| played)
    }

    pub(super) fn with_world<T>(&self, work: impl FnOnce(&mut World<'static>) -> Result<T, Error>) -> Result<T, Error> {
        let in_use = |_| Error::Invalid("the timeline's world is in use by another thread");
        work(lock(&self.world).map_err(in_use)?.get_mut().map_err(in_use)?)
    }

    /// Takes the state that the next save will keep.
    pub(super) fn hand_over(&self, state: &[u8]) -> Result<(), SimError> {
        SimError::check_range("state length", state.len(), 0..=TB_MAX_STATE_BYTES)?;
        state.clone_into(&mut self.state.borrow_mut());
        Ok(())
    }
}

impl Simulate<'static> for Played {
    type Input = [u8; 0];
    type Event = Payload;
    type Saved = Frame<Snapshot<'static>>;

    fn layout(&self) -> InputLayout {
        self.layout
    }

    fn tick_rate(&self) -> u32 {
        self.with_world(|world| Ok(world.tick_rate())).unwrap_or_default()
    }

    fn frame(&self) -> u32 {
        self.frame
    }

    fn finished(&self) -> bool {
        self.frame == u32::MAX
    }

    fn new_saved(&self, _: &mut Memory<'static>) -> Result<Self::Saved, SimError> {
        Ok(Frame { frame: 0, state: Vec::new(), world: self.with_world(|world| Snapshot::new(world.capacity()))? })
    }

    fn save(&self, slot: &mut Self::Saved) -> Result<(), SimError> {
        self.with_world(|world| world.save(&mut slot.world))?;
        slot.state.clone_from(&self.state.borrow());
        slot.frame = self.frame;
        Ok(())
    }

    fn restore(&mut self, slot: &Self::Saved) -> Result<(), SimError> {
        self.with_world(|world| world.restore(&slot.world))?;
        self.events.get_mut().clear();
        self.frame = slot.frame;
        Ok(())
    }

    fn advance(&mut self, _: Inputs, events: &mut dyn EventSink<Payload>) -> Result<(), SimError> {
        self.events.get_mut().drain(..).for_each(|(key, payload)| events.emit(key, payload));
        self.frame += 1;
        Ok(())
    }

    fn saved_checksum(slot: &mut Self::Saved) -> u64 {
        xxh3_64_with_seed(&slot.state, slot.world.checksum() ^ u64::from(slot.frame))
    }

    fn write_saved(slot: &Self::Saved, out: &mut [u8]) -> Result<usize, SimError> {
        let bytes = slot.to_bytes()?;
        if let Some(out) = out.get_mut(..bytes.len()) {
            out.copy_from_slice(&bytes);
        }
        Ok(bytes.len())
    }

    fn load(&mut self, bytes: &[u8]) -> Result<(), SimError> {
        let loaded = Frame::from_bytes(bytes)?;
        self.hand_over(&loaded.state)?;
        self.with_world(|world| world.load_bytes(loaded.world))?;
        self.events.get_mut().clear();
        self.frame = loaded.frame;
        Ok(())
    }
}
