//! One shape, outline or chain of a prefab.

use core::ops::Deref;

use serde::{Deserialize, Deserializer, Serialize};

use super::{deserialize_checked, links};
use crate::{Angle, BodyKind, Error, Fx, Shape, Vec2};

/// One entry in a [`Prefab`](crate::Prefab)'s `shapes`: a shape, an outline or a chain, with its material. `P` is a list of points.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Part<P>(PartFields<P>);

/// Flat, because serde's `flatten` needs an allocator, loses line numbers and does not work in binary formats.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename = "Part", deny_unknown_fields)]
struct PartFields<P> {
    circle: Option<Fx>,
    rect: Option<Vec2>,
    capsule: Option<Capsule>,
    outline: Option<P>,
    chain: Option<P>,
    r#loop: Option<P>,
    offset: Option<Vec2>,
    angle: Option<Angle>,
    density: Option<Fx>,
    friction: Option<Fx>,
    restitution: Option<Fx>,
    surface_speed: Option<Fx>,
    layers: Option<u32>,
    mask: Option<u32>,
    tag: Option<u64>,
    #[serde(default)]
    sensor: bool,
    #[serde(default)]
    one_way: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Capsule {
    a: Vec2,
    b: Vec2,
    radius: Fx,
}

impl<P> Part<P> {
    const BLANK: PartFields<P> = PartFields {
        circle: None,
        rect: None,
        capsule: None,
        outline: None,
        chain: None,
        r#loop: None,
        offset: None,
        angle: None,
        density: None,
        friction: None,
        restitution: None,
        surface_speed: None,
        layers: None,
        mask: None,
        tag: None,
        sensor: false,
        one_way: false,
    };

    /// See [`Shape::circle`].
    pub fn circle(radius: Fx) -> Self {
        Self(PartFields { circle: Some(radius), ..Self::BLANK })
    }

    /// See [`Shape::rect`].
    pub fn rect(half_width: Fx, half_height: Fx) -> Self {
        Self(PartFields { rect: Some(Vec2::new(half_width, half_height)), ..Self::BLANK })
    }

    /// See [`Shape::capsule`].
    pub fn capsule(a: Vec2, b: Vec2, radius: Fx) -> Self {
        Self(PartFields { capsule: Some(Capsule { a, b, radius }), ..Self::BLANK })
    }

    /// See [`Shape::outline`].
    pub fn outline(points: P) -> Self {
        Self(PartFields { outline: Some(points), ..Self::BLANK })
    }

    /// See [`Shape::chain`].
    pub fn chain(points: P) -> Self {
        Self(PartFields { chain: Some(points), ..Self::BLANK })
    }

    /// See [`Shape::chain_loop`].
    pub fn chain_loop(points: P) -> Self {
        Self(PartFields { r#loop: Some(points), ..Self::BLANK })
    }

    /// See [`Shape::at`].
    pub fn at(self, offset: Vec2) -> Self {
        Self(PartFields { offset: Some(offset), ..self.0 })
    }

    /// See [`Shape::rotated`].
    pub fn rotated(self, angle: Angle) -> Self {
        Self(PartFields { angle: Some(angle), ..self.0 })
    }

    /// See [`Shape::density`].
    pub fn density(self, density: Fx) -> Self {
        Self(PartFields { density: Some(density), ..self.0 })
    }

    /// See [`Shape::friction`].
    pub fn friction(self, friction: Fx) -> Self {
        Self(PartFields { friction: Some(friction), ..self.0 })
    }

    /// See [`Shape::restitution`].
    pub fn restitution(self, restitution: Fx) -> Self {
        Self(PartFields { restitution: Some(restitution), ..self.0 })
    }

    /// See [`Shape::surface_speed`].
    pub fn surface_speed(self, surface_speed: Fx) -> Self {
        Self(PartFields { surface_speed: Some(surface_speed), ..self.0 })
    }

    /// See [`Shape::layers`].
    pub fn layers(self, layers: u32, mask: u32) -> Self {
        Self(PartFields { layers: Some(layers), mask: Some(mask), ..self.0 })
    }

    /// See [`Shape::tag`].
    pub fn tag(self, tag: u64) -> Self {
        Self(PartFields { tag: Some(tag), ..self.0 })
    }

    /// See [`Shape::sensor`].
    pub fn sensor(self) -> Self {
        Self(PartFields { sensor: true, ..self.0 })
    }

    /// See [`Shape::one_way`].
    pub fn one_way(self) -> Self {
        Self(PartFields { one_way: true, ..self.0 })
    }
}

impl<P: Deref<Target = [Vec2]>> Part<P> {
    /// Its shapes, with an outline or a chain in pieces.
    pub fn shapes(&self) -> Result<impl Iterator<Item = Shape> + Clone, Error> {
        self.0.shapes()
    }
}

impl<P: Deref<Target = [Vec2]>> PartFields<P> {
    fn shapes(&self) -> Result<impl Iterator<Item = Shape> + Clone, Error> {
        let plain = [
            self.circle.map(Shape::circle),
            self.rect.map(|half| Shape::rect(half.x, half.y)),
            self.capsule.map(|Capsule { a, b, radius }| Shape::capsule(a, b, radius)),
        ];
        let lists = [&self.outline, &self.chain, &self.r#loop];
        if plain.iter().flatten().count() + lists.into_iter().flatten().count() != 1 {
            return Err(Error::Invalid("a shape needs exactly one of circle, rect, capsule, outline, chain and loop"));
        }
        let outline = self.outline.as_deref().map(Shape::outline).transpose()?;
        let run = self.chain.as_deref().or(self.r#loop.as_deref());
        let chain = run.map(|points| links(points, self.r#loop.is_some())).transpose()?;
        let pieces = outline.into_iter().flatten().chain(chain.into_iter().flatten());
        Ok(plain.into_iter().flatten().chain(pieces).map(|shape| self.dress(shape)))
    }

    fn dress(&self, mut shape: Shape) -> Shape {
        shape = shape.at(self.offset.unwrap_or_default()).rotated(self.angle.unwrap_or_default());
        shape = self.density.map_or(shape, |value| shape.density(value));
        shape = self.friction.map_or(shape, |value| shape.friction(value));
        shape = self.restitution.map_or(shape, |value| shape.restitution(value));
        shape = self.surface_speed.map_or(shape, |value| shape.surface_speed(value));
        shape = shape.layers(self.layers.unwrap_or(shape.layers), self.mask.unwrap_or(shape.mask));
        shape = if self.sensor { shape.sensor() } else { shape };
        shape = if self.one_way { shape.one_way() } else { shape };
        shape.tag(self.tag.unwrap_or_default())
    }
}

impl<'de, P: Deref<Target = [Vec2]> + Deserialize<'de>> Deserialize<'de> for Part<P> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize_checked(deserializer, |fields: PartFields<P>| {
            fields.shapes()?.try_for_each(|shape| shape.to_record(BodyKind::Static).map(drop))?;
            Ok::<_, Error>(Self(fields))
        })
    }
}
