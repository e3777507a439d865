//! Finds the overlapping pairs among many boxes, from scratch and in time that is linear in the boxes and the pairs.
//!
//! It is sweep and prune in horizontal strips. Each box has an *entry* in every strip that it reaches, and a radix sort puts
//! the entries in order of strip and then of left edge. An entry can then meet only those that follow it closely, which
//! are tested eight at a time. The strips are sized by the mean height, so boxes may be of any mix of sizes.

use bytemuck::{Pod, Zeroable};

use crate::geometry::Bounds;
use crate::math::lanes::{BATCH, Column, Lanes, Vector, Work, dispatch};
use crate::storage::Buf;
use crate::{Error, Memory};

/// Boxes count in 1/512 m, so that the difference of two edges within the world fits an `i32`.
const SHIFT: u32 = 23;
/// A box of height `h` reaches at most `h / strip + 2` strips, and a strip is over 1.5 times the mean height.
const ENTRIES_PER_BOX: usize = 3;
/// The last block of entries may be nearly empty, and it looks one block ahead.
const PADDING: usize = 2 * BATCH;
/// A key is a strip's number above a place along it, in this many bits at most.
const KEY_BITS: u32 = 30;
/// In an entry's tag: its box began in a lower strip. Two such boxes have met there already.
const CONTINUED: u32 = 1 << 31;
/// The search gives up after this many tests and overlaps for each box, so that a heap on one point costs no square.
const WORK_PER_BOX: usize = 64;

/// A box on a grid of 1/512 m, as `[min x, min y, max x, max y]`. Rounding every edge down keeps every overlap.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct GridBox(pub(super) [i32; 4]);

impl GridBox {
    pub(super) const EVERYWHERE: Self = Self([i32::MIN, i32::MIN, i32::MAX, i32::MAX]);

    #[inline(always)]
    pub(super) fn of(bounds: &Bounds) -> Self {
        let ((x0, y0), (x1, y1)) = (bounds.min.bits(), bounds.max.bits());
        let coarse = |edge: i64| {
            debug_assert!((edge >> SHIFT).abs() < 1 << 30, "moving shapes lie within 2^21 m of the origin");
            (edge >> SHIFT) as i32
        };
        Self([coarse(x0), coarse(y0), coarse(x1), coarse(y1)])
    }

    #[inline(always)]
    pub(super) fn contains(self, other: Self) -> bool {
        let ([x0, y0, x1, y1], inner) = (self.0, other.0);
        (x0 <= inner[0]) & (y0 <= inner[1]) & (inner[2] <= x1) & (inner[3] <= y1)
    }
}

/// A box, and what it collides with.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Item {
    pub(super) area: GridBox,
    pub(super) shape: u32,
    pub(super) body: u32,
    pub(super) layers: u32,
    pub(super) mask: u32,
}

impl Item {
    #[inline(always)]
    fn collides_with(&self, other: &Self) -> bool {
        (self.body != other.body) & (self.layers & other.mask != 0) & (other.layers & self.mask != 0)
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    /// Of the box's left edge.
    key: u32,
    /// The item's index, and `CONTINUED`.
    tag: u32,
}

/// How places become keys.
#[derive(Clone, Copy)]
struct Layout {
    origin: [i32; 2],
    /// The logarithm of a strip's height.
    strip_shift: u32,
    /// How many low bits of x a key drops, which is none unless the boxes are very far apart, and how many it keeps.
    x_shift: u32,
    x_bits: u32,
    /// The sort ignores this many low bits of a key: about half the mean width.
    unsorted_bits: u32,
    key_bits: u32,
}

impl Layout {
    #[inline(always)]
    fn of(items: &[Item]) -> Self {
        let (mut low, mut high, mut sums) = ([i32::MAX; 2], [i32::MIN; 2], [0u64; 2]);
        for Item { area: GridBox(edges), .. } in items {
            for axis in 0..2 {
                (low[axis], high[axis]) = (Ord::min(low[axis], edges[axis]), Ord::max(high[axis], edges[axis + 2]));
                sums[axis] += u64::from((edges[axis + 2] - edges[axis]) as u32);
            }
        }
        let bits = |value: u32| u32::BITS - value.leading_zeros();
        let [width, height] = sums.map(|sum| sum.div_ceil(items.len() as u64) as u32);
        // At least 1/16 m, which leaves a key some bits for x however far apart the boxes are.
        let strip_shift = bits(height + height / 2).max(5);
        let strip_bits = bits(high[1].abs_diff(low[1]) >> strip_shift);
        let all_x_bits = bits(high[0].abs_diff(low[0]));
        let x_bits = all_x_bits.min(KEY_BITS - strip_bits);
        let x_shift = all_x_bits - x_bits;
        let unsorted_bits = bits(width / 4).saturating_sub(x_shift).min(x_bits);
        Self { origin: low, strip_shift, x_shift, x_bits, unsorted_bits, key_bits: strip_bits + x_bits }
    }

