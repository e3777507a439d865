//! Each joint against a closed form.

use std::f64::consts::{PI, TAU};

use tickback::{
    Angle, Body, BodyId, Capacity, EventKind, Fx, Joint, JointId, Rng, Settings, Shape, Vec2, World, fx, vec2,
};

use crate::errors::assert_refused;
use crate::rollback::{assert_every_frame_restores, assert_islands_are_independent};
use crate::scenes::*;

/// A 2 kg unit box at `(x, y)`, joined to a static body. Its inertia is 1/3.
fn rig(settings: Settings, x: f64, y: f64, joint: Joint) -> (World<'static>, BodyId, JointId) {
    let mut world = world(settings);
    let base = world.spawn_compound(fixed(3.0, 7.0).angle(Angle::from_degrees(fx!(30))), &[]).unwrap();
    let body = world.spawn(dynamic(x, y).mass(fx!(2)), unit_box()).unwrap();
    let joint = world.add_joint(base, body, joint).unwrap();
    (world, body, joint)
}

fn value(world: &World, joint: JointId) -> f64 {
    world.joint(joint).unwrap().value().to_f64()
}

/// The mean time between upward zero crossings of `signal`.
fn period(world: &mut World, steps: u32, signal: impl Fn(&World) -> f64) -> f64 {
    let (mut last, mut crossings) = (signal(world), Vec::new());
    for step in 0..steps {
        world.step();
        let now = signal(world);
        if last < 0.0 && now >= 0.0 {
            crossings.push((f64::from(step) + last / (last - now)) / 60.0);
        }
        last = now;
    }
    assert!(crossings.len() >= 3);
    (crossings[crossings.len() - 1] - crossings[0]) / (crossings.len() - 1) as f64
}

fn chain(world: &mut World, base: BodyId, pin: Vec2, links: i32) -> Vec<BodyId> {
    let link = Shape::capsule(vec2!(-0.25, 0), vec2!(0.25, 0), fx!(0.1)).layers(2, 1);
    let mut parent = base;
    let add = |i: i32| {
        let joint = pin + Vec2::X * i / 2;
        let child = world.spawn(Body::dynamic().at(joint + vec2!(0.25, 0)), link).unwrap();
        world.add_joint(std::mem::replace(&mut parent, child), child, Joint::revolute(joint)).unwrap();
        child
    };
    (0..links).map(add).collect()
}

fn widest_gap(world: &World) -> f64 {
    world.joints().map(|joint| joint.anchors()).map(|(a, b)| a.distance(b)).max().unwrap().to_f64()
}

#[test]
fn swinging_chains_keep_their_links_together() {
    let mut world = World::new(Capacity::bodies(401), awake()).unwrap();
    let base = world.spawn_compound(Body::fixed(), &[]).unwrap();
    for c in 0..20 {
        chain(&mut world, base, at(f64::from(25 * (c % 5) - 50), f64::from(25 * (c / 5)) - 37.5), 20);
    }
    let widest = (0..600).fold(0.0, |widest: f64, _| {
        world.step();
        widest.max(widest_gap(&world))
    });
    println!("widest gap {widest}");
    assert!(widest < 0.045);
}

#[test]
fn pendulums_keep_their_period() {
    let (length, swing): (f64, f64) = (2.0, 0.1);
    let (x, y) = (length * swing.sin(), -length * swing.cos());
    // A hinged box also turns, which adds its own inertia. On a rod or rope it does not.
    let hinged = (length * length + 1.0 / 6.0) / length;
    for (joint, length) in [
        (Joint::revolute(Vec2::ZERO), hinged),
        (Joint::distance(Vec2::ZERO, at(x, y)), length),
        (Joint::rope(Vec2::ZERO, at(x, y), fx(length)), length),
    ] {
        let (mut world, bob, _) = rig(awake(), x, y, joint);
        let expected = TAU * (length / 10.0).sqrt() * (1.0 + swing * swing / 16.0);
        assert_near(period(&mut world, 900, |world| position(world, bob).0), expected, expected * 0.002);
    }
}

#[test]
fn tiny_bob_on_a_long_hinge_keeps_its_period() {
    let mut world = world(awake());
    let base = world.spawn_compound(Body::fixed(), &[]).unwrap();
    let bob = world.spawn(dynamic(0.25, -5.0), Shape::circle(fx!(0.02))).unwrap();
    world.add_joint(base, bob, Joint::revolute(Vec2::ZERO)).unwrap();
    assert_near(period(&mut world, 1200, |world| position(world, bob).0), TAU * 0.5_f64.sqrt(), 0.04);
}

