//! A contact: two shapes that touch, or will within the step.
//!
//! A contact is a linear model of the gap, measured at a reference pose. It is kept while the pair stays near that pose,
//! which saves the narrow phase and keeps tall stacks from buckling. That makes it state, not a cache.

use bytemuck::Zeroable;
use serde::{Deserialize, Serialize};

use super::broad_phase::{Proxy, class};
use crate::geometry::{Feature, Manifold};
use crate::math::{UNIT_BITS, Unit, both, round};
use crate::storage::record;
use crate::{Angle, Fx, Vec2, fx};

/// Shapes this close have a contact even when they are not closing.
pub(crate) const MARGIN: Fx = fx!(0.02);
/// The fraction bits of a contact's lengths.
pub(crate) const LENGTH_BITS: u32 = 24;
const FROM_FX: u32 = Fx::FRACTION_BITS - LENGTH_BITS;
/// Further than any pair closes in a step, and within `LENGTH_BITS`.
pub(crate) const FAR: i32 = 64 << LENGTH_BITS;
/// A contact is measured again once the pair has drifted this far, or a tenth of the thinner shape's half width.
const MAX_DRIFT: Fx = fx!(0.05);
/// 2π x 2^28.
const TAU_Q28: i64 = 1_686_629_713;

/// A begin event has been raised, and its end event has not.
pub(crate) const TOUCHING: u32 = 1;
/// The second point is in use.
pub(crate) const TWO_POINTS: u32 = 2;
/// The normal is that of a face of `b`.
pub(crate) const ON_FACE_OF_B: u32 = 4;
/// One shape is passing through the other, which is one-way.
pub(crate) const PASSING: u32 = 8;
/// It is on a seam that a neighbouring shape's face covers.
pub(crate) const BURIED: u32 = 16;
/// `a` was deep in the level when it was measured: by a quarter of its half width. See `tunnelling`.
pub(crate) const SUNK: u32 = 32;
/// Two moving shapes have been as deep in each other ever since they met, as when they are spawned so. See `crowd`.
pub(crate) const EMBEDDED: u32 = 64;
const ALL_FLAGS: u32 = 127;

record! {
    /// Lever arms have `UNIT_BITS`, and are divided by their body's `2^spin_exponent`.
    #[derive(Serialize, Deserialize)]
    struct Contact {
        /// A shape on a dynamic body. If `b` is too, the lower of the two.
        a: u32,
        b: u32,
        flags: u32,
        /// From `a` to `b`.
        normal: Unit,
        /// For each point, the lever arm of a push along the normal.
        arms_a: [i32; 2],
        arms_b: [i32; 2],
        /// For `a` and `b`, the lever arm of friction. Both points lie on one tangent, so one row serves them.
        friction_arms: [i32; 2],
        /// For each point, at the reference pose.
        separations: [i32; 2],
        /// The reference pose: the low bits of the offset between the anchors, and the angles.
        offset: [i32; 2],
        angles: [Angle; 2],
        /// From the last substep, for the two points and then friction. See the solver for their unit.
        impulses: [i32; 3],
    }
}

impl Contact {
    /// The order of contacts.
    #[inline(always)]
    pub(crate) fn key(&self) -> u64 {
        pair_key(self.a, self.b)
    }

