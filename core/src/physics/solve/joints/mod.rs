//! The passes over all of a step's joints.
//!
//! | joints | solved by |
//! |---|---|
//! | plain hinges near their bodies | `hinge_batch`, in SIMD lanes |
//! | those that carry a heavy load through light bodies | `direct`, all at once |
//! | the rest | `iterative`, one at a time in order of index |
//!
//! The last two take each joint's rows from `kinds`, which is where a new kind of joint goes.
//!
//! Hinges that share no body can swap places without changing a bit. So they are sorted by *wave*, one more than the last
//! wave of an earlier hinge on the same bodies, which puts independent ones side by side in batches.

mod constraint;
mod direct;
mod hinge_batch;
mod iterative;
mod jacobian;
mod kinds;

use bytemuck::{Pod, Zeroable};

use self::constraint::{JointConstraint, MOTOR, Pose};
use self::direct::{DirectPass, DirectSolver};
use self::hinge_batch::{Hinge, HingeBatch, HingePass, HingeRebuild};
use super::Solver;
use super::timing::Softness;
use crate::math::lanes::{BATCH, dispatch};
use crate::math::{Unit, both};
use crate::physics::collide::active::ActiveSet;
use crate::physics::model::joint::JointImpulse;
use crate::physics::model::state::State;
use crate::storage::{BitSet, Buf, NONE};
use crate::{Angle, Capacity, Error, Fx, JointRef, Memory, Vec2, fx};

/// A motor that has no more room than this, in metres or radians, has reached its limit. It stops a rounding error short.
const AT_LIMIT: Fx = fx!(0.0001);

#[derive(Clone, Copy)]
pub(super) enum JointPass {
    /// Applies the last impulses again.
    WarmStart,
    /// Closes errors softly.
    Solve(Softness),
    /// Stops the errors' growth, once the bodies have moved.
    Relax,
}

/// A joint that has an active body.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Member {
    reduced_mass: Fx,
    joint: u32,
    slots: [u32; 2],
    /// Of its bodies that it moves, and zero for the others.
    moved_slots: [u32; 2],
    /// Its place in `constraints`, or `NONE`.
    constraint: u32,
    /// For a hinge, its wave and then its lane counted over all batches. Otherwise `NONE`.
    lane: u32,
    padding: u32,
}

pub(super) struct Joints<'s> {
    /// By slot. Kept up to date only for bodies with joints.
    poses: Buf<'s, Pose>,
    /// By slot, while the hinges are sorted: the first wave that is free for the body, and then its last batch.
    claims: Buf<'s, u32>,
    wanted: BitSet<'s>,
    /// In order of index.
    members: Buf<'s, Member>,
    member_count: usize,
    /// The first `constraint_count` are solved iteratively, and those from `first_direct` to the end directly.
    constraints: Buf<'s, JointConstraint>,
    constraint_count: usize,
    first_direct: usize,
    direct: DirectSolver<'s>,
    /// By member.
    hinges: Buf<'s, Hinge>,
    /// By wave, how many hinges it has, and then its next lane.
    waves: Buf<'s, u32>,
    /// By lane, its member.
    lanes: Buf<'s, u32>,
    batches: Buf<'s, HingeBatch>,
    batch_count: usize,
}

impl<'s> Joints<'s> {
    pub(super) fn new(memory: &mut Memory<'s>, capacity: Capacity) -> Result<Self, Error> {
        let joints = capacity.joints as usize;
        Ok(Self {
            poses: memory.take_growing(capacity.slots())?,
            claims: memory.take_growing(capacity.slots())?,
            wanted: BitSet::new(memory, capacity.joints)?,
            members: memory.take_growing(joints)?,
            member_count: 0,
            constraints: memory.take_growing(joints)?,
            constraint_count: 0,
            first_direct: 0,
            direct: DirectSolver::new(memory, capacity)?,
            hinges: memory.take_growing(joints)?,
            waves: memory.take_growing(joints)?,
            lanes: memory.take_growing(joints)?,
            batches: memory.take_growing(joints.div_ceil(BATCH))?,
            batch_count: 0,
        })
    }

    pub(super) fn grow(&mut self, joints: u32) {
        self.wanted.grow(joints);
        let joints = joints as usize;
        self.members.grow(joints);
        self.direct.grow_joints(joints);
        self.constraints.grow(joints);
        self.hinges.grow(joints);
        self.waves.grow(joints);
        self.lanes.grow(joints);
        self.batches.grow(joints.div_ceil(BATCH));
    }

    pub(super) fn grow_slots(&mut self, slots: usize) {
        self.poses.grow(slots);
        self.claims.grow(slots);
        self.direct.grow_slots(slots);
    }

