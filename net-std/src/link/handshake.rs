//! How two machines come by a [`Cipher`].
//!
//! The initiator probes, and is sent a cookie that only the responder can make and that it need not remember. Returning
//! the cookie proves the initiator's address, and a MAC of it shows the shared [`Key`]. Only then does the responder
//! spend time or memory, on one Noise handshake.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use snow::params::{CipherChoice, DHChoice, HashChoice};
use snow::resolvers::{CryptoResolver, DefaultResolver};
use snow::types::{self, Dh, Hash, Random};
use snow::{Builder, HandshakeState};

use super::cipher::{Cipher, Offer};
use super::{Key, Rejected, encode, random};
use crate::{CRC, Dismissal, NetError, PeerId};

/// Rises with any change to what machines say to each other.
const PROTOCOL_VERSION: u32 = 2;
const NOISE_WITH_KEY: &str = "Noise_NXpsk0_25519_ChaChaPoly_BLAKE2s";
const NOISE_WITHOUT_KEY: &str = "Noise_NX_25519_ChaChaPoly_BLAKE2s";
const PROLOGUE: &[u8] = b"tickback";
/// More than either Noise message.
const NOISE_BYTES: usize = 128;
/// Starts every datagram of a handshake, and no connection id.
pub(super) const MARK: u8 = 0;
/// A cookie is good for between one and two of these.
const COOKIE_PERIOD: Duration = Duration::from_secs(10);
/// The time between an initiator's calls, and the period in which a responder serves each address once.
const CALL_INTERVAL: Duration = Duration::from_millis(100);
/// Handshakes in one [`CALL_INTERVAL`]. Each takes about a fifth of a millisecond.
const MAX_HANDSHAKES: usize = 16;
/// An initiator asks for a fresh cookie once in this many calls.
const CALLS_PER_COOKIE: u32 = 20;

/// Names one attempt to connect. It ties an answer to its call, so that nobody off the path can forge one. The first
/// byte is the caller's precedence, and the rest are random.
pub(super) type Nonce = [u8; 8];
type Cookie = [u8; 8];

/// The first two variants must stay as they are in every version of the protocol.
#[derive(Serialize, Deserialize)]
pub(crate) enum Handshake<'a> {
    /// The padding makes it longer than either answer, so that a forged sender gains nothing.
    Probe {
        version: u32,
        nonce: Nonce,
        padding: [u8; 16],
    },
    Denied {
        nonce: Nonce,
        reason: Dismissal,
    },
    Cookie {
        nonce: Nonce,
        cookie: Cookie,
    },
    Hello(#[serde(borrow)] Hello<'a>),
    Welcome {
        noise: &'a [u8],
    },
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Hello<'a> {
    pub(super) nonce: Nonce,
    cookie: Cookie,
    /// Shows that whoever has this cookie has the key too, which a recording of `noise` would not.
    mac: [u8; 8],
    noise: &'a [u8],
}

impl<'a> Handshake<'a> {
    /// `None` if the datagram belongs to an open link.
    pub(crate) fn read(datagram: &'a [u8]) -> Option<Result<Self, Rejected>> {
        let checked = datagram.strip_prefix(&[MARK])?;
        let intact = checked.split_last_chunk().filter(|(body, crc)| CRC.checksum(body).to_le_bytes() == **crc);
        Some(intact.and_then(|(body, _)| postcard::from_bytes(body).ok()).ok_or(Rejected))
    }

    /// The CRC keeps a damaged hello from being taken for one with the wrong key.
    pub(crate) fn datagram(&self) -> Vec<u8> {
        let body = encode(self);
        [&[MARK][..], &body, &CRC.checksum(&body).to_le_bytes()].concat()
    }
}

impl Hello<'_> {
    pub(crate) fn has_key(&self, key: Key) -> bool {
        // One comparison of whole words takes the same time wherever they differ.
        u64::from_le_bytes(self.mac) == key.mac(&[&self.nonce, &self.cookie])
    }

    pub(crate) fn denial(&self, reason: Dismissal) -> Vec<u8> {
        Handshake::Denied { nonce: self.nonce, reason }.datagram()
    }
}