const UP: Vec2 = Vec2::Y;

#[test]
fn springs_swing_at_their_frequency() {
    let (hertz, light) = (fx!(1.5), fx!(0.01));
    for joint in [
        Joint::revolute(Vec2::ZERO).rest(fx!(0.3)),
        Joint::weld(vec2!(1, -2)).rest(fx!(0.3)),
        Joint::prismatic(Vec2::ZERO, vec2!(1, 2)).rest(fx!(0.3)),
        Joint::wheel(Vec2::ZERO, UP).rest(fx!(0.3)),
        Joint::distance(vec2!(2, 0), Vec2::ZERO).rest(fx!(2.3)),
    ] {
        let (mut world, _, id) = rig(weightless(), 0.0, 0.0, joint.spring(hertz, light));
        let rest = world.joint(id).unwrap().rest().to_f64();
        assert_near(period(&mut world, 240, |world| value(world, id) - rest), 1.0 / 1.5, 0.01);
    }
}

#[test]
fn springs_sag_by_gravity_over_frequency_squared_and_decay_by_their_ratio() {
    let omega = TAU * 2.0;
    for joint in [Joint::prismatic(Vec2::ZERO, -UP), Joint::wheel(Vec2::ZERO, -UP), Joint::distance(UP, Vec2::ZERO)] {
        let (mut world, _, id) = rig(awake(), 0.0, 0.0, joint.spring(fx!(2), fx!(0.3)));
        let (start, sag) = (value(&world, id), 10.0 / (omega * omega));
        let deepest = (0..300).fold(0.0, |deepest: f64, _| {
            world.step();
            deepest.max(value(&world, id) - start)
        });
        assert_near(value(&world, id) - start, sag, sag * 0.01);
        assert_near(deepest / sag - 1.0, (-PI * 0.3 / 0.91_f64.sqrt()).exp(), 0.04);
    }
}

#[test]
fn motors_accelerate_by_their_force_then_hold_their_speed() {
    let slider = |world: &World, body| velocity(world, body).0;
    let winch = Joint::distance(vec2!(-1, 0), Vec2::ZERO).limits(Fx::ZERO, fx!(100));
    type Speed = fn(&World, BodyId) -> f64;
    let cases: [(Joint, Speed, f64); 4] = [
        (Joint::revolute(Vec2::ZERO), spin, 3.0),
        (Joint::wheel(Vec2::ZERO, UP), spin, 3.0),
        (Joint::prismatic(Vec2::ZERO, Vec2::X), slider, 0.5),
        (winch, slider, 0.5),
    ];
    for (joint, speed, response) in cases {
        let (mut world, body, _) = rig(weightless(), 0.0, 0.0, joint.motor(fx!(4), fx!(1)));
        run(&mut world, 60);
        assert_near(speed(&world, body), response, response * 0.002);
        run(&mut world, 540);
        assert_near(speed(&world, body), 4.0, 0.0001);
    }
}

#[test]
fn limits_stop_at_either_end_and_bear_the_load() {
    for (joint, lower, upper) in [
        (Joint::revolute(vec2!(-1, 0)), -0.4, 0.7),
        (Joint::revolute(vec2!(-1, 0)), -1.0, 1.2),
        (Joint::prismatic(Vec2::ZERO, UP), -1.0, 2.0),
        (Joint::wheel(Vec2::ZERO, UP), -0.5, 0.25),
        (Joint::distance(vec2!(0, -3), Vec2::ZERO), 2.0, 4.5),
    ] {
        let (mut world, _, id) = rig(awake(), 0.0, 0.0, joint.limits(fx(lower), fx(upper)));
        for (gravity, end) in [(-10.0, lower), (10.0, upper)] {
            world.set_gravity(at(0.0, gravity)).unwrap();
            for _ in 0..180 {
                world.step();
                assert!((lower - 0.005..upper + 0.005).contains(&value(&world, id)), "{joint:?}");
            }
            assert_near(value(&world, id), end, 0.001);
            assert_near(world.joint(id).unwrap().force().y.to_f64(), -2.0 * gravity, 0.02);
        }
    }
}

#[test]
fn hinge_limit_holds_next_to_half_a_turn() {
    let (mut world, body, id) = rig(weightless(), 0.0, 0.0, Joint::revolute(Vec2::ZERO).limits(fx!(-0.1), Fx::PI));
    world.body_mut(body).unwrap().set_spin(fx!(50));
    run(&mut world, 60);
    assert_near(value(&world, id).abs(), PI, 0.01);
}

