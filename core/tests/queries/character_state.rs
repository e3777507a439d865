//! What characters leave in the world's state: which bodies they are, and the crossings that wait for the next step.

use tickback::EventKind::{Enter, Exit};
use tickback::{
    Body, BodyKind, Capacity, Character, Error, Memory, Mover, Settings, Shape, Snapshot, Vec2, World, fx, vec2,
};

use crate::scenes::*;

/// The end of the portable bytes of a world without a grid, contacts or joints: a `None`, three empty lists, and the CRC.
const TAIL: usize = 1 + 3 + 4;

fn reseal(bytes: &mut [u8]) {
    let (covered, crc) = bytes.split_last_chunk_mut().unwrap();
    *crc = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(covered).to_le_bytes();
}

/// Spawns a character, which is body and shape 0, and moves it through a row of `wires` sensors.
fn cross(world: &mut World, wires: i32) -> Character {
    let mut character = Character::new(world.spawn(Body::kinematic(), Shape::circle(fx!(0.1))).unwrap());
    for x in 1..=wires {
        world.spawn(Body::fixed().at(Vec2::X * x), Shape::segment(-Vec2::Y, Vec2::Y).sensor()).unwrap();
    }
    character.advance(world, &Mover::new(), vec2!(360, 0)).unwrap();
    character
}

fn step(world: &mut World) -> Vec<tickback::EventKind> {
    world.validate();
    world.step();
    world.events().map(|event| event.kind).collect()
}

#[test]
fn a_restore_brings_back_the_crossings_of_its_moment_and_no_others() {
    let mut world = world();
    let [mut before, mut after] = [(); 2].map(|()| Snapshot::new(world.capacity()).unwrap());
    world.save(&mut before).unwrap();
    cross(&mut world, 1);
    world.save(&mut after).unwrap();
    let checksum = world.checksum();
    world.restore(&before).unwrap();
    assert_eq!(step(&mut world), []);
    for _ in 0..2 {
        world.restore(&after).unwrap();
        assert_eq!(world.checksum(), checksum);
        assert_eq!(step(&mut world), [Enter, Exit]);
    }
}

#[test]
fn borrowed_storage_says_when_it_has_no_room_for_a_crossing() {
    let capacity = Capacity::bodies(8).overlaps(2);
    let borrowed = || {
        World::new_in(&mut Memory::new(vec![0xAB; capacity.world_bytes()].leak()), capacity, Settings::new()).unwrap()
    };
    let (mut fits, mut full, mut heap) = (borrowed(), borrowed(), world());
    cross(&mut fits, 2);
    assert_eq!((step(&mut fits).len(), fits.check_room()), (4, Ok(())));
    cross(&mut full, 3);
    cross(&mut heap, 3);
    for refusal in [full.check_room(), fits.load_bytes(&heap.to_bytes())] {
        assert!(refusal.unwrap_err().to_string().contains("only 2 sensor overlaps, and 3 are needed"), "{refusal:?}");
    }
}

#[test]
fn bytes_of_format_1_load_with_no_characters_and_no_crossings() {
    let (mut source, mut target) = (world(), world());
    source.spawn(Body::kinematic(), Shape::circle(fx!(0.1))).unwrap();
    let mut bytes = source.to_bytes();
    let end = bytes.len() - TAIL;
    assert_eq!((bytes[4], bytes.drain(end - 2..=end).collect()), (2, vec![0, 0, 0]));
    bytes[4] = 1;
    reseal(&mut bytes);

    // Borrowed storage keeps its staging state from one load to the next.
    let capacity = source.capacity();
    let memory = &mut Memory::new(vec![0xAB; capacity.world_bytes()].leak());
    let mut borrowed = World::new_in(memory, capacity, Settings::new()).unwrap();
    cross(&mut target, 2);
    borrowed.load_bytes(&target.to_bytes()).unwrap();
    for world in [&mut target, &mut borrowed] {
        world.load_bytes(&bytes).unwrap();
        assert_eq!((world.checksum(), world.to_bytes()), (source.checksum(), source.to_bytes()));
    }
}

#[test]
fn bytes_with_a_character_or_crossing_that_cannot_be_are_refused() {
    let mut world = world();
    cross(&mut world, 2);
    let (bytes, checksum) = (world.to_bytes(), world.checksum());
    // A count, and the character's id and flags. Then a count, and two crossings of two ids and a side.
    let start = bytes.len() - TAIL - (1 + 3) - (1 + 2 * 5);
    for (offset, value, words) in
        [(1, 9, "missing body"), (1, 1, "not kinematic"), (3, 0, "flags"), (3, 3, "flags"), (10, 1, "out of order")]
    {
        let mut altered = bytes.clone();
        altered[start + offset] = value;
        reseal(&mut altered);
        let refusal = world.load_bytes(&altered);
        assert!(matches!(refusal, Err(Error::Damaged(cause)) if cause.contains(words)), "{words}: {refusal:?}");
        assert_eq!(world.checksum(), checksum);
    }
}

#[test]
fn a_body_that_stops_being_kinematic_stops_being_a_character() {
    for kind in [BodyKind::Static, BodyKind::Dynamic] {
        let mut world = world();
        let body = cross(&mut world, 1).body();
        world.body_mut(body).unwrap().set_kind(kind).unwrap();
        world.load_bytes(&world.to_bytes()).unwrap();
        assert_eq!(step(&mut world), [Enter, Exit]);
    }
}
