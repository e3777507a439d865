//! Where along a straight path one hull first touches another, or else passes it closest.
//!
//! A manifold's normal is a separating axis: at any point of the path, the distance is at least the separation along it.
//! A speculative contact keeps that separation from going negative. So it lets a path that misses go by only if it is
//! measured where its axis separates the whole path, and the closest approach is always such a place.

use super::{Feature, Manifold, Pair, manhattan};
use crate::{Fx, Vec2, fx};

/// Hulls this close touch, wherever they are heading.
pub(crate) const TOUCHING_GAP: Fx = fx!(0.00025);
/// How closely a first touch is found. At a glancing angle, the normal of a curve is very sensitive to it.
const PRECISION: Fx = fx!(0.00001);
/// A hit takes two or three; only a path that barely grazes a curve takes more.
const MAX_ROUNDS: u32 = 24;

pub(crate) struct ClosestApproach {
    /// How far `b` was moved.
    pub(crate) moved: Vec2,
    /// The least separation along the normal there, over the whole path. Zero or less if the hulls touch.
    pub(crate) clearance: Fx,
}

/// Moves `b` by up to `travel`, to the first touch or to where the normal separates the whole path from `a`. Returns
/// nothing if the hulls stay more than `margin` apart.
///
/// `manifold` is that of the pair as it lies, and is replaced with the one there.
#[inline]
pub(crate) fn closest_approach(
    pair: &Pair<'_>,
    manifold: &mut Manifold,
    travel: Vec2,
    margin: Fx,
) -> Option<ClosestApproach> {
    let (mut fraction, mut moved, mut touching) = (Fx::ZERO, Vec2::ZERO, TOUCHING_GAP);
    // The last fractions at which the hulls were seen to close, and to part.
    let (mut closing_at, mut parting_at) = (Fx::ZERO, None);
    for round in 1.. {
        let separation = manifold.deepest().separation;
        if separation <= touching {
            return Some(ClosestApproach { moved, clearance: Fx::ZERO });
        }
        let closing = -manifold.normal.dot(travel);
        let at_start = if round == 1 { separation } else { separation + closing * fraction };
        let clearance = at_start.min(at_start - closing);
        if clearance > margin {
            break;
        }
        // Half of the gap is left to spare, because the real path is not quite the expected one. The solver also looks
        // a little past the step's end, so a plane that closes quickly must be taken at the very end.
        if clearance * 2 >= separation && separation <= margin && (closing <= separation || fraction == Fx::ONE) {
            return Some(ClosestApproach { moved, clearance });
        }
        if round == MAX_ROUNDS {
            return parting_at.is_none().then_some(ClosestApproach { moved, clearance });
        }
        if closing > Fx::ZERO {
            closing_at = fraction;
        } else {
            parting_at = Some(fraction);
        }
        fraction = match parting_at {
            // Newton's method on a convex distance never steps past a touch, so hulls that part have missed.
            None if Fx::ZERO < closing && closing <= separation => Fx::ONE,
            None => (fraction + separation / closing).min(Fx::ONE),
            Some(parting_at) => {
                // Two corners are closest where the line between them is square to the travel. Otherwise, bisect.
                let distance = separation + manifold.radii;
                let square = fraction + distance * closing / travel.length_squared().max(Fx::EPSILON);
                let is_usable = manifold.feature == Feature::Corners && closing_at < square && square < parting_at;
                if is_usable { square } else { (closing_at + parting_at) / 2 }
            }
        };
        (moved, touching) = (travel * fraction, PRECISION);
        *manifold = Pair { offset: pair.offset.plus(moved), ..*pair }.manifold(margin + manhattan(travel))?;
    }
    None
}
