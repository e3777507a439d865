//! Picks the articulations to solve directly, and the contacts to solve with them.
//!
//! Every choice, and the room that an articulation gets, follows from its own island alone.

use bytemuck::Zeroable;

use super::cholesky::{self, Column};
use super::contact_rows::Lane;
use super::loads::{self, NOMINAL_GRAVITY};
use super::row::scaled_mass;
use super::system::Node;
use super::{
    Articulation, BLOCKS_PER_JOINT, DirectSolver, HUB, ITERATIVE, Mark, ROWS_PER_JOINT, Room, Span, UNSEEN, hubs,
    joint_rows,
};
use crate::math::both;
use crate::physics::collide::active::ActiveSet;
use crate::physics::model::contact::{DIRECT, TOUCHING};
use crate::physics::model::state::State;
use crate::physics::solve::Link;
use crate::physics::solve::joints::Member;
use crate::physics::solve::joints::constraint::JointConstraint;
use crate::physics::solve::kernel::Batch;
use crate::physics::solve::timing::Timing;
use crate::storage::NONE;
use crate::{Fx, Vec2};

/// A load of this many times a link's mass is heavy. Below it, a joint at rest gives by a few millimetres at most.
const HEAVY_RATIO: i32 = 8;
/// A body this much heavier than a link may be standing on it, as a chassis does on an axle. No ragdoll's torso is.
const EXTREME_RATIO: i32 = 64;
/// A jointed body counts as load if it has this many times the mass of the lightest link.
const LOAD_RATIO: i32 = 4;
/// A point load is heavy from the bridge's own mass over this, held between `HEAVY_RATIO` and `MAX_POINT_RATIO` times a link's.
const OWN_TO_POINT_LOAD: i32 = 4;
const MAX_POINT_RATIO: i32 = 32;

