//! Which shapes are near each other, and which bodies need stepping.
//!
//! Each shape sits in a tree under *fat bounds*, which leave it room to move, and each active shape has its `neighbours`.
//! Both depend on history, so they only nominate: whether two shapes interact is decided from their exact [`Proxy`], which
//! is a pure function of the state.

use super::active::{ActiveSet, Sweep};
use super::clearances::Clearances;
use super::neighbours::{Neighbours, kind};
use super::proxy::{BOUNDS_MARGIN, FAST_BODY, Proxy, build_proxy, class, class_of, place};
use super::tree::{CoarseBounds, Label, Tree};
use crate::math::lanes::{Vector, with_cpu_features};
use crate::physics::model::extent::SlotCounts;
use crate::physics::model::shape_record::{FLUID, GROUP, RESISTS_ROLLING, SENSOR};
use crate::physics::model::state::State;
use crate::storage::{BitSet, BitWalk, Buf};
use crate::{Capacity, Error, Fx, Memory, Vec2, fx};

/// How much larger than a moving shape its fat bounds are on every side.
const FAT_MARGIN: Fx = fx!(0.06);
/// How many steps of its present motion they allow for.
const FAT_STEPS: i32 = 10;
/// The deepest rollback that they also allow for.
const MAX_TRAIL_STEPS: u64 = 12;
/// The furthest that they reach ahead or behind for that.
const MAX_FAT_LEAD: Fx = fx!(1.5);
/// Fat bounds may shrink on one step in this many.
const SHRINK_PERIOD: u32 = 7;

pub(crate) struct BroadPhase<'s> {
    /// By shape.
    pub(crate) proxies: Buf<'s, Proxy>,
    pub(crate) neighbours: Neighbours<'s>,
    pub(super) clearances: Clearances<'s>,
    /// Kinematic bodies, and dynamic ones that are awake.
    pub(crate) active_bodies: BitSet<'s>,
    /// Their shapes.
    pub(crate) active_shapes: BitSet<'s>,
    /// How many shapes are sensors.
    pub(crate) sensors: u32,
    /// How many shapes are on `fast` bodies.
    pub(crate) fast_shapes: u32,
    /// How many are fluids, and how many have rolling resistance.
    pub(crate) fluid_shapes: u32,
    pub(crate) rolling_shapes: u32,
    /// How far back the last restore went. Fat bounds reach as far behind, so that a rollback seldom leaves them.
    trail_steps: i32,
    /// Counts down to the next step that looks for fat bounds which have become too large.
    steps_to_shrink: u32,
    /// Shapes that have been placed as static or asleep since the projectile grid last drew them.
    pub(crate) newly_settled: BitSet<'s>,
    /// Changes that `sync_stale` must follow, once the whole state is in place.
    pub(crate) stale_bodies: BitSet<'s>,
    pub(crate) stale_shapes: BitSet<'s>,
    /// Those of which only the pose is stale, as it is for most.
    pub(crate) moved_bodies: BitSet<'s>,
    /// What `bound_paths` last gave.
    pub(super) bounded: BitSet<'s>,
}

impl<'s> BroadPhase<'s> {
    pub(crate) fn new(memory: &mut Memory<'s>, capacity: Capacity) -> Result<Self, Error> {
        Ok(Self {
            proxies: memory.take_growing(capacity.shapes as usize)?,
            neighbours: Neighbours::new(memory, capacity.shapes)?,
            clearances: Clearances::new(memory, capacity.shapes)?,
            active_bodies: BitSet::new(memory, capacity.bodies)?,
            active_shapes: BitSet::new(memory, capacity.shapes)?,
            sensors: 0,
            fast_shapes: 0,
            fluid_shapes: 0,
            rolling_shapes: 0,
            trail_steps: 0,
            steps_to_shrink: 0,
            newly_settled: BitSet::new(memory, capacity.shapes)?,
            stale_bodies: BitSet::new(memory, capacity.bodies)?,
            stale_shapes: BitSet::new(memory, capacity.shapes)?,
            moved_bodies: BitSet::new(memory, capacity.bodies)?,
            bounded: BitSet::new(memory, capacity.shapes)?,
        })
    }

    pub(crate) fn grow(&mut self, SlotCounts { bodies, shapes, .. }: SlotCounts) {
        self.proxies.grow(shapes as usize);
        self.neighbours.grow(shapes);
        self.clearances.grow(shapes);
        for set in [&mut self.active_bodies, &mut self.stale_bodies, &mut self.moved_bodies] {
            set.grow(bodies);
        }
        for set in [&mut self.active_shapes, &mut self.newly_settled, &mut self.stale_shapes, &mut self.bounded] {
            set.grow(shapes);
        }
    }

