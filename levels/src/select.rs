//! Picking out parts of a map by layer, value, class or property.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::str::FromStr;

use crate::ImportErrorKind::BadOption;
use crate::drawing::{Drawing, Layer};
use crate::error::Result;
use crate::label::{Label, spell};
use crate::roles::Subject;
use crate::words::fold;

/// Some of a map's tiles and objects. In names, letter case, spaces, hyphens and underscores do not matter.
///
/// It parses from `LAYER` or `LAYER=VALUE,VALUE`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Select {
    by: By,
    name: String,
    values: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum By {
    Layer,
    Class,
    Property,
}

impl Select {
    /// All on a layer, or in a group of layers. `Group/Layer` tells apart layers of one name.
    pub fn layer(name: &str) -> Self {
        Self { by: By::Layer, name: name.into(), values: Vec::new() }
    }

    /// Tiles, objects and layers of a Tiled class, or LDtk entities and IntGrid values with this identifier.
    pub fn class(name: &str) -> Self {
        Self { by: By::Class, ..Self::layer(name) }
    }

    /// Whatever has this custom property, or is on a layer that has, unless it is false.
    pub fn property(name: &str) -> Self {
        Self { by: By::Property, ..Self::layer(name) }
    }

    /// Narrows a property to these values. Narrows a layer or a class to these IntGrid values, tile ids, classes or names.
    pub fn values(self, values: impl IntoIterator<Item: ToString>) -> Self {
        Self { values: values.into_iter().map(|value| value.to_string()).collect(), ..self }
    }

    pub(crate) fn matches(&self, subject: &Subject) -> bool {
        if !self.is_name_of(subject) {
            return false;
        }
        let values = self.values_of(subject);
        if self.values.is_empty() {
            return self.by != By::Property || values.iter().any(|value| fold(value) != "false");
        }
        self.values.iter().any(|value| has(&values, value))
    }

    /// If it picks a whole layer or group, the labels of `subject` that lie inside that one.
    pub(crate) fn labels_inside<'a>(&self, subject: &Subject<'a>) -> Vec<&'a Label> {
        if self.by != By::Layer || !self.values.is_empty() {
            return Vec::new();
        }
        let depth = subject.layer.labels().position(|label| has([&label.name], &self.name)).unwrap_or(0);
        subject.own_labels().chain(subject.layer.labels().take(depth)).collect()
    }

    /// Refuses a name or a value that the map does not have, which is most likely mistyped.
    pub(crate) fn check(&self, drawings: &[Drawing]) -> Result<()> {
        let (mut names, mut values, mut seen) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        for subject in drawings.iter().flat_map(|drawing| &drawing.layers).flat_map(Subject::all_on) {
            if self.is_name_of(&subject) {
                values.extend(self.values_of(&subject));
            }
            // Many subjects share a label, which is read only once.
            let unseen = subject.labels().filter(|&label| seen.insert(std::ptr::from_ref(label)));
            match self.by {
                By::Layer => names.extend(layer_names(subject.layer)),
                By::Class => names.extend(unseen.map(|label| label.class.clone())),
                By::Property => names.extend(unseen.flat_map(|label| label.fields.0.keys().cloned())),
            }
        }
        let what = ["layer", "class", "property"][self.by as usize];
        if !has(&names, &self.name) {
            return Err(BadOption.error(format_args!(
                "there is no {what} {:?}; the map has {}",
                self.name,
                list(&names)
            )));
        }
        self.values.iter().find(|value| !has(&values, value)).map_or(Ok(()), |value| {
            Err(BadOption.error(format_args!(
                "{what} {:?} has no value {value:?}; it has {}",
                self.name,
                list(&values)
            )))
        })
    }

    fn is_name_of(&self, subject: &Subject) -> bool {
        match self.by {
            By::Layer => has(&layer_names(subject.layer), &self.name),
            By::Class => has(subject.labels().map(|label| &label.class), &self.name),
            By::Property => subject.labels().any(|label| label.field(&self.name).is_some()),
        }
    }

    fn values_of(&self, subject: &Subject) -> Vec<String> {
        if self.by == By::Property {
            let nearest = subject.labels().find_map(|label| label.field(&self.name));
            return nearest.into_iter().flatten().map(spell).collect();
        }
        let names = subject.own_labels().flat_map(|label| [label.class.clone(), label.name.clone()]);
        subject.number.map(|number| number.to_string()).into_iter().chain(names).collect()
    }
}

impl FromStr for Select {
    type Err = Infallible;

    fn from_str(text: &str) -> std::result::Result<Self, Infallible> {
        let (layer, values) = text.split_once('=').unwrap_or((text, ""));
        Ok(Self::layer(layer.trim()).values(values.split(',').map(str::trim).filter(|value| !value.is_empty())))
    }
}

fn layer_names(layer: &Layer) -> Vec<String> {
    layer.labels().map(|label| label.name.clone()).chain([layer.path()]).collect()
}

fn has<'a>(names: impl IntoIterator<Item = &'a String>, wanted: &str) -> bool {
    let wanted = fold(wanted);
    names.into_iter().any(|name| !name.is_empty() && fold(name) == wanted)
}

fn list(names: &BTreeSet<String>) -> String {
    const SHOWN: usize = 40;
    let names: Vec<_> = names.iter().filter(|name| !name.is_empty()).map(|name| format!("{name:?}")).collect();
    match names.len() {
        0 => "none".into(),
        1..=SHOWN => names.join(", "),
        count => format!("{} and {} more", names[..SHOWN].join(", "), count - SHOWN),
    }
}
