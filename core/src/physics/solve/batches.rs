//! Greedy graph colouring: sorts contacts into batches whose lanes share no dynamic body, so that they can be solved at once.
//!
//! A contact's colour depends only on the earlier contacts of its own bodies, so an island's order of solving does not
//! depend on any other island.

use core::hint::select_unpredictable;

use bytemuck::Zeroable;

use super::kernel::{Batch, Contacts};
use super::passes::CACHED_BATCHES;
use super::restitution::is_bouncy;
use super::row::{ROW_PARTS, Row};
use super::timing::Timing;
use super::{Link, Solver};
use crate::math::lanes::{BATCH, BodyVelocity, Column, Lanes, Work, dispatch, prefetch};
use crate::physics::model::contact::{Contact, GHOST, PASSING, TWO_POINTS};
use crate::storage::NONE;

/// Colour 0 is for contacts that fit no other. Its batches come first, and are solved a lane at a time.
const COLOURS: usize = 32;

/// Each colour may end in a batch that is not full.
pub(super) fn most_batches(contacts: usize) -> usize {
    contacts / BATCH + COLOURS.min(contacts)
}

impl Solver<'_> {
    /// Says whether any contact has restitution.
    #[inline(never)]
    pub(super) fn fill_batches(&mut self, contacts: &[Contact]) -> bool {
        let mut places = self.colour(contacts);
        let batches: &mut [Batch] = &mut self.batches;
        let mut used = 0;
        self.serial_batches = (places[0][0] as usize).div_ceil(BATCH);
        for place in &mut places {
            let [twos, ones] = *place;
            let start = (used * BATCH) as u32;
            *place = [start, start + twos];
            for first in (0..twos + ones).step_by(BATCH) {
                let batch = &mut batches[used];
                (batch.len, batch.has_two) = ((twos + ones - first).min(BATCH as u32), (first < twos).into());
                batch.shares_colour_with_next = (first + (BATCH as u32) < twos + ones).into();
                batch.locks = 0;
                used += 1;
            }
        }
        self.batch_count = used;

        let (places, lanes): (_, &mut [u32]) = (places.as_flattened(), &mut self.lanes);
        let (order, mut begun): (&mut [u32], _) = (&mut self.fill_order, 0);
        for (index, link) in self.links[..contacts.len()].iter_mut().enumerate() {
            if link.place == NONE {
                continue;
            }
            let place = places[usize::from(link.group) % (2 * COLOURS)] + link.place;
            (link.place, lanes[place as usize]) = (place, index as u32);
            order[begun] = place / BATCH as u32;
            begun += usize::from(place % BATCH as u32 == 0);
        }
        let (rows, row_places) = (&*self.rows.store, self.rows.places());
        let (order, links, bodies, timing) = (&order[..used], &*self.links, &*self.speeds, &self.timing);
        let mut is_bouncy = false;
        dispatch(
            self.vector,
            Fill { batches, order, lanes, links, rows, row_places, bodies, timing, is_bouncy: &mut is_bouncy },
        );
        is_bouncy
    }

    /// Leaves each contact's group and its rank there in its link, and returns the size of each. A colour has two
    /// groups, so that its contacts with one point end up together, where they need less work.
    fn colour(&mut self, contacts: &[Contact]) -> [[u32; 2]; COLOURS] {
        let mut counts = [[0; 2]; COLOURS];
        let taken: &mut [u32] = &mut self.colours[..self.slot_count];
        taken.fill(0);
        for (link, contact) in self.links.iter_mut().zip(contacts) {
            if link.skipped != 0 || contact.has(PASSING | GHOST) {
                link.place = NONE;
                continue;
            }
            let [a, b] = link.slots.map(|slot| slot as usize);
            let free = !(taken[a] | taken[b] | 1);
            // Contacts with the level count down, so that they are solved last and nothing is pushed through a wall.
            let colour = match free {
                0 => 0,
                _ => select_unpredictable(link.shared == 0, free.ilog2(), free.trailing_zeros()),
            };
            taken[a] |= 1 << colour;
            taken[b] |= u32::from(link.shared) << colour;
            let group = 2 * colour + u32::from((colour != 0) & !contact.has(TWO_POINTS));
            let count = &mut counts.as_flattened_mut()[group as usize];
            (link.group, link.place) = (group as u8, *count);
            *count += 1;
        }
        counts
    }
}

/// Copies each lane's contact into its batch, and records each point's normal speed for restitution and hit events.
struct Fill<'a> {
    batches: &'a mut [Batch],
    /// The batches in order of their first contacts, so that links and rows are read nearly in order.
    order: &'a [u32],
    /// By lane, its contact.
    lanes: &'a [u32],
    links: &'a [Link],
    rows: &'a [Row],
    row_places: &'a [u32],
    bodies: &'a [BodyVelocity],
    timing: &'a Timing,
    is_bouncy: &'a mut bool,
}

impl Work for Fill<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let unused = Row::zeroed();
        for (turn, &index) in self.order.iter().enumerate() {
            if let Some(&ahead) = self.order.get(turn + 2).filter(|_| self.order.len() > CACHED_BATCHES) {
                prefetch(&self.batches[ahead as usize].len);
                // The lanes past the batch's end are stale, and may have no row.
                for &contact in &self.lanes[ahead as usize * BATCH..][..BATCH] {
                    self.rows.get(self.row_places[contact as usize] as usize).into_iter().for_each(prefetch);
                }
            }
            let (batch, lanes) = (&mut self.batches[index as usize], &self.lanes[index as usize * BATCH..][..BATCH]);
            let (mut rows, mut starts) = ([&unused; BATCH], [Column::zeroed(); BATCH]);
            for (lane, &contact) in lanes.iter().enumerate().take(batch.len as usize) {
                rows[lane] = &self.rows[self.row_places[contact as usize] as usize];
                starts[lane] = self.links[contact as usize].start();
            }
            for part in 0..ROW_PARTS {
                L::transpose(core::array::from_fn(|lane| &rows[lane].0[part]), &mut batch.row[part]);
            }
            let mut columns = [Column::zeroed(); BATCH];
            L::transpose(starts.each_ref(), &mut columns);
            let [slot_a, slot_b, first_separation, second_separation, first, second, friction, _] = columns;
            (batch.slots, batch.impulses) = ([slot_a, slot_b], [first, second, friction]);
            batch.max_impulses = Zeroable::zeroed();
            let mut lane = 0;
            while lane < BATCH.min(batch.len as usize) {
                self.timing.gaps(L::load(&first_separation, lane)).store(&mut batch.gaps[0], lane);
                self.timing.gaps(L::load(&second_separation, lane)).store(&mut batch.gaps[1], lane);
                let mut contacts = Contacts::<L, true>::new(batch, lane);
                contacts.load_velocities(self.bodies);
                contacts.store_start_speeds();
                lane += L::WIDTH;
            }
            *self.is_bouncy |= is_bouncy(batch);
        }
    }
}
