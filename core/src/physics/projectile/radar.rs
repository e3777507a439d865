//! Which projectiles a step must look at. It is a cache, and only nominates.
//!
//! Each projectile has a *blip*: a straight line in coarse, wrapping coordinates that stays near its course for a window
//! of steps. Each shape is painted, with a border, on grids that wrap in the same way. A projectile whose blip is on a
//! blank cell hits nothing, which takes one multiplication and one load to learn. There are three grids, so that large
//! and fast projectiles get a wide border without giving one to the rest.

use bytemuck::{Pod, Zeroable};

use super::ProjectileRecord;
use crate::geometry::Bounds;
use crate::physics::broad_phase::{BroadPhase, class};
use crate::physics::limits::MAX_POSITION;
use crate::storage::{BitSet, Buf, Memory};
use crate::{Capacity, Error, Fx, Vec2, fx};

const GRIDS: usize = 3;
/// Cells along a grid's side.
const SIDE: usize = 256;
/// The fraction bits of a coordinate in cells.
const CELL_BITS: u32 = 24;
const REACH_BITS: u32 = 8;
/// By grid, the shift from an `Fx` to a coordinate: cells are 0.5, 2 and 8 m wide.
const SHIFTS: [u32; GRIDS] = [7, 9, 11];
/// By grid, the furthest along either axis that a projectile reaches from its blip during a step.
const BORDERS: [Fx; GRIDS] = [fx!(0.375), fx!(1.5), fx!(6)];
/// Covers the rounding of a blip over its window, which is under 1 mm.
const SLACK: Fx = fx!(0.005);
/// How many steps a window reaches back and ahead.
const STRAIGHT_STEPS: u32 = 1024;
const CURVED_STEPS: u32 = 8;
/// Further than a projectile that has a blip flies within its window.
const WINDOW_RANGE: Fx = fx!(16_000);
/// A world with room for fewer projectiles has no grids, which take 0.8 MB.
const MIN_CAPACITY: u32 = 512;
/// For fewer live projectiles, asking the trees is cheaper than painting.
const MIN_LIVE: u32 = 32;
/// Projectiles scanned together: one word of a `BitSet`.
const BLOCK: u32 = u64::BITS;

/// A cell is this, `MANY`, or one more than the index of the one shape that is painted on it.
const BLANK: u16 = 0;
const MANY: u16 = u16::MAX;
/// The indices that one scan finds.
pub(super) type Found = heapless::Vec<u32, { 2 * BLOCK as usize }>;
type Grid = [[u16; SIDE]; SIDE];
/// A bit for each cell that is not blank. Unlike a grid, it fits the fastest cache.
type Marks = [[u64; SIDE / WORD]; SIDE];
const WORD: usize = u64::BITS as usize;

/// Both hold y above x. A carry from one into the other is too small to matter.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Blip {
    /// Where its line is in the middle of step zero. The bits of `GRID_MASK` say which grid it is on.
    start: u64,
    pace: u64,
}

const GRID_MASK: u64 = 3;

/// When a blip holds, and how well.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Window {
    first: u32,
    /// Zero when there is no blip.
    steps: u16,
    /// The furthest that the projectile reaches from it along either axis, in cells with `REACH_BITS`, rounded up.
    reach: u16,
}

impl Window {
    #[inline(always)]
    fn holds(self, step: u64) -> bool {
        (step as u32).wrapping_sub(self.first) < u32::from(self.steps)
    }
}

fn pack(vector: Vec2, grid: usize) -> u64 {
    let (x, y) = vector.bits();
    (((y >> SHIFTS[grid]) as u64) << u32::BITS).wrapping_add(i64::from((x >> SHIFTS[grid]) as i32) as u64)
}

impl Blip {
    /// A blip and a window that holds `step`, unless the projectile is too fast or large, or may expire in that step.
    fn new(record: &ProjectileRecord, step: u64) -> Option<(Self, Window)> {
        let course = &record.course;
        let left = record.lifetime.checked_sub(record.age(step) + 1).filter(|&left| left > 0)?;
        let tick = course.seconds(course.start.wrapping_add(1));
        let middle = course.seconds(step) + tick * Fx::HALF;
        let (position, velocity) = (course.position(middle), course.velocity_at(middle));
        let travel = velocity * tick;
        let mut reach = record.radius + record.length + travel.x.abs().max(travel.y.abs()) * Fx::HALF + SLACK;
        let mut window = STRAIGHT_STEPS;
        if !course.is_straight() {
            // It leaves its tangent by at most `a t² / 2`, where `a` bounds the whole acceleration.
            let size = |vector: Vec2| vector.x.abs() + vector.y.abs();
            let (seconds, gain) = (tick * (CURVED_STEPS as i32 + 1), size(course.acceleration));
            let most = gain + course.turn_rate.abs() * (size(velocity) + gain * seconds);
            (reach, window) = (reach + most * seconds * seconds * Fx::HALF, CURVED_STEPS);
        }
        let grid = BORDERS.iter().position(|&border| reach <= border)?;
        let pace = pack(travel, grid);
        let start = pack(position, grid).wrapping_sub(pace.wrapping_mul(step)) & !GRID_MASK | grid as u64;
        let window = Window {
            first: (step as u32).wrapping_sub(window),
            steps: (window + window.min(left)) as u16,
            reach: (reach.to_bits() >> (SHIFTS[grid] + CELL_BITS - REACH_BITS)) as u16 + 1,
        };
        (position.x.abs().max(position.y.abs()) < MAX_POSITION - WINDOW_RANGE).then_some((Self { start, pace }, window))
    }

