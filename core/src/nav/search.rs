//! A* from the goal back to the start. Each cell's parent is then its next step, so the path needs no reversing.

use core::fmt;
use core::iter::FusedIterator;

use super::frontier::Frontier;
use super::{Cell, Grid, PathNode};
use crate::{Error, Fx, fx};

/// The straight moves come first.
const MOVES: [(i16, i16); 8] = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];
const STRAIGHT: i64 = Fx::ONE.to_bits();
const DIAGONAL: i64 = fx!(2).sqrt().to_bits();

/// One step off the low edge wraps to a cell beyond the high one, which is outside the grid too.
#[inline]
fn neighbor(cell: Cell, (dx, dy): (i16, i16)) -> Cell {
    Cell::new(cell.x.wrapping_add_signed(dx), cell.y.wrapping_add_signed(dy))
}

/// The cells of a cheapest path: those after the start, up to and including the goal.
#[derive(Clone)]
pub struct Path<'n> {
    nodes: &'n [PathNode],
    width: u32,
    at: Cell,
    goal: Cell,
}

impl Path<'_> {
    fn node(&self) -> &PathNode {
        &self.nodes[usize::from(self.at.y) * self.width as usize + usize::from(self.at.x)]
    }

    /// What the rest of the path costs: for each move, its length in cells times the cost of the cell that it enters.
    pub fn cost(&self) -> Fx {
        Fx::from_bits(self.node().cost())
    }
}

impl Iterator for Path<'_> {
    type Item = Cell;

    fn next(&mut self) -> Option<Cell> {
        (self.at != self.goal).then(|| {
            self.at = neighbor(self.at, MOVES[self.node().first_move()]);
            self.at
        })
    }
}

impl FusedIterator for Path<'_> {}

impl fmt::Debug for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}

impl Grid<'_> {
    /// A cheapest path from `start` to `goal`, or `None` if the goal cannot be reached. It allocates nothing.
    ///
    /// `scratch` needs a node for each cell of the grid, and may be reused as it is. A path may start in a wall, so that
    /// something that was pushed into one can leave it. An end outside the grid is refused.
    pub fn find_path<'n>(
        &self,
        start: Cell,
        goal: Cell,
        scratch: &'n mut [PathNode],
    ) -> Result<Option<Path<'n>>, Error> {
        Error::check_count("start column", start.x.into(), 0..=self.width() - 1)?;
        Error::check_count("start row", start.y.into(), 0..=self.height() - 1)?;
        Error::check_count("goal column", goal.x.into(), 0..=self.width() - 1)?;
        Error::check_count("goal row", goal.y.into(), 0..=self.height() - 1)?;
        let (needed, available) = (self.costs.len() * size_of::<PathNode>(), size_of_val(scratch));
        let short = Error::TooSmall { what: "a search's scratch, at one node for each cell,", needed, available };
        let mut frontier = Frontier::new(scratch.get_mut(..self.costs.len()).ok_or(short)?);
        frontier.relax(self.index(goal), 0, 0, 0);
        while let Some(index) = frontier.pop() {
            if index == self.index(start) {
                return Ok(Some(Path { nodes: frontier.nodes, width: self.width(), at: start, goal }));
            }
            self.expand(self.cell(index), start, &mut frontier);
        }
        Ok(None)
    }

    /// Relaxes each neighbour that can move into `cell`. A diagonal move needs both cells beside it open.
    fn expand(&self, cell: Cell, start: Cell, frontier: &mut Frontier<'_>) {
        let (entry_cost, cost_to_goal) = (i64::from(self.cost(cell)), frontier.nodes[self.index(cell) as usize].cost());
        if entry_cost == 0 {
            return;
        }
        for (number, &(dx, dy)) in MOVES[..if self.diagonals { 8 } else { 4 }].iter().enumerate() {
            let (from, is_straight) = (neighbor(cell, (-dx, -dy)), dx * dy == 0);
            let is_open = |shift| self.cost(neighbor(cell, shift)) != 0;
            if (from == start || self.cost(from) != 0) && (is_straight || is_open((-dx, 0)) && is_open((0, -dy))) {
                let cost = cost_to_goal + entry_cost * if is_straight { STRAIGHT } else { DIAGONAL };
                frontier.relax(self.index(from), cost, self.heuristic(start, from), number);
            }
        }
    }

    /// The octile distance, or without diagonals the Manhattan distance. It is consistent, so no closed cell reopens.
    #[inline]
    fn heuristic(&self, a: Cell, b: Cell) -> i64 {
        let (dx, dy) = (i64::from(a.x.abs_diff(b.x)), i64::from(a.y.abs_diff(b.y)));
        let diagonals = if self.diagonals { dx.min(dy) } else { 0 };
        (dx + dy - 2 * diagonals) * STRAIGHT + diagonals * DIAGONAL
    }
}
