//! Changing the roster. GGRS never sees a disconnect: its session is dropped, and another starts where the longest of
//! the members' logs ends.
//!
//! A machine that takes a new view stops confirming frames, and reports the view and the end of its log. A view starts
//! only when every member has reported it, and never before the end of any member's log, so no two members ever confirm
//! different frames.

use std::time::Duration;

use tickback::Simulate;

use super::bridge::Bridge;
use super::moves::Stream;
use super::peer::{Member, Peer};
use super::roster::{Seats, View};
use super::wire::{Message, Rows, Stance};
use super::{Phase, Session};
use crate::NetError;

/// A member that keeps talking, but holds the match up for this many time-outs, is dropped.
const STUCK_TIMEOUTS: u32 = 5;

impl<S: Simulate<'static>, T> Session<S, T> {
    pub(super) fn keep_roster(&mut self) -> Result<(), NetError> {
        if !matches!(self.phase, Phase::Changing | Phase::Playing(_)) {
            return Ok(());
        }
        for index in 0..self.mesh.peers.len() {
            self.hear_member(index);
        }
        self.take_view(self.view.without(self.departed() | self.silent() | self.stuck() | self.outvoted()));
        if self.better_group().is_some() && self.rejoins.try_now() {
            self.start_following();
            return Ok(());
        }
        self.supply_logs();
        match self.agreed_start() {
            Some(start) => self.start_epoch(start),
            None => Ok(()),
        }
    }

    fn hear_member(&mut self, index: usize) {
        let (own, round, timeout) = (self.mesh.own, self.mesh.round, self.mesh.settings.timeout);
        let peer = &mut self.mesh.peers[index];
        let is_news = peer.inbox.new_stance && self.view.roster.includes(peer.seats);
        let Some(stance) = peer.stance(round).filter(|_| is_news) else { return };
        let (proposer, member) = (peer.seats, &mut peer.member);
        match stance.view() {
            Some(theirs) => {
                if theirs.roster.includes(own) {
                    (member.seen, member.silent_for) = (true, Duration::ZERO);
                }
                let heard = own | self.mesh.seats_where(|peer| peer.member.silent_for < timeout / 2);
                self.take_view(self.view.merge(theirs, own, proposer, heard & self.view.roster));
            }
            None if member.seen => self.take_view(self.view.without(proposer)),
            None if matches!(stance, Stance::Ready(_)) && self.view.generation == 0 => {
                member.silent_for = Duration::ZERO
            }
            // A joiner that has not yet heard of its admission.
            None => {}
        }
    }

    /// The seats whose machines have left, restarted or been forgotten.
    fn departed(&self) -> Seats {
        // At the end of the match, nothing more is needed from one that has gone on to the next.
        let has_left = |peer: &Peer| peer.has_left(self.mesh.round) && !self.history.timeline.ended();
        let present = self.mesh.seats_where(|peer| !has_left(peer) && !peer.inbox.restarted);
        self.view.roster - present - self.mesh.own
    }

    fn silent(&self) -> Seats {
        let (timeout, own) = (self.mesh.settings.timeout, self.mesh.own);
        let limit = |peer: &Peer| match self.phase {
            Phase::Changing => timeout * 3 / 8 + peer.link.round_trip(),
            // Of two that cannot hear each other, the lower seat speaks first, so that only one is dropped.
            _ if peer.seats.lowest() < own.lowest() => timeout * 5 / 4,
            _ => timeout,
        };
        let overdue = self.mesh.seats_where(|peer| peer.member.silent_for > limit(peer)) & self.view.roster;
        // Machines that vanish together go in one change.
        let fading = self.mesh.seats_where(|peer| peer.member.silent_for > timeout / 2);
        if overdue.is_empty() { Seats::NONE } else { overdue | fading }
    }

    fn stuck(&self) -> Seats {
        let (settings, confirmed) = (&self.mesh.settings, self.history.confirmed());
        let holds_up = |peer: &Peer| match self.phase {
            Phase::Playing(_) if self.history.timeline.ended() => peer.member.comparison.agreed != Some(confirmed),
            Phase::Playing(_) => peer.member.track.end() <= confirmed,
            _ => true,
        };
        let too_long = self.waited > settings.timeout * STUCK_TIMEOUTS;
        self.mesh.seats_where(|peer| {
            (too_long && holds_up(peer)) || peer.member.stream.unacked_bytes() > settings.queue_bytes
        })
    }

    /// Stops play and reports `view`, unless it is the one held.
    pub(super) fn take_view(&mut self, mut view: View) {
        // Another machine's roster may name seats that have no machine here, or only some of a machine's.
        view.roster = self.mesh.own | self.mesh.members(view.roster).map(|peer| peer.seats).collect();
        if view == self.view {
            return;
        }
        let confirmed = self.history.confirmed();
        for peer in self.mesh.members_mut(self.view.roster - view.roster) {
            peer.standing.parted = Some(confirmed);
        }
        for peer in self.mesh.members_mut(view.roster - self.view.roster) {
            (peer.standing.parted, peer.standing.feed) = (None, None);
            peer.member = Member { since: confirmed, ..Member::default() };
        }
        self.mesh.members_mut(view.roster).for_each(|peer| peer.credit = Duration::MAX);
        self.view = view;
        self.enter(Phase::Changing);
    }

    /// Sends each member that reports our view with a shorter log the rest of ours.
    fn supply_logs(&mut self) {
        let (round, view, log) = (self.mesh.round, self.view, &self.history.log);
        // Moves kept from the last epoch can confirm frames before the others have started. Those must not be sent,
        // or a member would report a log that is longer than the start.
        let start = if let Phase::Playing(bridge) = &self.phase { bridge.start() } else { log.end() };
        for peer in self.mesh.members_mut(view.roster).filter(|peer| peer.member.supplied != Some(view)) {
            if let Some(Stance::Changing { view: theirs, end }) = peer.stance(round)
                && theirs == view
                && end < start
                && log.between(end, start).is_some_and(|rows| peer.tell(round, &Message::Missing { view, rows }))
            {
                peer.member.supplied = Some(view);
            }
        }
    }

    pub(super) fn hear_missing(&mut self, from: Seats, view: View, rows: &Rows) {
        if matches!(self.phase, Phase::Changing) && view == self.view && view.roster.includes(from) {
            self.history.log.extend(rows);
        }
    }

    /// The first frame of our view, once it is known and our log reaches it.
    fn agreed_start(&self) -> Option<u32> {
        let (round, end, members) = (self.mesh.round, self.history.log.end(), self.mesh.members(self.view.roster));
        let reported = |peer: &Peer| match peer.stance(round)? {
            Stance::Changing { view, end } if view == self.view => Some(end),
            _ => None,
        };
        let told = members.clone().find_map(|peer| peer.progress(round, self.view)?.start);
        let start = told.or_else(|| members.map(reported).try_fold(end, |longest, end| Some(longest.max(end?))));
        start.filter(|&start| start == end && matches!(self.phase, Phase::Changing))
    }

    pub(super) fn start_epoch(&mut self, start: u32) -> Result<(), NetError> {
        self.history.play_log(start)?;
        let (own, roster, layout) = (self.mesh.own, self.view.roster, self.sim().layout());
        self.locals.track.discard_before(start);
        for peer in self.mesh.members_mut(roster) {
            let member = &mut peer.member;
            (member.stream, member.lead) = (Stream::new(start, own.len(), peer.seats.len()), Default::default());
            member.track.discard_before(start);
            self.locals.track.since(start).for_each(|moves| member.stream.write(moves, layout));
            peer.credit = Duration::MAX;
        }
        let others: Vec<_> = self.mesh.members(roster).map(|peer| peer.seats).collect();
        let before = start.checked_sub(1).and_then(|frame| self.history.log.get(frame));
        let bridge = Bridge::new(start, own, &others, self.mesh.settings.window, before)?;
        self.pace.restart();
        self.rejoins.has_played = true;
        self.enter(Phase::Playing(Box::new(bridge)));
        Ok(())
    }
}
