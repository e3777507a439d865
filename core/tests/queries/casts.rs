//! Rays, shape casts, overlaps, and tests between two shapes.

use proptest::prelude::{Strategy, prop, prop_assert, prop_assert_eq, proptest};
use tickback::{
    Angle, Body, BodyKind, Filter, Fx, Gap, Hit, Party, Rng, Shape, ShapeId, Snapshot, Vec2, World, fx, vec2,
};

use crate::reference::{Outline, outlines};
use crate::scenes::*;

const ALL: Filter = Filter::new();

fn random_scene(seed: u64, origin: Vec2) -> World<'static> {
    let (mut world, mut rng) = (world(), Rng::new(seed));
    for i in 0..40 {
        let kind = [BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic][i % 3];
        let body = Body::new(kind).at(origin + random_point(&mut rng, 12)).mass(Fx::ONE);
        world.spawn(if i % 4 == 0 { body } else { body.angle(rng.angle()) }, random_shape(&mut rng)).unwrap();
    }
    world
}

/// Up to 80 shapes, each with its body's position and angle.
fn any_scene() -> impl Strategy<Value = Vec<(Shape, Vec2, Angle)>> {
    prop::collection::vec((any_shape(), any_point(12.0), any_angle()), 1..=80)
}

fn build(scene: &[(Shape, Vec2, Angle)]) -> World<'static> {
    let mut world = world();
    let kinds = [BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic].into_iter().cycle();
    for (&(shape, position, angle), kind) in scene.iter().zip(kinds) {
        world.spawn(Body::new(kind).at(position).angle(angle).mass(Fx::ONE), shape).unwrap();
    }
    world
}

/// Whether a cast from this gap starts at rest on the other shape. `resting` tests those, as brute force cannot.
fn is_resting(gap: Gap) -> bool {
    (fx!(-0.0075)..=fx!(0.005)).contains(&gap.distance)
}

fn ids(found: &[Party]) -> Vec<ShapeId> {
    found.iter().map(|party| party.shape).collect()
}

/// Checks each hit's distance, point and normal, and that none is missing or out of order.
fn check_cast(world: &World, mover: &Outline, travel: Vec2, hits: &[Hit]) {
    assert!(hits.is_sorted_by_key(|hit| (hit.distance, hit.target.shape.index())));
    for (id, target) in outlines(world) {
        let (hit, expected) = (hits.iter().find(|hit| hit.target.shape == id), mover.cast(floats(travel), &target));
        assert_eq!(hit.is_some(), expected.is_some(), "{hit:?} against {expected:?}");
        let (Some(hit), Some(fraction)) = (hit, expected) else { continue };
        assert_near(hit.fraction.to_f64(), fraction, 1e-6);
        assert_near(hit.distance.to_f64(), fraction * travel.length().to_f64(), 2e-5);
        if hit.distance > Fx::ZERO {
            let (there, point) = (mover.moved(floats(travel * hit.fraction)), Outline::new(&[hit.point], 0.0));
            assert!(point.distance(&target).abs() < 1e-5 && point.distance(&there).abs() < 1e-5, "{hit:?}");
            assert_near(there.moved(floats(hit.normal)).distance(&target), 1.0, 1e-5);
        }
    }
}

#[test]
fn long_ray_hits_a_large_circle_where_geometry_says() {
    let mut world = world();
    world.spawn(Body::fixed().at(vec2!(0, 30)), Shape::circle(fx!(50))).unwrap();
    let hit = world.cast_ray(vec2!(-1000, 0), vec2!(2000, 0), ALL).unwrap();
    assert_eq!(hit.distance, fx!(960));
    assert!(hit.point.distance(vec2!(-40, 0)) < fx!(0.000001));
    assert!(hit.normal.distance(vec2!(-0.8, -0.6)) < fx!(0.000001));
}

/// Many answers, with their points measured from `origin`.
fn survey(world: &World, origin: Vec2) -> (Vec<Hit>, Vec<Party>) {
    let (mut rng, mut hits, mut parties) = (Rng::new(7), Vec::new(), Vec::new());
    for _ in 0..50 {
        let (from, travel) = (origin + random_point(&mut rng, 14), random_point(&mut rng, 20));
        hits.extend(world.cast_ray_all::<3>(from, travel, ALL));
        hits.extend(world.cast_shape(random_shape(&mut rng), from, travel, ALL).unwrap());
        hits.extend(world.nearest(from, fx!(5), ALL));
        parties.extend(world.overlap_box::<4>(from, from + travel, ALL));
    }
    hits.iter_mut().for_each(|hit| hit.point -= origin);
    (hits, parties)
}

