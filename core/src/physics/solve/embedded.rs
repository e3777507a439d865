//! Bodies that lie deep inside several others, as when they are spawned so. The solver cannot converge on such a heap, and
//! what it left over would add up to an explosion.
//!
//! A hard collision can knock bodies as deep into each other. So speeds are judged from the heap's centre of mass, and the
//! momentum that calming takes is given back to the whole heap. Both steps can only lower the kinetic energy in that frame.

use bytemuck::{Pod, Zeroable};

use super::Solver;
use super::bodies::FROM_FX;
use super::kernel::MAX_PART;
use crate::math::round;
use crate::physics::collide::active::ActiveSet;
use crate::physics::collide::proxy::{IMMOVABLE, Proxy, class};
use crate::physics::model::contact::{Contact, EMBEDDED, TOUCHING};
use crate::physics::model::state::State;
use crate::storage::{SetNode, find_root};
use crate::{Fx, Vec2, fx};

/// A body with this many `EMBEDDED` contacts leaves its heap no faster than `PARTING_SPEED`, or than it came.
const DEEP_CONTACTS: u32 = 3;
const PARTING_SPEED: Fx = fx!(1);

/// A body. Those that touch form a *heap*, whose fields are kept in its root.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct HeapNode {
    /// For union-find.
    parent: u32,
    /// How many of its contacts are `EMBEDDED`.
    deep_contacts: u32,
    /// One if it is calmed because a deep body pushes it, and is over twice as thick.
    is_squeezed: u32,
    /// Of the heap: one if it touches something that cannot move, and so has no momentum to keep.
    is_anchored: u32,
    /// Of the heap, in the bits of an `Fx`.
    mass: i128,
    /// Of the heap: its momentum, and how much of that calming has taken. Masses below 2^56 times speeds with `SPEED_BITS`.
    momentum: [i128; 2],
    taken: [i128; 2],
}

impl SetNode for HeapNode {
    fn parent(&mut self) -> &mut u32 {
        &mut self.parent
    }
}

impl HeapNode {
    fn is_deep(&self) -> bool {
        self.deep_contacts >= DEEP_CONTACTS
    }

    /// The velocity that `momentum` gives the heap. It is a mean of the bodies' own, so it fits.
    fn velocity_from(&self, momentum: [i128; 2]) -> [i32; 2] {
        momentum.map(|part| if self.is_anchored != 0 || part == 0 { 0 } else { (part / self.mass) as i32 })
    }
}

impl Solver<'_> {
    /// After the solve, keeps such bodies from gaining speed, and from carrying their push into the next step.
    pub(crate) fn calm_embedded_bodies(&mut self, state: &mut State<'_>, proxies: &[Proxy], active: &ActiveSet<'_>) {
        let nodes = &mut self.heap_nodes[..active.slot_count()];
        for (slot, node) in nodes.iter_mut().enumerate() {
            *node = HeapNode { parent: slot as u32, ..HeapNode::zeroed() };
        }
        if !mark_calmed(nodes, &mut state.contacts, proxies) {
            return;
        }
        join_heaps(nodes, &state.contacts, proxies);
        let mass_of = |slot: u32| i128::from(state.bodies[active.body_in(slot)].movable_mass().to_bits());
        let add = |sum: &mut [i128; 2], slot: u32, velocity: [i32; 2]| {
            *sum = [0, 1].map(|axis| sum[axis] + mass_of(slot) * i128::from(velocity[axis]));
        };
        for slot in active.slots() {
            let (heap, [x, y, ..]) = (&mut nodes[root(nodes, slot)], self.speeds[slot as usize].now);
            heap.mass += mass_of(slot);
            add(&mut heap.momentum, slot, [x, y]);
        }
        for slot in active.slots() {
            if !nodes[slot as usize].is_deep() && nodes[slot as usize].is_squeezed == 0 {
                continue;
            }
            let heap = &mut nodes[root(nodes, slot)];
            let predicted = active.sweep(slot).travel * self.timing.tick_rate as i32;
            let [x, y, ..] = &mut self.speeds[slot as usize].now;
            let excess = excess_velocity([*x, *y], predicted, heap.velocity_from(heap.momentum));
            [*x, *y] = [*x - excess[0], *y - excess[1]];
            add(&mut heap.taken, slot, excess);
        }
        for slot in active.slots() {
            let heap = &nodes[root(nodes, slot)];
            let shares = self.speeds[slot as usize].now.iter_mut().zip(heap.velocity_from(heap.taken));
            for (speed, share) in shares.filter(|&(_, share)| share != 0) {
                *speed = (*speed + share).clamp(-MAX_PART, MAX_PART);
            }
        }
    }
}

