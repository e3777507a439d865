//! The match's grid: its costs, the ways across it, and what each team sees of it.

use godot::classes::TileMapLayer;
use godot::classes::tile_set::TileShape;
use godot::prelude::*;
use tickback::{ShapeRef, Sight};
use tickback_hosting::{Fallible, Fault};

use super::{ALL_LAYERS, Tickback, given};
use crate::grid;
use crate::stage::{Definition, Turn, in_tick};
use crate::units::direction;

fn cost_byte(cost: i64) -> Fallible<u8> {
    cost.try_into().map_err(|_| Fault(format!("a cell's cost is from 0 to 255, not {cost}")))
}

/// Lays a grid whose walls are the static bodies and tile maps in the layers of `wall_mask`, and puts the units on it.
fn lay_over_level(turn: &Turn, region: Rect2, cell_size: f64, wall_mask: i64) -> Fallible {
    grid::lay(&mut turn.world(), region, cell_size, turn.units())?;
    for actor in turn.stage.cast().iter().filter(|actor| !turn.is_doomed(actor)) {
        let Some(body) = &actor.body else { continue };
        turn.take_changes(actor)?;
        let (id, mut world) = (body.id(actor)?, turn.world());
        if let Definition::Unit(_) = body.definition() {
            body.tune(id, &mut world, turn.units()).map_err(|fault| fault.at(turn.stage.name(&actor.path)))?;
        }
        let is_wall = |shape: ShapeRef| !shape.is_sensor() && shape.layers().0 & wall_mask as u32 != 0;
        if body.definition().is_static() && world.body(id)?.shapes().any(is_wall) {
            world.set_costs_under(id, 0)?;
        }
    }
    Ok(())
}

/// The part of the match that a map's tiles cover, and the side of one tile.
fn tiled_region(turn: &Turn, map: &Gd<TileMapLayer>) -> Fallible<(Rect2, f64)> {
    let tiles = map.get_tile_set().filter(|_| map.get_used_rect().has_area());
    let tiles = tiles.ok_or_else(|| Fault(format!("{} has no tiles", map.get_name())))?;
    let (place, size, used) = (turn.placement_of(&map.clone().upcast())?, tiles.get_tile_size(), map.get_used_rect());
    let ([width, rise], [lean, height]) = (place.turn([size.x.into(), 0.0]), place.turn([0.0, size.y.into()]));
    if tiles.get_tile_shape() != TileShape::SQUARE || width != height || width <= 0.0 || [rise, lean] != [0.0; 2] {
        return Err(Fault(format!("the tiles of {} are not upright squares; use Tickback.set_grid", map.get_name())));
    }
    let [x, y] = place.apply(
        [(used.position.x, size.x), (used.position.y, size.y)].map(|(at, side)| f64::from(at) * f64::from(side)),
    );
    Ok((Rect2::new(Vector2::new(x as f32, y as f32), used.size.to_vector2() * width as f32), width))
}

#[godot_api(secondary)]
impl Tickback {
    /// The team has never seen the cell.
    #[constant]
    const SIGHT_NEVER: i32 = grid::sight_code(Sight::Never) as i32;
    /// The team has seen the cell, and does not now.
    #[constant]
    const SIGHT_BEFORE: i32 = grid::sight_code(Sight::Before) as i32;
    /// One of the team's units sees the cell.
    #[constant]
    const SIGHT_NOW: i32 = grid::sight_code(Sight::Now) as i32;

    /// Covers a region with square cells, on which each [TickbackUnitBody2D] finds its way and sees. A cell is a wall if a
    /// static body, a stationary unit or a tile map with a layer in `wall_mask` overlaps it. Call it in `_start`. A second call
    /// replaces the grid, and every team forgets what it has seen.
    #[func]
    fn set_grid(region: Rect2, cell_size: f64, #[opt(default = ALL_LAYERS)] wall_mask: i64) {
        in_tick("Tickback.set_grid", |turn| lay_over_level(turn, region, cell_size, wall_mask));
    }

