//! Which shapes are near each other, and which bodies need stepping.
//!
//! Each shape sits in a tree under a roomy *cover*, and each moving shape keeps a sorted list of the shapes whose covers
//! meet its own. Both change only when a shape leaves its cover. They depend on history, so they only nominate: whether
//! two shapes interact is decided from their exact [`Proxy`], which is a pure function of the state.

use bytemuck::{Pod, Zeroable};

use super::contact::MARGIN;
use super::growth::Extent;
use super::nearby::{Nearby, kind};
use super::shape::SENSOR;
use super::solver::Course;
use super::state::State;
use super::tree::{Coarse, Label, Tree};
use super::{BodyKind, Capacity};
use crate::geometry::Bounds;
use crate::math::Unit;
use crate::storage::{BitSet, Buf, Memory};
use crate::{Angle, Error, Fx, Vec2, fx};

/// How much larger than its shape a moving cover is on every side.
const COVER_MARGIN: Fx = fx!(0.06);
/// How many steps of its present motion a cover allows for.
const COVER_STEPS: i32 = 10;
/// The deepest rollback that a cover also allows for.
const MAX_TRAIL_STEPS: u64 = 12;
/// The furthest that a cover reaches ahead for that.
const MAX_COVER_LEAD: Fx = fx!(1.5);

/// Among a proxy's flags: contacts cannot move its body.
pub(crate) const HELD: u32 = 1 << 31;
/// Among a proxy's flags, within `stop_tunnelling`: it has a `SUNK` contact.
pub(crate) const PRESSED: u32 = 1 << 30;

/// How a shape's body moves, for now.
pub(crate) mod class {
    pub(crate) const ABSENT: u32 = 0;
    pub(crate) const STATIC: u32 = 1;
    pub(crate) const KINEMATIC: u32 = 2;
    pub(crate) const ASLEEP: u32 = 3;
    pub(crate) const AWAKE: u32 = 4;
}

/// Where a shape is, and what else a pair test reads.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Proxy {
    /// Around the shape and half the contact margin. During a step, around all that it is expected to cover.
    pub(crate) bounds: Bounds,
    pub(crate) class: u32,
    pub(crate) body: u32,
    pub(crate) layers: u32,
    pub(crate) mask: u32,
    /// What lever arms are measured from: the body's centre, or the shape's own middle if it is static.
    pub(crate) anchor: Vec2,
    /// The furthest that the shape's core moves for each radian that the body turns, rounded up.
    pub(crate) swing: Fx,
    /// The most that any turn adds to how far the shape reaches in one direction.
    pub(crate) bulge: Fx,
    /// See `Hull::inner`.
    pub(crate) inner: Fx,
    pub(crate) angle: Angle,
    pub(crate) spin_exponent: i32,
    /// During a step, the body's place in the solver. Zero for one that is static or asleep.
    pub(crate) slot: u32,
    /// The shape's flags, and `HELD`.
    pub(crate) flags: u32,
    /// The hull's middle.
    pub(crate) center: Vec2,
    pub(crate) rotation: Unit,
}

impl Proxy {
    fn tree(&self) -> Option<Tree> {
        match self.class {
            class::ABSENT => None,
            class::STATIC => Some(Tree::Level),
            _ => Some(Tree::Moving),
        }
    }

    fn label(&self) -> Label {
        Label::new(if self.has(SENSOR) { kind::SENSOR } else { 1 << self.class }, self.layers)
    }

    #[inline(always)]
    pub(crate) fn has(&self, flags: u32) -> bool {
        self.flags & flags != 0
    }

    /// Whether the two are close enough to test, on different bodies, and in each other's masks.
    #[inline(always)]
    pub(crate) fn may_meet(&self, other: &Self) -> bool {
        self.bounds.meets(&other.bounds)
            & (self.body != other.body)
            & (self.layers & other.mask != 0)
            & (other.layers & self.mask != 0)
    }
}

pub(crate) struct BroadPhase<'s> {
    /// By shape.
    pub(crate) proxies: Buf<'s, Proxy>,
    pub(crate) nearby: Nearby<'s>,
    /// Kinematic bodies, and dynamic ones that are awake.
    pub(crate) active_bodies: BitSet<'s>,
    /// Their shapes.
    pub(crate) active_shapes: BitSet<'s>,
    /// How many shapes are sensors.
    pub(crate) sensors: u32,
    /// How far back the last restore went. Covers reach as far behind, so that a rollback seldom leaves them.
    trail_steps: i32,
    /// Shapes that have been placed as static or asleep since the projectiles' radar last looked.
    pub(crate) newly_settled: BitSet<'s>,
    /// Changes that `sync_stale` must follow, once the whole state is in place.
    pub(crate) stale_bodies: BitSet<'s>,
    pub(crate) stale_shapes: BitSet<'s>,
    /// Those of which only the pose is stale, as it is for most.
    pub(crate) moved_bodies: BitSet<'s>,
}

