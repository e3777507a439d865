//! Light links under a heavy load: they keep their length, stay stable, and gain no energy.

use std::f64::consts::{FRAC_PI_2, TAU};

use proptest::prelude::*;
use tickback::{Body, BodyId, Capacity, Fx, Joint, JointId, Rng, Settings, Shape, Vec2, World, fx, vec2};

use crate::rigs::*;
use crate::rollback::{assert_every_frame_restores, assert_islands_are_independent};
use crate::scenes::*;

#[test]
fn rope_of_light_links_holds_a_person_without_stretching() {
    for link in LINKS {
        let mut world = world(Settings::new());
        let rig = rope(&mut world, Vec2::ZERO, link, 5.0, &[-FRAC_PI_2; 20], 70.0, 0);
        let (stretch, _) = rig.watch(&mut world, 300);
        println!("{link:?} stretches {:.4}%", stretch * 100.0);
        assert!(stretch < 0.001 && world.body(rig.load()).unwrap().is_asleep());
        let weight = 10.0 * (70 + rig.bodies.len() - 1) as f64;
        assert_near(world.joint(rig.joints[0]).unwrap().force().y.to_f64(), weight, weight * 0.001);
    }
}

#[test]
fn wrecking_ball_swings_as_a_pendulum() {
    for link in LINKS {
        let mut world = world(Settings::new());
        let rig = rope(&mut world, Vec2::ZERO, link, 5.0, &[0.0; 20], 1000.0, 0);
        // From level, half a period is `2 K(1/2) sqrt(length / g)`.
        let (stretch, gain) = rig.watch(&mut world, (60.0 * 2.0 * 1.854 * 0.5_f64.sqrt()) as u32);
        let (x, y) = position(&world, rig.load());
        println!("{link:?} stretches {:.3}% and rises to {y:.3}", stretch * 100.0);
        assert!(stretch < 0.001 && gain < 0.02 && x < -4.99 && y > -0.25, "{stretch} {gain} {x} {y}");
    }
}

#[test]
fn rope_holds_against_an_applied_force() {
    let mut world = world(Settings::new());
    let rig = rope(&mut world, Vec2::ZERO, Link::Hinge, 5.0, &[-FRAC_PI_2; 20], 1.0, 0);
    for _ in 0..120 {
        world.body_mut(rig.load()).unwrap().apply_force(vec2!(0, -5000));
        world.step();
        assert!(rig.stretch(&world) < 0.001);
    }
}

#[test]
fn rope_that_loses_its_load_does_not_recoil() {
    let mut world = world(awake());
    let mut rig = rope(&mut world, Vec2::ZERO, Link::Hinge, 5.0, &[-FRAC_PI_2; 20], 1000.0, 0);
    run(&mut world, 60);
    world.despawn(rig.bodies.pop().unwrap()).unwrap();
    rig.joints.pop();
    assert!(rig.watch(&mut world, 120).1 < 0.001);
}

#[test]
fn rope_follows_an_anchor_that_is_teleported() {
    for link in LINKS {
        let mut world = world(Settings::new());
        let rig = rope(&mut world, Vec2::ZERO, link, 5.0, &[-FRAC_PI_2; 20], 300.0, 0);
        let anchor = world.joint(rig.joints[0]).unwrap().bodies().0;
        world.body_mut(anchor).unwrap().teleport(vec2!(30, 4), Default::default()).unwrap();
        run(&mut world, 60);
        assert!(rig.stretch(&world) < 0.01 && velocity(&world, rig.load()).0.abs() < 15.0, "{link:?}");
    }
}

#[test]
fn rope_over_a_peg_holds_its_load() {
    let mut world = world(Settings::new());
    let rig = rope(&mut world, Vec2::ZERO, Link::Hinge, 5.0, &[0.0; 20], 500.0, 0);
    for &link in &rig.bodies[..20] {
        let shape = world.body(link).unwrap().shapes().next().unwrap();
        world.set_shape(shape.id(), shape.def().layers(2, 1)).unwrap();
    }
    world.spawn(fixed(2.0, -0.55), Shape::circle(fx!(0.5))).unwrap();
    world.body_mut(rig.load()).unwrap().set_damping(fx!(2), fx!(2)).unwrap();
    let (stretch, gain) = rig.watch(&mut world, 400);
    assert!(stretch < 0.05 && gain < 0.02, "{stretch} {gain}");
    assert_near(position(&world, rig.load()).0, 2.53, 0.1);
}