    #[inline(always)]
    pub(crate) fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    /// The contact for a manifold that was found with `b` moved ahead by `moved`.
    #[inline]
    pub(crate) fn measure(shapes: (u32, u32), a: &Proxy, b: &Proxy, manifold: &Manifold, moved: Vec2) -> Self {
        let (normal, tangent) = (manifold.normal, manifold.normal.perp());
        let between = b.anchor.plus(moved).minus(a.anchor);
        let middle = a.center.minus(a.anchor);
        let arm = |length: Fx, proxy: &Proxy| {
            let one = 1 << UNIT_BITS;
            let exponent = UNIT_BITS as i32 - Fx::FRACTION_BITS as i32 - proxy.spin_exponent;
            if proxy.class == class::STATIC {
                0
            } else {
                round::scale(length.to_bits(), exponent).clamp(-one, one) as i32
            }
        };
        let mut contact = Self {
            a: shapes.0,
            b: shapes.1,
            normal,
            separations: [FAR; 2],
            offset: low_bits(between),
            angles: [a.angle, b.angle],
            flags: if manifold.has_two { TWO_POINTS } else { 0 }
                | if manifold.feature == Feature::FaceB { ON_FACE_OF_B } else { 0 },
            ..Self::zeroed()
        };
        let across = tangent.dot(between);
        for (i, point) in manifold.points[..1 + usize::from(manifold.has_two)].iter().enumerate() {
            let lever = -tangent.dot(middle.plus(point.on_a));
            (contact.arms_a[i], contact.arms_b[i]) = (arm(lever, a), arm(lever + across, b));
            contact.separations[i] = to_length(point.separation);
        }
        let deepest = manifold.deepest();
        if deepest.separation.to_bits() < -MARGIN.to_bits() / 4 {
            let (flag, thinner) =
                if b.class == class::AWAKE { (EMBEDDED, a.inner.min(b.inner)) } else { (SUNK, a.inner) };
            contact.flags |= if deepest.separation.to_bits() < -thinner.to_bits() / 4 { flag } else { 0 };
        }
        let height = normal.dot(middle.plus(deepest.on_a));
        contact.friction_arms = [arm(height, a), arm(height + deepest.separation - normal.dot(between), b)];
        contact
    }

    /// Carries over from the pair's last contact whether they touch or are embedded, and impulses to start the solver from.
    #[inline]
    pub(crate) fn inherit(&mut self, old: &Self) {
        self.flags = self.flags & (old.flags | !EMBEDDED) | old.flags & TOUCHING;
        if self.normal.cosine(old.normal) < 1 << (UNIT_BITS - 1) {
            return;
        }
        self.impulses = old.impulses;
        if !self.has(TWO_POINTS) {
            self.impulses = [old.impulses[0] + old.impulses[1], 0, old.impulses[2]];
        } else if !old.has(TWO_POINTS)
            && self.arms_a[1].abs_diff(old.arms_a[0]) < self.arms_a[0].abs_diff(old.arms_a[0])
        {
            self.impulses.swap(0, 1);
        }
        self.impulses[0] = self.impulses[0].min(super::solver::MAX_IMPULSE);
    }

    /// Whether the solver would derive the same row from both.
    #[inline]
    pub(crate) fn has_same_row(&self, other: &Self) -> bool {
        let row = |it: &Self| (it.key(), it.has(TWO_POINTS), it.normal, it.arms_a, it.arms_b, it.friction_arms);
        row(self) == row(other)
    }

    /// The same pair, as far as events and one-way shapes know it, which the next step must measure.
    pub(crate) fn unmeasured(&self) -> Self {
        let (a, b, flags) = (self.a, self.b, self.flags & (TOUCHING | PASSING));
        Self { a, b, flags, normal: Unit::X, separations: [FAR; 2], ..Self::zeroed() }
    }

    /// How far `b` has moved from its reference place, as seen from `a`.
    #[inline(always)]
    fn shift_since(&self, a: &Proxy, b: &Proxy) -> [i64; 2] {
        let now = low_bits(b.anchor.minus(a.anchor));
        both!(|axis| i64::from(now[axis].wrapping_sub(self.offset[axis])))
    }

    /// Where the points are on the surface of `b`, from the centre of `a`, neglecting any turn of `b`.
    pub(crate) fn points_on_b(&self, a: &Proxy, b: &Proxy) -> [Vec2; 2] {
        let [x, y] = self.shift_since(a, b);
        [0, usize::from(self.has(TWO_POINTS))].map(|i| {
            let gap =
                if self.has(ON_FACE_OF_B) { self.separations[0].min(self.separations[1]) } else { self.separations[i] };
            let across = self.normal.times(Fx::raw(i64::from(gap) << FROM_FX));
            self.lever(a.spin_exponent, [i == 0, i == 1]).plus(across).plus(Vec2::raw(x << FROM_FX, y << FROM_FX))
        })
    }

