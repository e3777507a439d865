//! Fixed-point maths against wide-integer and floating-point references.
#![allow(clippy::disallowed_types)]

mod curves;
mod functions;
mod moves;
mod operators;
#[path = "../support/property.rs"]
mod property;
mod random;
mod reference;

use std::f64::consts::TAU;

use proptest::prelude::*;
use proptest::sample::select;
use tickback::{Angle, Fx, Rng, Vec2, fx, vec2};

use crate::property::seeded;

const ONE: i128 = 1 << 32;

/// The values at which rounding and saturation change, of both signs.
fn edges() -> Vec<Fx> {
    let edges = [0, 1, 2, 3, 1 << 31, (1 << 32) - 1, 1 << 32, 3 << 31, 1 << 47, 1 << 62, i64::MAX - 1, i64::MAX];
    edges.into_iter().flat_map(|bits| [bits, -bits]).map(Fx::from_bits).collect()
}

/// Values of every magnitude, and now and then an edge.
fn any_fx() -> impl Strategy<Value = Fx> {
    let scaled = (any::<i64>(), 0..63).prop_map(|(bits, shift)| Fx::from_bits(bits >> shift));
    prop_oneof![9 => scaled, 1 => select(edges())]
}

fn any_vec2() -> impl Strategy<Value = Vec2> {
    (any_fx(), any_fx()).prop_map(|(x, y)| Vec2::new(x, y))
}

/// Checks every pair of edges, and then random pairs.
fn for_pairs(check: fn(Fx, Fx)) {
    for a in edges() {
        edges().into_iter().for_each(|b| check(a, b));
    }
    proptest!(seeded(180_000), |(a in any_fx(), b in any_fx())| check(a, b));
}

fn wide(value: Fx) -> i128 {
    value.to_bits().into()
}

fn saturated(value: i128) -> i128 {
    value.clamp(-i128::from(i64::MAX), i64::MAX.into())
}

/// Long division on magnitudes, ties away from zero.
fn quotient(numerator: i128, denominator: i128) -> i128 {
    if denominator == 0 {
        return saturated(numerator.signum() * i128::MAX);
    }
    let (whole, rest) = (numerator.abs() / denominator.abs(), numerator.abs() % denominator.abs());
    saturated((whole + i128::from(2 * rest >= denominator.abs())) * numerator.signum() * denominator.signum())
}

#[test]
fn scalar_operators_match_wide_integers_and_are_symmetric() {
    for_pairs(|a, b| {
        assert_eq!(wide(a + b), saturated(wide(a) + wide(b)));
        assert_eq!(wide(a - b), saturated(wide(a) - wide(b)));
        assert_eq!(wide(a * b), quotient(wide(a) * wide(b), ONE), "{a} * {b}");
        assert_eq!(wide(a / b), quotient(wide(a) * ONE, wide(b)), "{a} / {b}");
        let whole = b.to_bits() as i32;
        assert_eq!(wide(a * whole), saturated(wide(a) * i128::from(whole)));
        assert_eq!(wide(a / whole), quotient(wide(a), whole.into()));
        assert_eq!([-a * b, -a / b, -a + -b], [-(a * b), -(a / b), -(a + b)]);
        assert_eq!((-a).lerp(-b, fx!(0.3)), -a.lerp(b, fx!(0.3)));
        assert_eq!(wide(a.clamp(b, Fx::ONE)), wide(a).max(wide(b)).min(ONE));
        assert_eq!(wide(a.abs()), wide(a).abs());
        assert_eq!(wide(a.signum()), wide(a).signum() * ONE);
        assert_eq!(i128::from(a.floor_to_int()), wide(a).div_euclid(ONE));
        assert_eq!(i128::from(a.round_to_int()), quotient(wide(a), ONE).clamp(-0x7fff_ffff, 0x7fff_ffff));
    });
    assert_eq!(Fx::from_bits(i64::MIN), -Fx::MAX);
}

#[test]
fn square_root_rounds_down_and_is_zero_for_negatives() {
    let check = |value: Fx| {
        let (root, target) = (wide(value.sqrt()), wide(value).max(0) * ONE);
        assert!(root * root <= target && target < (root + 1) * (root + 1), "{value}");
    };
    edges().into_iter().for_each(check);
    proptest!(seeded(20_000), |(value in any_fx())| check(value));
}

#[test]
fn vector_operations_match_wide_integers_and_are_symmetric() {
    let check = |a: Vec2, b: Vec2, s: Fx| {
        assert_eq!(wide(a.dot(b)), quotient(wide(a.x) * wide(b.x) + wide(a.y) * wide(b.y), ONE));
        assert_eq!(wide(a.cross(b)), quotient(wide(a.x) * wide(b.y) - wide(a.y) * wide(b.x), ONE));
        assert_eq!([a + b, a - b], [Vec2::new(a.x + b.x, a.y + b.y), Vec2::new(a.x - b.x, a.y - b.y)]);
        assert_eq!([a * s, a / s], [Vec2::new(a.x * s, a.y * s), Vec2::new(a.x / s, a.y / s)]);
        let (square, length) = (wide(a.x).pow(2) + wide(a.y).pow(2), wide(a.length()));
        assert!(length * length <= square && (a.length() == Fx::MAX || square < (length + 1).pow(2)));

        let exact = a.x.to_f64().hypot(a.y.to_f64());
        if a != Vec2::ZERO {
            assert!((a.normalize().x.to_f64() - a.x.to_f64() / exact).abs() < 3e-10, "{a:?}");
        }
        let short = a.clamp_length(s.abs());
        assert!(short.length() <= s.abs());
        assert!((short.length().to_f64() - exact.min(s.abs().to_f64())).abs() < 1e-9 + 1e-14 * exact);

        let turn = Angle::from_turns(s);
        let Vec2 { x: cos, y: sin } = turn.direction();
        assert_eq!(wide(a.rotate(turn).x), quotient(wide(a.x) * wide(cos) - wide(a.y) * wide(sin), ONE));
        assert_eq!(wide(a.rotate(turn).y), quotient(wide(a.x) * wide(sin) + wide(a.y) * wide(cos), ONE));
        assert_eq!(
            [(-a).normalize(), (-a).rotate(turn), (-a).clamp_length(s.abs())],
            [-a.normalize(), -a.rotate(turn), -short]
        );
    };
    proptest!(seeded(100_000), |(a in any_vec2(), b in any_vec2(), s in any_fx())| check(a, b, s));
}

