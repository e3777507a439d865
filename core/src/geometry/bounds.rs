//! Exact axis-aligned boxes.

use bytemuck::{Pod, Zeroable};

use crate::{Fx, Vec2};

/// A box within the world's limits, so that sums cannot overflow.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Bounds {
    pub(crate) min: Vec2,
    pub(crate) max: Vec2,
}

impl Bounds {
    #[inline(always)]
    pub(crate) fn around(center: Vec2, half: Vec2) -> Self {
        Self { min: center.minus(half), max: center.plus(half) }
    }

    pub(crate) fn point(point: Vec2) -> Self {
        Self { min: point, max: point }
    }

    #[inline(always)]
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        (self.min.x <= other.max.x)
            & (other.min.x <= self.max.x)
            & (self.min.y <= other.max.y)
            & (other.min.y <= self.max.y)
    }

    /// As `overlaps`, for two boxes within the world, and in a form that compiles without branches.
    #[inline(always)]
    pub(crate) fn meets(&self, other: &Self) -> bool {
        let ((x0, y0), (x1, y1)) = (other.max.minus(self.min).bits(), self.max.minus(other.min).bits());
        x0 | y0 | x1 | y1 >= 0
    }

    #[inline(always)]
    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            min: Vec2::new(self.min.x.min(other.min.x), self.min.y.min(other.min.y)),
            max: Vec2::new(self.max.x.max(other.max.x), self.max.y.max(other.max.y)),
        }
    }

    #[inline(always)]
    pub(crate) fn grown(self, margin: Fx) -> Self {
        let margin = Vec2::new(margin, margin);
        Self { min: self.min.minus(margin), max: self.max.plus(margin) }
    }

    /// The box moved `by` a vector that is within the world's limits.
    #[inline(always)]
    pub(crate) fn offset(self, by: Vec2) -> Self {
        Self { min: self.min.plus(by), max: self.max.plus(by) }
    }

    /// As `offset`, to a place that may be anywhere. It saturates.
    #[inline(always)]
    pub(crate) fn moved(self, by: Vec2) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    /// All that the box covers while it moves by `travel`.
    #[inline(always)]
    pub(crate) fn swept(self, travel: Vec2) -> Self {
        let back = Vec2::new(travel.x.min(Fx::ZERO), travel.y.min(Fx::ZERO));
        Self { min: self.min.plus(back), max: self.max.plus(travel.minus(back)) }
    }

    /// The longer side.
    pub(crate) fn size(self) -> Fx {
        let size = self.max - self.min;
        size.x.max(size.y)
    }
}
