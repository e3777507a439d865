//! Starting from a saved match that only some of the machines hold.
//!
//! A machine that is ready reports the state that it would start from, and the match begins only when all report the
//! same. One that is still on frame 0 asks a holder of a later state for it, and so becomes a holder too.

use tickback::Simulate;
use tracing::{info, warn};

use super::mesh::Mesh;
use super::peer::Peer;
use super::wire::{Message, Readiness};
use crate::game::{Greeting, History, StateFrom};
use crate::input::Seats;
use crate::link::encode;
use crate::{PeerId, Refusal};

/// The member to ask for the saved state. Changing costs a second transfer, so the one `asked` is kept if it will do.
pub(super) fn choose_holder<T>(asked: Option<PeerId>, roster: Seats, mesh: &Mesh<T>) -> Option<PeerId> {
    let holds = |peer: &&Peer| peer.readiness(mesh.round).is_some_and(|ready| ready.start.frame > 0);
    mesh.members(roster).filter(holds).min_by_key(|peer| (Some(peer.id) != asked, peer.seats.lowest())).map(|it| it.id)
}

/// The refusal if two members hold different saves. They refuse each other, but each is acceptable to a machine that
/// holds none, which would otherwise wait for them.
pub(super) fn conflict<T>(roster: Seats, mesh: &Mesh<T>) -> Option<Refusal> {
    fn saved(peer: &Peer) -> Option<(&Peer, &Greeting)> {
        Some((peer, &peer.reported.greeting.as_ref().filter(|(_, greeting)| greeting.is_resumed())?.1))
    }
    let mut holders = mesh.members(roster).filter(|peer| peer.is_accepted()).filter_map(saved);
    let (_, first) = holders.next()?;
    holders.find_map(|(peer, theirs)| first.check(theirs, peer.id, peer.seats, StateFrom::Either).err())
}

/// Sends our state to the members that ask for it, and says whether it could.
pub(super) fn supply<S: Simulate<'static>, T>(roster: Seats, mesh: &mut Mesh<T>, history: &mut History<S>) -> bool {
    let (round, mut message, mut could) = (mesh.round, None, true);
    for peer in mesh.members_mut(roster).filter(|peer| !peer.standing.sent_save) {
        let Some(Readiness { request_room: Some(room), .. }) = peer.readiness(round) else { continue };
        let write = || history.snapshot().map(|it| encode(&(round, Message::Saved(Some(it))))).unwrap_or_default();
        let message = message.get_or_insert_with(write);
        peer.standing.sent_save = true;
        if (1..=room as usize).contains(&message.len()) && peer.link.queue(message) {
            info!(peer = peer.id.0, bytes = message.len(), "sending the saved match");
        } else {
            warn!(peer = peer.id.0, bytes = message.len(), "the saved match cannot be sent; it may exceed queue_bytes");
            peer.queue(round, &Message::Saved(None));
            could = false;
        }
    }
    could
}
