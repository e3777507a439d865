//! Crowds get where they are sent, and then keep still.

use tickback::{Body, BodyId, Progress, Rng, Settings, Shape, Unit, Vec2, World, fx};

use crate::maps::*;

const SOLDIER: Unit = Unit::new(fx!(0.25));

fn send(world: &mut World, units: &[BodyId], goal: Vec2) {
    units.iter().for_each(|&unit| world.send_unit(unit, goal).unwrap());
}

fn position(world: &World, unit: BodyId) -> Vec2 {
    world.body(unit).unwrap().position()
}

/// Steps until no unit has an order, checks that all are at rest 2 s later, and returns the seconds that the first took.
#[track_caller]
fn settle(world: &mut World, units: &[BodyId], most_seconds: u32) -> f64 {
    let (start, rate) = (world.steps(), world.tick_rate());
    let moving = |world: &World| -> Vec<_> {
        let moving = units.iter().filter(|&&unit| world.unit(unit).unwrap().progress == Progress::Moving);
        moving.map(|&unit| position(world, unit)).collect()
    };
    while !moving(world).is_empty() {
        assert!(world.steps() - start < u64::from(most_seconds * rate), "still on their way: {:?}", moving(world));
        world.step();
    }
    let seconds = (world.steps() - start) as f64 / f64::from(rate);
    (0..2 * rate).for_each(|_| world.step());
    let positions = |world: &World| units.iter().map(|&unit| position(world, unit)).collect::<Vec<_>>();
    let resting = positions(world);
    (0..rate).for_each(|_| world.step());
    assert!(positions(world) == resting, "a unit moves after all have stopped");
    world.validate();
    seconds
}

/// All have arrived, within half again the radius of the densest disc that they could form, and the half
/// metre that one may have stepped aside to let another through.
#[track_caller]
fn assert_gathered(world: &World, units: &[BodyId], goal: Vec2) {
    let area: f64 = units.iter().map(|&unit| float(world.unit(unit).unwrap().unit.radius).powi(2)).sum();
    let furthest = units.iter().map(|&unit| float(position(world, unit).distance(goal))).fold(0.0, f64::max);
    assert!(units.iter().all(|&unit| world.unit(unit).unwrap().progress == Progress::Arrived));
    assert!(furthest <= 1.5 * (area / 0.9069).sqrt() + 0.5, "{furthest} m");
}

/// A wall down the middle, with a gap of 2 m.
fn gap() -> Map {
    let mut map = Map::open(60, 30);
    map.fill((29, 0), (30, 13), 0);
    map.fill((29, 16), (30, 29), 0);
    map
}

#[test]
fn two_hundred_cross_a_gap_four_units_wide() {
    for (from, goal) in [(point(15, 15), point(45, 15)), (point(20, 8), point(40, 23.3))] {
        let mut world = gap().solid_world();
        let units = troop(&mut world, from, 10, 200, SOLDIER);
        send(&mut world, &units, goal);
        // Four abreast at full speed, the last would be there after 20 s.
        settle(&mut world, &units, 40);
        assert_gathered(&world, &units, goal);
    }
}

#[test]
fn two_groups_of_a_hundred_swap_places() {
    for (map, seconds) in [(Map::open(60, 30), 30), (gap(), 60)] {
        let (mut world, [left, right]) = (map.solid_world(), [point(15, 15), point(45, 15)]);
        let groups = [left, right].map(|middle| troop(&mut world, middle, 10, 100, SOLDIER));
        send(&mut world, &groups[0], right);
        send(&mut world, &groups[1], left);
        settle(&mut world, &groups.concat(), seconds);
        assert_gathered(&world, &groups[0], right);
        assert_gathered(&world, &groups[1], left);
    }
}

#[test]
fn two_units_head_on_pass_without_touching() {
    let mut world = Map::open(20, 10).solid_world();
    let ends = [point(3, 5), point(17, 5)];
    let [a, b] = ends.map(|end| spawn(&mut world, end, SOLDIER));
    send(&mut world, &[a], ends[1]);
    send(&mut world, &[b], ends[0]);
    for _ in 0..330 {
        world.step();
        assert!(position(&world, a).distance(position(&world, b)) > fx!(0.5));
    }
    assert!(position(&world, a).distance(ends[1]) < fx!(0.1) && position(&world, b).distance(ends[0]) < fx!(0.1));
}

