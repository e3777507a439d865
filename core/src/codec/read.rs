//! The deserialiser: postcard's format, with bounds on nesting and on work, for bytes from anywhere.

use core::any::type_name;

use serde::de::{self, DeserializeOwned, DeserializeSeed, IntoDeserializer, Visitor};

use super::round_trip::WrittenFields;
use super::sink::Step;
use super::stack::Headroom;
use super::{Cause, FieldError, MAX_EMPTY_ITEMS, MAX_NESTING};

/// The most items that a collection is told to reserve room for. A hostile length costs no more than this on each level.
const MAX_RESERVED_ITEMS: usize = 1024;

/// Decodes a value that must take up all of `bytes`. The path of an error starts with `root`.
pub(crate) fn read<T: DeserializeOwned>(root: &str, bytes: &[u8], stack: Headroom) -> Result<T, FieldError> {
    read_against(root, bytes, stack, None)
}

/// Decodes a value from the start of a few bytes, on the caller's stack.
pub(crate) fn read_prefix<T: DeserializeOwned>(root: &str, bytes: &[u8]) -> Result<T, FieldError> {
    let mut reader = Reader { rest: bytes, depth: 0, empty_items: 0, stack: Headroom::UNKNOWN, written: None };
    T::deserialize(&mut reader).map_err(|error| error.of_type(type_name::<T>()).within(root))
}

/// As [`read`]. With the fields that were `written`, it also finds those that go only one way.
pub(super) fn read_against<T: DeserializeOwned>(
    root: &str,
    bytes: &[u8],
    stack: Headroom,
    written: Option<&WrittenFields>,
) -> Result<T, FieldError> {
    let mut reader = Reader { rest: bytes, depth: 0, empty_items: 0, stack, written };
    let mut value = T::deserialize(&mut reader);
    if value.is_ok() && !reader.rest.is_empty() {
        value = Err(Cause::Malformed.into());
    }
    if let Err(error) = &mut value {
        *error = error.of_type(type_name::<T>()).within(root);
    }
    value
}

struct Reader<'de, 'w> {
    rest: &'de [u8],
    depth: u32,
    empty_items: u32,
    stack: Headroom,
    written: Option<&'w WrittenFields>,
}

