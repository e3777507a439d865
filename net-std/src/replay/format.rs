//! The bytes of a replay file. docs/replays.md describes them for other readers.

use serde::{Deserialize, Serialize};

use super::{Header, ReplayError};
use crate::CRC;

pub(super) const MAGIC: [u8; 4] = *b"TBKR";
/// The version of the file layout that this release writes, and the latest that it reads.
pub const FORMAT_VERSION: u16 = 2;
/// The largest replay that is written or read.
pub const MAX_FILE_BYTES: usize = 256 << 20;
/// The largest chunk.
pub(super) const MAX_CHUNK_BYTES: usize = 64 << 20;

#[derive(Serialize, Deserialize)]
pub(super) enum Chunk<'a> {
    Header(#[serde(with = "StoredHeader")] Header),
    Inputs {
        first: u32,
        packed: &'a [u8],
    },
    Checksum {
        frame: u32,
        #[serde(with = "postcard::fixint::le")]
        checksum: u64,
    },
    Keyframe {
        frame: u32,
        state: &'a [u8],
    },
    End,
    /// Another machine's side of a desync: the chunks of a replay, without its header and end.
    Rival(&'a [u8]),
    /// The machine took another's state. The next chunk is its keyframe, and the frames from `from` up to that one
    /// were missed or played apart.
    Rejoin {
        from: u32,
    },
    /// A tick failed or panicked. These are the inputs from `first` to that tick's, and those from `confirmed` on were
    /// not final. It is void if the match went on. New in version 2.
    Crash {
        first: u32,
        confirmed: u32,
        packed: &'a [u8],
    },
}

/// A [`Header`] as it is stored, which is no part of that type's API.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Header")]
struct StoredHeader {
    game: String,
    build: String,
    revision: u32,
    asset_hash: u64,
    setup: Vec<u8>,
    seed: u64,
    tick_rate: u32,
    seats: usize,
    input_bytes: usize,
    command_bytes: usize,
    notes: String,
}

/// Why the bytes at some offset are not a chunk.
pub(super) enum Flaw {
    Cut,
    Damaged,
}

impl<'a> Chunk<'a> {
    /// Appends the length, the postcard body and the CRC of both.
    pub(super) fn write(&self, out: &mut Vec<u8>) -> Result<(), ReplayError> {
        let body = postcard::to_allocvec(self).ok().filter(|body| body.len() <= MAX_CHUNK_BYTES);
        let body = body.ok_or(ReplayError::TooLarge {
            what: "a header, a keyframe or a crash's inputs",
            limit: MAX_CHUNK_BYTES,
        })?;
        let start = out.len();
        out.extend((body.len() as u32).to_le_bytes());
        out.extend(body);
        out.extend(CRC.checksum(&out[start..]).to_le_bytes());
        Ok(())
    }

    /// Returns the first chunk and the bytes after it.
    pub(super) fn read(bytes: &'a [u8]) -> Result<(Self, &'a [u8]), Flaw> {
        let len = u32::from_le_bytes(*bytes.first_chunk().ok_or(Flaw::Cut)?) as usize;
        if len > MAX_CHUNK_BYTES {
            return Err(Flaw::Damaged);
        }
        let (covered, rest) = bytes.split_at_checked(size_of::<u32>() + len).ok_or(Flaw::Cut)?;
        let (crc, rest) = rest.split_first_chunk().ok_or(Flaw::Cut)?;
        if CRC.checksum(covered) != u32::from_le_bytes(*crc) {
            return Err(Flaw::Damaged);
        }
        Ok((postcard::from_bytes(&covered[size_of::<u32>()..]).map_err(|_| Flaw::Damaged)?, rest))
    }
}
