//! Makes a [`Game`] of a scene, so that scenes and the example games are played alike.

use serde::{Deserialize, Serialize};
use tickback::{BodyId, BodyMut, Capacity, Character, Error, EventKind, Game, Rng, Settings, Start, Tick, World, vec2};
use tickback_games::Bot;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::scenes;

pub(crate) struct Scene {
    pub(crate) name: &'static str,
    pub(crate) frames: u32,
    pub(crate) capacity: Capacity,
    pub(crate) settings: Settings,
    /// Runs before each step. On frame 0 it builds the scene.
    pub(crate) direct: fn(&mut Stage) -> Result<(), Error>,
    /// What the scene is there to show. It must hold after some step.
    pub(crate) goal: fn(&World) -> bool,
}

impl Scene {
    pub(crate) const fn new(
        name: &'static str,
        direct: fn(&mut Stage) -> Result<(), Error>,
        goal: fn(&World) -> bool,
    ) -> Self {
        Self { name, frames: 240, capacity: Capacity::bodies(64), settings: Settings::new(), direct, goal }
    }
}

/// What a scene works with.
pub(crate) struct Stage<'t, 's> {
    pub(crate) world: &'t mut World<'s>,
    pub(crate) rng: &'t mut Rng,
    pub(crate) frame: u32,
    pub(crate) character: &'t mut Character,
    notes: &'t mut u64,
}

impl<'s> Stage<'_, 's> {
    /// Folds a result that is not part of the world, such as a query's, into the state.
    pub(crate) fn note(&mut self, value: impl Serialize) {
        let mut buffer = [0; 1024];
        *self.notes = xxh3_64_with_seed(postcard::to_slice(&value, &mut buffer).unwrap(), *self.notes);
    }

    /// The first body with this tag.
    pub(crate) fn tagged(&self, tag: u64) -> BodyId {
        self.world.bodies().find(|body| body.tag() == tag).map(|body| body.id()).unwrap_or_default()
    }

    pub(crate) fn change(&mut self, tag: u64) -> Result<BodyMut<'_, 's>, Error> {
        self.world.body_mut(self.tagged(tag))
    }
}

/// The golden scene whose index is the setup.
#[derive(Clone, Serialize, Deserialize)]
pub struct Scripted {
    scene: u8,
    notes: u64,
    character: Character,
    pub(crate) reached: bool,
}

impl Scripted {
    /// The setup of the scene with this name.
    pub fn named(name: &str) -> Option<u8> {
        (0..).zip(scenes::ALL).find(|(_, scene)| scene.name == name).map(|(index, _)| index)
    }
}

fn scene(index: u8) -> &'static Scene {
    &scenes::ALL[usize::from(index)]
}

impl Game for Scripted {
    const NAME: &'static str = "golden";

    type Assets = ();
    type Setup = u8;
    /// Zero, except in a misprediction.
    type Input = [u8; 1];
    type Command = ();
    type Event = ();

    fn seats(_: &u8) -> usize {
        1
    }

    fn capacity(&index: &u8) -> Capacity {
        scene(index).capacity
    }

    fn settings(&index: &u8) -> Settings {
        scene(index).settings
    }

    fn start(&scene: &u8, _: &mut Start<Self>) -> Result<Self, Error> {
        Ok(Self { scene, notes: 0, character: Character::new(BodyId::default()), reached: false })
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        let (scene, frame) = (scene(self.scene), tick.frame());
        let Self { character, notes, .. } = self;
        let directed = (scene.direct)(&mut Stage { world: tick.world, rng: tick.rng, frame, character, notes });
        match tick.input(0) {
            Some([0]) => directed.unwrap_or_else(|error| panic!("{}, frame {frame}: {error}", scene.name)),
            // The damage may well make the scene's own calls fail.
            _ => drop(meddle(tick.world, tick.rng)),
        }
        tick.world.step();
        self.reached |= (scene.goal)(tick.world);
        let first_hit = tick.world.events().find(|event| event.kind == EventKind::Hit);
        if let Some(hit) = first_hit {
            tick.emit(hit.a.body_tag << 32 | hit.b.body_tag, ());
        }
    }
}

/// Kicks one body and removes another.
fn meddle(world: &mut World, rng: &mut Rng) -> Result<(), Error> {
    let mut any = || world.bodies().nth(rng.below(world.body_count()) as usize).map(|body| body.id());
    let (kicked, removed) = (any().unwrap_or_default(), any().unwrap_or_default());
    world.body_mut(kicked)?.set_velocity(vec2!(7, -7));
    world.despawn(removed)
}

impl Bot for Scripted {
    fn bot(&self, _: &World, (): &(), _: usize) -> [u8; 1] {
        [0]
    }
}
