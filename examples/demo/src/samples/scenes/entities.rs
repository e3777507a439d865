//! A game's own entities: plain structs in its state, each with a name that is never used again.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Entities {
    bombs: Vec<Bomb>,
    /// How many each maker has thrown.
    thrown: [u32; 2],
}

#[derive(Serialize, Deserialize)]
struct Bomb {
    name: u64,
    body: BodyId,
    fuse_ticks: u16,
}

const BOMB: u64 = 1;
const MAKERS: [&str; 2] = ["yours", "cannon's"];
const MAX_BOMBS: usize = 16;

/// Made only of facts that do not depend on what others spawn.
fn name(kind: u64, maker: usize, count: u32) -> u64 {
    kind << 56 | (maker as u64) << 32 | u64::from(count)
}

impl Scene for Entities {
    const HINT: &str =
        "Space drops a bomb. Scrub back and drop more: the cannon's bombs get other body slots, but keep their names.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        for level in 0..4 {
            world.spawn(Body::dynamic().at(vec2!(6, 0.5) + Vec2::Y * level), Shape::rect(fx!(0.5), fx!(0.5)))?;
        }
        Ok(Self { bombs: Vec::new(), thrown: [0; 2] })
    }

    fn tick(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        if controls.pressed {
            let at = Vec2::new(controls.pointer.x.clamp(fx!(-11), fx!(11)), fx!(10));
            self.throw(world, 0, Body::dynamic().at(at))?;
        }
        if world.steps().is_multiple_of(70) {
            self.throw(world, 1, Body::dynamic().at(vec2!(-11, 3)).velocity(vec2!(6, 9)))?;
        }
        world.step();

        // The one place where a bomb ends, so that its body and its entry always go together.
        self.bombs.iter_mut().for_each(|bomb| bomb.fuse_ticks -= 1);
        for bomb in self.bombs.extract_if(.., |bomb| bomb.fuse_ticks == 0) {
            let at = world.body(bomb.body)?.position();
            world.despawn(bomb.body)?;
            world.explode(Explosion::new(at, fx!(4), fx!(8)))?;
        }
        Ok(())
    }

    fn draw(&self, world: &World, pen: &mut Pen) -> Result<(), Error> {
        for bomb in &self.bombs {
            let (at, maker, count) = (world.body(bomb.body)?.position(), (bomb.name >> 32) as u8, bomb.name as u32);
            pen.paint(bomb.body, if maker == 0 { BLUE } else { RED });
            pen.line(at + vec2!(0, 0.5), at + vec2!(0, 0.5) + Vec2::Y * i32::from(bomb.fuse_ticks) / 200, YELLOW);
            pen.label(
                at + vec2!(0, 1.8),
                format!("{} {count}, slot {}", MAKERS[usize::from(maker)], bomb.body.index()),
            );
        }
        Ok(())
    }
}

impl Entities {
    fn throw(&mut self, world: &mut World, maker: usize, body: Body) -> Result<(), Error> {
        if self.bombs.len() < MAX_BOMBS {
            let name = name(BOMB, maker, self.thrown[maker]);
            let body = world.spawn(body.tag(name), Shape::circle(fx!(0.5)))?;
            self.bombs.push(Bomb { name, body, fuse_ticks: 180 });
            self.thrown[maker] += 1;
        }
        Ok(())
    }
}