/// The side that is called. It holds nothing for any one caller beyond the current [`CALL_INTERVAL`].
pub(crate) struct Responder {
    secret: [u8; 32],
    cookie_key: Key,
    now: Duration,
    /// Who has had a handshake since `interval_began`.
    served: Vec<PeerId>,
    interval_began: Duration,
}

impl Responder {
    /// `secret` is Noise's static key. With none, one is drawn.
    pub(crate) fn new(secret: Option<[u8; 32]>) -> Result<Self, NetError> {
        let (secret, cookie_key) = (secret.map_or_else(random, Ok)?, Key::new(random()?));
        Ok(Self { secret, cookie_key, now: Duration::ZERO, served: Vec::new(), interval_began: Duration::ZERO })
    }

    pub(crate) fn public_key(&self) -> [u8; 32] {
        let public = DefaultResolver.resolve_dh(&DHChoice::Curve25519).and_then(|mut pair| {
            pair.set(&self.secret);
            pair.pubkey().try_into().ok()
        });
        public.unwrap_or_default()
    }

    pub(crate) fn pass_time(&mut self, elapsed: Duration) {
        self.now = self.now.saturating_add(elapsed);
        if self.now - self.interval_began >= CALL_INTERVAL {
            self.served.clear();
            self.interval_began = self.now;
        }
    }

    pub(crate) fn answer_probe(&self, from: PeerId, version: u32, nonce: Nonce) -> Vec<u8> {
        match version {
            PROTOCOL_VERSION => Handshake::Cookie { nonce, cookie: self.cookie(from, nonce, 0).to_le_bytes() },
            _ => Handshake::Denied { nonce, reason: Dismissal::OtherProtocol },
        }
        .datagram()
    }

    pub(crate) fn has_proved_address(&self, from: PeerId, hello: &Hello) -> bool {
        (0..2).any(|age| self.cookie(from, hello.nonce, age) == u64::from_le_bytes(hello.cookie))
    }

    /// Counts one handshake against the rate, and says whether it is within it.
    pub(crate) fn take_turn(&mut self, from: PeerId) -> bool {
        let has_turn = self.served.len() < MAX_HANDSHAKES && !self.served.contains(&from);
        self.served.extend(has_turn.then_some(from));
        has_turn
    }

    /// Completes the handshake, and gives the datagram that lets the initiator do so.
    pub(super) fn respond(&self, hello: &Hello, key: Key, offer: Offer) -> Result<(Cipher, Vec<u8>), snow::Error> {
        let (psk, mut payload, mut noise) = (key.psk(), [0; NOISE_BYTES], [0; NOISE_BYTES]);
        let mut state = builder(&psk)?.local_private_key(&self.secret)?.build_responder()?;
        let payload_len = state.read_message(hello.noise, &mut payload)?;
        let len = state.write_message(&encode(&offer), &mut noise)?;
        let cipher = Cipher::new(state, offer, &payload[..payload_len])?;
        Ok((cipher, Handshake::Welcome { noise: &noise[..len] }.datagram()))
    }

    fn cookie(&self, from: PeerId, nonce: Nonce, age: u64) -> u64 {
        let period = (self.now.as_secs() / COOKIE_PERIOD.as_secs()).wrapping_sub(age);
        self.cookie_key.mac(&[&from.0.to_le_bytes(), &nonce, &period.to_le_bytes()])
    }
}

/// The side that calls.
pub(super) struct Initiator {
    key: Key,
    offer: Offer,
    pub(super) nonce: Nonce,
    /// `None` once it has become a cipher.
    state: Option<HandshakeState>,
    noise: Vec<u8>,
    cookie: Option<Cookie>,
    /// A cookie has just come, and need not wait for the next call.
    is_hello_due: bool,
    next_call: Duration,
    calls: u32,
    pub(super) denial: Option<Dismissal>,
}

impl Initiator {
    pub(super) fn new(key: Key, offer: Offer, precedence: u8) -> Result<Self, NetError> {
        let begin = || {
            let (mut state, mut noise) = (builder(&key.psk())?.build_initiator()?, [0; NOISE_BYTES]);
            let len = state.write_message(&encode(&offer), &mut noise)?;
            Ok((Some(state), noise[..len].to_vec()))
        };
        // With fixed parameters, drawing the ephemeral key is all that can fail.
        let (state, noise) = begin().map_err(|_: snow::Error| NetError::NoRandomness)?;
        let (cookie, is_hello_due, next_call, calls, denial) = Default::default();
        let mut nonce: Nonce = random()?;
        nonce[0] = precedence;
        Ok(Self { key, offer, nonce, state, noise, cookie, is_hello_due, next_call, calls, denial })
    }

