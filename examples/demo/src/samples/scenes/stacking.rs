//! A pyramid and a tower that stand still until something hits them.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Stacking {
    ball: BodyId,
}

impl Scene for Stacking {
    const HINT: &str = "Pull a box from the bottom, or press Space to throw the ball at the pointer. Then scrub back to rebuild it all.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        let block = Shape::rect(fx!(0.5), fx!(0.5));
        for row in 0..7 {
            for column in 0..7 - row {
                let at = vec2!(-3, 0.5) + vec2!(0.55, 1) * row + vec2!(1.1, 0) * column;
                world.spawn(Body::dynamic().at(at), block)?;
            }
            world.spawn(Body::dynamic().at(vec2!(8, 0.5) + Vec2::Y * row), block)?;
        }
        let ball = world.spawn(Body::dynamic().at(vec2!(-10, 0.7)), Shape::circle(fx!(0.7)).density(fx!(5)))?;
        Ok(Self { ball })
    }

    fn tick(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        if controls.pressed {
            let mut ball = world.body_mut(self.ball)?;
            ball.set_velocity((controls.pointer - ball.get().position()).normalize() * 25);
        }
        world.step();
        Ok(())
    }
}
