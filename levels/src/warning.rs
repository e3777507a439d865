//! Where an import may not be what the map's author meant.

use std::collections::BTreeSet;
use std::fmt;

use crate::Role;
use crate::drawing::{Drawing, Layer, LayerKind};
use crate::roles::{Roles, Subject, layer_meaning};
use crate::words::Meaning;

/// A guess of the importer that is worth a look. It displays as a sentence that says what to do.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Warning {
    /// Nothing static blocks in a level.
    NothingSolid {
        /// The level's name.
        level: String,
    },
    /// Tiles on a layer with a ground name are scenery, as something else in the map says what is solid.
    GroundLeftOut {
        /// The layer's name, after those of its groups.
        layer: String,
    },
    /// Tiles or IntGrid values are scenery, as nothing says what they are.
    TilesLeftOut {
        /// The layer's name, after those of its groups.
        layer: String,
    },
    /// An object would have had a shape, but has no width and no height.
    NoSize {
        /// The layer's name, after those of its groups.
        layer: String,
        /// The object's id.
        id: String,
    },
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NothingSolid { level } => {
                write!(f, "level {level:?}: nothing static is solid; call a layer Ground, or name one in a solid rule")
            }
            Self::GroundLeftOut { layer } => write!(
                f,
                "layer {layer:?} has a ground name, but tiles on it are not solid, as the map marks others; \
                 give it the property solid, true or false"
            ),
            Self::TilesLeftOut { layer } => write!(
                f,
                "layer {layer:?}: tiles on it are taken for scenery, as nothing says what they are; \
                 rename it, or name it in a rule"
            ),
            Self::NoSize { layer, id } => write!(f, "layer {layer:?}: object {id} has no size, so it gets no shape"),
        }
    }
}

/// Each warning once, however many levels have its layer.
pub(crate) fn find(drawings: &[Drawing], roles: &Roles) -> Vec<Warning> {
    let mut warnings = BTreeSet::new();
    for drawing in drawings {
        let blocks = |subject: Subject| subject.is_static() && matches!(roles.of(&subject), Role::Solid | Role::OneWay);
        if !drawing.layers.iter().flat_map(Subject::shapes_on).any(|(subject, _)| blocks(subject)) {
            warnings.insert(Warning::NothingSolid { level: drawing.name.clone() });
        }
        warnings.extend(drawing.layers.iter().filter_map(|layer| of_layer(layer, roles)));
    }
    warnings.into_iter().collect()
}

fn of_layer(layer: &Layer, roles: &Roles) -> Option<Warning> {
    if layer.kind == LayerKind::Objects {
        let mut sizeless = layer.objects.iter().filter(|object| object.pieces.is_empty() && !object.is_point);
        let object = sizeless.find(|object| roles.of(&Subject::object(layer, object)) != Role::Scenery)?;
        return Some(Warning::NoSize { layer: layer.path(), id: object.id.clone() });
    }
    Subject::shapes_on(layer).any(|(subject, _)| roles.is_left_out_by_guess(&subject)).then(|| {
        match layer_meaning(layer) {
            Some(Meaning::Ground) => Warning::GroundLeftOut { layer: layer.path() },
            _ => Warning::TilesLeftOut { layer: layer.path() },
        }
    })
}
