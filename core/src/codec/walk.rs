//! The serialiser: it takes a value apart as postcard does, and hands the parts to a [`Sink`].

use core::any::type_name;
use core::fmt::{self, Display, Write};

use serde::ser::{self, Serialize};

use super::{Cause, FieldError, MAX_EMPTY_ITEMS, MAX_NESTING};

pub(super) type Done = Result<(), FieldError>;

/// What a [`Token`] stands for. Saved states hold a hash of these numbers, so they must never change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Unit = 0,
    Bool = 1,
    U8 = 2,
    U16 = 3,
    U32 = 4,
    U64 = 5,
    U128 = 6,
    I8 = 7,
    I16 = 8,
    I32 = 9,
    I64 = 10,
    I128 = 11,
    F32 = 12,
    F64 = 13,
    Text = 14,
    Bytes = 15,
    Option = 16,
    List = 17,
    Map = 18,
    Variant = 19,
    /// The bytes that follow the length of `Text` or `Bytes`.
    Content = 20,
}

/// A piece of the encoding.
#[derive(Clone, Copy)]
pub(super) enum Token<'a> {
    Varint(u64),
    Raw(&'a [u8]),
}

impl<'a> Token<'a> {
    #[inline]
    pub(super) fn bytes(self, buffer: &'a mut [u8; 19]) -> &'a [u8] {
        match self {
            Self::Varint(value) => varint(value.into(), buffer),
            Self::Raw(bytes) => bytes,
        }
    }
}

/// LEB128: seven bits a byte, lowest first.
#[inline]
fn varint(mut value: u128, buffer: &mut [u8; 19]) -> &[u8] {
    let mut last = 0;
    while value >= 0x80 {
        buffer[last] = value as u8 | 0x80;
        (value, last) = (value >> 7, last + 1);
    }
    buffer[last] = value as u8;
    &buffer[..=last]
}

/// From a value to one of its parts. It prints as that part of a path.
#[derive(Clone, Copy)]
pub(super) enum Step {
    Field(usize, &'static str),
    /// Of a tuple struct or a tuple variant.
    Position(usize),
    /// Of a tuple or an array.
    Element(usize),
    /// Of a list.
    Item(usize),
    Key(usize),
    Value(usize),
    Newtype(&'static str),
    /// What a `Some` or a newtype variant holds.
    Content,
}

impl Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Field(_, name) => write!(f, ".{name}"),
            Self::Position(index) => write!(f, ".{index}"),
            Self::Element(index) | Self::Item(index) => write!(f, "[{index}]"),
            Self::Key(index) => write!(f, "[{index}].key"),
            Self::Value(index) => write!(f, "[{index}].value"),
            Self::Newtype(_) | Self::Content => Ok(()),
        }
    }
}

/// A struct or a variant.
#[derive(Clone, Copy)]
pub(super) struct Named {
    pub(super) type_name: &'static str,
    /// As serde has it, after any renaming.
    pub(super) name: &'static str,
    pub(super) variant: Option<(u32, &'static str)>,
    /// The number of fields, if they have no names. `skip_serializing_if` shows only here.
    pub(super) positions: Option<usize>,
}

/// What the order of a collection's entries means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    /// It is part of the value, as in a list, or follows from the keys, as in a `BTreeMap`.
    Fixed,
    /// A map that may keep its entries in the order of insertion. Hashes ignore the order, and bytes keep it.
    Kept,
    /// It is chance, as in a `HashMap` or a `HashSet`. Hashes ignore it, and bytes are sorted.
    Arbitrary,
}

impl Order {
    /// Serde gives a set to a serialiser just as it gives a list, so only the name of its type tells them apart.
    pub(super) fn of<Collection>(is_map: bool) -> Self {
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
            Self::Kept
        } else {
            Self::Fixed
        }
    }
}

/// What a sink keeps about a collection whose order is not fixed. The walk holds it, so the sink needs no stack.
#[derive(Default)]
pub(super) struct Group {
    pub(super) outer: u64,
    pub(super) sum: u64,
}

/// Takes the parts of a value. A *place* is a number of the sink's choosing, which the walk carries from a value down to
/// its parts.
pub(super) trait Sink {
    fn token(&mut self, _place: u64, _kind: Kind, _token: Token) -> Done {
        Ok(())
    }

    /// Returns the place of the fields.
    fn open(&mut self, place: u64, _named: Named) -> u64 {
        place
    }

    /// Returns the place of the part.
    fn enter(&mut self, place: u64, _step: Step, _type_name: &'static str) -> u64 {
        place
    }

    /// Returns `None` to take the entries as they come.
    fn begin_group(&mut self, _order: Order) -> Option<Group> {
        None
    }

    fn end_entry(&mut self, _group: &mut Group) {}

    fn end_group(&mut self, _group: Group) {}

    /// Whether the walk may pass over arrays and lists of plain numbers.
    fn skips_numbers(&self) -> bool {
        false
    }

