//! The serialiser: it takes a value apart as postcard does, and hands the parts to a [`Sink`].
//!
//! This file has the entry point and serde's `Serializer`. `compound` has the parts of lists, maps, tuples and structs.

mod compound;

use core::any::type_name;
use core::fmt::{self, Display, Write};

use serde::ser::{self, Serialize};

use self::compound::Compound;
use super::order::Order;
use super::sink::{Container, Done, Sink, Step};
use super::token::{Kind, Token, signed, varint};
use super::{Cause, FieldError};

/// Hands `value` to `sink`. The path of an error starts with `root`.
pub(super) fn walk<S: Sink + ?Sized, T: Serialize + ?Sized>(sink: &mut S, root: &str, value: &T) -> Done {
    let mut state = WalkState { sink, wrote: false, empty_items: 0 };
    let walker = Walker { state: &mut state, context: 0, depth: 0, type_name: type_name::<T>() };
    value.serialize(walker).or_else(|error| sink.on_error(error.of_type(type_name::<T>()).within(root)))
}

/// What all levels of one walk share.
struct WalkState<'s, S: ?Sized> {
    sink: &'s mut S,
    /// Whether the current item of a list has given any bytes.
    wrote: bool,
    empty_items: u32,
}

/// The serialiser of one value, at one level of the walk.
struct Walker<'r, 's, S: ?Sized> {
    state: &'r mut WalkState<'s, S>,
    context: u64,
    depth: u32,
    type_name: &'static str,
}

/// Whether a type is a primitive number, or an array or tuple of primitives: only those have no `::` in their names.
fn is_numbers(type_name: &str) -> bool {
    !type_name.contains(':') && type_name.contains(|letter: char| letter.is_ascii_digit())
}

impl<'r, 's, S: Sink + ?Sized> Walker<'r, 's, S> {
    #[inline]
    fn token(&mut self, kind: Kind, token: Token) -> Done {
        self.state.wrote |= kind != Kind::Unit;
        self.state.sink.token(self.context, kind, token)
    }

    /// A length, and then that many bytes.
    fn counted(&mut self, kind: Kind, bytes: &[u8]) -> Done {
        self.token(kind, Token::Varint(bytes.len() as u64))?;
        self.token(Kind::Content, Token::Raw(bytes))
    }

    /// Walks one level down. An error gains `step` in front of its path on the way back.
    #[inline]
    fn part<T: Serialize + ?Sized>(&mut self, step: Step, value: &T) -> Done {
        /// Below this, reading the type's name costs more than the walk.
        const WORTH_SKIPPING_BYTES: usize = 64;
        let type_name = type_name::<T>();
        if self.state.sink.skips_numbers() && size_of_val(value) >= WORTH_SKIPPING_BYTES && is_numbers(type_name) {
            self.state.wrote = true;
            return Ok(());
        }
        let context = self.state.sink.enter(self.context, step, type_name);
        let walked = if self.depth < self.state.sink.max_depth() {
            value.serialize(Walker { state: &mut *self.state, context, depth: self.depth + 1, type_name })
        } else {
            Err(Cause::TooDeep.into())
        };
        match walked {
            Ok(()) => Ok(()),
            Err(ref error) => self.fail(error, step, type_name),
        }
    }

    #[cold]
    #[inline(never)]
    fn fail(&mut self, error: &FieldError, step: Step, type_name: &str) -> Done {
        self.state.sink.on_error(error.of_type(type_name).within(step))
    }

    #[inline]
    fn open(&mut self, name: &'static str, variant: Option<(u32, &'static str)>, positions: Option<usize>) -> Done {
        self.context =
            self.state.sink.open(self.context, Container { type_name: self.type_name, name, variant, positions });
        variant.map_or(Ok(()), |(index, _)| self.token(Kind::Variant, Token::Varint(index.into())))
    }
}

pub(super) fn exact_len(items: &impl Iterator) -> Option<usize> {
    let (least, most) = items.size_hint();
    most.filter(|&most| most == least)
}

macro_rules! scalars {
    ($($method:ident($value:ident: $type:ty) => $kind:ident, $token:expr;)*) => {$(
        #[inline]
        fn $method(mut self, $value: $type) -> Done {
            self.token(Kind::$kind, $token)
        }
    )*};
}

#[expect(clippy::disallowed_types, reason = "only the bits of a game's floats are taken")]
impl<'r, 's, S: Sink + ?Sized> ser::Serializer for Walker<'r, 's, S> {
    type Ok = ();
    type Error = FieldError;
    type SerializeSeq = Compound<'r, 's, S>;
    type SerializeTuple = Compound<'r, 's, S>;
    type SerializeTupleStruct = Compound<'r, 's, S>;
    type SerializeTupleVariant = Compound<'r, 's, S>;
    type SerializeMap = Compound<'r, 's, S>;
    type SerializeStruct = Compound<'r, 's, S>;
    type SerializeStructVariant = Compound<'r, 's, S>;

