//! Warns of scripts that would desync: by reading them, and by watching what they have not marked as state.
//!
//! It works only in the editor and in debug exports.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashSet};

use godot::builtin::math::ApproxEq;
use godot::classes::{CanvasItem, Os, ProjectSettings};
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;

use super::Actor;
use super::variables::scripts_of;
use super::wiring::Connection;
use crate::direct;
use crate::lint::{Handlers, Script, lint};

/// What a node had before this picture's ticks.
struct Watch {
    node: Gd<Node>,
    place: String,
    /// A script's variables and `visible`, each with its hash.
    variables: Vec<(StringName, u32)>,
    /// For a `Node2D` that is no body.
    transform: Option<(Gd<Node2D>, Transform2D)>,
}

#[derive(Default)]
pub struct Watchdog {
    is_on: bool,
    watches: RefCell<Vec<Watch>>,
    /// The properties that are state, which may change.
    marked: RefCell<HashSet<(InstanceId, String)>>,
    scripts: RefCell<BTreeMap<String, Script>>,
    handlers: RefCell<Handlers>,
    has_unread: Cell<bool>,
    /// All that it has said, so that nothing is said twice, and what has not been collected yet.
    said: RefCell<BTreeSet<String>>,
    news: RefCell<Vec<String>>,
}

impl Watchdog {
    pub(super) fn new(root: &Gd<Node>) -> Self {
        let watchdog = Self { is_on: Os::singleton().is_debug_build(), ..Self::default() };
        let is_autoload =
            |node: &Gd<Node>| ProjectSettings::singleton().has_setting(&format!("autoload/{}", node.get_name()));
        let top = root.get_node_or_null("/root").map(|top| top.get_children()).unwrap_or_default();
        top.iter_shared()
            .filter(is_autoload)
            .for_each(|node| watchdog.watch(&node, &node.get_name().to_string(), None));
        watchdog
    }

    pub(super) fn is_on(&self) -> bool {
        self.is_on
    }

    /// The copies of a spawned scene differ only in the number after an underscore, and are reported as one.
    pub fn warn(&self, message: String) {
        let key = message.split('_').map(|part| part.trim_start_matches(|next: char| next.is_ascii_digit())).collect();
        if self.said.borrow_mut().insert(key) {
            self.news.borrow_mut().push(message);
        }
    }

    pub fn take_news(&self) -> Vec<String> {
        self.news.take()
    }

    pub(super) fn watch(&self, node: &Gd<Node>, place: &str, actor: Option<&Actor>) {
        if !self.is_on {
            return;
        }
        self.check_class(node, place, actor.is_some());
        for (signal, method) in Connection::around(std::slice::from_ref(node)).iter().filter_map(Connection::names) {
            self.has_unread
                .set(self.has_unread.get() | self.handlers.borrow_mut().entry(signal).or_default().insert(method));
        }
        let is_body = actor.is_some_and(|actor| actor.body.as_ref().is_some_and(|body| !body.is_carried()));
        for script in scripts_of(node) {
            let path = script.get_path().to_string();
            self.scripts.borrow_mut().entry(path.clone()).or_insert_with(|| {
                self.has_unread.set(true);
                let state = actor.into_iter().flat_map(|actor| actor.variables.names()).map(String::from).collect();
                Script { path, source: script.get_source_code().to_string(), state, is_on_body: is_body }
            });
        }
        self.marked.borrow_mut().extend(actor.into_iter().flat_map(|actor| actor.variables.targets()));

        let is_variable = |property: &VarDictionary| {
            property.at("usage").to::<i64>() as u64 & PropertyUsageFlags::SCRIPT_VARIABLE.ord() != 0
        };
        let properties = node.get_script().map(|script| script.get_script_property_list()).unwrap_or_default();
        let mut names: Vec<_> =
            properties.iter_shared().filter(is_variable).map(|property| property.at("name").to_string()).collect();
        names.extend(node.clone().try_cast::<CanvasItem>().is_ok().then(|| "visible".into()));
        names.retain(|name| !self.is_marked(node, name));
        let variables = names.iter().map(|name| (name.into(), node.get(name).hash_u32())).collect();
        let transform = node
            .clone()
            .try_cast::<Node2D>()
            .ok()
            .filter(|_| !is_body)
            .map(|node| (node.clone(), node.get_transform()));
        self.watches.borrow_mut().push(Watch { node: node.clone(), place: place.into(), variables, transform });
    }

    fn check_class(&self, node: &Gd<Node>, place: &str, is_actor: bool) {
        let class = node.get_class().to_string();
        if class.starts_with("Tickback") || is_actor {
            if node.has_method("_physics_process") {
                self.warn(format!("{place} has _physics_process, which is no rule and does not roll back; use _tick"));
            }
        } else if ["CollisionObject2D", "Joint2D", "RayCast2D", "ShapeCast2D"].iter().any(|&own| node.is_class(own)) {
            self.warn(format!("{place} is a {class}, which belongs to Godot's own physics; the match does not see it"));
        } else if node.is_class("Timer") {
            self.warn(format!(
                "{place} is a Timer, which follows this machine's clock; rules must count ticks in a state variable"
            ));
        }
    }

    fn is_marked(&self, node: &Gd<Node>, name: &str) -> bool {
        self.marked.borrow().contains(&(node.instance_id_unchecked(), name.into()))
    }

    /// Reads the scripts, if any is new.
    pub(super) fn lint(&self) {
        if self.has_unread.take() {
            let findings = lint(&self.scripts.borrow().values().collect::<Vec<_>>(), &self.handlers.borrow());
            findings.into_iter().for_each(|finding| self.warn(finding));
        }
    }

    /// Only ticks run between this and [`check`](Self::check).
    pub(super) fn arm(&self) {
        let count = self.watches.borrow().len();
        self.look(|_, _| ());
        if self.watches.borrow().len() < count {
            self.marked.borrow_mut().retain(|(node, _)| node.lookup_validity());
        }
    }

    pub(super) fn check(&self) {
        self.look(|watch, names| {
            if !names.iter().any(|name| self.is_marked(&watch.node, name)) {
                let file = watch.node.get_script().map_or(String::new(), |script| format!("{}: ", script.get_path()));
                let (place, name) = (&watch.place, names.join(" or "));
                self.warn(format!(
                    "{file}{place}.{name} changed in a tick, but is not in STATE, so it will not roll back"
                ));
            }
        });
    }

    /// `changed` gets the names of which one has changed.
    fn look(&self, mut changed: impl FnMut(&Watch, &[&str])) {
        let mut watches = self.watches.take();
        watches.retain(|watch| direct::is_alive(&watch.node));
        for watch in &mut watches {
            for index in 0..watch.variables.len() {
                let (name, last) = &mut watch.variables[index];
                let now = watch.node.get(&*name).hash_u32();
                if std::mem::replace(last, now) != now {
                    changed(watch, &[&watch.variables[index].0.to_string()]);
                }
            }
            let Some((node, last)) = &mut watch.transform else { continue };
            let now = direct::transform(node);
            let last = std::mem::replace(last, now);
            if now.origin != last.origin {
                changed(watch, &["position"]);
            }
            if !(now.a.approx_eq(&last.a) && now.b.approx_eq(&last.b)) {
                changed(watch, &["rotation", "scale"]);
            }
        }
        self.watches.borrow_mut().extend(watches);
    }
}
