//! Actors entering and leaving the match during a tick.

use std::rc::Rc;

use godot::prelude::*;

use super::wiring::{Connection, subtree};
use super::{Actor, Turn};
use crate::state::{Origin, ROOT};
use tickback_hosting::{Fallible, Fault};

/// The most nodes with state in a match. A rule that spawns without end is stopped here.
const MAX_ACTORS: usize = 100_000;
const MAX_SPAWN_DEPTH: u32 = 32;

impl Turn<'_, '_> {
    pub fn spawn(&self, scene: &Gd<PackedScene>, position: Vector2, parent: Option<Gd<Node>>) -> Fallible<Gd<Node>> {
        let (file, root) = (scene.get_path().to_string(), &self.stage.converter.root);
        let state = scene.get_state().filter(|_| file.starts_with("res://") && scene.can_instantiate());
        let state = state
            .ok_or_else(|| Fault::new("the scene must be a file of the project, so that a rollback can load it"))?;
        if self.stage.cast.borrow().len() >= MAX_ACTORS {
            return Err(Fault(format!("a match holds at most {MAX_ACTORS} nodes with state")));
        } else if !position.is_finite() {
            return Err(Fault::new("the position is not a number"));
        }
        let name = format!("{}_{}", state.get_node_name(0), self.next_id.get());
        let path: Rc<str> = match parent.filter(|parent| parent != root) {
            Some(parent) if root.is_ancestor_of(&parent) => format!("{}/{name}", self.stage.path_of(&parent)).into(),
            Some(parent) => return Err(Fault(format!("the parent {} is not under the match", parent.get_name()))),
            None => name.into(),
        };
        if self.spawn_depth.get() >= MAX_SPAWN_DEPTH {
            return Err(Fault(format!("scenes have spawned each other in _start, {MAX_SPAWN_DEPTH} deep")));
        }
        let origin = Origin { scene: file.into(), position: [position.x.into(), position.y.into()] };
        let actors = self.stage.instantiate(&path, &origin)?;
        for actor in &actors {
            actor.record.replace(Rc::new(actor.variables.first_record()));
        }
        self.spawn_depth.update(|depth| depth + 1);
        let entered = self.enter(&actors);
        self.spawn_depth.update(|depth| depth - 1);
        entered.map(|()| actors[0].node.clone())
    }

    /// Starts the match on the scene as it first was.
    pub(super) fn open(&self) -> Fallible {
        let (stage, actors) = (self.stage, self.stage.first_cast.borrow().clone());
        stage.dismiss_all();
        for actor in &actors {
            actor.check_present()?;
            actor.is_live.set(true);
            actor.attach()?;
        }
        stage.detach_strays();
        stage.reset(&actors)?;
        self.enter(&actors)
    }

    /// Adds the actors of one scene, root first, to the match.
    fn enter(&self, actors: &[Rc<Actor>]) -> Fallible {
        let stage = self.stage;
        let at = |actor: &Actor, fault: Fault| stage.explain(fault).at(stage.name(&actor.path));
        self.newcomers.borrow_mut().push((actors[0].clone(), Connection::around(&subtree(&actors[0].node))));
        for actor in actors {
            let id =
                self.next_id.replace(self.next_id.get().checked_add(1).ok_or_else(|| Fault::new("ids have run out"))?);
            actor.change(|record| (record.id, record.origin) = (id, actor.origin().cloned()));
            actor.is_live.set(true);
            actor.restamp();
            stage.cast.borrow_mut().push(actor.clone());
            actor
                .body
                .iter()
                .try_for_each(|body| body.create(actor, &mut self.world(), self.units()))
                .map_err(|fault| at(actor, fault))?;
        }
        for actor in actors {
            actor.joint.iter().try_for_each(|joint| joint.create(actor, self)).map_err(|fault| at(actor, fault))?;
        }
        let mut starters = actors.iter().filter(|actor| actor.node.has_method("_start"));
        starters.try_for_each(|actor| self.run(actor, |mut node| node.call("_start", &[])))
    }

    /// As with `queue_free`, the node stays until the present round of calls is over.
    pub fn despawn(&self, node: &Gd<Node>) -> Fallible {
        let actor = self.stage.actor_of(node).filter(|actor| &*actor.path != ROOT).ok_or_else(|| {
            Fault(format!(
                "{} is not a body, a joint, a spawned scene or a node with rules in this match",
                node.get_name()
            ))
        })?;
        self.doomed.borrow_mut().push(actor);
        Ok(())
    }

    pub fn is_doomed(&self, actor: &Actor) -> bool {
        self.doomed.borrow().iter().any(|doomed| actor.is_within(&doomed.path))
    }

    /// Removes what was despawned.
    pub(super) fn sweep(&self) -> Fallible {
        if self.doomed.borrow().is_empty() {
            return Ok(());
        }
        let gone: Vec<_> = self.stage.cast.borrow_mut().extract_if(.., |actor| self.is_doomed(actor)).collect();
        self.doomed.take();
        // Children first, since a carried area's shapes are on its parent's body.
        for actor in gone.iter().rev() {
            actor.is_live.set(false);
            let mut world = self.world();
            if let Some(joint) = actor.record().joint.filter(|&joint| world.joint(joint).is_ok()) {
                world.remove_joint(joint)?;
            }
            actor.body.iter().try_for_each(|body| body.destroy(actor, &mut world))?;
        }
        self.stage.detach_strays();
        Ok(())
    }
}