    /// Meets a fault. Returning `Ok` goes on with the rest of the value.
    fn fault(&mut self, error: FieldError) -> Done {
        Err(error)
    }

    fn max_depth(&self) -> u32 {
        MAX_NESTING
    }
}

/// Hands `value` to `sink`. The path of an error starts with `root`.
pub(super) fn walk<S: Sink + ?Sized, T: Serialize + ?Sized>(sink: &mut S, root: &str, value: &T) -> Done {
    let mut run = Run { sink, wrote: false, empty_items: 0 };
    let walker = Walker { run: &mut run, place: 0, depth: 0, type_name: type_name::<T>() };
    value.serialize(walker).or_else(|error| sink.fault(error.of_type(type_name::<T>()).within(root)))
}

struct Run<'s, S: ?Sized> {
    sink: &'s mut S,
    /// Whether the current item of a list has given any bytes.
    wrote: bool,
    empty_items: u32,
}

struct Walker<'r, 's, S: ?Sized> {
    run: &'r mut Run<'s, S>,
    place: u64,
    depth: u32,
    type_name: &'static str,
}

/// Only primitives, and arrays and tuples of them, have no module in their names.
fn is_numbers(type_name: &str) -> bool {
    !type_name.contains(':') && type_name.contains(|letter: char| letter.is_ascii_digit())
}

impl<'r, 's, S: Sink + ?Sized> Walker<'r, 's, S> {
    #[inline]
    fn token(&mut self, kind: Kind, token: Token) -> Done {
        self.run.wrote |= kind != Kind::Unit;
        self.run.sink.token(self.place, kind, token)
    }

    fn counted(&mut self, kind: Kind, bytes: &[u8]) -> Done {
        self.token(kind, Token::Varint(bytes.len() as u64))?;
        self.token(Kind::Content, Token::Raw(bytes))
    }

    #[inline]
    fn part<T: Serialize + ?Sized>(&mut self, step: Step, value: &T) -> Done {
        /// Below this, reading the type's name costs more than the walk.
        const WORTH_SKIPPING_BYTES: usize = 64;
        let type_name = type_name::<T>();
        if self.run.sink.skips_numbers() && size_of_val(value) >= WORTH_SKIPPING_BYTES && is_numbers(type_name) {
            self.run.wrote = true;
            return Ok(());
        }
        let place = self.run.sink.enter(self.place, step, type_name);
        let walked = if self.depth < self.run.sink.max_depth() {
            value.serialize(Walker { run: &mut *self.run, place, depth: self.depth + 1, type_name })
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
        self.run.sink.fault(error.of_type(type_name).within(step))
    }

    #[inline]
    fn open(&mut self, name: &'static str, variant: Option<(u32, &'static str)>, positions: Option<usize>) -> Done {
        self.place = self.run.sink.open(self.place, Named { type_name: self.type_name, name, variant, positions });
        variant.map_or(Ok(()), |(index, _)| self.token(Kind::Variant, Token::Varint(index.into())))
    }

    #[inline]
    fn parts(self) -> Parts<'r, 's, S> {
        Parts { walker: self, count: 0, len: None, group: None }
    }

    fn entries(mut self, kind: Kind, len: Option<usize>, order: Order) -> Result<Parts<'r, 's, S>, FieldError> {
        match len {
            Some(len) => self.token(kind, Token::Varint(len as u64))?,
            None => self.run.sink.fault(Cause::UnknownLength.into())?,
        }
        let group = if order == Order::Fixed { None } else { self.run.sink.begin_group(order) };
        Ok(Parts { walker: self, count: 0, len, group })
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

/// Zigzag encoding, which gives small negative numbers short varints.
#[inline]
fn signed(value: i64) -> Token<'static> {
    Token::Varint(((value << 1) ^ (value >> 63)) as u64)
}

#[expect(clippy::disallowed_types, reason = "only the bits of a game's floats are taken")]
impl<'r, 's, S: Sink + ?Sized> ser::Serializer for Walker<'r, 's, S> {
    type Ok = ();
    type Error = FieldError;
    type SerializeSeq = Parts<'r, 's, S>;
    type SerializeTuple = Parts<'r, 's, S>;
    type SerializeTupleStruct = Parts<'r, 's, S>;
    type SerializeTupleVariant = Parts<'r, 's, S>;
    type SerializeMap = Parts<'r, 's, S>;
    type SerializeStruct = Parts<'r, 's, S>;
    type SerializeStructVariant = Parts<'r, 's, S>;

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

