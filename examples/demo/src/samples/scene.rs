//! All that a sample takes from the gallery. The rest of each is the engine's public API.

use serde::Serialize;
use serde::de::DeserializeOwned;
use tickback::{Body, BodyId, Error, Shape, Vec2, World, fx, vec2};

use super::catalogue::Sample;
use super::history::History;
use super::host::Host;
pub(super) use super::pen::{BLUE, GREEN, GREY, Pen, RED, YELLOW};

/// A sample. As with a [`tickback::Game`], the implementing type is its state, and rolls back with the world.
pub(super) trait Scene: Serialize + DeserializeOwned {
    /// One line that says what to look at or press.
    const HINT: &str;

    /// Fills an empty world: the body of a game's `start`.
    fn start(world: &mut World) -> Result<Self, Error>;

    /// Plays one frame: the body of a game's `tick`.
    fn tick(&mut self, world: &mut World, _controls: Controls) -> Result<(), Error> {
        world.step();
        Ok(())
    }

    /// Adds notes to the picture, which already shows the bodies, joints and projectiles.
    fn draw(&self, _world: &World, _pen: &mut Pen) -> Result<(), Error> {
        Ok(())
    }

    /// Makes what runs it.
    fn host(sample: &'static Sample) -> anyhow::Result<Box<dyn Host>> {
        Ok(Box::new(History::new(sample)?))
    }
}

/// What the player does in one tick.
#[derive(Clone, Copy)]
pub(super) struct Controls {
    /// The mouse, in the world.
    pub(super) pointer: Vec2,
    /// Where the arrows or WASD point: zero, or of length one.
    pub(super) stick: Vec2,
    /// Whether Space went down on this tick.
    pub(super) pressed: bool,
    /// The stick of a second seat, which only a recording fills.
    pub(super) rival_stick: Vec2,
}

/// Spawns a floor, walls and a ceiling round what the window shows: x from -12 to 12, and y from 0 to 12.
pub(super) fn room(world: &mut World) -> Result<BodyId, Error> {
    let (slab, wall) = (Shape::rect(fx!(12.5), fx!(0.25)), Shape::rect(fx!(0.25), fx!(6)));
    let sides =
        [slab.at(vec2!(0, -0.25)), slab.at(vec2!(0, 12.25)), wall.at(vec2!(-12.25, 6)), wall.at(vec2!(12.25, 6))];
    world.spawn_compound(Body::fixed(), &sides)
}
