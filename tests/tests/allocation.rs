//! Step, save, restore and checksum never touch the heap once a match has warmed up, nor ever in borrowed storage.

#[path = "../../core/tests/sim/counting.rs"]
mod counting;

use std::hint::black_box;

use tickback::{
    Body, Capacity, Fx, Game, Memory, Projectile, Settings, Shape, Simulation, Snapshot, Vec2, World, fx, vec2,
};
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

/// Sixty steps, each saved, rolled back by three and played again, in a ring as long as a session's.
fn play_with_rollbacks(world: &mut World, ring: &mut [Snapshot]) {
    for _ in 0..60 {
        let (from, len) = (world.steps().saturating_sub(3) as usize, ring.len());
        world.restore(&ring[from % len]).unwrap();
        for _ in 0..4 {
            world.step();
            world.save(&mut ring[world.steps() as usize % len]).unwrap();
        }
        black_box((world.checksum(), ring[from % len].checksum()));
    }
}

#[test]
fn a_large_world_that_has_warmed_up_rolls_back_without_allocating() {
    let mut world = World::new(Capacity::new(), Settings::new()).unwrap();
    world.reuse_steps(8).unwrap();
    let shapes = [Shape::circle(fx!(0.3)).restitution(fx!(0.5)), Shape::rect(fx!(0.3), fx!(0.3))];
    let mut movers = Vec::new();
    for i in 0..1200 {
        let at = Vec2::new(Fx::from_int(i * 2), Fx::ZERO);
        world.spawn(Body::fixed().at(at), Shape::rect(fx!(1), fx!(0.5))).unwrap();
        movers.push(world.spawn(Body::dynamic().at(at + vec2!(0, 1)), shapes[i as usize % 2]).unwrap());
    }
    let mut ring: Vec<_> = (0..42).map(|_| Snapshot::new(Capacity::new()).unwrap()).collect();
    world.save(&mut ring[0]).unwrap();
    // Everything jumps, lands and falls asleep, while a stream of shots flies past.
    let mut round = || {
        for _ in 0..4 {
            movers.iter().for_each(|&id| world.body_mut(id).unwrap().set_velocity(vec2!(0, 2)));
            (0..400).for_each(|i| _ = world.fire(Projectile::new(vec2!(0, 5) * i, Vec2::X).lifetime(90)).unwrap());
            world.step();
            world.save(&mut ring[world.steps() as usize % 42]).unwrap();
        }
        (0..3).for_each(|_| play_with_rollbacks(&mut world, &mut ring));
        assert!(world.body(movers[1]).unwrap().is_asleep());
    };
    assert!(counting::allocations(|| (0..3).for_each(|_| round())) > 0);
    without_allocating(|| (0..4).for_each(|_| round()));
}

#[test]
fn borrowed_storage_never_allocates() {
    let capacity = Capacity::bodies(400);
    let mut bytes = vec![0; capacity.world_bytes() + capacity.reuse_bytes(4) + capacity.snapshot_bytes()];
    let shapes = [
        Shape::circle(fx!(0.3)),
        Shape::rect(fx!(0.3), fx!(0.3)),
        Shape::capsule(vec2!(-0.2, 0), vec2!(0.2, 0), fx!(0.15)),
    ];
    without_allocating(|| {
        let mut memory = Memory::new(&mut bytes);
        let mut world = World::new_in(&mut memory, capacity, Settings::new()).unwrap();
        let mut slot = Snapshot::new_in(&mut memory, capacity).unwrap();
        world.reuse_steps_in(&mut memory, 4).unwrap();
        world.spawn(Body::fixed(), Shape::rect(fx!(50), fx!(1))).unwrap();
        let mut events = 0;
        for frame in 0..399 {
            let at = Vec2::new(Fx::from_ratio(frame * 7 % 23, 2), fx!(9));
            world.spawn(Body::dynamic().at(at), shapes[frame as usize % 3]).unwrap();
            world.save(&mut slot).unwrap();
            world.step();
            let first_try = world.checksum();
            black_box(slot.checksum());
            world.restore(&slot).unwrap();
            world.step();
            assert_eq!(world.checksum(), first_try);
            assert!(world.reused_bodies() > 0);
            events += world.events().count();
        }
        assert!(events > 400, "only {events} events, so little can have collided");
    });
}

/// The first run is the warm-up.
fn roll_back<G: Game>(sim: &mut Simulation<'static, G>) {
    let [start, mut slot] = [(); 2].map(|()| sim.new_saved(&mut Memory::heap()).unwrap());
    let mut run = || {
        sim.restore(&start).unwrap();
        for _ in 0..5000 {
            sim.save(&mut slot).unwrap();
            sim.tick(&[]).unwrap();
            let first_try = sim.checksum();
            sim.restore(&slot).unwrap();
            sim.tick(&[]).unwrap();
            assert_eq!(sim.checksum(), first_try);
        }
    };
    println!("{} allocations in the warm-up", counting::allocations(&mut run));
    without_allocating(run);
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
