//! Restitution, and an impact that passes through a row of touching balls.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Bouncing;

const RESTITUTIONS: [Fx; 5] = [fx!(0), fx!(0.5), fx!(0.75), fx!(0.9), fx!(1)];

impl Scene for Bouncing {
    const HINT: &str =
        "Each ball keeps a share of its speed. In the cradle, the blow passes through the row within one step.";

    fn start(world: &mut World) -> Result<Self, Error> {
        let room = room(world)?;
        for (column, restitution) in (0..).zip(RESTITUTIONS) {
            let at = vec2!(-10.5, 9) + vec2!(1.8, 0) * column;
            world.spawn(Body::dynamic().at(at), Shape::circle(fx!(0.5)).restitution(restitution))?;
        }
        for place in 0..5 {
            let hook = vec2!(3.5, 9) + Vec2::X * place;
            let at = hook + if place == 0 { vec2!(-4, -3) } else { vec2!(0, -5) };
            let steel = Shape::circle(fx!(0.5)).restitution(fx!(1)).friction(fx!(0));
            let ball = world.spawn(Body::dynamic().at(at), steel)?;
            world.add_joint(room, ball, Joint::distance(hook, at))?;
        }
        Ok(Self)
    }

    fn draw(&self, _: &World, pen: &mut Pen) -> Result<(), Error> {
        for (column, restitution) in (0..).zip(RESTITUTIONS) {
            pen.label(vec2!(-10.5, 10.5) + vec2!(1.8, 0) * column, format!("{restitution:.2}"));
        }
        Ok(())
    }
}
