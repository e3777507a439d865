//! Sets of seats, and the rules by which machines with no leader agree on who is playing.
//!
//! Within a generation a roster only shrinks, so machines that intersect what they hear arrive at the same one. Only
//! admitting a machine starts a new generation, which beats every lower one.

use std::cmp::Reverse;
use std::fmt;
use std::ops::{BitAnd, BitOr, Sub};

use serde::{Deserialize, Serialize};
use tickback::MAX_SEATS;

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Seats(u64);

impl Seats {
    pub(crate) const NONE: Self = Self(0);

    pub(super) fn iter(self) -> impl Iterator<Item = usize> + Clone {
        let rest = |bits: &u64| Some(bits & bits.wrapping_sub(1));
        std::iter::successors(Some(self.0), rest).take_while(|&bits| bits != 0).map(|bits| Self(bits).lowest())
    }

    pub(super) fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub(super) fn is_empty(self) -> bool {
        self == Self::NONE
    }

    /// [`MAX_SEATS`] if there is none.
    pub(super) fn lowest(self) -> usize {
        self.0.trailing_zeros() as usize
    }

    pub(crate) fn has(self, seat: usize) -> bool {
        seat < MAX_SEATS && self.0 >> seat & 1 == 1
    }

    /// Whether a machine with the seats `machine` is in this roster. A spectator never is.
    pub(super) fn includes(self, machine: Self) -> bool {
        !machine.is_empty() && (machine - self).is_empty()
    }

    /// Of two groups that meet, the one of higher rank plays on, and the other joins it.
    pub(super) fn rank(self) -> impl Ord {
        (self.len(), Reverse(self.lowest()))
    }
}

impl FromIterator<usize> for Seats {
    /// Every seat must be below [`MAX_SEATS`].
    fn from_iter<I: IntoIterator<Item = usize>>(seats: I) -> Self {
        seats.into_iter().map(|seat| Self(1 << seat)).collect()
    }
}

impl FromIterator<Self> for Seats {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::NONE, BitOr::bitor)
    }
}

impl BitOr for Seats {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Seats {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Seats {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl fmt::Debug for Seats {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

/// Who plays. It names an epoch: one GGRS session, from the frame on which all its members agreed to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct View {
    pub(super) generation: u64,
    pub(super) roster: Seats,
}

impl View {
    pub(super) fn without(self, seats: Seats) -> Self {
        Self { roster: self.roster - seats, ..self }
    }

    /// The generation ends in the admitter's seat, so that two admissions at once cannot be taken for one.
    pub(super) fn admit(self, admitter: Seats, joiner: Seats) -> Self {
        let next = (self.generation | (MAX_SEATS as u64 - 1)).saturating_add(1 + admitter.lowest() as u64);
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
