//! Nothing passes through a shape that turns or moves fast, or is dragged through one by its joints.

use std::f64::consts::{PI, TAU};

use proptest::prelude::*;
use tickback::{Angle, Body, BodyId, Joint, Settings, Shape, Vec2, World, fx, vec2};

use crate::scenes::*;

pub(crate) fn radians(angle: f64) -> Angle {
    Angle::from_radians(fx(angle))
}

pub(crate) fn polar(radius: f64, angle: f64) -> Vec2 {
    at(radius * angle.cos(), radius * angle.sin())
}

/// A disc, box, capsule or triangle that fits in a circle of `radius`.
fn piece(kind: usize, radius: f64) -> Shape {
    match kind % 4 {
        0 => Shape::circle(fx(radius)),
        1 => Shape::rect(fx(radius * 0.7), fx(radius * 0.7)),
        2 => Shape::capsule(at(-radius / 2.0, 0.0), at(radius / 2.0, 0.0), fx(radius / 2.0)),
        _ => Shape::polygon(&[0.0, 1.0, 2.0].map(|i| polar(radius, i * TAU / 3.0))),
    }
}

/// A capsule, box or segment along the x axis.
pub(crate) fn bar(kind: usize, [from, to]: [f64; 2], half_width: f64) -> Shape {
    match kind % 3 {
        0 => Shape::capsule(at(from, 0.0), at(to, 0.0), fx(half_width)),
        1 => Shape::rect(fx((to - from) / 2.0), fx(half_width)).at(at((from + to) / 2.0, 0.0)),
        _ => Shape::segment(at(from, 0.0), at(to, 0.0)),
    }
}

/// A static wall on the y axis, 2 cm thick at most: a box, a segment, or a row of either.
fn thin_wall(world: &mut World, kind: usize) {
    let (count, half) = if kind < 2 { (1, 400.0) } else { (240, 0.25) };
    for i in 0..count {
        let shape = bar(1 + kind % 2, [-half, half], 0.01);
        world.spawn(fixed(0.0, f64::from(2 * i + 1 - count) * half).angle(Angle::QUARTER), shape).unwrap();
    }
}

fn roomy(settings: Settings) -> World<'static> {
    World::new(tickback::Capacity::bodies(400), settings).unwrap()
}

/// Steps, and says whether the middle of `ball` crossed `span` of the x axis of `bat`, which turns by under half a turn.
fn step_crosses(world: &mut World, ball: BodyId, bat: BodyId, span: [f64; 2]) -> bool {
    let look = |world: &World| {
        let ((x, y), (pivot_x, pivot_y)) = (position(world, ball), position(world, bat));
        (x - pivot_x, y - pivot_y, angle(world, bat))
    };
    let before = look(world);
    world.step();
    let after = look(world);
    let turn = (after.2 - before.2 + PI).rem_euclid(TAU) - PI;
    let seen = |i: i32| {
        let t = f64::from(i) / 200.0;
        let (x, y) = (before.0 + (after.0 - before.0) * t, before.1 + (after.1 - before.1) * t);
        let (sin, cos) = (before.2 + turn * t).sin_cos();
        (x * cos + y * sin, y * cos - x * sin)
    };
    (0..200).map(|i| (seen(i), seen(i + 1))).any(|(a, b)| a.1 * b.1 < 0.0 && (span[0]..span[1]).contains(&a.0))
}

/// A bat on a hinge at the origin, which its motor turns from `-swing` to `swing` once `drive` is called.
struct Flipper {
    body: BodyId,
    hinge: tickback::JointId,
}

impl Flipper {
    fn new(world: &mut World, shape: Shape, swing: f64) -> Self {
        let table = world.spawn(Body::fixed(), Shape::circle(fx!(0.01)).layers(0, 0)).unwrap();
        let body = world.spawn(Body::dynamic().angle(radians(-swing)), shape.density(fx!(5))).unwrap();
        let hinge = Joint::revolute(Vec2::ZERO).limits(fx!(0), fx(2.0 * swing));
        Self { body, hinge: world.add_joint(table, body, hinge).unwrap() }
    }

    fn drive(&self, world: &mut World, speed: f64) {
        world.joint_mut(self.hinge).unwrap().set_motor(Some((fx(speed), fx!(2_000)))).unwrap();
    }
}

