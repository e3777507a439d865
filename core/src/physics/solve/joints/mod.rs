//! The passes over all of a step's joints.
//!
//! | joints | solved by |
//! |---|---|
//! | those that carry a heavy load through light bodies, or crowd on a light one | `direct`, all at once |
//! | those that fit narrow numbers, as nearly all do | `batch`, in SIMD lanes and in order of colour |
//! | the rest: target joints, locked axes, far anchors, very weak motors and springs, and angles of bodies that hardly turn | `iterative`, one at a time in order of index |
//!
//! The first and the last take each joint's rows from `kinds`. Which solves a joint follows from its own island alone.

mod batch;
mod colouring;
mod constraint;
mod direct;
mod iterative;
mod jacobian;
mod kinds;
mod mounting;
mod target;

use bytemuck::{Pod, Zeroable};

use self::batch::{Converter, JointBatch, Rebuild};
use self::constraint::{JointConstraint, MOTOR, Pose};
use self::direct::{DirectPass, DirectSolver, grip_of};
use self::mounting::Mounting;
use super::Solver;
use super::timing::{Softness, Timing};
use crate::math::lanes::{BATCH, dispatch};
use crate::math::{Unit, both};
use crate::physics::collide::active::ActiveSet;
use crate::physics::model::body_record::Motion;
use crate::physics::model::joint::JointParams;
use crate::physics::model::joint_record::JointImpulse;
use crate::physics::model::state::State;
use crate::storage::{BitSet, Buf, NONE};
use crate::{Angle, Capacity, Error, Fx, JointKind, JointRef, Memory, Vec2, fx};

/// A motor that has no more room than this, in metres or radians, has reached its limit. It stops a rounding error short.
const AT_LIMIT: Fx = fx!(0.0001);

/// The class of a target joint that is to be solved. It counts as moving no body, so it takes no lane and is never direct.
const TARGET: u16 = u16::MAX;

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
    /// Its lane counted over all batches, or `NONE`.
    lane: u32,
    /// Below `colouring::CLASSES`, and the same for joints that need much the same work. Or else `TARGET`.
    class: u16,
    /// See `grip_of`.
    grip: u16,
}

pub(super) struct Joints<'s> {
    /// By slot. Kept up to date only for the bodies of `constraints`.
    poses: Buf<'s, Pose>,
    /// By slot: a bit for each colour that the body's joints have taken. Before that, scratch for `DirectSolver::select`.
    colours: Buf<'s, u32>,
    wanted: BitSet<'s>,
    /// In order of index.
    members: Buf<'s, Member>,
    member_count: usize,
    /// The first `constraint_count` are solved iteratively, and those from `first_direct` to the end directly.
    constraints: Buf<'s, JointConstraint>,
    constraint_count: usize,
    first_direct: usize,
    direct: DirectSolver<'s>,
    batches: Buf<'s, JointBatch>,
    batch_count: usize,
}

impl<'s> Joints<'s> {
    pub(super) fn new(memory: &mut Memory<'s>, capacity: Capacity) -> Result<Self, Error> {
        let joints = capacity.joints as usize;
        Ok(Self {
            poses: memory.take_growing(capacity.slots())?,
            colours: memory.take_growing(capacity.slots())?,
            wanted: BitSet::new(memory, capacity.joints)?,
            members: memory.take_growing(joints)?,
            member_count: 0,
            constraints: memory.take_growing(joints)?,
            constraint_count: 0,
            first_direct: 0,
            direct: DirectSolver::new(memory, capacity)?,
            batches: memory.take_growing(colouring::most_batches(joints))?,
            batch_count: 0,
        })
    }

    pub(super) fn grow(&mut self, joints: u32) {
        self.wanted.grow(joints);
        let joints = joints as usize;
        self.members.grow(joints);
        self.direct.grow_joints(joints);
        self.constraints.grow(joints);
        self.batches.grow(colouring::most_batches(joints));
    }

    pub(super) fn grow_slots(&mut self, slots: usize) {
        self.poses.grow(slots);
        self.colours.grow(slots);
        self.direct.grow_slots(slots);
    }

    fn has_constraints(&self) -> bool {
        self.constraint_count > 0 || self.first_direct < self.constraints.len()
    }

