//! Learns the other end's nonce. Tags cover both nonces, so a datagram is good on one link, in one direction, even
//! if another match used the same key and addresses.
//!
//! A nonce is believed only once its owner has shown that it knows ours, which an old recording cannot do.

use std::collections::VecDeque;

use super::Rejected;

pub(crate) type Nonce = [u8; 8];

/// How many earlier programs at the other end are remembered, so that their datagrams stay void.
const RETIRED: usize = 32;

pub(super) struct Handshake {
    own: Nonce,
    remote: Option<Nonce>,
    /// The latest to call, not yet believed.
    caller: Option<Nonce>,
    retired: VecDeque<Nonce>,
    owes_hello: bool,
}

impl Handshake {
    pub(super) fn new(own: Nonce) -> Self {
        Self { own, remote: None, caller: None, retired: VecDeque::new(), owes_hello: false }
    }

    pub(super) fn own(&self) -> Nonce {
        self.own
    }

    pub(super) fn remote(&self) -> Option<Nonce> {
        self.remote
    }

    /// Whose data may arrive.
    pub(super) fn senders(&self) -> impl Iterator<Item = Nonce> + use<> {
        self.remote.into_iter().chain(self.caller)
    }

    /// Says whether the hello proves its sender.
    pub(super) fn hear_hello(&mut self, from: Nonce, to: Option<Nonce>) -> Result<bool, Rejected> {
        if from == self.own || self.retired.contains(&from) {
            return Err(Rejected);
        }
        let proven = to == Some(self.own);
        if !proven {
            (self.caller, self.owes_hello) = (Some(from), true);
        }
        Ok(proven)
    }

    pub(super) fn accept(&mut self, remote: Nonce) {
        self.retired.extend(self.remote.replace(remote));
        self.retired.drain(..self.retired.len().saturating_sub(RETIRED));
        self.caller = None;
    }

    pub(super) fn owes_hello(&self) -> bool {
        self.owes_hello
    }

    /// The nonce that the next hello answers.
    pub(super) fn answer(&mut self) -> Option<Nonce> {
        self.owes_hello = false;
        self.caller.or(self.remote)
    }
}
