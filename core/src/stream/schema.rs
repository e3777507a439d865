//! The kinds of object in a stream, and the numbering of their slots and fields that both ends derive from them.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::field::{Field, Quantizer};
use super::sparse::PAGE_SLOTS;
use super::world::{self, Detail};
use crate::storage::Buf;
use crate::{Capacity, Error, Fx, Memory, Vec2};

/// The most fields that a [`Kind`] can have.
pub const MAX_FIELDS: usize = 32;
const MAX_KINDS: u32 = 256;
const MAX_SLOTS: u32 = 1 << 22;

/// An object's values, followed by zeros.
pub(super) type Values = [Fx; MAX_FIELDS];

/// A kind of object of the game's own, such as a pickup, a door or a scoreboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Kind<'a> {
    capacity: u32,
    fields: &'a [Field],
    place: Option<[usize; 2]>,
    priority: u8,
}

impl<'a> Kind<'a> {
    /// Up to `capacity` objects, each with a value for every one of `fields`.
    pub const fn new(capacity: u32, fields: &'a [Field]) -> Self {
        Self { capacity, fields, place: None, priority: 1 }
    }

    /// The fields that say where an object is, for [`Sender::focus`](super::Sender::focus). Without them it is near.
    pub const fn place(self, x: usize, y: usize) -> Self {
        Self { place: Some([x, y]), ..self }
    }

    /// When the budget is short, its objects wait `priority` times less than others, whose priority is 1.
    pub const fn priority(self, priority: u8) -> Self {
        Self { priority, ..self }
    }

    fn check(&self) -> Result<(), Error> {
        let count = self.fields.len();
        Error::check_count("number of fields in a stream's kind", saturate(count), 0..=MAX_FIELDS as u32)?;
        Error::check_count("priority of a stream's kind", self.priority.into(), 1..=u8::MAX.into())?;
        let rates = self.fields.iter().filter_map(|field| field.rate_field());
        if rates.chain(self.place.into_iter().flatten()).any(|field| field >= count) {
            return Err(Error::Invalid("a rate or a place names a field that its kind lacks; fields count from 0"));
        }
        self.fields.iter().try_for_each(|field| field.quantizer().map(drop))
    }
}

fn saturate(count: usize) -> u32 {
    count.try_into().unwrap_or(u32::MAX)
}

/// What a stream carries. Both ends must build the same one; a datagram of another is refused.
///
/// It can have 256 kinds of the game's own, with 4,194,304 slots between them. On the heap, a slot costs nothing
/// until it is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Schema<'a> {
    kinds: &'a [Kind<'a>],
    world: Option<Capacity>,
    detail: Detail,
}

impl<'a> Schema<'a> {
    /// The game's own kinds alone. They are known by their index in `kinds`.
    pub const fn new(kinds: &'a [Kind<'a>]) -> Self {
        Self { kinds, world: None, detail: Detail::new() }
    }

    /// The bodies, shapes and projectiles of a world of `capacity`.
    pub const fn world(capacity: Capacity) -> Self {
        Self { world: Some(capacity), ..Self::new(&[]) }
    }

    /// The game's own kinds, beside the world's.
    pub const fn kinds(self, kinds: &'a [Kind<'a>]) -> Self {
        Self { kinds, ..self }
    }

    /// How finely the world is sent.
    pub const fn detail(self, detail: Detail) -> Self {
        Self { detail, ..self }
    }

    /// The game's kinds, then the world's.
    fn each(&self, mut visit: impl FnMut(&Kind, Motion) -> Result<(), Error>) -> Result<(), Error> {
        self.kinds.iter().try_for_each(|kind| visit(kind, Motion::Rates))?;
        self.world.map_or(Ok(()), |capacity| world::each_kind(capacity, self.detail, visit))
    }

    /// Checks everything, and adds it up.
    pub(super) fn totals(&self) -> Result<Totals, Error> {
        Error::check_count("number of kinds in a stream", saturate(self.kinds.len()), 0..=MAX_KINDS)?;
        let slots = self.kinds.iter().fold(0u32, |slots, kind| slots.saturating_add(kind.capacity));
        Error::check_count("number of objects in a stream", slots, 0..=MAX_SLOTS)?;
        self.world.map_or(Ok(()), Capacity::check)?;
        let mut totals = Totals::default();
        self.each(|kind, _| {
            kind.check()?;
            totals.add(kind);
            Ok(())
        })?;
        Ok(totals)
    }
}

/// How both ends extrapolate an object between updates.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Motion {
    Rates,
    Projectile,
}

/// The sizes of a schema's arrays.
#[derive(Clone, Copy, Default)]
pub(super) struct Totals {
    pub(super) kinds: usize,
    quantizers: usize,
    /// Each kind's are rounded up to whole pages.
    pub(super) slots: usize,
    /// One for each field of each slot.
    pub(super) cells: usize,
}

impl Totals {
    fn add(&mut self, kind: &Kind) {
        self.kinds += 1;
        self.quantizers += kind.fields.len();
        let slots = kind.capacity.next_multiple_of(PAGE_SLOTS) as usize;
        self.slots += slots;
        self.cells += slots * kind.fields.len();
    }
}

