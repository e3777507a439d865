//! A member's side of following: snapshots, the confirmed frames, and admission.

use tickback::Simulate;
use tracing::{info, warn};

use super::mesh::Mesh;
use super::peer::{Peer, Subscriber};
use super::roster::View;
use super::wire::{Message, PackedRows, PeerState, Request, Start};
use crate::game::History;
use crate::link::encode;

/// Sends the machines that follow us what they lack, `batch` frames at a time. If we `may_admit` and one of them has
/// caught up, the result is the view that seats it.
pub(super) fn serve_followers<S: Simulate<'static>, T>(
    view: View,
    may_admit: bool,
    batch: u32,
    mesh: &mut Mesh<T>,
    history: &mut History<S>,
) -> Option<View> {
    let (round, own, timeout, confirmed) = (mesh.round, mesh.own, mesh.settings.timeout, history.confirmed());
    let may_admit = may_admit && mesh.members(view.roster).all(|peer| peer.progress(round, view).is_some());
    let close = confirmed.saturating_sub(history.kept_frames() / 2)..=confirmed;
    let mut admission = None;
    for peer in mesh.peers_mut() {
        let request = match peer.state(round) {
            Some(PeerState::Following(Some(request))) if !view.roster.includes(peer.seats) => request,
            _ => {
                peer.standing.subscriber = None;
                continue;
            }
        };
        let asks = peer.inbox.has_new_state
            && !peer.seats.is_empty()
            && request.join_at.is_some_and(|at| at.serial == peer.standing.snapshots_sent && close.contains(&at.frame));
        match peer.standing.subscriber.filter(|subscriber| subscriber.ticket == request.ticket) {
            Some(_) if asks && may_admit && admission.is_none() => {
                info!(peer = peer.id.0, seats = ?peer.seats, "admitting a player that has caught up");
                admission = Some(view.admit(own, peer.seats, request.generation));
            }
            Some(Subscriber { ticket, next: Some(next) }) => send_rows(peer, round, ticket, next, batch, history),
            // Waiting for the queue to empty limits how often a follower can have a snapshot made.
            None if peer.link.silent_for() < timeout && peer.link.is_flushed() => {
                send_snapshot(peer, round, request, history)
            }
            _ => {}
        }
    }
    admission
}

fn send_snapshot<S: Simulate<'static>>(peer: &mut Peer, round: u32, request: Request, history: &mut History<S>) {
    let Request { ticket, checkpoint: theirs, room, .. } = request;
    let (shared, parted) = ((history.audit.at(theirs.frame) == theirs).then_some(theirs.frame), peer.standing.parted);
    let serial = peer.standing.snapshots_sent.wrapping_add(1);
    peer.standing.snapshots_sent = serial;
    let start = history.snapshot().map(|snapshot| Start { ticket, serial, snapshot, parted, shared });
    let message = start.map(|start| encode(&(round, Message::Snapshot(start)))).unwrap_or_default();
    let is_sent = (1..=room as usize).contains(&message.len()) && peer.link.queue(&message);
    if is_sent {
        info!(peer = peer.id.0, bytes = message.len(), "sending a snapshot");
    } else {
        warn!(peer = peer.id.0, bytes = message.len(), "a snapshot cannot be sent; it may exceed queue_bytes");
        peer.queue(round, &Message::NoSnapshot { ticket });
    }
    peer.standing.subscriber = Some(Subscriber { ticket, next: is_sent.then_some(history.confirmed()) });
}

fn send_rows<S: Simulate<'static>>(
    peer: &mut Peer,
    round: u32,
    ticket: u32,
    next: u32,
    batch: u32,
    history: &History<S>,
) {
    let (end, checkpoint) = (history.log.end(), history.audit.newest());
    // During a change the log may be ahead of the checkpoint, and the last checkpoint must go with the last row.
    if end.saturating_sub(next) < if history.timeline.ended() { 1 } else { batch } || end > history.confirmed() {
        return;
    }
    let rows = PackedRows::of(&history.log, next, end);
    let is_sent = rows.is_some_and(|rows| peer.queue(round, &Message::Confirmed { ticket, rows, checkpoint }));
    // A follower whose queue is full gets a new snapshot when it has emptied.
    peer.standing.subscriber = is_sent.then_some(Subscriber { ticket, next: Some(end) });
}
