//! The map that paths are found on, and where it lies in the world.

use serde::{Deserialize, Serialize};

use crate::{Error, Fx, Vec2, fx};

const MAX_SIDE: u32 = 1 << 15;

/// A square of a [`Grid`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Cell {
    /// The column, from 0.
    pub x: u16,
    /// The row, from 0.
    pub y: u16,
}

impl Cell {
    /// The cell in column `x` and row `y`.
    pub const fn new(x: u16, y: u16) -> Self {
        Self { x, y }
    }
}

/// A map of what each cell costs to enter. It borrows the costs, so they can lie in a game's assets or in its state,
/// and it is cheap to make for each search.
///
/// ```
/// use tickback::{Cell, Grid, PathNode};
///
/// let grid = Grid::new(3, &[1, 0, 1, 1, 1, 1])?;
/// let mut scratch = [PathNode::new(); 6];
/// let path = grid.find_path(Cell::new(0, 0), Cell::new(2, 0), &mut scratch)?.expect("there is a way round");
/// assert!(path.eq([(0, 1), (1, 1), (2, 1), (2, 0)].map(|(x, y)| Cell::new(x, y))));
/// # Ok::<(), tickback::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid<'c> {
    pub(crate) costs: &'c [u8],
    pub(crate) width: u16,
    pub(crate) height: u16,
    pub(crate) diagonals: bool,
    pub(crate) corner: Vec2,
    pub(crate) cell_size: Fx,
}

impl<'c> Grid<'c> {
    /// With this many cells at the highest cost, a path's cost still fits an `Fx`.
    pub(crate) const MAX_CELLS: u32 = 1 << 22;

    /// A grid of rows of `width` costs, row 0 first. A cost of 0 is a wall, 1 is open ground, and more is slower.
    ///
    /// There may be up to 4,194,304 cells, and 32,768 along a side.
    pub fn new(width: u32, costs: &'c [u8]) -> Result<Self, Error> {
        let cells = costs.len().try_into().unwrap_or(u32::MAX);
        Error::check_count("grid width", width, 1..=MAX_SIDE)?;
        Error::check_count("grid cell count", cells, 1..=Self::MAX_CELLS)?;
        if !cells.is_multiple_of(width) {
            return Err(Error::Invalid("a grid's costs do not make whole rows of its width"));
        }
        Error::check_count("grid height", cells / width, 1..=MAX_SIDE)?;
        let (width, height) = (width as u16, (cells / width) as u16);
        Ok(Self { costs, width, height, diagonals: true, corner: Vec2::ZERO, cell_size: Fx::ONE })
    }

    /// Allows only the four straight moves. By default a path may also go diagonally, but never past a wall's corner.
    #[must_use]
    pub const fn without_diagonals(self) -> Self {
        Self { diagonals: false, ..self }
    }

    /// Lays the grid in the world, with the outer corner of cell (0, 0) at `corner`, columns along x and rows along y.
    /// A cell may be from 0.001 to 10,000 m across. By default the corner is the origin and a cell is 1 m.
    pub fn placed(self, corner: Vec2, cell_size: Fx) -> Result<Self, Error> {
        Error::check_length("cell size", cell_size, fx!(0.001)..=fx!(10_000))?;
        for part in [corner.x, corner.y] {
            Error::check_length("grid corner", part, fx!(-1_000_000)..=fx!(1_000_000))?;
        }
        Ok(Self { corner, cell_size, ..self })
    }

    /// How many columns there are.
    pub const fn width(&self) -> u32 {
        self.width as u32
    }

    /// How many rows there are.
    pub const fn height(&self) -> u32 {
        self.height as u32
    }

    /// Every cell's cost, row 0 first.
    pub const fn costs(&self) -> &'c [u8] {
        self.costs
    }

    /// Where the outer corner of cell (0, 0) is in the world.
    pub const fn corner(&self) -> Vec2 {
        self.corner
    }

    /// How wide a cell is, in metres.
    pub const fn cell_size(&self) -> Fx {
        self.cell_size
    }

    /// Whether a path may go diagonally.
    pub const fn has_diagonals(&self) -> bool {
        self.diagonals
    }

    /// What a cell costs to enter. It is 0 for a wall, and outside the grid.
    pub fn cost(&self, cell: Cell) -> u8 {
        if cell.x < self.width && cell.y < self.height { self.costs[self.index(cell) as usize] } else { 0 }
    }

    /// The cell that holds a point of the world, if any does. A point on a border is in the higher cell.
    #[inline]
    pub fn cell_at(&self, point: Vec2) -> Option<Cell> {
        let along = |offset: Fx, count: u16| {
            u16::try_from(offset.to_bits().div_euclid(self.cell_size.to_bits())).ok().filter(|&place| place < count)
        };
        let offset = point - self.corner;
        Some(Cell::new(along(offset.x, self.width)?, along(offset.y, self.height)?))
    }

    /// The middle of a cell, in the world.
    pub fn center(&self, cell: Cell) -> Vec2 {
        let middle = |place: u16| Fx::from_int(place.into()) + Fx::HALF;
        self.corner + Vec2::new(middle(cell.x), middle(cell.y)) * self.cell_size
    }

    #[inline]
    pub(crate) fn index(&self, cell: Cell) -> u32 {
        u32::from(cell.y) * self.width() + u32::from(cell.x)
    }

    #[inline]
    pub(super) fn cell(&self, index: u32) -> Cell {
        Cell::new((index % self.width()) as u16, (index / self.width()) as u16)
    }
}
