//! What is written on a layer, a tile or an object, and what that says about its physics.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use tickback::{BodyKind, FieldValue, Fx, LevelFields};

use crate::error::{ImportError, Result, invalid, within};
use crate::words::{Meaning, fold, meaning};

#[derive(Default)]
pub(crate) struct Label {
    pub(crate) name: String,
    pub(crate) class: String,
    pub(crate) fields: LevelFields,
    pub(crate) physics: Physics,
    pub(crate) meaning: Option<Meaning>,
    /// A physics property that makes no sense. It matters only to what gets a shape: a fog may have the `density` "thick".
    pub(crate) fault: Option<ImportError>,
    /// The keys of `fields`, by their folded form.
    keys: OnceCell<BTreeMap<String, String>>,
}

/// The custom fields that the importer itself reads.
#[derive(Clone, Copy, Default)]
pub(crate) struct Physics {
    pub(crate) solid: Option<bool>,
    pub(crate) one_way: Option<bool>,
    pub(crate) sensor: Option<bool>,
    pub(crate) kind: Option<BodyKind>,
    pub(crate) density: Option<Fx>,
    pub(crate) friction: Option<Fx>,
    pub(crate) restitution: Option<Fx>,
}

impl Label {
    pub(crate) fn new(name: &str, class: &str, fields: LevelFields) -> Rc<Self> {
        let (mut physics, mut fault) = (Physics::default(), None);
        for (key, values) in &fields.0 {
            if let [value] = values.as_slice() {
                fault = fault.or(within(format_args!("property {key:?}"), || physics.read(&fold(key), value)).err());
            }
        }
        let meaning = meaning(class).or_else(|| meaning(name));
        Rc::new(Self { name: name.into(), class: class.into(), fields, physics, meaning, fault, keys: OnceCell::new() })
    }

    /// The values of a field, however its name is typed.
    pub(crate) fn field(&self, name: &str) -> Option<&Vec<FieldValue>> {
        let keys = self.keys.get_or_init(|| self.fields.0.keys().rev().map(|key| (fold(key), key.clone())).collect());
        self.fields.0.get(keys.get(&fold(name))?)
    }

    /// Its class, or else its name.
    pub(crate) fn title(&self) -> &str {
        if self.class.is_empty() { &self.name } else { &self.class }
    }

    /// Roughly what a copy takes.
    pub(crate) fn bytes(&self) -> usize {
        let value_bytes = |value: &FieldValue| match value {
            FieldValue::Text(text) | FieldValue::Reference(text) => 32 + text.len(),
            _ => 32,
        };
        let fields =
            self.fields.0.iter().map(|(key, values)| 48 + key.len() + values.iter().map(value_bytes).sum::<usize>());
        self.name.len() + self.class.len() + fields.sum::<usize>()
    }
}

impl Physics {
    /// Each value from the first of `labels` that gives it.
    pub(crate) fn of<'a>(labels: impl Iterator<Item = &'a Label>) -> Self {
        labels.map(|label| label.physics).fold(Self::default(), |near, far| Self {
            solid: near.solid.or(near.kind.map(|_| true)).or(far.solid).or(far.kind.map(|_| true)),
            one_way: near.one_way.or(far.one_way),
            sensor: near.sensor.or(far.sensor),
            kind: near.kind.or(far.kind),
            density: near.density.or(far.density),
            friction: near.friction.or(far.friction),
            restitution: near.restitution.or(far.restitution),
        })
    }

    fn read(&mut self, key: &str, value: &FieldValue) -> Result<()> {
        // A property is a string unless its type was chosen, so text counts for what it spells.
        let text = || fold(&spell(value));
        let flag = || match text().as_str() {
            "true" | "yes" | "1" | "solid" | "full" => Some(true),
            "false" | "no" | "0" | "none" | "off" => Some(false),
            _ => None,
        };
        let number = || match text().as_str() {
            "" => Ok(None),
            _ => {
                spell(value).parse().map(Some).map_err(|_| invalid(format_args!("{:?} is not a number", spell(value))))
            }
        };
        let spelled = || meaning(&spell(value));
        match key {
            "collision" if spelled() == Some(Meaning::OneWay) => self.one_way = Some(true),
            "collision" if spelled() == Some(Meaning::Sensor) => self.sensor = Some(true),
            "solid" | "issolid" | "collides" | "collide" | "collision" | "collidable" => {
                // Whatever is not false blocks, so that `wall`, `2` or a mistyped `true` leaves no hole.
                let by_name = || (!text().is_empty()).then(|| spelled() != Some(Meaning::Scenery));
                self.solid = flag().or_else(by_name).or(self.solid)
            }
            "oneway" | "isoneway" => self.one_way = flag(),
            "sensor" | "issensor" | "trigger" | "istrigger" => self.sensor = flag().or(self.sensor),
            "density" => self.density = number()?,
            "friction" => self.friction = number()?,
            "restitution" => self.restitution = number()?,
            "bodytype" => {
                self.kind = match text().as_str() {
                    "" => None,
                    "static" => Some(BodyKind::Static),
                    "kinematic" => Some(BodyKind::Kinematic),
                    "dynamic" => Some(BodyKind::Dynamic),
                    other => {
                        // It is most likely mistyped, so it must not be passed over as scenery.
                        self.solid = Some(true);
                        return Err(invalid(format_args!("{other:?} is not static, kinematic or dynamic")));
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// A value as someone would type it.
pub(crate) fn spell(value: &FieldValue) -> String {
    match value {
        FieldValue::Bool(flag) => flag.to_string(),
        FieldValue::Int(number) => number.to_string(),
        FieldValue::Number(number) => number.to_string(),
        FieldValue::Text(text) | FieldValue::Reference(text) => text.clone(),
        _ => String::new(),
    }
}
