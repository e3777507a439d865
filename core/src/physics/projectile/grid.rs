//! The projectiles' broad phase: occupancy grids that rule out most projectiles without a tree query. They are a cache, and
//! only nominate.
//!
//! Each shape's bounds, with a border, are rasterised ("painted") on grids that wrap as the [`CoarsePaths`] do. A projectile
//! whose coarse path is on a blank cell hits nothing in this step.

use super::coarse_paths::{BLOCK, BORDERS, CELL_BITS, CoarsePaths, GRIDS, SHIFTS, SIDE, cell};
use crate::geometry::Bounds;
use crate::math::lanes::{BATCH, Lanes, Work};
use crate::physics::collide::broad_phase::BroadPhase;
use crate::physics::collide::proxy::class;
use crate::physics::model::projectile::definition::ProjectileRecord;
use crate::storage::{BitSet, Buf};
use crate::{Capacity, Error, Fx, Memory, Vec2};

/// A world with a lower limit on projectiles has no grids, which take 0.8 MB.
const MIN_CAPACITY: u32 = 512;
/// For fewer live projectiles, asking the trees is cheaper than painting.
const MIN_LIVE: u32 = 32;

/// A cell is this, `MANY`, or one more than the index of the one shape that is painted on it.
const BLANK: u16 = 0;
const MANY: u16 = u16::MAX;
const CELLS: usize = GRIDS * SIDE * SIDE;
const WORD: usize = u32::BITS as usize;
/// A power of two, so that a scan needs no bounds check.
const MARK_WORDS: usize = (CELLS / WORD).next_power_of_two();

/// A projectile that needs a look.
#[derive(Clone, Copy, Default)]
pub(super) struct Candidate {
    pub(super) index: u32,
    /// What is painted under its coarse path, or `BLANK` if that path is out of date.
    mark: u16,
}

/// What the latest scan found, and where the next begins.
pub(super) struct Candidates {
    cursor: u32,
    len: usize,
    seen: [Candidate; 2 * BLOCK],
}

impl Candidates {
    pub(super) fn new() -> Self {
        Self { cursor: 0, len: 0, seen: [Candidate::default(); _] }
    }

    pub(super) fn as_slice(&self) -> &[Candidate] {
        &self.seen[..self.len]
    }
}

/// What a projectile may hit in a step.
#[derive(Clone, Copy)]
pub(super) enum Targets {
    None,
    One(u32),
    /// Ask the trees.
    Unknown,
}

pub(crate) struct ProjectileGrid<'s> {
    pub(crate) live: BitSet<'s>,
    paths: Buf<'s, CoarsePaths>,
    /// Static and sleeping shapes, and places where such shapes used to be.
    settled: Buf<'s, u16>,
    /// The same, and during a sweep the active shapes too.
    grids: Buf<'s, u16>,
    /// A bit for each cell of `grids` that is not blank. Unlike them, it fits the fastest cache.
    marks: Buf<'s, [u32; MARK_WORDS]>,
    /// Shapes painted on `settled` since it was blank.
    painted: u32,
    may_have_grids: bool,
}

impl<'s> ProjectileGrid<'s> {
    pub(crate) fn new(memory: &mut Memory<'s>, capacity: Capacity) -> Result<Self, Error> {
        let may_have_grids = capacity.projectiles >= MIN_CAPACITY;
        let (paths, cells) = if may_have_grids { (capacity.projectiles, CELLS) } else { (0, 0) };
        Ok(Self {
            live: BitSet::new(memory, capacity.projectiles)?,
            paths: memory.take_growing((paths as usize).div_ceil(BLOCK))?,
            settled: memory.take_growing(cells)?,
            grids: memory.take_growing(cells)?,
            marks: memory.take_growing(cells.min(1))?,
            painted: 0,
            may_have_grids,
        })
    }

