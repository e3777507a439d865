//! A body's contacts, its ground and the force that crushes it, against statics.

use tickback::{Angle, Body, BodyId, EventKind, Fx, Joint, Settings, Shape, Vec2, World, fx, vec2};

use crate::scenes::*;

/// The force of all its contacts on a body.
fn support(world: &World, body: BodyId) -> (f64, f64) {
    let sum = world.contacts_vec(body).unwrap().iter().fold(Vec2::ZERO, |sum, contact| sum + contact.impulse);
    (sum.x.to_f64() * f64::from(world.tick_rate()), sum.y.to_f64() * f64::from(world.tick_rate()))
}

#[test]
fn a_resting_boxs_impulses_sum_to_its_weight_awake_or_asleep_at_any_rate() {
    for (settings, mass) in [(awake(), 3.0), (Settings::new(), 500.0), (awake().tick_rate(25).min_substeps(16), 0.01)] {
        let mut world = world(settings);
        let floor = ground_at(&mut world, Vec2::ZERO);
        let body = world.spawn(dynamic(2.0, 0.5).mass(fx(mass)), unit_box()).unwrap();
        run(&mut world, 90);
        assert_eq!(world.body(body).unwrap().is_asleep(), settings == Settings::new());
        assert_near(support(&world, body).1, mass * 10.0, mass * 0.01);
        assert_near(support(&world, floor).1, mass * -10.0, mass * 0.01);

        let [contact] = world.contacts_vec(body).unwrap()[..] else { panic!("it has one contact") };
        assert_eq!((contact.own.body, contact.other.body, contact.normal), (body, floor, Vec2::Y));
        let mut xs = Vec::new();
        for point in contact.points() {
            assert_near(point.impulse.to_f64() * f64::from(world.tick_rate()), mass * 5.0, mass * 0.01);
            assert_near(point.position.y.to_f64(), 0.0, 0.002);
            assert_near(point.separation.to_f64(), 0.0, 0.002);
            xs.push((point.position.x * 100).round_to_int());
        }
        xs.sort();
        assert_eq!(xs, [150, 250]);
    }
}

#[test]
fn friction_holds_a_box_on_a_slope_which_is_ground_up_to_fifty_degrees() {
    for (degrees, is_ground) in [(30, true), (-49, true), (52, false)] {
        let (mut world, tilt) = (world(awake()), Angle::from_degrees(Fx::from_int(degrees)));
        world.spawn(Body::fixed().angle(tilt), Shape::rect(fx!(9), fx!(1)).friction(fx!(3))).unwrap();
        let start = Body::dynamic().at(vec2!(0, 1.1).rotate(tilt)).angle(tilt).mass(fx!(2));
        let body = world.spawn(start, Shape::rect(fx!(1), fx!(0.1)).friction(fx!(3))).unwrap();
        run(&mut world, 60);
        assert_near(support(&world, body).0, 0.0, 0.05);
        assert_near(support(&world, body).1, 20.0, 0.05);
        assert_eq!(world.ground(body).unwrap().is_some(), is_ground, "{degrees}");
        assert!(world.ground_toward(body, -Vec2::Y, Angle::from_degrees(fx!(53))).unwrap().is_some());
    }
}

#[test]
fn a_body_is_on_the_ground_until_it_jumps_and_a_wall_or_a_platform_that_it_passes_is_none() {
    let mut world = grounded(Settings::new());
    let wall = world.spawn(fixed(1.0, 5.0), Shape::rect(fx!(0.5), fx!(5)).friction(Fx::ZERO)).unwrap();
    world.spawn(fixed(0.0, 1.5), Shape::rect(fx!(0.4), fx!(0.05)).one_way()).unwrap();
    let body = world.spawn(dynamic(0.0, 0.5).lock_rotation(), unit_box()).unwrap();
    run(&mut world, 60);
    assert!(world.ground(body).unwrap().is_some());
    world.body_mut(body).unwrap().set_velocity(vec2!(0, 7));
    for _ in 0..40 {
        world.step();
        assert_eq!(world.ground(body).unwrap(), None);
        let beside = world.ground_toward(body, Vec2::X, Angle::ZERO).unwrap();
        assert_eq!(beside.map(|contact| contact.other.body), Some(wall));
    }
    run(&mut world, 40);
    assert_near(world.ground(body).unwrap().unwrap().points()[0].position.y.to_f64(), 1.55, 0.01);
}

