//! How a `Part` is written and read.
//!
//! Text has the key `hole`. The binary form is a fixed list of fields that stored bytes depend on, and goes without it.

use core::ops::Deref;

use serde::de::Visitor;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::part::PartFields;
use super::{Part, deserialize_checked};
use crate::{BodyKind, Error, Vec2};

impl<P: Serialize> Serialize for Part<P> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        #[serde(rename = "Part")]
        struct TextHole<'a, P> {
            hole: &'a P,
        }

        match self.0.hole().filter(|_| serializer.is_human_readable()) {
            Some(hole) => {
                self.0.check_keys().map_err(ser::Error::custom)?;
                serializer.serialize_newtype_struct("Part", &TextHole { hole })
            }
            None => serializer.serialize_newtype_struct("Part", &self.0),
        }
    }
}

impl<'de, P: Deref<Target = [Vec2]> + Deserialize<'de>> Deserialize<'de> for Part<P> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize_checked(deserializer, |Unchecked(fields)| {
            let part = Self(fields);
            part.shapes()?.try_for_each(|shape| shape.to_record(BodyKind::Static).map(drop))?;
            Ok::<_, Error>(part)
        })
    }
}

/// The fields of a part, from either form.
struct Unchecked<P>(PartFields<P>);

impl<'de, P: Deserialize<'de>> Deserialize<'de> for Unchecked<P> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            let fields = PartFields::<P, Option<P>>::deserialize(deserializer)?;
            return fields.fold_hole().map(Self).map_err(de::Error::custom);
        }
        PartFields::deserialize(WithoutLastField(deserializer)).map(Self)
    }
}

/// Reads a struct as if it had no last field, which therefore takes its default.
struct WithoutLastField<D>(D);

impl<'de, D: Deserializer<'de>> Deserializer<'de> for WithoutLastField<D> {
    type Error = D::Error;

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.0.deserialize_struct(name, fields.split_last().map_or(fields, |(_, others)| others), visitor)
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.0.deserialize_any(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}
