//! The corners of the supported range. Tests build with overflow checks, so any overflow panics here.

use std::cell::Cell;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use tickback::{Angle, Body, Capacity, Fx, Shape, Vec2, World, fx, vec2};

use crate::property::seeded;
use crate::scenes::*;

pub(crate) fn assert_within_limits(world: &World) {
    for body in world.bodies() {
        assert!(body.velocity().length() <= fx!(400) && body.spin().abs() <= fx!(200), "{body:?}");
        assert!(body.position().x.abs().max(body.position().y.abs()) <= fx!(1_000_000), "{body:?}");
    }
}

fn shapes_of_size(size: f64) -> [Shape; 4] {
    let half = fx(size / 2.0).max(fx!(0.01));
    [
        Shape::circle(half),
        Shape::rect(half, half),
        Shape::rect(half, fx!(0.01)),
        Shape::polygon(&[Vec2::new(-half, -half), Vec2::new(half, -half), Vec2::new(Fx::ZERO, half)]),
    ]
}

const SIZES: [f64; 3] = [0.02, 1.0, 100.0];
const MASSES: [Fx; 3] = [fx!(0.0001), fx!(1), fx!(10_000_000)];

/// A body that is thrown at the scene's origin.
#[derive(Debug)]
struct Thrown {
    body: Body,
    /// Relative to the origin.
    start: Vec2,
    shape: Shape,
    velocity: Vec2,
    spin: Fx,
    force: Vec2,
}

fn any_thrown() -> impl Strategy<Value = Thrown> {
    let body = (prop::bool::weighted(0.25), select(&MASSES[..]))
        .prop_map(|(kinematic, mass)| if kinematic { Body::kinematic() } else { Body::dynamic() }.mass(mass));
    let form = (select(&SIZES[..]), 0..4_usize, 0..2, 0..2);
    let speed = select(vec![Fx::ZERO, fx!(400), Fx::MAX]);
    let spin = select(vec![Fx::ZERO, Fx::MIN, fx!(200)]);
    let force = select(vec![Vec2::ZERO, Vec2::new(Fx::MAX, Fx::MIN)]);
    (body, form, 0..8, speed, spin, force).prop_map(
        |(body, (size, form, bouncy, rough), eighths, speed, spin, force)| {
            let heading = Angle::from_ratio(eighths, 8).direction();
            let shape = shapes_of_size(size)[form].restitution(Fx::from_int(bouncy)).friction(Fx::from_int(rough * 10));
            Thrown { body, start: -heading * fx(size + 5.0), shape, velocity: heading * speed, spin, force }
        },
    )
}

#[test]
fn violent_scenes_at_every_corner_stay_within_the_limits() {
    let hits = Cell::new(0);
    proptest!(seeded(1500), |(
        origin in select(vec![Vec2::ZERO, vec2!(999_800, 999_800), vec2!(-999_800, -999_800)]),
        gravity in select(vec![Vec2::ZERO, vec2!(0, -10), vec2!(0, -1000)]),
        tick_rate in select(vec![20, 60, 239, 240]),
        floor in select(vec![fx!(0.01), fx!(50)]),
        thrown in vec(any_thrown(), 6),
    )| {
        let mut world = World::new(Capacity::bodies(8), awake().gravity(gravity).tick_rate(tick_rate)).unwrap();
        world.spawn(Body::fixed().at(origin - vec2!(0, 60)), Shape::rect(fx!(5000), floor)).unwrap();
        for Thrown { body, start, shape, velocity, spin, force } in thrown {
            let id = world.spawn(body.at(origin + start), shape).unwrap();
            let mut body = world.body_mut(id).unwrap();
            body.set_velocity(velocity);
            body.set_spin(spin);
            body.apply_force_at(force, Vec2::new(Fx::MIN, Fx::MAX));
        }
        for _ in 0..40 {
            world.step();
            assert_within_limits(&world);
            hits.set(hits.get() + world.events().len());
        }
        let (bytes, checksum) = (world.to_bytes(), world.checksum());
        world.load_bytes(&bytes).unwrap();
        assert_eq!(world.checksum(), checksum);
    });
    assert!(hits.get() > 10_000);
}

