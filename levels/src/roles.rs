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

    /// All on a layer that could get a shape, with its piece. A tile that fills its cell has none.
    pub(crate) fn shapes_on(layer: &'a Layer) -> impl Iterator<Item = (Self, Option<&'a Piece>)> {
        let each = |whole: Self, pieces: &'a [Piece]| pieces.iter().map(move |piece| (whole.piece(piece), Some(piece)));
        let painted: BTreeSet<_> = layer.runs.iter().map(|run| run.key).collect();
        let tiles = painted.into_iter().map(|key| &layer.tiles[&key]).flat_map(move |tile| {
            let whole = Self::tile(layer, tile);
            each(whole, &tile.pieces).chain(tile.pieces.is_empty().then_some((whole, None)))
        });
        tiles.chain(layer.objects.iter().flat_map(move |object| each(Self::object(layer, object), &object.pieces)))
    }

    pub(crate) fn is_static(&self) -> bool {
        self.physics().kind.is_none_or(|kind| kind == BodyKind::Static)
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

/// A guess gives way to anything that says more plainly where the floor is. The flags say what the file has of that.
#[derive(Default)]
pub(crate) struct Roles<'a> {
    rules: &'a [(Select, Role)],
    /// A layer of cells with a collision name.
    has_collision_layer: bool,
    /// An IntGrid with a ground name.
    has_ground_grid: bool,
    has_int_grid: bool,
    /// Plain tile layers are not needed as the floor.
    has_floor: bool,
    /// Plain drawn shapes are not needed either.
    has_solid: bool,
}

impl<'a> Roles<'a> {
    pub(crate) fn new(rules: &'a [(Select, Role)], drawings: &[Drawing]) -> Self {
        let layers = || drawings.iter().flat_map(|drawing| &drawing.layers);
        let grids = || layers().filter(|layer| layer.kind == LayerKind::IntGrid);
        // Each flag depends on those before it. The guesses that come last are off until then.
        let mut roles = Self { rules, has_floor: true, has_solid: true, ..Self::default() };
        roles.has_collision_layer = layers()
            .filter(|layer| layer.kind != LayerKind::Objects && layer_meaning(layer) == Some(Meaning::Collision))
            .any(|layer| roles.is_floor(layer));
        roles.has_ground_grid =
            grids().any(|grid| layer_meaning(grid) == Some(Meaning::Ground) && roles.is_floor(grid));
        roles.has_int_grid = grids().any(|grid| roles.is_floor(grid));
        let has_solid = layers().flat_map(Subject::shapes_on).any(|(subject, _)| roles.is_static_solid(&subject));
        (roles.has_floor, roles.has_solid) = (layers().any(|layer| roles.is_floor(layer)), has_solid);
        roles
    }

    fn is_static_solid(&self, subject: &Subject) -> bool {
        subject.is_static() && self.by_default(subject) == Some(Role::Solid)
    }

    /// Whether a layer can be the map's floor. Slopes and stray objects are only added to one.
    fn is_floor(&self, layer: &Layer) -> bool {
        let is_block = |piece: &Piece| match layer.kind {
            LayerKind::Objects => layer_meaning(layer).is_some(),
            // A box that was drawn round a whole tile is often a little off.
            _ => piece.outline.as_rect().is_some_and(|rect| {
                rect.size().x * 4 >= layer.cell_size.x * 3 && rect.size().y * 4 >= layer.cell_size.y * 3
            }),
        };
        Subject::shapes_on(layer).any(|(subject, piece)| piece.is_none_or(is_block) && self.is_static_solid(&subject))
    }

    pub(crate) fn of(&self, subject: &Subject) -> Role {
        self.decide(subject).unwrap_or(Role::Scenery)
    }

    /// Whether it is scenery only because neither the map nor a rule says what it is.
    pub(crate) fn is_left_out_by_guess(&self, subject: &Subject) -> bool {
        self.decide(subject).is_none()
    }

