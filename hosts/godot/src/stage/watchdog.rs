//! Warns of scripts that would desync: by reading them, and by watching the variables that they have not marked.
//!
//! It works only in the editor and in debug exports.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use godot::classes::{Os, ProjectSettings};
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;

use super::Actor;
use super::signals::RULE_SIGNALS;
use super::variables::scripts_of;
use crate::lint::{Script, lint};

/// A node's unmarked variables, with their hashes from before this picture's ticks.
struct Watch {
    node: Gd<Node>,
    place: String,
    variables: Vec<(StringName, u32)>,
}

#[derive(Default)]
pub struct Watchdog {
    is_on: bool,
    watches: RefCell<Vec<Watch>>,
    scripts: RefCell<BTreeMap<String, Script>>,
    callbacks: RefCell<BTreeSet<String>>,
    has_unread: Cell<bool>,
    /// All that it has said, so that nothing is said twice, and what has not been collected yet.
    said: RefCell<BTreeSet<String>>,
    news: RefCell<Vec<String>>,
}

impl Watchdog {
    pub(super) fn new(root: &Gd<Node>) -> Self {
        let callbacks = RefCell::new(["_start", "_tick"].map(String::from).into());
        let watchdog = Self { is_on: Os::singleton().is_debug_build(), callbacks, ..Self::default() };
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

    pub fn warn(&self, message: String) {
        if self.said.borrow_mut().insert(message.clone()) {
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
        let class = node.get_class().to_string();
        if !class.starts_with("Tickback")
            && ["CollisionObject2D", "Joint2D", "RayCast2D", "ShapeCast2D"].iter().any(|&own| node.is_class(own))
        {
            self.warn(format!("{place} is a {class}, which belongs to Godot's own physics; the match does not see it"));
        }
        for signal in
            RULE_SIGNALS.into_iter().filter(|&signal| class.starts_with("Tickback") && node.has_signal(signal))
        {
            for connection in node.get_signal_connection_list(signal).iter_shared() {
                let handler = connection.at("callable").to::<Callable>().method_name();
                self.has_unread.set(
                    self.has_unread.get()
                        | handler.is_some_and(|name| self.callbacks.borrow_mut().insert(name.to_string())),
                );
            }
        }
        let state: Vec<String> =
            actor.into_iter().flat_map(|actor| actor.variables.names()).map(String::from).collect();
        for script in scripts_of(node) {
            let path = script.get_path().to_string();
            self.scripts.borrow_mut().entry(path.clone()).or_insert_with(|| {
                self.has_unread.set(true);
                let is_on_body = actor.is_some_and(|actor| actor.body.as_ref().is_some_and(|body| !body.is_carried()));
                Script { path, source: script.get_source_code().to_string(), state: state.clone(), is_on_body }
            });
        }
        let Some(script) = node.get_script() else { return };
        let is_variable = |property: &VarDictionary| {
            property.at("usage").to::<i64>() as u64 & PropertyUsageFlags::SCRIPT_VARIABLE.ord() != 0
        };
        let names: Vec<String> = script
            .get_script_property_list()
            .iter_shared()
            .filter(is_variable)
            .map(|property| property.at("name").to_string())
            .collect();
        let unmarked = names.iter().filter(|name| !state.contains(name)).map(StringName::from);
        let variables = unmarked.map(|name| (name.clone(), node.get(&name).hash_u32())).collect();
        self.watches.borrow_mut().push(Watch { node: node.clone(), place: place.into(), variables });
    }

    /// Reads the scripts, if any is new.
    pub(super) fn lint(&self) {
        if self.has_unread.take() {
            let scripts = self.scripts.borrow();
            lint(&scripts.values().collect::<Vec<_>>(), &self.callbacks.borrow())
                .into_iter()
                .for_each(|finding| self.warn(finding));
        }
    }

    /// Only ticks run between this and [`check`](Self::check).
    pub(super) fn arm(&self) {
        self.rehash(|_, _| ());
    }

    pub(super) fn check(&self) {
        self.rehash(|watch, name| {
            let file = watch.node.get_script().map(|script| script.get_path()).unwrap_or_default();
            // Each spawned copy of a scene has another name, so a variable is reported once for its script.
            if self.said.borrow_mut().insert(format!("{file}:{name}")) {
                self.warn(format!(
                    "{file}: {}.{name} changed in a tick, but is not in STATE, so it will not roll back",
                    watch.place
                ));
            }
        });
    }

    fn rehash(&self, mut changed: impl FnMut(&Watch, &StringName)) {
        let mut watches = self.watches.take();
        watches.retain(|watch| watch.node.is_instance_valid());
        for watch in &mut watches {
            for index in 0..watch.variables.len() {
                let (name, last) = &mut watch.variables[index];
                let now = watch.node.get(&*name).hash_u32();
                if std::mem::replace(last, now) != now {
                    changed(watch, &watch.variables[index].0);
                }
            }
        }
        self.watches.borrow_mut().extend(watches);
    }
}
