//! Bodies and their shapes in a stream. A body is extrapolated at constant velocity and spin.

use super::{BODIES, Detail, ObjectValues, SHAPES, join, signed, split, to_u32, word};
use crate::snapshot::bits::{unzigzag, zigzag};
use crate::stream::{Field, Receiver, Seen};
use crate::{Angle, BodyId, BodyKind, BodyRef, Fx, Geometry, MAX_POLYGON_POINTS, Points, ShapeId, Vec2, World, fx};

/// A body, as a viewer sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SeenBody {
    /// Its id in the sender's world.
    pub id: BodyId,
    /// See [`Body::tag`](crate::Body::tag).
    pub tag: u64,
    /// What moves it.
    pub kind: BodyKind,
    /// Where its origin is.
    pub position: Vec2,
    /// How it is turned.
    pub angle: Angle,
    /// The velocity of its origin.
    pub velocity: Vec2,
    /// Anticlockwise, in radians a second.
    pub spin: Fx,
    /// The low bits of [`BodyRef::teleports`]. Do not blend across a change in this.
    pub teleports: u32,
}

/// A shape, as a viewer sees it. It may arrive before its body, or outlast it a little.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SeenShape {
    /// Its id in the sender's world.
    pub id: ShapeId,
    /// The body that it is on.
    pub body: BodyId,
    /// See [`Shape::tag`](crate::Shape::tag).
    pub tag: u64,
    /// Its outline in the body's frame, to a millimetre.
    pub geometry: Geometry,
    /// See [`Shape::sensor`](crate::Shape::sensor).
    pub is_sensor: bool,
}

const BODY_KINDS: [BodyKind; 3] = [BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic];
const RADIANS_PER_TURN: Fx = fx!(6.2831853072);

pub(super) fn body_fields(detail: Detail) -> [Field; 10] {
    let [x, y] = detail.position();
    // An error in velocity soon shows in the position, so only a large one is worth an update of its own.
    let speed = signed(detail.max_speed, detail.precision / 4).threshold(detail.precision.max(detail.threshold) * 50);
    let turns = signed(fx!(32), detail.angle_step() / 4).threshold(detail.angle_step() * 50);
    let (angle, word) = (Field::angle(detail.angle_bits), Field::word());
    [x.rate(3), y.rate(4), angle.rate(5), speed, speed, turns, Field::whole(0, 2), word, word, word]
}

pub(super) fn body_values(body: BodyRef) -> ObjectValues<10> {
    let (id, at, [tag_low, tag_high]) = (body.id(), body.position(), split(body.tag()));
    // A frozen body keeps the velocity that it will go on with.
    let (velocity, spin) = if body.is_frozen() { Default::default() } else { (body.velocity_at(at), body.spin()) };
    let kind = Fx::from_int(BODY_KINDS.iter().take_while(|&&kind| kind != body.kind()).count() as i32);
    let (angle, turns, teleports) = (body.angle().to_turns(), spin / RADIANS_PER_TURN, word(body.teleports() as u32));
    let values = [at.x, at.y, angle, velocity.x, velocity.y, turns, kind, tag_low, tag_high, teleports];
    (id.index, id.generation, at, values)
}

fn body(seen: Seen) -> SeenBody {
    let [x, y, angle, velocity_x, velocity_y, turns, kind, tag_low, tag_high, teleports, ..] = seen.values;
    SeenBody {
        id: BodyId { index: seen.index, generation: seen.generation },
        tag: join(to_u32(tag_low), to_u32(tag_high)),
        kind: BODY_KINDS[kind.round_to_int() as usize],
        position: Vec2::new(x, y),
        angle: Angle::from_turns(angle),
        velocity: Vec2::new(velocity_x, velocity_y),
        spin: turns * RADIANS_PER_TURN,
        teleports: to_u32(teleports),
    }
}

