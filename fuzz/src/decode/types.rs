//! Forged bytes of a recursive type that uses all of serde's data model, read by Tickback's decoder and by postcard's.

use std::collections::{BTreeMap, HashMap, HashSet};

use arbitrary::Arbitrary;
use serde::{Deserialize, Serialize};
use tickback::{MAX_NESTING, decode_setup, encode_setup};

use super::edit::Edits;

#[derive(Arbitrary, Debug, PartialEq, Serialize, Deserialize)]
enum Value {
    Unit,
    /// A run of ones nests.
    Boxed(Box<Value>),
    Numbers(u8, i16, u32, i64, i128),
    Text {
        letter: char,
        text: String,
        flag: Option<bool>,
    },
    List(Vec<Value>),
    Units(Vec<Unit>),
    Sorted(BTreeMap<i8, Value>),
    Hashed(HashMap<String, Value>, HashSet<u16>),
}

#[derive(Arbitrary, Debug, PartialEq, Serialize, Deserialize)]
struct Unit;

#[derive(Arbitrary, Debug)]
pub(super) struct TypesForgery {
    value: Value,
    edits: Edits,
    /// A quarter of the levels to put around the value.
    depth: u8,
}

impl TypesForgery {
    pub(super) fn check(&self) -> bool {
        let Ok(real) = encode_setup(&self.value) else { return false };
        assert_eq!(decode_setup(&real).unwrap().as_ref(), Some(&self.value));
        let depth = usize::from(self.depth) * 4;
        let forged = [vec![1; depth], self.edits.apply(&real)].concat();
        let Ok(Some(value)) = decode_setup::<Value>(&forged) else { return false };
        assert!(depth <= MAX_NESTING as usize, "{depth} levels were read");
        assert_eq!(postcard::from_bytes::<Value>(&forged).as_ref(), Ok(&value));
        let bytes = encode_setup(&value).expect("what was read can be written");
        let copy: Value = postcard::from_bytes(&bytes).unwrap();
        assert!(copy == value && encode_setup(&copy).unwrap() == bytes, "equal values gave different bytes");
        true
    }
}
