//! Finds the actors in a scene.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use godot::classes::TileMapLayer;
use godot::prelude::*;

use super::actor::TreeSeat;
use super::body::{Body, Frame};
use super::joint::Joint;
use super::variables::{Variables, marked_names};
use super::{Actor, Definition, Physical, Stage};
use crate::state::ROOT;
use crate::units::Placement;
use tickback_hosting::{Fallible, Fault};

impl Stage {
    /// The actors at and below `top`, in the order of the tree. `top` is always the first.
    pub(super) fn scan(&self, top: &Gd<Node>) -> Fallible<Vec<Rc<Actor>>> {
        let parent = top.get_parent().filter(|_| *top != self.converter.root);
        let mut pending = vec![(top.clone(), parent.map(|parent| TreeSeat { parent, siblings: [].into(), index: 0 }))];
        let mut actors = Vec::new();
        while let Some((node, seat)) = pending.pop() {
            if node.is_queued_for_deletion() {
                continue;
            }
            let children: Vec<_> = node.get_children().iter_shared().collect();
            name_plainly(&children);
            let path: Rc<str> = self.path_of(&node).into();
            let actor =
                self.read_actor(&node, &path, seat, node == *top).map_err(|fault| fault.at(self.name(&path)))?;
            self.watchdog.watch(&node, &self.name(&path), actor.as_deref());
            if let Some(actor) = actor {
                self.known.borrow_mut().insert(path, actor.clone());
                actors.push(actor);
            }
            let siblings: Rc<[_]> = children.iter().map(Gd::instance_id).collect();
            let seat = |index| Some(TreeSeat { parent: node.clone(), siblings: siblings.clone(), index });
            pending.extend(children.into_iter().enumerate().rev().map(|(index, child)| (child, seat(index))));
        }
        // A variable may name any node of the scene, so they are read once all are known.
        for actor in &actors {
            actor.variables.take_first_values(&self.converter).map_err(|fault| fault.at(self.name(&actor.path)))?;
        }
        self.watchdog.lint();
        Ok(actors)
    }

    pub(super) fn path_of(&self, node: &Gd<Node>) -> String {
        self.converter.root.get_path_to(node).to_string()
    }

    /// The live actor that is this node.
    pub fn actor_of(&self, node: &Gd<Node>) -> Option<Rc<Actor>> {
        let root = &self.converter.root;
        let path = (node == root || root.is_ancestor_of(node)).then(|| self.path_of(node))?;
        self.known.borrow().get(&*path).filter(|actor| actor.is_live()).cloned()
    }

    fn read_actor(
        &self,
        node: &Gd<Node>,
        path: &Rc<str>,
        seat: Option<TreeSeat>,
        is_top: bool,
    ) -> Fallible<Option<Rc<Actor>>> {
        if &**path != ROOT && node.is_class("TickbackMatch") {
            return Err(Fault::new("a match cannot be inside another"));
        }
        let physical = node.clone().try_dynify::<dyn Physical>().ok();
        let definition = physical.as_ref().map(|physical| physical.dyn_bind().definition());
        let units = self.rules.units;
        let (mut body, mut joint) = (None, None);
        match (&physical, definition) {
            (Some(physical), Some(Definition::Joint(_))) => {
                joint = Some(Joint::new(physical.clone(), self.frame_of(node)))
            }
            (Some(physical), _) => body = Some(Body::new(physical.clone(), self.frame_of(node), units)?),
            _ => {
                if let Ok(map) = node.clone().try_cast::<TileMapLayer>() {
                    body = Body::of_tiles(map, self.frame_of(node), units)?;
                }
            }
        }
        let (marks, has_tick) = (marked_names(node)?, node.has_method("_tick"));
        if !(is_top
            || physical.is_some()
            || body.is_some()
            || has_tick
            || !marks.is_empty()
            || node.has_method("_start"))
        {
            return Ok(None);
        }
        let actor = Rc::new(Actor {
            path: path.clone(),
            node: node.clone(),
            stage: self.this.clone(),
            units,
            seat,
            has_tick,
            variables: Variables::new(node, marks, physical.as_ref(), body.as_ref())?,
            body,
            joint,
            origin: OnceCell::new(),
            absence: RefCell::default(),
            record: RefCell::default(),
            is_live: Cell::new(false),
        });
        if let Some(mut physical) = physical {
            physical.dyn_bind_mut().link().0 = Rc::downgrade(&actor);
        }
        Ok(Some(actor))
    }

    /// Where a node's parent is.
    pub(super) fn frame_of(&self, node: &Gd<Node>) -> Frame {
        let mut frame = Frame { anchor: None, offset: Placement::IDENTITY, chain: Vec::new() };
        let ancestors = std::iter::successors(node.get_parent(), |ancestor| ancestor.get_parent());
        let mut below = node.clone().try_cast::<Node2D>().ok();
        for ancestor in ancestors.take_while(|ancestor| *ancestor != self.converter.root) {
            let Ok(ancestor) = ancestor.try_cast::<Node2D>() else { break };
            if below.replace(ancestor.clone()).is_some_and(|below| below.is_set_as_top_level()) {
                break;
            }
            let actor = self.known.borrow().get(&*self.path_of(&ancestor.clone().upcast())).cloned();
            if actor.as_ref().is_some_and(|actor| actor.body.as_ref().is_some_and(|body| !body.is_carried())) {
                frame.anchor = actor;
                break;
            }
            frame.offset = Placement::of(&ancestor) * frame.offset;
            frame.chain.insert(0, ancestor);
        }
        frame
    }
}

/// Godot names a node that has no name of its own by a count for the whole process, such as `@Node2D@17`. State goes by path,
/// so it needs a name that every machine gives it.
fn name_plainly(siblings: &[Gd<Node>]) {
    let unnamed =
        siblings.iter().filter(|node| node.get_name().to_string().starts_with('@') && !node.is_queued_for_deletion());
    let mut counts = std::collections::BTreeMap::new();
    for node in unnamed {
        let class = node.get_class().to_string();
        let count = counts.entry(class.clone()).and_modify(|count| *count += 1).or_insert(1);
        node.clone().set_name(&format!("{class}-{count}"));
    }
}
