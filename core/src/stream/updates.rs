//! The wire format of the objects in a datagram, which docs/streams.md specifies.
//!
//! Slots are run-length coded: a run is neighbouring slots with one class of update, and slots between runs have none.
//! Runs are grouped by kind and count slots from their kind's first, so no capacity adds a bit to a datagram. Each
//! update is delta-coded against the one before it in the same datagram, so reading needs nothing but the schema.

use super::field::Quantizer;
use super::scene::{FieldState, HISTORY, Slot};
use super::schema::{Layout, MAX_FIELDS, Section};
use super::{Header, Scene};
use crate::snapshot::bits::{BitReader, BitWriter, bit_length, ones, unzigzag, zigzag};
use crate::{Error, Fx};

/// The most updates in one datagram. It bounds the work that a run of expiries can ask for.
pub(super) const MAX_UPDATES: usize = 4096;
/// A minor update sends the low bits of a code, in multiples of a seventh of its width.
const WIDTH_STEPS: u32 = 7;
/// Narrower fields always go whole, since saying how much of them follows would save nothing.
const MIN_SPLIT_BITS: u32 = 7;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    /// The low bits of the fields that may differ from what the viewer holds.
    Minor,
    /// Every field.
    Full,
    /// Every field, and the generation.
    Spawn,
    Expire,
}

impl Class {
    /// For a viewer that holds version `acked` of the slot, or any later one.
    fn of(slot: &Slot, acked: u32) -> Self {
        match slot.version.wrapping_sub(acked) {
            _ if !slot.is_alive() => Self::Expire,
            behind if behind > slot.version.wrapping_sub(slot.spawn_version) => Self::Spawn,
            behind if behind > HISTORY as u32 => Self::Full,
            _ => Self::Minor,
        }
    }
}

/// The low bits of a code.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct LowBits {
    bits: u32,
    width: u32,
}

/// The delta coder's state: the latest update written or read, against which the next is coded.
#[derive(Default)]
pub(super) struct Update {
    pub(super) generation: u32,
    /// Steps from the moment described to the datagram's.
    age: u32,
    /// Of the latest spawn or full update.
    codes: [u32; MAX_FIELDS],
    /// Of the latest minor update to have each field.
    parts: [LowBits; MAX_FIELDS],
    /// The fields that were present, in the latest spawn or full update and in the latest minor one.
    full_mask: u32,
    minor_mask: u32,
}

/// The indices of the set bits.
fn members(mask: u32) -> impl Iterator<Item = usize> {
    (0..bit_length(mask.into()) as usize).filter(move |field| mask >> field & 1 != 0)
}

fn mask_of(present: impl Iterator<Item = bool>) -> u32 {
    present.enumerate().map(|(field, present)| u32::from(present) << field).sum()
}

fn split_width(quantizer: &Quantizer, sevenths: u32) -> u32 {
    (quantizer.bits() * sevenths).div_ceil(WIDTH_STEPS)
}

fn write_change(bits: &mut BitWriter, last: &mut u32, new: u32) {
    bits.count(zigzag((new.wrapping_sub(*last) as i32).into()));
    *last = new;
}

fn read_change(bits: &mut BitReader, last: &mut u32) -> Result<(), Error> {
    *last = last.wrapping_add(unzigzag(bits.count()?) as u32);
    Ok(())
}

fn write_mask(bits: &mut BitWriter, last: &mut u32, new: u32, quantizers: &[Quantizer]) {
    if bits.flag(new != *last) {
        bits.put(new.into(), quantizers.len() as u32);
    }
    *last = new;
}

fn read_mask(bits: &mut BitReader, last: &mut u32, quantizers: &[Quantizer]) -> Result<(), Error> {
    if bits.flag()? {
        *last = bits.take(quantizers.len() as u32)? as u32;
    }
    Ok(())
}

impl Update {
    /// The first update of each kind is written against zeros.
    fn blank(quantizers: &[Quantizer]) -> Self {
        let mut blank = Self::default();
        blank.codes.iter_mut().zip(quantizers).for_each(|(code, quantizer)| *code = quantizer.code(Fx::ZERO));
        blank
    }

