//! A script's map, whose order is part of its value.

use alloc::vec::Vec;
use core::{fmt, marker::PhantomData};

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde::{Serialize, Serializer};

use super::Value;

/// Entries in the order in which a script meets them. A loop's result may depend on that order, so it is hashed too.
///
/// A [`Difference`](crate::Difference) names an entry by its key: `.stamina` for a string, and `[7]` for anything else.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Map<K = Value, V = Value>(pub Vec<(K, V)>);

impl<K, V> Default for Map<K, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// The codec knows a script's map by this type's name.
struct ScriptEntries<'m, K, V>(core::slice::Iter<'m, (K, V)>);

impl<'m, K, V> Iterator for ScriptEntries<'m, K, V> {
    type Item = (&'m K, &'m V);

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(|(key, value)| (key, value))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<K: Serialize, V: Serialize> Serialize for Map<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(ScriptEntries(self.0.iter()))
    }
}

impl<'de, K: Deserialize<'de>, V: Deserialize<'de>> Deserialize<'de> for Map<K, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(MapVisitor(PhantomData))
    }
}

struct MapVisitor<K, V>(PhantomData<(K, V)>);

impl<'de, K: Deserialize<'de>, V: Deserialize<'de>> Visitor<'de> for MapVisitor<K, V> {
    type Value = Map<K, V>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        core::iter::from_fn(|| entries.next_entry().transpose()).collect::<Result<_, _>>().map(Map)
    }
}
