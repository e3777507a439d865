//! Joints that break above a force.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Breaking {
    hinges: Vec<JointId>,
    broken: usize,
}

const STRENGTH: Fx = fx!(600);

impl Scene for Breaking {
    const HINT: &str =
        "The bars show the force on each hinge, which breaks at 600 N. Drop the heavy ball on the bridge.";

    fn start(world: &mut World) -> Result<Self, Error> {
        let room = room(world)?;
        for bank in [vec2!(-9, 2.5), vec2!(9, 2.5)] {
            world.add_shape(room, Shape::rect(fx!(3), fx!(2.5)).at(bank))?;
        }
        // The deck sags by a metre. A straight one would need a great force to hold even itself.
        let pin = |index: i32| Vec2::new(Fx::from_int(index), fx!(3.9) + Fx::from_ratio(index * index, 36));
        let (mut hinges, mut previous) = (Vec::new(), room);
        for index in -6..=6 {
            let plank = Shape::capsule(Vec2::ZERO, pin(index + 1) - pin(index), fx!(0.15)).density(fx!(2));
            let next = if index < 6 { world.spawn(Body::dynamic().at(pin(index)), plank)? } else { room };
            hinges.push(world.add_joint(previous, next, Joint::revolute(pin(index)).break_force(STRENGTH))?);
            previous = next;
        }
        world.spawn(Body::dynamic().at(vec2!(1, 5)), Shape::rect(fx!(0.5), fx!(0.5)))?;
        world.spawn(Body::dynamic().at(vec2!(-9, 6)).mass(fx!(40)), Shape::circle(fx!(1)))?;
        Ok(Self { hinges, broken: 0 })
    }

    fn tick(&mut self, world: &mut World, _: Controls) -> Result<(), Error> {
        world.step();
        self.broken += world.events().filter(|event| matches!(event.kind, EventKind::Break { .. })).count();
        Ok(())
    }

    fn draw(&self, world: &World, pen: &mut Pen) -> Result<(), Error> {
        for hinge in self.hinges.iter().filter_map(|&id| world.joint(id).ok()) {
            let (at, share) = (hinge.anchors().0, hinge.force().length() / STRENGTH);
            pen.line(at, at + Vec2::Y * share * 3, if share > Fx::HALF { RED } else { GREEN });
        }
        pen.label(vec2!(0, 10), format!("{} broken", self.broken));
        Ok(())
    }
}
