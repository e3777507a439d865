//! Moving toward a target, projecting and reflecting.

use proptest::prelude::*;
use tickback::{Angle, Fx, Vec2, fx, vec2};

use crate::property::seeded;
use crate::reference::Real;
use crate::{any_fx, any_vec2, wide};

fn dot(a: Vec2, b: Vec2) -> Real {
    Real::from(a.x) * b.x + Real::from(a.y) * b.y
}

#[test]
fn a_number_moves_by_its_step_and_stops_at_the_target() {
    proptest!(seeded(5_000), |(from in any_fx(), to in any_fx(), step in any_fx())| {
        let gap = wide(to) - wide(from);
        assert_eq!(wide(from.move_towards(to, step)), wide(from) + gap.signum() * gap.abs().min(wide(step).max(0)));
    });
}

#[test]
fn a_point_moves_straight_by_its_step_and_lands_on_the_target() {
    proptest!(seeded(2_000), |(from in any_vec2(), to in any_vec2(), step in any_fx())| {
        let (from, to) = (from / 3, to / 3);
        let (gap, moved, reach) = (to - from, from.move_towards(to, step), step.max(Fx::ZERO));
        if wide(gap.x).pow(2) + wide(gap.y).pow(2) <= wide(reach).pow(2) {
            assert_eq!(moved, to);
        } else {
            let share = Real::from(reach) / dot(gap, gap).sqrt();
            assert!((share.clone() * gap.x + from.x).steps_from(moved.x) < 2.0);
            assert!((share * gap.y + from.y).steps_from(moved.y) < 2.0 && from.distance(moved) <= reach);
        }
    });
}

#[test]
fn an_angle_turns_the_shorter_way_and_stops_at_the_target() {
    let degrees = |value: i32| Angle::from_degrees(value.into());
    let turn = |from, to, step| degrees(from).move_towards(degrees(to), step);
    let step = degrees(45).to_radians();
    assert_eq!([turn(135, -90, step), turn(-135, 90, step), turn(0, 180, step)], [180, 180, -45].map(degrees));
    assert_eq!([turn(170, -170, step), turn(0, 180, fx!(7)), turn(10, 90, -step)], [-170, 180, 10].map(degrees));
    assert!(Real::radians(turn(0, 179, fx!(3))).steps_from(fx!(3)) * Fx::EPSILON.to_f64() < 7.4e-10);
}

#[test]
fn projections_and_reflections_are_within_a_step_at_any_scale() {
    proptest!(seeded(3_000), |(v in any_vec2(), onto in any_vec2())| {
        let share = if onto == Vec2::ZERO { Real::from(0) } else { dot(v, onto) / dot(onto, onto) };
        let (along, bounced) = (v.project(onto), v.reflect(onto));
        let bound = 1.0 + 4e-18 * v.x.to_f64().hypot(v.y.to_f64()) / Fx::EPSILON.to_f64();
        for part in [|v: Vec2| v.x, |v: Vec2| v.y] {
            let exact = share.clone() * part(onto);
            assert!(exact.clone().steps_from(part(along)) <= bound);
            assert!((Real::from(part(v)) - exact * 2).steps_from(part(bounced)) <= bound);
        }
        assert_eq!([(-v).project(onto), (-v).reflect(-onto)], [-along, -bounced]);
        assert_eq!([v.project(vec2!(-0.3, 0)), v.reflect(Vec2::Y)], [Vec2::new(v.x, Fx::ZERO), Vec2::new(v.x, -v.y)]);
    });
}
