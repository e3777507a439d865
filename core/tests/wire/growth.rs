//! A stream's memory and bytes follow the objects that there are, and not the schema's capacity.

use proptest::collection::vec;
use proptest::prelude::*;
use tickback::stream::*;
use tickback::{Capacity, Fx, Projectile, Rng, Settings, Vec2, World};

use crate::counting::{allocations, held_bytes};
use crate::link::*;
use crate::property::seeded;
use crate::scenes;

const MILLION: u32 = 1 << 20;
const VAST: Capacity = Capacity::new();
const WIDE: [Field; MAX_FIELDS] = [Field::whole(0, 9); MAX_FIELDS];

/// Bodies in motion, and a few projectiles.
fn busy_world() -> World<'static> {
    let mut world = World::new(Capacity::bodies(40).projectiles(8), Settings::new()).unwrap();
    world.load_bytes(&scenes::sumo().to_bytes()).unwrap();
    for x in 0..8 {
        world.fire(Projectile::new(scenes::grid(x, 20), Vec2::Y).lifetime(1_000)).unwrap();
    }
    world
}

#[test]
fn a_capacity_of_millions_costs_no_byte_of_memory_or_on_the_wire() {
    let [tight, vast] = [busy_world().capacity(), VAST].map(|capacity| {
        let (mut world, mut rng) = (busy_world(), Rng::new(3));
        let before = held_bytes();
        let mut link = Link::new(Schema::world(capacity), AMPLE, STORM);
        for frame in 0..60 {
            scenes::step_sumo(&mut world, &mut rng);
            link.scene.capture(&world, frame, false).unwrap();
            link.update();
        }
        drop(world);
        let seen = link.receiver.bodies(Fx::ZERO).count() + link.receiver.projectiles(Fx::ZERO).count();
        (seen, link.bytes, held_bytes() - before)
    });
    assert_eq!((tight, tight.0), (vast, 33 + 8));
}

#[test]
fn a_steady_stream_allocates_nothing() {
    let (mut world, mut rng) = (busy_world(), Rng::new(3));
    let Link { mut scene, mut sender, mut receiver, .. } = Link::new(Schema::world(VAST), AMPLE, CALM);
    let counts = [(); 30].map(|()| {
        scenes::step_sumo(&mut world, &mut rng);
        allocations(|| {
            scene.capture(&world, world.steps() as u32, false).unwrap();
            sender.send(&scene, |datagram| receiver.receive(datagram, |_| ()).unwrap()).unwrap();
            sender.acknowledge(&receiver.ack()).unwrap();
        })
    });
    assert!(counts[0] > 0 && counts[1..] == [0; 29], "{counts:?}");
}

/// Each of `toggles` is a kind, a slot and a value. It sets the slot, or removes what is there.
fn assert_shown_in_order(toggles: Vec<(usize, u32, i64)>) {
    let kinds = [Kind::new(MILLION + 3, &[const { Field::word() }]); 2];
    let mut link = Link::new(Schema::new(&kinds), AMPLE, STORM);
    let mut expected = [(); 2].map(|()| std::collections::BTreeMap::new());
    for (round, (kind, index, bits)) in toggles.into_iter().enumerate() {
        let value = Fx::from_bits(bits);
        if expected[kind].remove(&index).is_some() {
            link.scene.remove(kind, index).unwrap();
        } else {
            link.scene.set(kind, index, round as u32, &[value]).unwrap();
            expected[kind].insert(index, value);
        }
        link.update();
    }
    link.weather = CALM;
    (0..20).for_each(|_| _ = link.update());
    for (kind, expected) in expected.into_iter().enumerate() {
        assert!(link.receiver.objects(kind, Fx::ZERO).map(|seen| (seen.index, seen.values()[0])).eq(expected));
    }
}

#[test]
fn objects_that_come_in_any_order_of_slot_are_shown_in_order_and_can_be_removed() {
    let index = prop_oneof![0..40_u32, 0..MILLION, MILLION - 17..MILLION + 3];
    proptest!(seeded(8), |(toggles in vec((0..2_usize, index, 0..1_000_i64), 0..600))| assert_shown_in_order(toggles));
}

#[test]
fn a_datagram_that_names_far_and_scattered_slots_takes_little_memory() {
    let kinds = [Kind::new(4 * MILLION, &WIDE)];
    // The last is the worst: each short run opens two pages. Room up to the highest slot would take 600 MB.
    for (stride, run) in [(MILLION, 1), (4_000, 1), (16, 1), (32, 2)] {
        let mut link = Link::new(Schema::new(&kinds), AMPLE, CALM);
        for index in (0..4 * MILLION - 32).rev().step_by(stride as usize).take(1_000) {
            (index..index + run).for_each(|index| link.scene.set(0, index, 0, &[Fx::ZERO; MAX_FIELDS]).unwrap());
        }
        let (datagram, mut receiver) = (link.send().remove(0), Receiver::new(Schema::new(&kinds), MATCH).unwrap());
        let before = held_bytes();
        receiver.receive(&datagram, |_| ()).unwrap();
        let (taken, seen) = (held_bytes() - before, receiver.objects(0, Fx::ZERO).count());
        assert!(seen >= 4 && taken < 5_000_000, "{seen} objects took {taken} bytes");
    }
}
