//! What a game tells the view about itself.

use crate::{Angle, BodyRef, Fx, Game, Vec2};

/// A game that a [`View`](super::View) can show. An empty `impl` gets interpolation and smoothing for every body.
pub trait Visible: Game {
    /// How many values of its own the game wants interpolated and smoothed.
    const VALUES: usize = 0;

    /// The seat that a body belongs to. Only owned bodies can be drawn from the preview or from confirmed ticks.
    fn owner(&self, _body: BodyRef) -> Option<usize> {
        None
    }

    /// One of the game's values, below [`VALUES`](Self::VALUES), or `None` while it does not exist.
    fn value(&self, _index: usize) -> Option<Value> {
        None
    }
}

/// Something in a game's own state that should move smoothly: a radius, a camera target, an aim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Value {
    pub(super) point: Vec2,
    pub(super) angle: Angle,
    pub(super) tag: u64,
    pub(super) owner: Option<usize>,
}

impl Value {
    /// Read it back with [`View::number`](super::View::number).
    pub const fn number(number: Fx) -> Self {
        Self::point(Vec2::new(number, Fx::ZERO))
    }

    /// Read it back with [`View::point`](super::View::point).
    pub const fn point(point: Vec2) -> Self {
        Self { point, angle: Angle::ZERO, tag: 0, owner: None }
    }

    /// Read it back with [`View::angle`](super::View::angle). It turns the short way round.
    pub const fn angle(angle: Angle) -> Self {
        Self { angle, ..Self::point(Vec2::ZERO) }
    }

    /// The value snaps whenever this changes, so give the round or the life that it belongs to.
    pub const fn tag(self, tag: u64) -> Self {
        Self { tag, ..self }
    }

    /// Shows the value at the same moment as this seat's bodies.
    pub const fn owner(self, seat: usize) -> Self {
        Self { owner: Some(seat), ..self }
    }
}
