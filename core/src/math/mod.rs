//! Fixed-point numbers that give the same bits on every CPU and in every build profile.

mod angle;
mod float;
mod fx;
mod rng;
pub(crate) mod round;
mod unit;
mod vec2;

pub use angle::Angle;
pub use fx::{Fx, ParseFxError};
pub use rng::Rng;
pub(crate) use unit::{UNIT_BITS, Unit};
pub use vec2::Vec2;
