//! The passes over all of a step's joints, which are solved one at a time in order of index.

use bytemuck::Zeroable;

use super::Solver;
use super::linkage::Pose;
use crate::math::Unit;
use crate::physics::joint::Strain;
use crate::physics::state::State;
use crate::{Angle, Vec2};

impl Solver<'_> {
    #[inline(never)]
    pub(super) fn prepare_joints(&mut self, state: &State<'_>) {
        self.linkage_count = 0;
        if state.joints.len() == 0 {
            return;
        }
        self.poses[0].rotation = Unit::X;
        for slot in self.slots() {
            let body = self.body_in(slot);
            let (motion, spin_exponent) = (&state.motions[body], state.bodies[body].bulk.spin_exponent);
            let (angle, rotation) = (motion.angle, motion.rotation);
            let mut pose = Pose { angle, rotation, start: angle, spin_exponent, ..Pose::zeroed() };
            for joint in state.joints_of(body) {
                self.wanted_joints.set(joint, true);
                pose.wanted = 1;
            }
            self.poses[slot as usize] = pose;
        }
        let mut cursor = 0;
        while let Some(joint) = self.wanted_joints.take_next(&mut cursor) {
            let slots = state.joints[joint].bodies.map(|body| self.slot_of(body));
            let linkage = &mut self.linkages[self.linkage_count];
            linkage.prepare(state, &self.timing, joint, slots);
            linkage.rebuild(&self.poses, &self.timing);
            self.linkage_count += 1;
        }
    }

    #[inline(never)]
    pub(super) fn warm_start_joints(&mut self) {
        self.linkages[..self.linkage_count].iter_mut().for_each(|linkage| linkage.warm_start(&mut self.speeds));
    }

    #[inline(never)]
    pub(super) fn solve_joints(&mut self) {
        for linkage in &mut self.linkages[..self.linkage_count] {
            linkage.solve(&mut self.speeds, &self.timing, Some(self.timing.joints));
        }
    }

    #[inline(never)]
    pub(super) fn relax_joints(&mut self) {
        if self.linkage_count == 0 {
            return;
        }
        let timing = &self.timing;
        for (pose, active) in
            self.poses[1..self.slot_count].iter_mut().zip(&self.actives[1..]).filter(|(pose, _)| pose.wanted == 1)
        {
            pose.travel = Vec2::new(timing.distance(active.sums[0]), timing.distance(active.sums[1]));
            pose.angle = pose.start + Angle::from_turns(timing.turns(active.sums[2], pose.spin_exponent));
            pose.rotation = Unit::from_angle(pose.angle);
        }
        let linkages = &mut self.linkages[..self.linkage_count];
        linkages.iter_mut().for_each(|linkage| linkage.rebuild(&self.poses, timing));
        for linkage in linkages {
            linkage.solve(&mut self.speeds, timing, None);
            linkage.add_to_totals();
        }
    }

    /// How many joints took part in this step.
    pub(crate) fn joint_count(&self) -> usize {
        self.linkage_count
    }

    pub(crate) fn joint_slots(&self, index: usize) -> [u32; 2] {
        self.linkages[index].slots
    }

    /// The joint and its new strain, unless it had nothing to move.
    pub(crate) fn joint_outcome(&self, index: usize) -> Option<(u32, Strain)> {
        self.linkages[index].outcome(&self.timing)
    }
}