    /// How many calls have led nowhere. None has while the responder's answers are encouraging.
    pub(super) fn failed_calls(&self) -> u32 {
        if self.cookie.is_some() && self.denial.is_none() { 0 } else { self.calls }
    }

    pub(super) fn poll_call(&mut self, now: Duration) -> Option<Vec<u8>> {
        let mut cookie = self.cookie;
        if !std::mem::take(&mut self.is_hello_due) {
            if now < self.next_call {
                return None;
            }
            (self.next_call, self.calls) = (now.saturating_add(CALL_INTERVAL), self.calls.saturating_add(1));
            cookie.take_if(|_| self.calls.is_multiple_of(CALLS_PER_COOKIE));
        }
        let (nonce, noise) = (self.nonce, &self.noise);
        let hello = |cookie: Cookie| {
            Handshake::Hello(Hello { nonce, cookie, mac: self.key.mac(&[&nonce, &cookie]).to_le_bytes(), noise })
        };
        Some(cookie.map_or(Handshake::Probe { version: PROTOCOL_VERSION, nonce, padding: [0; _] }, hello).datagram())
    }

    /// Takes an answer, and gives the cipher if that completes the handshake. The responder's static key must be
    /// `expected`, if that is given.
    pub(super) fn receive(
        &mut self,
        answer: Handshake,
        expected: Option<[u8; 32]>,
    ) -> Result<Option<Cipher>, Rejected> {
        match answer {
            Handshake::Cookie { nonce, cookie } if nonce == self.nonce => {
                self.is_hello_due |= self.cookie.replace(cookie) != Some(cookie);
                Ok(None)
            }
            Handshake::Denied { nonce, reason } if nonce == self.nonce => {
                self.denial = Some(reason);
                Err(Rejected)
            }
            Handshake::Welcome { noise } => {
                let (mut payload, state) = ([0; NOISE_BYTES], self.state.as_mut().ok_or(Rejected)?);
                let len = state.read_message(noise, &mut payload).map_err(|_| Rejected)?;
                let state = self.state.take().ok_or(Rejected)?;
                let is_expected = expected.is_none_or(|expected| state.get_remote_static() == Some(&expected));
                let cipher = Cipher::new(state, self.offer, &payload[..len]).map_err(|_| Dismissal::Misbehaved);
                let outcome = if is_expected { cipher } else { Err(Dismissal::OtherServer) };
                outcome.map(Some).map_err(|reason| self.denial = Some(reason)).map_err(|()| Rejected)
            }
            _ => Err(Rejected),
        }
    }
}

fn builder(psk: &Option<[u8; 32]>) -> Result<Builder<'_>, snow::Error> {
    let of = |pattern: &str| Builder::with_resolver(pattern.parse()?, Box::new(System)).prologue(PROLOGUE);
    match psk {
        Some(psk) => of(NOISE_WITH_KEY)?.psk(0, psk),
        None => of(NOISE_WITHOUT_KEY),
    }
}

/// Snow's primitives, with the version of `getrandom` that GGRS has, so that a browser build sets up only one.
struct System;

impl Random for System {
    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), snow::Error> {
        getrandom::getrandom(bytes).map_err(|_| snow::Error::Rng)
    }
}

impl CryptoResolver for System {
    fn resolve_rng(&self) -> Option<Box<dyn Random>> {
        Some(Box::new(Self))
    }

    fn resolve_dh(&self, choice: &DHChoice) -> Option<Box<dyn Dh>> {
        DefaultResolver.resolve_dh(choice)
    }

    fn resolve_hash(&self, choice: &HashChoice) -> Option<Box<dyn Hash>> {
        DefaultResolver.resolve_hash(choice)
    }

    fn resolve_cipher(&self, choice: &CipherChoice) -> Option<Box<dyn types::Cipher>> {
        DefaultResolver.resolve_cipher(choice)
    }
}
