//! What the solve did to each contact, and the events that follow from it.

use bytemuck::{Pod, Zeroable};

use super::kernel::Batch;
use super::{BOTH_IMMOVABLE, Link, MAX_GAP, Solver};
use crate::geometry::SLOP;
use crate::math::both;
use crate::math::lanes::{BATCH, Column, Lanes, Work, dispatch};
use crate::physics::collide::active::ActiveSet;
use crate::physics::collide::proxy::Proxy;
use crate::physics::model::contact::{Contact, DIRECT, TOUCHING, to_length};
use crate::physics::model::formats::SPEED_BITS;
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

/// In `Batch::outcomes`: a point pushed or is within the slop, so the shapes touch.
const TOUCHES: u8 = 1;
/// The same with twice the slop. Parting takes that much, so that a resting contact does not flicker.
const STILL_TOUCHES: u8 = 2;
/// A point that pushed was closing faster than the hit speed.
const HIT: u8 = 4;

/// Sets `Batch::outcomes`.
struct NoteOutcomes<'a> {
    batches: &'a mut [Batch],
    slop: i32,
    hit_speed: i32,
}

impl Work for NoteOutcomes<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let zero = L::splat(0);
        for batch in self.batches {
            let (mut outcomes, mut lane) = (Column::zeroed(), 0);
            while lane < BATCH.min(batch.len as usize) {
                // An unused second point is far away, and never pushes.
                let (mut gap, mut arrival) = (L::splat(MAX_GAP), zero);
                for point in 0..2 {
                    let impulse = L::load(&batch.max_impulses[point], lane);
                    gap = impulse.if_above(zero, zero, L::load(&batch.gaps[point], lane)).min(gap);
                    arrival = impulse.if_above(zero, L::load(&batch.start_speeds[point], lane), zero).min(arrival);
                }
                let touches = gap.if_above(L::splat(self.slop), zero, L::splat(TOUCHES.into()));
                let still_touches = gap.if_above(L::splat(2 * self.slop), zero, L::splat(STILL_TOUCHES.into()));
                let hit = L::splat(-self.hit_speed).if_above(arrival, L::splat(HIT.into()), zero);
                touches.add(still_touches).add(hit).store(&mut outcomes, lane);
                lane += L::WIDTH;
            }
            batch.outcomes = core::array::from_fn(|lane| outcomes.0[lane] as u8);
        }
    }
}

impl Solver<'_> {
    /// To be called at the end of the solve.
    pub(super) fn note_outcomes(&mut self, hit_speed: Fx) {
        let hit_speed = (hit_speed.to_bits() >> (Fx::FRACTION_BITS - SPEED_BITS)).clamp(0, i32::MAX.into()) as i32;
        let slop = self.timing.gap(const { to_length(SLOP) });
        dispatch(self.vector, NoteOutcomes { batches: &mut self.batches[..self.batch_count], slop, hit_speed });
    }

    /// Stores the impulses of the contact with this `link` for the next step's warm start. Returns its report, if it has one.
    #[inline(always)]
    pub(crate) fn store_contact(
        &self,
        state: &State<'_>,
        proxies: &[Proxy],
        active: &ActiveSet<'_>,
        link: &Link,
        contact: &mut Contact,
    ) -> Option<ContactReport> {
        let (batch, lane) = (self.batches.get(link.place as usize / BATCH), link.place as usize % BATCH);
        let (impulses, outcome) = match batch {
            Some(batch) => (core::array::from_fn(|row| batch.impulses[row].0[lane]), batch.outcomes[lane]),
            None if link.skipped == BOTH_IMMOVABLE => return None,
            None => ([0; 3], 0),
        };
        (contact.impulses, contact.flags) = (impulses, contact.flags & !DIRECT | u32::from(link.direct));
        let touches = outcome & if contact.has(TOUCHING) { STILL_TOUCHES } else { TOUCHES } != 0;
        let (changed, hit) = (touches != contact.has(TOUCHING), outcome & HIT != 0);
        (changed | hit).then(|| {
            contact.flags ^= if changed { TOUCHING } else { 0 };
            let pushed = both!(|point| batch.is_some_and(|batch| batch.max_impulses[point].0[lane] > 0));
            // The fastest that a pushing point was closing: when the step began, or when an impact reached it.
            let closing = both!(|point| {
                batch.filter(|_| pushed[point]).map_or(0, |batch| -i64::from(batch.start_speeds[point].0[lane]))
            });
            let (speed, proxy) = (to_fx(closing[0].max(closing[1]).max(0)), &proxies[contact.a as usize]);
            let point = self.center_after(state, active, proxy.slot) + contact.lever(proxy.spin_exponent, pushed);
            ContactReport { pair: contact.key(), point, speed, changed: changed.into(), hit: hit.into() }
        })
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
