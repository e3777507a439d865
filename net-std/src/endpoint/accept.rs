//! Answers handshakes, and routes the answers to our own.

use tracing::debug;

use super::{Endpoint, Remote};
use crate::link::{Arrival, Handshake, Hello, Link, LinkSettings, Rejected, Responder};
use crate::{Dismissal, PeerId, Transport};

/// Room for connections that are being admitted or dismissed, beyond those that have been admitted.
const MAX_UNADMITTED: usize = 64;

/// Whose calls an endpoint answers.
pub(crate) struct Acceptor<R> {
    pub(crate) responder: Responder,
    /// With none, only those of machines that have been added.
    pub(crate) strangers: Option<Strangers<R>>,
}

/// How a server takes in a machine that it has never heard of.
pub(crate) struct Strangers<R> {
    pub(crate) settings: LinkSettings,
    pub(crate) wrap: fn(PeerId, Link) -> R,
    /// What every caller is told in place of a welcome.
    pub(crate) denial: Option<Dismissal>,
}

impl<T: Transport, R: Remote> Endpoint<T, R> {
    /// Gives an arrival if the datagram answers our own call.
    pub(super) fn receive_handshake(
        &mut self,
        from: PeerId,
        handshake: Handshake,
    ) -> Result<Option<(PeerId, Arrival)>, Rejected> {
        let strangers = self.acceptor.as_ref().and_then(|acceptor| acceptor.strangers.as_ref());
        // A server searches its links only for a caller that has shown its address and key.
        let (key, known) = match strangers {
            Some(strangers) => (self.key_for(from, strangers.settings.key), None),
            None => {
                let id = self.at_address(from).or(Some(from)).filter(|id| self.remotes.contains_key(id));
                (self.remotes[&id.ok_or(Rejected)?].link().key(), id)
            }
        };
        match (handshake, self.acceptor.as_mut().map(|acceptor| &mut acceptor.responder)) {
            (Handshake::Probe { version, nonce, .. }, Some(responder)) => {
                let answer = responder.answer_probe(from, version, nonce);
                self.port.send(from, &answer);
            }
            (Handshake::Hello(hello), Some(responder)) if responder.has_proved_address(from, &hello) => {
                // This is cheap, and comes first, so that callers with a wrong key take no turns from the others.
                if !hello.has_key(key) {
                    debug!(address = from.0, "a caller has another key");
                    self.port.send(from, &hello.denial(Dismissal::WrongKey));
                    return Err(Rejected);
                }
                if responder.take_turn(from) {
                    self.answer_hello(from, known, &hello)?;
                }
            }
            (Handshake::Probe { .. } | Handshake::Hello(_), _) => return Err(Rejected),
            (answer, _) => {
                let (id, remote) = known.and_then(|id| Some((id, self.remotes.get_mut(&id)?))).ok_or(Rejected)?;
                return Ok(Some((id, remote.link_mut().receive_answer(answer)?)));
            }
        }
        Ok(None)
    }

    fn answer_hello(&mut self, from: PeerId, known: Option<PeerId>, hello: &Hello) -> Result<(), Rejected> {
        let strangers = self.acceptor.as_ref().and_then(|acceptor| acceptor.strangers.as_ref());
        if let Some(reason) = strangers.and_then(|strangers| strangers.denial) {
            self.port.send(from, &hello.denial(reason));
            return Ok(());
        }
        let id = match (known.or_else(|| self.at_address(from)), strangers) {
            (Some(id), _) => id,
            // The caller tries again, and there is soon room.
            _ if self.remotes.values().filter(|remote| !remote.is_admitted()).count() >= MAX_UNADMITTED => {
                return Err(Rejected);
            }
            (None, Some(&Strangers { settings, wrap, .. })) => {
                // A machine that has moved keeps its first address as its id, so another from there needs a spare one.
                let mut ids = std::iter::once(from).chain((0..u64::MAX).rev().map(PeerId));
                let id = ids.find(|id| !self.remotes.contains_key(id)).ok_or(Rejected)?;
                self.add(id, from, settings, wrap).map_err(|_| Rejected)?;
                id
            }
            (None, None) => return Err(Rejected),
        };
        let (acceptor, remote) = self.acceptor.as_ref().zip(self.remotes.get_mut(&id)).ok_or(Rejected)?;
        if let Some(welcome) = remote.link_mut().receive_hello(&acceptor.responder, from, hello) {
            self.port.send(from, &welcome);
        }
        Ok(())
    }

    fn at_address(&self, address: PeerId) -> Option<PeerId> {
        self.remotes.iter().find(|(_, remote)| remote.link().address() == address).map(|(&id, _)| id)
    }
}
