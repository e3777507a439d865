//! Shapes: the outlines and materials of bodies.

use tickback::{Fluid, Fx, Geometry, MAX_POLYGON_POINTS, Mix, Shape, ShapeId, ShapeRef, Vec2};

use crate::body::body_id;
use crate::glue::{Buffer, Def, Done, Fill, Handle, Optional, Out, Shared, fail, unknown};
use crate::library::*;
use crate::math::{angle, fx, tb_angle, tb_bool, tb_fx, tb_vec2};
use crate::world::tb_world;

/// Names a body. Ids are handed out deterministically, so they may be kept in game state; zero names nothing. The low
/// 32 bits are a slot below the capacity. One from a mispredicted spawn may name another body after the rollback:
/// compare tags to tell.
pub type tb_body_id = u64;

/// Names a shape, as a `tb_body_id` names a body.
pub(crate) type tb_shape_id = u64;

/// The kind of a shape's outline.
type tb_geometry = u32;
/// A disc of `radius`.
const TB_GEOMETRY_CIRCLE: tb_geometry = 0;
/// Everything within `radius` of the line from `a` to `b`.
const TB_GEOMETRY_CAPSULE: tb_geometry = 1;
/// The line from `a` to `b`, with no thickness and no mass.
const TB_GEOMETRY_SEGMENT: tb_geometry = 2;
/// A rectangle of `half`. A world reports it back as a polygon.
const TB_GEOMETRY_RECT: tb_geometry = 3;
/// A convex polygon of `point_count` `points`, in either winding.
const TB_GEOMETRY_POLYGON: tb_geometry = 4;

/// A rule for a contact's friction or restitution, from those of its two shapes. Of two rules, the higher number wins.
type tb_mix = u32;
/// No rule: the geometric mean for friction, and the larger for restitution.
const TB_MIX_DEFAULT: tb_mix = 0;
/// The square root of their product.
const TB_MIX_GEOMETRIC_MEAN: tb_mix = 1;
/// Half their sum.
const TB_MIX_AVERAGE: tb_mix = 2;
/// The smaller.
const TB_MIX_MIN: tb_mix = 3;
/// Their product.
const TB_MIX_MULTIPLY: tb_mix = 4;
/// The larger.
const TB_MIX_MAX: tb_mix = 5;

fn to_mix(rule: tb_mix) -> Done<Option<Mix>> {
    Ok(Some(match rule {
        TB_MIX_DEFAULT => return Ok(None),
        TB_MIX_GEOMETRIC_MEAN => Mix::GeometricMean,
        TB_MIX_AVERAGE => Mix::Average,
        TB_MIX_MIN => Mix::Min,
        TB_MIX_MULTIPLY => Mix::Multiply,
        TB_MIX_MAX => Mix::Max,
        other => return unknown("tb_mix", other),
    }))
}

/// The definition of a shape: up to 100 m across on a moving body, and up to 10,000 m on a static one.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct tb_shape_def {
    size: u32,
    /// Which of the next fields count. Default a circle.
    geometry: tb_geometry,
    /// Of a circle or a capsule.
    radius: tb_fx,
    /// One end of a capsule or a segment.
    a: tb_vec2,
    /// The other end.
    b: tb_vec2,
    /// Half a rectangle's width and half its height.
    half: tb_vec2,
    /// A polygon's corners.
    points: [tb_vec2; 8],
    /// How many of them count, from 3 to 8.
    point_count: u32,
    /// How the shape is turned about its own origin.
    angle: tb_angle,
    /// Where it sits on its body.
    offset: tb_vec2,
    /// Kilograms a square metre, of the shape or of its `fluid`. Default 1.
    density: tb_fx,
    /// From 0 to 10. See `friction_mix`. Default 0.6.
    friction: tb_fx,
    /// From 0 to 1. See `restitution_mix`.
    restitution: tb_fx,
    /// Makes it a conveyor whose surface runs clockwise at this speed.
    surface_speed: tb_fx,
    /// A number of the game's own, reported in events.
    tag: u64,
    /// The layers that it is in, as bits. Default 1.
    layers: u32,
    /// The layers that it collides with. Each of two shapes must be in the other's mask. Default all.
    mask: u32,
    /// It has no mass and pushes nothing, but raises events for what enters and leaves it.
    sensor: tb_bool,
    /// It is solid only to what comes from its body's +y side.
    one_way: tb_bool,
    /// Rounds the corners of a rectangle, which keeps its size, or of a polygon, which grows by this much.
    pub(crate) corner_radius: tb_fx,
    /// From 0 to 1. A torque of this, times the normal force, times the round shape's radius, opposes rolling.
    rolling_resistance: tb_fx,
    /// Of a `fluid`: newtons on each square metre inside, for each m/s of difference from the flow. Twice the density
    /// suits water, and 1 with no density suits wind.
    drag: tb_fx,
    /// Of a `fluid`: its velocity, in the body's frame.
    flow: tb_vec2,
    /// It is a region of water or wind: a sensor that also lifts and drags the dynamic bodies in it.
    fluid: tb_bool,
    /// Shapes of one group, from 1 to 65,535, pass through each other. Zero is no group.
    group: u32,
    /// The rule for the friction of its contacts.
    friction_mix: tb_mix,
    /// The rule for their restitution.
    restitution_mix: tb_mix,
}

