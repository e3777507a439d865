//! A sensor crossing that waits for the next step. `collide::crossings` writes and reads them.

use serde::{Deserialize, Serialize};

use crate::ShapeId;
use crate::math::{UNIT_BITS, Unit};
use crate::storage::record;

/// A direction from a sensor to a visitor, to the nearest 45°: one bit each for +x, -x, +y and -y.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Side(u8);

impl Side {
    pub(crate) const NONE: Self = Self(0);

    pub(crate) fn of(normal: Unit) -> Self {
        // sin 22.5° is about 3/8.
        let parts = [normal.x, -normal.x, normal.y, -normal.y].map(|part| part > 3 << (UNIT_BITS - 3));
        Self(parts.into_iter().fold(0, |bits, is_set| bits << 1 | u8::from(is_set)))
    }

    /// Whether the two have an axis direction in common.
    pub(crate) fn agrees_with(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

record! {
    /// A sensor and a solid shape that a character's move has brought into contact since the last step.
    struct Crossing {
        /// The bits of the two ids, which may be stale.
        sensor: u64,
        visitor: u64,
        /// The [`Side`] on which they met, if that move left them overlapping.
        entry: u64,
    }
}

impl Crossing {
    pub(crate) fn new([sensor, visitor]: [ShapeId; 2], entry: Side) -> Self {
        Self { sensor: sensor.to_bits(), visitor: visitor.to_bits(), entry: entry.0.into() }
    }

    /// The sensor and the visitor. Crossings are kept in this order, which is that of the shapes' indices.
    pub(crate) fn pair(&self) -> [ShapeId; 2] {
        [self.sensor, self.visitor].map(ShapeId::from_bits)
    }

    pub(crate) fn entry(&self) -> Side {
        debug_assert!(u8::try_from(self.entry).is_ok());
        Side(self.entry as u8)
    }
}