impl DirectSolver<'_> {
    /// Picks this step's articulations. `flags` is scratch, with an entry for each slot.
    #[inline(never)]
    pub(in super::super) fn select(
        &mut self,
        state: &State<'_>,
        active: &ActiveSet<'_>,
        members: &[Member],
        links: &[Link],
        timing: &Timing,
        flags: &mut [u32],
    ) {
        let (mut lightest, mut heaviest, mut is_pressed) = (Fx::MAX, Fx::ZERO, false);
        let has_hub = hubs::find(state, active, members, flags);
        if !has_hub && !may_be_heavily_loaded(state, members) {
            return;
        }
        let is_jointed =
            |slot: u32| slot != 0 && !active.is_reused(slot) && state.has_structural_joint(active.body_in(slot));
        for slot in active.slots() {
            let body = active.body_in(slot);
            if active.is_reused(slot)
                || !state.has_structural_joint(body)
                || state.bodies[body].movable_mass() == Fx::ZERO
            {
                // So that it starts no articulation below.
                self.marks[slot as usize].articulation = ITERATIVE;
                continue;
            }
            let (mass, force) = (state.bodies[body].mass_data.mass, state.forces[body].force);
            (lightest, heaviest) = (lightest.min(mass), heaviest.max(mass));
            let mut mark = Mark { articulation: UNSEEN, ..Mark::zeroed() };
            if force != Vec2::ZERO {
                let load = force.length() / NOMINAL_GRAVITY;
                mark.press(load, load);
                is_pressed = true;
            }
            self.marks[slot as usize] = mark;
        }
        let mut are_pressed_marked = false;
        let is_on_jointed = |link: &Link| link.shared == 1 && link.slots.into_iter().any(is_jointed);
        for (link, contact) in links.iter().zip(state.contacts.iter()).filter(|(link, _)| is_on_jointed(link)) {
            let [a, b] = link.slots.map(|slot| (slot, active.body_in(slot)));
            for [(slot, body), (other_slot, other_body)] in [[a, b], [b, a]] {
                let (own, other) = (&state.bodies[body], &state.bodies[other_body]);
                // Links of one chain that touch each other are no load.
                if !state.has_structural_joint(body)
                    || (other.mass_data.mass <= own.mass_data.mass && state.has_structural_joint(other_body))
                {
                    continue;
                }
                let (mut borne, mass) = (loads::borne_mass(contact, own, other, timing), other.movable_mass());
                if borne > mass.max(own.mass_data.mass) {
                    if !core::mem::replace(&mut are_pressed_marked, true) {
                        loads::mark_pressed(state, active, links, flags);
                    }
                    borne = if loads::is_loose(state, other_body, flags[other_slot as usize]) { mass } else { borne };
                }
                // The other's own mass foresees an impact, and what was borne counts its load, as a wheel carries a car.
                self.marks[slot as usize].press(borne.max(mass), borne);
                is_pressed = true;
            }
        }
        // With none of these, no articulation can be picked.
        if has_hub || is_pressed || heaviest >= lightest * LOAD_RATIO {
            for slot in active.slots() {
                if self.marks[slot as usize].articulation == UNSEEN {
                    self.visit(state, active, flags, slot, active.body_in(slot));
                }
            }
        }
    }

    /// Numbers the bodies of an articulation breadth first, and keeps it if it has a heavy load or a hub, and its factor fits.
    fn visit(&mut self, state: &State<'_>, active: &ActiveSet<'_>, flags: &[u32], slot: u32, body: u32) {
        let last = self.count.checked_sub(1).map_or(Articulation::zeroed(), |last| self.articulations[last]);
        let start = Room { nodes: last.start.nodes + last.room.nodes, joints: last.start.joints + last.room.joints };
        let (nodes, marks) = (&mut self.nodes[start.nodes as usize..], &mut *self.marks);
        let movable_slot =
            |body: u32| if state.bodies[body].movable_mass() == Fx::ZERO { 0 } else { active.slot_of(body) };
        (nodes[0], marks[slot as usize].articulation) = (Node::new(slot, body), ITERATIVE);
        let (mut visited, mut len, mut joints) = (0, 1, 0);
        let (mut lightest, mut lightest_link, mut pressure, mut is_anchored) = (Fx::MAX, Fx::MAX, Fx::ZERO, false);
        let (mut point_load, mut borne) = (Fx::ZERO, Fx::ZERO);
        while visited < len {
            let Node { slot, body, .. } = nodes[visited];
            let mut degree = 0;
            for other in state.structural_joints_of(body).map(|joint| state.joints[joint].other(body)) {
                let other_slot = movable_slot(other);
                let mark = &mut marks[other_slot as usize];
                if other_slot != 0 && mark.articulation == UNSEEN {
                    (mark.articulation, mark.node, nodes[len]) = (ITERATIVE, len as u32, Node::new(other_slot, other));
                    mark.parent = slot;
                    len += 1;
                }
                is_anchored |= other_slot == 0;
                joints += usize::from(other_slot < slot);
                degree += 1;
            }
            let mass = state.bodies[body].mass_data.mass;
            lightest = lightest.min(mass);
            lightest_link = lightest_link.min(if degree > 1 { mass } else { Fx::MAX });
            let mark = &mut marks[slot as usize];
            (mark.heaviest, mark.lightest_loaded) = (mass, Fx::MAX);
            (pressure, point_load, borne) =
                (pressure + mark.pressure, point_load.max(mark.point_load), borne + mark.borne);
            visited += 1;
        }
        let nodes = &mut nodes[..len];
        let masses = nodes.iter().map(|node| state.bodies[node.body].mass_data.mass);
        let is_heavily_loaded = if is_anchored {
            let carried: Fx = masses.clone().filter(|&mass| mass >= lightest_link * LOAD_RATIO).sum();
            // A long bridge gives under its own weight, and the direct solver leaves that as it is. So it gains little on a
            // load that is spread out and weighs less.
            let own: Fx = masses.clone().sum();
            let least = (own / OWN_TO_POINT_LOAD).clamp(lightest * HEAVY_RATIO, lightest * MAX_POINT_RATIO);
            let is_felt = borne >= own || point_load >= least;
            carried >= lightest_link * HEAVY_RATIO || (pressure >= lightest * HEAVY_RATIO && is_felt)
        } else {
            // What is not anchored gives way to a push, and a link with a load on one side only is merely dragged along.
            let heaviest = masses.clone().fold(Fx::ZERO, Fx::max);
            heaviest >= lightest_link * EXTREME_RATIO
                || (heaviest >= lightest_link * HEAVY_RATIO && has_link_between_loads(state, nodes, marks))
        };
        if !is_heavily_loaded && nodes.iter().all(|node| flags[node.slot as usize] & HUB == 0) {
            return;
        }
        // Its nodes have one mass for both axes.
        if nodes.iter().any(|node| state.bodies[node.body].locked_axes() != 0) {
            return;
        }
        let load = masses.sum::<Fx>() + pressure;

        let room = Room { nodes: (len + joints) as u32, joints: joints as u32 };
        let first_row = ROWS_PER_JOINT as u32 * start.joints;
        let mut articulation = Articulation { load, start, room, bodies: len as u32, ..Articulation::zeroed() };
        articulation.nodes = Span { start: start.nodes, len: len as u32 };
        articulation.rows.start = first_row;
        articulation.blocks.start = BLOCKS_PER_JOINT as u32 * start.joints;
        let columns = &mut self.columns[articulation.nodes.range()];
        columns.fill(Column::zeroed());
        let coupled = nodes.iter().zip(0..).try_for_each(|(node, number)| {
            let others =
                state.structural_joints_of(node.body).map(|joint| movable_slot(state.joints[joint].other(node.body)));
            others
                .filter(|&slot| slot != 0)
                .try_for_each(|slot| cholesky::couple(columns, number, marks[slot as usize].node))
        });
        if coupled.and_then(|()| articulation.reserve_blocks(columns)).is_none() {
            return;
        }
        for node in nodes {
            node.set_mass(&state.bodies[node.body].mass_data, load);
            marks[node.slot as usize].articulation = self.count as u32;
        }
        self.articulations[self.count] = articulation;
        self.count += 1;
    }

    /// Whether it solves a joint that moves the bodies in these slots, where zero stands for one that it does not move.
    #[inline(always)]
    pub(in super::super) fn solves(&self, [a, b]: [u32; 2]) -> bool {
        self.count > 0 && a.max(b) != 0 && self.marks[a.max(b) as usize].articulation < ITERATIVE
    }

    /// Takes a joint that it `solves`, whose rows have been built. `index` is its place among the constraints.
    pub(in super::super) fn add(
        &mut self,
        index: u32,
        constraint: &mut JointConstraint,
        moved_slots: [u32; 2],
        timing: &Timing,
    ) {
        let number = self.marks[moved_slots[0].max(moved_slots[1]) as usize].articulation;
        let articulation = &mut self.articulations[number as usize];
        let nodes = moved_slots.map(|slot| if slot == 0 { NONE } else { self.marks[slot as usize].node });
        let mut is_overstretched = false;
        for row in joint_rows::rows_of(constraint, index, nodes, articulation.load, timing) {
            is_overstretched |= joint_rows::is_overstretched(&row, constraint);
            self.rows[articulation.rows.end() as usize] = row;
            articulation.rows.len += 1;
        }
        if is_overstretched {
            joint_rows::take_up_slack(constraint, timing);
        }
        articulation.joint_rows = articulation.rows.len;
        debug_assert!(articulation.rows.len <= ROWS_PER_JOINT as u32 * articulation.room.joints);
    }

    /// Takes the contacts that press on light bodies, as far as there is room, once all the joints have been added.
    /// `lanes` has each lane's contact.
    pub(in super::super) fn add_contacts(
        &mut self,
        state: &State<'_>,
        active: &ActiveSet<'_>,
        links: &mut [Link],
        lanes: &[u32],
        batches: &mut [Batch],
    ) {
        if self.count == 0 {
            return;
        }
        for (link, contact) in links.iter_mut().zip(state.contacts.iter()).filter(|(link, _)| link.place != NONE) {
            let lane = link.place;
            // The slot and the body of each side. The slot is zero for one that the contact does not move.
            let ends = link.slots.map(|slot| {
                let body = active.body_in(slot);
                (if slot != 0 && state.bodies[body].movable_mass() != Fx::ZERO { slot } else { 0 }, body)
            });
            let masses = ends.map(|(slot, body)| if slot == 0 { Fx::MAX } else { state.bodies[body].mass_data.mass });
            let light = usize::from(masses[1] < masses[0]);
            let number_of = |(slot, body): (u32, u32)| {
                if slot != 0 && state.has_structural_joint(body) {
                    self.marks[slot as usize].articulation
                } else {
                    NONE
                }
            };
            let (number, other) = (number_of(ends[light]), ends[1 - light]);
            let is_other_outside = number_of(other) != number;
            let Some(articulation) = self.articulations[..self.count].get_mut(number as usize) else { continue };
            if !is_other_outside
                || (other.0 != 0 && state.bodies[other.1].locked_axes() != 0)
                || masses[light] * LOAD_RATIO > masses[1 - light].min(articulation.load)
                || articulation.rows.len + 3 > ROWS_PER_JOINT as u32 * articulation.room.joints
            {
                continue;
            }
            // Only the contact solver has restitution. A body on one joint is mostly free to fly off, so it takes a first
            // touch there.
            let may_bounce = !contact.has(TOUCHING) && Lane::new(batches, lane).has_restitution();
            if may_bounce && state.structural_joints_of(ends[light].1).nth(1).is_none() {
                continue;
            }
            let mut nodes = [NONE; 2];
            nodes[light] = self.marks[ends[light].0 as usize].node;
            let mut reduced_mass = masses[light];
            if other.0 != 0 {
                let outsiders = &self.nodes[articulation.nodes.range()][articulation.bodies as usize..];
                let known = outsiders.iter().position(|node| node.slot == other.0);
                nodes[1 - light] = articulation.bodies + known.unwrap_or(outsiders.len()) as u32;
                if known.is_none() {
                    if articulation.nodes.len == articulation.room.nodes {
                        continue;
                    }
                    let place = articulation.nodes.end() as usize;
                    (self.nodes[place], self.columns[place]) = (Node::new(other.0, other.1), Column::zeroed());
                    self.nodes[place].set_mass(&state.bodies[other.1].mass_data, articulation.load);
                    articulation.nodes.len += 1;
                }
                if cholesky::couple(&mut self.columns[articulation.nodes.range()], nodes[0], nodes[1]).is_none() {
                    continue;
                }
                reduced_mass *= masses[1 - light] / (masses[0] + masses[1]);
            }
            let reduced_mass = scaled_mass(reduced_mass, articulation.load);
            for row in Lane::new(batches, lane).rows(lane, nodes, reduced_mass, contact.impulses) {
                self.rows[articulation.rows.end() as usize] = row;
                articulation.rows.len += 1;
            }
        }
        for articulation in self.articulations[..self.count].iter_mut().filter(|it| it.nodes.len > it.bodies) {
            if articulation.reserve_blocks(&mut self.columns[articulation.nodes.range()]).is_none() {
                // The joints alone are known to fit.
                (articulation.nodes.len, articulation.rows.len) = (articulation.bodies, articulation.joint_rows);
                let columns = &mut self.columns[articulation.nodes.range()];
                columns.fill(Column::zeroed());
                for row in self.rows[articulation.rows.range()].iter().filter(|row| !row.nodes.contains(&NONE)) {
                    cholesky::couple(columns, row.nodes[0], row.nodes[1]);
                }
                articulation.reserve_blocks(columns);
            }
        }
        for articulation in &self.articulations[..self.count] {
            for row in &self.rows[articulation.rows.range()][articulation.joint_rows as usize..] {
                Lane::new(batches, row.source).disarm();
                links[lanes[row.source as usize] as usize].direct = DIRECT as u8;
            }
        }
    }
}

