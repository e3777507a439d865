//! Estimates the load that contacts put on jointed bodies, as a mass, from the last step's impulses.

use crate::physics::collide::active::ActiveSet;
use crate::physics::model::body_record::BodyRecord;
use crate::physics::model::contact::Contact;
use crate::physics::model::formats::SPEED_BITS;
use crate::physics::model::state::State;
use crate::physics::solve::Link;
use crate::physics::solve::timing::Timing;
use crate::{Fx, Vec2};

/// A force counts as the mass that weighs as much under this acceleration.
pub(super) const NOMINAL_GRAVITY: i32 = 10;

/// The mass whose weight a contact between dynamic bodies last bore.
pub(super) fn borne_mass(contact: &Contact, own: &BodyRecord, other: &BodyRecord, timing: &Timing) -> Fx {
    let masses = [own.movable_mass(), other.movable_mass()];
    let speed = i64::from(contact.impulses[0]) + i64::from(contact.impulses[1]);
    if speed == 0 || masses[1] == Fx::ZERO {
        return Fx::ZERO;
    }
    // An impulse is stored for one substep, and divided by the reduced mass.
    let acceleration = Fx::raw(speed << (Fx::FRACTION_BITS - SPEED_BITS)) * timing.rate as i32;
    let reduced_mass = masses[0] * (masses[1] / (masses[0] + masses[1]));
    reduced_mass * (acceleration / NOMINAL_GRAVITY)
}

/// Sets `PRESSED` in `flags`, which is by slot, for each body that a contact pushes, unless that is with a lighter link.
#[inline(never)]
pub(super) fn mark_pressed(state: &State<'_>, active: &ActiveSet<'_>, links: &[Link], flags: &mut [u32]) {
    let is_pushing = |contact: &Contact| contact.impulses[0] != 0 || contact.impulses[1] != 0;
    for (link, _) in links.iter().zip(state.contacts.iter()).filter(|(link, it)| link.shared == 1 && is_pushing(it)) {
        let [a, b] = link.slots;
        for [slot, other] in [[a, b], [b, a]].into_iter().filter(|pair| !pair.contains(&0)) {
            let [body, other] = [slot, other].map(|slot| active.body_in(slot));
            let is_link = state.structural_joints_of(other).nth(1).is_some()
                && state.bodies[other].mass_data.mass <= state.bodies[body].mass_data.mass;
            flags[slot as usize] |= if is_link { 0 } else { super::PRESSED };
        }
    }
}

/// Whether a body with these `flags` has only its own weight to pass on. Any more is then a blow, which is over by now.
pub(super) fn is_loose(state: &State<'_>, body: u32, flags: u32) -> bool {
    let record = &state.bodies[body];
    let is_driven = record.gravity_scale != Fx::ONE || state.forces[body].force != Vec2::ZERO;
    flags & super::PRESSED == 0 && !state.has_structural_joint(body) && !is_driven
}
