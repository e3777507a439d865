//! Sleep stops nothing that is driven or carried slowly, and still takes what has stalled or settled.

use std::f64::consts::TAU;

use proptest::prelude::*;
use tickback::{Body, BodyId, Fx, Joint, Settings, Shape, Vec2, World, fx, vec2};

use crate::scenes::*;

#[derive(Clone, Copy, Debug)]
enum Drive {
    Hinge,
    Slider,
    Winch,
    Wheel,
    Platform,
    Conveyor,
    KinematicPusher,
    MotorPusher,
    Coasting,
}

const DRIVES: [Drive; 9] = {
    use Drive::*;
    [Hinge, Slider, Winch, Wheel, Platform, Conveyor, KinematicPusher, MotorPusher, Coasting]
};

fn is_asleep(world: &World, body: BodyId) -> bool {
    world.body(body).unwrap().is_asleep()
}

/// The steps until all the bodies sleep, if they do within `most`.
fn steps_to_sleep(world: &mut World, bodies: &[BodyId], most: u32) -> Option<u32> {
    (1..=most).find(|_| {
        world.step();
        bodies.iter().all(|&body| is_asleep(world, body))
    })
}

/// The mean speed over `seconds` of a box of half-width `half` that is driven at `speed`, after a second to get going.
fn driven_speed(drive: Drive, speed: f64, half: f64, tick_rate: u32, seconds: u32) -> f64 {
    let mut world = world(Settings::new().tick_rate(tick_rate));
    let (shape, centre, rate, strong) = (Shape::rect(fx(half), fx(half)), at(0.0, half), fx(speed), fx!(2000));
    let (floor, under) = (Shape::rect(fx!(20), fx!(1)), vec2!(0, -1));
    let behind = at(-2.0 * half * speed.signum(), half + 0.02);
    let base = world.spawn_compound(Body::fixed(), &[]).unwrap();
    let body = match drive {
        Drive::Coasting => Body::dynamic().gravity_scale(Fx::ZERO).velocity(Vec2::X * rate),
        _ => Body::dynamic(),
    };
    let body = world.spawn(body.at(centre), shape).unwrap();
    let mut join = |joint: Joint| world.add_joint(base, body, joint.motor(rate, strong)).map(drop).unwrap();
    match drive {
        Drive::Hinge => join(Joint::revolute(centre)),
        Drive::Slider => join(Joint::prismatic(centre, Vec2::X)),
        Drive::Winch => join(Joint::rope(centre + vec2!(0, 4), centre, fx!(9))),
        Drive::Wheel => join(Joint::wheel(centre, Vec2::X)),
        Drive::Platform => _ = world.spawn(Body::kinematic().at(under).velocity(Vec2::X * rate), floor).unwrap(),
        Drive::Conveyor => _ = world.spawn(Body::fixed().at(under), floor.surface_speed(rate)).unwrap(),
        Drive::KinematicPusher => {
            ground_at(&mut world, Vec2::ZERO);
            world.spawn(Body::kinematic().at(behind).velocity(Vec2::X * rate), shape).unwrap();
        }
        Drive::MotorPusher => {
            ground_at(&mut world, Vec2::ZERO);
            let ram = world.spawn(Body::dynamic().at(behind), shape).unwrap();
            world.add_joint(base, ram, Joint::prismatic(behind, Vec2::X).motor(rate, strong)).unwrap();
        }
        Drive::Coasting => {}
    }
    let progress = |world: &World| match drive {
        Drive::Hinge | Drive::Wheel => angle(world, body),
        Drive::Winch => -position(world, body).1,
        _ => position(world, body).0,
    };
    run(&mut world, tick_rate);
    let start = progress(&world);
    run(&mut world, seconds * tick_rate);
    (progress(&world) - start) / f64::from(seconds)
}

#[test]
fn slow_motors_and_carriers_cover_the_whole_way() {
    for drive in DRIVES {
        let speed = driven_speed(drive, 0.04, 0.5, 60, 20);
        assert!((speed / 0.04 - 1.0).abs() < 0.02, "{drive:?} goes at {speed}");
    }
}

