//! A body with its shapes, as data.

use core::ops::Deref;

use serde::{Deserialize, Deserializer, Serialize};

use super::{Part, deserialize_checked};
use crate::physics::model::mass::MassData;
use crate::{Body, BodyId, Error, Shape, Vec2, World};

/// A body with its shapes, as a level file holds it. It is checked as it is read, so that a mistake gets its line.
///
/// `L` is a list of [`Part`]s. With an allocator, use [`PrefabBuf`]. Without one, name the room:
/// `Prefab<heapless::Vec<Part<heapless::Vec<Vec2, 32>>, 8>>`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Prefab<L>(PrefabFields<L>);

/// A [`Prefab`] of any size, on the heap.
#[cfg(feature = "alloc")]
pub type PrefabBuf = Prefab<alloc::vec::Vec<Part<alloc::vec::Vec<Vec2>>>>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename = "Prefab", deny_unknown_fields)]
struct PrefabFields<L> {
    #[serde(default)]
    body: Body,
    shapes: L,
}

impl<P: Deref<Target = [Vec2]>, L: Deref<Target = [Part<P>]>> Prefab<L> {
    /// Checks a body and its parts, as reading them from a file would.
    pub fn new(body: Body, parts: L) -> Result<Self, Error> {
        let record = body.to_record()?;
        for (index, part) in parts.iter().enumerate() {
            if part.fields.is_hole() && !parts[..index].last().is_some_and(|before| before.fields.takes_holes()) {
                return Err(Error::Invalid("a hole must follow its outline, or another hole in that outline"));
            }
            part.shapes_before(&parts[index + 1..])?.try_for_each(|shape| shape.to_record(body.kind).map(drop))?;
        }
        let prefab = Self(PrefabFields { body, shapes: parts });
        body.to_motion(&MassData::of(&record, prefab.shapes().filter_map(|shape| shape.to_record(body.kind).ok()))?)?;
        Ok(prefab)
    }

    /// Its parts, as they were given.
    pub fn parts(&self) -> &[Part<P>] {
        &self.0.shapes
    }

    /// The body's definition.
    pub fn body(&self) -> Body {
        self.0.body
    }

    /// Its shapes, with outlines and chains in pieces. To place a copy elsewhere, pass them to [`World::spawn_shapes`].
    pub fn shapes<'a>(&'a self) -> impl Iterator<Item = Shape> + Clone
    where
        P: 'a,
    {
        // Not `flat_map`, which would hold several copies of an outline's pieces on the stack.
        let (mut parts, mut shapes) = (self.parts(), None);
        core::iter::from_fn(move || {
            loop {
                if let Some(shape) = shapes.as_mut().and_then(Iterator::next) {
                    return Some(shape);
                }
                let (part, following) = parts.split_first()?;
                // Each part was checked by `new`.
                (parts, shapes) = (following, part.shapes_before(following).ok());
            }
        })
    }

    /// Adds the body with all of its shapes, or nothing.
    pub fn spawn(&self, world: &mut World<'_>) -> Result<BodyId, Error> {
        world.spawn_shapes(self.body(), self.shapes())
    }
}

impl<'de, P, L> Deserialize<'de> for Prefab<L>
where
    P: Deref<Target = [Vec2]>,
    L: Deref<Target = [Part<P>]> + Deserialize<'de>,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize_checked(deserializer, |PrefabFields { body, shapes }| Self::new(body, shapes))
    }
}
