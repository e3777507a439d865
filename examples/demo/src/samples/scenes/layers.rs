//! Two shapes collide only if each is in a layer of the other's mask.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Layers;

const LEVEL: u32 = 1;
const REDS: u32 = 2;
const BLUES: u32 = 4;

impl Scene for Layers {
    const HINT: &str = "Each colour collides only with itself and the room. Red falls through the blue shelf, and blue through the red.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        for (team, height) in [(REDS, 3), (BLUES, 6)] {
            let shelf = Shape::rect(fx!(7), fx!(0.15)).layers(team, team);
            world.spawn(Body::fixed().at(Vec2::Y * height), shelf)?;
            for column in -2..=2 {
                let at = vec2!(0, 12) - vec2!(0, 0.5) * height + vec2!(2.5, 0.3) * column;
                world.spawn(Body::dynamic().at(at), Shape::rect(fx!(0.5), fx!(0.5)).layers(team, team | LEVEL))?;
            }
        }
        Ok(Self)
    }

    fn draw(&self, world: &World, pen: &mut Pen) -> Result<(), Error> {
        for shape in world.bodies().flat_map(|body| body.shapes()) {
            match shape.layers() {
                (REDS, _) => pen.paint(shape.body(), RED),
                (BLUES, _) => pen.paint(shape.body(), BLUE),
                _ => {}
            }
        }
        Ok(())
    }
}
