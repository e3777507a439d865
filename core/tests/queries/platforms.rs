//! The character mover on things that move, give way or let it through.

use tickback::{Angle, Body, BodyId, EventKind, Fx, Joint, Mover, Shape, Vec2, World, fx, vec2};

use crate::scenes::*;

/// A slab 6 m wide whose top is at its body's origin.
fn slab() -> Shape {
    Shape::rect(fx!(3), fx!(0.1)).at(vec2!(0, -0.1))
}

fn place(world: &World, body: BodyId) -> [f64; 2] {
    floats(world.body(body).unwrap().position())
}

/// One-way floors at heights 1 and 2 from x = -5 to 5, of tiles and of segments.
fn shelves() -> World<'static> {
    let mut world = grounded();
    let tiles = (-5..5).map(|i| Shape::rect(fx!(0.5), fx!(0.1)).at(at(f64::from(i) + 0.5, 0.9)));
    let points: Vec<_> = (-5..=5).map(|i| at(i.into(), 2.0)).collect();
    world.spawn_shapes(Body::fixed(), tiles.chain(Shape::chain(&points).unwrap()).map(Shape::one_way)).unwrap();
    world
}

#[test]
fn rides_a_platform_in_any_direction_without_slipping() {
    for (build, shape) in builds().into_iter().zip([slab().one_way(), slab()]) {
        let mut world = world();
        let platform = world.spawn(Body::kinematic(), shape).unwrap();
        let mut hero = Hero::standing(world, build, 1.0, 0.0);
        for velocity in [vec2!(3, 0), vec2!(0, 3), vec2!(-20, -30), vec2!(7, 30), Vec2::ZERO] {
            hero.world.body_mut(platform).unwrap().set_velocity(velocity);
            hero.walk(0.0, 40);
            let [x, y] = place(&hero.world, platform);
            assert_near(hero.x() - x, 1.0, 1e-6);
            assert_near(hero.y() - y, 0.0, 1e-3);
            assert!(hero.character.ground().unwrap().velocity.distance(velocity) < fx!(0.001));
        }
    }
}

#[test]
fn rides_round_with_a_turning_platform() {
    let mut world = world();
    let platform = world.spawn(Body::kinematic(), slab()).unwrap();
    let mut hero = Hero::standing(world, builds()[1], 2.0, 0.0);
    hero.world.body_mut(platform).unwrap().set_spin(fx!(0.5));
    hero.walk(0.0, 60);
    let ground = hero.character.ground().unwrap();
    assert_near(ground.normal.angle().to_radians().to_f64(), std::f64::consts::FRAC_PI_2 + 0.5, 1e-3);
    // The point of contact moves round the capsule's end by its radius times the turn.
    assert_near(ground.point.length().to_f64(), 2.0 + 0.41 * 0.5, 0.05);
}

#[test]
fn a_teleport_takes_it_off_its_platform_and_a_removed_platform_drops_it() {
    let mut world = world();
    let platform = world.spawn(Body::kinematic().velocity(vec2!(1, 0)), slab()).unwrap();
    let mut hero = Hero::standing(world, builds()[0], 0.0, 0.0);
    hero.world.body_mut(hero.character.body()).unwrap().teleport(vec2!(0, 1), Angle::ZERO).unwrap();
    hero.tick(0.0);
    assert!(!hero.is_grounded() && hero.y() > 0.9);
    hero.run(0.0, 30);
    assert!(hero.is_grounded());
    hero.world.despawn(platform).unwrap();
    hero.run(0.0, 30);
    assert!(hero.y() < -2.0);
}

#[test]
fn a_conveyor_carries_it_up_to_a_wall() {
    let mut world = world();
    world
        .spawn_compound(Body::fixed(), &[slab().surface_speed(fx!(2)), Shape::segment(vec2!(2, 0), vec2!(2, 3))])
        .unwrap();
    let mut hero = Hero::standing(world, builds()[0], -2.0, 0.0);
    let start = hero.x();
    hero.walk(0.0, 30);
    hero.walk(-2.0, 30);
    assert_near(hero.x(), start + 1.0, 1e-6);
    assert_eq!(hero.character.ground().unwrap().velocity, vec2!(2, 0));
    hero.walk(0.0, 120);
    assert_near(hero.x(), 1.59, 1e-3);
}

