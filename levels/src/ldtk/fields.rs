//! The custom fields of levels and entities.

use serde_json::Value;
use tickback::{FieldValue, Fx, LevelFields, Vec2};

use super::schema::Field;
use crate::budget::{decimal, pixels};
use crate::error::{Result, invalid, within};

/// A point becomes the middle of its cell, whose side is `grid_size`.
pub(super) fn read(fields: &[Field], grid_size: Fx) -> Result<LevelFields> {
    let read_field = |field: &Field| {
        let values = match &field.value {
            Value::Null => &[],
            Value::Array(values) => values.as_slice(),
            value => std::slice::from_ref(value),
        };
        let is_float = matches!(field.kind.as_str(), "Float" | "Array<Float>");
        let values = values.iter().map(|it| value(it, is_float, grid_size));
        Ok((field.identifier.clone(), within(format_args!("field {:?}", field.identifier), || values.collect())?))
    };
    fields.iter().map(read_field).collect::<Result<_>>().map(LevelFields)
}

fn value(value: &Value, is_float: bool, grid_size: Fx) -> Result<FieldValue> {
    let member = |name: &str| value[name].as_f64();
    Ok(match value {
        Value::Null => FieldValue::Empty,
        Value::Bool(flag) => FieldValue::Bool(*flag),
        Value::String(text) => FieldValue::Text(text.clone()),
        Value::Number(number) => match number.as_i64().filter(|_| !is_float) {
            Some(whole) => FieldValue::Int(whole),
            None => decimal(number.as_f64().unwrap_or(f64::NAN)),
        },
        _ => match (value["entityIid"].as_str(), member("cx").zip(member("cy"))) {
            (Some(id), _) => FieldValue::Reference(id.into()),
            (_, Some((x, y))) => FieldValue::Point(Vec2::new(pixels(x)? + Fx::HALF, pixels(y)? + Fx::HALF) * grid_size),
            _ if member("tilesetUid").is_some() => {
                FieldValue::Text(["tilesetUid", "x", "y", "w", "h"].map(|name| value[name].to_string()).join(","))
            }
            _ => return Err(invalid("its value is of no known type")),
        },
    })
}
