//! The narrow phase: measures a pair of shapes into a [`Contact`], and tells when that must be done again.
//!
//! A contact stands in for the two shapes with a plane, which goes on where the shapes end or curve away. Three rules keep
//! that plane from pushing a body that the shapes would have let by:
//!
//! - It is measured where the predicted paths first touch, or else where it separates the whole path.
//! - It is kept only while the pair drifts too little to slide off the face or round the corner that it was measured on.
//! - One that is open is measured again before the predicted paths would close it.

use core::hint::select_unpredictable;

use super::active::ActiveSet;
use super::proxy::{FAST_BODY, Proxy, class};
use super::turning;
use crate::geometry::{Feature, Manifold, Pair, TOUCHING_GAP, closest_approach};
use crate::math::lanes::prefetch;
use crate::math::{UNIT_BITS, both, round};
use crate::physics::model::contact::{
    Contact, DRIFT_CUT_SHIFT, EMBEDDED, FAR, FX_TO_LENGTH, GHOST, LENGTH_BITS, ON_FACE_OF_B, PASSING,
    SPECULATIVE_DISTANCE, SUNK, TWO_POINTS, to_length,
};
use crate::physics::model::state::State;
use crate::{Fx, Vec2, fx};

/// Corners that will pass each other by more than this need no contact to keep them apart.
const GRAZE: Fx = fx!(0.002);
/// The fraction bits of the drift that a contact allows, which must fit a byte. Its unit is about a quarter of a millimetre.
const DRIFT_BITS: u32 = 12;
/// 5 cm. No contact is kept once the pair has drifted this far, or a tenth of the thinner shape's half width.
const MAX_DRIFT: i64 = 205;
/// 1 mm. Any contact is kept through this much drift, so that resting bodies are not measured on every step.
const MIN_DRIFT: i64 = 4;
/// 0.5 mm: how far the shapes may fall away from a kept contact's plane.
const MAX_PLANE_ERROR: i64 = 2;
/// 2π x 2^12, which happens to be within three parts in a million.
const TAU_Q12: i64 = 25_736;

/// Fetches into the CPU's cache what measuring a contact with this shape reads, and what the solver then does.
#[inline(always)]
pub(super) fn prefetch_shape(state: &State<'_>, shape: u32, proxy: &Proxy) {
    let record = &state.shapes[shape];
    prefetch(&record.material.words);
    prefetch(&record.hull.radius);
    prefetch(&record.hull.points[0].x);
    prefetch(&record.hull.normals[0].x);
    prefetch(&state.bodies[proxy.body].mass_data.mass);
    prefetch(&state.bodies[proxy.body].flags);
}

/// A new contact, if the shapes are within the speculative distance or their sweeps bring them there during the step.
///
/// `b` is taken to lie `nudge` away from where it does.
#[inline(never)]
pub(crate) fn measure(
    state: &State<'_>,
    active: &ActiveSet<'_>,
    shapes: (u32, u32),
    a: &Proxy,
    b: &Proxy,
    nudge: Vec2,
) -> Option<Contact> {
    let (sweep_a, sweep_b) = (active.sweep(a.slot), active.sweep(b.slot));
    let (swing, travel) = (plus(a.swing(sweep_a.turn), b.swing(sweep_b.turn)), sweep_b.travel.minus(sweep_a.travel));
    let mut pair = pair(state, shapes, a, b);
    pair.offset = pair.offset.plus(nudge);
    let margin = plus(SPECULATIVE_DISTANCE, swing);
    // Most pairs end here, or touch already. Neither needs a search along the path.
    let mut manifold = pair.manifold_unless_clear(travel, margin);
    let (manifold, mut moved) = (manifold.as_mut()?, nudge);
    if manifold.deepest().separation > TOUCHING_GAP {
        if turning::matters([a, b], [sweep_a, sweep_b], swing, travel) {
            return turning::measure(shapes, &pair, manifold, [a, b], [sweep_a, sweep_b], nudge);
        }
        let found = closest_approach(&pair, manifold, travel, margin)?;
        // The normal between corners swings round as they pass, so its plane would catch a body that is knocked off its
        // predicted path. It is of use only between slow, round shapes.
        if manifold.feature == Feature::Corners && found.clearance > plus(GRAZE, swing) {
            let is_fast = travel.x.abs() + travel.y.abs() > SPECULATIVE_DISTANCE;
            if is_fast || manifold.radii < found.clearance {
                return None;
            }
        }
        moved = moved.plus(found.moved);
    }
    Some(Contact::measure(shapes, a, b, manifold, moved))
}

