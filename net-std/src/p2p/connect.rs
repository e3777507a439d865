//! Greetings, and the common start.

use tickback::Simulate;

use super::peer::Peer;
use super::wire::{Message, Stance};
use super::{Notice, Phase, Refusal, Session, Status};
use crate::{NetError, PeerId};

impl<S: Simulate<'static>, T> Session<S, T> {
    pub(super) fn exchange_greetings(&mut self) {
        // A machine that comes late cannot know how many matches the others have played.
        let players = self.mesh.peers.iter().filter(|peer| !peer.seats.is_empty());
        if let Some(round) = players.filter_map(|peer| Some(peer.said.greeting.as_ref()?.0)).max()
            && round > self.mesh.round
            && matches!(self.phase, Phase::Connecting { .. })
        {
            self.mesh.enter_round(round);
        }
        for index in 0..self.mesh.peers.len() {
            let (round, peer) = (self.mesh.round, &mut self.mesh.peers[index]);
            if !peer.standing.sent_greeting {
                peer.standing.sent_greeting = peer.tell(round, &Message::Greeting(self.greeting.clone().into()));
            }
            if let Some((_, theirs)) = peer.said.greeting.as_ref().filter(|(theirs, _)| *theirs == round)
                && peer.standing.accepted.is_none()
            {
                let verdict = self.greeting.check(theirs, peer.id, peer.seats);
                peer.standing.accepted = Some(verdict.is_ok());
                let needed = self.view.roster.includes(peer.seats);
                verdict.unwrap_or_else(|refusal| self.refuse(refusal, needed));
            }
        }
    }

    /// A match under way goes on without the other machine. One that has not begun cannot, if that is `needed`.
    fn refuse(&mut self, refusal: Refusal, needed: bool) {
        let peer = refusal.peer;
        if self.result.is_some() {
            return;
        }
        if needed && matches!(self.phase, Phase::Connecting { .. }) {
            self.conclude(Status::Refused { peer });
        } else {
            self.history.notices.push(Notice::Refused { peer });
        }
        self.refusal = Some(refusal);
    }

    pub(super) fn connect(&mut self) -> Result<(), NetError> {
        let Phase::Connecting { ready: was_ready } = self.phase else { return Ok(()) };
        let (round, own, roster) = (self.mesh.round, self.mesh.own, self.view.roster);
        let views = || self.mesh.members(self.mesh.seats()).filter_map(|peer| peer.stance(round)?.view());
        if was_ready && views().any(|view| view.generation == 0 && view.roster.includes(own)) {
            // Another machine has heard everyone, so the match is on even if one has vanished since.
            self.mesh.members_mut(roster).for_each(|peer| peer.member = Default::default());
            self.enter(Phase::Changing);
            return Ok(());
        } else if views().any(|view| !view.roster.includes(own)) {
            self.start_following();
            return Ok(());
        }

        let greeted = own | self.mesh.seats_where(Peer::is_accepted);
        let ready = roster.includes(own) && greeted.includes(roster);
        self.phase = Phase::Connecting { ready };
        let roster_of = |peer: &Peer| if let Stance::Ready(theirs) = peer.stance(round)? { Some(theirs) } else { None };
        let other_roster = |peer: &Peer| Some((peer.id, roster_of(peer).filter(|&theirs| theirs != roster)?));
        let differing = self.mesh.members(roster).filter_map(other_roster).find(|(_, theirs)| theirs.includes(own));
        if let Some((peer, theirs)) = differing {
            self.refuse(Refusal::of_seats(peer, "list of players", roster, theirs), true);
        } else if ready && self.mesh.members(roster).all(|peer| roster_of(peer) == Some(roster)) {
            self.mesh.members_mut(roster).for_each(|peer| peer.member = Default::default());
            self.start_epoch(self.history.confirmed())?;
        } else if let Some(peer) = self.overdue() {
            self.conclude(Status::TimedOut { peer });
        }
        Ok(())
    }

    /// The machine to blame, once the start has taken too long.
    fn overdue(&self) -> Option<PeerId> {
        let (round, mut awaited) = (self.mesh.round, self.mesh.members(self.view.roster));
        let slowest = awaited
            .clone()
            .min_by_key(|peer| (peer.is_accepted(), matches!(peer.stance(round), Some(Stance::Ready(_)))));
        let is_lost =
            |peer: &&Peer| self.mesh.has_given_up_on(peer) || matches!(peer.said.stance, Some((_, Stance::Left)));
        // A spectator needs only one of the players.
        let can_do_without = self.mesh.own.is_empty() && !awaited.clone().all(|peer| is_lost(&peer));
        let lost = awaited.find(is_lost).filter(|_| !can_do_without);
        let late = slowest.or(self.mesh.peers.first()).filter(|_| self.waited > self.mesh.settings.load_timeout);
        lost.or(late).map(|peer| peer.id)
    }
}
