//! Splits any bytes into fields, and codes the difference between two numbers.

use crate::Error;
use crate::snapshot::bits::{BitReader, BitWriter, bit_length, unzigzag, zigzag};

const MAX_VARINT_BYTES: usize = 10;
/// Solver values are widened by shifting, so their differences end in zeros. This many are worth counting.
const MIN_ZEROS: u32 = 6;

/// A field: a varint in its shortest form, or else one raw byte. Past the end of the bytes, its length is zero.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Token {
    pub(super) value: u64,
    pub(super) len: usize,
}

impl Token {
    #[inline]
    pub(super) fn at(bytes: &[u8], start: usize) -> Self {
        let (rest, mut value) = (bytes.get(start..).unwrap_or_default(), 0);
        for (index, &byte) in rest.iter().take(MAX_VARINT_BYTES).enumerate() {
            value |= u64::from(byte & 0x7F) << (7 * index);
            if byte < 0x80 {
                if index > 0 && (byte == 0 || (index == MAX_VARINT_BYTES - 1 && byte > 1)) {
                    break;
                }
                return Self { value, len: index + 1 };
            }
        }
        rest.first().map_or(Self { value: 0, len: 0 }, |&byte| Self { value: byte.into(), len: 1 })
    }

    pub(super) fn is_raw_byte(self) -> bool {
        self.len == 1 && self.value >= 0x80
    }
}

/// Where each field starts.
pub(super) fn starts(bytes: &[u8]) -> impl Iterator<Item = usize> {
    core::iter::successors(Some(0), |&start| Some(start + Token::at(bytes, start).len))
        .take_while(|&start| start < bytes.len())
}

/// Writes `new - old`, wrapping, with its trailing zeros factored out if there are enough.
pub(super) fn write_difference(bits: &mut BitWriter, old: u64, new: u64) {
    let difference = new.wrapping_sub(old) as i64;
    let zeros = difference.trailing_zeros().min(MIN_ZEROS + 31);
    if bits.flag(zeros >= MIN_ZEROS) {
        bits.put((zeros - MIN_ZEROS).into(), 5);
        bits.sized(zigzag(difference >> zeros));
    } else {
        bits.sized(zigzag(difference));
    }
}

pub(super) fn read_difference(bits: &mut BitReader, old: u64) -> Result<u64, Error> {
    let zeros = if bits.flag()? { bits.take(5)? as u32 + MIN_ZEROS } else { 0 };
    Ok(old.wrapping_add((unzigzag(bits.sized()?) as u64) << zeros))
}

/// Roughly the bits that it takes to turn one field into another.
pub(super) fn rough_cost(old: Token, new: Token) -> u32 {
    const FRAMING_BITS: u32 = 9;
    if old == new { 0 } else { FRAMING_BITS + bit_length(new.value.min(new.value.abs_diff(old.value))) }
}
