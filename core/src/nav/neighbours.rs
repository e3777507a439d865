//! A spatial hash of the units, built afresh by a counting sort. It only nominates: callers measure the distance, and
//! sum in integers, so no result depends on its layout.

use alloc::vec::Vec;

use super::coarse::Coarse;

/// A unit as others see it, in metres and seconds.
#[derive(Clone, Copy, Default)]
pub(crate) struct Agent {
    pub(crate) position: Coarse,
    /// A speed of 400 m/s takes 26 bits.
    pub(crate) velocity: [i32; 2],
    pub(crate) radius: i32,
    pub(crate) body: u32,
}

impl Agent {
    #[inline]
    pub(crate) fn velocity(&self) -> Coarse {
        Coarse { x: self.velocity[0].into(), y: self.velocity[1].into() }
    }
}

/// The plane is cut into square buckets, which wrap round a square table.
#[derive(Default)]
pub(crate) struct Neighbours {
    /// The base 2 logarithms of a bucket's side, and of the table's.
    bucket_bits: u32,
    side_bits: u32,
    /// Where each bucket starts in `sorted`, and then the end.
    starts: Vec<u32>,
    sorted: Vec<Agent>,
    pub(crate) largest_radius: i64,
}

impl Neighbours {
    pub(crate) fn build(&mut self, agents: &[Agent]) {
        let radii = agents.iter().map(|agent| i64::from(agent.radius));
        self.largest_radius = radii.clone().max().unwrap_or(0);
        self.bucket_bits = (5 * radii.sum::<i64>() / agents.len().max(1) as i64).max(1).ilog2();
        self.side_bits = agents.len().max(1).ilog2() / 2 + 1;
        self.starts.clear();
        self.starts.resize((1 << (2 * self.side_bits)) + 1, 0);
        for agent in agents {
            let bucket = self.bucket(agent.position);
            self.starts[bucket] += 1;
        }
        self.starts.iter_mut().fold(0, |total, start| {
            *start += total;
            *start
        });
        self.sorted.resize(agents.len(), Agent::default());
        for agent in agents {
            let bucket = self.bucket(agent.position);
            self.starts[bucket] -= 1;
            self.sorted[self.starts[bucket] as usize] = *agent;
        }
    }

    #[inline]
    fn wrap(&self, place: i64) -> usize {
        (place & ((1 << self.side_bits) - 1)) as usize
    }

    #[inline]
    fn bucket(&self, point: Coarse) -> usize {
        self.wrap(point.y >> self.bucket_bits) << self.side_bits | self.wrap(point.x >> self.bucket_bits)
    }

    /// Visits, once each, every agent whose centre is within `reach` of `point` along both axes, with its offset.
    #[inline]
    pub(crate) fn for_each(&self, point: Coarse, reach: i64, mut visit: impl FnMut(&Agent, Coarse)) {
        let side = 1_usize << self.side_bits;
        let span = |part: i64| {
            let (first, last) = ((part - reach) >> self.bucket_bits, (part + reach) >> self.bucket_bits);
            (self.wrap(first), (last - first + 1).min(side as i64) as usize)
        };
        let ((column, columns), (first_row, rows)) = (span(point.x), span(point.y));
        let (end, wrapped) = ((column + columns).min(side), (column + columns).saturating_sub(side));
        for row in first_row..first_row + rows {
            let starts = &self.starts[(row & (side - 1)) * side..];
            for (start, end) in [(starts[column], starts[end]), (starts[0], starts[wrapped])] {
                for agent in &self.sorted[start as usize..end as usize] {
                    let offset = agent.position - point;
                    if offset.extent() <= reach {
                        visit(agent, offset);
                    }
                }
            }
        }
    }
}
