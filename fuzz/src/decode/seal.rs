//! Takes the documented formats apart, and puts them together again with valid CRCs and lengths.

use arbitrary::Arbitrary;
use crc::{CRC_32_ISCSI, CRC_32_ISO_HDLC, Crc};

use super::edit::Edits;

static STATE_CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);
static CHUNK_CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISCSI);
/// The magic and the format version.
const REPLAY_START: usize = 6;
const CHECKSUM: u8 = 2;
const KEYFRAME: u8 = 3;
const CRASH: u8 = 7;

pub(super) fn seal(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(STATE_CRC.checksum(&bytes).to_le_bytes());
    bytes
}

/// Edits a world's bytes, or a game's section.
pub(super) fn forge_sealed(bytes: &[u8], edits: &Edits) -> Vec<u8> {
    seal(edits.apply(&bytes[..bytes.len().saturating_sub(4)]))
}

fn with_length(body: &[u8]) -> Vec<u8> {
    [&(body.len() as u32).to_le_bytes(), body].concat()
}

fn split_length(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (len, rest) = bytes.split_first_chunk()?;
    rest.split_at_checked(u32::from_le_bytes(*len) as usize)
}

#[derive(Arbitrary, Debug)]
pub(super) struct StateEdits {
    game: Edits,
    world: Edits,
}

impl StateEdits {
    pub(super) fn apply(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        let (game, world) = split_length(bytes)?;
        Some([with_length(&forge_sealed(game, &self.game)), forge_sealed(world, &self.world)].concat())
    }
}

#[derive(Arbitrary, Debug)]
pub(super) enum ChunkEdit {
    Body(Edits),
    Keyframe(StateEdits),
    Remove,
    CopyFrom(u8),
    /// Inserts a crash that starts at the latest checksum, which is mostly where the inputs have stopped. Its rows
    /// are edits of four unchanged ones.
    Crash {
        unwritten: u8,
        rows: Edits,
    },
}

pub(super) fn forge_replay(file: &[u8], edits: &[(u8, ChunkEdit)]) -> Vec<u8> {
    let (start, mut rest) = file.split_at(REPLAY_START);
    let mut chunks = Vec::new();
    while let Some((body, after)) = split_length(rest) {
        chunks.push(body.to_vec());
        rest = &after[4..];
    }
    for (at, edit) in edits {
        let at = usize::from(*at) % chunks.len();
        match edit {
            ChunkEdit::Body(edits) => chunks[at] = edits.apply(&chunks[at]),
            ChunkEdit::Keyframe(edits) => {
                chunks[at..].iter_mut().find_map(|chunk| forge_keyframe(chunk, edits).map(|forged| *chunk = forged));
            }
            ChunkEdit::Crash { unwritten, rows } => {
                let frame_of = |chunk: &Vec<u8>| postcard::from_bytes::<(u8, u32)>(chunk).ok();
                let checksum = chunks[..at].iter().filter_map(frame_of).rfind(|&(kind, _)| kind == CHECKSUM);
                let first = checksum.map_or(0, |(_, frame)| frame);
                let crash = (CRASH, first, first.wrapping_add((unwritten % 4).into()), rows.apply(&[4, 0, 0, 0, 0]));
                chunks.insert(at, postcard::to_allocvec(&crash).unwrap());
            }
            ChunkEdit::Remove => drop(chunks.remove(at)),
            ChunkEdit::CopyFrom(other) => chunks.insert(at, chunks[usize::from(*other) % chunks.len()].clone()),
        }
    }
    join_chunks(start, &chunks)
}

/// A file of these bodies, each with its length and CRC.
pub(super) fn join_chunks(start: &[u8], chunks: &[Vec<u8>]) -> Vec<u8> {
    chunks.iter().map(|body| with_length(body)).fold(start.to_vec(), |mut file, chunk| {
        file.extend(chunk.iter().chain(&CHUNK_CRC.checksum(&chunk).to_le_bytes()));
        file
    })
}

fn forge_keyframe(chunk: &[u8], edits: &StateEdits) -> Option<Vec<u8>> {
    let (KEYFRAME, frame, state) = postcard::from_bytes::<(u8, u32, &[u8])>(chunk).ok()? else { return None };
    postcard::to_allocvec(&(KEYFRAME, frame, edits.apply(state)?)).ok()
}
