//! Finds a short edit script from a baseline to a state, greedily.
//!
//! The two are compared field by field, which loses alignment where a list has gained or lost an element. So at each
//! field that differs, a hash index says where else the baseline has the next three fields, which at the start of an
//! element are its id. The cursor seeks there if that makes what follows cheaper to encode.

use xxhash_rust::xxh3::xxh3_64;

use super::Op;
use super::token::{self, Token};
use crate::snapshot::bits::{BitWriter, zigzag};
use crate::snapshot::envelope::{self, CRC_BYTES, LENGTH_BYTES};

/// `hash << 32 | offset`, for the `KEY_FIELDS` fields at an offset of the baseline. It is bytes so that scratch of any
/// alignment can hold it.
pub(super) type Entry = [u8; 8];

const KEY_FIELDS: usize = 3;
/// Candidate offsets are compared over this many fields, which is about one element.
const WINDOW_FIELDS: usize = 24;
/// Of the offsets with the same hash, this many are tried on each side of the cursor.
const NEIGHBOURS: usize = 2;
/// A seek must save this much, since it costs bits and so may the way back.
const SEEK_BITS: u32 = 28;

fn entry(bytes: &[u8], start: usize, offset: usize) -> u64 {
    debug_assert!(u32::try_from(offset).is_ok(), "a baseline has at most 1 GiB");
    let end = (0..KEY_FIELDS).fold(start, |end, _| end + Token::at(bytes, end).len);
    xxh3_64(&bytes[start..end]) << 32 | offset as u64
}

struct Encoder<'a, 'b> {
    baseline: &'a [u8],
    /// Sorted.
    index: &'a [Entry],
    bits: &'a mut BitWriter<'b>,
    /// The offset in the baseline, which may be its end.
    cursor: usize,
    /// Unchanged fields that are not yet written.
    run: u64,
}

pub(super) fn write_script(baseline: &[u8], state: &[u8], index: &mut [Entry], bits: &mut BitWriter) {
    for (slot, start) in index.iter_mut().zip(token::starts(baseline)) {
        *slot = entry(baseline, start, start).to_le_bytes();
    }
    index.sort_unstable_by_key(|entry| u64::from_le_bytes(*entry));

    let mut encoder = Encoder { baseline, index, bits, cursor: 0, run: 0 };
    let mut rest = state;
    // A CRC changes with anything before it, and the reader can work it out.
    while let Some((prefixed, len)) = sealed_section(rest) {
        encoder.encode(&rest[..len - CRC_BYTES]);
        encoder.write_op(Op::Crc);
        encoder.bits.flag(prefixed);
        encoder.cursor = baseline.len().min(encoder.cursor + CRC_BYTES);
        rest = &rest[len..];
    }
    encoder.encode(rest);
    if encoder.run > 0 {
        encoder.bits.count(encoder.run);
    }
}

/// If `bytes` start with a section that ends in its CRC: whether its length comes first, and where it ends.
fn sealed_section(bytes: &[u8]) -> Option<(bool, usize)> {
    match envelope::split_section(bytes) {
        Some((section, _)) if envelope::is_sealed(section) => Some((true, LENGTH_BYTES + section.len())),
        _ => envelope::is_sealed(bytes).then_some((false, bytes.len())),
    }
}

impl Encoder<'_, '_> {
    fn write_op(&mut self, op: Op) {
        self.bits.count(core::mem::take(&mut self.run));
        op.write(self.bits);
    }

    fn encode(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let new = Token::at(bytes, 0);
            if Token::at(self.baseline, self.cursor) != new {
                self.realign(bytes);
            }
            let old = Token::at(self.baseline, self.cursor);
            if old == new {
                self.run += 1;
            } else {
                self.change(old, new);
            }
            self.cursor += old.len;
            bytes = &bytes[new.len..];
        }
    }

    /// Writes the cheapest instruction that turns `old` into `new`.
    fn change(&mut self, old: Token, new: Token) {
        let (mut adjusted, mut replaced) = (BitWriter::new(&mut []), BitWriter::new(&mut []));
        token::write_difference(&mut adjusted, old.value, new.value);
        replaced.sized(new.value);
        if new.is_raw_byte() {
            self.write_op(Op::RawByte);
            self.bits.put(new.value, 7);
        } else if adjusted.bits() <= replaced.bits() + 1 {
            self.write_op(Op::Adjust);
            token::write_difference(self.bits, old.value, new.value);
        } else {
            self.write_op(Op::Replace);
            self.bits.sized(new.value);
        }
    }

    /// Moves to where the baseline is most like the start of `bytes`, if that is worth a seek.
    fn realign(&mut self, bytes: &[u8]) {
        let wanted = entry(bytes, 0, self.cursor);
        let middle = self.index.partition_point(|entry| u64::from_le_bytes(*entry) < wanted);
        let neighbours = &self.index[middle.saturating_sub(NEIGHBOURS)..self.index.len().min(middle + NEIGHBOURS)];
        let best = (neighbours.iter().map(|entry| u64::from_le_bytes(*entry)))
            .filter(|entry| entry >> 32 == wanted >> 32)
            .map(|entry| entry as u32 as usize)
            .map(|offset| (self.cost(bytes, offset), offset.abs_diff(self.cursor), offset))
            .min();
        if let Some((cost, _, offset)) = best
            && cost + SEEK_BITS < self.cost(bytes, self.cursor)
        {
            self.write_op(Op::Seek);
            self.bits.sized(zigzag(offset as i64 - self.cursor as i64));
            self.cursor = offset;
        }
    }

    /// Roughly the bits that the start of `bytes` would take against the baseline at `offset`.
    fn cost(&self, mut bytes: &[u8], mut offset: usize) -> u32 {
        let field = |_| {
            let (old, new) = (Token::at(self.baseline, offset), Token::at(bytes, 0));
            (offset, bytes) = (offset + old.len, &bytes[new.len..]);
            token::rough_cost(old, new)
        };
        (0..WINDOW_FIELDS).map(field).sum()
    }
}
