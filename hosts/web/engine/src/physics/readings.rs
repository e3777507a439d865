//! The questions that a script asks of a world.

use std::collections::BTreeSet;

use tickback::script::Value;
use tickback::{
    BodyId, Contact, Event, EventKind, Fx, Geometry, Hit, Party, ProjectileEvent, ShapeRef, Surface, Vec2, World,
};
use tickback_hosting::{Fallible, Fault};

use super::{units, ways};
use crate::definitions::{filter, origin_and_travel, shapes};
use crate::state::Tables;
use crate::values::{Given, id_bits, id_number, list, number, point};

#[derive(Clone, Copy)]
pub struct Reader<'r, 's> {
    pub world: &'r World<'s>,
    pub tables: &'r Tables,
}

fn or_null<T>(item: Option<T>, write: impl FnOnce(T) -> Value) -> Value {
    item.map_or(Value::Null, write)
}

impl Reader<'_, '_> {
    pub fn answer(self, question: &str, given: Given) -> Fallible<Value> {
        let (world, [first, second, third, fourth]) = (self.world, [0, 1, 2, 3].map(|index| given.at(index)));
        let query_shapes = || shapes(first, &mut |_| Ok(0));
        if let Some(answer) = ways::answer(world, question, given)? {
            return Ok(answer);
        }
        Ok(match question {
            "gravity" => point(world.gravity()),
            "bodies" => {
                let wanted = first.present().map(Given::text).transpose()?;
                let bodies =
                    world.bodies().filter(|body| wanted.is_none_or(|label| self.tables.label(body.tag()) == label));
                list(bodies, |body| self.body(body.id(), body.tag()))
            }
            "events" => {
                let wanted = first.present().map(Given::text).transpose()?;
                if let Some(name) =
                    wanted.filter(|name| !["begin", "end", "hit", "enter", "exit", "break"].contains(name))
                {
                    return Err(Fault(format!(
                        "the type must be begin, end, hit, enter, exit or break, not \"{name}\""
                    )));
                }
                list(world.events().filter(|event| wanted.is_none_or(|name| name == kind_of(event))), |event| {
                    self.event(event)
                })
            }
            "castRay" => {
                let (origin, travel) = origin_and_travel(first, second)?;
                or_null(world.cast_ray(origin, travel, filter(third)?), |hit| self.hit(hit))
            }
            "castRayAll" => {
                let (origin, travel) = origin_and_travel(first, second)?;
                list(world.cast_ray_vec(origin, travel, filter(third)?), |hit| self.hit(hit))
            }
            "castShape" => {
                let ((origin, travel), filter) = (origin_and_travel(second, third)?, filter(fourth)?);
                let hits = query_shapes()?.into_iter().map(|shape| world.cast_shape(shape, origin, travel, filter));
                let nearest = hits.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().min_by_key(|hit| hit.distance);
                or_null(nearest, |hit| self.hit(hit))
            }
            "overlapPoint" => {
                self.distinct(world.overlap_point_vec(first.point()?, filter(second)?).iter().map(|party| party.body))
            }
            "overlapShape" => {
                let (position, filter, mut found) = (second.point()?, filter(third)?, Vec::new());
                for shape in query_shapes()? {
                    found.extend(world.overlap_shape_vec(shape, position, filter)?);
                }
                self.distinct(found.iter().map(|party| party.body))
            }
            "nearest" => or_null(world.nearest(first.point()?, second.fx()?, filter(third)?), |hit| self.hit(hit)),
            "projectiles" => list(world.projectiles(), |shot| {
                Value::map([
                    ("id", id_number(shot.id().to_bits()).into()),
                    ("position", point(shot.position())),
                    ("velocity", point(shot.velocity())),
                    ("radius", number(shot.radius())),
                    ("kind", i64::from(shot.kind()).into()),
                    ("data", i64::from(shot.word()).into()),
                ])
            }),
            "projectileHits" => {
                Value::List(world.projectile_events().filter_map(|event| self.projectile_hit(event)).collect())
            }
            "jointExists" => world.joint(first.joint()?).is_ok().into(),
            "jointValue" => number(world.joint(first.joint()?)?.value()),
            "body" => self.live_body(BodyId::from_bits(id_bits(first.whole()?))),
            "exists" => world.body(first.body()?).is_ok().into(),
            _ => self.about_body(question, first.body()?)?,
        })
    }

