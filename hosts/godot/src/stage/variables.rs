//! A node's state variables and physical properties, between the node and its record.

use std::cell::OnceCell;
use std::rc::Rc;

use godot::classes::Script;
use godot::prelude::*;
use tickback::script::{Map, Value};

use super::body::Body;
use super::{Definition, Physical};
use crate::direct;
use crate::state::{Record, Values};
use crate::variant::{Converter, is_plain};
use tickback_hosting::{Fallible, Fault};

/// A body's own state, which needs no mark.
const MOTION: &[&str] = &[
    "position",
    "global_position",
    "rotation",
    "transform",
    "global_transform",
    "angle",
    "velocity",
    "linear_velocity",
    "angular_velocity",
];

struct Variable {
    /// Its key in a record.
    name: Rc<str>,
    node: Gd<Node>,
    property: StringName,
    /// Whether its node lies above the owner. What that had when the owner was made depends on when that was.
    is_above: bool,
}

pub struct Variables {
    marked: Vec<Variable>,
    properties: Vec<Variable>,
    /// Those of `marked` and of `properties`, as the scene has them.
    first_values: OnceCell<(Values, Vec<Value>)>,
}

/// A node's script, and those that it extends.
pub fn scripts_of(node: &Gd<Node>) -> impl Iterator<Item = Gd<Script>> + use<> {
    std::iter::successors(node.get_script(), |script| script.get_base_script())
}

/// The names in a script's constant `STATE`. A script that extends it adds its own in a constant such as `BOSS_STATE`.
pub fn marked_names(node: &Gd<Node>) -> Fallible<Vec<String>> {
    let mut names = Vec::new();
    for script in scripts_of(node) {
        for (constant, value) in script.get_script_constant_map().iter_shared() {
            let constant = constant.to_string();
            let is_list = matches!(value.get_type(), VariantType::ARRAY | VariantType::PACKED_STRING_ARRAY);
            if constant == "STATE" && !is_list {
                return Err(Fault::new("STATE must be an array of the names of variables"));
            } else if is_list && (constant == "STATE" || constant.ends_with("_STATE")) {
                let items =
                    (0..value.call("size", &[]).to()).map(|index: i64| value.call("get", &[index.to_variant()]));
                names.extend(items.map(|name| name.to_string().trim().to_owned()));
            }
        }
    }
    names.sort();
    names.dedup();
    Ok(names)
}

impl Variable {
    fn new(owner: &Gd<Node>, node: Gd<Node>, property: &str) -> Self {
        let name = if node == *owner { property.into() } else { format!("{}:{property}", owner.get_path_to(&node)) };
        Self { name: name.into(), is_above: node.is_ancestor_of(owner), node, property: property.into() }
    }

    /// A name from `STATE`: one of the owner's, or `Child:property`.
    fn marked(owner: &Gd<Node>, name: &str) -> Fallible<Self> {
        let (path, property) = name.rsplit_once(':').unwrap_or((".", name));
        let node = owner.get_node_or_null(path).filter(|node| node == owner || owner.is_ancestor_of(node));
        let has_it = |node: &Gd<Node>| {
            !node.get(property).is_nil()
                || node.get_property_list().iter_shared().any(|known| known.at("name").to_string() == property)
        };
        let node = node
            .filter(has_it)
            .ok_or_else(|| Fault(format!("STATE lists \"{name}\", but there is no such variable")))?;
        Ok(Self::new(owner, node, property))
    }

    fn read(&self, converter: &Converter) -> Fallible<Value> {
        converter.read(&self.node.get(&self.property)).map_err(|fault| fault.at(&self.name))
    }

    fn write(&self, value: &Value, converter: &Converter) {
        self.node.clone().set(&self.property, &converter.write(value));
    }

    /// Whether it is plain and has this value, or `None` if it holds a reference.
    fn holds(&self, value: &Value, converter: &Converter) -> Option<bool> {
        let now = self.node.get(&self.property);
        is_plain(&now).then(|| converter.read(&now).is_ok_and(|now| now == *value))
    }
}

