//! No number makes a function panic or leave its range, and mirrored arguments give mirrored bits.

use arbitrary::Arbitrary;
use rand_core::{Rng as _, SeedableRng};
use tickback::{Angle, Ease, Fx, Rng, Vec2, fx};

use crate::values::{Bearing, Few, Signed};

/// A value on the usual grid, or any bits at any magnitude.
#[derive(Arbitrary, Clone, Copy, Debug)]
enum Number {
    Usual(Signed),
    Any(i64, u8),
}

impl Number {
    fn get(self) -> Fx {
        match self {
            Self::Usual(value) => value.0,
            Self::Any(bits, shift) => Fx::from_bits(bits >> (shift % 64)),
        }
    }
}

/// Arguments for every function of the number types.
#[derive(Arbitrary, Debug)]
pub struct Operands {
    numbers: [Number; 4],
    whole: i32,
    angles: [Bearing; 2],
    seed: u64,
    weights: Few<Number, 8>,
}

impl Operands {
    /// Panics if a result breaks an identity or leaves its range.
    pub fn check(&self) {
        let [a, b, c, d] = self.numbers.map(Number::get);
        parts(a, b, self.whole);
        powers(a, b);
        curves(a, b, c);
        angles(self.angles.map(Bearing::get), a);
        vectors(Vec2::new(a, b), Vec2::new(c, d));
        draws(self.seed, &self.weights.0.iter().map(|weight| weight.get()).collect::<Vec<_>>());
    }
}

fn is_between(value: Fx, a: Fx, b: Fx) -> bool {
    (a.min(b)..=a.max(b)).contains(&value)
}

fn parts(a: Fx, b: Fx, whole: i32) {
    assert!(a.floor() <= a && a <= a.ceil() && a.ceil() - a.floor() <= Fx::ONE);
    assert_eq!((a - a.fract()).fract(), Fx::ZERO);
    assert!(is_between(a % b, Fx::ZERO, a) && (a % b).abs() < b.abs().max(Fx::EPSILON));
    assert!(is_between(a.rem_euclid(b), Fx::ZERO, b.abs()) && (a.rem_euclid(b) - a % b) % b == Fx::ZERO);
    let (mixed, n) = ([whole + a, whole - a, whole * a, whole / a, whole % a, a % whole], Fx::from_int(whole));
    assert!(whole == i32::MIN || mixed == [n + a, n - a, n * a, n / a, n % a, a % n]);
}

fn powers(a: Fx, b: Fx) {
    let (low, high) = (a.min(b), a.max(b));
    assert!(Fx::ZERO <= low.exp() && low.exp() <= high.exp() && low.ln() <= high.ln());
    assert!(!is_between(a, Fx::ZERO, fx!(21)) || (a.exp().ln() - a).abs() <= Fx::EPSILON);
    assert!(a.pow(1) == a && a.abs().pow(b) >= Fx::ZERO && [a.abs().pow(b), Fx::ZERO].contains(&a.pow(b).abs()));
    for (power, plain) in [(a.pow(2), a * a), (a.pow(-1), 1 / a), (a.pow(Fx::HALF), a.sqrt())] {
        assert!((power - plain).abs() <= Fx::EPSILON, "{power} against {plain}");
    }
}

fn curves(a: Fx, b: Fx, c: Fx) {
    assert!(is_between(a.move_towards(b, c), a, b) && (a.move_towards(b, c) - a).abs() <= c.max(Fx::ZERO));
    assert!(is_between(a.smoothstep(b, c), Fx::ZERO, Fx::ONE));
    for ease in Ease::ALL {
        assert!([a, b.fract()].iter().all(|&t| is_between(ease.apply(t), fx!(-0.38), fx!(1.38))), "{ease:?}");
    }
}

fn angles([from, to]: [Angle; 2], a: Fx) {
    let (clamped, gap) = (a.clamp(-Fx::ONE, Fx::ONE), |angle: Angle| (to - angle).to_turns().abs());
    assert!((a.asin().sin() - clamped).abs().max((a.acos().cos() - clamped).abs()) < fx!(0.00000001));
    assert!((Angle::atan2(from.tan(), Fx::ONE) * 2 - from * 2).to_radians().abs() < fx!(0.00000001));
    assert!(gap(from.move_towards(to, a)) <= gap(from));
}

fn vectors(u: Vec2, v: Vec2) {
    assert_eq!([(-u).project(v), (-u).reflect(v)], [-u.project(-v), -u.reflect(-v)]);
    let slack = Fx::EPSILON * 4 + u.length() * Fx::EPSILON;
    assert!(u.project(v).length() <= u.length() + slack && (u.reflect(v).length() - u.length()).abs() <= slack);
    let moved = u.move_towards(v, v.y);
    assert!(is_between(moved.x, u.x, v.x) && is_between(moved.y, u.y, v.y));
    assert!(u.distance(moved) <= v.y.max(Fx::ZERO));
}

fn draws(seed: u64, weights: &[Fx]) {
    let (mut rng, mut order) = (Rng::seed_from_u64(seed), Vec::from_iter(0..weights.len()));
    rng.fill_bytes(&mut [0; 8][..weights.len()]);
    match rng.pick_weighted(weights, |&&weight| weight) {
        Some(&picked) => assert!(picked > Fx::ZERO),
        None => assert!(weights.iter().all(|&weight| weight <= Fx::ZERO)),
    }
    rng.shuffle(&mut order);
    order.sort_unstable();
    assert!(order.into_iter().eq(0..weights.len()));
}
