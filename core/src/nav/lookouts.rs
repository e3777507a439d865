//! What each team sees now: for each cell, a count of the team's viewers that see it. A viewer costs something only when
//! it enters another cell, and then only for the cells that come into or leave its sight.

use alloc::vec;
use alloc::vec::Vec;

use super::area::{Area, Spot};
use super::shadows::{MAX_RANGE, Shadows, Viewer};
use crate::Grid;

/// A viewer, and what it sees as [`Shadows::cast`] gives it.
#[derive(Default)]
struct View {
    viewer: Option<Viewer>,
    rows: Vec<u128>,
    /// Whether a wall near it may have changed.
    is_stale: bool,
}

impl View {
    /// What it sees in a row of the grid, with bit [`MAX_RANGE`] for `column`.
    #[inline]
    fn row(&self, (column, row): Spot) -> u128 {
        let Some(Viewer { eye, range, .. }) = self.viewer else { return 0 };
        let (bits, shift) = (self.rows.get((row - eye.1 + range) as usize).unwrap_or(&0), eye.0 - column);
        if shift >= 0 { bits.unbounded_shl(shift as u32) } else { bits.unbounded_shr(shift.unsigned_abs()) }
    }
}

#[derive(Default)]
struct Team {
    /// By cell.
    counts: Vec<u32>,
    /// A bit for each cell whose count is not zero.
    seen: Vec<u64>,
}

#[derive(Default)]
pub(crate) struct Lookouts {
    shadows: Shadows,
    /// By slot.
    views: Vec<View>,
    spare: View,
    teams: Vec<Team>,
    /// The team and word of each bit that has changed, for the caller to empty.
    pub(crate) changed: Vec<(u8, u32)>,
}

impl Lookouts {
    /// One more than the highest slot that may hold a viewer.
    pub(crate) fn slots(&self) -> usize {
        self.views.len()
    }

    /// One more than the highest team that may see anything.
    pub(crate) fn teams(&self) -> usize {
        self.teams.len()
    }

    /// Whether `team` sees each of 64 cells.
    pub(crate) fn word(&self, team: u8, word: u32) -> u64 {
        self.teams.get(usize::from(team)).and_then(|team| team.seen.get(word as usize)).copied().unwrap_or(0)
    }

    /// Follows a change to the costs in some areas, at each viewer's next [`place`](Self::place).
    pub(crate) fn update(&mut self, changed: &[Area]) {
        for view in &mut self.views {
            let is_near = |Viewer { eye, range, .. }| changed.iter().any(|area| area.grown(range, range).contains(eye));
            view.is_stale |= changed.len() > 64 || view.viewer.is_some_and(is_near);
        }
    }

    /// Says what is in a slot now. Its eye must be on the grid.
    #[inline]
    pub(crate) fn place(&mut self, grid: &Grid<'_>, slot: usize, viewer: Option<Viewer>) {
        if self.views.get(slot).map_or(viewer.is_some(), |view| view.viewer != viewer || view.is_stale) {
            self.replace(grid, slot, viewer);
        }
    }

    fn replace(&mut self, grid: &Grid<'_>, slot: usize, viewer: Option<Viewer>) {
        if self.views.len() <= slot {
            self.views.resize_with(slot + 1, View::default);
        }
        let (old, mut new) = (core::mem::take(&mut self.views[slot]), core::mem::take(&mut self.spare));
        (new.viewer, new.is_stale) = (viewer, false);
        if let Some(viewer) = viewer {
            self.shadows.cast(grid, viewer, &mut new.rows);
        }
        self.count(grid, &new, &old, 1);
        self.count(grid, &old, &new, -1);
        (self.views[slot], self.spare) = (new, old);
    }

    /// Adds `change` to the count of each cell that `view` sees, and that `other` does not see for the same team.
    fn count(&mut self, grid: &Grid<'_>, view: &View, other: &View, change: i32) {
        let Some(Viewer { eye, range, team: number, .. }) = view.viewer else { return };
        if self.teams.len() <= usize::from(number) {
            self.teams.resize_with(usize::from(number) + 1, Team::default);
        }
        let (team, cells) = (&mut self.teams[usize::from(number)], grid.costs().len());
        if team.counts.is_empty() {
            *team = Team { counts: vec![0; cells], seen: vec![0; cells.div_ceil(64)] };
        }
        let is_same_team = other.viewer.is_some_and(|other| other.team == number);
        for (&row, y) in view.rows.iter().zip(eye.1 - range..) {
            let mut bits = row & !if is_same_team { other.row((eye.0, y)) } else { 0 };
            while bits != 0 {
                let cell = (y * grid.width() as i32 + eye.0 - MAX_RANGE + bits.trailing_zeros() as i32) as usize;
                let before = team.counts[cell];
                team.counts[cell] = before.wrapping_add_signed(change);
                if before == 0 || team.counts[cell] == 0 {
                    team.seen[cell / 64] ^= 1 << (cell % 64);
                    self.changed.push((number, (cell / 64) as u32));
                }
                bits &= bits - 1;
            }
        }
    }
}