    #[inline(always)]
    fn grid(&self) -> usize {
        (self.start & GRID_MASK) as usize
    }

    /// Where it is in the middle of `step`.
    #[inline(always)]
    fn locate(&self, step: u64) -> u64 {
        self.start.wrapping_add(self.pace.wrapping_mul(step))
    }

    /// Whether the projectile may reach the box around `center`, or one of that box's repeats, in a step of `window`.
    #[inline(always)]
    fn reaches(&self, window: Window, step: u64, center: Vec2, half: Vec2) -> bool {
        let (grid, reach) = (self.grid(), i64::from(window.reach) << (CELL_BITS - REACH_BITS));
        let offset = self.locate(step).wrapping_sub(pack(center, grid));
        let is_near = |offset: i32, half: Fx| i64::from(offset).abs() <= reach + (half.to_bits() >> SHIFTS[grid]);
        is_near(offset as i32, half.x) & is_near((offset >> u32::BITS) as i32, half.y)
    }

    /// Its row and column in `step`.
    #[inline(always)]
    fn place(&self, step: u64) -> (usize, usize) {
        let at = self.locate(step);
        (usize::from((at >> (u32::BITS + CELL_BITS)) as u8), usize::from((at >> CELL_BITS) as u8))
    }

    #[inline(always)]
    fn cell(&self, grids: &[Grid], step: u64) -> u16 {
        let (row, column) = self.place(step);
        grids[self.grid()][row][column]
    }

    #[inline(always)]
    fn is_marked(&self, marks: &[Marks], step: u64) -> bool {
        let (row, column) = self.place(step);
        marks[self.grid()][row][column / WORD] >> (column % WORD) & 1 == 1
    }
}

/// What a projectile may hit in a step.
#[derive(Clone, Copy)]
pub(super) enum Suspects {
    One(u32),
    /// Ask the trees.
    Unknown,
}

pub(crate) struct Radar<'s> {
    pub(super) live: BitSet<'s>,
    blips: Buf<'s, Blip>,
    windows: Buf<'s, Window>,
    /// Static and sleeping shapes, and places where such shapes used to be.
    settled: Buf<'s, Grid>,
    /// The same, and during a sweep the active shapes too.
    grids: Buf<'s, Grid>,
    /// Of `grids`.
    marks: Buf<'s, Marks>,
    /// Shapes painted on `settled` since it was blank.
    painted: u32,
}

impl<'s> Radar<'s> {
    pub(crate) fn new(memory: &mut Memory<'s>, capacity: Capacity) -> Result<Self, Error> {
        let (blips, grids) = if capacity.projectiles < MIN_CAPACITY { (0, 0) } else { (capacity.projectiles, GRIDS) };
        Ok(Self {
            live: BitSet::new(memory, capacity.projectiles)?,
            blips: memory.take(blips.next_multiple_of(BLOCK) as usize)?,
            windows: memory.take(blips.next_multiple_of(BLOCK) as usize)?,
            settled: memory.take(grids)?,
            grids: memory.take(grids)?,
            marks: memory.take(grids)?,
            painted: 0,
        })
    }

