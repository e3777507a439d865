//! The character mover on ground that stays still.

use proptest::prelude::{Strategy, prop, prop_assert, prop_assert_eq, proptest};
use tickback::{Angle, Body, Capacity, Character, Fx, Mover, Rng, Settings, Shape, Snapshot, Vec2, World, fx, vec2};

use crate::reference::outlines;
use crate::scenes::*;

/// A floor, and a slope that rises from the origin for 10 m to the right to a plateau.
fn hill(degrees: f64) -> World<'static> {
    let (mut world, top) = (grounded(), 10.0 * degrees.to_radians().tan());
    world.spawn(Body::fixed(), Shape::polygon(&[Vec2::ZERO, at(10.0, top), at(60.0, top), vec2!(60, 0)])).unwrap();
    world
}

#[test]
fn climbs_45_degrees_at_full_speed_and_stands_still_there() {
    for build in builds() {
        let mut hero = Hero::standing(hill(45.0), build, -2.0, 0.0);
        hero.walk(4.0, 120);
        assert_near(hero.x(), 6.0, 1e-4);
        hero.walk(0.0, 1);
        let rest = hero.position();
        hero.walk(0.0, 200);
        assert_eq!(hero.position(), rest);
        hero.walk(4.0, 120);
        assert_near(hero.y(), 10.0, 1e-3);
    }
}

#[test]
fn refuses_60_degrees_on_foot_and_by_jumping() {
    for build in builds() {
        for speed in [0.5, 4.0, 30.0] {
            let mut hero = Hero::standing(hill(60.0), build, -1.0, 0.0);
            hero.walk(speed, 120);
            assert!(hero.tick(speed).wall.is_some());
            assert_near(hero.y(), 0.0, 1e-3);
            hero.go(at(speed, 8.0));
            hero.run(speed, 70);
            assert!(hero.is_grounded());
            assert_near(hero.y(), 0.0, 0.01);
        }
    }
}

#[test]
fn keeps_to_the_ground_downhill() {
    for build in builds() {
        for speed in [2.0, 10.0, 40.0] {
            let mut hero = Hero::standing(hill(45.0), build, 12.0, 10.0);
            hero.walk(-speed, (16.0 / speed * 60.0) as u32);
            assert_near(hero.x(), -4.0, 1e-3);
            assert_near(hero.y(), 0.0, 1e-3);
        }
    }
}

#[test]
fn steps_up_to_its_step_height_and_no_higher() {
    for build in builds() {
        for (height, speed) in [0.05, 0.3, 0.32].into_iter().flat_map(|h| [0.3, 4.0, 25.0].map(|s| (h, s))) {
            let mut world = grounded();
            block(&mut world, [1.0, 0.0], [90.0, height]);
            let mut hero = Hero::standing(world, build, 0.3, 0.0);
            hero.walk(speed, 180);
            assert_near(hero.y(), if height <= 0.3 { height } else { 0.0 }, 1e-3);
            assert!(if height <= 0.3 { hero.x() > 0.29 + speed * 3.0 } else { hero.x() < 0.7 }, "{}", hero.x());
        }
    }
}

#[test]
fn walks_stairs_both_ways_and_falls_off_a_ledge() {
    for build in builds() {
        let mut world = grounded();
        for i in 1..=10 {
            block(&mut world, [0.3 * f64::from(i), 0.0], [6.0, 0.25 * f64::from(i)]);
        }
        let mut hero = Hero::standing(world, build, -1.0, 0.0);
        hero.walk(3.0, 100);
        assert_near(hero.y(), 2.5, 1e-3);
        hero.walk(-3.0, 100);
        assert_near(hero.x(), -1.0, 0.01);
        hero.walk(3.0, 140);
        hero.run(3.0, 15);
        assert!(!hero.is_grounded() && hero.y() > 1.5);
        assert_eq!((0..60).filter(|_| hero.tick(3.0).landed).count(), 1);
    }
}

#[test]
fn steps_and_steep_slopes_act_alike_when_made_of_segments_or_pieces() {
    let mut points = vec![vec2!(-9, 0)];
    points.extend((1..=6).flat_map(|i| [i - 1, i].map(|up| at(f64::from(i), 0.25 * f64::from(up)))));
    points.extend((0..40).map(|i| at(8.0 + 0.05 * f64::from(i), 1.5 + 0.1 * f64::from(i))));
    points.extend([vec2!(12, -1), vec2!(-9, -1)]);
    for (build, speed) in builds().into_iter().flat_map(|build| [1.0, 4.0, 9.0].map(|speed| (build, speed))) {
        for solid in [false, false, true] {
            points.reverse();
            let (mut world, chain) = (world(), Shape::chain(&points).unwrap().collect());
            let shapes: Vec<_> = if solid { Shape::outline(&points).unwrap().collect() } else { chain };
            world.spawn_compound(Body::fixed(), &shapes).unwrap();
            let mut hero = Hero::standing(world, build, 0.0, 0.0);
            hero.walk(speed, (7.0 / speed * 60.0).round() as u32);
            assert_near(hero.x(), 7.0, 0.06);
            hero.walk(speed, 120);
            assert_near(hero.y(), 1.5, 1e-3);
        }
    }
}