/// The sum without saturation, for lengths within the world's limits.
#[inline(always)]
fn plus(a: Fx, b: Fx) -> Fx {
    Fx::raw(a.to_bits() + b.to_bits())
}

/// The two shapes as they lie.
#[inline(always)]
pub(crate) fn pair<'a>(state: &'a State<'_>, shapes: (u32, u32), a: &Proxy, b: &Proxy) -> Pair<'a> {
    Pair {
        a: &state.shapes[shapes.0].hull,
        b: &state.shapes[shapes.1].hull,
        rotation_a: a.rotation,
        rotation_b: b.rotation,
        offset: b.center.minus(a.center),
    }
}

/// How far a pair can drift before the manifold's plane no longer stands for the shapes, with `DRIFT_BITS`. `levers`
/// are the points' lever arms on `a`.
#[inline(always)]
fn allowed_drift(manifold: &Manifold, levers: [i64; 2], is_on_level: bool) -> i64 {
    let size = |length: i64| length.abs() >> (Fx::FRACTION_BITS - DRIFT_BITS);
    // The deepest point can slide as far as the end of the face.
    let mut drift = size(manifold.inset.to_bits());
    if manifold.has_two & (drift < MAX_DRIFT) {
        // Past that, the edge behind it takes over for as long as it lasts, and falls away at its slope.
        let [first, second] = both!(|i| manifold.points[i].separation.to_bits());
        drift = drift.max(size(levers[0] - levers[1]) * MAX_PLANE_ERROR / size(first - second).max(MAX_PLANE_ERROR));
    }
    if (manifold.radii > Fx::ZERO) & (drift < MAX_DRIFT) {
        // A circle of radius r falls away from its tangent by x² / 2r. The square of `MAX_DRIFT` fits 16 bits.
        let square = size(manifold.radii.to_bits()) * 2 * MAX_PLANE_ERROR;
        drift += i64::from((square.min(MAX_DRIFT * MAX_DRIFT) as u16).isqrt());
    }
    if is_on_level && manifold.has_two {
        // A body tips over a ledge when its centre of mass passes the last point. Between dynamic bodies that is the
        // normal state of a brick wall, which stands better on contacts that are kept.
        drift = drift.min(size(levers[0])).min(size(levers[1]));
    }
    drift.clamp(MIN_DRIFT, MAX_DRIFT)
}

/// A lever arm in the bits of an `Fx`, as a contact holds it. That on a static shape is zero.
#[inline(always)]
fn scaled_arm(length: i64, proxy: &Proxy) -> i32 {
    // Exponents are from -6 up, so with this many more bits the scaling is always a shift to the right.
    const SPARE_BITS: u32 = 8;
    let bits = (Fx::FRACTION_BITS as i32 + proxy.spin_exponent) as u32;
    let most = i64::from(proxy.class != class::STATIC) << bits;
    round::shift(length.max(-most).min(most) << SPARE_BITS, bits + SPARE_BITS - UNIT_BITS) as i32
}

