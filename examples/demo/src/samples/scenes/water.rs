//! Water lifts a body by the weight of what it displaces, and slows it.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Water;

const DENSITIES: [Fx; 4] = [fx!(0.5), fx!(1), fx!(1.5), fx!(3)];

impl Scene for Water {
    const HINT: &str =
        "The water's density is 2, so a box of density 1 floats half under. Load the boat, or push it over.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        for (place, density) in (0..).zip(DENSITIES) {
            let at = vec2!(-10, 8) + vec2!(3, 0) * place;
            world.spawn(Body::dynamic().at(at), Shape::rect(fx!(1.1), fx!(0.5)).density(density))?;
        }
        let hull = Shape::polygon(&[vec2!(-2, 0), vec2!(2, 0), vec2!(3, 1.2), vec2!(-3, 1.2)]).density(fx!(0.6));
        let mast = Shape::rect(fx!(0.08), fx!(1.5)).at(vec2!(0, 2.7)).density(fx!(0.3));
        world.spawn_compound(Body::dynamic().at(vec2!(6, 6.5)).spin(fx!(0.7)), &[hull, mast])?;

        world.spawn(Body::fixed().at(vec2!(0, 2.5)), Shape::rect(fx!(12), fx!(2.5)).fluid(Fluid::water(fx!(2))))?;
        Ok(Self)
    }

    fn draw(&self, world: &World, pen: &mut Pen) -> Result<(), Error> {
        for body in world.bodies().filter(|body| body.kind() == BodyKind::Dynamic) {
            if let [shape] = body.shapes().collect::<Vec<_>>()[..] {
                pen.label(body.position() + vec2!(0, 1.3), format!("{:.1}", shape.density()));
            }
        }
        Ok(())
    }
}
