//! Shortest paths on a grid. A path depends on the costs and its two ends alone, so every machine finds the same one.

use tickback::{Cell, Fx, Grid, PathNode, SimError};

use crate::glue::{Array, Buffer, Def, Done, Failure, Fill, Handle, Maybe, New, Out, Shared};
use crate::library::*;
use crate::math::{fx, tb_bool, tb_fx, tb_vec2};

/// The most cells in a grid.
const TB_MAX_CELLS: usize = 4_194_304;

/// The definition of a grid.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct tb_grid_def {
    size: u32,
    /// How many columns there are, along x. Up to 32,768.
    width: u32,
    /// How many rows there are, along y.
    height: u32,
    /// Allows only the four straight moves. Otherwise a path may go diagonally, but never past a wall's corner.
    without_diagonals: tb_bool,
    /// Where the outer corner of cell (0, 0) is in the world.
    corner: tb_vec2,
    /// From 0.001 to 10,000 m. Default 1.
    cell_size: tb_fx,
}

impl Default for tb_grid_def {
    fn default() -> Self {
        let (corner, cell_size) = (tb_vec2::default(), Fx::ONE.to_bits());
        Self { size: 0, width: 0, height: 0, without_diagonals: 0, corner, cell_size }
    }
}

impl From<Grid<'_>> for tb_grid_def {
    fn from(grid: Grid<'_>) -> Self {
        let (corner, cell_size) = (grid.corner().into(), grid.cell_size().to_bits());
        let without_diagonals = (!grid.has_diagonals()).into();
        Self { size: 0, width: grid.width(), height: grid.height(), without_diagonals, corner, cell_size }
    }
}

/// A grid's layout, and room to search it. It holds no costs, so it has nothing to roll back.
struct tb_grid {
    def: tb_grid_def,
    /// Stands in for the costs in calls that read none.
    blank: Vec<u8>,
    scratch: Vec<PathNode>,
}

impl tb_grid_def {
    fn cells(&self) -> Done<usize> {
        let cells = (self.width as usize).saturating_mul(self.height as usize);
        SimError::check_range("cells in the grid", cells, 1..=TB_MAX_CELLS)?;
        Ok(cells)
    }

    pub(crate) fn grid<'c>(&self, costs: &'c [u8]) -> Done<Grid<'c>> {
        SimError::check_range("length of the costs", costs.len(), self.cells()?..=self.cells()?)?;
        let grid = Grid::new(self.width, costs)?.placed(self.corner.get(), fx(self.cell_size))?;
        Ok(if self.without_diagonals != 0 { grid.without_diagonals() } else { grid })
    }
}

/// A square of a grid.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct tb_cell {
    /// The column, from 0.
    x: u16,
    /// The row, from 0.
    y: u16,
}

impl From<Cell> for tb_cell {
    fn from(Cell { x, y }: Cell) -> Self {
        Self { x, y }
    }
}

impl tb_cell {
    pub(crate) const fn get(self) -> Cell {
        Cell::new(self.x, self.y)
    }
}

/// Fills in the defaults. The width and the height are left for the caller.
#[unsafe(no_mangle)]
extern "C" fn tb_grid_def_init(def: Fill<tb_grid_def>, size: usize) -> tb_result {
    def.init(size)
}

/// A grid. It allocates all that its searches will need.
#[unsafe(no_mangle)]
extern "C" fn tb_grid_new(def: Def<tb_grid_def>, grid: New<tb_grid>) -> tb_result {
    grid.create(|| {
        let def = def.get()?;
        let cells = def.cells()?;
        let blank = vec![0; cells];
        def.grid(&blank)?;
        Ok(tb_grid { def, blank, scratch: vec![PathNode::new(); cells] })
    })
}

/// Frees a grid.
#[unsafe(no_mangle)]
extern "C" fn tb_grid_free(grid: Handle<tb_grid>) -> tb_result {
    grid.free()
}

/// The cell that holds a point of the world.
#[unsafe(no_mangle)]
extern "C" fn tb_grid_cell_at(grid: Shared<tb_grid>, point: tb_vec2, cell: Maybe<tb_cell>) -> tb_result {
    grid.with(|grid| cell.find(|| Ok(grid.def.grid(&grid.blank)?.cell_at(point.get()))))
}

/// The middle of a cell, in the world.
#[unsafe(no_mangle)]
extern "C" fn tb_grid_center(grid: Shared<tb_grid>, cell: tb_cell, center: Out<tb_vec2>) -> tb_result {
    grid.with(|grid| center.put(grid.def.grid(&grid.blank)?.center(cell.get())))
}

/// A cheapest path: the cells after `start`, up to and including `goal`. `costs` has a byte for each cell, row 0 first:
/// 0 is a wall, 1 is open ground, and more is slower. Each move costs its length times that of the cell that it enters.
#[unsafe(no_mangle)]
extern "C" fn tb_grid_find_path(
    grid: Handle<tb_grid>,
    costs: Array<u8>,
    length: usize,
    start: tb_cell,
    goal: tb_cell,
    cost: Maybe<tb_fx>,
    cells: Buffer<tb_cell>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    grid.with(|tb_grid { def, scratch, .. }| {
        let path = def.grid(costs.bytes(length)?)?.find_path(start.get(), goal.get(), scratch)?;
        count.put(0usize)?;
        cost.find(|| Ok(path.as_ref().map(|path| path.cost().to_bits())))?;
        cells.fill(capacity, count, path.ok_or(Failure::NONE)?)
    })
}
