//! Who stays in the roster: what the other members propose, and who has left, fallen silent or stuck.

use std::time::Duration;

use tickback::Simulate;
use tracing::warn;

use super::mesh::Mesh;
use super::peer::Peer;
use super::roster::View;
use super::wire::PeerState;
use crate::PeerId;
use crate::game::History;
use crate::input::{OutgoingRows, Seats};

/// A member that keeps talking, but holds the match up for this many time-outs, is dropped.
const STUCK_TIMEOUTS: u32 = 5;
/// So is one that leaves this much of our moves unacknowledged. No window of the largest inputs comes near it.
const MAX_UNACKNOWLEDGED_BYTES: u64 = 16 << 20;

/// The view to hold after the latest report of the member `id`.
pub(super) fn merge_proposal<T>(view: View, mesh: &mut Mesh<T>, id: PeerId) -> View {
    let (own, round, timeout) = (mesh.own, mesh.round, mesh.settings.timeout);
    let Some(peer) = mesh.peer_mut(id).filter(|peer| view.roster.includes(peer.seats)) else { return view };
    let Some(state) = peer.state(round) else { return view };
    let (proposer, member) = (peer.seats, &mut peer.member);
    match state.group().map(|group| group.view) {
        Some(theirs) => {
            if theirs.roster.includes(own) {
                (member.has_named_us, member.silent_for) = (true, Duration::ZERO);
            }
            let heard = own | mesh.seats_where(|peer| peer.member.silent_for < timeout / 2);
            let merged = view.merge(theirs, own, proposer, heard & view.roster);
            let cause = match theirs.roster.includes(own) {
                true if merged.roster.includes(proposer) => "another player has dropped it",
                true => "it has lost players that the rest of us hear",
                false => "it has gone on without this machine",
            };
            report(view.roster - merged.roster, cause);
            merged
        }
        None if member.has_named_us => {
            let cause = if peer.has_quit() { "it has left" } else { "it has given up its seats, to catch up" };
            view.without(report(proposer, cause))
        }
        None if matches!(state, PeerState::Ready(_)) && view.generation == 0 => {
            member.silent_for = Duration::ZERO;
            view
        }
        // A joiner that has not yet heard of its admission.
        None => view,
    }
}

/// The members to go on without. `moves` are ours in this epoch, or `None` during a change, and the group has got no
/// further in the time `waited`.
pub(super) fn lost_members<S: Simulate<'static>, T>(
    roster: Seats,
    moves: Option<&OutgoingRows>,
    waited: Duration,
    mesh: &Mesh<T>,
    history: &History<S>,
) -> Seats {
    let (others, timeout, has_ended) = (roster - mesh.own, mesh.settings.timeout, history.timeline.ended());
    let restarted = mesh.seats_where(|peer| peer.inbox.has_restarted);
    let left = mesh.seats_where(|peer| peer.has_left(mesh.round));

    let limit = |peer: &Peer| match moves {
        // Every picture stands still meanwhile.
        None if !has_ended => timeout * 3 / 8 + peer.link.round_trip(),
        // Of two that cannot hear each other, the lower seat speaks first, so that only one is dropped.
        _ if peer.seats.lowest() < mesh.own.lowest() => timeout * 5 / 4,
        _ => timeout,
    };
    let is_any_overdue = mesh.members(others).any(|peer| peer.member.silent_for > limit(peer));
    // Machines that vanish together go in one change.
    let silent = mesh.seats_where(|peer| {
        is_any_overdue && (peer.member.silent_for > timeout / 2 || peer.member.silent_for > limit(peer))
    });

    let holds_up = |peer: &Peer| match moves {
        Some(_) if has_ended => peer.member.comparison.agreed != Some(history.confirmed()),
        Some(_) => peer.member.moves.end() <= history.confirmed(),
        None => true,
    };
    let is_deaf = |peer: &Peer| {
        moves.is_some_and(|it| it.end().saturating_sub(peer.member.cursor.offset()) > MAX_UNACKNOWLEDGED_BYTES)
    };
    let stuck = mesh.seats_where(|peer| (waited > timeout * STUCK_TIMEOUTS && holds_up(peer)) || is_deaf(peer));

    let causes = [
        (others - mesh.seats(), "this program has removed it"),
        (restarted, "its program has restarted"),
        (left, "it has left"),
        (silent, "it has been silent for longer than the time-out"),
        (stuck, "it answers, but has held the match up for five time-outs"),
    ];
    causes.into_iter().fold(Seats::NONE, |lost, (seats, cause)| lost | report((seats & others) - lost, cause))
}

/// Logs why seats are dropped, if any are, and gives them back.
pub(super) fn report(seats: Seats, cause: &str) -> Seats {
    if !seats.is_empty() {
        warn!(?seats, cause, "going on without a player");
    }
    seats
}
