//! Any sequence of public world calls gives the same results and the same bits, however it is run.
//!
//! A [`Script`] is played five ways. The straight run makes each call once, on the heap, with vector instructions.
//! The forgetful run makes each call in a fresh scalar world loaded from bytes, which has no caches to go stale. The
//! unlimited run has a capacity with no limits. The cramped run is on borrowed storage, and may differ only once it has
//! reported that to be full. The rough run suffers the script's mispredictions, restores and changes of world.

mod call;
mod defs;
mod history;
mod joint;
mod level;
mod march;
mod projectile;
mod query;
mod read;
mod rough;
mod stage;
mod straight;
mod terrain;
mod walk;

use arbitrary::{Arbitrary, Result, Unstructured};
use tickback::{Capacity, Error, Memory, Vec2, World, vec2};

use call::Call;
use defs::{Room, Rules};
use rough::{Rough, Upset};
use stage::Stage;
use straight::Straight;

/// Bounds the time that one input takes.
const MAX_TURNS: usize = 120;

/// A starting scene, the calls to make on it, and a rollback schedule.
#[derive(Debug)]
pub struct Script {
    start: Start,
    turns: Vec<Turn>,
}

#[derive(Arbitrary, Debug)]
struct Start {
    room: Room,
    rules: Rules,
    stage: Stage,
    place: u8,
}

#[derive(Debug)]
enum Turn {
    Play(Call),
    Upset(Upset),
}

impl Start {
    /// Where the scene is. Some are so near the edge of the envelope that bodies reach it.
    fn origin(&self) -> Vec2 {
        match self.place {
            ..208 => Vec2::ZERO,
            208..232 => vec2!(-900_000, 123_456.789),
            _ => vec2!(999_996, -999_997),
        }
    }

    fn capacity(&self) -> Capacity {
        self.room.get(self.stage.scenery())
    }

    fn build(&self, capacity: Capacity) -> Option<World<'static>> {
        let mut world = World::new(capacity, self.rules.get()).ok()?;
        self.stage.build(&mut world, self.origin());
        Some(world)
    }
}

impl Arbitrary<'_> for Script {
    fn arbitrary(input: &mut Unstructured) -> Result<Self> {
        let (start, mut turns) = (input.arbitrary()?, Vec::new());
        while !input.is_empty() && turns.len() < MAX_TURNS {
            turns.push(match input.arbitrary::<u8>()? % 8 {
                0..5 => Turn::Play(input.arbitrary()?),
                _ => Turn::Upset(input.arbitrary()?),
            });
        }
        Ok(Self { start, turns })
    }
}

impl Script {
    fn calls(&self) -> impl Iterator<Item = &Call> {
        self.turns.iter().filter_map(|turn| if let Turn::Play(call) = turn { Some(call) } else { None })
    }

    /// Panics if any two ways of running the script differ, or if a refused call changes anything.
    pub fn check(&self) {
        let capacity = self.start.capacity();
        let Some(world) = self.start.build(capacity) else { return };
        let straight = Straight::run(world, self.start.origin(), self.calls());
        straight.check_from_bytes();
        straight.check_unlimited(self.start.room.unlimited());
        let mut bytes = Rough::storage(capacity, self.start.place);
        let bytes = &mut bytes[usize::from(self.start.place % 32)..];
        let is_borrowed = straight.check_cramped(bytes) && !self.start.place.is_multiple_of(3);
        let mut rough = Rough::new(&straight, if is_borrowed { Memory::new(bytes) } else { Memory::heap() });
        for turn in &self.turns {
            match turn {
                Turn::Play(_) => rough.play_next(),
                Turn::Upset(upset) => rough.suffer(upset),
            }
        }
        rough.finish();
    }

    /// The world that the calls leave, unless the capacity or the settings are refused.
    pub fn outcome(&self) -> Option<World<'static>> {
        let mut world = self.start.build(self.start.capacity())?;
        self.play_on(&mut world);
        Some(world)
    }

    /// What first runs out of room when the calls are made on borrowed storage.
    pub fn shortage(&self) -> Option<Error> {
        let capacity = self.start.capacity();
        let mut bytes = vec![0; capacity.world_bytes()];
        let mut world = World::new_in(&mut Memory::new(&mut bytes), capacity, self.start.rules.get()).ok()?;
        self.start.stage.build(&mut world, self.start.origin());
        self.play_on(&mut world);
        world.check_room().err()
    }

    /// Makes the calls on any world.
    pub fn play_on(&self, world: &mut World) {
        self.calls().for_each(|call| drop(call.apply(world, self.start.origin())));
    }
}
