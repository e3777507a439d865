//! Friction with a floor that is seen from above.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct TopDownFriction {
    cue: BodyId,
}

impl Scene for TopDownFriction {
    const HINT: &str = "A table seen from above. A friction joint brings each piece to a full stop. Space shoots the blue one at the pointer.";

    fn start(world: &mut World) -> Result<Self, Error> {
        let table = room(world)?;
        world.set_gravity(Vec2::ZERO)?;
        let mut piece = |body: Body| {
            let piece = world.spawn(body.mass(fx!(1)), Shape::circle(fx!(0.6)).restitution(fx!(0.9)))?;
            world.add_joint(table, piece, Joint::friction(fx!(3), fx!(0.6))).map(|_| piece)
        };
        for row in 0..4 {
            for place in 0..=row {
                piece(Body::dynamic().at(vec2!(3, 6) + vec2!(1.1, -0.625) * row + vec2!(0, 1.25) * place))?;
            }
        }
        Ok(Self { cue: piece(Body::dynamic().at(vec2!(-9, 6.2)).velocity(vec2!(18, 0)))? })
    }

    fn tick(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        if controls.pressed {
            let mut cue = world.body_mut(self.cue)?;
            cue.set_velocity((controls.pointer - cue.get().position()) * 2);
        }
        world.step();
        Ok(())
    }

    fn draw(&self, _: &World, pen: &mut Pen) -> Result<(), Error> {
        pen.paint(self.cue, BLUE);
        Ok(())
    }
}
