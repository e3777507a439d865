//! Casts at a past moment, against the closed form and against what live casts gave at the time.

use std::cell::Cell;

use proptest::collection::vec;
use proptest::prelude::*;
use tickback::{
    Angle, Body, BodyId, Capacity, Difference, Error, Filter, Fx, Settings, Shape, Snapshot, Vec2, World, fx, vec2,
};

use crate::property::seeded;

const WINDOW: u32 = 16;

fn empty(capacity: Capacity) -> World<'static> {
    World::new(capacity, Settings::new().gravity(Vec2::ZERO)).unwrap()
}

fn run(world: &mut World, steps: u32) {
    (0..steps).for_each(|_| world.step());
    world.validate();
}

/// A world with a target of radius 0.05 that is at x = 0.2 n after n steps.
fn range() -> (World<'static>, BodyId) {
    let mut world = empty(Capacity::bodies(16).history(4, WINDOW));
    let target = Body::kinematic().at(vec2!(0, 10)).velocity(vec2!(12, 0)).rewindable();
    let target = world.spawn(target, Shape::circle(fx!(0.05))).unwrap();
    (world, target)
}

/// What a shot straight up from `x` hits.
fn shoot(world: &World, x: Fx, step: u64, fraction: Fx) -> Option<BodyId> {
    let hit = world.past(step, fraction).unwrap().cast_ray(Vec2::new(x, Fx::ZERO), vec2!(0, 20), Filter::new());
    hit.map(|hit| hit.target.body)
}

fn wall() -> Shape {
    Shape::rect(fx!(0.5), fx!(0.1))
}

#[test]
fn a_shot_hits_between_two_steps_that_would_both_miss() {
    let (mut world, target) = range();
    let shooter = world.spawn(Body::dynamic().at(vec2!(20.1, 0)).rewindable(), Shape::circle(fx!(0.5))).unwrap();
    run(&mut world, 110);
    let (before, others) = ((world.checksum(), world.to_bytes()), Filter::new().excluding(shooter));
    let (muzzle, up) = (vec2!(20.1, 0), vec2!(0, 20));

    let past = world.past(100, Fx::HALF).unwrap();
    let hit = past.cast_ray(muzzle, up, others).unwrap();
    assert_eq!(hit.target.body, target);
    assert!((hit.distance - fx!(9.95)).abs() < fx!(0.0001), "{hit:?}");
    let thick = past.cast_shape(Shape::circle(fx!(0.02)), muzzle, up, others).unwrap().unwrap();
    assert!(thick.target.body == target && (thick.distance - fx!(9.93)).abs() < fx!(0.0001), "{thick:?}");
    assert_eq!(past.cast_ray(muzzle, up, Filter::new()).unwrap().target.body, shooter);
    assert_eq!(past.cast_ray_all::<4>(muzzle, up, Filter::new()).len(), 2);

    for step in [100, 101, 110] {
        assert_eq!(world.past(step, Fx::ZERO).unwrap().cast_ray(muzzle, up, others), None);
    }
    assert_eq!(world.cast_ray(muzzle, up, others), None);
    assert_eq!((world.checksum(), world.to_bytes()), before);
}

#[test]
fn a_wall_blocks_as_it_stood_then() {
    let there = Body::fixed().at(vec2!(20.1, 5)).rewindable();
    let removals: [fn(&mut World, BodyId); 4] = [
        |world, wall| world.body_mut(wall).unwrap().teleport(vec2!(50, 5), Angle::ZERO).unwrap(),
        |world, wall| world.despawn(wall).unwrap(),
        |world, wall| {
            let shape = world.body(wall).unwrap().shapes().next().unwrap();
            world.set_shape(shape.id(), shape.def().sensor()).unwrap();
        },
        |world, wall| {
            let shape = world.body(wall).unwrap().shapes().next().unwrap().id();
            world.remove_shape(shape).unwrap();
        },
    ];
    for remove in removals {
        let (mut world, target) = range();
        let door = world.spawn(there, wall()).unwrap();
        run(&mut world, 105);
        remove(&mut world, door);
        // This may take the slots that the door had.
        world.spawn(there.at(vec2!(-9, 5)), wall()).unwrap();
        run(&mut world, 5);
        assert_eq!(shoot(&world, fx!(20.1), 100, Fx::HALF), Some(door));
        assert_eq!(shoot(&world, fx!(20.1), 105, Fx::ZERO), Some(door));
        assert_eq!(shoot(&world, fx!(20.1), 105, Fx::HALF), None);
        assert_eq!(shoot(&world, fx!(21.1), 105, Fx::HALF), Some(target));
    }
}

