//! Hit-stop: a frozen body holds still and keeps its velocity, while the rest of the world goes on.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Freezing {
    hero: BodyId,
}

impl Scene for Freezing {
    const HINT: &str =
        "Space freezes the blue ball in mid-air, and thaws it. It keeps its velocity, which the arrow shows.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        let rubber = |radius| Shape::circle(radius).restitution(fx!(1)).friction(fx!(0));
        for place in -2..=2 {
            let body = Body::dynamic().at(vec2!(0, 6) + vec2!(4, 0.7) * place).velocity(vec2!(3, 0));
            world.spawn(body, rubber(fx!(0.4)))?;
        }
        let hero = world.spawn(Body::dynamic().at(vec2!(-9, 9)).velocity(vec2!(6, 0)), rubber(fx!(0.8)))?;
        Ok(Self { hero })
    }

    fn tick(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        if controls.pressed {
            let mut hero = world.body_mut(self.hero)?;
            hero.set_frozen(!hero.get().is_frozen());
        }
        world.step();
        Ok(())
    }

    fn draw(&self, world: &World, pen: &mut Pen) -> Result<(), Error> {
        let hero = world.body(self.hero)?;
        pen.paint(self.hero, BLUE);
        pen.arrow(hero.position(), hero.velocity() / 4, if hero.is_frozen() { RED } else { GREY });
        Ok(())
    }
}
