//! How far a box is along a path or from a point, in 32-bit lanes. Every rounding makes a box larger or nearer.

use super::DynamicTrees;
use super::coarse::COARSE_SHIFT;
use crate::geometry::Bounds;
use crate::math::lanes::{Column, Lanes};
use crate::math::{both, round};
use crate::{Fx, Vec2};

/// A measure by which a walk goes nearest first. Its *keys* are lower bounds in a unit of its own, from 0 to 2^30.
pub(crate) trait Probe {
    /// The keys at which it enters and leaves boxes. A box that it leaves before it enters is missed.
    fn span<L: Lanes>(&self, edges: &[Column; 4], lane: usize) -> (L, L);
    /// At least the key of any box that holds something within `limit`, which is not negative.
    fn key(&self, limit: Fx) -> i32;
}

/// Probes count in 1/256 m or more. A body's position and a shape's offset are each within 1,000 km, so every edge is
/// within 0.6 × 2^30, and a place held to ±2^30 can be taken from one without overflow.
const MIN_SHIFT: u32 = 1;
const MAX_PLACE: i64 = 1 << 30;

/// The key at the end of a path is 2^29.
const PATH_BITS: u32 = 29;
/// A path spans at most 2^19 units, so that its reciprocal has ten bits or more.
const TRAVEL_BITS: u32 = 19;

/// The slab test of a moving box. Its measure is the fraction of the path.
pub(crate) struct PathProbe {
    slabs: [Slab; 2],
    /// From coarse units to its own.
    shift: u32,
    /// How many times the path was halved, to end soon after the last shape.
    halvings: u32,
}

/// One axis of a path, reflected so that the path goes up it.
struct Slab {
    /// Which of a node's columns holds the edges that it meets first. The one opposite holds those that it meets last.
    near: usize,
    /// The mover's upper edge, and its lower one negated, at the start.
    front: i32,
    back: i32,
    /// Twice the travel, and the travel: what the distances to those edges are held to, so that no product passes 2^30.
    spans: [i32; 2],
    /// Keys for each unit, rounded down and up.
    rates: [i32; 2],
}

impl PathProbe {
    /// For the box `own`, which moves from `origin` by `travel`. Both may have any value.
    #[inline]
    pub(crate) fn new(trees: &DynamicTrees<'_>, own: &Bounds, origin: Vec2, travel: Vec2) -> Self {
        let coarse = |vector: Vec2| [vector.x.to_bits() >> COARSE_SHIFT, vector.y.to_bits() >> COARSE_SHIFT];
        let (origin, min, max, signed) = (coarse(origin), coarse(own.min), coarse(own.max), coarse(travel));
        let (low, high) = (both!(|axis| origin[axis] + min[axis]), both!(|axis| origin[axis] + max[axis] + 2));
        let travel = both!(|axis| signed[axis] ^ signed[axis] >> 63);
        let (mut bits, mut halvings) = (round::bit_length(travel[0] | travel[1]) as u32, 0);
        if bits > TRAVEL_BITS + MIN_SHIFT
            && let Some(extent) = trees.extent()
        {
            let furthest =
                both!(|axis| (high[axis] - i64::from(extent.0[axis])).max(-i64::from(extent.0[axis + 2]) - low[axis]));
            halvings = bits.saturating_sub(round::bit_length(furthest[0].max(furthest[1])) as u32 + 1);
            bits -= halvings;
        }
        let shift = bits.saturating_sub(TRAVEL_BITS).max(MIN_SHIFT);
        let slabs = both!(|axis| {
            let is_reflected = signed[axis] < 0;
            let (front, back) = if is_reflected { (-low[axis], high[axis]) } else { (high[axis], -low[axis]) };
            // Rounding up takes one unit. A second allows for the rounding of the travel, and a third for that of a hit.
            let place = |edge: i64| ((edge >> shift) + 3).clamp(-MAX_PLACE, MAX_PLACE) as i32;
            let travel = (travel[axis] >> halvings >> shift) as i32 + 1;
            let (near, rate) = (axis + 2 * usize::from(is_reflected), (1 << PATH_BITS) / travel);
            Slab { near, front: place(front), back: place(back), spans: [2 * travel, travel], rates: [rate, rate + 1] }
        });
        Self { slabs, shift, halvings }
    }
}