#[test]
fn a_later_wall_blocks_only_if_it_is_not_rewindable() {
    let (mut world, target) = range();
    let bare = world.spawn_compound(Body::fixed().at(vec2!(20.1, 3)).rewindable(), &[]).unwrap();
    run(&mut world, 105);
    world.spawn(Body::fixed().at(vec2!(20.1, 5)).rewindable(), wall()).unwrap();
    world.add_shape(bare, wall()).unwrap();
    run(&mut world, 5);
    assert_eq!(shoot(&world, fx!(20.1), 100, Fx::HALF), Some(target));
    let plain = world.spawn(Body::fixed().at(vec2!(20.1, 7)), wall()).unwrap();
    assert_eq!(shoot(&world, fx!(20.1), 100, Fx::HALF), Some(plain));
}

#[test]
fn a_teleport_does_not_smear_the_body_along_the_way() {
    let (mut world, target) = range();
    run(&mut world, 5);
    world.body_mut(target).unwrap().teleport(vec2!(41, 10), Angle::ZERO).unwrap();
    run(&mut world, 5);
    assert_eq!(shoot(&world, fx!(0), 0, Fx::ZERO), Some(target));
    assert_eq!(shoot(&world, fx!(1), 5, Fx::ZERO), Some(target));
    assert_eq!(shoot(&world, fx!(21.1), 5, Fx::HALF), None);
    assert_eq!(shoot(&world, fx!(41.2), 5, Fx::HALF), Some(target));
}

#[test]
fn a_rewind_past_the_limit_or_into_the_future_is_refused() {
    let (mut world, _) = range();
    run(&mut world, 110);
    let refusal = |step, fraction| world.past(step, fraction).err().map(|error| error.to_string());
    assert_eq!([refusal(94, Fx::ZERO), refusal(93, Fx::ONE), refusal(110, Fx::ZERO)], [None, None, None]);
    assert_eq!(refusal(93, Fx::HALF).unwrap(), "rewind in steps 16.5 is outside 0..=16; the history is not that long");
    assert!(refusal(110, Fx::EPSILON).unwrap().ends_with("in the future"));
    assert!([refusal(u64::MAX, Fx::ONE), refusal(100, fx!(1.5)), refusal(100, fx!(-0.5))].iter().all(Option::is_some));
}

#[test]
fn a_rewindable_body_without_room_is_refused() {
    let (body, ball) = (Body::dynamic().rewindable(), Shape::circle(Fx::ONE));
    assert!(matches!(empty(Capacity::bodies(4)).spawn(body, ball), Err(Error::Invalid(_))));
    let mut world = empty(Capacity::bodies(4).history(1, 4));
    let first = world.spawn(body, ball).unwrap();
    assert!(matches!(world.spawn(body, ball), Err(Error::Full { what: "rewindable bodies", .. })));
    world.despawn(first).unwrap();
    world.spawn(body, ball).unwrap();
}

/// A change that now and then spawns, removes, moves or reshapes a body.
#[derive(Clone, Copy, Debug)]
struct Edit {
    action: u32,
    target: usize,
    place: Vec2,
    size: Fx,
    velocity: Vec2,
    spin: Fx,
}

fn any_edit() -> impl Strategy<Value = Edit> {
    let number = |limit: f64| (-limit..limit).prop_map(Fx::from_f64);
    let vector = |limit| (number(limit), number(limit)).prop_map(|(x, y)| Vec2::new(x, y));
    (0..8_u32, 0..8_usize, vector(5.0), (0.2..1.2).prop_map(Fx::from_f64), vector(4.0), number(5.0))
        .prop_map(|(action, target, place, size, velocity, spin)| Edit { action, target, place, size, velocity, spin })
}

fn apply(world: &mut World, Edit { action, target, place, size, velocity, spin }: Edit) {
    let body = Body::dynamic().at(place).velocity(velocity).spin(spin).rewindable();
    let picked = world.bodies().nth(target);
    let picked = picked.map(|body| (body.id(), body.shapes().next().unwrap().id()));
    let shape = Shape::rect(size, fx!(0.3)).at(vec2!(0.3, 0));
    match (action, picked) {
        (0, Some((body, _))) => world.despawn(body).unwrap(),
        (1, Some((body, _))) => world.body_mut(body).unwrap().teleport(place, Angle::QUARTER).unwrap(),
        (2, Some((_, old))) => world.set_shape(old, shape).unwrap(),
        (3, Some((body, _))) => drop(world.add_shape(body, Shape::circle(size))),
        (_, None) => drop(world.spawn(body, shape)),
        _ => {}
    }
}

fn fan() -> impl Iterator<Item = (Vec2, Vec2)> {
    (-6..=6).map(|x| (Vec2::new(fx!(0.83) * x, fx!(-9)), vec2!(1, 18)))
}

