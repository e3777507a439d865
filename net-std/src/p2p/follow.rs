//! Following a match from outside its roster, on a snapshot and a feed of confirmed frames from one member.
//!
//! A spectator does only this. A machine with seats asks for them once it has caught up, so that the others stop only
//! for an ordinary change of roster, however large the snapshot. Late joining, rejoining and repair after a desync
//! are all the same.

use std::time::Duration;

use tickback::{SimError, Simulate};

use super::audit::{Checkpoint, Comparison};
use super::peer::Peer;
use super::roster::{Seats, View};
use super::wire::{Message, Request, Stance};
use super::{Notice, OnDesync, Phase, Session, Status};
use crate::{Dismissal, NetError, PeerId};

/// Extra frames played in one update by a follower that is behind.
const CATCH_UP_FRAMES: u32 = 16;
/// A spectator stays this far behind its feed, to ride out a late datagram.
const SPECTATOR_BUFFER: Duration = Duration::from_millis(250);
const FIRST_BACK_OFF: Duration = Duration::from_secs(1);
const MAX_BACK_OFF: Duration = Duration::from_secs(16);

/// Spaces out attempts to rejoin, so that a lasting fault does not interrupt the others again and again.
#[derive(Default)]
pub(super) struct Rejoins {
    since_last: Duration,
    back_off: Duration,
    tickets: u32,
    /// This machine has played in the match, so its state is one to go on from.
    pub(super) has_played: bool,
}

impl Rejoins {
    pub(super) fn pass_time(&mut self, elapsed: Duration) {
        self.since_last = self.since_last.saturating_add(elapsed);
    }

    pub(super) fn try_now(&mut self) -> bool {
        let allowed = self.since_last >= self.back_off;
        if allowed {
            let forgiven = self.since_last > 2 * MAX_BACK_OFF;
            self.back_off =
                if forgiven { FIRST_BACK_OFF } else { (2 * self.back_off).clamp(FIRST_BACK_OFF, MAX_BACK_OFF) };
            self.since_last = Duration::ZERO;
        }
        allowed
    }
}

#[derive(Default)]
pub(super) struct Follower {
    source: Option<PeerId>,
    ticket: u32,
    /// The snapshot for `ticket` has been loaded.
    pub(super) loaded: bool,
    join_at: Option<u32>,
    /// Our seats have been asked for under `ticket`, so an admission may be on its way.
    asked: bool,
    pub(super) comparison: Comparison,
    /// The source's newest checkpoint.
    newest: Option<Checkpoint>,
}

impl Follower {
    pub(super) fn follows(&self, peer: PeerId) -> bool {
        self.source == Some(peer)
    }

    pub(super) fn request(&self, to: PeerId, checkpoint: Checkpoint, room: u32) -> Option<Request> {
        self.follows(to).then_some(Request { ticket: self.ticket, join_at: self.join_at, checkpoint, room })
    }
}

