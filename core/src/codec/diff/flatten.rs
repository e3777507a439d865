//! A serialiser that flattens a value into named leaves, without allocating.
//!
//! Lengths, variants and the presence of an option are leaves too, ahead of their contents, so that two values of one
//! type have the same paths up to their first difference.

#[cfg(feature = "alloc")]
use alloc::{string::String, vec::Vec};
use core::fmt::{self, Display, Write};

use serde::ser::{self, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

#[cfg(feature = "alloc")]
use crate::codec::order::{Order, is_script_map};
#[cfg(feature = "alloc")]
use crate::codec::walk::exact_len;
use crate::{Angle, Fx};

/// The serde name of a `script::Value`. A script has no variants, so they get no leaf: the value's text shows its type.
const SCRIPT_VALUE: &str = "ScriptValue";

/// Text that is cut to fit `N` bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Text<const N: usize>(heapless::String<N>);

impl<const N: usize> Text<N> {
    pub(super) fn as_str(&self) -> &str {
        &self.0
    }

    /// Appends what fits, and returns `hash` extended by all of it, so that cutting hides no difference.
    fn append(&mut self, text: impl Display, hash: u64) -> u64 {
        let mut writer = Appender { text: self, hash };
        // Only a faulty `Display` can fail, and what it wrote is still worth comparing.
        let _ = write!(writer, "{text}");
        writer.hash
    }
}

struct Appender<'a, const N: usize> {
    text: &'a mut Text<N>,
    hash: u64,
}

impl<const N: usize> Write for Appender<'_, N> {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        self.hash = xxh3_64_with_seed(piece.as_bytes(), self.hash);
        let text = &mut self.text.0;
        for next in piece.chars() {
            let room = (N - '…'.len_utf8()).checked_sub(text.len());
            let Some(room) = room else { break };
            let _ = text.push(if next.len_utf8() <= room { next } else { '…' });
        }
        Ok(())
    }
}

pub(super) struct Leaf<'a> {
    pub(super) path: &'a Text<160>,
    pub(super) path_hash: u64,
    pub(super) value: &'a Text<48>,
    pub(super) value_hash: u64,
}

pub(super) fn for_each_leaf(value: &impl Serialize, visit: &mut dyn FnMut(Leaf)) {
    let mut flattener = Flattener { path: Text::default(), path_hash: 0, newtype: "", visit };
    flattener.value(value);
}

struct Flattener<'v> {
    path: Text<160>,
    path_hash: u64,
    /// The newtype being visited, which tells the raw form of an `Fx` or an `Angle` from a plain integer.
    newtype: &'static str,
    visit: &'v mut dyn FnMut(Leaf),
}

impl<'v> Flattener<'v> {
    fn leaf(&mut self, shown: impl Display) -> fmt::Result {
        let mut value = Text::default();
        let value_hash = value.append(shown, 0);
        (self.visit)(Leaf { path: &self.path, path_hash: self.path_hash, value: &value, value_hash });
        Ok(())
    }

    /// A part that cannot be serialised is a leaf, so that the parts after it are still compared.
    fn value(&mut self, value: &(impl Serialize + ?Sized)) {
        let walked = value.serialize(&mut *self).or_else(|_| self.leaf("(cannot be serialised)"));
        debug_assert!(walked.is_ok());
    }

    /// Names the entries of a hash map or a hash set by key, as `scores["ann"]`, since their order is arbitrary.
    #[cfg(feature = "alloc")]
    fn by_key<K: Serialize, V: Serialize>(&mut self, entries: impl Iterator<Item = (K, V)>) -> fmt::Result {
        let mut entries: Vec<_> = entries.map(|(key, value)| (name_of_key(&key), value)).collect();
        entries.sort_by(|(a, _), (b, _)| a.cmp(b));
        self.child(".len", &entries.len())?;
        let outer = self.path_hash;
        for ((key, hash), value) in &entries {
            // The text of a long key is cut, and its hash is not.
            self.path_hash = outer ^ hash;
            self.child(format_args!("[{key}]"), &Entry(value))?;
        }
        self.path_hash = outer;
        Ok(())
    }

