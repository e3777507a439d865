//! Which contacts take part in an impact.
//!
//! Once the substeps have stopped a body at one surface, it slides on along that, and may reach others that the real,
//! bouncing path does not. So only the points that touch at the moment of a body's first impact take part in it. Any
//! other is measured again in the next step, and collides then if it still closes.

use bytemuck::Zeroable;

use super::{Member, Node, Pass, restitutions};
use crate::math::lanes::BATCH;
use crate::math::{both, round};
use crate::physics::model::contact::{Contact, TWO_POINTS, to_length};
use crate::physics::model::formats::{GAP_BITS, MAX_IMPULSE, SPEED_BITS};
use crate::physics::solve::row::at;
use crate::physics::solve::{ARRIVED, Link};
use crate::{Fx, fx};

/// Points that are this close at the moment of an impact take part in it, so a box that is all but level lands flat.
const TOUCHING: Fx = fx!(0.0005);
/// The same for a lone point that arrives at speed. A corner next to a face is soon this close to a curved shape, at a
/// slant that grows with the root of the gap.
const SIMULTANEOUS: Fx = fx!(0.00001);
/// The fraction bits of a time in substeps, which is at most 16.
const TIME_BITS: u32 = 24;
/// A speed times a time has this many more fraction bits than a gap.
const TRAVEL_TO_GAP: u32 = SPEED_BITS + TIME_BITS - GAP_BITS;
const NEVER: u32 = u32::MAX;

/// The part of a contact's impulses that is a steady load, such as a weight: what shows both before the step and after.
pub(super) fn steady_load(link: &Link, after: [i32; 3]) -> [i32; 3] {
    core::array::from_fn(|row| after[row].clamp(link.impulses[row].min(0), link.impulses[row].max(0)))
}

impl Pass<'_> {
    /// Fills `members`, groups their bodies, and returns how many there are.
    pub(super) fn gather(&mut self, contacts: &[Contact], members: &mut [Member]) -> usize {
        for (slot, node) in self.nodes.iter_mut().enumerate() {
            *node = Node { parent: slot as u32, first_impact: NEVER, ..Node::zeroed() };
        }
        let mut count = 0;
        for (index, contact) in contacts.iter().enumerate() {
            if let Some(member) = self.member(index, contact) {
                members[count] = member;
                count += 1;
            }
        }
        for member in &mut members[..count] {
            self.drop_later_points(member, &contacts[member.contact as usize]);
        }
        count
    }

    /// Takes in a contact that has restitution, if it pushed, touches now, or lay on its bodies' way.
    #[inline(always)]
    fn member(&mut self, index: usize, contact: &Contact) -> Option<Member> {
        let (link, substeps) = (&self.links[index], i64::from(self.timing.substeps));
        let (number, lane) = (link.place as usize / BATCH, link.place as usize % BATCH);
        let batch = self.batches.get(number).filter(|batch| restitutions(batch).0[lane] != 0)?;
        let arrived = self.timing.gap(const { to_length(ARRIVED) });
        let (mut touching, mut has_pushed, mut is_struck, mut first_impact) = (0, false, false, NEVER);
        for point in 0..1 + usize::from(contact.has(TWO_POINTS)) {
            let (pushed, closing) = (batch.max_impulses[point].0[lane] > 0, -batch.start_speeds[point].0[lane]);
            let mut is_reached = pushed || batch.gaps[point].0[lane] <= arrived;
            if closing > self.bounce_speed {
                let time =
                    (i64::from(self.timing.gap(link.separations[point]).max(0)) << TRAVEL_TO_GAP) / i64::from(closing);
                is_reached |= time <= substeps << TIME_BITS;
                is_struck |= pushed;
                if is_reached {
                    first_impact = first_impact.min(time.min(substeps << TIME_BITS) as u32);
                }
            }
            has_pushed |= pushed;
            touching |= u16::from(is_reached) << point;
        }
        if touching == 0 {
            return None;
        }

        let row = batch.row.as_flattened();
        let moves = |push: usize| row[push].0[lane] != 0 || row[push + 1].0[lane] != 0;
        let slots = both!(|side| if moves([at::PUSH_A, at::PUSH_B][side]) { link.slots[side] } else { 0 });
        let warm_start = [0, 1, 2].map(|row| batch.impulses[row].0[lane]);
        let load = steady_load(link, warm_start).map(|impulse| i64::from(impulse) * substeps);
        let excess = [0, 1, 2].map(|row| i64::from(self.totals[number].impulses[row].0[lane]) - load[row]);
        // Where the load outweighs the rest, the contact is a support, and what the solver made of it stands. That keeps
        // an impact from undoing the solver's work on a whole pile.
        let is_rewound = has_pushed && excess[0] + excess[1] >= load[0] + load[1];

        for slot in slots.into_iter().filter(|&slot| slot != 0) {
            let node = &mut self.nodes[slot as usize];
            node.first_impact = node.first_impact.min(first_impact);
        }
        if is_rewound {
            let [a, b] = slots.map(|slot| self.root(slot));
            let (low, high) = (a.min(b), a.max(b));
            self.nodes[high].is_struck |= self.nodes[low].is_struck | u16::from(is_struck);
            if low != 0 {
                self.nodes[low].parent = high as u32;
            }
        }
        Some(Member {
            contact: index as u32,
            place: link.place,
            slots,
            excess: excess.map(|impulse| impulse.clamp(-i64::from(MAX_IMPULSE), MAX_IMPULSE.into()) as i32),
            warm_start,
            expansion: 0,
            touching,
            is_rewound: is_rewound.into(),
        })
    }

    /// Leaves out the points that are apart when either body is first struck, or at the step's start if neither is.
    #[inline(always)]
    fn drop_later_points(&self, member: &mut Member, contact: &Contact) {
        let (batch, link) = (&self.batches[member.batch()], &self.links[member.contact as usize]);
        let [a, b] = member.slots.map(|slot| self.nodes[slot as usize].first_impact);
        let time = if a.min(b) == NEVER { 0 } else { i64::from(a.min(b)) };
        for point in 0..1 + usize::from(contact.has(TWO_POINTS)) {
            let closing = -batch.start_speeds[point].0[member.lane()];
            let gap = i64::from(self.timing.gap(link.separations[point]))
                - round::shift(i64::from(closing) * time, TRAVEL_TO_GAP);
            let is_lone_and_fast = !contact.has(TWO_POINTS) && closing > self.bounce_speed;
            let most = if is_lone_and_fast { const { to_length(SIMULTANEOUS) } } else { const { to_length(TOUCHING) } };
            member.touching &= !(u16::from(gap > i64::from(self.timing.gap(most))) << point);
        }
    }
}