fn top_speed(world: &World, bodies: &[BodyId]) -> f64 {
    bodies.iter().map(|&body| world.body(body).unwrap().velocity().length().to_f64()).fold(0.0, f64::max)
}

/// The piston pulls the bridge taut, which throws the crate off and hands the planks back to the iterative solver.
#[test]
fn loaded_bridge_gives_way_to_a_piston_without_exploding() {
    for (height, speed, steps) in [(0.5, -1.0, 85), (-1.4, 2.0, 65)] {
        let mut world = world(Settings::new());
        let rig = bridge(&mut world, Vec2::ZERO, 20, 0.5, (unit_box(), 100.0, 0.0), 0);
        run(&mut world, 100);
        world.spawn(Body::kinematic().at(at(-2.0, height)).velocity(at(0.0, speed)), Shape::circle(fx!(0.5))).unwrap();
        for _ in 0..steps {
            world.step();
            let (stretch, top) = (rig.stretch(&world), top_speed(&world, &rig.bodies));
            assert!(stretch < 0.08 && top < 20.0, "{stretch} {top}");
        }
    }
}

#[test]
fn rope_that_is_loaded_during_a_jerk_does_not_stay_stretched() {
    for link in LINKS {
        let mut world = world(Settings::new());
        let rig = rope(&mut world, Vec2::ZERO, link, 5.0, &[-FRAC_PI_2; 20], 3.0, 0);
        world.body_mut(rig.load()).unwrap().set_velocity(vec2!(0, -30));
        run(&mut world, 2);
        assert!(rig.stretch(&world) > 0.04, "{}", rig.stretch(&world));
        world.body_mut(rig.load()).unwrap().set_mass(Some(fx!(70))).unwrap();
        run(&mut world, 120);
        assert!(rig.stretch(&world) < 0.02, "{link:?}: {}", rig.stretch(&world));
    }
}

#[test]
fn pendulum_bounces_off_a_much_heavier_ball() {
    for mass in [4.0, 10.0, 50.0, 1000.0] {
        let mut world = world(weightless());
        let ball = Shape::circle(fx!(0.3)).restitution(Fx::ONE);
        let base = world.spawn_compound(Body::fixed(), &[]).unwrap();
        let bob = world.spawn(Body::dynamic().mass(Fx::ONE), ball).unwrap();
        world.add_joint(base, bob, Joint::distance(vec2!(0, 3), Vec2::ZERO)).unwrap();
        world.spawn(dynamic(-1.02, 0.0).mass(fx(mass)).velocity(vec2!(3, 0)), ball).unwrap();
        run(&mut world, 11);
        assert_near(top_speed(&world, &[bob]), 6.0 * mass / (mass + 1.0), 0.1);
    }
}

#[test]
fn motor_of_any_strength_stops_at_its_limit_and_sleeps() {
    for (force, sign) in [fx!(10_000), fx!(1_000_000), Fx::MAX].into_iter().flat_map(|force| [(force, 1), (force, -1)])
    {
        let (mut loaded, slider) =
            hoist(Joint::prismatic(Vec2::ZERO, Vec2::Y).limits(fx!(-0.5), fx!(0.5)).motor(Fx::ONE * sign, force));
        let mut plain = world(Settings::new());
        let base = plain.spawn_compound(Body::fixed(), &[]).unwrap();
        let flipper = Shape::capsule(Vec2::ZERO, vec2!(0.8, 0), fx!(0.06)).density(fx!(5));
        let flipper = plain.spawn(Body::dynamic(), flipper).unwrap();
        let hinge = Joint::revolute(Vec2::ZERO).limits(fx!(-0.5), fx!(0.5)).motor(fx!(20) * sign, force);
        let hinge = plain.add_joint(base, flipper, hinge).unwrap();
        for (world, joint) in [(&mut loaded, slider), (&mut plain, hinge)] {
            run(world, 120);
            let joint = world.joint(joint).unwrap();
            assert_near(joint.value().to_f64(), 0.5 * f64::from(sign), 0.001);
            assert!(world.body(joint.bodies().1).unwrap().is_asleep(), "{force} {joint:?}");
        }
    }
}