#[test]
fn rope_is_slack_until_it_is_taut() {
    let (mut world, body, _) = rig(awake(), 0.0, 0.0, Joint::rope(vec2!(0, -1), Vec2::ZERO, fx!(4)));
    run(&mut world, 48);
    assert_near(velocity(&world, body).1, -8.0, 0.001);
    run(&mut world, 60);
    assert_near(position(&world, body).1, -5.0, 0.001);
}

#[test]
fn weld_and_slider_hold_a_cantilever() {
    for joint in [Joint::weld(Vec2::ZERO), Joint::prismatic(Vec2::ZERO, Vec2::X)] {
        let (mut world, body, id) = rig(awake(), 1.5, 0.0, joint);
        run(&mut world, 120);
        assert_near(position(&world, body).1, 0.0, 0.001);
        assert_near(angle(&world, body), 0.0, 0.001);
        assert_near(world.joint(id).unwrap().force().y.to_f64(), 20.0, 0.02);
        assert_near(world.joint(id).unwrap().torque().to_f64(), 30.0, 0.03);
    }
}

#[test]
fn slider_on_a_slope_accelerates_by_the_sine() {
    let (mut world, body, id) = rig(awake(), 0.0, 0.0, Joint::prismatic(vec2!(0.3, 0.2), vec2!(4, -3)));
    run(&mut world, 60);
    assert_near(value(&world, id), 3.0, 0.015);
    assert_near(velocity(&world, body).0, 4.8, 0.001);
}

#[test]
fn joined_free_bodies_keep_their_momentum_and_angular_momentum() {
    let pivot = vec2!(1, 0.3);
    for joint in [
        Joint::revolute(pivot),
        Joint::weld(pivot),
        Joint::prismatic(pivot, UP).limits(fx!(-1), fx!(1)),
        Joint::wheel(pivot, UP).spring(fx!(2), fx!(1)),
        Joint::distance(pivot, vec2!(2, 0)),
    ] {
        let mut world = world(weightless());
        let a = world.spawn(dynamic(0.0, 0.0).velocity(vec2!(0, 3)).mass(fx!(1)), unit_box()).unwrap();
        let b = world.spawn(dynamic(2.0, 0.0).spin(fx!(1)).mass(fx!(4)), unit_box()).unwrap();
        world.add_joint(a, b, joint).unwrap();
        run(&mut world, 120);
        let [(pa, la), (pb, lb)] = [(a, 1.0), (b, 4.0)].map(|(id, mass)| {
            let ((x, y), (vx, vy)) = (position(&world, id), velocity(&world, id));
            (mass * vy, mass * (x * vy - y * vx + spin(&world, id) / 6.0))
        });
        assert_near(pa + pb, 3.0, 0.001);
        assert_near(la + lb, 4.0 / 6.0, 0.03);
    }
}

#[test]
fn car_drives_at_its_wheels_rim_speed() {
    let mut world = grounded(Settings::new());
    let chassis = world.spawn(dynamic(-20.0, 0.9), Shape::rect(fx!(1.5), fx!(0.25))).unwrap();
    for x in [-21.0, -19.0] {
        let wheel = world.spawn(dynamic(x, 0.4), Shape::circle(fx!(0.4))).unwrap();
        world
            .add_joint(chassis, wheel, Joint::wheel(at(x, 0.4), UP).spring(fx!(5), fx!(0.7)).motor(fx!(-20), fx!(2)))
            .unwrap();
    }
    run(&mut world, 300);
    assert_near(velocity(&world, chassis).0, 8.0, 0.01);
}

#[test]
fn joint_breaks_only_above_its_force_or_torque() {
    let weld = Joint::weld(Vec2::ZERO).tag(9);
    for (joint, breaks) in [
        (weld.break_force(fx!(19)), true),
        (weld.break_force(fx!(25)), false),
        (weld.break_torque(fx!(19)), true),
        (weld.break_torque(fx!(25)), false),
    ] {
        let (mut world, body, id) = rig(awake(), 1.0, 0.0, joint);
        let expected = if breaks { vec![EventKind::Break { joint: id, tag: 9 }] } else { vec![] };
        assert_eq!(event_kinds(&mut world, 60), expected);
        assert_eq!((world.joint(id).is_err(), position(&world, body).1 < -1.0), (breaks, breaks));
    }
}

#[test]
fn joined_bodies_collide_only_on_request() {
    for collide in [false, true] {
        let mut world = world(awake());
        let floor = ground_at(&mut world, Vec2::ZERO);
        let body = world.spawn(dynamic(0.0, 1.0), unit_box()).unwrap();
        let slider = Joint::prismatic(Vec2::ZERO, UP);
        world.add_joint(floor, body, if collide { slider.collide() } else { slider }).unwrap();
        run(&mut world, 90);
        assert_eq!(position(&world, body).1 > 0.0, collide);
    }
}

