//! Casts into the past, and paths.

use tickback::{Body, Capacity, Cell, Error, Filter, Fx, Grid, PathNode, Vec2, fx};

use super::bodies::any_shape;
use super::{floor, grid};
use crate::scripted::{Scene, Stage};

const TARGETS: u64 = 6;
const WINDOW: u32 = 12;

/// Shots at falling shapes as they were, while some are replaced, moved and reshaped.
pub(super) const HISTORY: Scene = Scene {
    capacity: Capacity::bodies(16).history(TARGETS as u32, WINDOW),
    ..Scene::new("history", history, |world| {
        let past = world.past(world.steps().saturating_sub(8), Fx::HALF);
        let hit = past.ok().and_then(|past| past.cast_ray(Vec2::new(fx!(-9), fx!(0.1)), grid(18, 0), Filter::new()));
        hit.is_some_and(|hit| world.body(hit.target.body).is_err())
    })
};

fn history(stage: &mut Stage) -> Result<(), Error> {
    let place = Vec2::new(stage.rng.signed() * 4, fx!(1) + stage.rng.unit() * 2);
    let (tag, shape) = (1 + u64::from(stage.frame / 7) % TARGETS, any_shape(stage.rng));
    let target = |tag, place| Body::dynamic().at(place).spin(fx!(3)).tag(tag).rewindable();
    if stage.frame == 0 {
        floor(stage.world)?;
        for tag in 1..=TARGETS {
            stage.world.spawn(target(tag, grid(tag as i32 * 2 - 7, 1)), any_shape(stage.rng))?;
        }
    } else if stage.frame.is_multiple_of(7) {
        let body = stage.tagged(tag);
        match stage.rng.below(3) {
            0 => stage.change(tag)?.teleport(place, Default::default())?,
            1 => drop(stage.world.add_shape(body, shape)?),
            _ => {
                stage.world.despawn(body)?;
                stage.world.spawn(target(tag, place), shape)?;
            }
        }
        stage.world.record_poses();
    }
    let step = stage.world.steps().saturating_sub(stage.rng.below(WINDOW + 3).into());
    let (path, filter) = (stage.rng.angle().direction() * fx!(9), Filter::new().excluding(stage.tagged(1)));
    let seen = stage.world.past(step, stage.rng.unit()).ok().map(|past| {
        let hits = past.cast_ray_all::<3>(place, path, filter);
        (past.cast_shape(shape, place, path, filter).ok(), hits.last().copied(), past.pose(stage.tagged(tag)))
    });
    stage.note(seen);
    Ok(())
}

/// A new random grid and a search on it in each frame. A body is spawned for the first long path.
pub(super) const PATHS: Scene = Scene::new("paths", paths, |world| world.body_count() > 0);

fn paths(stage: &mut Stage) -> Result<(), Error> {
    let costs: [u8; 16 * 12] = core::array::from_fn(|_| [0, 1, 1, 1, 7][stage.rng.below(5) as usize]);
    let map = Grid::new(16, &costs)?.placed(grid(-4, -3), Fx::HALF)?;
    let map = if stage.frame.is_multiple_of(3) { map.without_diagonals() } else { map };
    let start = map.cell_at(Vec2::new(stage.rng.signed() * 3, stage.rng.signed() * 2)).unwrap_or_default();
    let (goal, mut scratch) = (Cell::new(15, stage.rng.below(12) as u16), [PathNode::new(); 16 * 12]);
    let path = map.find_path(start, goal, &mut scratch)?;
    stage.note(path.as_ref().map(|path| path.cost()));
    for (number, cell) in path.into_iter().flatten().enumerate() {
        stage.note(map.center(cell));
        if number == 15 && stage.world.body_count() == 0 {
            floor(stage.world)?;
        }
    }
    Ok(())
}
