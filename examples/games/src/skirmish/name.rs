//! What a body's tag and layer say about it, so that a query's result leads straight to the game's record.

use super::Kind;

/// The layer of the rocks and the sea.
pub(super) const GROUND: u32 = 1;

/// The layer of a seat's soldiers.
pub(super) const fn troops(seat: u8) -> u32 {
    2 << (seat % 4)
}

/// The layer of a seat's walls and keep.
pub(super) const fn buildings(seat: u8) -> u32 {
    troops(seat) << 4
}

/// The layers of the other seats' soldiers.
pub(super) const fn enemy_troops(seat: u8) -> u32 {
    0b11110 & !troops(seat)
}

/// The layers of all that the other seats own.
pub(super) const fn enemies(seat: u8) -> u32 {
    enemy_troops(seat) | enemy_troops(seat) << 4
}

/// A sort of thing that a seat owns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece {
    /// A soldier.
    Soldier(Kind),
    /// One cell of wall.
    Wall,
    /// The keep.
    Keep,
}

/// Names a piece for good. It does not depend on what other seats make, so it outlives a rollback.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name {
    /// What it is.
    pub piece: Piece,
    /// Whose it is.
    pub seat: u8,
    /// Its place among that seat's soldiers or walls. A later piece may have the same.
    pub slot: u16,
    /// How many pieces the seat had made before it.
    pub serial: u32,
}

impl Name {
    /// As a body's tag. The top four bits are zero.
    pub fn tag(self) -> u64 {
        let piece = match self.piece {
            Piece::Keep => 1,
            Piece::Wall => 2,
            Piece::Soldier(kind) => 3 + kind as u64,
        };
        piece << 56 | u64::from(self.seat) << 48 | u64::from(self.slot) << 32 | u64::from(self.serial)
    }

    /// The name in a body's tag. The rocks have none.
    pub fn from_tag(tag: u64) -> Option<Self> {
        let piece = match (tag >> 56) as usize {
            0 => return None,
            1 => Piece::Keep,
            2 => Piece::Wall,
            code => Piece::Soldier(*Kind::ALL.get(code - 3)?),
        };
        Some(Self { piece, seat: (tag >> 48) as u8, slot: (tag >> 32) as u16, serial: tag as u32 })
    }
}
