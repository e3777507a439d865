//! Chains of segments, open for terrain and closed for a drum.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Chains;

impl Scene for Chains {
    const HINT: &str =
        "The half-pipe is an open chain and the drum a closed one. Nothing trips where two segments meet.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        let pipe: Vec<_> = (24..=48).map(|step| Angle::from_ratio(step, 48).direction() * 6).collect();
        world.spawn_shapes(Body::fixed().at(vec2!(-5, 7)), Shape::chain(&pipe)?)?;
        world.spawn(Body::dynamic().at(vec2!(-10.3, 7)), Shape::circle(fx!(0.6)))?;

        let drum: Vec<_> = (0..6).map(|corner| Angle::from_ratio(corner, 6).direction() * 4).collect();
        world.spawn_shapes(Body::kinematic().at(vec2!(7, 6)).spin(fx!(0.7)), Shape::chain_loop(&drum)?)?;
        for place in -2..=2 {
            world.spawn(Body::dynamic().at(vec2!(7, 6) + vec2!(1.1, 0.3) * place), Shape::rect(fx!(0.4), fx!(0.4)))?;
        }
        Ok(Self)
    }
}
