//! The intrusive lists of each body's shapes and joints.

use bytemuck::Zeroable;

use super::body_record::DISABLED;
use super::joint_record::JointRecord;
use super::shape_record::Links;
use super::state::State;
use crate::JointKind;
use crate::storage::NONE;

impl State<'_> {
    /// A walk over a live body's shapes, in the order they were added, that does not hold a borrow.
    #[inline]
    pub(crate) fn walk_shapes(&self, body: u32) -> ShapeWalk {
        ShapeWalk { next: self.bodies[body].first_shape, last: self.bodies[body].last_shape }
    }

    #[inline]
    pub(crate) fn shapes_of(&self, body: u32) -> impl Iterator<Item = u32> + Clone {
        let mut walk = self.walk_shapes(body);
        core::iter::from_fn(move || walk.next(self))
    }

    /// Adds a shape to the end of its body's list.
    pub(crate) fn link_shape(&mut self, body: u32, shape: u32) {
        let record = &mut self.bodies[body];
        let previous = core::mem::replace(&mut record.last_shape, shape);
        if previous == NONE {
            record.first_shape = shape;
        } else {
            self.shapes[previous].links.next = shape;
        }
        self.shapes[shape].links = Links { body, previous, next: NONE };
    }

    pub(crate) fn unlink_shape(&mut self, shape: u32) {
        let Links { body, previous, next } = self.shapes[shape].links;
        let record = &mut self.bodies[body];
        *(if previous == NONE { &mut record.first_shape } else { &mut self.shapes[previous].links.next }) = next;
        *(if next == NONE { &mut record.last_shape } else { &mut self.shapes[next].links.previous }) = previous;
    }

    #[inline]
    pub(crate) fn joints_of(&self, body: u32) -> impl Iterator<Item = u32> {
        let some = |joint: u32| (joint != NONE).then_some(joint);
        let next = move |&joint: &u32| some(self.joints[joint].next[self.joints[joint].side(body)]);
        core::iter::successors(some(self.bodies[body].first_joint), next)
    }

    /// The [structural](JointRecord::is_structural) ones among them.
    #[inline]
    pub(crate) fn structural_joints_of(&self, body: u32) -> impl Iterator<Item = u32> {
        self.joints_of(body).filter(|&joint| self.joints[joint].is_structural())
    }

    #[inline(always)]
    pub(crate) fn has_structural_joint(&self, body: u32) -> bool {
        let first = self.bodies[body].first_joint;
        first != NONE && (self.joints[first].is_structural() || self.structural_joints_of(body).next().is_some())
    }

    /// A joint between the bodies that `is_wanted`. It is on both their lists, so the shorter one will do.
    #[inline(always)]
    fn joint_between(&self, body: u32, other: u32, is_wanted: impl Fn(&JointRecord) -> bool) -> Option<u32> {
        let mut joints = [body, other].map(|end| self.bodies[end].first_joint);
        while !joints.contains(&NONE) {
            let record = &self.joints[joints[0]];
            if (record.other(body) == other) & is_wanted(record) {
                return Some(joints[0]);
            }
            let beside = &self.joints[joints[1]];
            let second = joints[1];
            joints = [record.next[record.side(body)], beside.next[beside.side(other)]];
            if (beside.other(other) == body) & is_wanted(beside) {
                return Some(second);
            }
        }
        None
    }

    /// Whether a joint forbids the bodies to collide.
    #[inline]
    pub(crate) fn joint_disables_collision(&self, body: u32, other: u32) -> bool {
        self.joint_between(body, other, |joint| !joint.collides()).is_some()
    }

    /// The joint that `World::set_collision` added.
    #[inline]
    pub(crate) fn filter_joint(&self, body: u32, other: u32) -> Option<u32> {
        self.joint_between(body, other, |joint| joint.is(JointKind::Filter))
    }

    pub(super) fn has_disabled_end(&self, joint: &JointRecord) -> bool {
        joint.bodies.iter().any(|&body| self.bodies[body].has(DISABLED))
    }

    /// Suspends or resumes a body's joints, once it has been disabled or enabled.
    pub(crate) fn follow_enabling(&mut self, body: u32) {
        let mut joint = self.bodies[body].first_joint;
        while joint != NONE {
            let record = self.joints[joint];
            self.joints[joint] = record.with_suspension(self.has_disabled_end(&record));
            self.joint_impulses[joint] = Zeroable::zeroed();
            joint = record.next[record.side(body)];
        }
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
        let record @ JointRecord { bodies, .. } = self.joints[joint];
        self.joints[joint] = record.with_suspension(self.has_disabled_end(&record));
        self.joints[joint].next = bodies.map(|body| core::mem::replace(self.link_to(body, joint), joint));
    }

    /// Removes a joint from its pool and its lists. Returns its bodies, which the caller must wake.
    pub(crate) fn remove_joint(&mut self, joint: u32) -> [u32; 2] {
        let JointRecord { bodies, next, .. } = self.joints[joint];
        for (body, next) in bodies.into_iter().zip(next) {
            *self.link_to(body, joint) = next;
        }
        self.joints.remove(joint);
        self.joint_impulses[joint] = Zeroable::zeroed();
        bodies
    }
}

#[derive(Clone)]
pub(crate) struct ShapeWalk {
    next: u32,
    /// Knowing it spares reading the record of a body's only shape.
    last: u32,
}

impl ShapeWalk {
    #[inline]
    pub(crate) fn next(&mut self, state: &State<'_>) -> Option<u32> {
        (self.next != NONE).then(|| {
            let next = if self.next == self.last { NONE } else { state.shapes[self.next].links.next };
            core::mem::replace(&mut self.next, next)
        })
    }
}
