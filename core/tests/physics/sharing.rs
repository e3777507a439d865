//! Snapshots on the heap share what is the same in them, and must still each hold their own state.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use tickback::{Capacity, Projectile, Settings, Shape, Snapshot, Vec2, World, fx, vec2};

use crate::property::seeded;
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

const SLOTS: usize = 6;

#[derive(Clone, Copy, Debug)]
enum Action {
    Step,
    Despawn(Index),
    Spawn { x: u32 },
    Kick(Index),
    Fire,
    Restore { slot: usize },
    Read { slot: usize },
    Save { slot: usize, is_fresh: bool },
}

fn any_action() -> impl Strategy<Value = Action> {
    prop_oneof![
        4 => Just(Action::Step),
        2 => any::<Index>().prop_map(Action::Despawn),
        2 => (0..1800_u32).prop_map(|x| Action::Spawn { x }),
        2 => any::<Index>().prop_map(Action::Kick),
        2 => Just(Action::Fire),
        3 => (0..SLOTS).prop_map(|slot| Action::Restore { slot }),
        3 => (0..SLOTS).prop_map(|slot| Action::Read { slot }),
        6 => (0..SLOTS, prop::bool::weighted(0.125)).prop_map(|(slot, is_fresh)| Action::Save { slot, is_fresh }),
    ]
}

/// Takes each action in the first of two worlds, or in the second if its flag is set. The worlds use the same slots.
fn assert_slots_keep_their_state(actions: Vec<(bool, Action)>) {
    let mut worlds = [town(), town()];
    worlds[0].reuse_steps(3).unwrap();
    let mut slots = [(); SLOTS].map(|()| (saved(&worlds[0]), worlds[0].to_bytes(), worlds[0].checksum()));
    let pick = |world: &World, body: Index| world.bodies().nth(body.index(world.body_count() as usize)).unwrap().id();
    for (is_second, action) in actions {
        let world = &mut worlds[usize::from(is_second)];
        match action {
            Action::Step => world.step(),
            Action::Despawn(body) => world.despawn(pick(world, body)).unwrap(),
            Action::Spawn { x } => _ = world.spawn(dynamic(x.into(), 3.0).rewindable(), unit_box()).unwrap(),
            Action::Kick(body) => world.body_mut(pick(world, body)).unwrap().apply_impulse(vec2!(0, 1)),
            Action::Fire => {
                (0..90).for_each(|i| _ = world.fire(Projectile::new(vec2!(0, 9) * i, Vec2::X).lifetime(40)).unwrap())
            }
            Action::Restore { slot } => {
                let (slot, bytes, checksum) = &slots[slot];
                world.restore(slot).unwrap();
                assert!(world.to_bytes() == *bytes && world.checksum() == *checksum);
            }
            Action::Read { slot } => {
                let (slot, bytes, checksum) = &mut slots[slot];
                assert!(slot.to_bytes().unwrap() == *bytes && slot.checksum() == *checksum);
            }
            Action::Save { slot, is_fresh } => {
                let (slot, bytes, checksum) = &mut slots[slot];
                if is_fresh {
                    *slot = Snapshot::new(Capacity::new()).unwrap();
                }
                world.save(slot).unwrap();
                let mut fresh = World::new(Capacity::new(), Settings::new()).unwrap();
                *bytes = world.to_bytes();
                fresh.load_bytes(bytes).unwrap();
                *checksum = fresh.checksum();
            }
        }
    }
}

#[test]
fn slots_that_share_pages_each_keep_the_state_that_was_saved_into_them() {
    let actions = vec((prop::bool::weighted(0.125), any_action()), 0..900);
    proptest!(seeded(3), |(actions in actions)| assert_slots_keep_their_state(actions));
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
