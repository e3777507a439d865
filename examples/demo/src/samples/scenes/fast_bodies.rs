//! Continuous collision: a shot that covers 5 m in a step stops at a board 10 cm thick.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct FastBodies {
    shot: BodyId,
    from: Vec2,
}

const MUZZLE: Vec2 = vec2!(-11, 3);

impl Scene for FastBodies {
    const HINT: &str =
        "Space fires at the pointer at 300 m/s, and the shot never passes through a board. Pause and step to watch it.";

    fn start(world: &mut World) -> Result<Self, Error> {
        let room = room(world)?;
        for x in [2, 5, 8] {
            let hinge = vec2!(0, 6) + Vec2::X * x;
            let board = Body::dynamic().at(hinge - vec2!(0, 2.5)).mass(fx!(1.5)).damping(fx!(0.5), fx!(0.5));
            let board = world.spawn(board, Shape::rect(fx!(0.05), fx!(2.5)))?;
            world.add_joint(room, board, Joint::revolute(hinge))?;
        }
        world.spawn(Body::fixed(), Shape::segment(vec2!(0, 7), vec2!(-2, 11)))?;
        // Without `fast`, only static and kinematic shapes are sure to stop it.
        let shot = Body::dynamic().at(MUZZLE).velocity(vec2!(300, 20)).mass(fx!(0.01)).fast();
        Ok(Self { shot: world.spawn(shot, Shape::circle(fx!(0.15)).restitution(fx!(0.1)))?, from: MUZZLE })
    }

    fn tick(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        let mut shot = world.body_mut(self.shot)?;
        if controls.pressed {
            shot.teleport(MUZZLE, Angle::ZERO)?;
            shot.set_velocity((controls.pointer - MUZZLE).normalize() * 300);
        }
        self.from = shot.get().position();
        world.step();
        Ok(())
    }

    fn draw(&self, world: &World, pen: &mut Pen) -> Result<(), Error> {
        pen.area(Shape::circle(fx!(0.4)), MUZZLE, GREY);
        pen.line(self.from, world.body(self.shot)?.position(), RED);
        pen.paint(self.shot, RED);
        Ok(())
    }
}
