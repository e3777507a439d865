//! A sensor reports what enters it, and lists what is inside.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Sensors {
    sensor: ShapeId,
    entries: u32,
}

impl Scene for Sensors {
    const HINT: &str = "The sensor pushes nothing. It counts what enters, and whatever is inside turns green.";

    fn start(world: &mut World) -> Result<Self, Error> {
        let room = room(world)?;
        let sensor = world.add_shape(room, Shape::circle(fx!(3)).at(vec2!(0, 4)).sensor())?;
        for place in 0..6 {
            let ball = Body::dynamic().at(vec2!(-10, 4) + vec2!(1.4, 1) * place).velocity(vec2!(4, 0));
            world.spawn(ball, Shape::circle(fx!(0.45)).restitution(fx!(0.95)).friction(fx!(0)))?;
        }
        Ok(Self { sensor, entries: 0 })
    }

    fn tick(&mut self, world: &mut World, _: Controls) -> Result<(), Error> {
        world.step();
        self.entries += world.events().filter(|event| event.kind == EventKind::Enter).count() as u32;
        Ok(())
    }

    fn draw(&self, world: &World, pen: &mut Pen) -> Result<(), Error> {
        for visitor in world.visitors(self.sensor)? {
            pen.paint(world.shape(visitor)?.body(), GREEN);
        }
        pen.label(vec2!(0, 7.6), format!("{} have entered", self.entries));
        Ok(())
    }
}