#[test]
fn passes_one_way_shapes_from_the_sides_and_below_and_drops_one_at_a_time() {
    for (build, x) in builds().into_iter().flat_map(|build| [0.0, 0.2, 0.5].map(|x| (build, x))) {
        let mut hero = Hero::standing(shelves(), build, x - 7.0, 0.0);
        hero.walk(7.0, 120);
        hero.walk(-7.0, 60);
        assert_near(hero.x(), x, 1e-6);
        assert!(!hero.character.drop_through());
        // A jump that peaks 8 cm short falls back, and does not catch on a seam.
        for (speed, floor) in [(5.9, 0.0), (10.0, 2.0)] {
            hero.go(at(0.0, speed));
            hero.run(0.0, 70);
            assert_near(hero.y(), floor, 1e-3);
        }
        hero.walk(3.0, 40);
        hero.walk(-3.0, 40);
        for floor in [1.0, 0.0] {
            assert!(hero.character.drop_through());
            hero.run(0.0, 40);
            assert_near(hero.y(), floor, 1e-3);
        }
    }
}

#[test]
fn walks_over_a_one_way_hill() {
    for build in builds() {
        let (mut world, hill) = (world(), [vec2!(-9, 0), vec2!(-3, 0), vec2!(0, 3), vec2!(3, 0), vec2!(9, 0)]);
        world.spawn_shapes(Body::fixed(), Shape::chain(&hill).unwrap().map(Shape::one_way)).unwrap();
        let mut hero = Hero::standing(world, build, -5.0, 0.0);
        hero.walk(2.0, 150);
        assert_near(hero.y(), 3.0, 1e-3);
        hero.walk(2.0, 150);
        assert_near(hero.x(), 5.0, 1e-3);
    }
}

#[test]
fn a_moving_one_way_platform_catches_it_and_lets_it_drop() {
    for (build, rise) in builds().into_iter().flat_map(|build| [3.0, 12.0, -3.0].map(|rise| (build, rise))) {
        let mut world = world();
        let lift = world.spawn(Body::kinematic().velocity(at(0.0, rise)), slab().one_way()).unwrap();
        let mut hero = Hero::new(world, build, 0.0, 2.0);
        hero.run(0.0, 60);
        assert_near(hero.y(), place(&hero.world, lift)[1], 1e-3);
        assert!(hero.character.drop_through());
        hero.run(0.0, 40);
        assert!(hero.y() < place(&hero.world, lift)[1] - 3.0);
    }
}

#[test]
fn a_moving_wall_shoves_it_and_then_crushes_it() {
    let mut world = grounded();
    block(&mut world, [3.0, 0.0], [4.0, 9.0]);
    let press = Body::kinematic().at(vec2!(-2, 4)).velocity(vec2!(2, 0));
    let press = world.spawn(press, Shape::rect(fx!(1), fx!(4))).unwrap();
    let mut hero = Hero::standing(world, builds()[0], 0.0, 0.0);
    assert!((0..80).all(|_| !hero.tick(0.0).crushed));
    assert_near(hero.x(), place(&hero.world, press)[0] + 1.41, 1e-3);
    assert!((0..20).any(|_| hero.tick(0.0).crushed));
    assert_near(hero.x(), 2.59, 1e-3);
}

#[test]
fn pushes_a_crate_unless_friction_beats_its_force() {
    // Friction holds the crate with 0.6 m g: 6 N, and 60 N against a push of 50.
    for (build, mass) in builds().into_iter().flat_map(|build| [1, 10].map(|mass| (build, mass))) {
        let mut world = grounded();
        let crate_body = Body::dynamic().at(vec2!(1.5, 0.5)).mass(mass.into());
        let crate_id = world.spawn(crate_body, Shape::rect(fx!(0.5), fx!(0.5))).unwrap();
        let mut hero = Hero::standing(world, build, 0.0, 0.0);
        hero.walk(2.0, 180);
        let [x, y] = place(&hero.world, crate_id);
        assert_near(x, if mass == 1 { 6.75 } else { 1.5 }, if mass == 1 { 0.2 } else { 0.001 });
        assert_near(x - hero.x(), 0.91, 0.02);
        assert_near(y, 0.5, 0.01);
        assert_near(hero.character.velocity().x.to_f64(), if mass == 1 { 2.0 } else { 0.0 }, 0.1);
    }
}

