//! Interpolates projectiles between two ticks, and smooths their corrections.
//!
//! Ids cannot follow a projectile through a rollback: one wrong guess shifts those of all that are fired after it. So an
//! update reads the last picture's frames again, as the timeline now has them, and finds each projectile there:
//!
//! 1. in its old slot with the same record, which is nearly always so;
//! 2. in another slot with the same record;
//! 3. as the nearest of what is left of its volley.
//!
//! From those frames to the new ones there is one timeline, and ids do hold.

use bytemuck::{Pod, Zeroable};

use super::matching::{self, Candidate};
use super::projectile_track::{ProjectileTrack, fingerprint};
use super::track::Pose;
use super::{DrawnProjectile, Feel};
use crate::physics::model::state::State;
use crate::storage::Buf;
use crate::{Capacity, Error, Fx, Memory, ProjectileId, Vec2};

/// What an update reads projectiles from.
pub(super) struct ProjectileFrames<'a> {
    /// `None` if the earlier frame is not kept. The later tick of the last update then stands in.
    pub(super) earlier: Option<&'a State<'a>>,
    pub(super) later: &'a State<'a>,
    /// The two frames of the last update, as the timeline has them now. Without them, offsets are dropped.
    pub(super) revised: Option<[&'a State<'a>; 2]>,
}

/// What turns the last picture's offsets into the next one's.
#[derive(Clone, Copy)]
pub(super) struct Smoothing {
    pub(super) feel: Feel,
    pub(super) fade: Fx,
    /// The interpolation factor of the last picture.
    pub(super) last_alpha: Fx,
}

