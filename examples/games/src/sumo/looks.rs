//! What a view needs to know to show a match smoothly.

use tickback::BodyRef;
use tickback::view::{Value, Visible};

use super::{MAX_PLAYERS, Piece, Sumo};

impl Sumo {
    /// Which of the view's values is the ring's radius.
    pub const RING_VALUE: usize = 0;

    /// Which of the view's values is the angle that a seat's wrestler faces.
    pub const fn facing_value(seat: usize) -> usize {
        1 + seat
    }
}

impl Visible for Sumo {
    const VALUES: usize = Self::facing_value(MAX_PLAYERS);

    fn owner(&self, body: BodyRef) -> Option<usize> {
        match Piece::from_tag(body.tag()) {
            Piece::Wrestler(seat) => Some(seat.into()),
            Piece::Crate(_) => None,
        }
    }

    fn value(&self, index: usize) -> Option<Value> {
        let Some(seat) = index.checked_sub(Self::facing_value(0)) else {
            return Some(Value::number(self.ring).tag(self.round.into()));
        };
        let wrestler = self.wrestlers.get(seat)?;
        Some(Value::angle(wrestler.facing.angle()).tag(wrestler.body?.to_bits()).owner(seat))
    }
}
