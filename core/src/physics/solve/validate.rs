//! The cached contact rows against a rebuild from the state. See `World::validate`.

use bytemuck::{Zeroable, bytes_of};

use super::Solver;
use super::row::Row;
use crate::physics::model::state::State;

impl Solver<'_> {
    pub(crate) fn validate(&self, state: &State<'_>) {
        for (index, contact) in state.contacts.iter().enumerate() {
            // The next step measures an edited shape's contacts again.
            let is_edited = state.edit_of[contact.a] != 0 || state.edit_of[contact.b] != 0;
            if let Some(row) = self.rows.store.get(self.rows.place(index) as usize).filter(|_| !is_edited) {
                let mut rebuilt = Row::zeroed();
                rebuilt.set(state, &self.timing, contact);
                assert!(bytes_of(row) == bytes_of(&rebuilt), "the row of contact {}-{} is stale", contact.a, contact.b);
            }
        }
    }
}
