//! The quantised state of every object, shared by all viewers.
//!
//! The scene runs the viewers' extrapolation itself, once for all of them. When a field's error passes its tolerance,
//! the object gets a new *version*: fresh codes, and the step that they describe. A sender only has to compare
//! versions.

use core::fmt;
use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::Header;
use super::schema::{Layout, Schema, Section, Totals};
use super::sparse::Sparse;
use crate::snapshot::bits::{bit_length, ones};
use crate::{Error, Fx, Memory, Vec2};

/// A viewer that may be more versions behind than this needs a full update.
pub(super) const HISTORY: usize = 12;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Slot {
    position: Vec2,
    /// Rises, and wraps, with each spawn, correction and expiry.
    pub(super) version: u32,
    /// The version at which this object spawned.
    pub(super) spawn_version: u32,
    pub(super) generation: u32,
    /// The step that the codes describe.
    pub(super) step: u32,
    alive: u32,
    has_position: u32,
}

impl Slot {
    pub(super) fn is_alive(&self) -> bool {
        self.alive != 0
    }

    pub(super) fn position(&self) -> Option<Vec2> {
        (self.has_position != 0).then_some(self.position)
    }
}

/// One field of one slot.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct FieldState {
    pub(super) code: u32,
    /// For each of the latest versions, newest first: the bit length of how far the code moved.
    change_bits: [u8; HISTORY],
}

impl FieldState {
    /// Bounds how far the code is from what it was in any of the last `versions`. Zero if it has not changed.
    pub(super) fn max_change(&self, versions: usize) -> u64 {
        self.change_bits[..versions].iter().map(|&length| ones(length.into())).sum()
    }
}

/// The objects of one match, shared by the [`Sender`](super::Sender)s of all its viewers.
///
/// For each update, call [`capture`](Self::capture) or [`begin`](Self::begin), then [`set`](Self::set) every object of
/// the game's own kinds. One that is not set keeps its course.
pub struct Scene<'s> {
    pub(super) layout: Layout<'s>,
    pub(super) header: Header,
    pub(super) slots: Sparse<'s, Slot, FieldState>,
}

#[cfg(feature = "alloc")]
impl Scene<'static> {
    /// An empty scene. `match_id` tells this match's datagrams from those of earlier ones.
    pub fn new(schema: Schema, match_id: u32) -> Result<Self, Error> {
        Self::new_in(&mut Memory::heap(), schema, match_id)
    }
}

impl<'s> Scene<'s> {
    /// The bytes that [`new_in`](Self::new_in) needs.
    pub fn bytes(schema: Schema) -> Result<usize, Error> {
        let totals = schema.totals()?;
        Ok(Memory::measure(|memory| Self::take(memory, totals, 0)))
    }

    /// An empty scene in `memory`.
    pub fn new_in(memory: &mut Memory<'s>, schema: Schema, match_id: u32) -> Result<Self, Error> {
        memory.require("a scene of this schema", Self::bytes(schema)?)?;
        let mut scene = Self::take(memory, schema.totals()?, match_id)?;
        scene.layout.fill(schema)?;
        scene.header.schema = scene.layout.hash;
        Ok(scene)
    }

    fn take(memory: &mut Memory<'s>, totals: Totals, match_id: u32) -> Result<Self, Error> {
        Ok(Self {
            layout: Layout::new(memory, totals)?,
            header: Header { match_id, frame: 0, paused: false, rate: 60, step: 0, schema: 0, sequence: 0 },
            slots: Sparse::new(memory, totals.slots, totals.cells)?,
        })
    }

    /// Starts an update of a scene that has no world. Objects follow their rates as `frame` rises, at `tick_rate` ticks
    /// a second, which is 1 to 255.
    pub fn begin(&mut self, frame: u32, tick_rate: u32, paused: bool) -> Result<(), Error> {
        Error::check_count("a stream's tick rate", tick_rate, 1..=u8::MAX.into())?;
        self.header = Header { frame, paused, rate: tick_rate as u8, step: frame, ..self.header };
        Ok(())
    }

    /// Says how the object in slot `index` of the game's kind number `kind` is now, with a value for each field.
    /// A new `generation` makes it a new object, in the place of the old.
    pub fn set(&mut self, kind: usize, index: u32, generation: u32, values: &[Fx]) -> Result<(), Error> {
        let section = self.own_section(kind, index)?;
        if values.len() != self.layout.quantizers(&section).len() {
            return Err(Error::Invalid("an object in a stream needs exactly one value for each field of its kind"));
        }
        self.put(kind, index, generation, values, section.position(values));
        Ok(())
    }

    /// Expires the object in a slot of one of the game's kinds, if there is one.
    pub fn remove(&mut self, kind: usize, index: u32) -> Result<(), Error> {
        let slot = self.own_section(kind, index)?.first_slot + index;
        self.expire(slot..slot + 1);
        Ok(())
    }

    fn own_section(&self, kind: usize, index: u32) -> Result<Section, Error> {
        let section = *self.layout.own().get(kind).ok_or(Error::Invalid("the schema has no kind of that number"))?;
        if index >= section.capacity {
            return Err(Error::Full { what: "objects of this kind", capacity: section.capacity });
        }
        Ok(section)
    }

    /// Gives an object a new version if it is new or its extrapolation is too far off. `kind` counts all sections.
    pub(super) fn put(&mut self, kind: usize, index: u32, generation: u32, values: &[Fx], position: Option<Vec2>) {
        let section = &self.layout.sections[kind];
        let quantizers = self.layout.quantizers(section);
        let (slot, cells) = self.slots.entry(section.first_slot + index, section.fields());
        (slot.position, slot.has_position) = (position.unwrap_or_default(), position.is_some().into());
        if slot.is_alive() && slot.generation == generation {
            let (codes, steps) = (cells.iter().map(|cell| cell.code), self.header.steps_since(slot.step));
            let shown = self.layout.predict(section, codes, steps, self.header.rate);
            let mut fields = quantizers.iter().zip(shown).zip(values);
            if fields.all(|((quantizer, shown), &actual)| quantizer.is_within_tolerance(shown, actual)) {
                return;
            }
        } else {
            (slot.alive, slot.generation, slot.spawn_version) = (1, generation, slot.version.wrapping_add(1));
        }
        (slot.version, slot.step) = (slot.version.wrapping_add(1), self.header.step);
        for ((cell, quantizer), &value) in cells.iter_mut().zip(quantizers).zip(values) {
            let code = quantizer.code(value);
            cell.change_bits.copy_within(..HISTORY - 1, 1);
            cell.change_bits[0] = bit_length(quantizer.distance(cell.code, code).into()) as u8;
            cell.code = code;
        }
    }

    pub(super) fn expire(&mut self, slots: Range<u32>) {
        self.slots.for_each_mut(slots, |slot| {
            if slot.is_alive() {
                (slot.alive, slot.version) = (0, slot.version.wrapping_add(1));
            }
        });
    }

    /// A slot's record and cells. One that was never set is dead, at version zero.
    pub(super) fn slot(&self, number: u32) -> (Slot, &[FieldState]) {
        self.slots.get(number).map_or((Slot::zeroed(), &[]), |(slot, cells)| (*slot, cells))
    }
}

impl fmt::Debug for Scene<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene").field("header", &self.header).finish_non_exhaustive()
    }
}
