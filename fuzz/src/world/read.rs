//! Every call that only reads a world. Their answers are compared between runs, since they may come from caches.

use arbitrary::Arbitrary;
use tickback::{BodyRef, ShapeRef, Vec2, World};

use super::call::{Answer, answer, body, shape};
use crate::values::{Pick, Point};

#[derive(Arbitrary, Debug)]
pub(super) enum Read {
    World,
    Events(u8, Pick),
    Body(Pick, Point),
    Shape(Pick),
}

impl Read {
    pub(super) fn apply(&self, world: &World, origin: Vec2) -> Answer {
        match *self {
            Self::World => answer(Ok((
                (world.capacity(), world.settings(), world.gravity(), world.tick_rate(), world.steps()),
                (world.body_count(), world.contact_count(), world.dropped_contacts(), world.dropped_events()),
            ))),
            Self::Events(index, pick) => {
                let met: Vec<_> = world.events().filter_map(|event| event.other(body(world, pick))).collect();
                answer(Ok((world.event(usize::from(index % 8)), met)))
            }
            Self::Body(pick, point) => Ok(describe_body(world.body(body(world, pick))?, origin + point.get())),
            Self::Shape(pick) => Ok(describe_shape(world.shape(shape(world, pick))?)),
        }
    }
}

fn describe_body(body: BodyRef, point: Vec2) -> String {
    let made = (body.kind(), body.tag(), body.damping(), body.gravity_scale(), body.is_rotation_locked());
    let bulk = (body.mass(), body.gyration_radius(), body.center_of_mass());
    let motion = (body.position(), body.angle(), body.velocity(), body.spin(), body.is_asleep());
    format!("{:?}", (made, bulk, motion, body.velocity_at(point), body.to_world(point), body.to_local(point)))
}

fn describe_shape(shape: ShapeRef) -> String {
    let material = (shape.density(), shape.friction(), shape.restitution(), shape.layers());
    format!("{:?}", (shape.body(), shape.tag(), shape.geometry(), material))
}
