//! One soldier's record, and how it packs into plain integers.

use tickback::{BodyId, Cell};

use super::Kind;

/// A slot of an army, as it is stored. The engine walks the game's state on every tick, and passes over a list of
/// plain integers at once, where it would visit each field of each struct.
pub(super) type Record = [u64; 2];

/// What a soldier was last told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stance {
    /// Nothing yet. It goes for enemies that come near.
    Guard,
    /// It stays where it is, and hits what is in reach.
    Hold,
    /// It walks to its goal past any enemy, and then changes to `Attack`.
    Move,
    /// It fights whatever it meets, and goes on to its goal afterwards.
    Attack,
}

/// What the rules know of a soldier. Its position and speed are its body's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Soldier {
    /// Its body. In an empty slot it is the default id.
    pub body: BodyId,
    /// What it is.
    pub kind: Kind,
    /// The damage that it can still take.
    pub health: u16,
    /// What it was last told.
    pub stance: Stance,
    /// Where it was last sent.
    pub goal: Cell,
    /// Whether it has left its way for an enemy.
    pub is_engaged: bool,
    /// The turns until it can strike again, or until an empty slot may be filled.
    pub wait_turns: u8,
}

impl Soldier {
    pub(super) fn is_present(&self) -> bool {
        self.body != BodyId::default()
    }

    pub(super) fn pack(self) -> Record {
        let flags = self.kind as u16 | (self.stance as u16) << 2 | u16::from(self.is_engaged) << 4;
        let words = [self.health, self.goal.x, self.goal.y, flags | u16::from(self.wait_turns) << 8];
        [self.body.to_bits(), words.into_iter().rfold(0, |bits, word| bits << 16 | u64::from(word))]
    }

    pub(super) fn unpack([body, bits]: Record) -> Self {
        let [health, x, y, flags] = [0, 16, 32, 48].map(|shift| (bits >> shift) as u16);
        Self {
            body: BodyId::from_bits(body),
            kind: Kind::ALL[usize::from(flags & 3).min(2)],
            health,
            stance: [Stance::Guard, Stance::Hold, Stance::Move, Stance::Attack][usize::from(flags >> 2 & 3)],
            goal: Cell::new(x, y),
            is_engaged: flags >> 4 & 1 == 1,
            wait_turns: (flags >> 8) as u8,
        }
    }
}
