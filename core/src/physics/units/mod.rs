//! The two stages of a step that only a world with a grid has: `steering` before the physics, and `watching` after it.
//! This file keeps their caches in line with the grid.

mod choice;
mod gathering;
mod steering;
mod watching;

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use crate::nav::area::{Area, Spot};
use crate::nav::lookouts::Lookouts;
use crate::nav::neighbours::{Agent, Neighbours};
use crate::nav::routes::Routes;
use crate::physics::model::navigation::NavigationChange;
use crate::{Grid, Vec2};

pub(crate) use choice::{MAX_AGE, is_same_place};

/// Changed costs are tracked in square blocks of cells with this side.
const BLOCK: i32 = 8;

#[derive(Default)]
pub(crate) struct Navigator {
    // Caches, which last from step to step and change no result.
    routes: Routes,
    lookouts: Lookouts,
    /// The cells whose costs have changed since the two above last followed.
    changed_cells: Vec<u32>,
    /// Whether the state's sight is what `lookouts` last gave it.
    is_sight_current: bool,

    // Scratch.
    agents: Vec<Agent>,
    neighbours: Neighbours,
    /// The units that have a new course or have stopped, in this step.
    decisions: Vec<steering::Decision>,
    gatherings: gathering::Gatherings,
    /// The last smoothed path.
    pub(crate) corners: Vec<Vec2>,
}

impl Navigator {
    pub(crate) fn note(&mut self, change: NavigationChange) {
        match change {
            NavigationChange::Cost { cell } if self.changed_cells.len() < 1 << 16 => {
                self.changed_cells.push(cell as u32)
            }
            NavigationChange::Cost { .. } | NavigationChange::Layout => *self = Self::default(),
            NavigationChange::Sight => self.is_sight_current = false,
        }
    }

    /// The flow fields, having followed every change to `grid`.
    pub(crate) fn routes(&mut self, grid: &Grid<'_>) -> &mut Routes {
        if !self.changed_cells.is_empty() {
            let block = |cell: u32| ((cell % grid.width()) as i32 / BLOCK, (cell / grid.width()) as i32 / BLOCK);
            let blocks: BTreeSet<Spot> = self.changed_cells.drain(..).map(block).collect();
            let cells = |(x, y): Spot| Area::around((x * BLOCK, y * BLOCK), 0).grown(0, BLOCK - 1);
            let areas: Vec<Area> = blocks.into_iter().map(cells).collect();
            self.routes.update(grid, &areas);
            self.lookouts.update(&areas);
        }
        &mut self.routes
    }
}