impl Contact {
    /// The contact for a manifold that was found with `b` moved ahead by `moved`.
    #[inline(always)]
    pub(crate) fn measure(shapes: (u32, u32), a: &Proxy, b: &Proxy, manifold: &Manifold, moved: Vec2) -> Self {
        let (normal, deepest) = (manifold.normal, manifold.deepest());
        let along_axes = |vector: Vec2| (normal.dot(vector).to_bits(), normal.perp().dot(vector).to_bits());
        let offset = b.anchor.plus(moved).minus(a.anchor);
        let between = along_axes(offset);
        let middle = if a.center == a.anchor { (0, 0) } else { along_axes(a.center.minus(a.anchor)) };
        let levers = both!(|i| -middle.1 - manifold.points[i].across.to_bits());
        let (height, separation) = (middle.0 + deepest.height.to_bits(), deepest.separation.to_bits());

        let cut = MAX_DRIFT - allowed_drift(manifold, levers, b.class != class::AWAKE);
        debug_assert!(u8::try_from(cut).is_ok());
        let mut flags = (cut as u32) << DRIFT_CUT_SHIFT
            | if manifold.has_two { TWO_POINTS } else { 0 }
            | if manifold.feature == Feature::FaceB { ON_FACE_OF_B } else { 0 };
        if separation < -SPECULATIVE_DISTANCE.to_bits() / 4 {
            let guarded = if (a.flags | b.flags) & FAST_BODY != 0 { SUNK } else { 0 };
            let (flag, thinner) = if b.class == class::AWAKE {
                (EMBEDDED | guarded, a.min_extent.min(b.min_extent))
            } else {
                (SUNK, a.min_extent)
            };
            flags |= if separation < -thinner.to_bits() / 4 { flag } else { 0 };
        }
        let used = |[first, second]: [i32; 2], unused| [first, select_unpredictable(manifold.has_two, second, unused)];
        Self {
            a: shapes.0,
            b: shapes.1,
            flags,
            normal,
            arms_a: used(both!(|i| scaled_arm(levers[i], a)), 0),
            arms_b: used(both!(|i| scaled_arm(levers[i] + between.1, b)), 0),
            friction_arms: [scaled_arm(height, a), scaled_arm(height + separation - between.0, b)],
            separations: used(both!(|i| to_length(manifold.points[i].separation)), FAR),
            offset: low_bits(offset),
            angles: [a.angle, b.angle],
            impulses: [0; 3],
        }
    }

    /// How far `b` has moved from its reference place, as seen from `a`.
    #[inline(always)]
    pub(super) fn shift_since(&self, a: &Proxy, b: &Proxy) -> [i64; 2] {
        let (x, y) = b.anchor.minus(a.anchor).bits();
        // The difference of the `low_bits`, taken in the upper word. With `i32`s it would go through vector registers.
        both!(|axis| {
            let now = round::shift([x, y][axis], FX_TO_LENGTH) << 32;
            now.wrapping_sub(i64::from(self.offset[axis]) << 32) >> 32
        })
    }

    /// Where the points are on the surface of `b`, from the centre of `a`, neglecting any turn of `b`.
    pub(crate) fn points_on_b(&self, a: &Proxy, b: &Proxy) -> [Vec2; 2] {
        let [x, y] = self.shift_since(a, b);
        [0, usize::from(self.has(TWO_POINTS))].map(|i| {
            let gap =
                if self.has(ON_FACE_OF_B) { self.separations[0].min(self.separations[1]) } else { self.separations[i] };
            let across = self.normal.times(Fx::raw(i64::from(gap) << FX_TO_LENGTH));
            self.lever(a.spin_exponent, [i == 0, i == 1])
                .plus(across)
                .plus(Vec2::raw(x << FX_TO_LENGTH, y << FX_TO_LENGTH))
        })
    }

