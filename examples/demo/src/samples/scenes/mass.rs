//! Setting the centre of mass, and how hard a body is to turn.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Mass;

impl Scene for Mass {
    const HINT: &str = "A red dot is a centre of mass. The weighted toy rights itself. Of two like wheels, the one with less inertia wins.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        let toy = Shape::capsule(Vec2::ZERO, vec2!(0, 1.2), fx!(1));
        let tipped = Body::dynamic().angle(Angle::from_degrees(fx!(60))).damping(fx!(0), fx!(0.5));
        world.spawn(tipped.at(vec2!(-6, 1)), toy)?;
        world.spawn(tipped.at(vec2!(3, 1)).center_of_mass(vec2!(0, -0.6)), toy)?;

        for (top, gyration_radius) in [(vec2!(-11, 10), fx!(0.15)), (vec2!(-11, 7), fx!(0.9))] {
            world.spawn(Body::fixed(), Shape::segment(top, top + vec2!(23, -2.5)))?;
            let wheel = Body::dynamic().at(top + vec2!(1, 0.6)).gyration_radius(gyration_radius);
            world.spawn(wheel, Shape::circle(fx!(0.7)))?;
        }
        Ok(Self)
    }

    fn draw(&self, world: &World, pen: &mut Pen) -> Result<(), Error> {
        for body in world.bodies().filter(|body| body.kind() == BodyKind::Dynamic) {
            pen.area(Shape::circle(fx!(0.1)), body.center_of_mass(), RED);
        }
        Ok(())
    }
}
