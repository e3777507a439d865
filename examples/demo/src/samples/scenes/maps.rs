//! A map from Tiled, with slopes, one-way ledges, a spawn point and a sensor. A game would import it once, into its assets.

use serde::{Deserialize, Serialize};
use tickback::*;
use tickback_levels::Import;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Maps {
    hero: Character,
    labels: Vec<(Vec2, String)>,
}

impl Scene for Maps {
    const HINT: &str = "This level was imported from a Tiled map. Left and Right run, and Space jumps.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        let file = |_: &_| Ok(include_bytes!("../../../assets/hill.tmx").into());
        let map = Import::pixels_per_metre(fx!(16)).read_with("hill.tmx", file).expect("the map is valid");
        let (level, top_left) = (&map.levels[0], vec2!(-12, 12));
        level.spawn_at(world, top_left)?;

        let start = top_left + level.entities_named("spawn").next().expect("the map has one").position;
        let outline = Shape::capsule(vec2!(0, 0.4), vec2!(0, 1.2), fx!(0.4));
        let fixed = level.entities.iter().filter(|entity| entity.name != "ball");
        Ok(Self {
            hero: Character::new(world.spawn(Body::kinematic().at(start), outline)?),
            labels: fixed.map(|entity| (top_left + entity.center, entity.name.clone())).collect(),
        })
    }

    fn tick(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        world.step();
        let jumps = controls.pressed && self.hero.ground().is_some();
        let rise = if jumps { fx!(13) } else { self.hero.velocity().y - fx!(25) / 60 };
        self.hero.advance(world, &Mover::new(), Vec2::new(controls.stick.x * 6, rise)).map(drop)
    }

    fn draw(&self, _: &World, pen: &mut Pen) -> Result<(), Error> {
        self.labels.iter().for_each(|(at, name)| pen.label(*at, name));
        Ok(())
    }
}
