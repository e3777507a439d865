//! A whole level as plain data: its bodies, and the things that the game places itself.

use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::{LevelFields, PrefabBuf};
use crate::{Angle, BodyId, Error, Vec2, World};

/// A level for a game's assets, as `tickback-levels` makes it from an editor's file. Lengths are metres, and y is up.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Level {
    /// Its name in the editor.
    pub name: String,
    /// Where its origin lies among the other levels of its world. Pass it to [`spawn_at`](Self::spawn_at) to join them up.
    pub world_position: Vec2,
    /// The lower left corner of the map.
    pub min: Vec2,
    /// The upper right corner of the map.
    pub max: Vec2,
    /// The width and height of a tile.
    pub tile_size: Vec2,
    /// What [`spawn`](Self::spawn) adds to a world.
    pub bodies: Vec<LevelBody>,
    /// Every object or entity, with or without a body.
    pub entities: Vec<LevelEntity>,
    /// The level's own custom fields.
    pub fields: LevelFields,
}

/// One body of a [`Level`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct LevelBody {
    /// What it is, such as `ladder`. It is empty for solid and one-way tiles.
    #[serde(default)]
    pub name: String,
    /// The body and its shapes.
    pub prefab: PrefabBuf,
}

/// Something that was placed in a [`Level`], such as a spawn point or a pick-up.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct LevelEntity {
    /// The editor's id, which a [`FieldValue::Reference`](crate::FieldValue::Reference) holds.
    pub id: String,
    /// Its name.
    pub name: String,
    /// Its class. An LDtk entity has its identifier as both name and class.
    pub class: String,
    /// The layer that it is on.
    pub layer: String,
    /// The point by which the editor places it: a corner, or its pivot.
    pub position: Vec2,
    /// The middle of its box.
    pub center: Vec2,
    /// The width and height of its box, before it is turned.
    pub size: Vec2,
    /// How far it is turned, counter-clockwise.
    pub angle: Angle,
    /// The points of a polygon or a polyline, in the level's frame.
    pub points: Vec<Vec2>,
    /// Its custom fields.
    pub fields: LevelFields,
    /// Its body, as an index into [`Level::bodies`] and into what [`Level::spawn`] returns.
    pub body: Option<u32>,
}

impl LevelBody {
    /// Names a prefab.
    pub fn new(name: String, prefab: PrefabBuf) -> Self {
        Self { name, prefab }
    }
}

impl Level {
    /// Adds every body, or none. The ids are in the order of [`bodies`](Self::bodies).
    pub fn spawn(&self, world: &mut World<'_>) -> Result<Vec<BodyId>, Error> {
        self.spawn_at(world, Vec2::ZERO)
    }

    /// As [`spawn`](Self::spawn), with the level's origin at `offset`.
    pub fn spawn_at(&self, world: &mut World<'_>, offset: Vec2) -> Result<Vec<BodyId>, Error> {
        let placed = self.bodies.iter().map(|LevelBody { prefab, .. }| {
            let body = prefab.body();
            (body.at(body.position() + offset), prefab.shapes())
        });
        world.check_spawns(placed.clone())?;
        placed.map(|(body, shapes)| world.spawn_shapes(body, shapes)).collect()
    }

    /// The entities with this name or class, in the order of the file. The case of ASCII letters does not matter.
    pub fn entities_named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a LevelEntity> + Clone {
        self.entities.iter().filter(|it| it.name.eq_ignore_ascii_case(name) || it.class.eq_ignore_ascii_case(name))
    }
}
