//! Whether a unit can walk a straight line.

use super::coarse::{BITS, Coarse, ONE};
use crate::Grid;

/// Whether a square that reaches `half` each way can slide from `a` to `b` and overlap only cells of the grid that are
/// open and cost at most `ceiling`. All three are in cells. The square holds the unit's disc, and is what a flow field
/// makes room for.
pub(crate) fn is_clear(grid: &Grid<'_>, a: Coarse, b: Coarse, half: i64, ceiling: u8) -> bool {
    let (a, b) = if a.y <= b.y { (a, b) } else { (b, a) };
    let (left, right, half) = (a.x.min(b.x), a.x.max(b.x), half.max(1));
    let (width, height) = (i64::from(grid.width()), i64::from(grid.height()));
    if left.min(a.y) < half || right + half > width * ONE || b.y + half > height * ONE {
        return false;
    }
    // The slope has 30 fraction bits, and each rise that it multiplies is at most the whole, so the product fits.
    let rise = b.y - a.y;
    let slope = ((b.x - a.x) << 30) / rise.max(1);
    let x_at = |y: i64| if y >= b.y { b.x } else { a.x + ((y - a.y).max(0) * slope) / (1 << 30) };
    ((a.y - half) >> BITS..(b.y + half + ONE - 1) >> BITS).all(|row| {
        let (enters, leaves) = (row * ONE - half, (row + 1) * ONE + half);
        let (first, last) = (if enters <= a.y { a.x } else { x_at(enters) }, x_at(leaves));
        let columns = (first.min(last) - half) >> BITS..(first.max(last) + half + ONE - 1) >> BITS;
        let cells = &grid.costs()[(row * width + columns.start) as usize..(row * width + columns.end) as usize];
        cells.iter().all(|cost| cost.wrapping_sub(1) < ceiling)
    })
}
