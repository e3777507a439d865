//! The one map: blocks on a grid of metres, mirrored about both axes.

use tickback::{Cell, Error, Fx, Grid, PathNode, Rng, Vec2, vec2};

const COLUMNS: usize = 40;
const ROWS: usize = 24;
/// Half the map's size, outer walls included. Its centre is the origin.
pub const HALF_SIZE: Vec2 = vec2!(20, 12);

/// The blocks of the upper right quarter: left, bottom, right and top.
const QUARTER: [[i32; 4]; 8] = [
    [0, 11, 20, 12],
    [19, 0, 20, 11],
    [0, 3, 2, 4],
    [6, 0, 7, 2],
    [4, 7, 10, 8],
    [9, 5, 10, 7],
    [12, 2, 16, 3],
    [14, 6, 16, 8],
];

static COSTS: [u8; COLUMNS * ROWS] = {
    let (mut costs, mut index) = ([1; COLUMNS * ROWS], 0);
    while index < COLUMNS * ROWS * QUARTER.len() {
        let (cell, [left, bottom, right, top]) = (index / QUARTER.len(), QUARTER[index % QUARTER.len()]);
        // Twice the distance of the cell's centre from each axis.
        let x = (2 * (cell % COLUMNS) + 1).abs_diff(COLUMNS) as i32;
        let y = (2 * (cell / COLUMNS) + 1).abs_diff(ROWS) as i32;
        if 2 * left < x && x < 2 * right && 2 * bottom < y && y < 2 * top {
            costs[cell] = 0;
        }
        index += 1;
    }
    costs
};

/// An upright block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wall {
    /// Its middle.
    pub center: Vec2,
    /// Half its size.
    pub half: Vec2,
}

/// Every block of the map.
pub fn walls() -> impl Iterator<Item = Wall> + Clone {
    let halved = |x, y| Vec2::new(Fx::from_ratio(x, 2), Fx::from_ratio(y, 2));
    QUARTER.into_iter().flat_map(move |[left, bottom, right, top]| {
        [(1, 1), (-1, 1), (1, -1), (-1, -1)].map(|(x, y)| Wall {
            center: halved(x * (left + right), y * (bottom + top)),
            half: halved(right - left, top - bottom),
        })
    })
}

fn grid() -> Result<Grid<'static>, Error> {
    Grid::new(COLUMNS as u32, &COSTS)?.placed(-HALF_SIZE, Fx::ONE)
}

/// The middle of some open cell.
pub(super) fn open_place(rng: &mut Rng) -> Vec2 {
    let open = || (0..COSTS.len()).filter(|&index| COSTS[index] != 0);
    let index = open().nth(rng.below(open().count() as u32) as usize).unwrap_or_default();
    center(Cell::new((index % COLUMNS) as u16, (index / COLUMNS) as u16))
}

pub(super) fn center(cell: Cell) -> Vec2 {
    grid().map_or(Vec2::ZERO, |grid| grid.center(cell))
}

/// The first `N` cells of the shortest way between two places. There are none if either is off the map.
pub(super) fn route<const N: usize>(from: Vec2, to: Vec2) -> heapless::Vec<Cell, N> {
    let mut scratch = [PathNode::new(); COLUMNS * ROWS];
    let path =
        grid().ok().and_then(|grid| grid.find_path(grid.cell_at(from)?, grid.cell_at(to)?, &mut scratch).ok()?);
    path.into_iter().flatten().take(N).collect()
}
