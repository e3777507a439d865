//! Greetings, and the common start.

use std::time::Duration;

use tracing::warn;

use super::mesh::Mesh;
use super::peer::Peer;
use super::phase::Transition;
use super::resume;
use super::roster::View;
use super::wire::{Message, PeerState, Readiness};
use crate::game::{Checkpoint, Greeting, StateFrom};
use crate::input::Seats;
use crate::{Dismissal, PeerId, Refusal, Status};

/// Greets those who have not been, and judges the greetings that have come. It gives each new refusal, with the seats
/// of the machine refused.
pub(super) fn exchange_greetings<T>(mesh: &mut Mesh<T>, greeting: &Greeting) -> Vec<(Refusal, Seats)> {
    let (round, is_over, mut refusals) = (mesh.round, mesh.is_over, Vec::new());
    for peer in mesh.peers_mut().filter(|peer| !(is_over && peer.is_new_to(round))) {
        if !peer.standing.sent_greeting {
            peer.standing.sent_greeting = peer.queue(round, &Message::Greeting(greeting.clone().into()));
        }
        let verdict = match &peer.reported.greeting {
            _ if peer.standing.accepted.is_some() => continue,
            Some((theirs, other)) if *theirs == round => greeting.check(other, peer.id, peer.seats, StateFrom::Either),
            _ if peer.link.denial() == Some(Dismissal::OtherProtocol) => Err(Refusal::of_protocol(peer.id)),
            _ => continue,
        };
        peer.standing.accepted = Some(verdict.is_ok());
        refusals.extend(verdict.err().map(|refusal| (refusal, peer.seats)));
    }
    refusals
}

/// Waiting until every machine has loaded and heard from every other.
pub(super) struct Connecting {
    /// The seats that are expected to start.
    pub(super) roster: Seats,
    /// All of them have greeted us.
    is_ready: bool,
    /// The member that is asked for the saved match.
    pub(super) holder: Option<PeerId>,
    pub(super) waited: Duration,
}

impl Connecting {
    pub(super) fn new(roster: Seats) -> Self {
        Self { roster, is_ready: false, holder: None, waited: Duration::ZERO }
    }

    pub(super) fn state_for(&self, to: PeerId, start: Checkpoint, room: u32) -> PeerState {
        let readiness =
            Readiness { roster: self.roster, start, request_room: (self.holder == Some(to)).then_some(room) };
        if self.is_ready { PeerState::Ready(readiness) } else { PeerState::Greeting }
    }

    /// A machine that comes late cannot know how many matches the others have played, until they greet it.
    pub(super) fn adopt_round<T>(mesh: &mut Mesh<T>) {
        mesh.renumber_proposal();
        let greetings = mesh.members(mesh.seats()).filter_map(|peer| peer.reported.greeting.as_ref());
        if let Some(round) = greetings.map(|(round, _)| *round).max().filter(|&round| round > mesh.round) {
            mesh.enter_round(round);
        }
    }

    /// `start` is the state that this machine holds.
    pub(super) fn update<T>(&mut self, start: Checkpoint, mesh: &Mesh<T>) -> Option<Transition> {
        let (round, own, roster) = (mesh.round, mesh.own, self.roster);
        let first = View { generation: 0, roster };
        let views = || mesh.members(mesh.seats()).filter_map(|peer| Some(peer.state(round)?.group()?.view));
        if self.is_ready && views().any(|view| view.generation == 0 && view.roster.includes(own)) {
            // Another machine has heard everyone, so the match is on even if one has vanished since.
            return Some(Transition::Begin { view: first, is_agreed: false });
        } else if views().any(|view| !view.roster.includes(own)) {
            return Some(Transition::Follow { hold: Duration::ZERO });
        }

        self.is_ready = roster.includes(own) && (own | mesh.seats_where(Peer::is_accepted)).includes(roster);
        self.holder = resume::choose_holder(self.holder, roster, mesh).filter(|_| self.is_ready && start.frame == 0);
        let roster_of = |peer: &Peer| Some(peer.readiness(round)?.roster);
        let agrees = |peer: &Peer| peer.readiness(round).is_some_and(|it| (it.roster, it.start) == (roster, start));
        let other_roster = |peer: &Peer| Some((peer.id, roster_of(peer).filter(|&theirs| theirs != roster)?));
        if let Some((peer, theirs)) = mesh.members(roster).filter_map(other_roster).find(|(_, it)| it.includes(own)) {
            Some(Transition::Refuse(Refusal::of_seats(peer, "list of players", roster, theirs)))
        } else if let Some(refusal) = resume::conflict(roster, mesh) {
            Some(Transition::Refuse(refusal))
        } else if self.is_ready && mesh.members(roster).all(agrees) {
            Some(Transition::Begin { view: first, is_agreed: true })
        } else {
            if mesh.is_transferring() {
                self.waited = Duration::ZERO;
            }
            Some(Transition::Conclude(Status::TimedOut { peer: self.overdue(mesh)? }))
        }
    }

    /// The machine to blame, once the start has taken too long.
    fn overdue<T>(&self, mesh: &Mesh<T>) -> Option<PeerId> {
        let mut awaited = mesh.members(self.roster);
        let readiness = |peer: &&Peer| (peer.is_accepted(), peer.readiness(mesh.round).map(|it| it.start.frame));
        let slowest = awaited.clone().min_by_key(readiness).or(mesh.peers().next());
        let is_lost = |peer: &&Peer| mesh.has_given_up_on(peer) || peer.has_quit();
        // A spectator needs only one of the players.
        let can_do_without = mesh.own.is_empty() && !awaited.clone().all(|peer| is_lost(&peer));
        let lost = awaited.find(is_lost).filter(|_| !can_do_without);
        let peer = lost.or(slowest.filter(|_| self.waited > mesh.settings.load_timeout))?;
        let cause = match lost {
            None => "it has not loaded in time",
            Some(_) if peer.has_quit() => "it has left",
            Some(_) if peer.link.denial() == Some(Dismissal::WrongKey) => "it has another key",
            Some(_) if peer.link.has_received() => "it has fallen silent",
            Some(_) => "it has never answered",
        };
        warn!(peer = peer.id.0, cause, "the match cannot start");
        Some(peer.id)
    }
}
