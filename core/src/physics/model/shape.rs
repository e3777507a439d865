//! A shape's definition.

use crate::geometry::Hull;
use crate::{Angle, Error, Fluid, Fx, Geometry, Mix, Points, Vec2, fx};

/// The definition of a shape, checked when it is added to a body. In a text format, only `geometry` is required.
///
/// On a moving body a shape may be up to 100 m across, and on a static one up to 10,000 m.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub(crate) geometry: Geometry,
    pub(crate) offset: Vec2,
    pub(crate) angle: Angle,
    pub(crate) density: Fx,
    pub(crate) friction: Fx,
    pub(crate) restitution: Fx,
    pub(crate) layers: u32,
    pub(crate) mask: u32,
    pub(crate) sensor: bool,
    pub(crate) one_way: bool,
    pub(crate) surface_speed: Fx,
    pub(crate) tag: u64,
    pub(crate) group: u16,
    pub(crate) friction_mix: Option<Mix>,
    pub(crate) restitution_mix: Option<Mix>,
    pub(crate) rolling_resistance: Fx,
    pub(crate) fluid: Option<Fluid>,
}

impl Shape {
    /// A shape with density 1, friction 0.6 and no restitution, which is in layer 1 and collides with every layer.
    pub const fn new(geometry: Geometry) -> Self {
        Self {
            geometry,
            offset: Vec2::ZERO,
            angle: Angle::ZERO,
            density: Fx::ONE,
            friction: fx!(0.6),
            restitution: Fx::ZERO,
            layers: 1,
            mask: u32::MAX,
            sensor: false,
            one_way: false,
            surface_speed: Fx::ZERO,
            tag: 0,
            group: 0,
            friction_mix: None,
            restitution_mix: None,
            rolling_resistance: Fx::ZERO,
            fluid: None,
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

    /// Everything within `radius` of a convex polygon. Round corners slide over edges where sharp ones would trip.
    pub fn rounded_polygon(points: &[Vec2], radius: Fx) -> Self {
        Self::new(Geometry::RoundedPolygon { points: Points::new(points), radius })
    }

    /// A rectangle of this size overall, whose corners are rounded off. The `radius` must be less than either half.
    pub fn rounded_rect(half_width: Fx, half_height: Fx, radius: Fx) -> Self {
        // A core with no area is refused, and a negative one would be taken for its mirror image.
        let core = Vec2::new((half_width - radius).max(Fx::ZERO), (half_height - radius).max(Fx::ZERO));
        Self::rounded_polygon(&crate::geometry::corners(core), radius)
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

    /// From 0 to 10. A contact uses the geometric mean of its two shapes', unless one has a
    /// [`friction_mix`](Self::friction_mix).
    pub const fn friction(self, friction: Fx) -> Self {
        Self { friction, ..self }
    }

    /// The share of the closing speed that a bounce gives back, from 0 to 1. A contact uses the larger of its shapes',
    /// unless one has a [`restitution_mix`](Self::restitution_mix).
    pub const fn restitution(self, restitution: Fx) -> Self {
        Self { restitution, ..self }
    }

    /// The rule for the friction of this shape's contacts.
    pub const fn friction_mix(self, rule: Mix) -> Self {
        Self { friction_mix: Some(rule), ..self }
    }

    /// The rule for the restitution of this shape's contacts.
    pub const fn restitution_mix(self, rule: Mix) -> Self {
        Self { restitution_mix: Some(rule), ..self }
    }

    /// From 0 to 1. A torque of up to this, times the normal force, times the radius of the round shape, opposes
    /// rolling. A contact uses the larger of its shapes', so sand can slow every ball. About 0.01 suits a hard ball on a
    /// hard floor, and 0.1 grass.
    pub const fn rolling_resistance(self, rolling_resistance: Fx) -> Self {
        Self { rolling_resistance, ..self }
    }

    /// Shapes of one group pass through each other, and its sensors do not see them, whatever their layers. Zero is no
    /// group.
    pub const fn group(self, group: u16) -> Self {
        Self { group, ..self }
    }

    /// Makes the shape a region of water or wind: a [`sensor`](Self::sensor) that also lifts and drags the dynamic
    /// bodies in it. The fluid takes the place of the shape's density, friction, restitution and surface speed.
    pub const fn fluid(self, fluid: Fluid) -> Self {
        Self { fluid: Some(fluid), sensor: true, ..self }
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
}
