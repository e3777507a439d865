//! A car: wheel joints give it suspension and drive.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Wheel {
    axles: Vec<JointId>,
}

impl Scene for Wheel {
    const HINT: &str = "Left and Right drive the car over the bumps. Each wheel joint is a spring and a motor in one.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        let road: Vec<_> =
            (-24..=24).map(|i| Vec2::new(Fx::HALF * i, Fx::ONE + Angle::from_ratio(i, 14).cos() / 2)).collect();
        world.spawn_shapes(Body::fixed(), Shape::chain(&road)?)?;

        let at = vec2!(-7, 3.5);
        let cabin = Shape::polygon(&[vec2!(-1.1, 0.25), vec2!(0.8, 0.25), vec2!(0.3, 0.9), vec2!(-0.8, 0.9)]);
        let car = world.spawn_compound(Body::dynamic().at(at), &[Shape::rect(fx!(1.7), fx!(0.25)), cabin])?;
        let mut axles = Vec::new();
        for hub in [at + vec2!(-1.2, -0.9), at + vec2!(1.2, -0.9)] {
            let wheel = world.spawn(Body::dynamic().at(hub), Shape::circle(fx!(0.5)).friction(fx!(1.5)))?;
            let axle = Joint::wheel(hub, Vec2::Y).spring(fx!(2.5), fx!(0.5)).limits(fx!(-0.3), fx!(0.3));
            axles.push(world.add_joint(car, wheel, axle)?);
        }
        Ok(Self { axles })
    }

    fn tick(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        for &axle in &self.axles {
            // To drive right, the wheels turn clockwise. At speed zero the motor is a brake.
            world.joint_mut(axle)?.set_motor(Some((-controls.stick.x * 14, fx!(9))))?;
        }
        world.step();
        Ok(())
    }
}
