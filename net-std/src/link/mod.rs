//! One connection, the same between peers and to a server: who is at the other end and at which address, whether a
//! datagram is genuine and new, how long it took, and messages too large or too important for one datagram.
//!
//! A [`Link`] does no I/O, reads no clock and knows nothing of what its payloads mean.

mod channel;
mod cipher;
mod congestion;
mod handshake;
mod key;
mod numbering;
mod path;
mod pieces;

use std::ops::{Deref, DerefMut};
use std::time::Duration;

use serde::Serialize;
pub(crate) use tickback::stream::MAX_DATAGRAM_BYTES;
use tracing::{debug, warn};

use crate::{Dismissal, NetError, PeerId, Traffic};
pub(crate) use channel::{Channel, QueueLimits};
pub(crate) use cipher::ConnectionId;
use cipher::{Cipher, Offer};
pub(crate) use handshake::{Handshake, Hello, Responder};
use handshake::{Initiator, Nonce};
pub use key::Key;
pub(crate) use numbering::RECENT_DATAGRAMS;
use path::Path;

/// The most that a link adds to a payload.
pub(crate) const OVERHEAD_BYTES: usize = cipher::OVERHEAD_BYTES + channel::HEADER_BYTES;
/// A new program at the other end takes over only once the old one has been silent for this long.
const TAKEOVER_SILENCE: Duration = Duration::from_millis(500);
/// A responder forgets a handshake that it hears nothing more of. So a link that we opened, and on which nothing has
/// come in this long, is given up and called again.
const REDIAL: Duration = Duration::from_secs(3);
/// A sender whose rate is limited may save up for a burst of this length.
const MAX_READ_CREDIT: Duration = Duration::from_secs(1);

/// A datagram was damaged, foreign, repeated or malformed.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Rejected;

#[derive(Clone, Copy)]
pub(crate) struct LinkSettings {
    pub(crate) key: Key,
    /// `None` if this end only answers. When both ends call, the higher precedence goes through, and chance decides only
    /// a tie, so that a simulated match plays out the same every time.
    pub(crate) call_precedence: Option<u8>,
    /// The static key that the end which we call must have.
    pub(crate) remote_key: Option<[u8; 32]>,
    pub(crate) max_datagram_bytes: usize,
    pub(crate) queues: QueueLimits,
    /// The other end's datagrams are read this far apart at least, on average.
    pub(crate) read_interval: Duration,
}

/// What a genuine datagram brought.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Arrival {
    /// Empty if it had only pieces or an acknowledgement.
    pub(crate) payload: Vec<u8>,
    /// No later payload has overtaken it.
    pub(crate) is_newest: bool,
    pub(crate) opening: Option<Opening>,
}

/// A handshake has been completed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Opening {
    First,
    /// The other end is another program than before. The messages that were queued for the old one are gone.
    Restart,
}

enum State {
    Waiting,
    Calling(Box<Initiator>),
    /// `remote_nonce` is that of the other end's call, if it was the one to call.
    Open {
        cipher: Box<Cipher>,
        remote_nonce: Option<Nonce>,
        opened_at: Duration,
    },
}

/// A handshake that we have answered. It takes effect with the initiator's first datagram, so a stale or replayed hello
/// displaces nothing.
struct Answered {
    cipher: Cipher,
    nonce: Nonce,
    from: PeerId,
    welcome: Vec<u8>,
}

pub(crate) struct Link {
    settings: LinkSettings,
    connection_id: ConnectionId,
    state: State,
    answered: Option<Box<Answered>>,
    has_been_open: bool,
    path: Path,
    channel: Channel,
    read_credit: Duration,
    pub(crate) sent: Traffic,
    pub(crate) received: Traffic,
    pub(crate) rejected: u64,
}

impl Link {
    pub(crate) fn new(address: PeerId, connection_id: ConnectionId, settings: LinkSettings) -> Result<Self, NetError> {
        let mut link = Self {
            settings,
            connection_id,
            state: State::Waiting,
            answered: None,
            has_been_open: false,
            path: Path::new(address),
            channel: Channel::new(settings.queues),
            read_credit: MAX_READ_CREDIT,
            sent: Traffic::default(),
            received: Traffic::default(),
            rejected: 0,
        };
        link.state = link.closed_state()?;
        Ok(link)
    }

