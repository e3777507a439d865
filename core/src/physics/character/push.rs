//! Pushing the dynamic bodies that a character runs into.

use super::Mover;
use super::obstacles::Collision;
use crate::{BodyKind, BodyRef, Error, Fx, Vec2, World};

impl World<'_> {
    /// How fast the part of a live body at `point` is moving.
    pub(super) fn surface_velocity(&self, body: u32, point: Vec2) -> Vec2 {
        let body = BodyRef::new(&self.state, body);
        if body.is_frozen() { Vec2::ZERO } else { body.velocity_at(point) }
    }
}

/// Accelerates a dynamic body toward the character's `wanted` velocity along the hit's normal, within `push_force`.
///
/// `left` is the character's velocity after the slide. Returns it plus the speed at which the body now recedes. Without
/// that, a game that accelerates its character would start from rest at every push.
pub(super) fn push(
    world: &mut World<'_>,
    mover: &Mover,
    hit: &Collision,
    wanted: Vec2,
    left: Vec2,
) -> Result<Vec2, Error> {
    let id = world.state.party(hit.shape).body;
    let (body, inward) = (world.body(id)?, -hit.normal.to_vec2());
    if body.kind() != BodyKind::Dynamic || body.is_frozen() {
        return Ok(left);
    }
    // The push goes through the centre. At the point of contact it would rock a crate from corner to corner.
    let speed_deficit = (wanted - body.velocity()).dot(inward).max(Fx::ZERO);
    let impulse = body.mass() * speed_deficit;
    if impulse <= mover.push_force / world.tick_rate() as i32 {
        world.body_mut(id)?.apply_impulse(inward * impulse);
    } else {
        // Friction can hold a body against a force, where it would creep under a run of impulses.
        world.body_mut(id)?.apply_force(inward * mover.push_force);
    }

    let yield_speed = world.body(id)?.velocity().dot(inward).min(wanted.dot(inward));
    let regained = inward * (yield_speed - left.dot(inward)).max(Fx::ZERO);
    // Gaining height from a push would count as a jump.
    Ok(left + if mover.top_down { regained } else { Vec2::X * regained.x })
}
