//! Moving one hull in a straight line until it meets another.

use super::{Manifold, Pair};
use crate::{Fx, Vec2};

/// Newton's method needs two or three; only a path that barely grazes a curve takes more.
const MAX_ROUNDS: u32 = 24;

/// Where a cast stopped.
pub(crate) struct Approach {
    /// How far `b` was moved.
    pub(crate) moved: Vec2,
    /// The manifold there.
    pub(crate) manifold: Manifold,
}

/// Moves `b` by up to `travel` until it is within `near` of `a`, and stops short of `gap`, which is less than `near`.
/// If they start that close, it does not move.
///
/// Each manifold's normal is a separating axis, so closing the distance along it never overshoots.
#[inline]
pub(crate) fn approach(pair: &Pair<'_>, travel: Vec2, gap: Fx, near: Fx) -> Option<Approach> {
    let within = near + travel.x.abs() + travel.y.abs();
    let (mut fraction, mut moved) = (Fx::ZERO, Vec2::ZERO);
    for round in 1.. {
        let manifold = Pair { offset: pair.offset.plus(moved), ..*pair }.manifold(within)?;
        let separation = manifold.deepest().separation;
        if separation <= near || round == MAX_ROUNDS {
            return Some(Approach { moved, manifold });
        }
        let closing = -manifold.normal.dot(travel);
        if closing * (Fx::ONE - fraction) < separation - near {
            break;
        }
        fraction = (fraction + (separation - gap) / closing).min(Fx::ONE);
        moved = travel * fraction;
    }
    None
}
