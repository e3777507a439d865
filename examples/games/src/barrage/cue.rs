//! What the game tells its presentation, and the names that make an event the same one after a rollback.

use tickback::{Tick, Vec2};

use super::{Act, Barrage};

/// Something worth a sound or a spark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    /// A ship was hurt.
    Hit {
        /// Whose.
        seat: u8,
        /// Where it was.
        at: Vec2,
    },
    /// One or more shots just missed a ship.
    Graze {
        /// Whose.
        seat: u8,
        /// Where one of them was.
        at: Vec2,
    },
    /// A ship set off a bomb.
    Bomb {
        /// Whose.
        seat: u8,
        /// Where.
        at: Vec2,
    },
    /// A dart hurt the boss. Only some are reported.
    Wound {
        /// The dart's word.
        dart: u32,
        /// Where.
        at: Vec2,
    },
    /// An act ended.
    Break {
        /// Which.
        act: Act,
        /// Where the boss was.
        at: Vec2,
    },
}

impl Cue {
    /// Emits the cue under a key made of its kind and who took part. A projectile's id would not do: a wrong guess
    /// shifts the ids of all that are fired after it.
    pub(super) fn emit(self, tick: &mut Tick<Barrage>) {
        let (kind, who): (u64, u32) = match self {
            Self::Hit { seat, .. } => (0, seat.into()),
            Self::Graze { seat, .. } => (1, seat.into()),
            Self::Bomb { seat, .. } => (2, seat.into()),
            Self::Wound { dart, .. } => (3, dart),
            Self::Break { act, .. } => (4, act as u32),
        };
        tick.emit(kind << 32 | u64::from(who), self);
    }
}
