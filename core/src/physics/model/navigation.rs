//! The part of the state that only a world with a grid has: the cells' costs, the units, and what each team has seen.
//! It is on the heap even if the rest is not, and allocates nothing until there is a grid.

use bytemuck::Zeroable;

use super::unit::{Unit, UnitRecord};
use crate::storage::{Table, Transfer, hash_records, record};
use crate::{Error, Fx, Grid, Memory, Vec2};

/// Costs in a record.
const RUN: usize = 32;

/// What a team knows of a cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sight {
    /// None of its units has ever seen it.
    #[default]
    Never,
    /// One has, but none does now.
    Before,
    /// One sees it now.
    Now,
}

record! {
    /// A [`Grid`] without its costs. It is all zeros if there is none.
    struct GridLayout {
        corner: Vec2,
        cell_size: Fx,
        width: u16,
        height: u16,
        diagonals: u32,
    }
}

impl GridLayout {
    pub(crate) fn cells(&self) -> usize {
        usize::from(self.width) * usize::from(self.height)
    }
}

record! {
    /// A bit for each of 64 cells, for one team.
    struct SightRecord {
        now: u64,
        /// It includes `now`.
        ever: u64,
    }
}

/// What a copy has changed, as far as caches care.
pub(crate) enum NavigationChange {
    Layout,
    Cost { cell: usize },
    Sight,
}

pub(crate) struct Navigation {
    pub(crate) layout: GridLayout,
    costs: Table<'static, [u8; RUN]>,
    /// By team, and then by cell.
    pub(crate) sight: Table<'static, SightRecord>,
    /// By body.
    pub(crate) units: Table<'static, UnitRecord>,
}

impl Navigation {
    pub(crate) fn new() -> Result<Self, Error> {
        let heap = &mut Memory::heap();
        let (costs, sight, units) = (Table::new(heap, 0)?, Table::new(heap, 0)?, Table::new(heap, 0)?);
        Ok(Self { layout: GridLayout::zeroed(), costs, sight, units })
    }

    #[inline]
    pub(crate) fn has_grid(&self) -> bool {
        self.layout.width != 0
    }

    /// A world's grid. A snapshot's costs are not in one piece.
    #[inline]
    pub(crate) fn grid(&self) -> Option<Grid<'_>> {
        self.has_grid().then(|| Self::lay_out(&self.layout, &self.costs))
    }

    /// A world's grid, which it must have, and what may be changed beside it.
    pub(crate) fn split(&mut self) -> (Grid<'_>, &mut Table<'static, UnitRecord>, &mut Table<'static, SightRecord>) {
        (Self::lay_out(&self.layout, &self.costs), &mut self.units, &mut self.sight)
    }

    #[inline]
    fn lay_out<'c>(layout: &GridLayout, costs: &'c Table<'static, [u8; RUN]>) -> Grid<'c> {
        let costs = &costs.slice(0, layout.cells().div_ceil(RUN) as u32).as_flattened()[..layout.cells()];
        let GridLayout { corner, cell_size, width, height, diagonals } = *layout;
        Grid { costs, width, height, diagonals: diagonals != 0, corner, cell_size }
    }

    /// Takes a copy of `grid`, and forgets what was seen.
    pub(crate) fn set_grid(&mut self, grid: &Grid<'_>) {
        let Grid { costs, width, height, diagonals, corner, cell_size } = *grid;
        self.layout = GridLayout { corner, cell_size, width, height, diagonals: diagonals.into() };
        self.costs.clear();
        self.sight.clear();
        self.costs.grow(costs.len().div_ceil(RUN) as u32);
        for (run, index) in costs.chunks(RUN).zip(0..) {
            self.costs[index][..run.len()].copy_from_slice(run);
        }
    }

    pub(crate) fn clear(&mut self) {
        self.layout = GridLayout::zeroed();
        self.costs.clear();
        self.sight.clear();
        self.units.clear();
    }

    pub(crate) fn cost(&self, cell: usize) -> u8 {
        self.costs[(cell / RUN) as u32][cell % RUN]
    }

    pub(crate) fn set_cost(&mut self, cell: usize, cost: u8) {
        self.costs[(cell / RUN) as u32][cell % RUN] = cost;
    }

    /// How many of `sight`'s records a team has.
    pub(crate) fn sight_words(&self) -> u32 {
        self.layout.cells().div_ceil(64) as u32
    }

    pub(crate) fn sight_of(&self, team: u8, cell: usize) -> Sight {
        if team >= Unit::TEAMS {
            return Sight::Never;
        }
        let SightRecord { now, ever } = self.sight[u32::from(team) * self.sight_words() + (cell / 64) as u32];
        [Sight::Never, Sight::Before, Sight::Now][((now >> (cell % 64) & 1) + (ever >> (cell % 64) & 1)) as usize]
    }

    pub(crate) fn remove_unit(&mut self, body: u32) {
        if self.units[body].exists() {
            self.units[body] = UnitRecord::zeroed();
        }
    }

    /// Becomes equal to `source`, and returns the bytes copied.
    #[inline]
    pub(crate) fn copy_from(
        &mut self,
        source: &Self,
        transfer: Transfer,
        mut watch: impl FnMut(NavigationChange),
    ) -> usize {
        // With no grid the tables hold only zeros, but a first save must still forget another world's stamps.
        if !self.has_grid() && !source.has_grid() && transfer != Transfer::FirstSave {
            return 0;
        }
        let Self { layout, costs, sight, units } = self;
        let is_same_layout = core::mem::replace(layout, source.layout) == source.layout;
        if !is_same_layout {
            watch(NavigationChange::Layout);
        }
        let compare_costs = |index: u32, old: &[u8; RUN], new: &[u8; RUN]| {
            if is_same_layout && !transfer.is_save() && old != new {
                let changed = (0..RUN).filter(|&place| old[place] != new[place]);
                changed.for_each(|place| watch(NavigationChange::Cost { cell: index as usize * RUN + place }));
            }
        };
        let copied = costs.copy_from(&source.costs, transfer, compare_costs);
        if !transfer.is_save() {
            // Costs that end in walls may never have been written.
            costs.grow(layout.cells().div_ceil(RUN) as u32);
        }
        watch(NavigationChange::Sight);
        copied
            + sight.copy_from(&source.sight, transfer, |_, _, _| {})
            + units.copy_from(&source.units, transfer, |_, _, _| {})
    }

    /// Mixes itself into the checksum of the rest of the state, which it leaves alone if there is no grid.
    pub(crate) fn hash_into(&mut self, rest: u64) -> u64 {
        if !self.has_grid() {
            return rest;
        }
        let Self { layout, costs, sight, units } = self;
        hash_records(&[hash_records(&[*layout], 0), costs.hash(), sight.hash(), units.hash()], rest)
    }
}
