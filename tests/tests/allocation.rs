//! Step, save, restore and checksum never touch the heap, from their very first call.

#[path = "../../core/tests/sim/counting.rs"]
mod counting;

use std::hint::black_box;

use tickback::{Body, Capacity, Fx, Game, Memory, Settings, Shape, Simulation, Snapshot, Vec2, World, fx, vec2};
use tickback_games::barrage::{self, Barrage};
use tickback_games::brawl::{self, Brawl};
use tickback_games::sumo::{Rules, Sumo, Tuning};

#[track_caller]
fn without_allocating<T>(work: impl FnOnce() -> T) -> T {
    let mut result = None;
    assert_eq!(counting::allocations(|| result = Some(black_box(work()))), 0, "allocations were made");
    result.unwrap()
}

#[test]
#[should_panic(expected = "allocations were made")]
fn the_counter_sees_an_allocation() {
    without_allocating(|| Box::new(1));
}

#[test]
fn a_growing_heap_of_bodies_rolls_back_without_allocating() {
    let capacity = Capacity::bodies(400);
    let mut world = World::new(capacity, Settings::new()).unwrap();
    let mut slot = Snapshot::new(capacity).unwrap();
    world.reuse_steps(4).unwrap();
    world.spawn(Body::fixed(), Shape::rect(fx!(50), fx!(1))).unwrap();
    let shapes = [
        Shape::circle(fx!(0.3)),
        Shape::rect(fx!(0.3), fx!(0.3)),
        Shape::capsule(vec2!(-0.2, 0), vec2!(0.2, 0), fx!(0.15)),
    ];
    let mut events = 0;
    for frame in 0..399 {
        let at = Vec2::new(Fx::from_ratio(frame * 7 % 23, 2), fx!(9));
        without_allocating(|| world.spawn(Body::dynamic().at(at), shapes[frame as usize % 3])).unwrap();
        without_allocating(|| world.save(&mut slot)).unwrap();
        without_allocating(|| world.step());
        let first_try = without_allocating(|| world.checksum());
        without_allocating(|| slot.checksum());
        without_allocating(|| world.restore(&slot)).unwrap();
        without_allocating(|| world.step());
        assert_eq!(without_allocating(|| world.checksum()), first_try);
        assert!(world.reused_bodies() > 0);
        events += world.events().count();
    }
    assert!(events > 400, "only {events} events, so little can have collided");
}

fn roll_back<G: Game>(sim: &mut Simulation<'static, G>) {
    let mut slot = sim.new_saved(&mut Memory::heap()).unwrap();
    for _ in 0..5000 {
        without_allocating(|| sim.save(&mut slot)).unwrap();
        without_allocating(|| sim.tick(&[])).unwrap();
        let first_try = without_allocating(|| sim.checksum());
        without_allocating(|| sim.restore(&slot)).unwrap();
        without_allocating(|| sim.tick(&[])).unwrap();
        assert_eq!(without_allocating(|| sim.checksum()), first_try);
    }
}

#[test]
fn whole_rounds_of_sumo_roll_back_without_allocating() {
    let mut sim = Simulation::<Sumo>::new(Tuning::default(), Rules::new(8), 1).unwrap();
    roll_back(&mut sim);
    assert!(sim.game().round >= 3);
}

#[test]
fn a_barrage_rolls_back_without_allocating() {
    let rules = barrage::Rules { density: 1, ..barrage::Rules::new(2) };
    let mut sim = Simulation::<Barrage>::new(barrage::Tuning::default(), rules, 1).unwrap();
    roll_back(&mut sim);
    assert!(sim.game().ships.iter().all(|ship| ship.grazes > 0));
}

/// Brawl uses joints, sensors, queries and the character mover.
#[test]
fn a_brawl_rolls_back_without_allocating() {
    let mut sim = Simulation::<Brawl>::new(brawl::Assets::default(), brawl::Rules::new(4), 1).unwrap();
    roll_back(&mut sim);
    assert!(sim.game().fighters.iter().any(|fighter| fighter.falls > 0));
}
