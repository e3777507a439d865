//! The envelope within which the solver's integers cannot overflow. Definitions outside it are refused, and motion is
//! clamped to it.

use crate::{Error, Fx, Vec2, fx};

pub(crate) const MAX_POSITION: Fx = fx!(1_000_000);
/// A shape that is 2 cm across may have a box this small once it is turned.
pub(crate) const MIN_MOVING_SIZE: Fx = fx!(0.01);
pub(crate) const MAX_MOVING_SIZE: Fx = fx!(100);
pub(crate) const MAX_STATIC_SIZE: Fx = fx!(10_000);
/// For a body's centre, and for its rim about the centre.
pub(crate) const MAX_SPEED: Fx = fx!(400);
pub(crate) const MAX_SPIN: Fx = fx!(200);
pub(crate) const MIN_MASS: Fx = fx!(0.0001);
pub(crate) const MAX_MASS: Fx = fx!(10_000_000);
pub(crate) const MAX_DENSITY: Fx = fx!(1_000_000_000);
pub(crate) const MAX_GRAVITY: Fx = fx!(1_000);
pub(crate) const MAX_DAMPING: Fx = fx!(1_000);
pub(crate) const MAX_GRAVITY_SCALE: Fx = fx!(100);
/// A moving body's mass is worked out again from all its shapes whenever one changes.
pub(crate) const MAX_SHAPES_PER_MOVING_BODY: u32 = 16_384;

pub(crate) fn check_position(position: Vec2) -> Result<(), Error> {
    Error::check_length("position x", position.x, -MAX_POSITION..=MAX_POSITION)?;
    Error::check_length("position y", position.y, -MAX_POSITION..=MAX_POSITION)
}

pub(crate) fn check_speed(field: &'static str, speed: Fx) -> Result<(), Error> {
    Error::check_hinted(field, speed, -MAX_SPEED..=MAX_SPEED, "; speeds are metres a second, not pixels")
}

#[inline]
pub(crate) fn is_in_world(position: Vec2) -> bool {
    position.x.abs().max(position.y.abs()) <= MAX_POSITION
}
