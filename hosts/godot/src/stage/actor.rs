//! A node that has state.

use std::cell::{Cell, OnceCell, Ref, RefCell};
use std::rc::{Rc, Weak};

use godot::prelude::*;

use super::Stage;
use super::body::Body;
use super::joint::Joint;
use super::variables::Variables;
use super::wiring::{Connection, subtree};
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
    /// For the root of a spawned scene.
    pub(super) origin: OnceCell<Origin>,
    pub(super) absence: RefCell<Absence>,
    /// The state that its node now shows.
    pub(super) record: RefCell<Rc<Record>>,
    /// Whether it is in the state that the scene shows.
    pub(super) is_live: Cell<bool>,
}

/// What a node has lost while it is out of the tree.
#[derive(Default)]
pub(super) struct Absence {
    /// Godot forgets an owner that is no longer above a node, and `%Name` needs it.
    owners: Vec<(Gd<Node>, Gd<Node>)>,
    heard: Vec<Connection>,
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

    /// The record, held in a way that lets scripts run.
    pub fn snapshot(&self) -> Rc<Record> {
        self.record.borrow().clone()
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
        self.origin.get()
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
        if direct::is_alive(&self.node) && self.variables.is_whole() && self.body.as_ref().is_none_or(Body::is_whole) {
            return Ok(());
        }
        Err(Fault::new("it or one of its parts was freed, which cannot be rolled back; use Tickback.despawn in a tick")
            .at(&self.path))
    }

    /// Puts the node back in its parent, after those of its first siblings that came before it.
    pub(super) fn attach(&self) -> Fallible {
        let Some(TreeSeat { parent, siblings, index }) = &self.seat else { return Ok(()) };
        if self.node.get_parent().is_some() {
            return Ok(());
        } else if !direct::is_alive(parent) {
            return Err(Fault::new("its parent was freed, which cannot be rolled back").at(&self.path));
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
        let Absence { owners, heard } = self.absence.take();
        for (mut node, owner) in
            owners.into_iter().filter(|(node, owner)| direct::is_alive(node) && direct::is_alive(owner))
        {
            if owner.is_ancestor_of(&node) {
                node.set_owner(&owner);
            }
        }
        heard.iter().for_each(Connection::make);
        Ok(())
    }

    pub(super) fn detach(&self) {
        if let Some(mut parent) = self.node.get_parent() {
            let nodes = subtree(&self.node);
            let owners = nodes
                .iter()
                .filter_map(|node| Some((node.clone(), node.get_owner().filter(|owner| !nodes.contains(owner))?)));
            let owners = owners.collect();
            parent.remove_child(&self.node);
            let heard = Connection::heard_by(&nodes);
            heard.iter().for_each(Connection::unmake);
            self.absence.replace(Absence { owners, heard });
        }
    }
}
