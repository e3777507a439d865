//! State that a script owns: a tree of numbers, strings, lists and maps, for hosts whose rules are not Rust.
//!
//! A [`Value`] is a serde type like any other, so a [`Game`](crate::Game) that holds one saves, hashes and sends it. Two
//! values have the same bytes exactly if a script cannot tell them apart, and a [`Difference`](crate::Difference) is named
//! as the script would name it.
//!
//! ```
//! use tickback::Difference;
//! use tickback::script::Value;
//!
//! let hero = |arrows: i64| Value::map([("bag", Value::List(vec!["rope".into(), arrows.into()]))]);
//! assert_eq!(Difference::first(&hero(40), &hero(41)).unwrap().to_string(), "bag[1]: 40 vs 41");
//! ```
#![expect(clippy::disallowed_types, reason = "a script's floats are only stored")]

mod map;

pub use map::Map;

use alloc::{boxed::Box, string::String, vec::Vec};

use serde::{Deserialize, Serialize};

use crate::FieldError;
use crate::codec::{self, stack};

/// The deepest that a host lets lists, maps and tagged values nest, which also stops one that contains itself. Each takes
/// up to three levels of [`MAX_NESTING`](crate::MAX_NESTING), and the rest are left for the host's own types.
pub const MAX_DEPTH: u32 = 64;

/// One value of a script. The variants' order and names are in saved states, so new ones go last.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename = "ScriptValue")]
#[non_exhaustive]
pub enum Value {
    /// Nothing.
    #[default]
    #[serde(rename = "null")]
    Null,
    /// True or false.
    Bool(bool),
    /// A whole number. It never equals a [`Float`](Self::Float), since a script may divide the two differently.
    Int(i64),
    /// A double.
    Float(Float),
    /// A string.
    Text(String),
    /// A packed array.
    Bytes(Vec<u8>),
    /// A point or a direction.
    Vector {
        /// Its first part.
        x: Float,
        /// Its second part.
        y: Float,
    },
    /// An array.
    List(Vec<Value>),
    /// A dictionary or an object.
    Map(Map),
    /// One of the host's other types, such as a typed array or a reference to a node.
    Tagged {
        /// Which type it is, in the host's own terms.
        #[serde(rename = "type")]
        tag: Box<Value>,
        /// What it holds.
        #[serde(rename = "")]
        value: Box<Value>,
    },
}

impl Value {
    /// A map of these entries, in this order.
    pub fn map<K: Into<Self>>(entries: impl IntoIterator<Item = (K, Self)>) -> Self {
        Self::Map(Map(entries.into_iter().map(|(key, value)| (key.into(), value)).collect()))
    }

    /// A [`Tagged`](Self::Tagged) value.
    pub fn tagged(tag: impl Into<Self>, value: impl Into<Self>) -> Self {
        Self::Tagged { tag: Box::new(tag.into()), value: Box::new(value.into()) }
    }

    /// Its one encoding, which is also what a state, a setup or a command holds of it.
    pub fn to_bytes(&self) -> Result<Vec<u8>, FieldError> {
        let mut bytes = alloc::vec![0; codec::write("", self, &mut [])?];
        codec::write("", self, &mut bytes).map(|_| bytes)
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote. The bytes may come from anywhere.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FieldError> {
        stack::for_decoding::<Self, _>(|stack| codec::read("", bytes, stack))
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<i64> for Value {
    fn from(value: i64) -> Self {
        Self::Int(value)
    }
}

impl From<f64> for Value {
    fn from(value: f64) -> Self {
        Self::Float(value.into())
    }
}

impl From<&str> for Value {
    fn from(value: &str) -> Self {
        Self::Text(value.into())
    }
}

impl From<String> for Value {
    fn from(value: String) -> Self {
        Self::Text(value)
    }
}

/// A double that is compared and stored by its bits.
///
/// Every NaN becomes the same one, because CPUs give theirs different signs. Zero keeps its sign, which `1 / x` shows.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "FloatBits", into = "FloatBits")]
pub struct Float(u64);

/// The bytes are swapped, so that a round number such as 1.5 is a short varint.
#[derive(Serialize, Deserialize)]
#[serde(rename = "ScriptFloat")]
struct FloatBits(u64);

impl Float {
    const NAN: Self = Self(0x7FF8 << 48);

    /// The number.
    pub const fn get(self) -> f64 {
        f64::from_bits(self.0)
    }
}

impl From<f64> for Float {
    fn from(value: f64) -> Self {
        if value.is_nan() { Self::NAN } else { Self(value.to_bits()) }
    }
}

impl From<f32> for Float {
    fn from(value: f32) -> Self {
        f64::from(value).into()
    }
}

impl From<FloatBits> for Float {
    fn from(bits: FloatBits) -> Self {
        f64::from_bits(bits.0.swap_bytes()).into()
    }
}

impl From<Float> for FloatBits {
    fn from(float: Float) -> Self {
        Self(float.0.swap_bytes())
    }
}

impl core::fmt::Debug for Float {
    fn fmt(&self, f: &mut core::fmt::Formatter) -> core::fmt::Result {
        self.get().fmt(f)
    }
}
