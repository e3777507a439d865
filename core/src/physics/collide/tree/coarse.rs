//! What the trees know of a shape or a subtree: a box in 32 bits, and a label.

use bytemuck::{Pod, Zeroable};

use crate::Fx;
use crate::geometry::Bounds;

/// Coarse boxes count in 1/512 m, which spans the world in 32 bits.
pub(super) const COARSE_SHIFT: u32 = 23;

/// A box rounded outward, as `[min x, min y, -max x, -max y]`, so that a union is four minima.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct CoarseBounds(pub(super) [i32; 4]);

impl CoarseBounds {
    #[inline(always)]
    pub(crate) fn around(bounds: &Bounds) -> Self {
        let ((x0, y0), (x1, y1)) = (bounds.min.bits(), bounds.max.bits());
        let limit = i64::from(i32::MAX);
        let coarse = |edge: i64| (edge >> COARSE_SHIFT).clamp(-limit, limit) as i32;
        Self([coarse(x0), coarse(y0), coarse(-x1), coarse(-y1)])
    }

    /// As `around`, for the bounds of a shape, which are always within range.
    #[inline(always)]
    pub(crate) fn within_world(bounds: &Bounds) -> Self {
        let ((x0, y0), (x1, y1)) = (bounds.min.bits(), bounds.max.bits());
        let coarse = |edge: i64| {
            debug_assert!(i32::try_from(edge >> COARSE_SHIFT).is_ok(), "shapes lie within 2^22 m of the origin");
            (edge >> COARSE_SHIFT) as i32
        };
        Self([coarse(x0), coarse(y0), coarse(-x1), coarse(-y1)])
    }

    #[inline(always)]
    pub(crate) fn overlaps(self, other: Self) -> bool {
        let [x0, y0, x1, y1] = other.0;
        self.contains(Self([-x1, -y1, -x0, -y0]))
    }

    #[inline(always)]
    pub(crate) fn contains(self, other: Self) -> bool {
        (0..4).fold(true, |all, i| all & (self.0[i] <= other.0[i]))
    }

    #[inline(always)]
    pub(crate) fn union(self, other: Self) -> Self {
        Self(core::array::from_fn(|i| self.0[i].min(other.0[i])))
    }

    /// A length in the unit of `half_perimeter`.
    #[inline(always)]
    pub(crate) fn length(length: Fx) -> i64 {
        length.to_bits() >> COARSE_SHIFT
    }

    /// Width plus height: the cost of a box in the surface area heuristic.
    #[inline(always)]
    pub(crate) fn half_perimeter(self) -> i64 {
        -self.0.iter().map(|&edge| i64::from(edge)).sum::<i64>()
    }
}

/// What sort of shape a leaf is, and for a branch the union of its leaves', so that a search can pass over subtrees.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Label {
    /// See `neighbours::kind`.
    pub(crate) kinds: u8,
    pub(crate) layers: u32,
    /// The body that all its shapes are on, or `SEVERAL_BODIES`. Without it, each shape of a body made of thousands would
    /// find its siblings on every step.
    pub(super) body: u32,
}

pub(super) const SEVERAL_BODIES: u32 = u32::MAX;

impl Label {
    #[inline(always)]
    pub(crate) fn new(kinds: u8, layers: u32, body: u32) -> Self {
        Self { kinds, layers, body }
    }

    /// Whether it shares a kind and a layer with one shape's label, and has some shape on another body.
    #[inline(always)]
    pub(crate) fn meets(self, other: Self) -> bool {
        (self.kinds & other.kinds != 0) & (self.layers & other.layers != 0) & (self.body != other.body)
    }

    #[inline(always)]
    pub(crate) fn with(self, kinds: u8) -> Self {
        Self { kinds: self.kinds | kinds, ..self }
    }

    #[inline(always)]
    pub(crate) fn without(self, kinds: u8) -> Self {
        Self { kinds: self.kinds & !kinds, ..self }
    }

    #[inline(always)]
    pub(super) fn union(self, other: Self) -> Self {
        Self {
            kinds: self.kinds | other.kinds,
            layers: self.layers | other.layers,
            body: if self.body == other.body { self.body } else { SEVERAL_BODIES },
        }
    }
}