#[test]
fn ball_never_passes_through_a_flipper() {
    let (mut passed, mut tried) = (0, 0);
    for (speed, fall) in [15.0, 30.0].into_iter().flat_map(|speed| [2.0, 10.0, 30.0].map(|fall| (speed, fall))) {
        for (x, timing) in [0.2, 0.35, 0.5, 0.65].into_iter().flat_map(|x| (0..36).map(move |timing| (x, timing))) {
            let mut world = world(Settings::new());
            let flipper = Flipper::new(&mut world, bar(0, [0.0, 0.8], 0.06), 0.5);
            let height = 0.1 + (0.6 + fall / 15.0) * f64::from(timing) / 36.0;
            let ball = dynamic(x, height).velocity(at(0.0, -fall)).fast();
            let ball = world.spawn(ball, Shape::circle(fx!(0.135))).unwrap();
            flipper.drive(&mut world, speed);
            passed += usize::from((0..20).any(|_| step_crosses(&mut world, ball, flipper.body, [0.0, 0.8])));
            tried += 1;
        }
    }
    assert_eq!(passed, 0, "of {tried}");
}

/// A kinematic loop of segments around the origin.
fn container(world: &mut World, sides: i32, radius: f64) -> BodyId {
    let corner = |i: i32| polar(radius, TAU * f64::from(i) / f64::from(sides));
    let walls: Vec<_> = (0..sides).map(|i| Shape::segment(corner(i), corner((i + 1) % sides))).collect();
    world.spawn_compound(Body::kinematic(), &walls).unwrap()
}

fn escaped(world: &World, container: BodyId, (sides, radius): (i32, f64), bodies: &[BodyId]) -> usize {
    let half = PI / f64::from(sides);
    let is_outside = |&&body: &&BodyId| {
        let seen = world.body(container).unwrap().to_local(world.body(body).unwrap().position());
        (0..sides).any(|i| seen.dot(polar(1.0, half * f64::from(2 * i + 1))).to_f64() > radius * half.cos())
    };
    bodies.iter().filter(is_outside).count()
}

#[test]
fn shaken_container_keeps_its_balls() {
    let lost = [10.0, 20.0].map(|speed| {
        let mut world = world(Settings::new());
        let shaker = container(&mut world, 8, 2.0);
        let place = |i: i32| dynamic(0.35 * f64::from(i % 5 - 2), 0.35 * f64::from(i / 5 - 2)).fast();
        let balls: Vec<_> = (0..25).map(|i| world.spawn(place(i), Shape::circle(fx!(0.15))).unwrap()).collect();
        let lost = (0..600).map(|tick| {
            world.body_mut(shaker).unwrap().set_velocity(at(if tick / 20 % 2 == 0 { speed } else { -speed }, 0.0));
            world.step();
            escaped(&world, shaker, (8, 2.0), &balls)
        });
        lost.max().unwrap()
    });
    assert_eq!(lost, [0, 0]);
}

/// Two spinning drums of balls. `side` is 1, or -1 for the mirror image.
fn drums(side: f64) -> (World<'static>, Vec<BodyId>) {
    let mut world = world(Settings::new());
    let mut bodies = Vec::new();
    for origin in [0.0, 100.0] {
        let corner = |i: i32| {
            let (x, y) = [(2.0, -1.25), (2.0, 1.75), (-1.5, 1.75), (-1.5, -1.25)][i as usize % 4];
            at(side * x, y)
        };
        let walls: Vec<_> = (0..4).map(|i| Shape::segment(corner(i), corner(i + 1))).collect();
        world.spawn_compound(Body::kinematic().at(at(0.0, origin)).spin(fx(25.0 * side)), &walls).unwrap();
        for i in 0..12 {
            let ball = dynamic(side * (0.21 * f64::from(i) - 1.1), origin).fast();
            bodies.push(world.spawn(ball, Shape::circle(fx!(0.08)).restitution(fx!(0.7))).unwrap());
        }
    }
    (world, bodies)
}

