//! The binary form of a definition that has gained fields since it was released.
//!
//! Games store definitions field by field, without names, so a value that leaves the added fields at their defaults must
//! keep its bytes. One of the released fields is a bool, and carries the others: it is 0 or 1 as ever, or else 2 or 3 and
//! followed by them. The fields of a later release can follow a 4 or a 5.

use core::fmt;
use core::marker::PhantomData;

use serde::de::{self, SeqAccess, Unexpected};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

const HAS_ADDED: u8 = 2;

/// A released bool, and the added fields.
pub(crate) struct Carrier<T>(pub(crate) bool, pub(crate) T);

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

impl<'de, T: Deserialize<'de> + Default> Deserialize<'de> for Carrier<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_tuple(2, CarrierVisitor(PhantomData))
    }
}

struct CarrierVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de> + Default> de::Visitor<'de> for CarrierVisitor<T> {
    type Value = Carrier<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a bool, or a 2 or 3 and further fields")
    }

    /// For formats that describe themselves.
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
            let $carrier = $crate::physics::model::binary_form::Carrier(*$carrier, Added { $($added: *$added),* });
            serde::Serialize::serialize(&Released { $($before,)* $carrier, $($after),* }, serializer)
        }

        fn read_binary<'de, D: serde::Deserializer<'de> $(, $parameter: serde::Deserialize<'de>)?>(
            deserializer: D,
        ) -> Result<$type $(<$parameter>)?, D::Error> {
            let Released { $($before,)* $carrier, $($after),* } = serde::Deserialize::deserialize(deserializer)?;
            let $crate::physics::model::binary_form::Carrier($carrier, Added { $($added),* }) = $carrier;
            Ok($type { $($before,)* $carrier, $($after,)* $($added,)* $($($unwritten: Default::default(),)*)? })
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
