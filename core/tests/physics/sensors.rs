//! Entering and leaving sensors.

use tickback::EventKind::{Enter, Exit};
use tickback::{Body, BodyId, Settings, Shape, ShapeId, World, fx, vec2};

use crate::scenes::*;

fn first_shape(world: &World, body: BodyId) -> ShapeId {
    world.body(body).unwrap().shapes().next().unwrap().id()
}

#[test]
fn fast_ball_scores_only_when_no_paddle_stops_it() {
    for start in [0.0, 0.3, 0.55, 1.1, 1.9] {
        for paddle in [None, Some(Body::fixed()), Some(Body::kinematic())] {
            let mut world = world(weightless());
            world.spawn(fixed(10.55, 0.0), Shape::rect(fx!(0.05), fx!(5)).sensor()).unwrap();
            world
                .spawn(dynamic(start, 0.0).velocity(vec2!(120, 0)), Shape::circle(fx!(0.1)).restitution(fx!(1)))
                .unwrap();
            if let Some(paddle) = paddle {
                world.spawn(paddle.at(vec2!(10, 0)), Shape::rect(fx!(0.05), fx!(1))).unwrap();
            }
            let mut kinds = event_kinds(&mut world, 30);
            kinds.retain(|kind| [Enter, Exit].contains(kind));
            assert_eq!(kinds, if paddle.is_some() { vec![] } else { vec![Enter, Exit] });
        }
    }
}

#[test]
fn slow_visitor_enters_and_exits_at_the_edges_and_is_not_pushed() {
    let mut world = world(weightless());
    let zone = world.spawn(Body::fixed().tag(5), Shape::rect(fx!(1), fx!(1)).sensor()).unwrap();
    let walker = world.spawn(Body::kinematic().at(vec2!(-2.005, 0)).velocity(vec2!(1, 0)), unit_box()).unwrap();
    let mut seen = Vec::new();
    for step in 1..=300 {
        world.step();
        seen.extend(world.events().map(|event| (step, event.kind, event.a.body_tag, event.b.body)));
        let inside: Vec<_> = world.visitors(first_shape(&world, zone)).unwrap().collect();
        assert_eq!(inside, if (31..211).contains(&step) { vec![first_shape(&world, walker)] } else { vec![] });
    }
    assert_eq!(seen, [(31, Enter, 5, walker), (211, Exit, 5, walker)]);
}

#[test]
fn removing_either_party_ends_the_overlap_even_asleep() {
    for remove_zone in [false, true] {
        let mut world = grounded(Settings::new());
        let zone = world.spawn(fixed(0.0, 1.0).tag(1), Shape::circle(fx!(2)).sensor()).unwrap();
        let visitor = world.spawn(dynamic(0.0, 0.5).tag(2), unit_box()).unwrap();
        assert_eq!(event_kinds(&mut world, 100), [tickback::EventKind::Begin, Enter]);
        assert!(world.body(visitor).unwrap().is_asleep());
        world.despawn(if remove_zone { zone } else { visitor }).unwrap();
        world.step();
        let exit = world.events().last().unwrap();
        assert_eq!(
            (exit.kind, exit.a.body, exit.a.body_tag, exit.b.body, exit.b.body_tag),
            (Exit, zone, 1, visitor, 2)
        );
        assert_eq!(event_kinds(&mut world, 10), []);
    }
}

#[test]
fn sensor_placed_over_a_sleeper_notices_it() {
    let mut world = grounded(Settings::new());
    world.spawn(dynamic(0.0, 0.5), unit_box()).unwrap();
    run(&mut world, 100);
    let zone = world.spawn(fixed(0.0, 1.0), Shape::circle(fx!(2)).sensor()).unwrap();
    assert_eq!(event_kinds(&mut world, 100), [Enter]);
    world.body_mut(zone).unwrap().teleport(vec2!(0.1, 1), Default::default()).unwrap();
    assert_eq!(event_kinds(&mut world, 100), []);
    world.body_mut(zone).unwrap().teleport(vec2!(9, 1), Default::default()).unwrap();
    assert_eq!(event_kinds(&mut world, 100), [Exit]);
}

#[test]
fn sensor_on_a_body_adds_no_mass_and_sees_the_level() {
    let mut world = grounded(awake());
    let feet = Shape::rect(fx!(0.4), fx!(0.1)).at(vec2!(0, -0.5)).sensor();
    let id = world.spawn_compound(dynamic(0.0, 2.0), &[unit_box(), feet]).unwrap();
    assert_eq!(world.body(id).unwrap().mass(), fx!(1));
    assert_eq!(event_kinds(&mut world, 90).into_iter().filter(|&kind| kind == Enter).count(), 1);
    assert_near(position(&world, id).1, 0.5, 0.001);
}
