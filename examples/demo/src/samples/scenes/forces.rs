//! Forces, torques and impulses. A force lasts for one step, and an impulse acts at once.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Forces {
    lander: BodyId,
    thrust: Vec2,
}

impl Scene for Forces {
    const HINT: &str =
        "Up fires the lander's engine, which is a force. Left and Right apply a torque. Space gives it an impulse.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        for pad in [vec2!(-8, 4), vec2!(8, 7)] {
            world.spawn(Body::fixed().at(pad), Shape::rect(fx!(2), fx!(0.2)))?;
        }
        let hull = Shape::polygon(&[vec2!(-0.9, -0.5), vec2!(0.9, -0.5), vec2!(0, 1.2)]);
        let lander = Body::dynamic().at(vec2!(0, 3)).mass(fx!(2)).gravity_scale(fx!(0.5)).damping(fx!(0.3), fx!(4));
        Ok(Self { lander: world.spawn(lander, hull)?, thrust: Vec2::ZERO })
    }

    fn tick(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        let mut lander = world.body_mut(self.lander)?;
        self.thrust = Vec2::Y.rotate(lander.get().angle()) * controls.stick.y.max(Fx::ZERO) * 25;
        lander.apply_force(self.thrust);
        lander.apply_torque(-controls.stick.x * 6);
        if controls.pressed {
            lander.apply_impulse(vec2!(0, 12));
        }
        world.step();
        Ok(())
    }

    fn draw(&self, world: &World, pen: &mut Pen) -> Result<(), Error> {
        pen.arrow(world.body(self.lander)?.to_world(vec2!(0, -0.5)), -self.thrust / 16, RED);
        Ok(())
    }
}
