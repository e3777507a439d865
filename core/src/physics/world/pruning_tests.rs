//! Casts and `nearest` against the same exact tests run on every shape, so that a hit lost to pruning shows.

use alloc::vec::Vec;

use proptest::prelude::*;

use crate::geometry::Convex;
use crate::physics::query::cast::Castable;
use crate::physics::query::unpruned::Unpruned;
use crate::{Body, Capacity, Filter, Fx, Hit, Rng, Settings, Shape, Vec2, World, fx, property};

const SHAPES: u32 = 60;

/// Parts within ±2^`bits` raw. One in five is zero, so that many paths run along an axis.
fn vector(rng: &mut Rng, bits: u32) -> Vec2 {
    let mut part = || Fx::from_bits(if rng.below(5) == 0 { 0 } else { rng.next_u64() as i64 >> (63 - bits) });
    Vec2::new(part(), part())
}

/// From 2 cm to 2^`bits` raw in size.
fn any_shape(rng: &mut Rng, bits: u32) -> Shape {
    let bits = bits - rng.below(4);
    let [x, y] = [(); 2].map(|()| fx!(0.02) + vector(rng, bits).x.abs());
    let shape = match rng.below(5) {
        0 => Shape::circle(x),
        1 => Shape::capsule(Vec2::X * x, Vec2::Y * y, y),
        2 => Shape::segment(Vec2::X * x, Vec2::Y * y),
        3 => Shape::rect(x, y),
        _ => Shape::polygon(&[Vec2::ZERO, Vec2::X * x, Vec2::Y * x]),
    };
    if rng.below(2) == 0 { shape } else { shape.rotated(rng.angle()) }
}

/// Shapes of about 2^`bits` raw, in the middle of the world or in a corner, and the place that they lie around.
fn any_world(rng: &mut Rng, bits: u32) -> (World<'static>, Vec2) {
    let mut world = World::new(Capacity::bodies(SHAPES), Settings::new()).unwrap();
    world.use_simd(rng.below(2) == 0);
    let [position, offset] = [(); 2].map(|()| Vec2::new(fx!(690_000), fx!(-690_000)) * (rng.below(3) as i32 - 1));
    for _ in 0..SHAPES {
        let shape = any_shape(rng, bits).at(offset).layers(1 << rng.below(2), 0);
        world.spawn(Body::fixed().at(position + vector(rng, bits + 2)), shape).unwrap();
    }
    (world, position + offset)
}

proptest! {
    #![proptest_config(property::seeded(200))]

    #[test]
    fn pruning_loses_no_hit_at_any_scale(seed: u64, bits in 27..43_u32) {
        let rng = &mut Rng::new(seed);
        let (world, middle) = any_world(rng, bits);
        let (scene, mut hits) = (world.scene(), 0);
        let unpruned = Unpruned { scene, shapes: SHAPES };
        for _ in 0..100 {
            let filter = Filter::new().mask(1 + rng.below(3));
            let offset = if rng.below(8) == 0 { vector(rng, 51) } else { Vec2::ZERO };
            let outline = any_shape(rng, bits).at(offset).to_convex().unwrap();
            let (mover, offset) = if rng.below(2) == 0 { (Convex::POINT, Vec2::ZERO) } else { (outline, offset) };
            let far = if rng.below(2) == 0 { bits + 2 } else { 20 + rng.below(44) };
            let (away, stretch) = (vector(rng, far), 1 << rng.below(31));
            let (mut origin, mut travel) = (middle + vector(rng, bits + 1) + away - offset, -away * stretch);
            // The second cast ends at the first one's hit, and the third starts there.
            for round in 0..3 {
                let all: Vec<Hit> = unpruned.cast_all(&mover, origin, travel, filter);
                assert_eq!(scene.cast_all::<Vec<Hit>>(&mover, origin, travel, filter), all);
                assert_eq!(scene.cast_nearest(&mover, origin, travel, filter).as_ref(), all.first());
                let Some(hit) = all.first() else { break };
                (origin, travel) = match round {
                    0 => (origin, travel * (hit.fraction + Fx::EPSILON)),
                    _ => (origin + travel * hit.fraction, vector(rng, far)),
                };
                hits += 1;
            }

            let (point, range) = (middle + away, if rng.below(2) == 0 { Fx::MAX } else { away.length() });
            let expected = unpruned.nearest(point, range, filter);
            assert_eq!(scene.nearest(point, range, filter).map(|hit| (hit.distance, hit.target)), expected);
        }
        assert!(hits > 50, "only {hits} casts hit");
    }
}