    /// Puts the hinges into batches, in order of wave.
    fn fill_batches(&mut self, slots: usize) {
        let claims = &mut self.claims[..slots];
        let (members, waves) = (&mut self.members[..self.member_count], &mut self.waves[..self.member_count]);
        claims.fill(0);
        waves.fill(0);
        for member in members.iter_mut().filter(|member| member.lane != NONE) {
            let [a, b] = member.moved_slots.map(|slot| slot as usize);
            member.lane = claims[a].max(claims[b]);
            (claims[a], claims[b], claims[0]) = (member.lane + 1, member.lane + 1, 0);
            waves[member.lane as usize] += 1;
        }
        let count = waves.iter_mut().fold(0, |first, wave| first + core::mem::replace(wave, first)) as usize;
        for (index, member) in members.iter_mut().enumerate().filter(|(_, member)| member.lane != NONE) {
            let next = &mut waves[member.lane as usize];
            (member.lane, self.lanes[*next as usize]) = (*next, index as u32);
            *next += 1;
        }
        claims.fill(NONE);
        for (lane, &index) in self.lanes[..count].iter().enumerate() {
            let (batch, number) = (&mut self.batches[lane / BATCH], (lane / BATCH) as u32);
            batch.put(lane % BATCH, &self.hinges[index as usize]);
            for slot in members[index as usize].moved_slots.into_iter().filter(|&slot| slot != 0) {
                batch.serial |= u32::from(core::mem::replace(&mut claims[slot as usize], number) == number);
            }
        }
        self.batch_count = count.div_ceil(BATCH);
    }
}