/// A quick test, which fails if no joint is anchored and no jointed body is a heavy load for any other.
fn may_be_heavily_loaded(state: &State<'_>, members: &[Member]) -> bool {
    let (mut lightest, mut heaviest) = (Fx::MAX, Fx::ZERO);
    for member in members.iter().filter(|member| member.lane != NONE) {
        if member.moved_slots.contains(&0) {
            return true;
        }
        let [a, b] = both!(|side| state.bodies[state.joints[member.joint].bodies[side]].mass_data.mass);
        (lightest, heaviest) = (lightest.min(a).min(b), heaviest.max(a).max(b));
    }
    heaviest >= lightest * HEAVY_RATIO
}

/// Whether some path of joints has a heavy load at each end, for a link on it. A tow rope has, and a ragdoll has not.
///
/// Merges each subtree of the breadth-first search into its parent's, from the leaves up.
fn has_link_between_loads(state: &State<'_>, nodes: &[Node], marks: &mut [Mark]) -> bool {
    nodes[1..].iter().rev().any(|node| {
        let child = marks[node.slot as usize];
        let parent = &mut marks[child.parent as usize];
        let is_found = parent.heaviest >= child.lightest_loaded * HEAVY_RATIO
            || child.heaviest >= parent.lightest_loaded * HEAVY_RATIO;
        let mass = state.bodies[nodes[parent.node as usize].body].mass_data.mass;
        let own = if child.heaviest >= mass * HEAVY_RATIO { mass } else { Fx::MAX };
        parent.lightest_loaded = parent.lightest_loaded.min(child.lightest_loaded).min(own);
        parent.heaviest = parent.heaviest.max(child.heaviest);
        is_found
    })
}