    fn offer(&self) -> Offer {
        Offer { connection_id: self.connection_id, max_datagram_bytes: self.settings.max_datagram_bytes }
    }

    fn closed_state(&self) -> Result<State, NetError> {
        Ok(match self.settings.call_precedence {
            Some(precedence) => State::Calling(Box::new(Initiator::new(self.settings.key, self.offer(), precedence)?)),
            None => State::Waiting,
        })
    }

    fn close(&mut self) {
        self.state = self.closed_state().unwrap_or(State::Waiting);
    }

    fn open(&mut self, cipher: Cipher, remote_nonce: Option<Nonce>) -> Opening {
        let opening = if std::mem::replace(&mut self.has_been_open, true) { Opening::Restart } else { Opening::First };
        if opening == Opening::Restart {
            self.channel.reset();
        }
        debug!(address = self.path.address.0, ?opening, "the handshake is complete");
        self.state = State::Open { cipher: Box::new(cipher), remote_nonce, opened_at: self.now() };
        self.answered = None;
        opening
    }

    /// With another key than before, the link closes until a handshake under that one.
    pub(crate) fn set_key(&mut self, key: Key) {
        if std::mem::replace(&mut self.settings.key, key) != key {
            self.answered = None;
            self.close();
        }
    }

    pub(crate) fn key(&self) -> Key {
        self.settings.key
    }

    pub(crate) fn connection_id(&self) -> ConnectionId {
        self.connection_id
    }

    /// Where the other end has last been proved to be.
    pub(crate) fn address(&self) -> PeerId {
        self.path.address
    }

    pub(crate) fn is_open(&self) -> bool {
        matches!(self.state, State::Open { .. })
    }

    fn is_alive(&self) -> bool {
        self.is_open() && self.silent_for() < TAKEOVER_SILENCE
    }

    /// Why the other end has turned our calls away, if it has.
    pub(crate) fn denial(&self) -> Option<Dismissal> {
        if let State::Calling(initiator) = &self.state { initiator.denial } else { None }
    }

    pub(crate) fn failed_calls(&self) -> u32 {
        if let State::Calling(initiator) = &self.state { initiator.failed_calls() } else { 0 }
    }

    /// The longest payload that fits a datagram.
    pub(crate) fn max_payload_bytes(&self) -> usize {
        let agreed = if let State::Open { cipher, .. } = &self.state { Some(cipher.max_datagram_bytes) } else { None };
        agreed.unwrap_or(self.settings.max_datagram_bytes) - OVERHEAD_BYTES
    }

    /// `transfers` is how many of the endpoint's links are sending bulk.
    pub(crate) fn pass_time(&mut self, elapsed: Duration, transfers: usize) {
        self.channel.pass_time(elapsed, transfers);
        self.read_credit = self.read_credit.saturating_add(elapsed).min(MAX_READ_CREDIT);
    }

    /// Takes a hello whose address and key are proved, and gives the answer, unless it is to be ignored.
    pub(crate) fn receive_hello(&mut self, responder: &Responder, from: PeerId, hello: &Hello) -> Option<Vec<u8>> {
        match (&self.state, &self.answered) {
            (_, Some(answered)) if answered.nonce == hello.nonce => return Some(answered.welcome.clone()),
            (State::Calling(initiator), _) if initiator.nonce >= hello.nonce && initiator.denial.is_none() => {
                return None;
            }
            (State::Open { remote_nonce, .. }, _) if *remote_nonce == Some(hello.nonce) || self.is_alive() => {
                return None;
            }
            _ => {}
        }
        let (cipher, welcome) = responder.respond(hello, self.settings.key, self.offer()).ok()?;
        self.answered = Some(Box::new(Answered { cipher, nonce: hello.nonce, from, welcome: welcome.clone() }));
        Some(welcome)
    }

    /// Takes a responder's part of a handshake. One that comes when the link has opened is a harmless straggler.
    pub(crate) fn receive_answer(&mut self, answer: Handshake) -> Result<Arrival, Rejected> {
        let State::Calling(initiator) = &mut self.state else { return Ok(Arrival::default()) };
        let (denial, outcome) = (initiator.denial, initiator.receive(answer, self.settings.remote_key));
        if let Some(reason) = initiator.denial.filter(|_| initiator.denial != denial) {
            warn!(address = self.path.address.0, ?reason, "the other end has refused the handshake");
        }
        Ok(Arrival { opening: outcome?.map(|cipher| self.open(cipher, None)), ..Arrival::default() })
    }

