//! The broad phase's caches, against brute force and against a world that has none.

use proptest::prelude::{any, proptest};
use tickback::{Angle, Body, BodyId, BodyKind, Capacity, Fx, Rng, Settings, Shape, Vec2, World, fx, vec2};

use crate::property::seeded;
use crate::scenes::*;

fn scatter(rng: &mut Rng, half: i32) -> Vec2 {
    Vec2::new(rng.signed() * half, rng.signed() * half)
}

fn any_shape(rng: &mut Rng) -> Shape {
    let shapes = [
        Shape::circle(fx!(0.3)),
        unit_box(),
        Shape::capsule(vec2!(-1, -0.5), vec2!(1, 0.5), fx!(0.1)),
        Shape::polygon(&[vec2!(-0.4, 0), vec2!(0.4, 0), vec2!(0, 0.7)]),
    ];
    let shape = shapes[rng.below(4) as usize];
    if rng.below(4) == 0 { shape.layers(1 << rng.below(2), rng.below(4)) } else { shape }
}

/// A body of any kind somewhere over the floor. Some have a sensor as well.
fn spawn_any(world: &mut World, rng: &mut Rng, speed: i32) -> BodyId {
    let body = match rng.below(12) {
        0 => Body::fixed(),
        1 => Body::kinematic().velocity(scatter(rng, speed)).spin(rng.signed() * speed),
        2 => Body::dynamic().velocity(scatter(rng, 4 * speed)).fast(),
        _ => Body::dynamic().velocity(scatter(rng, speed)).damping(fx!(3), fx!(3)),
    };
    let shapes = [any_shape(rng), Shape::circle(fx!(1)).sensor()];
    let place = vec2!(0, 1.5) + Vec2::new(rng.signed() * 20, rng.signed());
    world.spawn_compound(body.at(place), &shapes[..1 + usize::from(rng.below(6) == 0)]).unwrap()
}

fn meddle(world: &mut World, rng: &mut Rng, speed: i32) {
    let ids: Vec<_> = world.bodies().skip(1).map(|body| body.id()).collect();
    let id = ids[rng.below(ids.len() as u32) as usize];
    match rng.below(40) {
        0 => _ = spawn_any(world, rng, speed),
        1 => world.despawn(id).unwrap(),
        2 => world.body_mut(id).unwrap().teleport(vec2!(0, 3) + scatter(rng, 2), Angle::ZERO).unwrap(),
        3 => {
            let kind = [BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic][rng.below(3) as usize];
            world.body_mut(id).unwrap().set_kind(kind).unwrap();
        }
        4 => {
            let shape = world.body(id).unwrap().shapes().next().unwrap().id();
            world.set_shape(shape, any_shape(rng)).unwrap();
        }
        5..8 => world.body_mut(id).unwrap().set_velocity(scatter(rng, 2 * speed)),
        _ => {}
    }
}

