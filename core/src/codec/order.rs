//! Whether a collection's order is part of its value. A hash map's differs between runs, so it must not reach bytes or
//! hashes.

use core::any::type_name;

/// What the order of a collection's entries means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    /// It is part of the value, as in a list, or follows from the keys, as in a `BTreeMap`.
    Fixed,
    /// A map that may keep its entries in the order of insertion. Hashes ignore the order, and bytes keep it.
    Insertion,
    /// It differs from run to run, as in a `HashMap` or a `HashSet`. Hashes ignore it, and bytes are sorted.
    Arbitrary,
}

/// Whether these are the entries of a `script::Map`.
pub(super) fn is_script_map<Collection>() -> bool {
    type_name::<Collection>().starts_with("tickback::script::map::ScriptEntries<")
}

impl Order {
    /// Serde gives a set to a serialiser just as it gives a list, so only the name of its type tells them apart.
    pub(super) fn of<Collection>(is_map: bool) -> Self {
        if is_script_map::<Collection>() {
            return Self::Fixed;
        }
        let name = type_name::<Collection>().trim_start_matches('&');
        let outer = name.split_once('<').map_or(name, |(path, _)| path);
        let source = name.split('<').find(|path| !path.starts_with("core::iter::adapters")).unwrap_or(outer);
        let is_hashed = source.starts_with("std::collections::hash");
        if outer.starts_with('[') {
            // A slice's name goes on with that of its items.
            Self::Fixed
        } else if outer.ends_with("::HashMap") || outer.ends_with("::HashSet") || is_hashed && outer.ends_with("::Iter")
        {
            Self::Arbitrary
        } else if is_hashed || is_map && !outer.ends_with("::BTreeMap") {
            // Another iterator over a hash map may give only the keys, and sorting would part them from the values.
            Self::Insertion
        } else {
            Self::Fixed
        }
    }
}
