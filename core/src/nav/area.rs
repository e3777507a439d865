//! Places and rectangles on a grid, which may lie past its edges.

use crate::Grid;

/// A column and a row.
pub(crate) type Spot = (i32, i32);

/// The spots from `low` to `high`, both included. It may be empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Area {
    pub(crate) low: Spot,
    pub(crate) high: Spot,
}

impl Area {
    pub(crate) fn of(grid: &Grid<'_>) -> Self {
        Self { low: (0, 0), high: (grid.width() as i32 - 1, grid.height() as i32 - 1) }
    }

    pub(crate) fn around(spot: Spot, reach: i32) -> Self {
        Self { low: spot, high: spot }.grown(reach, reach)
    }

    pub(crate) fn grown(self, down: i32, up: i32) -> Self {
        Self { low: (self.low.0 - down, self.low.1 - down), high: (self.high.0 + up, self.high.1 + up) }
    }

    pub(crate) fn within(self, other: Self) -> Self {
        Self {
            low: (self.low.0.max(other.low.0), self.low.1.max(other.low.1)),
            high: (self.high.0.min(other.high.0), self.high.1.min(other.high.1)),
        }
    }

    pub(crate) fn width(self) -> usize {
        (self.high.0 - self.low.0 + 1).max(0) as usize
    }

    pub(crate) fn len(self) -> usize {
        self.width() * (self.high.1 - self.low.1 + 1).max(0) as usize
    }

    #[inline]
    pub(crate) fn contains(self, (x, y): Spot) -> bool {
        (self.low.0..=self.high.0).contains(&x) && (self.low.1..=self.high.1).contains(&y)
    }

    /// A spot's place in an array of the area's rows.
    #[inline]
    pub(crate) fn index(self, (x, y): Spot) -> usize {
        debug_assert!(self.contains((x, y)));
        (y - self.low.1) as usize * self.width() + (x - self.low.0) as usize
    }

    pub(crate) fn spots(self) -> impl Iterator<Item = Spot> + Clone {
        (self.low.1..=self.high.1).flat_map(move |y| (self.low.0..=self.high.0).map(move |x| (x, y)))
    }
}
