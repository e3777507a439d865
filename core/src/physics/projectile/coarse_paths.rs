//! Each projectile's coarse path: a straight line that stays near its trajectory for a window of steps, so that a scan can
//! place it on the grid with one multiplication and one addition for each axis.
//!
//! Coordinates are `u32` cells with 24 fraction bits, and wrap every 256 cells on purpose, as in a spatial hash. There are
//! three grids of different scale, so that large and fast projectiles get a wide border without giving one to the rest.

use bytemuck::{Pod, Zeroable};

use crate::geometry::Bounds;
use crate::math::both;
use crate::physics::model::limits::MAX_POSITION;
use crate::physics::model::projectile::definition::ProjectileRecord;
use crate::{Fx, Vec2, fx};

pub(super) const GRIDS: usize = 3;
/// Cells along a grid's side.
pub(super) const SIDE: usize = 1 << (u32::BITS - CELL_BITS);
/// The fraction bits of a coordinate in cells.
pub(super) const CELL_BITS: u32 = 24;
const REACH_BITS: u32 = 8;
/// By grid, the shift from an `Fx` to a coordinate: cells are 0.5, 2 and 8 m wide.
pub(super) const SHIFTS: [u32; GRIDS] = [7, 9, 11];
/// By grid, the furthest along either axis that a projectile reaches from its path during a step.
pub(super) const BORDERS: [Fx; GRIDS] = [fx!(0.375), fx!(1.5), fx!(6)];
/// Covers the rounding of a path over its window, which is under 1 mm.
const SLACK: Fx = fx!(0.005);
/// How many steps a window reaches back and ahead.
const STRAIGHT_STEPS: u32 = 1024;
const CURVED_STEPS: u32 = 8;
/// Further than a projectile that has a path flies within its window.
const WINDOW_RANGE: Fx = fx!(16_000);
/// Projectiles scanned together: one word of a `BitSet`.
pub(super) const BLOCK: usize = u64::BITS as usize;

/// The paths of a block, field by field so that a scan can use vector instructions.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct CoarsePaths {
    /// By axis: where the line is in the middle of step zero, and how far it goes in a step.
    starts: [[u32; BLOCK]; 2],
    per_step: [[u32; BLOCK]; 2],
    /// The window's first step and its length, which is zero when there is no path. It ends before the step in which
    /// the projectile may expire, but the line is still good for that one.
    firsts: [u32; BLOCK],
    steps: [u16; BLOCK],
    /// The furthest that the projectile reaches from it along either axis, in cells with `REACH_BITS`, rounded up.
    reaches: [u16; BLOCK],
    grids: [u8; BLOCK],
}

/// A cell's number, counted over all grids.
#[inline(always)]
pub(super) fn cell(grid: usize, row: usize, column: usize) -> usize {
    (grid * SIDE + row) * SIDE + column
}

#[inline(always)]
fn coordinates(vector: Vec2, grid: usize) -> [u32; 2] {
    both!(|axis| ([vector.x, vector.y][axis].to_bits() >> SHIFTS[grid]) as u32)
}

impl CoarsePaths {
    #[inline(always)]
    pub(super) fn clear(&mut self, lane: usize) {
        self.steps[lane] = 0;
    }

    #[inline(always)]
    pub(super) fn holds(&self, lane: usize, step: u64) -> bool {
        (step as u32).wrapping_sub(self.firsts[lane]) < u32::from(self.steps[lane])
    }

    /// Gives a projectile a line that is good for `step`, unless it is too fast or large. Says whether it has one.
    pub(super) fn renew(&mut self, lane: usize, record: &ProjectileRecord, step: u64) -> bool {
        let (trajectory, left) = (&record.trajectory, record.lifetime.saturating_sub(record.age(step) + 1));
        if left == 0 {
            return self.holds(lane, step.wrapping_sub(1));
        }
        let tick = trajectory.seconds(trajectory.start.wrapping_add(1));
        let middle = trajectory.seconds(step) + tick * Fx::HALF;
        let (position, velocity) = (trajectory.position(middle), trajectory.velocity_at(middle));
        let travel = velocity * tick;
        let mut reach = record.radius + record.length + travel.x.abs().max(travel.y.abs()) * Fx::HALF + SLACK;
        let mut window = STRAIGHT_STEPS;
        if !trajectory.is_straight() {
            // It leaves its tangent by at most `a t² / 2`, where `a` bounds the whole acceleration.
            let size = |vector: Vec2| vector.x.abs() + vector.y.abs();
            let (seconds, gain) = (tick * (CURVED_STEPS as i32 + 1), size(trajectory.acceleration));
            let most = gain + trajectory.turn_rate.abs() * (size(velocity) + gain * seconds);
            (reach, window) = (reach + most * seconds * seconds * Fx::HALF, CURVED_STEPS);
        }
        let is_far_from_edge = position.x.abs().max(position.y.abs()) < MAX_POSITION - WINDOW_RANGE;
        let Some(grid) = BORDERS.iter().position(|&border| reach <= border).filter(|_| is_far_from_edge) else {
            return false;
        };
        let (position, per_step) = (coordinates(position, grid), coordinates(travel, grid));
        for axis in 0..2 {
            self.starts[axis][lane] = position[axis].wrapping_sub(per_step[axis].wrapping_mul(step as u32));
            self.per_step[axis][lane] = per_step[axis];
        }
        self.firsts[lane] = (step as u32).wrapping_sub(window);
        // A window is at most 2,048 steps, and a border is three quarters of a cell.
        debug_assert!(u16::try_from(2 * window).is_ok() && reach.to_bits() >> (SHIFTS[grid] + CELL_BITS) == 0);
        self.steps[lane] = (window + window.min(left)) as u16;
        self.reaches[lane] = (reach.to_bits() >> (SHIFTS[grid] + CELL_BITS - REACH_BITS)) as u16 + 1;
        self.grids[lane] = grid as u8;
        true
    }

    /// Where it is in the middle of `step`.
    #[inline(always)]
    fn locate(&self, lane: usize, step: u64) -> [u32; 2] {
        both!(|axis| self.starts[axis][lane].wrapping_add(self.per_step[axis][lane].wrapping_mul(step as u32)))
    }

    #[inline(always)]
    pub(super) fn cell(&self, lane: usize, step: u64) -> u32 {
        let [column, row] = self.locate(lane, step).map(|part| (part >> CELL_BITS) as usize);
        cell(self.grids[lane].into(), row, column) as u32
    }

    /// Whether the projectile may reach `bounds`, or one of its repeats, in a step for which its line is good.
    #[inline(always)]
    pub(super) fn reaches(&self, lane: usize, step: u64, Bounds { min, max }: Bounds) -> bool {
        let (grid, reach) = (usize::from(self.grids[lane]), u32::from(self.reaches[lane]) << (CELL_BITS - REACH_BITS));
        let (at, low, size) =
            (self.locate(lane, step), coordinates(min, grid), <[i64; 2]>::from(max.minus(min).bits()));
        let [x, y] = both!(|axis| {
            let beyond = at[axis].wrapping_sub(low[axis]).wrapping_add(reach);
            i64::from(beyond) <= (size[axis] >> SHIFTS[grid]) + 2 * i64::from(reach)
        });
        x & y
    }
}
