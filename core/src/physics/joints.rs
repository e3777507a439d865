//! Adding, reading, changing and removing joints.

use core::fmt;

use bytemuck::Zeroable;

use super::joint::{JointRecord, Tuning};
use super::state::State;
use super::{BodyId, Event, EventKind, Joint, JointId, JointKind, Party, ShapeId, World};
use crate::storage::NONE;
use crate::{Error, Fx, Vec2};

impl State<'_> {
    pub(crate) fn joint_id(&self, index: u32) -> JointId {
        JointId { index, generation: self.joints.generation(index) }
    }

    fn joint_index(&self, id: JointId) -> Result<u32, Error> {
        self.joints.resolve("joint", id.index, id.generation)
    }

    #[inline]
    pub(crate) fn joints_of(&self, body: u32) -> impl Iterator<Item = u32> {
        let some = |joint: u32| (joint != NONE).then_some(joint);
        let next = move |&joint: &u32| some(self.joints[joint].next[self.joints[joint].side(body)]);
        core::iter::successors(some(self.bodies[body].first_joint), next)
    }

    /// Whether a joint forbids the bodies to collide. Its cost follows the first body's joints.
    #[inline]
    pub(crate) fn keeps_apart(&self, body: u32, other: u32) -> bool {
        self.joints_of(body).any(|joint| self.joints[joint].other(body) == other && !self.joints[joint].collides())
    }

    /// The link in a body's list at which `joint` is, or belongs. The lists are sorted, so they have no history.
    fn link_to(&mut self, body: u32, joint: u32) -> &mut u32 {
        match self.joints_of(body).take_while(|&earlier| earlier > joint).last() {
            Some(earlier) => {
                let record = &mut self.joints[earlier];
                &mut record.next[record.side(body)]
            }
            None => &mut self.bodies[body].first_joint,
        }
    }

    pub(crate) fn link_joint(&mut self, joint: u32) {
        let bodies = self.joints[joint].bodies;
        self.joints[joint].next = bodies.map(|body| core::mem::replace(self.link_to(body, joint), joint));
    }
}

impl<'s> World<'s> {
    /// Joins two bodies. To pin a body to the world, join it to a static one. Removing either body removes the joint.
    pub fn add_joint(&mut self, a: BodyId, b: BodyId, joint: Joint) -> Result<JointId, Error> {
        let state = &mut self.state;
        let bodies = [state.body_index(a)?, state.body_index(b)?];
        let record = joint.to_record(bodies, bodies.map(|body| (&state.bodies[body], &state.motions[body])))?;
        let index = state.joints.insert(record)?;
        state.link_joint(index);
        self.follow_pools();
        bodies.into_iter().for_each(|body| self.wake(body));
        Ok(self.state.joint_id(index))
    }

    /// Removes a joint, without an event.
    pub fn remove_joint(&mut self, id: JointId) -> Result<(), Error> {
        self.unlink_joint(self.state.joint_index(id)?);
        Ok(())
    }

    pub(super) fn unlink_joint(&mut self, joint: u32) {
        let JointRecord { bodies, next, .. } = self.state.joints[joint];
        for (body, next) in bodies.into_iter().zip(next) {
            *self.state.link_to(body, joint) = next;
            self.wake(body);
        }
        self.state.joints.remove(joint);
        self.state.strains[joint] = Zeroable::zeroed();
    }

    /// Reads a joint.
    pub fn joint(&self, id: JointId) -> Result<JointRef<'_>, Error> {
        Ok(JointRef::new(&self.state, self.state.joint_index(id)?))
    }

    /// Changes a joint.
    pub fn joint_mut(&mut self, id: JointId) -> Result<JointMut<'_, 's>, Error> {
        Ok(JointMut { index: self.state.joint_index(id)?, world: self })
    }

    /// Every joint, in order of index.
    pub fn joints(&self) -> impl Iterator<Item = JointRef<'_>> {
        self.state.joints.indices().map(|index| JointRef::new(&self.state, index))
    }

    /// Keeps each solved joint's strain, and breaks those that bore too much.
    pub(super) fn settle_joints(&mut self) {
        for index in 0..self.solver.joint_count() {
            let (joint, mut strain) = self.solver.joint_outcome(&self.state, index);
            if let Some(reuse) = &mut self.reuse {
                strain = reuse.strain(joint, self.solver.is_joint_reused(self.solver.joint_slots(index)), strain);
            }
            let Some(strain) = strain else { continue };
            self.state.strains[joint] = strain;
            if !self.state.joints[joint].can_break() {
                continue;
            }
            let (state, Tuning { break_force, break_torque, tag, .. }) =
                (&self.state, self.state.joints[joint].tuning());
            if break_force.is_some_and(|most| strain.force.length() > most)
                || break_torque.is_some_and(|most| strain.torque.abs() > most)
            {
                let [a, b] = state.joints[joint].bodies.map(|body| Party {
                    body: state.body_id(body),
                    shape: ShapeId::default(),
                    body_tag: state.bodies[body].tag,
                    shape_tag: 0,
                });
                let kind = EventKind::Break { joint: state.joint_id(joint), tag };
                let event = Event { point: JointRef::new(state, joint).anchors().1, ..Event::bare(kind, a, b) };
                self.state.raise(event);
                self.unlink_joint(joint);
            }
        }
    }
}

