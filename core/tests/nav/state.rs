//! The grid, the units and their sight are state, and the caches are not.

use tickback::{Body, Capacity, Cell, Grid, Rng, SIMULATION_REVISION, Settings, Shape, Snapshot, Unit, World, fx};

use crate::maps::*;

/// Gives orders and changes costs, by the step's number alone.
fn play(world: &mut World, map: &Map) {
    let rng = &mut Rng::new(world.steps());
    if world.steps().is_multiple_of(20) {
        let (goal, team) = (map.grid().center(cell(map.seeded_cell(rng))), below(rng, 2) as u8);
        let units =
            world.bodies().map(|body| body.id()).filter(|&id| world.unit(id).is_some_and(|it| it.unit.team == team));
        units.collect::<Vec<_>>().into_iter().for_each(|unit| world.send_unit(unit, goal).unwrap());
    }
    if below(rng, 6) == 0 {
        map.clone().edit(rng, world);
    }
    world.step();
}

fn battle(map: &Map) -> World<'static> {
    let mut world = map.solid_world();
    troop(&mut world, point(10, 10), 5, 20, Unit::new(fx!(0.3)).sight(fx!(6)).speed(fx!(9)));
    troop(&mut world, point(18, 12), 3, 6, Unit::new(fx!(0.7)).sight(fx!(9)).team(1));
    world
}

#[test]
fn a_world_that_rolls_back_or_starts_cold_from_bytes_gives_the_checksums_of_one_that_never_stopped() {
    let map = Map::open(200, 130);
    let (mut straight, mut rolling) = (battle(&map), battle(&map));
    let mut saved = Snapshot::new(rolling.capacity()).unwrap();
    for step in 0..150 {
        let mut cold = World::new(Capacity::new(), Settings::new()).unwrap();
        rolling.save(&mut saved).unwrap();
        if step % 2 == 0 { cold.load_bytes(&saved.to_bytes().unwrap()) } else { cold.restore(&saved) }.unwrap();
        // A future that does not come about, in which the caches learn other things.
        rolling.set_costs(Cell::new(12, 0), Cell::new(13, step / 2), 0).unwrap();
        (0..5).for_each(|_| play(&mut rolling, &map));
        rolling.restore(&saved).unwrap();
        let checksums = [&mut straight, &mut rolling, &mut cold].map(|world| {
            play(world, &map);
            world.checksum()
        });
        assert_eq!(checksums, [checksums[0]; 3], "step {step}");
    }
    assert_eq!(straight.to_bytes(), rolling.to_bytes());
}

#[test]
fn a_restore_takes_away_a_grid_and_brings_it_back() {
    let mut world = World::new(Capacity::new(), Settings::new()).unwrap();
    let [mut without, mut with] = [(); 2].map(|()| Snapshot::new(Capacity::new()).unwrap());
    world.save(&mut without).unwrap();
    battle(&Map::open(30, 30)).save(&mut with).unwrap();
    for _ in 0..2 {
        world.restore(&with).unwrap();
        assert_eq!((world.checksum(), world.grid().map(|grid| grid.width())), (with.checksum(), Some(30)));
        world.step();
        world.restore(&without).unwrap();
        assert_eq!((world.checksum(), world.grid()), (without.checksum(), None));
        world.validate();
    }
}

#[test]
fn a_mistake_is_refused_with_its_cause_and_changes_nothing() {
    let mut world = World::new(Capacity::new(), Settings::new()).unwrap();
    let [tower, stone] = [Body::fixed(), Body::dynamic()].map(|body| world.spawn(body, Shape::circle(fx!(1))).unwrap());
    let unit = Unit::new(fx!(1));
    assert!(world.set_unit(tower, unit).unwrap_err().to_string().contains("set_grid"));
    world.set_grid(Map::open(9, 9).grid()).unwrap();
    world.set_unit(tower, unit.sight(fx!(20))).unwrap();
    let (before, fine) = (world.checksum(), Grid::new(1, &[1]).unwrap().placed(point(0, 0), fx!(0.25)).unwrap());
    let refusals = [
        (world.set_unit(stone, Unit::new(fx!(8.1))), "16 cells"),
        (world.set_unit(stone, unit.sight(fx!(64))), "63 cells"),
        (world.set_unit(stone, unit.team(16)), "team 16"),
        (world.set_unit(stone, unit.speed(fx!(200))), "not pixels"),
        (world.send_unit(stone, point(1, 1)), "set_unit"),
        (world.send_unit(tower, point(1, 1)), "dynamic"),
        (world.set_costs(Cell::new(0, 0), Cell::new(3, 9), 0), "row 9"),
        (world.set_grid(fine), "63 cells"),
    ];
    for (result, cause) in refusals {
        assert!(result.unwrap_err().to_string().contains(cause), "{result:?}");
    }
    assert_eq!(world.checksum(), before);
}

/// The golden scenes have no allocator, so `tests/cross/run` also runs this on the CPUs that have one.
#[test]
fn a_battle_gives_the_same_bits_on_every_cpu() {
    let map = Map::seeded(&mut Rng::new(3), 60);
    let mut world = battle(&map);
    (0..200).for_each(|_| play(&mut world, &map));
    let bytes = world.to_bytes().into_iter().fold(0_u64, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
    assert_eq!((SIMULATION_REVISION, world.checksum(), bytes), (2, 0xb3b2_fb27_9db5_2529, 0x4b09_83ad_595c_96f2));
}
