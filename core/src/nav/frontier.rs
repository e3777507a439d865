//! The cells that a search has reached, in the caller's scratch.
//!
//! One list holds them all: a heap of the open cells grows from its front, and the settled cells from its back. A cell
//! counts as reached only if its place is in one of those parts and the list names it there. So the scratch may hold
//! anything at the start, and a short search on a large grid does not pay to clear it.

use core::cmp::Reverse;

const MOVE_BITS: u32 = 3;

/// Scratch for one cell during [`Grid::find_path`](super::Grid::find_path). What it holds affects no result.
#[derive(Clone, Copy, Debug, Default)]
pub struct PathNode {
    /// Of the best way known from this cell to the goal, as the bits of an `Fx`.
    cost: i64,
    /// That cost, plus the least that it can cost to get here from the start.
    estimate: i64,
    /// This cell's place in the list, above the first move of that way.
    link: u32,
    /// The cell at this place of the list.
    listed: u32,
}

impl PathNode {
    /// A node, to fill an array with.
    pub const fn new() -> Self {
        Self { cost: 0, estimate: 0, link: 0, listed: 0 }
    }

    pub(super) fn cost(&self) -> i64 {
        self.cost
    }

    pub(super) fn first_move(&self) -> usize {
        (self.link % (1 << MOVE_BITS)) as usize
    }
}

pub(super) struct Frontier<'n> {
    pub(super) nodes: &'n mut [PathNode],
    /// The heap is the places below this.
    open: usize,
    /// The settled cells are the places from this on.
    settled: usize,
}

impl<'n> Frontier<'n> {
    /// With one node for each cell.
    pub(super) fn new(nodes: &'n mut [PathNode]) -> Self {
        Self { open: 0, settled: nodes.len(), nodes }
    }

    /// Notes a way from `cell` to the goal, unless one as cheap is known. A settled cell has its cheapest.
    #[inline]
    pub(super) fn offer(&mut self, cell: u32, cost: i64, remaining: i64, first_move: usize) {
        let node = self.nodes[cell as usize];
        let place = (node.link >> MOVE_BITS) as usize;
        let is_listed = self.nodes.get(place).is_some_and(|entry| entry.listed == cell);
        let place = match place {
            _ if is_listed && (place >= self.settled || place < self.open && node.cost <= cost) => return,
            place if is_listed && place < self.open => place,
            _ => {
                self.open += 1;
                self.open - 1
            }
        };
        let node = &mut self.nodes[cell as usize];
        (node.cost, node.estimate, node.link) = (cost, cost + remaining, first_move as u32);
        self.rise(cell, place);
    }

    /// Settles the open cell of the lowest rank, and returns it.
    pub(super) fn settle(&mut self) -> Option<u32> {
        self.open = self.open.checked_sub(1)?;
        let (best, last) = (self.nodes[0].listed, self.nodes[self.open].listed);
        self.sink(last);
        self.settled -= 1;
        self.put(best, self.settled);
        Some(best)
    }

    /// No two cells tie. Preferring the one that has come further keeps a search over open ground to a narrow band.
    #[inline]
    fn rank(&self, cell: u32) -> (i64, Reverse<i64>, u32) {
        let node = &self.nodes[cell as usize];
        (node.estimate, Reverse(node.cost), cell)
    }

    #[inline]
    fn put(&mut self, cell: u32, place: usize) {
        self.nodes[place].listed = cell;
        let node = &mut self.nodes[cell as usize];
        node.link = (place as u32) << MOVE_BITS | node.first_move() as u32;
    }

    fn rise(&mut self, cell: u32, mut place: usize) {
        while place > 0 {
            let above = (place - 1) / 2;
            let parent = self.nodes[above].listed;
            if self.rank(parent) < self.rank(cell) {
                break;
            }
            self.put(parent, place);
            place = above;
        }
        self.put(cell, place);
    }

    /// Puts `cell` at the top of the heap, and lets it sink to where it belongs.
    fn sink(&mut self, cell: u32) {
        let mut place = 0;
        loop {
            let children = (2 * place + 1..self.open.min(2 * place + 3)).map(|below| (below, self.nodes[below].listed));
            match children.min_by_key(|&(_, child)| self.rank(child)) {
                Some((below, child)) if self.rank(child) < self.rank(cell) => {
                    self.put(child, place);
                    place = below;
                }
                _ => return self.put(cell, place),
            }
        }
    }
}
