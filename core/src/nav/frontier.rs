//! The open and closed sets of A*, in the caller's scratch.
//!
//! One array holds both: a binary min-heap of the open cells grows from its front, and the closed cells from its back.
//! Membership is tested as in a sparse set: a cell stores its position, and is a member only if that position is in use
//! and points back at the cell. So the scratch may hold anything at the start, and is never cleared.

use core::cmp::Reverse;

const MOVE_BITS: u32 = 3;

/// Scratch for one cell during [`Grid::find_path`](super::Grid::find_path). What it holds affects no result.
#[derive(Clone, Copy, Debug, Default)]
pub struct PathNode {
    /// A*'s g: the cost of the best known path from this cell to the goal, as the bits of an `Fx`.
    cost: i64,
    /// A*'s f: `cost` plus the heuristic from here to the start.
    estimate: i64,
    /// This cell's position in the array, shifted by `MOVE_BITS`, and in the low bits the first move of its path.
    link: u32,
    /// The array itself: the cell at the position that is this node's index.
    entry: u32,
}

impl PathNode {
    /// A node, to fill an array with.
    pub const fn new() -> Self {
        Self { cost: 0, estimate: 0, link: 0, entry: 0 }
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
    /// The heap takes the positions `..open`.
    open: usize,
    /// The closed cells take the positions `closed..`.
    closed: usize,
}

impl<'n> Frontier<'n> {
    /// With one node for each cell.
    pub(super) fn new(nodes: &'n mut [PathNode]) -> Self {
        Self { open: 0, closed: nodes.len(), nodes }
    }

    /// Records a path from `cell` to the goal unless one as cheap is known: a heap insertion or a decrease-key.
    #[inline]
    pub(super) fn relax(&mut self, cell: u32, cost: i64, remaining: i64, first_move: usize) {
        let node = self.nodes[cell as usize];
        let position = (node.link >> MOVE_BITS) as usize;
        let is_member = self.nodes.get(position).is_some_and(|other| other.entry == cell);
        let position = match position {
            _ if is_member && (position >= self.closed || position < self.open && node.cost <= cost) => return,
            position if is_member && position < self.open => position,
            _ => {
                self.open += 1;
                debug_assert!(self.open <= self.closed, "no cell is both open and closed");
                self.open - 1
            }
        };
        let node = &mut self.nodes[cell as usize];
        (node.cost, node.estimate, node.link) = (cost, cost + remaining, first_move as u32);
        self.sift_up(cell, position);
    }

    /// Moves the open cell with the lowest key to the closed set, and returns it.
    pub(super) fn pop(&mut self) -> Option<u32> {
        self.open = self.open.checked_sub(1)?;
        let (best, last) = (self.nodes[0].entry, self.nodes[self.open].entry);
        self.sift_down(last);
        self.closed -= 1;
        self.put(best, self.closed);
        Some(best)
    }

    /// The heap's order: lowest f, then highest g, which keeps a search over open ground to a narrow band. The cell's
    /// index breaks the remaining ties, so the path does not depend on the heap's layout.
    #[inline]
    fn key(&self, cell: u32) -> (i64, Reverse<i64>, u32) {
        let node = &self.nodes[cell as usize];
        (node.estimate, Reverse(node.cost), cell)
    }

    #[inline]
    fn put(&mut self, cell: u32, position: usize) {
        debug_assert!(position < 1 << (u32::BITS - MOVE_BITS));
        self.nodes[position].entry = cell;
        let node = &mut self.nodes[cell as usize];
        node.link = (position as u32) << MOVE_BITS | node.first_move() as u32;
    }

    fn sift_up(&mut self, cell: u32, mut position: usize) {
        while position > 0 {
            let parent_position = (position - 1) / 2;
            let parent = self.nodes[parent_position].entry;
            if self.key(parent) < self.key(cell) {
                break;
            }
            self.put(parent, position);
            position = parent_position;
        }
        self.put(cell, position);
    }

    /// Puts `cell` at the root of the heap, and restores the heap's order.
    fn sift_down(&mut self, cell: u32) {
        let mut position = 0;
        loop {
            let children = (2 * position + 1..self.open.min(2 * position + 3))
                .map(|child_position| (child_position, self.nodes[child_position].entry));
            match children.min_by_key(|&(_, child)| self.key(child)) {
                Some((child_position, child)) if self.key(child) < self.key(cell) => {
                    self.put(child, position);
                    position = child_position;
                }
                _ => return self.put(cell, position),
            }
        }
    }
}
