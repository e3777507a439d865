//! Decides what is solid, one-way or a sensor: by the user's rules, and else by what the map most likely means.

use std::collections::BTreeSet;

use tickback::BodyKind;

use crate::Select;
use crate::drawing::{Drawing, Layer, LayerKind, Object, Piece, Tile};
use crate::label::{Label, Physics};
use crate::words::Meaning;

/// What a tile or an object becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// Blocks from every side.
    Solid,
    /// Blocks only from above.
    OneWay,
    /// Blocks nothing, and reports what overlaps it.
    Sensor,
    /// Has no shape. An object is still listed as an entity.
    Scenery,
}

/// One thing to decide on.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub(crate) layer: &'a Layer,
    pub(crate) number: Option<u32>,
    item: Option<&'a Label>,
    collision_shape: Option<&'a Label>,
    is_picture: bool,
}

impl<'a> Subject<'a> {
    pub(crate) fn layer(layer: &'a Layer) -> Self {
        Self { layer, number: None, item: None, collision_shape: None, is_picture: true }
    }

    pub(crate) fn tile(layer: &'a Layer, tile: &'a Tile) -> Self {
        Self { number: Some(tile.number), item: Some(&tile.label), is_picture: false, ..Self::layer(layer) }
    }

    pub(crate) fn object(layer: &'a Layer, object: &'a Object) -> Self {
        let is_picture = object.is_picture || object.pieces.is_empty();
        Self { item: Some(&object.label), is_picture, ..Self::layer(layer) }
    }

    pub(crate) fn piece(self, piece: &'a Piece) -> Self {
        Self { collision_shape: piece.label.as_deref(), ..self }
    }

    /// It and each of its pieces.
    fn with_pieces(self, pieces: &'a [Piece]) -> impl Iterator<Item = Self> {
        std::iter::once(self).chain(pieces.iter().map(move |piece| self.piece(piece)))
    }

    /// All that a rule could name on a layer, with the IntGrid values that are not painted anywhere.
    pub(crate) fn all_on(layer: &'a Layer) -> impl Iterator<Item = Self> {
        let tiles = layer.tiles.values().flat_map(|tile| Self::tile(layer, tile).with_pieces(&tile.pieces));
        let objects = layer.objects.iter().flat_map(|object| Self::object(layer, object).with_pieces(&object.pieces));
        std::iter::once(Self::layer(layer)).chain(tiles).chain(objects)
    }

    pub(crate) fn own_labels(&self) -> impl Iterator<Item = &'a Label> + use<'a> {
        self.collision_shape.into_iter().chain(self.item)
    }

    /// From the nearest outward.
    pub(crate) fn labels(&self) -> impl Iterator<Item = &'a Label> + use<'a> {
        self.own_labels().chain(self.layer.labels())
    }

    pub(crate) fn physics(&self) -> Physics {
        Physics::of(self.labels())
    }
}

pub(crate) struct Roles<'a> {
    rules: &'a [(Select, Role)],
    has_collision_layer: bool,
    has_int_grid: bool,
    /// Nothing in the map says what is solid, so plain layers must be.
    is_unmarked: bool,
}

impl<'a> Roles<'a> {
    pub(crate) fn new(rules: &'a [(Select, Role)], drawings: &[Drawing]) -> Self {
        let used = |layer: &&Layer| !layer.runs.is_empty() || !layer.objects.is_empty();
        let layers = || drawings.iter().flat_map(|drawing| &drawing.layers).filter(used);
        let mut roles = Self {
            rules,
            has_collision_layer: layers().any(|layer| layer_meaning(layer) == Some(Meaning::Collision)),
            has_int_grid: layers().any(|layer| layer.kind == LayerKind::IntGrid),
            is_unmarked: false,
        };
        roles.is_unmarked = !layers().any(|layer| roles.has_solid_ground(layer));
        roles
    }

    fn has_solid_ground(&self, layer: &Layer) -> bool {
        let painted: BTreeSet<_> = layer.runs.iter().map(|run| layer.tiles[&run.key].number).collect();
        Subject::all_on(layer).any(|subject| {
            subject.number.map_or(subject.item.is_some(), |number| painted.contains(&number))
                && subject.physics().kind.is_none_or(|kind| kind == BodyKind::Static)
                && self.by_default(&subject) == Role::Solid
        })
    }

    pub(crate) fn of(&self, subject: &Subject) -> Role {
        let default = self.by_default(subject);
        match self.rules.iter().rfind(|(select, _)| select.matches(subject)) {
            Some((_, Role::Solid)) if default == Role::OneWay => Role::OneWay,
            Some(&(_, role)) => role,
            None if default != Role::Sensor && self.rules.iter().any(|rule| rule.1 == Role::Solid) => Role::Scenery,
            None => default,
        }
    }

    fn by_default(&self, subject: &Subject) -> Role {
        let (layer, physics) = (subject.layer, subject.physics());
        let of_layer = layer_meaning(layer);
        let is_backdrop = of_layer == Some(Meaning::Scenery) || layer.has_parallax && of_layer.is_none();
        // A tile brings its properties to every layer that it is painted on, also to the background.
        if is_backdrop && subject.number.is_some() && role_by_properties(Physics::of(layer.labels())).is_none() {
            return Role::Scenery;
        }
        let of_item = subject.own_labels().find_map(|label| label.meaning);
        let is_named =
            |meaning, allowed: Option<bool>| [of_item, of_layer].contains(&Some(meaning)) && allowed != Some(false);
        match role_by_properties(physics) {
            Some(Role::Solid) if is_named(Meaning::OneWay, physics.one_way) => Role::OneWay,
            Some(Role::Scenery) if is_named(Meaning::Sensor, physics.sensor) => Role::Sensor,
            Some(role) => role,
            None if is_backdrop || of_item == Some(Meaning::Scenery) => Role::Scenery,
            // The name of a picture says what it shows, not what it does.
            None if subject.is_picture && matches!(of_layer, None | Some(Meaning::Ground)) => Role::Scenery,
            None if is_named(Meaning::Sensor, physics.sensor) => Role::Sensor,
            None if is_named(Meaning::OneWay, physics.one_way) => Role::OneWay,
            None if is_named(Meaning::Collision, None) => Role::Solid,
            None if subject.collision_shape.is_some() || self.is_ground(subject, of_item, of_layer) => Role::Solid,
            None => Role::Scenery,
        }
    }

    /// Whether something that is not marked as solid still seems meant to be stood on.
    fn is_ground(&self, subject: &Subject, of_item: Option<Meaning>, of_layer: Option<Meaning>) -> bool {
        let is_called_ground = [of_item, of_layer].contains(&Some(Meaning::Ground));
        match subject.layer.kind {
            LayerKind::IntGrid => !self.has_collision_layer || is_called_ground,
            LayerKind::Tiles if subject.layer.marks_solid_tiles => false,
            LayerKind::Tiles => {
                !self.has_collision_layer && !self.has_int_grid && (is_called_ground || self.is_unmarked)
            }
            _ => is_called_ground || self.is_unmarked && subject.own_labels().all(|label| label.title().is_empty()),
        }
    }
}

fn layer_meaning(layer: &Layer) -> Option<Meaning> {
    layer.labels().find_map(|label| label.meaning)
}

fn role_by_properties(physics: Physics) -> Option<Role> {
    match physics {
        Physics { sensor: Some(true), .. } => Some(Role::Sensor),
        Physics { one_way: Some(true), .. } => Some(Role::OneWay),
        Physics { solid, .. } => solid.map(|solid| if solid { Role::Solid } else { Role::Scenery }),
    }
}
