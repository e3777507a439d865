//! Welds, stiff and sprung. For something quite rigid, use one body with several shapes.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Weld;

impl Scene for Weld {
    const HINT: &str =
        "Both beams are four welded bodies. The lower one's welds have springs, so it bends like a diving board.";

    fn start(world: &mut World) -> Result<Self, Error> {
        let room = room(world)?;
        world.add_shape(room, Shape::rect(fx!(1), fx!(4.5)).at(vec2!(-6, 4.5)))?;
        for (root, sprung) in [(vec2!(-5, 8), false), (vec2!(-5, 4.5), true)] {
            let mut previous = room;
            for piece in 0..4 {
                let seam = root + Vec2::X * piece * 2;
                let next = world.spawn(Body::dynamic().at(seam + Vec2::X), Shape::rect(fx!(1), fx!(0.2)))?;
                let weld = Joint::weld(seam);
                world.add_joint(previous, next, if sprung { weld.spring(fx!(15), fx!(0.3)) } else { weld })?;
                previous = next;
            }
        }
        for at in [vec2!(1.5, 6.5), vec2!(1.5, 10)] {
            world.spawn(Body::dynamic().at(at), Shape::rect(fx!(0.6), fx!(0.6)))?;
        }
        Ok(Self)
    }
}
