//! What happened in the last step. Reading changes nothing.

use tickback::{Event, EventKind, Party};

use crate::glue::{Buffer, Out, Shared};
use crate::joint::tb_joint_id;
use crate::library::*;
use crate::math::{tb_fx, tb_vec2};
use crate::shape::{tb_body_id, tb_shape_id};
use crate::world::tb_world;

/// What a `tb_event` reports. Later versions may add kinds: pass over those that you do not know.
type tb_event_kind = u32;
/// Two shapes began to touch.
const TB_EVENT_KIND_BEGIN: tb_event_kind = 0;
/// Two shapes stopped touching, or one was removed while they touched.
const TB_EVENT_KIND_END: tb_event_kind = 1;
/// Two shapes struck each other faster than the world's `hit_speed`.
const TB_EVENT_KIND_HIT: tb_event_kind = 2;
/// The solid shape `b` came inside the sensor `a`.
const TB_EVENT_KIND_ENTER: tb_event_kind = 3;
/// The shape `b` left the sensor `a`, or one of them was removed.
const TB_EVENT_KIND_EXIT: tb_event_kind = 4;
/// A joint broke and was removed. The parties name its bodies and no shape.
const TB_EVENT_KIND_BREAK: tb_event_kind = 5;

/// A shape and its body. The tags stay readable after the body is gone.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct tb_party {
    body: tb_body_id,
    shape: tb_shape_id,
    body_tag: u64,
    shape_tag: u64,
}

impl From<Party> for tb_party {
    fn from(Party { body, shape, body_tag, shape_tag, .. }: Party) -> Self {
        Self { body: body.to_bits(), shape: shape.to_bits(), body_tag, shape_tag }
    }
}

/// Something that happened between two shapes or bodies.
#[repr(C)]
struct tb_event {
    kind: tb_event_kind,
    reserved: u32,
    /// The dynamic side of a contact. If both are dynamic, the one whose shape has the lower index.
    a: tb_party,
    /// The other side.
    b: tb_party,
    /// Where they met, for a beginning or a hit. For a break, the anchor on `b`.
    point: tb_vec2,
    /// The unit vector from `a` toward `b`, for a beginning or a hit.
    normal: tb_vec2,
    /// How fast they were closing, for a beginning or a hit.
    speed: tb_fx,
    /// The joint that broke. The id is now stale.
    joint: tb_joint_id,
    /// Its tag.
    joint_tag: u64,
    spare: [u64; 4],
}

fn convert(event: Event) -> Option<tb_event> {
    let (kind, joint, joint_tag) = match event.kind {
        EventKind::Begin => (TB_EVENT_KIND_BEGIN, 0, 0),
        EventKind::End => (TB_EVENT_KIND_END, 0, 0),
        EventKind::Hit => (TB_EVENT_KIND_HIT, 0, 0),
        EventKind::Enter => (TB_EVENT_KIND_ENTER, 0, 0),
        EventKind::Exit => (TB_EVENT_KIND_EXIT, 0, 0),
        EventKind::Break { joint, tag } => (TB_EVENT_KIND_BREAK, joint.to_bits(), tag),
        _ => return None,
    };
    let (a, b, point, normal) = (event.a.into(), event.b.into(), event.point.into(), event.normal.into());
    Some(tb_event {
        kind,
        reserved: 0,
        a,
        b,
        point,
        normal,
        speed: event.speed.to_bits(),
        joint,
        joint_tag,
        spare: [0; _],
    })
}

/// The last step's events, in a defined order.
#[unsafe(no_mangle)]
extern "C" fn tb_world_events(
    world: Shared<tb_world>,
    events: Buffer<tb_event>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    world.read(|world| events.fill(capacity, count, world.events().filter_map(convert)))
}
