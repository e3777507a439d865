//! Water and wind, against Archimedes and linear drag.

use std::f64::consts::PI;

use tickback::{Angle, Body, BodyId, EventKind, Fluid, Fx, Settings, Shape, Vec2, World, fx, vec2};

use crate::scenes::*;

/// Its surface is at y = 0.
fn pool(world: &mut World, kind: Body, fluid: Fluid) -> BodyId {
    world.spawn(kind.at(vec2!(0, -20)), Shape::rect(fx!(40), fx!(20)).fluid(fluid)).unwrap()
}

#[test]
fn a_body_floats_with_the_share_of_its_area_under_that_its_density_says() {
    let plank = Shape::rect(fx!(1), fx!(0.25));
    // A segment of 120° is (2π/3 - sin 120°) / 2π of a disc, and its chord is half the radius from the centre.
    let segment = (2.0 * PI / 3.0 - 0.75_f64.sqrt()) / (2.0 * PI);
    let cases = [
        (plank, 0.5, 0.0),
        (plank, 0.2, 0.15),
        (plank, 0.9, -0.2),
        (Shape::circle(fx!(0.5)), 0.5, 0.0),
        (Shape::circle(fx!(0.5)), segment, 0.25),
        (Shape::capsule(-Vec2::X, Vec2::X, fx!(0.3)), 0.5, 0.0),
        (Shape::rounded_rect(fx!(1), fx!(0.3), fx!(0.2)), 0.5, 0.0),
    ];
    for ((shape, share, height), (rate, density)) in
        cases.into_iter().zip([(60, 1.0), (20, 1000.0), (240, 2.0)].into_iter().cycle())
    {
        let mut world = world(Settings::new().tick_rate(rate));
        pool(&mut world, Body::fixed(), Fluid::water(fx(density)));
        let start = dynamic(0.0, 1.0).angle(Angle::from_degrees(fx!(20)));
        let body = world.spawn(start, shape.density(fx(density * share))).unwrap();
        assert!(event_kinds(&mut world, 15 * rate).starts_with(&[EventKind::Enter]));
        assert_near(position(&world, body).1, height, 0.003);
        assert!(world.body(body).unwrap().is_asleep(), "{shape:?}");
        if shape != Shape::circle(fx!(0.5)) {
            assert_near(angle(&world, body).sin(), 0.0, 0.005);
        }
    }
}

#[test]
fn a_stone_sinks_at_its_terminal_speed_and_weighs_less_on_the_bottom() {
    let mut world = world(Settings::new());
    pool(&mut world, Body::fixed(), Fluid::water(fx!(2)));
    ground_at(&mut world, vec2!(0, -39));
    let stone = world.spawn(dynamic(0.0, -1.0), unit_box().density(fx!(3))).unwrap();
    let diver = world.spawn(dynamic(5.0, -9.0), Shape::circle(fx!(0.4)).density(fx!(2))).unwrap();
    run(&mut world, 400);
    assert_near(velocity(&world, stone).1, -(3.0 - 2.0) * 10.0 / 4.0, 0.002);
    assert_near(position(&world, diver).1, -9.0, 0.0001);
    run(&mut world, 700);
    assert_near(world.ground(stone).unwrap().unwrap().impulse.y.to_f64() * 60.0, 10.0, 0.05);
}

#[test]
fn wind_brings_a_body_to_its_speed_as_an_exponential_and_turns_with_its_region() {
    for (density, drag) in [(1.0, 1.0), (4.0, 2.0), (0.001, 1000.0)] {
        let mut world = world(weightless());
        let fan = Body::fixed().angle(Angle::from_degrees(fx!(90)));
        world.spawn(fan, Shape::circle(fx!(50)).fluid(Fluid::wind(vec2!(5, 0)).drag(fx(drag)))).unwrap();
        let leaf = world.spawn(Body::dynamic().spin(fx!(3)), unit_box().density(fx(density))).unwrap();
        let outside = world.spawn(dynamic(40.0, 40.0), unit_box()).unwrap();
        run(&mut world, 60);
        let left = f64::exp(-drag / density);
        assert_near(velocity(&world, leaf).1, 5.0 * (1.0 - left), 0.02);
        assert_near(spin(&world, leaf), 3.0 * left, 0.02);
        assert_eq!(velocity(&world, outside), (0.0, 0.0));
    }
}

#[test]
fn a_raft_bears_a_rider_and_does_not_dip_when_it_wakes() {
    let mut world = world(Settings::new());
    pool(&mut world, Body::fixed(), Fluid::water(fx!(100)));
    let raft = world.spawn(Body::dynamic().mass(fx!(10)), Shape::rect(fx!(2), fx!(0.25))).unwrap();
    world.spawn(dynamic(0.0, 0.75).mass(fx!(70)), unit_box()).unwrap();
    run(&mut world, 1_200);
    assert_near(position(&world, raft).1, 0.25 - 80.0 / 100.0 / 4.0, 0.003);
    assert!(world.body(raft).unwrap().is_asleep());
    world
        .spawn(dynamic(2.11, 0.1).velocity(vec2!(-0.1, 0)), Shape::circle(fx!(0.1)).layers(1, 1).density(fx!(0.1)))
        .unwrap();
    world.step();
    assert!(!world.body(raft).unwrap().is_asleep());
    assert_near(velocity(&world, raft).1, 0.0, 0.005);
}

