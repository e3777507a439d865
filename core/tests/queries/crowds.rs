//! Queries with thousands of results.

use tickback::{Body, BodyId, Capacity, Filter, Fx, Hit, Party, Settings, Shape, Vec2, World, fx, vec2};

const COUNT: i32 = 3_000;
const ALL: Filter = Filter::new();

/// Rewindable discs at each whole `x` from 0, spawned in a scattered order, and their ids from left to right.
fn row() -> (World<'static>, Vec<BodyId>) {
    let capacity = Capacity::bodies(COUNT as u32).history(COUNT as u32, 4);
    let (mut world, mut ids) = (World::new(capacity, Settings::new()).unwrap(), vec![BodyId::default(); COUNT as _]);
    for x in (0..COUNT).map(|nth| nth * 7 % COUNT) {
        let body = Body::kinematic().at(Vec2::X * x).velocity(vec2!(0, 120)).rewindable();
        ids[x as usize] = world.spawn(body, Shape::circle(fx!(0.25))).unwrap();
    }
    (world, ids)
}

fn bodies(hits: Vec<Hit>) -> Vec<BodyId> {
    hits.iter().map(|hit| hit.target.body).collect()
}

fn indices(parties: Vec<Party>) -> Vec<u32> {
    parties.iter().map(|party| party.shape.index()).collect()
}

#[test]
fn a_cast_returns_every_hit_nearest_first() {
    let ((world, ids), from, travel) = (row(), vec2!(-5, 0), Vec2::X * (COUNT + 10));
    assert_eq!(bodies(world.cast_ray_vec(from, travel, ALL)), ids);
    assert_eq!(bodies(world.cast_shape_vec(Shape::circle(fx!(1)), from, travel, ALL).unwrap()), ids);
}

#[test]
fn a_past_cast_returns_every_hit_nearest_first() {
    let ((mut world, ids), from, travel) = (row(), vec2!(-5, 2), Vec2::X * (COUNT + 10));
    (0..3).for_each(|_| world.step());
    assert_eq!(world.cast_ray_vec(from, travel, ALL), []);
    let past = world.past(1, Fx::ZERO).unwrap();
    assert_eq!(bodies(past.cast_ray_vec(from, travel, ALL)), ids);
    assert_eq!(bodies(past.cast_shape_vec(Shape::circle(fx!(1)), from, travel, ALL).unwrap()), ids);
}

#[test]
fn an_overlap_returns_every_shape_in_order_of_index() {
    let ((world, _), every) = (row(), Vec::from_iter(0..COUNT as u32));
    assert_eq!(indices(world.overlap_box_vec(vec2!(-1, -1), Vec2::X * COUNT, ALL)), every);
    let bar = Shape::rect(Fx::from_int(COUNT / 2), fx!(1));
    assert_eq!(indices(world.overlap_shape_vec(bar, Vec2::X * (COUNT / 2), ALL).unwrap()), every);

    let mut heap = World::new(Capacity::bodies(COUNT as u32), Settings::new()).unwrap();
    for nth in 0..COUNT {
        let place = Vec2::X * Fx::from_ratio(nth * 7 % COUNT, COUNT);
        heap.spawn(Body::fixed().at(place), Shape::circle(fx!(2))).unwrap();
    }
    assert_eq!(indices(heap.overlap_point_vec(Vec2::ZERO, ALL)), every);
}
