//! Finds a short script from a baseline to a state.
//!
//! The two are walked side by side. When an element has come or gone in a list, the walk is out of step. So at each
//! field that differs, an index says where else the baseline has the next three fields, which at the start of an
//! element are its id, and the walk moves there if what follows is cheaper to describe.

use xxhash_rust::xxh3::xxh3_64;

use super::Op;
use super::token::{self, Token};
use crate::snapshot::bits::{BitWriter, zigzag};
use crate::snapshot::envelope::{self, CRC_BYTES, LENGTH_BYTES};

/// The hash of the fields at a place in the baseline, above that place. It is bytes so that any scratch can hold it.
pub(super) type Entry = [u8; 8];

const KEY_FIELDS: usize = 3;
/// Places are compared over this many fields, which is about one element.
const WINDOW_FIELDS: usize = 24;
/// Of the places with the same key, this many are tried on each side of the walk.
const NEIGHBOURS: usize = 2;
/// A seek must save this much, since it costs bits and so may the way back.
const SEEK_BITS: u32 = 28;

fn entry(bytes: &[u8], start: usize, place: usize) -> u64 {
    let end = (0..KEY_FIELDS).fold(start, |end, _| end + Token::at(bytes, end).len);
    xxh3_64(&bytes[start..end]) << 32 | place as u64
}

struct Walk<'a, 'b> {
    baseline: &'a [u8],
    /// Sorted.
    index: &'a [Entry],
    bits: &'a mut BitWriter<'b>,
    /// Its place in the baseline, which may be the end.
    cursor: usize,
    /// Unchanged fields that are not yet written.
    run: u64,
}

pub(super) fn write_script(baseline: &[u8], state: &[u8], index: &mut [Entry], bits: &mut BitWriter) {
    for (slot, start) in index.iter_mut().zip(token::starts(baseline)) {
        *slot = entry(baseline, start, start).to_le_bytes();
    }
    index.sort_unstable_by_key(|entry| u64::from_le_bytes(*entry));

    let mut walk = Walk { baseline, index, bits, cursor: 0, run: 0 };
    let mut rest = state;
    // A CRC changes with anything before it, and the reader can work it out.
    while let Some((prefixed, len)) = sealed_section(rest) {
        walk.describe(&rest[..len - CRC_BYTES]);
        walk.op(Op::Seal);
        walk.bits.flag(prefixed);
        walk.cursor = baseline.len().min(walk.cursor + CRC_BYTES);
        rest = &rest[len..];
    }
    walk.describe(rest);
    if walk.run > 0 {
        walk.bits.count(walk.run);
    }
}

/// If `bytes` start with a section that ends in its CRC: whether its length comes first, and where it ends.
fn sealed_section(bytes: &[u8]) -> Option<(bool, usize)> {
    match envelope::split_section(bytes) {
        Some((section, _)) if envelope::is_sealed(section) => Some((true, LENGTH_BYTES + section.len())),
        _ => envelope::is_sealed(bytes).then_some((false, bytes.len())),
    }
}

impl Walk<'_, '_> {
    fn op(&mut self, op: Op) {
        self.bits.count(core::mem::take(&mut self.run));
        op.write(self.bits);
    }

    fn describe(&mut self, mut bytes: &[u8]) {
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

    fn change(&mut self, old: Token, new: Token) {
        let (mut adjusted, mut replaced) = (BitWriter::new(&mut []), BitWriter::new(&mut []));
        token::write_difference(&mut adjusted, old.value, new.value);
        replaced.sized(new.value);
        if new.is_stray() {
            self.op(Op::Stray);
            self.bits.put(new.value, 7);
        } else if adjusted.bits() <= replaced.bits() + 1 {
            self.op(Op::Adjust);
            token::write_difference(self.bits, old.value, new.value);
        } else {
            self.op(Op::Replace);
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
            .map(|place| (self.cost(bytes, place), place.abs_diff(self.cursor), place))
            .min();
        if let Some((cost, _, place)) = best
            && cost + SEEK_BITS < self.cost(bytes, self.cursor)
        {
            self.op(Op::Seek);
            self.bits.sized(zigzag(place as i64 - self.cursor as i64));
            self.cursor = place;
        }
    }

    fn cost(&self, mut bytes: &[u8], mut place: usize) -> u32 {
        let field = |_| {
            let (old, new) = (Token::at(self.baseline, place), Token::at(bytes, 0));
            (place, bytes) = (place + old.len, &bytes[new.len..]);
            token::rough_cost(old, new)
        };
        (0..WINDOW_FIELDS).map(field).sum()
    }
}