#[test]
fn mirrored_drum_tumbles_its_balls_alike() {
    let [(mut left, balls), (mut right, _)] = [-1.0, 1.0].map(drums);
    for step in 0..120 {
        [&mut left, &mut right].into_iter().for_each(|world| world.step());
        for &ball in &balls {
            let (x, y) = position(&left, ball);
            assert_eq!((-x, y), position(&right, ball), "step {step}");
        }
    }
}

proptest! {
    #![proptest_config(crate::property::seeded(400))]

    #[test]
    fn nothing_fast_passes_through_a_motor_driven_bat(
        (bat, length, half_width, speed) in (0..2usize, 0.5..2.0f64, 0.02..0.1f64, 5.0..60.0f64),
        (kind, radius, restitution) in (0..4usize, 0.03..0.2f64, 0.0..1.0f64),
        (aim, heading, ball_speed, lead) in (0.2..0.9f64, 0.6..2.5f64, 0.0..60.0f64, 0.0..0.06f64),
    ) {
        let mut world = world(Settings::new());
        let flipper = Flipper::new(&mut world, bar(bat, [0.0, length], half_width), 0.7);
        let start = at(aim * length, 0.0) + polar(radius + half_width + ball_speed * lead, heading);
        let ball = Body::dynamic().at(start).velocity(-polar(ball_speed, heading)).fast();
        let ball = world.spawn(ball, piece(kind, radius).restitution(fx(restitution))).unwrap();
        flipper.drive(&mut world, speed);
        for step in 0..12 {
            assert!(!step_crosses(&mut world, ball, flipper.body, [0.1 * length, 0.9 * length]), "step {step}");
        }
    }

    #[test]
    fn nothing_passes_through_a_kinematic_blade(
        (blade, length, half_width, spin) in (0..3usize, 0.5..2.0f64, 0.01..0.1f64, -100.0..100.0f64),
        (kind, radius, restitution) in (0..4usize, 0.03..0.2f64, 0.0..1.0f64),
        (aim, bearing, heading, speed) in (0.5..1.5f64, 0.8..2.3f64, 0.0..TAU, 0.0..60.0f64),
    ) {
        let mut world = world(weightless());
        let blade = world.spawn(Body::kinematic().spin(fx(spin)), bar(blade, [-length, length], half_width)).unwrap();
        let ball = Body::dynamic().at(polar(aim * length + 0.2, bearing)).velocity(polar(speed, heading));
        let ball = world.spawn(ball, piece(kind, radius).restitution(fx(restitution))).unwrap();
        for step in 0..12 {
            assert!(!step_crosses(&mut world, ball, blade, [-0.8 * length, 0.8 * length]), "step {step}");
        }
    }

    /// A frictionless ball leaves along the bat's normal at the moment of impact, at `1 + e` times the bat's speed there.
    #[test]
    fn bat_strikes_a_resting_ball_along_its_normal_at_impact(
        (bat, half_width, spin) in (0..3usize, 0.02..0.1f64, 5.0..40.0f64),
        (radius, restitution, asleep) in (0.05..0.2f64, 0.5..1.0f64, any::<bool>()),
        (distance, bearing) in (0.8..1.8f64, 0.5..5.0f64),
    ) {
        let mut world = world(Settings::new().gravity(Vec2::ZERO));
        let skin: f64 = radius + if bat == 2 { 0.0 } else { half_width };
        let bat = world.spawn(Body::kinematic(), bar(bat, [0.0, 2.0], half_width)).unwrap();
        let ball = Shape::circle(fx(radius)).friction(fx!(0)).restitution(fx(restitution));
        let ball = world.spawn(Body::dynamic().at(polar(distance, bearing)), ball).unwrap();
        run(&mut world, if asleep { 40 } else { 0 });
        assert_eq!(world.body(ball).unwrap().is_asleep(), asleep);
        world.body_mut(bat).unwrap().set_spin(fx(spin));
        let ahead = (skin / distance).asin();
        run(&mut world, ((bearing - ahead) / spin * 60.0) as u32 + 2);
        let speed = (1.0 + restitution) * spin * distance * ahead.cos();
        let error = world.body(ball).unwrap().velocity() - polar(speed, bearing - ahead + PI / 2.0);
        assert_near(error.length().to_f64() / speed, 0.0, 0.03);
    }

    #[test]
    fn blade_wakes_and_strikes_a_sleeper_on_its_first_pass(
        (tick_rate, blade, spin) in (prop::sample::select(vec![20, 30, 60, 240]), 0..3usize, 5.0..190.0f64),
        (kind, radius, distance, bearing) in (0..4usize, 0.03..0.2f64, 0.6..1.8f64, 0.6..5.6f64),
    ) {
        let mut world = world(Settings::new().gravity(Vec2::ZERO).tick_rate(tick_rate));
        let blade = world.spawn(Body::kinematic(), bar(blade, [0.0, 2.0], 0.02)).unwrap();
        let sleeper = world.spawn(Body::dynamic().at(polar(distance, bearing)), piece(kind, radius)).unwrap();
        run(&mut world, tick_rate);
        world.body_mut(blade).unwrap().set_spin(fx(spin));
        run(&mut world, (bearing / spin * f64::from(tick_rate)) as u32 + 1);
        assert!(world.body(sleeper).unwrap().velocity().length().to_f64() > 0.1 * spin * distance);
    }

    /// The bat starts from rest, so no contact is found ahead of its first step.
    #[test]
    fn motor_driven_bat_does_not_pass_a_resting_body_if_either_is_fast(
        (bat, length, half_width, speed) in (0..2usize, 1.0..2.0f64, 0.02..0.06f64, 10.0..60.0f64),
        (kind, radius, density, aim, bearing) in (0..4usize, 0.03..0.1f64, 0.5..20.0f64, 0.4..0.8f64, -0.2..0.5f64),
        (asleep, fast) in (any::<bool>(), 1..4u32),
    ) {
        let mut world = world(Settings::new().gravity(Vec2::ZERO));
        let flipper = Flipper::new(&mut world, bar(bat, [0.0, length], half_width), 0.7);
        let ball = Body::dynamic().at(polar(aim * length, bearing));
        let ball = world.spawn(ball, piece(kind, radius).density(fx(density))).unwrap();
        world.body_mut(ball).unwrap().set_fast(fast & 1 != 0);
        world.body_mut(flipper.body).unwrap().set_fast(fast & 2 != 0);
        run(&mut world, if asleep { 40 } else { 0 });
        flipper.drive(&mut world, speed);
        for step in 0..12 {
            assert!(!step_crosses(&mut world, ball, flipper.body, [0.1 * length, 0.9 * length]), "step {step}");
        }
        assert!(world.body(ball).unwrap().velocity().length() > fx!(1));
    }

    #[test]
    fn thin_lift_that_jolts_keeps_its_whole_stack_above_it(
        (lift, kind, radius, count) in (0..4usize, 0..2usize, 0.05..0.3f64, 1..6u32),
        (speed, period) in (3.0..150.0f64, 1..10u32),
    ) {
        let mut world = world(Settings::new());
        let shape = if lift == 3 { bar(1, [-45.0, 45.0], 0.01).one_way() } else { bar(lift, [-45.0, 45.0], 0.01) };
        let lift = world.spawn(Body::kinematic(), shape).unwrap();
        let height = radius * if kind == 0 { 2.0 } else { 1.4 };
        let spawn = |i: u32| world.spawn(dynamic(0.0, 0.01 + height * (f64::from(i) + 0.5)), piece(kind, radius)).unwrap();
        let stack: Vec<_> = (0..count).map(spawn).collect();
        run(&mut world, 40);
        for tick in 0..30 {
            let speed = if (tick / period).is_multiple_of(2) { -speed / 2.0 } else { speed };
            world.body_mut(lift).unwrap().set_velocity(at(0.0, speed));
            world.step();
            assert!(stack.iter().all(|&body| position(&world, body).1 > position(&world, lift).1), "tick {tick}");
        }
    }

    /// The body cannot stay clear of both, and it is the moving one that passes.
    #[test]
    fn nothing_crushes_a_body_through_a_static_wall(
        (wall, kind, radius, fast) in (0..4usize, 0..4usize, 0.03..0.3f64, any::<bool>()),
        (is_kinematic, speed, spin, phase) in (any::<bool>(), 0.5..100.0f64, -40.0..40.0f64, 0.0..TAU),
    ) {
        let mut world = roomy(weightless());
        thin_wall(&mut world, wall);
        let body = world.spawn(dynamic(-radius - 0.05, 0.0), piece(kind, radius)).unwrap();
        world.body_mut(body).unwrap().set_fast(fast);
        let ram = if is_kinematic { Body::kinematic() } else { Body::dynamic().mass(fx!(10_000)) };
        let ram = ram.at(at(-1.1 - 2.0 * radius, 0.0)).angle(radians(phase)).velocity(at(speed, 0.0)).spin(fx(spin));
        let arms = [bar(1, [-1.0, 1.0], 0.03), bar(1, [-1.0, 1.0], 0.03).rotated(Angle::QUARTER)];
        world.spawn_compound(ram, &arms).unwrap();
        for step in 0..30 {
            world.step();
            let (x, y) = position(&world, body);
            assert!(x < 0.0, "step {step}");
            if y.abs() > 50.0 {
                break;
            }
        }
    }

    #[test]
    fn blade_does_not_disturb_what_it_misses(
        (length, half_width, spin) in (0.3..2.0f64, 0.01..0.1f64, -150.0..150.0f64),
        (radius, clearance, bearing) in (0.03..0.3f64, 0.008..0.1f64, 0.0..TAU),
    ) {
        let mut world = world(weightless());
        world.spawn(Body::kinematic().spin(fx(spin)), bar(0, [-length, length], half_width)).unwrap();
        let ball = Body::dynamic().at(polar(length + half_width + radius + clearance, bearing));
        let ball = world.spawn(ball, Shape::circle(fx(radius))).unwrap();
        run(&mut world, 30);
        assert_eq!(velocity(&world, ball), (0.0, 0.0));
    }

    #[test]
    fn spinning_box_whose_corners_clear_an_obstacle_flies_on(
        (half, spin_exponent, speed_exponent, phase) in (0.05..1.0f64, -0.3..2.0f64, -0.3..1.7f64, 0.0..TAU),
        (is_round, radius, clearance) in (any::<bool>(), 0.05..1.0f64, 0.002..0.03f64),
    ) {
        let mut world = world(weightless());
        let obstacle = if is_round { Shape::circle(fx(radius)) } else { Shape::rect(fx(radius), fx(radius)) };
        world.spawn(Body::fixed(), obstacle).unwrap();
        let (speed, behind) = (10_f64.powf(speed_exponent), radius + 2.0 * half);
        let body = dynamic(-behind, radius + half * 2_f64.sqrt() + clearance).angle(radians(phase));
        let body = body.spin(fx(10_f64.powf(spin_exponent))).velocity(at(speed, 0.0));
        let flier = world.spawn(body, Shape::rect(fx(half), fx(half))).unwrap();
        run(&mut world, (2.0 * behind / speed * 60.0) as u32 + 2);
        assert_near(velocity(&world, flier).1, 0.0, 0.00001);
    }

    #[test]
    fn no_part_of_a_spinning_plank_gets_through_a_thin_wall(
        (wall, plank, half_length, half_width) in (0..4usize, 0..2usize, 0.2..1.5f64, 0.01..0.06f64),
        (spin, phase, speed, heading) in (-190.0..190.0f64, 0.0..TAU, 1.0..80.0f64, -0.7..0.7f64),
        (restitution, start) in (0.0..1.0f64, 0.1..1.0f64),
    ) {
        let mut world = roomy(weightless());
        thin_wall(&mut world, wall);
        let body = dynamic(-half_length - start, 0.0).angle(radians(phase)).spin(fx(spin));
        let shape = bar(plank, [-half_length, half_length], half_width).restitution(fx(restitution));
        let plank = world.spawn(body.velocity(polar(speed, heading)), shape).unwrap();
        for step in 0..30 {
            world.step();
            let tip = position(&world, plank).0 + half_length * angle(&world, plank).cos().abs();
            assert!(tip < half_width, "step {step}: the tip is at {tip}");
        }
    }

    #[test]
    fn spinning_plank_does_not_pass_through_a_pin(
        (plank, half_length, half_width) in (0..2usize, 0.5..1.5f64, 0.01..0.06f64),
        (spin, reach, bearing) in (-150.0..150.0f64, 0.3..0.8f64, 0.7..2.4f64),
    ) {
        let mut world = world(weightless());
        let pin = world.spawn(Body::fixed().at(polar(reach * half_length, bearing)), Shape::circle(fx!(0.01))).unwrap();
        let shape = bar(plank, [-half_length, half_length], half_width);
        let plank = world.spawn(Body::dynamic().spin(fx(spin)), shape).unwrap();
        for step in 0..10 {
            assert!(!step_crosses(&mut world, pin, plank, [-0.8 * half_length, 0.8 * half_length]), "step {step}");
        }
    }

    #[test]
    fn no_joint_drags_a_fast_body_through_a_heavy_dynamic_wall(
        (wall, half_width, is_frozen, kind, radius) in (0..2usize, 0.01..0.05f64, any::<bool>(), 0..4usize, 0.05..0.5f64),
        (is_rope, speed_exponent, phase) in (any::<bool>(), -0.3..2.0f64, 0.0..TAU),
    ) {
        let mut world = world(weightless());
        let door = Body::dynamic().angle(Angle::QUARTER).mass(fx!(1_000_000));
        let door = world.spawn(door, bar(wall, [-10.0, 10.0], half_width)).unwrap();
        world.body_mut(door).unwrap().set_frozen(is_frozen);
        let (start, winch) = (at(-radius - 0.1, 0.0), vec2!(1, 0));
        let body = world.spawn(Body::dynamic().at(start).angle(radians(phase)).fast(), piece(kind, radius)).unwrap();
        let puller = Body::kinematic().at(winch).velocity(at(10_f64.powf(speed_exponent), 0.0));
        let puller = world.spawn(puller, Shape::circle(fx!(0.1)).layers(0, 0)).unwrap();
        let joint = if is_rope { Joint::rope(winch, start, fx!(1.7)) } else { Joint::distance(winch, start) };
        world.add_joint(puller, body, joint).unwrap();
        for step in 0..60 {
            world.step();
            let seen = world.body(door).unwrap().to_local(world.body(body).unwrap().position());
            // It may slide off the end.
            if seen.x.abs() > fx!(9.5) {
                break;
            }
            assert!(seen.y > fx!(0), "step {step}");
        }
    }

    #[test]
    fn no_joint_drags_a_body_through_a_wall(
        (wall, kind, radius, joint) in (0..4usize, 0..4usize, 0.05..0.5f64, 0..5usize),
        (speed, heading, grip, phase) in (0.5..100.0f64, -0.6..0.6f64, 0.0..0.9f64, 0.0..TAU),
    ) {
        let mut world = roomy(Settings::new());
        thin_wall(&mut world, wall);
        let (start, winch) = (at(-radius - 0.3, 0.0), vec2!(1, 0));
        let body = world.spawn(Body::dynamic().at(start).angle(radians(phase)), piece(kind, radius)).unwrap();
        let puller = Body::kinematic().at(winch).velocity(polar(if joint == 4 { 0.0 } else { speed }, heading));
        let puller = world.spawn(puller, Shape::circle(fx!(0.1)).layers(0, 0)).unwrap();
        let grip = start + polar(grip * radius, phase);
        let joint = match joint {
            0 => Joint::rope(winch, grip, fx!(2.5)),
            1 => Joint::distance(winch, grip),
            2 => Joint::revolute(grip),
            3 => Joint::weld(grip),
            _ => Joint::prismatic(grip, polar(1.0, heading)).motor(fx(speed), fx!(1_000_000)),
        };
        world.add_joint(puller, body, joint).unwrap();
        for step in 0..25 {
            world.step();
            let (x, y) = position(&world, body);
            assert!(x < 0.0 || y.abs() > 59.0, "step {step}");
        }
    }
}

