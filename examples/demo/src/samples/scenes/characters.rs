//! A character that runs, jumps, climbs steps and slopes, rides a lift and pushes a crate.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Characters {
    hero: Character,
    lift: BodyId,
}

impl Scene for Characters {
    const HINT: &str = "Left and Right run, Space jumps, and Down drops through the wooden ledge. Try the steps, the crate and the lift.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        for step in 0..4 {
            let stair = Shape::rect(fx!(2) - Fx::HALF * step, fx!(0.125));
            world.spawn(Body::fixed().at(vec2!(-5, 0.125) + vec2!(0.5, 0.25) * step), stair)?;
        }
        let hill = [vec2!(-3, 0), vec2!(5, 0), vec2!(1, 2.5), vec2!(-1, 2.5), vec2!(-3, 1)];
        world.spawn(Body::fixed(), Shape::polygon(&hill))?;
        world.spawn(Body::fixed().at(vec2!(0, 4.5)), Shape::rect(fx!(2), fx!(0.1)).one_way())?;
        world.spawn(Body::fixed().at(vec2!(5.5, 6.5)), Shape::rect(fx!(2.5), fx!(0.2)))?;
        world.spawn(Body::dynamic().at(vec2!(0, 3)), Shape::rect(fx!(0.5), fx!(0.5)))?;
        let lift = world.spawn(
            Body::kinematic().at(vec2!(10, 1)).velocity(vec2!(0, 2)),
            Shape::rect(fx!(1.5), fx!(0.1)).one_way(),
        )?;

        let outline = Shape::capsule(vec2!(0, 0.4), vec2!(0, 1.2), fx!(0.4));
        Ok(Self { hero: Character::new(world.spawn(Body::kinematic().at(vec2!(-10, 1)), outline)?), lift })
    }

    fn tick(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        let mut lift = world.body_mut(self.lift)?;
        let height = lift.get().position().y;
        if !(fx!(0.3)..fx!(7)).contains(&height) {
            lift.set_velocity(Vec2::Y * (fx!(3) - height).signum() * 2);
        }
        world.step();

        if controls.stick.y < -Fx::HALF {
            self.hero.drop_through();
        }
        let jumps = controls.pressed && self.hero.ground().is_some();
        let rise = if jumps { fx!(11) } else { self.hero.velocity().y - fx!(25) / 60 };
        self.hero.advance(world, &Mover::new(), Vec2::new(controls.stick.x * 6, rise))?;
        Ok(())
    }

    fn draw(&self, _: &World, pen: &mut Pen) -> Result<(), Error> {
        if let Some(ground) = self.hero.ground() {
            pen.arrow(ground.point, ground.normal, RED);
        }
        Ok(())
    }
}