#[test]
fn ladder_with_loops_holds_its_load() {
    let mut world = world(awake());
    let sides = [0.0, 1.0].map(|x| rope(&mut world, at(x, 0.0), Link::Rod, 5.0, &[-1.0; 10], 200.0, 7));
    for (&left, &right) in sides[0].bodies.iter().zip(&sides[1].bodies) {
        let [from, to] = [left, right].map(|body| world.body(body).unwrap().position());
        world.add_joint(left, right, Joint::distance(from, to)).unwrap();
    }
    let (stretch, gain) = sides[0].watch(&mut world, 300);
    assert!(stretch < 0.001 && gain < 0.02, "{stretch} {gain}");
}

/// A light carriage on `joint` to the level, with 500 kg on a rod below it.
fn hoist(joint: Joint) -> (World<'static>, JointId) {
    let mut world = world(Settings::new());
    let base = world.spawn_compound(Body::fixed(), &[]).unwrap();
    let carriage = world.spawn(Body::dynamic().mass(fx!(1)), Shape::circle(fx!(0.2))).unwrap();
    let load = world.spawn(dynamic(0.0, -2.0).mass(fx!(500)), unit_box()).unwrap();
    world.add_joint(carriage, load, Joint::distance(Vec2::ZERO, vec2!(0, -2))).unwrap();
    let joint = world.add_joint(base, carriage, joint).unwrap();
    (world, joint)
}

#[test]
fn motors_limits_and_springs_bear_a_heavy_load() {
    let slider = Joint::prismatic(Vec2::ZERO, Vec2::Y);
    let winch = Joint::rope(vec2!(0, 5), Vec2::ZERO, fx!(9));
    let arm = Joint::revolute(vec2!(-1, 0));
    for (joint, value) in [
        (slider.motor(fx!(0.5), fx!(6000)), 0.968),
        // Its force is 4,008 N against a weight of 5,010, so it falls at 2 m/s².
        (slider.motor(fx!(0.5), fx!(4008)), -4.0),
        (slider.motor(Fx::ZERO, fx!(6000)), 0.0),
        (slider.limits(fx!(-0.5), fx!(1)), -0.5),
        (slider.limits(fx!(0.5), fx!(1)), 0.5),
        (slider.limits(fx!(-1), fx!(0.25)).motor(fx!(1), fx!(9000)), 0.25),
        // A spring is sized for its own two bodies, here 1 kg.
        (slider.spring(fx!(30), fx!(10)), -5010.0 / (TAU * 30.0).powi(2)),
        (winch.motor(fx!(-0.5), fx!(6000)), 4.032),
        (arm.limits(Fx::ZERO, Fx::ONE), 0.0),
        (arm.motor(fx!(0.01), fx!(9000)), 0.02),
        (Joint::weld(vec2!(-1, 0)), 0.0),
        (Joint::wheel(Vec2::ZERO, Vec2::Y).limits(fx!(-0.1), fx!(0.1)), -0.1),
    ] {
        let (mut world, id) = hoist(joint);
        run(&mut world, 120);
        let found = world.joint(id).unwrap().value().to_f64();
        assert!((found - value).abs() < 0.002 + value.abs() * 0.03, "{found} for {value} with {joint:?}");
    }
}

#[test]
fn bridge_carries_a_heavy_crate_and_comes_to_rest() {
    for load in [10.0, 100.0, 1000.0] {
        let mut world = world(Settings::new());
        let rig = bridge(&mut world, Vec2::ZERO, 20, 1.0, (unit_box(), load, 0.0), 0);
        let (stretch, gain) = rig.watch(&mut world, 300);
        println!("{load} kg stretches a bridge {:.2}%", stretch * 100.0);
        assert!(stretch < 0.02 && gain < 0.01, "{stretch} {gain}");
        // Its planks are 10.26 m long. Pulled into a V between banks 10 m apart, they are as deep as they can be.
        let deepest = ((5.13 * (1.0 + stretch)).powi(2) - 25.0).sqrt();
        assert!((0.9..deepest).contains(&(0.56 - position(&world, rig.load()).1)), "{load}");
        let sleeps = (0..3600).any(|_| {
            world.step();
            world.body(rig.load()).unwrap().is_asleep()
        });
        assert!(sleeps, "{load}");
    }
}

