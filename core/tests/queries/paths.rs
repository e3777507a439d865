//! Paths on grids, against a search in floats that relaxes every move until nothing improves.

use std::cell::RefCell;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use tickback::{Cell, Error, Fx, Grid, PathNode, fx, vec2};

use crate::property::seeded;

#[derive(Debug)]
struct Map {
    width: i32,
    costs: Vec<u8>,
    diagonals: bool,
}

/// Up to 24 by 24 cells, of which up to 44% are walls. It shrinks by losing rows, columns, walls and costs.
fn any_map() -> impl Strategy<Value = Map> {
    let rows = vec(vec((0..100_u8, 0..255_u8), 24), 1..=24);
    (1..=24_usize, rows, 0..45_u8, select(&[1, 1, 4, 255][..]), prop::bool::weighted(2.0 / 3.0)).prop_map(
        |(width, rows, walls, dearest, diagonals)| {
            let cells = rows.iter().flat_map(|row| &row[..width]);
            let costs = cells.map(|&(roll, cost)| if roll >= 100 - walls { 0 } else { 1 + cost % dearest });
            Map { width: width as i32, costs: costs.collect(), diagonals }
        },
    )
}

impl Map {
    fn cells(&self) -> impl Iterator<Item = (i32, i32)> {
        (0..self.costs.len() as i32).map(|index| (index % self.width, index / self.width))
    }

    fn cost(&self, x: i32, y: i32) -> f64 {
        let inside = (0..self.width).contains(&x) && y >= 0;
        self.costs.get((y * self.width + x) as usize).filter(|_| inside).map_or(0.0, |&cost| cost.into())
    }

    /// What a move costs, if the rules allow it.
    fn price(&self, (x, y): (i32, i32), (to_x, to_y): (i32, i32)) -> Option<f64> {
        let length = match ((to_x - x).abs(), (to_y - y).abs()) {
            (0, 1) | (1, 0) => 1.0,
            (1, 1) if self.diagonals && self.cost(x, to_y) * self.cost(to_x, y) > 0.0 => 2_f64.sqrt(),
            _ => return None,
        };
        Some(length * self.cost(to_x, to_y)).filter(|&price| price > 0.0)
    }

    fn costs_from(&self, start: (i32, i32)) -> Vec<f64> {
        let mut best: Vec<_> = self.cells().map(|cell| if cell == start { 0.0 } else { f64::INFINITY }).collect();
        let mut improved = true;
        while std::mem::take(&mut improved) {
            for (index, (x, y)) in self.cells().enumerate() {
                for to in (0..9).map(|way| (x + way % 3 - 1, y + way / 3 - 1)) {
                    let Some(price) = self.price((x, y), to) else { continue };
                    let (cost, known) = (best[index] + price, &mut best[(to.1 * self.width + to.0) as usize]);
                    improved |= cost < *known;
                    *known = known.min(cost);
                }
            }
        }
        best
    }
}

fn cell((x, y): (i32, i32)) -> Cell {
    Cell::new(x as u16, y as u16)
}

#[test]
fn paths_are_as_cheap_as_the_reference_finds_and_unreachable_goals_say_so() {
    // The scratch is shared, so that each search starts on what others left there.
    let shared = RefCell::new((vec![PathNode::new(); 24 * 24], [0; 2]));
    proptest!(seeded(400), |(map in any_map(), start in any::<Index>())| {
        let (scratch, counts) = &mut *shared.borrow_mut();
        let grid = Grid::new(map.width as u32, &map.costs).unwrap();
        let grid = if map.diagonals { grid } else { grid.without_diagonals() };
        let start = map.cells().nth(start.index(map.costs.len())).unwrap();
        for (goal, least) in map.cells().zip(map.costs_from(start)).step_by(5) {
            let path = grid.find_path(cell(start), cell(goal), scratch).unwrap();
            assert_eq!(path.is_some(), least.is_finite(), "{start:?} to {goal:?}");
            counts[usize::from(path.is_some())] += 1;
            let Some(path) = path else { continue };
            assert!((path.cost().to_f64() - least).abs() < 1e-4, "{} but {least} is possible", path.cost());
            let (end, paid) = path.fold((start, 0.0), |(at, paid), next| {
                let next = (next.x.into(), next.y.into());
                (next, paid + map.price(at, next).expect("a move that the rules allow"))
            });
            assert!(end == goal && (paid - least).abs() < 1e-6, "{paid} to {end:?}, not {least} to {goal:?}");
        }
    });
    let (_, counts) = shared.into_inner();
    assert!(counts.iter().all(|&count| count > 3_000), "{counts:?} unreachable and reachable");
}

#[test]
fn a_path_does_not_slip_between_two_corners() {
    let (grid, mut scratch) = (Grid::new(2, &[1, 0, 0, 1]).unwrap(), [PathNode::new(); 4]);
    assert!(grid.find_path(Cell::new(0, 0), Cell::new(1, 1), &mut scratch).unwrap().is_none());
}

#[test]
fn bad_grids_ends_and_scratch_are_refused_by_name() {
    assert!([(0, 4), (3, 4), (2, 0), (1, 40_000)].iter().all(|&(width, len)| Grid::new(width, &vec![1; len]).is_err()));
    let (grid, mut scratch) = (Grid::new(3, &[1; 6]).unwrap(), [PathNode::new(); 6]);
    let outside = grid.find_path(Cell::new(0, 0), Cell::new(1, 2), &mut scratch).unwrap_err();
    assert_eq!(outside.to_string(), "goal row 2 is outside 0..=1");
    let short = grid.find_path(Cell::new(0, 0), Cell::new(1, 1), &mut scratch[1..]);
    assert!(matches!(short, Err(Error::TooSmall { needed: 144, available: 120, .. })));
    assert!(grid.placed(vec2!(0, 0), Fx::ZERO).is_err());
}

#[test]
fn points_and_cells_convert_both_ways() {
    let grid = Grid::new(4, &[1; 8]).unwrap().placed(vec2!(-1, 10), fx!(0.5)).unwrap();
    assert_eq!(grid.center(Cell::new(3, 1)), vec2!(0.75, 10.75));
    assert_eq!(grid.cell_at(vec2!(0, 10.49)), Some(Cell::new(2, 0)));
    assert_eq!([vec2!(-1.01, 10), vec2!(1, 10), vec2!(0, 11)].map(|point| grid.cell_at(point)), [None; 3]);
}