impl Default for tb_shape_def {
    fn default() -> Self {
        let zero = tb_vec2::default();
        Self {
            size: 0,
            geometry: TB_GEOMETRY_CIRCLE,
            radius: 0,
            a: zero,
            b: zero,
            half: zero,
            points: [zero; MAX_POLYGON_POINTS],
            point_count: 0,
            angle: 0,
            offset: zero,
            density: Fx::ONE.to_bits(),
            friction: tickback::fx!(0.6).to_bits(),
            restitution: 0,
            surface_speed: 0,
            tag: 0,
            layers: 1,
            mask: u32::MAX,
            sensor: 0,
            one_way: 0,
            corner_radius: 0,
            rolling_resistance: 0,
            drag: 0,
            flow: zero,
            fluid: 0,
            group: 0,
            friction_mix: TB_MIX_DEFAULT,
            restitution_mix: TB_MIX_DEFAULT,
        }
    }
}

pub(crate) const NO_CORNERS: &str = "only a rectangle or a polygon takes a corner_radius";

impl tb_shape_def {
    pub(crate) fn shape(&self) -> Done<Shape> {
        let outline = match self.geometry {
            TB_GEOMETRY_CIRCLE | TB_GEOMETRY_CAPSULE | TB_GEOMETRY_SEGMENT if self.corner_radius != 0 => {
                return fail(TB_ERROR_INVALID, NO_CORNERS);
            }
            TB_GEOMETRY_CIRCLE => Shape::circle(fx(self.radius)),
            TB_GEOMETRY_CAPSULE => Shape::capsule(self.a.get(), self.b.get(), fx(self.radius)),
            TB_GEOMETRY_SEGMENT => Shape::segment(self.a.get(), self.b.get()),
            TB_GEOMETRY_RECT if self.corner_radius != 0 => {
                Shape::rounded_rect(self.half.get().x, self.half.get().y, fx(self.corner_radius))
            }
            TB_GEOMETRY_RECT => Shape::new(Geometry::Rect { half: self.half.get() }),
            TB_GEOMETRY_POLYGON => match self.points.map(tb_vec2::get).get(..self.point_count as usize) {
                Some(points) if self.corner_radius != 0 => Shape::rounded_polygon(points, fx(self.corner_radius)),
                Some(points) => Shape::polygon(points),
                None => return fail(TB_ERROR_INVALID, "a polygon has up to 8 points; spawn more as an outline"),
            },
            other => return unknown("tb_geometry", other),
        };
        self.dress(outline)
    }

    /// Gives an outline all but this definition's geometry.
    pub(crate) fn dress(&self, outline: Shape) -> Done<Shape> {
        let Ok(group) = self.group.try_into() else {
            return fail(TB_ERROR_OUT_OF_RANGE, format!("group {} is outside 0..=65535", self.group));
        };
        let shape = (outline.at(self.offset.get()).rotated(angle(self.angle)))
            .density(fx(self.density))
            .friction(fx(self.friction))
            .restitution(fx(self.restitution))
            .surface_speed(fx(self.surface_speed))
            .rolling_resistance(fx(self.rolling_resistance))
            .layers(self.layers, self.mask)
            .group(group)
            .tag(self.tag);
        let shape = if self.sensor != 0 { shape.sensor() } else { shape };
        let shape = to_mix(self.friction_mix)?.map_or(shape, |rule| shape.friction_mix(rule));
        let shape = to_mix(self.restitution_mix)?.map_or(shape, |rule| shape.restitution_mix(rule));
        let fluid = Fluid::water(fx(self.density)).drag(fx(self.drag)).flow(self.flow.get());
        let shape = if self.fluid != 0 { shape.fluid(fluid) } else { shape };
        Ok(if self.one_way != 0 { shape.one_way() } else { shape })
    }

