//! What the solve did to each contact, and the events that follow from it.

use bytemuck::{Pod, Zeroable};

use super::Solver;
use crate::physics::collide::active::ActiveSet;
use crate::physics::collide::proxy::Proxy;
use crate::physics::model::contact::{Contact, TOUCHING};
use crate::physics::model::state::State;
use crate::{Event, EventKind, Fx, Vec2};

/// What a step has to report of a contact.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ContactReport {
    pub(crate) pair: u64,
    pub(crate) point: Vec2,
    pub(crate) speed: Fx,
    /// One if it began or ceased to touch.
    pub(crate) changed: u32,
    pub(crate) hit: u32,
}

impl Solver<'_> {
    /// Stores the impulses of contact number `index` for the next step's warm start. Returns its report, if it has one.
    #[inline(always)]
    pub(crate) fn store_contact(
        &self,
        state: &State<'_>,
        proxies: &[Proxy],
        active: &ActiveSet<'_>,
        index: usize,
        contact: &mut Contact,
    ) -> Option<ContactReport> {
        let outcome = self.contact_outcome(index, contact);
        contact.impulses = outcome.impulses;
        let (changed, hit) =
            (outcome.touching != contact.has(TOUCHING), outcome.speed > state.header.settings.hit_speed);
        (changed | hit).then(|| {
            contact.flags ^= if changed { TOUCHING } else { 0 };
            let proxy = &proxies[contact.a as usize];
            let point =
                self.center_after(state, active, proxy.slot) + contact.lever(proxy.spin_exponent, outcome.pushed);
            ContactReport { pair: contact.key(), point, speed: outcome.speed, changed: changed.into(), hit: hit.into() }
        })
    }
}

/// Raises the begin, hit or end events of a report.
pub(crate) fn raise_contact_events(
    state: &mut State<'_>,
    contact: &Contact,
    ContactReport { point, speed, changed, hit, .. }: ContactReport,
) {
    let ended = Event::bare(EventKind::End, state.party(contact.a), state.party(contact.b));
    if !contact.has(TOUCHING) {
        return state.raise(ended);
    }
    for (kind, happened) in [(EventKind::Begin, changed), (EventKind::Hit, hit)] {
        if happened != 0 {
            state.raise(Event { kind, point, normal: contact.normal.to_vec2(), speed, ..ended });
        }
    }
}
