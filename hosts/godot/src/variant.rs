//! Godot's values to the engine's script values, and back.

use godot::classes::ResourceLoader;
use godot::global::{bytes_to_var, var_to_bytes};
use godot::meta::inspect::ElementType;
use godot::prelude::*;
use tickback::script::{MAX_DEPTH, Map, Value};

use crate::support::Support;
use tickback_hosting::{Fallible, Fault};

/// The most values in one variable. Arrays that share their parts could otherwise unfold without end.
const MAX_VALUES: u32 = 1 << 20;

/// Converts values for one match. A node is stored as its path from `root`.
pub struct Converter {
    pub root: Gd<Node>,
    pub support: Support,
}

/// Whether a value is copied on assignment, so that nothing else can hold a reference to it.
pub fn is_plain(variant: &Variant) -> bool {
    variant.get_type().ord() < VariantType::OBJECT.ord()
}

impl Converter {
    pub fn read(&self, variant: &Variant) -> Fallible<Value> {
        self.read_within(variant, MAX_DEPTH, &mut { MAX_VALUES })
    }

    fn read_within(&self, variant: &Variant, depth: u32, room: &mut u32) -> Fallible<Value> {
        *room = room.checked_sub(1).ok_or_else(|| Fault(format!("it holds more than {MAX_VALUES} values")))?;
        let deeper = |types: &[Value]| {
            let too_deep = || Fault(format!("it contains itself, or nests more than {MAX_DEPTH} deep"));
            depth.checked_sub(if types.is_empty() { 1 } else { 2 }).ok_or_else(too_deep)
        };
        let typed =
            |types: Vec<Value>, value| if types.is_empty() { value } else { Value::tagged(Value::List(types), value) };
        Ok(match variant.get_type() {
            VariantType::NIL => Value::Null,
            VariantType::BOOL => Value::Bool(variant.to()),
            VariantType::INT => Value::Int(variant.to()),
            VariantType::FLOAT => variant.to::<f64>().into(),
            VariantType::STRING => variant.to_string().into(),
            VariantType::STRING_NAME => Value::tagged("&", variant.to_string()),
            VariantType::VECTOR2 => {
                let Vector2 { x, y } = variant.to();
                Value::Vector { x: x.into(), y: y.into() }
            }
            VariantType::VECTOR2I => {
                let Vector2i { x, y } = variant.to();
                Value::tagged("Vector2i", Value::Vector { x: f64::from(x).into(), y: f64::from(y).into() })
            }
            VariantType::ARRAY => {
                let array: AnyArray = variant.to();
                let types = self.read_types(variant, &[("", array.element_type())])?;
                let depth = deeper(&types)?;
                let items = array.iter_shared().map(|item| self.read_within(&item, depth, room));
                typed(types, Value::List(items.collect::<Fallible<_>>()?))
            }
            VariantType::DICTIONARY => {
                let map: AnyDictionary = variant.to();
                let types = self
                    .read_types(variant, &[("key_", map.key_element_type()), ("value_", map.value_element_type())])?;
                let depth = deeper(&types)?;
                let mut read = |variant| self.read_within(&variant, depth, room);
                let entries = map.iter_shared().map(|(key, value)| Ok((read(key)?, read(value)?)));
                typed(types, Value::Map(Map(entries.collect::<Fallible<_>>()?)))
            }
            VariantType::OBJECT => self.read_object(variant)?,
            VariantType::CALLABLE | VariantType::SIGNAL | VariantType::RID => {
                return Err(Fault::new("a Callable, a Signal or a RID cannot be saved; store a name or a number"));
            }
            _ => Value::Bytes(var_to_bytes(variant).to_vec()),
        })
    }

    /// Three values for each element type, or none if the collection is untyped.
    fn read_types(&self, collection: &Variant, types: &[(&str, ElementType)]) -> Fallible<Vec<Value>> {
        if types.iter().all(|(_, element)| !element.is_typed()) {
            return Ok(Vec::new());
        }
        let getters = types.iter().flat_map(|(part, _)| ["builtin", "class_name", "script"].map(|what| (part, what)));
        getters.map(|(part, what)| self.read(&collection.call(&format!("get_typed_{part}{what}"), &[]))).collect()
    }

    /// A node that has been freed or despawned is null.
    fn read_object(&self, variant: &Variant) -> Fallible<Value> {
        let Ok(object) = variant.try_to::<Gd<Object>>() else { return Ok(Value::Null) };
        let object = match object.try_cast::<Node>() {
            Ok(node) if node == self.root || self.root.is_ancestor_of(&node) => {
                return Ok(Value::tagged("Node", self.root.get_path_to(&node).to_string()));
            }
            Ok(node) if !node.is_inside_tree() => return Ok(Value::Null),
            Ok(node) => return Err(Fault(format!("the node {} is not under the match", node.get_path()))),
            Err(object) => object,
        };
        let class = object.get_class();
        match object.try_cast::<Resource>().map(|resource| resource.get_path().to_string()) {
            Ok(path) if path.starts_with("res://") => Ok(Value::tagged("Resource", path)),
            _ => Err(Fault(format!(
                "a {class} cannot be saved; use a Dictionary, a node under the match, or a resource that has a file"
            ))),
        }
    }

    pub fn write(&self, value: &Value) -> Variant {
        match value {
            Value::Bool(value) => value.to_variant(),
            Value::Int(value) => value.to_variant(),
            Value::Float(value) => value.get().to_variant(),
            Value::Text(text) => text.to_variant(),
            Value::Vector { x, y } => Vector2::new(x.get() as f32, y.get() as f32).to_variant(),
            Value::Bytes(bytes) => bytes_to_var(&PackedByteArray::from(&bytes[..])),
            Value::List(items) => self.write_list(items).to_variant(),
            Value::Map(Map(entries)) => {
                let mut map = VarDictionary::new();
                entries.iter().for_each(|(key, value)| map.set(&self.write(key), &self.write(value)));
                map.to_variant()
            }
            Value::Tagged { tag, value } => self.write_tagged(tag, value),
            _ => Variant::nil(),
        }
    }

    fn write_list(&self, items: &[Value]) -> VarArray {
        items.iter().map(|item| self.write(item)).collect()
    }

    /// The value may come from another machine, so whatever makes no sense is null.
    fn write_tagged(&self, tag: &Value, value: &Value) -> Variant {
        match (tag, value) {
            (Value::List(types), Value::List(_) | Value::Map(_)) => {
                self.support.typed(self.write(value), self.write_list(types))
            }
            (Value::Text(tag), Value::Text(text)) => match tag.as_str() {
                "&" => StringName::from(text).to_variant(),
                "Node" => self.node(text).to_variant(),
                "Resource" => load_resource(text).to_variant(),
                _ => Variant::nil(),
            },
            (_, Value::Vector { x, y }) => Vector2i::new(x.get() as i32, y.get() as i32).to_variant(),
            _ => Variant::nil(),
        }
    }

    /// The node at a path, if that lies under the match.
    pub fn node(&self, path: &str) -> Option<Gd<Node>> {
        self.root.get_node_or_null(path).filter(|node| *node == self.root || self.root.is_ancestor_of(node))
    }
}

/// Loads only from the project, since the path may come from another machine or a replay.
pub fn load_resource(path: &str) -> Option<Gd<Resource>> {
    let is_inside = path.starts_with("res://") && !path.split(['/', '\\']).any(|part| part == "..");
    is_inside.then(|| ResourceLoader::singleton().load(path)).flatten()
}