impl<'de, 'w> Reader<'de, 'w> {
    fn scalar<T: de::Deserialize<'de>>(&mut self) -> Result<T, FieldError> {
        let (value, rest) = postcard::take_from_bytes(self.rest).map_err(|_| Cause::Malformed)?;
        self.rest = rest;
        Ok(value)
    }

    /// Reads one level further in. The result is changed in place, since an unoptimised build copies it for each `?`.
    fn part<T>(&mut self, step: Step, read: impl FnOnce(&mut Self) -> Result<T, FieldError>) -> Result<T, FieldError> {
        self.depth += 1;
        let fits = self.depth <= MAX_NESTING && self.stack.fits(size_of::<T>());
        let mut part = if fits { read(self) } else { Err(self.limit_passed()) };
        self.depth -= 1;
        if let Err(error) = &mut part {
            *error = error.of_type(type_name::<T>()).within(step);
        }
        part
    }

    /// The error for a part that is nested too deeply, or too large for what is left of the stack.
    #[cold]
    fn limit_passed(&self) -> FieldError {
        if self.depth > MAX_NESTING { Cause::TooDeep } else { Cause::TooLarge }.into()
    }

    fn parts(&mut self, len: usize, layout: Layout) -> Compound<'_, 'de, 'w> {
        Compound { entry_start: self.rest.len(), reader: self, layout, len, index: 0, ran_out: false }
    }

    /// Reads the length of a list or a map, and refuses one that the remaining bytes cannot hold.
    fn entries(&mut self) -> Result<Compound<'_, 'de, 'w>, FieldError> {
        let len: u64 = self.scalar()?;
        if len > self.rest.len() as u64 + u64::from(MAX_EMPTY_ITEMS) {
            return Err(Cause::Malformed.into());
        }
        Ok(self.parts(len as usize, Layout::Entries))
    }

    fn container_id(&self, name: &str, variant: Option<u32>) -> u64 {
        self.written.map_or(0, |_| WrittenFields::container_id(name, variant))
    }

    /// Reads the fields of a tuple struct or a tuple variant.
    fn positions<V: Visitor<'de>>(&mut self, id: u64, len: usize, visitor: V) -> Result<V::Value, FieldError> {
        if self.written.and_then(|written| written.positions(id)).is_some_and(|written| written != len) {
            return Err(Cause::OneWay.into());
        }
        visitor.visit_seq(self.parts(len, Layout::Positions))
    }

    /// `fields` holds aliases as well as names, so where the names that were written are known, they are used instead.
    fn fields<V: Visitor<'de>>(
        &mut self,
        id: u64,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, FieldError> {
        let written = self.written.filter(|written| written.knows(id));
        let names = || written.into_iter().flat_map(|written| written.fields(id));
        let one_way =
            |name| FieldError::from(Cause::OneWay).of_type(type_name::<V::Value>()).within(Step::Field(0, name));
        if let Some(unread) = names().find(|name| !fields.contains(name)) {
            return Err(one_way(unread));
        }
        let len = if written.is_some() { names().count() } else { fields.len() };
        let mut parts = self.parts(len, Layout::Fields { id, fields });
        let mut value = visitor.visit_seq(&mut parts);
        let misread = |error: &FieldError| matches!(error.cause(), Cause::Malformed | Cause::Rejected);
        if written.is_some()
            && (parts.ran_out || value.as_ref().is_err_and(misread))
            && let Some(unwritten) = fields.iter().find(|field| names().all(|name| name != **field))
        {
            value = Err(one_way(unwritten));
        }
        value
    }
}

macro_rules! scalars {
    ($($method:ident => $visit:ident),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldError> {
            visitor.$visit(self.scalar()?)
        }
    )*};
}

macro_rules! self_describing {
    ($($method:ident),*) => {$(
        fn $method<V: Visitor<'de>>(self, _: V) -> Result<V::Value, FieldError> {
            Err(Cause::SelfDescribing.into())
        }
    )*};
}

impl<'de> de::Deserializer<'de> for &mut Reader<'de, '_> {
    type Error = FieldError;

    scalars! {
        deserialize_bool => visit_bool, deserialize_char => visit_char,
        deserialize_u8 => visit_u8, deserialize_u16 => visit_u16, deserialize_u32 => visit_u32,
        deserialize_u64 => visit_u64, deserialize_u128 => visit_u128,
        deserialize_i8 => visit_i8, deserialize_i16 => visit_i16, deserialize_i32 => visit_i32,
        deserialize_i64 => visit_i64, deserialize_i128 => visit_i128,
        deserialize_f32 => visit_f32, deserialize_f64 => visit_f64,
        deserialize_str => visit_borrowed_str, deserialize_string => visit_borrowed_str,
        deserialize_bytes => visit_borrowed_bytes, deserialize_byte_buf => visit_borrowed_bytes
    }

    self_describing!(deserialize_any, deserialize_identifier, deserialize_ignored_any);

