//! A world's own grid, and the ways across it. The grid is state, so it is saved, restored and hashed with the world.

use tickback::{Flow, Grid};

use crate::body::body_id;
use crate::glue::{Array, Buffer, Def, Done, Failure, Fill, Handle, Maybe, Optional, Out, Shared, fail};
use crate::library::*;
use crate::math::{fx, tb_fx, tb_vec2};
use crate::path::{tb_cell, tb_grid_def};
use crate::shape::tb_body_id;
use crate::world::tb_world;

/// The way on from one point towards a goal.
#[repr(C)]
struct tb_flow {
    /// Of length 1, or zero at the goal.
    direction: tb_vec2,
    /// What is left to pay, in cells of open ground.
    cost: tb_fx,
    spare: [u64; 2],
}

impl From<Flow> for tb_flow {
    fn from(Flow { direction, cost, .. }: Flow) -> Self {
        Self { direction: direction.into(), cost: cost.to_bits(), spare: [0; _] }
    }
}

fn needed(grid: Option<Grid<'_>>) -> Done<Grid<'_>> {
    grid.map_or_else(|| fail(TB_ERROR_INVALID, "the world has no grid; call tb_world_set_grid first"), Ok)
}

fn cost_byte(cost: u32) -> Done<u8> {
    cost.try_into().or_else(|_| fail(TB_ERROR_OUT_OF_RANGE, format!("a cell's cost is from 0 to 255, not {cost}")))
}

/// Gives the world a copy of a grid, and forgets what each team has seen. `costs` has a byte for each cell, row 0 first:
/// 0 is a wall, which blocks ways and sight, 1 is open ground, and units avoid what costs more.
#[unsafe(no_mangle)]
extern "C" fn tb_world_set_grid(
    world: Handle<tb_world>,
    def: Def<tb_grid_def>,
    costs: Array<u8>,
    length: usize,
) -> tb_result {
    world.write(|world| Ok(world.set_grid(def.get()?.grid(costs.bytes(length)?)?)?))
}

/// Reads the layout of its grid. With no grid, the width and the height are 0.
#[unsafe(no_mangle)]
extern "C" fn tb_world_get_grid(world: Shared<tb_world>, def: Fill<tb_grid_def>, size: usize) -> tb_result {
    world.read(|world| def.put_def(size, world.grid().map(tb_grid_def::from).unwrap_or_default()))
}

/// A byte for each cell of its grid, row 0 first. With no grid, there are none.
#[unsafe(no_mangle)]
extern "C" fn tb_world_costs(
    world: Shared<tb_world>,
    costs: Buffer<u8>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    world.read(|world| costs.copy(capacity, count, world.grid().as_ref().map_or(&[], Grid::costs)))
}

/// The cell of its grid that holds a point.
#[unsafe(no_mangle)]
extern "C" fn tb_world_cell_at(world: Shared<tb_world>, point: tb_vec2, cell: Maybe<tb_cell>) -> tb_result {
    world.read(|world| cell.find(|| Ok(needed(world.grid())?.cell_at(point.get()))))
}

/// The middle of a cell of its grid.
#[unsafe(no_mangle)]
extern "C" fn tb_world_cell_center(world: Shared<tb_world>, cell: tb_cell, center: Out<tb_vec2>) -> tb_result {
    world.read(|world| center.put(needed(world.grid())?.center(cell.get())))
}

/// Gives a cost, up to 255, to the rectangle that has these two cells at its corners.
#[unsafe(no_mangle)]
extern "C" fn tb_world_set_costs(world: Handle<tb_world>, from: tb_cell, to: tb_cell, cost: u32) -> tb_result {
    world.write(|world| Ok(world.set_costs(from.get(), to.get(), cost_byte(cost)?)?))
}

/// Gives a cost to the cells that a body's solid shapes overlap: 0 when a building goes up, and 1 before it is removed.
#[unsafe(no_mangle)]
extern "C" fn tb_world_set_costs_under(world: Handle<tb_world>, body: tb_body_id, cost: u32) -> tb_result {
    world.write(|world| Ok(world.set_costs_under(body_id(body), cost_byte(cost)?)?))
}

/// Adds one static body, in these layers, that fills the cells which are walls now and fences the grid's edge.
#[unsafe(no_mangle)]
extern "C" fn tb_world_spawn_walls(world: Handle<tb_world>, layers: u32, body: Optional<tb_body_id>) -> tb_result {
    world.write(|world| body.put(world.spawn_walls(layers)?.to_bits()))
}

/// Which way a disc should go from a point to reach a goal. All calls with one goal share a flow field, which the world
/// keeps, so a match's world allows this only in its callbacks.
#[unsafe(no_mangle)]
extern "C" fn tb_world_flow(
    world: Handle<tb_world>,
    from: tb_vec2,
    goal: tb_vec2,
    radius: tb_fx,
    flow: Maybe<tb_flow>,
) -> tb_result {
    world.write(|world| flow.find(|| Ok(world.flow(from.get(), goal.get(), fx(radius))?)))
}

/// The corners of a way for a disc, after `from` and ending at `goal`, or the open ground nearest to it. With no way,
/// there are none, and it gives `TB_NONE`.
/// A match's world allows this only in its callbacks.
#[unsafe(no_mangle)]
extern "C" fn tb_world_smooth_path(
    world: Handle<tb_world>,
    from: tb_vec2,
    goal: tb_vec2,
    radius: tb_fx,
    corners: Buffer<tb_vec2>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    world.write(|world| {
        let path = world.smooth_path(from.get(), goal.get(), fx(radius))?;
        corners.fill(capacity, count, path.unwrap_or_default().iter().copied())?;
        path.map(drop).ok_or(Failure::NONE)
    })
}