    /// Each point's separation at the present pose, and ten times the drift that the contact still allows.
    ///
    /// The model is first order in the shift `x` and the turns `θ` since the reference pose:
    /// `separation + normal · x + arm_b θ_b - arm_a θ_a`.
    #[inline(always)]
    pub(crate) fn separations_now(&self, a: &Proxy, b: &Proxy) -> ([i32; 2], i64) {
        let [x, y] = self.shift_since(a, b);
        let turns = both!(|side| ([a, b][side].angle - self.angles[side]).signed());
        // Each turn in radians, times `2^spin_exponent` as the arms are divided by it.
        // Exponents are from -6 to 8, so the product is below 2^60.
        let [rim_a, rim_b] = both!(|side| {
            round::shift((turns[side] * TAU_Q12) << ([a, b][side].spin_exponent + 6), 32 + 12 + 6 - LENGTH_BITS)
        });
        let closing = i64::from(self.normal.x) * x + i64::from(self.normal.y) * y;
        let separations = both!(|i| {
            // A change is at most 80 m, half of it from the rims, so it is right even if a term wraps. Only a forged
            // contact's is more, and the solver clamps what comes of that.
            let swept =
                rim_b.wrapping_mul(self.arms_b[i].into()).wrapping_sub(rim_a.wrapping_mul(self.arms_a[i].into()));
            let change = closing.wrapping_add(swept);
            let change = change.wrapping_add((1 << (UNIT_BITS - 1)) + (change >> 63)) >> UNIT_BITS;
            (i64::from(self.separations[i]) + change).min(FAR.into()) as i32
        });

        // Turns have 32 fraction bits and are at most a half, and radii have 20 and are under 256 m.
        let swing = |side: usize| turns[side].abs() * ([a, b][side].swing_radius.to_bits() >> 12);
        let drift = x.abs() + y.abs() + ((((swing(0) + swing(1)) >> 28) * TAU_Q12) >> 12);
        let is_line_or_level = (b.class == class::STATIC) | (b.min_extent == Fx::ZERO);
        let thinner = a.min_extent.min(select_unpredictable(is_line_or_level, a.min_extent, b.min_extent));
        let allowed = (MAX_DRIFT - i64::from(self.flags >> DRIFT_CUT_SHIFT)) * (10 << (LENGTH_BITS - DRIFT_BITS));
        (separations, allowed.min(thinner.to_bits() >> FX_TO_LENGTH) - drift * 10)
    }

    /// The points' present separations, unless the pair must be measured again.
    #[inline(always)]
    pub(crate) fn separations_if_kept(&self, a: &Proxy, b: &Proxy, active: &ActiveSet<'_>) -> Option<[i32; 2]> {
        if self.has(PASSING | GHOST) {
            return None;
        }
        let (separations, spare_drift) = self.separations_now(a, b);
        let gap = separations[0].min(separations[1]);
        let is_kept = spare_drift > 0
            && (gap <= const { to_length(TOUCHING_GAP) } || self.is_kept_while_open([a, b], active, gap, spare_drift));
        is_kept.then_some(separations)
    }

    /// Whether an open contact will stay well open during the step, or else within the drift that it allows.
    #[inline(always)]
    fn is_kept_while_open(&self, [a, b]: [&Proxy; 2], active: &ActiveSet<'_>, gap: i32, spare_drift: i64) -> bool {
        if gap > const { to_length(SPECULATIVE_DISTANCE) } {
            return false;
        }
        let (sweep_a, sweep_b) = (active.sweep(a.slot), active.sweep(b.slot));
        let (swing, travel) =
            (plus(a.swing(sweep_a.turn), b.swing(sweep_b.turn)), sweep_b.travel.minus(sweep_a.travel));
        let (x, y, swing) = (travel.x.to_bits(), travel.y.to_bits(), swing.to_bits());
        if (x.abs() + y.abs() + swing) * 10 < spare_drift << FX_TO_LENGTH {
            return true;
        }
        (swing - self.normal.dot(travel).to_bits()) * 2 <= i64::from(gap) << FX_TO_LENGTH
    }
}

/// Differences of these are right up to 128 m, and a pair moves at most 40 m in a step.
#[inline(always)]
fn low_bits(offset: Vec2) -> [i32; 2] {
    both!(|axis| round::shift([offset.x, offset.y][axis].to_bits(), FX_TO_LENGTH) as i32)
}

#[cfg(test)]
mod tests {
    use bytemuck::Zeroable;

    use super::*;
    use crate::math::Unit;
    use crate::{Angle, vec2};

    /// At 20 Hz, two 100 m boxes at the top speed and spin close by 40 m, and their rims by another 15 m each.
    #[test]
    fn far_point_of_a_contact_that_was_measured_ahead_stays_far() {
        let turned = Proxy { spin_exponent: 7, angle: Angle::from_radians(fx!(0.28)), ..Proxy::zeroed() };
        let arm = 55 << (UNIT_BITS - 7);
        let (arms_a, arms_b) = ([0, -arm], [0, arm]);
        let contact = Contact { normal: Unit::X, separations: [0, FAR], arms_a, arms_b, ..Contact::zeroed() };
        let (separations, _) = contact.separations_now(&turned, &Proxy { anchor: vec2!(40, 0), ..turned });
        assert_eq!(separations, [to_length(fx!(40)), FAR]);
    }
}
