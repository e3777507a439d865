//! Picks out the pairs that may have a contact, in order, from the awake pairs and each shape's list of the level.

use super::{ContactSink, PAIRS, Pass};
use crate::Vec2;
use crate::math::lanes::with_cpu_features;
use crate::physics::collide::crowd::MOST_NEIGHBOURS;
use crate::physics::collide::narrow_phase::measure;
use crate::physics::collide::neighbours::{Neighbours, kind};
use crate::physics::collide::proxy::{Proxy, class};
use crate::physics::model::contact::Contact;
use crate::physics::model::shape_record::SENSOR;
use crate::storage::{BitSet, NONE};

impl<S: ContactSink> Pass<'_, '_, S> {
    /// Walks the awake shapes in order. Most have only awake neighbours, and their pairs are taken in long runs.
    pub(super) fn run(
        &mut self,
        proxies: &[Proxy],
        neighbours: &mut Neighbours<'_>,
        active_shapes: &BitSet<'_>,
        mut recalled: &[Contact],
    ) {
        // The first awake pair that has been neither queued nor passed over, and where the present run of reused shapes began.
        let (mut done, mut first_reused) = (0, None);
        let (mut rank, is_complete) = (1, neighbours.awake.is_complete());
        while let Some((a, run, count)) = neighbours.awake.ranked(rank) {
            rank += 1;
            let own = &proxies[a as usize];
            if self.active.is_reused(own.slot) {
                if first_reused.is_none() {
                    first_reused = Some(a);
                    self.queue_awake(&neighbours.awake.sorted()[done..run.start], proxies);
                }
                done = run.end;
                continue;
            }
            if let Some(first) = first_reused.take() {
                self.flush(proxies);
                self.recall(&mut recalled, first..a, proxies);
            }
            let is_usual = is_complete & (count <= MOST_NEIGHBOURS);
            if is_usual & !neighbours.may_be_near(a, kind::LEVEL) {
                continue;
            }
            self.queue_awake(&neighbours.awake.sorted()[done..run.start], proxies);
            done = run.start;
            if !is_usual && self.pair_if_crowded_or_unlisted(neighbours, proxies, active_shapes, a) {
                done = run.end;
                continue;
            }
            let (level, awake) = neighbours.level_of(a, own);
            let pairs = &awake.sorted()[..run.end];
            for &b in level {
                // The level is mostly built first, so that no awake pair comes before.
                let before = pairs[done..].iter().take_while(|pair| pair[1] < b).count();
                if before > 0 {
                    self.queue_awake(&pairs[done..done + before], proxies);
                    done += before;
                }
                self.queue((a, b), is_paired((a, b), own, &proxies[b as usize], 0), proxies);
            }
        }
        self.queue_awake(&neighbours.awake.sorted()[done..], proxies);
        self.flush(proxies);
        if let Some(first) = first_reused {
            self.recall(&mut recalled, first..NONE, proxies);
        }
        self.end_before(u64::MAX);
        self.mark_ghost_contacts(proxies);
    }

    /// Queues a pair if it `is_wanted`, without a branch: whether bounds overlap is too random for the CPU to predict.
    #[inline(always)]
    fn queue(&mut self, pair: (u32, u32), is_wanted: bool, proxies: &[Proxy]) {
        self.queue[self.queued % PAIRS] = pair;
        self.queued += usize::from(is_wanted);
        if self.queued == PAIRS {
            self.flush(proxies);
        }
    }

    /// Queues those of the awake pairs whose exact bounds meet, unless they are known to be apart.
    #[inline(always)]
    fn queue_awake(&mut self, mut pairs: &[[u32; 2]], proxies: &[Proxy]) {
        while !pairs.is_empty() && self.awake != 0 {
            let next;
            (next, pairs) = pairs.split_at(pairs.len().min(PAIRS - self.queued));
            with_cpu_features(
                self.vector,
                #[inline(always)]
                || self.pick(next, proxies),
            );
            if self.queued > PAIRS / 2 {
                self.flush(proxies);
            }
        }
    }

    /// As `queue_awake`, for pairs that all fit the queue.
    #[inline(always)]
    fn pick(&mut self, pairs: &[[u32; 2]], proxies: &[Proxy]) {
        let (mut queued, mut any_apart, apart) = (self.queued, false, self.clearances.test());
        for &[a, b] in pairs {
            let (own, other) = (&proxies[a as usize], &proxies[b as usize]);
            let is_apart = self.uses_clearances && apart(a, b);
            debug_assert!(!is_apart || measure(self.state, self.active, (a, b), own, other, Vec2::ZERO).is_none());
            self.queue[queued % PAIRS] = (a, b);
            queued += usize::from(own.bounds.meets(&other.bounds) & !is_apart);
            any_apart |= is_apart;
        }
        drop(apart);
        self.queued = queued;
        self.clearances.is_in_use |= any_apart;
    }

    #[inline(never)]
    fn flush(&mut self, proxies: &[Proxy]) {
        let (queue, len) = (self.queue, core::mem::take(&mut self.queued));
        self.visit_all(&queue[..len], proxies);
    }

    /// Pairs a shape if it is crowded, or if the awake pairs were too many to list, and says whether it did.
    #[cold]
    #[inline(never)]
    fn pair_if_crowded_or_unlisted(
        &mut self,
        neighbours: &mut Neighbours<'_>,
        proxies: &[Proxy],
        active: &BitSet<'_>,
        a: u32,
    ) -> bool {
        let (own, awake, is_complete) = (&proxies[a as usize], self.awake, neighbours.awake.is_complete());
        let is_wanted = |b: u32| is_paired((a, b), own, &proxies[b as usize], awake);
        let search = |pass: &mut Self, neighbours: &mut Neighbours<'_>, most: usize| {
            let found = neighbours.search_to_pair(a, own, most);
            found.map(|found| found.iter().for_each(|&b| pass.queue((a, b), is_wanted(b), proxies))).is_some()
        };
        if !is_complete && !neighbours.crowded.contains(a) && search(self, neighbours, MOST_NEIGHBOURS) {
            return true;
        }
        if !neighbours.is_crowded(self.state, proxies, active, a) {
            return !is_complete && search(self, neighbours, usize::MAX);
        }
        self.flush(proxies);
        neighbours.visit_from_crowded(a, proxies, |b| is_wanted(b) && self.visit_one((a, b), proxies));
        true
    }
}

/// Whether `a` is to test the pair: it has all its pairs with the level, and those with awake shapes of higher index.
/// `awake` is `kind::AWAKE`, or zero to leave out the pairs of moving shapes.
#[inline(always)]
fn is_paired((a, b): (u32, u32), own: &Proxy, other: &Proxy, awake: u32) -> bool {
    let owned = u32::from(kind::LEVEL) | (u32::from(a < b) << class::AWAKE) & awake;
    (owned >> other.class & 1 == 1) & !other.has(SENSOR) & own.may_meet(other)
}