    /// Names the entries of a script's map as the script would. Their order comes last, so that an entry which one side
    /// lacks is reported first.
    #[cfg(feature = "alloc")]
    fn by_script_key<K: Serialize, V: Serialize>(&mut self, entries: impl Iterator<Item = (K, V)>) -> fmt::Result {
        let mut entries: Vec<_> = entries.map(|(key, value)| (name_of_key(&key), value)).collect();
        let order: Vec<_> = entries.iter().map(|((key, _), _)| key.as_str()).collect();
        let order = order.join(", ");
        entries.sort_by(|(a, _), (b, _)| a.cmp(b));
        let outer = self.path_hash;
        for ((key, hash), value) in &entries {
            self.path_hash = outer ^ hash;
            // A tagged string, such as a symbol, has its tag in front.
            let text = key.strip_prefix('"').map(|text| text.split_once("\", \"").map_or(text, |(_, text)| text));
            match text.map(|text| text.strip_suffix('"').unwrap_or(text)) {
                Some(text) => self.child(format_args!(".{text}"), value)?,
                None => self.child(format_args!("[{key}]"), value)?,
            }
        }
        self.path_hash = outer;
        self.child(".keys()", &format_args!("[{order}]"))
    }

    fn child(&mut self, step: impl Display, value: &(impl Serialize + ?Sized)) -> fmt::Result {
        let (len, hash) = (self.path.0.len(), self.path_hash);
        self.path_hash = self.path.append(step, hash);
        self.value(value);
        self.path.0.truncate(len);
        self.path_hash = hash;
        Ok(())
    }

    /// Records a variant or `Some` as a leaf. The contents print the same path, so their path hash is changed.
    fn header(&mut self, shown: impl Display) -> fmt::Result {
        self.leaf(shown)?;
        self.path_hash = xxh3_64_with_seed(&[], self.path_hash);
        Ok(())
    }

    fn items(&mut self) -> Result<Items<'_, 'v>, fmt::Error> {
        Ok(Items { flattener: self, index: 0 })
    }

    fn counted_items(&mut self, len: Option<usize>) -> Result<Items<'_, 'v>, fmt::Error> {
        len.map_or(Ok(()), |len| self.child(".len", &len))?;
        self.items()
    }

    fn variant_items(&mut self, variant: &str) -> Result<Items<'_, 'v>, fmt::Error> {
        self.header(variant)?;
        self.items()
    }
}

/// A key's leaves as text, and its hash.
#[cfg(feature = "alloc")]
fn name_of_key(key: &impl Serialize) -> (String, u64) {
    let mut leaves = Vec::new();
    for_each_leaf(key, &mut |leaf| leaves.push(String::from(leaf.value.as_str())));
    (leaves.join(", "), crate::codec::checksum(&(), key))
}

/// An entry has a leaf of its own, because its value may have none.
#[cfg(feature = "alloc")]
struct Entry<V>(V);

#[cfg(feature = "alloc")]
impl<V: Serialize> Serialize for Entry<V> {
    fn serialize<S: ser::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_variant("", 0, "present", &self.0)
    }
}

macro_rules! leaves {
    ($format:literal: $($method:ident($kind:ty))*) => {$(
        fn $method(self, value: $kind) -> fmt::Result {
            self.leaf(format_args!($format, value))
        }
    )*};
}

#[expect(clippy::disallowed_types, reason = "floats in a game's state are only printed")]
impl<'w, 'v> ser::Serializer for &'w mut Flattener<'v> {
    type Ok = ();
    type Error = fmt::Error;
    type SerializeSeq = Items<'w, 'v>;
    type SerializeTuple = Items<'w, 'v>;
    type SerializeTupleStruct = Items<'w, 'v>;
    type SerializeTupleVariant = Items<'w, 'v>;
    type SerializeMap = Items<'w, 'v>;
    type SerializeStruct = Items<'w, 'v>;
    type SerializeStructVariant = Items<'w, 'v>;

    leaves!("{:?}": serialize_bool(bool) serialize_char(char) serialize_str(&str) serialize_f32(f32) serialize_f64(f64));
    leaves!("{}": serialize_i8(i8) serialize_i16(i16) serialize_i128(i128));
    leaves!("{}": serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u128(u128));

    // The fields compared must be those of the portable bytes.
    fn is_human_readable(&self) -> bool {
        false
    }

    fn serialize_i64(self, value: i64) -> fmt::Result {
        if self.newtype == "Fx" { self.leaf(Fx::from_bits(value)) } else { self.leaf(value) }
    }

    fn serialize_u64(self, value: u64) -> fmt::Result {
        let float = f64::from_bits(value.swap_bytes());
        if self.newtype == "ScriptFloat" { self.serialize_f64(float) } else { self.leaf(value) }
    }

    fn serialize_i32(self, value: i32) -> fmt::Result {
        let angle = Angle::from_bits(value as u32);
        if self.newtype == "Angle" { self.leaf(format_args!("{angle:?}")) } else { self.leaf(value) }
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &'static str, value: &T) -> fmt::Result {
        self.newtype = name;
        let result = value.serialize(&mut *self);
        self.newtype = "";
        result
    }