    /// Lists the joints that have an active body. Those that are to be solved get a `lane` of zero.
    #[inline(never)]
    fn find_members(&mut self, state: &State<'_>, active: &ActiveSet<'_>) {
        // Reading every joint is quicker than following links, unless most are asleep. Both give the same list.
        let (is_sparse, used) = (state.joints.used() as usize > 4 * active.slot_count(), state.joints.used());
        for slot in active.slots().take_while(|_| is_sparse) {
            state.joints_of(active.body_in(slot)).for_each(|joint| self.wanted.set(joint, true));
        }
        let (members, mut count, mut cursor, mut all) = (&mut *self.members, 0, 0, 0..used);
        while let Some(joint) = if is_sparse { self.wanted.take_next(&mut cursor) } else { all.next() } {
            let record = &state.joints[joint];
            let slots =
                if state.joints.is_alive(joint) { both!(|side| active.slot_of(record.bodies[side])) } else { [0; 2] };
            if slots == [0; 2] {
                continue;
            }
            let mut member = Member { joint, slots, constraint: NONE, lane: NONE, ..Member::zeroed() };
            if !record.is_structural() {
                if !record.is_solved() {
                    continue;
                }
                member.class = if active.is_joint_reused(slots) { 0 } else { TARGET };
            } else if !active.is_joint_reused(slots) {
                let is_moved = both!(|side| state.bodies[record.bodies[side]].movable_mass() != Fx::ZERO);
                member.moved_slots = both!(|side| if is_moved[side] { slots[side] } else { 0 });
                member.lane = if member.moved_slots == [0; 2] { NONE } else { 0 };
                let params = record.params();
                (member.class, member.grip) = (class_of(&params), grip_of(&params));
            }
            (members[count], count) = (member, count + 1);
        }
        self.member_count = count;
    }

    /// Gives a member that gets no lane its place among the constraints.
    #[inline(never)]
    fn add_constraint(&mut self, state: &State<'_>, timing: &Timing, index: usize, slot_count: usize) {
        if !self.has_constraints() {
            self.poses[..slot_count].iter_mut().for_each(|pose| pose.wanted = 0);
            self.poses[0].rotation = Unit::X;
        }
        let member = &mut self.members[index];
        for (slot, body) in member.slots.into_iter().zip(state.joints[member.joint].bodies).filter(|end| end.0 != 0) {
            let (Motion { angle, rotation, .. }, mass_data) = (state.motions[body], &state.bodies[body].mass_data);
            let spin_exponent = mass_data.spin_exponent;
            self.poses[slot as usize] =
                Pose { travel: Vec2::ZERO, rotation, angle, start: angle, spin_exponent, wanted: 1 };
        }
        let is_direct = self.direct.solves(member.moved_slots);
        self.first_direct -= usize::from(is_direct);
        let place = if is_direct { self.first_direct } else { self.constraint_count };
        self.constraint_count += usize::from(!is_direct);
        let constraint = &mut self.constraints[place];
        constraint.prepare(state, timing, member.joint, &Mounting::of(state, member.joint, member.slots));
        constraint.rebuild(&self.poses);
        (member.constraint, member.lane, member.reduced_mass) = (place as u32, NONE, constraint.reduced_mass);
        if is_direct {
            self.direct.add(member.constraint, constraint, member.moved_slots, timing);
        }
    }
}

#[inline(always)]
fn class_of(params: &JointParams) -> u16 {
    match params.kind {
        JointKind::Revolute if params.limits.is_none() && params.motor.is_none() && params.spring.is_none() => 0,
        JointKind::Revolute | JointKind::Weld => 1,
        JointKind::Prismatic | JointKind::Wheel => 2,
        JointKind::Distance | JointKind::Target | JointKind::Filter => 3,
    }
}

