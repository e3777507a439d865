//! Platforms that are solid only from above.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct OneWay {
    boxes: Vec<BodyId>,
}

impl Scene for OneWay {
    const HINT: &str =
        "The boxes pass up through the platforms and land on top. Space throws them up, and Down drops them through.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        for height in [3, 6, 9] {
            world.spawn(Body::fixed().at(Vec2::Y * height), Shape::rect(fx!(7), fx!(0.1)).one_way())?;
        }
        let mut boxes = Vec::new();
        for column in -1..=1 {
            let body = Body::dynamic().at(vec2!(0, 0.5) + vec2!(4, 0) * column).velocity(Vec2::Y * (12 + 2 * column));
            boxes.push(world.spawn(body, Shape::rect(fx!(0.5), fx!(0.5)))?);
        }
        Ok(Self { boxes })
    }

    fn tick(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        for &id in &self.boxes {
            if controls.pressed {
                world.body_mut(id)?.set_velocity(vec2!(0, 9));
            } else if controls.stick.y < -Fx::HALF {
                world.body_mut(id)?.drop_through();
            }
        }
        world.step();
        Ok(())
    }
}