/// The body's id and the tag as two words each, whether it is a sensor, the number of points, the radius, the points.
const SHAPE_LEN: usize = FIRST_POINT + 2 * MAX_POLYGON_POINTS;
const FIRST_POINT: usize = 7;
pub(super) const SHAPE_FIELDS: [Field; SHAPE_LEN] = [Field::word(); SHAPE_LEN];
/// Lengths are zigzag-coded words in these units. They reach ±2,097,152 m, and a small shape takes few bits.
const STEPS_PER_METRE: i32 = 1024;

fn length(metres: Fx) -> Fx {
    word(zigzag((metres * STEPS_PER_METRE).round_to_int().into()) as u32)
}

fn metres(length: Fx) -> Fx {
    Fx::from_ratio(unzigzag(to_u32(length).into()) as i32, STEPS_PER_METRE)
}

pub(super) fn shape_values(world: &World) -> impl Iterator<Item = ObjectValues<SHAPE_LEN>> {
    world.state.shapes.indices().filter_map(|index| {
        let shape = world.shape(world.state.shape_id(index)).ok()?;
        let (points, radius) = match shape.geometry() {
            Geometry::Circle { center, radius } => (Points::new(&[center]), radius),
            Geometry::Capsule { a, b, radius } => (Points::new(&[a, b]), radius),
            Geometry::Segment { a, b } => (Points::new(&[a, b]), Fx::ZERO),
            Geometry::Rect { half } => (Points::new(&crate::geometry::corners(half)), Fx::ZERO),
            Geometry::Polygon { points } => (points, Fx::ZERO),
            Geometry::RoundedPolygon { points, radius } => (points, radius),
        };
        let form = [word(shape.is_sensor().into()), word(points.len() as u32), length(radius)];
        let about = split(shape.body().to_bits()).into_iter().chain(split(shape.tag())).chain(form);
        let mut all = about.chain(points.iter().flat_map(|point| [length(point.x), length(point.y)]));
        let place = world.body(shape.body()).ok().filter(|body| body.is_enabled())?.to_world(*points.first()?);
        Some((index, shape.id().generation, place, core::array::from_fn(|_| all.next().unwrap_or_default())))
    })
}

fn shape(seen: Seen) -> SeenShape {
    let [body_low, body_high, tag_low, tag_high, sensor, count, ..] = seen.values.map(to_u32);
    let corners = seen.values[FIRST_POINT..SHAPE_LEN].chunks_exact(2).take(count.max(1) as usize);
    let points: Points = corners.map(|pair| Vec2::new(metres(pair[0]), metres(pair[1]))).collect();
    let radius = metres(seen.values[FIRST_POINT - 1]).abs();
    SeenShape {
        id: ShapeId { index: seen.index, generation: seen.generation },
        body: BodyId::from_bits(join(body_low, body_high)),
        tag: join(tag_low, tag_high),
        geometry: match *points {
            [center] => Geometry::Circle { center, radius },
            [a, b] if radius == Fx::ZERO => Geometry::Segment { a, b },
            [a, b] => Geometry::Capsule { a, b, radius },
            _ if radius == Fx::ZERO => Geometry::Polygon { points },
            _ => Geometry::RoundedPolygon { points, radius },
        },
        is_sensor: sensor != 0,
    }
}

impl Receiver<'_> {
    /// The world's bodies, in order of index.
    pub fn bodies(&self, ahead: Fx) -> impl Iterator<Item = SeenBody> {
        self.objects_in(self.layout.world().get(BODIES), ahead).map(body)
    }

    /// One body, if the viewer has received it and it is still there.
    pub fn body(&self, id: BodyId, ahead: Fx) -> Option<SeenBody> {
        self.object_in(self.layout.world().get(BODIES)?, id.index, ahead).map(body).filter(|body| body.id == id)
    }

    /// The world's shapes, in order of index.
    pub fn shapes(&self) -> impl Iterator<Item = SeenShape> {
        self.objects_in(self.layout.world().get(SHAPES), Fx::ZERO).map(shape)
    }
}