    /// The default material, with an outline.
    pub(crate) fn outlining(geometry: Geometry) -> Self {
        let mut def = Self::default();
        let (kind, a, b, radius) = match geometry {
            Geometry::Circle { center, radius } => {
                def.offset = center.into();
                (TB_GEOMETRY_CIRCLE, Vec2::ZERO, Vec2::ZERO, radius)
            }
            Geometry::Capsule { a, b, radius } => (TB_GEOMETRY_CAPSULE, a, b, radius),
            Geometry::Segment { a, b } => (TB_GEOMETRY_SEGMENT, a, b, Fx::ZERO),
            Geometry::Polygon { points } => {
                def.points.iter_mut().zip(points.iter()).for_each(|(to, &from)| *to = from.into());
                def.point_count = points.len() as u32;
                (TB_GEOMETRY_POLYGON, Vec2::ZERO, Vec2::ZERO, Fx::ZERO)
            }
            Geometry::RoundedPolygon { points, radius } => {
                return Self { corner_radius: radius.to_bits(), ..Self::outlining(Geometry::Polygon { points }) };
            }
            _ => unreachable!("a world reports a rectangle as a polygon"),
        };
        Self { geometry: kind, a: a.into(), b: b.into(), radius: radius.to_bits(), ..def }
    }
}

impl From<ShapeRef<'_>> for tb_shape_def {
    fn from(shape: ShapeRef) -> Self {
        let (fluid, number) = (shape.fluid(), |rule: Option<Mix>| rule.map_or(TB_MIX_DEFAULT, |rule| rule as tb_mix));
        Self {
            density: fluid.map_or(shape.density(), |fluid| fluid.density).to_bits(),
            friction: shape.friction().to_bits(),
            restitution: shape.restitution().to_bits(),
            surface_speed: shape.surface_speed().to_bits(),
            tag: shape.tag(),
            layers: shape.layers().0,
            mask: shape.layers().1,
            sensor: shape.is_sensor().into(),
            one_way: shape.is_one_way().into(),
            rolling_resistance: shape.rolling_resistance().to_bits(),
            drag: fluid.unwrap_or_default().drag.to_bits(),
            flow: fluid.unwrap_or_default().flow.into(),
            fluid: fluid.is_some().into(),
            group: shape.group().into(),
            friction_mix: number(shape.mixes().0),
            restitution_mix: number(shape.mixes().1),
            ..Self::outlining(shape.geometry())
        }
    }
}

/// Fills in the defaults. The outline is left for the caller.
#[unsafe(no_mangle)]
extern "C" fn tb_shape_def_init(def: Fill<tb_shape_def>, size: usize) -> tb_result {
    def.init(size)
}

/// Adds a shape to a body.
#[unsafe(no_mangle)]
extern "C" fn tb_world_add_shape(
    world: Handle<tb_world>,
    body: tb_body_id,
    def: Def<tb_shape_def>,
    shape: Optional<tb_shape_id>,
) -> tb_result {
    world.write(|world| shape.put(world.add_shape(body_id(body), def.get()?.shape()?)?.to_bits()))
}

/// Replaces a shape's outline, material, layers and tag. It keeps its id.
#[unsafe(no_mangle)]
extern "C" fn tb_world_set_shape(world: Handle<tb_world>, shape: tb_shape_id, def: Def<tb_shape_def>) -> tb_result {
    world.write(|world| Ok(world.set_shape(ShapeId::from_bits(shape), def.get()?.shape()?)?))
}

/// Removes a shape from its body. A dynamic body must be left with some mass.
#[unsafe(no_mangle)]
extern "C" fn tb_world_remove_shape(world: Handle<tb_world>, shape: tb_shape_id) -> tb_result {
    world.write(|world| Ok(world.remove_shape(ShapeId::from_bits(shape))?))
}

/// A shape's definition, in its body's frame: to draw it, or to change it and pass it to `tb_world_set_shape`.
#[unsafe(no_mangle)]
extern "C" fn tb_shape_get_def(
    world: Shared<tb_world>,
    shape: tb_shape_id,
    def: Fill<tb_shape_def>,
    size: usize,
) -> tb_result {
    world.read(|world| def.put_def(size, world.shape(ShapeId::from_bits(shape))?.into()))
}

/// The body that a shape is on.
#[unsafe(no_mangle)]
extern "C" fn tb_shape_body(world: Shared<tb_world>, shape: tb_shape_id, body: Out<tb_body_id>) -> tb_result {
    world.read(|world| body.put(world.shape(ShapeId::from_bits(shape))?.body().to_bits()))
}

/// The shapes that were inside a sensor after the last step and still exist, in order of index.
#[unsafe(no_mangle)]
extern "C" fn tb_world_visitors(
    world: Shared<tb_world>,
    sensor: tb_shape_id,
    shapes: Buffer<tb_shape_id>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    world.read(|world| shapes.fill(capacity, count, world.visitors(ShapeId::from_bits(sensor))?.map(ShapeId::to_bits)))
}

#[test]
fn the_defaults_are_those_of_rust() {
    assert_eq!(tb_shape_def::default().shape().unwrap(), Shape::circle(Fx::ZERO));
}
