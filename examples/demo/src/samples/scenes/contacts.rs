//! Reading what a body touches, and whether it stands on the ground.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Contacts {
    hero: BodyId,
}

impl Scene for Contacts {
    const HINT: &str = "The arrows are the forces on the big box, which is green on the ground. Left and Right push it, and Space jumps.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        world.spawn(Body::fixed(), Shape::polygon(&[vec2!(4, 0), vec2!(12, 0), vec2!(12, 4)]))?;
        let hero = world.spawn(Body::dynamic().at(vec2!(-2, 2)).mass(fx!(3)), Shape::rect(fx!(1.2), fx!(0.8)))?;
        for at in [vec2!(-1.4, 4), vec2!(-7, 1)] {
            world.spawn(Body::dynamic().at(at).mass(fx!(2)), Shape::rect(fx!(0.5), fx!(0.5)))?;
        }
        Ok(Self { hero })
    }

    fn tick(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        let jumps = controls.pressed && world.ground(self.hero)?.is_some();
        let mut hero = world.body_mut(self.hero)?;
        hero.apply_force(Vec2::X * controls.stick.x * 45);
        if jumps {
            hero.apply_impulse(vec2!(0, 30));
        }
        world.step();
        Ok(())
    }

    fn draw(&self, world: &World, pen: &mut Pen) -> Result<(), Error> {
        pen.paint(self.hero, if world.ground(self.hero)?.is_some() { GREEN } else { GREY });
        let contacts = world.contacts_vec(self.hero)?;
        for contact in &contacts {
            for point in contact.points() {
                pen.arrow(point.position, (contact.normal * point.impulse * 5).clamp_length(fx!(4)), RED);
            }
        }
        // An impulse times the tick rate is a force.
        let lift: Fx = contacts.iter().map(|contact| contact.impulse.y * 60).sum();
        pen.label(vec2!(0, 10), format!("It weighs 30 N, and its contacts hold it up with {lift:.1} N"));
        Ok(())
    }
}
