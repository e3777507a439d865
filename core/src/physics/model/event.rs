//! What happened during a step.

use serde::{Deserialize, Serialize};

use crate::storage::record;
use crate::{BodyId, Fx, JointId, ShapeId, Vec2};

/// What an [`Event`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EventKind {
    /// Two shapes began to touch.
    Begin,
    /// Two shapes stopped touching, or one was removed while they touched.
    End,
    /// Two shapes struck each other faster than [`Settings::hit_speed`](crate::Settings::hit_speed).
    Hit,
    /// The solid shape `b` came inside the sensor `a`. One that crosses it within a step enters and exits in that step.
    Enter,
    /// The shape `b` left the sensor `a`, or one of them was removed.
    Exit,
    /// A joint bore more than its breaking force or torque, and was removed. The parties name its bodies and no shape.
    Break {
        /// The joint's id, now stale.
        joint: JointId,
        /// The joint's tag.
        tag: u64,
    },
}

/// One side of an [`Event`]. The tags stay readable after the body is gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Party {
    /// The body.
    pub body: BodyId,
    /// The shape.
    pub shape: ShapeId,
    /// The body's tag.
    pub body_tag: u64,
    /// The shape's tag.
    pub shape_tag: u64,
}

/// Something that happened between two shapes or bodies during the last step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// What happened.
    pub kind: EventKind,
    /// The dynamic side of a contact. If both are dynamic, the one whose shape has the lower index.
    pub a: Party,
    /// The other side.
    pub b: Party,
    /// Where they met, for `Begin` and `Hit`. For `Break`, the anchor on `b`.
    pub point: Vec2,
    /// The unit vector from `a` toward `b`, for `Begin` and `Hit`.
    pub normal: Vec2,
    /// How fast they were closing, in m/s, for `Begin` and `Hit`.
    pub speed: Fx,
}

impl Event {
    /// If `body` took part, the side that it met.
    pub fn other(&self, body: BodyId) -> Option<Party> {
        [(self.a, self.b), (self.b, self.a)].into_iter().find(|(own, _)| own.body == body).map(|(_, other)| other)
    }
}

record! {
    struct PartyRecord {
        body: u64,
        shape: u64,
        body_tag: u64,
        shape_tag: u64,
    }
}

impl From<Party> for PartyRecord {
    fn from(Party { body, shape, body_tag, shape_tag }: Party) -> Self {
        Self { body: body.to_bits(), shape: shape.to_bits(), body_tag, shape_tag }
    }
}

impl From<PartyRecord> for Party {
    fn from(PartyRecord { body, shape, body_tag, shape_tag }: PartyRecord) -> Self {
        Self { body: BodyId::from_bits(body), shape: ShapeId::from_bits(shape), body_tag, shape_tag }
    }
}

record! {
    struct EventRecord {
        /// The variant, then its fields.
        kind: [u64; 3],
        a: PartyRecord,
        b: PartyRecord,
        point: Vec2,
        normal: Vec2,
        speed: Fx,
    }
}

impl From<Event> for EventRecord {
    fn from(Event { kind, a, b, point, normal, speed }: Event) -> Self {
        let kind = match kind {
            EventKind::Begin => [0; 3],
            EventKind::End => [1, 0, 0],
            EventKind::Hit => [2, 0, 0],
            EventKind::Enter => [3, 0, 0],
            EventKind::Exit => [4, 0, 0],
            EventKind::Break { joint, tag } => [5, joint.to_bits(), tag],
        };
        Self { kind, a: a.into(), b: b.into(), point, normal, speed }
    }
}

impl From<EventRecord> for Event {
    fn from(EventRecord { kind, a, b, point, normal, speed }: EventRecord) -> Self {
        let kind = match kind {
            [0, ..] => EventKind::Begin,
            [1, ..] => EventKind::End,
            [2, ..] => EventKind::Hit,
            [3, ..] => EventKind::Enter,
            [4, ..] => EventKind::Exit,
            [_, joint, tag] => EventKind::Break { joint: JointId::from_bits(joint), tag },
        };
        Self { kind, a: a.into(), b: b.into(), point, normal, speed }
    }
}

impl Event {
    /// An event that has no place or speed.
    pub(crate) fn bare(kind: EventKind, a: Party, b: Party) -> Self {
        Self { kind, a, b, point: Vec2::ZERO, normal: Vec2::ZERO, speed: Fx::ZERO }
    }
}

/// Where a query met a shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hit {
    /// What it met.
    pub target: Party,
    /// On the target's surface. For a query that starts inside, at the shortest way out.
    pub point: Vec2,
    /// The unit vector out of the target there.
    pub normal: Vec2,
    /// How far the query went, in metres.
    pub distance: Fx,
    /// That distance as a share of the furthest that it could go, from 0 to 1.
    pub fraction: Fx,
}
