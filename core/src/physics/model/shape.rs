//! A shape's definition, and the record that it becomes.

use serde::{Deserialize, Serialize};

use super::limits::{MAX_MOVING_SIZE, MAX_STATIC_SIZE, check_speed};
use crate::geometry::Hull;
use crate::storage::{NONE, record};
use crate::{Angle, BodyKind, Error, Fx, Geometry, Points, Vec2, fx};

const DEFAULT_FRICTION: Fx = fx!(0.6);

pub(crate) const SENSOR: u32 = 1;
pub(crate) const ONE_WAY: u32 = 2;

/// The definition of a shape, checked when it is added to a body. In a text format, only `geometry` is required.
///
/// On a moving body a shape may be up to 100 m across, and on a static one up to 10,000 m.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shape {
    geometry: Geometry,
    #[serde(default)]
    offset: Vec2,
    #[serde(default)]
    angle: Angle,
    #[serde(default = "defaults::density")]
    density: Fx,
    #[serde(default = "defaults::friction")]
    friction: Fx,
    #[serde(default)]
    restitution: Fx,
    #[serde(default = "defaults::layers")]
    pub(crate) layers: u32,
    #[serde(default = "defaults::mask")]
    pub(crate) mask: u32,
    #[serde(default)]
    sensor: bool,
    #[serde(default)]
    one_way: bool,
    #[serde(default)]
    pub(crate) surface_speed: Fx,
    #[serde(default)]
    tag: u64,
}

mod defaults {
    use crate::Fx;

    pub(crate) const fn density() -> Fx {
        Fx::ONE
    }
    pub(crate) const fn friction() -> Fx {
        super::DEFAULT_FRICTION
    }
    pub(crate) const fn layers() -> u32 {
        1
    }
    pub(crate) const fn mask() -> u32 {
        u32::MAX
    }
}

impl Shape {
    /// A shape with density 1, friction 0.6 and no restitution, which is in layer 1 and collides with every layer.
    pub const fn new(geometry: Geometry) -> Self {
        Self {
            geometry,
            offset: Vec2::ZERO,
            angle: Angle::ZERO,
            density: defaults::density(),
            friction: defaults::friction(),
            restitution: Fx::ZERO,
            layers: defaults::layers(),
            mask: defaults::mask(),
            sensor: false,
            one_way: false,
            surface_speed: Fx::ZERO,
            tag: 0,
        }
    }

    /// A disc.
    pub const fn circle(radius: Fx) -> Self {
        Self::new(Geometry::Circle { center: Vec2::ZERO, radius })
    }

    /// Everything within `radius` of the line from `a` to `b`.
    pub const fn capsule(a: Vec2, b: Vec2, radius: Fx) -> Self {
        Self::new(Geometry::Capsule { a, b, radius })
    }

    /// A line with no thickness and no mass.
    pub const fn segment(a: Vec2, b: Vec2) -> Self {
        Self::new(Geometry::Segment { a, b })
    }

    /// A rectangle, from half its width and half its height.
    pub const fn rect(half_width: Fx, half_height: Fx) -> Self {
        Self::new(Geometry::Rect { half: Vec2::new(half_width, half_height) })
    }

    /// A convex polygon of 3 to 8 points, in either winding.
    pub fn polygon(points: &[Vec2]) -> Self {
        Self::new(Geometry::Polygon { points: Points::new(points) })
    }

    /// Where the shape sits on its body.
    pub const fn at(self, offset: Vec2) -> Self {
        Self { offset, ..self }
    }

    /// How the shape is turned about its own origin.
    pub const fn rotated(self, angle: Angle) -> Self {
        Self { angle, ..self }
    }

    /// The same material with another outline.
    pub const fn with_geometry(self, geometry: Geometry) -> Self {
        Self { geometry, ..self }
    }

    /// Kilograms a square metre, from 0 to 1,000,000,000.
    pub const fn density(self, density: Fx) -> Self {
        Self { density, ..self }
    }

    /// From 0 to 10. A contact uses the geometric mean of its two shapes'.
    pub const fn friction(self, friction: Fx) -> Self {
        Self { friction, ..self }
    }

