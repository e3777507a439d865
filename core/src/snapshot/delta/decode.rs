//! Applies an edit script. Every instruction consumes bits and every copied field fills a byte, so the work is bounded.

use super::Op;
use super::token::{self, Token};
use crate::Error;
use crate::snapshot::bits::{BitReader, unzigzag};
use crate::snapshot::envelope::{self, CRC_BYTES, LENGTH_BYTES};

const OUTSIDE: Error = Error::Damaged("a delta reaches outside its baseline or its state");

struct Decoder<'a> {
    baseline: &'a [u8],
    cursor: usize,
    out: &'a mut [u8],
    written: usize,
    /// Where in `out` the last CRC ended, and so where the next section starts.
    sealed: usize,
}

/// Fills all of `out`.
pub(super) fn apply_script(baseline: &[u8], bits: &mut BitReader, out: &mut [u8]) -> Result<(), Error> {
    let mut decoder = Decoder { baseline, cursor: 0, out, written: 0, sealed: 0 };
    while decoder.written < decoder.out.len() {
        decoder.copy(bits.count()?)?;
        if decoder.written < decoder.out.len() {
            decoder.apply_op(bits)?;
        }
    }
    Ok(())
}

impl Decoder<'_> {
    fn push(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.out[self.written..].get_mut(..bytes.len()).ok_or(OUTSIDE)?.copy_from_slice(bytes);
        self.written += bytes.len();
        Ok(())
    }

    fn push_varint(&mut self, value: u64) -> Result<(), Error> {
        self.written += postcard::to_slice(&value, &mut self.out[self.written..]).map_err(|_| OUTSIDE)?.len();
        Ok(())
    }

    fn copy(&mut self, fields: u64) -> Result<(), Error> {
        let start = self.cursor;
        for _ in 0..fields {
            self.cursor += Some(Token::at(self.baseline, self.cursor).len).filter(|&len| len > 0).ok_or(OUTSIDE)?;
        }
        self.push(&self.baseline[start..self.cursor])
    }

    fn apply_op(&mut self, bits: &mut BitReader) -> Result<(), Error> {
        let old = Token::at(self.baseline, self.cursor);
        let mut next = self.cursor + old.len;
        match Op::read(bits)? {
            Op::Adjust => self.push_varint(token::read_difference(bits, old.value)?)?,
            Op::Replace => self.push_varint(bits.sized()?)?,
            Op::RawByte => self.push(&[0x80 | bits.take(7)? as u8])?,
            Op::Seek => {
                let offset = usize::try_from((self.cursor as i64).saturating_add(unzigzag(bits.sized()?)));
                next = offset.ok().filter(|&offset| offset < self.baseline.len()).ok_or(OUTSIDE)?;
            }
            Op::Crc => {
                let start = self.sealed + if bits.flag()? { LENGTH_BYTES } else { 0 };
                self.push(&envelope::crc(self.out.get(start..self.written).ok_or(OUTSIDE)?))?;
                (self.sealed, next) = (self.written, self.baseline.len().min(self.cursor + CRC_BYTES));
            }
        }
        self.cursor = next;
        Ok(())
    }
}
