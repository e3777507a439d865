//! How a client and a server come by a [`Tunnel`].
//!
//! The client knocks, and is sent a cookie that only the server can make and that it need not remember. Returning the
//! cookie proves the client's address. Only then does the server spend time or memory: on one Noise handshake, in which
//! the client shows that it has the shared [`Key`] and the server shows its own public key.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use snow::params::{CipherChoice, DHChoice, HashChoice};
use snow::resolvers::{CryptoResolver, DefaultResolver};
use snow::types::{Cipher, Dh, Hash, Random};
use snow::{Builder, HandshakeState};

use super::{Key, Nonce, Queues, Rejected, Tunnel, encode};
use crate::{CRC, Dismissal, NetError, PeerId};

/// Rises with any change to what a client and a server say to each other.
const PROTOCOL_VERSION: u32 = 1;
const NOISE: &str = "Noise_NXpsk0_25519_ChaChaPoly_BLAKE2s";
const PROLOGUE: &[u8] = b"tickback server";
/// More than either Noise message.
const NOISE_BYTES: usize = 128;
/// A tunnel's datagrams start with their number, which is never this.
const MARK: u8 = 0;
/// A cookie is good for between one and two of these.
const COOKIE_PERIOD: Duration = Duration::from_secs(10);
/// The time between a client's calls, and the period in which the server hears each caller once.
pub(crate) const CALL_INTERVAL: Duration = Duration::from_millis(100);
/// Handshakes in one [`CALL_INTERVAL`]. Each takes about a fifth of a millisecond.
const MAX_HANDSHAKES: usize = 16;
/// A caller asks for a fresh cookie once in this many calls.
const CALLS_PER_COOKIE: u32 = 20;

/// The first two variants must stay as they are in every version. `nonce` ties an answer to its call, so that nobody off
/// the path can forge one.
#[derive(Serialize, Deserialize)]
pub(crate) enum Step<'a> {
    /// The padding makes it longer than either answer, so that a forged sender gains nothing.
    Knock {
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
        cookie: [u8; 8],
    },
    Hello {
        nonce: Nonce,
        cookie: [u8; 8],
        /// Shows that whoever has this cookie has the key too, which a recording of `noise` would not.
        proof: [u8; 8],
        noise: &'a [u8],
    },
    Welcome {
        noise: &'a [u8],
    },
}

impl<'a> Step<'a> {
    /// `None` if the datagram belongs in a tunnel.
    pub(crate) fn read(datagram: &'a [u8]) -> Option<Result<Self, Rejected>> {
        let sealed = datagram.strip_prefix(&[MARK])?;
        let intact = sealed.split_last_chunk().filter(|(body, crc)| CRC.checksum(body).to_le_bytes() == **crc);
        Some(intact.and_then(|(body, _)| postcard::from_bytes(body).ok()).ok_or(Rejected))
    }

    /// The CRC keeps a damaged hello from being taken for one with the wrong key.
    pub(crate) fn datagram(&self) -> Vec<u8> {
        let body = encode(self);
        [&[MARK][..], &body, &CRC.checksum(&body).to_le_bytes()].concat()
    }
}

/// The server's side. It holds nothing for any one caller beyond the current [`CALL_INTERVAL`].
pub(crate) struct Door {
    key: Key,
    secret: [u8; 32],
    cookie_key: Key,
    now: Duration,
    /// Who has had a turn since `turns_began`.
    turns: Vec<PeerId>,
    turns_began: Duration,
}

impl Door {
    pub(crate) fn new(key: Key, secret: Option<[u8; 32]>) -> Result<Self, NetError> {
        let (secret, cookie_key) = (secret.map_or_else(random, Ok)?, Key::new(random()?));
        let turns = Vec::with_capacity(MAX_HANDSHAKES);
        Ok(Self { key, secret, cookie_key, now: Duration::ZERO, turns, turns_began: Duration::ZERO })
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
        if self.now - self.turns_began >= CALL_INTERVAL {
            self.turns.clear();
            self.turns_began = self.now;
        }
    }