/// A checked kind, and where its slots and quantisers start.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Section {
    pub(super) first_slot: u32,
    pub(super) capacity: u32,
    first_quantizer: u32,
    fields: u8,
    pub(super) priority: u8,
    /// One more than the index of each axis's field, or zeros.
    place: [u8; 2],
    is_projectile: u8,
    has_rates: u8,
    padding: [u8; 2],
}

impl Section {
    pub(super) fn slots(&self) -> Range<u32> {
        self.first_slot..self.first_slot + self.capacity
    }

    pub(super) fn fields(&self) -> usize {
        self.fields.into()
    }

    /// Whether values change between updates, so that an update must say which step it describes.
    pub(super) fn moves(&self) -> bool {
        self.is_projectile != 0 || self.has_rates != 0
    }

    pub(super) fn position(&self, values: &[Fx]) -> Option<Vec2> {
        let [x, y] = self.place.map(|field| usize::from(field).checked_sub(1));
        Some(Vec2::new(values[x?], values[y?]))
    }
}

/// A schema, validated and flattened. All kinds' slots are numbered in one range, with a section for each kind.
pub(super) struct Layout<'s> {
    pub(super) sections: Buf<'s, Section>,
    quantizers: Buf<'s, Quantizer>,
    /// How many of the sections are the game's own.
    own: usize,
    pub(super) slots: u32,
    pub(super) hash: u32,
}

impl<'s> Layout<'s> {
    /// Takes the room, which [`fill`](Self::fill) then fills.
    pub(super) fn new(memory: &mut Memory<'s>, totals: Totals) -> Result<Self, Error> {
        debug_assert!(totals.slots < 1 << 23, "with 32 fields each, the index of every cell fits a u32");
        let (sections, quantizers) = (memory.take(totals.kinds)?, memory.take(totals.quantizers)?);
        Ok(Self { sections, quantizers, own: 0, slots: totals.slots as u32, hash: 0 })
    }

    pub(super) fn fill(&mut self, schema: Schema) -> Result<(), Error> {
        let (mut before, mut hash) = (Totals::default(), 0);
        let mut mix = |number: i64| hash = xxh3_64_with_seed(&number.to_le_bytes(), hash);
        schema.each(|kind, motion| {
            [kind.capacity.into(), kind.fields.len() as i64, motion as i64].into_iter().for_each(&mut mix);
            for (quantizer, field) in self.quantizers[before.quantizers..].iter_mut().zip(kind.fields) {
                *quantizer = field.quantizer()?;
                quantizer.wire_format().into_iter().for_each(&mut mix);
            }
            self.sections[before.kinds] = Section {
                first_slot: before.slots as u32,
                capacity: kind.capacity,
                first_quantizer: before.quantizers as u32,
                fields: kind.fields.len() as u8,
                priority: kind.priority,
                place: kind.place.map_or([0; 2], |axes| axes.map(|field| field as u8 + 1)),
                is_projectile: (motion == Motion::Projectile).into(),
                has_rates: kind.fields.iter().any(|field| field.rate_field().is_some()).into(),
                padding: [0; 2],
            };
            before.add(kind);
            Ok(())
        })?;
        (self.own, self.hash) = (schema.kinds.len(), hash as u32);
        Ok(())
    }

    /// The sections of the game's own kinds.
    pub(super) fn own(&self) -> &[Section] {
        &self.sections[..self.own]
    }

    /// The sections of the world's kinds, if there are any.
    pub(super) fn world(&self) -> &[Section] {
        &self.sections[self.own..]
    }

    /// The number of the section that has a slot.
    pub(super) fn kind_of(&self, slot: u32) -> usize {
        self.sections.partition_point(|section| section.slots().end <= slot)
    }

    pub(super) fn quantizers(&self, section: &Section) -> &[Quantizer] {
        &self.quantizers[section.first_quantizer as usize..][..section.fields.into()]
    }

    /// Extrapolates an object by `steps` from the moment that its `codes` describe. The scene and the viewer both call
    /// this, so they agree to the bit.
    pub(super) fn predict(&self, section: &Section, codes: impl Iterator<Item = u32>, steps: Fx, rate: u8) -> Values {
        let (quantizers, mut start) = (self.quantizers(section), [Fx::ZERO; MAX_FIELDS]);
        for ((value, quantizer), code) in start.iter_mut().zip(quantizers).zip(codes) {
            *value = quantizer.value(code);
        }
        if !section.moves() || steps <= Fx::ZERO {
            return start;
        }
        let mut values = start;
        if section.is_projectile != 0 {
            world::extrapolate(&mut values, steps, rate);
        } else {
            let seconds = steps / i32::from(rate);
            for (value, quantizer) in values.iter_mut().zip(quantizers) {
                let Some(speed) = quantizer.rate() else { continue };
                // x + (v + a t / 2) t
                let gain = quantizers[speed].rate().map_or(Fx::ZERO, |acceleration| start[acceleration] * seconds / 2);
                *value += (start[speed] + gain) * seconds;
            }
        }
        values.iter_mut().zip(quantizers).for_each(|(value, quantizer)| *value = quantizer.clamp(*value));
        values
    }
}
