//! All of a match's state but the world, and its section of the portable bytes.

use super::{Boxed, Game, SimError};
use crate::codec::{self, Cause, FieldError, stack};
use crate::snapshot::envelope::{self, CRC_BYTES, Format, HEADER_BYTES, LENGTH_BYTES};
use crate::{Error, Rng};

/// Portable bytes are the length of the game's section, that section, and then the world's bytes. The state's
/// fingerprint is there from version 2 on.
const FORMAT: Format = Format { magic: *b"TBKG", version: 2 };
/// The start of the path of each field of the game's state, as in a [`Difference`](crate::Difference).
pub(super) const ROOT: &str = "game";

#[derive(Clone)]
pub(super) struct State<G> {
    pub(super) frame: u32,
    pub(super) finished: bool,
    pub(super) rng: Rng,
    pub(super) game: Boxed<G>,
}

/// Whether bytes are decoded again before they are handed out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verify {
    ReadBack,
    /// For bytes that are only compared with others.
    Skip,
}

impl<G: Game> State<G> {
    pub(super) fn copy_from(&mut self, other: &Self) {
        (self.frame, self.finished) = (other.frame, other.finished);
        self.rng.clone_from(&other.rng);
        self.game.copy_from(&other.game);
    }

    pub(super) fn checksum(&self, world: u64) -> u64 {
        codec::checksum(&(world, self.frame, self.finished, &self.rng), &*self.game)
    }

    pub(super) fn write_bytes(
        &self,
        out: &mut [u8],
        verify: Verify,
        write_world: impl FnOnce(&mut [u8]) -> Result<usize, Error>,
    ) -> Result<usize, SimError> {
        let (game, available) = (&*self.game, out.len());
        let head = (G::NAME, G::STATE_VERSION, codec::fingerprint(ROOT, game)?, self.frame, self.finished, &self.rng);
        let head_start = LENGTH_BYTES + HEADER_BYTES;
        let game_start = head_start + codec::write("", &head, out.get_mut(head_start..).unwrap_or_default())?;
        let game_end = game_start + codec::write(ROOT, game, out.get_mut(game_start..).unwrap_or_default())?;
        let end = game_end + CRC_BYTES;
        SimError::check_range("bytes in the game's state", end, 0..=u32::MAX as usize)?;
        // A world's bytes are never empty, so if they fit then so does all before them.
        let world = write_world(out.get_mut(end..).unwrap_or_default()).map_err(|error| match error {
            Error::TooSmall { what, needed, .. } => Error::TooSmall { what, needed: end + needed, available },
            other => other,
        })?;
        if verify == Verify::ReadBack {
            codec::check_bytes(ROOT, game, &out[game_start..game_end])?;
        }
        out[..LENGTH_BYTES].copy_from_slice(&((end - LENGTH_BYTES) as u32).to_le_bytes());
        envelope::seal_in_place(FORMAT, &mut out[LENGTH_BYTES..end]);
        Ok(end + world)
    }

    /// Takes the state in `bytes`, if it is sound and `load_world` accepts the rest.
    pub(super) fn load_bytes(
        &mut self,
        bytes: &[u8],
        load_world: impl FnOnce(&[u8]) -> Result<(), Error>,
    ) -> Result<(), SimError> {
        let (section, world) =
            envelope::split_section(bytes).ok_or(Error::Damaged("they are cut short, or are not a game's state"))?;
        let mut body = envelope::open(FORMAT, section)?.body;
        let (name, found): (&str, u32) = take::<G, _>(&mut body)?;
        if name != G::NAME {
            return Err(SimError::OtherGame { expected: G::NAME });
        }
        if found != G::STATE_VERSION {
            return Err(SimError::OtherStateVersion { found, expected: G::STATE_VERSION });
        }
        let fingerprint = if envelope::version(section) >= 2 { Some(take::<G, u32>(&mut body)?) } else { None };
        let (frame, finished, rng) = take::<G, _>(&mut body)?;
        stack::for_decoding::<G, _>(|stack| {
            let game: G = codec::read(ROOT, body, stack).map_err(unreadable::<G>)?;
            if let Some(fingerprint) = fingerprint
                && fingerprint != codec::fingerprint(ROOT, &game)?
            {
                return Err(SimError::OtherStateShape { version: found });
            }
            load_world(world)?;
            (self.frame, self.finished, self.rng) = (frame, finished, rng);
            *self.game = game;
            Ok(())
        })
    }
}

/// Reads one of the engine's own values.
fn take<'a, G: Game, T: serde::Deserialize<'a>>(bytes: &mut &'a [u8]) -> Result<T, SimError> {
    let (value, rest) = postcard::take_from_bytes(bytes).map_err(|_| SimError::OtherGame { expected: G::NAME })?;
    *bytes = rest;
    Ok(value)
}

/// Bytes that do not parse as a `G` are taken to be another game's. Other causes are faults of the type itself.
fn unreadable<G: Game>(error: FieldError) -> SimError {
    match error.cause() {
        Cause::Malformed | Cause::Rejected => SimError::OtherGame { expected: G::NAME },
        _ => error.into(),
    }
}
