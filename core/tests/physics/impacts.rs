//! Restitution when an impact involves several contacts: momentum is kept, and energy is never gained.

use std::f64::consts::TAU;

use proptest::prelude::*;
use tickback::{Angle, Body, BodyId, EventKind, Fx, Joint, Rng, Settings, Shape, Vec2, World, fx, vec2};

use crate::scenes::*;

pub(crate) fn smooth(shape: Shape, restitution: f64) -> Shape {
    shape.friction(Fx::ZERO).restitution(fx(restitution))
}

pub(crate) fn ball(radius: f64, restitution: f64) -> Shape {
    smooth(Shape::circle(fx(radius)), restitution)
}

pub(crate) fn turn(radians: f64) -> Angle {
    Angle::from_radians(fx(radians))
}

/// Evenly spread over the orders of magnitude.
pub(crate) fn between(least: f64, most: f64) -> impl Strategy<Value = f64> {
    (least.ln()..most.ln()).prop_map(f64::exp)
}

fn gaps() -> impl Strategy<Value = f64> {
    prop_oneof![1 => Just(0.0), 4 => between(0.0001, 0.2)]
}

/// No gravity, and every impact bounces however slow it is.
pub(crate) fn ideal() -> Settings {
    weightless().bounce_speed(fx!(0.001))
}

/// Kinetic, and potential under a downward `gravity`.
fn energy(world: &World, bodies: &[BodyId], gravity: f64) -> f64 {
    let of = |&id: &BodyId| {
        let body = world.body(id).unwrap();
        let (speed, rim) = (body.velocity().length().to_f64(), (body.spin() * body.gyration_radius()).to_f64());
        body.mass().to_f64() * ((speed * speed + rim * rim) / 2.0 + gravity * body.position().y.to_f64())
    };
    bodies.iter().map(of).sum()
}

fn momentum(world: &World, bodies: &[BodyId]) -> Vec2 {
    bodies.iter().map(|&id| world.body(id).unwrap()).fold(Vec2::ZERO, |sum, body| sum + body.velocity() * body.mass())
}

/// Steps a weightless world of free bodies, which must keep their momentum and never gain energy. Returns the share of
/// the energy that is left.
#[track_caller]
fn run_conserving(world: &mut World, bodies: &[BodyId], steps: u32) -> f64 {
    run_gaining_under(world, bodies, steps, 0.0005)
}

/// `most` is the share of the energy that one step may gain.
#[track_caller]
fn run_gaining_under(world: &mut World, bodies: &[BodyId], steps: u32, most: f64) -> f64 {
    let (first_energy, first_momentum) = (energy(world, bodies, 0.0), momentum(world, bodies));
    for step in 0..steps {
        let before = energy(world, bodies, 0.0);
        world.step();
        let gain = (energy(world, bodies, 0.0) - before) / first_energy;
        assert!(gain < most, "step {step} gains {gain}");
        assert_near((momentum(world, bodies).distance(first_momentum) / first_momentum.length()).to_f64(), 0.0, 0.001);
    }
    energy(world, bodies, 0.0) / first_energy
}

#[track_caller]
pub(crate) fn assert_velocity(world: &World, body: BodyId, expected: Vec2, tolerance: f64) {
    let velocity = world.body(body).unwrap().velocity();
    assert!(velocity.distance(expected).to_f64() <= tolerance, "{velocity:?} is not {expected:?}");
}

/// Balls along `ahead`, of which the first comes at `speed`.
fn row(
    world: &mut World,
    shape: Shape,
    pitch: f64,
    masses: &[f64],
    ahead: Vec2,
    speed: f64,
    phase: f64,
) -> Vec<BodyId> {
    let spawn = |(i, &mass): (usize, &f64)| {
        let (lead, speed) = if i == 0 { (phase * speed / 60.0, speed) } else { (0.0, 0.0) };
        let body = Body::dynamic().at(ahead * fx(i as f64 * pitch - lead)).velocity(ahead * fx(speed));
        world.spawn(body.mass(fx(mass)), shape).unwrap()
    };
    masses.iter().enumerate().map(spawn).collect()
}