#[test]
fn tow_rope_between_free_bodies_keeps_its_length() {
    for (link, seed) in LINKS.into_iter().zip(0..) {
        let mut world = world(weightless());
        let mut rig = rope(&mut world, Vec2::ZERO, link, 5.0, &[0.0; 20], 40.0, seed);
        world.remove_joint(rig.joints.remove(0)).unwrap();
        let hitch = world.body(rig.bodies[0]).unwrap().position();
        let truck = Body::dynamic().at(hitch).mass(fx!(40)).velocity(vec2!(-5, 0));
        let truck = world.spawn(truck, ghost(unit_box())).unwrap();
        world.add_joint(truck, rig.bodies[0], Joint::revolute(hitch)).unwrap();
        assert!(rig.watch(&mut world, 60).0 < 0.001, "{link:?}");
        assert_near(velocity(&world, rig.load()).0, -200.0 / (79 + rig.bodies.len()) as f64, 0.01);
    }
}

#[test]
fn crate_rests_on_two_bridges_at_once() {
    let mut world = world(awake());
    let rigs = [0, 1].map(|seed| bridge(&mut world, Vec2::ZERO, 12, 0.5, (unit_box(), 300.0, 0.5), seed));
    world.despawn(rigs[1].load()).unwrap();
    for &plank in rigs.iter().flat_map(|rig| &rig.bodies[..12]) {
        let shape = world.body(plank).unwrap().shapes().next().unwrap();
        world.set_shape(shape.id(), shape.def().layers(2, 1)).unwrap();
    }
    let (stretch, gain) = rigs[0].watch(&mut world, 300);
    assert!(stretch < 0.03 && gain < 0.01, "{stretch} {gain}");
    assert_near(position(&world, rigs[0].load()).1, 0.0, 0.15);
}

#[test]
fn bridge_carries_a_heavy_car_on_light_wheels() {
    let mut world = world(Settings::new());
    let rig = bridge(&mut world, Vec2::ZERO, 20, 0.5, (Shape::rect(fx!(1), fx!(0.1)), 150.0, 0.1), 0);
    for side in [-0.8, 0.8] {
        let hub = world.body(rig.load()).unwrap().position() + at(side, -0.3);
        let wheel = world.spawn(Body::dynamic().at(hub).mass(fx!(3)), Shape::circle(fx!(0.35))).unwrap();
        world.add_joint(rig.load(), wheel, Joint::revolute(hub).motor(Fx::ZERO, fx!(500))).unwrap();
    }
    let (stretch, gain) = rig.watch(&mut world, 300);
    assert!(stretch < 0.03 && gain < 0.02 && position(&world, rig.load()).1 > -0.7, "{stretch} {gain}");
}

#[test]
fn bridge_carries_a_pile_of_light_slabs() {
    let mut world = world(Settings::new());
    let slab = Shape::rect(fx!(1), fx!(0.1));
    let mut rig = bridge(&mut world, Vec2::ZERO, 20, 0.5, (slab, 3.0, -0.5), 0);
    rig.bodies
        .extend((1..10).map(|i| world.spawn(dynamic(0.6, -0.3 + 0.2 * f64::from(i)).mass(fx!(3)), slab).unwrap()));
    let (stretch, gain) = rig.watch(&mut world, 300);
    assert!(stretch < 0.03 && gain < 0.02, "{stretch} {gain}");
}

