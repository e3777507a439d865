//! Easing curves and smoothstep.

use tickback::Ease;

use super::{fx, tb_fx};
use crate::glue::{Done, Out, call, unknown};
use crate::library::*;

/// A curve from 0 to 1, after Robert Penner's equations. An `IN` curve starts gently, an `OUT` curve ends gently, and
/// an `IN_OUT` curve does both. `BACK` and `ELASTIC` overshoot.
type tb_ease = u32;
const TB_EASE_LINEAR: tb_ease = 0;
const TB_EASE_SMOOTHSTEP: tb_ease = 1;
const TB_EASE_QUAD_IN: tb_ease = 2;
const TB_EASE_QUAD_OUT: tb_ease = 3;
const TB_EASE_QUAD_IN_OUT: tb_ease = 4;
const TB_EASE_CUBIC_IN: tb_ease = 5;
const TB_EASE_CUBIC_OUT: tb_ease = 6;
const TB_EASE_CUBIC_IN_OUT: tb_ease = 7;
const TB_EASE_QUART_IN: tb_ease = 8;
const TB_EASE_QUART_OUT: tb_ease = 9;
const TB_EASE_QUART_IN_OUT: tb_ease = 10;
const TB_EASE_QUINT_IN: tb_ease = 11;
const TB_EASE_QUINT_OUT: tb_ease = 12;
const TB_EASE_QUINT_IN_OUT: tb_ease = 13;
const TB_EASE_SINE_IN: tb_ease = 14;
const TB_EASE_SINE_OUT: tb_ease = 15;
const TB_EASE_SINE_IN_OUT: tb_ease = 16;
const TB_EASE_EXPO_IN: tb_ease = 17;
const TB_EASE_EXPO_OUT: tb_ease = 18;
const TB_EASE_EXPO_IN_OUT: tb_ease = 19;
const TB_EASE_CIRC_IN: tb_ease = 20;
const TB_EASE_CIRC_OUT: tb_ease = 21;
const TB_EASE_CIRC_IN_OUT: tb_ease = 22;
const TB_EASE_BACK_IN: tb_ease = 23;
const TB_EASE_BACK_OUT: tb_ease = 24;
const TB_EASE_BACK_IN_OUT: tb_ease = 25;
const TB_EASE_ELASTIC_IN: tb_ease = 26;
const TB_EASE_ELASTIC_OUT: tb_ease = 27;
const TB_EASE_ELASTIC_IN_OUT: tb_ease = 28;
const TB_EASE_BOUNCE_IN: tb_ease = 29;
const TB_EASE_BOUNCE_OUT: tb_ease = 30;
const TB_EASE_BOUNCE_IN_OUT: tb_ease = 31;

fn to_ease(ease: tb_ease) -> Done<Ease> {
    Ok(match ease {
        TB_EASE_LINEAR => Ease::Linear,
        TB_EASE_SMOOTHSTEP => Ease::Smoothstep,
        TB_EASE_QUAD_IN => Ease::QuadIn,
        TB_EASE_QUAD_OUT => Ease::QuadOut,
        TB_EASE_QUAD_IN_OUT => Ease::QuadInOut,
        TB_EASE_CUBIC_IN => Ease::CubicIn,
        TB_EASE_CUBIC_OUT => Ease::CubicOut,
        TB_EASE_CUBIC_IN_OUT => Ease::CubicInOut,
        TB_EASE_QUART_IN => Ease::QuartIn,
        TB_EASE_QUART_OUT => Ease::QuartOut,
        TB_EASE_QUART_IN_OUT => Ease::QuartInOut,
        TB_EASE_QUINT_IN => Ease::QuintIn,
        TB_EASE_QUINT_OUT => Ease::QuintOut,
        TB_EASE_QUINT_IN_OUT => Ease::QuintInOut,
        TB_EASE_SINE_IN => Ease::SineIn,
        TB_EASE_SINE_OUT => Ease::SineOut,
        TB_EASE_SINE_IN_OUT => Ease::SineInOut,
        TB_EASE_EXPO_IN => Ease::ExpoIn,
        TB_EASE_EXPO_OUT => Ease::ExpoOut,
        TB_EASE_EXPO_IN_OUT => Ease::ExpoInOut,
        TB_EASE_CIRC_IN => Ease::CircIn,
        TB_EASE_CIRC_OUT => Ease::CircOut,
        TB_EASE_CIRC_IN_OUT => Ease::CircInOut,
        TB_EASE_BACK_IN => Ease::BackIn,
        TB_EASE_BACK_OUT => Ease::BackOut,
        TB_EASE_BACK_IN_OUT => Ease::BackInOut,
        TB_EASE_ELASTIC_IN => Ease::ElasticIn,
        TB_EASE_ELASTIC_OUT => Ease::ElasticOut,
        TB_EASE_ELASTIC_IN_OUT => Ease::ElasticInOut,
        TB_EASE_BOUNCE_IN => Ease::BounceIn,
        TB_EASE_BOUNCE_OUT => Ease::BounceOut,
        TB_EASE_BOUNCE_IN_OUT => Ease::BounceInOut,
        other => return unknown("tb_ease", other),
    })
}

/// The curve's value at `t`, within 1e-8. It is exactly 0 up to `t` = 0, and exactly 1 from `t` = 1.
#[unsafe(no_mangle)]
extern "C" fn tb_fx_ease(t: tb_fx, ease: tb_ease, result: Out<tb_fx>) -> tb_result {
    call(|| result.put(to_ease(ease)?.apply(fx(t)).to_bits()))
}

/// 0 at `from` and 1 at `to`, level beyond both, and 3t^2 - 2t^3 between, within 0.51 of a step. `from` may be the
/// greater. If the two are equal, it is 0 below them and otherwise 1.
#[unsafe(no_mangle)]
extern "C" fn tb_fx_smoothstep(value: tb_fx, from: tb_fx, to: tb_fx) -> tb_fx {
    fx(value).smoothstep(fx(from), fx(to)).to_bits()
}
