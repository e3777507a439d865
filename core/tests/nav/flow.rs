//! Flow fields against Dijkstra's search, and smoothed paths against the walls.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use tickback::{Body, Rng, Shape, Snapshot, Vec2, World, fx};

use crate::maps::*;

/// For a unit that covers `size` x `size` cells from each cell up, the cost to `goal`.
fn dijkstra(map: &Map, size: i32, diagonals: bool, goal: (i32, i32)) -> Vec<Option<f64>> {
    let entry = |x: i32, y: i32| block_cost(map, size, (x, y));
    let (mut costs, mut queue) = (vec![None; map.costs.len()], BinaryHeap::from([Reverse((0, goal))]));
    while let Some(Reverse((bits, (x, y)))) = queue.pop() {
        let (known, cost) = (&mut costs[(y * map.width + x) as usize], f64::from_bits(bits));
        if known.is_none() {
            *known = Some(cost);
            for (dx, dy) in (0..9).map(|way| (way % 3 - 1, way / 3 - 1)) {
                let is_open = [(dx, dy), (dx, 0), (0, dy)].iter().all(|(dx, dy)| entry(x + dx, y + dy) != 0);
                if is_open && (diagonals || dx * dy == 0) {
                    let cost = cost + f64::from(dx).hypot(dy.into()) * f64::from(entry(x, y));
                    queue.push(Reverse((cost.to_bits(), (x + dx, y + dy))));
                }
            }
        }
    }
    costs
}

fn block_cost(map: &Map, size: i32, (x, y): (i32, i32)) -> u8 {
    let costs = (0..size * size).map(|index| map.cost(x + index % size, y + index / size));
    if costs.clone().any(|cost| cost == 0) { 0 } else { costs.max().unwrap() }
}

fn middle(size: i32, (x, y): (i32, i32)) -> Vec2 {
    point(f64::from(2 * x + size) / 2.0, f64::from(2 * y + size) / 2.0)
}

#[test]
fn fields_agree_with_dijkstra_however_far_they_had_got_when_the_costs_changed() {
    let mut compared = 0;
    for seed in 0..120 {
        let rng = &mut Rng::new(seed);
        let mut map = Map::seeded(rng, if seed % 8 == 0 { 150 } else { 30 });
        let (size, diagonals, goal) = (1 + below(rng, 5) / 2, seed % 5 != 0, map.seeded_cell(rng));
        let mut world = map.world();
        world.set_grid(if diagonals { map.grid() } else { map.grid().without_diagonals() }).unwrap();
        let mut saved = (Snapshot::new(world.capacity()).unwrap(), map.clone());
        world.save(&mut saved.0).unwrap();
        for round in 0..8 {
            if round == 5 {
                world.restore(&saved.0).unwrap();
                map = saved.1.clone();
            } else {
                (0..=below(rng, 3)).for_each(|_| map.edit(rng, &mut world));
            }
            let is_open = block_cost(&map, size, goal) != 0;
            let expected = if is_open { dijkstra(&map, size, diagonals, goal) } else { Vec::new() };
            // Asking about a few cells leaves the search unfinished.
            let cells: Vec<_> = match round % 4 {
                3 => map.cells().collect(),
                _ => (0..2).map(|_| map.seeded_cell(rng)).collect(),
            };
            for from in cells.into_iter().filter(|&from| block_cost(&map, size, from) != 0) {
                let ask =
                    |world: &mut World| world.flow(middle(size, from), middle(size, goal), fx!(0.5) * size).unwrap();
                let flow = ask(&mut world);
                if round % 4 != 3 {
                    let mut fresh = map.world();
                    fresh.load_bytes(&world.to_bytes()).unwrap();
                    assert_eq!(flow, ask(&mut fresh), "seed {seed}: the cache changed an answer");
                }
                if is_open {
                    let (cost, expected) =
                        (flow.map(|flow| float(flow.cost)), expected[(from.1 * map.width + from.0) as usize]);
                    let is_close = cost.zip(expected).is_some_and(|(cost, best)| (cost - best).abs() <= best * 0.00011);
                    assert!(
                        is_close || cost == expected,
                        "seed {seed}, round {round}, {from:?}: {cost:?} vs {expected:?}"
                    );
                    compared += usize::from(expected.is_some());
                }
            }
        }
    }
    assert!(compared > 20_000, "{compared}");
}

