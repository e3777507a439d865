//! The trees against a plain list of boxes.

use alloc::vec::Vec;

use proptest::prelude::*;

use super::*;
use crate::geometry::Bounds;
use crate::{Fx, Rng, Vec2, property};

const SHAPES: u32 = 300;

type Listed = Option<(Tree, CoarseBounds, Label)>;

/// Parts within ±2^`bits` raw.
fn vector(rng: &mut Rng, bits: u32) -> Vec2 {
    let mut part = || Fx::from_bits(rng.next_u64() as i64 >> (63 - bits));
    Vec2::new(part(), part())
}

fn around(rng: &mut Rng, center: Vec2, bits: u32) -> Bounds {
    Bounds::point(center).union(Bounds::point(center + vector(rng, bits)))
}

fn to_bounds(coarse: CoarseBounds) -> Bounds {
    let [x0, y0, x1, y1] = coarse.0.map(|edge| i64::from(edge) << coarse::COARSE_SHIFT);
    Bounds { min: Vec2::raw(x0, y0), max: Vec2::raw(-x1, -y1) }
}

fn change(trees: &mut DynamicTrees<'_>, listed: &mut Listed, shape: u32, rng: &mut Rng, bits: u32, removals: u64) {
    let label = Label::new(1 << (rng.next_u64() % 8), 1 << (rng.next_u64() % 3 * 15), shape / 40);
    let anywhere = vector(rng, bits);
    let choice = rng.next_u64() % 10;
    match listed {
        None if choice < removals => {}
        None => {
            let tree = if shape.is_multiple_of(3) { Tree::Level } else { Tree::Moving };
            let bounds = CoarseBounds::around(&around(rng, anywhere, bits - 4));
            trees.insert(tree, shape, bounds, label);
            *listed = Some((tree, bounds, label));
        }
        Some((tree, ..)) if choice < removals => {
            trees.remove(*tree, shape);
            *listed = None;
        }
        Some((.., own)) if choice == 9 => {
            trees.relabel(shape, label);
            *own = label;
        }
        Some((tree, bounds, _)) => {
            let center = if choice == 8 { anywhere } else { to_bounds(*bounds).min };
            *bounds = CoarseBounds::around(&around(rng, center, bits - 5));
            trees.move_leaf(*tree, shape, *bounds);
        }
    }
}

fn walk(trees: &DynamicTrees<'_>, probe: &impl Probe, layers: u32, limit: Fx) -> Vec<u32> {
    let mut found = Vec::new();
    trees.nearest_first(probe, layers, limit, &mut |shape| {
        found.push(shape);
        limit
    });
    found
}

fn check_searches(trees: &DynamicTrees<'_>, list: &[Listed], rng: &mut Rng, bits: u32) {
    let all = || list.iter().zip(0..).filter_map(|(listed, shape)| listed.map(|listed| (shape, listed)));
    let (center, wanted) = (vector(rng, bits), Label::new(0x5F, 1 | 1 << 30, 2));
    let (area, mut found) = (CoarseBounds::around(&around(rng, center, bits)), Vec::new());
    let keep = |shape: u32| {
        found.push(shape);
        true
    };
    trees.query_while(Tree::Moving, area, |label| label.meets(wanted), keep);
    found.sort_unstable();
    let expected = all().filter(|(_, it)| it.0 == Tree::Moving && it.1.overlaps(area) && it.2.meets(wanted));
    assert_eq!(found, expected.map(|(shape, _)| shape).collect::<Vec<_>>());

    // Each probe is aimed so that it just reaches the corner of a box.
    for (shape, (_, bounds, label)) in all().step_by(7) {
        let Bounds { min, max } = to_bounds(bounds);
        let corner = [min, max, Vec2::new(min.x, max.y), Vec2::new(max.x, min.y)][rng.next_u64() as usize % 4];
        let (scale, stretch) = (20 + rng.next_u64() as u32 % 42, 1 << (rng.next_u64() % 31));
        let (away, own) = (vector(rng, scale), around(rng, Vec2::ZERO, 33));
        let stretch = if (away * stretch).length() < Fx::MAX { stretch } else { 1 };
        let probe = PathProbe::new(trees, &own, corner + away - own.max, -away * stretch);
        assert!(walk(trees, &probe, label.layers, Fx::ONE / stretch).contains(&shape), "a path misses a box");
        let near = walk(trees, &PointProbe::new(corner + away), label.layers, away.length());
        assert!(near.contains(&shape), "a point misses a box");
        assert!(near.iter().all(|&other| list[other as usize].is_some_and(|it| it.2.layers == label.layers)));
    }
}

