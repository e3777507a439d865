//! Finds a session's result, and holds it back until the others no longer need this machine.

use std::time::Duration;

use tickback::Simulate;

use super::peer::Peer;
use super::wire::Stance;
use super::{Phase, Session, Status};

/// The longest that a result is repeated to members that do not answer.
const LINGER: Duration = Duration::from_secs(1);
/// The longest wait for evidence, and for followers to take the last frames.
const LONG_LINGER: Duration = Duration::from_secs(10);
/// Enough datagrams for one to get through. If none does, the others time out.
const FAREWELL: Duration = Duration::from_millis(300);

impl<S: Simulate<'static>, T> Session<S, T> {
    pub(super) fn conclude(&mut self, result: Status) {
        self.result = Some((result, Duration::ZERO));
        // After a desync, the recording waits for the other side's evidence.
        if !matches!(result, Status::Desynced { .. }) {
            self.history.stop_recording();
        }
    }

    pub(super) fn review(&mut self) {
        if self.result.is_none() && self.is_finished() {
            self.conclude(Status::Finished);
        }
        self.status = match (self.result, &self.phase) {
            (Some((result, known_for)), _) if self.status.is_over() || self.may_go(result, known_for) => result,
            (Some(_), _) => Status::Ending,
            (None, Phase::Connecting { .. }) => Status::Connecting,
            (None, Phase::Following(follower)) if !follower.loaded || !self.mesh.own.is_empty() => Status::Joining,
            (None, Phase::Changing) if matches!(self.status, Status::Connecting | Status::Joining) => self.status,
            (None, _) if self.history.timeline.ended() => Status::Ending,
            (None, _) => Status::Playing,
        };
        if self.status.is_over() {
            self.history.stop_recording();
        }
    }

    fn is_finished(&self) -> bool {
        let last = Some(self.confirmed());
        let agrees = |peer: &Peer| peer.member.comparison.agreed == last || peer.has_left(self.mesh.round);
        self.history.timeline.ended()
            && match &self.phase {
                Phase::Playing(_) => self.mesh.members(self.view.roster).all(agrees) && !self.hears_better_group(),
                Phase::Following(follower) => follower.loaded,
                _ => false,
            }
    }

    /// Whether our result may yet be replaced by that of a group which is forming, or which we are about to join.
    fn hears_better_group(&self) -> bool {
        let outranks = |peer: &Peer| {
            let view = peer.stance(self.mesh.round).and_then(Stance::view);
            !self.view.roster.includes(peer.seats)
                && peer.link.answered_within(self.mesh.settings.timeout)
                && view.is_some_and(|view| view.roster.rank() > self.view.roster.rank())
        };
        self.waited < LONG_LINGER && self.mesh.peers.iter().any(outranks)
    }

    fn may_go(&self, result: Status, known_for: Duration) -> bool {
        let (round, view) = (self.mesh.round, self.view);
        let mut present =
            self.mesh.peers.iter().filter(|peer| peer.link.silent_for() < LINGER && !peer.has_left(round));
        let is_done =
            |peer: &Peer| peer.has_left(round) || peer.progress(round, view).is_some_and(|theirs| theirs.done);
        let all_done = self.mesh.members(view.roster).all(is_done);
        match result {
            Status::Finished => {
                // Outsiders that have yet to take our last frame.
                let needs_us = |peer: &Peer| match peer.stance(round) {
                    _ if view.roster.includes(peer.seats) || view.roster.is_empty() => false,
                    Some(Stance::Following(Some(_))) => peer.standing.feed.is_none() || !peer.link.is_flushed(),
                    Some(Stance::Following(None) | Stance::Playing { .. } | Stance::Changing { .. }) => {
                        !peer.seats.is_empty()
                    }
                    _ => false,
                };
                // A desync on the last frames can be repaired before its evidence has crossed.
                let is_exchanging =
                    |peer: &Peer| self.evidence.is_fresh() && (!self.evidence.has_rival() || !peer.link.is_flushed());
                let is_needed = present.any(|peer| needs_us(peer) || is_exchanging(peer));
                known_for >= LONG_LINGER || ((all_done || known_for >= LINGER) && !is_needed)
            }
            Status::Desynced { .. } => {
                let is_exchanging = |peer: &Peer| {
                    let is_owed = peer.member.disputed.is_some() && !peer.member.gave_evidence;
                    view.roster.includes(peer.seats) && (is_owed || peer.link.is_busy() || !is_done(peer))
                };
                known_for >= LONG_LINGER || !present.any(is_exchanging)
            }
            // The others need our greeting to name the difference too.
            Status::Refused { .. } => {
                known_for >= 2 * FAREWELL || present.all(|peer| peer.link.is_open() && !peer.link.is_busy())
            }
            Status::Left => known_for >= FAREWELL || self.mesh.peers.is_empty(),
            _ => true,
        }
    }
}
