//! `level info`: what a map holds.

use std::f64::consts::PI;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;
use tickback::{Capacity, Geometry, Level, Settings, World};
use tickback_levels::{Map, Role};

use crate::Verdict;
use crate::output::{complain, say};

#[derive(Serialize)]
struct Figures<'a> {
    name: &'a str,
    shapes: usize,
    entities: usize,
    solid_area: f64,
}

pub(super) fn print(map: &Map, as_json: bool) -> Result<Verdict> {
    let by_level = map.levels.iter().map(measure).collect::<Result<Vec<_>>>()?;
    let shapes: usize = by_level.iter().map(|level| level.shapes).sum();
    let entities: usize = by_level.iter().map(|level| level.entities).sum();
    let solid_area = round(by_level.iter().map(|level| level.solid_area).sum());
    for warning in &map.warnings {
        complain!("warning: {warning}");
    }
    if as_json {
        let (levels, contents) = (by_level.len(), &map.contents);
        let report = json!({
            "levels": levels, "shapes": shapes, "entities": entities, "solid_area": solid_area,
            "by_level": by_level, "contents": contents,
        });
        say!("{report}");
        return Ok(Verdict::Passed);
    }
    say!("{:<32} {:>8} {:>8} {:>14}", "level", "shapes", "entities", "solid tiles");
    let total = (by_level.len() > 1).then_some(Figures { name: "all", shapes, entities, solid_area });
    for Figures { name, shapes, entities, solid_area } in by_level.into_iter().chain(total) {
        say!("{:<32} {shapes:>8} {entities:>8} {solid_area:>14}", name.escape_debug().to_string());
    }
    say!("\n{:<24} {:<24} {:>8}  role", "layer", "value", "count");
    for row in &map.contents {
        let role = match row.role {
            Role::Solid => "solid",
            Role::OneWay => "one-way",
            Role::Sensor => "sensor",
            _ => "not solid",
        };
        let [layer, value] = [&row.layer, &row.value].map(|name| name.escape_debug().to_string());
        say!("{layer:<24} {value:<24} {:>8}  {role}", row.count);
    }
    Ok(Verdict::Passed)
}

/// Measures the level as the engine holds it.
fn measure(level: &Level) -> Result<Figures<'_>> {
    let mut world = World::new(Capacity::new(), Settings::new())?;
    level.spawn(&mut world)?;
    let shapes = || world.bodies().flat_map(|body| body.shapes());
    let solid: f64 = shapes().filter(|shape| !shape.is_sensor()).map(|shape| area(shape.geometry())).sum();
    let solid_area = round(solid / level.tile_size.x.to_f64() / level.tile_size.y.to_f64());
    Ok(Figures { name: &level.name, shapes: shapes().count(), entities: level.entities.len(), solid_area })
}

fn area(geometry: Geometry) -> f64 {
    match geometry {
        Geometry::Circle { radius, .. } => PI * radius.to_f64().powi(2),
        Geometry::Capsule { a, b, radius } => (PI * radius.to_f64() + 2.0 * a.distance(b).to_f64()) * radius.to_f64(),
        Geometry::Polygon { points } => {
            points.windows(2).map(|edge| (edge[0] - points[0]).cross(edge[1] - points[0]).to_f64() / 2.0).sum()
        }
        _ => 0.0,
    }
}

/// To a thousandth, and never the negative zero that an empty sum gives.
fn round(tiles: f64) -> f64 {
    (tiles * 1000.0).round() / 1000.0 + 0.0
}