#[test]
fn removing_a_body_removes_its_joints() {
    let mut world = world(Settings::new());
    let base = world.spawn_compound(Body::fixed(), &[]).unwrap();
    let links = chain(&mut world, base, Vec2::ZERO, 4);
    world.despawn(links[1]).unwrap();
    assert_eq!(
        world.joints().map(|joint| joint.bodies()).collect::<Vec<_>>(),
        [(base, links[0]), (links[2], links[3])]
    );
    assert_eq!(world.body(links[2]).unwrap().joints().count(), 1);
}

#[test]
fn bad_joints_are_named() {
    let (mut world, body, id) = rig(awake(), 0.0, 0.0, Joint::revolute(Vec2::ZERO));
    let base = world.joint(id).unwrap().bodies().0;
    for (joint, words) in [
        (Joint::revolute(Vec2::ZERO).limits(fx!(-45), fx!(45)), "angles are radians"),
        (Joint::revolute(Vec2::ZERO).limits(fx!(1), fx!(0)), "upper limit 0 is outside 1"),
        (Joint::revolute(vec2!(5000, 0)), "anchors are points in the world"),
        (Joint::prismatic(Vec2::ZERO, Vec2::ZERO), "zero vector"),
        (Joint::distance(UP, UP), "rod length 0"),
        (Joint::weld(UP).motor(Fx::ONE, Fx::ONE), "use a revolute joint"),
        (Joint::wheel(UP, UP).spring(Fx::ZERO, Fx::ONE), "spring hertz"),
    ] {
        assert_refused(&mut world, words, |world| world.add_joint(base, body, joint));
    }
    assert_refused(&mut world, "two different bodies", |world| world.add_joint(body, body, Joint::weld(UP)));
    assert_refused(&mut world, "motor force -1", |world| world.joint_mut(id)?.set_motor(Some((Fx::ONE, -Fx::ONE))));
    world.remove_joint(id).unwrap();
    assert_refused(&mut world, "no joint has the id", |world| world.remove_joint(id));
}

#[test]
fn mispredicted_motor_and_break_leave_no_trace() {
    let build =
        || rig(Settings::new(), 1.0, 0.0, Joint::revolute(Vec2::ZERO).motor(fx!(1), fx!(100)).break_force(fx!(200)));
    let ((mut straight, ..), (mut rolled, body, id)) = (build(), build());
    run(&mut straight, 20);
    run(&mut rolled, 20);
    let snapshot = saved(&rolled);
    rolled.joint_mut(id).unwrap().set_motor(Some((fx!(-3), fx!(100)))).unwrap();
    run(&mut rolled, 4);
    rolled.body_mut(body).unwrap().apply_impulse(vec2!(100, 0));
    assert_eq!(event_kinds(&mut rolled, 4), [EventKind::Break { joint: id, tag: 0 }]);
    rolled.restore(&snapshot).unwrap();
    for _ in 0..120 {
        assert_eq!(rolled.checksum(), straight.checksum());
        rolled.step();
        straight.step();
    }
    assert_near(spin(&rolled, body), 1.0, 0.001);
}

/// A chain that swings through a sensor into a heap, and a box that sleeps until the heap's ball reaches it.
fn machine(world: &mut World, origin: Vec2, seed: u64) -> Vec<BodyId> {
    let base = world.spawn(Body::fixed().at(origin + vec2!(-1, 1)), Shape::circle(fx!(0.7)).sensor()).unwrap();
    let mut bodies = chain(world, base, origin + vec2!(-1, 2.2), 6);
    bodies.iter().for_each(|&link| world.body_mut(link).unwrap().set_damping(fx!(2), fx!(2)).unwrap());
    bodies.extend(heap(world, origin + vec2!(1, 0), 8, seed));
    let lid = world.spawn(Body::dynamic().at(origin + vec2!(-5, 0.5)), unit_box()).unwrap();
    let ball = world
        .spawn(Body::dynamic().at(origin + vec2!(-5, 20)).damping(Fx::ZERO, fx!(5)), Shape::circle(fx!(0.3)))
        .unwrap();
    world
        .add_joint(base, ball, Joint::rope(origin + vec2!(-5, 20), origin + vec2!(-5, 20), fx!(3)).break_force(fx!(20)))
        .unwrap();
    bodies.extend([base, lid, ball]);
    bodies
}

