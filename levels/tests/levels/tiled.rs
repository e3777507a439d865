//! Where the parts of a Tiled map end up.

use tickback::*;
use tickback_levels::{Import, Role};

use crate::common::*;

const FLIP_X: u32 = 1 << 31;
const FLIP_Y: u32 = 1 << 30;
const FLIP_DIAGONAL: u32 = 1 << 29;

#[test]
fn merged_tiles_cover_exactly_the_painted_cells() {
    let (walls, floors) = (noise(900, 1), noise(900, 2));
    let level = level(&tmx(&(layer("Walls", 30, &walls) + &layer("Floor", 30, &floors))));
    let world = spawned(&level);
    for cell in 0..900 {
        let middle = Vec2::new(Fx::from_int(cell % 30) + Fx::HALF, -Fx::from_int(cell / 30) - Fx::HALF);
        let expected = walls[cell as usize] | floors[cell as usize];
        assert_eq!(world.overlap_point_vec(middle, Filter::new()).len(), expected as usize, "cell {cell}");
    }
}

#[test]
fn a_block_of_unlike_tiles_is_one_shape() {
    assert_eq!(shape_count(&level(&tmx(&layer("Ground", 3, &[1, 9, 1, 7, 1 | FLIP_X, 8])))), 1);
}

#[test]
fn every_encoding_gives_the_same_level() {
    let cells = [1, 0, 2 | FLIP_X, 1, 1, 1];
    let expected = level(&tmx(&layer("Ground", 3, &cells)));
    let with = |data: String| level(&tmx(&format!(r#"<layer name="Ground" width="3" height="2">{data}</layer>"#)));
    // Packed by Python's standard library and the `zstd` program.
    let packed = [
        ("", "AQAAAAAAAAACAACAAQAAAAEAAAABAAAA"),
        ("zlib", "eJxjZIAAJgaGBkYgDcMABugAhw=="),
        ("gzip", "H4sIAAAAAAACA2NkgAAmBoYGRiANwwDnhJ3qGAAAAA=="),
        ("zstd", "KLUv/QRolQAAgoEDCODpAADDbJkC772MfwEAbLEvhA=="),
    ];
    for (compression, text) in packed {
        let data = format!("<data encoding='base64' compression='{compression}'>\r\n  {text}\r\n</data>");
        assert_eq!(with(data), expected, "{compression}");
    }
    assert_eq!(with(format!("<data>{}</data>", cells.map(|gid| format!("<tile gid='{gid}'/>")).concat())), expected);
}

#[test]
fn flips_carry_a_collision_shape_to_each_of_its_eight_places() {
    // A pixel in the far half of the 8 x 4 box. The diagonal flip swaps x and y, and the others then mirror them.
    let places = [
        (0, (6, 2)),
        (FLIP_X, (10, 2)),
        (FLIP_Y, (6, 14)),
        (FLIP_X | FLIP_Y, (10, 14)),
        (FLIP_DIAGONAL, (2, 6)),
        (FLIP_DIAGONAL | FLIP_X, (14, 6)),
        (FLIP_DIAGONAL | FLIP_Y, (2, 10)),
        (FLIP_DIAGONAL | FLIP_X | FLIP_Y, (14, 10)),
    ];
    for (flips, inside) in places {
        let outside: Vec<_> = places.iter().map(|place| place.1).filter(|&pixel| pixel != inside).collect();
        assert_covers(&level(&tmx(&layer("Any", 1, &[3 | flips]))), &[inside], &outside);
    }
}

#[test]
fn a_tall_tile_stands_on_its_cell_and_moves_by_the_tile_offset() {
    let set = TILESET.replace(r#"tileheight="16">"#, r#"tileheight="48"><tileoffset x="100" y="0"/>"#);
    let map = read(&import(), &tmx(&layer("Any", 1, &[3])), &[("sets/t.tsx", &set)]).unwrap();
    assert_covers(&map.levels[0], &[(104, -30)], &[(104, 2), (4, -30)]);
}

#[test]
fn chunks_join_and_the_offsets_of_groups_add_up() {
    let chunks = r#"<group name="a" offsetx="100"><group name="b" offsety="-50">
        <layer name="Ground" width="9" height="9" offsetx="4"><data encoding="csv">
            <chunk x="-2" y="-1" width="2" height="1">0,1</chunk><chunk x="0" y="-1" width="2" height="1">1,0</chunk>
        </data></layer></group></group>"#;
    let level = level(&tmx(chunks).replace("<map ", "<map infinite='1' "));
    assert_covers(&level, &[(89, -65), (119, -51)], &[(87, -60), (121, -60), (100, -67), (100, -49)]);
    assert_eq!((shape_count(&level), level.min, level.max), (1, vec2!(5.5, 3.125), vec2!(7.5, 4.125)));
}

#[test]
fn objects_turn_clockwise_about_their_position() {
    let at = |rest: &str| {
        level(&objects("Collision", &format!("<object id='1' x='100' y='100' rotation='90' {rest}</object>")))
    };
    assert_covers(&at("width='40' height='10'>"), &[(91, 101), (99, 139)], &[(101, 120), (89, 120), (95, 141)]);
    assert_covers(
        &at("width='40' height='20'><ellipse/>"),
        &[(90, 101), (81, 120), (90, 139)],
        &[(83, 103), (79, 120)],
    );
    assert_covers(&at("width='40' height='20'><capsule/>"), &[(90, 101), (81, 110)], &[(81, 101), (79, 120)]);
    assert_covers(&at("><polygon points='0,0 40,0 40,40 30,10'/>"), &[(98, 130)], &[(80, 125), (102, 130)]);
    // A tile object hangs from its lower left corner, and its tile's shapes stretch with it.
    assert_covers(&at("gid='1' width='40' height='10'>"), &[(109, 139)], &[(99, 120)]);
    assert_covers(&at("gid='3' width='64' height='32'>"), &[(125, 131), (131, 101)], &[(123, 110), (128, 133)]);

    let line = at("><polyline points='0,0 16,0 16,32'/>");
    assert_eq!(line.entities[0].points, [vec2!(6.25, -6.25), vec2!(6.25, -7.25), vec2!(4.25, -7.25)]);
    assert_eq!(shape_count(&line), 2);
}

#[test]
fn an_object_overrides_its_template_and_keeps_the_rest() {
    let template = r#"<template><tileset firstgid="11" source="..\sets/t.tsx"/>
        <object name="crate" gid="14" width="32" height="16"><properties>
            <property name="bodyType" value="Dynamic"/><property name="hp" type="int" value="3"/>
        </properties></object></template>"#;
    let object = r#"<object id="5" template="things/crate.tx" x="16" y="48"><properties>
        <property name="hp" type="int" value="9"/><property name="key" type="object" value="6"/>
        <property name="loot" type="class"><properties><property name="odds" type="float" value="2.5e-1"/></properties></property>
    </properties></object>"#;
    let level = read(&import(), &objects("Things", object), &[("things/crate.tx", template)]).unwrap().levels.remove(0);
    let entity = level.entities_named("Crate").next().unwrap();
    assert_eq!((entity.class.as_str(), entity.position, entity.center), ("ladder", vec2!(1, -3), vec2!(2, -2.5)));
    assert_eq!([entity.fields.number("hp"), entity.fields.number("loot.odds")], [Some(fx!(9)), Some(fx!(0.25))]);
    assert_eq!(entity.fields.list("key"), [FieldValue::Reference("6".into())]);
    assert_eq!(level.bodies[entity.body.unwrap() as usize].prefab.body().kind(), BodyKind::Dynamic);
}

#[test]
fn far_coordinates_keep_every_digit() {
    // An `f32` has no value between 4,194,304 and 4,194,304.5.
    let level = level(&objects("Things", "<object id='1' x='4194304.125' y='-1.4e-14'><point/></object>"));
    assert_eq!(level.entities[0].position, vec2!(262144.0078125, 0));
}

#[test]
fn a_floor_longer_than_a_shape_may_be_is_cut_up() {
    let map = read(&Import::metres_per_tile(fx!(100)), &tmx(&layer("Ground", 300, &[1; 300])), &[]).unwrap();
    let world = spawned(&map.levels[0]);
    assert!((0..300).all(|cell| role_at(&world, cell * 1600 + 800, 800) == Role::Solid));
}

#[test]
fn line_ends_and_a_byte_order_mark_change_no_bit() {
    let note = "<properties><property name='note'>one\ntwo</property></properties>";
    let unix = format!(
        "<?xml version='1.0'?>\n<!DOCTYPE map SYSTEM 'map.dtd'>\n{}",
        tmx(&(layer("Ground", 2, &[1, 2]) + note))
    );
    let windows = level(&format!("\u{feff}{}", unix.replace('\n', "\r\n")));
    assert_eq!((windows.fields.text("note"), &windows), (Some("one\ntwo"), &level(&unix)));
}

#[test]
fn a_level_survives_text_and_binary_formats() {
    let level = level(include_str!("files/everything.tmx"));
    assert_eq!(postcard::from_bytes::<Level>(&postcard::to_allocvec(&level).unwrap()).unwrap(), level);
    assert_eq!(serde_json::from_str::<Level>(&serde_json::to_string(&level).unwrap()).unwrap(), level);
}

#[test]
fn a_level_that_does_not_fit_spawns_nothing() {
    let level = level(&objects("Solid", &"<object width='16' height='16'/>".repeat(3)));
    for capacity in [Capacity::bodies(2), Capacity::bodies(3).shapes(2)] {
        let mut world = World::new(capacity, Settings::new()).unwrap();
        let before = world.to_bytes();
        assert!(level.spawn(&mut world).is_err());
        assert_eq!(world.to_bytes(), before);
    }
}

#[test]
fn an_instance_with_another_tile_keeps_nothing_of_the_old_one() {
    let template = "<template><tileset firstgid='1' source='sets/t.tsx'/><object name='it' gid='4'/></template>";
    let map = read(&import(), &objects("Things", "<object template='a.tx' gid='1'/>"), &[("a.tx", template)]).unwrap();
    let entity = &map.levels[0].entities[0];
    assert_eq!((entity.name.as_str(), entity.class.as_str()), ("it", ""));
}

#[test]
fn a_tile_object_moves_by_the_tile_offset_and_has_its_tilesets_properties() {
    let extra = format!(r#"tileheight="16"><tileoffset x="32" y="16"/>{}"#, property("solid", "true"));
    let set = TILESET.replace(r#"tileheight="16">"#, &extra);
    for gid in [1, 3] {
        let map = objects("Things", &format!("<object gid='{gid}' y='16'/>"));
        let level = read(&import(), &map, &[("sets/t.tsx", &set)]).unwrap().levels.remove(0);
        assert_covers(&level, &[(34, 18)], &[(2, 2)]);
        assert_eq!(level.entities[0].center, vec2!(2.5, -1.5));
    }
}

#[test]
fn a_collision_shape_can_make_its_object_move() {
    let set = tileset_with(&format!("<object width='16' height='16'>{}</object>", property("bodyType", "dynamic")));
    let map = read(&import(), &objects("Things", "<object gid='1'/>"), &[("sets/t.tsx", &set)]).unwrap();
    assert_eq!(map.levels[0].bodies[0].prefab.body().kind(), BodyKind::Dynamic);
}

#[test]
fn a_float_too_large_for_fixed_point_is_text() {
    let map = tmx("<properties><property name='seed' type='float' value='1e+12'/></properties>");
    assert_eq!(level(&map).fields.text("seed"), Some("1000000000000"));
}