/// Stacks, and something that strains the search for pairs: a crowd, debris on one point, huge shapes, or strays at the
/// world's corners.
fn strained(world: &mut World, strain: u32) {
    ground_at(world, Vec2::ZERO);
    (0..8).for_each(|i| _ = pyramid(world, at(f64::from(4 * i - 48), 0.0), 3));
    heap(world, vec2!(5, 0), 24, 1);
    for i in 0..[70, 200, 3, 4][strain as usize] {
        let sign = |bit: i32| f64::from(i >> bit & 1) * 2.0 - 1.0;
        let (body, shape) = match strain {
            0 => (dynamic(30.0, 1.0), Shape::circle(fx!(0.3))),
            1 => (dynamic(30.0, 0.3), Shape::circle(fx!(0.3)).layers(2, 1)),
            2 => (dynamic(0.0, f64::from(60 + 70 * i)).spin(fx!(1)), Shape::rect(fx!(45), fx!(20))),
            _ => (dynamic(sign(0) * 999_990.0, sign(1) * 999_990.0).velocity(at(sign(0), sign(1)) * 280), unit_box()),
        };
        world.spawn(body, shape).unwrap();
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    /// Rollbacks with reuse, in worlds too large for the fuzzer's, where the pairs may be too many to list.
    #[test]
    fn no_rollback_changes_a_strained_step(seed in any::<u64>(), strain in 0..4u32, speed in 0..60) {
        let (mut rng, mut world) = (Rng::new(seed), world(Settings::new().sleep(seed % 2 == 0)));
        strained(&mut world, strain);
        world.reuse_steps(8).unwrap();
        let mut slots = vec![saved(&world)];
        for step in 0..120 {
            match rng.below(40) {
                0..8 => {
                    slots.truncate(slots.len().saturating_sub(rng.below(4) as usize).max(1));
                    world.restore(slots.last().unwrap()).unwrap();
                }
                8 => {
                    let settings = world.settings().tick_rate(20 + rng.below(100)).gravity(scatter(&mut rng, 10));
                    world.set_settings(settings).unwrap();
                }
                _ => meddle(&mut world, &mut rng, speed),
            }
            let mut fresh = World::new(Capacity::bodies(400), Settings::new()).unwrap();
            fresh.load_bytes(&world.to_bytes()).unwrap();
            fresh.step();
            world.step();
            assert_eq!(world.checksum(), fresh.checksum(), "step {step}");
            slots.push(saved(&world));
        }
    }

    /// A world that has just been loaded has no lists, skins or fat bounds left from the past.
    #[test]
    fn no_history_changes_a_step(seed in any::<u64>(), speed in 0..12) {
        let (mut rng, mut world) = (Rng::new(seed), grounded(Settings::new()));
        (0..45).for_each(|_| _ = spawn_any(&mut world, &mut rng, speed));
        let mut slot = saved(&world);
        for step in 0..200 {
            match rng.below(30) {
                0..4 => slot = saved(&world),
                4 => world.restore(&slot).unwrap(),
                _ => meddle(&mut world, &mut rng, speed),
            }
            let mut fresh = World::new(world.capacity(), Settings::new()).unwrap();
            fresh.load_bytes(&world.to_bytes()).unwrap();
            fresh.step();
            run(&mut world, 1);
            assert_eq!(world.checksum(), fresh.checksum(), "step {step}");
        }
    }

    /// Discs that fly as one have a contact just where they are within the speculative distance of 2 cm.
    #[test]
    fn a_flock_has_the_contacts_that_brute_force_finds(seed in any::<u64>(), speed in 0..100, half in 3..30) {
        let (mut rng, mut world) = (Rng::new(seed), world(weightless()));
        let flock = Body::dynamic().velocity(scatter(&mut rng, speed));
        let disc = |i: i32| (scatter(&mut rng, half), Fx::from_ratio(if i % 50 == 0 { 200 } else { 5 + i % 30 }, 100));
        let discs: Vec<_> = (0..250).map(disc).collect();
        for &(center, radius) in &discs {
            world.spawn(flock.at(center), Shape::circle(radius)).unwrap();
        }
        let pairs = discs.iter().enumerate().flat_map(|(i, a)| discs[..i].iter().map(move |b| (a, b)));
        let gaps: Vec<_> = pairs.map(|(a, b)| a.0.distance(b.0) - a.1 - b.1).collect();
        let within = |gap: Fx| gaps.iter().filter(|&&it| it <= gap).count() as u32;
        run(&mut world, 1);
        // At speed the bounds of so many meet that the densest flocks count as crowds, and lose contacts.
        let least = if half * half > 4 * speed { within(fx!(0)) } else { 0 };
        assert!((least..=within(fx!(0.0201))).contains(&world.contact_count()));
    }
}

#[test]
fn one_stack_among_many_sleepers_wakes_with_its_own_contacts() {
    let [among_many, alone] = [0..40, 17..18].map(|columns| {
        let mut world = grounded(Settings::new());
        let boxes = columns.flat_map(|column| (0..5).map(move |row| (column, row)));
        let mut spawn = |(column, row): (i32, i32)| {
            (column, world.spawn(dynamic(f64::from(2 * column - 40), 0.5 + f64::from(row)), unit_box()).unwrap())
        };
        let stack: Vec<_> = boxes.map(&mut spawn).filter(|&(column, _)| column == 17).map(|(_, id)| id).collect();
        for _ in 0..2 {
            run(&mut world, 150);
            assert!(world.bodies().skip(1).all(|body| body.is_asleep()));
            world.body_mut(stack[4]).unwrap().set_velocity(vec2!(0.5, 0));
            run(&mut world, 1);
            assert_eq!(world.bodies().skip(1).filter(|body| !body.is_asleep()).count(), 5);
        }
        run(&mut world, 20);
        stack.iter().map(|&id| position(&world, id)).collect::<Vec<_>>()
    });
    assert_eq!(among_many, alone);
}

/// Bodies that were woken between steps have their contact in the sleepers' list until the next.
#[test]
fn a_restore_ends_the_clearance_of_a_pair_whose_contact_has_yet_to_wake() {
    let mut world = world(Settings::new().gravity(Vec2::ZERO));
    let [_, id] = [0.0, 0.6].map(|x| world.spawn(dynamic(x, x * 4.0 / 3.0), Shape::circle(fx!(0.5))).unwrap());
    run(&mut world, 100);
    assert!(world.body(id).unwrap().is_asleep() && world.contact_count() == 1);
    world.body_mut(id).unwrap().teleport(vec2!(0.8, 0.8), Angle::ZERO).unwrap();
    let slot = saved(&world);
    run(&mut world, 3);
    let checksum = world.checksum();
    world.restore(&slot).unwrap();
    run(&mut world, 3);
    assert_eq!(world.checksum(), checksum);
}