    /// Follows a restore from a state that had taken `steps`.
    pub(crate) fn sync_stale(&mut self, state: &State<'_>, steps: u64) {
        self.trail_steps = steps.saturating_sub(state.header.steps).min(MAX_TRAIL_STEPS) as i32;
        state.contacts.iter().for_each(|contact| self.clearances.follow_contact(contact));
        // Bodies that have just woken still have their contacts among the sleepers'.
        if state.header.wake_pending != 0 {
            state.sleeping_contacts.iter().for_each(|contact| self.clearances.follow_contact(contact));
        }
        let mut cursor = 0;
        while let Some(shape) = self.stale_shapes.take_next(&mut cursor) {
            self.sync_shape(state, shape);
        }
        cursor = 0;
        while let Some(body) = self.stale_bodies.take_next(&mut cursor) {
            self.sync_body(state, body);
        }
        cursor = 0;
        while let Some(body) = self.moved_bodies.take_next(&mut cursor) {
            if state.bodies.is_alive(body) {
                state.shapes_of(body).for_each(|shape| self.sync_pose(state, shape));
            }
        }
    }

    /// Follows a shape whose body has moved, and changed in no other way.
    #[inline(always)]
    fn sync_pose(&mut self, state: &State<'_>, shape: u32) {
        let proxy = &mut self.proxies[shape as usize];
        if !matches!(proxy.class, class::KINEMATIC | class::AWAKE) {
            return self.sync_shape(state, shape);
        }
        let before = (proxy.anchor, proxy.angle);
        place(proxy, state, shape);
        self.clearances.follow_move(shape, proxy, before);
        if !self.neighbours.trees.fat_bounds(shape).contains(CoarseBounds::within_world(&proxy.bounds)) {
            let fat_bounds = proxy.fatten(&free_flight(state, proxy.body), 0, FAT_STEPS + self.trail_steps);
            self.move_fat_bounds(shape, fat_bounds);
        }
    }

    /// Follows any change to a body, its removal included.
    pub(crate) fn sync_body(&mut self, state: &State<'_>, body: u32) {
        let class = class_of(state, body);
        self.active_bodies.set(body, matches!(class, class::KINEMATIC | class::AWAKE));
        if state.bodies.is_alive(body) {
            state.shapes_of(body).for_each(|shape| self.sync_shape(state, shape));
        }
    }

    /// Follows any change to a shape, its removal included.
    pub(crate) fn sync_shape(&mut self, state: &State<'_>, shape: u32) {
        let proxy = &mut self.proxies[shape as usize];
        let (before, role, was_awake_solid) = (proxy.tree(), proxy.role(), proxy.is_awake_solid());
        let old_flags = proxy.flags;
        *proxy = build_proxy(state, shape);
        self.clearances.forget(shape);
        for (count, flag) in [
            (&mut self.sensors, SENSOR),
            (&mut self.fast_shapes, FAST_BODY),
            (&mut self.fluid_shapes, FLUID),
            (&mut self.rolling_shapes, RESISTS_ROLLING),
        ] {
            *count = *count + u32::from(proxy.has(flag)) - u32::from(old_flags & flag != 0);
        }
        let (after, bounds, label) = (proxy.tree(), proxy.bounds, proxy.label());
        self.active_shapes.set(shape, matches!(proxy.class, class::KINEMATIC | class::AWAKE));
        self.newly_settled.set(shape, matches!(proxy.class, class::STATIC | class::ASLEEP));

        let is_changed = proxy.role() != role;
        if is_changed && (was_awake_solid || proxy.is_awake_solid()) {
            self.neighbours.awake.forget(shape);
        }
        let (tight, trees) = (CoarseBounds::around(&bounds), &mut self.neighbours.trees);
        if before == after && after.is_some() && trees.fat_bounds(shape).contains(tight) {
            trees.relabel(shape, label);
            if is_changed {
                self.neighbours.note_change(shape, proxy);
            }
            return;
        }
        let fat_bounds = match after {
            Some(Tree::Moving) => proxy.fatten(&free_flight(state, proxy.body), 0, FAT_STEPS + self.trail_steps),
            _ => tight,
        };
        match (before, after) {
            (Some(Tree::Moving), Some(Tree::Moving)) => {
                trees.relabel(shape, label);
                trees.move_leaf(Tree::Moving, shape, fat_bounds);
            }
            _ => {
                before.into_iter().for_each(|tree| trees.remove(tree, shape));
                after.into_iter().for_each(|tree| trees.insert(tree, shape, fat_bounds, label));
            }
        }
        self.neighbours.note_change(shape, proxy);
    }

