//! Collision groups, and collision that is switched off for one pair.

use tickback::{Body, Character, EventKind, JointKind, Mover, Settings, Shape, Vec2, fx, vec2};

use crate::scenes::*;

#[test]
fn shapes_of_one_group_pass_through_each_other_and_collide_with_all_others() {
    for (groups, height) in [([7, 7], 0.5), ([7, 8], 1.5), ([0, 7], 1.5), ([0, 0], 1.5), ([65_535; 2], 0.5)] {
        for kind in [Body::dynamic(), Body::kinematic(), Body::fixed()] {
            let mut world = grounded(Settings::new());
            world.spawn(kind.at(vec2!(0, 0.5)), unit_box().group(groups[0])).unwrap();
            let top =
                world.spawn(dynamic(0.0, 9.0).velocity(vec2!(0, -90)).fast(), unit_box().group(groups[1])).unwrap();
            run(&mut world, 120);
            assert_near(position(&world, top).1, height, 0.01);
            assert!(world.body(top).unwrap().is_asleep());
        }
    }
}

#[test]
fn a_sensor_does_not_see_its_own_group_and_a_heap_of_one_group_is_no_crowd() {
    let mut world = grounded(Settings::new());
    world.spawn(fixed(0.0, 0.5), unit_box().sensor().group(1)).unwrap();
    let debris: Vec<_> = (0..80).map(|_| world.spawn(dynamic(0.0, 0.5), unit_box().group(1)).unwrap()).collect();
    assert!(!event_kinds(&mut world, 40).contains(&EventKind::Enter));
    assert!(debris.iter().all(|&body| world.body(body).unwrap().is_asleep()));
    world.spawn(dynamic(0.0, 1.4), unit_box().group(2)).unwrap();
    assert!(event_kinds(&mut world, 1).contains(&EventKind::Enter));
}

#[test]
fn a_pair_with_collision_off_falls_together_sleeps_and_parts_when_it_is_on_again() {
    let mut world = grounded(Settings::new());
    let [thrower, item] = [0.5, 1.5].map(|y| world.spawn(dynamic(y / 4.0, y), unit_box()).unwrap());
    run(&mut world, 60);
    for _ in 0..2 {
        world.set_collision(item, thrower, false).unwrap();
    }
    assert!(world.joints().map(|joint| joint.kind()).eq([JointKind::Filter]));
    assert_eq!(event_kinds(&mut world, 1), [EventKind::End]);
    run(&mut world, 120);
    assert_near(position(&world, item).1, 0.5, 0.01);
    assert!([thrower, item].iter().all(|&body| world.body(body).unwrap().is_asleep()));

    // They are two islands.
    world.body_mut(item).unwrap().set_velocity(vec2!(0, 2));
    run(&mut world, 30);
    assert!(world.body(thrower).unwrap().is_asleep() && world.is_collision_off(thrower, item).unwrap());
    world.set_collision(thrower, item, true).unwrap();
    run(&mut world, 120);
    assert_near(position(&world, item).0 - position(&world, thrower).0, 1.0, 0.05);
    assert_eq!(world.joints().count(), 0);
    assert!(world.set_collision(item, item, false).unwrap_err().to_string().contains("two different bodies"));
}

#[test]
fn a_character_walks_through_its_own_group_and_what_it_does_not_collide_with() {
    let mut world = grounded(Settings::new());
    let body = world.spawn(Body::kinematic().at(vec2!(0, 0.52)), unit_box().group(3)).unwrap();
    let tall = Shape::rect(fx!(0.5), fx!(2));
    world.spawn(fixed(2.0, 2.0), tall.group(3)).unwrap();
    let door = world.spawn(fixed(4.0, 2.0), tall).unwrap();
    world.spawn(fixed(8.0, 2.0), tall).unwrap();
    world.set_collision(body, door, false).unwrap();
    let mut character = Character::new(body);
    for _ in 0..120 {
        world.step();
        character.advance(&mut world, &Mover::new(), Vec2::X * 6 - Vec2::Y).unwrap();
    }
    assert_near(position(&world, body).0, 7.0, 0.03);
}
