//! A motor drives a joint at a speed, with no more than a given force or torque.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Motors {
    motor: JointId,
    speed: Fx,
}

const MAX_TORQUE: Fx = fx!(200);

impl Scene for Motors {
    const HINT: &str =
        "A motor turns the crank, which drives the piston. Space reverses it. Jam it with a box to stall it.";

    fn start(world: &mut World) -> Result<Self, Error> {
        let room = room(world)?;
        let (axle, pin, wrist) = (vec2!(0, 3), vec2!(0, 4.5), vec2!(0, 8));
        let crank = world.spawn(Body::dynamic().at(axle), Shape::capsule(Vec2::ZERO, pin - axle, fx!(0.4)))?;
        let rod = world.spawn(Body::dynamic().at(pin), Shape::capsule(Vec2::ZERO, wrist - pin, fx!(0.15)))?;
        let piston = world.spawn(Body::dynamic().at(wrist), Shape::rect(fx!(2), fx!(0.3)))?;
        let speed = fx!(2);
        let motor = world.add_joint(room, crank, Joint::revolute(axle).motor(speed, MAX_TORQUE))?;
        world.add_joint(crank, rod, Joint::revolute(pin))?;
        world.add_joint(rod, piston, Joint::revolute(wrist))?;
        world.add_joint(room, piston, Joint::prismatic(wrist, Vec2::Y))?;
        for at in [vec2!(-1, 9), vec2!(1, 9), vec2!(6, 1)] {
            world.spawn(Body::dynamic().at(at), Shape::rect(fx!(0.7), fx!(0.7)))?;
        }
        Ok(Self { motor, speed })
    }

    fn tick(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        if controls.pressed {
            self.speed = -self.speed;
            world.joint_mut(self.motor)?.set_motor(Some((self.speed, MAX_TORQUE)))?;
        }
        world.step();
        Ok(())
    }

    fn draw(&self, world: &World, pen: &mut Pen) -> Result<(), Error> {
        pen.label(vec2!(-5, 3), format!("{:.0} of {MAX_TORQUE} N·m", world.joint(self.motor)?.torque().abs()));
        Ok(())
    }
}
