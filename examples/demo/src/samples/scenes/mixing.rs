//! Rules for mixing two shapes' friction and restitution.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Mixing;

impl Scene for Mixing {
    const HINT: &str =
        "The same rubber ball bounces on stone but not on sand. The same ice slides on stone but sticks to glue.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        let pad = Shape::rect(fx!(1.8), fx!(0.4));
        for (at, pad) in [(vec2!(-9, 0.4), pad), (vec2!(-4.5, 0.4), pad.restitution_mix(Mix::Min))] {
            world.spawn(Body::fixed().at(at), pad)?;
            world.spawn(Body::dynamic().at(at + vec2!(0, 8)), Shape::circle(fx!(0.6)).restitution(fx!(0.9)))?;
        }
        let (ramp, tilt) = (Shape::rect(fx!(4), fx!(0.2)), Angle::from_degrees(fx!(-12)));
        for (at, ramp) in [(vec2!(5, 3), ramp), (vec2!(5, 8), ramp.friction_mix(Mix::Max))] {
            world.spawn(Body::fixed().at(at).angle(tilt), ramp)?;
            let ice = Body::dynamic().at(at + vec2!(-3, 0.7).rotate(tilt)).angle(tilt);
            world.spawn(ice, Shape::rect(fx!(0.5), fx!(0.5)).friction(fx!(0.01)))?;
        }
        Ok(Self)
    }

    fn draw(&self, _: &World, pen: &mut Pen) -> Result<(), Error> {
        pen.label(vec2!(-9, 0.4), "stone");
        pen.label(vec2!(-4.5, 0.4), "sand: Mix::Min");
        pen.label(vec2!(4, 2), "stone");
        pen.label(vec2!(4, 7), "glue: Mix::Max");
        Ok(())
    }
}
