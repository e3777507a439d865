//! Concave outlines, with and without holes, cut into convex pieces.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Outlines;

impl Scene for Outlines {
    const HINT: &str = "Each figure is one list of points, which the engine cuts into the convex pieces that you see.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        let bowl = [
            vec2!(-5, 0),
            vec2!(5, 0),
            vec2!(6, 4),
            vec2!(5, 4),
            vec2!(3, 1),
            vec2!(-3, 1),
            vec2!(-5, 4),
            vec2!(-6, 4),
        ];
        world.spawn_shapes(Body::fixed().at(vec2!(-4, 0)), Shape::outline(&bowl)?)?;

        let point =
            |index| Angle::from_ratio(index, 10).direction() * if index % 2 == 0 { fx!(1.5) } else { fx!(0.65) };
        let star: Vec<_> = (0..10).map(point).collect();
        for at in [vec2!(-7, 7), vec2!(-3, 9)] {
            world.spawn_shapes(Body::dynamic().at(at), Shape::outline(&star)?)?;
        }

        let frame = [vec2!(-2, -2), vec2!(2, -2), vec2!(2, 2), vec2!(-2, 2)];
        let window = frame.map(|corner| corner * fx!(0.75));
        world.spawn_shapes(
            Body::dynamic().at(vec2!(7, 5)).spin(fx!(1)),
            Shape::outline_with_holes(&frame, &[window])?,
        )?;
        world.spawn(Body::dynamic().at(vec2!(7, 5)), Shape::circle(fx!(0.5)))?;
        Ok(Self)
    }
}