/// A joint in a world.
#[derive(Clone, Copy)]
pub struct JointRef<'w> {
    state: &'w State<'w>,
    index: u32,
}

impl<'w> JointRef<'w> {
    pub(super) fn new(state: &'w State<'w>, index: u32) -> Self {
        Self { state, index }
    }

    fn record(self) -> &'w JointRecord {
        &self.state.joints[self.index]
    }

    /// Its id.
    pub fn id(self) -> JointId {
        self.state.joint_id(self.index)
    }

    /// What it holds.
    pub fn kind(self) -> JointKind {
        self.record().tuning().kind
    }

    /// See [`Joint::tag`].
    pub fn tag(self) -> u64 {
        self.record().tag
    }

    /// Its two bodies.
    pub fn bodies(self) -> (BodyId, BodyId) {
        self.record().bodies.map(|body| self.state.body_id(body)).into()
    }

    /// Where its anchor on each body is in the world.
    pub fn anchors(self) -> (Vec2, Vec2) {
        let JointRecord { bodies, frame, .. } = self.record();
        [0, 1]
            .map(|i| self.state.motions[bodies[i]].locate(frame.anchors[i], &self.state.bodies[bodies[i]].bulk))
            .into()
    }

    /// The angle, travel or length that its limits and spring act on. See [`JointKind`].
    pub fn value(self) -> Fx {
        let (frame, [a, b]) = (self.record().frame, self.record().bodies.map(|body| self.state.motions[body].angle));
        let (on_a, on_b) = self.anchors();
        match self.kind() {
            JointKind::Revolute | JointKind::Weld => (b - a - frame.angle).to_radians(),
            JointKind::Prismatic | JointKind::Wheel => (on_b - on_a).dot((a + frame.axis).direction()),
            JointKind::Distance => on_a.distance(on_b),
        }
    }

    /// The force that it put on the second body, averaged over the last step in which it was awake.
    pub fn force(self) -> Vec2 {
        self.state.strains[self.index].force
    }

    /// As [`force`](Self::force), for the torque about the anchor.
    pub fn torque(self) -> Fx {
        self.state.strains[self.index].torque
    }

    /// See [`Joint::limits`].
    pub fn limits(self) -> Option<(Fx, Fx)> {
        self.record().tuning().limits.map(Into::into)
    }

    /// See [`Joint::motor`].
    pub fn motor(self) -> Option<(Fx, Fx)> {
        self.record().tuning().motor.map(Into::into)
    }

    /// See [`Joint::spring`].
    pub fn spring(self) -> Option<(Fx, Fx)> {
        self.record().tuning().spring.map(Into::into)
    }

    /// See [`Joint::rest`].
    pub fn rest(self) -> Fx {
        self.record().rest
    }
}

impl fmt::Debug for JointRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("JointRef").field(&self.id()).field(&self.record().tuning()).finish()
    }
}

/// A joint in a world, to be changed. Any real change wakes its bodies, and `None` switches a part off.
#[derive(Debug)]
pub struct JointMut<'w, 's> {
    world: &'w mut World<'s>,
    index: u32,
}

impl JointMut<'_, '_> {
    /// See [`Joint::limits`].
    pub fn set_limits(&mut self, limits: Option<(Fx, Fx)>) -> Result<(), Error> {
        self.retune(|tuning| tuning.limits = limits.map(Into::into))
    }

    /// See [`Joint::motor`].
    pub fn set_motor(&mut self, motor: Option<(Fx, Fx)>) -> Result<(), Error> {
        self.retune(|tuning| tuning.motor = motor.map(Into::into))
    }

    /// See [`Joint::spring`].
    pub fn set_spring(&mut self, spring: Option<(Fx, Fx)>) -> Result<(), Error> {
        self.retune(|tuning| tuning.spring = spring.map(Into::into))
    }

    /// See [`Joint::rest`].
    pub fn set_rest(&mut self, rest: Fx) -> Result<(), Error> {
        self.retune(|tuning| tuning.rest = rest)
    }

    /// See [`Joint::break_force`].
    pub fn set_break_force(&mut self, force: Option<Fx>) -> Result<(), Error> {
        self.retune(|tuning| tuning.break_force = force)
    }

    /// See [`Joint::break_torque`].
    pub fn set_break_torque(&mut self, torque: Option<Fx>) -> Result<(), Error> {
        self.retune(|tuning| tuning.break_torque = torque)
    }

    fn retune(&mut self, change: impl FnOnce(&mut Tuning)) -> Result<(), Error> {
        let old = self.world.state.joints[self.index];
        let mut tuning = old.tuning();
        change(&mut tuning);
        let record = JointRecord { next: old.next, ..JointRecord::new(old.bodies, old.frame, tuning)? };
        if record != old {
            self.world.state.joints[self.index] = record;
            if record.flags != old.flags {
                self.world.state.strains[self.index].impulses = Default::default();
            }
            old.bodies.into_iter().for_each(|body| self.world.wake(body));
        }
        Ok(())
    }
}
