//! Reuse of earlier results, against the same world without it.

use std::cell::Cell;

use proptest::collection::vec;
use proptest::prelude::{Just, Strategy, any, prop, prop_oneof, proptest};
use proptest::sample::select;
use tickback::{Angle, Body, BodyId, Capacity, Fx, Joint, Rng, Settings, Shape, Snapshot, Vec2, World, fx, vec2};

use crate::property::seeded;
use crate::scenes::{at, awake, borrowed, dynamic, fixed, ground_at, run, saved, unit_box, weightless};

const DEPTH: usize = 6;

/// Eight islands within reach of each other: heaps on tiles and on lifts, and chains.
fn islands(capacity: Capacity, settings: Settings) -> World<'static> {
    let mut world = World::new(capacity, settings).unwrap();
    for island in 0..8 {
        let x = f64::from(island) * 5.0;
        let floor = if island % 4 == 1 { Body::kinematic().at(at(x, -0.5)).spin(fx!(0.02)) } else { fixed(x, -0.5) };
        let tiles = [-1.25, 1.25].map(|x| Shape::rect(fx!(1.25), fx!(0.5)).at(at(x, 0.0)));
        let mut last = world.spawn_compound(floor, &tiles).unwrap();
        for item in 0..4 {
            let place = at(x + f64::from(item % 2) * 1.1 - 0.5, 0.5 + f64::from(item / 2) * 1.1);
            let shape = if item == 3 { Shape::circle(fx!(0.4)).restitution(fx!(0.7)) } else { unit_box() };
            let body = world.spawn(Body::dynamic().at(place), shape).unwrap();
            if island % 4 == 2 {
                world.add_joint(last, body, Joint::revolute(place - vec2!(0.5, 0)).break_force(fx!(300))).unwrap();
            }
            last = body;
        }
    }
    world.spawn(fixed(10.0, 1.0), Shape::circle(fx!(3)).sensor()).unwrap();
    world
}

/// One of the things that a game may do before a step.
fn meddle(world: &mut World, seed: u64) {
    let mut rng = Rng::new(seed);
    let mut pick = || world.bodies().nth(rng.below(world.body_count()) as usize).unwrap().id();
    let (id, other): (BodyId, BodyId) = (pick(), pick());
    let (push, body) = (Vec2::new(rng.signed(), rng.signed()), world.body(id).unwrap());
    let (place, shape) = (body.position(), body.shapes().next().map(|shape| (shape.id(), shape.def())));
    match (rng.below(16), shape) {
        (0, _) => _ = world.spawn(Body::dynamic().at(place + vec2!(0.3, 2)).velocity(push * 20), unit_box()),
        (1, _) if world.body_count() > 35 => _ = world.despawn(id),
        (2, _) => _ = world.body_mut(id).unwrap().teleport(place + push * fx!(0.1), Angle::ZERO),
        (3, Some((shape, def))) => _ = world.set_shape(shape, def.friction(rng.unit())),
        (4, Some((shape, _))) if seed.is_multiple_of(3) => _ = world.remove_shape(shape),
        (5, _) if seed.is_multiple_of(4) => {
            _ = world.add_joint(id, other, Joint::revolute(place).break_force(fx!(100)))
        }
        (6, _) => world.body_mut(id).unwrap().apply_force(push * 200),
        (7, _) => world.body_mut(id).unwrap().set_tag(seed),
        (8, _) => _ = world.body_mut(id).unwrap().set_damping(rng.unit(), Fx::ZERO),
        (9, _) => world.body_mut(id).unwrap().set_frozen(seed.is_multiple_of(4)),
        (10, _) if seed.is_multiple_of(8) => world.set_gravity(vec2!(0, -10) + push).unwrap(),
        _ => world.body_mut(id).unwrap().apply_impulse(push * 6),
    }
}

/// What a frame learns about the frame that it rolls back to.
#[derive(Clone, Copy, Debug)]
enum Correction {
    Nothing,
    /// The game did one more thing there: [`meddle`] with this seed.
    Add(u64),
    /// It did nothing there after all.
    Clear,
}