#[test]
fn does_not_step_where_its_head_has_no_room() {
    let mut world = grounded();
    block(&mut world, [1.0, 0.0], [9.0, 0.3]);
    block(&mut world, [-9.0, 1.8], [9.0, 3.0]);
    let mut hero = Hero::standing(world, builds()[0], 0.0, 0.0);
    hero.walk(4.0, 60);
    assert_near(hero.x(), 0.59, 1e-3);
    hero.go(vec2!(0, 8));
    assert!(hero.tick(0.0).ceiling.is_some());
    assert_eq!(hero.character.velocity(), Vec2::ZERO);
}

#[test]
fn tile_seams_do_not_slow_a_run_or_a_slide_down_a_wall() {
    for build in builds() {
        let mut world = world();
        for i in (0..100).map(f64::from) {
            block(&mut world, [i, -1.0], [i + 1.0, 0.0]);
            block(&mut world, [-1.0, i], [0.0, i + 1.0]);
        }
        let mut hero = Hero::new(world, build, 0.5, 95.0);
        hero.mover = Mover::new().step_height(Fx::ZERO);
        hero.run(-3.0, 120);
        // g t^2 / 2, by Euler steps.
        assert_near(hero.y() + 0.01, 95.0 - 20.0 * 120.0 * 121.0 / 2.0 / 3600.0, 1e-4);
        hero.run(-3.0, 120);
        let start = hero.position();
        for speed in [10.0, -10.0] {
            for _ in 0..540 {
                assert_eq!(hero.tick(speed).wall.filter(|_| hero.x() > 0.5), None);
                assert_eq!(hero.position().y, start.y);
            }
            assert_near(hero.x() - start.x.to_f64(), if speed > 0.0 { 90.0 } else { 0.0 }, 1e-3);
        }
    }
}

#[test]
fn does_not_stick_in_a_corner() {
    for build in builds() {
        for roof in [vec2!(3, 9), vec2!(-6, 5), vec2!(-20, 4)] {
            let mut world = grounded();
            world.spawn(Body::fixed(), Shape::segment(vec2!(3, 0), roof)).unwrap();
            let mut hero = Hero::standing(world, build, -10.0, 0.0);
            hero.walk(8.0, 150);
            let stuck = hero.position();
            hero.walk(8.0, 30);
            assert!(hero.position().distance(stuck) < fx!(0.00001));
            hero.walk(-6.0, 10);
            assert_near(hero.x(), stuck.x.to_f64() - 1.0, 1e-4);
        }
    }
}

#[test]
fn stands_in_a_steep_notch_and_jumps_out() {
    for build in builds() {
        let (mut world, notch) = (world(), [vec2!(-2, 6), vec2!(0, 0), vec2!(3, 6)]);
        world.spawn_shapes(Body::fixed(), Shape::chain(&notch).unwrap()).unwrap();
        let mut hero = Hero::new(world, build, 1.0, 5.0);
        hero.run(0.0, 90);
        hero.walk(0.0, 30);
        let bottom = hero.y();
        hero.go(vec2!(0, 6));
        assert_near(hero.y(), bottom + 0.1, 1e-6);
    }
}

#[test]
fn from_above_it_slides_along_every_wall_and_stops_in_a_corner() {
    let mut world = grounded();
    block(&mut world, [5.0, 0.0], [6.0, 9.0]);
    let mut hero = Hero::new(world, Shape::circle(fx!(0.5)), 0.0, 1.0);
    hero.mover = Mover::new().top_down();
    (0..60).for_each(|_| _ = hero.go(vec2!(3, -3)));
    assert_near(hero.x(), 3.0, 1e-6);
    assert_eq!((hero.character.velocity(), hero.is_grounded()), (vec2!(3, 0), false));
    (0..60).for_each(|_| _ = hero.go(vec2!(3, -3)));
    assert!(hero.position().distance(vec2!(4.49, 0.51)) < fx!(0.001));
}

