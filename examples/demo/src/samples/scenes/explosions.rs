//! An explosion pushes what it can reach, and a wall gives cover.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Explosions {
    pointer: Vec2,
}

const RADIUS: Fx = fx!(6);

impl Scene for Explosions {
    const HINT: &str = "Space sets off a blast at the pointer. The arrows show what it would reach and how strongly. Walls give cover.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        world.spawn(Body::fixed().at(vec2!(3, 2.5)), Shape::rect(fx!(0.25), fx!(2.5)))?;
        for x in [-7, -3, 1, 5] {
            for level in 0..3 {
                world.spawn(
                    Body::dynamic().at(vec2!(0, 0.5) + Vec2::X * x + Vec2::Y * level),
                    Shape::rect(fx!(0.5), fx!(0.5)),
                )?;
            }
        }
        Ok(Self { pointer: Vec2::ZERO })
    }

    fn tick(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        self.pointer = controls.pointer;
        if controls.pressed {
            world.explode(self.explosion())?;
        }
        world.step();
        Ok(())
    }

    fn draw(&self, world: &World, pen: &mut Pen) -> Result<(), Error> {
        pen.area(Shape::circle(RADIUS), self.pointer, YELLOW);
        for blast in world.blasts_vec(self.explosion())? {
            pen.paint(blast.body, RED);
            let at = world.body(blast.body)?.position();
            pen.arrow(at, blast.impulse.normalize() * blast.strength * 3, YELLOW);
        }
        Ok(())
    }
}

impl Explosions {
    fn explosion(&self) -> Explosion {
        Explosion::new(self.pointer, RADIUS, fx!(18))
    }
}
