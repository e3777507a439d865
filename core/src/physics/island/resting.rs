//! Finds the islands by union-find over a step's contacts and joints, and decides which are at rest.
//!
//! An island is at rest when all its bodies are slow (see `stillness`) and nothing drives it:
//!
//! - Something holds it in place. One body is enough, so that the creep and sway of a pile do not keep it awake.
//! - Each body that could be driven slowly has settled: one that has a joint, is on a conveyor, is in a fluid or feels
//!   weak gravity.
//! - No motor is running, and no kinematic body that it touches or is joined to moves.

use core::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};

use super::stillness::Stillness;
use crate::physics::collide::active::ActiveSet;
use crate::physics::model::contact::{Contact, TOUCHING};
use crate::physics::model::state::State;
use crate::physics::solve::Solver;
use crate::storage::{NONE, SetNode, find_root};
use crate::{BodyKind, Fx, Vec2};

/// In m/s². Under less, a body may topple or slide a long way and still be slow.
const WEAK_GRAVITY: Fx = Fx::ONE;
/// Ground whose slope is below one in this is level.
const LEVEL_SLOPE: i32 = 8_192;
/// A push whose lever arm is below this, with `UNIT_BITS` and in units of about the body's radius, is through its centre.
const CENTRED_ARM: u32 = 1 << 17;

/// Some body of the island must stay awake.
const DRIVEN: u32 = 1;
/// Some body of it has settled, or has nothing that could drive it.
const HELD: u32 = 2;
/// It joins no island: it is static, asleep, or kinematic and not moving.
const INERT: u32 = 4;

/// A slot's place in the union-find forest of islands.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct IslandNode {
    /// A lower slot, or the slot itself for a root.
    parent: u32,
    /// On a root: `DRIVEN` and `HELD`.
    flags: u32,
    /// On a root: the body at which the island's ring of sleepers starts, or `NONE`.
    pub(super) first_body: u32,
}

impl SetNode for IslandNode {
    fn parent(&mut self) -> &mut u32 {
        &mut self.parent
    }
}

impl IslandNode {
    /// For a root.
    pub(super) fn is_at_rest(&self) -> bool {
        self.flags == HELD
    }
}

/// Fills in `nodes`, by slot. Returns false, and may leave them unfilled, if no island is at rest.
pub(super) fn find_islands(
    nodes: &mut [IslandNode],
    state: &State<'_>,
    active: &ActiveSet<'_>,
    solver: &Solver<'_>,
) -> bool {
    let stillness = |slot: u32| Stillness::of(&state.motions[active.body_in(slot)], &state.header.settings);
    if !active.slots().any(|slot| stillness(slot).is_slow()) {
        return false;
    }
    let nodes = &mut nodes[..active.slot_count()];
    nodes[0] = IslandNode { parent: 0, flags: DRIVEN | INERT, first_body: NONE };
    for slot in active.slots() {
        let body = active.body_in(slot);
        let flags = match stillness(slot) {
            stillness if stillness.is_slow() && stillness.is_settled() => HELD,
            // A force of the game's own restarts the wait, so this is a fluid's.
            stillness if stillness.is_slow() && solver.is_forced(slot) => DRIVEN,
            stillness if stillness.is_slow() => creeping_flags(state, body),
            // A kinematic body never counts as slow.
            _ if state.motions[body].is_moving() || state.bodies[body].kind() == BodyKind::Dynamic => DRIVEN,
            _ => DRIVEN | INERT,
        };
        nodes[slot as usize] = IslandNode { parent: slot, flags, first_body: NONE };
    }
    let links = &solver.links[..state.contacts.len()];
    let joints = (0..solver.joint_count()).map(|joint| solver.joint_slots(joint));
    links.iter().for_each(|link| unite(nodes, link.slots));
    joints.clone().for_each(|slots| unite(nodes, slots));
    // A parent comes before its children, so one pass points each slot at its root.
    for slot in 1..nodes.len() {
        let root = nodes[nodes[slot].parent as usize].parent;
        nodes[slot].parent = root;
        nodes[root as usize].flags |= nodes[slot].flags;
    }
    if active.slots().all(|slot| nodes[slot as usize].parent != slot || nodes[slot as usize].flags & DRIVEN != 0) {
        return false;
    }

    // The dearer tests are only for the islands that are still in question.
    let mut add_flags = |slot: u32, flags: &dyn Fn() -> u32| {
        let root = find_root(nodes, slot) as usize;
        if nodes[root].flags & DRIVEN == 0 {
            nodes[root].flags |= flags();
        }
    };
    for (contact, link) in state.contacts.iter().zip(links).filter(|(contact, _)| contact.has(TOUCHING)) {
        add_flags(link.slots[0], &|| contact_flags(state, contact));
    }
    for (joint, slots) in joints.enumerate() {
        for slot in slots.into_iter().filter(|&slot| slot != 0) {
            add_flags(slot, &|| if solver.is_motor_running(state, joint) { DRIVEN } else { 0 });
        }
    }
    true
}

