//! Interpolates projectiles between two ticks.
//!
//! Their corrections are not smoothed. One misprediction shifts the ids of all that were fired after it, and nothing
//! else tells one shot of a ring from the next, so smoothing by id would slide shots that no rollback had moved.

use bytemuck::{Pod, Zeroable};

use super::track::Pose;
use crate::physics::model::state::State;
use crate::storage::Buf;
use crate::{Angle, BodyId, Capacity, Error, Fx, Memory, ProjectileId, Vec2};

/// Where to draw a projectile, and what it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DrawnProjectile {
    /// The projectile. After a rollback, the same id may name another.
    pub id: ProjectileId,
    /// Its centre, or where a beam starts.
    pub position: Vec2,
    /// The way that it points.
    pub facing: Angle,
    /// Its simulated velocity, for trails.
    pub velocity: Vec2,
    /// Steps since it was fired, with a fraction, for animation.
    pub age: Fx,
    /// See [`Projectile::lifetime`](crate::Projectile::lifetime).
    pub lifetime: u32,
    /// See [`Projectile::radius`](crate::Projectile::radius).
    pub radius: Fx,
    /// A beam's length, or zero.
    pub length: Fx,
    /// See [`Projectile::owner`](crate::Projectile::owner).
    pub owner: Option<BodyId>,
    /// See [`Projectile::kind`](crate::Projectile::kind).
    pub kind: u16,
    /// See [`Projectile::word`](crate::Projectile::word).
    pub word: u32,
}

/// One projectile over the two ticks. A free slot has a lifetime of zero.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ProjectileTrack {
    id: u64,
    owner: u64,
    from: Pose,
    to: Pose,
    velocity: Vec2,
    radius: Fx,
    length: Fx,
    age: u32,
    lifetime: u32,
    word: u32,
    kind: u32,
}

pub(super) struct ProjectileTracks<'s> {
    /// By index. Those from `used` on are stale.
    tracks: Buf<'s, ProjectileTrack>,
    used: usize,
    /// The first `live` are sort keys, `order << 32 | index`, in rising order.
    draw_order: Buf<'s, u64>,
    live: usize,
    /// The world's count of steps on the two ticks. A tick may hold any number.
    steps: Option<[u64; 2]>,
}

/// What the earlier of the two ticks is read from.
#[derive(Clone, Copy)]
pub(super) enum Earlier<'a> {
    Frame(&'a State<'a>),
    /// The later tick of the last update.
    LastUpdate,
}

impl<'s> ProjectileTracks<'s> {
    pub(super) fn new(memory: &mut Memory<'s>, capacity: Capacity) -> Result<Self, Error> {
        let most = capacity.projectiles as usize;
        Ok(Self {
            tracks: memory.take_growing(most)?,
            used: 0,
            draw_order: memory.take_growing(most)?,
            live: 0,
            steps: None,
        })
    }

    /// Says whether there is room for `slots`, after growing if it can.
    fn grow(&mut self, slots: usize) -> bool {
        self.tracks.grow(slots) && self.draw_order.grow(slots)
    }

    pub(super) fn clear(&mut self) {
        (self.used, self.live, self.steps) = (0, 0, None);
    }

    pub(super) fn show(&mut self, earlier: Earlier, later: &State) {
        let first_step = match earlier {
            Earlier::Frame(state) => state.header.steps,
            Earlier::LastUpdate => self.steps.map_or(later.header.steps, |[_, last]| last),
        };
        (self.steps, self.live) = (Some([first_step, later.header.steps]), 0);
        let wanted = later.projectiles.used() as usize;
        let used = if self.grow(wanted) { wanted } else { self.tracks.len() };
        for index in 0..used as u32 {
            self.tracks[index as usize] = self.track(earlier, first_step, later, index);
            if later.projectiles.is_alive(index) {
                // Flipping the sign bit sorts the signed orders as unsigned.
                self.draw_order[self.live] =
                    u64::from(later.projectiles[index].order ^ 0x8000) << 32 | u64::from(index);
                self.live += 1;
            }
        }
        self.used = used;
        self.draw_order[..self.live].sort_unstable();
    }

    fn track(&self, earlier: Earlier, first_step: u64, later: &State, index: u32) -> ProjectileTrack {
        if !later.projectiles.is_alive(index) {
            return ProjectileTrack::zeroed();
        }
        let (record, id, last_step) = (&later.projectiles[index], later.projectile_id(index), later.header.steps);
        let trajectory = &record.trajectory;
        // A trajectory that began between the ticks, as after a bounce, does not say where the projectile came from.
        let from = match trajectory.start > first_step {
            true => self.pose_before(earlier, id).unwrap_or_else(|| pose(later, index, trajectory.start)),
            false => pose(later, index, first_step),
        };
        ProjectileTrack {
            id: id.to_bits(),
            owner: record.owner,
            from,
            to: pose(later, index, last_step),
            velocity: trajectory.velocity_at(trajectory.seconds(last_step)),
            radius: record.radius,
            length: record.length,
            age: record.age(last_step),
            lifetime: record.lifetime,
            word: record.word,
            kind: record.kind.into(),
        }
    }

    fn pose_before(&self, earlier: Earlier, id: ProjectileId) -> Option<Pose> {
        match earlier {
            Earlier::Frame(state) => Some(pose(state, state.projectile_index(id).ok()?, state.header.steps)),
            Earlier::LastUpdate => {
                let last = self.tracks[..self.used].get(id.index() as usize)?;
                (last.lifetime != 0 && last.id == id.to_bits()).then_some(last.to)
            }
        }
    }

    /// Each projectile, `alpha` of the way between the two ticks.
    pub(super) fn drawn(&self, alpha: Fx) -> impl ExactSizeIterator<Item = DrawnProjectile> {
        let steps = self.steps.map_or(0, |[first, last]| last.saturating_sub(first));
        let steps_to_come = (Fx::ONE - alpha) * i32::try_from(steps).unwrap_or(i32::MAX);
        self.draw_order[..self.live].iter().map(move |&key| {
            let track = &self.tracks[key as u32 as usize];
            let pose = track.from.lerp(track.to, alpha);
            DrawnProjectile {
                id: ProjectileId::from_bits(track.id),
                position: pose.position,
                facing: pose.angle,
                velocity: track.velocity,
                age: (Fx::from_int(track.age as i32) - steps_to_come).max(Fx::ZERO),
                lifetime: track.lifetime,
                radius: track.radius,
                length: track.length,
                owner: (track.owner != 0).then(|| BodyId::from_bits(track.owner)),
                kind: track.kind as u16,
                word: track.word,
            }
        })
    }
}

fn pose(state: &State, index: u32, step: u64) -> Pose {
    let trajectory = &state.projectiles[index].trajectory;
    let seconds = trajectory.seconds(step);
    Pose::new(trajectory.position(seconds), trajectory.facing_at(seconds))
}

#[cfg(feature = "alloc")]
impl Clone for ProjectileTracks<'static> {
    fn clone(&self) -> Self {
        let (tracks, draw_order) = (self.tracks[..self.used].into(), self.draw_order[..self.used].into());
        Self { tracks: Buf::Owned(tracks), draw_order: Buf::Owned(draw_order), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        if !self.grow(source.used) {
            return *self = source.clone();
        }
        (self.used, self.live, self.steps) = (source.used, source.live, source.steps);
        self.tracks[..source.used].copy_from_slice(&source.tracks[..source.used]);
        self.draw_order[..source.live].copy_from_slice(&source.draw_order[..source.live]);
    }
}
