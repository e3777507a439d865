//! The grid as a unit of some width meets it: its erosion by a square block of cells.
//!
//! *Node* (x, y) is the block whose lowest cell is (x, y), and a unit there stands in the block's middle. So a unit two
//! cells wide fits a gap of two cells, which it would not if it had to stand on the middle of a cell.

use alloc::vec;
use alloc::vec::Vec;

use super::area::{Area, Spot};
use super::coarse::{BITS, Coarse, ONE};
use crate::Grid;

pub(super) struct Footprint {
    /// The block's side, in cells.
    pub(super) size: i32,
    pub(super) diagonals: bool,
    /// The grid and a ring of walls round it, so that every open node has eight neighbours.
    pub(super) area: Area,
    /// For each node of `area`, the highest cost in its block, or 0 if that holds a wall or leaves the grid.
    pub(super) costs: Vec<u8>,
}

impl Footprint {
    pub(super) fn new(grid: &Grid<'_>, size: i32) -> Self {
        let area = Area::of(grid).grown(1, 1);
        let mut footprint = Self { size, diagonals: grid.diagonals, area, costs: vec![0; area.len()] };
        footprint.update(grid, Area::of(grid));
        footprint
    }

    /// Follows a change to some cells, and returns the nodes that may have changed.
    pub(super) fn update(&mut self, grid: &Grid<'_>, cells: Area) -> Area {
        let (whole, size) = (Area::of(grid), self.size as usize);
        let nodes = cells.grown(self.size - 1, 0).within(whole.grown(0, 1 - self.size));
        if nodes.len() == 0 {
            return nodes;
        }
        // With one taken off, a wall is the highest cost, so both passes are a plain maximum.
        let mut columns = vec![0_u8; nodes.width() + size - 1];
        for y in nodes.low.1..=nodes.high.1 {
            columns.fill(0);
            for row in y..y + self.size {
                let costs = &grid.costs()[whole.index((nodes.low.0, row))..];
                columns.iter_mut().zip(costs).for_each(|(most, cost)| *most = cost.wrapping_sub(1).max(*most));
            }
            let row = &mut self.costs[self.area.index((nodes.low.0, y))..][..nodes.width()];
            row.fill(0);
            for shift in 0..size {
                row.iter_mut().zip(&columns[shift..]).for_each(|(most, &cost)| *most = cost.max(*most));
            }
            row.iter_mut().for_each(|cost| *cost = cost.wrapping_add(1));
        }
        nodes
    }

    #[inline]
    pub(super) fn cost(&self, node: Spot) -> u8 {
        if self.area.contains(node) { self.costs[self.area.index(node)] } else { 0 }
    }

    /// The node nearest to a point in cells, among those over the grid.
    #[inline]
    pub(super) fn node_at(&self, point: Coarse) -> Spot {
        let inset = i64::from(self.size - 1) * ONE / 2;
        let along = |part: i64, past: i32| ((part - inset) >> BITS).clamp(0, i64::from(past) - 1) as i32;
        (along(point.x, self.area.high.0), along(point.y, self.area.high.1))
    }

    pub(super) fn half_size(&self) -> i64 {
        i64::from(self.size) * ONE / 2
    }

    #[inline]
    pub(super) fn center(&self, (x, y): Spot) -> Coarse {
        Coarse { x: i64::from(x) * ONE + self.half_size(), y: i64::from(y) * ONE + self.half_size() }
    }

    /// The open nodes on the square ring of this radius round `node`.
    fn ring(&self, node: Spot, radius: i32) -> impl Iterator<Item = Spot> {
        let ring = Area::around(node, radius);
        let (Area { low, high }, inner) = (ring, ring.grown(-1, -1));
        let sides = [
            Area { low, high: (high.0, low.1) },
            Area { low: (low.0, high.1.max(low.1 + 1)), high },
            Area { low: (low.0, inner.low.1), high: (low.0, inner.high.1) },
            Area { low: (high.0, inner.low.1), high: (high.0, inner.high.1) },
        ];
        let sides = sides.map(|side| side.within(self.area)).into_iter().filter(|side| side.len() > 0);
        sides.flat_map(Area::spots).filter(|&spot| self.cost(spot) != 0)
    }

    fn depth(&self, node: Spot) -> Option<i32> {
        (0..self.area.high.0.max(self.area.high.1)).find(|&radius| self.ring(node, radius).next().is_some())
    }

    /// The open node nearest to a point.
    pub(super) fn nearest_open(&self, point: Coarse) -> Option<Spot> {
        let node = self.node_at(point);
        if self.cost(node) != 0 {
            return Some(node);
        }
        self.ring(node, self.depth(node)?).min_by_key(|&near| (self.center(near) - point).length())
    }

    /// The nodes that count as reaching `goal`, and how far from it they may be. If it is in a wall, they are the wall's
    /// edge on the nearest two rings, which for the middle of a building is every side.
    pub(super) fn stand_ins(&self, goal: Spot) -> (Vec<Spot>, i32) {
        let Some(depth @ 1..) = self.depth(goal) else { return (self.ring(goal, 0).collect(), 0) };
        let is_closed = |spot: Spot| self.cost(spot) == 0 && Area::around(goal, depth).contains(spot);
        let edge = self.ring(goal, depth).chain(self.ring(goal, depth + 1));
        (edge.filter(|&node| Area::around(node, 1).spots().any(is_closed)).collect(), depth + 1)
    }
}
