//! Easing curves against their usual formulas in floats, which are wide enough from 0 to 1, and smoothstep.

use std::f64::consts::{PI, TAU};

use proptest::prelude::*;
use serde::Deserialize;
use tickback::{Ease, Fx, Rng, fx};

use crate::property::seeded;
use crate::reference::Real;
use crate::{any_fx, edges};

fn bounce_out(t: f64) -> f64 {
    let (middle, floor) = match t * 2.75 {
        ..1.0 => (0.0, 0.0),
        ..2.0 => (1.5, 0.75),
        ..2.5 => (2.25, 0.9375),
        _ => (2.625, 0.984375),
    };
    7.5625 * (t - middle / 2.75).powi(2) + floor
}

/// The formula for the curve that text formats call `name`.
fn usual(name: &str, t: f64) -> f64 {
    let (family, way) = name.split_once('_').unwrap_or((name, "in"));
    let (overshoot, period) = if way == "in_out" { (1.70158 * 1.525, 0.45) } else { (1.70158, 0.3) };
    let curve = |t: f64| match family {
        "linear" => t,
        "smoothstep" => t * t * (3.0 - 2.0 * t),
        "quad" => t.powi(2),
        "cubic" => t.powi(3),
        "quart" => t.powi(4),
        "quint" => t.powi(5),
        "sine" => 1.0 - (t * PI / 2.0).cos(),
        "expo" => (10.0 * t - 10.0).exp2(),
        "circ" => 1.0 - (1.0 - t * t).sqrt(),
        "back" => (overshoot + 1.0) * t.powi(3) - overshoot * t * t,
        "elastic" => -(10.0 * t - 10.0).exp2() * ((t - 1.0 - period / 4.0) * TAU / period).sin(),
        "bounce" => 1.0 - bounce_out(1.0 - t),
        _ => panic!("{name} has no formula"),
    };
    match way {
        "in" => curve(t),
        "out" => 1.0 - curve(1.0 - t),
        _ if t < 0.5 => curve(2.0 * t) / 2.0,
        _ => 1.0 - curve(2.0 - 2.0 * t) / 2.0,
    }
}

#[test]
fn each_ease_follows_the_formula_of_its_name_and_ends_exactly() {
    let mut rng = Rng::new(1);
    for &ease in Ease::ALL {
        let name = toml::Value::try_from(ease).unwrap();
        assert_eq!(Ease::deserialize(name.clone()).unwrap(), ease);
        let hard = [Fx::EPSILON, Fx::HALF - Fx::EPSILON, Fx::HALF, Fx::HALF + Fx::EPSILON, Fx::ONE - Fx::EPSILON];
        for t in (0..1_000).map(|_| rng.unit()).chain(hard) {
            assert!((ease.apply(t).to_f64() - usual(name.as_str().unwrap(), t.to_f64())).abs() < 1e-8, "{name} at {t}");
        }
        assert_eq!([Fx::MIN, Fx::ZERO, Fx::ONE, Fx::MAX].map(|t| ease.apply(t)), [0, 0, 1, 1].map(Fx::from_int));
    }
}

/// Games keep an `Ease` in their assets and state, whose bytes must not change.
#[test]
fn the_binary_form_of_each_ease_is_frozen() {
    let families = ["Quad", "Cubic", "Quart", "Quint", "Sine", "Expo", "Circ", "Back", "Elastic", "Bounce"];
    let names = families.into_iter().flat_map(|family| ["In", "Out", "InOut"].map(|way| format!("{family}{way}")));
    for (byte, name) in (0..).zip(["Linear".into(), "Smoothstep".into()].into_iter().chain(names)) {
        assert_eq!(format!("{:?}", postcard::from_bytes::<Ease>(&[byte]).unwrap()), name);
    }
}

#[test]
fn smoothstep_rounds_to_the_nearest_step_between_any_edges() {
    let check = |x: Fx, from: Fx, to: Fx| {
        let t = if from == to {
            Real::from(i32::from(x >= from))
        } else {
            (Real::from(x.clamp(from.min(to), from.max(to))) - from) / (Real::from(to) - from)
        };
        let exact = t.clone() * t.clone() * (Real::from(3) - t * 2);
        assert!(exact.steps_from(x.smoothstep(from, to)) < 0.51, "{x} from {from} to {to}");
    };
    edges().into_iter().for_each(|from| edges().into_iter().for_each(|to| check(fx!(1), from, to)));
    proptest!(seeded(2_000), |(from in any_fx(), to in any_fx(), t: u32)| {
        check(from.lerp(to, Fx::from_bits(t.into())), from, to);
    });
}
