//! One step of the world, from start to finish.

use bytemuck::Zeroable;

use super::body::Load;
use super::broad_phase::Proxy;
use super::contact::{Contact, EMBEDDED, SUNK, TOUCHING};
use super::reuse::News;
use super::solver::Solver;
use super::state::State;
use super::{Event, EventKind, World};

impl World<'_> {
    /// Advances the world by one tick, and replaces the events with this step's.
    ///
    /// It allocates only when a world on the heap has more of something than it ever had.
    pub fn step(&mut self) {
        self.record_first_poses();
        self.state.clear_events();
        self.solver.begin(&self.state.header.rules);
        self.enlist_bodies();
        self.wake_disturbed();
        self.ring_starts.grow(self.solver.slots().end as usize);
        self.recall();
        self.find_contacts();
        self.solver.solve(&self.state);
        let contact_flags = self.settle_contacts();
        if contact_flags & EMBEDDED != 0 {
            self.calm_embedded_bodies();
        }
        self.move_bodies();
        self.stop_tunnelling(contact_flags & SUNK != 0);
        self.dismiss_crowd();
        self.sense();
        self.follow_bodies();
        self.fly_projectiles();
        self.settle_joints();
        self.state.clear_edits();
        self.put_still_islands_to_sleep();
        self.state.header.steps = self.state.header.steps.wrapping_add(1);
        self.record_stepped_poses();
        self.state.note_room(self.state.events.check_complete().and(self.state.projectile_events.check_complete()));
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
                broad_phase.sweep(shape, course);
            }
        }
    }

    /// Keeps each contact's impulses, and raises its events. Returns every flag that some contact has.
    #[inline(never)]
    fn settle_contacts(&mut self) -> u32 {
        let Self { state, broad_phase, solver, spare_contacts, reuse, .. } = self;
        // Lent out, so that events can be raised while the contacts are written.
        let (len, mut flags) = (state.contacts.len(), 0);
        state.contacts.swap_in(spare_contacts, 0);
        for (index, contact) in spare_contacts[..len].iter_mut().enumerate() {
            flags |= contact.flags;
            let news = match reuse {
                Some(reuse) if solver.links[index].is_reused() => reuse.recalled_news(contact.key()),
                _ => settle(state, solver, &broad_phase.proxies, index, contact),
            };
            if let Some(news) = news {
                report(state, contact, news);
                reuse.iter_mut().for_each(|reuse| reuse.keep_news(news));
            }
        }
        state.contacts.swap_in(spare_contacts, len);
        reuse.iter_mut().for_each(|reuse| reuse.keep_contacts(state));
        flags
    }

    /// Moves the bodies, and makes each course what the body really did. Their proxies stay at the start for now.
    #[inline(never)]
    fn move_bodies(&mut self) {
        let Self { state, solver, reuse, .. } = self;
        for slot in solver.slots() {
            let body = solver.body_in(slot);
            let motion = match reuse {
                Some(reuse) if solver.is_reused(slot) => *reuse.motion(body),
                _ => {
                    let mut motion = solver.outcome(state, slot);
                    motion.count_stillness(&state.bodies[body], &state.header.rules);
                    motion.drop_steps = motion.drop_steps.saturating_sub(1);
                    reuse.iter_mut().for_each(|reuse| *reuse.motion(body) = motion);
                    motion
                }
            };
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

    #[inline(never)]
    fn follow_bodies(&mut self) {
        let Self { state, broad_phase, solver, .. } = self;
        for slot in solver.slots() {
            for shape in state.shapes_of(solver.body_in(slot)) {
                broad_phase.follow(state, shape, solver.course(slot));
            }
        }
    }
}

/// Brings contact number `index` up to date with the solve, and returns what there is to report of it.
#[inline(always)]
fn settle(
    state: &State<'_>,
    solver: &Solver<'_>,
    proxies: &[Proxy],
    index: usize,
    contact: &mut Contact,
) -> Option<News> {
    let outcome = solver.contact_outcome(index, contact);
    contact.impulses = outcome.impulses;
    let (changed, hit) = (outcome.touching != contact.has(TOUCHING), outcome.speed > state.header.rules.hit_speed);
    (changed | hit).then(|| {
        contact.flags ^= if changed { TOUCHING } else { 0 };
        let proxy = &proxies[contact.a as usize];
        let point = solver.center_after(state, proxy.slot) + contact.lever(proxy.spin_exponent, outcome.pushed);
        News { pair: contact.key(), point, speed: outcome.speed, changed: changed.into(), hit: hit.into() }
    })
}

fn report(state: &mut State<'_>, contact: &Contact, News { point, speed, changed, hit, .. }: News) {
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