#[test]
fn weighs_on_a_sprung_platform_and_rides_a_dynamic_lift() {
    let mut world = world();
    let base = world.spawn_compound(Body::fixed(), &[]).unwrap();
    let deck = world.spawn(Body::dynamic().mass(fx!(4)).gravity_scale(Fx::ZERO), slab()).unwrap();
    let joint = world.add_joint(base, deck, Joint::prismatic(Vec2::ZERO, Vec2::Y).spring(fx!(1), fx!(1))).unwrap();
    let mut hero = Hero::standing(world, builds()[0], 0.0, 0.0);
    hero.mover = Mover::new().mass(fx!(8));
    hero.walk(0.0, 240);
    // m g / k, where k = M (2 pi f)^2.
    assert_near(hero.y(), -80.0 / (4.0 * std::f64::consts::TAU.powi(2)), 0.01);
    hero.world.joint_mut(joint).unwrap().set_spring(None).unwrap();
    hero.world.joint_mut(joint).unwrap().set_motor(Some((fx!(3), fx!(300)))).unwrap();
    hero.walk(0.0, 30);
    let start = hero.y();
    hero.walk(0.0, 120);
    assert_near(hero.y() - start, 6.0, 0.01);
}

#[test]
fn sprung_ground_comes_back_when_it_leaves() {
    let mut world = world();
    let base = world.spawn_compound(Body::fixed(), &[]).unwrap();
    let deck = world.spawn(Body::dynamic().gravity_scale(Fx::ZERO), slab()).unwrap();
    world.add_joint(base, deck, Joint::prismatic(Vec2::ZERO, Vec2::Y).spring(fx!(1), fx!(1))).unwrap();
    let mut hero = Hero::standing(world, builds()[0], 0.0, 0.0);
    hero.walk(0.0, 300);
    assert!(hero.y() < -0.15);
    hero.go(vec2!(0, 30));
    hero.run(0.0, 100);
    assert_near(place(&hero.world, deck)[1], 0.0, 0.01);
}

#[test]
fn crosses_a_rope_bridge_on_foot() {
    for build in builds() {
        let mut world = world();
        let mut last = block(&mut world, [-5.0, -1.0], [0.0, 0.0]);
        for x in (0..=12).map(|i| f64::from(i) / 2.0) {
            let plank = Body::dynamic().at(at(x + 0.25, -0.1)).mass(fx!(0.5));
            let next = match x < 6.0 {
                true => world.spawn(plank, Shape::rect(fx!(0.25), fx!(0.1))).unwrap(),
                false => block(&mut world, [6.0, -1.0], [11.0, 0.0]),
            };
            world.add_joint(last, next, Joint::revolute(at(x, -0.1))).unwrap();
            last = next;
        }
        let mut hero = Hero::standing(world, build, -2.0, 0.0);
        hero.walk(3.0, 200);
        assert_near(hero.x(), 8.0, 0.2);
    }
}

#[test]
fn a_ball_that_leans_on_it_does_not_move_it() {
    let mut world = grounded();
    world.spawn(Body::dynamic().at(vec2!(2, 0.5)).velocity(vec2!(-4, 0)), Shape::circle(fx!(0.5))).unwrap();
    world.spawn(Body::dynamic().at(vec2!(0, 3)), Shape::rect(fx!(0.3), fx!(0.3))).unwrap();
    let mut hero = Hero::standing(world, builds()[0], 0.0, 0.0);
    let start = hero.position();
    hero.walk(0.0, 200);
    assert_eq!(hero.position(), start);
}

#[test]
fn it_passes_other_layers_and_trips_a_sensor_once() {
    let mut world = grounded();
    world.spawn(Body::fixed().at(vec2!(2, 1)), Shape::circle(fx!(0.5)).sensor()).unwrap();
    world.spawn(Body::fixed().at(vec2!(4, 1)), Shape::circle(fx!(0.5)).layers(2, 2)).unwrap();
    let (mut hero, mut events) = (Hero::standing(world, builds()[0], 0.0, 0.0), Vec::new());
    for _ in 0..120 {
        hero.tick(3.0);
        events.extend(hero.world.events().map(|event| event.kind));
    }
    assert_eq!(events, [EventKind::Enter, EventKind::Exit]);
    assert_near(hero.x(), 6.0, 1e-6);
}

#[test]
fn a_frozen_character_stays_put_and_keeps_its_velocity() {
    let mut hero = Hero::standing(grounded(), builds()[0], 0.0, 0.0);
    hero.go(vec2!(3, 6));
    let start = hero.position();
    hero.world.body_mut(hero.character.body()).unwrap().set_frozen(true);
    hero.run(1.0, 10);
    assert_eq!((hero.position(), hero.character.velocity()), (start, vec2!(3, 6)));
}