    /// Each point's separation at the present pose, and whether that is near enough to the reference to be trusted.
    #[inline(always)]
    pub(crate) fn separations_now(&self, a: &Proxy, b: &Proxy) -> ([i32; 2], bool) {
        let [x, y] = self.shift_since(a, b);
        let radians = |angle: Angle, from: Angle| round::shift((angle - from).signed() * TAU_Q28, 60 - LENGTH_BITS);
        let (turn_a, turn_b) = (radians(a.angle, self.angles[0]), radians(b.angle, self.angles[1]));

        // Turns are below 2^26 and exponents from -6 to 8, so the products fit.
        let closing = self.normal.project(x, y);
        let swept = |arm: i32, turn: i64, proxy: &Proxy| {
            round::shift(i64::from(arm) * turn, (UNIT_BITS as i32 - proxy.spin_exponent) as u32)
        };
        let separations = both!(|i| {
            let change = closing + swept(self.arms_b[i], turn_b, b) - swept(self.arms_a[i], turn_a, a);
            (i64::from(self.separations[i]) + change).clamp(-i64::from(FAR), FAR.into()) as i32
        });

        let swung = |turn: i64, proxy: &Proxy| (turn.abs() * (proxy.swing.to_bits() >> FROM_FX)) >> LENGTH_BITS;
        let drift = x.abs() + y.abs() + swung(turn_a, a) + swung(turn_b, b);
        let thinner = if b.class == class::STATIC || b.inner == Fx::ZERO { a.inner } else { a.inner.min(b.inner) };
        (separations, drift * 10 < thinner.min(MAX_DRIFT * 10).to_bits() >> FROM_FX)
    }

    /// The points' present separations, unless the pair must be measured again.
    #[inline(always)]
    pub(crate) fn still_good(&self, a: &Proxy, b: &Proxy) -> Option<[i32; 2]> {
        if self.has(PASSING | BURIED) {
            return None;
        }
        let (separations, is_near) = self.separations_now(a, b);
        (is_near && separations[0].min(separations[1]) <= const { to_length(MARGIN) }).then_some(separations)
    }

    /// A point on the surface of `a`, from its centre of mass. `weights` say how much each contact point counts.
    pub(crate) fn lever(&self, spin_exponent: i32, weights: [bool; 2]) -> Vec2 {
        let [first, second] = self.arms_a.map(i64::from);
        let arm = match weights {
            [true, true] if self.has(TWO_POINTS) => (first + second) / 2,
            [false, true] => second,
            _ => first,
        };
        let length = |arm: i64| Fx::raw(round::scale(arm, Fx::FRACTION_BITS as i32 - UNIT_BITS as i32 + spin_exponent));
        self.normal.times(length(self.friction_arms[0].into())) - self.normal.perp().times(length(arm))
    }

    /// Whether the numbers are ones that the solver could have left.
    pub(crate) fn is_sound(&self) -> bool {
        let within = |values: &[i32], limit: i32| values.iter().all(|value| value.unsigned_abs() <= limit as u32);
        let [first, second, _] = self.impulses;
        self.flags & !ALL_FLAGS == 0
            && within(&[self.normal.x, self.normal.y], (1 << UNIT_BITS) + (1 << 10))
            && (self.normal.cosine(self.normal) - (1 << UNIT_BITS)).abs() < 1 << 10
            && [self.arms_a, self.arms_b, self.friction_arms].iter().all(|arms| within(arms, 1 << UNIT_BITS))
            && within(&self.separations, FAR)
            && within(&self.impulses, super::solver::MAX_IMPULSE)
            && first >= 0
            && second >= 0
            && (second == 0 || self.has(TWO_POINTS))
    }
}

#[inline(always)]
pub(crate) fn pair_key(a: u32, b: u32) -> u64 {
    u64::from(a) << 32 | u64::from(b)
}

/// A length with `LENGTH_BITS`, held within `FAR`.
#[inline(always)]
pub(crate) const fn to_length(length: Fx) -> i32 {
    let bits = round::shift(length.to_bits(), FROM_FX);
    if bits.abs() > FAR as i64 { bits.signum() as i32 * FAR } else { bits as i32 }
}

/// Differences of these are right up to 128 m, and a pair moves at most 40 m in a step.
#[inline(always)]
fn low_bits(offset: Vec2) -> [i32; 2] {
    both!(|axis| round::shift([offset.x, offset.y][axis].to_bits(), FROM_FX) as i32)
}
