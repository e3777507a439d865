//! The rules by which machines with no leader agree on who is playing.
//!
//! Within a generation a roster only shrinks, so machines that intersect what they hear arrive at the same one. Only
//! admitting a machine starts a new generation, which beats every lower one.

use serde::{Deserialize, Serialize};
use tickback::MAX_SEATS;

use crate::input::Seats;

/// Who plays. It names an epoch: one GGRS session, from the frame on which all its members agreed to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct View {
    pub(super) generation: u64,
    pub(super) roster: Seats,
}

/// Orders the views that any one machine takes, one after another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Term {
    generation: u64,
    absent_seats: u8,
}

/// What counts before size when two groups meet, from the lowest up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Priority {
    /// It has heard a group that went on while it stood still.
    Stopped,
    Running,
    /// It has played to the end, and bound itself to that result in the quorum of this term.
    Locked(Term),
}

impl View {
    pub(super) fn term(self) -> Term {
        Term { generation: self.generation, absent_seats: (MAX_SEATS - self.roster.len()) as u8 }
    }

    pub(super) fn without(self, seats: Seats) -> Self {
        Self { roster: self.roster - seats, ..self }
    }

    /// The generation passes the joiner's too, so that no machine's term ever falls. It ends in the admitter's seat, so
    /// that two admissions at once cannot be taken for one.
    pub(super) fn admit(self, admitter: Seats, joiner: Seats, joiners_generation: u64) -> Self {
        let last = self.generation.max(joiners_generation) | (MAX_SEATS as u64 - 1);
        let next = last.saturating_add(1 + admitter.lowest() as u64);
        Self { generation: next, roster: self.roster | joiner }
    }

    /// The view to hold once the member `proposer` has said that it holds `theirs`. `heard` are the members that this
    /// machine, `own`, has heard lately, itself included.
    pub(super) fn merge(self, theirs: Self, own: Seats, proposer: Seats, heard: Seats) -> Self {
        let (included, narrows) = (theirs.roster.includes(own), !theirs.roster.includes(self.roster));
        if theirs.generation < self.generation {
            self
        } else if included && theirs.generation > self.generation {
            theirs
        } else if narrows && (heard - proposer).len() > theirs.roster.len() {
            // Otherwise one deaf machine could evict those that it cannot hear.
            self.without(proposer)
        } else if included {
            Self { roster: self.roster & theirs.roster, ..self }
        } else {
            // The whole group that left us out goes, so that its members cannot take this for an accusation of one.
            self.without((theirs.roster | proposer) - own)
        }
    }
}
