//! Portable bytes as a difference from earlier ones.
//!
//! Nearly every field of a postcard encoding is a varint, so `token` can split the bytes into fields with no knowledge
//! of their types, and whatever a world or a game serialises is covered. A delta is an edit script over the baseline's
//! fields, which alternates a run of unchanged fields with one [`Op`]. `encode` finds a short script, and `decode`
//! applies it.

mod decode;
mod encode;
mod token;

#[cfg(feature = "alloc")]
use alloc::{vec, vec::Vec};

use xxhash_rust::xxh3::xxh3_64;

use super::bits::{BitReader, BitWriter, unzigzag, zigzag};
use crate::Error;

/// The first byte of a delta: one that holds a script, and one that holds the state as it is. `0xD2` to `0xDF`
/// are kept for format versions 2 to 15.
const SCRIPT: u8 = 0xD1;
const WHOLE: u8 = 0xD0;
const HEADER_BYTES: usize = 13;
const MAX_STATE_BYTES: usize = 1 << 30;
/// A state is at most this much longer than the baseline for each byte of the delta, so that a few bytes from the
/// network cannot ask for much memory or work. A delta that would do better is padded.
const MAX_GROWTH: usize = 256;

/// What a script does after each run of unchanged fields.
#[derive(Clone, Copy)]
enum Op {
    /// Adds to the baseline's field.
    Adjust,
    /// Replaces the field with a new value.
    Replace,
    /// Moves the cursor to another offset in the baseline.
    Seek,
    /// Replaces the field with one byte that starts no valid varint.
    RawByte,
    /// Replaces four bytes with the CRC of the section that ends here.
    Crc,
}

impl Op {
    /// Most common first, since the code is unary.
    const ALL: [Self; 5] = [Self::Adjust, Self::Replace, Self::Seek, Self::RawByte, Self::Crc];

    fn write(self, bits: &mut BitWriter) {
        bits.put(1 << self as u32, self as u32 + 1);
    }

    fn read(bits: &mut BitReader) -> Result<Self, Error> {
        for op in Self::ALL {
            if bits.flag()? {
                return Ok(op);
            }
        }
        Err(Error::Damaged("a delta holds an unknown instruction"))
    }
}

/// Makes and applies exact deltas, with no allocator.
///
/// A *state* and its *baseline* are portable bytes, from a [`World`](crate::World), a [`Snapshot`](crate::Snapshot), a
/// [`Simulation`](crate::Simulation) or a [`SavedState`](crate::SavedState), of up to 1 GiB. Any other bytes work too.
#[derive(Debug)]
#[non_exhaustive]
pub struct Delta;

impl Delta {
    /// The scratch that [`write`](Self::write) needs: eight bytes for each field of the baseline.
    pub fn scratch_bytes(baseline: &[u8]) -> usize {
        token::starts(baseline).count().saturating_mul(size_of::<encode::Entry>())
    }

    /// Writes `state` as a difference from `baseline`, and returns its length, which is at most 13 bytes more than the
    /// state's. The same two always give the same delta.
    pub fn write(baseline: &[u8], state: &[u8], scratch: &mut [u8], out: &mut [u8]) -> Result<usize, Error> {
        if baseline.len().max(state.len()) > MAX_STATE_BYTES {
            return Err(Error::Invalid("a delta's baseline and state may have up to 1 GiB each"));
        }
        let (needed, available) = (Self::scratch_bytes(baseline), scratch.len());
        let scratch =
            scratch.get_mut(..needed).ok_or(Error::TooSmall { what: "the scratch for a delta", needed, available })?;
        let mut bits = BitWriter::new(out.get_mut(HEADER_BYTES..).unwrap_or_default());
        bits.sized(zigzag(state.len() as i64 - baseline.len() as i64));
        encode::write_script(baseline, state, scratch.as_chunks_mut().0, &mut bits);
        let script = bits.bytes();
        let padded = script.max(least_script_bytes(baseline.len(), state.len()));

        let (needed, available) = (HEADER_BYTES + padded.min(state.len()), out.len());
        let out = out.get_mut(..needed).ok_or(Error::TooSmall { what: "the buffer for a delta", needed, available })?;
        let (header, body) = out.split_at_mut(HEADER_BYTES);
        if padded < state.len() {
            header[0] = SCRIPT;
            body[script..].fill(0);
        } else {
            header[0] = WHOLE;
            body.copy_from_slice(state);
        }
        header[1..9].copy_from_slice(&xxh3_64(baseline).to_le_bytes());
        header[9..].copy_from_slice(&state_hash(state));
        Ok(needed)
    }