#[test]
fn the_crush_force_is_the_weight_above_and_zero_for_a_push_from_one_side() {
    let mut world = grounded(Settings::new());
    let stack = [(0.5, 1.0), (1.5, 2.0), (2.5, 5.0)]
        .map(|(y, mass)| world.spawn(dynamic(0.0, y).mass(fx(mass)), unit_box()).unwrap());
    run(&mut world, 200);
    for (body, load) in stack.into_iter().zip([70.0, 50.0, 0.0]) {
        assert_near(world.crush_force(body).unwrap().to_f64(), load, load * 0.01);
    }
    assert_eq!(world.contacts::<1>(stack[1]).unwrap().dropped(), 1);
    world.despawn(stack[2]).unwrap();
    // Its slot is taken at once, by a body that has touched nothing yet.
    world.spawn(dynamic(0.0, 2.5), unit_box()).unwrap();
    assert_eq!(world.crush_force(stack[1]), Ok(Fx::ZERO));
}

#[test]
fn a_press_crushes_with_the_force_of_its_motor() {
    let mut world = world(weightless());
    let floor = ground_at(&mut world, Vec2::ZERO);
    let victim = world.spawn(dynamic(0.0, 0.5), unit_box()).unwrap();
    let ram = world.spawn(dynamic(0.0, 1.6), unit_box()).unwrap();
    world.add_joint(floor, ram, Joint::prismatic(vec2!(0, 1.6), Vec2::Y).motor(fx!(-1), fx!(300))).unwrap();
    run(&mut world, 90);
    assert_near(world.crush_force(victim).unwrap().to_f64(), 300.0, 3.0);
}

#[test]
fn the_impulse_of_a_blow_is_the_change_of_momentum_whenever_in_the_step_it_falls() {
    for (restitution, start) in
        [0.0, 0.5].into_iter().flat_map(|e| (0..8).map(move |i| (e, -2.0 - f64::from(i) * 0.013)))
    {
        let mut world = world(weightless());
        let ball = Shape::circle(fx!(0.5)).restitution(fx(restitution));
        // Other hits and other events surround the one that is asked for.
        let pairs = [-9.0, 0.0, 9.0].map(|y| {
            world.spawn(dynamic(start, y).velocity(vec2!(6, 0)).mass(fx(2.0 + y.abs())), ball).unwrap();
            world.spawn(dynamic(0.0, y).mass(fx!(3)), ball).unwrap()
        });
        while !world.events().any(|event| event.kind == EventKind::Hit) {
            world.step();
        }
        for struck in pairs {
            let momentum = 3.0 * velocity(&world, struck).0;
            assert!(momentum > 7.0);
            assert_near(support(&world, struck).0 / 60.0, momentum, momentum * 0.01);
        }
    }
}

fn tiled(width: f64) -> World<'static> {
    let mut world = world(Settings::new());
    let tiles: Vec<_> =
        (-9..99).map(|x| Shape::rect(fx(width / 2.0), Fx::ONE).at(at((f64::from(x) + 0.5) * width, -1.0))).collect();
    world.spawn_compound(Body::fixed(), &tiles).unwrap();
    world
}

#[test]
fn a_landing_on_several_tiles_is_shared_among_them() {
    for (width, x) in [(9.0, 0.0), (9.0, 0.3), (0.125, 0.0)] {
        let mut world = tiled(width);
        let body = world.spawn(dynamic(x, 0.6).velocity(vec2!(0, -10)), unit_box()).unwrap();
        world.step();
        assert!(world.contacts_vec(body).unwrap().len() > 1);
        assert_near(support(&world, body).1 / 60.0, 10.0, 10.0 / 6.0);
    }
}

#[test]
fn a_body_that_slides_fast_over_tiles_stays_on_the_ground() {
    let mut world = world(Settings::new());
    (-2..100).for_each(|x| _ = world.spawn(fixed(x.into(), -0.5), unit_box()).unwrap());
    let body = world
        .spawn(dynamic(0.0, 0.5).lock_rotation(), Shape::capsule(vec2!(0, -0.2), vec2!(0, 0.2), fx!(0.3)))
        .unwrap();
    run(&mut world, 10);
    for step in 0..150 {
        let falling = world.body(body).unwrap().velocity().y;
        world.body_mut(body).unwrap().set_velocity(Vec2::new(fx!(30), falling));
        world.step();
        assert!(world.ground(body).unwrap().is_some(), "step {step}");
    }
}

#[test]
fn a_kinematic_press_crushes_far_harder_than_any_blow_at_any_speed() {
    for speed in [0.5, 2.0, 10.0] {
        let mut world = grounded(Settings::new());
        let victim = world.spawn(dynamic(0.0, 0.5), unit_box()).unwrap();
        world
            .spawn(Body::kinematic().at(vec2!(0, 1.6)).velocity(at(0.0, -speed)), Shape::rect(fx!(2), fx!(0.5)))
            .unwrap();
        for step in 1..=(0.6 / speed * 60.0) as i32 {
            world.step();
            let (depth, force) = (speed * f64::from(step) / 60.0 - 0.1, world.crush_force(victim).unwrap().to_f64());
            assert!(
                if depth < 0.0 { force == 0.0 } else { depth < 0.05 || force > 2_000.0 },
                "{speed} {depth} {force}"
            );
        }
    }
}
