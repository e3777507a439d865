//! Fixed-point numbers that give the same bits on every CPU and in every build profile.
//!
//! A format is written Qn for n fraction bits. Rounding is symmetric about zero, so a mirrored scene gives mirrored
//! bits.
//!
//! | file | holds |
//! |---|---|
//! | `fx`, `vec2` | the public scalar and vector: Q32 in an `i64`, saturating |
//! | `mixed` | operators between an `i32` and an `Fx` |
//! | `power` | exponentials, logarithms and powers |
//! | `ease` | easing curves and smoothstep |
//! | `angle` | binary angles (2^32 to a turn) and trigonometry |
//! | `unit` | the engine's normals and rotations: Q30 in an `i32` |
//! | `round` | the rounding shifts and divisions that the others are built on |
//! | `series` | power series in 128 bits, for `power` and the tangent |
//! | `root` | square roots without division |
//! | `lanes` | wide integers for the solver's kernels: AVX2, NEON or scalar |
//! | `rng` | the seeded generator |
//! | `float` | conversions for drawing and input |

mod angle;
mod ease;
mod float;
mod fx;
pub(crate) mod lanes;
mod mixed;
mod power;
mod rng;
pub(crate) mod root;
pub(crate) mod round;
mod series;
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
pub use ease::Ease;
pub use fx::{Fx, ParseFxError};
pub use rng::Rng;
pub(crate) use unit::{UNIT_BITS, Unit};
pub use vec2::Vec2;
