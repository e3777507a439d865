//! Distance joints, as a rigid rod and as springs.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Distance;

impl Scene for Distance {
    const HINT: &str =
        "A rod keeps its length and a spring gives. The jelly is six balls with a spring between each pair.";

    fn start(world: &mut World) -> Result<Self, Error> {
        let room = room(world)?;
        let (hook, at) = (vec2!(-7, 10), vec2!(-10.5, 8));
        let bob = world.spawn(Body::dynamic().at(at), Shape::circle(fx!(0.6)))?;
        world.add_joint(room, bob, Joint::distance(hook, at))?;

        let (hook, at) = (vec2!(0, 10), vec2!(0, 7));
        let weight = world.spawn(Body::dynamic().at(at), Shape::rect(fx!(0.6), fx!(0.6)))?;
        world.add_joint(room, weight, Joint::distance(hook, at).spring(fx!(0.5), fx!(0.02)))?;

        let mut jelly: Vec<(BodyId, Vec2)> = Vec::new();
        for corner in 0..6 {
            let at = vec2!(7, 7) + Angle::from_ratio(corner, 6).direction() * 2;
            let ball = world.spawn(Body::dynamic().at(at).lock_rotation(), Shape::circle(fx!(0.35)))?;
            for &(other, other_at) in &jelly {
                world.add_joint(other, ball, Joint::distance(other_at, at).spring(fx!(2.5), fx!(0.1)))?;
            }
            jelly.push((ball, at));
        }
        Ok(Self)
    }
}
