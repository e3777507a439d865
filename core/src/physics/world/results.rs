//! Writing a step's results into the state: from the solver, or for a reused island from its memo.

use bytemuck::Zeroable;

use crate::math::lanes::with_cpu_features;
use crate::physics::collide::active::ActiveSet;
use crate::physics::collide::broad_phase::BroadPhase;
use crate::physics::collide::proxy::Proxy;
use crate::physics::island::reuse::Reuse;
use crate::physics::island::sleep;
use crate::physics::model::body_record::Forces;
use crate::physics::model::contact::Contact;
use crate::physics::model::joint::JointParams;
use crate::physics::model::state::State;
use crate::physics::solve::Solver;
use crate::physics::solve::report::raise_contact_events;
use crate::storage::Buf;
use crate::{Event, EventKind, JointRef, Party, ShapeId};

/// Stores each contact's impulses, and raises its events. Returns every flag that some contact has.
#[inline(never)]
pub(super) fn store_contacts<'s>(
    state: &mut State<'s>,
    proxies: &[Proxy],
    active: &ActiveSet<'_>,
    solver: &Solver<'_>,
    reuse: &mut Reuse<'_>,
    spare: &mut Buf<'s, Contact>,
) -> u32 {
    // Swapped out, so that events can be raised while the contacts are written.
    let (len, mut flags) = (state.contacts.len(), 0);
    state.contacts.swap_in(spare, 0);
    for (contact, link) in spare[..len].iter_mut().zip(&solver.links[..len]) {
        flags |= contact.flags;
        let (pair, is_reused) = (contact.key(), link.is_reused());
        let solved = || solver.store_contact(state, proxies, active, link, contact);
        if let Some(report) = reuse.report(pair, is_reused, solved) {
            raise_contact_events(state, contact, report);
        }
    }
    state.contacts.swap_in(spare, len);
    reuse.keep_contacts(state);
    flags
}

/// Moves the bodies, and makes each sweep what the body really did. Their proxies stay at the start for now.
#[inline(never)]
pub(super) fn store_motions(
    state: &mut State<'_>,
    active: &mut ActiveSet<'_>,
    solver: &Solver<'_>,
    reuse: &mut Reuse<'_>,
) {
    with_cpu_features(
        solver.vector(),
        #[inline(always)]
        || {
            for slot in active.slots() {
                store_motion(state, active, solver, reuse, slot);
            }
        },
    );
}

#[inline(always)]
fn store_motion(
    state: &mut State<'_>,
    active: &mut ActiveSet<'_>,
    solver: &Solver<'_>,
    reuse: &mut Reuse<'_>,
    slot: u32,
) {
    let (body, settings) = (active.body_in(slot), &state.header.settings);
    let (start, record) = (&state.motions[body], &state.bodies[body]);
    let motion = reuse.motion(
        body,
        active.is_reused(slot),
        #[inline(always)]
        || {
            let mut motion = *start;
            solver.move_body(slot, &record.mass_data, active.sweep(slot), &mut motion);
            motion.count_stillness(start, record, settings);
            motion.drop_steps = motion.drop_steps.saturating_sub(1);
            motion
        },
    );
    active.sweep_mut(slot).set_actual(start, &motion, settings.tick_rate);
    // Writing only what changed keeps an idle body out of the next save.
    if motion != *start {
        state.motions[body] = motion;
    }
    if state.forces[body] != Forces::zeroed() {
        state.forces[body] = Forces::zeroed();
    }
}

/// Stores each joint's impulses, and breaks the joints that bore too much.
pub(super) fn store_joints(
    state: &mut State<'_>,
    broad_phase: &mut BroadPhase<'_>,
    active: &ActiveSet<'_>,
    solver: &Solver<'_>,
    reuse: &mut Reuse<'_>,
) {
    for index in 0..solver.joint_count() {
        let (joint, solved) = solver.joint_outcome(index);
        let Some(impulse) = reuse.joint_impulse(joint, active.is_joint_reused(solver.joint_slots(index)), solved)
        else {
            continue;
        };
        state.joint_impulses[joint] = impulse;
        if !state.joints[joint].can_break() {
            continue;
        }
        let JointParams { break_force, break_torque, tag, .. } = state.joints[joint].params();
        if break_force.is_some_and(|most| impulse.force.length() > most)
            || break_torque.is_some_and(|most| impulse.torque.abs() > most)
        {
            state.raise(break_event(state, joint, tag));
            state.remove_joint(joint).into_iter().for_each(|body| sleep::wake(state, broad_phase, body));
        }
    }
}

fn break_event(state: &State<'_>, joint: u32, tag: u64) -> Event {
    let [a, b] = state.joints[joint].bodies.map(|body| Party {
        body: state.body_id(body),
        shape: ShapeId::default(),
        body_tag: state.bodies[body].tag,
        shape_tag: 0,
    });
    let kind = EventKind::Break { joint: state.joint_id(joint), tag };
    Event { point: JointRef::new(state, joint).anchors().1, ..Event::bare(kind, a, b) }
}