impl Variables {
    pub fn new(
        node: &Gd<Node>,
        mut marks: Vec<String>,
        physical: Option<&DynGd<Node, dyn Physical>>,
        body: Option<&Body>,
    ) -> Fallible<Self> {
        let mut properties = Vec::new();
        if let Some(physical) = physical.map(DynGd::dyn_bind) {
            marks.retain(|name| {
                !(MOTION.contains(&&**name) && body.is_some() || physical.properties().contains(&&**name))
            });
            if let Definition::Character(_) = physical.definition() {
                marks.push("velocity".into());
            }
            properties.extend(physical.properties().iter().map(|name| Variable::new(node, node.clone(), name)));
        }
        properties
            .extend(body.into_iter().flat_map(Body::properties).map(|(part, name)| Variable::new(node, part, name)));
        if body.is_some_and(|body| !body.is_carried()) && marks.iter().any(|name| name == "scale") {
            return Err(Fault::new(
                "a body's scale cannot change in a match; mark and scale a child, as in \"Sprite2D:scale\"",
            ));
        }
        let marked = marks.iter().map(|name| Variable::marked(node, name)).collect::<Fallible<_>>()?;
        Ok(Self { marked, properties, first_values: OnceCell::new() })
    }

    pub fn is_whole(&self) -> bool {
        self.marked.iter().all(|variable| direct::is_alive(&variable.node))
    }

    /// Each node and property that it looks after.
    pub fn targets(&self) -> impl Iterator<Item = (InstanceId, String)> {
        self.marked
            .iter()
            .chain(&self.properties)
            .map(|variable| (variable.node.instance_id(), variable.property.to_string()))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.marked.iter().map(|variable| &*variable.name)
    }

    pub fn take_first_values(&self, converter: &Converter) -> Fallible {
        let properties = self.properties.iter().map(|property| property.read(converter)).collect::<Fallible<_>>()?;
        let marked = self.read_marked(converter)?;
        self.first_values.get_or_init(|| (marked, properties));
        Ok(())
    }

    fn first_properties(&self) -> impl Iterator<Item = (&Variable, &Value)> {
        self.properties.iter().zip(self.first_values.get().into_iter().flat_map(|(_, values)| values))
    }

    /// The state that the scene gives it.
    pub fn first_record(&self) -> Record {
        Record {
            variables: self.first_values.get().map(|(marked, _)| marked.clone()).unwrap_or_default(),
            properties: Map(self
                .first_properties()
                .filter(|(property, _)| property.is_above)
                .map(|(property, first)| (property.name.clone(), first.clone()))
                .collect()),
            ..Record::default()
        }
    }

    pub fn read_marked(&self, converter: &Converter) -> Fallible<Values> {
        self.marked
            .iter()
            .map(|variable| Ok((variable.name.clone(), variable.read(converter)?)))
            .collect::<Fallible<_>>()
            .map(Map)
    }

    /// Those that differ from the scene's, and those of the nodes above it.
    pub fn read_properties(&self, converter: &Converter) -> Fallible<Values> {
        let mut changed = Vec::new();
        for (property, first) in self.first_properties() {
            changed.extend(
                Some(property.read(converter)?)
                    .filter(|now| now != first || property.is_above)
                    .map(|now| (property.name.clone(), now)),
            );
        }
        Ok(Map(changed))
    }

    /// Arrays, dictionaries and references are always made anew. Two variables could share one, which a saved state does not
    /// show, so a tick must find them just as it would after a rollback. Returns whether it wrote any.
    pub fn write_marked(&self, Map(values): &Values, converter: &Converter) -> Fallible<bool> {
        if !self.names().eq(values.iter().map(|(name, _)| &**name)) {
            return Err(Fault::new("its STATE is not the one that the match was played with"));
        }
        let stale = self
            .marked
            .iter()
            .zip(values)
            .filter(|(variable, (_, value))| variable.holds(value, converter) != Some(true));
        Ok(stale.map(|(variable, (_, value))| variable.write(value, converter)).count() > 0)
    }

    /// Writes those that differ, and returns whether any did.
    pub fn mend_marked(&self, Map(values): &Values, converter: &Converter) -> bool {
        let wrong = self
            .marked
            .iter()
            .zip(values)
            .filter(|(variable, (_, value))| variable.read(converter).is_ok_and(|now| now != *value));
        wrong.map(|(variable, (_, value))| variable.write(value, converter)).count() > 0
    }

    pub fn write_properties(&self, Map(changed): &Values, converter: &Converter) {
        for (property, first) in self.first_properties() {
            let value = changed.iter().find(|(name, _)| *name == property.name).map_or(first, |(_, value)| value);
            if property.holds(value, converter) != Some(true) {
                property.write(value, converter);
            }
        }
    }
}

/// The first name whose value is not the same in both.
pub fn first_change<'v>(Map(before): &'v Values, Map(after): &'v Values) -> Option<&'v str> {
    let only_in =
        |one: &'v [(Rc<str>, Value)], other: &[(Rc<str>, Value)]| one.iter().find(|entry| !other.contains(entry));
    only_in(after, before).or_else(|| only_in(before, after)).map(|(name, _)| &**name)
}
