//! Rays: the first hit with its normal, here used to bounce a laser.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct RayCasts {
    aim: Vec2,
}

const LASER: Vec2 = vec2!(-10, 6);

impl Scene for RayCasts {
    const HINT: &str =
        "The laser points at the mouse. Each ray stops at its first hit, and the next is mirrored about the normal.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        world.set_gravity(Vec2::ZERO)?;
        let loose = |at| Body::dynamic().at(at).damping(fx!(3), fx!(3));
        world.spawn(loose(vec2!(0, 7)), Shape::circle(fx!(1.5)))?;
        world.spawn(loose(vec2!(6, 3)), Shape::rect(fx!(1.5), fx!(1)))?;
        world.spawn(loose(vec2!(-4, 2.5)), Shape::capsule(vec2!(-1, 0.5), vec2!(1, -0.5), fx!(0.5)))?;
        world.spawn(Body::kinematic().at(vec2!(7, 9)).spin(fx!(0.3)), Shape::rect(fx!(2), fx!(0.15)))?;
        Ok(Self { aim: Vec2::X })
    }

    fn tick(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        self.aim = (controls.pointer - LASER).normalize();
        world.step();
        Ok(())
    }

    fn draw(&self, world: &World, pen: &mut Pen) -> Result<(), Error> {
        pen.area(Shape::circle(fx!(0.3)), LASER, RED);
        let (mut origin, mut direction) = (LASER, self.aim);
        for _ in 0..5 {
            let Some(hit) = world.cast_ray(origin, direction * 30, Filter::new()) else { break };
            pen.line(origin, hit.point, RED);
            pen.arrow(hit.point, hit.normal, GREEN);
            origin = hit.point + hit.normal / 1000;
            direction = direction.reflect(hit.normal);
        }
        Ok(())
    }
}