#[test]
fn newtons_cradle_lifts_its_last_ball_and_gains_no_energy() {
    for gap in [0.0, 0.001, 0.003, 0.01, 0.02, 0.03, 0.05, 0.1] {
        for (length, radius, is_hinged) in [(2.0, 0.25, false), (3.0, 0.5, false), (2.0, 0.1, true)] {
            let mut world = world(Settings::new());
            let frame = world.spawn(fixed(0.0, 20.0), unit_box()).unwrap();
            let hang = |i: i32| {
                let pivot = at(f64::from(i) * (2.0 * radius + gap), length);
                let drop: f64 = if i == 0 { length - 1.0 } else { length };
                let place = pivot - at((length * length - drop * drop).sqrt(), drop);
                let id = world.spawn(Body::dynamic().at(place), ball(radius, 1.0)).unwrap();
                let joint = if is_hinged { Joint::revolute(pivot) } else { Joint::distance(pivot, place) };
                world.add_joint(frame, id, joint).unwrap();
                id
            };
            let balls: Vec<_> = (0..5).map(hang).collect();
            let (start, mut highest, mut most) = (energy(&world, &balls, 10.0), 0.0_f64, 0.0_f64);
            for _ in 0..600 {
                world.step();
                highest = highest.max(position(&world, balls[4]).1);
                most = most.max(energy(&world, &balls, 10.0) / start);
            }
            println!(
                "gap {gap}, radius {radius}: the last ball rises {highest:.3} m, and the energy peaks at {most:.4}"
            );
            // The joints alone add and take back a few thousandths in each swing.
            assert!(most < 1.005, "gap {gap}, radius {radius}: {most}");
            assert!(highest > 0.9, "gap {gap}, radius {radius}: {highest}");
        }
    }
}

#[test]
fn every_impact_along_a_touching_row_raises_a_hit() {
    let mut world = world(weightless());
    row(&mut world, ball(0.5, 1.0), 1.0, &[1.0; 5], Vec2::X, 6.0, 0.5);
    world.step();
    let hits: Vec<_> = world.events().filter(|event| event.kind == EventKind::Hit).map(|hit| hit.speed).collect();
    assert_eq!(hits.len(), 4);
    hits.into_iter().for_each(|speed| assert_near(speed.to_f64(), 6.0, 0.001));
}

#[test]
fn light_ball_dropped_on_top_of_a_heavy_one_leaves_at_nearly_three_times_its_speed() {
    for (gap, height) in [0.0, 0.002, 0.01, 0.05].into_iter().flat_map(|gap| [(gap, 1.0), (gap, 2.1), (gap, 5.0)]) {
        let mut world = grounded(Settings::new());
        world.spawn(dynamic(0.0, height + 0.3).mass(fx!(20)), ball(0.3, 1.0)).unwrap();
        let light = world.spawn(dynamic(0.0, height + 0.7 + gap).mass(fx!(1)), ball(0.1, 1.0)).unwrap();
        let mut fastest = 0.0_f64;
        for _ in 0..70 {
            world.step();
            fastest = fastest.max(velocity(&world, light).1);
        }
        // (3M - m) / (M + m) times the speed of the fall.
        assert_near(fastest / f64::sqrt(20.0 * height), 59.0 / 21.0, 0.1);
    }
}

#[test]
fn heap_that_is_spawned_overlapping_keeps_its_momentum_as_it_parts() {
    for drift in [0.0, 3.0, 40.0] {
        let (mut world, mut rng) = (world(weightless()), Rng::new(1));
        let spawn = |i: usize| {
            let body = Body::dynamic().at(rng.angle().direction() * rng.signed()).velocity(at(drift, 0.0));
            let shape = [unit_box(), ball(0.5, 0.0), ball(0.1, 0.0)][i % 3];
            world.spawn(body.mass(rng.range(fx!(1), fx!(10))), shape).unwrap()
        };
        let bodies: Vec<_> = (0..60).map(spawn).collect();
        let start = momentum(&world, &bodies);
        run(&mut world, 60);
        // The heap weighs about 330 kg.
        assert_near(momentum(&world, &bodies).distance(start).to_f64(), 0.0, 0.3);
        bodies.iter().for_each(|&id| assert_velocity(&world, id, at(drift, 0.0), 20.0));
    }
}