    #[inline(always)]
    fn strip(&self, y: i32) -> u32 {
        (y - self.origin[1]) as u32 >> self.strip_shift
    }

    #[inline(always)]
    fn place(&self, x: i32) -> u32 {
        (x - self.origin[0]) as u32 >> self.x_shift
    }
}

/// The search's scratch.
pub(super) struct SweepAndPrune<'s> {
    entries: [Buf<'s, Entry>; 2],
    /// The radix sort's buckets.
    counts: Buf<'s, u32>,
    /// The sorted entries, as the five arrays of [`Strips`].
    columns: Buf<'s, i32>,
}

impl<'s> SweepAndPrune<'s> {
    pub(super) fn new(memory: &mut Memory<'s>, boxes: usize) -> Result<Self, Error> {
        let [entries, counts, columns] = Self::room(boxes);
        Ok(Self {
            entries: [memory.take_growing(entries)?, memory.take_growing(entries)?],
            counts: memory.take_growing(counts)?,
            columns: memory.take_growing(columns)?,
        })
    }

    pub(super) fn grow(&mut self, boxes: usize) {
        let [entries, counts, columns] = Self::room(boxes);
        self.entries.iter_mut().for_each(|buffer| buffer.resize(entries));
        self.counts.resize(counts);
        self.columns.resize(columns);
    }

    fn room(boxes: usize) -> [usize; 3] {
        let entries = ENTRIES_PER_BOX * boxes + PADDING;
        [entries, 4 * boxes, 5 * entries]
    }

    /// Fills `pairs` with the indices of the items that overlap and collide, each pair once and with its lower index first,
    /// and counts them. It may add some that nearly overlap. It gives up if the work is too much or `pairs` too short.
    pub(super) fn find(&mut self, items: &[Item], pairs: &mut [[u32; 2]], vector: Option<Vector>) -> Option<usize> {
        let mut len = Some(0);
        if items.len() > 1 {
            dispatch(vector, Find { scratch: self, items, pairs, len: &mut len });
        }
        len
    }
}

struct Find<'a, 's> {
    scratch: &'a mut SweepAndPrune<'s>,
    items: &'a [Item],
    pairs: &'a mut [[u32; 2]],
    len: &'a mut Option<usize>,
}

impl Work for Find<'_, '_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { scratch: SweepAndPrune { entries: [entries, spare], counts, columns }, items, pairs, len } = self;
        let layout = Layout::of(items);
        let count = enter(items, &layout, entries);
        let counts = &mut counts[..1 << (items.len().ilog2() + 2)];
        let sorted = sort(&mut entries[..count], &mut spare[..count], counts, &layout);
        let strips = Strips::new(sorted, items, &layout, columns);
        *len = strips.scan::<L>(count, Output { items, pairs, len: 0, work_left: WORK_PER_BOX * items.len() });
    }
}

/// Writes each item's entries, and counts them.
#[inline(always)]
fn enter(items: &[Item], layout: &Layout, entries: &mut [Entry]) -> usize {
    let (mut len, next_strip) = (0, 1 << layout.x_bits);
    for (item, index) in items.iter().zip(0..) {
        let [x0, y0, _, y1] = item.area.0;
        let (key, more) = (layout.strip(y0) << layout.x_bits | layout.place(x0), layout.strip(y1) - layout.strip(y0));
        // Whether there is a second entry is too random to predict, so one is always written.
        let continued = |strips: u32| Entry { key: key + strips * next_strip, tag: index | CONTINUED };
        entries[len..len + 2].copy_from_slice(&[Entry { key, tag: index }, continued(1)]);
        if more > 1 {
            (2..more + 1).for_each(|strips| entries[len + strips as usize] = continued(strips));
        }
        len += 1 + more as usize;
    }
    debug_assert!(len <= ENTRIES_PER_BOX * items.len());
    len
}

