//! A region of wind, on a body that turns.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Wind {
    fan: BodyId,
}

const FLOW: Vec2 = vec2!(0, 16);

impl Scene for Wind {
    const HINT: &str = "The wind lifts the light balls and leaves the dense box. Left and Right turn the fan.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        for place in -4..=4 {
            let ball = Body::dynamic().at(vec2!(0, 3) + vec2!(0.5, 0) * place + Vec2::Y * (place & 1));
            world.spawn(ball, Shape::circle(fx!(0.35)).density(fx!(0.8)).restitution(fx!(0.5)))?;
        }
        world.spawn(Body::dynamic().at(vec2!(0, 1)), Shape::rect(fx!(0.6), fx!(0.6)).density(fx!(4)))?;
        // The slopes roll the balls back into the wind.
        for side in [-1, 1] {
            let slope = [Vec2::X * side, Vec2::X * side * 12, Vec2::X * side * 12 + vec2!(0, 4)];
            world.spawn(Body::fixed(), Shape::polygon(&slope))?;
        }
        let draught = Shape::polygon(&[vec2!(-1.5, 0), vec2!(1.5, 0), vec2!(3, 8), vec2!(-3, 8)]);
        Ok(Self { fan: world.spawn(Body::kinematic(), draught.fluid(Fluid::wind(FLOW)))? })
    }

    fn tick(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        let mut fan = world.body_mut(self.fan)?;
        let aim = fan.get().angle().move_towards(Angle::from_degrees(controls.stick.x * -40), fx!(0.02));
        fan.move_to(Vec2::ZERO, aim)?;
        world.step();
        Ok(())
    }

    fn draw(&self, world: &World, pen: &mut Pen) -> Result<(), Error> {
        let fan = world.body(self.fan)?;
        for streak in 0..9 {
            let along = (Fx::from_ratio(world.steps() as i32, 12) + fx!(2.7) * streak) % 7;
            let from = Vec2::new(fx!(0.3) * (streak - 4), along);
            pen.arrow(fan.to_world(from), FLOW.normalize().rotate(fan.angle()), BLUE);
        }
        Ok(())
    }
}
