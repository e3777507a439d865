//! Casts at a past moment.

use arbitrary::Arbitrary;
use tickback::{Filter, Vec2, World};

use super::call::{Answer, answer, body};
use super::defs::ShapeDef;
use super::query::whole;
use crate::values::{Pick, Push, Share};

#[derive(Arbitrary, Debug)]
pub(super) struct Rewind {
    back: u8,
    fraction: Share,
    path: Push,
    probe: Option<ShapeDef>,
    body: Pick,
}

impl Rewind {
    pub(super) fn apply(&self, world: &World, at: Vec2, filter: Filter) -> Answer {
        let step = if self.back == u8::MAX { u64::MAX } else { world.steps().wrapping_sub(u64::from(self.back % 15)) };
        let (past, path) = (world.past(step, self.fraction.0)?, self.path.get());
        let (nearest, all) = match self.probe.as_ref().map(ShapeDef::get) {
            None => {
                let first = past.cast_ray_all(at, path, filter);
                (past.cast_ray(at, path, filter), whole(past.cast_ray_vec(at, path, filter), first))
            }
            Some(probe) => {
                let first = past.cast_shape_all(probe, at, path, filter)?;
                (past.cast_shape(probe, at, path, filter)?, whole(past.cast_shape_vec(probe, at, path, filter)?, first))
            }
        };
        assert_eq!(nearest, all.first().copied(), "the nearest is not first");
        answer(Ok((all, past.pose(body(world, self.body)))))
    }
}
