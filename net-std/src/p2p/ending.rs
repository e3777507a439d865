//! Finds a session's result, and holds it back until the others no longer need this machine.

use std::time::Duration;

use tickback::Simulate;
use tracing::warn;

use super::desync::Dispute;
use super::mesh::Mesh;
use super::peer::Peer;
use super::phase::Phase;
use super::quorum::Quorum;
use super::roster::Priority;
use super::wire::{Group, Message, PeerState, Verdict};
use crate::Status;
use crate::game::History;
use crate::input::Seats;

/// How long the end of a match waits for a machine that has been cut off: to settle the result, and again to hand it over.
const OUTAGE_WAIT: Duration = Duration::from_secs(10);
/// A view that is younger than this may yet turn out to be a quorum.
const VOTING_TIME: Duration = Duration::from_secs(4);
/// The longest wait for a result, beyond two time-outs, while no snapshot is under way.
const MAX_WAIT: Duration = Duration::from_secs(30);
/// A machine that has been silent for this long is not waited for in the lesser matters.
const AWAY: Duration = Duration::from_secs(1);
/// Enough datagrams for one to get through. If none does, the others time out.
const FAREWELL: Duration = Duration::from_millis(300);

/// How near a session is to being over.
#[derive(Clone, Copy)]
pub(super) enum Outcome {
    /// The last frame, once there is one, has been confirmed for `ended_for`.
    Open {
        ended_for: Duration,
    },
    /// The status is `Ending`, while the result is handed to the others.
    Known {
        result: Status,
        age: Duration,
    },
    Over(Status),
}

impl Outcome {
    pub(super) fn result(self) -> Option<Status> {
        match self {
            Self::Open { .. } => None,
            Self::Known { result, .. } | Self::Over(result) => Some(result),
        }
    }

    pub(super) fn pass_time(&mut self, elapsed: Duration, has_ended: bool) {
        match self {
            Self::Open { ended_for } if !has_ended => *ended_for = Duration::ZERO,
            Self::Open { ended_for: time } | Self::Known { age: time, .. } => *time = time.saturating_add(elapsed),
            Self::Over(_) => {}
        }
    }
}

/// The result of a timeline that has ended, if it is settled. It locks our vote when the time has come.
pub(super) fn settle<S: Simulate<'static>, T>(
    ended_for: Duration,
    (phase, ours): (&Phase<S::Input>, Option<Group>),
    quorum: &mut Quorum,
    mesh: &Mesh<T>,
    history: &History<S>,
) -> Option<Status> {
    let (round, roster, last) = (mesh.round, phase.roster(), history.audit.newest());
    let verdict = |peer: &Peer| peer.standing.result.filter(|(_, theirs)| *theirs == last).map(|(verdict, _)| verdict);
    // Other machines name seats too, and a game may index by the one that it is given.
    let seats: Seats = (0..history.timeline.sim().layout().seats()).collect();
    if mesh.peers().any(|peer| verdict(peer) == Some(Verdict::Finished)) {
        return Some(Status::Finished);
    }
    for peer in mesh.peers().filter(|peer| phase.is_partner(peer)) {
        if let Some(Verdict::Unconfirmed { seat }) = verdict(peer) {
            // If it is this machine that came too late for the vote, then to us it is the other that was missing.
            return Some(Status::Unconfirmed {
                seat: if (seats - mesh.own).has(seat.into()) { seat.into() } else { peer.seats.lowest() },
            });
        }
    }

    let is_hopeless = match phase {
        Phase::Connecting(_) => return None,
        Phase::Playing(playing) if quorum.has_attempted(playing.view) => {
            // One that comes back in time may bring the better claim. Those who follow us have none, nor has a group that
            // we hear and outrank.
            let may_return = |peer: &Peer| {
                let is_apart = !peer.seats.is_empty() && !roster.includes(peer.seats) && !peer.has_left(round);
                let is_following = matches!(peer.state(round), None | Some(PeerState::Following(_)));
                let is_outranked =
                    mesh.other_group(peer).zip(ours).is_some_and(|(theirs, ours)| theirs.rank() < ours.rank());
                is_apart && !is_following && !is_outranked && peer.link.silent_for() < OUTAGE_WAIT
            };
            // A member's lock may belong to a result that stands somewhere, and we may be left to carry this quorum on.
            let has_lock = |peer: &Peer| peer.group(round).is_some_and(|it| matches!(it.priority, Priority::Locked(_)));
            if ended_for > OUTAGE_WAIT || mesh.members(roster).any(has_lock) || !mesh.peers().any(may_return) {
                quorum.lock = Some(playing.view.term());
            }
            let agrees = |peer: &Peer| {
                let is_locked = |priority| priority == Priority::Locked(playing.view.term());
                peer.progress(round, playing.view).is_some_and(|progress| progress.checkpoint == last)
                    && peer.group(round).is_some_and(|group| is_locked(group.priority))
            };
            if quorum.lock == Some(playing.view.term()) && mesh.members(roster).all(agrees) {
                return Some(Status::Finished);
            }
            false
        }
        Phase::Playing(playing) => ended_for > OUTAGE_WAIT && playing.waited > VOTING_TIME,
        Phase::Changing(_) => false,
        Phase::Following(following) => following.waited > OUTAGE_WAIT && mesh.own.is_empty(),
    };
    if (is_hopeless || ended_for > MAX_WAIT + 2 * mesh.settings.timeout) && !mesh.is_transferring() {
        let partners = mesh.seats_where(|peer| phase.is_partner(peer));
        let absent = mesh.seats() - roster - mesh.own;
        let candidates = [
            seats & quorum.missing(roster | mesh.own),
            if roster.is_empty() { partners } else { absent },
            partners,
            absent,
        ];
        let missing = candidates.into_iter().find(|seats| !seats.is_empty()).unwrap_or(mesh.own);
        warn!(?missing, "the result cannot be confirmed without these seats");
        return Some(Status::Unconfirmed { seat: missing.iter().next().unwrap_or(0) });
    }
    None
}

