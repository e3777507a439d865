//! Fast things do not pass through thin ones.

use tickback::{Angle, Body, BodyId, EventKind, Rng, Shape, Snapshot, Vec2, World, fx, vec2};

use crate::rollback::{assert_every_frame_restores, assert_islands_are_independent};
use crate::scenes::*;

fn wall() -> Shape {
    Shape::rect(fx!(0.05), fx!(20))
}

#[test]
fn no_shot_passes_a_thin_wall() {
    let mut rng = Rng::new(1);
    let shots = [
        Shape::circle(fx!(0.05)),
        Shape::rect(fx!(0.05), fx!(0.05)),
        Shape::capsule(vec2!(-0.2, 0), vec2!(0.2, 0), fx!(0.05)),
    ];
    let walls = [
        (Body::fixed(), wall()),
        (Body::fixed(), Shape::segment(vec2!(0, -20), vec2!(0, 20))),
        (Body::kinematic(), wall()),
        (Body::dynamic(), wall()),
    ];
    for (shape, (body, wall)) in shots.into_iter().flat_map(|shot| walls.map(|wall| (shot, wall))) {
        for _ in 0..100 {
            let mut world = world(weightless());
            let wall = world.spawn(body, wall).unwrap();
            let heading = Angle::from_degrees(rng.signed() * 30).direction();
            let shot = Body::dynamic()
                .at(Vec2::Y * rng.signed() - heading * rng.range(fx!(1), fx!(12)))
                .velocity(heading * 300);
            let shot = world
                .spawn(if body == Body::dynamic() { shot.fast() } else { shot }.spin(rng.signed() * 30), shape)
                .unwrap();
            for _ in 0..6 {
                world.step();
                let seen = world.body(wall).unwrap().to_local(world.body(shot).unwrap().position());
                assert!(seen.x < fx!(0), "{shape:?} is at {seen:?}");
            }
        }
    }
}

#[test]
fn fast_circles_never_swap_sides() {
    let mut world = world(weightless());
    let [left, right] = [-1.0, 1.0].map(|side| {
        world.spawn(dynamic(5.0 * side, 0.0).velocity(at(-120.0 * side, 0.0)).fast(), Shape::circle(fx!(0.1))).unwrap()
    });
    for _ in 0..60 {
        world.step();
        assert!(position(&world, right).0 - position(&world, left).0 > 0.19);
    }
}

#[test]
fn body_struck_toward_a_wall_within_a_step_stops_at_it() {
    let one_way = (Body::fixed().angle(Angle::QUARTER), Shape::rect(fx!(20), fx!(0.05)).one_way());
    for (wall, shape) in [(Body::fixed(), wall()), (Body::dynamic().mass(fx!(1000)), wall()), one_way] {
        let mut world = world(weightless());
        let wall = world.spawn(wall, shape.layers(2, 1)).unwrap();
        let ball = dynamic(-1.0, 0.0);
        let ball = world
            .spawn(if world.body(wall).unwrap().mass() > fx!(0) { ball.fast() } else { ball }, Shape::circle(fx!(0.1)))
            .unwrap();
        let bat =
            world.spawn(dynamic(-1.5, 0.0).velocity(vec2!(300, 0)), Shape::circle(fx!(0.1)).layers(1, 1)).unwrap();
        world.step();
        world.despawn(bat).unwrap();
        run(&mut world, 30);
        assert_near(position(&world, wall).0 - position(&world, ball).0, 0.15, 0.06);
    }
}

#[test]
fn bouncing_shot_stays_in_a_closed_room() {
    let mut world = world(weightless());
    let corners: Vec<_> = (0..6).map(|i| Angle::from_ratio(i, 5).direction() * 2).collect();
    let walls: Vec<_> = corners.windows(2).map(|ends| Shape::segment(ends[0], ends[1]).friction(fx!(0))).collect();
    world.spawn_compound(Body::fixed(), &walls).unwrap();
    let shot = world.spawn(Body::dynamic(), Shape::circle(fx!(0.05)).restitution(fx!(1))).unwrap();
    let mut rng = Rng::new(4);
    for step in 0..3000 {
        if step % 10 == 0 {
            world.body_mut(shot).unwrap().set_velocity(rng.angle().direction() * 400);
        }
        world.step();
        assert!(world.body(shot).unwrap().position().length() < fx!(2), "step {step}");
    }
}

