//! One shape, outline or chain of a prefab.

use core::ops::Deref;

use serde::{Deserialize, Serialize};

use super::{link, piece};
use crate::geometry::{Links, Pieces};
use crate::physics::model::binary_form::is_default;
use crate::physics::model::limits::MAX_STATIC_SIZE;
use crate::{Angle, Error, Fluid, Fx, Mix, Shape, Vec2};

/// One entry in a [`Prefab`](crate::Prefab)'s `shapes`: a shape, an outline or a chain, with its material, or a hole in
/// the outline before it. `P` is a list of points.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part<P> {
    /// Only one of its lists can be set, so each is a mere mark here. An inline list would else take three times the room.
    pub(super) fields: PartFields<()>,
    pub(super) points: Option<P>,
}

/// Flat, because serde's `flatten` needs an allocator, loses line numbers and does not work in binary formats.
///
/// A hole is held as a `loop` with a `circle` of radius zero, which no other part can be. A list of its own would change the
/// binary form. So `H` is a list only while text is being read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename = "Part", deny_unknown_fields)]
pub(super) struct PartFields<P, H = ()> {
    pub(super) circle: Option<Fx>,
    pub(super) rect: Option<Vec2>,
    pub(super) capsule: Option<Capsule>,
    pub(super) outline: Option<P>,
    pub(super) chain: Option<P>,
    pub(super) r#loop: Option<P>,
    pub(super) offset: Option<Vec2>,
    pub(super) angle: Option<Angle>,
    pub(super) density: Option<Fx>,
    pub(super) friction: Option<Fx>,
    pub(super) restitution: Option<Fx>,
    pub(super) surface_speed: Option<Fx>,
    pub(super) layers: Option<u32>,
    pub(super) mask: Option<u32>,
    pub(super) tag: Option<u64>,
    #[serde(default)]
    pub(super) sensor: bool,
    #[serde(default)]
    pub(super) one_way: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) corner_radius: Fx,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) group: u16,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) friction_mix: Option<Mix>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) restitution_mix: Option<Mix>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) rolling_resistance: Fx,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) fluid: Option<Fluid>,
    #[serde(default, skip_serializing)]
    pub(super) hole: H,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Capsule {
    a: Vec2,
    b: Vec2,
    radius: Fx,
}

impl<P> Part<P> {
    const BLANK: PartFields<()> = PartFields {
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
        corner_radius: Fx::ZERO,
        group: 0,
        friction_mix: None,
        restitution_mix: None,
        rolling_resistance: Fx::ZERO,
        fluid: None,
        hole: (),
    };

    /// See [`Shape::circle`].
    pub fn circle(radius: Fx) -> Self {
        Self { fields: PartFields { circle: Some(radius), ..Self::BLANK }, points: None }
    }

    /// See [`Shape::rect`].
    pub fn rect(half_width: Fx, half_height: Fx) -> Self {
        Self { fields: PartFields { rect: Some(Vec2::new(half_width, half_height)), ..Self::BLANK }, points: None }
    }

    /// See [`Shape::rounded_rect`].
    pub fn rounded_rect(half_width: Fx, half_height: Fx, corner_radius: Fx) -> Self {
        Self { fields: PartFields { corner_radius, ..Self::rect(half_width, half_height).fields }, points: None }
    }

    /// See [`Shape::capsule`].
    pub fn capsule(a: Vec2, b: Vec2, radius: Fx) -> Self {
        Self { fields: PartFields { capsule: Some(Capsule { a, b, radius }), ..Self::BLANK }, points: None }
    }

    /// See [`Shape::outline`].
    pub fn outline(points: P) -> Self {
        Self { fields: PartFields { outline: Some(()), ..Self::BLANK }, points: Some(points) }
    }

