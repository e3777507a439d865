//! A member's side of following: snapshots, the feed of confirmed frames, and admission.

use tickback::Simulate;

use super::log::KEPT_FRAMES;
use super::peer::Feed;
use super::wire::{Message, Request, Stance};
use super::{Phase, Session};
use crate::link::encode;

impl<S: Simulate<'static>, T> Session<S, T> {
    pub(super) fn serve_followers(&mut self) {
        for index in 0..self.mesh.peers.len() {
            let peer = &mut self.mesh.peers[index];
            let can_serve =
                matches!(self.phase, Phase::Playing(_) | Phase::Changing) && !self.view.roster.includes(peer.seats);
            match peer.stance(self.mesh.round) {
                Some(Stance::Following(Some(request))) if can_serve => self.serve(index, request),
                _ => peer.standing.feed = None,
            }
        }
    }

    fn serve(&mut self, index: usize, request: Request) {
        let peer = &self.mesh.peers[index];
        let (seats, is_present) = (peer.seats, peer.link.silent_for() < self.mesh.settings.timeout);
        match peer.standing.feed.filter(|feed| feed.ticket == request.ticket) {
            Some(_) if peer.inbox.new_stance && !seats.is_empty() && self.can_admit(request) => {
                self.take_view(self.view.admit(self.mesh.own, seats));
            }
            Some(Feed { ticket, next: Some(next) }) => self.send_rows(index, ticket, next),
            // Waiting for the queue to empty limits how often a follower can have a snapshot made.
            None if is_present && peer.link.is_flushed() => self.send_snapshot(index, request),
            _ => {}
        }
    }

    fn can_admit(&self, request: Request) -> bool {
        let (round, view, confirmed) = (self.mesh.round, self.view, self.confirmed());
        let is_close = |at| (confirmed.saturating_sub(KEPT_FRAMES / 2)..=confirmed).contains(&at);
        request.join_at.is_some_and(is_close)
            && matches!(self.phase, Phase::Playing(_))
            && self.result.is_none()
            && !self.history.timeline.ended()
            && self.mesh.members(view.roster).all(|peer| peer.progress(round, view).is_some())
    }

    fn send_snapshot(&mut self, index: usize, Request { ticket, checkpoint: theirs, room, .. }: Request) {
        let shared = (self.history.audit.at(theirs.frame) == theirs).then_some(theirs.frame);
        let (frame, checkpoint, peer) = (self.confirmed(), self.history.audit.newest(), &mut self.mesh.peers[index]);
        let mut state = Vec::new();
        let sent = self.history.write_confirmed(&mut state).is_some_and(|len| {
            state.truncate(len);
            let parted = peer.standing.parted;
            let message = encode(&(self.mesh.round, Message::Snapshot { ticket, state, checkpoint, parted, shared }));
            message.len() <= room as usize && peer.link.queue(&message)
        });
        if !sent {
            peer.tell(self.mesh.round, &Message::NoSnapshot { ticket });
        }
        peer.standing.feed = Some(Feed { ticket, next: sent.then_some(frame) });
    }

    fn send_rows(&mut self, index: usize, ticket: u32, next: u32) {
        let (log, checkpoint) = (&self.history.log, self.history.audit.newest());
        let batch = self.mesh.settings.send_interval().div_duration_f32(self.pace.period()).round() as u32;
        // During a change the log may be ahead of the checkpoint, and the last checkpoint must go with the last row.
        if log.end() - next < if self.history.timeline.ended() { 1 } else { batch.max(1) }
            || log.end() > self.confirmed()
        {
            return;
        }
        let (round, peer) = (self.mesh.round, &mut self.mesh.peers[index]);
        let sent = log
            .between(next, log.end())
            .is_some_and(|rows| peer.tell(round, &Message::Feed { ticket, rows, checkpoint }));
        // A follower whose queue is full gets a new snapshot when it has emptied.
        peer.standing.feed = sent.then_some(Feed { ticket, next: Some(log.end()) });
    }
}
