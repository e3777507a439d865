//! How hard a body is squeezed from opposite sides.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Crushing {
    block: BodyId,
    /// A blow squeezes too, for a step or two, so only a lasting load breaks the block.
    ticks_squeezed: u32,
}

const STRENGTH: Fx = fx!(100);

impl Scene for Crushing {
    const HINT: &str = "Pile weights on the soft block. It gives way under more than 100 N, and Space brings it back.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        for (at, mass) in [(vec2!(0, 2), 3), (vec2!(-7, 1), 5), (vec2!(7, 1), 8)] {
            world.spawn(Body::dynamic().at(at).mass(mass.into()), Shape::rect(fx!(1.4), fx!(0.12) * mass))?;
        }
        Ok(Self {
            block: world.spawn(Body::dynamic().at(vec2!(0, 0.6)), Shape::rounded_rect(fx!(1), fx!(0.6), fx!(0.2)))?,
            ticks_squeezed: 0,
        })
    }

    fn tick(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        world.step();
        self.ticks_squeezed = if world.crush_force(self.block)? > STRENGTH { self.ticks_squeezed + 1 } else { 0 };
        let mut block = world.body_mut(self.block)?;
        if self.ticks_squeezed > 20 {
            block.set_enabled(false);
        } else if controls.pressed {
            block.teleport(vec2!(0, 9), Angle::ZERO)?;
            block.set_enabled(true);
        }
        Ok(())
    }

    fn draw(&self, world: &World, pen: &mut Pen) -> Result<(), Error> {
        let force = world.crush_force(self.block)?;
        pen.paint(self.block, if force > STRENGTH { RED } else { GREEN });
        pen.label(vec2!(0, 10.5), format!("Squeezed by {force:.0} N"));
        for weight in world.bodies().filter(|body| body.kind() == BodyKind::Dynamic && body.id() != self.block) {
            pen.paint(weight.id(), GREY);
            pen.label(weight.position(), format!("{:.0} N", weight.mass() * 10));
        }
        Ok(())
    }
}
