//! Reads the bodies and values of one frame, live or saved. Both are addressed by *slot*: the game's values come first,
//! and then the bodies by index.

use super::Visible;
use super::resting::BlockStamps;
use super::track::{Pose, TrackKey};
use crate::physics::model::state::State;
use crate::{SavedState, Simulation, Vec2};

pub(super) struct FrameRef<'a, G> {
    pub(super) game: &'a G,
    pub(super) state: &'a State<'a>,
    /// The serial of the world whose stamps the state has.
    world: usize,
}

/// One body or value on one frame.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub(super) key: TrackKey,
    pub(super) pose: Pose,
    pub(super) velocity: Vec2,
    pub(super) owner: Option<usize>,
}

impl<'a, G: Visible> FrameRef<'a, G> {
    pub(super) fn live(sim: &'a Simulation<G>) -> Self {
        Self { game: sim.game(), state: &sim.world().state, world: sim.world().serial }
    }

    pub(super) fn saved(saved: &'a SavedState<G>) -> Self {
        Self { game: saved.game(), state: &saved.world().state, world: saved.world().owner }
    }

    /// No slot from this one on holds anything.
    pub(super) fn slots(&self) -> usize {
        G::VALUES + self.state.bodies.used() as usize
    }

    pub(super) fn stamps(&self, block: usize) -> BlockStamps {
        let (bodies, motions) = (self.state.bodies.stamps(block), self.state.motions.stamp(block));
        BlockStamps { world: self.world as u64, bodies, motions }
    }

    /// The seat of the body with an index, if there is such a body and it has one.
    pub(super) fn owner(&self, index: usize) -> Option<usize> {
        self.game.owner(self.state.body_at(index as u32)?)
    }

    pub(super) fn sample(&self, slot: usize) -> Option<Sample> {
        let Some(index) = slot.checked_sub(G::VALUES) else {
            let value = self.game.value(slot)?;
            let key = TrackKey { id: 0, tag: value.tag, teleports: 0 };
            let pose = Pose::new(value.point, value.angle);
            return Some(Sample { key, pose, velocity: Vec2::ZERO, owner: value.owner });
        };
        let body = self.state.body_at(index as u32).filter(|body| body.is_enabled())?;
        Some(Sample {
            key: TrackKey { id: body.id().to_bits(), tag: body.tag(), teleports: body.teleports() },
            pose: Pose::new(body.position(), body.angle()),
            velocity: body.velocity(),
            owner: self.game.owner(body),
        })
    }

    /// The pose of whatever is in `slot`, if it has this `key`.
    pub(super) fn pose_of(&self, slot: usize, key: TrackKey) -> Option<Pose> {
        self.sample(slot).filter(|sample| sample.key == key).map(|sample| sample.pose)
    }
}
