//! Light links under a heavy load: they keep their length, stay stable, and gain no energy.

use std::f64::consts::{FRAC_PI_2, TAU};

use proptest::prelude::*;
use tickback::{Body, BodyId, Capacity, Fx, Joint, JointId, Rng, Settings, Shape, Vec2, World, fx, vec2};

use crate::rollback::{assert_every_frame_restores, assert_islands_are_independent};
use crate::scenes::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Link {
    Hinge,
    Rod,
    Rope,
}

/// Links of 1 kg, their load last, and the joints in order from the anchor.
struct Rig {
    bodies: Vec<BodyId>,
    joints: Vec<JointId>,
    /// Each joint's own length, which is zero for a hinge, and the length of them all with their links.
    spacing: f64,
    length: f64,
}

/// A shape that collides with nothing.
fn ghost(shape: Shape) -> Shape {
    shape.layers(0, 0)
}

fn plank(world: &mut World, from: Vec2, to: Vec2, half_height: f64, shape: fn(Shape) -> Shape) -> BodyId {
    let body = Body::dynamic().at(from + (to - from) / 2).angle((to - from).angle()).mass(Fx::ONE);
    world.spawn(body, shape(Shape::rect(from.distance(to) / 2, fx(half_height)))).unwrap()
}

/// Adds joints in an order, and with their bodies in an order, that `seed` picks. Zero keeps both as they are.
fn add_shuffled(world: &mut World, wanted: &[(BodyId, BodyId, Joint, Joint)], seed: u64) -> Vec<JointId> {
    let (mut rng, mut order): (_, Vec<_>) = (Rng::new(seed), (0..wanted.len()).collect());
    for i in (1..order.len()).filter(|_| seed != 0) {
        order.swap(i, rng.below(i as u32 + 1) as usize);
    }
    let mut joints = vec![JointId::default(); wanted.len()];
    for i in order {
        let (a, b, forward, backward) = wanted[i];
        let is_swapped = seed != 0 && rng.below(2) == 0;
        joints[i] = if is_swapped { world.add_joint(b, a, backward) } else { world.add_joint(a, b, forward) }.unwrap();
    }
    joints
}

/// A rope from `origin` whose links point along `angles`, with a ball of `load` kg at its end.
fn rope(world: &mut World, origin: Vec2, link: Link, length: f64, angles: &[f64], load: f64, seed: u64) -> Rig {
    let spacing = length / angles.len() as f64;
    let mut points = vec![origin];
    angles
        .iter()
        .for_each(|angle| points.push(points[points.len() - 1] + at(spacing * angle.cos(), spacing * angle.sin())));
    let mut bodies = vec![world.spawn_compound(Body::fixed().at(origin), &[]).unwrap()];
    for pair in points.windows(2).take(angles.len() - usize::from(link != Link::Hinge)) {
        bodies.push(match link {
            Link::Hinge => plank(world, pair[0], pair[1], 0.025, ghost),
            _ => world.spawn(Body::dynamic().at(pair[1]).mass(Fx::ONE), ghost(Shape::circle(fx!(0.04)))).unwrap(),
        });
    }
    let ball = Body::dynamic().at(points[angles.len()]).mass(fx(load));
    bodies.push(world.spawn(ball, ghost(Shape::circle(fx!(0.4)))).unwrap());
    let joint = |from: usize, to: usize| match link {
        Link::Hinge => Joint::revolute(points[from.min(to)]),
        Link::Rod => Joint::distance(points[from], points[to]),
        Link::Rope => Joint::rope(points[from], points[to], fx(spacing)),
    };
    let wanted: Vec<_> =
        (1..bodies.len()).map(|i| (bodies[i - 1], bodies[i], joint(i - 1, i), joint(i, i - 1))).collect();
    let joints = add_shuffled(world, &wanted, seed);
    Rig { bodies: bodies.split_off(1), joints, spacing: if link == Link::Hinge { 0.0 } else { spacing }, length }
}

/// Planks of half a metre that hang in a parabola about `origin`, and a load of `load` kg whose bottom is `drop` above them.
fn bridge(
    world: &mut World,
    origin: Vec2,
    planks: usize,
    sag: f64,
    (shape, load, drop): (Shape, f64, f64),
    seed: u64,
) -> Rig {
    let point = |i: usize| {
        let t = 2.0 * i as f64 / planks as f64 - 1.0;
        origin + at(t * planks as f64 / 4.0, sag * (t * t - 1.0))
    };
    let banks = world.spawn_compound(Body::fixed().at(origin), &[]).unwrap();
    let mut bodies: Vec<_> = (0..planks).map(|i| plank(world, point(i), point(i + 1), 0.06, |shape| shape)).collect();
    let ends: Vec<_> = [&[banks], &bodies[..], &[banks]].concat();
    let hinge = |i: usize| Joint::revolute(point(i));
    let wanted: Vec<_> = (0..=planks).map(|i| (ends[i], ends[i + 1], hinge(i), hinge(i))).collect();
    let joints = add_shuffled(world, &wanted, seed);
    bodies.push(world.spawn(Body::dynamic().at(origin + at(0.6, 0.7 - sag + drop)).mass(fx(load)), shape).unwrap());
    Rig { bodies, joints, spacing: 0.0, length: planks as f64 / 2.0 }
}

impl Rig {
    fn load(&self) -> BodyId {
        self.bodies[self.bodies.len() - 1]
    }

    /// As a share of its length.
    fn stretch(&self, world: &World) -> f64 {
        let anchors = self.joints.iter().map(|&joint| world.joint(joint).unwrap().anchors());
        anchors.map(|(a, b)| (a.distance(b).to_f64() - self.spacing).max(0.0)).sum::<f64>() / self.length
    }

    /// As the height to which it would lift all the bodies. Spin is left out, and there is none at first.
    fn energy(&self, world: &World) -> f64 {
        let (energy, mass) = self.bodies.iter().fold((0.0, 0.0), |(energy, total), &body| {
            let (mass, (x, y)) = (world.body(body).unwrap().mass().to_f64(), velocity(world, body));
            (energy + mass * (position(world, body).1 + (x * x + y * y) / 20.0), total + mass)
        });
        energy / mass
    }

    /// The most stretch and the most energy gained over `steps`.
    fn watch(&self, world: &mut World, steps: u32) -> (f64, f64) {
        let start = self.energy(world);
        (0..steps).fold((0.0, 0.0), |(stretch, gain): (f64, f64), _| {
            world.step();
            (stretch.max(self.stretch(world)), gain.max(self.energy(world) - start))
        })
    }
}

const LINKS: [Link; 3] = [Link::Hinge, Link::Rod, Link::Rope];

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
