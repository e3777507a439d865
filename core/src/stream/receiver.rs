//! The viewer's end: takes datagrams in any order, keeps each object's newest codes, and extrapolates from them.

use core::fmt;

use bytemuck::{Pod, Zeroable};

use super::announcement::{self, Inbox};
use super::header::{ACK_BYTES, Ack, HEADER_BYTES};
use super::schema::{Layout, Section, Totals, Values};
use super::sparse::Sparse;
use super::updates::{self, Class};
use super::{Announcement, Header, Schema};
use crate::snapshot::bits::BitReader;
use crate::{Error, Fx, Memory};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ReceivedSlot {
    /// Of the newest datagram that updated this slot. Updates from older ones are ignored.
    sequence: u32,
    generation: u32,
    /// The step that the codes describe.
    step: u32,
    alive: u32,
}

/// An object of one of the game's own kinds, as a viewer sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seen {
    /// Its slot within its kind.
    pub index: u32,
    /// Tells it from others that have had the slot.
    pub generation: u32,
    pub(super) values: Values,
    len: usize,
}

impl Seen {
    /// A value for each field of its kind.
    pub fn values(&self) -> &[Fx] {
        &self.values[..self.len]
    }
}

/// The viewer's end of a stream.
///
/// Calls that show objects take `ahead`: the seconds since the newest datagram arrived, by which objects are
/// extrapolated. It is ignored while the game is paused.
pub struct Receiver<'s> {
    pub(super) layout: Layout<'s>,
    header: Option<Header>,
    ack: Ack,
    /// Each slot's cells are its codes, one for each field.
    slots: Sparse<'s, ReceivedSlot, u32>,
    inbox: Inbox<'s>,
}

#[cfg(feature = "alloc")]
impl Receiver<'static> {
    /// A viewer of one match that has received nothing yet.
    pub fn new(schema: Schema, match_id: u32) -> Result<Self, Error> {
        Self::new_in(&mut Memory::heap(), schema, match_id)
    }
}

impl<'s> Receiver<'s> {
    /// The bytes that [`new_in`](Self::new_in) needs.
    pub fn bytes(schema: Schema) -> Result<usize, Error> {
        let totals = schema.totals()?;
        Ok(Memory::measure(|memory| Self::take(memory, totals, 0)))
    }

    /// A viewer in `memory` that has received nothing yet.
    pub fn new_in(memory: &mut Memory<'s>, schema: Schema, match_id: u32) -> Result<Self, Error> {
        memory.require("a receiver of this schema", Self::bytes(schema)?)?;
        let mut receiver = Self::take(memory, schema.totals()?, match_id)?;
        receiver.layout.fill(schema)?;
        Ok(receiver)
    }

    fn take(memory: &mut Memory<'s>, totals: Totals, match_id: u32) -> Result<Self, Error> {
        Ok(Self {
            layout: Layout::new(memory, totals)?,
            header: None,
            ack: Ack::new(match_id),
            slots: Sparse::new(memory, totals.slots, totals.cells)?,
            inbox: Inbox::new(memory)?,
        })
    }

    /// Takes in a datagram, and hands over the announcements that it brings or unblocks. A refused one changes
    /// nothing, and nor does a duplicate or one that is 64 or more behind the newest.
    pub fn receive(&mut self, datagram: &[u8], mut deliver: impl FnMut(Announcement)) -> Result<(), Error> {
        let header = self.check(datagram)?;
        if !self.ack.insert(header.sequence) {
            return Ok(());
        }
        if header.sequence == self.ack.newest {
            self.header = Some(header);
        }
        let mut bits = BitReader::new(&datagram[HEADER_BYTES..]);
        updates::read(&mut bits, &self.layout, |slot, section, class, update| {
            let (received, codes) = self.slots.entry(slot, section.fields());
            if received.sequence < header.sequence {
                match class {
                    Class::Spawn => (received.alive, received.generation) = (1, update.generation),
                    Class::Expire => received.alive = 0,
                    Class::Minor | Class::Full => {}
                }
                (received.sequence, received.step) = (header.sequence, update.step(&header));
                update.apply(class, self.layout.quantizers(section), codes);
            }
        })?;
        announcement::read(&mut bits, &header, |message| self.inbox.accept(message, &mut deliver))
    }

    /// Parses a whole datagram without applying it, so that a damaged one changes nothing.
    fn check(&self, datagram: &[u8]) -> Result<Header, Error> {
        let header = Header::read(datagram)?;
        if header.match_id != self.ack.match_id {
            return Err(Error::Invalid("the datagram belongs to another match"));
        }
        if header.schema != self.layout.hash {
            return Err(Error::Invalid("the datagram has another schema; both ends need the same kinds and capacity"));
        }
        let mut bits = BitReader::new(&datagram[HEADER_BYTES..]);
        updates::read(&mut bits, &self.layout, |_, _, _, _| ())?;
        announcement::read(&mut bits, &header, |_| ())?;
        bits.finish(0).map(|()| header)
    }

    /// What to send to [`Sender::acknowledge`](super::Sender::acknowledge). Send it whenever datagrams have come: the
    /// sooner it arrives, the sooner a loss is repaired.
    pub fn ack(&self) -> [u8; ACK_BYTES] {
        self.ack.to_bytes()
    }

    /// Of the newest datagram, if any has come.
    pub fn header(&self) -> Option<Header> {
        self.header
    }

    /// The objects of the game's kind number `kind`, in order of slot.
    pub fn objects(&self, kind: usize, ahead: Fx) -> impl Iterator<Item = Seen> {
        self.objects_in(self.layout.own().get(kind), ahead)
    }

    /// The object in one slot of the game's kind number `kind`.
    pub fn object(&self, kind: usize, index: u32, ahead: Fx) -> Option<Seen> {
        self.object_in(self.layout.own().get(kind)?, index, ahead)
    }

    pub(super) fn objects_in(&self, section: Option<&Section>, ahead: Fx) -> impl Iterator<Item = Seen> {
        let slots = section.map_or(0..0, Section::slots);
        self.slots
            .iter(slots)
            .filter_map(move |(slot, received, codes)| self.show(section?, slot, received, codes, ahead))
    }

    pub(super) fn object_in(&self, section: &Section, index: u32, ahead: Fx) -> Option<Seen> {
        let slot = (index < section.capacity).then(|| section.first_slot + index)?;
        let (received, codes) = self.slots.get(slot)?;
        self.show(section, slot, received, codes, ahead)
    }

    fn show(&self, section: &Section, slot: u32, received: &ReceivedSlot, codes: &[u32], ahead: Fx) -> Option<Seen> {
        let (header, index) = (self.header.filter(|_| received.alive != 0)?, slot - section.first_slot);
        let steps =
            header.steps_since(received.step) + if header.paused { Fx::ZERO } else { ahead * i32::from(header.rate) };
        let values = self.layout.predict(section, codes.iter().copied(), steps, header.rate);
        Some(Seen { index, generation: received.generation, values, len: codes.len() })
    }
}

impl fmt::Debug for Receiver<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Receiver").field("header", &self.header).finish_non_exhaustive()
    }
}
