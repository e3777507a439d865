//! Friction decides how far a box slides.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Friction {
    boxes: Vec<BodyId>,
}

impl Scene for Friction {
    const HINT: &str =
        "Four boxes start at the same speed. The less friction, the further each slides. Space pushes them again.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        let mut boxes = Vec::new();
        for (lane, friction) in (0..).zip([fx!(0.8), fx!(0.4), fx!(0.2), fx!(0.12)]) {
            let floor = vec2!(0, 1) + vec2!(0, 2.7) * lane;
            world.spawn(Body::fixed().at(floor), Shape::rect(fx!(11), fx!(0.1)).friction(friction))?;
            let body = Body::dynamic().at(floor + vec2!(-10, 0.5)).velocity(vec2!(6.5, 0));
            boxes.push(world.spawn(body, Shape::rect(fx!(0.7), fx!(0.4)).friction(friction))?);
        }
        Ok(Self { boxes })
    }

    fn tick(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        if controls.pressed {
            for &id in &self.boxes {
                let mut body = world.body_mut(id)?;
                body.set_velocity(vec2!(-6.5, 0) * body.get().position().x.signum());
            }
        }
        world.step();
        Ok(())
    }

    fn draw(&self, world: &World, pen: &mut Pen) -> Result<(), Error> {
        for &id in &self.boxes {
            let body = world.body(id)?;
            body.shapes().for_each(|shape| pen.label(body.position() + Vec2::Y, format!("{:.2}", shape.friction())));
        }
        Ok(())
    }
}
