//! Speculative contacts between shapes that turn.
//!
//! A contact is a linear model of a gap. Measured where the shapes lie now, it would have a spinning bat strike with the
//! wrong normal, strike what it will miss, and miss what comes round from behind. So it is measured in the poses at the time
//! of impact, and those are its reference pose. The model then closes at that time, with that normal and those lever arms.

use super::active::Sweep;
use super::proxy::Proxy;
use crate::geometry::{Manifold, Pair, SweptPair};
use crate::physics::model::contact::{Contact, SPECULATIVE_DISTANCE};
use crate::{Angle, Fx, Vec2, fx};

/// Shapes that will pass each other by more than this do not meet.
const GRAZE: Fx = fx!(0.001);
/// A contact holds its reference angles modulo a whole turn, so they cannot lie half a turn ahead. An impact beyond this
/// many radians comes early within its step.
const MAX_TURN_AHEAD: Fx = fx!(3);

/// Whether a pair turns too far in this step to be measured along a straight line.
///
/// Over a turn `θ`, a corner leaves its tangent by `swing θ / 2`, and a face tilts into the other's path by `travel θ`.
/// `swing` is the sum of both shapes', and `travel` is that of `b` as seen from `a`.
#[inline(always)]
pub(super) fn matters([a, b]: [&Proxy; 2], [sweep_a, sweep_b]: [&Sweep; 2], swing: Fx, travel: Vec2) -> bool {
    let turn = a.effective_turn(sweep_a).to_bits().abs().max(b.effective_turn(sweep_b).to_bits().abs());
    // The factors lose 10 of their 32 fraction bits, so that only an error of kilometres saturates.
    let length = swing.to_bits() + (travel.x.to_bits().abs() + travel.y.to_bits().abs()) * 2;
    let error = (length >> 10).saturating_mul(turn >> 10) >> 12;
    (swing > SPECULATIVE_DISTANCE) | (swing != Fx::ZERO) & (error > GRAZE.to_bits())
}

/// The contact of a pair at its time of impact, if its sweeps bring it together. `start` has `b` moved by `nudge`, and
/// `manifold` is its own.
#[inline(never)]
pub(super) fn measure(
    shapes: (u32, u32),
    start: &Pair<'_>,
    manifold: &Manifold,
    sides: [&Proxy; 2],
    sweeps: [&Sweep; 2],
    nudge: Vec2,
) -> Option<Contact> {
    if manifold.deepest().separation <= GRAZE {
        return Some(Contact::measure(shapes, sides[0], sides[1], manifold, nudge));
    }
    let motions = [0, 1].map(|side| sides[side].movement(sweeps[side]));
    let hit = SweptPair { start: *start, motions }.time_of_impact(Fx::ZERO, GRAZE)?;
    let [a, b] = [0, 1].map(|side| {
        let turn = (motions[side].turn * hit.fraction).clamp(-MAX_TURN_AHEAD, MAX_TURN_AHEAD);
        let angle = sides[side].angle + Angle::from_radians(turn);
        Proxy { angle, ..sides[side].advanced(sweeps[side], hit.fraction) }
    });
    Some(Contact::measure(shapes, &a, &b, &hit.manifold, nudge))
}