/// How far a point is from the nearest wall cell within three cells.
fn clearance(map: &Map, x: f64, y: f64) -> f64 {
    let near = (0..49).map(|index| (x as i32 + index % 7 - 3, y as i32 + index / 7 - 3));
    let gap = |part: f64, cell: i32| ((part - f64::from(cell) - 0.5).abs() - 0.5).max(0.0);
    near.filter(|&(x, y)| map.cost(x, y) == 0).map(|cell| gap(x, cell.0).hypot(gap(y, cell.1))).fold(3.0, f64::min)
}

#[test]
fn a_smoothed_path_keeps_its_radius_from_walls_and_is_no_longer_than_the_cells_own() {
    let mut found = 0;
    for seed in 0..300 {
        let rng = &mut Rng::new(seed);
        let mut map = Map::seeded(rng, 40);
        map.costs.iter_mut().for_each(|cost| *cost = (*cost).min(1));
        let (size, from, goal) = (1 + below(rng, 2), map.seeded_cell(rng), map.seeded_cell(rng));
        if block_cost(&map, size, from).min(block_cost(&map, size, goal)) == 0 {
            continue;
        }
        let (radius, mut world) = (f64::from(size) / 2.0 - f64::from(below(rng, 3)) / 8.0, map.world());
        let path = world.smooth_path(middle(size, from), middle(size, goal), fixed(radius)).unwrap();
        let best = dijkstra(&map, size, true, goal)[(from.1 * map.width + from.0) as usize];
        assert_eq!(path.is_some(), best.is_some(), "seed {seed}");
        let Some(path) = path else { continue };
        assert_eq!(path.last(), Some(&middle(size, goal)), "seed {seed}");
        let (mut at, mut length) = (middle(size, from), 0.0);
        for &corner in path {
            for on_the_way in (0..=100).map(|percent| at.lerp(corner, fx!(0.01) * percent)) {
                let room = clearance(&map, float(on_the_way.x), float(on_the_way.y));
                assert!(room >= radius - 0.001, "seed {seed}: {room} at {on_the_way:?}");
            }
            (at, length) = (corner, length + float(at.distance(corner)));
        }
        assert!(length <= best.unwrap() + 0.001, "seed {seed}");
        found += 1;
    }
    assert!(found > 100, "{found}");
}

#[test]
fn a_path_is_one_leg_over_open_ground_and_goes_round_a_marsh() {
    let mut map = Map::open(60, 30);
    let (from, goal) = (point(1.2, 3.4), point(57.3, 20.1));
    assert_eq!(map.world().smooth_path(from, goal, fx!(0.3)).unwrap(), Some(&[goal][..]));

    map.fill((25, 0), (35, 24), 9);
    let mut world = map.world();
    let path = world.smooth_path(from, goal, fx!(0.3)).unwrap().unwrap();
    assert!(path.len() <= 4 && path.iter().any(|corner| corner.y > fx!(25)), "{path:?}");
}

#[test]
fn a_gap_takes_a_unit_as_wide_as_itself_until_a_building_narrows_it() {
    let mut map = Map::open(21, 20);
    map.fill((10, 0), (10, 8), 0);
    map.fill((10, 12), (10, 19), 0);
    let mut world = map.world();
    let fits = |world: &mut World, radius| world.flow(point(3, 3), point(18, 3), radius).unwrap().is_some();
    assert!(fits(&mut world, fx!(1.5)) && !fits(&mut world, fx!(1.51)));

    let building = world.spawn(Body::fixed().at(point(10.5, 10)), Shape::rect(fx!(0.5), fx!(1))).unwrap();
    world.set_costs_under(building, 0).unwrap();
    map.fill((10, 9), (10, 10), 0);
    assert_eq!(world.grid(), Some(map.grid()));
    assert!(fits(&mut world, fx!(0.5)) && !fits(&mut world, fx!(0.51)));
    world.set_costs_under(building, 1).unwrap();
    assert!(fits(&mut world, fx!(1.5)));
}

#[test]
fn a_goal_in_a_wall_or_off_the_grid_stands_for_the_nearest_open_ground() {
    let mut map = Map::open(20, 9);
    map.fill((8, 2), (12, 6), 0);
    let mut world = map.world();
    let mut end = |from, goal| *world.smooth_path(from, goal, fx!(0.3)).unwrap().unwrap().last().unwrap();
    assert_eq!(end(point(1.5, 4.5), point(10.5, 4.5)), point(7.5, 4.5));
    assert_eq!(end(point(18.5, 4.5), point(10.5, 4.5)), point(13.5, 4.5));
    assert_eq!(end(point(1.5, 0.5), point(500, 0.5)), point(19.5, 0.5));
}
