//! Restitution, after the substeps have brought colliding bodies together.
//!
//! The substeps treat every impact as inelastic. That leaves the bodies touching, with their joints and supports intact,
//! but it also shares an impact's momentum among all the bodies that it reaches. Reversing each contact's own speed from
//! there is right only for one contact alone. So the impact is worked out again:
//!
//! | file | job |
//! |---|---|
//! | `gather` | finds the contacts that took part, their impulses, and which of them were reached first |
//! | `rewind` | takes those impulses back, which restores the velocities from just before the impact |
//! | `positions` | takes back the overlaps and long detours that the inelastic impact caused |
//! | `propagate` | collides the bodies, contact after contact, until none closes faster than the bounce speed |
//!
//! Velocities change only by equal and opposite impulses, so momentum is kept. Every loop stops for each island by that
//! island's own state, so the result does not depend on other islands.

mod gather;
mod positions;
mod propagate;
mod rewind;

use bytemuck::{Pod, Zeroable};

use super::bodies::Integrator;
use super::kernel::{Batch, Contacts};
use super::row::at;
use super::timing::Timing;
use super::{Link, Solver};
use crate::math::lanes::{BATCH, BodyVelocity, Column};
use crate::physics::collide::active::ActiveSet;
use crate::physics::model::formats::MAX_IMPULSE;
use crate::physics::model::state::State;
use crate::storage::{Buf, SetNode, find_root};
use crate::{Error, Fx, Memory, Vec2};

/// The most Gauss-Seidel iterations of one solve. A ball that hits both sides of a 20° wedge needs most of them.
const MAX_ITERATIONS: u32 = 128;

/// What a batch's contacts did during the substeps.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Totals {
    /// The sums of the substeps' impulses, for the two points and then friction.
    impulses: [Column; 3],
    /// How fast the surfaces slid when the step began.
    sliding: Column,
}

/// A contact with restitution that an impact may pass through.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Member {
    contact: u32,
    /// Its lane, counted over all batches.
    place: u32,
    /// Zero for a body that it cannot move.
    slots: [u32; 2],
    /// Its impulses over the step, less its steady load.
    excess: [i32; 3],
    /// The impulses that the next step starts from. The batch's own serve as scratch meanwhile.
    warm_start: [i32; 3],
    /// In the second half of a collision, the normal impulse that restitution has given.
    expansion: i32,
    /// A bit for each point that touches at the moment of the impact.
    touching: u16,
    /// One if its excess is to be taken back.
    is_rewound: u16,
}

/// A body. Those that rewound contacts join form a *group*, whose fields are kept in its root.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Node {
    /// For union-find.
    parent: u32,
    /// When it first arrives at something faster than the bounce speed. See `gather`.
    first_impact: u32,
    /// The last value of `Pass::clock` at which an impulse changed it, or zero.
    changed_at: u32,
    /// Of the group: one if it has a point that pushed after arriving faster than the bounce speed.
    is_struck: u16,
    /// Of the group: one if the level, a support or a joint holds it in place.
    is_anchored: u16,
    /// Of the group: the numerator and the denominator of the share that is rewound. See `rewind`.
    share: [i128; 2],
    /// Of the group: the longest detour that is to be taken back, and the mass of the body that made it. See `positions`.
    detour: Vec2,
    detoured_mass: Fx,
    /// Of the group: its largest mass.
    heaviest: Fx,
}

impl SetNode for Node {
    fn parent(&mut self) -> &mut u32 {
        &mut self.parent
    }
}

/// Scratch for one step.
pub(super) struct Restitution<'s> {
    /// By batch.
    totals: Buf<'s, Totals>,
    members: Buf<'s, Member>,
    /// The indices of the members that are being solved together.
    selected: Buf<'s, u32>,
    /// By slot.
    nodes: Buf<'s, Node>,
}

impl<'s> Restitution<'s> {
    pub(super) fn new(memory: &mut Memory<'s>, slots: usize, contacts: usize, batches: usize) -> Result<Self, Error> {
        Ok(Self {
            totals: memory.take_growing(batches)?,
            members: memory.take_growing(contacts)?,
            selected: memory.take_growing(contacts)?,
            nodes: memory.take(slots)?,
        })
    }

    pub(super) fn grow_slots(&mut self, slots: usize) {
        self.nodes.grow(slots);
    }

    pub(super) fn grow_contacts(&mut self, contacts: usize, batches: usize) {
        self.totals.resize(batches);
        self.members.resize(contacts);
        self.selected.resize(contacts);
    }

    /// Before the substeps: says whether any contact with restitution closes faster than `bounce_speed`. If none does,
    /// nothing can bounce, and nothing else here need be called.
    pub(super) fn begin(&mut self, batches: &mut [Batch], speeds: &[BodyVelocity], bounce_speed: i32) -> bool {
        let has_impact = |batch: &Batch| {
            let is_fast = |start_speeds: &Column| {
                let lanes = start_speeds.0.iter().zip(&restitutions(batch).0);
                lanes.fold(false, |any, (&arrival, &restitution)| any | (arrival < -bounce_speed) & (restitution != 0))
            };
            is_bouncy(batch) && batch.start_speeds[..1 + batch.has_two as usize].iter().any(is_fast)
        };
        if !batches.iter().any(has_impact) {
            return false;
        }
        for (batch, totals) in batches.iter_mut().zip(&mut *self.totals).filter(|(batch, _)| is_bouncy(batch)) {
            *totals = Totals::zeroed();
            for lane in 0..batch.len as usize {
                totals.sliding.0[lane] = Contacts::single(batch, lane, speeds).tangent_speed();
            }
        }
        true
    }