    fn write(&mut self, bits: &mut BitWriter, scene: &Scene, section: &Section, number: u32, acked: u32) {
        let ((slot, cells), quantizers) = (scene.slot(number), scene.layout.quantizers(section));
        let class = Class::of(&slot, acked);
        if class == Class::Expire {
            return;
        }
        if class == Class::Spawn {
            write_change(bits, &mut self.generation, slot.generation);
        }
        if section.moves() {
            write_change(bits, &mut self.age, scene.header.step.wrapping_sub(slot.step));
        }
        if class == Class::Minor {
            self.write_minor(bits, quantizers, cells, slot.version.wrapping_sub(acked) as usize);
        } else {
            self.write_full(bits, quantizers, cells);
        }
    }

    fn read(
        &mut self,
        bits: &mut BitReader,
        class: Class,
        section: &Section,
        quantizers: &[Quantizer],
    ) -> Result<(), Error> {
        if class == Class::Expire {
            return Ok(());
        }
        if class == Class::Spawn {
            read_change(bits, &mut self.generation)?;
        }
        if section.moves() {
            read_change(bits, &mut self.age)?;
        }
        if class == Class::Minor { self.read_minor(bits, quantizers) } else { self.read_full(bits, quantizers) }
    }

    fn write_full(&mut self, bits: &mut BitWriter, quantizers: &[Quantizer], cells: &[FieldState]) {
        let differing = mask_of(cells.iter().zip(self.codes).map(|(cell, last)| cell.code != last));
        write_mask(bits, &mut self.full_mask, differing, quantizers);
        for field in members(differing) {
            let (quantizer, code) = (&quantizers[field], cells[field].code);
            if quantizer.is_word() {
                bits.sized(code.into())
            } else {
                bits.put(code.into(), quantizer.bits())
            }
            self.codes[field] = code;
        }
    }

    fn read_full(&mut self, bits: &mut BitReader, quantizers: &[Quantizer]) -> Result<(), Error> {
        read_mask(bits, &mut self.full_mask, quantizers)?;
        for field in members(self.full_mask) {
            let quantizer = &quantizers[field];
            self.codes[field] = if quantizer.is_word() { bits.sized() } else { bits.take(quantizer.bits()) }? as u32;
        }
        Ok(())
    }

    /// The viewer holds one of the last `behind` versions, and the sender cannot know which. So it sends enough low
    /// bits that the nearest code with those bits is the right one, from any of them.
    fn write_minor(&mut self, bits: &mut BitWriter, quantizers: &[Quantizer], cells: &[FieldState], behind: usize) {
        debug_assert!(behind <= HISTORY);
        let changed = mask_of(cells.iter().map(|cell| cell.max_change(behind) != 0));
        write_mask(bits, &mut self.minor_mask, changed, quantizers);
        for field in members(changed) {
            let (quantizer, cell, last) = (&quantizers[field], &cells[field], &mut self.parts[field]);
            let needed = quantizer.bits().min(bit_length(cell.max_change(behind)) + 1);
            let part = |width| LowBits { bits: cell.code & ones(width) as u32, width };
            if quantizer.bits() < MIN_SPLIT_BITS {
                bits.put(cell.code.into(), quantizer.bits());
            } else if last.width >= needed && *last == part(last.width) {
                bits.put(0, 3);
            } else {
                let sevenths = (1..WIDTH_STEPS)
                    .find(|&sevenths| split_width(quantizer, sevenths) >= needed)
                    .unwrap_or(WIDTH_STEPS);
                *last = part(split_width(quantizer, sevenths));
                bits.put(sevenths.into(), 3);
                bits.put(last.bits.into(), last.width);
            }
        }
    }