#[test]
fn crane_lifts_a_load_off_the_ground_and_sets_it_down() {
    for link in LINKS {
        let mut world = grounded(Settings::new());
        let rig = rope(&mut world, vec2!(0, 5.4), link, 5.0, &[-FRAC_PI_2; 20], 500.0, 0);
        let ball = world.body(rig.load()).unwrap().shapes().next().unwrap();
        world.set_shape(ball.id(), Shape::circle(fx!(0.4))).unwrap();
        world.remove_joint(rig.joints[0]).unwrap();
        let hook = world.spawn_compound(Body::kinematic().at(vec2!(0, 5.4)), &[]).unwrap();
        world.add_joint(hook, rig.bodies[0], Joint::revolute(vec2!(0, 5.4))).unwrap();
        for (speed, height) in [(1.0, 2.4), (-1.0, 0.4), (-1.0, 0.4), (2.0, 2.4)] {
            // It drifts, because links in a perfect line would not buckle.
            world.body_mut(hook).unwrap().set_velocity(at(0.005, speed));
            run(&mut world, 120);
            assert!(
                (position(&world, rig.load()).1 - height).abs() < 0.02,
                "{link:?} at {speed}: {:?}",
                position(&world, rig.load())
            );
        }
    }
}

#[test]
fn overloaded_rope_breaks_at_its_force() {
    for (most, holds) in [(750, true), (650, false)] {
        let mut world = world(Settings::new());
        let rig = rope(&mut world, Vec2::ZERO, Link::Hinge, 5.0, &[-FRAC_PI_2; 20], 70.0, 0);
        world.joint_mut(rig.joints[20]).unwrap().set_break_force(Some(Fx::from_int(most))).unwrap();
        run(&mut world, 60);
        assert_eq!(world.joint(rig.joints[20]).is_ok(), holds);
    }
}

#[test]
fn mirrored_rigs_give_mirrored_bits() {
    let [right, left] = [1, -1].map(|sign| {
        let mut world = world(Settings::new());
        let mut parent = world.spawn_compound(Body::fixed(), &[]).unwrap();
        for i in 0..12 {
            let (from, to) = (Vec2::X * sign * i / 2, Vec2::X * sign * (i + 1) / 2);
            let body = Body::dynamic().at(to).mass(if i == 11 { fx!(300) } else { Fx::ONE });
            let child = world.spawn(body, ghost(Shape::circle(fx!(0.2)))).unwrap();
            let joints = [Joint::revolute(from), Joint::distance(from, to), Joint::rope(from, to, fx!(0.6))];
            world.add_joint(std::mem::replace(&mut parent, child), child, joints[i as usize % 3]).unwrap();
        }
        run(&mut world, 200);
        position(&world, parent)
    });
    assert_eq!(right, (-left.0, left.1));
}

fn loaded_rigs(world: &mut World, origin: Vec2, seed: u64) -> Vec<BodyId> {
    let swing = rope(world, origin + vec2!(0, 9), Link::Rope, 2.0, &[0.3; 4], 200.0, seed);
    let span = bridge(world, origin + vec2!(0, 3), 8, 0.4, (unit_box(), 200.0, 0.5), seed);
    [swing.bodies, span.bodies].concat()
}

#[test]
fn loaded_rigs_restore_from_every_frame_and_ignore_other_islands() {
    let mut world = World::new(Capacity::bodies(32), Settings::new()).unwrap();
    loaded_rigs(&mut world, Vec2::ZERO, 1);
    assert_every_frame_restores(world, 90, |world| world.step());
    assert_islands_are_independent(Settings::new(), loaded_rigs);
}

