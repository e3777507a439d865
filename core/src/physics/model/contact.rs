//! A contact: two shapes that touch, or will within the step.
//!
//! A contact is a linear model of the gap, measured at a reference pose. It is kept while the pair stays near that pose,
//! which saves the narrow phase and keeps tall stacks from buckling. That makes it state, not a cache.

use bytemuck::Zeroable;
use serde::{Deserialize, Serialize};

use super::formats::MAX_IMPULSE;
use crate::math::{UNIT_BITS, Unit, round};
use crate::storage::record;
use crate::{Angle, Fx, Vec2, fx};

/// Shapes this close have a contact even when they are not closing.
pub(crate) const SPECULATIVE_DISTANCE: Fx = fx!(0.02);
/// The fraction bits of a contact's lengths.
pub(crate) const LENGTH_BITS: u32 = 24;
/// The shift from an `Fx` to such a length.
pub(crate) const FX_TO_LENGTH: u32 = Fx::FRACTION_BITS - LENGTH_BITS;
/// Further than any pair closes in a step, and within `LENGTH_BITS`.
pub(crate) const FAR: i32 = 64 << LENGTH_BITS;

/// A begin event has been raised, and its end event has not.
pub(crate) const TOUCHING: u32 = 1;
/// The second point is in use.
pub(crate) const TWO_POINTS: u32 = 2;
/// The normal is that of a face of `b`.
pub(crate) const ON_FACE_OF_B: u32 = 4;
/// One shape is passing through the other, which is one-way.
pub(crate) const PASSING: u32 = 8;
/// A ghost collision: it is on a seam, behind the face of a neighbouring shape, and does not push.
pub(crate) const GHOST: u32 = 16;
/// `a` was deep in the level when it was measured, by a quarter of its half width, or a `fast` body in another. See
/// `time_of_impact`.
pub(crate) const SUNK: u32 = 32;
/// Two moving shapes have been as deep in each other ever since they met, as when they are spawned so. See `embedded`.
pub(crate) const EMBEDDED: u32 = 64;
/// Its impulses were solved together with joints that bore them, so they cannot warm start the contact solver: it would
/// throw the light body with the whole load's weight. See `solve/joints/direct`.
pub(crate) const DIRECT: u32 = 128;
/// The flags' top byte is a number: how far the drift that the contact allows falls short of the most. See `narrow_phase`.
pub(crate) const DRIFT_CUT_SHIFT: u32 = 24;
const ALL_FLAGS: u32 = 255 | u32::MAX << DRIFT_CUT_SHIFT;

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
        /// From the last substep, for the two points and then friction. They are times `1/mass_a + 1/mass_b`,
        /// with `SPEED_BITS`.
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

    /// Carries over from the pair's last contact whether they touch or are embedded, and impulses to start the solver from.
    #[inline]
    pub(crate) fn inherit(&mut self, old: &Self) {
        self.flags = self.flags & (old.flags | !EMBEDDED) | old.flags & TOUCHING;
        // Impulses along a normal that is over 60° away are no guide.
        if self.normal.cosine(old.normal) < 1 << (UNIT_BITS - 1) {
            return;
        }
        self.impulses = old.impulses;
        self.flags |= old.flags & DIRECT;
        if !self.has(TWO_POINTS) {
            self.impulses = [old.impulses[0] + old.impulses[1], 0, old.impulses[2]];
        } else if !old.has(TWO_POINTS)
            && self.arms_a[1].abs_diff(old.arms_a[0]) < self.arms_a[0].abs_diff(old.arms_a[0])
        {
            self.impulses.swap(0, 1);
        }
        self.impulses[0] = self.impulses[0].min(MAX_IMPULSE);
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

    /// A point on the surface of `a`, from its centre of mass. It is the contact point that `points` picks, or the
    /// middle of the two.
    pub(crate) fn lever(&self, spin_exponent: i32, points: [bool; 2]) -> Vec2 {
        let [first, second] = self.arms_a.map(i64::from);
        let arm = match points {
            [true, true] if self.has(TWO_POINTS) => (first + second) / 2,
            [false, true] => second,
            _ => first,
        };
        let length = |arm: i64| Fx::raw(round::scale(arm, Fx::FRACTION_BITS as i32 - UNIT_BITS as i32 + spin_exponent));
        self.normal.times(length(self.friction_arms[0].into())) - self.normal.perp().times(length(arm))
    }

    /// Whether the numbers are ones that the solver could have left.
    pub(crate) fn is_in_range(&self) -> bool {
        let within = |values: &[i32], limit: i32| values.iter().all(|value| value.unsigned_abs() <= limit as u32);
        let [first, second, _] = self.impulses;
        self.flags & !ALL_FLAGS == 0
            && within(&[self.normal.x, self.normal.y], (1 << UNIT_BITS) + (1 << 10))
            && (self.normal.cosine(self.normal) - (1 << UNIT_BITS)).abs() < 1 << 10
            && [self.arms_a, self.arms_b, self.friction_arms].iter().all(|arms| within(arms, 1 << UNIT_BITS))
            && within(&self.separations, FAR)
            && within(&self.impulses, MAX_IMPULSE)
            && first >= 0
            && second >= 0
            && (self.has(TWO_POINTS) || [second, self.arms_a[1], self.arms_b[1], self.separations[1]] == [0, 0, 0, FAR])
    }
}

#[inline(always)]
pub(crate) fn pair_key(a: u32, b: u32) -> u64 {
    u64::from(a) << 32 | u64::from(b)
}

/// A length with `LENGTH_BITS`, held within `FAR`.
#[inline(always)]
pub(crate) const fn to_length(length: Fx) -> i32 {
    let bits = round::shift(length.to_bits(), FX_TO_LENGTH);
    if bits.abs() > FAR as i64 { bits.signum() as i32 * FAR } else { bits as i32 }
}

record! {
    /// A solid shape that is inside a sensor.
    #[derive(Eq, PartialOrd, Ord, Serialize, Deserialize)]
    struct Overlap {
        sensor: u32,
        visitor: u32,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The solver reads an unused point only where another contact of the batch has two, so it must never matter.
    #[test]
    fn unused_point_is_in_range_only_if_it_is_far_and_has_no_arms() {
        let contact = Contact::zeroed().unmeasured();
        assert!(contact.is_in_range());
        let forgeries = [
            Contact { separations: [FAR, -1], ..contact },
            Contact { arms_a: [0, 1], ..contact },
            Contact { arms_b: [0, 1], ..contact },
        ];
        for forged in forgeries {
            assert!(!forged.is_in_range() && Contact { flags: TWO_POINTS, ..forged }.is_in_range());
        }
    }
}
