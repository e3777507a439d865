//! Shuffling, and picking by weight. A game would use `tick.rng`, which rolls back in the same way.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Random {
    rng: Rng,
    chutes: [i32; 3],
    loot: Vec<BodyId>,
}

/// Each kind's name, weight and radius.
const KINDS: [(&str, i32, Fx); 3] = [("common", 70, fx!(0.35)), ("rare", 25, fx!(0.5)), ("unique", 5, fx!(0.75))];

impl Scene for Random {
    const HINT: &str =
        "Loot is picked by weight, and Space shuffles the chutes. Scrub back and play on: the same loot falls again.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        for x in [-4, 4] {
            world.spawn(Body::fixed().at(vec2!(0, 2) + Vec2::X * x), Shape::rect(fx!(0.1), fx!(2)))?;
        }
        Ok(Self { rng: Rng::new(7), chutes: [-8, 0, 8], loot: Vec::new() })
    }

    fn tick(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        if controls.pressed {
            self.rng.shuffle(&mut self.chutes);
        }
        if world.steps().is_multiple_of(12)
            && let Some(kind) = self.rng.pick_weighted(0..KINDS.len(), |&kind| KINDS[kind].1)
        {
            let at = Vec2::new(self.rng.signed() + self.chutes[kind], fx!(9.5));
            self.loot.push(world.spawn(Body::dynamic().at(at).tag(kind as u64), Shape::circle(KINDS[kind].2))?);
        }
        if self.loot.len() > 60 {
            world.despawn(self.loot.remove(0))?;
        }
        world.step();
        Ok(())
    }

    fn draw(&self, world: &World, pen: &mut Pen) -> Result<(), Error> {
        for &item in &self.loot {
            pen.paint(item, [GREY, BLUE, YELLOW][world.body(item)?.tag() as usize]);
        }
        for ((name, weight, _), x) in KINDS.into_iter().zip(self.chutes) {
            pen.label(vec2!(0, 11) + Vec2::X * x, format!("{name}: {weight}"));
        }
        Ok(())
    }
}
