//! Makes the tree hold the nodes of a given state, with that state's variables.
//!
//! A node that a state lacks is taken out of the tree, not freed, since a rollback often brings it straight back.

use std::rc::Rc;

use godot::prelude::*;
use tickback::World;
use tickback::script::Map;

use super::turn::outside_the_rules;
use super::variables::first_change;
use super::{Actor, Stage};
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
        self.actor(tag).map(|actor| actor.node.clone())
    }

    pub(super) fn save(&self) -> Map<Rc<str>, Rc<Record>> {
        Map(self.cast.borrow().iter().map(|actor| (actor.path.clone(), actor.record.borrow().clone())).collect())
    }

    /// Readies the scene for a tick on this state.
    pub(super) fn load(&self, state: &State, world: &World) -> Fallible {
        if self.is_disturbed.take() {
            self.cast().iter().try_for_each(|actor| self.undo_meddling(actor))?;
        }
        self.recast(state)?;
        for (actor, (_, record)) in self.cast().iter().zip(&state.records.0) {
            self.give(actor, record)?;
            actor.body.iter().try_for_each(|body| body.follow(actor, world, self.rules.units))?;
        }
        Ok(())
    }

    /// Shows a state for drawing. That is usually the one which the last tick left.
    pub(super) fn show(&self, state: &State) -> Fallible {
        self.cast.borrow().iter().try_for_each(|actor| actor.check_present())?;
        self.recast(state)?;
        let stale = self
            .cast()
            .into_iter()
            .zip(&state.records.0)
            .filter(|(actor, (_, record))| !Rc::ptr_eq(&actor.record.borrow(), record));
        stale.into_iter().try_for_each(|(actor, (_, record))| self.give(&actor, record))
    }

    pub(super) fn give(&self, actor: &Actor, record: &Rc<Record>) -> Fallible {
        let old = actor.record.replace(record.clone());
        if old.properties != record.properties {
            actor.variables.write_properties(&record.properties, &self.converter);
            actor.restamp();
        }
        actor
            .variables
            .write_marked(&record.variables, &self.converter)
            .map_err(|fault| fault.at(self.name(&actor.path)))
    }

    /// What a script changes between ticks is changed on one machine only, so it must not reach the rules.
    fn undo_meddling(&self, actor: &Actor) -> Fallible {
        actor.check_present()?;
        let record = actor.record.borrow().clone();
        let warn = |name: &str| {
            let place = self.name(&actor.path);
            self.watchdog.warn(format!("{place}.{name} is state, and was changed outside a tick; that is undone"));
        };
        if actor.restamp() {
            first_change(&record.properties, &actor.variables.read_properties(&self.converter)?).map(warn);
            actor.variables.write_properties(&record.properties, &self.converter);
            actor.restamp();
        }
        if let Some(body) = actor.body.as_ref().filter(|body| body.assigned_position().is_some()) {
            warn("position");
            body.shown.set(None);
        }
        if self.watchdog.is_on()
            && let Ok(now) = actor.variables.read_marked(&self.converter)
        {
            first_change(&record.variables, &now).map(warn);
        }
        Ok(())
    }

    fn recast(&self, state: &State) -> Fallible {
        let wanted = &state.records.0;
        let is_same = |(actor, (path, record)): (&Rc<Actor>, &(Rc<str>, Rc<Record>))| {
            actor.path == *path && actor.origin() == record.origin.as_ref()
        };
        if self.cast.borrow().len() == wanted.len() && self.cast.borrow().iter().zip(wanted).all(is_same) {
            return Ok(());
        }
        self.dismiss_all();
        let mut cast = Vec::new();
        for (path, record) in wanted {
            let actor = match &record.origin {
                Some(origin) => self.instance(path, origin)?,
                None => self
                    .known
                    .borrow()
                    .get(path)
                    .cloned()
                    .ok_or_else(|| Fault(format!("the scene has no node {path}")))?,
            };
            actor.check_present()?;
            actor.is_live.set(true);
            actor.attach();
            cast.push(actor);
        }
        // A rule may loop over a node's children, so spawned ones must be in the order of their spawning.
        for actor in cast.iter().filter(|actor| actor.origin().is_some()) {
            actor.node.get_parent().inspect(|parent| Gd::clone(parent).move_child(&actor.node, -1));
        }
        self.cast.replace(cast);
        self.detach_strays();
        Ok(())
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

    /// The root of a spawned scene: the one that was made in the same way before, or else a new one.
    pub(super) fn instance(&self, path: &Rc<str>, origin: &Origin) -> Fallible<Rc<Actor>> {
        let known = self.known.borrow().get(path).cloned();
        match known {
            Some(actor) if actor.origin() == Some(origin) => return Ok(actor),
            Some(actor) if actor.origin().is_some() => self.forget(&actor),
            _ => {}
        }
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
        let mut actors = self.scan(&node).inspect_err(|_| node.queue_free())?.into_iter();
        let top = actors.next().ok_or_else(|| Fault(format!("{} frees itself when it is ready", origin.scene)))?;
        top.troupe.get_or_init(|| (origin.clone(), actors.map(|actor| Rc::downgrade(&actor)).collect()));
        Ok(top)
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
        let is_there = |actor: &&Rc<Actor>| {
            actor.check_present().is_ok() && actor.seat.as_ref().is_none_or(|seat| seat.parent.is_instance_valid())
        };
        let actors: Vec<_> = self.first_cast.borrow().iter().filter(is_there).cloned().collect();
        actors.iter().for_each(|actor| actor.attach());
        for actor in &actors {
            actor.body.iter().for_each(|body| body.put_back());
            // Its own first values always fit.
            let _ = self.reset(actor);
        }
    }

    /// Gives an actor the variables and properties that its scene has.
    pub(super) fn reset(&self, actor: &Actor) -> Fallible {
        let record = Rc::new(actor.variables.first_record());
        actor.variables.write_properties(&record.properties, &self.converter);
        self.give(actor, &record)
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
