//! Bodies that were spawned deep inside several others. The solver cannot converge on such a heap, and what it left over
//! would add up to an explosion.

use super::Solver;
use crate::physics::collide::active::ActiveSet;
use crate::physics::collide::proxy::Proxy;
use crate::physics::model::contact::{Contact, EMBEDDED};
use crate::{Fx, fx};

/// A body with this many `EMBEDDED` contacts leaves a step no faster than `PARTING_SPEED`, or than it came.
const DEEP_CONTACTS: u32 = 3;
const PARTING_SPEED: Fx = fx!(1);

impl Solver<'_> {
    /// After the solve, keeps such bodies from gaining speed, and from carrying their push into the next step.
    pub(crate) fn calm_embedded_bodies(&mut self, contacts: &mut [Contact], proxies: &[Proxy], active: &ActiveSet<'_>) {
        let slots_of = |contact: &Contact| [contact.a, contact.b].map(|shape| proxies[shape as usize].slot);
        let counts = &mut self.embedded_counts[..active.slot_count()];
        counts.fill(0);
        for slot in contacts.iter().filter(|contact| contact.has(EMBEDDED)).flat_map(slots_of) {
            counts[slot as usize] += 1;
        }
        for contact in contacts.iter_mut().filter(|contact| contact.has(EMBEDDED)) {
            if slots_of(contact).iter().all(|&slot| counts[slot as usize] >= DEEP_CONTACTS) {
                contact.impulses = [0; 3];
            }
        }
        for slot in active.slots() {
            if self.embedded_counts[slot as usize] >= DEEP_CONTACTS {
                self.take_back_gain(slot, active.sweep(slot), PARTING_SPEED);
            }
        }
    }
}
