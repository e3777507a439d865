//! The narrow phase: measures a pair of shapes into a [`Contact`], and tells when that must be done again.
//!
//! A contact stands in for the two shapes with a plane, which goes on where the shapes end or curve away. Three rules keep
//! that plane from pushing a body that the shapes would have let by:
//!
//! - It is measured where the predicted paths first touch, or else where it separates the whole path.
//! - It is kept only while the pair drifts too little to slide off the face or round the corner that it was measured on.
//! - One that is open is measured again before the predicted paths would close it.

use bytemuck::Zeroable;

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
use crate::{Angle, Fx, Vec2, fx};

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
/// 2π x 2^28.
const TAU_Q28: i64 = 1_686_629_713;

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
    [shapes.0, shapes.1].into_iter().for_each(|shape| prefetch(&state.shapes[shape]));
    let (sweep_a, sweep_b) = (active.sweep(a.slot), active.sweep(b.slot));
    let (swing, travel) = (a.swing(sweep_a.turn) + b.swing(sweep_b.turn), sweep_b.travel.minus(sweep_a.travel));
    let mut pair = pair(state, shapes, a, b);
    pair.offset = pair.offset.plus(nudge);
    if swing != Fx::ZERO && turning::matters([a, b], [sweep_a, sweep_b]) {
        return turning::measure(shapes, &pair, [a, b], [sweep_a, sweep_b], nudge);
    }
    let found = closest_approach(&pair, travel, SPECULATIVE_DISTANCE + swing)?;
    // The normal between corners swings round as they pass, so its plane would catch a body that is knocked off its
    // predicted path. It is of use only between slow, round shapes.
    if found.manifold.feature == Feature::Corners && found.clearance > GRAZE + swing {
        let is_fast = travel.x.abs() + travel.y.abs() > SPECULATIVE_DISTANCE;
        if is_fast || found.manifold.radii < found.clearance {
            return None;
        }
    }
    Some(Contact::measure(shapes, a, b, &found.manifold, found.moved.plus(nudge)))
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
fn allowed_drift(manifold: &Manifold, levers: [Fx; 2], is_on_level: bool) -> i64 {
    let size = |length: Fx| length.to_bits().abs() >> (Fx::FRACTION_BITS - DRIFT_BITS);
    // The deepest point can slide as far as the end of the face.
    let mut drift = size(manifold.inset);
    if manifold.has_two && drift < MAX_DRIFT {
        // Past that, the edge behind it takes over for as long as it lasts, and falls away at its slope.
        let [first, second] = manifold.points;
        let (length, rise) = (size(levers[0] - levers[1]), size(first.separation - second.separation));
        drift = drift.max(if rise <= MAX_PLANE_ERROR { length } else { length * MAX_PLANE_ERROR / rise });
    }
    if manifold.radii > Fx::ZERO && drift < MAX_DRIFT {
        // A circle of radius r falls away from its tangent by x² / 2r. The square of `MAX_DRIFT` fits 16 bits.
        drift += i64::from(((size(manifold.radii) * 2 * MAX_PLANE_ERROR).min(MAX_DRIFT * MAX_DRIFT) as u16).isqrt());
    }
    if manifold.has_two && is_on_level {
        // A body tips over a ledge when its centre of mass passes the last point. Between dynamic bodies that is the
        // normal state of a brick wall, which stands better on contacts that are kept.
        drift = drift.min(size(levers[0])).min(size(levers[1]));
    }
    drift.clamp(MIN_DRIFT, MAX_DRIFT)
}

impl Contact {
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
        let mut levers = [Fx::ZERO; 2];
        for (i, point) in manifold.points[..1 + usize::from(manifold.has_two)].iter().enumerate() {
            let lever = -tangent.dot(middle.plus(point.on_a));
            levers[i] = lever;
            (contact.arms_a[i], contact.arms_b[i]) = (arm(lever, a), arm(lever + across, b));
            contact.separations[i] = to_length(point.separation);
        }
        let cut = MAX_DRIFT - allowed_drift(manifold, levers, b.class != class::AWAKE);
        debug_assert!(u8::try_from(cut).is_ok());
        contact.flags |= (cut as u32) << DRIFT_CUT_SHIFT;
        let deepest = manifold.deepest();
        if deepest.separation.to_bits() < -SPECULATIVE_DISTANCE.to_bits() / 4 {
            let guarded = if (a.flags | b.flags) & FAST_BODY != 0 { SUNK } else { 0 };
            let (flag, thinner) = if b.class == class::AWAKE {
                (EMBEDDED | guarded, a.min_extent.min(b.min_extent))
            } else {
                (SUNK, a.min_extent)
            };
            contact.flags |= if deepest.separation.to_bits() < -thinner.to_bits() / 4 { flag } else { 0 };
        }
        let height = normal.dot(middle.plus(deepest.on_a));
        contact.friction_arms = [arm(height, a), arm(height + deepest.separation - normal.dot(between), b)];
        contact
    }

    /// How far `b` has moved from its reference place, as seen from `a`.
    #[inline(always)]
    pub(super) fn shift_since(&self, a: &Proxy, b: &Proxy) -> [i64; 2] {
        let now = low_bits(b.anchor.minus(a.anchor));
        both!(|axis| i64::from(now[axis].wrapping_sub(self.offset[axis])))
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

        let swing =
            |turn: i64, proxy: &Proxy| (turn.abs() * (proxy.swing_radius.to_bits() >> FX_TO_LENGTH)) >> LENGTH_BITS;
        let drift = x.abs() + y.abs() + swing(turn_a, a) + swing(turn_b, b);
        let thinner = if b.class == class::STATIC || b.min_extent == Fx::ZERO {
            a.min_extent
        } else {
            a.min_extent.min(b.min_extent)
        };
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
        let (swing, travel) = (a.swing(sweep_a.turn) + b.swing(sweep_b.turn), sweep_b.travel.minus(sweep_a.travel));
        let length = |value: Fx| value.to_bits() / (1 << FX_TO_LENGTH);
        let (x, y, swing) = (length(travel.x), length(travel.y), length(swing));
        (x.abs() + y.abs() + swing) * 10 < spare_drift || (swing - self.normal.project(x, y)) * 2 <= i64::from(gap)
    }
}

/// Differences of these are right up to 128 m, and a pair moves at most 40 m in a step.
#[inline(always)]
fn low_bits(offset: Vec2) -> [i32; 2] {
    both!(|axis| round::shift([offset.x, offset.y][axis].to_bits(), FX_TO_LENGTH) as i32)
}