impl Solver<'_> {
    #[inline(never)]
    pub(super) fn prepare_joints(&mut self, state: &State<'_>, active: &ActiveSet<'_>) {
        let (joints, timing) = (&mut self.joints, &self.timing);
        (joints.member_count, joints.constraint_count, joints.batch_count) = (0, 0, 0);
        joints.direct.clear();
        joints.first_direct = joints.constraints.len();
        if state.joints.len() == 0 {
            return;
        }
        joints.find_members(state, active);
        let (count, links) = (joints.member_count, &mut self.links[..state.contacts.len()]);
        let scratch = &mut joints.colours[..self.slot_count];
        joints.direct.select(state, active, &joints.members[..count], links, timing, scratch);
        if !joints.direct.is_idle() {
            for index in 0..count {
                if joints.direct.solves(joints.members[index].moved_slots) {
                    joints.add_constraint(state, timing, index, self.slot_count);
                }
            }
            joints.direct.add_contacts(state, active, links, &self.lanes, &mut self.batches);
        }
        let (members, colours) = (&mut joints.members[..count], &mut joints.colours[..self.slot_count]);
        joints.batch_count = colouring::assign_lanes(members, colours, &mut joints.batches);
        let mut converter = Converter::new(state, timing);
        for index in 0..count {
            let member = &mut joints.members[index];
            if member.lane == NONE && member.class != TARGET {
                continue;
            }
            let (mounting, lane) = (Mounting::of(state, member.joint, member.slots), member.lane as usize);
            member.reduced_mass = mounting.reduced_mass;
            if mounting.reduced_mass == Fx::ZERO {
                member.lane = NONE;
            } else if member.class == TARGET
                || !converter.put(member.joint, &mounting, &mut joints.batches[lane / BATCH], lane % BATCH)
            {
                joints.add_constraint(state, timing, index, self.slot_count);
            }
        }
        self.rebuild_batches(false);
    }

    #[inline(never)]
    fn rebuild_batches(&mut self, has_moved: bool) {
        let batches = &mut self.joints.batches[..self.joints.batch_count];
        dispatch(self.vector, Rebuild { batches, moved: has_moved.then_some(&self.speeds), timing: &self.timing });
    }

    /// Follows the bodies through a substep.
    #[inline(never)]
    pub(super) fn follow_joints(&mut self) {
        if self.joints.batch_count > 0 {
            self.rebuild_batches(true);
        }
        if !self.joints.has_constraints() {
            return;
        }
        let (timing, poses) = (&self.timing, &mut self.joints.poses[1..self.slot_count]);
        for (pose, integrator) in poses.iter_mut().zip(&self.integrators[1..]).filter(|(pose, _)| pose.wanted == 1) {
            pose.travel = Vec2::new(timing.distance(integrator.sums[0]), timing.distance(integrator.sums[1]));
            pose.angle = pose.start + Angle::from_turns(timing.turns(integrator.sums[2], pose.spin_exponent));
            pose.rotation = Unit::from_angle(pose.angle);
        }
        let Joints { poses, constraints, constraint_count, first_direct, .. } = &mut self.joints;
        let (iterative, direct) = constraints.split_at_mut(*first_direct);
        iterative[..*constraint_count].iter_mut().chain(direct).for_each(|constraint| constraint.rebuild(poses));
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
        batch::run(self.vector, pass, &mut joints.batches[..joints.batch_count], bodies);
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
        let mounting = Mounting::of(state, joint, slots);
        if mounting.reduced_mass == Fx::ZERO {
            return false;
        }
        if let Some(is_running) = Converter::new(state, &self.timing).has_motor_to_spare(joint, &mounting) {
            return is_running;
        }
        let mut constraint = JointConstraint::zeroed();
        constraint.prepare(state, &self.timing, joint, &mounting);
        constraint.impulses[MOTOR].abs() < constraint.free.motor_impulse
    }

    /// The joint, and its new impulses unless it was not solved.
    #[inline(always)]
    pub(crate) fn joint_outcome(&self, index: usize) -> (u32, Option<JointImpulse>) {
        let Member { joint, constraint, lane, reduced_mass, .. } = self.joints.members[index];
        let (impulses, totals) = if constraint != NONE {
            let constraint = &self.joints.constraints[constraint as usize];
            (constraint.impulses, constraint.totals)
        } else if lane != NONE {
            self.joints.batches[lane as usize / BATCH].outcome(lane as usize % BATCH)
        } else {
            return (joint, None);
        };
        let mean = |total: i64| match total {
            0 => Fx::ZERO,
            _ => Fx::raw(total * i64::from(self.timing.tick_rate)) * reduced_mass,
        };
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
