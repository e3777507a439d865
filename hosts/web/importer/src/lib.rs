//! `tickback-levels` for `lib/levels.ts`.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::io;
use std::path::Path;

use tickback::script::Value;
use tickback::{FieldValue, Fx, Level, LevelEntity, LevelFields, Vec2};
use tickback_levels::{Import, Select};
use wasm_bindgen::prelude::*;

/// A page cannot read files while the importer runs. So it is run again for each file that it turns out to need.
#[wasm_bindgen]
pub struct Importer {
    import: Import,
    files: BTreeMap<String, Vec<u8>>,
}

#[wasm_bindgen]
impl Importer {
    #[wasm_bindgen(constructor)]
    pub fn new(pixels_per_metre: f64) -> Self {
        Self { import: Import::pixels_per_metre(Fx::from_f64(pixels_per_metre)), files: BTreeMap::new() }
    }

    pub fn add_rule(&mut self, role: &str, by: &str, name: &str, values: Vec<String>) {
        let select = match by {
            "class" => Select::class(name),
            "property" => Select::property(name),
            _ => Select::layer(name),
        };
        let (select, import) = (if values.is_empty() { select } else { select.values(values) }, self.import.clone());
        self.import = match role {
            "oneWay" => import.one_way(select),
            "sensor" => import.sensor(select),
            "scenery" => import.scenery(select),
            _ => import.solid(select),
        };
    }

    pub fn add_file(&mut self, path: String, bytes: Vec<u8>) {
        self.files.insert(path, bytes);
    }

    /// An encoded value: the path of a file that it needs, or the levels and the warnings.
    pub fn read(&self, path: &str) -> Result<Vec<u8>, JsError> {
        let mut missing = None;
        let map = self.import.read_with(path, |path: &Path| {
            let path = path.to_string_lossy();
            self.files.get(&*path).cloned().ok_or_else(|| {
                missing.get_or_insert(path.into_owned());
                io::ErrorKind::NotFound.into()
            })
        });
        let value = match missing {
            Some(path) => path.into(),
            None => {
                let map = map?;
                let levels = map.levels.iter().map(level).collect::<Result<_, _>>()?;
                let warnings = map.warnings.iter().map(|warning| warning.to_string().into()).collect();
                Value::map([("levels", Value::List(levels)), ("warnings", Value::List(warnings))])
            }
        };
        Ok(value.to_bytes()?)
    }
}

fn point(point: Vec2) -> Value {
    Value::Vector { x: point.x.to_f64().into(), y: point.y.to_f64().into() }
}

fn level(level: &Level) -> Result<Value, JsError> {
    let mut bodies = Level::default();
    bodies.bodies.clone_from(&level.bodies);
    Ok(Value::map([
        ("name", level.name.as_str().into()),
        ("min", point(level.min)),
        ("max", point(level.max)),
        ("tileSize", point(level.tile_size)),
        ("worldPosition", point(level.world_position)),
        ("entities", Value::List(level.entities.iter().map(entity).collect())),
        ("fields", fields(&level.fields)),
        ("bodies", Value::Bytes(postcard::to_allocvec(&bodies).map_err(|error| JsError::new(&error.to_string()))?)),
    ]))
}

fn entity(entity: &LevelEntity) -> Value {
    Value::map([
        ("id", entity.id.as_str().into()),
        ("name", entity.name.as_str().into()),
        ("class", entity.class.as_str().into()),
        ("layer", entity.layer.as_str().into()),
        ("position", point(entity.position)),
        ("center", point(entity.center)),
        ("size", point(entity.size)),
        ("angle", (entity.angle.to_turns().to_f64() * TAU).into()),
        ("points", Value::List(entity.points.iter().copied().map(point).collect())),
        ("fields", fields(&entity.fields)),
        ("body", entity.body.map_or(Value::Null, |index| i64::from(index).into())),
    ])
}

/// A field with one value is that value, and any other a list.
fn fields(fields: &LevelFields) -> Value {
    let one = |value: &FieldValue| match value {
        FieldValue::Bool(flag) => (*flag).into(),
        FieldValue::Int(number) => (*number as f64).into(),
        FieldValue::Number(number) => number.to_f64().into(),
        FieldValue::Text(text) | FieldValue::Reference(text) => text.as_str().into(),
        FieldValue::Point(at) => point(*at),
        _ => Value::Null,
    };
    let all = |values: &[FieldValue]| {
        if let [value] = values { one(value) } else { Value::List(values.iter().map(one).collect()) }
    };
    Value::map(fields.0.iter().map(|(name, values)| (name.as_str(), all(values))))
}
