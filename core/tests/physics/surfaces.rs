//! Seams, one-way platforms and conveyors.

use tickback::{Angle, Body, BodyId, Capacity, Fx, Settings, Shape, Vec2, World, fx, vec2};

use crate::rollback::assert_every_frame_restores;
use crate::scenes::*;

fn riders() -> [Shape; 3] {
    [unit_box(), Shape::circle(fx!(0.5)), Shape::capsule(vec2!(0, -0.25), vec2!(0, 0.25), fx!(0.25))]
}

#[test]
fn nothing_snags_on_the_seams_between_tiles() {
    let tiles = [unit_box().at(vec2!(0, -0.5)), Shape::segment(vec2!(-0.5, 0), vec2!(0.5, 0))];
    for (tile, tilt) in
        tiles.into_iter().flat_map(|tile| [0, 25].map(|degrees| (tile, Angle::from_degrees(Fx::from_int(degrees)))))
    {
        // Tilted gravity is rounded to 2^-18 m/s a substep, which leaves a slight pull along the floor.
        let lean = if tilt == Angle::ZERO { 0.0 } else { 1e-5 };
        for (i, rider) in riders().into_iter().enumerate() {
            for speed in [10.0, -10.0, 1.7, -63.0] {
                let mut world = world(awake().gravity(vec2!(0, -10).rotate(tilt)));
                for x in -100..100 {
                    world
                        .spawn(Body::fixed().at((Vec2::X * x).rotate(tilt)).angle(tilt), tile.friction(Fx::ZERO))
                        .unwrap();
                }
                let body = Body::dynamic()
                    .at(at(-99.0 * f64::signum(speed) - 0.5, 0.5).rotate(tilt))
                    .angle(tilt)
                    .velocity(at(speed, 0.0).rotate(tilt));
                let id = world.spawn(if i == 2 { body.lock_rotation() } else { body }, rider).unwrap();
                for _ in 0..(198.0 * 60.0 / speed.abs()).min(1200.0) as u32 {
                    world.step();
                    let body = world.body(id).unwrap();
                    assert_near(
                        body.velocity().rotate(-tilt).x.to_f64(),
                        speed,
                        speed.abs() * 0.001 + lean * world.steps() as f64,
                    );
                    assert_near(body.position().rotate(-tilt).y.to_f64(), 0.5, 0.001);
                }
            }
        }
    }
}

#[test]
fn body_falls_freely_along_a_tiled_wall_and_stops_at_a_real_step() {
    for rider in riders() {
        let mut world = world(awake().gravity(vec2!(5, -10)));
        for y in 0..60 {
            world.spawn(fixed(1.0, -f64::from(y)), unit_box().friction(Fx::ZERO)).unwrap();
        }
        world.spawn(fixed(0.2, -50.0), unit_box()).unwrap();
        let id = world.spawn(dynamic(0.0, 0.0).lock_rotation(), rider).unwrap();
        run(&mut world, 120);
        assert_near(velocity(&world, id).1, -20.0, 0.01);
        run(&mut world, 120);
        assert_near(position(&world, id).1, -49.0, 0.002);
    }
    let mut world = grounded(awake());
    world.spawn(fixed(5.0, -0.47), unit_box()).unwrap();
    let id = world.spawn(dynamic(0.0, 0.5).velocity(vec2!(10, 0)).lock_rotation(), unit_box()).unwrap();
    run(&mut world, 60);
    assert_near(position(&world, id).0, 4.0, 0.005);
}

/// A platform 6 m wide whose top starts at y = 0.
fn platform(world: &mut World, body: Body) -> BodyId {
    world.spawn(body, Shape::rect(fx!(3), fx!(0.2)).at(vec2!(0, -0.2)).one_way()).unwrap()
}

#[test]
fn rising_one_way_platform_carries_its_rider_until_it_drops() {
    for rider in riders() {
        let mut world = world(Settings::new());
        let lift = platform(&mut world, Body::kinematic().velocity(vec2!(0, 3)));
        let id = world.spawn(dynamic(0.0, 2.0).lock_rotation(), rider).unwrap();
        run(&mut world, 60);
        for _ in 0..300 {
            world.step();
            assert_near(position(&world, id).1 - position(&world, lift).1, 0.5, 0.002);
        }
        world.body_mut(id).unwrap().drop_through();
        run(&mut world, 60);
        assert_near(velocity(&world, id).1, 3.0 - 10.0, 0.001);
    }
}

#[test]
fn one_way_platform_lets_a_jump_through_and_then_holds_it() {
    for (rider, speed) in riders().into_iter().flat_map(|rider| [7.3, 8.0, 30.0].map(|speed| (rider, speed))) {
        for x in [0.0, 2.9] {
            let mut world = world(Settings::new());
            platform(&mut world, Body::fixed());
            let id = world.spawn(dynamic(x, -2.0).velocity(at(0.0, speed)).lock_rotation(), rider).unwrap();
            let rising = (speed * 6.0) as u32;
            run(&mut world, rising);
            assert_near(velocity(&world, id).1, speed - f64::from(rising) / 6.0, 0.002);
            run(&mut world, 300);
            assert_near(position(&world, id).1, 0.5, 0.002);
        }
    }
}

