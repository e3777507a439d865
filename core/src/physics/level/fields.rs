//! The custom fields that an editor attaches to a level or an entity.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::{Fx, Vec2};

/// Custom fields by name. Each is a list: most have one value, and one that is not set has none.
///
/// Values do not nest, so no bytes can exhaust the stack. A member of a Tiled class is named `field.member`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LevelFields(pub BTreeMap<String, Vec<FieldValue>>);

/// One value of a custom field.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FieldValue {
    /// A place in a list that was left empty.
    Empty,
    /// A tick box.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// A decimal. It is not scaled, since its unit is not known.
    Number(Fx),
    /// Text, a colour, a path, or a variant of an enum.
    Text(String),
    /// A place in the level, in metres.
    Point(Vec2),
    /// The [`id`](crate::LevelEntity::id) of an entity.
    Reference(String),
}

impl LevelFields {
    /// All values of a field, or none if it is missing.
    pub fn list(&self, name: &str) -> &[FieldValue] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    /// Whether the field is a tick box that is ticked.
    pub fn flag(&self, name: &str) -> bool {
        matches!(self.list(name), [FieldValue::Bool(true)])
    }

    /// The field, if it is a decimal or a whole number that fits.
    pub fn number(&self, name: &str) -> Option<Fx> {
        match *self.list(name) {
            [FieldValue::Number(number)] => Some(number),
            [FieldValue::Int(number)] => i32::try_from(number).ok().map(Fx::from_int),
            _ => None,
        }
    }

    /// The field, if it is text.
    pub fn text(&self, name: &str) -> Option<&str> {
        match self.list(name) {
            [FieldValue::Text(text)] => Some(text),
            _ => None,
        }
    }
}