#[test]
fn trigonometry_is_within_1e_8_and_mirrors_exactly() {
    let near_octants = (0..8_u32).flat_map(|octant| (-2..=2).map(move |by| (octant << 29).wrapping_add_signed(by)));
    let check = |bits: u32| {
        let (angle, radians) = (Angle::from_bits(bits), f64::from(bits as i32) / ONE as f64 * TAU);
        assert!((angle.sin().to_f64() - radians.sin()).abs() < 1e-8, "{angle:?}");
        assert!((angle.cos().to_f64() - radians.cos()).abs() < 1e-8, "{angle:?}");
        assert!((angle.to_radians().to_f64() - radians).abs() < 1e-9);
        assert_eq!([Angle::from_radians(angle.to_radians()), Angle::from_degrees(angle.to_degrees())], [angle; 2]);
        assert_eq!([(-angle).sin(), (Angle::HALF - angle).cos()], [-angle.sin(), -angle.cos()]);
    };
    near_octants.for_each(check);
    proptest!(seeded(200_000), |(bits: u32)| check(bits));
    for_pairs(|x, y| {
        let error = Angle::atan2(y, x).to_radians().to_f64() - y.to_f64().atan2(x.to_f64());
        assert!((error / 2.0).sin().abs() < 0.5e-8, "atan2({y}, {x})");
        assert_eq!(Angle::atan2(-y, x), -Angle::atan2(y, x));
    });
}

#[test]
fn negative_literals_parse_inside_another_macro() {
    macro_rules! negated {
        ($value:literal) => {
            [fx!(-50), fx!(-$value), vec2!(-0.5, -$value).y]
        };
    }
    assert_eq!(negated!(0.25).map(Fx::to_bits), [-50 << 32, -1 << 30, -1 << 30]);
}

#[test]
fn quarter_turns_are_exact() {
    for (quarters, direction) in [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].into_iter().enumerate() {
        let angle = Angle::QUARTER * quarters as i32;
        assert_eq!((angle.direction(), direction.angle()), (direction, angle));
    }
}

#[test]
fn nearly_opposite_directions_are_half_a_turn_apart() {
    for tilt in [Fx::EPSILON, -Fx::EPSILON, fx!(0.00001), fx!(-0.00001)] {
        let angle = Vec2::X.angle_to(Vec2::new(-Fx::ONE, tilt).normalize());
        assert!((angle - Angle::HALF).to_radians().abs() < fx!(0.00002));
    }
    assert_eq!((Vec2::ZERO.normalize(), Vec2::ZERO.angle()), (Vec2::ZERO, Angle::ZERO));
}

#[test]
fn text_formats_use_decimals_and_degrees() {
    #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
    struct Tuning {
        speed: Fx,
        at: Vec2,
        tilt: Angle,
    }
    let typed: Tuning = toml::from_str("speed = 9.81\nat = [-2, '0.1']\ntilt = 90").unwrap();
    assert_eq!(typed, Tuning { speed: fx!(9.81), at: vec2!(-2, 0.1), tilt: Angle::QUARTER });
    let round_trip = |speed| {
        let tuning = Tuning { speed, at: Vec2::X, tilt: Angle::from_turns(speed) };
        assert_eq!(toml::from_str::<Tuning>(&toml::to_string(&tuning).unwrap()).unwrap(), tuning);
    };
    edges().into_iter().for_each(round_trip);
    proptest!(seeded(300), |(speed in any_fx())| round_trip(speed));
    for bad in ["nan", "1e12", "'fast'"] {
        assert!(toml::from_str::<Tuning>(&format!("speed = {bad}\nat = [0, 0]\ntilt = 0")).is_err());
    }
    assert_eq!([Fx::from_f64(f64::NAN), Fx::from_f64(f64::NEG_INFINITY)], [Fx::ZERO, Fx::MIN]);
}

#[test]
fn generator_follows_the_published_sequence_and_fills_its_ranges() {
    // SplitMix64's reference output for this seed.
    let mut rng = Rng::new(1_234_567);
    assert_eq!([rng.next_u64(), rng.next_u64()], [6_457_827_717_110_365_317, 3_203_168_211_198_807_973]);
    let mut counts = [0_u32; 6];
    (0..60_000).for_each(|_| counts[rng.below(6) as usize] += 1);
    assert!(counts.iter().all(|count| count.abs_diff(10_000) < 400), "{counts:?}");
    let signed: Vec<Fx> = (0..10_000).map(|_| rng.signed()).collect();
    assert!(signed.iter().all(|value| (-Fx::ONE..Fx::ONE).contains(value)));
    assert!(signed.into_iter().sum::<Fx>().abs() < fx!(200));
}
