//! A grid's walls as few rectangles, by a greedy merge: along each row first, and then upward.

use alloc::vec;
use alloc::vec::Vec;

use super::area::Area;
use crate::Grid;

/// Covers the wall cells and a ring of cells round the grid, with rectangles of at most `longest` cells a side.
pub(crate) fn wall_rectangles(grid: &Grid<'_>, longest: i32) -> Vec<Area> {
    let (inside, whole) = (Area::of(grid), Area::of(grid).grown(1, 1));
    let mut is_left = vec![false; whole.len()];
    for spot in whole.spots() {
        is_left[whole.index(spot)] = !inside.contains(spot) || grid.costs()[inside.index(spot)] == 0;
    }
    let mut rectangles = Vec::new();
    for low in whole.spots() {
        let is_free = |spot| whole.contains(spot) && is_left[whole.index(spot)];
        let Some(right) = (low.0..low.0 + longest).take_while(|&x| is_free((x, low.1))).last() else { continue };
        let rows = (low.1..low.1 + longest).take_while(|&y| (low.0..=right).all(|x| is_free((x, y))));
        let rectangle = Area { low, high: (right, rows.last().unwrap_or(low.1)) };
        rectangle.spots().for_each(|spot| is_left[whole.index(spot)] = false);
        rectangles.push(rectangle);
    }
    rectangles
}
