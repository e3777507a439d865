//! Adding, reading, changing and removing joints.

use bytemuck::Zeroable;

use crate::physics::model::joint::JointParams;
use crate::physics::model::joint_record::{JointFrame, JointRecord};
use crate::physics::model::limits::check_position;
use crate::{BodyId, Error, Fx, Joint, JointId, JointRef, Vec2, World};

impl<'s> World<'s> {
    /// Joins two bodies. To pin a body to the world, join it to a static one. Removing either body removes the joint.
    pub fn add_joint(&mut self, a: BodyId, b: BodyId, joint: Joint) -> Result<JointId, Error> {
        let state = &mut self.state;
        let bodies = [state.body_index(a)?, state.body_index(b)?];
        let record = joint.to_record(bodies, bodies.map(|body| (&state.bodies[body], &state.motions[body])))?;
        self.insert_joint(record)
    }

    fn insert_joint(&mut self, record: JointRecord) -> Result<JointId, Error> {
        let index = self.state.joints.insert(record)?;
        self.state.link_joint(index);
        self.follow_pools();
        record.bodies.into_iter().for_each(|body| self.wake(body));
        Ok(self.state.joint_id(index))
    }

    /// Switches collision between two bodies off, as for a thrown item and its thrower, or back on. Their sensors still
    /// see each other.
    ///
    /// While it is off, the pair has a joint of the kind [`Filter`](crate::JointKind::Filter), which counts toward the
    /// capacity and goes when either body does. Switching it on does not override layers, groups or other joints.
    pub fn set_collision(&mut self, a: BodyId, b: BodyId, collide: bool) -> Result<(), Error> {
        let bodies = [self.state.body_index(a)?, self.state.body_index(b)?];
        if a == b {
            return Err(Error::Invalid(
                "collision is switched for two different bodies; a body never collides with itself",
            ));
        }
        match (self.state.filter_joint(bodies[0], bodies[1]), collide) {
            (Some(joint), true) => self.unlink_joint(joint),
            (None, false) => drop(self.insert_joint(JointRecord::new(bodies, JointFrame::zeroed(), Joint::FILTER)?)?),
            _ => {}
        }
        Ok(())
    }

    /// Whether [`set_collision`](Self::set_collision) has switched it off for the two bodies.
    pub fn is_collision_off(&self, a: BodyId, b: BodyId) -> Result<bool, Error> {
        Ok(self.state.filter_joint(self.state.body_index(a)?, self.state.body_index(b)?).is_some())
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
    fn params(&self) -> JointParams {
        self.world.state.joints[self.index].params()
    }

    /// Moves the target of a [`Joint::target`] to a point of the world. From there it moves with the first body.
    pub fn set_target(&mut self, target: Vec2) -> Result<(), Error> {
        self.params().check_is_target()?;
        check_position(target)?;
        let (state, mut record) = (&self.world.state, self.world.state.joints[self.index]);
        let (motion, mass_data) = (&state.motions[record.bodies[0]], &state.bodies[record.bodies[0]].mass_data);
        record.frame.anchors[0] = motion.rotation.inverse().rotate(target - motion.origin(mass_data));
        self.replace(record);
        Ok(())
    }

    /// The largest force and torque of a [`Joint::target`] or a [`Joint::friction`].
    pub fn set_strength(&mut self, max_force: Fx, max_torque: Fx) -> Result<(), Error> {
        let mut changed = self.params();
        changed.set_strength(max_force, max_torque)?;
        self.retune(|params| *params = changed)
    }

    /// See [`Joint::limits`].
    pub fn set_limits(&mut self, limits: Option<(Fx, Fx)>) -> Result<(), Error> {
        self.params().check_takes_limits(true)?;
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
        self.replace(record.with_suspension(old.is_suspended()));
        Ok(())
    }

    fn replace(&mut self, record: JointRecord) {
        let old = self.world.state.joints[self.index];
        if record != old {
            self.world.state.joints[self.index] = record;
            if record.flags != old.flags {
                self.world.state.joint_impulses[self.index].impulses = Default::default();
            }
            old.bodies.into_iter().for_each(|body| self.world.wake(body));
        }
    }
}
