//! Rectangles and polygons with round corners.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Rounded;

impl Scene for Rounded {
    const HINT: &str = "The rounder a box's corners, the more readily it tumbles down the slope.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        world.spawn(Body::fixed(), Shape::rounded_polygon(&[vec2!(-11, 1), vec2!(2, 1), vec2!(-11, 6.5)], fx!(1)))?;
        for place in 0..4 {
            let shape = Shape::rounded_rect(fx!(0.7), fx!(0.7), fx!(0.1) + fx!(0.17) * place);
            world.spawn(Body::dynamic().at(vec2!(-10, 9) + vec2!(2.6, -1) * place), shape)?;
        }
        let triangle = [vec2!(-0.8, 0), vec2!(0.8, 0), vec2!(0, 1.3)];
        world.spawn(Body::dynamic().at(vec2!(8, 3)), Shape::rounded_polygon(&triangle, fx!(0.4)))?;
        Ok(Self)
    }
}