    /// As [method set_grid], with one cell for each tile in the map's used rectangle.
    #[func]
    fn set_grid_from_tiles(map: Option<Gd<TileMapLayer>>, #[opt(default = ALL_LAYERS)] wall_mask: i64) {
        in_tick("Tickback.set_grid_from_tiles", |turn| {
            let (region, cell_size) = tiled_region(turn, &given(map, "map")?)?;
            lay_over_level(turn, region, cell_size, wall_mask)
        });
    }

    /// What it costs to enter the cell at a point: 0 for a wall or off the grid, 1 for open ground, and up to 255 for what units avoid.
    #[func]
    fn get_cost(point: Vector2) -> u8 {
        in_tick("Tickback.get_cost", |turn| {
            let (world, point) = (turn.world(), grid::point(point, "point", turn.units())?);
            let grid = grid::of(&world)?;
            Ok(grid.cell_at(point).map_or(0, |cell| grid.cost(cell)))
        })
    }

    /// Gives a cost to each cell whose middle is in a region. A wall made this way blocks ways and sight, but is no body.
    #[func]
    fn set_cost(region: Rect2, cost: i64) {
        in_tick("Tickback.set_cost", |turn| {
            let (mut world, cost) = (turn.world(), cost_byte(cost)?);
            if !region.is_finite() {
                return Err(Fault::new("the region is not a number"));
            }
            let cells = grid::cells_in(grid::of(&world)?, region, turn.units());
            Ok(cells.map_or(Ok(()), |[from, to]| world.set_costs(from, to, cost))?)
        });
    }

    /// Gives a cost to the cells that a body or a tile map overlaps: 0 when a building goes up, and 1 when it is despawned.
    #[func]
    fn set_cost_under(body: Option<Gd<Node>>, cost: i64) {
        in_tick("Tickback.set_cost_under", |turn| {
            let (node, cost) = (given(body, "body")?, cost_byte(cost)?);
            let id = turn.body_of(&node)?;
            for actor in turn.stage.actor_of(&node).iter() {
                if actor.body.as_ref().is_some_and(|body| matches!(body.definition(), Definition::Area { .. })) {
                    return Err(Fault(format!("{} is an area, which is not solid; use set_cost", node.get_name())));
                }
                turn.take_changes(actor)?;
            }
            let mut world = turn.world();
            grid::of(&world)?;
            Ok(world.set_costs_under(id, cost)?)
        });
    }

    /// Which way a circle should go to reach a goal, as `direction` and the `cost` that is left in cells, or an empty dictionary
    /// if there is no way. All calls with one goal share a flow field.
    #[func]
    fn get_flow(from: Vector2, goal: Vector2, radius: f64) -> VarDictionary {
        in_tick("Tickback.get_flow", |turn| {
            let (units, mut world) = (turn.units(), turn.world());
            grid::of(&world)?;
            let flow = world.flow(
                grid::point(from, "start", units)?,
                grid::point(goal, "goal", units)?,
                units.length(radius),
            )?;
            Ok(flow
                .map(|flow| vdict! { "direction" => direction(flow.direction), "cost" => flow.cost.to_f64() })
                .unwrap_or_default())
        })
    }

    /// The corners of a way for a circle, after `from` and ending at the goal, or the open ground nearest to it. It is empty
    /// if there is no way.
    #[func]
    fn find_path(from: Vector2, goal: Vector2, radius: f64) -> PackedVector2Array {
        in_tick("Tickback.find_path", |turn| {
            let (units, mut world) = (turn.units(), turn.world());
            grid::of(&world)?;
            let path = world.smooth_path(
                grid::point(from, "start", units)?,
                grid::point(goal, "goal", units)?,
                units.length(radius),
            )?;
            Ok(path.unwrap_or_default().iter().map(|&corner| units.on_screen(corner)).collect())
        })
    }

    /// What a team knew of a point after the last step, as a `SIGHT_` constant. To draw, use [method TickbackMatch.get_sight].
    #[func]
    fn get_sight(team: i64, point: Vector2) -> u8 {
        in_tick("Tickback.get_sight", |turn| {
            Ok(grid::sight_code(turn.world().sight(grid::team(team)?, grid::point(point, "point", turn.units())?)))
        })
    }
}
