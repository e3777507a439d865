//! Ground that is blasted away and heaped up, under a character and some loose bodies.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Digging {
    terrain: Terrain,
    hero: Character,
    pointer: Vec2,
    dug: Fx,
}

const BRUSH: Shape = Shape::circle(fx!(1.25));

impl Scene for Digging {
    const HINT: &str = "Space digs where the pointer is on the ground, and heaps earth where it is not. Left and Right run, and Up jumps.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        let terrain =
            Terrain::new(world.spawn_compound(Body::fixed().at(vec2!(-12, 0)), &[])?, vec2!(24, 12), fx!(0.1))?;
        let hills = (-24..=24).map(|x| Vec2::new(Fx::HALF * x, fx!(5.5) + Angle::from_ratio(x, 30).sin()));
        let outline: Vec<_> = hills.chain([vec2!(12, 0), vec2!(-12, 0)]).collect();
        terrain.fill_shapes(world, Shape::outline(&outline)?)?;
        let dug = terrain.carve(world, Shape::capsule(vec2!(-3, 4.5), vec2!(3, 2), fx!(0.9)))?;

        for (x, shape) in
            [(1, Shape::circle(fx!(0.4))), (4, Shape::rect(fx!(0.4), fx!(0.4))), (8, Shape::circle(fx!(0.5)))]
        {
            world.spawn(Body::dynamic().at(vec2!(0, 8) + Vec2::X * x), shape)?;
        }
        let body =
            world.spawn(Body::kinematic().at(vec2!(-10, 7)), Shape::capsule(vec2!(0, 0.3), vec2!(0, 0.9), fx!(0.3)))?;
        Ok(Self { terrain, hero: Character::new(body), pointer: Vec2::ZERO, dug })
    }

    fn tick(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        self.pointer = controls.pointer;
        if controls.pressed && self.terrain.is_solid(world, self.pointer)? {
            self.dug += self.terrain.carve(world, BRUSH.at(self.pointer))?;
        } else if controls.pressed {
            self.dug -= self.terrain.fill(world, BRUSH.at(self.pointer))?;
        }
        world.step();

        let jumps = controls.stick.y > Fx::HALF && self.hero.ground().is_some();
        let rise = if jumps { fx!(10) } else { self.hero.velocity().y - fx!(25) / 60 };
        self.hero.advance(world, &Mover::new(), Vec2::new(controls.stick.x * 5, rise)).map(drop)
    }

    fn draw(&self, world: &World, pen: &mut Pen) -> Result<(), Error> {
        // A game would keep a mesh for each chunk, and rebuild those that a `TerrainTracker` names.
        for chunk in 0..self.terrain.chunk_count() {
            self.terrain.chunk_outline(world, chunk, |[from, to]| pen.line(from, to, GREEN))?;
        }
        pen.area(BRUSH, self.pointer, if self.terrain.is_solid(world, self.pointer)? { RED } else { YELLOW });
        pen.label(vec2!(0, 11), format!("{} square metres dug", self.dug.round_to_int()));
        Ok(())
    }
}
