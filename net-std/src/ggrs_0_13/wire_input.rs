//! An input and a fragment of a command, in the fixed size that GGRS needs.

use std::{fmt, marker::PhantomData};

use serde::de::{Error as _, SeqAccess, Visitor};
use serde::ser::SerializeTuple;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tickback::{Input, MAX_INPUT_BYTES};

use super::commands::{FRAGMENT_BYTES, Fragment};

/// An input as GGRS holds it. It always serialises to the same length, which GGRS needs to tell apart the players
/// of one machine.
#[derive(Clone, Copy)]
pub struct WireInput<I> {
    /// The fragment, and then the input.
    bytes: [u8; FRAGMENT_BYTES + MAX_INPUT_BYTES],
    input: PhantomData<fn() -> I>,
}

impl<I: Input> WireInput<I> {
    /// Encodes an input that carries no command. [`Adapter::add_local_input`](super::Adapter::add_local_input) makes one
    /// that does.
    pub fn new(input: I) -> Self {
        let mut wire = Self::default();
        wire.bytes[FRAGMENT_BYTES..].copy_from_slice(&<[u8; MAX_INPUT_BYTES]>::from_slice(input.to_bytes().as_ref()));
        wire
    }

    pub(super) fn with_fragment(mut self, fragment: Fragment) -> Self {
        self.bytes[..FRAGMENT_BYTES].copy_from_slice(&fragment);
        self
    }

    pub(super) fn fragment(&self) -> Fragment {
        std::array::from_fn(|index| self.bytes[index])
    }

    pub(super) fn input(&self) -> &[u8] {
        &self.bytes[FRAGMENT_BYTES..]
    }

    fn len() -> usize {
        FRAGMENT_BYTES + I::Bytes::default().as_ref().len().min(MAX_INPUT_BYTES)
    }
}

impl<I> Default for WireInput<I> {
    fn default() -> Self {
        Self { bytes: [0; _], input: PhantomData }
    }
}

impl<I> PartialEq for WireInput<I> {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes
    }
}

impl<I: Input> Serialize for WireInput<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut tuple = serializer.serialize_tuple(Self::len())?;
        self.bytes[..Self::len()].iter().try_for_each(|byte| tuple.serialize_element(byte))?;
        tuple.end()
    }
}

impl<'de, I: Input> Deserialize<'de> for WireInput<I> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_tuple(Self::len(), Fill(Self::default()))
    }
}

struct Fill<I>(WireInput<I>);

impl<'de, I: Input> Visitor<'de> for Fill<I> {
    type Value = WireInput<I>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} bytes of input", WireInput::<I>::len())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut bytes: A) -> Result<Self::Value, A::Error> {
        for index in 0..WireInput::<I>::len() {
            self.0.bytes[index] = bytes.next_element()?.ok_or_else(|| A::Error::invalid_length(index, &self))?;
        }
        Ok(self.0)
    }
}