/// For each frame, how deep it rolls back and what it learns.
fn any_frames() -> impl Strategy<Value = Vec<(usize, Correction)>> {
    let add = any::<u32>().prop_map(|seed| Correction::Add(seed.into()));
    vec((0..DEPTH, prop_oneof![2 => Just(Correction::Nothing), 1 => add, 1 => Just(Correction::Clear)]), 0..400)
}

/// Plays a match in which each frame learns of one more thing that happened some frames ago. Returns the checksum after
/// every step, and how many bodies were reused.
fn play(mut world: World, frames: &[(usize, Correction)], reuse: u32) -> (Vec<u64>, u32) {
    world.reuse_steps(reuse).unwrap();
    let mut slots: Vec<_> = (0..=DEPTH).map(|_| Snapshot::new(world.capacity()).unwrap()).collect();
    let (mut deeds, mut checksums, mut reused) = (vec![Vec::new(); frames.len()], Vec::new(), 0);
    world.save(&mut slots[0]).unwrap();
    for (now, &(depth, correction)) in frames.iter().enumerate() {
        let from = now.saturating_sub(depth);
        match correction {
            Correction::Nothing => {}
            Correction::Add(seed) => deeds[from].push(seed),
            Correction::Clear => deeds[from].clear(),
        }
        world.restore(&slots[from % slots.len()]).unwrap();
        for (frame, deeds) in deeds.iter().enumerate().take(now + 1).skip(from) {
            deeds.iter().for_each(|&deed| meddle(&mut world, deed));
            world.step();
            world.save(&mut slots[(frame + 1) % (DEPTH + 1)]).unwrap();
            checksums.push(world.checksum());
            reused += world.reused_bodies();
        }
    }
    (checksums, reused)
}

#[test]
fn reuse_changes_no_checksum() {
    let reused = Cell::new(0);
    // Some run out of room for contacts or events, and some remember too few steps.
    proptest!(seeded(60), |(
        frames in any_frames(),
        contacts in select(vec![256, 256, 45]),
        events in prop_oneof![5 => Just(900), 1 => Just(3)],
        steps in prop_oneof![4 => Just(8), 1 => Just(3)],
        sleep in prop::bool::ANY,
    )| {
        let capacity = Capacity::bodies(64).contacts(contacts).events(events);
        let settings = Settings::new().sleep(sleep);
        let [off, on] = [0, steps].map(|steps| play(islands(capacity, settings), &frames, steps));
        let parted = on.0.iter().zip(&off.0).position(|(on, off)| on != off);
        assert_eq!((parted, off.1), (None, 0));
        reused.set(reused.get() + on.1);
    });
    assert!(reused.get() > 200_000, "only {} bodies were reused", reused.get());
}

#[test]
fn a_kick_costs_only_its_own_island() {
    let mut world = World::new(Capacity::bodies(64), awake()).unwrap();
    world.reuse_steps(8).unwrap();
    world.spawn(fixed(0.0, -0.5), Shape::rect(fx!(50), fx!(0.5))).unwrap();
    let stacks = (0..30).map(|item| dynamic(f64::from(item / 3) * 4.0, 0.5 + f64::from(item % 3)));
    let boxes: Vec<_> = stacks.map(|body| world.spawn(body, unit_box()).unwrap()).collect();
    let mut slot = Snapshot::new(world.capacity()).unwrap();
    world.save(&mut slot).unwrap();
    let mut run = |kick: Vec2| {
        world.restore(&slot).unwrap();
        world.body_mut(boxes[4]).unwrap().apply_impulse(kick);
        [(); 8].map(|()| {
            world.step();
            world.reused_bodies()
        })
    };
    assert_eq!([Vec2::ZERO, Vec2::X, Vec2::X].map(&mut run), [[0; 8], [27; 8], [30; 8]]);
    assert_eq!(world.reuse_steps(32).unwrap_err().to_string(), "steps to reuse 32 is outside 0..=31");
}

