//! What each team's units see of the world's grid, as of the last step. Walls block sight.

use tickback::{Sight, Unit};

use crate::glue::{Buffer, Done, Out, Shared, fail};
use crate::library::*;
use crate::math::tb_vec2;
use crate::world::tb_world;

/// What a team knows of a cell.
type tb_sight = u32;
/// It has never seen it.
const TB_SIGHT_NEVER: tb_sight = 0;
/// It has seen it, and does not now.
const TB_SIGHT_BEFORE: tb_sight = 1;
/// One of its units sees it.
const TB_SIGHT_NOW: tb_sight = 2;

pub(crate) fn team_index(team: u32) -> Done<u8> {
    if team >= u32::from(Unit::TEAMS) {
        return fail(TB_ERROR_OUT_OF_RANGE, format!("a team is from 0 to {}, not {team}", Unit::TEAMS - 1));
    }
    Ok(team as u8)
}

fn code(sight: Sight) -> tb_sight {
    match sight {
        Sight::Never => TB_SIGHT_NEVER,
        Sight::Before => TB_SIGHT_BEFORE,
        Sight::Now => TB_SIGHT_NOW,
    }
}

/// What a team knows of the cell that holds a point. What is off the grid is never seen.
#[unsafe(no_mangle)]
extern "C" fn tb_world_sight(world: Shared<tb_world>, team: u32, point: tb_vec2, sight: Out<tb_sight>) -> tb_result {
    world.read(|world| sight.put(code(world.sight(team_index(team)?, point.get()))))
}

/// A team's fog: one byte for each cell, row 0 first, which holds a `tb_sight`.
#[unsafe(no_mangle)]
extern "C" fn tb_world_sight_map(
    world: Shared<tb_world>,
    team: u32,
    cells: Buffer<u8>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    world.read(|world| cells.fill(capacity, count, world.sight_map(team_index(team)?).map(|sight| code(sight) as u8)))
}