#[test]
fn stack_rides_a_slow_conveyor_to_a_wall_and_sleeps_there() {
    let mut world = world(Settings::new());
    world.spawn(fixed(0.0, -1.0), Shape::rect(fx!(20), fx!(1)).surface_speed(fx!(0.02))).unwrap();
    world.spawn(fixed(1.2, 2.0), Shape::rect(fx!(0.5), fx!(1.9))).unwrap();
    let stack = [0.5, 1.5, 2.5].map(|y| world.spawn(dynamic(0.0, y), unit_box()).unwrap());
    let steps = steps_to_sleep(&mut world, &stack, 900);
    assert!(steps.is_some_and(|steps| steps > 590), "{steps:?}");
    assert_near(position(&world, stack[2]).0, 0.2, 0.01);
}

#[test]
fn stalled_motors_sleep_and_go_on_when_freed() {
    let slider = Joint::prismatic(Vec2::ZERO, Vec2::X);
    for (joint, has_wall, travel) in [
        (slider.motor(fx!(0.04), fx!(50)), true, 0.1),
        (slider.motor(fx!(2), fx!(50)), true, 0.1),
        (slider.motor(fx!(0.04), fx!(5000)).limits(fx!(-1), fx!(0.1)), false, 0.1),
        (slider.motor(fx!(-3), fx!(50)).limits(fx!(-0.1), fx!(1)), false, -0.1),
        (slider.motor(Fx::ZERO, fx!(50)), false, 0.0),
    ] {
        let mut world = world(Settings::new());
        let base = world.spawn_compound(Body::fixed(), &[]).unwrap();
        let body = world.spawn(Body::dynamic(), unit_box()).unwrap();
        world.add_joint(base, body, joint).unwrap();
        let wall = has_wall.then(|| world.spawn(fixed(1.1, 0.0), unit_box()).unwrap());
        assert!(steps_to_sleep(&mut world, &[body], 300).is_some(), "{joint:?}");
        assert_near(position(&world, body).0, travel, 0.01);
        if let Some(wall) = wall {
            world.despawn(wall).unwrap();
            run(&mut world, 300);
            assert!(position(&world, body).0 > 0.29);
        }
    }
}

#[test]
fn weak_motor_brings_a_flywheel_up_to_speed() {
    let mut world = world(Settings::new());
    let base = world.spawn_compound(Body::fixed(), &[]).unwrap();
    // Its inertia is 50, so it gains 0.01 rad/s each second.
    let wheel = world.spawn(Body::dynamic().mass(fx!(100)), Shape::circle(Fx::ONE)).unwrap();
    world.add_joint(base, wheel, Joint::revolute(Vec2::ZERO).motor(Fx::ONE, fx!(0.5))).unwrap();
    run(&mut world, 600);
    assert_near(spin(&world, wheel), 0.1, 0.005);
}

#[test]
fn ball_rolls_down_a_slight_slope() {
    let mut world = world(Settings::new().gravity(vec2!(0.05, -10)));
    ground_at(&mut world, Vec2::ZERO);
    let ball = world.spawn(dynamic(0.0, 0.5), Shape::circle(fx!(0.5))).unwrap();
    run(&mut world, 600);
    // A disc rolls with two thirds of the pull.
    assert_near(position(&world, ball).0, 0.05 * 2.0 / 3.0 * 50.0, 0.05);
}

/// Eleven capsules on hinges with limits, upright above `origin`.
fn ragdoll(world: &mut World, origin: Vec2, push: Vec2) -> Vec<BodyId> {
    let mut parts: Vec<BodyId> = Vec::new();
    let mut add = |parent: Option<usize>, from: (f64, f64), to: (f64, f64), radius: f64| {
        let [from, to] = [from, to].map(|(x, y)| origin + at(x, y));
        let shape = Shape::capsule(Vec2::ZERO, to - from, fx(radius)).layers(2, 1);
        let part = world.spawn(Body::dynamic().at(from).velocity(push), shape).unwrap();
        if let Some(parent) = parent {
            world.add_joint(parts[parent], part, Joint::revolute(from).limits(fx!(-1), fx!(1))).unwrap();
        }
        parts.push(part);
        parts.len() - 1
    };
    let hips = add(None, (0.0, 0.95), (0.0, 1.1), 0.1);
    let chest = add(Some(hips), (0.0, 1.1), (0.0, 1.4), 0.1);
    add(Some(chest), (0.0, 1.5), (0.0, 1.6), 0.08);
    for side in [-1.0, 1.0] {
        let thigh = add(Some(hips), (0.0, 0.95), (0.1 * side, 0.55), 0.06);
        add(Some(thigh), (0.1 * side, 0.55), (0.15 * side, 0.1), 0.045);
        let arm = add(Some(chest), (0.0, 1.4), (0.2 * side, 1.15), 0.035);
        add(Some(arm), (0.2 * side, 1.15), (0.3 * side, 0.9), 0.03);
    }
    parts
}

