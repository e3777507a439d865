//! Keyed hashes, and the random numbers that are made of them.

use ring::hmac;

pub(super) struct Key(hmac::Key);

impl Key {
    pub(super) fn new(bytes: [u8; 32]) -> Self {
        Self(hmac::Key::new(hmac::HMAC_SHA256, &bytes))
    }

    /// The first `N` bytes, at most 32, of the HMAC-SHA256 of the parts end to end.
    pub(super) fn hash<const N: usize>(&self, parts: &[&[u8]]) -> [u8; N] {
        let mut context = hmac::Context::with_key(&self.0);
        parts.iter().for_each(|part| context.update(part));
        *context.sign().as_ref().first_chunk().expect("a hash has 32 bytes")
    }
}

/// The keyed hashes of a counter. Whoever lacks the seed cannot predict them.
pub(super) struct Random {
    key: Key,
    counter: u64,
}

impl Random {
    pub(super) fn new(seed: [u8; 32]) -> Self {
        Self { key: Key::new(seed), counter: 0 }
    }

    pub(super) fn bytes<const N: usize>(&mut self) -> [u8; N] {
        self.counter += 1;
        self.key.hash(&[&self.counter.to_le_bytes()])
    }
}