    /// Takes a datagram that bears this link's connection id.
    pub(crate) fn receive(&mut self, from: PeerId, datagram: &[u8]) -> Result<Arrival, Rejected> {
        let current = match &self.state {
            State::Open { cipher, .. } => cipher.open(datagram, |number| self.channel.is_new(number)),
            _ => Err(Rejected),
        };
        let ((number, mut plain), opening) = match current {
            Ok(opened) => (opened, None),
            Err(Rejected) => self.confirm_handshake(datagram).map(|(opened, opening)| (opened, Some(opening)))?,
        };
        // Only genuine, new datagrams count against the rate, or anyone could spend it for the other end.
        let credit = self.read_credit.checked_sub(self.settings.read_interval).ok_or(Rejected);
        let contents =
            match credit.map(|left| self.read_credit = left).and_then(|()| self.channel.receive(number, &plain)) {
                Ok(contents) => contents,
                Err(Rejected) if opening.is_some() => return Ok(Arrival { opening, ..Arrival::default() }),
                Err(Rejected) => return Err(Rejected),
            };
        if self.path.receive(from, contents.is_newest, contents.probe) {
            self.channel.on_new_path();
        }
        plain.drain(..contents.payload_start);
        Ok(Arrival { payload: plain, is_newest: contents.is_newest_payload, opening })
    }

    /// Opens the link with the handshake that we answered, if the datagram was made with its keys.
    fn confirm_handshake(&mut self, datagram: &[u8]) -> Result<((u64, Vec<u8>), Opening), Rejected> {
        let candidate = self.answered.as_ref().filter(|_| !self.is_alive()).ok_or(Rejected)?;
        let opened = candidate.cipher.open(datagram, |number| number > 0)?;
        let Answered { cipher, nonce, from, .. } = *self.answered.take().ok_or(Rejected)?;
        self.path = Path::new(from);
        Ok((opened, self.open(cipher, Some(nonce))))
    }

    /// A regular datagram: `payload`, and any pieces that are due and fit. `None` until the link is open.
    pub(crate) fn seal(&mut self, payload: &[u8]) -> Option<Vec<u8>> {
        let capacity = self.max_payload_bytes();
        debug_assert!(payload.len() <= capacity);
        let State::Open { cipher, .. } = &self.state else { return None };
        let (number, plain) = self.channel.with_payload(payload, capacity)?;
        cipher.seal(number, &plain)
    }

    /// The next datagram that the link sends of its own accord, with its destination: a call, a proof of an address,
    /// bulk or its acknowledgement.
    pub(crate) fn poll_transmit(&mut self) -> Option<(PeerId, Vec<u8>)> {
        if let State::Open { remote_nonce: None, opened_at, .. } = self.state
            && !self.has_received()
            && self.now() - opened_at > REDIAL
        {
            debug!(address = self.path.address.0, "nothing has followed the handshake; calling again");
            self.close();
        }
        let (address, capacity) = (self.path.address, self.max_payload_bytes());
        match &mut self.state {
            State::Waiting => None,
            State::Calling(initiator) => Some((address, initiator.poll_call(self.channel.now())?)),
            State::Open { cipher, .. } => {
                let (to, (number, plain)) = match self.path.poll_probe() {
                    Some((to, probe)) => (to, self.channel.with_probe(probe)),
                    None => (address, self.channel.poll_extra(capacity)?),
                };
                Some((to, cipher.seal(number, &plain)?))
            }
        }
    }
}

impl Deref for Link {
    type Target = Channel;

    fn deref(&self) -> &Channel {
        &self.channel
    }
}

impl DerefMut for Link {
    fn deref_mut(&mut self) -> &mut Channel {
        &mut self.channel
    }
}

/// The postcard bytes of one of the protocol's own types, all of which it can encode.
pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    // Room for most payloads, which spares the server a string of reallocations for each client.
    postcard::to_extend(value, Vec::with_capacity(128)).unwrap_or_default()
}

/// Bytes from the system's generator.
pub(crate) fn random<const N: usize>() -> Result<[u8; N], NetError> {
    let mut bytes = [0; N];
    getrandom::getrandom(&mut bytes).map_err(|_| NetError::NoRandomness)?;
    Ok(bytes)
}
