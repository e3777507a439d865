//! How a unit bends its course round its neighbours. Contacts keep units apart whatever it does; this makes them need
//! few, and breaks the symmetry of a head-on meeting.
//!
//! Three rules add up. *Separation* pushes away from whoever is within half a radius. *Sidestepping* moves away from
//! where a neighbour ahead will be when the unit gets there, and to the right if the two face each other, so that opposed
//! crowds form lanes. *Following* slows to the pace of a unit just ahead that goes the same way, which makes a queue.

use super::coarse::{BITS, Coarse, ONE};
use super::neighbours::{Agent, Neighbours};

/// How far past its own rim a unit looks, in its own radii.
const LOOK_AHEAD: i64 = 3;

/// The velocity that `own` should take to go along the unit vector `way` at `speed`. `touching` is told of each
/// neighbour within half a radius and whether it is ahead, and says whether it is on its way too. One that is not is
/// shouldered aside.
#[inline]
pub(crate) fn steer(
    neighbours: &Neighbours,
    own: &Agent,
    way: Coarse,
    speed: i64,
    mut touching: impl FnMut(&Agent, bool) -> bool,
) -> Coarse {
    let radius = i64::from(own.radius);
    let look = LOOK_AHEAD * radius;
    // These are shares of the speed.
    let (mut push, mut sidestep, mut pace) = (Coarse::ZERO, 0, speed);
    neighbours.for_each(own.position, radius + look + neighbours.largest_radius, |other, offset| {
        let (contact, square) = (radius + i64::from(other.radius), offset.dot(offset));
        if square >= (contact + look).pow(2) || other.body == own.body {
            return;
        }
        let (ahead, side) = (way.dot(offset) >> BITS, way.cross(offset) >> BITS);
        let (near, its_pace) = ((contact + radius / 2).pow(2), way.dot(other.velocity()) >> BITS);
        if square < near && touching(other, ahead > 0) {
            // Radii are at most 100 m, so squares are below 2^48.
            let weight = ((near - square) / ((near - contact * contact) >> 8).max(1)).min(1 << 8) << 6;
            push = push - offset.times((weight << BITS) / contact);
            if 2 * side.abs() < contact && ahead > 0 && its_pace >= 0 {
                pace = pace.min(its_pace + speed / 2);
            }
        }
        let closing = speed - its_pace;
        if ahead > 0 && 4 * closing > speed.max(0) {
            let drift = (way.cross(other.velocity()) >> BITS) * ahead / closing;
            let keep_right = if 4 * its_pace < -speed { contact / 3 } else { 0 };
            let (miss, room) = (side + drift + keep_right, contact + contact / 4);
            if miss.abs() < room {
                let nearness = (((contact + look - ahead) << BITS) / look).min(ONE);
                let weight = nearness * (room - miss.abs() / 2) / room * closing.min(speed) / speed.max(1);
                sidestep += if miss >= 0 { -weight } else { weight };
            }
        }
    });
    let turn = way.perp().times(sidestep.clamp(-3 * ONE / 2, 3 * ONE / 2));
    (way.times(pace) + (push + turn).times(speed)).at_most(speed)
}
