//! A surface speed carries what rests on a shape, though the shape itself stays still.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Conveyors {
    parcels: Vec<BodyId>,
}

/// The middle of each belt, and its speed.
const BELTS: [(Vec2, Fx); 3] = [(vec2!(-2, 9), fx!(3)), (vec2!(2, 6), fx!(-3)), (vec2!(-2, 3), fx!(3))];

impl Scene for Conveyors {
    const HINT: &str =
        "The belts are static shapes with a surface speed. A parcel that reaches the floor starts again at the top.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        let mut parcels = Vec::new();
        for (middle, speed) in BELTS {
            let belt = Shape::capsule(vec2!(-7, 0), vec2!(7, 0), fx!(0.3)).surface_speed(speed);
            world.spawn(Body::fixed().at(middle), belt)?;
            for x in [-5, 0, 5] {
                let parcel = Body::dynamic().at(middle + Vec2::X * x + Vec2::Y);
                parcels.push(world.spawn(parcel, Shape::rect(fx!(0.5), fx!(0.4)))?);
            }
        }
        Ok(Self { parcels })
    }

    fn tick(&mut self, world: &mut World, _: Controls) -> Result<(), Error> {
        for &id in &self.parcels {
            let mut parcel = world.body_mut(id)?;
            if parcel.get().position().y < fx!(0.7) {
                parcel.teleport(vec2!(-8, 11), Angle::ZERO)?;
                parcel.set_velocity(Vec2::ZERO);
            }
        }
        world.step();
        Ok(())
    }

    fn draw(&self, _: &World, pen: &mut Pen) -> Result<(), Error> {
        for (middle, speed) in BELTS {
            pen.arrow(middle - Vec2::X * speed / 2, Vec2::X * speed, YELLOW);
        }
        Ok(())
    }
}