#[test]
fn pit_of_bouncy_balls_comes_to_rest() {
    let mut world = grounded(Settings::new());
    for side in [-1.0, 1.0] {
        world.spawn(fixed(3.0 * side, 20.0), Shape::rect(fx!(0.5), fx!(20))).unwrap();
    }
    let mut rng = Rng::new(1);
    let spawn = |i: i32| {
        let place = at(f64::from(i % 8) * 0.6 - 2.1, 1.0 + f64::from(i / 8)) + Vec2::X * rng.signed() / 20;
        world.spawn(Body::dynamic().at(place), Shape::circle(fx!(0.25)).restitution(fx!(0.8))).unwrap()
    };
    let balls: Vec<_> = (0..160).map(spawn).collect();
    let start = energy(&world, &balls, 10.0);
    while !balls.iter().all(|&id| world.body(id).unwrap().is_asleep()) {
        world.step();
        assert!(world.steps() < 1500 && energy(&world, &balls, 10.0) <= start);
    }
    println!("asleep after {} steps", world.steps());
}

proptest! {
    #![proptest_config(crate::property::seeded(300))]

    #[test]
    fn row_of_equal_balls_passes_the_blow_to_the_last(
        count in 3..12_usize,
        radius in between(0.03, 1.0),
        gap in gaps(),
        speed in between(1.5, 60.0),
        heading in prop_oneof![Just(0.0), 0.0..TAU],
        phase in 0.0..1.0,
    ) {
        let (mut world, ahead) = (world(weightless()), turn(heading).direction());
        let balls = row(&mut world, ball(radius, 1.0), 2.0 * radius + gap, &vec![1.0; count], ahead, speed, phase);
        run_conserving(&mut world, &balls, count as u32 * (2 + (gap / speed * 60.0) as u32) + 2);
        for (i, &id) in balls.iter().enumerate() {
            assert_velocity(&world, id, ahead * fx(if i + 1 == count { speed } else { 0.0 }), speed * 0.005);
        }
    }

    #[test]
    fn sleeping_row_on_a_floor_passes_the_blow_to_the_last(
        count in 2..8_i32,
        is_box: bool,
        size in between(0.05, 0.5),
        gap in gaps(),
        speed in between(2.0, 30.0),
        phase in 0.0..1.0,
    ) {
        let mut world = world(Settings::new());
        world.spawn(fixed(0.0, -1.0), Shape::rect(fx!(500), fx!(1))).unwrap();
        let shape = if is_box { smooth(Shape::rect(fx(size), fx(size)), 1.0) } else { ball(size, 1.0) };
        let place = |i: i32| dynamic(f64::from(i) * (2.0 * size + gap), size);
        let mut bodies: Vec<_> = (0..count).map(|i| world.spawn(place(i), shape).unwrap()).collect();
        run(&mut world, 40);
        prop_assert!(bodies.iter().all(|&id| world.body(id).unwrap().is_asleep()));
        let striker = dynamic(-2.0 * size - (5.0 + phase) * speed / 60.0, size).velocity(at(speed, 0.0));
        bodies.insert(0, world.spawn(striker, shape).unwrap());
        run(&mut world, 10 + count as u32 * (2 + (gap / speed * 60.0) as u32));
        for (i, &id) in (0..).zip(&bodies) {
            assert_velocity(&world, id, at(if i == count { speed } else { 0.0 }, 0.0), speed * 0.02);
        }
    }

    /// Three balls have only one order to collide in, so theory is a sequence of collisions in pairs.
    #[test]
    fn three_unequal_balls_collide_in_pairs(
        masses in [between(1.0, 10.0), between(1.0, 10.0), between(1.0, 10.0)],
        restitution in prop_oneof![Just(1.0), 0.5..1.0],
        radius in between(0.1, 1.0),
        gap in prop_oneof![Just(0.0), between(0.0001, 0.05)],
        speed in between(2.0, 30.0),
        phase in 0.0..1.0,
    ) {
        let mut speeds = [speed, 0.0, 0.0];
        while let Some(i) = (0..2).find(|&i| speeds[i] - speeds[i + 1] > 0.001) {
            let impulse = (1.0 + restitution) * (speeds[i] - speeds[i + 1]) / (1.0 / masses[i] + 1.0 / masses[i + 1]);
            speeds[i] -= impulse / masses[i];
            speeds[i + 1] += impulse / masses[i + 1];
        }
        let mut world = world(ideal());
        let balls = row(&mut world, ball(radius, restitution), 2.0 * radius + gap, &masses, Vec2::X, speed, phase);
        run_conserving(&mut world, &balls, 3000);
        for (id, expected) in balls.into_iter().zip(speeds) {
            assert_near(velocity(&world, id).0, expected, speed * 0.01);
        }
    }

    #[test]
    fn billiards_break_keeps_momentum_and_energy(
        radius in between(0.028, 0.5),
        gap in prop_oneof![Just(0.0), between(0.0001, 0.01)],
        speed in between(3.0, 30.0),
        aim in prop_oneof![Just(0.0), -0.9..0.9],
        friction in prop_oneof![Just(0.0), 0.0..1.0],
        phase in 0.0..1.0,
    ) {
        let (mut world, pitch) = (world(ideal()), 2.0 * radius + gap);
        let rack = (0..5).flat_map(|row| (0..=row).map(move |i| (f64::from(row), f64::from(i))));
        let rack = rack.map(|(row, i)| dynamic(row * pitch * 0.75_f64.sqrt(), (i - row / 2.0) * pitch));
        let cue = dynamic(-pitch - phase * speed / 60.0, aim * radius).velocity(at(speed, 0.0));
        let shape = ball(radius, 1.0).friction(fx(friction));
        let balls: Vec<_> = rack.chain([cue]).map(|body| world.spawn(body.mass(fx!(1)), shape).unwrap()).collect();
        let left = run_conserving(&mut world, &balls, 60);
        prop_assert!(friction > 0.0 || left > 0.99, "{left}");
    }

    #[test]
    fn cloud_of_mixed_shapes_keeps_momentum_and_gains_no_energy(
        seed in 0..u64::MAX,
        restitution in prop_oneof![Just(1.0), 0.1..1.0],
        friction in prop_oneof![Just(0.0), 0.0..1.0],
        speed in between(2.0, 20.0),
    ) {
        let (mut world, mut rng) = (world(weightless()), Rng::new(seed));
        let shapes = [
            Shape::circle(fx!(0.45)),
            Shape::rect(fx!(0.35), fx!(0.3)),
            Shape::capsule(vec2!(-0.25, 0), vec2!(0.25, 0), fx!(0.2)),
        ];
        let spawn = |i: i32| {
            let place = at(f64::from(i % 4) - 1.5, f64::from(i / 4) - 1.5);
            let velocity = (rng.angle().direction() - place / 2 + Vec2::X) * fx(speed);
            let body = Body::dynamic().at(place).angle(rng.angle()).velocity(velocity).mass(rng.range(fx!(1), fx!(10)));
            let shape = shapes[rng.below(3) as usize].restitution(fx(restitution)).friction(fx(friction));
            world.spawn(body, shape).unwrap()
        };
        let bodies: Vec<_> = (0..16).map(spawn).collect();
        // Tumbling corners sink in a little, and pushing them out can leave some speed behind.
        let left = run_gaining_under(&mut world, &bodies, 30, 0.002);
        prop_assert!(restitution < 1.0 || friction > 0.0 || left > 0.9, "{left}");
    }

    #[test]
    fn elastic_balls_in_a_box_never_gain_energy_under_gravity(seed in 0..u64::MAX, count in 2..8, radius in 0.1..0.45) {
        let (mut world, mut rng) = (world(awake()), Rng::new(seed));
        for (x, y) in [(0.0, -20.0), (-21.0, 0.0), (21.0, 0.0)] {
            world.spawn(fixed(x, y), Shape::rect(fx!(20), fx!(20))).unwrap();
        }
        let spawn = |i: i32| {
            let body = dynamic(rng.signed().to_f64() / 2.0, 1.0 + f64::from(i)).mass(rng.range(fx!(1), fx!(3)));
            world.spawn(body, ball(radius, 1.0)).unwrap()
        };
        let balls: Vec<_> = (0..count).map(spawn).collect();
        let start = energy(&world, &balls, 10.0);
        for step in 0..300 {
            world.step();
            let share = energy(&world, &balls, 10.0) / start;
            prop_assert!(share < 1.001 && share > 0.6, "{share} at step {step}");
        }
    }
}