    fn collect_str<T: Display + ?Sized>(self, value: &T) -> fmt::Result {
        self.leaf(value)
    }

    fn serialize_bytes(self, bytes: &[u8]) -> fmt::Result {
        self.collect_seq(bytes)
    }

    fn serialize_none(self) -> fmt::Result {
        self.leaf("None")
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> fmt::Result {
        self.header("Some")?;
        value.serialize(self)
    }

    fn serialize_unit(self) -> fmt::Result {
        Ok(())
    }

    fn serialize_unit_struct(self, _: &'static str) -> fmt::Result {
        Ok(())
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> fmt::Result {
        self.leaf(variant)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> fmt::Result {
        if name != SCRIPT_VALUE {
            self.header(variant)?;
        }
        value.serialize(self)
    }

    fn serialize_seq(self, len: Option<usize>) -> Result<Items<'w, 'v>, fmt::Error> {
        self.counted_items(len)
    }

    fn serialize_map(self, len: Option<usize>) -> Result<Items<'w, 'v>, fmt::Error> {
        self.counted_items(len)
    }

    #[cfg(feature = "alloc")]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> fmt::Result {
        let mut items = items.into_iter();
        if Order::of::<I>(false) == Order::Arbitrary {
            return self.by_key(items.map(|key| (key, ())));
        }
        let mut list = self.counted_items(exact_len(&items))?;
        items.try_for_each(|item| ser::SerializeSeq::serialize_element(&mut list, &item))
    }

    #[cfg(feature = "alloc")]
    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(self, entries: I) -> fmt::Result {
        let mut entries = entries.into_iter();
        if is_script_map::<I>() {
            return self.by_script_key(entries);
        }
        if Order::of::<I>(true) == Order::Arbitrary {
            return self.by_key(entries);
        }
        let mut map = self.counted_items(exact_len(&entries))?;
        entries.try_for_each(|(key, value)| ser::SerializeMap::serialize_entry(&mut map, &key, &value))
    }

    fn serialize_tuple(self, _: usize) -> Result<Items<'w, 'v>, fmt::Error> {
        self.items()
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Items<'w, 'v>, fmt::Error> {
        self.items()
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Items<'w, 'v>, fmt::Error> {
        self.items()
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Items<'w, 'v>, fmt::Error> {
        self.variant_items(variant)
    }

    fn serialize_struct_variant(
        self,
        name: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Items<'w, 'v>, fmt::Error> {
        if name == SCRIPT_VALUE { self.items() } else { self.variant_items(variant) }
    }
}

struct Items<'w, 'v> {
    flattener: &'w mut Flattener<'v>,
    index: usize,
}

macro_rules! items {
    ($($kind:ident::$method:ident($items:ident, $($name:ident: $name_type:ty)?) => $step:expr;)*) => {$(
        impl ser::$kind for Items<'_, '_> {
            type Ok = ();
            type Error = fmt::Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $($name: $name_type,)? value: &T) -> fmt::Result {
                let $items = self.index;
                self.index += 1;
                self.flattener.child($step, value)
            }

            fn end(self) -> fmt::Result {
                Ok(())
            }
        }
    )*};
}

items! {
    SerializeSeq::serialize_element(index,) => format_args!("[{index}]");
    SerializeTuple::serialize_element(index,) => format_args!("[{index}]");
    SerializeTupleStruct::serialize_field(index,) => format_args!(".{index}");
    SerializeTupleVariant::serialize_field(index,) => format_args!(".{index}");
    SerializeStruct::serialize_field(_index, name: &'static str) => FieldStep(name);
    SerializeStructVariant::serialize_field(_index, name: &'static str) => FieldStep(name);
}

/// A field that is renamed to nothing adds nothing to the path.
struct FieldStep(&'static str);

impl Display for FieldStep {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0.is_empty() { Ok(()) } else { write!(f, ".{}", self.0) }
    }
}

// Other maps go by position, not by key: their bytes keep their order, so a change of order must show.
impl ser::SerializeMap for Items<'_, '_> {
    type Ok = ();
    type Error = fmt::Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> fmt::Result {
        self.flattener.child(format_args!("[{}].key", self.index), key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> fmt::Result {
        self.index += 1;
        self.flattener.child(format_args!("[{}].value", self.index - 1), value)
    }

    fn end(self) -> fmt::Result {
        Ok(())
    }
}
