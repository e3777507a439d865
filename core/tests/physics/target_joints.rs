//! The target joint, as a hand and as a floor's friction.

use std::f64::consts::TAU;

use tickback::{Body, BodyId, Fx, Joint, Settings, Shape, Vec2, World, fx, vec2};

use crate::scenes::*;

fn with_anchor(settings: Settings) -> (World<'static>, BodyId) {
    let mut world = world(settings);
    let anchor = world.spawn_compound(Body::fixed().at(vec2!(7, 7)), &[]).unwrap();
    (world, anchor)
}

#[test]
fn a_held_body_sags_as_on_its_spring_and_sleeps_until_the_target_moves() {
    let (mut world, anchor) = with_anchor(Settings::new());
    let body = world.spawn(Body::dynamic().mass(fx!(40)), unit_box()).unwrap();
    let hand = world.add_joint(anchor, body, Joint::target(Vec2::ZERO, fx!(5_000))).unwrap();
    for target in [vec2!(1, 2), vec2!(-1, 2)] {
        world.joint_mut(hand).unwrap().set_target(target).unwrap();
        run(&mut world, 120);
        assert_near(position(&world, body).0, target.x.to_f64(), 0.001);
        assert_near(position(&world, body).1, 2.0 - 10.0 / (TAU * 5.0).powi(2), 0.001);
        assert_near(world.joint(hand).unwrap().force().y.to_f64(), 400.0, 1.0);
        assert!(world.body(body).unwrap().is_asleep());
    }
}

#[test]
fn the_pull_is_bounded_alike_in_every_direction() {
    for target in [vec2!(500, 0), vec2!(-300, 400), vec2!(0, -900_000)] {
        let (mut world, anchor) = with_anchor(weightless());
        let body = world.spawn(Body::dynamic().mass(fx!(4)), unit_box()).unwrap();
        let hand = world.add_joint(anchor, body, Joint::target(Vec2::ZERO, fx!(20))).unwrap();
        world.joint_mut(hand).unwrap().set_target(target).unwrap();
        run(&mut world, 60);
        assert!(world.body(body).unwrap().velocity().distance(target.normalize() * 5) < fx!(0.01));
    }
}

#[test]
fn a_body_dangles_from_the_grip_unless_there_is_torque_enough_to_hold_it_level() {
    // Its weight is 10 N, and its centre 1 m from the grip.
    for (torque, expected) in [(0.0, -TAU / 4.0), (30.0, 0.0)] {
        let (mut world, anchor) = with_anchor(awake());
        let start = dynamic(1.0, 0.0).mass(Fx::ONE).damping(fx!(2), fx!(2));
        let body = world.spawn(start, Shape::rect(fx!(1), fx!(0.1))).unwrap();
        world.add_joint(anchor, body, Joint::target(Vec2::ZERO, fx!(100)).max_torque(fx(torque))).unwrap();
        run(&mut world, 400);
        assert_near(angle(&world, body), expected, 0.04);
    }
}

#[test]
fn what_a_moving_holder_pulls_follows_it_and_pulls_back() {
    let mut world = world(weightless());
    let holder = world.spawn(Body::dynamic().mass(fx!(3)).velocity(vec2!(4, 0)), unit_box()).unwrap();
    let item = world.spawn(dynamic(-2.0, 0.0).mass(Fx::ONE), unit_box()).unwrap();
    world.add_joint(holder, item, Joint::target(vec2!(-2, 0), fx!(200))).unwrap();
    run(&mut world, 90);
    assert_near(velocity(&world, holder).0, 3.0, 0.005);
    assert_near(velocity(&world, item).0, 3.0, 0.005);
    assert_near(position(&world, holder).0 - position(&world, item).0, 2.0, 0.005);
}

#[test]
fn friction_stops_a_puck_and_its_spin_where_theory_says_and_holds_it_against_a_weaker_push() {
    let (mut world, floor) = with_anchor(Settings::new().gravity(Vec2::ZERO));
    let start = dynamic(20.0, 0.0).mass(fx!(2)).velocity(vec2!(3, 4)).spin(fx!(2));
    let puck = world.spawn(start, Shape::circle(Fx::ONE)).unwrap();
    world.add_joint(floor, puck, Joint::friction(fx!(10), Fx::ONE)).unwrap();
    run(&mut world, 200);
    let stop = position(&world, puck);
    assert_near(stop.0 - 20.0, 0.6 * 25.0 / 10.0, 0.01);
    assert_near(stop.1, 0.8 * 25.0 / 10.0, 0.01);
    assert_near(angle(&world, puck), 4.0 / 2.0, 0.01);
    assert!(world.body(puck).unwrap().is_asleep());
    for _ in 0..60 {
        world.body_mut(puck).unwrap().apply_force(vec2!(7, 7));
        world.step();
    }
    assert_near(position(&world, puck).0, stop.0, 0.0001);
}

#[test]
fn a_target_joint_refuses_limits_and_motors_and_other_joints_refuse_targets() {
    let (mut world, anchor) = with_anchor(awake());
    let body = world.spawn(Body::dynamic(), unit_box()).unwrap();
    let (target, hinge) = (Joint::target(Vec2::ZERO, Fx::ONE), Joint::revolute(Vec2::ZERO));
    for joint in [target.limits(Fx::ZERO, Fx::ONE), target.motor(Fx::ONE, Fx::ONE), hinge.max_torque(Fx::ONE)] {
        assert!(world.add_joint(anchor, body, joint).unwrap_err().to_string().contains("target"));
    }
    let [target, hinge] = [target, hinge].map(|joint| world.add_joint(anchor, body, joint).unwrap());
    assert!(world.joint_mut(target).unwrap().set_limits(None).is_err());
    assert!(world.joint_mut(hinge).unwrap().set_target(Vec2::X).is_err());
    world.joint_mut(target).unwrap().set_strength(fx!(3), fx!(2)).unwrap();
    let target = world.joint(target).unwrap();
    assert_eq!((target.strength(), target.limits()), (Some((fx!(3), fx!(2))), None));
}

#[test]
fn a_weak_hand_brakes_in_time_and_an_undamped_one_swings() {
    for (force, damping, target, overshoot) in
        [(30, 1.0, 3.0, 0.0), (30, 1.0, -3.0, 0.0), (100, 1.0, 3.0, 0.0), (9_000, 0.0, 1.0, 0.8)]
    {
        let (mut world, anchor) = with_anchor(awake());
        let body = world.spawn(Body::dynamic(), unit_box()).unwrap();
        let hand = Joint::target(Vec2::ZERO, Fx::from_int(force)).spring(fx!(5), fx(damping));
        let hand = world.add_joint(anchor, body, hand).unwrap();
        world.joint_mut(hand).unwrap().set_target(at(0.0, target)).unwrap();
        let furthest = (0..120).fold(0.0_f64, |most, _| {
            world.step();
            most.max(position(&world, body).1.abs())
        });
        assert_near(furthest, f64::abs(target) + overshoot, 0.05);
    }
}
