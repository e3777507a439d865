//! One body bounces off several shapes: seams do not show, and real corners do.

use std::f64::consts::{PI, TAU};

use proptest::prelude::*;
use tickback::{Angle, Body, Settings, Shape, Vec2, World, fx, vec2};

use crate::impacts::{assert_velocity, ball, between, ideal, smooth, turn};
use crate::scenes::*;

/// Segments or tiles whose tops run between `ends`, which are level.
fn floor(ends: &[Vec2], is_chain: bool) -> Vec<Shape> {
    let tile = |a: Vec2, b: Vec2| Shape::rect((b.x - a.x) / 2, fx!(0.25)).at((a + b) / 2 - vec2!(0, 0.25));
    ends.windows(2)
        .map(|ends| if is_chain { Shape::segment(ends[0], ends[1]) } else { tile(ends[0], ends[1]) })
        .collect()
}

/// Drops a ball on the point `miss` past the origin of a floor along `tilt`, and checks that it is mirrored.
#[track_caller]
fn assert_mirrored(world: &mut World, tilt: Angle, [radius, restitution, speed, radians, miss, phase]: [f64; 6]) {
    let (sin, cos) = radians.sin_cos();
    let arrival = at(speed * cos, -speed * sin);
    let place = at(miss, radius) - arrival * fx((1.0 + phase) / 60.0);
    let body = Body::dynamic().at(place.rotate(tilt)).velocity(arrival.rotate(tilt));
    let id = world.spawn(body, ball(radius, restitution)).unwrap();
    run(world, 6);
    assert_velocity(world, id, at(speed * cos, speed * sin * restitution).rotate(tilt), 0.02 * speed * sin);
}

#[test]
fn ball_leaves_the_seam_between_tiles_as_it_would_a_flat_floor() {
    for (speed, degrees) in [15.0, 30.0, 60.0].into_iter().flat_map(|speed| (1..=6).map(move |i| (speed, 15 * i))) {
        for (millimetres, phase) in (-20..=20).step_by(2).flat_map(|miss| (0..5).map(move |phase| (miss, phase))) {
            let mut world = world(weightless());
            for i in -4..4 {
                world.spawn(fixed(0.25 + 0.5 * f64::from(i), -0.25), Shape::rect(fx!(0.25), fx!(0.25))).unwrap();
            }
            let [radians, miss] = [f64::from(degrees).to_radians(), f64::from(millimetres) / 1000.0];
            assert_mirrored(&mut world, Angle::ZERO, [0.2, 1.0, speed, radians, miss, f64::from(phase) / 5.0]);
        }
    }
}

#[test]
fn ball_leaves_a_seam_under_gravity_as_it_leaves_a_floor_of_one_piece() {
    for (speed, degrees) in [15.0, 30.0, 60.0].into_iter().flat_map(|speed| (1..=6).map(move |i| (speed, 15 * i))) {
        for (millimetres, phase) in (-20..=20).step_by(2).flat_map(|miss| (0..5).map(move |phase| (miss, phase))) {
            let ((sin, cos), time) = (f64::from(degrees).to_radians().sin_cos(), (1.0 + f64::from(phase) / 5.0) / 60.0);
            let x = f64::from(millimetres) / 1000.0 - speed * cos * time;
            let body = dynamic(x, 0.2 + (speed * sin + 5.0 * time) * time).velocity(at(speed * cos, -speed * sin));
            let [(whole, expected), (tiled, id)] = [(1, 4.0), (8, 0.5)].map(|(count, width)| {
                let mut world = world(Settings::new());
                for i in 0..count {
                    let tile = Shape::rect(fx(width / 2.0), fx!(0.25));
                    world.spawn(fixed((f64::from(i) + 0.5) * width - 2.0, -0.25), tile).unwrap();
                }
                let id = world.spawn(body, ball(0.2, 1.0)).unwrap();
                run(&mut world, 6);
                (world, id)
            });
            assert_velocity(&tiled, id, whole.body(expected).unwrap().velocity(), 0.02 * speed * sin);
        }
    }
}