#[test]
fn head_on_hits_at_top_speed_bounce_back_at_top_speed() {
    for size in SIZES {
        for shape in &shapes_of_size(size)[..2] {
            let mut world = world(weightless());
            let [left, right] = [-1.0, 1.0].map(|side| {
                world
                    .spawn(
                        dynamic(side * (size + 20.0), 0.0).velocity(at(-400.0 * side, 0.0)),
                        shape.restitution(Fx::ONE),
                    )
                    .unwrap()
            });
            run(&mut world, 20);
            assert_near(velocity(&world, left).0, -400.0, 0.01);
            assert_near(velocity(&world, right).0, 400.0, 0.01);
        }
    }
}

#[test]
fn resting_bodies_of_every_size_and_mass_gain_no_energy() {
    for (size, mass, rate) in SIZES
        .into_iter()
        .flat_map(|size| MASSES.into_iter().flat_map(move |mass| [20, 240].map(|rate| (size, mass, rate))))
    {
        for (i, shape) in shapes_of_size(size).into_iter().enumerate() {
            let origin = vec2!(990_000, -990_000);
            let mut world = World::new(Capacity::bodies(2), awake().tick_rate(rate)).unwrap();
            world.spawn(Body::fixed().at(origin - vec2!(3000, 5000)), Shape::rect(fx!(5000), fx!(5000))).unwrap();
            let start = origin + at(0.0, if i == 2 { 0.01 } else { size / 2.0 });
            let id = world.spawn(Body::dynamic().at(start).mass(mass), shape).unwrap();
            for _ in 0..rate * 5 {
                world.step();
                let body = world.body(id).unwrap();
                let rim = (body.spin() * body.gyration_radius()).to_f64();
                let energy = (body.velocity().length().to_f64().powi(2) + rim * rim) / 2.0
                    + 10.0 * (body.position() - start).y.to_f64();
                assert!(energy < 1e-6, "{energy} J/kg for {shape:?} of {mass} kg at {rate} Hz");
            }
            assert_near(world.body(id).unwrap().position().distance(start).to_f64(), 0.0, 0.002);
        }
    }
}

#[test]
fn bodies_spawned_on_one_point_part_gently() {
    for count in [65, 200] {
        let mut world = world(weightless());
        for i in 0..count {
            world.spawn(Body::dynamic(), shapes_of_size(1.0)[[0, 1, 3][i as usize % 3]]).unwrap();
        }
        for _ in 0..120 {
            world.step();
            assert_within_limits(&world);
        }
        assert!(world.contact_count() < count * (count - 1) / 4);
    }
}

#[test]
fn motion_stops_at_the_edge_of_the_world() {
    let mut world = world(weightless());
    let id =
        world.spawn(dynamic(999_990.0, 0.0).velocity(vec2!(400, 0)).spin(fx!(3)), unit_box().at(vec2!(5, 5))).unwrap();
    run(&mut world, 60);
    assert_near(position(&world, id).0, 1e6, 0.0);
}

/// Its width is less than the narrow phase resolves, so rounding may put a corner on the wrong side of its middle.
#[test]
fn ball_stops_at_the_end_of_a_turned_rectangle_of_no_width() {
    for (x, y) in [(2, 1), (1, 2), (3, 1), (3, 2), (4, 3), (-2, 1), (-3, 2)] {
        for step in 0..200 {
            let (along, across) =
                (Vec2::new(Fx::from_int(x), Fx::from_int(y)), Vec2::new(Fx::EPSILON * -y, Fx::EPSILON * x));
            let end = along * (Fx::ONE + Fx::from_ratio(step, 199));
            let mut world = World::new(Capacity::bodies(2), weightless()).unwrap();
            world.spawn(Body::fixed(), Shape::polygon(&[Vec2::ZERO, end, end + across, across])).unwrap();
            let ball = Body::dynamic().at(end + along.normalize() / 2).velocity(-along);
            let ball = world.spawn(ball, Shape::circle(fx!(0.5))).unwrap();
            world.step();
            assert_near(world.body(ball).unwrap().velocity().length().to_f64(), 0.0, 0.01);
        }
    }
}