proptest! {
    #![proptest_config(crate::property::seeded(96))]

    #[test]
    fn whatever_is_driven_slowly_keeps_its_speed(
        drive in prop::sample::select(&DRIVES[..]),
        decades in -2.7..-1.0,
        sign in prop::sample::select(&[-1.0, 1.0][..]),
        half in 0.2..1.5,
        tick_rate in prop::sample::select(&[30, 60, 60, 144, 240][..]),
    ) {
        let speed = sign * 10_f64.powf(decades);
        let found = driven_speed(drive, speed, half, tick_rate, 10);
        prop_assert!((found / speed - 1.0).abs() < 0.02, "{found} for {speed}");
    }

    /// From swinging to overdamped. Either way it is slow for longer than the wait before it arrives.
    #[test]
    fn soft_spring_sleeps_only_at_its_target(hertz in 0.1..0.6, damping_ratio in 0.2..3.0, target in 0.02..0.5, turns: bool) {
        let mut world = world(Settings::new());
        let base = world.spawn_compound(Body::fixed(), &[]).unwrap();
        let body = world.spawn(Body::dynamic(), unit_box()).unwrap();
        let joint = if turns { Joint::revolute(Vec2::ZERO) } else { Joint::prismatic(Vec2::ZERO, Vec2::X) };
        let joint = world.add_joint(base, body, joint.spring(fx(hertz), fx(damping_ratio)).rest(fx(target))).unwrap();
        prop_assert!(steps_to_sleep(&mut world, &[body], 6000).is_some());
        // A creeping spring is `2ζ v / ω` from its target, and may sleep at 0.25 mm/s. A swing may sleep at 5 mm/s.
        let most = f64::max(2.0 * damping_ratio * 0.0005, if damping_ratio < 1.0 { 0.005 } else { 0.0 }) / (TAU * hertz);
        let error = world.joint(joint).unwrap().value().to_f64() - target;
        prop_assert!(error.abs() < most + 0.0005, "it is {error} away");
    }
}

/// About 3% of these heaps stay awake for longer, and any change of rounding picks other ones. In some a body rocks on a
/// ball. In the rest a wedged body ends each step with a speed at which it does not move.
#[test]
fn nine_heaps_in_ten_sleep_and_half_within_three_seconds() {
    let steps_of = |seed| {
        let mut world = grounded(Settings::new());
        for x in [-1.0, 3.3] {
            world.spawn(fixed(x, 3.0), Shape::rect(fx!(0.5), fx!(3))).unwrap();
        }
        let pile = heap(&mut world, Vec2::ZERO, 24, seed);
        steps_to_sleep(&mut world, &pile, 900)
    };
    let steps: Vec<_> = (0..200).filter_map(steps_of).collect();
    let soon = steps.iter().filter(|&&steps| steps <= 180).count();
    println!("of 200 heaps, {soon} sleep within 3 s and {} within 15 s", steps.len());
    assert!(steps.len() >= 180 && soon >= 100);
}

#[test]
fn ragdolls_still_sleep() {
    for seed in 0..12 {
        let mut world = grounded(Settings::new());
        // It is thrown, so that it falls flat. One that stays sitting swings its arms for ever.
        let doll = ragdoll(&mut world, vec2!(0, 1), at(f64::from(seed) * 0.4 + 2.0, 0.0));
        assert!(steps_to_sleep(&mut world, &doll, 300).is_some(), "{seed}");
    }
}
