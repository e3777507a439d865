//! Casts of a shape that rests on a surface.

use proptest::prelude::*;
use tickback::{Angle, Body, Filter, Fx, Rng, Shape, Vec2, fx, vec2};

use crate::scenes::*;

const ALL: Filter = Filter::new();

#[test]
fn a_cast_along_tiles_finds_the_wall_or_the_low_step_beyond_them() {
    for (kind, depth, height) in (0..2).flat_map(|kind| [(kind, 0.0, 2.0), (kind, 0.003, 2.0), (kind, 0.003, 0.004)]) {
        let (mut world, shape) = (incline(1, 0.0, 20), figure(kind, 0.5));
        let wall = block(&mut world, [5.0, -0.1], [6.0, height]);
        let hits = world.cast_shape_vec(shape, seat(shape, 0.0, 0.0, depth), vec2!(9, 0), ALL).unwrap();
        assert_eq!(hits.iter().map(|hit| hit.target.body).collect::<Vec<_>>(), [wall]);
    }
}

#[test]
fn a_shape_that_rests_on_nothing_or_is_deep_inside_gets_the_exact_hit() {
    let (world, shape) = (incline(1, 0.0, 20), figure(0, 0.5));
    let clipped = world.cast_shape(shape, seat(shape, 0.0, -12.0, 0.001), vec2!(9, 0), ALL).unwrap().unwrap();
    assert_near(clipped.distance.to_f64(), 1.5, 1e-6);
    let inside = world.cast_shape(shape, seat(shape, 0.0, 0.5, 0.01), Vec2::Y, ALL).unwrap().unwrap();
    assert_eq!((inside.distance, inside.normal), (Fx::ZERO, Vec2::Y));
}

#[test]
fn the_lowest_crate_of_a_stack_is_cast_along_its_ground() {
    for (ground, (count, density)) in (0..3).flat_map(|kind| [(5, 1), (10, 1), (2, 20)].map(|load| (kind, load))) {
        let (mut world, shape) = (incline(ground, 0.0, 20), Shape::rect(fx!(0.5), fx!(0.5)));
        let lowest = world.spawn(Body::dynamic().at(vec2!(0.2, 0.5)), shape).unwrap();
        for level in 1..count {
            let load = shape.density(Fx::from_int(density));
            world.spawn(Body::dynamic().at(vec2!(0.2, 0.5) + Vec2::Y * level), load).unwrap();
        }
        (0..180).for_each(|_| world.step());
        let body = world.body(lowest).unwrap();
        for travel in [vec2!(4, 0), vec2!(-4, 0)] {
            let hit = world.cast_shape(shape.rotated(body.angle()), body.position(), travel, ALL.excluding(lowest));
            assert_eq!(hit, Ok(None), "{count} crates of density {density}, at {:?}", body.position());
        }
    }
}

#[test]
fn in_a_corner_it_may_leave_along_either_surface() {
    let (mut world, shape) = (incline(1, 0.0, 20), figure(0, 0.5));
    surface(&mut world, 1, vec2!(0.498, -0.5), vec2!(0.498, 9.5), 10);
    let normal = |travel| world.cast_shape(shape, vec2!(0, 0.997), travel, ALL).unwrap().map(|hit| hit.normal);
    let travels = [vec2!(-5, 0), vec2!(0, 5), vec2!(5, 0), vec2!(0, -5)];
    assert_eq!(travels.map(normal), [None, None, Some(-Vec2::X), Some(Vec2::Y)]);
}

proptest! {
    #![proptest_config(crate::property::seeded(600))]

    #[test]
    fn it_hits_its_surface_only_by_heading_into_it(
        (kind, half, turn) in (0..4usize, 0.05..1.0, prop_oneof![Just(0.0), -0.02..0.02, 0.0..90.0]),
        (ground, degrees, pieces) in (0..3usize, prop_oneof![Just(0.0), 0.0..360.0], prop_oneof![Just(20), 5..250]),
        along in prop_oneof![-2.0..2.0, -0.005..0.005],
        depth in prop_oneof![Just(0.0), 0.0..0.007],
        (length, angle, at_seam) in (0.001..6.0, 1.0..179.0_f64, any::<bool>()),
    ) {
        let world = incline(ground, degrees, pieces);
        let shape = figure(kind, half).rotated(Angle::from_degrees(Fx::from_f64(degrees + turn)));
        let origin = seat(shape, degrees, along + if at_seam { half } else { 0.0 }, depth);
        let cast = |angle: f64| world.cast_shape(shape, origin, polar(length, degrees + angle), ALL).unwrap();
        prop_assert_eq!([cast(0.0), cast(180.0), cast(angle)], [None; 3]);
        let hit = cast(-angle);
        prop_assert!(hit.is_some_and(|hit| hit.distance < fx!(0.00001)), "{hit:?}");
        prop_assert!(hit.unwrap().normal.distance(polar(1.0, degrees + 90.0)) < fx!(0.035), "{hit:?}");

        let slab = Shape::rect(fx!(10), fx!(1)).rotated(Angle::from_degrees(Fx::from_f64(degrees)));
        let cast = |angle: f64| shape.cast(origin, polar(length, degrees + angle), slab, polar(1.0, degrees - 90.0));
        prop_assert_eq!([0.0, 180.0, angle, -angle].map(|it| cast(it).unwrap().is_some()), [false, false, false, true]);
    }
}

proptest! {
    #![proptest_config(crate::property::seeded(100))]

    #[test]
    fn ground_that_is_uneven_by_under_a_millimetre_is_one_surface(
        (kind, half, along) in (0..3usize, 0.1..1.0, -1.0..1.0), link in 0.06..0.5, seed: u64,
    ) {
        let (mut world, mut rng, shape) = (world(), Rng::new(seed), figure(kind, half));
        let points: Vec<_> = (-100..=100).map(|i| at(f64::from(i) * link, rng.signed().to_f64() * 0.0004)).collect();
        world.spawn_shapes(Body::fixed(), Shape::chain(&points).unwrap()).unwrap();
        let kerb = block(&mut world, [4.0, -0.1], [5.0, 0.005]);
        let cast = |travel| world.cast_shape(shape, seat(shape, 0.0, along, 0.0005), travel, ALL).unwrap();
        prop_assert_eq!(cast(vec2!(-4, 0)), None);
        prop_assert_eq!(cast(vec2!(6, 0)).map(|hit| hit.target.body), Some(kerb));
        prop_assert!(cast(-Vec2::Y).is_some());
    }

    #[test]
    fn a_body_that_the_solver_has_settled_is_cast_along_its_ground(
        (kind, half, along) in (0..4usize, 0.1..1.0, -1.0..1.0), (ground, degrees) in (0..3usize, -20.0..20.0),
    ) {
        let (mut world, tilt) = (incline(ground, degrees, 40), Angle::from_degrees(Fx::from_f64(degrees)));
        let shape = figure(kind, half);
        let body = Body::dynamic().at(seat(shape.rotated(tilt), degrees, along, -0.05)).angle(tilt);
        let id = world.spawn(if kind == 0 || kind == 3 { body } else { body.lock_rotation() }, shape).unwrap();
        (0..90).for_each(|_| world.step());
        let (body, others) = (world.body(id).unwrap(), ALL.excluding(id));
        let cast = |angle| world.cast_shape(shape.rotated(body.angle()), body.position(), polar(4.0, degrees + angle), others);
        prop_assert_eq!([0.0, 180.0, 90.0, -90.0].map(|it| cast(it).unwrap().is_some()), [false, false, false, true]);
    }
}