impl<S: Simulate<'static>, T> Session<S, T> {
    /// The roster of the group that `peer` plays in, if it has been heard lately.
    fn group_of(&self, peer: &Peer) -> Option<Seats> {
        let view = peer.stance(self.mesh.round)?.view()?;
        (view.roster.includes(peer.seats) && peer.link.silent_for() < self.mesh.settings.timeout).then_some(view.roster)
    }

    /// Whether datagrams get through both ways to every machine in `roster`. Without that, joining would not last.
    fn reaches(&self, roster: Seats) -> bool {
        let period = self.mesh.settings.timeout * 3 / 4;
        self.mesh.seats_where(|peer| peer.is_accepted() && peer.link.answered_within(period)).includes(roster)
    }

    /// A group that outranks ours, and that we could join.
    pub(super) fn better_group(&self) -> Option<Seats> {
        let (round, ours) = (self.mesh.round, self.view.roster);
        let settled = self.mesh.peers.iter().filter(|peer| matches!(peer.stance(round), Some(Stance::Playing { .. })));
        let mut groups = settled.filter_map(|peer| self.group_of(peer));
        groups.find(|&theirs| (theirs & ours).is_empty() && theirs.rank() > ours.rank() && self.reaches(theirs))
    }

    pub(super) fn start_following(&mut self) {
        let confirmed = self.confirmed();
        self.mesh.members_mut(self.view.roster).for_each(|peer| peer.standing.parted = Some(confirmed));
        self.mesh.peers.iter_mut().for_each(|peer| peer.standing.feed = None);
        // Moves that were sent may have taken effect in the other group, so none is sent again.
        (self.view.roster, self.locals.track) = Default::default();
        self.enter(Phase::Following(Follower::default()));
    }

    /// Whether there is nobody left to join. Groups give way on news that may be stale, so all can do so at once; and
    /// the group that we gave way to may have gone, or stopped hearing us.
    fn is_stranded(&self) -> bool {
        let timeout = self.mesh.settings.timeout;
        let could_serve = |peer: &Peer| self.group_of(peer).is_some() && peer.link.answered_within(timeout);
        self.rejoins.has_played && self.waited > timeout && !self.mesh.peers.iter().any(could_serve)
    }

    /// Asks `source` for a new snapshot.
    fn subscribe(&mut self, source: Option<PeerId>) {
        self.rejoins.tickets = self.rejoins.tickets.wrapping_add(1);
        self.phase = Phase::Following(Follower { source, ticket: self.rejoins.tickets, ..Follower::default() });
    }

    pub(super) fn follow(&mut self) -> Result<(), NetError> {
        let Phase::Following(follower) = &self.phase else { return Ok(()) };
        let (own, source) = (self.mesh.own, self.mesh.peers.iter().find(|peer| follower.follows(peer.id)));
        let view = source.and_then(|peer| peer.stance(self.mesh.round)?.view());
        if let Some(view) = view.filter(|view| follower.asked && view.roster.includes(own)) {
            self.take_view(view);
            return Ok(());
        }
        let (kept, has_frames_left) = (follower.source, follower.loaded && self.confirmed() < self.history.log.end());
        let best = self.best_source(kept);
        if self.is_stranded() {
            // As a group of one, it meets the others as after any split.
            self.take_view(View { roster: own, ..self.view });
        } else if best.is_some() && best != kept {
            self.subscribe(best);
        } else if self.waited > self.mesh.settings.connect_timeout && !has_frames_left {
            self.conclude(Status::TimedOut {
                peer: kept.or(self.mesh.peers.first().map(|peer| peer.id)).unwrap_or(PeerId(0)),
            });
        } else {
            self.play_feed(view)?;
        }
        Ok(())
    }

    /// A member of the best group that we hear: the one `kept` if it will do, or else the lowest seat.
    fn best_source(&self, kept: Option<PeerId>) -> Option<PeerId> {
        let rate = |peer: &Peer| {
            let group = self.group_of(peer).filter(|group| (*group & self.mesh.own).is_empty())?;
            Some((group.len(), kept == Some(peer.id), std::cmp::Reverse(peer.seats.lowest()), peer.id))
        };
        self.mesh.peers.iter().filter_map(rate).max().map(|(.., id)| id)
    }

    pub(super) fn hear_source(&mut self, from: PeerId, message: Message) -> Result<(), NetError> {
        let Phase::Following(follower) = &mut self.phase else { return Ok(()) };
        match message {
            _ if !follower.follows(from) || self.result.is_some() => return Ok(()),
            Message::Snapshot { ticket, state, checkpoint, parted, shared } if ticket == follower.ticket => {
                // With a program that came while we were away, nothing is known to be shared.
                let source = self.mesh.peers.iter().find(|peer| peer.id == from);
                let parted_here = source.and_then(|peer| peer.standing.parted).unwrap_or(0);
                let forks = [parted, self.evidence.take_fork()].into_iter().flatten();
                let fork = forks.fold(parted_here, u32::min).max(shared.unwrap_or(0)).min(self.history.confirmed());
                match self.history.replace(&state, checkpoint, fork) {
                    Ok(()) => {
                        (follower.loaded, follower.comparison, self.load_error) = (true, Comparison::default(), None)
                    }
                    Err(error @ SimError::CannotLoad) => return Err(error.into()),
                    // Another machine's bad bytes are not this caller's error. Joining will time out.
                    Err(error) => {
                        self.load_error = Some(error);
                        return Ok(());
                    }
                }
                // Those who shared our old timeline now differ from us as early as it did.
                for parted in self.mesh.peers.iter_mut().filter_map(|peer| peer.standing.parted.as_mut()) {
                    *parted = fork.min(*parted);
                }
                self.stopwatch.skip_to(self.history.confirmed());
                self.pace.restart();
            }
            Message::NoSnapshot { ticket } if ticket == follower.ticket => {
                self.conclude(Status::Dismissed { reason: Dismissal::StateTooLarge });
            }
            Message::Feed { ticket, rows, checkpoint } if ticket == follower.ticket && follower.loaded => {
                follower.comparison.hear(checkpoint);
                follower.newest = Some(checkpoint);
                if self.history.log.extend(&rows).is_none() {
                    self.subscribe(Some(from));
                }
            }
            _ => return Ok(()),
        }
        self.waited = Duration::ZERO;
        Ok(())
    }

    fn play_feed(&mut self, view: Option<View>) -> Result<(), NetError> {
        if !matches!(self.phase, Phase::Following(Follower { loaded: true, .. })) {
            return Ok(());
        }
        let (watching, end) = (self.mesh.own.is_empty(), self.history.log.end());
        let buffer = if watching { SPECTATOR_BUFFER.div_duration_f32(self.pace.period()).ceil() as u32 } else { 0 };
        let excess = (end - self.confirmed()).saturating_sub(2 * buffer);
        self.history.play_log(self.confirmed() + excess.min(CATCH_UP_FRAMES))?;
        while watching && self.pace.is_due() && !self.history.timeline.ended() {
            let backlog = end - self.confirmed();
            if backlog == 0 {
                self.pace.restart();
                break;
            }
            self.history.play_log(self.confirmed() + 1)?;
            self.pace.ticked((buffer as i32 - backlog as i32) / 2);
        }

        let can_join = !watching && self.confirmed() == end && view.is_some_and(|view| self.reaches(view.roster));
        let Phase::Following(follower) = &mut self.phase else { return Ok(()) };
        (follower.join_at, follower.asked) = (can_join.then_some(end), follower.asked || can_join);
        let (audit, ended) = (&self.history.audit, self.history.timeline.ended());
        // The comparison passes over checkpoints while an older one waits, and no other follows the last.
        let at_the_end = || audit.mismatch(follower.newest.filter(|_| ended)?);
        let mismatch = follower.comparison.mismatch(audit, ended).or_else(at_the_end);
        if let Some((frame, peer)) = mismatch.zip(follower.source) {
            self.history.notices.push(Notice::Desync { frame, peer });
            match self.mesh.settings.on_desync {
                OnDesync::Stop => self.conclude(Status::Desynced { frame, peer }),
                OnDesync::Repair => self.subscribe(Some(peer)),
            }
        }
        Ok(())
    }
}
