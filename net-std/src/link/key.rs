//! The secret that machines share before they connect.

use std::fmt;
use std::hash::Hasher;

use argon2::{Algorithm, Argon2, Block, Params, Version};
use siphasher::sip::SipHasher24;
use unicode_normalization::UnicodeNormalization;

/// Argon2id's cost: 19 MiB and two passes in one lane, the least that OWASP advises. It is spelt out because a phrase
/// must give the same key whatever a later version of the crate takes as its default.
const PHRASE_COST: Params = match Params::new(19 << 10, 2, 1, Some(16)) {
    Ok(cost) => cost,
    Err(_) => panic!("these are within Argon2's ranges"),
};
/// Both ends derive the key before they have spoken, so the salt can only set Tickback apart from other programs.
const PHRASE_SALT: &[u8] = b"tickback phrase";

/// The secret that the machines of a match share, or [two of them](crate::Session::set_peer_key), or a server and its
/// clients. Only a machine that has it can connect.
///
/// The default, which is all zeros, is no key. Traffic is encrypted all the same, but anyone may connect, and someone
/// on the path can pose as the other end.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Key([u8; 16]);

impl Key {
    pub(crate) const NONE: Self = Self([0; 16]);

    /// A key from 16 random bytes, which the game's lobby hands to each machine.
    pub const fn new(bytes: [u8; 16]) -> Self {
        Self(bytes)
    }

    /// A key from text that the players share. White space around it does not count, nor does the way in which a
    /// keyboard composes a letter (the text is normalised to NFKC). Letter case does.
    ///
    /// Someone who records a handshake can try guesses at the phrase. To make that slow, this is Argon2id: it takes
    /// 19 MiB and some tens of milliseconds, so call it once and keep the key.
    pub fn from_phrase(phrase: &str) -> Self {
        let (phrase, mut key): (String, _) = (phrase.nfkc().collect(), [0; 16]);
        let mut memory = vec![Block::default(); PHRASE_COST.block_count()];
        Argon2::new(Algorithm::Argon2id, Version::V0x13, PHRASE_COST)
            .hash_password_into_with_memory(phrase.trim().as_bytes(), PHRASE_SALT, &mut key, &mut memory)
            .expect("a phrase is shorter than 4 GiB");
        Self(key)
    }

    /// A short number that a lobby can compare, to tell a player that their key is wrong. It proves nothing.
    pub fn fingerprint(&self) -> u16 {
        self.mac(&[b"fingerprint"]) as u16
    }

    /// A key that takes both this one and `secret` to know. A secret of zeros changes nothing.
    pub(crate) fn combined_with(self, secret: [u8; 16]) -> Self {
        Self(std::array::from_fn(|index| self.0[index] ^ secret[index]))
    }

    /// Noise's pre-shared key, unless this is no key.
    pub(super) fn psk(&self) -> Option<[u8; 32]> {
        (*self != Self::NONE).then(|| std::array::from_fn(|index| self.0.get(index).copied().unwrap_or(0)))
    }

    /// SipHash-2-4 of the parts, end to end.
    pub(super) fn mac(&self, parts: &[&[u8]]) -> u64 {
        let mut hasher = SipHasher24::new_with_key(&self.0);
        parts.iter().for_each(|part| hasher.write(part));
        hasher.finish()
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Key(..)")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phrase_gives_the_reference_argon2id_however_it_was_typed() {
        // From the reference C implementation, by way of argon2-cffi, for "café fin" with a composed é.
        let expected = Key::new(0xfa58d65a7562a40444fd3736f9e8bfee_u128.to_be_bytes());
        for typed in ["caf\u{e9} fin", " cafe\u{301} fin\r\n", "\u{ff43}af\u{e9}\u{a0}\u{fb01}n"] {
            assert_eq!(Key::from_phrase(typed), expected, "{typed:?}");
        }
        assert_ne!(Key::from_phrase("Caf\u{e9} fin"), expected);
    }
}