proptest! {
    #![proptest_config(crate::property::seeded(300))]

    /// The corner is a real one, where the ground turns down, and so its own normal is the right one.
    #[test]
    fn ball_is_mirrored_by_the_corner_of_a_ledge(
        is_chain: bool,
        radius in between(0.05, 1.0),
        lean in 0.1..1.47,
        slant in -0.09..0.09,
        restitution in prop_oneof![Just(1.0), 0.2..1.0],
        speed in between(2.0, 60.0),
        phase in 0.0..1.0,
    ) {
        let mut world = world(weightless());
        let ends: Vec<_> = (-4..=0).map(|i| at(f64::from(i) * 0.5, 0.0)).collect();
        world.spawn_compound(Body::fixed(), &floor(&ends, is_chain)).unwrap();
        let (normal, arrival) = (turn(lean).direction(), -turn(lean + slant).direction() * fx(speed));
        let body = Body::dynamic().at(normal * fx(radius) - arrival * fx((1.0 + phase) / 60.0));
        let id = world.spawn(body.velocity(arrival), ball(radius, restitution)).unwrap();
        run(&mut world, 6);
        assert_velocity(&world, id, arrival - normal * normal.dot(arrival) * fx(1.0 + restitution), speed * 0.02);
    }

    #[test]
    fn ball_is_mirrored_where_many_triangles_meet_in_a_flat_floor(
        count in 2..7_i32,
        radius in between(0.05, 1.0),
        speed in between(8.0, 100.0),
        radians in 0.15..PI - 0.15,
        miss in prop_oneof![Just(0.0), -0.02..0.02, -0.3..0.3],
        tilt in prop_oneof![Just(0.0), 0.0..TAU],
        phase in 0.0..1.0,
    ) {
        let (mut world, tilt) = (world(weightless()), turn(tilt));
        let spoke = |i: i32| {
            let (sin, cos) = (-PI * f64::from(i) / f64::from(count)).sin_cos();
            at(5.0 * cos, 5.0 * sin)
        };
        let fan: Vec<_> = (0..count).map(|i| Shape::polygon(&[Vec2::ZERO, spoke(i + 1), spoke(i)])).collect();
        world.spawn_compound(Body::fixed().angle(tilt), &fan).unwrap();
        assert_mirrored(&mut world, tilt, [radius, 1.0, speed, radians, miss, phase]);
    }

    #[test]
    fn ball_keeps_its_speed_inside_a_loop_of_segments(
        sides in 3..60_i32,
        radius in between(0.05, 0.5),
        speed in between(3.0, 60.0),
        heading in 0.0..TAU,
        start in 0.0..0.4,
    ) {
        let mut world = world(ideal());
        let corner = |i: i32| turn(TAU * f64::from(i % sides) / f64::from(sides)).direction() * 2;
        let walls: Vec<_> = (0..sides).map(|i| Shape::segment(corner(i), corner(i + 1))).collect();
        world.spawn_compound(Body::fixed(), &walls).unwrap();
        let body = dynamic(start, 0.0).velocity(turn(heading).direction() * fx(speed));
        let id = world.spawn(body, ball(radius, 1.0)).unwrap();
        run(&mut world, 120);
        assert_near(world.body(id).unwrap().velocity().length().to_f64(), speed, speed * 0.01);
        prop_assert!(world.body(id).unwrap().position().length() < fx!(2));
    }

    #[test]
    fn ball_comes_straight_back_out_of_a_square_corner(
        radius in between(0.05, 1.0),
        restitution in prop_oneof![Just(1.0), 0.3..1.0],
        speed in between(5.0, 100.0),
        radians in prop_oneof![Just(PI / 4.0), 0.3..1.27],
        miss in prop_oneof![Just(0.0), -0.1..0.1],
        tilt in prop_oneof![Just(0.0), 0.0..TAU],
        phase in 0.0..1.0,
    ) {
        let (mut world, tilt) = (world(weightless()), turn(tilt));
        let walls = [vec2!(-20, 20), vec2!(20, -20)].map(|place| Shape::rect(fx!(20), fx!(20)).at(place));
        world.spawn_compound(Body::fixed().angle(tilt), &walls).unwrap();
        let out = turn(radians).direction() * fx(speed);
        let place = at(radius + f64::max(miss, 0.0), radius - f64::min(miss, 0.0)) + out * fx((1.0 + phase) / 60.0);
        let body = Body::dynamic().at(place.rotate(tilt)).velocity(-out.rotate(tilt));
        let id = world.spawn(body, ball(radius, restitution)).unwrap();
        run(&mut world, 12);
        assert_velocity(&world, id, out.rotate(tilt) * fx(restitution), speed * 0.005);
    }

    #[test]
    fn ball_keeps_its_speed_in_any_wedge(
        radius in between(0.05, 1.0),
        half_angle in 0.15..1.5_f64,
        speed in between(5.0, 60.0),
        aim in prop_oneof![Just(0.0), -0.9..0.9],
        phase in 0.0..1.0,
    ) {
        let mut world = world(ideal());
        for side in [-1.0, 1.0] {
            let end = at(side * half_angle.sin(), half_angle.cos()) * 200;
            world.spawn(Body::fixed(), Shape::segment(Vec2::ZERO, end)).unwrap();
        }
        let body = dynamic(0.0, radius / half_angle.sin() + (1.0 + phase) * speed / 60.0);
        let id = world.spawn(body.velocity(at(0.0, -speed).rotate(turn(aim * half_angle))), ball(radius, 1.0)).unwrap();
        run(&mut world, 60);
        assert_near(world.body(id).unwrap().velocity().length().to_f64(), speed, speed * 0.005);
        prop_assert!(velocity(&world, id).1 > 0.0 || half_angle > 0.7);
    }

    #[test]
    fn ball_keeps_its_speed_between_two_walls(
        radius in between(0.05, 1.0),
        room in between(0.0001, 0.5),
        speed in between(1.5, 100.0),
        along in -5.0..5.0,
    ) {
        let mut world = world(weightless());
        for side in [-1.0, 1.0] {
            world.spawn(fixed(side * (radius + room + 1.0), 0.0), Shape::rect(fx!(1), fx!(50))).unwrap();
        }
        let id = world.spawn(Body::dynamic().velocity(at(speed, along)), ball(radius, 1.0)).unwrap();
        for _ in 0..120 {
            world.step();
            assert_near(velocity(&world, id).0.abs(), speed, speed * 0.005);
            assert_near(position(&world, id).0, 0.0, room + 0.001 + speed * 0.0005);
        }
        assert_near(velocity(&world, id).1, along, 0.001);
    }

    #[test]
    fn box_that_lands_flat_on_tiles_leaves_flat(
        half in [between(0.1, 2.0), between(0.1, 1.0)],
        tile in between(0.25, 8.0),
        offset in 0.0..1.0,
        restitution in prop_oneof![Just(1.0), 0.2..1.0],
        speed in between(2.0, 60.0),
        along in prop_oneof![Just(0.0), -10.0..10.0],
        tilt in prop_oneof![Just(0.0), 0.0..TAU],
        phase in 0.0..1.0,
    ) {
        let (mut world, tilt) = (world(weightless()), turn(tilt));
        for i in -20..20 {
            let place = at((f64::from(i) + offset) * tile, -0.25).rotate(tilt);
            world.spawn(Body::fixed().at(place).angle(tilt), Shape::rect(fx(tile / 2.0), fx!(0.25))).unwrap();
        }
        let body = Body::dynamic().at(at(0.0, half[1] + (1.0 + phase) * speed / 60.0).rotate(tilt)).angle(tilt);
        let shape = smooth(Shape::rect(fx(half[0]), fx(half[1])), restitution);
        let id = world.spawn(body.velocity(at(along, -speed).rotate(tilt)), shape).unwrap();
        run(&mut world, 6);
        assert_velocity(&world, id, at(along, speed * restitution).rotate(tilt), speed * 0.01);
        assert_near(spin(&world, id) * half[0], 0.0, speed * 0.01);
    }

    #[test]
    fn ball_is_mirrored_by_a_flat_floor_of_any_pieces(
        kind in 0..4_usize,
        piece in between(0.05, 2.0),
        radius in between(0.05, 1.0),
        restitution in prop_oneof![Just(1.0), 0.2..1.0],
        speed in between(8.0, 100.0),
        radians in 0.15..PI - 0.15,
        miss in prop_oneof![Just(0.0), -0.02..0.02, -0.3..0.3],
        tilt in prop_oneof![Just(0.0), 0.0..TAU],
        phase in 0.0..1.0,
    ) {
        let (mut world, tilt) = (world(weightless()), turn(tilt));
        let count = (2.0 / piece) as i32 + 1;
        let ends: Vec<_> = (-count..=count).map(|i| at(f64::from(i) * piece, 0.0)).collect();
        let body = [Body::fixed(), Body::fixed(), Body::kinematic(), Body::dynamic().mass(fx!(100_000))][kind];
        world.spawn_compound(body.angle(tilt), &floor(&ends, kind == 0)).unwrap();
        assert_mirrored(&mut world, tilt, [radius, restitution, speed, radians, miss, phase]);
    }

    #[test]
    fn any_shape_leaves_tiles_as_it_leaves_a_floor_of_one_piece(
        is_capsule: bool,
        size in between(0.1, 1.0),
        lean in 0.2..1.37,
        is_chain: bool,
        piece in between(0.1, 2.0),
        restitution in prop_oneof![Just(1.0), 0.2..1.0],
        speed in between(5.0, 30.0),
        radians in 0.3..PI - 0.3,
        offset in 0.0..1.0,
        tilt in prop_oneof![Just(0.0), 0.0..TAU],
        phase in 0.0..1.0,
    ) {
        let (tilt, arrival) = (turn(tilt), turn(-radians).direction() * fx(speed));
        let shape = if is_capsule {
            Shape::capsule(at(-size, 0.0), at(size, 0.0), fx(size / 2.0))
        } else {
            Shape::rect(fx(size), fx(size))
        };
        let height = size * (f64::sin(lean) + if is_capsule { 0.5 } else { lean.cos() });
        let first_bounce = |piece: f64| {
            let mut world = world(weightless());
            let count = (3.0 / piece) as i32 + 2;
            let ends: Vec<_> = (-count..=count).map(|i| at((f64::from(i) + offset) * piece, 0.0)).collect();
            world.spawn_compound(Body::fixed().angle(tilt), &floor(&ends, is_chain)).unwrap();
            let place = at(0.0, height) - arrival * fx((1.0 + phase) / 60.0);
            let body = Body::dynamic().at(place.rotate(tilt)).angle(tilt + turn(lean)).velocity(arrival.rotate(tilt));
            let id = world.spawn(body, smooth(shape, restitution)).unwrap();
            while spin(&world, id).abs() < 0.001 && world.steps() < 3 {
                world.step();
            }
            (world, id)
        };
        let [(whole, expected), (pieces, id)] = [50.0, piece].map(first_bounce);
        assert_velocity(&pieces, id, whole.body(expected).unwrap().velocity(), speed * 0.02);
    }
}
