//! Changing the roster. GGRS never sees a disconnect: its session is dropped, and another starts where the longest of
//! the members' logs ends.
//!
//! A machine that takes a new view stops confirming frames, and reports the view and the end of its log. A view starts
//! only when every member has reported it, and never before the end of any member's log, so no two members ever confirm
//! different frames.

use std::time::Duration;

use super::mesh::Mesh;
use super::peer::Peer;
use super::roster::View;
use super::wire::{Message, PackedRows, PeerState};
use crate::input::RowLog;

/// The picture stands still while the members agree on a view and its first frame.
pub(super) struct Changing {
    pub(super) view: View,
    pub(super) waited: Duration,
}

impl Changing {
    /// Whether the view's first frame is known, and is where our log ends.
    pub(super) fn is_agreed<T>(&self, mesh: &Mesh<T>, log: &RowLog) -> bool {
        let (members, own_end) = (mesh.members(self.view.roster), log.end());
        let told = members.clone().find_map(|peer| peer.progress(mesh.round, self.view)?.start);
        let mut ends = members.map(|peer| reported_end(peer, mesh.round, self.view));
        told.or_else(|| ends.try_fold(own_end, |longest, end| Some(longest.max(end?)))) == Some(own_end)
    }
}

fn reported_end(peer: &Peer, round: u32, view: View) -> Option<u32> {
    match peer.state(round)? {
        PeerState::Changing { group, end } if group.view == view => Some(end),
        _ => None,
    }
}

/// Sends each member that reports `view` with a log that ends before `start` the rest of ours.
pub(super) fn supply_logs<T>(view: View, start: u32, mesh: &mut Mesh<T>, log: &RowLog) {
    let round = mesh.round;
    for peer in mesh.members_mut(view.roster).filter(|peer| peer.member.supplied != Some(view)) {
        if let Some(end) = reported_end(peer, round, view).filter(|&end| end < start)
            && PackedRows::of(log, end, start).is_some_and(|rows| peer.queue(round, &Message::Missing { view, rows }))
        {
            peer.member.supplied = Some(view);
        }
    }
}