proptest! {
    #![proptest_config(crate::property::seeded(24))]

    /// The rope lies straight or is folded once, so that the ball swings or is dropped.
    #[test]
    fn ropes_keep_their_length_and_gain_no_energy(
        link in prop::sample::select(&LINKS[..]),
        links in 4..40_usize,
        spacing in 0.15..0.6,
        decades in 1.0..3.0,
        angles in [-FRAC_PI_2..1.0, 0.0..TAU],
        fold in 0.3..2.0,
        tick_rate in prop::sample::select(&[30, 60, 60, 144][..]),
        seed: u64,
    ) {
        let mut world = world(Settings::new().tick_rate(tick_rate));
        let angles: Vec<_> = (0..links).map(|i| angles[usize::from(i as f64 > fold * links as f64)]).collect();
        let rig = rope(&mut world, Vec2::ZERO, link, spacing * links as f64, &angles, 10_f64.powf(decades), seed);
        let (stretch, gain) = rig.watch(&mut world, 4 * tick_rate);
        prop_assert!(stretch < 0.05 && gain < 0.01 * rig.length, "stretch {stretch}, gain {gain}");
    }

    #[test]
    fn bridges_catch_their_load_and_gain_no_energy(
        planks in 8..30_usize,
        sag in 0.03..0.12,
        is_round: bool,
        decades in 1.0..3.0,
        drop in 0.0..3.0,
        seed: u64,
    ) {
        let mut world = world(Settings::new());
        let shape = if is_round { Shape::circle(fx!(0.5)) } else { unit_box() };
        let sag = sag * planks as f64 / 2.0;
        let rig = bridge(&mut world, Vec2::ZERO, planks, sag, (shape, 10_f64.powf(decades), drop), seed);
        let (stretch, gain) = rig.watch(&mut world, 180);
        let (x, y) = position(&world, rig.load());
        prop_assert!(stretch < 0.05 && gain < 0.02, "stretch {stretch}, gain {gain}");
        prop_assert!(y > -sag - 0.1 * rig.length || x.abs() > rig.length / 2.0, "it fell through, to {x}, {y}");
    }
}

proptest! {
    #![proptest_config(crate::property::seeded(150))]

    /// Loops, stars and colliding links at the corners of the supported range. Overflow checks are on.
    #[test]
    fn tangles_of_extreme_bodies_stay_within_the_limits(seed: u64, count in 2..14_usize, loops in 0..20_usize) {
        let mut rng = Rng::new(seed);
        let mut pick = |count: usize| rng.below(count as u32) as usize;
        let settings = Settings::new().tick_rate([20, 60, 240][pick(3)]).gravity(at(0.0, [-10.0, -1000.0][pick(2)]));
        let mut world = borrowed(Capacity::bodies(16).joints(34).contacts(200), settings);
        let mut bodies = vec![(ground_at(&mut world, Vec2::ZERO), Vec2::ZERO)];
        for _ in 0..count {
            let (place, half) = (at(pick(9) as f64 * 0.5, pick(9) as f64 * 0.5), [fx!(0.01), fx!(0.5), fx!(30)][pick(3)]);
            let body = Body::dynamic().at(place).mass([fx!(0.0001), fx!(1), fx!(1000), fx!(10_000_000)][pick(4)]);
            let body = body.velocity(Vec2::X * [0, 0, 400][pick(3)]);
            let shape = [Shape::circle(half), Shape::rect(half, fx!(0.01))][pick(2)].friction(Fx::from_int([0, 1, 10][pick(3)]));
            bodies.push((world.spawn(if pick(6) == 0 { body.lock_rotation() } else { body }, shape).unwrap(), place));
        }
        for i in (1..=count).chain((0..loops).map(|i| 1 + i % count)).filter(|i| loops > 0 || i % 4 != 0) {
            let ((a, on_a), (b, on_b)) = (bodies[pick(i)], bodies[i]);
            let kinds = [
                Joint::revolute(on_a),
                Joint::prismatic(on_b, Vec2::Y),
                Joint::wheel(on_b, Vec2::X),
                Joint::rope(on_a, on_b, fx!(0.5)),
                Joint::distance(on_a, on_b),
                Joint::weld(on_b),
            ];
            let joint = kinds[pick(6)];
            let driven = joint.motor(fx!(200), Fx::MAX).spring(fx!(120), Fx::ZERO).limits(Fx::ONE, fx!(3));
            // Some are refused, such as a weld with a motor.
            _ = world.add_joint(a, b, [joint, joint.spring(fx!(0.01), fx!(10)), driven][pick(3)]);
        }
        for step in 0..30 {
            let mut body = world.body_mut(bodies[1 + pick(count)].0).unwrap();
            match pick(12) {
                0 => body.apply_force(Vec2::new(Fx::MAX, Fx::MIN)),
                1 => body.set_frozen(step % 2 == 0),
                2 if step > 20 => body.teleport(vec2!(-1_000_000, 1_000_000), Default::default()).unwrap(),
                3 => body.apply_torque(Fx::MIN),
                _ => {}
            }
            world.step();
            crate::envelope::assert_within_limits(&world);
        }
        world.validate();
    }
}