#[test]
fn one_unit_takes_the_time_of_its_way_and_stops_on_its_goal_at_any_speed_and_tick_rate() {
    for (rate, speed, acceleration) in
        [(60, 3, 24), (20, 3, 24), (240, 3, 24), (30, 12, 200), (60, 8, 6), (60, 1, 1000)]
    {
        let mut world = Map::open(120, 60).solid_world();
        world.set_settings(Settings::new().tick_rate(rate)).unwrap();
        let unit =
            spawn(&mut world, point(5, 5), SOLDIER.speed(fixed(speed.into())).acceleration(fixed(acceleration.into())));
        send(&mut world, &[unit], point(101, 33));
        // 100 m at full speed, and the time that is lost in reaching it, and in slowing at a quarter of that rate.
        let best = 100.0 / f64::from(speed) + 2.5 * f64::from(speed) / f64::from(acceleration);
        let seconds = settle(&mut world, &[unit], 120);
        assert!((seconds / best - 1.0).abs() < 0.05, "{seconds} s, not {best}, at {rate} Hz");
        let miss = position(&world, unit).distance(point(101, 33));
        assert!(miss < fx!(0.1), "{miss} m off at {speed} m/s");
    }
}

#[test]
fn mixed_crowds_find_their_way_across_seeded_maps() {
    let mut crossed = 0;
    for seed in 0..12 {
        let rng = &mut Rng::new(seed);
        let mut map = Map::open(50, 40);
        for _ in 0..45 {
            let (from, to, _) = map.seeded_block(rng);
            map.fill(from, to, 0);
        }
        map.fill((0, 0), (11, 11), 1);
        map.fill((38, 28), (49, 39), 1);
        let (mut world, goal) = (map.solid_world(), point(44, 34));
        if world.flow(point(3, 9), goal, fx!(0.8)).unwrap().is_some() {
            let mut units = troop(&mut world, point(5, 3), 8, 32, Unit::new(fx!(0.4)));
            units.extend(troop(&mut world, point(5, 9), 4, 4, Unit::new(fx!(0.8)).speed(fx!(2))));
            send(&mut world, &units, goal);
            settle(&mut world, &units, 70);
            assert!(units.iter().all(|&unit| position(&world, unit).distance(goal) < fx!(6)), "seed {seed}");
            crossed += 1;
        }
    }
    assert!(crossed >= 6, "{crossed}");
}

#[test]
fn a_crowd_turns_for_another_gap_when_a_building_closes_its_own_and_gives_up_when_there_is_none() {
    let mut map = gap();
    map.fill((29, 27), (30, 28), 1);
    let mut world = map.solid_world();
    let units = troop(&mut world, point(15, 15), 5, 25, SOLDIER);
    let build = |world: &mut World, y: i32| {
        let building = world.spawn(Body::fixed().at(point(30, y)), Shape::rect(fx!(1), fx!(1))).unwrap();
        world.set_costs_under(building, 0).unwrap();
    };
    send(&mut world, &units, point(45, 15));
    (0..180).for_each(|_| world.step());
    build(&mut world, 15);
    settle(&mut world, &units, 20);
    assert_gathered(&world, &units, point(45, 15));

    build(&mut world, 28);
    send(&mut world, &units, point(15, 15));
    settle(&mut world, &units, 12);
    for unit in units {
        assert_eq!(world.unit(unit).unwrap().progress, Progress::Blocked);
        assert!((fx!(31)..fx!(35)).contains(&position(&world, unit).x));
    }
}

#[test]
fn a_crowd_comes_to_rest_at_a_goal_that_is_taken_or_cramped_even_if_the_order_is_repeated() {
    for goal in [point(15, 15), point(0.1, 0.1), point(29.5, 5), point(30, 15), point(-20, 15)] {
        let mut world = gap().solid_world();
        let mut units = troop(&mut world, point(15, 15), 10, 100, SOLDIER);
        let sent = troop(&mut world, point(8, 24), 8, 64, SOLDIER);
        units.extend(&sent);
        send(&mut world, &sent, goal);
        settle(&mut world, &units, 30);
        let repeat = |world: &mut World| {
            for _ in 0..300 {
                send(world, &sent, goal);
                world.step();
            }
            sent.iter().map(|&unit| position(world, unit)).collect::<Vec<_>>()
        };
        let places = [(); 3].map(|()| repeat(&mut world));
        assert!(places[1] == places[2], "they shake at {goal:?}");
    }
}

