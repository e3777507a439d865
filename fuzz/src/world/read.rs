//! Every call that only reads a world. Their answers are compared between runs, since they may come from caches.

use std::hash::{DefaultHasher, Hash, Hasher};

use arbitrary::Arbitrary;
use tickback::{BodyRef, Figure, Fx, JointRef, ShapeRef, Vec2, World};

use super::call::{Answer, answer, body, shape};
use super::joint::joint;
use super::query::whole;
use crate::values::{Bearing, Pick, Point};

#[derive(Arbitrary, Debug)]
pub(super) enum Read {
    World,
    Events(u8, Pick),
    Body(Pick, Point),
    Shape(Pick),
    Joint(Pick),
    Visitors,
    Draw,
    Contacts(Pick, Point, Bearing),
}

impl Read {
    pub(super) fn apply(&self, world: &World, origin: Vec2) -> Answer {
        match *self {
            Self::World => answer(Ok((
                (world.check_room(), world.settings(), world.gravity(), world.tick_rate(), world.steps()),
                (world.body_count(), world.contact_count(), world.dropped_contacts(), world.dropped_events()),
            ))),
            Self::Events(index, pick) => {
                let met: Vec<_> = world.events().filter_map(|event| event.other(body(world, pick))).collect();
                answer(Ok((world.event_count(), world.event(usize::from(index % 8)), met)))
            }
            Self::Body(pick, point) => Ok(describe_body(world.body(body(world, pick))?, origin + point.get())),
            Self::Shape(pick) => Ok(describe_shape(world.shape(shape(world, pick))?)),
            Self::Joint(pick) => Ok(describe_joint(world.joint(joint(world, pick))?)),
            Self::Contacts(pick, down, slope) => {
                let id = body(world, pick);
                let all = whole(world.contacts_vec(id)?, world.contacts(id)?);
                assert!(all.iter().flat_map(|contact| contact.points()).all(|point| point.impulse >= Fx::ZERO));
                answer(Ok((
                    all,
                    world.ground(id),
                    world.ground_toward(id, down.get(), slope.get()),
                    world.crush_force(id),
                )))
            }
            Self::Draw => answer(Ok(drawing(world))),
            Self::Visitors => {
                let shapes = world.bodies().flat_map(|body| body.shapes());
                answer(Ok(shapes.map(|shape| world.visitors(shape.id()).map(Vec::from_iter).ok()).collect::<Vec<_>>()))
            }
        }
    }
}

/// A hash, since the text would be slow to write.
fn drawing(world: &World) -> u64 {
    let mut hasher = DefaultHasher::new();
    let mut draw = |figure, rgb: [u8; 3]| {
        let (a, b) = match figure {
            Figure::Line { a, b } => (a, b),
            Figure::Circle { center, radius } => (center, Vec2::X * radius),
        };
        ([a.x, a.y, b.x, b.y].map(Fx::to_bits), rgb).hash(&mut hasher);
    };
    world.draw(|figure, ink| draw(figure, ink.rgb()));
    let last = world.bodies().flat_map(|body| body.shapes()).last();
    last.inspect(|shape| shape.geometry().draw(|figure| draw(figure, [0; 3])));
    hasher.finish()
}

fn describe_body(body: BodyRef, point: Vec2) -> String {
    let made = (body.kind(), body.tag(), body.damping(), body.gravity_scale(), body.is_rotation_locked());
    let ties = (
        body.teleports(),
        body.is_fast(),
        body.is_frozen(),
        body.is_rewindable(),
        body.is_enabled(),
        body.locked_axes(),
        body.joints().map(|joint| joint.id()).collect::<Vec<_>>(),
    );
    let bulk = (body.mass(), body.gyration_radius(), body.inertia(), body.center_of_mass());
    let motion = (body.position(), body.angle(), body.velocity(), body.spin(), body.is_asleep());
    format!(
        "{:?}",
        (
            made,
            (body.def().kind(), body.def().position()),
            ties,
            bulk,
            motion,
            body.velocity_at(point),
            body.to_world(point),
            body.to_local(point)
        )
    )
}

fn describe_shape(shape: ShapeRef) -> String {
    let material = (shape.density(), shape.friction(), shape.restitution(), shape.layers());
    let surface = (
        shape.is_sensor(),
        shape.is_one_way(),
        shape.surface_speed(),
        shape.mixes(),
        shape.rolling_resistance(),
        shape.group(),
        shape.fluid(),
    );
    format!("{:?}", (shape.body(), shape.tag(), shape.geometry(), material, surface))
}

fn describe_joint(joint: JointRef) -> String {
    let made = (joint.kind(), joint.tag(), joint.bodies(), joint.limits(), joint.motor(), joint.spring(), joint.rest());
    format!("{:?}", (made, joint.anchors(), joint.value(), joint.force(), joint.torque(), joint.strength()))
}
