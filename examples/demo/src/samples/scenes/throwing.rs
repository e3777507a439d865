//! Switching collision off for one pair of bodies: a thrown item and its thrower.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Throwing {
    thrower: BodyId,
    rock: BodyId,
    is_leaving: bool,
}

impl Scene for Throwing {
    const HINT: &str = "Space throws the rock at the pointer from inside the thrower. It is green until it is clear, and can then hit back.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        world.spawn(Body::fixed().at(vec2!(3, 3)), Shape::rect(fx!(0.3), fx!(3)))?;
        let thrower = world.spawn(
            Body::dynamic().at(vec2!(-5, 1.5)).lock_rotation(),
            Shape::rounded_rect(fx!(1), fx!(1.5), fx!(0.5)),
        )?;
        let rock = world.spawn(Body::dynamic().at(vec2!(-1, 2)), Shape::circle(fx!(0.4)).restitution(fx!(0.8)))?;
        Ok(Self { thrower, rock, is_leaving: false })
    }

    fn tick(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        let hand = world.body(self.thrower)?.position();
        if controls.pressed {
            let mut rock = world.body_mut(self.rock)?;
            rock.teleport(hand, Angle::ZERO)?;
            rock.set_velocity((controls.pointer - hand).normalize() * 16);
            world.set_collision(self.thrower, self.rock, false)?;
            self.is_leaving = true;
        } else if self.is_leaving && world.body(self.rock)?.position().distance(hand) > fx!(2.3) {
            world.set_collision(self.thrower, self.rock, true)?;
            self.is_leaving = false;
        }
        world.step();
        Ok(())
    }

    fn draw(&self, _: &World, pen: &mut Pen) -> Result<(), Error> {
        pen.paint(self.thrower, BLUE);
        pen.paint(self.rock, if self.is_leaving { GREEN } else { RED });
        Ok(())
    }
}