    pub(crate) fn answer_knock(&self, from: PeerId, version: u32, nonce: Nonce) -> Step<'static> {
        match version {
            PROTOCOL_VERSION => Step::Cookie { nonce, cookie: self.cookie(from, nonce, 0).to_le_bytes() },
            _ => Step::Denied { nonce, reason: Dismissal::OtherProtocol },
        }
    }

    /// Lets a hello in if its cookie proves its address, and its sender may have a turn.
    pub(crate) fn check(&mut self, from: PeerId, nonce: Nonce, cookie: [u8; 8]) -> Result<(), Rejected> {
        let is_proved = (0..2).any(|age| self.cookie(from, nonce, age) == u64::from_le_bytes(cookie));
        let has_turn = self.turns.len() < MAX_HANDSHAKES && !self.turns.contains(&from);
        (is_proved && has_turn).then(|| self.turns.push(from)).ok_or(Rejected)
    }

    pub(crate) fn is_proof(&self, proof: [u8; 8], nonce: Nonce, cookie: [u8; 8]) -> bool {
        u64::from_le_bytes(proof) == prove(self.key, nonce, cookie)
    }

    /// Completes the handshake, and gives the datagram that lets the client do so.
    pub(crate) fn open(&self, hello: &[u8], queues: Queues) -> Result<(Tunnel, Vec<u8>), snow::Error> {
        let (key, mut noise) = (self.key.widened(), [0; NOISE_BYTES]);
        let mut handshake = builder(&key)?.local_private_key(&self.secret)?.build_responder()?;
        handshake.read_message(hello, &mut [])?;
        let len = handshake.write_message(&[], &mut noise)?;
        let tunnel = Tunnel::new(handshake.into_stateless_transport_mode()?, queues);
        Ok((tunnel, Step::Welcome { noise: &noise[..len] }.datagram()))
    }

    fn cookie(&self, from: PeerId, nonce: Nonce, age: u64) -> u64 {
        let period = (self.now.as_secs() / COOKIE_PERIOD.as_secs()).wrapping_sub(age);
        self.cookie_key.tag(Some([from.0.to_le_bytes(), nonce]), &period.to_le_bytes())
    }
}

/// The client's side.
pub(crate) struct Caller {
    key: Key,
    nonce: Nonce,
    cookie: Option<[u8; 8]>,
    hello: Vec<u8>,
    /// `None` once it has become a tunnel.
    handshake: Option<HandshakeState>,
    server_key: Option<[u8; 32]>,
    calls: u32,
}

/// What the server's datagram has brought about.
pub(crate) enum Answer {
    /// The next call should go out at once.
    CallAgain,
    Open(Box<Tunnel>),
    Denied(Dismissal),
}

impl Caller {
    pub(crate) fn new(key: Key, server_key: Option<[u8; 32]>) -> Result<Self, NetError> {
        let mut hello = vec![0; NOISE_BYTES];
        let begin = |hello: &mut Vec<u8>| {
            let mut handshake = builder(&key.widened())?.build_initiator()?;
            let len = handshake.write_message(&[], hello)?;
            hello.truncate(len);
            Ok(handshake)
        };
        // With fixed parameters, drawing the key is all that can fail.
        let handshake = begin(&mut hello).map_err(|_: snow::Error| NetError::NoRandomness)?;
        Ok(Self { key, nonce: random()?, cookie: None, hello, handshake: Some(handshake), server_key, calls: 0 })
    }

    pub(crate) fn call(&mut self) -> Vec<u8> {
        self.calls = self.calls.wrapping_add(1);
        match self.cookie.filter(|_| !self.calls.is_multiple_of(CALLS_PER_COOKIE)) {
            Some(cookie) => {
                let proof = prove(self.key, self.nonce, cookie).to_le_bytes();
                Step::Hello { nonce: self.nonce, cookie, proof, noise: &self.hello }.datagram()
            }
            None => Step::Knock { version: PROTOCOL_VERSION, nonce: self.nonce, padding: [0; _] }.datagram(),
        }
    }

    pub(crate) fn hear(&mut self, step: Step, queues: Queues) -> Result<Answer, Rejected> {
        match step {
            Step::Denied { nonce, reason } if nonce == self.nonce => Ok(Answer::Denied(reason)),
            Step::Cookie { nonce, cookie } if nonce == self.nonce && self.cookie != Some(cookie) => {
                self.cookie = Some(cookie);
                Ok(Answer::CallAgain)
            }
            Step::Welcome { noise } => {
                let read = |handshake: &mut HandshakeState| handshake.read_message(noise, &mut []).is_ok();
                let handshake = self.handshake.take_if(read).ok_or(Rejected)?;
                if self.server_key.is_some_and(|expected| handshake.get_remote_static() != Some(&expected)) {
                    return Ok(Answer::Denied(Dismissal::OtherServer));
                }
                let keys = handshake.into_stateless_transport_mode().map_err(|_| Rejected)?;
                Ok(Answer::Open(Box::new(Tunnel::new(keys, queues))))
            }
            _ => Err(Rejected),
        }
    }
}

fn prove(key: Key, nonce: Nonce, cookie: [u8; 8]) -> u64 {
    key.tag(Some([nonce, cookie]), PROLOGUE)
}

fn builder(key: &[u8; 32]) -> Result<Builder<'_>, snow::Error> {
    Builder::with_resolver(NOISE.parse()?, Box::new(System)).prologue(PROLOGUE)?.psk(0, key)
}

/// Bytes from the system's generator.
pub(crate) fn random<const N: usize>() -> Result<[u8; N], NetError> {
    let mut bytes = [0; N];
    getrandom::getrandom(&mut bytes).map_err(|_| NetError::NoRandomness)?;
    Ok(bytes)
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

    fn resolve_cipher(&self, choice: &CipherChoice) -> Option<Box<dyn Cipher>> {
        DefaultResolver.resolve_cipher(choice)
    }
}
