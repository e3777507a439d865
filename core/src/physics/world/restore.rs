//! Replacing the whole state, as a restore or a load does.

use crate::World;
use crate::physics::model::extent::SlotCounts;
use crate::physics::model::state::{Changed, State};
use crate::storage::Transfer;

impl World<'_> {
    /// Takes on `source`, or else the staged state, and brings the caches in line.
    pub(crate) fn adopt(&mut self, source: Option<&State<'_>>, transfer: Transfer) {
        let next = source.unwrap_or(&self.staging);
        let (extent, contacts) = (SlotCounts::of(next), next.contacts.len() + next.sleeping_contacts.len());
        self.grow(extent);
        self.grow_contacts(contacts);
        let Self { state, staging, broad_phase, solver, projectile_grid, .. } = self;
        let (steps, source) = (state.header.steps, source.unwrap_or(staging));
        solver.carry_rows(state, source);
        state.copy_from(source, transfer, |changed| {
            if matches!(changed, Changed::Body(_) | Changed::Shape(_)) {
                solver.forget_rows();
            }
            match changed {
                Changed::Body(index) | Changed::Sleep(index) => broad_phase.stale_bodies.set(index, true),
                Changed::Pose(index) => broad_phase.moved_bodies.set(index, true),
                Changed::Shape(index) => broad_phase.stale_shapes.set(index, true),
                Changed::Projectile { index, alive } => projectile_grid.reset(index, alive),
                #[cfg(feature = "alloc")]
                Changed::Navigation(change) => self.navigator.note(change),
            }
        });
        broad_phase.sync_stale(state, steps);
    }
}