    fn serialize_seq(self, len: Option<usize>) -> Result<Parts<'r, 's, S>, FieldError> {
        self.entries(Kind::List, len, Order::Fixed)
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Done {
        let mut items = items.into_iter();
        let len = exact_len(&items);
        if self.run.sink.skips_numbers() && len.is_some() && is_numbers(type_name::<I::Item>()) {
            self.run.wrote = true;
            return Ok(());
        }
        let mut list = self.entries(Kind::List, len, Order::of::<I>(false))?;
        items.try_for_each(|item| ser::SerializeSeq::serialize_element(&mut list, &item))?;
        list.end_entries()
    }

    fn serialize_map(self, len: Option<usize>) -> Result<Parts<'r, 's, S>, FieldError> {
        self.entries(Kind::Map, len, Order::Kept)
    }

    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(self, entries: I) -> Done {
        let mut entries = entries.into_iter();
        let mut map = self.entries(Kind::Map, exact_len(&entries), Order::of::<I>(true))?;
        entries.try_for_each(|(key, value)| ser::SerializeMap::serialize_entry(&mut map, &key, &value))?;
        map.end_entries()
    }

    fn serialize_tuple(self, _: usize) -> Result<Parts<'r, 's, S>, FieldError> {
        Ok(self.parts())
    }

    fn serialize_tuple_struct(mut self, name: &'static str, len: usize) -> Result<Parts<'r, 's, S>, FieldError> {
        self.open(name, None, Some(len)).map(|()| self.parts())
    }

    fn serialize_struct(mut self, name: &'static str, _: usize) -> Result<Parts<'r, 's, S>, FieldError> {
        self.open(name, None, None).map(|()| self.parts())
    }

    fn serialize_tuple_variant(
        mut self,
        name: &'static str,
        index: u32,
        variant: &'static str,
        len: usize,
    ) -> Result<Parts<'r, 's, S>, FieldError> {
        self.open(name, Some((index, variant)), Some(len)).map(|()| self.parts())
    }

    fn serialize_struct_variant(
        mut self,
        name: &'static str,
        index: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Parts<'r, 's, S>, FieldError> {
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

struct Parts<'r, 's, S: ?Sized> {
    walker: Walker<'r, 's, S>,
    count: usize,
    /// What a list or a map said that it holds.
    len: Option<usize>,
    group: Option<Group>,
}

impl<S: Sink + ?Sized> Parts<'_, '_, S> {
    #[inline]
    fn end_entry(&mut self) -> Done {
        let run = &mut *self.walker.run;
        self.count += 1;
        if let Some(group) = &mut self.group {
            run.sink.end_entry(group);
        }
        if !core::mem::replace(&mut run.wrote, true) {
            run.empty_items = run.empty_items.saturating_add(1);
            if run.empty_items > MAX_EMPTY_ITEMS {
                return run.sink.fault(Cause::TooManyEmptyItems.into());
            }
        }
        Ok(())
    }

    fn end_entries(mut self) -> Done {
        if let Some(group) = self.group.take() {
            self.walker.run.sink.end_group(group);
        }
        match self.len {
            Some(len) if len == self.count => Ok(()),
            Some(_) => self.walker.run.sink.fault(Cause::UnknownLength.into()),
            // Only a hash gets this far. It takes the length last.
            None => self.walker.token(Kind::List, Token::Varint(self.count as u64)),
        }
    }
}

impl<S: Sink + ?Sized> ser::SerializeSeq for Parts<'_, '_, S> {
    type Ok = ();
    type Error = FieldError;

    #[inline]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Done {
        self.walker.run.wrote = false;
        self.walker.part(Step::Item(self.count), value)?;
        self.end_entry()
    }

    fn end(self) -> Done {
        self.end_entries()
    }
}

impl<S: Sink + ?Sized> ser::SerializeMap for Parts<'_, '_, S> {
    type Ok = ();
    type Error = FieldError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Done {
        self.walker.run.wrote = false;
        self.walker.part(Step::Key(self.count), key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Done {
        self.walker.part(Step::Value(self.count), value)?;
        self.end_entry()
    }

    fn end(self) -> Done {
        self.end_entries()
    }
}

macro_rules! by_position {
    ($($trait:ident::$method:ident => $step:ident;)*) => {$(
        impl<S: Sink + ?Sized> ser::$trait for Parts<'_, '_, S> {
            type Ok = ();
            type Error = FieldError;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Done {
                self.count += 1;
                self.walker.part(Step::$step(self.count - 1), value)
            }

            fn end(self) -> Done {
                Ok(())
            }
        }
    )*};
}

by_position! {
    SerializeTuple::serialize_element => Element;
    SerializeTupleStruct::serialize_field => Position;
    SerializeTupleVariant::serialize_field => Position;
}

macro_rules! by_name {
    ($($trait:ident)*) => {$(
        impl<S: Sink + ?Sized> ser::$trait for Parts<'_, '_, S> {
            type Ok = ();
            type Error = FieldError;

            #[inline]
            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Done {
                self.count += 1;
                self.walker.part(Step::Field(self.count - 1, name), value)
            }

            fn skip_field(&mut self, name: &'static str) -> Done {
                self.walker.fail(&Cause::Skipped.into(), Step::Field(self.count, name), self.walker.type_name)
            }

            fn end(self) -> Done {
                Ok(())
            }
        }
    )*};
}

by_name!(SerializeStruct SerializeStructVariant);