#[test]
fn joints_sensors_and_sleep_restore_from_every_frame_in_every_way() {
    let build = || {
        let mut world = World::new(Capacity::bodies(32), Settings::new()).unwrap();
        ground_at(&mut world, Vec2::ZERO);
        machine(&mut world, Vec2::ZERO, 1);
        world
    };
    let (mut probe, mut kinds, mut sleepers) = (build(), Vec::new(), Vec::new());
    for _ in 0..360 {
        kinds.extend(event_kinds(&mut probe, 1));
        sleepers.push(probe.bodies().filter(|body| body.is_asleep()).count());
    }
    assert!(kinds.contains(&EventKind::Exit) && kinds.iter().any(|kind| matches!(kind, EventKind::Break { .. })));
    assert!(sleepers.windows(2).any(|pair| pair[1] < pair[0]), "something must sleep and wake");
    assert_every_frame_restores(build(), 360, |world| world.step());
}

#[test]
fn distant_machines_do_not_affect_each_other() {
    assert_islands_are_independent(Settings::new(), machine);
}

#[test]
fn abused_joints_stay_within_the_limits() {
    let mut rng = Rng::new(11);
    let mut pick = |count: usize| rng.below(count as u32) as usize;
    for _ in 0..600 {
        let mut world = World::new(Capacity::bodies(8), awake().tick_rate([20, 60, 240][pick(3)])).unwrap();
        let mut parent = world.spawn_compound(Body::fixed(), &[]).unwrap();
        for i in 0..6 {
            let (place, radius) = (Vec2::X * i * 3, [fx!(0.01), fx!(1), fx!(50)][pick(3)]);
            let body = Body::dynamic().at(place).mass([fx!(0.0001), fx!(1), fx!(1000), fx!(10_000_000)][pick(4)]);
            let child =
                world.spawn(if pick(5) == 0 { body.lock_rotation() } else { body }, Shape::circle(radius)).unwrap();
            let pivot = place - Vec2::X;
            let driven =
                |joint: Joint| joint.motor(fx!(200), Fx::MAX).spring(fx!(120), Fx::ZERO).limits(Fx::ONE, fx!(3));
            let plain = [
                Joint::revolute(pivot),
                Joint::prismatic(pivot, UP),
                Joint::wheel(pivot, UP),
                Joint::distance(pivot, place),
            ][pick(4)];
            world.add_joint(parent, child, [plain, driven(plain), Joint::weld(pivot)][pick(3)]).unwrap();
            parent = child;
        }
        for step in 0..60 {
            world.body_mut(parent).unwrap().set_velocity(vec2!(0, 400));
            if step == 40 {
                world.body_mut(parent).unwrap().teleport(vec2!(-1_000_000, 1_000_000), Angle::HALF).unwrap();
            }
            world.step();
            crate::envelope::assert_within_limits(&world);
        }
        let bytes = world.to_bytes();
        world.load_bytes(&bytes).unwrap();
    }
}

#[test]
fn motor_swings_a_small_ball_on_a_long_hinge() {
    let mut world = world(awake().gravity(vec2!(0, -30)));
    let post = world.spawn_compound(fixed(0.0, 9.5), &[]).unwrap();
    let ball = world.spawn(dynamic(0.0, 2.1).mass(fx!(30)), Shape::circle(fx!(0.7))).unwrap();
    let id = world.add_joint(post, ball, Joint::revolute(vec2!(0, 9.5))).unwrap();
    for tick in 0..600 {
        let target = 0.5585 * (TAU * f64::from(tick) / 240.0).sin();
        let speed = fx((target - value(&world, id)) * 60.0);
        world.joint_mut(id).unwrap().set_motor(Some((speed, fx!(444_000)))).unwrap();
        world.step();
        assert_near(position(&world, ball).0, 7.4 * target.sin(), 0.01);
    }
}

#[test]
fn limits_hold_a_small_ball_far_from_its_anchor() {
    let end: f64 = -0.3;
    for (joint, height) in [(Joint::revolute(vec2!(-8, 0)), 8.0 * end.sin()), (Joint::prismatic(vec2!(-8, 0), UP), end)]
    {
        let mut world = world(awake());
        let post = world.spawn_compound(Body::fixed(), &[]).unwrap();
        let ball = world.spawn(Body::dynamic(), Shape::circle(fx!(0.2))).unwrap();
        let id = world.add_joint(post, ball, joint.limits(fx(end), Fx::ONE)).unwrap();
        run(&mut world, 120);
        assert_near(value(&world, id), end, 0.005);
        assert_near(position(&world, ball).1, height, 0.01);
        assert_near(world.body(ball).unwrap().velocity().length().to_f64(), 0.0, 0.001);
    }
}
