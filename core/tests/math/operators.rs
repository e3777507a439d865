//! Whole parts, remainders, and integers beside an `Fx`.

use proptest::prelude::*;
use tickback::{Angle, Ease, Fx, Vec2, fx};

use crate::property::seeded;
use crate::{ONE, any_fx, edges, quotient, saturated, wide};

fn remainder(dividend: i128, divisor: i128) -> i128 {
    if divisor == 0 { 0 } else { dividend - dividend / divisor * divisor }
}

#[test]
fn whole_parts_and_remainders_are_exact() {
    let check = |a: Fx, b: Fx| {
        assert_eq!(wide(a.floor()), saturated(wide(a).div_euclid(ONE) * ONE));
        assert_eq!(wide(a.ceil()), saturated((wide(a) + ONE - 1).div_euclid(ONE) * ONE));
        assert_eq!(wide(a.fract()), remainder(wide(a), ONE));
        let rest = remainder(wide(a), wide(b));
        assert_eq!(wide(a % b), rest);
        assert_eq!(wide(a.rem_euclid(b)), if rest < 0 { rest + wide(b).abs() } else { rest });
    };
    edges().into_iter().for_each(|a| edges().into_iter().for_each(|b| check(a, b)));
    proptest!(seeded(10_000), |(a in any_fx(), b in any_fx())| check(a, b));
}

#[test]
fn integers_mix_exactly() {
    let check = |a: Fx, whole: i32| {
        let (x, n) = (wide(a), i128::from(whole) * ONE);
        assert_eq!([whole + a, whole - a].map(wide), [n + x, n - x].map(saturated));
        assert_eq!([a + whole, a - whole].map(wide), [x + n, x - n].map(saturated));
        assert_eq!([whole * a, whole / a].map(wide), [quotient(n * x, ONE), quotient(n * ONE, x)]);
        assert_eq!([whole % a, a % whole].map(wide), [remainder(n, x), remainder(x, n)]);
    };
    for whole in [i32::MIN, -i32::MAX, -1, 0, 1, 3, i32::MAX] {
        edges().into_iter().for_each(|a| check(a, whole));
    }
    proptest!(seeded(10_000), |(a in any_fx(), whole: i32, shift in 0..31)| check(a, whole >> shift));

    let mut value = (1 - 2 * fx!(-3.25)).abs();
    value += 5;
    value -= 1;
    value %= 4;
    value %= fx!(1.5);
    assert_eq!(value, Fx::HALF);
}

/// Programs rely on this, and it stops compiling if a comparison gains a second type on its right.
#[test]
fn the_right_side_of_a_comparison_is_inferred() {
    assert!(fx!(3) == 3.into() && fx!(3) > Default::default());
}

/// No constructor makes `i64::MIN`, but a cast from bytes does.
#[test]
fn the_lowest_bit_pattern_causes_no_panic() {
    let values = [bytemuck::cast(i64::MIN), Fx::MAX, -Fx::EPSILON, Fx::ZERO];
    for (a, b) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
        let _ = [a.floor(), a.ceil(), a.fract(), a % b, a.rem_euclid(b), a.exp(), a.ln(), a.pow(b), a % i32::MIN];
        let _ = [i32::MIN + a, i32::MIN - a, i32::MIN * a, i32::MIN / a, i32::MIN % a];
        let _ = [a.move_towards(b, a), a.smoothstep(b, a), Ease::CircOut.apply(a)];
        let _ = [a.asin(), a.acos(), Angle::ZERO.move_towards(Angle::HALF, a)];
        let (u, v) = (Vec2::new(a, a), Vec2::new(a, b));
        let _ = [u.project(v), u.reflect(v), u.move_towards(v, a)];
    }
}
