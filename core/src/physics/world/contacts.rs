//! Running the pairing, and running it again with more room if it ran out.

use crate::World;
use crate::physics::collide::neighbours::kind;
use crate::physics::collide::pairing::{ALL_KINDS, Request, Tally, find_contacts};
use crate::physics::collide::proxy::class;

impl World<'_> {
    /// Finds the step's contacts, hands them to the solver, and ends those that are gone.
    pub(super) fn update_contacts(&mut self) {
        let mut tally = self.try_pairing(ALL_KINDS, 0);
        if tally.dropped > 0 {
            tally = self.pair_with_more_room(tally);
        }
        // Either makes an island's result depend on more than a memo tracks.
        if tally.dropped > 0 || !self.broad_phase.neighbours.crowded.is_empty() {
            self.reuse.spoil();
        }
        self.state.header.dropped_contacts = tally.dropped as u32;
        self.state.contacts.swap_in(&mut self.spare_contacts, tally.len);
        self.solver.adopt_rows();
    }

    #[cold]
    fn pair_with_more_room(&mut self, tally: Tally) -> Tally {
        // Reused contacts that found no room were not counted.
        let awake = if self.reuse.cancel(&mut self.active) {
            self.count_contacts(ALL_KINDS)
        } else {
            tally.len + tally.dropped
        };
        let needed = awake + self.state.sleeping_contacts.len();
        if self.grow_contacts(needed) {
            self.reuse.refit(&self.state, self.extent, &self.active);
        }
        let room = self.state.contacts.check_room(needed);
        self.state.note_room(room);
        if room.is_ok() {
            self.undo_pairing();
            let tally = self.try_pairing(ALL_KINDS, 0);
            debug_assert_eq!(tally.dropped, 0, "the contacts were counted");
            return tally;
        }
        // Bodies that sink into each other do less harm than bodies that leave the level.
        let on_level = self.count_contacts(kind::LEVEL);
        self.undo_pairing();
        let free = self.state.contacts.room() - self.state.sleeping_contacts.len();
        let ended = self.end_contacts_between_sleepers(on_level.saturating_sub(free));
        let tally = self.try_pairing(ALL_KINDS, on_level.min(free + ended));
        Tally { dropped: tally.dropped + ended, ..tally }
    }

    fn count_contacts(&mut self, kinds: u8) -> usize {
        self.undo_pairing();
        let Tally { len, dropped } = self.try_pairing(kinds, 0);
        len + dropped
    }

    /// Nothing raises events before the pairing does.
    fn undo_pairing(&mut self) {
        self.solver.forget_rows();
        self.state.clear_events();
    }

    /// Ends up to `count` of them, and returns how many. They are measured again when their island wakes.
    fn end_contacts_between_sleepers(&mut self, count: usize) -> usize {
        let (state, mut ended) = (&mut self.state, 0);
        for index in (0..state.sleeping_contacts.len()).filter(|_| count > 0) {
            let contact = state.sleeping_contacts[index];
            if ended < count && self.broad_phase.proxies[contact.b as usize].class == class::ASLEEP {
                state.raise_end(contact);
                ended += 1;
            } else {
                state.sleeping_contacts[index - ended] = contact;
            }
        }
        state.sleeping_contacts.truncate(state.sleeping_contacts.len() - ended);
        ended
    }

    fn try_pairing(&mut self, kinds: u8, kept_for_level: usize) -> Tally {
        let Self { state, broad_phase, active, parting_seeds, spare_contacts, solver, reuse, .. } = self;
        let request = Request { kinds, kept_for_level, recalled: reuse.recalled_contacts(), vector: solver.vector() };
        find_contacts(state, broad_phase, active, parting_seeds, spare_contacts, solver, request)
    }
}
