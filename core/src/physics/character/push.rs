//! What a character does to the dynamic bodies that it meets.

use super::Mover;
use super::feel::Touch;
use crate::{BodyKind, BodyRef, Error, Fx, Vec2, World};

impl World<'_> {
    /// How fast the part of a live body at `point` is moving.
    pub(super) fn surface_velocity(&self, body: u32, point: Vec2) -> Vec2 {
        let body = BodyRef::new(&self.state, body);
        if body.is_frozen() { Vec2::ZERO } else { body.velocity_at(point) }
    }
}

/// Brings a dynamic body toward the speed that the character `wanted`, as far as its force allows.
///
/// Returns the velocity that was `left`, with the speed given back at which the obstacle now gives way. Without that, a
/// game that accelerates its character would start from rest at every push.
pub(super) fn push(
    world: &mut World<'_>,
    mover: &Mover,
    touch: &Touch,
    wanted: Vec2,
    left: Vec2,
) -> Result<Vec2, Error> {
    let id = world.state.party(touch.shape).body;
    let (body, inward) = (world.body(id)?, -touch.normal.to_vec2());
    if body.kind() != BodyKind::Dynamic || body.is_frozen() {
        return Ok(left);
    }
    // The push goes through the centre. At the point of contact it would rock a crate from corner to corner.
    let shortfall = (wanted - body.velocity()).dot(inward).max(Fx::ZERO);
    let impulse = body.mass() * shortfall;
    if impulse <= mover.push_force / world.tick_rate() as i32 {
        world.body_mut(id)?.apply_impulse(inward * impulse);
    } else {
        // Friction can hold a body against a force, where it would creep under a run of impulses.
        world.body_mut(id)?.apply_force(inward * mover.push_force);
    }

    let giving = world.body(id)?.velocity().dot(inward).min(wanted.dot(inward));
    let regained = inward * (giving - left.dot(inward)).max(Fx::ZERO);
    // Gaining height from a push would count as a jump.
    Ok(left + if mover.top_down { regained } else { Vec2::X * regained.x })
}
