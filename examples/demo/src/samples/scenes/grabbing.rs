//! A target joint that carries an item above its holder, with bounded force.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Grabbing {
    holder: BodyId,
    hand: Option<JointId>,
}

/// Where the holder's hand is, in its own frame.
const HAND: Vec2 = vec2!(0, 2.5);
const ITEMS: u32 = 2;
const MAX_FORCE: Fx = fx!(150);

impl Scene for Grabbing {
    const HINT: &str = "Left and Right walk, and Space lifts the nearest box or lets go. A pull of 150 N is too weak for the grey one.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        let figure = Shape::capsule(vec2!(0, -0.5), vec2!(0, 0.5), fx!(0.5));
        let holder = world.spawn(Body::dynamic().at(vec2!(0, 1)).mass(fx!(60)).lock_rotation(), figure)?;
        for (x, mass) in [(-6, 1), (2, 1), (7, 20)] {
            world.spawn(
                Body::dynamic().at(Vec2::X * x + Vec2::Y).mass(mass.into()),
                Shape::rect(fx!(0.6), fx!(0.6)).layers(ITEMS, u32::MAX),
            )?;
        }
        Ok(Self { holder, hand: None })
    }

    fn tick(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        let mut holder = world.body_mut(self.holder)?;
        holder.set_velocity(Vec2::new(controls.stick.x * 4, holder.get().velocity().y));
        let (middle, hand_at) = (holder.get().position(), holder.get().to_world(HAND));
        if controls.pressed {
            if let Some(hand) = self.hand.take() {
                world.remove_joint(hand)?;
            } else if let Some(near) = world.nearest(middle, fx!(3), Filter::new().mask(ITEMS)) {
                let item = world.body(near.target.body)?;
                let joint = Joint::target(item.position(), MAX_FORCE).max_torque(fx!(20));
                let hand = world.add_joint(self.holder, item.id(), joint)?;
                // The target is fixed to the holder from here on.
                world.joint_mut(hand)?.set_target(hand_at)?;
                self.hand = Some(hand);
            }
        }
        world.step();
        Ok(())
    }

    fn draw(&self, world: &World, pen: &mut Pen) -> Result<(), Error> {
        world.bodies().filter(|body| body.mass() > fx!(6)).for_each(|heavy| pen.paint(heavy.id(), GREY));
        pen.paint(self.holder, BLUE);
        if let Some(hand) = self.hand {
            pen.label(vec2!(0, 9), format!("Pulling with {:.0} N", world.joint(hand)?.force().length()));
        }
        Ok(())
    }
}