#[test]
fn answers_are_the_same_after_a_restore_and_in_a_world_with_another_history() {
    let (mut world, mut other) = (random_scene(1, Vec2::ZERO), random_scene(2, Vec2::ZERO));
    (0..20).for_each(|_| world.step());
    let (expected, mut saved) = (survey(&world, Vec2::ZERO), Snapshot::new(world.capacity()).unwrap());
    world.save(&mut saved).unwrap();
    for world in [&mut world, &mut other] {
        (0..60).for_each(|_| world.step());
        assert_ne!(survey(world, Vec2::ZERO), expected);
        world.restore(&saved).unwrap();
        assert_eq!(survey(world, Vec2::ZERO), expected);
    }
}

#[test]
fn a_scene_far_away_gives_the_same_bits() {
    let far = vec2!(900000.123, -900000.456);
    assert_eq!(survey(&random_scene(3, far), far), survey(&random_scene(3, Vec2::ZERO), Vec2::ZERO));
}

#[test]
fn queries_follow_a_spawn_teleport_and_despawn_without_a_step() {
    let mut world = world();
    let distance = |world: &World| world.cast_ray(Vec2::ZERO, vec2!(100, 0), ALL).map(|hit| hit.distance);
    let ball = world.spawn(Body::dynamic().at(vec2!(5, 0)), Shape::circle(fx!(1))).unwrap();
    assert_eq!(distance(&world), Some(fx!(4)));
    world.body_mut(ball).unwrap().teleport(vec2!(50, 0), Angle::ZERO).unwrap();
    assert_eq!(distance(&world), Some(fx!(49)));
    world.despawn(ball).unwrap();
    assert_eq!(distance(&world), None);
}

#[test]
fn filters_choose_by_layer_body_and_kind_of_shape() {
    let (mut world, disc) = (world(), Shape::circle(fx!(1)));
    let shapes = [disc.sensor(), disc.one_way(), disc.layers(2, 0), disc];
    let bodies = [0, 1, 2, 3].map(|i| world.spawn(Body::fixed().tag(i), shapes[i as usize]).unwrap());
    let seen = |filter| {
        let tags: Vec<_> = world.overlap_point::<4>(Vec2::ZERO, filter).iter().map(|it| it.body_tag).collect();
        let hits = world.cast_ray_all::<4>(vec2!(-5, 0), vec2!(10, 0), filter);
        assert_eq!(hits.iter().map(|hit| hit.target.body_tag).collect::<Vec<_>>(), tags);
        assert_eq!(world.nearest(vec2!(3, 0), fx!(9), filter).unwrap().target.body_tag, tags[0]);
        tags
    };
    assert_eq!(seen(ALL), [1, 2, 3]);
    assert_eq!(seen(ALL.with_sensors()), [0, 1, 2, 3]);
    assert_eq!(seen(ALL.without_one_way()), [2, 3]);
    assert_eq!(seen(ALL.mask(2)), [2]);
    assert_eq!(seen(ALL.excluding(bodies[2])), [1, 3]);
}

#[test]
fn short_room_keeps_the_first_results_and_counts_the_rest() {
    let world = random_scene(4, Vec2::ZERO);
    let (from, to) = (Vec2::new(Fx::MIN, Fx::MAX), Vec2::new(Fx::MAX, Fx::MIN));
    let (all, some) = (world.overlap_box::<40>(from, to, ALL), world.overlap_box::<5>(from, to, ALL));
    assert_eq!((all.len(), all.dropped(), some.dropped()), (40, 0, 35));
    assert_eq!(*some, all[..5]);
    assert_eq!(world.overlap_box::<0>(from, to, ALL).dropped(), 40);
}