#[test]
fn does_not_pass_a_thin_wall_at_any_speed_and_leaves_a_floor_that_it_starts_in() {
    let mut world = grounded();
    world.spawn(Body::fixed(), Shape::segment(vec2!(9, 0), vec2!(9, 50))).unwrap();
    let mut hero = Hero::new(world, builds()[1], 0.0, -0.3);
    (0..5).for_each(|_| _ = hero.go(Vec2::new(Fx::MAX, Fx::ZERO)));
    assert!(hero.position().distance(vec2!(8.59, 0.01)) < fx!(0.001), "{:?}", hero.position());
}

/// A shape, its place, and its velocity if it is one that moves.
type Obstacle = (Shape, Vec2, Vec2);

fn any_obstacles() -> impl Strategy<Value = Vec<Obstacle>> {
    let place = (-11.0..11.0, 0.0..3.0).prop_map(|(x, y)| at(x, y));
    prop::collection::vec((any_shape(), place, any_point(0.25)), 4..=24)
}

/// A walled yard of obstacles, some one-way, moving or belted if it is `lively`, with a hero above them.
fn yard(obstacles: &[Obstacle], build: usize, side: i32, origin: Vec2, lively: bool) -> Hero {
    let mut world = world();
    let flip = |v: Vec2| Vec2::new(v.x * side, v.y);
    let walls = [vec2!(-12, 0), vec2!(12, 0), vec2!(12, 30), vec2!(-12, 30)].map(flip);
    world.spawn_shapes(Body::fixed().at(origin), Shape::chain_loop(&walls).unwrap()).unwrap();
    for (i, &(mut shape, place, velocity)) in (0..).zip(obstacles) {
        let mut body = Body::fixed();
        match i % 5 {
            0 if lively => shape = shape.one_way(),
            1 if lively => shape = shape.surface_speed(fx!(2)),
            2 if lively => body = Body::kinematic().velocity(flip(velocity)),
            _ => {}
        }
        let body = body.at(origin + flip(place)).angle(Angle::from_ratio(i % 3 * side, 17));
        world.spawn(body, if side < 0 { shape.mirrored() } else { shape }).unwrap();
    }
    let [x, y] = floats(origin + vec2!(0, 8));
    Hero::new(world, builds()[build], x, y)
}

/// One tick of random running, jumping and dropping, which depends on the world's step count alone.
fn play(hero: &mut Hero, side: i32) {
    let step = hero.world.steps();
    let run = Rng::new(step / 40).signed() * 12 * side;
    if step.is_multiple_of(70) {
        hero.character.drop_through();
    }
    let jumps = hero.is_grounded() && Rng::new(step).below(25) == 0;
    hero.go(Vec2::new(run, if jumps { fx!(11) } else { hero.character.velocity().y - fx!(0.33) }));
}

proptest! {
    #![proptest_config(crate::property::seeded(30))]

    #[test]
    fn mirrored_or_distant_play_gives_exactly_the_mirrored_or_distant_path(
        obstacles in any_obstacles(), build in 0..2usize,
    ) {
        let far = vec2!(-900000, 900000);
        let mut heroes = [(1, Vec2::ZERO), (-1, Vec2::ZERO), (1, far)]
            .map(|(side, at)| (yard(&obstacles, build, side, at, true), side));
        for tick in 0..600 {
            heroes.iter_mut().for_each(|(hero, side)| play(hero, *side));
            let [plain, mirrored, distant] = heroes.each_ref().map(|(hero, _)| hero.position());
            prop_assert_eq!((Vec2::new(-mirrored.x, mirrored.y), distant - far), (plain, plain), "tick {}", tick);
        }
    }
}

proptest! {
    #![proptest_config(crate::property::seeded(60))]

    #[test]
    fn random_play_never_enters_a_shape_or_hangs_in_the_air(obstacles in any_obstacles(), build in 0..2usize) {
        let (mut hero, mut hung) = (yard(&obstacles, build, 1, Vec2::ZERO, false), 0);
        for tick in 0..900 {
            let before = hero.position();
            play(&mut hero, 1);
            let mut all = outlines(&hero.world);
            let own = all.pop().unwrap().1;
            prop_assert!(all.iter().all(|(_, other)| own.distance(other) > 0.009), "tick {tick}");
            hung = if hero.is_grounded() || hero.position().distance(before) > fx!(0.001) { 0 } else { hung + 1 };
            prop_assert!(hung < 5, "tick {tick}");
        }
    }
}