    /// Writes the state that `delta` was made from, and returns its length. A delta that is damaged or was made against
    /// another baseline is refused, and `out` may then hold anything. Work and memory are bounded by the baseline's
    /// length plus 256 times the delta's.
    pub fn apply(baseline: &[u8], delta: &[u8], out: &mut [u8]) -> Result<usize, Error> {
        let Some((&[form @ (SCRIPT | WHOLE), ref hash @ .., c0, c1, c2, c3], body)) =
            delta.split_first_chunk::<HEADER_BYTES>()
        else {
            return Err(match delta.first() {
                Some(later @ 0xD2..=0xDF) => Error::NewerFormat { found: (later - WHOLE).into(), supported: 1 },
                _ => Error::Damaged("they do not start like a delta"),
            });
        };
        if u64::from_le_bytes(*hash) != xxh3_64(baseline) {
            return Err(Error::WrongBaseline);
        }
        let mut bits = BitReader::new(body);
        let needed = if form == WHOLE { body.len() } else { read_length(&mut bits, baseline.len(), body.len())? };
        let available = out.len();
        let out = out.get_mut(..needed).ok_or(Error::TooSmall { what: "the buffer for a state", needed, available })?;
        if form == WHOLE {
            out.copy_from_slice(body);
        } else {
            decode::apply_script(baseline, &mut bits, out)?;
            bits.finish(least_script_bytes(baseline.len(), needed))?;
        }
        if state_hash(out) != [c0, c1, c2, c3] {
            return Err(Error::Damaged("the delta does not give the state that it was made from"));
        }
        Ok(needed)
    }

    /// As [`write`](Self::write), into a new vector.
    #[cfg(feature = "alloc")]
    pub fn to_vec(baseline: &[u8], state: &[u8]) -> Result<Vec<u8>, Error> {
        let mut out = vec![0; HEADER_BYTES + state.len()];
        let len = Self::write(baseline, state, &mut vec![0; Self::scratch_bytes(baseline)], &mut out)?;
        Ok(out[..len].to_vec())
    }

    /// As [`apply`](Self::apply), into a new vector.
    #[cfg(feature = "alloc")]
    pub fn apply_to_vec(baseline: &[u8], delta: &[u8]) -> Result<Vec<u8>, Error> {
        match Self::apply(baseline, delta, &mut []) {
            Err(Error::TooSmall { needed, .. }) => {
                let mut out = vec![0; needed];
                Self::apply(baseline, delta, &mut out).map(|_| out)
            }
            empty => empty.map(|_| Vec::new()),
        }
    }
}

fn state_hash(state: &[u8]) -> [u8; 4] {
    (xxh3_64(state) as u32).to_le_bytes()
}

fn least_script_bytes(baseline: usize, state: usize) -> usize {
    state.saturating_sub(baseline).div_ceil(MAX_GROWTH)
}

fn read_length(bits: &mut BitReader, baseline: usize, script: usize) -> Result<usize, Error> {
    (usize::try_from((baseline as i64).saturating_add(unzigzag(bits.sized()?))).ok())
        .filter(|&len| len <= MAX_STATE_BYTES && least_script_bytes(baseline, len) <= script)
        .ok_or(Error::Damaged("the delta claims a length that it cannot give"))
}

#[cfg(feature = "alloc")]
impl crate::World<'_> {
    /// The state as a difference from `baseline`, which is earlier portable bytes. See [`Delta`].
    pub fn to_delta(&self, baseline: &[u8]) -> Result<Vec<u8>, Error> {
        Delta::to_vec(baseline, &self.to_bytes())
    }

    /// Replaces the state with the one that gave `delta`, under the checks of [`load_bytes`](Self::load_bytes). A
    /// refused delta leaves the world as it was.
    pub fn load_delta(&mut self, baseline: &[u8], delta: &[u8]) -> Result<(), Error> {
        self.load_bytes(&Delta::apply_to_vec(baseline, delta)?)
    }
}
