//! Very many bodies in one place.

use std::collections::BTreeSet;

use tickback::{Body, BodyId, Capacity, Fx, Settings, Shape, Vec2, World, fx, vec2};

use crate::scenes::*;

fn floored() -> World<'static> {
    floored_with(|floor| floor)
}

fn floored_with(change: fn(Shape) -> Shape) -> World<'static> {
    let mut world = World::new(Capacity::new(), Settings::new()).unwrap();
    world.spawn(fixed(0.0, -0.5), change(Shape::rect(fx!(5000), fx!(0.5)))).unwrap();
    world
}

fn on_one_point(world: &mut World, count: usize, body: Body, shapes: &[Shape]) -> Vec<BodyId> {
    (0..count).map(|i| world.spawn(body, shapes[i % shapes.len()]).unwrap()).collect()
}

#[test]
fn thousands_on_one_point_have_few_contacts_spread_out_and_stay_above_the_floor() {
    let (ball, stick) = (Shape::circle(fx!(0.5)), Shape::capsule(vec2!(-0.5, 0), vec2!(0.5, 0), fx!(0.1)));
    let scenes: [(_, &[Shape], _); 3] = [
        (3000, &[ball], dynamic(0.0, 1.0)),
        (1000, &[unit_box()], dynamic(0.0, 0.5).fast()),
        (1000, &[ball, stick, unit_box(), Shape::circle(fx!(0.1))], dynamic(0.0, 5.0)),
    ];
    for (count, shapes, body) in scenes {
        let mut world = floored();
        let ids = on_one_point(&mut world, count, body, shapes);
        let (mut most, mut fastest) = (0, Fx::ZERO);
        for step in 0..150 {
            world.step();
            most = most.max(world.contact_count() as usize);
            fastest = world.bodies().map(|body| body.velocity().length()).fold(fastest, Fx::max);
            assert!(ids.iter().all(|&id| position(&world, id).1 > 0.0), "a body sank in step {step}");
        }
        let cells: BTreeSet<_> =
            ids.iter().map(|&id| position(&world, id)).map(|(x, y)| (x as i32, y as i32)).collect();
        println!("{count} bodies: at most {most} contacts and {fastest} m/s, and {} square metres taken", cells.len());
        assert!(most <= 32 * count && fastest < fx!(50) && cells.len() > count / 8);
    }
}

#[test]
fn no_weight_presses_a_body_through_the_floor() {
    [floored(), floored_with(Shape::one_way)].into_iter().for_each(press);
}

fn press(mut world: World) {
    let light = world.spawn(dynamic(0.0, 0.1).mass(fx!(0.001)), Shape::rect(fx!(0.1), fx!(0.1))).unwrap();
    for i in 0..12 {
        let mass = Fx::from_ratio(5i32.pow(i + 1), 1000);
        world.spawn(dynamic(0.0, 0.3 + 0.2 * f64::from(i)).mass(mass), Shape::rect(fx!(0.1), fx!(0.1))).unwrap();
    }
    for step in 0..300 {
        world.step();
        assert!(position(&world, light).1 > 0.0, "step {step}");
    }
}

#[test]
fn only_bodies_with_more_than_64_neighbours_lose_contacts() {
    let contacts = |count: usize| {
        let mut world = world(weightless());
        on_one_point(&mut world, count, Body::dynamic(), &[unit_box()]);
        world.step();
        world.contact_count()
    };
    assert_eq!(contacts(65), 65 * 64 / 2);
    assert_eq!(contacts(66), (0..66).map(|later: u32| later.min(8)).sum::<u32>());
}

#[test]
fn a_dynamic_raft_carries_a_crowd() {
    let mut world = floored();
    world.spawn(dynamic(0.0, 0.5), Shape::rect(fx!(50), fx!(0.5))).unwrap();
    on_one_point(&mut world, 300, dynamic(0.0, 1.2), &[Shape::circle(fx!(0.2))]);
    world.step();
    let among_themselves: u32 = (0..300).map(|later: u32| later.min(8)).sum();
    assert_eq!(world.contact_count(), 1 + 300 + among_themselves);
}

#[test]
fn a_crowd_changes_nothing_outside_itself() {
    let tops = [0, 500].map(|count| {
        let mut world = floored();
        let stack = pyramid(&mut world, Vec2::ZERO, 8);
        on_one_point(&mut world, count, dynamic(4000.0, 1.0), &[unit_box()]);
        run(&mut world, 25);
        stack.iter().map(|&id| world.body(id).unwrap().position()).collect::<Vec<_>>()
    });
    assert_eq!(tops[0], tops[1]);
}

#[test]
fn a_crowd_parts_alike_whatever_was_spawned_before_it() {
    let [alone, after_others] = [0, 8].map(|rows| {
        let mut world = floored();
        pyramid(&mut world, vec2!(900, 0), rows);
        let ids = on_one_point(&mut world, 200, dynamic(0.0, 1.0), &[unit_box()]);
        run(&mut world, 25);
        ids.iter().map(|&id| position(&world, id)).collect::<Vec<_>>()
    });
    assert_eq!(alone, after_others);
}

/// The lists of neighbours and the memos depend on history, and the rule must not.
#[test]
fn a_crowd_parts_alike_after_a_reload_or_a_rollback() {
    let (mut straight, mut rough) = (floored(), floored());
    for world in [&mut straight, &mut rough] {
        on_one_point(world, 300, dynamic(0.0, 1.0).fast(), &[unit_box(), Shape::circle(Fx::HALF)]);
        pyramid(world, vec2!(900, 0), 12);
    }
    rough.reuse_steps(4).unwrap();
    for step in 0..120 {
        let (slot, mut loaded) = (saved(&rough), floored());
        loaded.load_bytes(&straight.to_bytes()).unwrap();
        let guess = rough.bodies().nth(step + 1).unwrap().id();
        rough.body_mut(guess).unwrap().set_velocity(vec2!(40, 9));
        run(&mut rough, 2);
        rough.restore(&slot).unwrap();
        [&mut straight, &mut rough, &mut loaded].into_iter().for_each(World::step);
        assert_eq!([rough.checksum(), loaded.checksum()], [straight.checksum(); 2], "step {step}");
    }
}
