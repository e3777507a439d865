use serde::{Deserialize, Serialize};
use tickback::*;

use crate::runner::*;

/// Does nothing with its world or its generator, so that each part of the state can be varied alone.
#[derive(Clone, Serialize, Deserialize)]
struct Still(u8);

impl Game for Still {
    const NAME: &'static str = "still";
    type Assets = ();
    type Setup = (u8, i32);
    type Input = [u8; 0];
    type Command = ();
    type Event = ();

    fn seats(_: &Self::Setup) -> usize {
        1
    }

    fn capacity(_: &Self::Setup) -> Capacity {
        Capacity::bodies(4)
    }

    fn start(&(value, height): &Self::Setup, start: &mut Start<Self>) -> Result<Self, Error> {
        start.world.spawn(Body::dynamic().at(Vec2::Y * Fx::from_int(height)), Shape::circle(Fx::ONE))?;
        if value == 0 { Err(Error::Refused("the value must not be 0")) } else { Ok(Self(value)) }
    }

    fn tick(&mut self, _: &mut Tick<Self>) {}
}

#[test]
fn checksum_covers_game_world_generator_and_frame() {
    let checksum = |setup, seed, frames| {
        let mut sim = Simulation::<Still>::new((), setup, seed).unwrap();
        (0..frames).for_each(|_| sim.tick(&[]).unwrap());
        sim.checksum()
    };
    assert_eq!(checksum((1, 0), 0, 0), checksum((1, 0), 0, 0));
    for other in [checksum((2, 0), 0, 0), checksum((1, 1), 0, 0), checksum((1, 0), 1, 0), checksum((1, 0), 0, 1)] {
        assert_ne!(checksum((1, 0), 0, 0), other);
    }
}

#[test]
fn game_can_refuse_its_setup() {
    assert_eq!(Simulation::<Still>::new((), (0, 0), 0).err().unwrap().to_string(), "the value must not be 0");
}

#[test]
fn slot_and_bytes_both_continue_like_the_original() {
    let mut original = sim();
    (0..50).for_each(|_| original.tick(&[Some([3]), Some([0])]).unwrap());
    let (mut slot, bytes) = (original.new_saved(&mut Memory::heap()).unwrap(), original.to_bytes().unwrap());
    let mut buffer = vec![0; bytes.len()];
    assert_eq!((slot.checksum(), slot.write_bytes(&mut buffer)), (original.checksum(), Ok(bytes.len())));
    assert_eq!(buffer, bytes);

    let [mut restored, mut loaded] = [1, 2].map(|seed| Simulation::<Runner>::new((), (), seed).unwrap());
    restored.restore(&slot).unwrap();
    loaded.load_bytes(&bytes).unwrap();
    for sim in [&mut original, &mut restored, &mut loaded] {
        (0..50).for_each(|_| sim.tick(&IDLE).unwrap());
        assert_eq!((sim.frame(), sim.game().swings, sim.game().seated), (100, 50, 1));
    }
    assert_eq!([restored.checksum(), loaded.checksum()], [original.checksum(); 2]);
}

#[test]
fn damaged_or_foreign_bytes_are_refused_and_change_nothing() {
    let mut source = sim();
    source.tick(&[Some([1])]).unwrap();
    let bytes = source.to_bytes().unwrap();
    let mut target = sim();
    for at in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[at] ^= 0x10;
        assert!(target.load_bytes(&flipped).is_err() && target.load_bytes(&bytes[..at]).is_err(), "byte {at}");
    }
    let foreign = Simulation::<Still>::new((), (1, 0), 0).unwrap().to_bytes().unwrap();
    assert!(matches!(target.load_bytes(&foreign), Err(SimError::OtherGame { expected: "runner", .. })));
    assert_eq!(target.checksum(), sim().checksum());
}

#[test]
fn every_short_buffer_is_told_the_length_that_would_do() {
    let sim = sim();
    let len = sim.to_bytes().unwrap().len();
    for short in 0..len {
        let error = sim.write_bytes(&mut vec![0; short]);
        assert!(matches!(error, Err(SimError::Core(Error::TooSmall { needed, .. })) if needed == len), "{error:?}");
    }
}

#[test]
fn state_from_another_simulation_revision_loads_and_plays_on() {
    let mut old = sim();
    (0..50).for_each(|_| old.tick(&[Some([3])]).unwrap());
    let mut bytes = old.to_bytes().unwrap();
    let (len, sections) = bytes.split_first_chunk_mut().unwrap();
    for section in <[_; 2]>::from(sections.split_at_mut(u32::from_le_bytes(*len) as usize)) {
        let (covered, crc) = section.split_last_chunk_mut().unwrap();
        covered[6..10].copy_from_slice(&(SIMULATION_REVISION + 1).to_le_bytes());
        *crc = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(covered).to_le_bytes();
    }
    let mut new = sim();
    new.load_bytes(&bytes).unwrap();
    for sim in [&mut old, &mut new] {
        sim.tick(&IDLE).unwrap();
    }
    let ball = |sim: &Simulation<Runner>| sim.world().body(sim.game().ball).unwrap().position();
    assert_eq!((new.frame(), new.game().swings, ball(&new)), (51, 50, ball(&old)));
}
