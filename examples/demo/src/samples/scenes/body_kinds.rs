//! Static, kinematic and dynamic bodies, and changing one's kind during play.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct BodyKinds {
    paddle: BodyId,
}

impl Scene for BodyKinds {
    const HINT: &str =
        "The kinematic paddle pushes and is never pushed back. Space makes it dynamic, and kinematic again.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        world.spawn(Body::fixed().at(vec2!(-8, 3)), Shape::rect(fx!(2), fx!(0.3)))?;
        let paddle = world.spawn(Body::kinematic().at(vec2!(0, 3)).spin(fx!(1)), Shape::rect(fx!(2.8), fx!(0.25)))?;
        for column in -4..=4 {
            world.spawn(Body::dynamic().at(vec2!(0, 7) + Vec2::X * column * 2), Shape::rect(fx!(0.5), fx!(0.5)))?;
        }
        Ok(Self { paddle })
    }

    fn tick(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        let mut paddle = world.body_mut(self.paddle)?;
        if controls.pressed && paddle.get().kind() == BodyKind::Kinematic {
            paddle.set_kind(BodyKind::Dynamic)?;
        } else if controls.pressed {
            paddle.set_kind(BodyKind::Kinematic)?;
            paddle.teleport(vec2!(0, 3), Angle::ZERO)?;
            paddle.set_velocity(Vec2::ZERO);
            paddle.set_spin(fx!(1));
        }
        world.step();
        Ok(())
    }

    fn draw(&self, world: &World, pen: &mut Pen) -> Result<(), Error> {
        let paddle = world.body(self.paddle)?;
        pen.label(vec2!(-8, 2.2), "Static");
        pen.label(paddle.position() + vec2!(0, 3.3), format!("{:?}", paddle.kind()));
        Ok(())
    }
}
