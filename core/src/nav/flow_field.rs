//! The cost from each node to one goal: Dijkstra's search, run only as far as it has been asked about.
//!
//! The queue is Dial's ring of buckets. A bucket is as wide as the cheapest move, so its nodes cannot improve each other
//! and need no order. When costs change, the field is repaired as by Ramalingam and Reps: the labels that no longer have
//! a neighbour to come from are dropped, and the search goes on from their edge. Only final labels are ever read, so no
//! answer depends on how far the search has run.

use alloc::collections::BinaryHeap;
use alloc::vec;
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::area::{Area, Spot};
use super::footprint::Footprint;

/// The cost of a straight move over open ground.
pub(crate) const STRAIGHT: u32 = 128;
/// 128 √2, within 0.011%.
const DIAGONAL: u32 = 181;
/// No way is known. One that would cost this much, which is 33 million cells of open ground, does not count.
const FAR: u32 = u32::MAX;
/// More than the dearest move spans: 255 √2 buckets.
const BUCKETS: usize = 512;
/// The straight moves come first.
const MOVES: [Spot; 8] = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];
/// A field starts this far round its goal, so that a short chase costs little on a large map.
const FIRST_REACH: i32 = 32;

pub(super) struct FlowField {
    goal: Spot,
    /// How far the nodes of cost zero are from the goal, which is not zero if the goal is in a wall.
    goal_depth: i32,
    /// The nodes that have room for a label: those within `reach` of the goal.
    window: Area,
    reach: i32,
    /// The complement of each node's cost, so that fresh memory means `FAR`.
    labels: Vec<u32>,
    /// Labels below this bucket are final.
    bucket: u32,
    /// The highest that `bucket` has been before a repair.
    furthest_bucket: u32,
    /// The ring, as a list for each bucket through `entries`: one more than an index, or zero.
    heads: Vec<u32>,
    entries: Vec<Entry>,
    free_entry: u32,
    in_ring: usize,
    /// What a repair has queued, by bucket. It may lie further ahead than the ring reaches.
    waiting: BinaryHeap<Reverse<(u32, Spot)>>,
}

#[derive(Clone, Copy)]
struct Entry {
    node: (u16, u16),
    next: u32,
}

impl FlowField {
    pub(super) fn new(footprint: &Footprint, goal: Spot) -> Self {
        let (sources, goal_depth) = footprint.stand_ins(goal);
        let reach = goal_depth + FIRST_REACH;
        let window = Area::around(goal, reach).within(footprint.area);
        let mut labels = vec![0; window.len()];
        sources.iter().for_each(|&source| labels[window.index(source)] = !0);
        let waiting = sources.into_iter().map(|source| Reverse((0, source))).collect();
        let (heads, entries) = (vec![0; BUCKETS], Vec::new());
        Self {
            goal,
            goal_depth,
            window,
            reach,
            labels,
            bucket: 0,
            furthest_bucket: 0,
            heads,
            entries,
            free_entry: 0,
            in_ring: 0,
            waiting,
        }
    }

    /// The memory that it holds, in words.
    pub(super) fn size(&self) -> usize {
        self.labels.len() + BUCKETS
    }

    /// Whether the goal itself is open.
    pub(super) fn reaches_goal(&self) -> bool {
        self.goal_depth == 0
    }

    /// The cost from `node` to the goal, if there is a way that costs at most `limit`.
    pub(super) fn cost(&mut self, footprint: &Footprint, node: Spot, limit: u32) -> Option<u32> {
        if footprint.cost(node) == 0 {
            return None;
        }
        while self.label(node).min(limit) / STRAIGHT >= self.bucket && self.expand_bucket(footprint) {}
        Some(self.label(node)).filter(|&cost| cost != FAR && cost <= limit)
    }

    /// The neighbours that a cheapest way from `node` can go to next. Its cost must have been asked for.
    #[inline]
    pub(super) fn next_nodes(&self, footprint: &Footprint, node: Spot) -> impl Iterator<Item = Spot> {
        let cost = self.label(node);
        self.offers(footprint, node).filter_map(move |(to, offer)| (offer == cost).then_some(to))
    }

    #[inline]
    pub(super) fn label(&self, node: Spot) -> u32 {
        if self.window.contains(node) { !self.labels[self.window.index(node)] } else { FAR }
    }

    /// Each labelled neighbour that `node` can move to, with the cost of the way through it.
    #[inline]
    fn offers(&self, footprint: &Footprint, (x, y): Spot) -> impl Iterator<Item = (Spot, u32)> {
        let count = if footprint.cost((x, y)) == 0 { 0 } else { 4 + 4 * usize::from(footprint.diagonals) };
        MOVES[..count].iter().filter_map(move |&(dx, dy)| {
            let (to, is_straight) = ((x + dx, y + dy), dx * dy == 0);
            let (label, entry_cost) = (self.label(to), u32::from(footprint.cost(to)));
            let offer = label.saturating_add(entry_cost * if is_straight { STRAIGHT } else { DIAGONAL });
            let passes_corners = || is_straight || footprint.cost((to.0, y)) != 0 && footprint.cost((x, to.1)) != 0;
            (offer != FAR && entry_cost != 0 && passes_corners()).then_some((to, offer))
        })
    }

