//! Shapes of one group pass through each other, as the limbs of one ragdoll should.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Groups;

/// Each limb's joint and far end, from the hips.
const LIMBS: [(Vec2, Vec2); 4] = [
    (vec2!(0, 1.4), vec2!(-1.4, 1)),
    (vec2!(0, 1.4), vec2!(1.4, 1)),
    (vec2!(0, 0), vec2!(-0.6, -1.7)),
    (vec2!(0, 0), vec2!(0.6, -1.7)),
];

impl Scene for Groups {
    const HINT: &str =
        "Each doll is one group. Its limbs cross each other freely, but they strike the other dolls. Swing one about.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        for (group, hips) in [(1, vec2!(-3, 3)), (2, vec2!(0, 7)), (3, vec2!(3, 4))] {
            let trunk = Shape::capsule(Vec2::ZERO, vec2!(0, 1.4), fx!(0.35)).group(group);
            let head = Shape::circle(fx!(0.45)).at(vec2!(0, 2.2)).group(group);
            let torso = world.spawn_compound(Body::dynamic().at(hips).spin(fx!(1)), &[trunk, head])?;
            for (joint, end) in LIMBS {
                let limb = world.spawn(Body::dynamic().at(hips), Shape::capsule(joint, end, fx!(0.2)).group(group))?;
                world.add_joint(torso, limb, Joint::revolute(hips + joint))?;
            }
        }
        Ok(Self)
    }

    fn draw(&self, world: &World, pen: &mut Pen) -> Result<(), Error> {
        for shape in world.bodies().flat_map(|body| body.shapes()).filter(|shape| shape.group() != 0) {
            pen.paint(shape.body(), [RED, GREEN, BLUE][usize::from(shape.group()) - 1]);
        }
        Ok(())
    }
}