    fn decide(&self, subject: &Subject) -> Option<Role> {
        let default = self.by_default(subject);
        match self.rules.iter().rfind(|(select, _)| select.matches(subject)) {
            Some((_, Role::Solid)) if default == Some(Role::OneWay) => default,
            Some((select, Role::Solid)) => Some(match role_by_labels(&select.labels_inside(subject)) {
                Some(Role::Scenery) if default == Some(Role::Sensor) => Role::Sensor,
                role => role.unwrap_or(Role::Solid),
            }),
            Some(&(_, role)) => Some(role),
            None if self.rules.iter().all(|rule| rule.1 != Role::Solid) => default,
            None if matches!(default, None | Some(Role::Solid)) && subject.is_static() => Some(Role::Scenery),
            None => default,
        }
    }

    /// It is `None` if nothing speaks for any role.
    fn by_default(&self, subject: &Subject) -> Option<Role> {
        let (layer, physics) = (subject.layer, subject.physics());
        let of_layer = layer_meaning(layer);
        let is_unspecific = matches!(of_layer, None | Some(Meaning::Ground));
        let is_backdrop = of_layer == Some(Meaning::Scenery) || layer.has_parallax && is_unspecific;
        // A tile brings its properties to every layer that it is painted on, also to the background.
        if is_backdrop && subject.number.is_some() && role_by_properties(Physics::of(layer.labels())).is_none() {
            return Some(Role::Scenery);
        }
        let of_item = subject.own_labels().find_map(|label| label.meaning);
        let is_named =
            |meaning, allowed: Option<bool>| [of_item, of_layer].contains(&Some(meaning)) && allowed != Some(false);
        Some(match role_by_properties(physics) {
            Some(Role::Solid) if is_named(Meaning::OneWay, physics.one_way) => Role::OneWay,
            Some(Role::Scenery) if is_named(Meaning::Sensor, physics.sensor) => Role::Sensor,
            Some(role) => role,
            None if is_backdrop || of_item == Some(Meaning::Scenery) => Role::Scenery,
            // The name of a picture says what it shows, not what it does.
            None if subject.is_picture && is_unspecific => Role::Scenery,
            None if is_named(Meaning::Sensor, physics.sensor) => Role::Sensor,
            None if is_named(Meaning::OneWay, physics.one_way) => Role::OneWay,
            None if is_named(Meaning::Collision, None) => Role::Solid,
            None if subject.collision_shape.is_some() || self.is_ground(subject, of_item, of_layer) => Role::Solid,
            None => return None,
        })
    }

    /// Whether something that is not marked as solid still seems meant to be stood on.
    fn is_ground(&self, subject: &Subject, of_item: Option<Meaning>, of_layer: Option<Meaning>) -> bool {
        let is_called_ground = [of_item, of_layer].contains(&Some(Meaning::Ground));
        match subject.layer.kind {
            LayerKind::IntGrid => is_called_ground || !self.has_collision_layer && !self.has_ground_grid,
            LayerKind::Tiles if subject.layer.marks_solid_tiles => false,
            LayerKind::Tiles => {
                !self.has_collision_layer && !self.has_int_grid && (is_called_ground || !self.has_floor)
            }
            _ => is_called_ground || !self.has_solid && subject.own_labels().all(|label| label.title().is_empty()),
        }
    }
}

/// That of the nearest name, except that a ground name gives way to its groups: `Background/Walls` is scenery.
pub(crate) fn layer_meaning(layer: &Layer) -> Option<Meaning> {
    layer.labels().filter_map(|label| label.meaning).min_by_key(|&meaning| meaning == Meaning::Ground)
}

/// What these labels say outright, by a property or a name.
fn role_by_labels(labels: &[&Label]) -> Option<Role> {
    let physics = Physics::of(labels.iter().copied());
    role_by_properties(physics).or_else(|| match labels.iter().find_map(|label| label.meaning)? {
        Meaning::Sensor if physics.sensor != Some(false) => Some(Role::Sensor),
        Meaning::OneWay if physics.one_way != Some(false) => Some(Role::OneWay),
        Meaning::Scenery => Some(Role::Scenery),
        _ => None,
    })
}

fn role_by_properties(physics: Physics) -> Option<Role> {
    match physics {
        Physics { sensor: Some(true), .. } => Some(Role::Sensor),
        Physics { one_way: Some(true), .. } => Some(Role::OneWay),
        Physics { solid, .. } => solid.map(|solid| if solid { Role::Solid } else { Role::Scenery }),
    }
}
