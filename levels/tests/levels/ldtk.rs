//! LDtk projects, old and new.

use serde_json::{Value, json};
use tickback::*;
use tickback_levels::Role::*;
use tickback_levels::{Import, Role};

use crate::common::*;

const PROJECT: &str = include_str!("files/everything.ldtk");

fn project() -> Value {
    serde_json::from_str(PROJECT).unwrap()
}

/// Those of the top row, and of the one tile below it.
fn roles(import: &Import) -> [Role; 5] {
    let world = spawned(&read(import, PROJECT, &[]).unwrap().levels[0]);
    [(8, 8), (24, 8), (40, 8), (56, 8), (24, 24)].map(|(x, y)| role_at(&world, x, y))
}

#[test]
fn int_grid_values_are_solid_unless_their_names_say_otherwise() {
    assert_eq!(roles(&import()), [Solid, Sensor, Solid, OneWay, Scenery]);
}

#[test]
fn a_solid_rule_replaces_the_default_however_it_is_typed() {
    let solid = |text: &str| roles(&import().solid(text.parse().unwrap()));
    assert_eq!(solid("grid = 2, DIRT"), [Solid, Solid, Scenery, OneWay, Scenery]);
    assert_eq!(solid("GRID=one way"), [Scenery, Sensor, Scenery, OneWay, Scenery]);
    assert_eq!(solid("art"), [Scenery, Sensor, Scenery, OneWay, Solid]);
    let refusal = |text: &str| read(&import().solid(text.parse().unwrap()), PROJECT, &[]).unwrap_err().to_string();
    assert!(refusal("Gird").ends_with(r#"the map has "Art", "Grid", "Things""#));
    assert!(refusal("Grid=5").contains(r#""4", "One_way", "dirt""#));
}

#[test]
fn entities_come_with_their_pivots_offsets_and_fields() {
    let level = level(PROJECT);
    assert_eq!((level.world_position, level.min, level.max), (vec2!(10, 2), vec2!(0, -2), vec2!(4, 0)));
    assert_eq!(level.fields.text("music"), Some("drip"));
    let bat = &level.entities[0];
    assert_eq!((bat.position, bat.center, bat.size, bat.body), (vec2!(2.5, -2), vec2!(2.5, -1.5), vec2!(0.5, 1), None));
    assert_eq!(bat.fields.list("speed"), [FieldValue::Number(fx!(2))]);
    assert_eq!(bat.fields.list("mate"), [FieldValue::Reference(bat.id.clone())]);
    assert_eq!(bat.fields.list("route"), [FieldValue::Point(vec2!(3.5, -0.5)), FieldValue::Empty]);
}

#[test]
fn a_separate_level_file_gives_the_same_level() {
    let mut project = project();
    let file = format!("\u{feff}{}", project["levels"][0]);
    project["levels"][0]["layerInstances"] = Value::Null;
    project["levels"][0]["externalRelPath"] = "map/Cave.ldtkl".into();
    assert_eq!(read(&import(), &project.to_string(), &[("map/Cave.ldtkl", &file)]).unwrap().levels, [level(PROJECT)]);
    assert!(read(&import(), &project.to_string(), &[]).unwrap_err().to_string().contains("Cave.ldtkl: cannot be read"));
}

#[test]
fn the_sparse_grid_of_early_versions_gives_the_same_level() {
    let mut project = project();
    let grid = &mut project["levels"][0]["layerInstances"][1];
    grid["intGridCsv"] = Value::Null;
    grid["intGrid"] = (0..4).map(|cell| json!({ "coordId": cell, "v": cell })).collect();
    let names = ["dirt", "ladder", "", "One_way"];
    project["defs"]["layers"][0]["intGridValues"] = names.iter().map(|name| json!({ "identifier": name })).collect();
    assert_eq!(level(&project.to_string()), level(PROJECT));
}

#[test]
fn each_world_lays_out_its_own_levels() {
    let mut project = project();
    let cave = std::mem::replace(&mut project["levels"], json!([]))[0].take();
    let world = |name, layout| json!({ "identifier": name, "worldLayout": layout, "levels": [cave, cave] });
    project["worlds"] = json!([world("Wide", "LinearHorizontal"), world("Deep", "LinearVertical")]);
    let levels = read(&import(), &project.to_string(), &[]).unwrap().levels;
    let places: Vec<_> = levels.iter().map(|level| (level.name.as_str(), level.world_position)).collect();
    let (wide, deep) = ("Wide/Cave", "Deep/Cave");
    assert_eq!(places, [(wide, Vec2::ZERO), (wide, vec2!(4, 0)), (deep, Vec2::ZERO), (deep, vec2!(0, -2))]);
}

#[test]
fn a_grid_of_zones_is_not_solid_beside_one_of_walls() {
    let mut project = project();
    let layers = project["levels"][0]["layerInstances"].as_array_mut().unwrap();
    let mut biomes = layers[1].clone();
    (biomes["__identifier"], layers[1]["__identifier"]) = ("Biomes".into(), "Walls".into());
    layers.push(biomes);
    let map = read(&import(), &project.to_string(), &[]).unwrap();
    let is_solid = |layer| map.contents.iter().any(|row| row.layer == layer && row.role == Solid);
    assert_eq!((is_solid("Walls"), is_solid("Biomes")), (true, false));
}