#[test]
fn reuse_rests_while_every_rollback_changes_everything_and_then_returns() {
    let [off, on] = [0, 8].map(|steps| {
        let mut world = World::new(Capacity::bodies(20), weightless()).unwrap();
        world.reuse_steps(steps).unwrap();
        let bodies = Vec::from_iter((0..20).map(|y| world.spawn(dynamic(0.0, f64::from(2 * y)), unit_box()).unwrap()));
        let (slot, mut checksums) = (saved(&world), Vec::new());
        // Each of rounds 1 to 8 repeats eight steps with another kick, and the later ones have the same.
        let gains = Vec::from_iter((0..60).map(|round| {
            world.restore(&slot).unwrap();
            for &body in &bodies {
                world.body_mut(body).unwrap().apply_impulse(Vec2::X * Fx::from_int(round.min(8)));
            }
            run(&mut world, 8);
            checksums.push(world.checksum());
            world.reused_bodies()
        }));
        (checksums, gains)
    });
    assert_eq!(on.0, off.0);
    assert_eq!(on.1, Vec::from_iter((0..60).map(|round| if round < 9 + 192 / 8 { 0 } else { 20 })));
}

#[test]
fn no_memos_are_kept_while_nothing_rolls_back_unless_rollbacks_prove_to_come() {
    let mut world = World::new(Capacity::bodies(20), weightless()).unwrap();
    world.reuse_steps(8).unwrap();
    (0..20).for_each(|y| _ = world.spawn(dynamic(0.0, f64::from(2 * y)).velocity(Vec2::X), unit_box()).unwrap());
    let gains = [10, 100, 100, 200, 0].map(|quiet_steps| {
        run(&mut world, quiet_steps);
        let slot = saved(&world);
        world.step();
        world.restore(&slot).unwrap();
        world.step();
        world.reused_bodies()
    });
    assert_eq!(gains, [20, 0, 20, 0, 20]);
}

/// Takes three steps, goes back, makes a `change` and takes them again. The checksums must not depend on reuse.
fn assert_retaken_alike(build: fn() -> World<'static>, change: fn(&mut World)) {
    let [off, on] = [0, 4].map(|steps| {
        let mut world = build();
        world.reuse_steps(steps).unwrap();
        let mut slot = Snapshot::new(world.capacity()).unwrap();
        world.step();
        world.save(&mut slot).unwrap();
        (0..3).for_each(|_| world.step());
        world.restore(&slot).unwrap();
        change(&mut world);
        [(); 3].map(|()| {
            world.step();
            world.checksum()
        })
    });
    assert_eq!(on, off);
}

#[test]
fn a_contact_that_alone_differs_is_not_reused() {
    // A box glides past a floor without touching it. An edit has their contact measured again, and moves nothing.
    let build = || {
        let mut world = World::new(Capacity::bodies(3), weightless()).unwrap();
        world.spawn(dynamic(0.0, 0.51).velocity(vec2!(0.1, 0)), unit_box()).unwrap();
        world.spawn(dynamic(0.0, 9.0), unit_box()).unwrap();
        ground_at(&mut world, Vec2::ZERO);
        world
    };
    assert_retaken_alike(build, |world| {
        let shape = world.bodies().next().unwrap().shapes().next().unwrap();
        let (id, def) = (shape.id(), shape.def());
        [def.friction(Fx::ONE), def].into_iter().for_each(|def| world.set_shape(id, def).unwrap());
    });
}

#[test]
fn an_untouched_island_loses_its_contact_when_the_pool_fills() {
    let build = || {
        let mut world = borrowed(Capacity::bodies(12).contacts(10), awake());
        world.spawn(dynamic(-9.0, 9.0), unit_box()).unwrap();
        (0..10).for_each(|item| _ = world.spawn(dynamic(f64::from(item) * 3.0, 0.5), unit_box()).unwrap());
        ground_at(&mut world, Vec2::ZERO);
        world
    };
    assert_retaken_alike(build, |world| {
        let first = world.bodies().next().unwrap().id();
        world.body_mut(first).unwrap().teleport(at(-9.0, 0.5), Angle::ZERO).unwrap();
    });
}
