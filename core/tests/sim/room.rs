//! A game that states no capacity, and one that outgrows borrowed storage.

use serde::{Deserialize, Serialize};
use tickback::*;

/// On each tick, puts one more box on a tile.
#[derive(Clone, Serialize, Deserialize)]
struct Rain<const CONTACTS: u32>;

/// The same rules, and no word of a capacity.
#[derive(Clone, Serialize, Deserialize)]
struct Unlimited;

fn rain(world: &mut World, frame: u32) {
    let at = Vec2::new(Fx::from_int(2 * frame as i32), Fx::ONE);
    world.spawn(Body::fixed().at(at - Vec2::Y), Shape::rect(Fx::HALF, Fx::HALF)).unwrap();
    world.spawn(Body::dynamic().at(at), Shape::rect(Fx::HALF, Fx::HALF)).unwrap();
    world.step();
}

macro_rules! rules {
    () => {
        const NAME: &'static str = "rain";
        type Assets = ();
        type Setup = ();
        type Input = [u8; 1];
        type Command = ();
        type Event = ();

        fn seats(_: &()) -> usize {
            1
        }

        fn start(_: &(), _: &mut Start<Self>) -> Result<Self, Error> {
            Ok(Self)
        }

        fn tick(&mut self, tick: &mut Tick<Self>) {
            let frame = tick.frame();
            rain(tick.world, frame);
        }
    };
}

impl<const CONTACTS: u32> Game for Rain<CONTACTS> {
    rules!();

    fn capacity(_: &()) -> Capacity {
        Capacity::bodies(100).contacts(CONTACTS)
    }
}

impl Game for Unlimited {
    rules!();
}

#[test]
fn a_game_that_states_no_capacity_grows_and_rolls_back() {
    let mut test = SyncTest::<Unlimited>::new((), (), 1, 3).unwrap();
    (0..200).for_each(|_| test.tick(&[]).unwrap());
    assert_eq!((test.sim().world().body_count(), test.sim().world().contact_count()), (400, 200));
}

#[test]
fn a_timeline_on_borrowed_storage_matches_the_heap_until_it_stops_with_the_pool_and_the_size() {
    let capacity = Rain::<5>::capacity(&());
    let mut bytes = vec![0; capacity.world_bytes() + 9 * capacity.snapshot_bytes() + 1024];
    let (mut room, mut memory) = (TimelineRoom::<_, 9, 8>::new(), Memory::new(&mut bytes));
    let sim = Simulation::<Rain<5>>::new_in(&mut memory, (), (), 1).unwrap();
    let mut timeline = Timeline::new_in(&mut memory, &mut room, sim).unwrap();
    let mut heap = Simulation::<Rain<5>>::new((), (), 1).unwrap();
    for frame in 1..=5 {
        timeline.tick(&[]).unwrap();
        heap.tick(&[]).unwrap();
        assert_eq!(timeline.checksum(frame), Some(heap.checksum()));
    }
    for _ in 0..2 {
        let refusal = timeline.tick(&[]).unwrap_err().to_string();
        assert_eq!((timeline.frame(), &*refusal), (5, "there is room for only 5 contacts, and 6 are needed"));
    }
    heap.tick(&[]).unwrap();
}

#[test]
fn a_simulation_that_has_run_out_of_room_plays_no_further() {
    let mut bytes = vec![0; Rain::<0>::capacity(&()).world_bytes()];
    let mut sim = Simulation::<Rain<0>>::new_in(&mut Memory::new(&mut bytes), (), (), 1).unwrap();
    assert!((0..3).all(|_| matches!(sim.tick(&[]), Err(SimError::Core(Error::OutOfRoom { needed: 1, .. })))));
    assert_eq!(sim.world().steps(), 1);
}

#[test]
fn a_timeline_says_at_once_how_many_bytes_it_lacks() {
    let build = |len: usize| {
        let (mut bytes, mut room) = (vec![0; len], TimelineRoom::<_, 9, 8>::new());
        let mut memory = Memory::new(&mut bytes);
        let sim = Simulation::<Rain<5>>::new_in(&mut memory, (), (), 1).unwrap();
        Timeline::new_in(&mut memory, &mut room, sim).map(drop)
    };
    let len = Rain::<5>::capacity(&()).world_bytes() + 1024;
    let Err(SimError::Core(Error::TooSmall { needed, available, .. })) = build(len) else { panic!() };
    assert_eq!(build(len + needed - available), Ok(()));
}

#[test]
fn borrowed_storage_refuses_a_game_with_no_limits() {
    let refusal = Simulation::<Unlimited>::new_in(&mut Memory::new(&mut [0; 4096]), (), (), 1).err().unwrap();
    assert!(refusal.to_string().contains("state a capacity"), "{refusal}");
}
