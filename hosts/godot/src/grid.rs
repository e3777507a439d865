//! The world's grid in pixels. Godot counts rows from the top, and the engine from the bottom.

use godot::prelude::*;
use tickback::{Cell, Fx, Grid, Sight, Unit, Vec2, World};
use tickback_hosting::{Fallible, Fault};

use crate::units::Units;

/// The engine checks this too, but the costs must be allocated first.
const MAX_CELLS: f64 = 4_194_304.0;
/// A length that passes a whole number of cells by less than this share of one is taken to be that number.
const SLACK: f64 = 1e-3;

/// Gives the world a grid of open ground that covers `region`, from its top left corner.
pub fn lay(world: &mut World, region: Rect2, cell_size: f64, units: Units) -> Fallible {
    if !(region.is_finite() && region.has_area()) {
        return Err(Fault(format!("the region must have a width and a height, and is {region}")));
    } else if !(cell_size.is_finite() && cell_size > 0.0) {
        return Err(Fault(format!("the cell size must be more than 0, not {cell_size}")));
    }
    let [columns, rows] =
        [region.size.x, region.size.y].map(|side| (f64::from(side) / cell_size - SLACK).ceil().max(1.0));
    if columns * rows > MAX_CELLS {
        return Err(Fault(format!("{columns} by {rows} cells is more than a grid's {MAX_CELLS}; use larger cells")));
    }
    let (costs, cell_size) = (vec![1; (columns * rows) as usize], units.length(cell_size));
    // The engine puts a point on a border in the cell above. One bit higher, it is in the cell below, as in a `TileMapLayer`.
    let corner = units.vector(region.position) - Vec2::new(Fx::ZERO, cell_size * rows as i32 - Fx::from_bits(1));
    Ok(world.set_grid(Grid::new(columns as u32, &costs)?.placed(corner, cell_size)?)?)
}

pub fn of<'w>(world: &'w World) -> Fallible<Grid<'w>> {
    world.grid().ok_or_else(|| Fault::new("the match has no grid; call Tickback.set_grid in _start"))
}

/// What the grid covers.
pub fn region(grid: Grid, units: Units) -> Rect2 {
    let size = Vec2::new(grid.cell_size() * grid.width() as i32, grid.cell_size() * grid.height() as i32);
    let top_left = grid.corner() + Vec2::new(Fx::ZERO, size.y - Fx::from_bits(1));
    Rect2::new(units.on_screen(top_left), units.on_screen(size).abs())
}

/// The lowest and the highest of the cells whose middles are in `part`, if there are any.
pub fn cells_in(grid: Grid, part: Rect2, units: Units) -> Option<[Cell; 2]> {
    let (part, whole, cell_size) = (part.abs(), region(grid, units), units.pixels(grid.cell_size()));
    let middles_before = |point: Vector2| {
        let offset = point - whole.position;
        [(offset.x, grid.width()), (offset.y, grid.height())]
            .map(|(offset, count)| (f64::from(offset) / cell_size - 0.5 - SLACK).ceil().clamp(0.0, count.into()) as u16)
    };
    let ([left, top], [right, bottom], rows) =
        (middles_before(part.position), middles_before(part.end()), grid.height() as u16);
    (left < right && top < bottom).then(|| [Cell::new(left, rows - bottom), Cell::new(right - 1, rows - 1 - top)])
}

pub fn point(point: Vector2, name: &str, units: Units) -> Fallible<Vec2> {
    if point.is_finite() { Ok(units.vector(point)) } else { Err(Fault(format!("the {name} is not a number"))) }
}

pub fn team(team: i64) -> Fallible<u8> {
    let known = u8::try_from(team).ok().filter(|&team| team < Unit::TEAMS);
    known.ok_or_else(|| Fault(format!("a team is from 0 to {}, not {team}", Unit::TEAMS - 1)))
}

/// The value of a `SIGHT_` constant.
pub const fn sight_code(sight: Sight) -> u8 {
    match sight {
        Sight::Never => 0,
        Sight::Before => 1,
        Sight::Now => 2,
    }
}

/// A team's sight of each cell, top row first.
pub fn fog(world: &World, team: u8) -> Vec<u8> {
    let (cells, width): (Vec<_>, _) =
        (world.sight_map(team).map(sight_code).collect(), world.grid().map_or(1, |grid| grid.width()));
    cells.rchunks(width as usize).flatten().copied().collect()
}
