//! The keyed tag that ends each datagram: SipHash-2-4 of both ends' nonces and the body.

use std::fmt;
use std::hash::Hasher;

use siphasher::{sip::SipHasher24, sip128};

use super::{MAX_DATAGRAM_BYTES, Nonce};

pub(super) const TAG_BYTES: usize = 8;

/// The secret that the machines of a match share, or [two of them](crate::Session::set_peer_key). Datagrams that were
/// not made with it are dropped.
///
/// Between peers it authenticates, and does not encrypt. For a server it is the password. The default key is public,
/// so it stops only accidents.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Key([u8; 16]);

impl Key {
    /// A key from 16 random bytes, which the game's lobby hands to each machine.
    pub const fn new(bytes: [u8; 16]) -> Self {
        Self(bytes)
    }

    /// A key from text that the players share, less any white space around it. Someone who sees a datagram can try
    /// guesses quickly, so it should be long.
    pub fn from_phrase(phrase: &str) -> Self {
        Self(sip128::SipHasher24::new().hash(phrase.trim().as_bytes()).as_bytes())
    }

    /// A short number that a lobby can compare, to tell a player that their key is wrong. It proves nothing.
    pub fn fingerprint(&self) -> u16 {
        self.tag(None, b"fingerprint") as u16
    }

    /// The key as Noise takes one.
    pub(super) fn widened(&self) -> [u8; 32] {
        std::array::from_fn(|index| self.0.get(index).copied().unwrap_or(0))
    }

    /// `nonces` are the sender's and the receiver's. A hello has none.
    pub(super) fn tag(&self, nonces: Option<[Nonce; 2]>, body: &[u8]) -> u64 {
        let mut hasher = SipHasher24::new_with_key(&self.0);
        hasher.write(&[u8::from(nonces.is_some())]);
        nonces.iter().flatten().for_each(|nonce| hasher.write(nonce));
        hasher.write(body);
        hasher.finish()
    }

    pub(super) fn seal(&self, nonces: Option<[Nonce; 2]>, mut body: Vec<u8>) -> Vec<u8> {
        body.extend(self.tag(nonces, &body).to_le_bytes());
        body
    }

    pub(super) fn open<'a>(&self, nonces: Option<[Nonce; 2]>, datagram: &'a [u8]) -> Option<&'a [u8]> {
        let (body, tag) = datagram.split_last_chunk::<TAG_BYTES>().filter(|_| datagram.len() <= MAX_DATAGRAM_BYTES)?;
        // One comparison of whole words takes the same time wherever they differ.
        (self.tag(nonces, body) == u64::from_le_bytes(*tag)).then_some(body)
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Key(..)")
    }
}
