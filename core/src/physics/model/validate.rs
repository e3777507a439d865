//! The invariants of a [`State`]. See `World::validate`.

use bytemuck::Zeroable;

use super::body_record::{DISABLED, Forces, Motion, REWINDABLE, character};
use super::contact::Contact;
use super::joint_record::JointImpulse;
use super::mass::MassData;
use super::state::State;
use crate::math::Unit;
use crate::storage::{NONE, Pool, Record};
use crate::{BodyKind, Fx, Party, Vec2};

impl State<'_> {
    pub(crate) fn validate(&self) {
        validate_pool(&self.bodies, "body");
        validate_pool(&self.shapes, "shape");
        validate_pool(&self.joints, "joint");
        validate_pool(&self.projectiles, "projectile");
        self.validate_bodies();
        self.validate_shape_lists();
        self.validate_joint_lists();
        self.validate_sleep();
        self.validate_edits();
        self.validate_pairs();
        self.history.validate(self.bodies.indices().filter(|&body| self.bodies[body].has(REWINDABLE)));
    }

    fn validate_bodies(&self) {
        for body in 0..self.bodies.used() {
            let (record, motion, forces) = (&self.bodies[body], &self.motions[body], self.forces[body]);
            if !self.bodies.is_alive(body) {
                assert_eq!((*motion, forces), (Motion::zeroed(), Forces::zeroed()), "dead body {body} is not zeroed");
                #[cfg(feature = "alloc")]
                assert!(!self.navigation.units[body].exists(), "dead body {body} is a unit");
                continue;
            }
            let rebuilt = MassData::of(record, self.shapes_of(body).map(|shape| self.shapes[shape]));
            assert_eq!(Ok(record.mass_data), rebuilt, "body {body}'s mass is not that of its shapes");
            assert_eq!(motion.rotation, Unit::from_angle(motion.angle), "body {body}'s rotation is not its angle's");
            assert!(motion.spin.abs() <= record.mass_data.spin_limit, "body {body} spins past its limit");
            assert!(character::is_valid(motion.character, record.kind()), "body {body}'s character flags are wrong");
            assert_eq!(record.along_free_axes(motion.velocity), motion.velocity, "body {body} moves on a locked axis");
            if record.kind() != BodyKind::Dynamic || record.has(DISABLED) {
                assert!(forces == Forces::zeroed() && !motion.is_asleep(), "body {body} has a force or sleeps");
            }
            if record.kind() == BodyKind::Static || motion.is_asleep() {
                assert_eq!((motion.velocity, motion.spin), (Vec2::ZERO, Fx::ZERO), "resting body {body} moves");
            }
        }
    }

    fn validate_shape_lists(&self) {
        let mut listed = 0;
        for body in self.bodies.indices() {
            let mut previous = NONE;
            for shape in self.shapes_of(body) {
                let links = self.shapes[shape].links;
                assert!(self.shapes.is_alive(shape), "body {body} lists dead shape {shape}");
                assert_eq!((links.body, links.previous), (body, previous), "shape {shape}'s links are wrong");
                (previous, listed) = (shape, listed + 1);
            }
            assert_eq!(self.bodies[body].last_shape, previous, "body {body}'s last shape is wrong");
            assert!(previous == NONE || self.shapes[previous].links.next == NONE, "body {body}'s shapes go on");
        }
        assert_eq!(listed, self.shapes.len(), "a shape is on no body's list");
    }

    fn validate_joint_lists(&self) {
        let mut listed = 0;
        for body in self.bodies.indices() {
            let mut previous = NONE;
            for joint in self.joints_of(body) {
                assert!(joint < previous, "body {body}'s joints are out of order");
                let is_own = self.joints.is_alive(joint) && self.joints[joint].bodies.contains(&body);
                assert!(is_own, "body {body} lists joint {joint}, which does not hold it");
                (previous, listed) = (joint, listed + 1);
            }
        }
        assert_eq!(listed, 2 * self.joints.len(), "a joint is missing from a body's list");
        for joint in 0..self.joints.used() {
            let impulse = self.joint_impulses[joint];
            let is_valid =
                if self.joints.is_alive(joint) { impulse.is_in_range() } else { impulse == JointImpulse::zeroed() };
            let record = &self.joints[joint];
            let is_suspended = self.joints.is_alive(joint) && self.has_disabled_end(record);
            assert_eq!(record.is_suspended(), is_suspended, "joint {joint} does not follow its bodies");
            assert!(is_valid, "joint {joint}'s impulses are out of range, or outlive it");
        }
    }

    /// A ring runs from its lowest body to its highest and back down, so each is walked once, from its lowest.
    fn validate_sleep(&self) {
        let next = |body: u32| self.motions[body].next_asleep.checked_sub(1);
        let (mut sleepers, mut in_rings) = (0, 0);
        for first in self.bodies.indices().filter(|&body| self.motions[body].is_asleep()) {
            sleepers += 1;
            let Some(mut body) = next(first).filter(|&highest| highest >= first) else { continue };
            in_rings += 1;
            while body != first {
                let lower = next(body).filter(|&lower| (first..body).contains(&lower));
                body = lower.unwrap_or_else(|| panic!("the ring of sleeper {first} is broken at body {body}"));
                in_rings += 1;
            }
        }
        assert_eq!([sleepers, in_rings], [self.header.sleepers; 2], "the sleepers are miscounted");
    }

    fn validate_edits(&self) {
        for (place, &edit) in self.edits.iter().enumerate() {
            let shape = Party::from(edit).shape.index;
            assert_eq!(self.edit_of[shape] as usize, place + 1, "shape {shape} does not point at its edit");
        }
        let edited = (0..self.shapes.used()).filter(|&shape| self.edit_of[shape] != 0).count();
        assert_eq!(edited, self.edits.len(), "a shape points at an edit that is not its own");
    }

    /// Contacts, overlaps, crossings and piercings. One may name a shape that has been removed since the last step.
    fn validate_pairs(&self) {
        let is_known = |shape: u32| self.shapes.is_alive(shape) || self.was_removed(shape);
        let is_asleep =
            |shape: u32| self.shapes.is_alive(shape) && self.motions[self.shapes[shape].links.body].is_asleep();
        for (list, sleeping) in [(&self.contacts, false), (&self.sleeping_contacts, true)] {
            assert!(list.is_sorted_by(|a, b| a.key() < b.key()), "the contacts are out of order");
            for contact @ &Contact { a, b, .. } in list.iter() {
                assert!(is_known(a) && is_known(b), "contact {a}-{b} names a missing shape");
                assert!(contact.is_in_range(), "contact {a}-{b} is out of range: {contact:?}");
                let is_pending = sleeping && self.header.wake_pending != 0;
                assert!(is_asleep(a) == sleeping || is_pending, "contact {a}-{b} is in the wrong list");
            }
        }
        let is_twice = |contact: &Contact| self.contacts.binary_search_by_key(&contact.key(), Contact::key).is_ok();
        assert!(!self.sleeping_contacts.iter().any(is_twice), "a contact is both awake and asleep");
        assert!(self.overlaps.is_sorted_by(|a, b| a < b), "the overlaps are out of order");
        assert!(self.overlaps.iter().all(|it| is_known(it.sensor) && is_known(it.visitor)), "an overlap is stale");
        assert!(self.crossings.is_sorted_by(|a, b| a.pair() < b.pair()), "the crossings are out of order");
        assert!(self.piercings.is_sorted_by(|a, b| a.key() < b.key()), "the piercings are out of order");
    }
}

/// Every slot is alive or on the free list, and a free one is zeroed so that it adds nothing to the checksum.
fn validate_pool<T: Record + PartialEq>(pool: &Pool<'_, T>, what: &str) {
    assert_eq!(pool.indices().count(), pool.len() as usize, "the live {what} slots are miscounted");
    let (dead, mut free) = (pool.used() - pool.len(), 0);
    for slot in pool.free_slots().take(dead as usize + 1) {
        assert!(!pool.is_alive(slot) && pool[slot] == T::zeroed(), "free {what} slot {slot} is in use");
        free += 1;
    }
    assert_eq!(free, dead, "the list of free {what} slots is cut short or loops");
}