    /// The share of the closing speed that a bounce gives back, from 0 to 1. A contact uses the larger of its shapes'.
    pub const fn restitution(self, restitution: Fx) -> Self {
        Self { restitution, ..self }
    }

    /// The layers that the shape is in, and those that it collides with, as bits. Two shapes collide if each is in a
    /// layer of the other's mask.
    pub const fn layers(self, layers: u32, mask: u32) -> Self {
        Self { layers, mask, ..self }
    }

    /// Makes the shape a sensor: it has no mass and pushes nothing, but raises [`EventKind::Enter`] and
    /// [`EventKind::Exit`] for solid shapes that overlap it, unless both are static.
    ///
    /// [`EventKind::Enter`]: crate::EventKind::Enter
    /// [`EventKind::Exit`]: crate::EventKind::Exit
    pub const fn sensor(self) -> Self {
        Self { sensor: true, ..self }
    }

    /// Makes the shape solid only to what comes from its body's +y side.
    pub const fn one_way(self) -> Self {
        Self { one_way: true, ..self }
    }

    /// Makes the shape a conveyor whose surface runs clockwise at this speed, so that its top moves toward +x.
    pub const fn surface_speed(self, surface_speed: Fx) -> Self {
        Self { surface_speed, ..self }
    }

    /// A number of the game's own, reported in events.
    pub const fn tag(self, tag: u64) -> Self {
        Self { tag, ..self }
    }

    /// The outline in the body's frame, with the offset and angle applied.
    pub fn geometry(&self) -> Geometry {
        self.geometry.transformed(self.offset, self.angle)
    }

    /// The checked outline, in the body's frame.
    pub(crate) fn to_hull(self, max_size: Fx) -> Result<Hull, Error> {
        // Checked as it was written first, so that a message names what the user typed.
        let plain = Hull::new(&self.geometry, max_size)?;
        if self.offset == Vec2::ZERO && self.angle == Angle::ZERO {
            return Ok(plain);
        }
        Hull::new(&plain.geometry().transformed(self.offset, self.angle), max_size)
    }

    /// Its outline as it was given, if it has no offset or angle.
    #[inline(always)]
    pub(crate) fn unmoved_geometry(&self) -> Option<&Geometry> {
        (self.offset == Vec2::ZERO && self.angle == Angle::ZERO).then_some(&self.geometry)
    }

    /// Checks the shape for a body of `kind`, and gives a record that is not yet on any body.
    pub(crate) fn to_record(self, kind: BodyKind) -> Result<ShapeRecord, Error> {
        let hull = self.to_hull(if kind == BodyKind::Static { MAX_STATIC_SIZE } else { MAX_MOVING_SIZE })?;
        Error::check_range("density", self.density, Fx::ZERO..=fx!(1_000_000_000))?;
        Error::check_range("friction", self.friction, Fx::ZERO..=fx!(10))?;
        Error::check_range("restitution", self.restitution, Fx::ZERO..=Fx::ONE)?;
        check_speed("surface speed", self.surface_speed)?;
        let Self { density, friction, restitution, surface_speed, layers, mask, tag, .. } = self;
        let flags = if self.sensor { SENSOR } else { 0 } | if self.one_way { ONE_WAY } else { 0 };
        let links = Links { body: NONE, previous: NONE, next: NONE };
        Ok(ShapeRecord { density, friction, restitution, surface_speed, tag, layers, mask, flags, links, hull })
    }
}

record! {
    /// A shape's place in its body's list.
    struct Links {
        body: u32,
        previous: u32,
        next: u32,
    }
}

record! {
    struct ShapeRecord {
        density: Fx,
        friction: Fx,
        restitution: Fx,
        surface_speed: Fx,
        tag: u64,
        layers: u32,
        mask: u32,
        flags: u32,
        links: Links,
        hull: Hull,
    }
}

impl ShapeRecord {
    /// The definition that gives this record again.
    pub(crate) fn to_def(self) -> Shape {
        let Self { density, friction, restitution, surface_speed, layers, mask, tag, .. } = self;
        let (sensor, one_way, plain) = (self.has(SENSOR), self.has(ONE_WAY), Shape::new(self.hull.geometry()));
        Shape { density, friction, restitution, layers, mask, sensor, one_way, surface_speed, tag, ..plain }
    }

    #[inline]
    pub(crate) fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }
}
