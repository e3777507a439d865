//! A match's setup as bytes, for lobbies, servers and replays. Only for Tickback's own crates.

use alloc::vec::Vec;

use serde::{Serialize, de::DeserializeOwned};

use super::SimError;
use crate::codec::{self, Cause, stack};

/// Encodes a setup. Equal setups give equal bytes.
#[doc(hidden)]
pub fn encode_setup(setup: &impl Serialize) -> Result<Vec<u8>, SimError> {
    let mut bytes = alloc::vec![0; codec::write("setup", setup, &mut [])?];
    codec::write("setup", setup, &mut bytes)?;
    Ok(bytes)
}

/// Decodes a setup from another machine or a file. It gives `None` if the bytes are not those of a `Setup`, and an error
/// if they pass a limit or no bytes could be read as one.
#[doc(hidden)]
pub fn decode_setup<Setup: DeserializeOwned>(bytes: &[u8]) -> Result<Option<Setup>, SimError> {
    let mut setup = None;
    match stack::for_decoding::<Setup, _>(|stack| codec::read("setup", bytes, stack).map(|read| setup = Some(read))) {
        Err(error) if !matches!(error.cause(), Cause::Malformed | Cause::Rejected) => Err(error.into()),
        _ => Ok(setup),
    }
}
