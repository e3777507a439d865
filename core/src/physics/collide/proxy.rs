//! A shape's proxy: its pose and bounds in the world, derived from the state.

use bytemuck::{Pod, Zeroable};

use super::active::Sweep;
use crate::geometry::{Bounds, Hull, Movement, rotation_by};
use crate::math::{UNIT_BITS, Unit, both};
use crate::physics::model::body_record::{DISABLED, FAST};
use crate::physics::model::contact::SPECULATIVE_DISTANCE;
use crate::physics::model::shape_record::{GROUP, SENSOR};
use crate::physics::model::state::State;
use crate::{Angle, BodyKind, Fx, Vec2};

/// With this around each, the bounds of two shapes meet if the shapes are within the speculative distance.
pub(super) const BOUNDS_MARGIN: Fx = Fx::raw(SPECULATIVE_DISTANCE.to_bits() / 2);

/// Among a proxy's flags: contacts cannot move its body.
pub(crate) const IMMOVABLE: u32 = 1 << 31;
/// Among a proxy's flags: its body is `fast`, like a bullet in Box2D.
pub(crate) const FAST_BODY: u32 = 1 << 30;

/// Among a proxy's flags: its core fills its own bounding box, as that of a disc, a rectangle or an upright capsule does.
const FILLS_BOX: u32 = 1 << 29;
/// Among a proxy's flags: its middle is its body's centre of mass.
const CENTRED: u32 = 1 << 28;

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
    /// Around the shape and half the speculative distance. During a step, around its whole sweep.
    pub(crate) bounds: Bounds,
    pub(crate) class: u32,
    pub(crate) body: u32,
    pub(crate) layers: u32,
    pub(crate) mask: u32,
    /// What lever arms are measured from: the body's centre, or the shape's own middle if it is static.
    pub(crate) anchor: Vec2,
    /// The furthest that the shape's core moves for each radian that the body turns, rounded up.
    pub(crate) swing_radius: Fx,
    /// The most that any turn adds to how far the shape reaches in one direction.
    pub(crate) max_swing: Fx,
    /// See `Hull::min_extent`.
    pub(crate) min_extent: Fx,
    pub(crate) angle: Angle,
    pub(crate) spin_exponent: i32,
    /// During a step, the body's slot in the `ActiveSet`. Zero for one that is static or asleep.
    pub(crate) slot: u32,
    /// The shape's flags, and those above.
    pub(crate) flags: u32,
    /// The hull's middle.
    pub(crate) center: Vec2,
    pub(crate) rotation: Unit,
}

impl Proxy {
    /// The furthest that the shape advances in any direction while its body turns by `turn` radians, either way.
    #[inline(always)]
    pub(crate) fn swing(&self, turn: Fx) -> Fx {
        let arc = (i128::from(turn.to_bits().abs()) * i128::from(self.swing_radius.to_bits())) >> Fx::FRACTION_BITS;
        debug_assert!(i64::try_from(arc).is_ok(), "turns are at most a few hundred radians, and radii 300 m");
        Fx::raw(arc as i64).min(self.max_swing)
    }

    /// The sweep's turn, or zero for a disc that turns about its own centre.
    #[inline(always)]
    pub(crate) fn effective_turn(&self, sweep: &Sweep) -> Fx {
        if self.swing_radius == Fx::ZERO { Fx::ZERO } else { sweep.turn }
    }

    /// How the shape moves when its body takes `sweep`.
    #[inline]
    pub(crate) fn movement(&self, sweep: &Sweep) -> Movement {
        Movement { arm: self.center.minus(self.anchor), travel: sweep.travel, turn: self.effective_turn(sweep) }
    }

    /// The proxy with its pose at `fraction` of `sweep`, which may be negative. Its bounds and `angle` stay as they are.
    pub(crate) fn advanced(&self, sweep: &Sweep, fraction: Fx) -> Self {
        let Movement { arm, travel, turn } = self.movement(sweep);
        let (anchor, rotation) = (self.anchor.plus(travel * fraction), rotation_by(turn * fraction));
        Self { anchor, center: anchor.plus(rotation.rotate(arm)), rotation: rotation.turn(self.rotation), ..*self }
    }

    /// The least box around its hull as it lies.
    #[inline(always)]
    pub(super) fn bounds_of(&self, hull: &Hull) -> Bounds {
        if self.has(FILLS_BOX) {
            return hull.bounds(self.center, self.rotation);
        }
        // Points keep 16 fraction bits, so that those of a 10 km hull have products that fit. Dividing treats both signs
        // alike, as mirroring needs.
        let (cos, sin) = (i64::from(self.rotation.x), i64::from(self.rotation.y));
        let (mut low, mut high) = ([i64::MAX; 2], [i64::MIN; 2]);
        for point in hull.points.iter().take(hull.len()) {
            let (x, y) = (point.x.to_bits() / (1 << 16), point.y.to_bits() / (1 << 16));
            let turned = [cos * x - sin * y, sin * x + cos * y];
            (low, high) = (both!(|axis| low[axis].min(turned[axis])), both!(|axis| high[axis].max(turned[axis])));
        }
        let corner =
            |[x, y]: [i64; 2]| self.center.plus(Vec2::raw(x / (1 << (UNIT_BITS - 16)), y / (1 << (UNIT_BITS - 16))));
        Bounds { min: corner(low), max: corner(high) }.grown(Fx::raw(hull.radius.to_bits() + (2 << 16)))
    }

