//! Bodies that have come to rest sleep, and cost nothing until something wakes their island.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Sleep;

impl Scene for Sleep {
    const HINT: &str = "Grey bodies are asleep. Touch one box, and its whole pile wakes while the others sleep on.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        for pile in -1..=1 {
            for level in 0..4 {
                let at = vec2!(0, 0.6) + vec2!(7, 0) * pile + vec2!(0, 1.6) * level;
                world.spawn(Body::dynamic().at(at), Shape::rect(fx!(1.5) - fx!(0.3) * level, fx!(0.5)))?;
            }
        }
        Ok(Self)
    }

    fn draw(&self, world: &World, pen: &mut Pen) -> Result<(), Error> {
        let sleepers: Vec<_> =
            world.bodies().filter(|body| body.kind() == BodyKind::Dynamic && body.is_asleep()).collect();
        sleepers.iter().for_each(|body| pen.paint(body.id(), GREY));
        pen.label(vec2!(0, 10), format!("{} asleep", sleepers.len()));
        Ok(())
    }
}
