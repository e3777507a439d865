//! Follows the other end to a new address, as QUIC's path validation does (RFC 9000, section 8.2).
//!
//! A genuine datagram from another address may be a copy that someone has raced ahead, or bear a forged sender. So the
//! link stays where it is, and sends that address a challenge. It moves when the answer comes from there.

use serde::{Deserialize, Serialize};
use tracing::info;

use super::random;
use crate::PeerId;

type Token = [u8; 8];

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum PathProbe {
    Challenge(Token),
    Response(Token),
}

pub(super) struct Path {
    pub(super) address: PeerId,
    candidate: Option<Candidate>,
    response_due: Option<Token>,
}

struct Candidate {
    address: PeerId,
    token: Token,
    /// Each datagram from the address earns it one challenge, so that a forged one gains nothing.
    is_challenge_due: bool,
}

impl Path {
    pub(super) fn new(address: PeerId) -> Self {
        Self { address, candidate: None, response_due: None }
    }

    /// Notes a genuine, new datagram, and says whether the link has moved.
    pub(super) fn receive(&mut self, from: PeerId, is_newest: bool, probe: Option<PathProbe>) -> bool {
        match probe {
            Some(PathProbe::Challenge(token)) => self.response_due = Some(token),
            Some(PathProbe::Response(token)) if self.candidate.as_ref().is_some_and(|it| it.is(from, token)) => {
                info!(from = self.address.0, to = from.0, "the other end has moved to a new address");
                (self.address, self.candidate) = (from, None);
                return true;
            }
            _ => {}
        }
        match &mut self.candidate {
            _ if !is_newest => {}
            _ if from == self.address => self.candidate = None,
            Some(candidate) if candidate.address == from => candidate.is_challenge_due = true,
            other => *other = random().ok().map(|token| Candidate { address: from, token, is_challenge_due: true }),
        }
        false
    }

    /// The next probe to send, with its destination.
    pub(super) fn poll_probe(&mut self) -> Option<(PeerId, PathProbe)> {
        if let Some(token) = self.response_due.take() {
            return Some((self.address, PathProbe::Response(token)));
        }
        let Candidate { address, token, is_challenge_due } = self.candidate.as_mut()?;
        std::mem::take(is_challenge_due).then_some((*address, PathProbe::Challenge(*token)))
    }
}

impl Candidate {
    fn is(&self, address: PeerId, token: Token) -> bool {
        (self.address, self.token) == (address, token)
    }
}