#[test]
fn a_restore_from_any_tick_replays_the_same_path() {
    let rng = &mut Rng::new(3);
    let obstacle = |_| (random_shape(rng), Vec2::new(rng.signed() * 11, rng.unit() * 3), random_point(rng, 1) / 4);
    let obstacles: Vec<_> = (0..14).map(obstacle).collect();
    let [mut hero, mut straight] = [(); 2].map(|()| yard(&obstacles, 1, 1, Vec2::ZERO, true));
    let mut saved = Snapshot::new(hero.world.capacity()).unwrap();
    for _ in 0..400 {
        hero.world.save(&mut saved).unwrap();
        let text = toml::to_string(&hero.character).unwrap();
        (0..5).for_each(|_| play(&mut hero, -1));
        hero.world.restore(&saved).unwrap();
        hero.character = toml::from_str(&text).unwrap();
        play(&mut hero, 1);
        play(&mut straight, 1);
        assert_eq!((hero.character, hero.world.checksum()), (straight.character, straight.world.checksum()));
    }
}

#[test]
fn a_character_loaded_from_altered_bytes_moves_or_is_refused() {
    let (mut hero, mut rng) = (Hero::standing(hill(30.0), builds()[1], -2.0, 0.0), Rng::new(9));
    let (sound, mut moved) = (hero.character, 0);
    let extreme = [0xFE, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0x01];
    for _ in 0..3_000 {
        let mut character = sound;
        character.advance(&mut hero.world, &hero.mover, -Vec2::Y).unwrap();
        let mut bytes = postcard::to_allocvec(&character).unwrap();
        let place = rng.below(bytes.len() as u32) as usize;
        bytes.splice(place..=place, extreme[rng.below(10) as usize..].iter().copied());
        if let Ok(mut altered) = postcard::from_bytes::<Character>(&bytes) {
            moved += u32::from(altered.advance(&mut hero.world, &hero.mover, -Vec2::Y).is_ok());
        }
    }
    assert!(moved > 500, "{moved}");
}

#[test]
fn a_wrong_body_or_tuning_is_refused_by_name_and_changes_nothing() {
    let mut world = grounded();
    let disc = Shape::circle(fx!(1));
    let cases = [
        (Body::dynamic(), disc, Mover::new(), "must be kinematic"),
        (Body::kinematic(), disc.sensor(), Mover::new(), "not a sensor"),
        (Body::kinematic(), disc, Mover::new().step_height(fx!(16)), "step height 16 is outside 0..=10; lengths are"),
        (Body::kinematic(), disc, Mover::new().max_slope(Angle::QUARTER), "max slope 90 is outside 0..=80"),
    ];
    for (body, shape, mover, message) in cases {
        let mut character = Character::new(world.spawn(body, shape).unwrap());
        let before = (character, world.checksum());
        let error = character.advance(&mut world, &mover, Vec2::X).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
        assert_eq!((character, world.checksum()), before);
    }
}

/// An arc of radius 20 in links of 2.5 cm, from the lowest point at the origin up to 40 degrees on the right.
fn finely_drawn_bowl() -> World<'static> {
    let mut world = World::new(Capacity::bodies(2).shapes(600), Settings::new()).unwrap();
    let arc = (0..=560).map(|link| f64::from(link) / 800.0).map(|turn| at(20.0 * turn.sin(), 20.0 - 20.0 * turn.cos()));
    let points: Vec<_> = [vec2!(-9, 0)].into_iter().chain(arc).collect();
    world.spawn_shapes(Body::fixed(), Shape::chain(&points).unwrap()).unwrap();
    world
}

#[test]
fn keeps_its_speed_over_ground_of_many_short_links() {
    for build in builds() {
        let mut hero = Hero::standing(finely_drawn_bowl(), build, -1.0, 0.0);
        hero.walk(30.0, 20);
        assert_near(hero.x(), 9.0, 1e-3);
    }
}

#[test]
fn slides_the_whole_way_along_a_wall_of_many_short_links() {
    let slide = |ticks: i32| {
        let mut hero = Hero::new(finely_drawn_bowl(), Shape::circle(fx!(0.5)), 0.0, 0.52);
        hero.mover = Mover::new().top_down();
        let last = (0..ticks).map(|_| hero.go(Vec2::X * 240 / ticks)).last().unwrap();
        // The wall that it reports is the one beside it, not one that it has passed.
        assert_near(last.wall.unwrap().point.distance(hero.position()).to_f64(), 0.5, 0.03);
        hero.x()
    };
    // Under a push of d along x, the angle a on a circle of radius r has sin a = tanh(d / r).
    for ticks in [80, 8] {
        assert_near(slide(ticks), 19.49 * (4.0f64 / 19.49).tanh(), 0.03);
    }
}
