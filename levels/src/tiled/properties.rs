//! Names, classes and custom properties.

use std::rc::Rc;

use roxmltree::Node;
use tickback::{FieldValue, LevelFields};

use super::xml::{Element, number};
use crate::budget::{Budget, check_depth, decimal};
use crate::error::{Result, within};
use crate::label::Label;

/// What is written on `node`, over what it inherits from a tile or a template. Later ones in `bases` count for more.
pub(super) fn label(node: Node, bases: &[&Label], budget: &Budget) -> Result<Rc<Label>> {
    let (mut name, mut class, mut fields) = ("", "", LevelFields::default());
    for base in bases {
        budget.copied_bytes.spend(base.bytes())?;
        name = if base.name.is_empty() { name } else { &base.name };
        class = if base.class.is_empty() { class } else { &base.class };
        fields.0.extend(base.fields.0.clone());
    }
    fields.0.extend(read(node, budget)?.0);
    // Tiled 1.9 writes `class` where the versions before and after it write `type`.
    let own_class = node.attribute("class").or(node.attribute("type")).filter(|class| !class.is_empty());
    Ok(Label::new(node.attribute("name").unwrap_or(name), own_class.unwrap_or(class), fields))
}

pub(super) fn read(node: Node, budget: &Budget) -> Result<LevelFields> {
    let mut reader = Properties { fields: LevelFields::default(), budget };
    reader.members(node, "", 0)?;
    Ok(reader.fields)
}

struct Properties<'a> {
    fields: LevelFields,
    budget: &'a Budget,
}

impl Properties<'_> {
    fn members(&mut self, node: Node, prefix: &str, depth: usize) -> Result<()> {
        node.elements("properties").flat_map(|list| list.elements("property")).try_for_each(|property| {
            let name = property.word("name");
            within(format_args!("property {name:?}"), || self.value(property, &format!("{prefix}{name}"), depth + 1))
        })
    }

    fn value(&mut self, node: Node, key: &str, depth: usize) -> Result<()> {
        check_depth(depth, "properties")?;
        self.budget.copied_bytes.spend(key.len())?;
        // Text of several lines is the element's content.
        let text = node.attribute("value").or(node.text()).unwrap_or("");
        let value = match node.word("type") {
            "class" => return self.members(node, &format!("{key}."), depth),
            "list" => return node.elements("item").try_for_each(|item| self.value(item, key, depth + 1)),
            "bool" => FieldValue::Bool(text.eq_ignore_ascii_case("true") || text == "1"),
            "int" => FieldValue::Int(number(text)?),
            "float" => decimal(number(text)?),
            "object" if matches!(text, "" | "0") => FieldValue::Empty,
            "object" => FieldValue::Reference(text.into()),
            _ => FieldValue::Text(text.into()),
        };
        let values = self.fields.0.entry(key.into()).or_default();
        if value != FieldValue::Empty || node.has_tag_name("item") {
            values.push(value);
        }
        Ok(())
    }
}