/// The next offset of the projectile that has this id in the revised frames. No id is zero.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Carried {
    id: u64,
    offset: Pose,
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
    /// The steps that were final when the tracks were read. No rollback since has changed an older trajectory.
    confirmed_steps: u64,
    /// Scratch for one update: by index in the revised frames.
    carried: Buf<'s, Carried>,
    /// Scratch for one update: up to two for each slot.
    candidates: Buf<'s, Candidate>,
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
            confirmed_steps: 0,
            carried: memory.take_growing(most)?,
            candidates: memory.take_growing(most.saturating_mul(2))?,
        })
    }

    /// Says whether there is room to draw `slots`, after growing if it can.
    fn grow(&mut self, slots: usize) -> bool {
        self.tracks.grow(slots) && self.draw_order.grow(slots)
    }

    /// How many of a frame's slots there is room to update, after growing if it can. The scratch grows now, so that a
    /// rollback need not allocate.
    fn room_for(&mut self, state: &State) -> usize {
        let wanted = state.projectiles.used() as usize;
        let slots = if self.grow(wanted) { wanted } else { self.tracks.len() };
        let most = slots.max(self.used);
        let has_scratch = self.carried.grow(most) && self.candidates.grow(2 * most);
        debug_assert!(has_scratch, "borrowed buffers are all sized for one capacity");
        slots
    }

    pub(super) fn clear(&mut self) {
        (self.used, self.live, self.steps) = (0, 0, None);
    }

    /// Fades the offsets, in an update that shows no new frames.
    pub(super) fn fade(&mut self, fade: Fx) {
        for track in &mut self.tracks[..self.used] {
            track.motion.offset = track.motion.offset.faded(fade);
        }
    }

    pub(super) fn show(&mut self, frames: ProjectileFrames, smoothing: Smoothing, confirmed_steps: u64) {
        let ProjectileFrames { earlier, later, revised } = frames;
        let carried = revised.filter(|_| smoothing.feel.smooths()).map_or(0, |revised| self.carry(revised, smoothing));
        let last_step = self.steps.map_or(later.header.steps, |[_, last]| last);
        let first_step = earlier.map_or(last_step, |earlier| earlier.header.steps);
        let used = self.room_for(later);
        (self.steps, self.live, self.confirmed_steps) = (Some([first_step, later.header.steps]), 0, confirmed_steps);
        for index in 0..used as u32 {
            if !later.projectiles.is_alive(index) {
                self.tracks[index as usize] = ProjectileTrack::zeroed();
                continue;
            }
            let mut track = match earlier {
                Some(earlier) => ProjectileTrack::between([earlier, later], index),
                None => ProjectileTrack::read(later, index, first_step, |id| self.last_pose(id)),
            };
            if let Some(carried) = self.carried[..carried].get(index as usize).filter(|carried| carried.id == track.id)
            {
                track.motion.offset = carried.offset;
            }
            self.tracks[index as usize] = track;
            // Flipping the sign bit sorts the signed orders as unsigned.
            self.draw_order[self.live] = u64::from(later.projectiles[index].order ^ 0x8000) << 32 | u64::from(index);
            self.live += 1;
        }
        self.used = used;
        self.draw_order[..self.live].sort_unstable();
    }

    fn last_pose(&self, id: ProjectileId) -> Option<Pose> {
        let last = self.tracks[..self.used].get(id.index() as usize)?;
        (last.is_live() && last.id == id.to_bits()).then_some(last.motion.to)
    }

    /// Finds the last picture's projectiles in the `revised` frames. It fills the start of `carried` with their next
    /// offsets, and returns that length.
    fn carry(&mut self, revised: [&State; 2], Smoothing { feel, fade, last_alpha }: Smoothing) -> usize {
        let Some(steps @ [_, last_step]) = self.steps else { return 0 };
        let (state, slots) = (revised[1], self.room_for(revised[1]));
        let (tracks, carried) = (&self.tracks[..self.used], &mut self.carried[..slots]);
        carried.fill(Carried::zeroed());
        // A rollback that changes the count of steps moves even those whose records it leaves alone.
        let same_steps = steps == revised.map(|state| state.header.steps);
        let mut carry = |old: u32, new: u32, same_record: bool| {
            let last = &tracks[old as usize];
            let correction = match same_record && same_steps {
                true => Pose::default(),
                false => {
                    let now = ProjectileTrack::between(revised, new);
                    last.motion.simulated(last_alpha).minus(now.motion.simulated(last_alpha))
                }
            };
            let offset = last.motion.next_offset(feel, fade, correction);
            if offset != Pose::default() && last.displacement(offset) <= feel.snap_distance {
                carried[new as usize] = Carried { id: state.projectile_id(new).to_bits(), offset };
            }
        };

        let mut count = 0;
        for index in 0..slots.max(tracks.len()) as u32 {
            let old = tracks.get(index as usize).filter(|track| track.is_live()).map(|track| track.fingerprint);
            let new =
                ((index as usize) < slots && state.projectiles.is_alive(index)).then(|| fingerprint(state, index));
            if old.is_some() && old == new {
                carry(index, index, true);
                continue;
            }
            let old = old.map(|key| Candidate::old(index, key, Vec2::ZERO));
            for candidate in old.into_iter().chain(new.map(|key| Candidate::new(index, key, Vec2::ZERO))) {
                self.candidates[count] = candidate;
                count += 1;
            }
        }
        let candidates = &mut self.candidates[..count];
        matching::pair(candidates, |old, new| carry(old, new, true));

        let mut left = 0;
        for place in 0..count {
            let candidate @ Candidate { index, .. } = candidates[place];
            if candidate.is_paired() {
                continue;
            }
            let (track, step, make): (_, _, fn(_, _, _) -> _) = match candidate.is_new() {
                true => (ProjectileTrack::between(revised, index), state.header.steps, Candidate::new),
                false => (tracks[index as usize], last_step, Candidate::old),
            };
            // Two different trajectories that were both final are two projectiles: one has hit, and one has not after all.
            let is_final = track.trajectory_start < self.confirmed_steps;
            candidates[left] = make(index, track.volley(step), track.landmark()).settled_if(is_final);
            left += 1;
        }
        matching::pair(&mut candidates[..left], |old, new| carry(old, new, false));
        slots
    }

    /// Each projectile, `alpha` of the way between the two ticks, with `fade` of its offset.
    pub(super) fn drawn(&self, alpha: Fx, fade: Fx) -> impl ExactSizeIterator<Item = DrawnProjectile> {
        let steps = self.steps.map_or(0, |[first, last]| last.saturating_sub(first));
        let steps_to_come = (Fx::ONE - alpha) * i32::try_from(steps).unwrap_or(i32::MAX);
        self.draw_order[..self.live].iter().map(move |&key| {
            let track = &self.tracks[key as u32 as usize];
            track.drawn(track.motion.shown(alpha, fade), steps_to_come)
        })
    }
}

/// A copy takes no scratch until it is updated.
#[cfg(feature = "alloc")]
impl Clone for ProjectileTracks<'static> {
    fn clone(&self) -> Self {
        Self {
            tracks: Buf::Owned(self.tracks[..self.used].into()),
            draw_order: Buf::Owned(self.draw_order[..self.used].into()),
            carried: Buf::Owned([].into()),
            candidates: Buf::Owned([].into()),
            ..*self
        }
    }

    fn clone_from(&mut self, source: &Self) {
        if !self.grow(source.used) {
            return *self = source.clone();
        }
        (self.used, self.live, self.steps) = (source.used, source.live, source.steps);
        self.confirmed_steps = source.confirmed_steps;
        self.tracks[..source.used].copy_from_slice(&source.tracks[..source.used]);
        self.draw_order[..source.live].copy_from_slice(&source.draw_order[..source.live]);
    }
}
