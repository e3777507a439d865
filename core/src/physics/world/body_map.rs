//! The game's own data for each body.

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::{BodyId, Error, World};

/// A map from up to `N` bodies to the game's own data. Keep it in the game's state, and it rolls back with that.
///
/// The id of a removed body never finds the entry of one that took its slot. Entries are held in order of id, so equal
/// maps iterate, serialise and hash alike whatever their history.
///
/// It needs no allocator. For a map with no limit, use a `BTreeMap<BodyId, T>`, of which all this is true too.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct BodyMap<T, const N: usize> {
    entries: heapless::Vec<(BodyId, T), N>,
}

impl<T, const N: usize> BodyMap<T, N> {
    /// An empty map.
    pub const fn new() -> Self {
        Self { entries: heapless::Vec::new() }
    }

    fn find(&self, body: BodyId) -> Result<usize, usize> {
        self.entries.binary_search_by_key(&body, |(id, _)| *id)
    }

    /// How many entries there are.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Whether a new body would be refused.
    pub fn is_full(&self) -> bool {
        self.entries.is_full()
    }

    /// Sets a body's data, and returns what it had before.
    pub fn insert(&mut self, body: BodyId, value: T) -> Result<Option<T>, Error> {
        let full = Error::Full { what: "entries in a body map", capacity: N as u32 };
        match self.find(body) {
            Ok(place) => Ok(Some(core::mem::replace(&mut self.entries[place].1, value))),
            Err(place) => self.entries.insert(place, (body, value)).map(|()| None).map_err(|_| full),
        }
    }

    /// A body's data.
    pub fn get(&self, body: BodyId) -> Option<&T> {
        self.find(body).ok().map(|place| &self.entries[place].1)
    }

    /// A body's data, to change.
    pub fn get_mut(&mut self, body: BodyId) -> Option<&mut T> {
        self.find(body).ok().map(|place| &mut self.entries[place].1)
    }

    /// Takes a body's data out.
    pub fn remove(&mut self, body: BodyId) -> Option<T> {
        self.find(body).ok().map(|place| self.entries.remove(place).1)
    }

    /// Keeps only the entries that `keep` accepts.
    pub fn retain(&mut self, mut keep: impl FnMut(BodyId, &mut T) -> bool) {
        self.entries.retain_mut(|(body, value)| keep(*body, value));
    }

    /// Drops the entries of bodies that are no longer in `world`.
    pub fn prune(&mut self, world: &World<'_>) {
        self.retain(|body, _| world.body(body).is_ok());
    }

    /// Every entry, in order of id.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (BodyId, &T)> {
        self.entries.iter().map(|(body, value)| (*body, value))
    }

    /// Every entry, in order of id, to change.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = (BodyId, &mut T)> {
        self.entries.iter_mut().map(|(body, value)| (*body, value))
    }
}

impl<T, const N: usize> Default for BodyMap<T, N> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'de, T: Deserialize<'de>, const N: usize> Deserialize<'de> for BodyMap<T, N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let entries = heapless::Vec::<(BodyId, T), N>::deserialize(deserializer)?;
        if !entries.is_sorted_by(|(a, _), (b, _)| a < b) {
            return Err(de::Error::custom("a body map's ids are repeated or out of order"));
        }
        Ok(Self { entries })
    }
}