#[test]
fn no_ray_slips_through_a_seam_or_a_chain() {
    let (mut world, mut rng) = (world(), Rng::new(5));
    let ring: Vec<_> = (0..90).map(|i| Angle::from_ratio(i, 90).direction() * rng.range(fx!(20), fx!(21))).collect();
    world.spawn_shapes(Body::fixed(), Shape::chain_loop(&ring).unwrap()).unwrap();
    for corner in ring.iter().cycle().take(2_000) {
        let from = random_point(&mut rng, 3);
        assert_near(world.cast_ray(from, (*corner - from) * 2, ALL).unwrap().fraction.to_f64(), 0.5, 1e-6);
    }
    block(&mut world, [0.0, -1.0], [1.0, 0.0]);
    block(&mut world, [1.0, -1.0], [2.0, 0.0]);
    let hit = world.cast_ray(vec2!(1, 3), vec2!(0, -5), ALL).unwrap();
    assert_eq!((hit.point, hit.normal), (vec2!(1, 0), Vec2::Y));
}

#[test]
fn a_cast_from_inside_hits_at_once_and_one_that_leaves_a_surface_does_not() {
    let world = grounded();
    let inside = world.cast_ray(vec2!(0, -0.25), vec2!(3, 0), ALL).unwrap();
    assert_eq!((inside.distance, inside.point, inside.normal), (Fx::ZERO, Vec2::ZERO, Vec2::Y));
    assert!(world.cast_ray(vec2!(0, -0.25), Vec2::ZERO, ALL).is_some());
    assert_eq!(world.cast_ray(vec2!(0, 1), Vec2::ZERO, ALL), None);
    assert_eq!(world.cast_ray(Vec2::ZERO, vec2!(1, 1), ALL), None);
    assert_eq!(world.cast_ray(Vec2::ZERO, vec2!(1, -1), ALL).unwrap().distance, Fx::ZERO);
    assert_eq!(world.cast_shape(Shape::rect(fx!(1), fx!(1)), vec2!(0, 1), vec2!(5, 0), ALL), Ok(None));
}

#[test]
fn extreme_arguments_get_answers() {
    let mut world = random_scene(6, Vec2::ZERO);
    let edge = Shape::rect(fx!(5000), fx!(5000)).at(vec2!(990000, 990000));
    world.spawn(Body::fixed().at(vec2!(1000000, 1000000)).angle(Angle::from_ratio(1, 8)), edge).unwrap();
    let values = [Fx::MIN, fx!(-1000000), -Fx::EPSILON, Fx::ZERO, fx!(3), fx!(2400000), Fx::MAX];
    let points: Vec<_> = values.iter().flat_map(|&x| values.map(|y| Vec2::new(x, y))).collect();
    for (&a, &b) in points.iter().flat_map(|a| points.iter().map(move |b| (a, b))) {
        let hits = [world.cast_ray(a, b, ALL), world.cast_shape(edge, a, b, ALL).unwrap(), world.nearest(a, b.x, ALL)];
        assert!(hits.iter().flatten().all(|hit| (Fx::ZERO..=Fx::ONE).contains(&hit.fraction)));
        assert_eq!(world.overlap_box::<4>(a, b, ALL), world.overlap_box::<4>(b, a, ALL));
        world.overlap_shape::<4>(edge, a, ALL).unwrap();
        assert_eq!(edge.cast(a, b, edge, b).is_ok(), edge.gap(a, edge, b).is_ok());
    }
    let mut world = self::world();
    world.spawn(Body::fixed(), Shape::circle(fx!(0.01))).unwrap();
    let hit = world.cast_ray(vec2!(-1200000000, -1600000000), vec2!(1500000000, 2000000000), ALL).unwrap();
    assert!(hit.point.distance(vec2!(-0.006, -0.008)) < fx!(0.000001), "{hit:?}");
    let error = world.cast_shape(Shape::circle(fx!(-1)), Vec2::ZERO, Vec2::X, ALL).unwrap_err();
    assert!(error.to_string().starts_with("circle radius -1 is outside"));
}

#[test]
fn a_mirrored_shape_keeps_its_material_and_reverses_its_belt() {
    let dress = |shape: Shape| shape.friction(fx!(0.2)).sensor().tag(9);
    let mirrored = dress(Shape::circle(fx!(1)).at(vec2!(2, 3))).surface_speed(fx!(4)).mirrored();
    let outline = Shape::circle(fx!(1)).at(vec2!(-2, 3)).geometry();
    assert_eq!(mirrored, dress(Shape::new(outline)).surface_speed(fx!(-4)));
}

