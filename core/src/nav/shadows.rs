//! What can be seen from one cell.
//!
//! An open cell in range is seen if the line between the two cells' centres touches no wall, not even at a corner. So
//! sight is symmetric, and does not slip between two walls that meet diagonally. A wall in range is seen if any of the
//! eight cells round it is open and seen. The cells that the viewer itself fills count as open.
//!
//! The shadow of a wall depends only on its offset from the viewer, so shadows are looked up as rows of bits.

use alloc::vec::Vec;

use super::area::{Area, Spot};
use crate::Grid;

/// The furthest that anything sees, in cells. One side of a row then fits a `u64`.
pub(crate) const MAX_RANGE: i32 = 63;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Viewer {
    pub(crate) eye: Spot,
    /// In cells: how far it sees, and how far round its eye the walls are its own, as for a building.
    pub(crate) range: i32,
    pub(crate) own: i32,
    pub(crate) team: u8,
}

#[derive(Default)]
pub(super) struct Shadows {
    /// One more than the range that the table covers.
    side: usize,
    /// For a wall at (x, y) in the first quadrant, and then by row, the columns that it hides.
    table: Vec<u64>,
    /// Scratch: the walls in range, and what is hidden in each quadrant, by row.
    walls: Vec<u128>,
    hidden: [Vec<u64>; 4],
}

impl Shadows {
    fn cover(&mut self, range: usize) {
        if range < self.side {
            return;
        }
        self.side = (range + 1).next_power_of_two();
        let quadrant = Area { low: (0, 0), high: (self.side as i32 - 1, self.side as i32 - 1) };
        let last = quadrant.high.0;
        self.table.clear();
        for (wall_x, wall_y) in quadrant.spots() {
            self.table.extend((0..=last).map(|y| {
                // The line to (x, y) meets the wall's square if the square's corners are not all on one side of it.
                let hides = |&x: &i32| y >= wall_y && 2 * (wall_x * y - wall_y * x).abs() <= x + y;
                (wall_x..=last).filter(hides).fold(0, |row, x| row | 1 << x)
            }));
        }
    }

    /// Fills `rows` with what a viewer sees, from `range` rows below it upward. Bit [`MAX_RANGE`] is its column.
    pub(super) fn cast(&mut self, grid: &Grid<'_>, viewer: Viewer, rows: &mut Vec<u128>) {
        let Viewer { eye, range, own, .. } = viewer;
        let own_cells = ((1_u128 << (2 * own + 1)) - 1) << (MAX_RANGE - own);
        let (whole, reach) = (Area::of(grid), range as usize);
        let window = Area::around(eye, range).within(whole);
        let first_bit = window.low.0 - eye.0 + MAX_RANGE;
        rows.clear();
        self.walls.clear();
        for dy in -range..=range {
            let (mut disc, mut walls) = (0, 0);
            if window.contains((eye.0, eye.1 + dy)) {
                let half = (range * range - dy * dy).isqrt();
                disc =
                    ((1_u128 << (2 * half + 1)) - 1) << (MAX_RANGE - half) & ((1 << window.width()) - 1) << first_bit;
                let costs = &grid.costs()[whole.index((window.low.0, eye.1 + dy))..][..window.width()];
                if costs.iter().fold(u8::MAX, |least, &cost| least.min(cost)) == 0 {
                    walls = costs.iter().rev().fold(0, |bits, &cost| bits << 1 | u128::from(cost == 0)) << first_bit;
                }
            }
            rows.push(disc);
            self.walls.push(walls & disc & if dy.abs() <= own { !own_cells } else { u128::MAX });
        }
        if self.walls.iter().all(|&walls| walls == 0) {
            return;
        }
        self.shade(reach);
        for (row, dy) in rows.iter_mut().zip(-range..) {
            let [left, right] =
                [0, 1].map(|side| self.hidden[2 * usize::from(dy >= 0) + side][dy.unsigned_abs() as usize]);
            *row &= !(u128::from(left.reverse_bits()) | u128::from(right) << MAX_RANGE);
        }
        // Each wall has hidden itself, so only open cells are left.
        let mut below = 0;
        for row in 0..rows.len() {
            let around = below | rows[row] | rows.get(row + 1).unwrap_or(&0);
            below = rows[row];
            rows[row] |= (around << 1 | around | around >> 1) & self.walls[row];
        }
    }

    /// Works out `hidden` from `walls`. A wall on an axis is in both quadrants beside it.
    fn shade(&mut self, reach: usize) {
        self.cover(reach);
        for hidden in &mut self.hidden {
            hidden.clear();
            hidden.resize(reach + 1, 0);
        }
        for (quadrant, hidden) in self.hidden.iter_mut().enumerate() {
            for y in 0..=reach {
                let walls = self.walls[if quadrant >= 2 { reach + y } else { reach - y }];
                let mut walls =
                    if quadrant % 2 == 1 { (walls >> MAX_RANGE) as u64 } else { (walls as u64).reverse_bits() };
                while walls != 0 {
                    let shadow = &self.table[(y * self.side + walls.trailing_zeros() as usize) * self.side..];
                    hidden[y..].iter_mut().zip(&shadow[y..]).for_each(|(hidden, shadow)| *hidden |= shadow);
                    walls &= walls - 1;
                }
            }
        }
    }
}
