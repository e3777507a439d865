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
pub struct Part<P>(pub(super) PartFields<P>);

/// Flat, because serde's `flatten` needs an allocator, loses line numbers and does not work in binary formats.
///
/// A hole is held as a `loop` with a `circle` of radius zero, which no other part can be. A list of its own would change the
/// binary form, and make each inline part a third larger. So `H` is a list only while text is being read.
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
        Self(PartFields { circle: Some(radius), ..Self::BLANK })
    }

    /// See [`Shape::rect`].
    pub fn rect(half_width: Fx, half_height: Fx) -> Self {
        Self(PartFields { rect: Some(Vec2::new(half_width, half_height)), ..Self::BLANK })
    }

    /// See [`Shape::rounded_rect`].
    pub fn rounded_rect(half_width: Fx, half_height: Fx, corner_radius: Fx) -> Self {
        Self(PartFields { corner_radius, ..Self::rect(half_width, half_height).0 })
    }

    /// See [`Shape::capsule`].
    pub fn capsule(a: Vec2, b: Vec2, radius: Fx) -> Self {
        Self(PartFields { capsule: Some(Capsule { a, b, radius }), ..Self::BLANK })
    }

    /// See [`Shape::outline`].
    pub fn outline(points: P) -> Self {
        Self(PartFields { outline: Some(points), ..Self::BLANK })
    }

    /// A hole in the outline that it follows in a prefab, after any other holes. Its points are in the same frame as the
    /// outline's, so it takes no offset, angle or material. See [`Shape::outline_with_holes`].
    pub fn hole(points: P) -> Self {
        Self(PartFields { r#loop: Some(points), circle: Some(Fx::ZERO), ..Self::BLANK })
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

    /// See [`Shape::group`].
    pub fn group(self, group: u16) -> Self {
        Self(PartFields { group, ..self.0 })
    }

    /// See [`Shape::friction_mix`].
    pub fn friction_mix(self, rule: Mix) -> Self {
        Self(PartFields { friction_mix: Some(rule), ..self.0 })
    }

    /// See [`Shape::restitution_mix`].
    pub fn restitution_mix(self, rule: Mix) -> Self {
        Self(PartFields { restitution_mix: Some(rule), ..self.0 })
    }

    /// See [`Shape::rolling_resistance`].
    pub fn rolling_resistance(self, rolling_resistance: Fx) -> Self {
        Self(PartFields { rolling_resistance, ..self.0 })
    }

    /// See [`Shape::fluid`].
    pub fn fluid(self, fluid: Fluid) -> Self {
        Self(PartFields { fluid: Some(fluid), ..self.0 })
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
    /// Its shapes, with an outline or a chain in pieces. A hole has none, and only a prefab cuts it out of its outline.
    pub fn shapes(&self) -> Result<impl Iterator<Item = Shape> + Clone, Error> {
        self.shapes_before(&[])
    }

    /// Its shapes, less the holes that `following` starts with.
    pub(super) fn shapes_before<'a>(
        &'a self,
        following: &'a [Self],
    ) -> Result<impl Iterator<Item = Shape> + Clone + use<'a, P>, Error> {
        let fields = &self.0;
        fields.check_keys()?;
        let shapes = if let Some(outline) = fields.outline.as_deref() {
            let holes = following.iter().map_while(|part| part.0.hole().map(P::deref));
            Shapes::Outline(Pieces::new(core::iter::once(outline).chain(holes), MAX_STATIC_SIZE)?)
        } else if fields.hole().is_some() {
            Shapes::Plain(None)
        } else if let Some(points) = fields.chain.as_deref().or(fields.r#loop.as_deref()) {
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

impl<P> PartFields<P, Option<P>> {
    /// From the keys of a text to the form that is held.
    pub(super) fn fold_hole(self) -> Result<PartFields<P>, Error> {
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
            hole,
        } = self;
        let (circle, r#loop) = match (circle, r#loop, hole) {
            (None, None, Some(hole)) => (Some(Fx::ZERO), Some(hole)),
            (_, _, Some(_)) | (Some(_), Some(_), None) => return Err(NOT_ONE_KEY),
            (circle, r#loop, None) => (circle, r#loop),
        };
        Ok(PartFields {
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
        })
    }
}

impl<P> PartFields<P> {
    pub(super) fn hole(&self) -> Option<&P> {
        self.r#loop.as_ref().filter(|_| self.circle == Some(Fx::ZERO))
    }

    /// Whether a hole may come next.
    pub(super) fn takes_holes(&self) -> bool {
        self.outline.is_some() || self.hole().is_some()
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
        if self.plain_shapes().count() + lists.into_iter().flatten().count() != 1 + usize::from(self.hole().is_some()) {
            return Err(NOT_ONE_KEY);
        }
        if self.corner_radius != Fx::ZERO && self.rect.is_none() {
            return Err(Error::Invalid("only a rect takes a corner_radius"));
        }
        let bare = Shape::circle(Fx::ONE);
        if self.hole().is_some() && self.dress(bare) != bare {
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
