//! Asking what touches a place, and what is nearest to a point.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Overlaps {
    pointer: Vec2,
}

const REACH: Fx = fx!(2);

impl Scene for Overlaps {
    const HINT: &str =
        "What the circle overlaps turns green, and Space removes it. The red line goes to the nearest shape.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        world.set_gravity(Vec2::ZERO)?;
        let mut rng = Rng::new(3);
        for cell in 0..28 {
            let at = vec2!(-9, 2) + vec2!(3, 0) * (cell % 7) + vec2!(0, 2.7) * (cell / 7) + rng.angle().direction() / 2;
            let shape = if cell % 2 == 0 { Shape::circle(fx!(0.5)) } else { Shape::rect(fx!(0.7), fx!(0.3)) };
            world.spawn(Body::dynamic().at(at).angle(rng.angle()).damping(fx!(3), fx!(3)), shape)?;
        }
        Ok(Self { pointer: Vec2::ZERO })
    }

    fn tick(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        self.pointer = controls.pointer;
        if controls.pressed {
            for body in self.caught(world)? {
                world.despawn(body)?;
            }
        }
        world.step();
        Ok(())
    }

    fn draw(&self, world: &World, pen: &mut Pen) -> Result<(), Error> {
        pen.area(Shape::circle(REACH), self.pointer, GREEN);
        self.caught(world)?.into_iter().for_each(|body| pen.paint(body, GREEN));
        if let Some(nearest) = world.nearest(self.pointer, fx!(20), Filter::new()) {
            pen.line(self.pointer, nearest.point, RED);
        }
        Ok(())
    }
}

impl Overlaps {
    fn caught(&self, world: &World) -> Result<Vec<BodyId>, Error> {
        let found = world.overlap_shape_vec(Shape::circle(REACH), self.pointer, Filter::new())?;
        let is_loose = |&id: &BodyId| world.body(id).is_ok_and(|body| body.kind() == BodyKind::Dynamic);
        Ok(found.iter().map(|party| party.body).filter(is_loose).collect())
    }
}