/// A radix sort, lowest digit first, in as few passes as the buckets allow. The result is in either buffer.
#[inline(always)]
fn sort<'a>(mut from: &'a mut [Entry], mut to: &'a mut [Entry], counts: &mut [u32], layout: &Layout) -> &'a [Entry] {
    let bits = layout.key_bits - layout.unsorted_bits;
    let passes = bits.div_ceil(counts.len().ilog2());
    for pass in 0..passes {
        let digit_bits = bits.div_ceil(passes);
        let (shift, mask) = (layout.unsorted_bits + pass * digit_bits, (1 << digit_bits) - 1);
        let (counts, digit) = (&mut counts[..=mask], |entry: &Entry| (entry.key >> shift) as usize & mask);
        counts.fill(0);
        from.iter().for_each(|entry| counts[digit(entry)] += 1);
        counts_to_starts(counts);
        for entry in &*from {
            let place = &mut counts[digit(entry)];
            to[*place as usize] = *entry;
            *place += 1;
        }
        core::mem::swap(&mut from, &mut to);
    }
    from
}

/// An exclusive prefix sum.
#[inline(always)]
pub(super) fn counts_to_starts(counts: &mut [u32]) {
    counts.iter_mut().fold(0, |start, count| start + core::mem::replace(count, start));
}

/// The sorted entries, one array for each number, and padded with entries that meet nothing.
struct Strips<'a> {
    /// The keys of the left and right edges. Those of different strips never overlap.
    lefts: &'a [i32],
    rights: &'a [i32],
    bottoms: &'a [i32],
    tops: &'a [i32],
    tags: &'a [i32],
    /// The bits of a key that are not in order.
    unsorted: i32,
}

#[inline(always)]
fn eight(values: &[i32], from: usize) -> [i32; BATCH] {
    let values = &values[from..from + BATCH];
    core::array::from_fn(|lane| values[lane])
}

#[inline(always)]
fn sign_bits<L: Lanes>(values: &Column) -> u8 {
    let mut bits = 0;
    for lane in (0..BATCH).step_by(L::WIDTH) {
        bits |= L::splat(0).bits_above(L::load(values, lane)) << lane;
    }
    bits as u8
}

impl<'a> Strips<'a> {
    #[inline(always)]
    fn new(entries: &[Entry], items: &[Item], layout: &Layout, columns: &'a mut [i32]) -> Self {
        let len = entries.len() + PADDING;
        let (lefts, rest) = columns.split_at_mut(len);
        let (rights, rest) = rest.split_at_mut(len);
        let (bottoms, rest) = rest.split_at_mut(len);
        let (tops, rest) = rest.split_at_mut(len);
        let (tags, strip_mask) = (&mut rest[..len], u32::MAX << layout.x_bits);
        for (i, &Entry { key, tag }) in entries.iter().enumerate() {
            let [_, y0, x1, y1] = items[(tag & !CONTINUED) as usize].area.0;
            (lefts[i], rights[i]) = (key as i32, (key & strip_mask | layout.place(x1)) as i32);
            (bottoms[i], tops[i], tags[i]) = (y0, y1, tag as i32);
        }
        lefts[entries.len()..].fill(i32::MAX);
        rights[entries.len()..].fill(0);
        Self { lefts, rights, bottoms, tops, tags, unsorted: (1 << layout.unsorted_bits) - 1 }
    }

    /// As bits, which of the eight entries from `first` on meet `own`.
    #[inline(always)]
    fn test<L: Lanes>(&self, [left, right, bottom, top, tag]: [i32; 5], first: usize) -> u8 {
        let (lefts, rights) = (eight(self.lefts, first), eight(self.rights, first));
        let (bottoms, tops, tags) = (eight(self.bottoms, first), eight(self.tops, first), eight(self.tags, first));
        let mut apart = Column([0; BATCH]);
        for lane in 0..BATCH {
            // Only the padding's stale heights can wrap, and its keys keep it apart.
            let (above, below) = (top.wrapping_sub(bottoms[lane]), tops[lane].wrapping_sub(bottom));
            apart.0[lane] = (right - lefts[lane]) | (rights[lane] - left) | above | below | tag & tags[lane];
        }
        !sign_bits::<L>(&apart)
    }

    #[inline(always)]
    fn entry(&self, i: usize) -> [i32; 5] {
        [self.lefts[i], self.rights[i], self.bottoms[i], self.tops[i], self.tags[i]]
    }

