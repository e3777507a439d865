//! Speculative contacts between shapes that turn.
//!
//! A contact is a linear model of a gap. Measured where the shapes lie now, it would have a spinning bat strike with the
//! wrong normal, strike what it will miss, and miss what comes round from behind. So it is measured in the poses at the time
//! of impact, and those are its reference pose. The model then closes at that time, with that normal and those lever arms.

use super::active::Sweep;
use super::proxy::Proxy;
use crate::geometry::{Pair, SweptPair, manhattan};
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
#[inline(always)]
pub(super) fn matters([a, b]: [&Proxy; 2], [sweep_a, sweep_b]: [&Sweep; 2]) -> bool {
    let swing = a.swing(sweep_a.turn) + b.swing(sweep_b.turn);
    let turn = a.effective_turn(sweep_a).abs().max(b.effective_turn(sweep_b).abs());
    swing > SPECULATIVE_DISTANCE || (swing + manhattan(sweep_b.travel.minus(sweep_a.travel)) * 2) * turn > GRAZE
}

/// The contact of a pair at its time of impact, if its sweeps bring it together. `start` has `b` moved by `nudge`.
#[inline(never)]
pub(super) fn measure(
    shapes: (u32, u32),
    start: &Pair<'_>,
    sides: [&Proxy; 2],
    sweeps: [&Sweep; 2],
    nudge: Vec2,
) -> Option<Contact> {
    let motions = [0, 1].map(|side| sides[side].movement(sweeps[side]));
    let hit = SweptPair { start: *start, motions }.time_of_impact(Fx::ZERO, GRAZE)?;
    if hit.fraction == Fx::ZERO {
        return Some(Contact::measure(shapes, sides[0], sides[1], &hit.manifold, nudge));
    }
    let [a, b] = [0, 1].map(|side| {
        let turn = (motions[side].turn * hit.fraction).clamp(-MAX_TURN_AHEAD, MAX_TURN_AHEAD);
        let angle = sides[side].angle + Angle::from_radians(turn);
        Proxy { angle, ..sides[side].advanced(sweeps[side], hit.fraction) }
    });
    Some(Contact::measure(shapes, &a, &b, &hit.manifold, nudge))
}
