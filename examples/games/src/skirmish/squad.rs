//! The soldiers that an order is for, in few bytes.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

/// A set of slots in the sender's own army, so there is no way to name another seat's soldiers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Squad {
    /// Pairs of how many slots to pass over and how many to take. A block of any size takes a few bytes.
    Runs(Vec<(u16, u16)>),
    /// A bit for each slot, lowest first. However scattered the soldiers are, this is the most that they take.
    Bits {
        /// The slot of the first bit.
        first: u16,
        /// The bits.
        bytes: Vec<u8>,
    },
}

impl Squad {
    /// The shorter of the two forms for some slots, which may come in any order.
    pub fn of(slots: impl IntoIterator<Item = u16>) -> Self {
        let mut slots: Vec<_> = slots.into_iter().filter(|&slot| slot < u16::MAX).collect();
        slots.sort_unstable();
        slots.dedup();
        let (mut runs, mut end) = (Vec::new(), 0);
        for run in slots.chunk_by(|a, b| a + 1 == *b) {
            runs.push((run[0] - end, run.len() as u16));
            end = run[0] + run.len() as u16;
        }
        // Postcard writes seven bits of a number in each byte.
        let width = |number: u16| 1 + usize::from(number >= 1 << 7) + usize::from(number >= 1 << 14);
        let first = slots.first().copied().unwrap_or(0);
        let bitmap_len = usize::from(end - first).div_ceil(8);
        if runs.iter().map(|&(skip, take)| width(skip) + width(take)).sum::<usize>() <= width(first) + bitmap_len {
            return Self::Runs(runs);
        }
        let mut bytes = alloc::vec![0; bitmap_len];
        slots.iter().map(|slot| usize::from(slot - first)).for_each(|bit| bytes[bit / 8] |= 1 << (bit % 8));
        Self::Bits { first, bytes }
    }

    /// Its slots below `limit`, rising. The limit bounds the work that a squad from another machine can cause.
    pub fn slots(&self, limit: u16) -> impl Iterator<Item = u16> {
        let (runs, first, bytes) = match self {
            Self::Runs(runs) => (&runs[..], 0, &[][..]),
            Self::Bits { first, bytes } => (&[][..], *first, &bytes[..]),
        };
        let from_runs = runs.iter().scan(0u16, move |end, &(skip, take)| {
            let start = end.saturating_add(skip);
            *end = start.saturating_add(take).min(limit);
            Some(start..*end)
        });
        let bits = bytes.iter().flat_map(|byte| (0..8).map(move |bit| byte >> bit & 1 == 1));
        from_runs.flatten().chain((first..limit).zip(bits).filter_map(|(slot, is_set)| is_set.then_some(slot)))
    }
}
