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
/// A world with room for fewer projectiles has no grids, which take 768 kB.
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

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Blip {
    /// y above x, in the middle of step `first`. A carry from one into the other is too small to matter.
    at: u64,
    pace: u64,
    first: u32,
    /// The length of the window. Zero when there is none.
    steps: u16,
    grid: u8,
    /// The furthest that the projectile reaches from it along either axis, in cells with `REACH_BITS`, rounded up.
    reach: u8,
}

fn pack(vector: Vec2, grid: usize) -> u64 {
    let (x, y) = vector.bits();
    (((y >> SHIFTS[grid]) as u64) << u32::BITS).wrapping_add(i64::from((x >> SHIFTS[grid]) as i32) as u64)
}

impl Blip {
    /// A blip whose window holds `step`, unless the projectile is too fast or large, or may expire in that step.
    fn new(record: &ProjectileRecord, step: u64) -> Option<Self> {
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
        (position.x.abs().max(position.y.abs()) < MAX_POSITION - WINDOW_RANGE).then(|| Self {
            at: pack(position, grid).wrapping_sub(pace.wrapping_mul(window.into())),
            pace,
            first: (step as u32).wrapping_sub(window),
            steps: (window + window.min(left)) as u16,
            grid: grid as u8,
            reach: (reach.to_bits() >> (SHIFTS[grid] + CELL_BITS - REACH_BITS)) as u8 + 1,
        })
    }

    /// Where it is in the middle of `step`, and whether that is within its window.
    #[inline(always)]
    fn locate(&self, step: u64) -> (u64, bool) {
        let elapsed = (step as u32).wrapping_sub(self.first);
        (self.at.wrapping_add(self.pace.wrapping_mul(elapsed.into())), elapsed < u32::from(self.steps))
    }

    /// Whether, from `at`, the projectile may reach the box around `center`, or one of that box's repeats.
    #[inline(always)]
    fn reaches(&self, at: u64, center: Vec2, half: Vec2) -> bool {
        let (grid, reach) = (usize::from(self.grid), i64::from(self.reach) << (CELL_BITS - REACH_BITS));
        let offset = at.wrapping_sub(pack(center, grid));
        let is_near = |offset: i32, half: Fx| i64::from(offset).abs() <= reach + (half.to_bits() >> SHIFTS[grid]);
        is_near(offset as i32, half.x) & is_near((offset >> u32::BITS) as i32, half.y)
    }

    #[inline(always)]
    fn cell(&self, grids: &[Grid], at: u64) -> u16 {
        let (column, row) = ((at >> CELL_BITS) as u8, (at >> (u32::BITS + CELL_BITS)) as u8);
        grids[usize::from(self.grid)][usize::from(row)][usize::from(column)]
    }
}

/// What a projectile may hit in a step.
#[derive(Clone, Copy)]
pub(super) enum Suspects {
    Nothing,
    One(u32),
    /// Ask the trees.
    Unknown,
}

pub(crate) struct Radar<'s> {
    pub(super) live: BitSet<'s>,
    blips: Buf<'s, Blip>,
    /// Static and sleeping shapes, and places where such shapes used to be.
    settled: Buf<'s, Grid>,
    /// The same, and during a sweep the active shapes too.
    grids: Buf<'s, Grid>,
    /// Shapes painted on `settled` since it was blank.
    painted: u32,
}

impl<'s> Radar<'s> {
    pub(crate) fn new(memory: &mut Memory<'s>, capacity: Capacity) -> Result<Self, Error> {
        let (blips, grids) = if capacity.projectiles < MIN_CAPACITY { (0, 0) } else { (capacity.projectiles, GRIDS) };
        Ok(Self {
            live: BitSet::new(memory, capacity.projectiles)?,
            blips: memory.take(blips.next_multiple_of(BLOCK) as usize)?,
            settled: memory.take(grids)?,
            grids: memory.take(grids)?,
            painted: 0,
        })
    }

    /// Follows any change to a projectile, its removal included.
    #[inline]
    pub(crate) fn reset(&mut self, index: u32, alive: bool) {
        self.live.set(index, alive);
        if let Some(blip) = self.blips.get_mut(index as usize) {
            blip.steps = 0;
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
            (0..shapes).for_each(|shape| broad_phase.newly_settled.set(shape, true));
            self.painted = 0;
        }
        let mut cursor = 0;
        while let Some(shape) = broad_phase.newly_settled.take_next(&mut cursor) {
            let proxy = &broad_phase.proxies[shape as usize];
            if matches!(proxy.class, class::STATIC | class::ASLEEP) {
                paint(&mut self.settled, shape, proxy.bounds);
                self.erase(proxy.bounds);
                self.painted += 1;
            }
        }
    }

    /// Paints an active shape, until its bounds are erased.
    pub(super) fn paint(&mut self, shape: u32, bounds: Bounds) {
        paint(&mut self.grids, shape, bounds);
    }

    /// Leaves only the settled shapes within `bounds`.
    pub(super) fn erase(&mut self, bounds: Bounds) {
        let (grids, settled): (&mut [Grid], &[Grid]) = (&mut self.grids, &self.settled);
        for_cells(bounds, |grid, row, column| grids[grid][row][column] = settled[grid][row][column]);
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
            let (grids, blips): (&[Grid], _) = (&self.grids, &self.blips[first as usize..][..BLOCK as usize]);
            let marked = blips.iter().rev().fold(0, |bits, blip| {
                let (at, valid) = blip.locate(step);
                bits * 2 + u64::from(!valid | (blip.cell(grids, at) != BLANK))
            });
            for bit in ones(marked & self.live.word(first)) {
                let blip = &blips[bit as usize];
                let (at, valid) = blip.locate(step);
                let is_near = !valid
                    || match blip.cell(grids, at) {
                        MANY => true,
                        mark => {
                            let Bounds { min, max } = covered(u32::from(mark) - 1);
                            let half = Vec2::raw((max.x - min.x).to_bits() / 2, (max.y - min.y).to_bits() / 2);
                            blip.reaches(at, min.plus(half), half)
                        }
                    };
                found.extend(is_near.then_some(first + bit));
            }
        }
        !found.is_empty()
    }

    /// What the grids know about a projectile in `step`. It gets a new blip if it needs one.
    #[inline]
    pub(super) fn suspects(&mut self, index: u32, record: &ProjectileRecord, step: u64) -> Suspects {
        let blip = &mut self.blips[index as usize];
        if !blip.locate(step).1 {
            let Some(new) = Blip::new(record, step) else { return Suspects::Unknown };
            *blip = new;
        }
        match blip.cell(&self.grids, blip.locate(step).0) {
            BLANK => Suspects::Nothing,
            MANY => Suspects::Unknown,
            mark => Suspects::One(u32::from(mark) - 1),
        }
    }

    /// In order, a superset of the projectiles that touched a disc during `step`.
    pub(super) fn near(&self, step: u64, center: Vec2, radius: Fx) -> impl Iterator<Item = u32> {
        self.live.iter().filter(move |&index| {
            self.blips.get(index as usize).is_none_or(|blip| {
                let (at, valid) = blip.locate(step);
                !valid | blip.reaches(at, center, Vec2::new(radius, radius))
            })
        })
    }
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

fn paint(grids: &mut [Grid], shape: u32, bounds: Bounds) {
    let mark = (shape + 1).min(MANY.into()) as u16;
    for_cells(bounds, |grid, row, column| {
        let cell = &mut grids[grid][row][column];
        *cell = if *cell == BLANK || *cell == mark { mark } else { MANY };
    });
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
