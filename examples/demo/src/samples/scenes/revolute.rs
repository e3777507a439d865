//! Hinges: free, with limits, and with a spring.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Revolute;

impl Scene for Revolute {
    const HINT: &str =
        "A hinge holds a point and leaves the angle free, unless it has limits or a spring. Pull on each.";

    fn start(world: &mut World) -> Result<Self, Error> {
        let room = room(world)?;
        let arm = Shape::capsule(Vec2::ZERO, vec2!(2.2, 0), fx!(0.2));

        let mut above = room;
        for pivot in [vec2!(-7, 7), vec2!(-4.8, 7)] {
            let link = world.spawn(Body::dynamic().at(pivot), arm)?;
            world.add_joint(above, link, Joint::revolute(pivot))?;
            above = link;
        }

        let pivot = vec2!(1, 3);
        let see_saw = world.spawn(Body::dynamic().at(pivot), Shape::rect(fx!(3), fx!(0.15)))?;
        world.add_joint(room, see_saw, Joint::revolute(pivot).limits(fx!(-0.3), fx!(0.3)))?;
        world.spawn(Body::dynamic().at(vec2!(3, 6)), Shape::rect(fx!(0.5), fx!(0.5)))?;

        let pivot = vec2!(7, 7);
        let flap = world.spawn(Body::dynamic().at(pivot), arm)?;
        world.add_joint(room, flap, Joint::revolute(pivot).spring(fx!(2), fx!(0.05)))?;
        Ok(Self)
    }

    fn draw(&self, _: &World, pen: &mut Pen) -> Result<(), Error> {
        pen.label(vec2!(-7, 10), "free");
        pen.label(vec2!(1, 10), "limits of 0.3 rad");
        pen.label(vec2!(8, 10), "spring of 2 Hz");
        Ok(())
    }
}
