//! The window's end of a match: a session with peers, or a server's client.

use std::time::Duration;

use tickback::{Game, Simulation};
use tickback_net::{Client, Participant, Session, SimulatedLink};

use crate::rooms::Carrier;

pub(super) type Wire = SimulatedLink<Box<dyn Carrier>>;

pub(super) enum Line<G: Game> {
    Peer(Box<Session<Simulation<'static, G>, Wire>>),
    Client(Box<Client<Simulation<'static, G>, Wire>>),
}

impl<G: Game> Line<G> {
    pub(super) fn get(&self) -> &dyn Participant<Sim = Simulation<'static, G>> {
        match self {
            Self::Peer(session) => &**session,
            Self::Client(client) => &**client,
        }
    }

    pub(super) fn get_mut(&mut self) -> &mut dyn Participant<Sim = Simulation<'static, G>> {
        match self {
            Self::Peer(session) => &mut **session,
            Self::Client(client) => &mut **client,
        }
    }

    pub(super) fn wire(&mut self) -> &mut Wire {
        match self {
            Self::Peer(session) => session.transport_mut(),
            Self::Client(client) => client.transport_mut(),
        }
    }

    /// The room's code and paths, if the match is in one.
    pub(super) fn caption(&self) -> Option<String> {
        match self {
            Self::Peer(session) => super::room::caption(session.transport(), false),
            Self::Client(client) => super::room::caption(client.transport(), true),
        }
    }

    /// What to say while the match is being held up by a silence longer than `hiccup`.
    pub(super) fn silence(&self, hiccup: Duration) -> Option<&'static str> {
        match self {
            Self::Peer(session) => (session.peers().any(|peer| peer.playing && peer.silent_for > hiccup))
                .then_some("A player has gone quiet, and a bot will soon take over"),
            Self::Client(client) => (client.silent_for() > hiccup).then_some("The server has gone quiet"),
        }
    }
}