    /// Makes room for `slots` projectiles. The grids come once there have been more than enough for them to pay.
    pub(crate) fn grow(&mut self, slots: u32) {
        self.live.grow(slots);
        if self.may_have_grids && slots > 2 * MIN_LIVE {
            self.paths.grow((slots as usize).div_ceil(BLOCK));
            if self.grids.is_empty() {
                self.settled.resize(CELLS);
                self.grids.resize(CELLS);
                self.marks.resize(1);
            }
        }
    }

    /// Follows any change to a projectile, its removal included.
    #[inline]
    pub(crate) fn reset(&mut self, index: u32, alive: bool) {
        self.live.set(index, alive);
        if let Some(paths) = self.paths.get_mut(index as usize / BLOCK) {
            paths.clear(index as usize % BLOCK);
        }
    }

    /// Whether to use the grids for this many projectiles.
    pub(super) fn pays(&self, live: u32) -> bool {
        !self.grids.is_empty() && live >= MIN_LIVE
    }

    /// Paints the shapes that have come to rest, and starts afresh once much of the paint is stale.
    pub(super) fn paint_settled(&mut self, broad_phase: &mut BroadPhase<'_>, shapes: u32) {
        if self.painted > 2 * shapes + 256 {
            [&mut self.settled, &mut self.grids].into_iter().for_each(|grids| bytemuck::fill_zeroes(grids));
            bytemuck::fill_zeroes(&mut self.marks);
            (0..shapes).for_each(|shape| broad_phase.newly_settled.set(shape, true));
            self.painted = 0;
        }
        let mut cursor = 0;
        while let Some(shape) = broad_phase.newly_settled.take_next(&mut cursor) {
            let proxy = &broad_phase.proxies[shape as usize];
            if matches!(proxy.class, class::STATIC | class::ASLEEP) {
                for_cells(proxy.bounds, |cell| paint(&mut self.settled[cell], shape));
                self.erase(proxy.bounds);
                self.painted += 1;
            }
        }
    }

    /// Paints an active shape, until its bounds are erased.
    pub(super) fn paint(&mut self, shape: u32, bounds: Bounds) {
        let (grids, marks): (&mut [u16], _) = (&mut self.grids, &mut self.marks[0]);
        for_cells(bounds, |cell| {
            paint(&mut grids[cell], shape);
            marks[cell / WORD] |= 1 << (cell % WORD);
        });
    }

    /// Leaves only the settled shapes within `bounds`.
    pub(super) fn erase(&mut self, bounds: Bounds) {
        let (grids, settled, marks): (&mut [u16], &[u16], _) = (&mut self.grids, &self.settled, &mut self.marks[0]);
        for_cells(bounds, |cell| {
            let word = &mut marks[cell / WORD];
            grids[cell] = settled[cell];
            *word = *word & !(1 << (cell % WORD)) | u32::from(settled[cell] != BLANK) << (cell % WORD);
        });
    }

    /// What a projectile may hit in `step`, unless it is sure to hit nothing. It gets a new coarse path if it needs one.
    #[inline(always)]
    pub(super) fn targets(&mut self, seen: Candidate, record: &ProjectileRecord, step: u64) -> Option<Targets> {
        let (mut mark, lane) = (seen.mark, seen.index as usize % BLOCK);
        if mark == BLANK {
            let paths = &mut self.paths[seen.index as usize / BLOCK];
            let cell = paths.renew(lane, record, step).then(|| paths.cell(lane, step) as usize);
            mark = match cell {
                Some(cell) if self.marks[0][cell / WORD] >> (cell % WORD) & 1 == 0 => BLANK,
                Some(cell) => self.grids[cell],
                None => MANY,
            };
        }
        match mark {
            BLANK => record.expires_in(step).then_some(Targets::None),
            MANY => Some(Targets::Unknown),
            mark => Some(Targets::One(u32::from(mark) - 1)),
        }
    }