    fn read_minor(&mut self, bits: &mut BitReader, quantizers: &[Quantizer]) -> Result<(), Error> {
        read_mask(bits, &mut self.minor_mask, quantizers)?;
        for field in members(self.minor_mask) {
            let (quantizer, last) = (&quantizers[field], &mut self.parts[field]);
            let sevenths = if quantizer.bits() < MIN_SPLIT_BITS { WIDTH_STEPS } else { bits.take(3)? as u32 };
            match split_width(quantizer, sevenths) {
                0 if last.width == 0 => return Err(Error::Damaged("an update repeats a value that never came")),
                0 => {}
                width => *last = LowBits { bits: bits.take(width)? as u32, width },
            }
        }
        Ok(())
    }

    /// Applies this update to the codes that a viewer holds.
    pub(super) fn apply(&self, class: Class, quantizers: &[Quantizer], codes: &mut [u32]) {
        match class {
            Class::Spawn | Class::Full => codes.copy_from_slice(&self.codes[..codes.len()]),
            Class::Minor => members(self.minor_mask).for_each(|field| {
                let LowBits { bits, width } = self.parts[field];
                codes[field] = quantizers[field].nearest(codes[field], bits, width);
            }),
            Class::Expire => {}
        }
    }

    /// The step that the codes describe.
    pub(super) fn step(&self, header: &Header) -> u32 {
        header.step.wrapping_sub(self.age)
    }
}

/// Writes an update for each of `slots`, which rise. It gives up once `bits` is over its room.
pub(super) fn write(bits: &mut BitWriter, scene: &Scene, slots: &[u32], acked: impl Fn(u32) -> u32) {
    let (layout, class) = (&scene.layout, |slot: u32| Class::of(&scene.slot(slot).0, acked(slot)));
    let (mut rest, mut next_kind) = (slots, 0);
    while let Some(&first) = rest.first() {
        let kind = layout.kind_of(first);
        let section = &layout.sections[kind];
        let (own, later) = rest.split_at(rest.partition_point(|&slot| slot < section.slots().end));
        bits.flag(true);
        bits.count((kind - next_kind) as u64);
        let (mut update, mut next) = (Update::blank(layout.quantizers(section)), section.first_slot);
        for run in own.chunk_by(|&a, &b| a + 1 == b && class(a) == class(b)) {
            bits.sized((run[0] - next).into());
            bits.put(class(run[0]) as u64, 2);
            bits.count(run.len() as u64 - 1);
            for &slot in run {
                if !bits.fits() {
                    return;
                }
                update.write(bits, scene, section, slot, acked(slot));
            }
            next = run[0] + run.len() as u32;
            bits.flag(run.last() != own.last());
        }
        (rest, next_kind) = (later, kind + 1);
    }
    bits.flag(false);
}

pub(super) fn read(
    bits: &mut BitReader,
    layout: &Layout,
    mut visit: impl FnMut(u32, &Section, Class, &Update),
) -> Result<(), Error> {
    let (mut next_kind, mut total) = (0u64, 0u64);
    while bits.flag()? {
        let kind = next_kind + bits.count()?;
        let section = usize::try_from(kind).ok().and_then(|kind| layout.sections.get(kind));
        let section = section.ok_or(Error::Damaged("they name a kind that the schema lacks"))?;
        let quantizers = layout.quantizers(section);
        let (mut update, mut next) = (Update::blank(quantizers), u64::from(section.first_slot));
        loop {
            let first = next.saturating_add(bits.sized()?);
            let class = [Class::Minor, Class::Full, Class::Spawn, Class::Expire][bits.take(2)? as usize];
            let count = bits.count()? + 1;
            (next, total) = (first.saturating_add(count), total + count);
            if next > u64::from(section.slots().end) || total > MAX_UPDATES as u64 {
                return Err(Error::Damaged("a run of updates goes past the last slot, or past 4,096 in a datagram"));
            }
            for slot in first as u32..next as u32 {
                update.read(bits, class, section, quantizers)?;
                visit(slot, section, class, &update);
            }
            if !bits.flag()? {
                break;
            }
        }
        next_kind = kind + 1;
    }
    Ok(())
}
