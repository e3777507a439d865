//! What the game tells its presentation, and the names that make an event the same one after a rollback.

use tickback::{BodyId, Error, Tick, Vec2};

use super::{Name, Refusal, Skirmish};

/// Something worth a sound or a spark. Every machine hears of all of them, so a view hides those under its fog.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    /// A blow or an arrow.
    Strike {
        /// Who struck.
        by: Name,
        /// Where that was.
        from: Vec2,
        /// What was hit.
        target: Name,
        /// Where it was hit.
        at: Vec2,
    },
    /// A soldier, a wall or a keep is gone.
    Fall {
        /// Which.
        name: Name,
        /// Where it was.
        at: Vec2,
    },
    /// A well changed hands.
    Capture {
        /// Its place in [`Skirmish::wells`].
        well: u8,
        /// Who has it now.
        seat: u8,
        /// Where it is.
        at: Vec2,
    },
    /// An order did nothing.
    Refused {
        /// Whose.
        seat: u8,
        /// Why.
        why: Refusal,
    },
}

impl Cue {
    /// Emits the cue under a key made of its kind and whom it is about.
    pub(super) fn emit(self, tick: &mut Tick<Skirmish>) {
        let (kind, who): (u64, u64) = match self {
            Self::Strike { by, .. } => (0, by.tag()),
            Self::Fall { name, .. } => (1, name.tag()),
            Self::Capture { well, seat, .. } => (2, u16::from_le_bytes([well, seat]).into()),
            Self::Refused { seat, .. } => (3, seat.into()),
        };
        tick.emit(kind << 60 | who, self);
    }

    pub(super) fn strike(tag: u64, from: Vec2, target: Name, at: Vec2, tick: &mut Tick<Skirmish>) {
        if let Some(by) = Name::from_tag(tag) {
            Self::Strike { by, from, target, at }.emit(tick);
        }
    }

    /// Removes a piece's body, and tells of its fall.
    pub(super) fn despawn(id: BodyId, tick: &mut Tick<Skirmish>) -> Result<(), Error> {
        let body = tick.world.body(id)?;
        if let Some(name) = Name::from_tag(body.tag()) {
            Self::Fall { name, at: body.position() }.emit(tick);
        }
        tick.world.despawn(id)
    }
}
