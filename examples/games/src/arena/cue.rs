//! What the game tells its presentation, and the names that make an event the same one after a rollback.

use tickback::{Tick, Vec2};

use super::{Arena, Shot};

/// Something in the arena.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Piece {
    /// The player of this seat.
    Player(u8),
    /// The monster with this number.
    Monster(u8),
    /// The grenade that this seat threw.
    Grenade(u8),
    /// Any wall.
    Wall,
}

impl Piece {
    fn code(self) -> u16 {
        u16::from_le_bytes(match self {
            Self::Wall => [0, 0],
            Self::Player(seat) => [seat, 1],
            Self::Monster(number) => [number, 2],
            Self::Grenade(seat) => [seat, 3],
        })
    }

    /// A body tag. `step` tells each life of a piece from the last, so that nothing is drawn sliding between them.
    pub(super) fn tag(self, step: u64) -> u64 {
        step << 16 | u64::from(self.code())
    }

    /// The piece that a body of this game stands for.
    pub fn from_tag(tag: u64) -> Self {
        match tag.to_le_bytes() {
            [seat, 1, ..] => Self::Player(seat),
            [number, 2, ..] => Self::Monster(number),
            [seat, 3, ..] => Self::Grenade(seat),
            _ => Self::Wall,
        }
    }
}

/// Why a shot was not believed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Foul {
    /// Its view time is in the future, or further back than the history goes.
    ViewTime,
    /// The shooter has not been near its muzzle since then.
    Muzzle,
}

/// Something worth a sound or a spark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    /// A rifle or lance was fired.
    Fired {
        /// Who fired.
        seat: u8,
        /// What they sent.
        shot: Shot,
        /// Where the line starts.
        from: Vec2,
        /// Where it ends.
        to: Vec2,
    },
    /// A rifle or lance shot was not believed. It cost its reload, and did nothing.
    Refused {
        /// Who fired.
        seat: u8,
        /// What they sent.
        shot: Shot,
        /// What was wrong with it.
        foul: Foul,
    },
    /// A shot or an arrow struck someone.
    Hit {
        /// Whose it was.
        seat: u8,
        /// The shot, or `None` for an arrow.
        shot: Option<Shot>,
        /// Whom it struck.
        victim: Piece,
        /// Where, as the shooter saw it.
        at: Vec2,
    },
    /// A grenade went off.
    Blast {
        /// Who threw it.
        seat: u8,
        /// Where.
        at: Vec2,
    },
    /// A monster bit a player.
    Bite {
        /// Which monster.
        monster: u8,
        /// Which player.
        seat: u8,
        /// Where.
        at: Vec2,
    },
    /// A player or a monster died.
    Death {
        /// Who.
        piece: Piece,
        /// The seat that dealt the last blow, unless a monster did.
        by: Option<u8>,
        /// Where.
        at: Vec2,
    },
}

impl Cue {
    /// Emits the cue under a key made of its kind and who took part. A shot's view time is part of the input, so no
    /// rollback changes it, and it keeps a late shot from being taken for the next.
    pub(super) fn emit(self, tick: &mut Tick<Arena>) {
        let (kind, who, whom, shot): (u64, u8, u16, _) = match self {
            Self::Fired { seat, shot, .. } => (0, seat, 0, Some(shot)),
            Self::Refused { seat, shot, .. } => (1, seat, 0, Some(shot)),
            Self::Hit { seat, shot, victim, .. } => (2, seat, victim.code(), shot),
            Self::Blast { seat, .. } => (3, seat, 0, None),
            Self::Bite { monster, seat, .. } => (4, monster, seat.into(), None),
            Self::Death { piece, .. } => (5, 0, piece.code(), None),
        };
        let mark = shot.map_or(0, |shot| shot.mark());
        tick.emit(kind << 56 | u64::from(who) << 48 | u64::from(whom) << 32 | u64::from(mark), self);
    }
}
