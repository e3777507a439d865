//! Snapshots on the heap share what is the same in them, and must still each hold their own state.

use tickback::{Capacity, Projectile, Rng, Settings, Shape, Snapshot, Vec2, World, fx, vec2};

use crate::scenes::*;

/// Every table and the list of sleeping contacts are larger than a snapshot keeps to itself.
fn town() -> World<'static> {
    let mut world = World::new(Capacity::new(), Settings::new()).unwrap();
    for i in 0..900 {
        world.spawn(fixed(f64::from(i) * 2.0, -0.5), Shape::rect(fx!(1), fx!(0.5))).unwrap();
        world.spawn(dynamic(f64::from(i) * 2.0, 0.5), unit_box()).unwrap();
    }
    run(&mut world, 40);
    world
}

fn meddle(world: &mut World, rng: &mut Rng) {
    let id = world.bodies().nth(rng.below(world.body_count()) as usize).unwrap().id();
    match rng.below(6) {
        0 => world.despawn(id).unwrap(),
        1 => _ = world.spawn(dynamic(f64::from(rng.below(1800)), 3.0).rewindable(), unit_box()).unwrap(),
        2 => world.body_mut(id).unwrap().apply_impulse(vec2!(0, 1)),
        3 => (0..90).for_each(|i| _ = world.fire(Projectile::new(vec2!(0, 9) * i, Vec2::X).lifetime(40)).unwrap()),
        _ => world.step(),
    }
}

#[test]
fn slots_that_share_pages_each_keep_the_state_that_was_saved_into_them() {
    let (mut rng, mut worlds) = (Rng::new(1), [town(), town()]);
    worlds[0].reuse_steps(3).unwrap();
    let mut slots: Vec<_> = (0..6).map(|_| (saved(&worlds[0]), worlds[0].to_bytes(), worlds[0].checksum())).collect();
    for turn in 0..900 {
        let world = &mut worlds[usize::from(rng.below(8) == 0)];
        let (slot, bytes, checksum) = &mut slots[rng.below(6) as usize];
        match rng.below(8) {
            0 => {
                world.restore(slot).unwrap();
                assert!(world.to_bytes() == *bytes && world.checksum() == *checksum, "turn {turn}");
            }
            1 => assert!(slot.to_bytes().unwrap() == *bytes && slot.checksum() == *checksum, "turn {turn}"),
            2..4 => {
                if rng.below(8) == 0 {
                    *slot = Snapshot::new(Capacity::new()).unwrap();
                }
                world.save(slot).unwrap();
                let mut fresh = World::new(Capacity::new(), Settings::new()).unwrap();
                *bytes = world.to_bytes();
                fresh.load_bytes(bytes).unwrap();
                *checksum = fresh.checksum();
            }
            _ => meddle(world, &mut rng),
        }
    }
}

#[test]
fn a_second_slot_copies_little_of_a_large_world() {
    let world = town();
    let mut slots = [(); 2].map(|()| Snapshot::new(Capacity::new()).unwrap());
    let [first, second] = slots.each_mut().map(|slot| world.save_counting(slot).unwrap());
    assert!(second * 5 < first, "{first} and {second} bytes");
}

#[test]
fn worlds_and_slots_can_be_shared_between_threads() {
    let world = town();
    let slots =
        std::thread::scope(|scope| [(); 4].map(|()| scope.spawn(|| saved(&world))).map(|it| it.join().unwrap()));
    std::thread::scope(|scope| {
        for slot in &slots {
            scope.spawn(|| assert!(slot.to_bytes().unwrap() == world.to_bytes()));
        }
    });
}