impl<'s> BroadPhase<'s> {
    pub(crate) fn new(memory: &mut Memory<'s>, capacity: Capacity) -> Result<Self, Error> {
        Ok(Self {
            proxies: memory.take_growing(capacity.shapes as usize)?,
            nearby: Nearby::new(memory, capacity.shapes)?,
            active_bodies: BitSet::new(memory, capacity.bodies)?,
            active_shapes: BitSet::new(memory, capacity.shapes)?,
            sensors: 0,
            trail_steps: 0,
            newly_settled: BitSet::new(memory, capacity.shapes)?,
            stale_bodies: BitSet::new(memory, capacity.bodies)?,
            stale_shapes: BitSet::new(memory, capacity.shapes)?,
            moved_bodies: BitSet::new(memory, capacity.bodies)?,
        })
    }

    pub(crate) fn grow(&mut self, Extent { bodies, shapes, .. }: Extent) {
        self.proxies.grow(shapes as usize);
        self.nearby.grow(shapes);
        for set in [&mut self.active_bodies, &mut self.stale_bodies, &mut self.moved_bodies] {
            set.grow(bodies);
        }
        for set in [&mut self.active_shapes, &mut self.newly_settled, &mut self.stale_shapes] {
            set.grow(shapes);
        }
    }

    /// Follows a restore from a state that had taken `steps`.
    pub(crate) fn sync_stale(&mut self, state: &State<'_>, steps: u64) {
        self.trail_steps = steps.saturating_sub(state.header.steps).min(MAX_TRAIL_STEPS) as i32;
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
        if matches!(proxy.class, class::KINEMATIC | class::AWAKE) {
            place(proxy, state, shape);
            if self.nearby.forest.cover(shape).contains(Coarse::within_world(&proxy.bounds)) {
                return;
            }
        }
        self.sync_shape(state, shape);
    }

    /// Follows any change to a body, its removal included.
    pub(crate) fn sync_body(&mut self, state: &State<'_>, body: u32) {
        let class = class_of(state, body);
        self.active_bodies.set(body, matches!(class, class::KINEMATIC | class::AWAKE));
        if class != class::ABSENT {
            state.shapes_of(body).for_each(|shape| self.sync_shape(state, shape));
        }
    }

    /// Follows any change to a shape, its removal included.
    pub(crate) fn sync_shape(&mut self, state: &State<'_>, shape: u32) {
        let proxy = &mut self.proxies[shape as usize];
        let before = proxy.tree();
        self.sensors -= u32::from(proxy.has(SENSOR));
        if state.shapes.is_alive(shape) {
            let record = &state.shapes[shape];
            let (hull, body) = (&record.hull, record.links.body);
            let bulk = &state.bodies[body].bulk;
            let lever = hull.center - bulk.center;
            proxy.class = class_of(state, body);
            (proxy.body, proxy.layers, proxy.mask, proxy.flags) = (body, record.layers, record.mask, record.flags);
            proxy.flags |= if state.bodies[body].movable_mass() == Fx::ZERO { HELD } else { 0 };
            self.sensors += u32::from(proxy.has(SENSOR));
            (proxy.inner, proxy.spin_exponent, proxy.slot) = (hull.inner, bulk.spin_exponent, 0);
            let lever = lever.x.abs() + lever.y.abs();
            proxy.swing = bulk.radius.min(lever + hull.reach);
            proxy.bulge = (proxy.swing + lever + hull.radius - hull.inner).max(Fx::ZERO);
            place(proxy, state, shape);
        } else {
            *proxy = Proxy::zeroed();
        }
        let (after, bounds, label) = (proxy.tree(), proxy.bounds, proxy.label());
        self.active_shapes.set(shape, matches!(proxy.class, class::KINEMATIC | class::AWAKE));
        self.newly_settled.set(shape, matches!(proxy.class, class::STATIC | class::ASLEEP));

        let tight = Coarse::around(&bounds);
        if before == after && after.is_some() && self.nearby.forest.cover(shape).contains(tight) {
            return self.nearby.relabel(shape, label);
        }
        if let Some(tree) = before {
            self.nearby.forest.remove(tree, shape);
        }
        match after {
            Some(Tree::Level) => self.nearby.enter(Tree::Level, shape, tight, label),
            Some(Tree::Moving) => {
                let (proxy, rate) = (&self.proxies[shape as usize], state.header.rules.tick_rate as i32);
                let motion = &state.motions[proxy.body];
                let course = Course { travel: motion.velocity / rate, turn: motion.spin.abs() / rate };
                self.nearby.enter(Tree::Moving, shape, proxy.roomy(&course, 0, COVER_STEPS + self.trail_steps), label);
            }
            None => {}
        }
    }

