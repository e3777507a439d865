//! A node that has state.

use std::cell::{Cell, OnceCell, Ref, RefCell};
use std::rc::{Rc, Weak};

use godot::prelude::*;

use super::Stage;
use super::body::Body;
use super::joint::Joint;
use super::variables::Variables;
use crate::direct;
use crate::state::{Origin, Record};
use crate::units::Units;
use tickback_hosting::{Fallible, Fault};

/// A body, an area, a joint, a tile map, a node with rules, or the root of a spawned scene.
pub struct Actor {
    /// From the match.
    pub path: Rc<str>,
    pub node: Gd<Node>,
    pub stage: Weak<Stage>,
    pub units: Units,
    /// Where to put it back. The match itself has none.
    pub(super) seat: Option<TreeSeat>,
    pub(super) has_tick: bool,
    pub(super) variables: Variables,
    pub body: Option<Body>,
    pub(super) joint: Option<Joint>,
    /// For the root of a spawned scene: how it was made, and the actors below it, which may hold it as their anchor.
    pub(super) troupe: OnceCell<(Origin, Vec<Weak<Actor>>)>,
    /// The state that its node now shows.
    pub(super) record: RefCell<Rc<Record>>,
    /// Whether it is in the state that the scene shows.
    pub(super) is_live: Cell<bool>,
}

pub(super) struct TreeSeat {
    pub parent: Gd<Node>,
    /// The parent's first children, and its index among them.
    pub siblings: Rc<[InstanceId]>,
    pub index: usize,
}

impl Actor {
    pub fn record(&self) -> Ref<'_, Record> {
        Ref::map(self.record.borrow(), |record| &**record)
    }

    /// Copies the record first, if a saved frame shares it.
    pub fn change<R>(&self, change: impl FnOnce(&mut Record) -> R) -> R {
        change(Rc::make_mut(&mut self.record.borrow_mut()))
    }

    pub fn id(&self) -> u32 {
        self.record().id
    }

    pub fn is_live(&self) -> bool {
        self.is_live.get()
    }

    pub(super) fn origin(&self) -> Option<&Origin> {
        self.troupe.get().map(|(origin, _)| origin)
    }

    /// Whether it is the node at `path`, or lies below that.
    pub(super) fn is_within(&self, path: &str) -> bool {
        self.path.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    /// Whether a physical property may have changed since the last call.
    pub(super) fn restamp(&self) -> bool {
        self.body.as_ref().is_some_and(Body::restamp) || self.joint.as_ref().is_some_and(Joint::restamp)
    }

    pub(super) fn check_present(&self) -> Fallible {
        if direct::is_alive(&self.node) && self.body.as_ref().is_none_or(Body::is_whole) {
            return Ok(());
        }
        Err(Fault::new(
            "it or one of its shapes was freed, which cannot be rolled back; use Tickback.despawn in a tick",
        )
        .at(&self.path))
    }

    /// Puts the node back in its parent, after those of its first siblings that came before it.
    pub(super) fn attach(&self) {
        let Some(TreeSeat { parent, siblings, index }) = &self.seat else { return };
        if self.node.get_parent().is_some() {
            return;
        }
        let is_there =
            |id: &&InstanceId| Gd::<Node>::try_from_instance_id(**id).is_ok_and(|node| node.get_parent().is_some());
        let place = siblings[..*index].iter().filter(is_there).count() as i32;
        let mut parent = parent.clone();
        parent.add_child(&self.node);
        if self.origin().is_none() {
            let last = parent.get_child_count() - 1;
            parent.move_child(&self.node, place.min(last));
        }
    }

    pub(super) fn detach(&self) {
        if let Some(mut parent) = self.node.get_parent() {
            parent.remove_child(&self.node);
        }
    }
}
