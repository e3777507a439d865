//! When groups meet: which gives way, and how often a machine may try to get back into the match.

use std::time::Duration;

use tickback::SimError;

use super::mesh::Mesh;
use super::peer::Peer;
use super::roster::Priority;
use super::wire::{Group, PeerState};

const FIRST_BACK_OFF: Duration = Duration::from_secs(1);
const MAX_BACK_OFF: Duration = Duration::from_secs(16);

/// What outlasts one attempt to rejoin.
#[derive(Default)]
pub(super) struct Rejoins {
    since_last: Duration,
    back_off: Duration,
    tickets: u32,
    /// This machine has played in the match, so its state is one to go on from.
    pub(super) has_played: bool,
    /// It has taken a snapshot of the match under way.
    pub(super) has_loaded: bool,
    /// Why the latest snapshot did not load, if it did not.
    pub(super) load_error: Option<SimError>,
}

impl Rejoins {
    pub(super) fn pass_time(&mut self, elapsed: Duration) {
        self.since_last = self.since_last.saturating_add(elapsed);
    }

    /// Attempts are spaced out, so that a lasting fault does not interrupt the others again and again.
    fn is_due(&self) -> bool {
        self.since_last >= self.back_off
    }

    /// Counts an attempt, and gives the wait before the next.
    pub(super) fn count_attempt(&mut self) -> Duration {
        let is_forgiven = std::mem::take(&mut self.since_last) > 2 * MAX_BACK_OFF;
        self.back_off =
            if is_forgiven { FIRST_BACK_OFF } else { (2 * self.back_off).clamp(FIRST_BACK_OFF, MAX_BACK_OFF) };
        self.back_off
    }

    pub(super) fn next_ticket(&mut self) -> u32 {
        self.tickets = self.tickets.wrapping_add(1);
        self.tickets
    }
}

/// A group that outranks `ours`, and that we could join. It must have compared itself with us, since only then does it
/// know whether it was stopped.
pub(super) fn better_group<T>(ours: Group, mesh: &Mesh<T>, rejoins: &Rejoins) -> Option<Group> {
    let better = |peer: &Peer| {
        let has_compared = matches!(peer.state(mesh.round), Some(PeerState::PlayingApart { has_compared: true, .. }));
        let theirs = mesh.other_group(peer).filter(|theirs| has_compared && theirs.rank() > ours.rank())?;
        let can_join = match theirs.priority {
            // Its play is over, so we interrupt nothing, and any one member can hand us the result.
            Priority::Locked(_) => mesh.unreached(peer.seats).is_empty(),
            _ => mesh.unreached(theirs.view.roster).is_empty() && rejoins.is_due(),
        };
        (can_join && (theirs.view.roster & ours.view.roster).is_empty()).then_some(theirs)
    };
    mesh.peers().find_map(better)
}