/// Each frame has three edits that are rolled back, two that stay, and how many steps back to cast. Returns the hits.
fn assert_past_matches_live(frames: Vec<([Edit; 3], [Edit; 2], u32)>) -> u32 {
    let capacity = Capacity::bodies(32).history(12, WINDOW);
    let (mut world, mut saved) = (empty(capacity), Snapshot::new(capacity).unwrap());
    let (mut seen, mut hits) = (vec![Vec::new()], 0);
    world.record_poses();
    for (now, (mispredicted, [before, after], back)) in (1_u64..).zip(frames) {
        world.save(&mut saved).unwrap();
        for edit in mispredicted {
            apply(&mut world, edit);
            world.step();
        }
        world.restore(&saved).unwrap();
        world.validate();

        apply(&mut world, before);
        world.step();
        apply(&mut world, after);
        world.record_poses();
        seen.push(fan().map(|(from, path)| world.cast_ray(from, path, Filter::new())).collect());

        let mut joiner = empty(Capacity::bodies(64).history(20, WINDOW + 3));
        joiner.load_bytes(&world.to_bytes()).unwrap();
        assert_eq!(joiner.checksum(), world.checksum());
        let step = (now - u64::from(back).min(now - 1)).max(1);
        for ((from, path), live) in fan().zip(&seen[step as usize]) {
            let cast = |world: &World, step, part| world.past(step, part).unwrap().cast_ray(from, path, Filter::new());
            let past = cast(&world, step, Fx::ZERO);
            assert_eq!(past.map(|hit| hit.target), live.map(|hit| hit.target), "step {step} from {now}");
            assert!(past.zip(*live).is_none_or(|(past, live)| (past.distance - live.distance).abs() < fx!(0.00001)));
            assert_eq!(cast(&joiner, step.min(now - 1), fx!(0.3)), cast(&world, step.min(now - 1), fx!(0.3)));
            hits += u32::from(past.is_some());
        }
    }
    hits
}

#[test]
fn the_past_is_what_live_casts_saw_after_rollbacks_and_for_a_late_joiner() {
    let hits = Cell::new(0);
    let frame = (prop::array::uniform(any_edit()), prop::array::uniform(any_edit()), 0..=WINDOW);
    proptest!(seeded(6), |(frames in vec(frame, 0..400))| hits.set(hits.get() + assert_past_matches_live(frames)));
    assert!(hits.get() > 1_000, "{hits:?}");
}

#[test]
fn worlds_that_differ_only_in_their_past_differ_in_checksum_until_it_expires() {
    let mut worlds = [fx!(1), fx!(2)].map(|x| {
        let mut world = empty(Capacity::bodies(4).history(1, WINDOW));
        let body = world.spawn(Body::fixed().at(Vec2::new(x, x)).rewindable(), wall()).unwrap();
        world.step();
        world.body_mut(body).unwrap().teleport(Vec2::ZERO, Angle::ZERO).unwrap();
        run(&mut world, WINDOW);
        world
    });
    assert_ne!(worlds[0].checksum(), worlds[1].checksum());
    let difference = Difference::first(&worlds[0], &worlds[1]).unwrap();
    assert_eq!(difference.to_string(), "history[0].poses[0].position.x: 1 vs 2");
    worlds.iter_mut().for_each(World::step);
    assert_eq!(worlds[0].checksum(), worlds[1].checksum());
}

#[test]
fn a_save_copies_only_the_newest_poses() {
    let copied = |capacity: Capacity, body: Body| {
        let (mut world, mut saved) = (empty(capacity), Snapshot::new(capacity).unwrap());
        for y in 0..8 {
            world.spawn(body.at(vec2!(0, 3) * Fx::from_int(y)).velocity(Vec2::X), wall()).unwrap();
        }
        run(&mut world, 300);
        world.save(&mut saved).unwrap();
        world.step();
        (world.save_counting(&mut saved).unwrap(), world.checksum())
    };
    let (plain, roomy) = (Capacity::bodies(8), Capacity::bodies(8).history(8, 200));
    let without = copied(plain, Body::kinematic());
    assert_eq!(copied(roomy, Body::kinematic()), without);
    // Eight poses of 32 bytes, and a chunk of eight row heads of 16.
    assert_eq!(copied(roomy, Body::kinematic().rewindable()).0, without.0 + 8 * 32 + 8 * 16);
}

#[test]
fn bytes_with_more_history_than_there_is_room_for_are_refused() {
    let (mut world, _) = range();
    run(&mut world, 30);
    for capacity in [Capacity::bodies(16), Capacity::bodies(16).history(4, WINDOW - 1)] {
        let mut small = empty(capacity);
        let before = small.checksum();
        assert!(small.load_bytes(&world.to_bytes()).is_err());
        assert_eq!(small.checksum(), before);
    }
}
