//! Makes the tree hold the nodes of a given state.
//!
//! A node that a state lacks is taken out of the tree, not freed, since a rollback often brings it straight back.

use std::rc::Rc;

use godot::prelude::*;

use super::turn::outside_the_rules;
use super::{Actor, Stage};
use crate::direct;
use crate::state::{Origin, Record, State};
use crate::variant::load_resource;
use tickback_hosting::{Fallible, Fault};

impl Stage {
    /// A copy, so that a loop over it may call scripts.
    pub fn cast(&self) -> Vec<Rc<Actor>> {
        self.cast.borrow().clone()
    }

    /// The live actor that a body, a shape or a joint is tagged with.
    pub fn actor(&self, tag: u64) -> Option<Rc<Actor>> {
        let cast = self.cast.borrow();
        cast.binary_search_by_key(&tag, |actor| actor.id().into()).ok().map(|index| cast[index].clone())
    }

    pub fn node(&self, tag: u64) -> Option<Gd<Node>> {
        self.actor(tag).filter(|actor| direct::is_alive(&actor.node)).map(|actor| actor.node.clone())
    }

    /// Returns whether the tree had other nodes.
    pub(super) fn recast(&self, state: &State) -> Fallible<bool> {
        let wanted = &state.records.0;
        let is_same = |(actor, (path, record)): (&Rc<Actor>, &(Rc<str>, Rc<Record>))| {
            actor.path == *path && actor.origin() == record.origin.as_ref()
        };
        if self.cast.borrow().len() == wanted.len() && self.cast.borrow().iter().zip(wanted).all(is_same) {
            return Ok(false);
        }
        self.dismiss_all();
        let mut cast = Vec::new();
        for (path, record) in wanted {
            let actor = match &record.origin {
                Some(origin) => {
                    let known = self.known.borrow().get(path).filter(|actor| actor.origin() == Some(origin)).cloned();
                    known.map_or_else(|| self.instantiate(path, origin).map(|actors| actors[0].clone()), Ok)?
                }
                None => self
                    .known
                    .borrow()
                    .get(path)
                    .cloned()
                    .ok_or_else(|| Fault(format!("the scene has no node {path}")))?,
            };
            actor.check_present()?;
            actor.is_live.set(true);
            actor.attach()?;
            cast.push(actor);
        }
        // A rule may loop over a node's children, so spawned ones must be in the order of their spawning.
        for actor in cast.iter().filter(|actor| actor.origin().is_some()) {
            actor.node.get_parent().inspect(|parent| Gd::clone(parent).move_child(&actor.node, -1));
        }
        self.cast.replace(cast);
        self.detach_strays();
        Ok(true)
    }

    pub(super) fn dismiss_all(&self) {
        self.cast.take().iter().for_each(|actor| actor.is_live.set(false));
    }

    /// Parents come first, and take their children with them.
    pub(super) fn detach_strays(&self) {
        let strays: Vec<_> = self.known.borrow().values().filter(|actor| !actor.is_live()).cloned().collect();
        for actor in strays {
            if actor.node.is_instance_valid() && self.converter.root.is_ancestor_of(&actor.node) {
                outside_the_rules(|| actor.detach());
            }
        }
    }

    /// The actors of a new copy of a scene, root first. It takes the place of any that a wrong guess made.
    pub(super) fn instantiate(&self, path: &Rc<str>, origin: &Origin) -> Fallible<Vec<Rc<Actor>>> {
        let known = self.known.borrow().get(path).filter(|actor| actor.origin().is_some()).cloned();
        known.inspect(|actor| self.forget(actor));
        let (parent, name) = path.rsplit_once('/').unwrap_or((".", path));
        let mut parent = self.converter.node(parent).ok_or_else(|| Fault(format!("the scene has no node {parent}")))?;
        if parent.has_node(name) {
            return Err(Fault(format!("a spawned scene needs the name {path}, which another node has")));
        }
        let scene = load_resource(&origin.scene).and_then(|scene| scene.try_cast::<PackedScene>().ok());
        let node = outside_the_rules(|| {
            let mut node = scene?.instantiate()?;
            node.set_name(name);
            if let Ok(mut node) = node.clone().try_cast::<Node2D>() {
                let [x, y] = origin.position.map(|part| part.get() as f32);
                node.set_position(Vector2::new(x, y));
            }
            parent.add_child(&node);
            Some(node)
        });
        let mut node = node.ok_or_else(|| Fault(format!("{} cannot be instantiated", origin.scene)))?;
        let actors = self.scan(&node).inspect_err(|_| node.queue_free())?;
        let top = actors.first().ok_or_else(|| Fault(format!("{} frees itself when it is ready", origin.scene)))?;
        top.origin.get_or_init(|| origin.clone());
        Ok(actors)
    }

    /// Frees a spawned scene, with all that was spawned into it.
    fn forget(&self, top: &Actor) {
        let gone: Vec<_> = self
            .known
            .borrow_mut()
            .extract_if(top.path.clone()..format!("{}0", top.path).into(), |_, actor| actor.is_within(&top.path))
            .collect();
        for (_, actor) in gone.iter().filter(|(_, actor)| actor.node.is_instance_valid()) {
            if actor.path == top.path {
                outside_the_rules(|| actor.detach());
            }
            if actor.node.get_parent().is_none() {
                actor.node.clone().queue_free();
            }
        }
    }

    /// Frees the spawned scenes that the newest state lacks. A rollback can make them again.
    pub(super) fn free_leftovers(&self) {
        let is_left = |actor: &&Rc<Actor>| !actor.is_live() && actor.origin().is_some();
        let leftovers: Vec<_> = self.known.borrow().values().filter(is_left).cloned().collect();
        leftovers.iter().for_each(|actor| self.forget(actor));
    }

    /// Leaves the scene as it was before the match.
    pub fn strike(&self) {
        self.dismiss_all();
        self.free_leftovers();
        let mut actors = self.first_cast.borrow().clone();
        actors.retain(|actor| actor.check_present().and_then(|()| actor.attach()).is_ok());
        // Their own first values always fit.
        let _ = self.reset(&actors);
        actors.iter().flat_map(|actor| &actor.body).for_each(|body| body.put_back());
    }
}

/// The tree frees only what is in it.
impl Drop for Stage {
    fn drop(&mut self) {
        for actor in std::mem::take(self.known.get_mut()).into_values() {
            if actor.seat.is_some() && actor.node.is_instance_valid() && actor.node.get_parent().is_none() {
                actor.node.clone().free();
            }
        }
    }
}
