//! Testing two shapes against each other with no world, as a fighting game's attacks do.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct HitBoxes {
    fighter: BodyId,
    dummy: BodyId,
}

impl Scene for HitBoxes {
    const HINT: &str =
        "The fighter's jab is a shape outside the world. Move with Left and Right, and press Space when it is red.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        let mut stand = |at| world.spawn(Body::dynamic().at(at).lock_rotation(), figure());
        Ok(Self { fighter: stand(vec2!(-3, 1.5))?, dummy: stand(vec2!(3, 1.5))? })
    }

    fn tick(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        let (jab, from, to) = self.jab(world)?;
        if controls.pressed && jab.overlaps(from, figure(), to)? {
            world.body_mut(self.dummy)?.set_velocity(Vec2::new((to.x - from.x).signum() * 4, fx!(6)));
        }
        let mut fighter = world.body_mut(self.fighter)?;
        fighter.set_velocity(Vec2::new(controls.stick.x * 5, fighter.get().velocity().y));
        world.step();
        Ok(())
    }

    fn draw(&self, world: &World, pen: &mut Pen) -> Result<(), Error> {
        let (jab, from, to) = self.jab(world)?;
        let gap = jab.gap(from, figure(), to)?.distance;
        pen.paint(self.fighter, BLUE);
        pen.area(jab, from, if gap > Fx::ZERO { GREY } else { RED });
        pen.label(to + vec2!(0, 2.2), format!("gap {gap:.2} m"));
        Ok(())
    }
}

fn figure() -> Shape {
    Shape::capsule(vec2!(0, -0.8), vec2!(0, 0.8), fx!(0.7))
}

impl HitBoxes {
    /// The jab, facing the dummy, and where the fighter and the dummy are.
    fn jab(&self, world: &World) -> Result<(Shape, Vec2, Vec2), Error> {
        let (from, to) = (world.body(self.fighter)?.position(), world.body(self.dummy)?.position());
        let jab = Shape::rect(fx!(1), fx!(0.35)).at(vec2!(1.7, 0.5));
        Ok((if to.x < from.x { jab.mirrored() } else { jab }, from, to))
    }
}