    fn is_human_readable(&self) -> bool {
        false
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldError> {
        if self.scalar()? {
            self.part(Step::Content, |reader| visitor.visit_some(reader))
        } else {
            visitor.visit_none()
        }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldError> {
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, FieldError> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, FieldError> {
        self.part(Step::Content, |reader| visitor.visit_newtype_struct(reader))
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldError> {
        visitor.visit_seq(self.entries()?)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldError> {
        visitor.visit_map(self.entries()?)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, FieldError> {
        visitor.visit_seq(self.parts(len, Layout::Elements))
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        len: usize,
        visitor: V,
    ) -> Result<V::Value, FieldError> {
        self.positions(self.container_id(name, None), len, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, FieldError> {
        self.fields(self.container_id(name, None), fields, visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, FieldError> {
        visitor.visit_enum(Variant { index: self.scalar()?, name, reader: self })
    }
}

/// What kind of compound value is being read, which decides how its parts are named in a path.
#[derive(Clone, Copy)]
enum Layout {
    /// Of a list or a map, whose length comes from the bytes.
    Entries,
    Elements,
    Positions,
    Fields {
        id: u64,
        fields: &'static [&'static str],
    },
}

struct Compound<'r, 'de, 'w> {
    reader: &'r mut Reader<'de, 'w>,
    layout: Layout,
    len: usize,
    index: usize,
    /// The bytes that were left when the current entry began.
    entry_start: usize,
    /// Whether more than `len` parts were asked for.
    ran_out: bool,
}

impl Compound<'_, '_, '_> {
    /// Starts on the next part, if there is one.
    fn advance(&mut self) -> Result<Option<Step>, FieldError> {
        let (index, left) = (self.index, self.reader.rest.len());
        if matches!(self.layout, Layout::Entries) && index > 0 && left == self.entry_start && !self.ran_out {
            self.reader.empty_items += 1;
            if self.reader.empty_items > MAX_EMPTY_ITEMS {
                return Err(Cause::TooManyEmptyItems.into());
            }
        }
        self.ran_out = index == self.len;
        if self.ran_out {
            return Ok(None);
        }
        (self.index, self.entry_start) = (index + 1, left);
        Ok(Some(match self.layout {
            Layout::Entries | Layout::Elements => Step::Element(index),
            Layout::Positions => Step::Position(index),
            Layout::Fields { id, fields } => {
                let written = self.reader.written.and_then(|written| written.fields(id).nth(index));
                Step::Field(index, written.unwrap_or_else(|| fields[index]))
            }
        }))
    }

    fn exact_size_hint(&self) -> Option<usize> {
        let left = self.len - self.index;
        // Some visitors check a length by its hint, so it is exact or absent.
        Some(left).filter(|_| !matches!(self.layout, Layout::Entries) || left <= MAX_RESERVED_ITEMS)
    }
}

impl<'de> de::SeqAccess<'de> for Compound<'_, 'de, '_> {
    type Error = FieldError;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, FieldError> {
        let Some(step) = self.advance()? else { return Ok(None) };
        self.reader.part(step, |reader| seed.deserialize(reader)).map(Some)
    }

    fn size_hint(&self) -> Option<usize> {
        self.exact_size_hint()
    }
}

impl<'de> de::MapAccess<'de> for Compound<'_, 'de, '_> {
    type Error = FieldError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, FieldError> {
        let Some(_) = self.advance()? else { return Ok(None) };
        self.reader.part(Step::Key(self.index - 1), |reader| seed.deserialize(reader)).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, FieldError> {
        self.reader.part(Step::Value(self.index.saturating_sub(1)), |reader| seed.deserialize(reader))
    }

    fn size_hint(&self) -> Option<usize> {
        self.exact_size_hint()
    }
}

struct Variant<'r, 'de, 'w> {
    reader: &'r mut Reader<'de, 'w>,
    /// Of the enum.
    name: &'static str,
    index: u32,
}

impl<'de> de::EnumAccess<'de> for Variant<'_, 'de, '_> {
    type Error = FieldError;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), FieldError> {
        seed.deserialize(self.index.into_deserializer()).map(|variant| (variant, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_, 'de, '_> {
    type Error = FieldError;

    fn unit_variant(self) -> Result<(), FieldError> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, FieldError> {
        self.reader.part(Step::Content, |reader| seed.deserialize(reader))
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, FieldError> {
        self.reader.positions(self.reader.container_id(self.name, Some(self.index)), len, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, FieldError> {
        self.reader.fields(self.reader.container_id(self.name, Some(self.index)), fields, visitor)
    }
}