#[test]
fn a_unit_that_is_sent_after_a_distant_runner_on_every_step_goes_round_a_wall_and_catches_it() {
    let mut map = Map::open(200, 60);
    map.fill((20, 0), (20, 50), 0);
    let mut world = map.solid_world();
    let runner = spawn(&mut world, point(150, 5), SOLDIER.speed(fx!(2)));
    let hunter = spawn(&mut world, point(10, 5), SOLDIER.speed(fx!(10)));
    send(&mut world, &[runner], point(150, 58));
    // The way is 47 m to the wall's end and 130 m from there.
    for _ in 0..20 * 60 {
        let prey = position(&world, runner);
        send(&mut world, &[hunter], prey);
        world.step();
    }
    assert!(position(&world, hunter).distance(position(&world, runner)) < fx!(1.5));
}

#[test]
fn standing_friends_make_way_in_a_corridor_and_in_the_open() {
    for (width, radius, count) in [(2, 0.9, 1), (4, 1.9, 1), (1, 0.4, 6), (0, 0.3, 100)] {
        let mut map = Map::open(50, 30);
        if width > 0 {
            map.fill((20, 0), (27, 14), 0);
            map.fill((20, 15 + width), (27, 29), 0);
        }
        let (mut world, y) = (map.solid_world(), 15.0 + f64::from(width) / 2.0);
        troop(&mut world, point(24, y), count.min(10), count, Unit::new(fixed(radius)));
        let walker = spawn(&mut world, point(12, y), SOLDIER);
        send(&mut world, &[walker], point(38, y));
        settle(&mut world, &[walker], 40);
        assert!(position(&world, walker).distance(point(38, y)) < fx!(0.5), "in a corridor of {width}");
    }
}

#[test]
fn a_building_is_reached_on_its_near_side_and_walked_over_once_it_is_razed() {
    let (mut world, middle) = (Map::open(40, 40).solid_world(), point(20, 20));
    let building = world.spawn(Body::fixed().at(middle), Shape::rect(fx!(4), fx!(4))).unwrap();
    world.set_costs_under(building, 0).unwrap();
    let units = [3, 37].map(|x| spawn(&mut world, point(x, 20.5), SOLDIER));
    send(&mut world, &units, middle);
    settle(&mut world, &units, 6);
    for (unit, x) in units.into_iter().zip([15.5, 24.5]) {
        assert!(position(&world, unit).distance(point(x, 20.5)) < fx!(0.1));
    }
    world.set_costs_under(building, 1).unwrap();
    world.despawn(building).unwrap();
    send(&mut world, &units, middle);
    (0..4).for_each(|_| world.step());
    settle(&mut world, &units, 6);
    assert!(units.iter().all(|&unit| position(&world, unit).distance(middle) < fx!(1)));
}

#[test]
fn a_fast_unit_stops_on_its_goal_on_dear_ground() {
    let mut map = Map::open(120, 20);
    map.costs.fill(2);
    let mut world = map.solid_world();
    let unit = spawn(&mut world, point(5, 10), SOLDIER.speed(fx!(30)));
    send(&mut world, &[unit], point(90, 10));
    settle(&mut world, &[unit], 10);
    assert!(position(&world, unit).distance(point(90, 10)) < fx!(0.1));
}

#[test]
fn the_last_of_a_crowd_close_up_when_they_are_sent_again() {
    let (mut world, goal) = (Map::open(40, 20).solid_world(), point(30, 10));
    let mut units = troop(&mut world, point(8, 10), 5, 30, SOLDIER);
    send(&mut world, &units, goal);
    settle(&mut world, &units, 20);
    units.sort_by_key(|&unit| position(&world, unit).distance(goal));
    units.drain(..27).for_each(|unit| world.despawn(unit).unwrap());
    for _ in 0..240 {
        send(&mut world, &units, goal);
        world.step();
    }
    assert!(units.iter().all(|&unit| position(&world, unit).distance(goal) < fx!(1)));
}

#[test]
fn a_building_pushes_out_a_unit_that_sleeps_on_its_site() {
    let mut world = Map::open(20, 20).solid_world();
    let unit = spawn(&mut world, point(10.2, 10.1), SOLDIER);
    (0..60).for_each(|_| world.step());
    let building = world.spawn(Body::fixed().at(point(10, 10)), Shape::rect(fx!(4), fx!(4))).unwrap();
    world.set_costs_under(building, 0).unwrap();
    (0..300).for_each(|_| world.step());
    assert!(position(&world, unit).x > fx!(14.2) && world.body(unit).unwrap().is_asleep());
}
