//! Moving a kinematic body to a pose on each tick, so that it pushes and carries others.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct KinematicTargets {
    tray: BodyId,
}

impl Scene for KinematicTargets {
    const HINT: &str =
        "The tray is told only where to be, on a figure of eight, and it carries its load. Left and Right tip it.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        let rim = Shape::rect(fx!(0.15), fx!(0.5));
        let parts = [Shape::rect(fx!(2.5), fx!(0.15)), rim.at(vec2!(-2.65, 0.35)), rim.at(vec2!(2.65, 0.35))];
        let tray = world.spawn_compound(Body::kinematic().at(place(0)), &parts)?;
        for column in -1..=1 {
            world.spawn(
                Body::dynamic().at(place(0) + vec2!(1.4, 0) * column + vec2!(0, 0.65)),
                Shape::rect(fx!(0.5), fx!(0.5)),
            )?;
        }
        Ok(Self { tray })
    }

    fn tick(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        let next = place(world.steps() + 1);
        let mut tray = world.body_mut(self.tray)?;
        let tilt = tray.get().angle().move_towards(Angle::from_radians(-controls.stick.x), fx!(0.02));
        tray.move_to(next, tilt)?;
        world.step();
        Ok(())
    }

    fn draw(&self, _: &World, pen: &mut Pen) -> Result<(), Error> {
        (0..LAP_STEPS).step_by(10).for_each(|step| pen.line(place(step), place(step + 4), GREY));
        Ok(())
    }
}

const LAP_STEPS: u64 = 600;

fn place(step: u64) -> Vec2 {
    let phase = Angle::from_ratio((step % LAP_STEPS) as i32, LAP_STEPS as i32);
    Vec2::new(phase.cos() * 7, fx!(6) + (phase * 2).sin() * 2)
}
