//! Keeping a body from turning, or from moving along an axis, with no joint.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct AxisLocks;

impl Scene for AxisLocks {
    const HINT: &str = "Drag each box by a corner, or throw the ball at it, to see what it can still do.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        let free = Body::dynamic().damping(fx!(0.5), fx!(0.5));
        for body in [
            free.at(vec2!(-8, 6)).lock_x(),
            free.at(vec2!(-2.5, 6)).lock_y().spin(fx!(1)),
            free.at(vec2!(2.5, 6)).lock_x().lock_y().spin(fx!(3)),
            free.at(vec2!(8, 6)).lock_rotation().angle(Angle::from_degrees(fx!(30))),
        ] {
            world.spawn(body, Shape::rect(fx!(1), fx!(1)))?;
        }
        world.spawn(Body::dynamic().at(vec2!(-2, 10)), Shape::circle(fx!(0.6)))?;
        Ok(Self)
    }

    fn draw(&self, world: &World, pen: &mut Pen) -> Result<(), Error> {
        for body in world.bodies().filter(|body| body.kind() == BodyKind::Dynamic) {
            let locks = match body.locked_axes() {
                (true, true) => "lock_x, lock_y",
                (true, false) => "lock_x",
                (false, true) => "lock_y",
                _ if body.is_rotation_locked() => "lock_rotation",
                _ => continue,
            };
            pen.label(body.position() + vec2!(0, 1.9), locks);
        }
        Ok(())
    }
}
