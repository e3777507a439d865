//! How a `Part` is written and read.
//!
//! Text has the key `hole`. The binary form is a fixed list of fields that stored bytes depend on, and goes without it.
#![expect(non_camel_case_types, reason = "see `binary_form`")]

use core::ops::Deref;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::part::PartFields;
use super::{Part, deserialize_checked};
use crate::physics::model::binary_form::binary_form;
use crate::{BodyKind, Error, Vec2};

impl<P: Serialize> Serialize for Part<P> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        #[serde(rename = "Part")]
        struct TextHole<'a, P> {
            hole: &'a P,
        }

        match self.hole_points().filter(|_| serializer.is_human_readable()) {
            Some(hole) => {
                self.fields.check_keys().map_err(ser::Error::custom)?;
                serializer.serialize_newtype_struct("Part", &TextHole { hole })
            }
            None => {
                let fields = self.fields.clone().map_lists(|()| self.points.as_ref());
                serializer.serialize_newtype_struct("Part", &Fields(&fields))
            }
        }
    }
}

impl<'de, P: Deref<Target = [Vec2]> + Deserialize<'de>> Deserialize<'de> for Part<P> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize_checked(deserializer, |Unchecked(part): Unchecked<P>| {
            part.shapes()?.try_for_each(|shape| shape.to_record(BodyKind::Static).map(drop))?;
            Ok::<_, Error>(part)
        })
    }
}

/// A part, from either form.
struct Unchecked<P>(Part<P>);

impl<'de, P: Deserialize<'de>> Deserialize<'de> for Unchecked<P> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            let mut fields = PartFields::<P, Option<P>>::deserialize(deserializer)?;
            fields.fold_hole().map_err(de::Error::custom)?;
            return Ok(Self(fields.into_part()));
        }
        read_binary(deserializer).map(|fields| Self(fields.into_part()))
    }
}

binary_form! {
    PartFields<P> as "Part",
    released: [
        circle, rect, capsule, outline, chain, r#loop, offset, angle, density, friction, restitution, surface_speed, layers, mask,
        tag, sensor
    ] one_way [],
    added: [corner_radius, group, friction_mix, restitution_mix, rolling_resistance, fluid],
    unwritten: [hole]
}

/// The fields of a part, to be written in either form.
struct Fields<'a, P>(&'a PartFields<P>);

impl<P: Serialize> Serialize for Fields<'_, P> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() { self.0.serialize(serializer) } else { write_binary(self.0, serializer) }
    }
}
