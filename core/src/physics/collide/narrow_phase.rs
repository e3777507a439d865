//! The narrow phase: measures a pair of shapes into a [`Contact`], and tells when that must be done again.

use bytemuck::Zeroable;

use super::active::ActiveSet;
use super::proxy::{FAST_BODY, Proxy, class};
use super::turning;
use crate::geometry::{Feature, Manifold, Pair, approach};
use crate::math::lanes::prefetch;
use crate::math::{UNIT_BITS, both, round};
use crate::physics::model::contact::{
    Contact, EMBEDDED, FAR, FX_TO_LENGTH, GHOST, LENGTH_BITS, ON_FACE_OF_B, PASSING, SPECULATIVE_DISTANCE, SUNK,
    TWO_POINTS, to_length,
};
use crate::physics::model::state::State;
use crate::{Angle, Fx, Vec2, fx};

/// Corners that will pass each other by more than this do not meet.
const GRAZE: Fx = fx!(0.002);
/// A contact is measured again once the pair has drifted this far, or a tenth of the thinner shape's half width.
const MAX_DRIFT: Fx = fx!(0.05);
/// 2π x 2^28.
const TAU_Q28: i64 = 1_686_629_713;

/// A new contact, if the shapes are within the margin or their present motion brings them there during the step.
///
/// One that lies ahead is measured where the shapes will meet, so a fast shape is not deflected by what it would miss.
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
    let mut found = approach(&pair, travel, Fx::ZERO, SPECULATIVE_DISTANCE + swing)?;
    // The normal between corners swings round as they pass, so at speed it must be taken from closer than the margin.
    let is_fast = travel.x.abs() + travel.y.abs() > SPECULATIVE_DISTANCE;
    if is_fast && found.manifold.feature == Feature::Corners && found.manifold.deepest().separation > GRAZE + swing {
        found = approach(&pair, travel, Fx::ZERO, GRAZE + swing)?;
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
        for (i, point) in manifold.points[..1 + usize::from(manifold.has_two)].iter().enumerate() {
            let lever = -tangent.dot(middle.plus(point.on_a));
            (contact.arms_a[i], contact.arms_b[i]) = (arm(lever, a), arm(lever + across, b));
            contact.separations[i] = to_length(point.separation);
        }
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
            let across = self.normal.times(Fx::raw(i64::from(gap) << FX_TO_LENGTH));
            self.lever(a.spin_exponent, [i == 0, i == 1])
                .plus(across)
                .plus(Vec2::raw(x << FX_TO_LENGTH, y << FX_TO_LENGTH))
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

        let swing =
            |turn: i64, proxy: &Proxy| (turn.abs() * (proxy.swing_radius.to_bits() >> FX_TO_LENGTH)) >> LENGTH_BITS;
        let drift = x.abs() + y.abs() + swing(turn_a, a) + swing(turn_b, b);
        let thinner = if b.class == class::STATIC || b.min_extent == Fx::ZERO {
            a.min_extent
        } else {
            a.min_extent.min(b.min_extent)
        };
        (separations, drift * 10 < thinner.min(MAX_DRIFT * 10).to_bits() >> FX_TO_LENGTH)
    }

    /// The points' present separations, unless the pair must be measured again.
    #[inline(always)]
    pub(crate) fn still_good(&self, a: &Proxy, b: &Proxy) -> Option<[i32; 2]> {
        if self.has(PASSING | GHOST) {
            return None;
        }
        let (separations, is_near) = self.separations_now(a, b);
        (is_near && separations[0].min(separations[1]) <= const { to_length(SPECULATIVE_DISTANCE) })
            .then_some(separations)
    }
}

/// Differences of these are right up to 128 m, and a pair moves at most 40 m in a step.
#[inline(always)]
fn low_bits(offset: Vec2) -> [i32; 2] {
    both!(|axis| round::shift([offset.x, offset.y][axis].to_bits(), FX_TO_LENGTH) as i32)
}
