//! Sorts contacts into batches whose lanes share no dynamic body, so that they can be solved at once.
//!
//! A contact's colour depends only on the earlier contacts of its own bodies, so an island's order of solving does not
//! depend on any other island.

use bytemuck::Zeroable;

use super::Solver;
use super::kernel::Batch;
use super::lanes::BATCH;
use crate::physics::contact::{BURIED, Contact, PASSING};
use crate::storage::NONE;

/// Colour 0 is for contacts that fit no other. Its batches come first, and are solved a lane at a time.
pub(super) const COLOURS: usize = 32;

impl Solver<'_> {
    #[inline(never)]
    pub(super) fn fill_batches(&mut self, contacts: &[Contact]) {
        let mut places = self.colour(contacts);
        let batches: &mut [Batch] = &mut self.batches;
        let mut used = 0;
        self.serial_batches = (places[0] as usize).div_ceil(BATCH);
        for place in &mut places {
            let count = core::mem::replace(place, (used * BATCH) as u32) as usize;
            for first in (0..count).step_by(BATCH) {
                let (batch, len) = (&mut batches[used], BATCH.min(count - first));
                if len < BATCH {
                    *batch = Batch::zeroed();
                }
                (batch.len.0[0], batch.peaks) = (len as i32, Zeroable::zeroed());
                used += 1;
            }
        }
        self.batch_count = used;

        for ((contact, link), row) in contacts.iter().zip(self.links.iter_mut()).zip(self.rows.iter()) {
            let Some(place) = places.get_mut(link.place as usize) else { continue };
            link.place = *place;
            *place += 1;
            let (batch, lane) = (&mut batches[link.place as usize / BATCH], link.place as usize % BATCH);
            batch.row.iter_mut().zip(row.values).for_each(|(column, value)| column.0[lane] = value);
            batch.impulses.iter_mut().zip(contact.impulses).for_each(|(column, value)| column.0[lane] = value);
            for i in 0..2 {
                batch.slots[i].0[lane] = link.slots[i] as i32;
                batch.gaps[i].0[lane] = self.timing.gap(link.separations[i]);
            }
        }
    }

    /// Leaves each contact's colour in its link, and returns how many have each colour.
    fn colour(&mut self, contacts: &[Contact]) -> [u32; COLOURS] {
        let mut counts = [0; COLOURS];
        let taken: &mut [u32] = &mut self.marks[..self.slot_count];
        taken.fill(0);
        for (link, contact) in self.links.iter_mut().zip(contacts) {
            if link.held == 1 || contact.has(PASSING | BURIED) {
                link.place = NONE;
                continue;
            }
            let [a, b] = link.slots.map(|slot| slot as usize);
            let free = !(taken[a] | taken[b] | 1);
            // Contacts with the level count down, so that they are solved last and nothing is pushed through a wall.
            link.place = match free {
                0 => 0,
                _ if link.shared == 0 => free.ilog2(),
                _ => free.trailing_zeros(),
            };
            taken[a] |= 1 << link.place;
            taken[b] |= u32::from(link.shared) << link.place;
            counts[link.place as usize] += 1;
        }
        counts
    }
}
