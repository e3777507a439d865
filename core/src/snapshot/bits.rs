//! Strings of bits, least significant first, and the variable-length codes that deltas and the viewer stream share.

use crate::Error;

/// The number of bits up to and including the highest one that is set.
pub(crate) const fn bit_length(value: u64) -> u32 {
    u64::BITS - value.leading_zeros()
}

/// A number whose lowest `count` bits are set, for `count` up to 64.
pub(crate) const fn ones(count: u32) -> u64 {
    ((1u128 << count) - 1) as u64
}

/// Maps 0, -1, 1, -2... to 0, 1, 2, 3...
pub(crate) const fn zigzag(value: i64) -> u64 {
    (value << 1 ^ value >> 63) as u64
}

pub(crate) const fn unzigzag(value: u64) -> i64 {
    (value >> 1) as i64 ^ -((value & 1) as i64)
}

/// Lengths below this take the short form of [`BitWriter::sized`].
const SHORT_LENGTHS: u32 = 8;

/// Writes as much as fits, and counts all of it. With no buffer, it measures.
pub(crate) struct BitWriter<'a> {
    out: &'a mut [u8],
    bits: u64,
}

impl<'a> BitWriter<'a> {
    pub(crate) fn new(out: &'a mut [u8]) -> Self {
        Self { out, bits: 0 }
    }

    pub(crate) fn bits(&self) -> u64 {
        self.bits
    }

    /// The bytes that all writes so far need. The last is padded with zeros.
    pub(crate) fn bytes(&self) -> usize {
        self.bits.div_ceil(8).try_into().unwrap_or(usize::MAX)
    }

    pub(crate) fn fits(&self) -> bool {
        self.bytes() <= self.out.len()
    }

    /// Writes the lowest `count` bits of `value`.
    pub(crate) fn put(&mut self, value: u64, count: u32) {
        debug_assert!(count <= u64::BITS);
        let (first, used) = ((self.bits / 8) as usize, (self.bits % 8) as u32);
        self.bits += u64::from(count);
        let end = self.bytes().min(self.out.len());
        if let Some(room @ [_, ..]) = self.out.get_mut(first..end) {
            let word = u128::from(u64::from(room[0]) & ones(used)) | u128::from(value & ones(count)) << used;
            room.iter_mut().zip(word.to_le_bytes()).for_each(|(byte, new)| *byte = new);
        }
    }

    /// Writes one bit, and returns it so that the caller can branch on it.
    pub(crate) fn flag(&mut self, set: bool) -> bool {
        self.put(set.into(), 1);
        set
    }

    /// The Elias gamma code of `value + 1`, for a value that is usually tiny. Zero takes one bit.
    pub(crate) fn count(&mut self, value: u64) {
        debug_assert!(value < (1 << 63) - 1, "the reader takes at most 62 zeros");
        let zeros = bit_length(value + 1) - 1;
        self.put(1 << zeros, zeros + 1);
        self.put(value + 1, zeros);
    }

    /// A length, then the bits below the highest: for a value of any size.
    pub(crate) fn sized(&mut self, value: u64) {
        let length = bit_length(value);
        if self.flag(length >= SHORT_LENGTHS) {
            self.put((length - SHORT_LENGTHS).into(), 6);
        } else {
            self.put(length.into(), 3);
        }
        self.put(value, length.saturating_sub(1));
    }
}

/// Reads what [`BitWriter`] wrote, method for method. The bytes are untrusted, so running out is an error.
#[derive(Clone)]
pub(crate) struct BitReader<'a> {
    bytes: &'a [u8],
    bits: u64,
}

const TOO_LONG: Error = Error::Damaged("a number is too long");

impl<'a> BitReader<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, bits: 0 }
    }

    pub(crate) fn take(&mut self, count: u32) -> Result<u64, Error> {
        debug_assert!(count <= u64::BITS);
        let (start, end) = (self.bits, self.bits + u64::from(count));
        let bytes = self.bytes.get((start / 8) as usize..end.div_ceil(8) as usize);
        let bytes = bytes.ok_or(Error::Damaged("they are cut short"))?;
        self.bits = end;
        let word = bytes.iter().rev().fold(0, |word, &byte| word << 8 | u128::from(byte));
        Ok((word >> (start % 8)) as u64 & ones(count))
    }

    pub(crate) fn flag(&mut self) -> Result<bool, Error> {
        Ok(self.take(1)? == 1)
    }

    pub(crate) fn count(&mut self) -> Result<u64, Error> {
        for zeros in 0..u64::BITS - 1 {
            if self.flag()? {
                return Ok((1 << zeros | self.take(zeros)?) - 1);
            }
        }
        Err(TOO_LONG)
    }

    pub(crate) fn sized(&mut self) -> Result<u64, Error> {
        let length = if self.flag()? { self.take(6)? as u32 + SHORT_LENGTHS } else { self.take(3)? as u32 };
        match length {
            0 => Ok(0),
            1..=u64::BITS => Ok(1 << (length - 1) | self.take(length - 1)?),
            _ => Err(TOO_LONG),
        }
    }

    /// Refuses unless only zeros are left, and no more of them than fill a byte or bring the whole to `least` bytes.
    pub(crate) fn finish(mut self, least: usize) -> Result<(), Error> {
        let padding = self.take((self.bits.wrapping_neg() % 8) as u32)?;
        let read = (self.bits / 8) as usize;
        if padding != 0 || self.bytes.len() != read.max(least) || self.bytes[read..].iter().any(|&byte| byte != 0) {
            return Err(Error::Damaged("something follows their end"));
        }
        Ok(())
    }
}
