//! The binary form of a definition that has gained fields since it was released.
//!
//! Games store definitions field by field, without names, so a value that leaves the added fields at their defaults must
//! keep its bytes. One of the released fields is a bool, and carries the others: it is 0 or 1 as ever, or else 2 or 3 and
//! followed by them. The fields of a later release can follow a 4 or a 5.

use core::fmt;
use core::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, MapAccess, SeqAccess, Unexpected};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

const HAS_ADDED: u8 = 2;

/// A released bool, and the added fields. It is read as a tuple that may end early, unless the format `DESCRIBES_ITSELF`.
pub(crate) struct Carrier<T, const DESCRIBES_ITSELF: bool = false>(pub(crate) bool, pub(crate) T);

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl<T: Serialize + Default + PartialEq> Serialize for Carrier<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self(flag, added) if is_default(added) => flag.serialize(serializer),
            Self(flag, added) => (HAS_ADDED + u8::from(*flag), added).serialize(serializer),
        }
    }
}

impl<'de, T: Deserialize<'de> + Default, const DESCRIBES_ITSELF: bool> Deserialize<'de>
    for Carrier<T, DESCRIBES_ITSELF>
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let visitor = CarrierVisitor(PhantomData);
        let read = if DESCRIBES_ITSELF {
            deserializer.deserialize_any(visitor)
        } else {
            deserializer.deserialize_tuple(2, visitor)
        };
        read.map(|Carrier(flag, added)| Self(flag, added))
    }
}

struct CarrierVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de> + Default> de::Visitor<'de> for CarrierVisitor<T> {
    type Value = Carrier<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a bool, or a 2 or 3 and further fields")
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Carrier<T>, E> {
        Ok(Carrier(flag, T::default()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut parts: A) -> Result<Carrier<T>, A::Error> {
        let first: u8 = parts.next_element()?.ok_or_else(|| de::Error::invalid_length(0, &self))?;
        let added = match first & !1 {
            0 => T::default(),
            HAS_ADDED => parts.next_element()?.ok_or_else(|| de::Error::invalid_length(1, &self))?,
            _ => return Err(de::Error::invalid_value(Unexpected::Unsigned(first.into()), &self)),
        };
        Ok(Carrier(first & 1 == 1, added))
    }
}

/// A struct as it is read: `Listed` from a format that gives its fields in order, or `Named` from one that names them, and
/// so describes itself.
pub(crate) enum Fields<Listed, Named> {
    Listed(Listed),
    Named(Named),
}

pub(crate) struct FieldsVisitor<Listed, Named>(pub(crate) PhantomData<(Listed, Named)>);

impl<'de, Listed: Deserialize<'de>, Named: Deserialize<'de>> de::Visitor<'de> for FieldsVisitor<Listed, Named> {
    type Value = Fields<Listed, Named>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a struct")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, fields: A) -> Result<Self::Value, A::Error> {
        Listed::deserialize(SeqAccessDeserializer::new(fields)).map(Fields::Listed)
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Self::Value, A::Error> {
        Named::deserialize(MapAccessDeserializer::new(fields)).map(Fields::Named)
    }
}

/// The name that serde gives a field: without the `r#` of a keyword.
pub(crate) const fn field_name(identifier: &'static str) -> &'static str {
    if let [b'r', b'#', ..] = identifier.as_bytes() { identifier.split_at(2).1 } else { identifier }
}

/// Defines `write_binary` and `read_binary` for a struct. The released fields are listed in order, with the bool that
/// carries the added ones between the two lists. `unwritten` fields take their defaults. The module that uses it must
/// allow `non_camel_case_types`.
macro_rules! binary_form {
    (
        $type:ident $(<$parameter:ident>)? as $name:literal,
        released: [$($before:ident),*] $carrier:ident [$($after:ident),*],
        added: [$($added:ident),*] $(, unwritten: [$($unwritten:ident),*])?
    ) => {
        // Each field's type is a parameter of the same name, so that one struct is written by reference and read by value.
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(rename = $name)]
        struct Released<$($before,)* $carrier, $($after),*> {
            $($before: $before,)*
            $carrier: $carrier,
            $($after: $after,)*
        }

        #[derive(Default, PartialEq, serde::Serialize, serde::Deserialize)]
        struct Added<$($added),*> {
            $($added: $added,)*
        }

        fn write_binary<S: serde::Serializer $(, $parameter: serde::Serialize)?>(
            value: &$type $(<$parameter>)?,
            serializer: S,
        ) -> Result<S::Ok, S::Error> {
            let $type { $($before,)* $carrier, $($after,)* $($added,)* $($($unwritten: _,)*)? } = value;
            let $carrier = $crate::physics::model::binary_form::Carrier::<_>(*$carrier, Added { $($added: *$added),* });
            serde::Serialize::serialize(&Released { $($before,)* $carrier, $($after),* }, serializer)
        }

        fn read_binary<'de, D: serde::Deserializer<'de> $(, $parameter: serde::Deserialize<'de>)?>(
            deserializer: D,
        ) -> Result<$type $(<$parameter>)?, D::Error> {
            use $crate::physics::model::binary_form::{Carrier, Fields, FieldsVisitor, field_name};
            const NAMES: &[&str] =
                &[$(field_name(stringify!($before)),)* stringify!($carrier), $(field_name(stringify!($after))),*];
            match deserializer.deserialize_struct($name, NAMES, FieldsVisitor(core::marker::PhantomData))? {
                Fields::Listed(Released {
                    $($before,)* $carrier: Carrier::<_, false>($carrier, Added { $($added),* }), $($after),*
                })
                | Fields::Named(Released {
                    $($before,)* $carrier: Carrier::<_, true>($carrier, Added { $($added),* }), $($after),*
                }) => Ok($type { $($before,)* $carrier, $($after,)* $($added,)* $($($unwritten: Default::default(),)*)? }),
            }
        }
    };
}
pub(crate) use binary_form;

/// Implements the serde traits by `$text`, which derives them remotely, and by `binary_form!`.
macro_rules! text_or_binary {
    ($type:ident, $text:ident) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                if serializer.is_human_readable() {
                    $text::serialize(self, serializer)
                } else {
                    write_binary(self, serializer)
                }
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                if deserializer.is_human_readable() {
                    $text::deserialize(deserializer)
                } else {
                    read_binary(deserializer)
                }
            }
        }
    };
}
pub(crate) use text_or_binary;