    /// Brings the neighbours up to date, once every active shape has its swept bounds. `for_few` says that only a few
    /// shapes are likely to be paired in this step.
    pub(crate) fn find_neighbours(&mut self, active: &ActiveSet<'_>, for_few: bool, vector: Option<Vector>) {
        self.neighbours.announce_arrivals(&self.proxies);
        if for_few {
            self.neighbours.awake.skip_search(&self.proxies, &self.active_shapes, active);
        } else {
            self.neighbours.awake.update(&self.proxies, &self.active_shapes, active, vector);
        }
    }

    /// Brings the active shapes' proxies to where the step has left their bodies.
    #[inline(never)]
    pub(crate) fn finish_step(&mut self, state: &State<'_>, active: &ActiveSet<'_>, vector: Option<Vector>) {
        let (settings, (x, y)) = (&state.header.settings, state.header.settings.gravity.bits());
        let per_step_squared = |part: i64| part / i64::from(settings.tick_rate).pow(2);
        self.clearances.common_travel = Vec2::raw(per_step_squared(x), per_step_squared(y));
        self.steps_to_shrink = self.steps_to_shrink.checked_sub(1).unwrap_or(SHRINK_PERIOD - 1);
        with_cpu_features(
            vector,
            #[inline(always)]
            || self.follow_step(state, active),
        );
    }

    #[inline(always)]
    fn follow_step(&mut self, state: &State<'_>, active: &ActiveSet<'_>) {
        let mut walk = BitWalk::default();
        while let Some(shape) = walk.next(&self.active_shapes) {
            let proxy = &mut self.proxies[shape as usize];
            let before = (proxy.anchor, proxy.angle);
            place(proxy, state, shape);
            self.clearances.follow_move(shape, proxy, before);
            let sweep = active.sweep(proxy.slot);
            self.keep_in_fat_bounds(shape, sweep);
        }
    }

    /// Widens an active shape's bounds to all that it covers on `sweep`.
    #[inline(always)]
    pub(crate) fn sweep_bounds(&mut self, shape: u32, sweep: &Sweep) {
        let proxy = &mut self.proxies[shape as usize];
        let swing = proxy.swing(sweep.turn);
        proxy.bounds = proxy.bounds.swept(sweep.travel).grown(swing);
        self.neighbours.awake.follow(shape, proxy);
        self.clearances.predict(shape, sweep, swing);
        let (tight, fat_bounds) = (CoarseBounds::within_world(&proxy.bounds), self.neighbours.trees.fat_bounds(shape));
        // Fat bounds shrink once they exceed twice the room that new ones would have. Any less would renew them every step.
        let is_loose = || {
            let (x, y) = sweep.travel.bits();
            let lead = (x.abs() + y.abs() + 4 * swing.to_bits()) * i64::from(FAT_STEPS + self.trail_steps);
            let room = CoarseBounds::length(Fx::raw(2 * lead + 7 * FAT_MARGIN.to_bits()));
            fat_bounds.half_perimeter() > tight.half_perimeter() + room
        };
        if !fat_bounds.contains(tight) || (self.steps_to_shrink == 0 && is_loose()) {
            self.renew_fat_bounds(shape, sweep);
        }
    }

    /// Widens the bounds of the active shapes that `is_wanted` picks to take in the sweeps that their bodies really took,
    /// and leaves them in `bounded`. Their poses stay at the start.
    ///
    /// It passes over an awake shape that is known to have met none of `kinds`, unless those take in the awake ones.
    #[inline(always)]
    pub(super) fn bound_paths(
        &mut self,
        state: &State<'_>,
        active: &ActiveSet<'_>,
        kinds: u8,
        is_wanted: impl Fn(&Proxy, &Sweep) -> bool,
    ) {
        self.bounded.clear();
        // The others go first, since they may come to be in the awake shapes' lists.
        let mut walk = BitWalk::default();
        while let Some(shape) = walk.next(&self.active_shapes) {
            let proxy = &self.proxies[shape as usize];
            if is_wanted(proxy, active.sweep(proxy.slot)) {
                self.bounded.set(shape, true);
                if !proxy.is_awake_solid() {
                    self.bound_path(state, active, shape);
                }
            }
        }
        self.neighbours.announce_arrivals(&self.proxies);
        walk = BitWalk::default();
        while let Some(shape) = walk.next(&self.bounded) {
            let proxy = &self.proxies[shape as usize];
            if !proxy.is_awake_solid() {
                continue;
            }
            let sweep = active.sweep(proxy.slot);
            let path = || proxy.bounds.swept(sweep.travel).grown(proxy.swing(sweep.turn));
            if kinds & kind::AWAKE == 0
                && !self.neighbours.may_be_near(shape, kinds)
                && self.neighbours.trees.fat_bounds(shape).contains(CoarseBounds::within_world(&path()))
            {
                self.bounded.set(shape, false);
            } else {
                self.bound_path(state, active, shape);
            }
        }
    }

