//! What happened during a step.

use serde::{Deserialize, Serialize};

use super::{BodyId, ShapeId};
use crate::storage::record;
use crate::{Fx, Vec2};

/// What an [`Event`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum EventKind {
    /// Two shapes began to touch.
    Begin,
    /// Two shapes stopped touching, or one was removed while they touched.
    End,
    /// Two shapes struck each other faster than [`Settings::hit_speed`](crate::Settings::hit_speed).
    Hit,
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

/// Something that happened between two shapes during the last step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// What happened.
    pub kind: EventKind,
    /// The dynamic side of a contact. If both are dynamic, the one whose shape has the lower index.
    pub a: Party,
    /// The other side.
    pub b: Party,
    /// Where they met, for `Begin` and `Hit`.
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
        kind: u64,
        a: PartyRecord,
        b: PartyRecord,
        point: Vec2,
        normal: Vec2,
        speed: Fx,
    }
}

impl From<Event> for EventRecord {
    fn from(Event { kind, a, b, point, normal, speed }: Event) -> Self {
        Self { kind: kind as u64, a: a.into(), b: b.into(), point, normal, speed }
    }
}

impl From<EventRecord> for Event {
    fn from(EventRecord { kind, a, b, point, normal, speed }: EventRecord) -> Self {
        const KINDS: &[EventKind] = &[EventKind::Begin, EventKind::End, EventKind::Hit];
        Self { kind: KINDS[kind as usize], a: a.into(), b: b.into(), point, normal, speed }
    }
}

impl Event {
    /// An event that has no place or speed.
    pub(crate) fn bare(kind: EventKind, a: Party, b: Party) -> Self {
        Self { kind, a, b, point: Vec2::ZERO, normal: Vec2::ZERO, speed: Fx::ZERO }
    }
}
