//! Takes back what an inelastic impact did to the positions of free bodies, where it would harm the next step.
//!
//! Groups that the level, a support, a joint or a lock holds are left alone, since moving them would break what holds them.

use super::{Member, Pass};
use crate::math::{Unit, both, round};
use crate::physics::collide::active::ActiveSet;
use crate::physics::model::contact::{SPECULATIVE_DISTANCE, to_length};
use crate::physics::model::formats::{GAP_BITS, SPEED_BITS};
use crate::physics::model::state::State;
use crate::physics::solve::kernel::{Contacts, OPEN_GAP};
use crate::{Fx, Vec2, fx};

/// How much deeper an impact may leave an overlap.
const ALLOWED_OVERLAP: Fx = fx!(0.0001);
/// A few micrometres in a substep.
const CONVERGED: i32 = 1 << (SPEED_BITS - 10);

impl Pass<'_> {
    /// To be called after `rewind`, when the bodies that are marked as changed are those of the struck groups.
    pub(super) fn correct_positions(
        &mut self,
        state: &State<'_>,
        active: &ActiveSet<'_>,
        members: &[Member],
        selected: &mut [u32],
    ) {
        let is_held = |body: u32| state.has_structural_joint(body) || state.bodies[body].locked_axes() != 0;
        for slot in 1..self.nodes.len() as u32 {
            if self.free_group(slot).is_some() && is_held(active.body_in(slot)) {
                let root = self.root(slot);
                self.nodes[root].is_anchored = 1;
            }
        }
        let mut len = 0;
        for (index, member) in members.iter().enumerate() {
            if member.is_rewound != 0 && self.group(member).is_anchored == 0 {
                selected[len] = index as u32;
                len += 1;
            }
        }
        if len > 0 {
            self.remove_overlaps(members, &selected[..len]);
            self.shorten_detours(state, active);
        }
    }

    /// The root of a body's group, if that was struck and is not anchored.
    fn free_group(&mut self, slot: u32) -> Option<usize> {
        (self.nodes[slot as usize].changed_at != 0)
            .then(|| self.root(slot))
            .filter(|&root| self.nodes[root].is_anchored == 0)
    }

    /// The substeps' few iterations do not carry a hard blow along a row of bodies, which sink into each other instead.
    /// Pushing them apart later would leave speed behind, so they are parted here, by split impulses: the solve runs on
    /// speeds that start from zero, move the bodies for one substep, and are then dropped.
    fn remove_overlaps(&mut self, members: &[Member], selected: &[u32]) {
        let (links, timing, allowed) = (self.links, self.timing, self.timing.gap(const { to_length(ALLOWED_OVERLAP) }));
        for speeds in &mut self.speeds[..self.nodes.len()] {
            (speeds.moved, speeds.now) = (speeds.now, [0; 4]);
        }
        self.clock += 1;
        for member in selected.iter().map(|&index| &members[index as usize]) {
            self.set_impulses(member, [0; 3]);
            self.mark_changed(member);
        }
        self.iterate(members, selected, CONVERGED, |member, batch, speeds| {
            let allowances = both!(|point| {
                let deepest = timing.gap(links[member.contact as usize].separations[point]).min(0) - allowed;
                let room = batch.gaps[point].0[member.lane()].saturating_sub(deepest);
                room.clamp(-OPEN_GAP, OPEN_GAP) << (SPEED_BITS - GAP_BITS)
            });
            Contacts::single(batch, member.lane(), speeds).solve(allowances, None, speeds)
        });
        for (speeds, integrator) in self.speeds[..self.nodes.len()].iter_mut().zip(&mut *self.integrators) {
            integrator.sums.iter_mut().zip(speeds.now).for_each(|(sum, speed)| *sum += i64::from(speed));
            speeds.now = speeds.moved;
        }
    }

    /// How far the substeps moved a body.
    fn travel(&self, slot: u32) -> Vec2 {
        let [x, y, ..] = self.integrators[slot as usize].sums;
        Vec2::new(self.timing.distance(x), self.timing.distance(y))
    }

    /// A struck body is carried off its predicted sweep for the rest of the step, to where it has no contacts. If that is
    /// far, it could end up deep in the next body or beyond it. So its whole group is moved back, as if the rest of the
    /// step had not passed. A heavier body would really have gone on, and is held back only by the ratio of the masses.
    fn shorten_detours(&mut self, state: &State<'_>, active: &ActiveSet<'_>) {
        for slot in 1..self.nodes.len() as u32 {
            let Some(root) = self.free_group(slot) else { continue };
            let (mass_data, predicted) = (&state.bodies[active.body_in(slot)].mass_data, active.sweep(slot).travel);
            let (travel, group) = (self.travel(slot), &mut self.nodes[root]);
            group.heaviest = group.heaviest.max(mass_data.mass);
            // A body that was only slowed has stayed within its sweep.
            if travel.length_squared() > predicted.length_squared() {
                let detour = travel.minus(predicted);
                let too_far = detour.minus(detour.clamp_length(SPECULATIVE_DISTANCE.max(mass_data.radius / 4)));
                if too_far.length_squared() > group.detour.length_squared() {
                    (group.detour, group.detoured_mass) = (too_far, mass_data.mass);
                }
            }
        }
        for slot in 1..self.nodes.len() as u32 {
            let Some(group) = self.free_group(slot).map(|root| &self.nodes[root]) else { continue };
            if group.detour == Vec2::ZERO {
                continue;
            }
            let mut shift = group.detour * (group.detoured_mass / group.heaviest);
            // A change of height would be a change of energy.
            let (x, y) = state.header.settings.gravity.bits();
            if let Some((down, _)) = Unit::along(x, y) {
                shift = down.perp().times(down.perp().dot(shift));
            }
            // A body that the blow reached late, or not at all, has less to take back. Moved as far as the others, it
            // would stay behind one that had been carried through it.
            if let Some((ahead, _)) = Unit::along(shift.x.to_bits(), shift.y.to_bits()) {
                let made = ahead.dot(self.travel(slot)) - ahead.dot(active.sweep(slot).travel).min(Fx::ZERO);
                shift = shift.clamp_length(made.max(Fx::ZERO));
            }
            for (sum, part) in self.integrators[slot as usize].sums.iter_mut().zip([shift.x, shift.y]) {
                *sum -= round::shift(part.to_bits() * i64::from(self.timing.rate), Fx::FRACTION_BITS - SPEED_BITS);
            }
        }
    }
}