/// For a body that is slow but has not settled.
fn creeping_flags(state: &State<'_>, body: u32) -> u32 {
    let record = &state.bodies[body];
    let gravity = state.header.settings.gravity * record.gravity_scale;
    let is_weak = gravity != Vec2::ZERO && gravity.x.abs().max(gravity.y.abs()) < WEAK_GRAVITY;
    if state.joints_of(body).any(|joint| state.joints[joint].is_solved()) || is_weak {
        DRIVEN
    } else if gravity == Vec2::ZERO && record.linear_damping != Fx::ZERO {
        // It is only coasting to a stop, as in a game seen from above.
        HELD
    } else {
        0
    }
}

fn contact_flags(state: &State<'_>, contact: &Contact) -> u32 {
    let shapes = [contact.a, contact.b].map(|shape| &state.shapes[shape]);
    let bodies = shapes.map(|shape| shape.links.body);
    let belt_speed = (shapes[0].material.surface_speed + shapes[1].material.surface_speed).abs();
    if belt_speed != Fx::ZERO {
        let is_carried = |body: u32| {
            let (record, motion) = (&state.bodies[body], &state.motions[body]);
            // The slowest belts move their load too slowly for it to show in the scores.
            let keeps_up = || motion.speeds(record).into_iter().map(Fx::abs).sum::<Fx>() * 2 > belt_speed;
            let is_settled = Stillness::of(motion, &state.header.settings).is_settled();
            record.kind() == BodyKind::Dynamic && (!is_settled || keeps_up())
        };
        return if bodies.into_iter().any(is_carried) { DRIVEN } else { 0 };
    }
    // Gravity does no work on a body that lies flat on level ground, or rolls along it.
    let is_balanced = match contact.impulses {
        [first, second, _] if first > 0 && second > 0 => true,
        [first, _, _] => contact.arms_a[usize::from(first == 0)].unsigned_abs() < CENTRED_ARM,
    };
    let gravity = state.header.settings.gravity * state.bodies[bodies[0]].gravity_scale;
    let is_level = contact.normal.perp().dot(gravity).abs() * LEVEL_SLOPE < contact.normal.dot(gravity);
    if is_balanced && is_level && state.bodies[bodies[1]].kind() != BodyKind::Dynamic { HELD } else { 0 }
}

/// Rem's algorithm, with splicing: it climbs from both slots at once, and stops as soon as they share a parent.
#[inline(always)]
fn unite(nodes: &mut [IslandNode], [a, b]: [u32; 2]) {
    let (mut a, mut b) = (a as usize, b as usize);
    if (nodes[a].flags | nodes[b].flags) & INERT != 0 {
        return;
    }
    while nodes[a].parent != nodes[b].parent {
        (a, b) = select_unpredictable(nodes[a].parent > nodes[b].parent, (a, b), (b, a));
        let lower = nodes[b].parent;
        a = core::mem::replace(&mut nodes[a].parent, lower) as usize;
    }
}