    /// After each substep.
    pub(super) fn add_impulses(&mut self, batches: &[Batch]) {
        for (batch, totals) in batches.iter().zip(&mut *self.totals).filter(|(batch, _)| is_bouncy(batch)) {
            for (total, impulses) in totals.impulses.iter_mut().zip(&batch.impulses) {
                // Both terms are within `MAX_IMPULSE`, which is below 2^29.
                let sum = |lane: usize| total.0[lane].wrapping_add(impulses.0[lane]).clamp(-MAX_IMPULSE, MAX_IMPULSE);
                total.0 = core::array::from_fn(sum);
            }
        }
    }
}

impl Solver<'_> {
    /// After the substeps. `bounce_speed` has `SPEED_BITS`.
    #[inline(never)]
    pub(super) fn apply_restitution(&mut self, state: &State<'_>, active: &ActiveSet<'_>, bounce_speed: i32) {
        let Restitution { totals, members, selected, nodes } = &mut self.restitution;
        let mut pass = Pass {
            timing: &self.timing,
            bounce_speed,
            links: &self.links,
            totals,
            batches: &mut self.batches[..self.batch_count],
            speeds: &mut self.speeds,
            integrators: &mut self.integrators,
            nodes: &mut nodes[..self.slot_count],
            clock: 1,
        };
        let count = pass.gather(&state.contacts, members);
        let members = &mut members[..count];
        if !pass.rewind(state, members) {
            return;
        }
        pass.correct_positions(state, active, members, selected);
        pass.propagate(members, selected);
        for member in members {
            pass.set_impulses(member, member.warm_start);
        }
    }
}

/// What the parts of restitution read and write.
struct Pass<'a> {
    timing: &'a Timing,
    bounce_speed: i32,
    links: &'a [Link],
    totals: &'a [Totals],
    batches: &'a mut [Batch],
    speeds: &'a mut [BodyVelocity],
    integrators: &'a mut [Integrator],
    nodes: &'a mut [Node],
    /// Counts iterations, so that only contacts next to a recent change are looked at again.
    clock: u32,
}

impl Member {
    fn batch(&self) -> usize {
        self.place as usize / BATCH
    }

    fn lane(&self) -> usize {
        self.place as usize % BATCH
    }

    fn touches_at(&self, point: usize) -> bool {
        self.touching >> point & 1 == 1
    }
}

impl Pass<'_> {
    /// How fast the two points part, and how fast the surfaces slide.
    fn relative_speeds(&mut self, member: &Member) -> [i32; 3] {
        Contacts::single(&mut self.batches[member.batch()], member.lane(), self.speeds).relative_speeds()
    }

    fn apply(&mut self, member: &Member, impulses: [i32; 3]) {
        Contacts::single(&mut self.batches[member.batch()], member.lane(), self.speeds).apply(impulses, self.speeds);
        self.mark_changed(member);
    }

    fn set_impulses(&mut self, member: &Member, impulses: [i32; 3]) {
        let columns = self.batches[member.batch()].impulses.iter_mut();
        columns.zip(impulses).for_each(|(column, impulse)| column.0[member.lane()] = impulse);
    }

    fn mark_changed(&mut self, member: &Member) {
        for slot in member.slots.into_iter().filter(|&slot| slot != 0) {
            self.nodes[slot as usize].changed_at = self.clock;
        }
    }

    fn has_changed_since(&self, member: &Member, time: u32) -> bool {
        member.slots.iter().any(|&slot| self.nodes[slot as usize].changed_at >= time)
    }

    /// Gauss-Seidel over the `selected` members, starting from those that were marked as changed at this time. `solve`
    /// returns the largest change that it made to an impulse, and one within `tolerance` does not count.
    fn iterate(
        &mut self,
        members: &[Member],
        selected: &[u32],
        tolerance: i32,
        solve: impl Fn(&Member, &mut Batch, &mut [BodyVelocity]) -> i32,
    ) {
        for _ in 0..MAX_ITERATIONS {
            let (last_time, mut has_converged) = (self.clock, true);
            self.clock += 1;
            for member in selected.iter().map(|&index| &members[index as usize]) {
                if self.has_changed_since(member, last_time)
                    && solve(member, &mut self.batches[member.batch()], self.speeds) > tolerance
                {
                    self.mark_changed(member);
                    has_converged = false;
                }
            }
            if has_converged {
                return;
            }
        }
    }

    /// The root of a body's group.
    fn root(&mut self, slot: u32) -> usize {
        find_root(self.nodes, slot) as usize
    }

    /// The group of a rewound member.
    fn group(&mut self, member: &Member) -> &mut Node {
        let root = self.root(member.slots[0].max(member.slots[1]));
        &mut self.nodes[root]
    }
}

#[inline(always)]
pub(super) fn restitutions(batch: &Batch) -> &Column {
    &batch.row.as_flattened()[at::RESTITUTION]
}

#[inline(always)]
pub(super) fn is_bouncy(batch: &Batch) -> bool {
    restitutions(batch).0 != [0; BATCH]
}
