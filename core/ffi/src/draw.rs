//! What a renderer reads, in floats. Nothing here may feed back into a tick.
#![expect(clippy::disallowed_types, reason = "floats are converted here, at the edge")]

use tickback::{Angle, BodyId, Figure, Ink, Vec2};

use crate::glue::{Buffer, Out, Shared};
use crate::library::*;
use crate::shape::tb_body_id;
use crate::world::tb_world;

/// Where to draw a body. A double holds any position exactly, so a far camera can be subtracted without loss.
#[repr(C)]
pub struct tb_pose {
    body: tb_body_id,
    /// The body's tag.
    tag: u64,
    /// Its origin, in metres.
    x: f64,
    y: f64,
    /// Anticlockwise, from -pi up to pi.
    radians: f64,
    spare: [u64; 4],
}

impl tb_pose {
    /// The pose of a body.
    pub fn new(body: BodyId, tag: u64, position: Vec2, angle: Angle) -> Self {
        let (x, y, radians) = (position.x.to_f64(), position.y.to_f64(), angle.to_radians().to_f64());
        Self { body: body.to_bits(), tag, x, y, radians, spare: [0; _] }
    }
}

/// What a `tb_figure` shows. Later versions may add more.
type tb_ink = u32;
/// A shape on a static body.
const TB_INK_STATIC: tb_ink = 0;
/// A shape on a kinematic body.
const TB_INK_KINEMATIC: tb_ink = 1;
/// A shape on a dynamic body that is awake.
const TB_INK_AWAKE: tb_ink = 2;
/// A shape on a sleeping body.
const TB_INK_ASLEEP: tb_ink = 3;
/// A sensor.
const TB_INK_SENSOR: tb_ink = 4;
/// A one-way shape.
const TB_INK_ONE_WAY: tb_ink = 5;
/// A joint.
const TB_INK_JOINT: tb_ink = 6;
/// A point where two shapes touch, and the normal there.
const TB_INK_CONTACT: tb_ink = 7;
/// A projectile or a beam.
const TB_INK_PROJECTILE: tb_ink = 8;
/// Something that this version has no name for.
const TB_INK_OTHER: tb_ink = 9;
/// A region of water or wind.
const TB_INK_FLUID: tb_ink = 10;

/// A line from (x, y) to (end_x, end_y), or if its radius is above zero, the rim of a circle around (x, y).
#[repr(C)]
struct tb_figure {
    x: f64,
    y: f64,
    end_x: f64,
    end_y: f64,
    radius: f64,
    ink: tb_ink,
    /// A colour for the ink that shows well on a dark background, as 0xRRGGBB.
    rgb: u32,
}

fn convert(figure: Figure, ink: Ink) -> tb_figure {
    let (a, b, radius) = match figure {
        Figure::Line { a, b } => (a, b, 0.0),
        Figure::Circle { center, radius } => (center, center, radius.to_f64()),
    };
    let [red, green, blue] = ink.rgb();
    let ink = match ink {
        Ink::Static => TB_INK_STATIC,
        Ink::Kinematic => TB_INK_KINEMATIC,
        Ink::Awake => TB_INK_AWAKE,
        Ink::Asleep => TB_INK_ASLEEP,
        Ink::Sensor => TB_INK_SENSOR,
        Ink::OneWay => TB_INK_ONE_WAY,
        Ink::Joint => TB_INK_JOINT,
        Ink::Contact => TB_INK_CONTACT,
        Ink::Projectile => TB_INK_PROJECTILE,
        Ink::Fluid => TB_INK_FLUID,
        _ => TB_INK_OTHER,
    };
    let [x, y, end_x, end_y] = [a.x, a.y, b.x, b.y].map(tickback::Fx::to_f64);
    tb_figure { x, y, end_x, end_y, radius, ink, rgb: u32::from_be_bytes([0, red, green, blue]) }
}

/// The pose of every body that is not disabled, in order of index.
#[unsafe(no_mangle)]
extern "C" fn tb_world_poses(
    world: Shared<tb_world>,
    poses: Buffer<tb_pose>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    world.read(|world| {
        let all = world
            .bodies()
            .filter(|body| body.is_enabled())
            .map(|body| tb_pose::new(body.id(), body.tag(), body.position(), body.angle()));
        poses.fill(capacity, count, all)
    })
}

/// The whole world as lines and circles, for debugging.
#[unsafe(no_mangle)]
extern "C" fn tb_world_draw(
    world: Shared<tb_world>,
    figures: Buffer<tb_figure>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    world.read(|world| figures.collect(capacity, count, |push| world.draw(|figure, ink| push(convert(figure, ink)))))
}
