//! The world's grid, the ways across it, and what each team sees of it.

use tickback::script::Value;
use tickback::{Cell, Fx, Grid, Sight, Vec2, World};
use tickback_hosting::{Fallible, Fault};

use super::readings::Reader;
use crate::turn::Turn;
use crate::values::{Given, list, number, point};

/// The engine checks this too, but the costs must be allocated first.
const MAX_CELLS: u64 = 1 << 22;

fn grid<'w>(world: &'w World) -> Fallible<Grid<'w>> {
    world.grid().ok_or_else(|| Fault::new("the world has no grid; call setGrid first"))
}

fn cell(given: Given) -> Fallible<Cell> {
    Ok(Cell::new(given.need("x", Given::whole)?, given.need("y", Given::whole)?))
}

fn cost(given: Given) -> Fallible<u8> {
    given.whole_up_to(u8::MAX).map_err(|fault| fault.at("cost"))
}

fn costs(given: Given) -> Fallible<Vec<u8>> {
    match given.0 {
        Value::Bytes(bytes) => Ok(bytes.to_vec()),
        _ => given.items()?.map(|cost| cost.whole_up_to(u8::MAX)).collect(),
    }
}

fn set_grid(world: &mut World, given: Given) -> Fallible {
    let (width, height): (u32, u32) = (given.need("width", Given::whole)?, given.need("height", Given::whole)?);
    let cells = u64::from(width) * u64::from(height);
    if !(1..=MAX_CELLS).contains(&cells) {
        return Err(Fault(format!("a grid has from 1 to {MAX_CELLS} cells, not {width} by {height}")));
    }
    let costs = given.field("costs").map_or_else(|| Ok(vec![1; cells as usize]), |_| given.need("costs", costs))?;
    if costs.len() as u64 != cells {
        return Err(Fault(format!("costs: {width} by {height} cells need {cells}, not {}", costs.len())));
    }
    let start = (Grid::new(width, &costs)?, Vec2::ZERO, Fx::ONE);
    let (grid, corner, cell_size) = given.fold(start, |(grid, corner, cell_size), option, value| {
        Ok(Some(match option {
            "corner" => (grid, value.point()?, cell_size),
            "cellSize" => (grid, corner, value.fx()?),
            "width" | "height" | "costs" => (grid, corner, cell_size),
            _ => return Ok(None),
        }))
    })?;
    Ok(world.set_grid(grid.placed(corner, cell_size)?)?)
}

fn spawn_walls(turn: &mut Turn, options: Given) -> Fallible<Value> {
    let (label, layers) = options.fold(("", 1), |(label, layers), option, value| {
        Ok(Some(match option {
            "label" => (value.text()?, layers),
            "layers" => (label, value.layers()?),
            _ => return Ok(None),
        }))
    })?;
    let (tag, id) = (turn.tables.tag(label)?, turn.world.spawn_walls(layers)?);
    turn.world.body_mut(id)?.set_tag(tag);
    Ok(Reader { world: turn.world, tables: turn.tables }.live_body(id))
}

/// Gives `None` for a change that is not about the grid. A search counts as one, since it fills the world's caches.
pub fn change(turn: &mut Turn, change: &str, given: Given) -> Fallible<Option<Value>> {
    let [first, second, third] = [0, 1, 2].map(|index| given.at(index));
    match change {
        "setGrid" => set_grid(turn.world, first)?,
        "setCosts" => turn.world.set_costs(cell(first)?, cell(second)?, cost(third)?)?,
        "setCostsUnder" => turn.world.set_costs_under(first.body()?, cost(second)?)?,
        "spawnWalls" => return spawn_walls(turn, first).map(Some),
        "flow" => {
            let flow = turn.world.flow(first.point()?, second.point()?, third.fx()?)?;
            return Ok(Some(flow.map_or(Value::Null, |flow| {
                Value::map([("direction", point(flow.direction)), ("cost", number(flow.cost))])
            })));
        }
        "smoothPath" => {
            let path = turn.world.smooth_path(first.point()?, second.point()?, third.fx()?)?;
            return Ok(Some(path.map_or(Value::Null, |corners| list(corners.iter().copied(), point))));
        }
        _ => return Ok(None),
    }
    Ok(Some(Value::Null))
}

/// Gives `None` for a question that is not about the grid.
pub fn answer(world: &World, question: &str, given: Given) -> Fallible<Option<Value>> {
    let (first, second) = (given.at(0), given.at(1));
    let (team, whole) = (|| first.team().map_err(|fault| fault.at("team")), |count: u32| i64::from(count).into());
    Ok(Some(match question {
        "grid" => world.grid().map_or(Value::Null, |grid| {
            Value::map([
                ("width", whole(grid.width())),
                ("height", whole(grid.height())),
                ("cellSize", number(grid.cell_size())),
                ("corner", point(grid.corner())),
            ])
        }),
        "costs" => Value::Bytes(grid(world)?.costs().into()),
        "costAt" => {
            let grid = grid(world)?;
            whole(grid.cell_at(first.point()?).map_or(0, |cell| grid.cost(cell).into()))
        }
        "cellAt" => (grid(world)?.cell_at(first.point()?))
            .map_or(Value::Null, |cell| Value::map([("x", whole(cell.x.into())), ("y", whole(cell.y.into()))])),
        "cellCenter" => point(grid(world)?.center(cell(first)?)),
        "sight" => ["never", "before", "now"][usize::from(code(world.sight(team()?, second.point()?)))].into(),
        "sightMap" => Value::Bytes(world.sight_map(team()?).map(code).collect()),
        _ => return Ok(None),
    }))
}

fn code(sight: Sight) -> u8 {
    match sight {
        Sight::Never => 0,
        Sight::Before => 1,
        Sight::Now => 2,
    }
}