    /// Whether it is static or kinematic.
    #[inline(always)]
    pub(crate) fn is_level(&self) -> bool {
        matches!(self.class, class::STATIC | class::KINEMATIC)
    }

    /// Whether anything can have a contact with it.
    #[inline(always)]
    pub(crate) fn can_collide(&self) -> bool {
        !self.has(SENSOR) && self.mask != 0
    }

    #[inline(always)]
    pub(crate) fn has(&self, flags: u32) -> bool {
        self.flags & flags != 0
    }

    /// Whether the two are close enough to test, on different bodies, in each other's masks and not of one group.
    #[inline(always)]
    pub(crate) fn may_meet(&self, other: &Self) -> bool {
        self.bounds.meets(&other.bounds)
            & (self.body != other.body)
            & (self.layers & other.mask != 0)
            & (other.layers & self.mask != 0)
            & !self.shares_group(other)
    }

    #[inline(always)]
    pub(crate) fn shares_group(&self, other: &Self) -> bool {
        self.has(GROUP) & ((self.flags ^ other.flags) & GROUP == 0)
    }
}

/// The proxy that the state implies for a shape's slot: all zeros for a free one, and for one on a disabled body.
#[inline]
pub(super) fn build_proxy(state: &State<'_>, shape: u32) -> Proxy {
    let mut proxy = Proxy::zeroed();
    if !state.shapes.is_alive(shape) || state.bodies[state.shapes[shape].links.body].has(DISABLED) {
        return proxy;
    }
    let record = &state.shapes[shape];
    let (hull, body) = (&record.hull, record.links.body);
    let mass_data = &state.bodies[body].mass_data;
    let lever = hull.center - mass_data.center;
    proxy.class = class_of(state, body);
    (proxy.body, proxy.layers, proxy.mask, proxy.flags) = (body, record.layers, record.mask, record.flags);
    proxy.flags |= if state.bodies[body].movable_mass() == Fx::ZERO { IMMOVABLE } else { 0 };
    proxy.flags |= if state.bodies[body].has(FAST) { FAST_BODY } else { 0 };
    let is_corner = |point: &Vec2| Vec2::new(point.x.abs(), point.y.abs()) == hull.half;
    let has_all_corners = hull.len() == 4 || hull.half.x == Fx::ZERO || hull.half.y == Fx::ZERO;
    proxy.flags |= if has_all_corners && hull.points.iter().take(hull.len()).all(is_corner) { FILLS_BOX } else { 0 };
    proxy.flags |= if lever == Vec2::ZERO { CENTRED } else { 0 };
    (proxy.min_extent, proxy.spin_exponent) = (hull.min_extent, mass_data.spin_exponent);
    let lever = lever.x.abs() + lever.y.abs();
    proxy.swing_radius = mass_data.radius.min(lever + hull.reach);
    proxy.max_swing = (proxy.swing_radius + lever + hull.radius - hull.min_extent).max(Fx::ZERO);
    place(&mut proxy, state, shape);
    proxy
}

pub(super) fn class_of(state: &State<'_>, body: u32) -> u32 {
    match state.bodies[body].kind() {
        _ if !state.bodies.is_alive(body) || state.bodies[body].has(DISABLED) => class::ABSENT,
        BodyKind::Static => class::STATIC,
        BodyKind::Kinematic => class::KINEMATIC,
        BodyKind::Dynamic if state.motions[body].is_asleep() => class::ASLEEP,
        BodyKind::Dynamic => class::AWAKE,
    }
}

/// Sets its pose and its bounds.
#[inline(always)]
pub(super) fn place(proxy: &mut Proxy, state: &State<'_>, shape: u32) {
    let (hull, motion) = (&state.shapes[shape].hull, &state.motions[proxy.body]);
    proxy.center = if proxy.has(CENTRED) {
        motion.center
    } else {
        motion.locate(hull.center, &state.bodies[proxy.body].mass_data)
    };
    proxy.anchor = if proxy.class == class::STATIC { proxy.center } else { motion.center };
    (proxy.rotation, proxy.angle) = (motion.rotation, motion.angle);
    proxy.bounds = proxy.bounds_of(hull).grown(BOUNDS_MARGIN);
}
