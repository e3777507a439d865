//! One step of the world, from start to finish.

use bytemuck::Zeroable;

use super::body::Load;
use super::contact::TOUCHING;
use super::{Event, EventKind, World};

impl World<'_> {
    /// Advances the world by one tick, and replaces the events with this step's. It allocates nothing.
    pub fn step(&mut self) {
        self.record_first_poses();
        self.state.events.truncate(0);
        (self.state.header.dropped_contacts, self.state.header.dropped_events) = (0, 0);
        self.solver.begin(&self.state.header.rules);
        self.enlist_bodies();
        self.wake_disturbed();
        self.find_contacts();
        self.solver.solve(&self.state);
        self.settle_contacts();
        self.move_bodies();
        self.stop_tunnelling();
        self.sense();
        self.follow_bodies();
        self.fly_projectiles();
        self.settle_joints();
        self.state.clear_edits();
        self.put_still_islands_to_sleep();
        self.state.header.steps = self.state.header.steps.wrapping_add(1);
        self.record_stepped_poses();
    }

    /// Gives each active body that has none a slot in the solver, and sweeps its shapes along its course.
    pub(super) fn enlist_bodies(&mut self) {
        let Self { state, broad_phase, solver, .. } = self;
        let mut cursor = 0;
        while let Some(body) = broad_phase.active_bodies.next(&mut cursor) {
            if solver.slot_of(body) != 0 {
                continue;
            }
            let slot = solver.enlist(state, body);
            let course = solver.course(slot);
            for shape in state.shapes_of(body) {
                broad_phase.proxies[shape as usize].slot = slot;
                broad_phase.sweep(shape, course.travel, course.turn);
            }
        }
    }

    /// Keeps each contact's impulses, and raises its events.
    fn settle_contacts(&mut self) {
        let Self { state, broad_phase, solver, spare_contacts, .. } = self;
        // Lent out, so that events can be raised while the contacts are written.
        let len = state.contacts.len();
        state.contacts.swap_in(spare_contacts, 0);
        for (index, contact) in spare_contacts[..len].iter_mut().enumerate() {
            let outcome = solver.contact_outcome(index, contact);
            contact.impulses = outcome.impulses;
            let (changed, hit) =
                (outcome.touching != contact.has(TOUCHING), outcome.speed > state.header.rules.hit_speed);
            if !changed && !hit {
                continue;
            }
            contact.flags ^= if changed { TOUCHING } else { 0 };
            let ended = Event::bare(EventKind::End, state.party(contact.a), state.party(contact.b));
            if !outcome.touching {
                state.raise(ended);
                continue;
            }
            let proxy = &broad_phase.proxies[contact.a as usize];
            let point = solver.center_after(state, proxy.slot) + contact.lever(proxy.spin_exponent, outcome.pushed);
            let met = Event { point, normal: contact.normal.to_vec2(), speed: outcome.speed, ..ended };
            for (kind, happened) in [(EventKind::Begin, changed), (EventKind::Hit, hit)] {
                if happened {
                    state.raise(Event { kind, ..met });
                }
            }
        }
        state.contacts.swap_in(spare_contacts, len);
    }

    /// Moves the bodies, and makes each course what the body really did. Their proxies stay at the start for now.
    fn move_bodies(&mut self) {
        let Self { state, solver, .. } = self;
        for slot in solver.slots() {
            let body = solver.body_in(slot);
            let mut motion = solver.outcome(state, slot);
            motion.count_stillness(&state.bodies[body], &state.header.rules);
            motion.drop_steps = motion.drop_steps.saturating_sub(1);
            solver.course_mut(slot).travel = motion.center.minus(state.motions[body].center);
            // Writing only what changed keeps an idle body out of the next save.
            if motion != state.motions[body] {
                state.motions[body] = motion;
            }
            if state.loads[body] != Load::zeroed() {
                state.loads[body] = Load::zeroed();
            }
        }
    }

    fn follow_bodies(&mut self) {
        let Self { state, broad_phase, solver, .. } = self;
        for slot in solver.slots() {
            let travel = solver.course(slot).travel;
            state.shapes_of(solver.body_in(slot)).for_each(|shape| broad_phase.follow(state, shape, travel));
        }
    }
}