/// Tells every machine the result once, if it is one that concerns them.
pub(super) fn announce<S: Simulate<'static>, T>(result: Status, mesh: &mut Mesh<T>, history: &History<S>) {
    let verdict = match result {
        Status::Finished => Verdict::Finished,
        Status::Unconfirmed { seat } => Verdict::Unconfirmed { seat: seat as u8 },
        Status::Desynced { .. } => Verdict::Desynced,
        _ => return,
    };
    let round = mesh.round;
    for peer in mesh.peers_mut().filter(|peer| peer.standing.sent_greeting && !peer.standing.sent_result) {
        peer.standing.sent_result = peer.queue(round, &Message::Result(verdict, history.audit.newest()));
    }
}

/// Whether the others can do without this machine, which has known its result for `age` as a member of `roster`.
pub(super) fn may_go<S: Simulate<'static>, T>(
    (result, age): (Status, Duration),
    roster: Seats,
    dispute: &Dispute,
    mesh: &Mesh<T>,
    history: &History<S>,
) -> bool {
    let round = mesh.round;
    let heard_within = |time| mesh.peers().filter(move |peer| peer.link.silent_for() < time && !peer.has_left(round));
    let is_overdue = age >= OUTAGE_WAIT && !mesh.is_transferring();
    match result {
        Status::Finished | Status::Unconfirmed { .. } => {
            let needs_us = |peer: &Peer| match peer.state(round) {
                // It is about to stop, and may never acknowledge ours.
                _ if peer.standing.result.is_some() => {
                    peer.link.is_busy() && (age < FAREWELL || peer.link.is_transferring())
                }
                _ if roster.includes(peer.seats) => true,
                Some(PeerState::Following(Some(_))) if !roster.is_empty() => {
                    peer.standing.subscriber.is_none() || !peer.link.is_flushed()
                }
                Some(PeerState::Following(None) | PeerState::PlayingApart { .. } | PeerState::Changing { .. }) => {
                    !roster.is_empty() && !peer.seats.is_empty() && peer.link.silent_for() < AWAY
                }
                _ => false,
            };
            // A desync on the last frames can be repaired before its evidence has crossed.
            let is_exchanging =
                |peer: &Peer| dispute.is_fresh() && (history.evidence.rivals.is_empty() || !peer.link.is_flushed());
            is_overdue || !(heard_within(OUTAGE_WAIT).any(needs_us) || heard_within(AWAY).any(is_exchanging))
        }
        Status::Desynced { .. } => {
            let is_exchanging = |peer: &Peer| {
                let owes_evidence = peer.member.disputed.is_some() && !peer.member.gave_evidence;
                roster.includes(peer.seats) && (owes_evidence || peer.link.is_busy() || peer.standing.result.is_none())
            };
            is_overdue || !heard_within(AWAY).any(is_exchanging)
        }
        // The others need our greeting to name the difference too, or our word that a saved match is too large.
        Status::Refused { .. } | Status::Dismissed { .. } => {
            age >= 2 * FAREWELL || heard_within(AWAY).all(|peer| peer.link.is_open() && !peer.link.is_busy())
        }
        Status::Left => age >= FAREWELL || mesh.peers().next().is_none(),
        _ => true,
    }
}
