//! Sleeping, waking and freezing.

use tickback::{Body, BodyId, EventKind, Joint, Settings, Shape, Vec2, World, fx, vec2};

use crate::scenes::*;

fn asleep(world: &World, bodies: &[BodyId]) -> usize {
    bodies.iter().filter(|&&id| world.body(id).unwrap().is_asleep()).count()
}

fn sleeping_stack(floor: Body) -> (World<'static>, BodyId, Vec<BodyId>) {
    let mut world = world(Settings::new());
    let floor = world.spawn(floor.at(vec2!(0, -1)), Shape::rect(fx!(20), fx!(1))).unwrap();
    let stack: Vec<_> = (0..5).map(|i| world.spawn(dynamic(0.0, 0.5 + f64::from(i)), unit_box()).unwrap()).collect();
    run(&mut world, 250);
    assert_eq!(asleep(&world, &stack), 5);
    (world, floor, stack)
}

#[test]
fn sleeping_stack_wakes_on_the_same_frame_after_every_restore() {
    let (mut world, _, stack) = sleeping_stack(Body::fixed());
    let snapshot = saved(&world);
    let mut runs = (0..11).map(|_| {
        world.restore(&snapshot).unwrap();
        // It has 9.5 steps' travel to go, so it strikes in the step that ends on frame 260.
        world.spawn(dynamic(-5.75, 2.5).velocity(vec2!(30, 0)), Shape::circle(fx!(0.5))).unwrap();
        let frames = (251..=320).map(|frame| {
            world.step();
            (frame, asleep(&world, &stack), world.checksum())
        });
        frames.collect::<Vec<_>>()
    });
    let first = runs.next().unwrap();
    assert_eq!(first.iter().find(|frame| frame.1 < 5).map(|frame| (frame.0, frame.1)), Some((260, 0)));
    assert!(runs.all(|run| run == first));
}

#[test]
fn whatever_takes_away_its_support_wakes_a_stack() {
    type Change = fn(&mut World, BodyId, BodyId);
    let changes: [(Body, Change); 6] = [
        (Body::fixed(), |world, floor, _| world.despawn(floor).unwrap()),
        (Body::fixed(), |world, _, bottom| world.despawn(bottom).unwrap()),
        (Body::fixed(), |world, floor, _| {
            world.body_mut(floor).unwrap().teleport(vec2!(0, -9), Default::default()).unwrap()
        }),
        (Body::kinematic(), |world, floor, _| world.body_mut(floor).unwrap().set_velocity(vec2!(0, -3))),
        (Body::fixed(), |world, floor, _| {
            let shape = world.body(floor).unwrap().shapes().next().unwrap();
            world.set_shape(shape.id(), shape.def().layers(0, 0)).unwrap();
        }),
        (Body::fixed(), |world, _, _| world.set_gravity(vec2!(10, -1)).unwrap()),
    ];
    for (floor, change) in changes {
        let (mut world, floor, stack) = sleeping_stack(floor);
        let before = world.body(stack[4]).unwrap().position();
        change(&mut world, floor, stack[0]);
        run(&mut world, 30);
        assert!(world.body(stack[4]).unwrap().position().distance(before) > fx!(0.9));
    }
}

#[test]
fn sleeping_and_waking_raise_no_events() {
    let (mut world, _, stack) = sleeping_stack(Body::fixed());
    world.body_mut(stack[2]).unwrap().wake();
    assert_eq!(asleep(&world, &stack), 0);
    assert_eq!((event_kinds(&mut world, 40), asleep(&world, &stack)), (vec![], 5));
}

#[test]
fn sleepers_are_not_saved_again() {
    let (mut world, ..) = sleeping_stack(Body::fixed());
    pyramid(&mut world, vec2!(10, 0), 12);
    run(&mut world, 200);
    let mut snapshot = saved(&world);
    world.step();
    assert!(world.save_counting(&mut snapshot).unwrap() < 100);
}

#[test]
fn joints_bind_an_island_and_a_moving_anchor_wakes_it() {
    let mut world = world(Settings::new());
    let crane = world.spawn_compound(Body::kinematic(), &[]).unwrap();
    let loads = [-2.0, -4.0].map(|y| world.spawn(dynamic(0.0, y), unit_box()).unwrap());
    world.add_joint(crane, loads[0], Joint::distance(Vec2::ZERO, vec2!(0, -2))).unwrap();
    world.add_joint(loads[0], loads[1], Joint::distance(vec2!(0, -2), vec2!(0, -4))).unwrap();
    run(&mut world, 60);
    assert_eq!(asleep(&world, &loads), 2);
    // Slower than stillness, so only the anchor keeps them awake.
    world.body_mut(crane).unwrap().set_velocity(vec2!(0, 0.02));
    run(&mut world, 600);
    assert_near(position(&world, loads[1]).1, -3.8, 0.002);
}

#[test]
fn frozen_body_stays_put_and_then_flies_on() {
    let path = |pause: u32| {
        let mut world = world(Settings::new());
        let id = world.spawn(dynamic(0.0, 0.0).velocity(vec2!(3, 4)).spin(fx!(2)), unit_box()).unwrap();
        run(&mut world, 10);
        world.body_mut(id).unwrap().set_frozen(true);
        run(&mut world, pause);
        world.body_mut(id).unwrap().set_frozen(false);
        run(&mut world, 10);
        world.body(id).unwrap().def()
    };
    assert_eq!(path(45), path(0));
}

#[test]
fn frozen_body_keeps_its_footing_and_cannot_be_pushed() {
    let mut world = grounded(awake());
    let id = world.spawn(dynamic(0.0, 0.5), unit_box()).unwrap();
    run(&mut world, 30);
    let before = position(&world, id);
    let mut body = world.body_mut(id).unwrap();
    body.set_frozen(true);
    body.apply_impulse(vec2!(2, 0));
    world
        .spawn(
            dynamic(-3.0, 0.6).velocity(vec2!(20, 0)).gravity_scale(fx!(0)),
            Shape::circle(fx!(0.2)).restitution(fx!(1)),
        )
        .unwrap();
    assert_eq!(event_kinds(&mut world, 20), [EventKind::Begin, EventKind::Hit, EventKind::End]);
    assert_eq!(position(&world, id), before);
    world.body_mut(id).unwrap().set_frozen(false);
    assert_eq!(event_kinds(&mut world, 60), []);
    assert_near(position(&world, id).0, 4.0 / 12.0, 0.01);
}
