//! A chain of light links that carries a thousand times their mass, with no setting.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct HeavyLoads {
    hinges: Vec<JointId>,
    ball: BodyId,
}

impl Scene for HeavyLoads {
    const HINT: &str = "A ball of 1,000 kg swings on links of 1 kg, and the chain hardly stretches.";

    fn start(world: &mut World) -> Result<Self, Error> {
        let (mut previous, mut hinges) = (room(world)?, Vec::new());
        let (mut end, link) = (vec2!(0, 11), vec2!(-0.72, -0.21));
        for _ in 0..12 {
            let next = world.spawn(Body::dynamic().at(end).mass(fx!(1)), Shape::capsule(Vec2::ZERO, link, fx!(0.1)))?;
            hinges.push(world.add_joint(previous, next, Joint::revolute(end))?);
            (previous, end) = (next, end + link);
        }
        let ball = world.spawn(Body::dynamic().at(end + link).mass(fx!(1000)), Shape::circle(fx!(0.75)))?;
        hinges.push(world.add_joint(previous, ball, Joint::revolute(end))?);
        for level in 0..5 {
            world.spawn(
                Body::dynamic().at(vec2!(3, 0.5) + Vec2::Y * level).mass(fx!(20)),
                Shape::rect(fx!(0.5), fx!(0.5)),
            )?;
        }
        Ok(Self { hinges, ball })
    }

    fn draw(&self, world: &World, pen: &mut Pen) -> Result<(), Error> {
        let mut stretch = Fx::ZERO;
        for &hinge in &self.hinges {
            let (a, b) = world.joint(hinge)?.anchors();
            stretch += a.distance(b);
        }
        pen.paint(self.ball, GREY);
        pen.label(vec2!(7, 11), format!("9 m of chain, stretched by {:.1} mm", stretch * 1000));
        Ok(())
    }
}
