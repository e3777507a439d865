//! What the game's bodies stand for, what it tells its presentation, and the names that make an event the same one
//! after a rollback.

use tickback::{Fx, Tick, Vec2};

use super::Brawl;

/// What a body stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece {
    /// The ground, or a post that something hangs from.
    Ground,
    /// The moving platform with this number.
    Lift(u8),
    /// A plank of the bridge with this number.
    Plank(u8),
    /// The swinging ball with this number.
    Hazard(u8),
    /// An item of this kind.
    Item(u8),
    /// The fighter of this seat.
    Fighter(u8),
}

impl Piece {
    fn code(self) -> u16 {
        u16::from_le_bytes(match self {
            Self::Ground => [0, 0],
            Self::Lift(number) => [number, 1],
            Self::Plank(bridge) => [bridge, 2],
            Self::Hazard(number) => [number, 3],
            Self::Item(kind) => [kind, 4],
            Self::Fighter(seat) => [seat, 5],
        })
    }

    /// A body tag. `life` tells each body of a piece from the others, so that nothing is drawn sliding between them.
    pub(super) fn tag(self, life: u32) -> u64 {
        u64::from(life) << 16 | u64::from(self.code())
    }

    /// The piece that a body of this game stands for.
    pub fn from_tag(tag: u64) -> Self {
        match tag.to_le_bytes() {
            [number, 1, ..] => Self::Lift(number),
            [bridge, 2, ..] => Self::Plank(bridge),
            [number, 3, ..] => Self::Hazard(number),
            [kind, 4, ..] => Self::Item(kind),
            [seat, 5, ..] => Self::Fighter(seat),
            _ => Self::Ground,
        }
    }
}

/// Something worth a sound or a spark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    /// A fighter jumped.
    Jump {
        /// Who.
        seat: u8,
        /// Where its feet were.
        at: Vec2,
    },
    /// A fighter threw an item.
    Throw {
        /// Who.
        seat: u8,
    },
    /// A fighter was hit.
    Hit {
        /// Who.
        seat: u8,
        /// By a fighter, an item or a hazard.
        by: Piece,
        /// Where.
        at: Vec2,
        /// The knockback, in metres a second.
        speed: Fx,
    },
    /// A fighter left the blast zone.
    KnockOut {
        /// Who.
        seat: u8,
        /// Where.
        at: Vec2,
    },
}

impl Cue {
    /// Emits the cue under a key made of its kind and who took part, never of where or when.
    pub(super) fn emit(self, tick: &mut Tick<Brawl>) {
        let (kind, seat, other): (u64, u8, u16) = match self {
            Self::Jump { seat, .. } => (0, seat, 0),
            Self::Throw { seat } => (1, seat, 0),
            Self::Hit { seat, by, .. } => (2, seat, by.code()),
            Self::KnockOut { seat, .. } => (3, seat, 0),
        };
        tick.emit(kind << 32 | u64::from(seat) << 16 | u64::from(other), self);
    }
}
