//! Any grid gives a cheapest path or none, whatever the scratch held.

use arbitrary::Arbitrary;
use tickback::{Cell, Fx, Grid, PathNode, Vec2, fx};

use crate::values::{Point, Size};

/// A grid, and searches to make on it with one scratch.
#[derive(Arbitrary, Debug)]
pub struct Trip {
    width: u8,
    height: u8,
    diagonals: bool,
    placement: (Point, Size, Point),
    ends: [[(u8, u8); 2]; 3],
    costs: [u8; 256],
}

impl Trip {
    /// Panics if a path is not a cheapest one, or depends on the scratch. Returns how many paths there were.
    pub fn check(&self) -> usize {
        let width = usize::from(self.width % 17);
        // Mostly open ground and walls, where ties are common.
        let cost = |&byte: &u8| [0, 1, 1, 1, 1, byte][usize::from(byte % 6)];
        let costs: Vec<_> = self.costs.iter().take(width * usize::from(self.height % 17)).map(cost).collect();
        let Ok(grid) = Grid::new(width as u32, &costs) else { return 0 };
        let grid = if self.diagonals { grid } else { grid.without_diagonals() };
        self.check_placement(grid);

        let (mut used, mut found) = (vec![PathNode::new(); costs.len()], 0);
        for ends in self.ends {
            // One past the edge is among the choices.
            let within = |part: u8, count: u32| (u32::from(part) % (count + 1)) as u16;
            let [start, goal] = ends.map(|(x, y)| Cell::new(within(x, grid.width()), within(y, grid.height())));
            let Ok(path) = grid.find_path(start, goal, &mut used) else { continue };
            let path = path.map(|path| (path.cost(), path.collect::<Vec<_>>()));
            let mut fresh = vec![PathNode::new(); costs.len()];
            let again = grid.find_path(start, goal, &mut fresh).unwrap().map(|path| (path.cost(), path.collect()));
            assert_eq!(path, again, "the scratch changed the path");
            assert_eq!(path.as_ref().map(|path| path.0), self.least_cost(grid, start, goal));
            let Some((cost, cells)) = path else { continue };
            let walk = |(at, paid), &next| (next, paid + self.price(grid, at, next).expect("an allowed move"));
            assert_eq!(cells.iter().fold((start, Fx::ZERO), walk), (goal, cost));
            found += 1;
        }
        found
    }

    fn check_placement(&self, grid: Grid) {
        let (corner, size, point) = self.placement;
        let Ok(grid) = grid.placed(corner.get(), size.0) else { return };
        if let Some(cell) = grid.cell_at(point.get()) {
            let Vec2 { x, y } = grid.center(cell) - point.get();
            assert!(x.abs().max(y.abs()) <= size.0 / 2 + Fx::EPSILON);
            assert_eq!(grid.cell_at(grid.center(cell)), Some(cell));
        }
    }

    fn price(&self, grid: Grid, from: Cell, to: Cell) -> Option<Fx> {
        let is_clear = || grid.cost(Cell::new(from.x, to.y)).min(grid.cost(Cell::new(to.x, from.y))) > 0;
        let length = match from.x.abs_diff(to.x).pow(2) + from.y.abs_diff(to.y).pow(2) {
            1 => Fx::ONE,
            2 if self.diagonals && is_clear() => fx!(2).sqrt(),
            _ => return None,
        };
        (grid.cost(to) > 0).then(|| length * i32::from(grid.cost(to)))
    }

    /// Dijkstra's search, forward, with a sorted set for its queue.
    fn least_cost(&self, grid: Grid, start: Cell, goal: Cell) -> Option<Fx> {
        let (mut queue, mut done) = (std::collections::BTreeSet::from([(Fx::ZERO, start)]), Vec::new());
        while let Some((cost, at)) = queue.pop_first() {
            if at == goal {
                return Some(cost);
            }
            if !done.contains(&at) {
                done.push(at);
                let around = (0..9).map(|way| Cell::new((at.x + way % 3).max(1) - 1, (at.y + way / 3).max(1) - 1));
                queue.extend(around.filter_map(|to| Some((cost + self.price(grid, at, to)?, to))));
            }
        }
        None
    }
}
