//! A set of seats.

use std::fmt;
use std::ops::{BitAnd, BitOr, Sub};

use serde::{Deserialize, Serialize};
use tickback::MAX_SEATS;

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Seats(u64);

impl Seats {
    pub(crate) const NONE: Self = Self(0);

    pub(crate) fn iter(self) -> impl Iterator<Item = usize> + Clone {
        let rest = |bits: &u64| Some(bits & bits.wrapping_sub(1));
        std::iter::successors(Some(self.0), rest).take_while(|&bits| bits != 0).map(|bits| Self(bits).lowest())
    }

    pub(crate) fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub(crate) fn is_empty(self) -> bool {
        self == Self::NONE
    }

    /// [`MAX_SEATS`] if there is none.
    pub(crate) fn lowest(self) -> usize {
        self.0.trailing_zeros() as usize
    }

    pub(crate) fn has(self, seat: usize) -> bool {
        seat < MAX_SEATS && self.0 >> seat & 1 == 1
    }

    /// Whether a machine with the seats `machine` is in this roster. A spectator never is.
    pub(crate) fn includes(self, machine: Self) -> bool {
        !machine.is_empty() && (machine - self).is_empty()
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
