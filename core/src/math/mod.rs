//! Fixed-point numbers that give the same bits on every CPU and in every build profile.
//!
//! A format is written Qn for n fraction bits. Rounding is symmetric about zero, so a mirrored scene gives mirrored
//! bits.
//!
//! | file | holds |
//! |---|---|
//! | `fx`, `vec2` | the public scalar and vector: Q32 in an `i64`, saturating |
//! | `angle` | binary angles (2^32 to a turn) and trigonometry |
//! | `unit` | the engine's normals and rotations: Q30 in an `i32` |
//! | `round` | the rounding shifts and divisions that the others are built on |
//! | `root` | square roots without division |
//! | `lanes` | wide integers for the solver's kernels: AVX2, NEON or scalar |
//! | `rng` | the seeded generator |
//! | `float` | conversions for drawing and input |

mod angle;
mod float;
mod fx;
pub(crate) mod lanes;
mod rng;
pub(crate) mod root;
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