    scalars! {
        serialize_bool(value: bool) => Bool, Token::Raw(&[value.into()]);
        serialize_u8(value: u8) => U8, Token::Raw(&[value]);
        serialize_u16(value: u16) => U16, Token::Varint(value.into());
        serialize_u32(value: u32) => U32, Token::Varint(value.into());
        serialize_u64(value: u64) => U64, Token::Varint(value);
        serialize_u128(value: u128) => U128, Token::Raw(varint(value, &mut [0; _]));
        serialize_i8(value: i8) => I8, Token::Raw(&value.to_le_bytes());
        serialize_i16(value: i16) => I16, signed(value.into());
        serialize_i32(value: i32) => I32, signed(value.into());
        serialize_i64(value: i64) => I64, signed(value);
        serialize_i128(value: i128) => I128, Token::Raw(varint(((value << 1) ^ (value >> 127)) as u128, &mut [0; _]));
        serialize_f32(value: f32) => F32, Token::Raw(&value.to_le_bytes());
        serialize_f64(value: f64) => F64, Token::Raw(&value.to_le_bytes());
        serialize_unit_struct(_name: &'static str) => Unit, Token::Raw(&[]);
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    fn serialize_char(self, value: char) -> Done {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(mut self, value: &str) -> Done {
        self.counted(Kind::Text, value.as_bytes())
    }

    fn serialize_bytes(mut self, value: &[u8]) -> Done {
        self.counted(Kind::Bytes, value)
    }

    fn collect_str<T: Display + ?Sized>(mut self, value: &T) -> Done {
        let mut len = 0;
        for_each_byte(value, &mut |_| {
            len += 1;
            Ok(())
        })?;
        self.token(Kind::Text, Token::Varint(len))?;
        for_each_byte(value, &mut |byte| self.token(Kind::Content, Token::Raw(&[byte])))
    }

    fn serialize_unit(self) -> Done {
        self.serialize_unit_struct("")
    }

    fn serialize_none(mut self) -> Done {
        self.token(Kind::Option, Token::Raw(&[0]))
    }

    fn serialize_some<T: Serialize + ?Sized>(mut self, value: &T) -> Done {
        self.token(Kind::Option, Token::Raw(&[1]))?;
        self.part(Step::Content, value)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(mut self, name: &'static str, value: &T) -> Done {
        self.open(name, None, None)?;
        self.part(Step::Newtype(name), value)
    }

    fn serialize_unit_variant(mut self, name: &'static str, index: u32, variant: &'static str) -> Done {
        self.open(name, Some((index, variant)), None)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        mut self,
        name: &'static str,
        index: u32,
        variant: &'static str,
        value: &T,
    ) -> Done {
        self.open(name, Some((index, variant)), None)?;
        self.part(Step::Content, value)
    }

    fn serialize_seq(self, len: Option<usize>) -> Result<Compound<'r, 's, S>, FieldError> {
        self.entries(Kind::List, len, Order::Fixed)
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Done {
        let mut items = items.into_iter();
        let len = exact_len(&items);
        if self.state.sink.skips_numbers() && len.is_some() && is_numbers(type_name::<I::Item>()) {
            self.state.wrote = true;
            return Ok(());
        }
        let mut list = self.entries(Kind::List, len, Order::of::<I>(false))?;
        items.try_for_each(|item| ser::SerializeSeq::serialize_element(&mut list, &item))?;
        list.end_entries()
    }

    fn serialize_map(self, len: Option<usize>) -> Result<Compound<'r, 's, S>, FieldError> {
        self.entries(Kind::Map, len, Order::Insertion)
    }

    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(self, entries: I) -> Done {
        let mut entries = entries.into_iter();
        let mut map = self.entries(Kind::Map, exact_len(&entries), Order::of::<I>(true))?;
        entries.try_for_each(|(key, value)| ser::SerializeMap::serialize_entry(&mut map, &key, &value))?;
        map.end_entries()
    }

    fn serialize_tuple(self, _: usize) -> Result<Compound<'r, 's, S>, FieldError> {
        Ok(self.parts())
    }

    fn serialize_tuple_struct(mut self, name: &'static str, len: usize) -> Result<Compound<'r, 's, S>, FieldError> {
        self.open(name, None, Some(len)).map(|()| self.parts())
    }

    fn serialize_struct(mut self, name: &'static str, _: usize) -> Result<Compound<'r, 's, S>, FieldError> {
        self.open(name, None, None).map(|()| self.parts())
    }

    fn serialize_tuple_variant(
        mut self,
        name: &'static str,
        index: u32,
        variant: &'static str,
        len: usize,
    ) -> Result<Compound<'r, 's, S>, FieldError> {
        self.open(name, Some((index, variant)), Some(len)).map(|()| self.parts())
    }

    fn serialize_struct_variant(
        mut self,
        name: &'static str,
        index: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Compound<'r, 's, S>, FieldError> {
        self.open(name, Some((index, variant)), None).map(|()| self.parts())
    }
}

/// Byte by byte, because where a `Display` breaks its text into pieces can differ between builds.
fn for_each_byte(text: &(impl Display + ?Sized), take: &mut dyn FnMut(u8) -> Done) -> Done {
    struct Bytes<'a>(&'a mut dyn FnMut(u8) -> Done);

    impl Write for Bytes<'_> {
        fn write_str(&mut self, piece: &str) -> fmt::Result {
            piece.bytes().try_for_each(&mut *self.0).map_err(|_| fmt::Error)
        }
    }

    write!(Bytes(take), "{text}").map_err(|_| Cause::Unwritable.into())
}