#[test]
fn one_way_platform_does_not_block_from_the_side_or_lift_a_short_jump() {
    for rider in riders() {
        for (side, height) in
            [-1.0, 1.0].into_iter().flat_map(|side| [-0.8, -0.2, 0.2, 0.4].map(|height| (side, height)))
        {
            let mut world = world(weightless());
            platform(&mut world, Body::fixed());
            let id = world.spawn(dynamic(5.0 * side, height).velocity(at(-4.0 * side, 0.0)), rider).unwrap();
            assert_eq!(event_kinds(&mut world, 150), []);
            assert_eq!(velocity(&world, id), (-4.0 * side, 0.0));
        }
        let mut world = world(awake());
        platform(&mut world, Body::fixed());
        let id = world.spawn(dynamic(0.0, -2.0).velocity(vec2!(0, 6.8)), rider).unwrap();
        run(&mut world, 120);
        assert_near(velocity(&world, id).1, 6.8 - 20.0, 0.002);
    }
}

#[test]
fn tumbling_things_do_not_fall_through_unasked() {
    let mut world = world(Settings::new());
    world.spawn(fixed(0.0, -0.1), Shape::rect(fx!(400), fx!(0.1)).one_way()).unwrap();
    let ids = heap(&mut world, vec2!(0, 8), 60, 3);
    for _ in 0..400 {
        world.step();
        assert!(ids.iter().all(|&id| position(&world, id).1 > -0.05));
    }
}

#[test]
fn drop_stops_at_the_next_platform_and_restores_midway() {
    let build = || {
        let mut world = World::new(Capacity::bodies(32), Settings::new()).unwrap();
        platform(&mut world, Body::fixed());
        platform(&mut world, fixed(0.0, -1.5));
        let id = world.spawn(dynamic(0.0, 0.5), unit_box()).unwrap();
        let tick = move |world: &mut World| {
            if world.steps() == 40 {
                let mut body = world.body_mut(id).unwrap();
                body.drop_through();
                body.set_velocity(vec2!(0, -9));
            }
            world.step();
        };
        (world, id, tick)
    };
    let (mut world, id, tick) = build();
    (0..100).for_each(|_| tick(&mut world));
    assert_near(position(&world, id).1, -1.0, 0.002);
    assert_every_frame_restores(build().0, 70, tick);
}

#[test]
fn conveyor_brings_a_box_to_its_speed_at_the_rate_friction_allows() {
    let mut world = world(Settings::new());
    world.spawn(fixed(0.0, -1.0), Shape::rect(fx!(50), fx!(1)).surface_speed(fx!(3))).unwrap();
    let id = world.spawn(dynamic(0.0, 0.5), unit_box()).unwrap();
    run(&mut world, 15);
    assert_near(velocity(&world, id).0, 1.5, 0.01);
    run(&mut world, 100);
    assert_near(velocity(&world, id).0, 3.0, 0.0001);
}

#[test]
fn box_slides_over_a_crest_of_short_segments() {
    let crest: Vec<_> = (-40..=40).map(|i| f64::from(i) * 0.5).map(|x| at(x, -0.004 * x * x)).collect();
    for (lock, side) in [(true, 1.0), (true, -1.0), (false, 1.0)] {
        for speed in [3.0, 8.0, 13.0] {
            let mut world = world(awake());
            world.spawn_shapes(Body::fixed(), Shape::chain(&crest).unwrap()).unwrap();
            let body = dynamic(-8.0 * side, 0.3).velocity(at(speed * side, 0.0));
            let id =
                world.spawn(if lock { body.lock_rotation() } else { body }, unit_box().friction(Fx::ZERO)).unwrap();
            assert!((0..900).any(|_| {
                world.step();
                position(&world, id).0 * side > 8.0
            }));
            // It is back at its starting height, less what the landing took.
            assert_near(velocity(&world, id).0 * side, speed, speed * 0.05);
        }
    }
}

#[test]
fn box_leaning_on_a_ledge_is_still_held_by_the_floor_and_the_wall() {
    let mut world = grounded(awake());
    world.spawn(fixed(1.5, 0.5), unit_box().friction(Fx::ZERO)).unwrap();
    world.spawn(fixed(-1.5, 1.0), Shape::rect(fx!(0.5), fx!(1)).friction(Fx::ZERO)).unwrap();
    let plank = dynamic(0.5, 1.2).angle(Angle::from_degrees(fx!(30)));
    let plank = world.spawn(plank, Shape::rect(fx!(1.5), fx!(0.1)).friction(Fx::ZERO)).unwrap();
    run(&mut world, 300);
    let corners = [vec2!(-1.5, -0.1), vec2!(-1.5, 0.1)].map(|corner| world.body(plank).unwrap().to_world(corner));
    assert_near(corners[0].y.to_f64(), 0.0, 0.002);
    assert_near(corners[1].x.to_f64(), -1.0, 0.002);
}