proptest! {
    #![proptest_config(crate::property::seeded(180))]

    #[test]
    fn casts_agree_with_brute_force(
        scene in any_scene(), steps in 0..15, shape in any_shape(), origin in any_point(14.0), end in any_point(14.0),
    ) {
        let (mut world, travel) = (build(&scene), end - origin);
        (0..steps).for_each(|_| world.step());
        let rays = world.cast_ray_all::<80>(origin, travel, ALL);
        check_cast(&world, &Outline::new(&[origin], 0.0), travel, &rays);
        prop_assert_eq!(world.cast_ray(origin, travel, ALL), rays.first().copied());
        let hits = world.cast_shape_all::<80>(shape, origin, travel, ALL).unwrap();
        prop_assert_eq!(world.cast_shape(shape, origin, travel, ALL).unwrap(), hits.first().copied());
        let rests = world.bodies().zip(&scene).any(|(body, (other, ..))| {
            let other = Shape::new(other.geometry()).rotated(body.angle());
            is_resting(shape.gap(origin, other, body.position()).unwrap())
        });
        if !rests {
            check_cast(&world, &Outline::of(shape.geometry()).moved(floats(origin)), travel, &hits);
        }
    }

    #[test]
    fn overlaps_and_nearest_agree_with_brute_force(
        scene in any_scene(), probes in prop::collection::vec((any_point(14.0), any_point(5.0), any_shape()), 1..20),
    ) {
        let world = build(&scene);
        let all = outlines(&world);
        let touching = |probe: &Outline| -> Vec<_> {
            all.iter().filter(|(_, other)| probe.distance(other) <= 0.0).map(|(id, _)| *id).collect()
        };
        for (a, diagonal, shape) in probes {
            let (b, point) = (a + diagonal, Outline::new(&[a], 0.0));
            let area = Outline::new(&[a, Vec2::new(a.x, b.y), b, Vec2::new(b.x, a.y)], 0.0);
            let probe = Outline::of(shape.geometry()).moved(floats(a));
            prop_assert_eq!(ids(&world.overlap_point::<80>(a, ALL)), touching(&point));
            prop_assert_eq!(ids(&world.overlap_box::<80>(a, b, ALL)), touching(&area));
            prop_assert_eq!(ids(&world.overlap_shape::<80>(shape, a, ALL).unwrap()), touching(&probe));
            let distances = all.iter().map(|(id, other)| (point.distance(other).max(0.0), *id));
            let expected = distances.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|nearest| nearest.0 <= 2.0);
            let nearest = world.nearest(a, fx!(2), ALL);
            prop_assert_eq!(nearest.map(|hit| hit.target.shape), expected.map(|(_, id)| id));
            assert_near(nearest.map_or(0.0, |hit| hit.distance.to_f64()), expected.map_or(0.0, |it| it.0), 1e-6);
        }
    }
}

proptest! {
    #![proptest_config(crate::property::seeded(3_000))]

    #[test]
    fn two_shapes_without_a_world_agree_with_brute_force_and_mirror_exactly(
        a in any_shape(), b in any_shape(), at_a in any_point(3.0), at_b in any_point(3.0), travel in any_point(6.0),
    ) {
        let flip = |v: Vec2| Vec2::new(-v.x, v.y);
        let own = Outline::of(a.geometry()).moved(floats(at_a));
        let other = Outline::of(b.geometry()).moved(floats(at_b));
        let (gap, expected) = (a.gap(at_a, b, at_b).unwrap(), own.distance(&other));
        prop_assert_eq!(a.overlaps(at_a, b, at_b), Ok(expected <= 0.0));
        assert_near(gap.distance.to_f64().max(0.0), expected.max(0.0), 1e-6);
        // Moving out by the depth and a metre more leaves a metre.
        assert_near(own.moved(floats(gap.normal * (Fx::ONE - gap.distance))).distance(&other), 1.0, 1e-5);
        let cast = a.cast(at_a, travel, b, at_b).unwrap().map(|met| (met.distance / travel.length()).to_f64());
        // A resting shape is let off only if it heads along the other or away, to within the 1.8° that it may tilt.
        let leaves = travel.normalize().dot(gap.normal) > fx!(-0.033);
        if !(is_resting(gap) && leaves && cast.is_none()) {
            assert_near(cast.unwrap_or(-1.0), own.cast(floats(travel), &other).unwrap_or(-1.0), 1e-5);
        }

        let mirrored = a.mirrored().gap(flip(at_a), b.mirrored(), flip(at_b)).unwrap();
        prop_assert_eq!(mirrored.distance, gap.distance);
        prop_assert!(expected <= 0.0 || (mirrored.point, mirrored.normal) == (flip(gap.point), flip(gap.normal)));
    }
}