    /// Makes one more bucket final, and says whether there was any to do.
    fn expand_bucket(&mut self, footprint: &Footprint) -> bool {
        if self.in_ring == 0 {
            let Some(&Reverse((next, _))) = self.waiting.peek() else { return false };
            self.bucket = next;
        }
        while let Some(&Reverse((_, node))) = self.waiting.peek().filter(|entry| entry.0.0 == self.bucket) {
            self.waiting.pop();
            self.enqueue(node, self.bucket);
        }
        // A node is no more cells from a source than its bucket's number.
        while self.bucket as i32 + self.goal_depth >= self.reach && self.window != footprint.area {
            self.widen(footprint);
        }
        let mut link = core::mem::take(&mut self.heads[self.bucket as usize % BUCKETS]);
        while link != 0 {
            let Entry { node, next } = self.entries[link as usize - 1];
            self.entries[link as usize - 1].next = core::mem::replace(&mut self.free_entry, link);
            self.in_ring -= 1;
            self.expand(footprint, (node.0.into(), node.1.into()));
            link = next;
        }
        self.bucket += 1;
        true
    }

    /// Relaxes each neighbour that can move into `node`, unless the node has since moved to another bucket.
    #[inline(always)]
    fn expand(&mut self, footprint: &Footprint, (x, y): Spot) {
        let (at, at_cost) = (self.window.index((x, y)), footprint.area.index((x, y)));
        let label = !self.labels[at];
        if label / STRAIGHT != self.bucket || label == FAR {
            return;
        }
        let (row, cost_row) = (self.window.width() as isize, footprint.area.width() as isize);
        let cost =
            |dx: i32, dy: i32| footprint.costs[at_cost.wrapping_add_signed(dy as isize * cost_row + dx as isize)];
        let offers = [STRAIGHT, DIAGONAL].map(|length| label.saturating_add(length * u32::from(cost(0, 0))));
        for (dx, dy) in MOVES {
            let (from, is_straight) = (at.wrapping_add_signed(dy as isize * row + dx as isize), dx * dy == 0);
            let (known, offer) = (!self.labels[from], offers[usize::from(!is_straight)]);
            if offer < known
                && cost(dx, dy) != 0
                && (is_straight || footprint.diagonals && cost(dx, 0) != 0 && cost(0, dy) != 0)
            {
                self.labels[from] = !offer;
                // A node with a label in the same bucket is queued there, unless that was expanded before a repair.
                if known == FAR || known / STRAIGHT != offer / STRAIGHT || offer / STRAIGHT < self.furthest_bucket {
                    self.enqueue((x + dx, y + dy), offer / STRAIGHT);
                }
            }
        }
    }

    #[inline(always)]
    fn enqueue(&mut self, (x, y): Spot, bucket: u32) {
        debug_assert!(bucket - self.bucket < BUCKETS as u32);
        let head = &mut self.heads[bucket as usize % BUCKETS];
        let entry = Entry { node: (x as u16, y as u16), next: *head };
        if self.free_entry == 0 {
            self.entries.push(entry);
            *head = self.entries.len() as u32;
        } else {
            *head = self.free_entry;
            self.free_entry = core::mem::replace(&mut self.entries[*head as usize - 1], entry).next;
        }
        self.in_ring += 1;
    }

    fn widen(&mut self, footprint: &Footprint) {
        self.reach *= 2;
        let window = Area::around(self.goal, self.reach).within(footprint.area);
        let mut labels = vec![0; window.len()];
        for (row, y) in self.labels.chunks(self.window.width()).zip(self.window.low.1..) {
            labels[window.index((self.window.low.0, y))..][..row.len()].copy_from_slice(row);
        }
        (self.window, self.labels) = (window, labels);
    }

    /// Follows a change to the costs of the nodes in some areas.
    pub(super) fn repair(&mut self, footprint: &Footprint, changed: &[Area]) {
        let sources = Area::around(self.goal, self.goal_depth + 1);
        let has_lost_goal = if self.reaches_goal() { footprint.cost(self.goal) == 0 } else { true };
        let has_no_sources = self.reaches_goal() && self.label(self.goal) == FAR;
        if has_no_sources || has_lost_goal && changed.iter().any(|area| area.within(sources).len() > 0) {
            return *self = Self::new(footprint, self.goal);
        }
        // A move is affected by its two ends and the two nodes beside it.
        let areas = changed.iter().map(|area| area.grown(1, 1).within(self.window));
        let mut doubtful: Vec<Spot> = areas.flat_map(Area::spots).collect();
        let mut to_label = doubtful.clone();
        while let Some(node) = doubtful.pop() {
            let label = self.label(node);
            if label != FAR && label != 0 && self.offers(footprint, node).all(|(_, offer)| offer > label) {
                self.labels[self.window.index(node)] = !FAR;
                to_label.push(node);
                doubtful.extend(MOVES.map(|(dx, dy)| (node.0 + dx, node.1 + dy)));
            }
        }
        self.empty_ring();
        self.furthest_bucket = self.furthest_bucket.max(self.bucket);
        for node in to_label {
            let best = self.offers(footprint, node).map(|(_, offer)| offer).min();
            if let Some(best) = best.filter(|&best| best < self.label(node)) {
                self.labels[self.window.index(node)] = !best;
                self.waiting.push(Reverse((best / STRAIGHT, node)));
                self.bucket = self.bucket.min(best / STRAIGHT);
            }
        }
    }

    /// Moves the ring's entries to `waiting`, since the search may go back further than the ring reaches.
    fn empty_ring(&mut self) {
        for bucket in self.bucket..self.bucket + BUCKETS as u32 {
            let mut link = core::mem::take(&mut self.heads[bucket as usize % BUCKETS]);
            while link != 0 {
                let Entry { node, next } = self.entries[link as usize - 1];
                self.waiting.push(Reverse((bucket, (node.0.into(), node.1.into()))));
                link = next;
            }
        }
        self.entries.clear();
        (self.free_entry, self.in_ring) = (0, 0);
    }
}
