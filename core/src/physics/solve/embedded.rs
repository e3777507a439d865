//! Bodies that were spawned deep inside several others. The solver cannot converge on such a heap, and what it left over
//! would add up to an explosion.

use super::Solver;
use crate::physics::collide::active::ActiveSet;
use crate::physics::collide::proxy::{Proxy, class};
use crate::physics::model::contact::{Contact, EMBEDDED};
use crate::{Fx, fx};

/// A body with this many `EMBEDDED` contacts leaves a step no faster than `PARTING_SPEED`, or than it came.
const DEEP_CONTACTS: u32 = 3;
const PARTING_SPEED: Fx = fx!(1);
/// A flag in a body's count, which has the same effect: such a body pushes it, and is over twice as thick.
const SQUEEZED: u32 = 1 << 31;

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
        // A much thinner body is wedged out of such a heap at many times the heap's speed, however shallow its contacts.
        for contact in contacts.iter_mut().filter(|contact| contact.impulses != [0; 3]) {
            let [a, b] = [contact.a, contact.b].map(|shape| &proxies[shape as usize]);
            let (thin, thick) = if a.min_extent < b.min_extent { (a, b) } else { (b, a) };
            if b.class == class::AWAKE
                && thin.min_extent * 2 < thick.min_extent
                && counts[thick.slot as usize] & !SQUEEZED >= DEEP_CONTACTS
            {
                counts[thin.slot as usize] |= SQUEEZED;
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