    /// Tests each entry against those that follow it, as far as its right edge.
    #[inline(always)]
    fn scan<L: Lanes>(&self, count: usize, mut output: Output<'_>) -> Option<usize> {
        for block in (0..count).step_by(BATCH) {
            // The first tests of eight entries share one loop over their hits, whose end is mispredicted once.
            let window = |values: &'a [i32]| &values[block..block + 2 * BATCH];
            let near = Self {
                lefts: window(self.lefts),
                rights: window(self.rights),
                bottoms: window(self.bottoms),
                tops: window(self.tops),
                tags: window(self.tags),
                unsorted: self.unsorted,
            };
            let mut hits = 0;
            for i in 0..BATCH {
                hits |= u64::from(near.test::<L>(near.entry(i), i + 1)) << (i * BATCH);
            }
            output.add(hits, |bit| [near.tags[bit / BATCH], near.tags[bit / BATCH + 1 + bit % BATCH]])?;

            let (rights, lasts, mut room) = (eight(near.rights, 0), eight(near.lefts, BATCH), Column([0; BATCH]));
            for lane in 0..BATCH {
                room.0[lane] = (rights[lane] | self.unsorted) - lasts[lane];
            }
            let mut unfinished = !sign_bits::<L>(&room);
            while unfinished != 0 {
                let i = block + unfinished.trailing_zeros() as usize;
                unfinished &= unfinished - 1;
                let (own, mut first) = (self.entry(i), i + 1 + BATCH);
                while self.lefts[first - 1] <= own[1] | self.unsorted {
                    output.add(self.test::<L>(own, first).into(), |bit| [own[4], self.tags[first + bit]])?;
                    first += BATCH;
                }
            }
        }
        Some(output.len)
    }
}

struct Output<'a> {
    items: &'a [Item],
    pairs: &'a mut [[u32; 2]],
    len: usize,
    work_left: usize,
}

impl Output<'_> {
    /// Adds a pair for each bit of `hits`, if its items collide.
    #[inline(always)]
    fn add(&mut self, mut hits: u64, tags: impl Fn(usize) -> [i32; 2]) -> Option<()> {
        let mut work = 1;
        while hits != 0 {
            let [a, b] = tags(hits.trailing_zeros() as usize % 64);
            let (a, b) = (a as u32 & !CONTINUED, b as u32 & !CONTINUED);
            *self.pairs.get_mut(self.len)? = [a.min(b), a.max(b)];
            self.len += usize::from(self.items[a as usize].collides_with(&self.items[b as usize]));
            (hits, work) = (hits & (hits - 1), work + 1);
        }
        self.work_left = self.work_left.checked_sub(work)?;
        Some(())
    }
}

#[cfg(all(test, feature = "alloc"))]
mod tests {
    use alloc::vec;
    use alloc::vec::Vec;

    use super::*;
    use crate::Rng;

    fn scattered(rng: &mut Rng) -> Vec<Item> {
        let (spread, size) = ([2_000, 20_000, 1 << 30][rng.below(3) as usize], 1 << rng.below(9));
        let mut at = [0; 2];
        let item = |shape: u32| {
            // Half lie by the one before, so that some overlap however wide the spread.
            let reach = if rng.below(2) == 0 { spread } else { size };
            at = at.map(|was: i32| if reach == size { was } else { -(spread as i32 / 2) } + rng.below(reach) as i32);
            let [width, height] = [(); 2].map(|()| {
                let most = if rng.below(30) == 0 { 50 * size } else { size };
                rng.below(most) as i32
            });
            let area = GridBox([at[0], at[1], at[0] + width, at[1] + height]);
            Item { area, shape, body: shape / 2, layers: 1 << (shape % 3), mask: 1 + rng.below(7) }
        };
        (0..size % 7 * 60 + 3).map(item).collect()
    }

    #[test]
    fn it_finds_each_pair_that_brute_force_does_once() {
        let (mut rng, mut total) = (Rng::new(1), 0);
        for case in 0..400 {
            let items = scattered(&mut rng);
            let mut search = SweepAndPrune::new(&mut Memory::heap(), 0).unwrap();
            search.grow(items.len());
            let mut pairs = vec![[0; 2]; items.len().pow(2)];
            let len = search.find(&items, &mut pairs, Vector::detect().filter(|_| case % 2 == 0)).unwrap();
            let pairs = &mut pairs[..len];
            pairs.sort_unstable();
            assert!(pairs.is_sorted_by(|a, b| a < b), "a pair is there twice in case {case}");
            for (a, b) in items.iter().flat_map(|a| items[a.shape as usize + 1..].iter().map(move |b| (a, b))) {
                let meet = |axis: usize| a.area.0[axis] <= b.area.0[axis + 2] && b.area.0[axis] <= a.area.0[axis + 2];
                let is_found = pairs.binary_search(&[a.shape, b.shape]).is_ok();
                // Only x is ever rounded.
                assert!(if meet(1) && a.collides_with(b) { is_found || !meet(0) } else { !is_found }, "case {case}");
            }
            total += len;
        }
        assert!(total > 5_000);
    }
}
