//! What typical Tiled maps mean, and rules that say otherwise.

use tickback_levels::Role::*;
use tickback_levels::{Import, Role, Select};

use crate::common::*;

/// Gives each layer one tile in a column of its own, and returns what became of them.
fn roles(import: &Import, layers: &[(&str, u32)]) -> Vec<Role> {
    let paint = |(index, &(name, gid))| layer(name, index + 1, &[vec![0; index], vec![gid]].concat());
    let map = read(import, &tmx(&layers.iter().enumerate().map(paint).collect::<String>()), &[]).unwrap();
    let world = spawned(&map.levels[0]);
    (0..layers.len() as i32).map(|index| role_at(&world, index * 16 + 14, 14)).collect()
}

#[test]
fn names_decide_by_default() {
    let roles = |layers| roles(&import(), layers);
    assert_eq!(roles(&[("Tile Layer 1", 1), ("Background", 1), ("Tile Layer 2", 4)]), [Solid, Scenery, Sensor]);
    assert_eq!(
        roles(&[("Ground 2", 1), ("WallTorches", 1), ("Rocks", 2), ("BG", 2)]),
        [Solid, Scenery, Solid, Scenery]
    );
    assert_eq!(
        roles(&[("Ground", 1), ("collision_layer", 1), ("One-Way", 1), ("LAVA", 1)]),
        [Scenery, Solid, OneWay, Sensor]
    );
}

#[test]
fn marking_some_tiles_of_a_layer_leaves_the_others_out() {
    let marked =
        "<tileset><tile id='0'><properties><property name='Collides' value='true'/></properties></tile></tileset>";
    let map = read(&import(), &tmx(&layer("Ground", 2, &[1, 2])), &[("sets/t.tsx", marked)]).unwrap();
    assert_covers(&map.levels[0], &[(8, 8)], &[(24, 8)]);
}

#[test]
fn a_later_rule_counts_for_more() {
    let import = import().solid(Select::layer("back ground")).one_way(Select::class("Ladder"));
    assert_eq!(roles(&import, &[("Background", 1), ("Background", 4), ("Ground", 1)]), [Solid, OneWay, Scenery]);
}

#[test]
fn a_picture_is_solid_only_by_a_property() {
    let picture = |x, name, value| {
        let property = format!("<properties><property name='{name}' value='{value}'/></properties>");
        format!("<object gid='1' x='{x}' y='16'>{property}</object>")
    };
    let map = objects(
        "ground",
        &[picture(0, "bodyType", "static"), picture(16, "team", "red"), picture(32, "team", "blue")].concat(),
    );
    assert_covers(&level(&map), &[(8, 8)], &[(24, 8), (40, 8)]);
    let by_team = import().solid(Select::property("team").values(["Red"]));
    assert_covers(&read(&by_team, &map, &[]).unwrap().levels[0], &[(24, 8)], &[(8, 8), (40, 8)]);
}

#[test]
fn what_is_left_out_is_reported() {
    let map = read(&import(), &tmx(&(layer("Ground", 2, &[1, 1]) + &layer("Trees", 3, &[1, 5, 6]))), &[]).unwrap();
    let rows: Vec<_> = map.contents.iter().map(|row| (row.layer.as_str(), row.role, row.count)).collect();
    assert_eq!(rows, [("Ground", Solid, 2), ("Trees", Scenery, 3)]);
}
