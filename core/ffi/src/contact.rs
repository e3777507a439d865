//! What a body touches. Only a pair with a dynamic body has a contact, and it lasts while they sleep.

use tickback::{Contact, ContactPoint};

use crate::body::body_id;
use crate::event::tb_party;
use crate::glue::{Buffer, Maybe, Out, Shared};
use crate::library::*;
use crate::math::{angle, tb_angle, tb_fx, tb_vec2};
use crate::shape::tb_body_id;
use crate::world::tb_world;

/// A point of a `tb_contact`.
#[repr(C)]
struct tb_contact_point {
    /// In the world.
    position: tb_vec2,
    /// The gap there, in metres. Negative for an overlap.
    separation: tb_fx,
    /// Its part of the contact's impulse along the normal.
    impulse: tb_fx,
}

impl From<ContactPoint> for tb_contact_point {
    fn from(ContactPoint { position, separation, impulse, .. }: ContactPoint) -> Self {
        Self { position: position.into(), separation: separation.to_bits(), impulse: impulse.to_bits() }
    }
}

/// Where a body touches another, as the last step left it.
#[repr(C)]
struct tb_contact {
    /// The shape on the body that was asked about.
    own: tb_party,
    /// The shape that it touches.
    other: tb_party,
    /// The unit vector out of the other shape. It points up from a floor.
    normal: tb_vec2,
    /// What the other shape did to the body during the step, friction included, in N s. Times the tick rate, it is a
    /// force. It is the load that the step ended with, or in a step with a hit, an estimate from that blow's speed.
    impulse: tb_vec2,
    /// Its first point.
    first: tb_contact_point,
    /// Its second, where faces lie together. Otherwise zeros.
    second: tb_contact_point,
    /// One or two.
    point_count: u32,
    reserved: u32,
    spare: [u64; 2],
}

impl From<Contact> for tb_contact {
    fn from(contact: Contact) -> Self {
        let [first, second] = [0, 1].map(|index| contact.points().get(index).copied().unwrap_or_default().into());
        Self {
            own: contact.own.into(),
            other: contact.other.into(),
            normal: contact.normal.into(),
            impulse: contact.impulse.into(),
            first,
            second,
            point_count: contact.points().len() as u32,
            reserved: 0,
            spare: [0; _],
        }
    }
}

/// What a body touched in the last step, in order of the other shape's index and then its own.
#[unsafe(no_mangle)]
extern "C" fn tb_body_contacts(
    world: Shared<tb_world>,
    body: tb_body_id,
    contacts: Buffer<tb_contact>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    world.read(|world| contacts.fill(capacity, count, world.contacts_vec(body_id(body))?))
}

/// The contact that a dynamic body stands on: the most level one, on a slope of up to 50 degrees. Down is where gravity
/// pulls the body, or -y if it does not.
#[unsafe(no_mangle)]
extern "C" fn tb_body_ground(world: Shared<tb_world>, body: tb_body_id, contact: Maybe<tb_contact>) -> tb_result {
    world.read(|world| contact.find(|| Ok(world.ground(body_id(body))?)))
}

/// As `tb_body_ground`, for any direction and steepest slope. With `down` to one side, it finds a wall.
#[unsafe(no_mangle)]
extern "C" fn tb_body_ground_toward(
    world: Shared<tb_world>,
    body: tb_body_id,
    down: tb_vec2,
    max_slope: tb_angle,
    contact: Maybe<tb_contact>,
) -> tb_result {
    world.read(|world| contact.find(|| Ok(world.ground_toward(body_id(body), down.get(), angle(max_slope))?)))
}

/// The newtons with which a body was squeezed from opposite sides in the last step: under a load, that load's weight.
#[unsafe(no_mangle)]
extern "C" fn tb_body_crush_force(world: Shared<tb_world>, body: tb_body_id, force: Out<tb_fx>) -> tb_result {
    world.read(|world| force.put(world.crush_force(body_id(body))?.to_bits()))
}
