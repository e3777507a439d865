//! Fixed-point numbers that give the same bits on every CPU and in every build profile.

mod angle;
mod float;
mod fx;
pub(crate) mod lanes;
mod rng;
pub(crate) mod round;
mod unit;
mod vec2;

/// `[f(0), f(1)]`, written out. The optimiser does not reliably inline `array::map` into a large hot function.
macro_rules! both {
    (|$index:ident| $value:expr) => {
        [
            {
                let $index: usize = 0;
                $value
            },
            {
                let $index: usize = 1;
                $value
            },
        ]
    };
}
pub(crate) use both;

pub use angle::Angle;
pub use fx::{Fx, ParseFxError};
pub use rng::Rng;
pub(crate) use unit::{UNIT_BITS, Unit};
pub use vec2::Vec2;
