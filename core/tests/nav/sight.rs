//! Sight against a test of every line against every wall.

use tickback::{Angle, Body, BodyId, Fx, Rng, Shape, Sight, Snapshot, Unit, World, fx};

use crate::maps::*;

/// Whether the line between two cells' centres touches a cell, by clipping it to the cell's two slabs.
fn touches(from: (i32, i32), to: (i32, i32), cell: (i32, i32)) -> bool {
    let (mut enters, mut leaves) = (0.0_f64, 1.0_f64);
    for (from, to, cell) in [(from.0, to.0, cell.0), (from.1, to.1, cell.1)] {
        let [a, b] = [-0.5, 0.5].map(|side| (f64::from(cell - from) + side) / f64::from(to - from));
        (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
    }
    enters <= leaves + 1e-9
}

fn seen_from(map: &Map, eye: (i32, i32), range: i32) -> Vec<(i32, i32)> {
    let in_range = map.cells().filter(|(x, y)| (x - eye.0).pow(2) + (y - eye.1).pow(2) <= range * range);
    let (walls, mut open): (Vec<_>, Vec<_>) = in_range.partition(|&(x, y)| map.cost(x, y) == 0 && (x, y) != eye);
    open.retain(|&cell| !walls.iter().any(|&wall| touches(eye, cell, wall)));
    let is_by_open =
        |wall: &(i32, i32)| open.iter().any(|cell| (cell.0 - wall.0).abs().max((cell.1 - wall.1).abs()) == 1);
    walls.into_iter().filter(is_by_open).chain(open.iter().copied()).collect()
}

/// Forgets what is seen now, and adds what the units see.
fn look(map: &Map, world: &World, units: &[BodyId], expected: &mut [Vec<Sight>]) {
    expected.iter_mut().flatten().for_each(|sight| *sight = Sight::Before.min(*sight));
    for (&id, unit) in units.iter().filter_map(|id| Some((id, world.unit(*id)?.unit))) {
        let Some(eye) = map.grid().cell_at(world.body(id).unwrap().position()) else { continue };
        for (x, y) in seen_from(map, (eye.x.into(), eye.y.into()), float(unit.sight) as i32) {
            expected[usize::from(unit.team)][(y * map.width + x) as usize] = Sight::Now;
        }
    }
}

#[test]
fn sight_agrees_with_brute_force_as_units_move_walls_change_and_time_goes_back() {
    let mut counts = [0; 3];
    for seed in 0..60 {
        let rng = &mut Rng::new(seed);
        let (mut map, furthest) = if seed % 20 == 0 { (Map::open(140, 70), 63) } else { (Map::seeded(rng, 36), 14) };
        let mut world = map.world();
        let unit = |rng: &mut Rng| {
            let sight = Fx::from_int(furthest - below(rng, 14));
            Unit::new(fx!(0.1)).team(below(rng, 3) as u8).sight(sight)
        };
        let place = |rng: &mut Rng, map: &Map| map.grid().center(cell(map.seeded_cell(rng)));
        let units: Vec<_> = (0..5).map(|_| spawn(&mut world, place(rng, &map), unit(rng))).collect();
        let mut expected = vec![vec![Sight::Never; map.costs.len()]; 3];
        let mut saved = (Snapshot::new(world.capacity()).unwrap(), map.clone(), expected.clone());
        for round in 0..12 {
            let id = units[below(rng, 5) as usize];
            if let Ok(position) = world.body(id).map(|body| body.position()) {
                let near = position + point(below(rng, 3) - 1, below(rng, 3) - 1);
                match below(rng, 8) {
                    0 => world.despawn(id).unwrap(),
                    1 => world.set_unit(id, unit(rng)).unwrap(),
                    2 => world.body_mut(id).unwrap().teleport(place(rng, &map), Angle::ZERO).unwrap(),
                    _ => world.body_mut(id).unwrap().teleport(near, Angle::ZERO).unwrap(),
                }
            }
            map.edit(rng, &mut world);
            world.step();
            look(&map, &world, &units, &mut expected);
            if round == 3 {
                world.save(&mut saved.0).unwrap();
                (saved.1, saved.2) = (map.clone(), expected.clone());
            } else if round == 8 {
                world.restore(&saved.0).unwrap();
                (map, expected) = (saved.1.clone(), saved.2.clone());
            }
            for (team, expected) in (0..).zip(&expected) {
                let wrong = world.sight_map(team).zip(expected).zip(map.cells()).find(|((a, b), _)| a != *b);
                assert_eq!(wrong, None, "seed {seed}, round {round}, team {team}");
                expected.iter().for_each(|&sight| counts[sight as usize] += 1);
            }
        }
    }
    assert!(counts.iter().all(|&count| count > 10_000), "{counts:?}");
}

#[test]
fn a_building_sees_past_its_own_walls() {
    [fx!(0.5), fx!(1.5), fx!(2)].into_iter().for_each(see_from_building);
}

fn see_from_building(half: Fx) {
    let mut world = Map::open(20, 20).world();
    let keep = world.spawn(Body::fixed().at(point(10, 10)), Shape::rect(half, half)).unwrap();
    world.set_costs_under(keep, 0).unwrap();
    world.set_unit(keep, Unit::new(half).sight(fx!(7))).unwrap();
    world.step();
    let seen = world.sight_map(0).filter(|&sight| sight == Sight::Now).count();
    // The lattice points in a circle of radius 7.
    assert_eq!(
        (seen, world.sight(0, point(3.5, 10.5)), world.sight(1, point(10, 10))),
        (149, Sight::Now, Sight::Never)
    );
}