    /// In order, a superset of the projectiles that touched a disc during `step`.
    pub(crate) fn near(&self, step: u64, center: Vec2, radius: Fx) -> impl Iterator<Item = u32> {
        let (half, most) = (Vec2::new(radius, radius), Fx::raw(1 << 60));
        let bounds = Bounds::around(Vec2::new(center.x.clamp(-most, most), center.y.clamp(-most, most)), half);
        self.live.iter().filter(move |&index| {
            let (paths, lane) = (self.paths.get(index as usize / BLOCK), index as usize % BLOCK);
            paths.is_none_or(|paths| !paths.holds(lane, step) || paths.reaches(lane, step, bounds))
        })
    }
}

/// Fills `found` with the next projectiles from `cursor` on that need a look in `step`.
pub(super) struct Scan<'a, 's, F> {
    pub(super) projectile_grid: &'a ProjectileGrid<'s>,
    pub(super) step: u64,
    /// Gives all that a shape covers in the step. Without it, the grids are not used.
    pub(super) covered: Option<F>,
    pub(super) found: &'a mut Candidates,
}

impl<F: Fn(u32) -> Bounds> Work for Scan<'_, '_, F> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let (Self { projectile_grid, step, covered, found: Candidates { cursor, len: filled, seen } }, mut len) =
            (self, 0);
        while len < BLOCK
            && let Some(block) = projectile_grid.live.next(cursor).map(|index| index as usize / BLOCK)
        {
            let first = (block * BLOCK) as u32;
            *cursor = first + BLOCK as u32;
            let Some(covered) = &covered else {
                for lane in ones(projectile_grid.live.word(first)) {
                    seen[len] = Candidate { index: first + lane as u32, mark: BLANK };
                    len += 1;
                }
                continue;
            };
            let (paths, grids): (_, &[u16]) = (&projectile_grid.paths[block], &projectile_grid.grids);
            let (mut cells, mut any_lost) = ([0; BLOCK], false);
            for (lane, cell) in cells.iter_mut().enumerate() {
                (*cell, any_lost) = (paths.cell(lane, step), any_lost | !paths.holds(lane, step));
            }
            let (mut marked, mut lost) = (0, 0);
            for (part, cells) in cells.as_chunks().0.iter().enumerate() {
                marked |= u64::from(L::pick_bits(&projectile_grid.marks[0], cells)) << (part * BATCH);
            }
            for lane in (0..BLOCK).filter(|_| any_lost) {
                lost |= u64::from(!paths.holds(lane, step)) << lane;
            }
            for lane in ones((marked | lost) & projectile_grid.live.word(first)) {
                let mark = if lost >> lane & 1 == 1 { BLANK } else { grids[cells[lane] as usize] };
                let is_near = matches!(mark, BLANK | MANY) || paths.reaches(lane, step, covered(u32::from(mark) - 1));
                // Without a branch, which could not be predicted.
                seen[len] = Candidate { index: first + lane as u32, mark };
                len += usize::from(is_near);
            }
        }
        *filled = len;
    }
}

/// The places of the bits that are set, from the lowest.
#[inline(always)]
fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(lowest)
    })
}

#[inline(always)]
fn paint(cell: &mut u16, shape: u32) {
    let mark = (shape + 1).min(MANY.into()) as u16;
    *cell = if *cell == BLANK || *cell == mark { mark } else { MANY };
}

/// Visits each cell within a border of `bounds`.
#[inline(always)]
fn for_cells(bounds: Bounds, mut visit: impl FnMut(usize)) {
    for (grid, border) in BORDERS.into_iter().enumerate() {
        let span = |low: Fx, high: Fx| {
            let [low, high] = [low - border, high + border].map(|edge| edge.to_bits() >> (SHIFTS[grid] + CELL_BITS));
            (low..(high + 1).min(low + SIDE as i64)).map(|place| place as usize % SIDE)
        };
        let columns = span(bounds.min.x, bounds.max.x);
        span(bounds.min.y, bounds.max.y)
            .for_each(|row| columns.clone().for_each(|column| visit(cell(grid, row, column))));
    }
}
