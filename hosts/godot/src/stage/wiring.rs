//! Signal connections under rollback.
//!
//! Rules often connect a scene that they have just spawned. Those connections are state, in the record of that scene's root,
//! since a rollback may make the scene again. And a node that is out of the tree must hear nothing.

use std::rc::Rc;

use godot::classes::object::ConnectFlags;
use godot::prelude::*;
use tickback::script::Value;
use tickback_hosting::{Fallible, Fault};

use super::{Actor, Stage};
use crate::lint::RULE_SIGNALS;
use crate::state::Wire;

#[derive(Clone, PartialEq)]
pub struct Connection {
    signal: Signal,
    callable: Callable,
    flags: i64,
}

/// A node and all below it.
pub fn subtree(top: &Gd<Node>) -> Vec<Gd<Node>> {
    std::iter::once(top.clone()).chain(top.find_children_ex("*").owned(false).done().iter_shared()).collect()
}

impl Connection {
    fn all(list: Array<VarDictionary>) -> Vec<Self> {
        let read = |entry: VarDictionary| Self {
            signal: entry.at("signal").to(),
            callable: entry.at("callable").to(),
            flags: entry.at("flags").to(),
        };
        list.iter_shared().map(read).collect()
    }

    /// What the scripts among these nodes hear from nodes elsewhere.
    pub fn heard_by(nodes: &[Gd<Node>]) -> Vec<Self> {
        let is_from_elsewhere = |connection: &Self| connection.source().is_some_and(|source| !nodes.contains(&source));
        let scripted = nodes.iter().filter(|node| node.get_script().is_some());
        scripted.flat_map(|node| Self::all(node.get_incoming_connections())).filter(is_from_elsewhere).collect()
    }

    /// All to the scripts among these nodes, and from those scripts' signals and Tickback's.
    pub fn around(nodes: &[Gd<Node>]) -> Vec<Self> {
        let mut found = Vec::new();
        for node in nodes {
            let mut signals: Vec<StringName> =
                RULE_SIGNALS.map(StringName::from).into_iter().filter(|signal| node.has_signal(signal)).collect();
            if let Some(script) = node.get_script() {
                signals.extend(
                    script
                        .get_script_signal_list()
                        .iter_shared()
                        .map(|signal| StringName::from(&signal.at("name").to_string())),
                );
                found.extend(Self::all(node.get_incoming_connections()));
            }
            found.extend(signals.iter().flat_map(|signal| Self::all(node.get_signal_connection_list(signal))));
        }
        found
    }

    /// Those of its signal and its method.
    pub fn names(&self) -> Option<(String, String)> {
        Some((self.signal.name().to_string(), self.callable.method_name()?.to_string()))
    }

    fn source(&self) -> Option<Gd<Node>> {
        self.signal.object()?.try_cast().ok()
    }

    fn is_made(&self) -> bool {
        self.signal.object().is_some() && self.signal.is_connected(&self.callable)
    }

    pub fn make(&self) {
        if self.signal.object().is_some() && self.callable.is_valid() && !self.is_made() {
            self.signal.to_variant().call("connect", &[self.callable.to_variant(), self.flags.to_variant()]);
        }
    }

    pub fn unmake(&self) {
        if self.is_made() {
            self.signal.disconnect(&self.callable);
        }
    }
}

impl Stage {
    /// The live root of the spawned scene that holds this node, or else the match.
    fn troupe_of(&self, node: &Gd<Node>) -> Option<Rc<Actor>> {
        let ancestors = std::iter::successors(Some(node.clone()), |node| node.get_parent());
        ancestors.filter_map(|node| self.actor_of(&node)).find(|actor| actor.origin().is_some() || actor.seat.is_none())
    }

    /// The connections that the rules have made around `top` since `before`. One between two scenes belongs to the newer.
    pub(super) fn read_wires(&self, top: &Actor, before: &[Connection]) -> Fallible<Vec<Wire>> {
        let mut wires = Vec::new();
        for connection in
            Connection::around(&subtree(&top.node)).into_iter().filter(|connection| !before.contains(connection))
        {
            let Connection { signal, callable, flags } = &connection;
            let ends = [connection.source(), callable.object().and_then(|target| target.try_cast().ok())];
            let troupes = ends.clone().map(|end| self.troupe_of(&end?));
            if troupes.iter().flatten().any(|troupe| troupe.id() > top.id()) || ends[0].is_none() {
                continue;
            }
            let method = callable
                .method_name()
                .filter(|method| ends[1].as_ref().is_some_and(|target| target.has_method(method)));
            let is_plain = *flags as u64 & (ConnectFlags::DEFERRED | ConnectFlags::ONE_SHOT).ord() == 0;
            let ([Some(source), Some(target)], [Some(_), Some(_)], Some(method), true) =
                (ends, troupes, method, is_plain)
            else {
                return Err(Fault(format!(
                    "a rule connected {} in a way that cannot be rolled back; connect it with no flags to a named method of a \
                     node in the match, or do it in _ready",
                    signal.name()
                )));
            };
            let callable = callable.to_variant();
            let wire = Wire {
                source: self.path_of(&source),
                signal: signal.name().to_string(),
                target: self.path_of(&target),
                method: method.to_string(),
                bound: self.converter.read(&callable.call("get_bound_arguments", &[]))?,
                unbound: callable.call("get_unbound_arguments_count", &[]).to(),
            };
            if !wires.contains(&wire) {
                wires.push(wire);
            }
        }
        Ok(wires)
    }

    /// It is `None` if either end has been despawned.
    pub(super) fn connection(&self, wire: &Wire) -> Option<Connection> {
        let (source, target) = (self.converter.node(&wire.source)?, self.converter.node(&wire.target)?);
        let mut callable = Callable::from_object_method(&target, &wire.method).to_variant();
        if matches!(&wire.bound, Value::List(arguments) if !arguments.is_empty()) {
            callable = callable.call("bindv", &[self.converter.write(&wire.bound)]);
        }
        if wire.unbound > 0 {
            callable = callable.call("unbind", &[wire.unbound.to_variant()]);
        }
        Some(Connection {
            signal: Signal::from_object_signal(&source, &wire.signal),
            callable: callable.to(),
            flags: 0,
        })
    }

    /// Makes every live connection again. A signal calls its handlers in the order of connecting, which must be that of spawning.
    pub(super) fn rewire(&self) {
        for actor in self.cast() {
            if actor.origin().is_some() {
                for heard in Connection::heard_by(&subtree(&actor.node)) {
                    heard.unmake();
                    heard.make();
                }
            }
            actor
                .record()
                .wires
                .iter()
                .filter_map(|wire| self.connection(wire))
                .for_each(|connection| connection.make());
        }
    }

    pub(super) fn unwire(&self, wires: &[Wire]) {
        wires.iter().filter_map(|wire| self.connection(wire)).for_each(|connection| connection.unmake());
    }
}
