//! Keeps a state storable from tick to tick, without decoding it on each.
//!
//! A [round trip](round_trip) covers only the parts that the state has at the time: not what a `None`, an empty list or
//! another variant would hold. But decoding is slow, and allocates if the state does. So each tick only walks the state,
//! which finds whatever cannot be written, and notes its *branches*: each kind of `Some`, list item and variant. The
//! round trip is repeated when a branch is new. A type has only so many, so in a steady match it never is.

use serde::{Serialize, de::DeserializeOwned};

use super::walk::{Done, Named, Sink, Step, walk};
use super::{mix, round_trip};

const SLOTS: usize = 256;
/// The most slots that are tried for one branch, by linear probing.
const PROBES: usize = 16;

/// The branches that round trips have covered. It is a cache: forgetting one only costs another round trip.
pub(crate) struct Watch {
    /// Zero is free.
    slots: [u32; SLOTS],
    #[cfg(feature = "alloc")]
    overflow: alloc::collections::BTreeSet<u32>,
    has_news: bool,
}

impl Watch {
    pub(crate) const fn new() -> Self {
        Self {
            slots: [0; SLOTS],
            #[cfg(feature = "alloc")]
            overflow: alloc::collections::BTreeSet::new(),
            has_news: true,
        }
    }

    /// Fails, naming the field, if `state` cannot be written or has a new part that cannot be read back.
    pub(crate) fn check<T: Serialize + DeserializeOwned>(&mut self, root: &str, state: &T) -> Done {
        let mut checked = walk(self, root, state);
        if checked.is_ok() && core::mem::take(&mut self.has_news) {
            checked = round_trip(root, state);
        }
        checked.inspect_err(|_| *self = Self::new())
    }

    #[inline]
    fn note(&mut self, branch: u64) {
        if self.slots[branch as usize % SLOTS] != (branch >> 32) as u32 | 1 {
            self.probe(branch);
        }
    }

    fn probe(&mut self, branch: u64) {
        let key = (branch >> 32) as u32 | 1;
        for probe in 0..PROBES {
            let slot = &mut self.slots[(branch as usize).wrapping_add(probe) % SLOTS];
            if *slot == key || *slot == 0 {
                self.has_news |= core::mem::replace(slot, key) == 0;
                return;
            }
        }
        #[cfg(feature = "alloc")]
        if !self.overflow.insert(key) {
            return;
        }
        self.has_news = true;
    }
}

/// Stands for a name at no cost. One name can have several addresses, which only makes for more branches.
#[inline]
fn address(name: &'static str) -> u64 {
    mix(name.as_ptr().addr() as u64, name.len() as u64)
}

/// A place is a hash of the path from the nearest struct or variant, so that a recursive type has few.
impl Sink for Watch {
    #[inline]
    fn open(&mut self, _: u64, named: Named) -> u64 {
        let place = mix(address(named.type_name), address(named.name));
        if named.variant.is_none() && named.positions.is_none() {
            return place;
        }
        let variant = named.variant.map_or(0, |(index, _)| index.into());
        let place = mix(mix(place, variant), named.positions.unwrap_or(0) as u64);
        self.note(place);
        place
    }

    #[inline]
    fn enter(&mut self, place: u64, step: Step, type_name: &'static str) -> u64 {
        let (Step::Field(index, _) | Step::Position(index)) = step else {
            let place = mix(place, address(type_name));
            if matches!(step, Step::Content | Step::Item(0) | Step::Key(0)) {
                self.note(place);
            }
            return place;
        };
        mix(place, index as u64)
    }

    #[inline]
    fn skips_numbers(&self) -> bool {
        true
    }
}
