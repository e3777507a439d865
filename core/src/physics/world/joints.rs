//! Adding, reading, changing and removing joints.

use crate::physics::model::joint::{JointParams, JointRecord};
use crate::{BodyId, Error, Fx, Joint, JointId, JointRef, World};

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
        let joint = self.state.joint_index(id)?;
        self.unlink_joint(joint);
        Ok(())
    }

    pub(super) fn unlink_joint(&mut self, joint: u32) {
        self.state.remove_joint(joint).into_iter().for_each(|body| self.wake(body));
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
        self.retune(|params| params.limits = limits.map(Into::into))
    }

    /// See [`Joint::motor`].
    pub fn set_motor(&mut self, motor: Option<(Fx, Fx)>) -> Result<(), Error> {
        self.retune(|params| params.motor = motor.map(Into::into))
    }

    /// See [`Joint::spring`].
    pub fn set_spring(&mut self, spring: Option<(Fx, Fx)>) -> Result<(), Error> {
        self.retune(|params| params.spring = spring.map(Into::into))
    }

    /// See [`Joint::rest`].
    pub fn set_rest(&mut self, rest: Fx) -> Result<(), Error> {
        self.retune(|params| params.rest = rest)
    }

    /// See [`Joint::break_force`].
    pub fn set_break_force(&mut self, force: Option<Fx>) -> Result<(), Error> {
        self.retune(|params| params.break_force = force)
    }

    /// See [`Joint::break_torque`].
    pub fn set_break_torque(&mut self, torque: Option<Fx>) -> Result<(), Error> {
        self.retune(|params| params.break_torque = torque)
    }

    fn retune(&mut self, change: impl FnOnce(&mut JointParams)) -> Result<(), Error> {
        let old = self.world.state.joints[self.index];
        let mut params = old.params();
        change(&mut params);
        let record = JointRecord { next: old.next, ..JointRecord::new(old.bodies, old.frame, params)? };
        if record != old {
            self.world.state.joints[self.index] = record;
            if record.flags != old.flags {
                self.world.state.joint_impulses[self.index].impulses = Default::default();
            }
            old.bodies.into_iter().for_each(|body| self.world.wake(body));
        }
        Ok(())
    }
}
