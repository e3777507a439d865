//! What typical Tiled maps mean, and rules that say otherwise.

use tickback_levels::Role::*;
use tickback_levels::{Import, Role, Select, Warning};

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

/// An object layer with one box, at pixels 64 to 80.
fn boxed(layer: &str, name: &str, inner: &str) -> String {
    format!(
        "<objectgroup name='{layer}'><object name='{name}' x='64' width='16' height='16'>{inner}</object></objectgroup>"
    )
}

#[test]
fn objects_on_a_collision_layer_leave_the_ground_solid() {
    let slope = "<polygon points='0,16 16,0 16,16'/>".into();
    for inner in [property("bodyType", "dynamic"), property("sensor", "true"), slope] {
        assert_covers(&level(&tmx(&(layer("Ground", 1, &[1]) + &boxed("Physics", "", &inner)))), &[(8, 8)], &[]);
    }
    assert_eq!(roles(&import(), &[("Ground", 1), ("Collision", 4)]), [Solid, Sensor]);
}

#[test]
fn a_slope_or_a_wall_leaves_a_plain_floor_solid() {
    let floor = layer("Tile Layer 1", 1, &[1]);
    assert_covers(&level(&tmx(&layer("Tile Layer 1", 2, &[1, 2]))), &[(8, 8), (30, 14)], &[]);
    assert_covers(&level(&tmx(&(floor.clone() + &boxed("Things", "wall", "")))), &[(8, 8), (72, 8)], &[]);
    assert_covers(&level(&tmx(&(floor + &boxed("Collision", "", "")))), &[(72, 8)], &[(8, 8)]);
    // Whoever draws a box round the solid tiles means the others to be scenery.
    let set = tileset_with("<object width='16' height='15'/>");
    let map = read(&import(), &tmx(&layer("Tile Layer 1", 2, &[1, 2])), &[("sets/t.tsx", &set)]).unwrap();
    assert_covers(&map.levels[0], &[(8, 8)], &[(24, 8)]);
}

#[test]
fn a_word_counts_by_its_place_in_the_name() {
    for name in [
        "Sky Platforms",
        "Non-slip floor",
        "Collision (no grab)",
        "Wall_North",
        "Ground Front",
        "Platforms (ice)",
        "Bricks",
    ] {
        assert_eq!(roles(&import(), &[("Ground", 1), (name, 1)])[1], Solid, "{name}");
    }
    for name in ["Sky", "Wall shadows", "No collision", "NonSolid", "bg walls"] {
        assert_eq!(roles(&import(), &[(name, 1)]), [Scenery], "{name}");
    }
    for name in ["wall_no_grab", "sky_block", "shadow_stone", "solid_lava"] {
        assert_covers(&level(&tmx(&boxed("Collision", name, ""))), &[(72, 8)], &[]);
    }
}

#[test]
fn a_ground_name_in_the_background_is_scenery() {
    let far = layer("Far Terrain", 1, &[1]).replace("<layer", "<layer parallaxx='0.5'");
    let walls = format!("<group name='Background'>{}</group>", layer("Walls", 1, &[1]));
    assert!(level(&tmx(&(far + &walls))).bodies.is_empty());
}

#[test]
fn a_value_that_is_not_false_is_solid() {
    for (value, count) in [("wall", 1), ("2", 1), ("ture", 1), ("False", 0), ("0", 0), ("empty", 0)] {
        assert_eq!(level(&tmx(&boxed("Things", "it", &property("collision", value)))).bodies.len(), count, "{value}");
    }
}

#[test]
fn a_rule_for_a_whole_layer_keeps_what_the_map_marks() {
    let import = import().solid(Select::layer("Main"));
    assert_eq!(
        roles(&import, &[("Main", 1), ("Main", 4), ("One way", 1), ("Ground", 1)]),
        [Solid, Sensor, OneWay, Scenery]
    );
    let map = boxed("Main", "grass", &property("solid", "false"))
        + &boxed("Things", "crate", &property("bodyType", "dynamic"));
    let level = read(&import, &tmx(&map), &[]).unwrap().levels.remove(0);
    assert_eq!(level.bodies.iter().map(|body| body.name.as_str()).collect::<Vec<_>>(), ["crate"]);
}

#[test]
fn guesses_are_warned_of() {
    let warnings = |import: Import, content: &str| read(&import, &tmx(content), &[]).unwrap().warnings;
    let layers = ["Collision", "Ground", "Trees", "Background"].map(|name| layer(name, 1, &[1])).concat();
    assert_eq!(
        warnings(import(), &layers),
        [Warning::GroundLeftOut { layer: "Ground".into() }, Warning::TilesLeftOut { layer: "Trees".into() }]
    );
    assert_eq!(warnings(import().solid(Select::layer("Collision")), &layers), []);
    assert_eq!(
        warnings(import(), "<objectgroup name='Solid'><object id='1'><point/></object><object id='2'/></objectgroup>"),
        [Warning::NothingSolid { level: "map".into() }, Warning::NoSize { layer: "Solid".into(), id: "2".into() }]
    );
}

#[test]
fn a_property_is_found_quickly_among_many() {
    let many: String = (0..5000).map(|index| format!("<property name='p{index}' value='1'/>")).collect();
    let map =
        objects("Things", &format!("<properties>{many}</properties>{}", "<object><point/></object>".repeat(5000)));
    let start = std::time::Instant::now();
    read(&import().scenery(Select::property("p999")), &map, &[]).unwrap();
    // Reading every property for every object takes minutes in an unoptimised build.
    assert!(start.elapsed().as_secs() < 20);
}
