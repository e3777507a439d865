//! Checks on every tick that a state can still be stored, without decoding it on every tick.
//!
//! A [round trip](round_trip) covers only the parts that the state has at the time: not what a `None`, an empty list or
//! another variant would hold. But decoding is slow, and allocates if the state does. So this works like a fuzzer's
//! branch coverage. Each tick only walks the state, which finds whatever cannot be written, and records its *branches*:
//! each kind of `Some`, list item and variant. The round trip is repeated only when a branch is new. A type has a
//! finite number of them, so that soon stops.

use serde::{Serialize, de::DeserializeOwned};

use super::sink::{Container, Done, Sink, Step};
use super::walk::walk;
use super::{mix, round_trip};

const SLOTS: usize = 256;
/// The most slots that are tried for one branch, by linear probing.
const PROBES: usize = 16;

/// The branches that round trips have covered. It is a cache: forgetting one only costs another round trip.
pub(crate) struct Coverage {
    /// An open-addressed hash set. Keys are odd, and zero marks a free slot.
    slots: [u32; SLOTS],
    #[cfg(feature = "alloc")]
    overflow: alloc::collections::BTreeSet<u32>,
    has_new_branch: bool,
}

impl Coverage {
    pub(crate) const fn new() -> Self {
        Self {
            slots: [0; SLOTS],
            #[cfg(feature = "alloc")]
            overflow: alloc::collections::BTreeSet::new(),
            has_new_branch: true,
        }
    }

    /// Fails, naming the field, if `state` cannot be written or has a new part that cannot be read back.
    pub(crate) fn check<T: Serialize + DeserializeOwned>(&mut self, root: &str, state: &T) -> Done {
        let mut checked = walk(self, root, state);
        if checked.is_ok() && core::mem::take(&mut self.has_new_branch) {
            checked = round_trip(root, state);
        }
        checked.inspect_err(|_| *self = Self::new())
    }

    #[inline]
    fn insert(&mut self, branch: u64) {
        if self.slots[branch as usize % SLOTS] != (branch >> 32) as u32 | 1 {
            self.probe(branch);
        }
    }

    fn probe(&mut self, branch: u64) {
        let key = (branch >> 32) as u32 | 1;
        for probe in 0..PROBES {
            let slot = &mut self.slots[(branch as usize).wrapping_add(probe) % SLOTS];
            if *slot == key || *slot == 0 {
                self.has_new_branch |= core::mem::replace(slot, key) == 0;
                return;
            }
        }
        #[cfg(feature = "alloc")]
        if !self.overflow.insert(key) {
            return;
        }
        self.has_new_branch = true;
    }
}

/// Hashes a name by its address, without reading it. One name can have several, which only adds branches.
#[inline]
fn address(name: &'static str) -> u64 {
    mix(name.as_ptr().addr() as u64, name.len() as u64)
}

/// The context is a hash of the path from the nearest struct or variant, so that a recursive type has few.
impl Sink for Coverage {
    #[inline]
    fn open(&mut self, _: u64, container: Container) -> u64 {
        let context = mix(address(container.type_name), address(container.name));
        if container.variant.is_none() && container.positions.is_none() {
            return context;
        }
        let variant = container.variant.map_or(0, |(index, _)| index.into());
        let context = mix(mix(context, variant), container.positions.unwrap_or(0) as u64);
        self.insert(context);
        context
    }

    #[inline]
    fn enter(&mut self, context: u64, step: Step, type_name: &'static str) -> u64 {
        let (Step::Field(index, _) | Step::Position(index)) = step else {
            let context = mix(context, address(type_name));
            if matches!(step, Step::Content | Step::Item(0) | Step::Key(0)) {
                self.insert(context);
            }
            return context;
        };
        mix(context, index as u64)
    }

    #[inline]
    fn skips_numbers(&self) -> bool {
        true
    }
}
