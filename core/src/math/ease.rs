//! Easing curves, after Robert Penner's equations, and smoothstep.

use serde::{Deserialize, Serialize};

use super::angle::other_leg;
use super::{Angle, Fx, round};
use crate::fx;

/// Declares [`Ease`] from its families. Each has the curve that eases in, and may have another for the halves of the
/// one that eases both ways. A variant's place is its binary form, so a new one goes last.
macro_rules! eases {
    ($($(#[$doc:meta])* $in:ident, $out:ident, $both:ident => $curve:expr $(, $half:expr)?;)*) => {
        /// A curve from 0 to 1, for a motion or a fade. Text formats name one as `"quad_in_out"`.
        ///
        /// An `In` curve starts gently, an `Out` curve ends gently, and an `InOut` curve does both.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum Ease {
            /// `t`.
            #[default]
            Linear,
            /// `3t² - 2t³`, which starts and ends gently.
            Smoothstep,
            $(
                $(#[$doc])*
                $in,
                #[doc = concat!("[`", stringify!($in), "`](Self::", stringify!($in), "), turned end for end.")]
                $out,
                #[doc = concat!("Like [`", stringify!($in), "`](Self::", stringify!($in), ") to halfway, then out.")]
                $both,
            )*
        }

        impl Ease {
            /// Every curve, for a menu. A later release may add to its end.
            pub const ALL: &[Self] = &[Self::Linear, Self::Smoothstep, $(Self::$in, Self::$out, Self::$both),*];

            /// The curve's value at `t`, within 1e-8. It is exactly 0 up to `t` = 0, and exactly 1 from `t` = 1.
            pub fn apply(self, t: Fx) -> Fx {
                match self {
                    _ if t <= Fx::ZERO => Fx::ZERO,
                    _ if t >= Fx::ONE => Fx::ONE,
                    Self::Linear => t,
                    Self::Smoothstep => t.smoothstep(Fx::ZERO, Fx::ONE),
                    $(
                        Self::$in => ease_in($curve, t),
                        Self::$out => Fx::ONE - ease_in($curve, Fx::ONE - t),
                        Self::$both => ease_in_out(eases!(@first $($half,)? $curve), t),
                    )*
                }
            }
        }
    };
    (@first $first:expr $(, $rest:expr)?) => { $first };
}

eases! {
    /// `t²`.
    QuadIn, QuadOut, QuadInOut => |t| t * t;
    /// `t³`.
    CubicIn, CubicOut, CubicInOut => |t| t * t * t;
    /// `t⁴`.
    QuartIn, QuartOut, QuartInOut => |t| t * t * t * t;
    /// `t⁵`.
    QuintIn, QuintOut, QuintInOut => |t| t * t * t * t * t;
    /// A quarter of a cosine wave.
    SineIn, SineOut, SineInOut => sine;
    /// Doubles ten times. It starts with a jump of 0.001.
    ExpoIn, ExpoOut, ExpoInOut => expo;
    /// A quarter of a circle.
    CircIn, CircOut, CircInOut => circ;
    /// Draws back to -0.1 first.
    BackIn, BackOut, BackInOut => |t| back(t, fx!(1.70158)), |t| back(t, fx!(2.5949095));
    /// Swings ever wider, as far back as -0.37.
    ElasticIn, ElasticOut, ElasticInOut => |t| elastic(t, fx!(3)), |t| elastic(t, fx!(4.5));
    /// Three bounces, each higher, and then the rise to 1.
    BounceIn, BounceOut, BounceInOut => bounce;
}

fn ease_in(curve: fn(Fx) -> Fx, t: Fx) -> Fx {
    curve(t)
}

fn ease_in_out(curve: fn(Fx) -> Fx, t: Fx) -> Fx {
    if t <= Fx::HALF { curve(t * 2) / 2 } else { Fx::ONE - curve((Fx::ONE - t) * 2) / 2 }
}

fn sine(t: Fx) -> Fx {
    Fx::ONE - (Angle::QUARTER * t).cos()
}

fn expo(t: Fx) -> Fx {
    fx!(1024).pow(t - Fx::ONE)
}

fn circ(t: Fx) -> Fx {
    Fx::ONE - Fx::raw(round::shift(other_leg(t), 30))
}

fn back(t: Fx, overshoot: Fx) -> Fx {
    t * t * (t + overshoot * (t - Fx::ONE))
}

/// A cosine under [`expo`], with a crest at the end and a period of so many tenths.
fn elastic(t: Fx, period_tenths: Fx) -> Fx {
    expo(t) * Angle::from_turns((Fx::ONE - t) * 10 / period_tenths).cos()
}

/// Four parabolas of one curvature, each half as wide as the next. Time is counted back from the end, in units of the
/// last one's rise.
fn bounce(t: Fx) -> Fx {
    const ARCS: [(Fx, Fx); 4] =
        [(fx!(0), fx!(1)), (fx!(1.5), fx!(0.5)), (fx!(2.25), fx!(0.25)), (fx!(2.625), fx!(0.125))];
    let time = (Fx::ONE - t) * fx!(2.75);
    let height = |(peak, half_width): (Fx, Fx)| half_width * half_width - (time - peak) * (time - peak);
    ARCS.into_iter().map(height).fold(Fx::ZERO, Fx::max)
}

impl Fx {
    /// 0 at `from` and 1 at `to`, level beyond both, and `3t² - 2t³` between, within 0.51 of a [step](Self::EPSILON).
    ///
    /// `from` may be the greater. If the two are equal, it is 0 below them and otherwise 1.
    pub fn smoothstep(self, from: Self, to: Self) -> Self {
        const BITS: u32 = 60;
        let past_from = |value: Self| i128::from(value.to_bits()) - i128::from(from.to_bits());
        let (gone, span) = (past_from(self), past_from(to));
        if span == 0 {
            return Self::from_int((gone >= 0).into());
        }
        let t = ((gone << BITS) / span).clamp(0, 1 << BITS) as i64;
        Self::raw(round::mul_shift(round::mul_shift(t, t, BITS), (3 << BITS) - 2 * t, 2 * BITS - Self::FRACTION_BITS))
    }
}