    fn about_body(self, question: &str, id: BodyId) -> Fallible<Value> {
        let (world, body) = (self.world, self.world.body(id)?);
        Ok(match question {
            "outlines" => list(body.shapes(), |shape| self.outline(shape)),
            "unit" => or_null(world.unit(id), units::describe),
            "contacts" => list(world.contacts_vec(id)?, |contact| self.contact(contact)),
            "ground" => match self.tables.characters.get(&id) {
                Some((character, _)) => or_null(character.ground(), |ground| self.surface(ground)),
                None => or_null(world.ground(id)?, |contact| self.contact(contact)),
            },
            "visitors" => {
                let inside = body
                    .shapes()
                    .filter(|shape| shape.is_sensor())
                    .filter_map(|sensor| world.visitors(sensor.id()).ok());
                self.distinct(inside.flatten().filter_map(|shape| Some(world.shape(shape).ok()?.body())))
            }
            _ => return Err(Fault(format!("there is no question {question}"))),
        })
    }

    /// A body brings its label, which can then be read even after it has been removed.
    pub fn body(self, id: BodyId, tag: u64) -> Value {
        Value::tagged("Body", Value::List(vec![id_number(id.to_bits()).into(), self.tables.label(tag).into()]))
    }

    pub fn live_body(self, id: BodyId) -> Value {
        or_null(self.world.body(id).ok(), |body| self.body(id, body.tag()))
    }

    fn party(self, party: Party) -> Value {
        self.body(party.body, party.body_tag)
    }

    fn distinct(self, bodies: impl Iterator<Item = BodyId>) -> Value {
        list(bodies.collect::<BTreeSet<_>>(), |id| self.live_body(id))
    }

    /// The fields that all touches have, and then their own.
    fn touch(
        self,
        other: Party,
        at: Vec2,
        normal: Vec2,
        own: impl IntoIterator<Item = (&'static str, Value)>,
    ) -> Value {
        let shape = self.tables.label(other.shape_tag).into();
        let shared = [("body", self.party(other)), ("shape", shape), ("point", point(at)), ("normal", point(normal))];
        Value::map(shared.into_iter().chain(own))
    }

    fn hit(self, hit: Hit) -> Value {
        self.touch(hit.target, hit.point, hit.normal, [("distance", number(hit.distance))])
    }

    pub fn surface(self, surface: Surface) -> Value {
        self.touch(surface.target, surface.point, surface.normal, [])
    }

    fn contact(self, contact: Contact) -> Value {
        let at = contact.points().first().map(|point| point.position).unwrap_or_default();
        self.touch(contact.other, at, contact.normal, [("impulse", point(contact.impulse))])
    }

    fn projectile_hit(self, event: ProjectileEvent) -> Option<Value> {
        let own = [
            ("id", id_number(event.id.to_bits()).into()),
            ("velocity", point(event.velocity)),
            ("owner", or_null(event.owner, |owner| self.live_body(owner))),
            ("kind", i64::from(event.kind).into()),
            ("data", i64::from(event.word).into()),
        ];
        event.hit.map(|hit| self.touch(hit.target, hit.point, hit.normal, own))
    }

    fn event(self, event: Event) -> Value {
        let shape = |party: Party| self.tables.label(party.shape_tag).into();
        Value::map([
            ("type", kind_of(&event).into()),
            ("a", self.party(event.a)),
            ("b", self.party(event.b)),
            ("shapeA", shape(event.a)),
            ("shapeB", shape(event.b)),
            ("point", point(event.point)),
            ("normal", point(event.normal)),
            ("speed", number(event.speed)),
        ])
    }

    /// Every figure is some points, grown by a radius.
    fn outline(self, shape: ShapeRef) -> Value {
        let (points, radius) = match shape.geometry() {
            Geometry::Circle { center, radius } => (vec![center], radius),
            Geometry::Capsule { a, b, radius } => (vec![a, b], radius),
            Geometry::Segment { a, b } => (vec![a, b], Fx::ZERO),
            Geometry::Rect { half } => {
                (vec![-half, Vec2::new(half.x, -half.y), half, Vec2::new(-half.x, half.y)], Fx::ZERO)
            }
            Geometry::Polygon { points } => (points.to_vec(), Fx::ZERO),
            Geometry::RoundedPolygon { points, radius } => (points.to_vec(), radius),
            _ => (Vec::new(), Fx::ZERO),
        };
        Value::map([
            ("points", list(points, point)),
            ("radius", number(radius)),
            ("label", self.tables.label(shape.tag()).into()),
            ("sensor", shape.is_sensor().into()),
            ("oneWay", shape.is_one_way().into()),
        ])
    }
}

fn kind_of(event: &Event) -> &'static str {
    match event.kind {
        EventKind::Begin => "begin",
        EventKind::End => "end",
        EventKind::Hit => "hit",
        EventKind::Enter => "enter",
        EventKind::Exit => "exit",
        _ => "break",
    }
}