/// What `velocity` has too much, if seen from the heap it is faster than `predicted` and than `PARTING_SPEED`. It lies
/// between zero and the difference from the heap's velocity.
fn excess_velocity(velocity: [i32; 2], predicted: Vec2, of_heap: [i32; 2]) -> [i32; 2] {
    let widen = |[x, y]: [i32; 2]| Vec2::raw(i64::from(x) << FROM_FX, i64::from(y) << FROM_FX);
    let (relative, most) = (widen(velocity) - widen(of_heap), predicted.distance(widen(of_heap)).max(PARTING_SPEED));
    let excess = relative - relative.clamp_length(most);
    [excess.x, excess.y].map(|part| round::shift(part.to_bits(), FROM_FX) as i32)
}

/// Marks the bodies that are to be calmed, and says whether there are any. Clears the impulses that the next step must
/// not start from.
fn mark_calmed(nodes: &mut [HeapNode], contacts: &mut [Contact], proxies: &[Proxy]) -> bool {
    for side in contacts.iter().filter(|contact| contact.has(EMBEDDED)).flat_map(|contact| sides(contact, proxies)) {
        nodes[side.slot as usize].deep_contacts += 1;
    }
    if !nodes.iter().any(HeapNode::is_deep) {
        return false;
    }
    for contact in contacts.iter_mut().filter(|contact| contact.impulses != [0; 3]) {
        let [a, b] = sides(contact, proxies);
        let (thin, thick) = if a.min_extent < b.min_extent { (a, b) } else { (b, a) };
        if b.class != class::AWAKE || !nodes[thick.slot as usize].is_deep() {
            continue;
        }
        // A much thinner body is wedged out of a heap at many times the heap's speed, however shallow its contacts.
        if thin.min_extent * 2 < thick.min_extent {
            nodes[thin.slot as usize].is_squeezed = 1;
            contact.impulses = [0; 3];
        } else if contact.has(EMBEDDED) && nodes[thin.slot as usize].is_deep() {
            contact.impulses = [0; 3];
        }
    }
    true
}

/// Joins the bodies that touch. Shallow contacts count too, or they could shoot a few deep bodies out as one.
fn join_heaps(nodes: &mut [HeapNode], contacts: &[Contact], proxies: &[Proxy]) {
    let moves = |side: &Proxy| side.class == class::AWAKE && !side.has(IMMOVABLE);
    for contact in contacts.iter().filter(|contact| contact.has(EMBEDDED | TOUCHING)) {
        let [a, b] = sides(contact, proxies).map(|side| moves(side).then(|| root(nodes, side.slot)));
        if let (Some(a), Some(b)) = (a, b) {
            nodes[b].parent = a as u32;
            nodes[a].is_anchored |= nodes[b].is_anchored;
        } else if let Some(heap) = a.or(b) {
            nodes[heap].is_anchored = 1;
        }
    }
}

fn sides<'a>(contact: &Contact, proxies: &'a [Proxy]) -> [&'a Proxy; 2] {
    [contact.a, contact.b].map(|shape| &proxies[shape as usize])
}

fn root(nodes: &mut [HeapNode], slot: u32) -> usize {
    find_root(nodes, slot) as usize
}
