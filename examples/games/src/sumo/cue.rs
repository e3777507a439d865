//! What the game tells its presentation, and the names that make an event the same one after a rollback.

use tickback::{Fx, Tick, Vec2};

use super::{Ability, Sumo};

/// Something in the ring.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece {
    /// The wrestler of this seat.
    Wrestler(u8),
    /// The crate with this number.
    Crate(u8),
}

impl Piece {
    fn code(self) -> u16 {
        match self {
            Self::Wrestler(seat) => u16::from_le_bytes([seat, 0]),
            Self::Crate(number) => u16::from_le_bytes([number, 1]),
        }
    }

    /// A body tag. `frame` tells each life of a piece from the last, so that nothing is drawn sliding between them.
    pub(super) fn tag(self, frame: u32) -> u64 {
        u64::from(frame) << 16 | u64::from(self.code())
    }

    /// The piece that a body of this game stands for.
    pub fn from_tag(tag: u64) -> Self {
        match tag.to_le_bytes() {
            [seat, 0, ..] => Self::Wrestler(seat),
            [number, ..] => Self::Crate(number),
        }
    }
}

/// Something worth a sound or a spark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    /// Two pieces collided.
    Hit {
        /// Which two.
        pieces: [Piece; 2],
        /// Where they touched.
        at: Vec2,
        /// How fast they were closing, in metres a second.
        speed: Fx,
    },
    /// A wrestler released a charge.
    Launch {
        /// Who.
        seat: u8,
        /// From where.
        at: Vec2,
        /// Which way, as a unit vector.
        toward: Vec2,
    },
    /// A wrestler used an ability.
    Cast {
        /// Who.
        seat: u8,
        /// Which one.
        ability: Ability,
        /// From where.
        at: Vec2,
    },
    /// A piece left the ring, and the world.
    RingOut {
        /// Which.
        piece: Piece,
        /// Where it last was.
        at: Vec2,
        /// How it was moving.
        velocity: Vec2,
    },
    /// A player won a point.
    Score {
        /// Who.
        seat: u8,
        /// Their score with it.
        total: u8,
    },
}

impl Cue {
    /// Emits the cue under a key made of its kind and who took part, never of where or when.
    pub(super) fn emit(self, tick: &mut Tick<Sumo>) {
        let (kind, first, second): (u64, u16, u16) = match self {
            Self::Hit { pieces: [a, b], .. } => (0, a.code().min(b.code()), a.code().max(b.code())),
            Self::Launch { seat, .. } => (1, seat.into(), 0),
            Self::Cast { seat, ability, .. } => (2, seat.into(), ability as u16),
            Self::RingOut { piece, .. } => (3, piece.code(), 0),
            Self::Score { seat, total } => (4, seat.into(), total.into()),
        };
        tick.emit(kind << 32 | u64::from(first) << 16 | u64::from(second), self);
    }
}