impl Solver<'_> {
    #[inline(never)]
    pub(super) fn prepare_joints(&mut self, state: &State<'_>, active: &ActiveSet<'_>) {
        (self.joints.member_count, self.joints.constraint_count, self.joints.batch_count) = (0, 0, 0);
        self.joints.direct.clear();
        self.joints.first_direct = self.joints.constraints.len();
        if state.joints.len() == 0 {
            return;
        }
        self.joints.poses[0].rotation = Unit::X;
        for slot in active.slots() {
            let body = active.body_in(slot);
            let (motion, spin_exponent) = (&state.motions[body], state.bodies[body].mass_data.spin_exponent);
            let (angle, rotation) = (motion.angle, motion.rotation);
            let mut pose = Pose { angle, rotation, start: angle, spin_exponent, ..Pose::zeroed() };
            for joint in state.joints_of(body) {
                self.joints.wanted.set(joint, true);
                pose.wanted = (!active.is_reused(slot)).into();
            }
            self.joints.poses[slot as usize] = pose;
        }
        self.joints.direct.select(state, active, &self.joints.poses, &self.links[..state.contacts.len()], &self.timing);
        let mut cursor = 0;
        while let Some(joint) = self.joints.wanted.take_next(&mut cursor) {
            self.activate_joint(state, active, joint);
        }
        let links = &mut self.links[..state.contacts.len()];
        self.joints.direct.add_contacts(state, active, links, &self.lanes, &mut self.batches);
        self.joints.fill_batches(self.slot_count);
        self.rebuild_joints();
    }

    #[inline(always)]
    fn activate_joint(&mut self, state: &State<'_>, active: &ActiveSet<'_>, joint: u32) {
        let bodies = state.joints[joint].bodies;
        let slots = both!(|side| active.slot_of(bodies[side]));
        let moved_slots =
            both!(|side| if state.bodies[bodies[side]].movable_mass() == Fx::ZERO { 0 } else { slots[side] });
        let mut member = Member { joint, slots, moved_slots, constraint: NONE, lane: NONE, ..Member::zeroed() };
        let is_reused = active.is_joint_reused(slots);
        let (joints, mut hinge) = (&mut self.joints, None);
        if !is_reused {
            let constraint = &mut joints.constraints[joints.constraint_count];
            hinge = constraint.prepare(state, &self.timing, joint, slots);
            member.reduced_mass = constraint.reduced_mass;
        }
        match hinge {
            _ if member.reduced_mass == Fx::ZERO => {}
            _ if joints.direct.solves(moved_slots) => {
                joints.first_direct -= 1;
                member.constraint = joints.first_direct as u32;
                joints.constraints[joints.first_direct] = joints.constraints[joints.constraint_count];
                let constraint = &mut joints.constraints[joints.first_direct];
                constraint.rebuild(&joints.poses);
                joints.direct.add(member.constraint, constraint, moved_slots, &self.timing);
            }
            Some(hinge) => (joints.hinges[joints.member_count], member.lane) = (hinge, 0),
            None => {
                member.constraint = joints.constraint_count as u32;
                joints.constraint_count += 1;
            }
        }
        joints.members[joints.member_count] = member;
        joints.member_count += 1;
    }

    fn rebuild_joints(&mut self) {
        let Joints { poses, constraints, constraint_count, batches, batch_count, .. } = &mut self.joints;
        dispatch(self.vector, HingeRebuild { batches: &mut batches[..*batch_count], poses, timing: &self.timing });
        constraints[..*constraint_count].iter_mut().for_each(|constraint| constraint.rebuild(poses));
    }

    /// Follows the bodies through a substep.
    #[inline(never)]
    pub(super) fn follow_joints(&mut self) {
        if self.joints.member_count == 0 {
            return;
        }
        let (timing, poses) = (&self.timing, &mut self.joints.poses[1..self.slot_count]);
        for (pose, integrator) in poses.iter_mut().zip(&self.integrators[1..]).filter(|(pose, _)| pose.wanted == 1) {
            pose.travel = Vec2::new(timing.distance(integrator.sums[0]), timing.distance(integrator.sums[1]));
            pose.angle = pose.start + Angle::from_turns(timing.turns(integrator.sums[2], pose.spin_exponent));
            pose.rotation = Unit::from_angle(pose.angle);
        }
        self.rebuild_joints();
        let Joints { poses, constraints, first_direct, .. } = &mut self.joints;
        constraints[*first_direct..].iter_mut().for_each(|constraint| constraint.rebuild(poses));
    }

    /// To be called just before the bodies move, once the contacts have been solved.
    #[inline]
    pub(super) fn correct_joints(&mut self) {
        self.run_direct(DirectPass::Correct);
    }

    #[inline(always)]
    fn run_direct(&mut self, pass: DirectPass) {
        let Joints { direct, constraints, .. } = &mut self.joints;
        if !direct.is_idle() {
            direct.run(pass, constraints, &mut self.batches, &mut self.speeds, &self.timing);
        }
    }

    #[inline(never)]
    pub(super) fn run_joints(&mut self, pass: JointPass) {
        let (joints, bodies) = (&mut self.joints, &mut *self.speeds);
        if joints.batch_count > 0 {
            dispatch(self.vector, HingePass { pass, batches: &mut joints.batches[..joints.batch_count], bodies });
        }
        for constraint in &mut joints.constraints[..joints.constraint_count] {
            match pass {
                JointPass::WarmStart => constraint.warm_start(bodies),
                JointPass::Solve(push) => constraint.solve(bodies, &self.timing, Some(push)),
                JointPass::Relax => {
                    constraint.solve(bodies, &self.timing, None);
                    constraint.add_to_totals();
                }
            }
        }
        match pass {
            JointPass::WarmStart => {}
            JointPass::Solve(_) => self.run_direct(DirectPass::Solve),
            JointPass::Relax => self.run_direct(DirectPass::Relax),
        }
    }

    /// How many joints took part in this step.
    pub(crate) fn joint_count(&self) -> usize {
        self.joints.member_count
    }

    pub(crate) fn joint_slots(&self, index: usize) -> [u32; 2] {
        self.joints.members[index].slots
    }

    /// Whether the joint has a motor that is set to move, and that has neither reached a limit nor run out of force.
    pub(crate) fn is_motor_running(&self, state: &State<'_>, index: usize) -> bool {
        let Member { joint, slots, .. } = self.joints.members[index];
        // A joint that has just broken is all zeros, and has no motor.
        let params = state.joints[joint].params();
        let Some([speed, _]) = params.motor.filter(|&[speed, _]| speed != Fx::ZERO) else { return false };
        let freedom = params.kind.freedom();
        if let Some([lower, upper]) = params.limits.filter(|_| freedom.driven == freedom.free) {
            let value = JointRef::new(state, joint).value();
            let is_at_limit = (if speed > Fx::ZERO { upper - value } else { value - lower }) <= AT_LIMIT;
            if is_at_limit {
                return false;
            }
        }
        let mut constraint = JointConstraint::zeroed();
        constraint.prepare(state, &self.timing, joint, slots);
        constraint.reduced_mass != Fx::ZERO && constraint.impulses[MOTOR].abs() < constraint.free.motor_impulse
    }

    /// The joint, and its new impulses unless it was not solved.
    #[inline]
    pub(crate) fn joint_outcome(&self, state: &State<'_>, index: usize) -> (u32, Option<JointImpulse>) {
        let Member { joint, constraint, lane, reduced_mass, .. } = self.joints.members[index];
        let (impulses, totals) = if constraint != NONE {
            let constraint = &self.joints.constraints[constraint as usize];
            (constraint.impulses, constraint.totals)
        } else if lane != NONE {
            let [last, [x, y]] = self.joints.batches[lane as usize / BATCH].outcome(lane as usize % BATCH);
            let mut impulses = state.joint_impulses[joint].impulses;
            impulses[..2].copy_from_slice(&last);
            (impulses, [x, y, 0])
        } else {
            return (joint, None);
        };
        let mean = |total: i64| Fx::raw(total * i64::from(self.timing.tick_rate)) * reduced_mass;
        (
            joint,
            Some(JointImpulse {
                force: Vec2::new(mean(totals[0]), mean(totals[1])),
                torque: mean(totals[2]),
                impulses,
            }),
        )
    }
}
