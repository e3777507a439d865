//! Casting a shape finds how far it can go.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct ShapeCasts {
    pointer: Vec2,
}

impl Scene for ShapeCasts {
    const HINT: &str =
        "A ball and a box are cast at the mouse, and each is drawn where it would stop. Only the ball fits the gap.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        for post in [vec2!(0, 2.7), vec2!(0, 9.3)] {
            world.spawn(Body::fixed().at(post), Shape::rect(fx!(0.3), fx!(2.7)))?;
        }
        for level in 0..3 {
            world.spawn(Body::dynamic().at(vec2!(6, 1) + Vec2::Y * level * 2), Shape::rect(fx!(1), fx!(1)))?;
        }
        Ok(Self { pointer: Vec2::ZERO })
    }

    fn tick(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        self.pointer = controls.pointer;
        world.step();
        Ok(())
    }

    fn draw(&self, world: &World, pen: &mut Pen) -> Result<(), Error> {
        let (ball, block) = (Shape::circle(fx!(0.4)), Shape::rect(fx!(0.8), fx!(0.8)));
        for (shape, origin, colour) in [(ball, vec2!(-10, 7), GREEN), (block, vec2!(-10, 4), BLUE)] {
            let travel = self.pointer - origin;
            let hit = world.cast_shape(shape, origin, travel, Filter::new())?;
            let stop = origin + travel * hit.map_or(Fx::ONE, |hit| hit.fraction);
            pen.area(shape, origin, GREY);
            pen.line(origin, stop, colour);
            pen.area(shape, stop, colour);
            if let Some(hit) = hit {
                pen.arrow(hit.point, hit.normal, RED);
            }
        }
        Ok(())
    }
}