#[test]
fn sleepers_follow_water_that_rises_moves_or_goes() {
    type Change = fn(&mut World, BodyId);
    let changes: [(Change, f64); 4] = [
        (|world, water| world.body_mut(water).unwrap().set_velocity(vec2!(0, 0.25)), 2.0),
        (|world, water| world.body_mut(water).unwrap().teleport(vec2!(0, -23), Angle::ZERO).unwrap(), -3.0),
        (|world, water| world.body_mut(water).unwrap().set_enabled(false), -4.75),
        (|world, water| world.despawn(water).unwrap(), -4.75),
    ];
    for (change, height) in changes {
        let mut world = world(Settings::new());
        ground_at(&mut world, vec2!(0, -5));
        let water = pool(&mut world, Body::kinematic(), Fluid::water(fx!(2)));
        let plank = world.spawn(Body::dynamic(), Shape::rect(fx!(1), fx!(0.25))).unwrap();
        run(&mut world, 60);
        assert!(world.body(plank).unwrap().is_asleep());
        change(&mut world, water);
        run(&mut world, 480);
        assert_near(position(&world, plank).1, height, 0.01);
    }
}

#[test]
fn tiles_of_water_act_as_one_pool_and_a_very_light_body_comes_to_rest_on_them() {
    for (density, rate, height) in [(500.0, 60, 0.0), (1.0, 60, 0.25), (1.0, 20, 0.25)] {
        let mut world = world(Settings::new().tick_rate(rate));
        for (x, y) in (-9..10).flat_map(|x| (0..3).map(move |y| (f64::from(x), -0.5 - f64::from(y)))) {
            world.spawn(fixed(x, y), unit_box().fluid(Fluid::water(fx!(1_000)))).unwrap();
        }
        let start = dynamic(0.3, 0.6).angle(Angle::from_degrees(Fx::ONE * 5));
        let plank = world.spawn(start, Shape::rect(fx!(1), fx!(0.25)).density(fx(density))).unwrap();
        run(&mut world, 12 * rate);
        assert_near(position(&world, plank).1, height, if rate == 20 { 0.03 } else { 0.004 });
        assert!(world.body(plank).unwrap().is_asleep());
    }
}

#[test]
fn a_body_that_reaches_far_for_its_inertia_floats_all_the_same() {
    let (ball, plank) = (Shape::circle(fx!(0.5)), Shape::rect(fx!(2), fx!(0.25)));
    let mast = Shape::segment(Vec2::ZERO, vec2!(0, 5));
    let cases = [
        (Body::dynamic(), vec![ball, Shape::circle(fx!(5)).sensor()]),
        (Body::dynamic(), vec![ball, mast]),
        (Body::dynamic().gyration_radius(fx!(0.2)), vec![plank]),
    ];
    for (body, shapes) in cases {
        let mut world = world(Settings::new().tick_rate(30));
        pool(&mut world, Body::fixed(), Fluid::water(fx!(2)));
        let body = world.spawn_compound(body.at(vec2!(0, -1)).spin(fx!(0.1)), &shapes).unwrap();
        run(&mut world, 600);
        assert_near(position(&world, body).1, 0.0, 0.003);
    }
}

#[test]
fn the_surface_of_a_large_round_pool_is_where_its_rim_is() {
    let (mut world, up) = (world(Settings::new()), Angle::from_degrees(fx!(97.5)).direction());
    world.set_gravity(up * -10).unwrap();
    world.spawn(Body::fixed(), Shape::circle(fx!(1_000)).fluid(Fluid::water(fx!(2)))).unwrap();
    let ball = world.spawn(Body::dynamic().at(up * fx!(1_000.3)), Shape::circle(fx!(0.5))).unwrap();
    run(&mut world, 400);
    assert_near(world.body(ball).unwrap().position().length().to_f64(), 1_000.0, 0.003);
}

#[test]
fn a_breeze_that_moves_a_body_slowly_keeps_it_awake() {
    let mut world = grounded(Settings::new());
    world.spawn(Body::fixed(), Shape::rect(fx!(40), fx!(9)).fluid(Fluid::wind(vec2!(5, 0)))).unwrap();
    let sledge = world.spawn(dynamic(0.0, 0.5).mass(fx!(70)), unit_box().friction(Fx::ZERO)).unwrap();
    let stuck = world.spawn(dynamic(-9.0, 0.5).mass(fx!(70)), unit_box()).unwrap();
    run(&mut world, 180);
    assert_near(velocity(&world, sledge).0, 5.0 * (1.0 - f64::exp(-3.0 / 70.0)), 0.003);
    assert!(world.body(stuck).unwrap().is_asleep());
}
