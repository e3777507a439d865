//! Each kind of shape, and a body made of several.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Shapes;

impl Scene for Shapes {
    const HINT: &str = "A circle, a capsule, a rectangle, a polygon, and a hammer made of two shapes. Pick the hammer up by its handle.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        world.spawn(Body::fixed(), Shape::segment(vec2!(-11, 5), vec2!(-7, 3.5)))?;

        let pentagon = [0, 1, 2, 3, 4].map(|corner| Angle::from_ratio(corner, 5).direction());
        for (at, shape) in [
            (vec2!(-8.5, 6), Shape::circle(fx!(0.8))),
            (vec2!(-3, 8), Shape::capsule(vec2!(-0.8, 0), vec2!(0.8, 0), fx!(0.5))),
            (vec2!(0.5, 7), Shape::rect(fx!(1), fx!(0.7))),
            (vec2!(4, 8), Shape::polygon(&pentagon)),
        ] {
            world.spawn(Body::dynamic().at(at), shape)?;
        }

        let handle = Shape::capsule(Vec2::ZERO, vec2!(0, 2.5), fx!(0.15));
        let head = Shape::rect(fx!(0.7), fx!(0.35)).at(vec2!(0, 2.5)).density(fx!(8));
        world.spawn_compound(Body::dynamic().at(vec2!(8, 5)).spin(fx!(1)), &[handle, head])?;
        Ok(Self)
    }
}
