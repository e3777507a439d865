//! What a hull's faces alone tell of a disc that moves in a straight line. It spares most discs the full cast.

use super::{Hull, MAX_POLYGON_POINTS};
use crate::math::Unit;
use crate::{Fx, Vec2};

#[derive(Clone, Copy)]
pub(crate) enum QuickCast {
    Misses,
    /// It touches the hull from the start.
    Touches,
    /// It starts clear, and first meets the face with this normal.
    Meets {
        fraction: Fx,
        normal: Unit,
    },
    /// It comes near a corner.
    Unsure,
}

impl Hull {
    /// The disc goes from `start` to `end()`, both in the hull's frame and measured from `center`.
    #[inline(always)]
    pub(crate) fn quick_cast(&self, radius: Fx, start: Vec2, end: impl FnOnce() -> Vec2) -> QuickCast {
        let (len, radii) = (self.len(), self.radius + radius);
        if len < 2 {
            return QuickCast::Unsure;
        }
        let height = |face: usize, point: Vec2| self.normals[face].dot(point.minus(self.points[face]));
        let is_over = |face: usize, point: Vec2| {
            let along = self.normals[face].perp();
            along.dot(point.minus(self.points[face])) >= Fx::ZERO
                && along.dot(point.minus(self.points[(face + 1) % len])) <= Fx::ZERO
        };
        let (mut heights, mut highest) = ([Fx::ZERO; MAX_POLYGON_POINTS], Fx::MIN);
        for (face, slot) in heights.iter_mut().enumerate().take(len) {
            *slot = height(face, start);
            highest = highest.max(*slot);
        }
        if highest <= radii {
            let touches = (len > 2 && highest < Fx::ZERO)
                || (0..len).any(|face| heights[face] == highest && is_over(face, start));
            return if touches { QuickCast::Touches } else { QuickCast::Unsure };
        }
        // It is clear until it has crossed every face that it starts beyond.
        let (end, mut last) = (end(), (Fx::MIN, 0));
        for face in (0..len).filter(|&face| heights[face] > radii) {
            let (before, after) = (heights[face], height(face, end));
            if after > radii {
                return QuickCast::Misses;
            }
            last = last.max(((before - radii) / (before - after), face));
        }
        let (fraction, face) = last;
        if is_over(face, start.lerp(end, fraction)) {
            QuickCast::Meets { fraction, normal: self.normals[face] }
        } else {
            QuickCast::Unsure
        }
    }
}
