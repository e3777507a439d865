//! What the solve did to each contact, and the events that follow from it.

use bytemuck::{Pod, Zeroable};

use super::{BOTH_IMMOVABLE, MAX_GAP, Solver};
use crate::geometry::SLOP;
use crate::math::both;
use crate::math::lanes::BATCH;
use crate::physics::collide::active::ActiveSet;
use crate::physics::collide::proxy::Proxy;
use crate::physics::model::contact::{Contact, DIRECT, TOUCHING, TWO_POINTS, to_length};
use crate::physics::model::formats::SPEED_BITS;
use crate::physics::model::state::State;
use crate::storage::NONE;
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

/// What the step did to a contact.
struct Outcome {
    impulses: [i32; 3],
    /// The `DIRECT` flag that goes with them.
    direct: u32,
    touching: bool,
    /// Which points pushed.
    pushed: [bool; 2],
    /// The fastest that a pushing point was closing: when the step began, or when an impact reached it.
    speed: Fx,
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
        (contact.impulses, contact.flags) = (outcome.impulses, contact.flags & !DIRECT | outcome.direct);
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

    #[inline(always)]
    fn contact_outcome(&self, index: usize, contact: &Contact) -> Outcome {
        let link = &self.links[index];
        if link.place == NONE {
            let (impulses, direct, touching) = if link.skipped == BOTH_IMMOVABLE {
                (contact.impulses, contact.flags & DIRECT, contact.has(TOUCHING))
            } else {
                ([0; 3], 0, false)
            };
            return Outcome { impulses, direct, touching, pushed: [false; 2], speed: Fx::ZERO };
        }
        let (batch, lane) = (&self.batches[link.place as usize / BATCH], link.place as usize % BATCH);
        let pushed = both!(|i| batch.max_impulses[i].0[lane] > 0);
        let gap = batch.gaps[0].0[lane].min(if contact.has(TWO_POINTS) { batch.gaps[1].0[lane] } else { MAX_GAP });
        // Parting takes twice the gap, so that a resting contact does not flicker.
        let slop = self.timing.gap(const { to_length(SLOP) }) << u32::from(contact.has(TOUCHING));
        let closing = both!(|i| -i64::from(batch.start_speeds[i].0[lane]) * i64::from(pushed[i]));
        Outcome {
            impulses: [batch.impulses[0].0[lane], batch.impulses[1].0[lane], batch.impulses[2].0[lane]],
            direct: link.direct.into(),
            touching: pushed[0] | pushed[1] | (gap <= slop),
            pushed,
            speed: to_fx(closing[0].max(closing[1]).max(0)),
        }
    }
}

#[inline(always)]
fn to_fx(speed: i64) -> Fx {
    Fx::raw(speed << (Fx::FRACTION_BITS - SPEED_BITS))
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