    /// Follows any change to a projectile, its removal included.
    #[inline]
    pub(crate) fn reset(&mut self, index: u32, alive: bool) {
        self.live.set(index, alive);
        if let Some(window) = self.windows.get_mut(index as usize) {
            window.steps = 0;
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
                for_cells(proxy.bounds, |grid, row, column| paint(&mut self.settled[grid][row][column], shape));
                self.erase(proxy.bounds);
                self.painted += 1;
            }
        }
    }

    /// Paints an active shape, until its bounds are erased.
    pub(super) fn paint(&mut self, shape: u32, bounds: Bounds) {
        let (grids, marks): (&mut [Grid], &mut [Marks]) = (&mut self.grids, &mut self.marks);
        for_cells(bounds, |grid, row, column| {
            paint(&mut grids[grid][row][column], shape);
            marks[grid][row][column / WORD] |= 1 << (column % WORD);
        });
    }

    /// Leaves only the settled shapes within `bounds`.
    pub(super) fn erase(&mut self, bounds: Bounds) {
        let (grids, settled): (&mut [Grid], &[Grid]) = (&mut self.grids, &self.settled);
        let marks: &mut [Marks] = &mut self.marks;
        for_cells(bounds, |grid, row, column| {
            let (cell, word) = (settled[grid][row][column], &mut marks[grid][row][column / WORD]);
            grids[grid][row][column] = cell;
            *word = *word & !(1 << (column % WORD)) | u64::from(cell != BLANK) << (column % WORD);
        });
    }

    /// Fills `found` with the next projectiles from `*cursor` on that need a look in `step`, and says if there are any.
    /// Without `covered`, which gives all that a shape covers in the step, the grids are not used.
    #[inline]
    pub(super) fn scan(
        &self,
        cursor: &mut u32,
        step: u64,
        covered: Option<impl Fn(u32) -> Bounds>,
        found: &mut Found,
    ) -> bool {
        found.clear();
        while found.len() < BLOCK as usize
            && let Some(first) = self.live.next(cursor).map(|index| index / BLOCK * BLOCK)
        {
            *cursor = first + BLOCK;
            let Some(covered) = &covered else {
                found.extend(ones(self.live.word(first)).map(|bit| first + bit));
                continue;
            };
            let block = first as usize..(first + BLOCK) as usize;
            let (grids, blips, windows): (&[Grid], _, _) =
                (&self.grids, &self.blips[block.clone()], &self.windows[block]);
            let marks: &[Marks] = &self.marks;
            let mut marked = bits(blips, |blip| blip.is_marked(marks, step));
            if windows.iter().fold(false, |any, window| any | !window.holds(step)) {
                marked |= bits(windows, |window| !window.holds(step));
            }
            for bit in ones(marked & self.live.word(first)) {
                let (blip, window) = (&blips[bit as usize], windows[bit as usize]);
                let is_near = match blip.cell(grids, step) {
                    _ if !window.holds(step) => true,
                    MANY => true,
                    mark => {
                        let Bounds { min, max } = covered(u32::from(mark) - 1);
                        let (width, height) = max.minus(min).bits();
                        let half = Vec2::raw(width >> 1, height >> 1);
                        blip.reaches(window, step, min.plus(half), half)
                    }
                };
                // Without a branch, which could not be predicted.
                found.extend([first + bit]);
                found.truncate(found.len() - usize::from(!is_near));
            }
        }
        !found.is_empty()
    }

    /// What a projectile may hit in `step`, unless it is sure to hit nothing. It gets a new blip if it needs one.
    #[inline]
    pub(super) fn suspects(&mut self, index: u32, record: &ProjectileRecord, step: u64) -> Option<Suspects> {
        let (blip, window) = (&mut self.blips[index as usize], &mut self.windows[index as usize]);
        if !window.holds(step) {
            let Some(new) = Blip::new(record, step) else { return Some(Suspects::Unknown) };
            (*blip, *window) = new;
        }
        match blip.cell(&self.grids, step) {
            BLANK => None,
            MANY => Some(Suspects::Unknown),
            mark => Some(Suspects::One(u32::from(mark) - 1)),
        }
    }

    /// In order, a superset of the projectiles that touched a disc during `step`.
    pub(super) fn near(&self, step: u64, center: Vec2, radius: Fx) -> impl Iterator<Item = u32> {
        self.live.iter().filter(move |&index| {
            let window = self.windows.get(index as usize).filter(|window| window.holds(step));
            window.is_none_or(|&window| {
                self.blips[index as usize].reaches(window, step, center, Vec2::new(radius, radius))
            })
        })
    }
}

/// A bit for each of a block's `items`.
#[inline(always)]
fn bits<T>(items: &[T], is_set: impl Fn(&T) -> bool) -> u64 {
    items.iter().rev().fold(0, |bits, item| bits * 2 + u64::from(is_set(item)))
}

/// The places of the bits that are set, from the lowest.
#[inline(always)]
fn ones(mut bits: u64) -> impl Iterator<Item = u32> {
    core::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros())?;
        bits &= bits - 1;
        Some(lowest)
    })
}

#[inline(always)]
fn paint(cell: &mut u16, shape: u32) {
    let mark = (shape + 1).min(MANY.into()) as u16;
    *cell = if *cell == BLANK || *cell == mark { mark } else { MANY };
}

/// Visits the grid, row and column of each cell within a border of `bounds`.
#[inline(always)]
fn for_cells(bounds: Bounds, mut visit: impl FnMut(usize, usize, usize)) {
    for (grid, border) in BORDERS.into_iter().enumerate() {
        let span = |low: Fx, high: Fx| {
            let [low, high] = [low - border, high + border].map(|edge| edge.to_bits() >> (SHIFTS[grid] + CELL_BITS));
            (low..(high + 1).min(low + SIDE as i64)).map(|cell| usize::from(cell as u8))
        };
        let columns = span(bounds.min.x, bounds.max.x);
        span(bounds.min.y, bounds.max.y).for_each(|row| columns.clone().for_each(|column| visit(grid, row, column)));
    }
}