proptest! {
    #![proptest_config(property::seeded(64))]

    #[test]
    fn searches_find_what_a_list_does_as_the_trees_fill_move_and_empty(seed: u64, bits in 28..53_u32, simd: bool) {
        let (mut rng, mut list) = (Rng::new(seed), [None; SHAPES as usize]);
        let mut bytes = alloc::vec![0xAB; Memory::measure(|memory| DynamicTrees::new(memory, SHAPES))];
        let mut trees = DynamicTrees::new(&mut Memory::new(&mut bytes), SHAPES).unwrap();
        trees.use_vectors(Vector::detect().filter(|_| simd));
        for removals in [0, 0, 3, 3, 7, 9, 10, 2] {
            for shape in 0..SHAPES {
                change(&mut trees, &mut list[shape as usize], shape, &mut rng, bits, removals);
            }
            let tree_of = |shape: u32| list[shape as usize].map(|listed| listed.0);
            trees.validate(|tree| (0..SHAPES).filter(|&shape| tree_of(shape) == Some(tree)).count(), tree_of);
            check_searches(&trees, &list, &mut rng, bits);
        }
    }
}

#[test]
fn a_walk_that_shrinks_its_limit_visits_few_shapes_at_any_range() {
    let (mut rng, mut trees) = (Rng::new(1), DynamicTrees::new(&mut Memory::heap(), 0).unwrap());
    let centers: Vec<_> = (0..4_000).map(|_| vector(&mut rng, 39)).collect();
    for (&center, shape) in centers.iter().zip(0..) {
        trees.grow(shape + 1);
        trees.insert(Tree::Level, shape, CoarseBounds::around(&Bounds::point(center)), Label::new(1, 1, shape));
    }
    let mut visits = 0;
    for _ in 0..100 {
        let (point, mut limit) = (vector(&mut rng, 39), Fx::MAX);
        trees.nearest_first(&PointProbe::new(point), 1, limit, &mut |shape| {
            (visits, limit) = (visits + 1, limit.min(centers[shape as usize].distance(point)));
            limit
        });
        assert_eq!(Some(limit), centers.iter().map(|center| center.distance(point)).min());
    }
    assert!(visits < 400, "{visits} visits");
}

#[test]
fn the_nodes_of_borrowed_storage_suffice_for_sorted_and_coincident_shapes() {
    const MANY: u32 = 16_384;
    // All at one point, in a row either way, and nested up to the size of the world.
    let layouts: [fn(i32) -> [i32; 4]; 4] =
        [|_| [0; 4], |i| [i << 15, 0, -i << 15, 0], |i| [-i << 15, 0, i << 15, 0], |i| [-i << 16; 4]];
    for (layout, shapes) in
        layouts.into_iter().flat_map(|layout| (1..30).chain([MANY]).map(move |shapes| (layout, shapes)))
    {
        let mut bytes = alloc::vec![0xAB; Memory::measure(|memory| DynamicTrees::new(memory, shapes))];
        let mut trees = DynamicTrees::new(&mut Memory::new(&mut bytes), shapes).unwrap();
        let tree_of = |shape: u32| if shape == 0 { Tree::Level } else { Tree::Moving };
        let check = |trees: &DynamicTrees<'_>| {
            trees.validate(|tree| (0..shapes).filter(|&it| tree_of(it) == tree).count(), |it| Some(tree_of(it)));
            assert_eq!(walk(trees, &PointProbe::new(Vec2::ZERO), 1, Fx::MAX).len(), shapes as usize);
            let mut found = 0;
            trees.query(Tree::Moving, CoarseBounds([-i32::MAX; 4]), |_| found += 1);
            assert_eq!(found, shapes - 1);
        };
        for shape in 0..shapes {
            trees.insert(tree_of(shape), shape, CoarseBounds(layout(shape as i32)), Label::new(1, 1, 0));
        }
        check(&trees);
        for shape in 0..shapes {
            trees.move_leaf(tree_of(shape), shape, CoarseBounds(layout((shapes - shape) as i32)));
        }
        check(&trees);
    }
}
