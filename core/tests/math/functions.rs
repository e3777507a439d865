//! Exponentials, logarithms, powers, the tangent and the inverse sine and cosine.

use proptest::prelude::*;
use tickback::{Angle, Fx, fx};

use crate::property::seeded;
use crate::reference::Real;
use crate::{any_fx, edges};

fn between(low: Fx, high: Fx) -> impl Strategy<Value = Fx> {
    (low.to_bits()..=high.to_bits()).prop_map(Fx::from_bits)
}

/// Values at every distance from 1, up to 1.
fn near_one() -> impl Strategy<Value = Fx> {
    (any::<i64>(), 31..63).prop_map(|(bits, shift)| Fx::ONE + Fx::from_bits(bits >> shift))
}

#[test]
fn exponentials_round_to_the_nearest_step() {
    let check = |x: Fx| assert!(Real::from(x).exp().steps_from(x.exp()) < 0.51, "exp({x})");
    edges().into_iter().for_each(check);
    let exponents = prop_oneof![any_fx(), between(fx!(-24), fx!(24)), between(fx!(20), fx!(21.5))];
    proptest!(seeded(1_000), |(x in exponents)| check(x));
    assert_eq!([fx!(21.49).exp(), fx!(-22.88).exp()], [Fx::MAX, Fx::ZERO]);
}

#[test]
fn logarithms_round_to_the_nearest_step() {
    let check = |x: Fx| match x > Fx::ZERO {
        true => assert!(Real::from(x).ln().steps_from(x.ln()) < 0.51, "ln({x})"),
        false => assert_eq!(x.ln(), Fx::MIN),
    };
    edges().into_iter().for_each(check);
    proptest!(seeded(1_000), |(x in prop_oneof![any_fx(), near_one()])| check(x));
}

#[test]
fn powers_round_to_the_nearest_step() {
    let check = |base: Fx, exponent: Fx| {
        let base = base.abs().max(Fx::EPSILON);
        assert!((Real::from(base).ln() * exponent).exp().steps_from(base.pow(exponent)) < 0.51, "{base}^{exponent}");
    };
    for base in edges().into_iter().step_by(2) {
        edges().into_iter().for_each(|exponent| check(base, exponent));
    }
    // A random exponent would nearly always saturate. The hardest cases are large results from bases near 1.
    let logs = prop_oneof![between(fx!(-23), fx!(22)), between(fx!(20), fx!(21.5))];
    let bases = prop_oneof![any_fx(), near_one()];
    proptest!(seeded(1_000), |(base in bases, log in logs)| check(base, log / base.abs().ln()));
}

#[test]
fn whole_powers_and_roots_are_exact() {
    for base in -40_i32..=40 {
        for (exponent, power) in (0..31).map_while(|exponent| Some((exponent, base.checked_pow(exponent as u32)?))) {
            assert_eq!(Fx::from_int(base).pow(exponent), Fx::from_int(power), "{base}^{exponent}");
        }
        assert_eq!(Fx::from_int(base * base).pow(Fx::HALF), Fx::from_int(base.abs()));
    }
    assert_eq!([fx!(-2).pow(-3), fx!(-2).pow(33), fx!(-8).pow(Fx::HALF)], [fx!(-0.125), Fx::MIN, Fx::ZERO]);
    assert_eq!([Fx::ZERO.pow(-1), Fx::ZERO.pow(Fx::HALF)], [Fx::MAX, Fx::ZERO]);
}

#[test]
fn tangents_keep_their_precision_up_to_the_pole() {
    let check = |angle: Angle| {
        assert_eq!((-angle).tan(), -angle.tan());
        if angle * 2 != Angle::HALF {
            let (cos, sin) = Real::radians(angle).cos_sin();
            assert!((sin / cos).steps_from(angle.tan()) < 0.6, "tan({angle:?})");
        }
    };
    let near_octant = |octant: u32, by: i32| Angle::from_bits((octant << 29).wrapping_add_signed(by));
    (0..8).for_each(|octant| (-8..=8).for_each(|by| check(near_octant(octant, by))));
    proptest!(seeded(1_000), |(octant in 0..8_u32, by: i32, shift in 2..24)| check(near_octant(octant, by >> shift)));
    assert_eq!([Angle::QUARTER.tan(), (-Angle::QUARTER).tan()], [Fx::MAX, Fx::MIN]);
}

/// An angle has only 32 bits, and a double holds every argument exactly, so it is wide enough here.
#[test]
fn inverse_sines_and_cosines_round_to_the_nearest_angle() {
    let check = |x: Fx| {
        let clamped = x.to_f64().clamp(-1.0, 1.0);
        let radians = |angle: Angle| angle.to_turns().to_f64() * std::f64::consts::TAU;
        assert!((radians(x.asin()) - clamped.asin()).abs() < 7.4e-10, "asin({x})");
        assert!((radians(x.acos()).abs() - clamped.acos()).abs() < 7.4e-10, "acos({x})");
        assert!(x.acos().to_bits() <= Angle::HALF.to_bits() && (-x).asin() == -x.asin());
    };
    edges().into_iter().for_each(check);
    proptest!(seeded(10_000), |(x in prop_oneof![any_fx(), near_one(), between(fx!(-1), fx!(1))])| check(x));
}
