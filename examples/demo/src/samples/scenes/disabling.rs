//! Taking a body out of play and bringing it back, under the same id.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Disabling {
    shelf: BodyId,
    ball: BodyId,
}

impl Scene for Disabling {
    const HINT: &str =
        "Space disables the shelf and the ball, and enables them again. The ball goes on as it was going.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        let shelf = world.spawn(Body::fixed().at(vec2!(0, 4)), Shape::rect(fx!(4), fx!(0.2)))?;
        for column in -2..=2 {
            world.spawn(Body::dynamic().at(vec2!(0, 5) + vec2!(1.5, 0) * column), Shape::rect(fx!(0.5), fx!(0.5)))?;
        }
        let rubber = Shape::circle(fx!(0.8)).restitution(fx!(1));
        Ok(Self { shelf, ball: world.spawn(Body::dynamic().at(vec2!(-8, 9)), rubber)? })
    }

    fn tick(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        if controls.pressed {
            for id in [self.shelf, self.ball] {
                let mut body = world.body_mut(id)?;
                body.set_enabled(!body.get().is_enabled());
            }
        }
        world.step();
        Ok(())
    }
}