#[test]
fn near_miss_is_not_deflected() {
    let mut world = world(weightless());
    world.spawn(Body::fixed(), unit_box().rotated(Angle::from_degrees(fx!(45)))).unwrap();
    let start = vec2!(-3, 0.6).rotate(Angle::from_degrees(fx!(45)));
    let heading = vec2!(200, 200);
    let shot = world.spawn(Body::dynamic().at(start).velocity(heading), Shape::circle(fx!(0.05))).unwrap();
    assert_eq!(event_kinds(&mut world, 3), Vec::<EventKind>::new());
    assert_eq!(world.body(shot).unwrap().velocity(), heading);
}

#[test]
fn box_that_clears_a_corner_by_a_centimetre_flies_on() {
    for start in 0..20 {
        let mut world = world(weightless());
        world.spawn(Body::fixed(), unit_box()).unwrap();
        let flier =
            world.spawn(dynamic(-2.0 - 0.005 * f64::from(start), 1.01).velocity(vec2!(6, 0)), unit_box()).unwrap();
        run(&mut world, 40);
        assert_eq!(velocity(&world, flier), (6.0, 0.0));
    }
}

#[test]
fn fast_spinner_is_not_struck_far_above_the_ground() {
    let mut world = grounded(awake());
    let spinner = world.spawn(dynamic(0.0, 3.0).spin(fx!(150)), unit_box()).unwrap();
    while velocity(&world, spinner).1 <= 0.0 {
        assert!(position(&world, spinner).1 > 0.5);
        let before = position(&world, spinner).1;
        world.step();
        // Its corners reach 0.71 m, and it falls 0.11 m in a step.
        assert!(world.events().len() == 0 || before < 0.71 + 0.21 + 0.11 + 0.02, "{before}");
    }
}

/// A spinning drum in which a heavy bar crushes small `fast` bodies against the walls, so that every correction is made.
fn mill(world: &mut World, origin: Vec2, seed: u64) -> Vec<BodyId> {
    let (mut rng, center) = (Rng::new(seed), origin + vec2!(0, 5));
    let corners = [vec2!(1, 1), vec2!(-1, 1), vec2!(-1, -1), vec2!(1, -1)];
    let walls = [0, 1, 2, 3].map(|i| Shape::segment(corners[i], corners[(i + 1) % 4]));
    let drum = world.spawn_compound(Body::kinematic().at(center).spin(fx!(20)), &walls).unwrap();
    let bar = world.spawn(Body::dynamic().at(center).mass(fx!(100)), Shape::rect(fx!(0.7), fx!(0.02))).unwrap();
    let grain = |i: i32| {
        let body = Body::dynamic().at(center + vec2!(-0.6, 0.4) + vec2!(0.2, 0) * i).fast();
        let shape = if i % 2 == 0 { Shape::circle(fx!(0.05)) } else { Shape::rect(fx!(0.05), fx!(0.05)) };
        world.spawn(body.velocity(Vec2::new(rng.signed(), rng.signed()) * 40), shape).unwrap()
    };
    (0..7).map(grain).chain([drum, bar]).collect()
}

#[test]
fn corrections_depend_on_nothing_far_away() {
    assert_islands_are_independent(awake(), mill);
}

#[test]
fn corrections_are_the_same_after_a_restore() {
    let mut world = world(awake());
    mill(&mut world, Vec2::ZERO, 1);
    assert_every_frame_restores(world, 12, |world| world.step());
}

#[test]
fn corrections_are_the_same_in_a_reused_step() {
    let [off, on] = [0, 4].map(|steps| {
        let mut world = world(awake());
        world.reuse_steps(steps).unwrap();
        let mills = [0, 1, 2, 3].map(|i| mill(&mut world, vec2!(30, 0) * i, i as u64));
        let mut slot = Snapshot::new(world.capacity()).unwrap();
        let retake = |frame: usize| {
            world.save(&mut slot).unwrap();
            run(&mut world, 3);
            world.restore(&slot).unwrap();
            world.body_mut(mills[frame % 4][frame % 7]).unwrap().set_velocity(vec2!(30, 10));
            run(&mut world, 3);
            world.checksum()
        };
        (0..40).map(retake).collect::<Vec<_>>()
    });
    assert_eq!(on, off);
}