    #[inline(never)]
    fn bound_path(&mut self, state: &State<'_>, active: &ActiveSet<'_>, shape: u32) {
        let start = self.proxies[shape as usize];
        self.bound_path_from(state, shape, &start, active.sweep(start.slot));
    }

    /// Widens an active shape's bounds to take in a sweep that begins with the shape at `start`.
    #[inline(always)]
    pub(super) fn bound_path_from(&mut self, state: &State<'_>, shape: u32, start: &Proxy, sweep: &Sweep) {
        let own = start.bounds_of(&state.shapes[shape].hull);
        let path = own.swept(sweep.travel).grown(start.swing(sweep.turn) + BOUNDS_MARGIN);
        let proxy = &mut self.proxies[shape as usize];
        proxy.bounds = proxy.bounds.union(path);
        self.keep_in_fat_bounds(shape, sweep);
    }

    /// Gives a moving shape new fat bounds if it has left the old ones.
    #[inline(always)]
    fn keep_in_fat_bounds(&mut self, shape: u32, sweep: &Sweep) {
        let tight = CoarseBounds::within_world(&self.proxies[shape as usize].bounds);
        if !self.neighbours.trees.fat_bounds(shape).contains(tight) {
            self.renew_fat_bounds(shape, sweep);
        }
    }

    #[inline(never)]
    fn renew_fat_bounds(&mut self, shape: u32, sweep: &Sweep) {
        let fat_bounds = self.proxies[shape as usize].fatten(sweep, self.trail_steps, FAT_STEPS);
        self.move_fat_bounds(shape, fat_bounds);
    }

    fn move_fat_bounds(&mut self, shape: u32, fat_bounds: CoarseBounds) {
        self.neighbours.trees.move_leaf(Tree::Moving, shape, fat_bounds);
        self.neighbours.note_change(shape, &self.proxies[shape as usize]);
    }
}

impl Proxy {
    pub(super) fn tree(&self) -> Option<Tree> {
        match self.class {
            class::ABSENT => None,
            class::STATIC => Some(Tree::Level),
            _ => Some(Tree::Moving),
        }
    }

    pub(super) fn kinds(&self) -> u8 {
        match self.class {
            _ if self.has(SENSOR) => kind::SENSOR,
            class::AWAKE if self.has(FAST_BODY) => kind::AWAKE | kind::FAST,
            class => 1 << class,
        }
    }

    pub(super) fn label(&self) -> Label {
        Label::new(self.kinds(), self.layers, self.body)
    }

    /// All but its place that decides whose neighbour it is.
    fn role(&self) -> [u32; 5] {
        [self.class, self.flags & (SENSOR | GROUP), self.body, self.layers, self.mask]
    }

    /// Fat bounds for a shape that keeps to `sweep`, from `behind` steps ago to `ahead` steps on.
    fn fatten(&self, sweep: &Sweep, behind: i32, ahead: i32) -> CoarseBounds {
        let after = |steps: i32| {
            let lead = |travel: Fx| (travel * steps).clamp(-MAX_FAT_LEAD, MAX_FAT_LEAD);
            self.bounds.swept(Vec2::new(lead(sweep.travel.x), lead(sweep.travel.y)))
        };
        let margin = self.swing(sweep.turn * ahead).clamp(FAT_MARGIN, MAX_FAT_LEAD);
        CoarseBounds::around(&after(-behind).union(after(ahead)).grown(margin))
    }
}

/// About the sweep that a body will take, for when there is no step to predict it.
fn free_flight(state: &State<'_>, body: u32) -> Sweep {
    let (motion, rate) = (&state.motions[body], i64::from(state.header.settings.tick_rate));
    let per_step = |speed: Fx| Fx::raw(speed.to_bits() / rate);
    Sweep { travel: Vec2::new(per_step(motion.velocity.x), per_step(motion.velocity.y)), turn: per_step(motion.spin) }
}