    /// A hole in the outline that it follows in a prefab, after any other holes. Its points are in the same frame as the
    /// outline's, so it takes no offset, angle or material. See [`Shape::outline_with_holes`].
    pub fn hole(points: P) -> Self {
        Self { fields: PartFields { r#loop: Some(()), circle: Some(Fx::ZERO), ..Self::BLANK }, points: Some(points) }
    }

    /// See [`Shape::chain`].
    pub fn chain(points: P) -> Self {
        Self { fields: PartFields { chain: Some(()), ..Self::BLANK }, points: Some(points) }
    }

    /// See [`Shape::chain_loop`].
    pub fn chain_loop(points: P) -> Self {
        Self { fields: PartFields { r#loop: Some(()), ..Self::BLANK }, points: Some(points) }
    }

    /// See [`Shape::at`].
    pub fn at(self, offset: Vec2) -> Self {
        Self { fields: PartFields { offset: Some(offset), ..self.fields }, ..self }
    }

    /// See [`Shape::rotated`].
    pub fn rotated(self, angle: Angle) -> Self {
        Self { fields: PartFields { angle: Some(angle), ..self.fields }, ..self }
    }

    /// See [`Shape::density`].
    pub fn density(self, density: Fx) -> Self {
        Self { fields: PartFields { density: Some(density), ..self.fields }, ..self }
    }

    /// See [`Shape::friction`].
    pub fn friction(self, friction: Fx) -> Self {
        Self { fields: PartFields { friction: Some(friction), ..self.fields }, ..self }
    }

    /// See [`Shape::restitution`].
    pub fn restitution(self, restitution: Fx) -> Self {
        Self { fields: PartFields { restitution: Some(restitution), ..self.fields }, ..self }
    }

    /// See [`Shape::surface_speed`].
    pub fn surface_speed(self, surface_speed: Fx) -> Self {
        Self { fields: PartFields { surface_speed: Some(surface_speed), ..self.fields }, ..self }
    }

    /// See [`Shape::layers`].
    pub fn layers(self, layers: u32, mask: u32) -> Self {
        Self { fields: PartFields { layers: Some(layers), mask: Some(mask), ..self.fields }, ..self }
    }

    /// See [`Shape::group`].
    pub fn group(self, group: u16) -> Self {
        Self { fields: PartFields { group, ..self.fields }, ..self }
    }

    /// See [`Shape::friction_mix`].
    pub fn friction_mix(self, rule: Mix) -> Self {
        Self { fields: PartFields { friction_mix: Some(rule), ..self.fields }, ..self }
    }

    /// See [`Shape::restitution_mix`].
    pub fn restitution_mix(self, rule: Mix) -> Self {
        Self { fields: PartFields { restitution_mix: Some(rule), ..self.fields }, ..self }
    }

    /// See [`Shape::rolling_resistance`].
    pub fn rolling_resistance(self, rolling_resistance: Fx) -> Self {
        Self { fields: PartFields { rolling_resistance, ..self.fields }, ..self }
    }

    /// See [`Shape::fluid`].
    pub fn fluid(self, fluid: Fluid) -> Self {
        Self { fields: PartFields { fluid: Some(fluid), ..self.fields }, ..self }
    }

    /// See [`Shape::tag`].
    pub fn tag(self, tag: u64) -> Self {
        Self { fields: PartFields { tag: Some(tag), ..self.fields }, ..self }
    }

    /// See [`Shape::sensor`].
    pub fn sensor(self) -> Self {
        Self { fields: PartFields { sensor: true, ..self.fields }, ..self }
    }

    /// See [`Shape::one_way`].
    pub fn one_way(self) -> Self {
        Self { fields: PartFields { one_way: true, ..self.fields }, ..self }
    }
}

impl<P: Deref<Target = [Vec2]>> Part<P> {
    /// Its shapes, with an outline or a chain in pieces. A hole has none, and only a prefab cuts it out of its outline.
    pub fn shapes(&self) -> Result<impl Iterator<Item = Shape> + Clone, Error> {
        self.shapes_before(&[])
    }

    /// Its shapes, less the holes that `following` starts with.
    pub(super) fn shapes_before<'a>(
        &'a self,
        following: &'a [Self],
    ) -> Result<impl Iterator<Item = Shape> + Clone + use<'a, P>, Error> {
        let (fields, points) = (&self.fields, self.points.as_deref());
        fields.check_keys()?;
        let shapes = if let Some(outline) = fields.outline.and(points) {
            let holes = following.iter().map_while(|part| part.hole_points().map(P::deref));
            Shapes::Outline(Pieces::new(core::iter::once(outline).chain(holes), MAX_STATIC_SIZE)?)
        } else if fields.is_hole() {
            Shapes::Plain(None)
        } else if let Some(points) = points {
            Shapes::Chain(Links::new(points, fields.r#loop.is_some())?)
        } else {
            Shapes::Plain(fields.plain_shapes().next())
        };
        Ok(shapes.map(|shape| fields.dress(shape)))
    }
}

/// An enum and not a chain of iterators, which would hold several copies of an outline's pieces on the stack.
#[derive(Clone)]
#[expect(clippy::large_enum_variant, reason = "there may be no heap to box the pieces on")]
enum Shapes<'a, R> {
    Plain(Option<Shape>),
    Outline(Pieces<R>),
    Chain(Links<'a>),
}

impl<'a, R: Iterator<Item = &'a [Vec2]> + Clone> Iterator for Shapes<'a, R> {
    type Item = Shape;

    fn next(&mut self) -> Option<Shape> {
        match self {
            Self::Plain(shape) => shape.take(),
            Self::Outline(pieces) => pieces.next().map(piece),
            Self::Chain(links) => links.next().map(link),
        }
    }
}

const NOT_ONE_KEY: Error =
    Error::Invalid("a shape needs exactly one of circle, rect, capsule, outline, hole, chain and loop");

impl<P, H> PartFields<P, H> {
    /// The same with other lists, and no `hole`.
    pub(super) fn map_lists<Q>(self, mut map: impl FnMut(P) -> Option<Q>) -> PartFields<Q> {
        let Self {
            circle,
            rect,
            capsule,
            outline,
            chain,
            r#loop,
            offset,
            angle,
            density,
            friction,
            restitution,
            surface_speed,
            layers,
            mask,
            tag,
            sensor,
            one_way,
            corner_radius,
            group,
            friction_mix,
            restitution_mix,
            rolling_resistance,
            fluid,
            hole: _,
        } = self;
        let [outline, chain, r#loop] = [outline, chain, r#loop].map(|list| list.and_then(&mut map));
        PartFields {
            circle,
            rect,
            capsule,
            outline,
            chain,
            r#loop,
            offset,
            angle,
            density,
            friction,
            restitution,
            surface_speed,
            layers,
            mask,
            tag,
            sensor,
            one_way,
            corner_radius,
            group,
            friction_mix,
            restitution_mix,
            rolling_resistance,
            fluid,
            hole: (),
        }
    }

    pub(super) fn into_part(self) -> Part<P> {
        let mut points = None;
        Part {
            fields: self.map_lists(|list| {
                points = Some(list);
                Some(())
            }),
            points,
        }
    }
}

impl<P> PartFields<P, Option<P>> {
    /// From the keys of a text to the form that is held.
    pub(super) fn fold_hole(&mut self) -> Result<(), Error> {
        match (self.circle, &self.r#loop, self.hole.take()) {
            (None, None, Some(hole)) => (self.circle, self.r#loop) = (Some(Fx::ZERO), Some(hole)),
            (_, _, Some(_)) | (Some(_), Some(_), None) => return Err(NOT_ONE_KEY),
            _ => {}
        }
        Ok(())
    }
}

impl<P> Part<P> {
    /// Its points, if it is a hole.
    pub(super) fn hole_points(&self) -> Option<&P> {
        self.points.as_ref().filter(|_| self.fields.is_hole())
    }
}

impl PartFields<()> {
    pub(super) fn is_hole(&self) -> bool {
        self.r#loop.is_some() && self.circle == Some(Fx::ZERO)
    }

    /// Whether a hole may come next.
    pub(super) fn takes_holes(&self) -> bool {
        self.outline.is_some() || self.is_hole()
    }

    fn plain_shapes(&self) -> impl Iterator<Item = Shape> {
        let shapes = [
            self.circle.map(Shape::circle),
            self.rect.map(|half| match self.corner_radius {
                radius if radius == Fx::ZERO => Shape::rect(half.x, half.y),
                radius => Shape::rounded_rect(half.x, half.y, radius),
            }),
            self.capsule.map(|Capsule { a, b, radius }| Shape::capsule(a, b, radius)),
        ];
        shapes.into_iter().flatten()
    }

    pub(super) fn check_keys(&self) -> Result<(), Error> {
        let lists = [&self.outline, &self.chain, &self.r#loop];
        if self.plain_shapes().count() + lists.into_iter().flatten().count() != 1 + usize::from(self.is_hole()) {
            return Err(NOT_ONE_KEY);
        }
        if self.corner_radius != Fx::ZERO && self.rect.is_none() {
            return Err(Error::Invalid("only a rect takes a corner_radius"));
        }
        let bare = Shape::circle(Fx::ONE);
        if self.is_hole() && self.dress(bare) != bare {
            return Err(Error::Invalid("a hole has only points; set the offset, angle and material on its outline"));
        }
        Ok(())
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
        shape = self.fluid.map_or(shape, |fluid| shape.fluid(fluid));
        let &Self { group, friction_mix, restitution_mix, rolling_resistance, .. } = self;
        Shape { group, friction_mix, restitution_mix, rolling_resistance, ..shape.tag(self.tag.unwrap_or_default()) }
    }
}