proptest! {
    #![proptest_config(crate::property::seeded(60))]

    #[test]
    fn container_that_reverses_and_spins_keeps_its_contents(
        (sides, size, speed, heading) in (4..12i32, 1.5..3.0f64, 0.0..60.0f64, 0.0..TAU),
        (spin, period, tick_rate) in (-30.0..30.0f64, 3..25u32, prop::sample::select(vec![30, 60, 120])),
        (kind, radius, restitution, fast) in (0..4usize, 0.04..0.17f64, 0.0..0.9f64, any::<bool>()),
    ) {
        let mut world = world(Settings::new().tick_rate(tick_rate));
        let shaker = container(&mut world, sides, size);
        let spawn = |i: usize| {
            let body = dynamic(0.35 * (i % 4) as f64 - 0.5, 0.35 * (i / 4) as f64 - 0.35);
            let shape = piece(kind + i / 6, radius).restitution(fx(restitution));
            world.spawn(if fast { body.fast() } else { body }, shape).unwrap()
        };
        let bodies: Vec<_> = (0..12).map(spawn).collect();
        for tick in 0..120 {
            let sign = |period: u32| if (tick / period).is_multiple_of(2) { 1.0 } else { -1.0 };
            world.body_mut(shaker).unwrap().set_velocity(polar(speed * sign(period), heading));
            world.body_mut(shaker).unwrap().set_spin(fx(spin * sign(2 * period + 1)));
            world.step();
            assert_eq!(escaped(&world, shaker, (sides, size), &bodies), 0, "tick {tick}");
        }
    }

    #[test]
    fn chain_thrown_at_a_thin_wall_stays_on_its_side(
        (wall, kind, links, length, half_width) in (0..4usize, 0..2usize, 3..14u32, 0.15..0.6f64, 0.02..0.07f64),
        (speed, heading, phase, end_mass) in (5.0..150.0f64, -0.4..0.4f64, 0.0..TAU, 1.0..50.0f64),
    ) {
        let mut world = roomy(Settings::new());
        thin_wall(&mut world, wall);
        let along = |links: f64| vec2!(-9, 0) + polar(links * length, phase);
        let mut chain: Vec<BodyId> = Vec::new();
        for i in (0..links).map(f64::from) {
            let link = Body::dynamic().at(along(i + 0.5)).angle(radians(phase)).velocity(polar(speed, heading));
            let shape = bar(kind, [-length / 2.0, length / 2.0], half_width);
            let link = world.spawn(link.mass(fx(if i == 0.0 { end_mass } else { 1.0 })), shape).unwrap();
            if let Some(&last) = chain.last() {
                world.add_joint(last, link, Joint::revolute(along(i))).unwrap();
            }
            chain.push(link);
        }
        for step in 0..(540.0 / speed) as u32 + 20 {
            world.step();
            for &link in &chain {
                let tip = position(&world, link).0 + length / 2.0 * angle(&world, link).cos().abs();
                assert!(tip < half_width, "step {step}: a tip is at {tip}");
            }
        }
    }

    #[test]
    fn ragdoll_thrown_at_a_thin_wall_stays_on_its_side(
        (wall, limb, scale, restitution) in (0..4usize, 0..2usize, 0.5..2.0f64, 0.0..0.5f64),
        (speed, heading, phase, tumble) in (5.0..150.0f64, -0.4..0.4f64, 0.0..TAU, -20.0..20.0f64),
    ) {
        // Each bone's parent, the joint between them, its own far end, and its half width.
        const BONES: [(usize, [f64; 2], [f64; 2], f64); 10] = [
            (0, [0.0, 0.0], [0.0, 0.55], 0.12),
            (0, [0.0, 0.55], [0.0, 0.8], 0.1),
            (0, [0.0, 0.5], [0.4, 0.5], 0.04),
            (2, [0.4, 0.5], [0.7, 0.5], 0.03),
            (0, [0.0, 0.5], [-0.4, 0.5], 0.04),
            (4, [-0.4, 0.5], [-0.7, 0.5], 0.03),
            (0, [0.08, 0.0], [0.15, -0.45], 0.06),
            (6, [0.15, -0.45], [0.2, -0.9], 0.045),
            (0, [-0.08, 0.0], [-0.15, -0.45], 0.06),
            (8, [-0.15, -0.45], [-0.2, -0.9], 0.045),
        ];
        let mut world = roomy(Settings::new());
        thin_wall(&mut world, wall);
        let (hips, mut bones) = (vec2!(-4, 0), Vec::<(BodyId, f64, f64)>::new());
        for (parent, joint, end, half_width) in BONES {
            let [joint, end] = [joint, end].map(|[x, y]| at(x * scale, y * scale).rotate(radians(phase)));
            let (middle, half) = ((joint + end) / 2, joint.distance(end).to_f64() / 2.0);
            let body = Body::dynamic().at(hips + middle).angle((end - joint).angle()).spin(fx(tumble));
            let body = body.velocity(polar(speed, heading) + middle.perp() * fx(tumble));
            let shape = bar(limb, [-half, half], half_width * scale).restitution(fx(restitution));
            let bone = world.spawn(body, shape).unwrap();
            if let Some(&(parent, ..)) = bones.get(parent) {
                world.add_joint(parent, bone, Joint::revolute(hips + joint).limits(fx!(-1), fx!(1))).unwrap();
            }
            bones.push((bone, half, half_width * scale));
        }
        for step in 0..(240.0 / speed) as u32 + 20 {
            world.step();
            for &(bone, half, half_width) in &bones {
                let tip = position(&world, bone).0 + half * angle(&world, bone).cos().abs();
                assert!(tip < half_width, "step {step}: a tip is at {tip}");
            }
        }
    }

    /// The crate is struck anew every few steps, so that no contact foresees its motion.
    #[test]
    fn dynamic_crate_that_is_knocked_about_keeps_its_fast_contents(
        (half_width, mass, speed, spin) in (0.01..0.08f64, 20.0..500.0f64, 2.0..40.0f64, -15.0..15.0f64),
        (kind, radius, restitution, count, period) in (0..4usize, 0.04..0.15f64, 0.0..0.9f64, 1..7usize, 3..20u32),
    ) {
        let mut world = world(Settings::new());
        let side = |i: i32| {
            let outward = TAU * f64::from(2 * i + 1) / 8.0;
            Shape::rect(fx(half_width), fx(1.0 + half_width)).rotated(radians(outward)).at(polar(1.0, outward))
        };
        let walls = [0, 1, 2, 3].map(side);
        let shaker = world.spawn_compound(Body::dynamic().mass(fx(mass)), &walls).unwrap();
        let spawn = |i: usize| {
            let body = dynamic(0.35 * (i % 3) as f64 - 0.35, 0.35 * (i / 3) as f64).fast();
            world.spawn(body, piece(kind, radius).restitution(fx(restitution))).unwrap()
        };
        let bodies: Vec<_> = (0..count).map(spawn).collect();
        for tick in 0..120 {
            if tick % period == 0 {
                world.body_mut(shaker).unwrap().set_velocity(polar(speed, f64::from(tick / period) * 2.4));
                world.body_mut(shaker).unwrap().set_spin(fx(spin * f64::from(tick).cos()));
            }
            world.step();
            assert_eq!(escaped(&world, shaker, (4, 2_f64.sqrt()), &bodies), 0, "tick {tick}");
        }
    }

    /// As a paddle that follows the mouse: it leaps from rest, further in one step than it is thick.
    #[test]
    fn paddle_that_leaps_drives_a_fast_puck_before_it(
        (paddle, is_kinematic, half_width, speed) in (0..2usize, any::<bool>(), 0.01..0.08f64, 5.0..100.0f64),
        (kind, radius, gap, puck_speed) in (0..4usize, 0.03..0.2f64, 0.0..1.5f64, 0.0..60.0f64),
    ) {
        let mut world = world(weightless());
        let rail = world.spawn(Body::fixed(), Shape::circle(fx!(0.01)).layers(0, 0)).unwrap();
        let body = if is_kinematic { Body::kinematic().velocity(at(0.0, speed)) } else { Body::dynamic().mass(fx!(5)) };
        let paddle = world.spawn(body, bar(paddle, [-10.0, 10.0], half_width)).unwrap();
        if !is_kinematic {
            let drive = Joint::prismatic(Vec2::ZERO, Vec2::Y).motor(fx(speed), fx!(100_000));
            world.add_joint(rail, paddle, drive).unwrap();
        }
        let puck = dynamic(0.0, half_width + radius + gap).velocity(at(0.0, -puck_speed)).fast();
        let puck = world.spawn(puck, piece(kind, radius)).unwrap();
        for step in 0..15 {
            world.step();
            let (x, y) = position(&world, puck);
            assert!(y > position(&world, paddle).1 || x.abs() > 9.5, "step {step}");
        }
    }
}