impl Slab {
    #[inline(always)]
    fn span<L: Lanes>(&self, edges: &[Column; 4], lane: usize, shift: u32) -> (L, L) {
        let near = L::load(&edges[self.near % 4], lane).shift_right(shift).sub(L::splat(self.front));
        let far = L::splat(self.back).sub(L::load(&edges[(self.near % 4) ^ 2], lane).shift_right(shift));
        // A box beyond either end still misses.
        let near = near.max(L::splat(0)).min(L::splat(self.spans[0]));
        let far = far.max(L::splat(-1)).min(L::splat(self.spans[1]));
        (near.mul_low(L::splat(self.rates[0])), far.mul_low(L::splat(self.rates[1])))
    }
}

impl Probe for PathProbe {
    #[inline(always)]
    fn span<L: Lanes>(&self, edges: &[Column; 4], lane: usize) -> (L, L) {
        let [x, y] = both!(|axis| self.slabs[axis].span::<L>(edges, lane, self.shift % u32::BITS));
        (x.0.max(y.0), x.1.min(y.1))
    }

    #[inline(always)]
    fn key(&self, fraction: Fx) -> i32 {
        let (whole, fraction) = (Fx::ONE.to_bits(), fraction.min(Fx::ONE).to_bits() + 1);
        let fraction = if fraction > whole >> self.halvings { whole } else { fraction << self.halvings };
        (fraction >> (Fx::FRACTION_BITS - PATH_BITS)) as i32 + 1
    }
}

/// The distance from a point, by a polygon of 24 sides in place of the circle. It needs no squares, and is within 2% up
/// to 65 km. Further off, it falls back toward the larger of the two gaps.
pub(crate) struct PointProbe([i32; 4]);

/// The normals of that polygon's sides from 15° to 45°, in 64ths, each shorter than one.
const NORMALS: [(i32, i32); 3] = [(62, 15), (55, 32), (45, 45)];
/// The bits of a key below 1/256 m, which leave room for the number of a lane.
const KEY_BITS: u32 = 3;
/// 524 km. All that is further has the same key.
const MAX_GAP: i32 = 1 << (30 - KEY_BITS);

impl PointProbe {
    #[inline]
    pub(crate) fn new(point: Vec2) -> Self {
        let (x, y) = point.bits();
        Self([x, y, -x, -y].map(|part| ((part >> (COARSE_SHIFT + MIN_SHIFT)) + 1).clamp(-MAX_PLACE, MAX_PLACE) as i32))
    }
}

impl Probe for PointProbe {
    #[inline(always)]
    fn span<L: Lanes>(&self, edges: &[Column; 4], lane: usize) -> (L, L) {
        let [x, y] = both!(|axis| {
            let [low, high] = both!(|side| {
                L::load(&edges[axis + 2 * side], lane).shift_right(MIN_SHIFT).sub(L::splat(self.0[axis + 2 * side]))
            });
            low.max(high).max(L::splat(0))
        });
        let mut key = x.max(y).min(L::splat(MAX_GAP)).shift_left(KEY_BITS);
        // Held to 65 km, so that the sums fit.
        let (long, short) = (x.max(y).min(L::splat(1 << 24)), x.min(y).min(L::splat(1 << 24)));
        for (cos, sin) in NORMALS {
            key = key.max(long.mul_low(L::splat(cos)).add(short.mul_low(L::splat(sin))).shift_right(6 - KEY_BITS));
        }
        (key, key)
    }

    #[inline(always)]
    fn key(&self, distance: Fx) -> i32 {
        ((distance.to_bits() >> (COARSE_SHIFT + MIN_SHIFT - KEY_BITS)) + 1).min(i64::from(MAX_GAP) << KEY_BITS) as i32
    }
}