    /// Follows an active shape whose body has taken `course`, and changed in no other way.
    #[inline(always)]
    pub(crate) fn follow(&mut self, state: &State<'_>, shape: u32, course: &Course) {
        place(&mut self.proxies[shape as usize], state, shape);
        self.cover(shape, course);
    }

    /// Widens an active shape's bounds to all that it covers on `course`.
    #[inline(always)]
    pub(crate) fn sweep(&mut self, shape: u32, course: &Course) {
        let proxy = &mut self.proxies[shape as usize];
        let swung = proxy.swung(course.turn);
        proxy.bounds = proxy.bounds.swept(course.travel).grown(swung);
        let (tight, cover) = (Coarse::within_world(&proxy.bounds), self.nearby.forest.cover(shape));
        // A new cover's own room, twice over for the motion and with some to spare, so that covers do not flutter.
        let (x, y) = course.travel.bits();
        let lead = (x.abs() + y.abs() + 4 * swung.to_bits()) * i64::from(COVER_STEPS + self.trail_steps);
        let room = Coarse::length(Fx::raw(2 * lead + 7 * COVER_MARGIN.to_bits()));
        if !cover.contains(tight) | (cover.girth() > tight.girth() + room) {
            self.renew_cover(shape, course);
        }
    }

    /// Widens an active shape's bounds to take in where its body has gone, while its proxy stays at the start.
    pub(crate) fn cover_path(&mut self, state: &State<'_>, shape: u32, course: &Course) {
        let proxy = &mut self.proxies[shape as usize];
        let mut end = *proxy;
        place(&mut end, state, shape);
        proxy.bounds = proxy.bounds.union(end.bounds);
        self.cover(shape, course);
    }

    /// Gives a moving shape a new cover if its bounds have left the old one.
    #[inline(always)]
    fn cover(&mut self, shape: u32, course: &Course) {
        if !self.nearby.forest.cover(shape).contains(Coarse::within_world(&self.proxies[shape as usize].bounds)) {
            self.renew_cover(shape, course);
        }
    }

    #[inline(never)]
    fn renew_cover(&mut self, shape: u32, course: &Course) {
        let cover = self.proxies[shape as usize].roomy(course, self.trail_steps, COVER_STEPS);
        self.nearby.forest.remove(Tree::Moving, shape);
        self.nearby.enter(Tree::Moving, shape, cover, self.nearby.forest.label(shape));
    }
}

impl Proxy {
    /// The furthest that the shape advances when its body turns by up to `turn` radians, which is not negative.
    #[inline(always)]
    pub(crate) fn swung(&self, turn: Fx) -> Fx {
        Fx::raw(((i128::from(turn.to_bits()) * i128::from(self.swing.to_bits())) >> Fx::FRACTION_BITS) as i64)
            .min(self.bulge)
    }

    /// A cover for a shape that keeps to `course`, from `behind` steps ago to `ahead` steps on.
    fn roomy(&self, course: &Course, behind: i32, ahead: i32) -> Coarse {
        let after = |steps: i32| {
            let lead = |travel: Fx| (travel * steps).clamp(-MAX_COVER_LEAD, MAX_COVER_LEAD);
            self.bounds.swept(Vec2::new(lead(course.travel.x), lead(course.travel.y)))
        };
        let margin = self.swung(course.turn * ahead).clamp(COVER_MARGIN, MAX_COVER_LEAD);
        Coarse::around(&after(-behind).union(after(ahead)).grown(margin))
    }
}

fn class_of(state: &State<'_>, body: u32) -> u32 {
    match state.bodies[body].kind() {
        _ if !state.bodies.is_alive(body) => class::ABSENT,
        BodyKind::Static => class::STATIC,
        BodyKind::Kinematic => class::KINEMATIC,
        BodyKind::Dynamic if state.motions[body].is_asleep() => class::ASLEEP,
        BodyKind::Dynamic => class::AWAKE,
    }
}

#[inline(always)]
fn place(proxy: &mut Proxy, state: &State<'_>, shape: u32) {
    let (hull, motion) = (&state.shapes[shape].hull, &state.motions[proxy.body]);
    proxy.center = motion.locate(hull.center, &state.bodies[proxy.body].bulk);
    proxy.anchor = if proxy.class == class::STATIC { proxy.center } else { motion.center };
    (proxy.rotation, proxy.angle) = (motion.rotation, motion.angle);
    proxy.bounds = hull.bounds(proxy.center, motion.rotation).grown(Fx::raw(MARGIN.to_bits() / 2));
}
