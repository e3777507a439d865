//! One step of the world, from start to finish. The numbers are those of the list in `docs/architecture.md`.

use super::results;
use crate::World;
use crate::physics::collide::{crossings, crowd};
use crate::physics::model::contact::{EMBEDDED, SUNK};
use crate::physics::projectile::flight::fly_projectiles;

impl World<'_> {
    /// Advances the world by one tick, and replaces the events with this step's.
    ///
    /// It allocates only when a world on the heap has more of something than it ever had.
    pub fn step(&mut self) {
        self.state.begin_step();
        crossings::report(&mut self.state);

        // 1. Steer the units, add the fluids' forces, predict each active body's sweep, and wake what it will touch.
        #[cfg(feature = "alloc")]
        if self.state.navigation.has_grid() {
            self.navigator.steer(&mut self.state, &mut self.broad_phase);
        }
        let Self { state, broad_phase, active, solver, sleep, reuse, spare_contacts, .. } = self;
        active.clear();
        solver.begin(&state.header.settings);
        solver.activate_bodies(state, broad_phase, active);
        sleep.wake_disturbed(state, broad_phase, active, solver, spare_contacts);
        broad_phase.find_neighbours(active, reuse.expects_to_spare_most(state), solver.vector());
        self.grow_slots(self.active.slot_count());

        // 2. If the step is being taken again, find the islands that can keep their result.
        self.reuse.begin_step(&self.state, self.extent, &mut self.broad_phase, &mut self.active);

        // 3. Find the contacts. This alone may have to grow the world.
        self.update_contacts();

        // 4. Solve.
        let Self { state, broad_phase, active, solver, reuse, spare_contacts, .. } = self;
        solver.solve(state, active, broad_phase.rolling_shapes > 0);

        // 5. Store the contacts, raise their events, and move the bodies.
        let contact_flags = results::store_contacts(state, &broad_phase.proxies, active, solver, reuse, spare_contacts);
        if contact_flags & EMBEDDED != 0 {
            solver.calm_embedded_bodies(state, &broad_phase.proxies, active);
        }
        solver.hold_locked_axes();
        results::store_motions(state, active, solver, reuse);

        // 6. Check the paths that the bodies really took.
        self.time_of_impact.stop_tunnelling(state, broad_phase, active, contact_flags & SUNK != 0);
        crowd::clear_crowded(state, broad_phase);
        self.sensors.update(state, broad_phase, active);
        broad_phase.finish_step(state, active, solver.vector());

        // 7. Fly the projectiles.
        fly_projectiles(
            state,
            broad_phase,
            active,
            &mut self.projectile_grid,
            &mut self.flight_scratch,
            solver.vector(),
        );

        // 8. Break joints, and put still islands to sleep.
        results::store_joints(state, broad_phase, active, solver, reuse);
        self.sleep.put_still_islands_to_sleep(state, broad_phase, active, solver, spare_contacts);

        // 9. Bring the teams' sight up to date.
        #[cfg(feature = "alloc")]
        if state.navigation.has_grid() {
            self.navigator.watch(state);
        }

        state.end_step();
    }
}
