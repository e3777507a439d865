//! What cannot be imported is refused, with its place.

use std::io::Write;

use base64::prelude::*;
use tickback::Fx;
use tickback_levels::Import;
use tickback_levels::ImportErrorKind::{self, *};

use crate::common::*;

#[track_caller]
fn assert_refused(map: &str, others: &[(&str, &str)], kind: ImportErrorKind, words: &str) {
    let error = read(&import(), map, others).unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(words), "{:?}: {error}", error.kind());
}

#[test]
fn unsupported_and_damaged_maps_name_the_place() {
    let ground = tmx(&layer("Ground", 2, &[1, 1]));
    assert_refused(
        &ground.replace("orthogonal", "isometric"),
        &[],
        Unsupported,
        r#"layer "Ground": the map is isometric"#,
    );
    assert_refused(&ground.replace("t.tsx", "gone.tsx"), &[], Unreadable, "gone.tsx: cannot be read");
    assert_refused(&ground, &[("sets/t.tsx", "{}")], Unsupported, "t.tsx: this tileset is JSON");
    assert_refused(&ground.replace("1,1", "1"), &[], Invalid, r#"layer "Ground": 2 x 1 cells are declared"#);
    assert_refused(
        &ground.replace(r#"firstgid="1""#, r#"firstgid="5""#),
        &[],
        Invalid,
        "row 0: tile 1 is in no tileset",
    );
    assert_refused(&tmx("<imagelayer name='Collision'/>"), &[], Unsupported, r#"layer "Collision": an image layer"#);
    assert_refused(r#"{"tiledversion": "1.10"}"#, &[], Unsupported, "save the map as TMX");

    let bow = objects("Solid", "<object id='7' name='bow'><polygon points='0,0 32,32 32,0 0,32'/></object>");
    assert_refused(&bow, &[], Invalid, r#"layer "Solid": object 7 "bow": an outline crosses itself"#);
    assert_refused(&objects("Solid", "<object id='7' x='NaN'/>"), &[], TooLarge, "object 7: x: NaN");
    let dot = "<object id='7'><properties><property name='solid' value='true'/></properties><point/></object>";
    assert_refused(&objects("Things", dot), &[], Unsupported, "object 7: it is marked as solid");
    assert_eq!(read(&Import::pixels_per_metre(Fx::ZERO), &ground, &[]).unwrap_err().kind(), BadOption);
}

#[test]
fn a_senseless_physics_property_is_refused_only_where_it_would_count() {
    let with = |name: &str| {
        format!(
            "<object id='7' name='fog' width='9' height='9'><properties><property name='{name}' value='thick'/></properties></object>"
        )
    };
    assert_eq!(level(&objects("Things", &with("density"))).entities[0].fields.text("density"), Some("thick"));
    assert_refused(&objects("Solid", &with("density")), &[], Invalid, r#"object 7 "fog": property "density""#);
    assert_refused(&objects("Things", &with("bodyType")), &[], Invalid, "not static, kinematic or dynamic");
}

#[test]
fn a_cycle_of_templates_is_refused() {
    let [a, b] = ["x/../b.tx", "a.tx"].map(|next| format!("<template><object template='{next}'/></template>"));
    let map = objects("Things", "<object id='1' template='a.tx'/>");
    assert_refused(&map, &[("a.tx", &a), ("b.tx", &b)], Invalid, "template a.tx: it refers back to itself");
}

#[test]
fn small_files_that_stand_for_too_much_are_refused() {
    let sized =
        |side: u32, data: &str| tmx(&format!("<layer name='Big' width='{side}' height='{side}'>{data}</layer>"));
    assert_refused(
        &sized(4_000_000_000, "<data encoding='csv'>1</data>"),
        &[],
        TooLarge,
        r#"layer "Big": the map is too large"#,
    );

    // The damage at its end would be reported if it were inflated to there.
    let mut packer = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(&vec![0; 1 << 18]).unwrap();
    let mut bomb = packer.finish().unwrap();
    *bomb.last_mut().unwrap() ^= 1;
    let data = format!("<data encoding='base64' compression='zlib'>{}</data>", BASE64_STANDARD.encode(bomb));
    assert_refused(&sized(2, &data), &[], Invalid, "the data has more");

    let nested = tmx(&("<group>".repeat(20_000) + &"</group>".repeat(20_000)));
    assert_refused(&nested, &[], TooLarge, "groups are nested more than 32 deep");

    assert_refused("<!DOCTYPE map [<!ENTITY a 'b'>]><map/>", &[], Unsupported, "entities");
}

#[test]
fn a_bad_shape_is_described_in_pixels() {
    let (ground, bow) = (tmx(&layer("Ground", 1, &[1])), "<polygon points='0,0 16,16 16,0 0,16'/>");
    let refuse_tile =
        |shape: &str, words| assert_refused(&ground, &[("sets/t.tsx", &tileset_with(shape))], Invalid, words);
    refuse_tile(
        &format!("<object>{bow}</object>"),
        r#"tileset "t": tile 0: an outline crosses itself near pixel 8, 8"#,
    );
    refuse_tile("<object width='16' height='0.25'/>", "16 x 0.25 pixels, but must be from 0.32 to 160000 pixels");
    assert_refused(
        &objects("Solid", &format!("<object x='320' y='160'>{bow}</object>")),
        &[],
        Invalid,
        "pixel 328, 168",
    );
    assert_refused(&objects("Solid", "<object width='400000' height='16'/>"), &[], Invalid, "400000 x 16 pixels");
}

#[test]
fn a_level_with_more_shapes_than_a_world_holds_is_refused() {
    let points: String = (0..=1100).map(|step| format!("{step},{} ", step % 2 * 8)).collect();
    let set = tileset_with(&format!("<object><polyline points='{points}'/></object>"));
    assert_refused(
        &tmx(&layer("Ground", 1000, &[1; 1000])),
        &[("sets/t.tsx", &set)],
        TooLarge,
        "1048576 shapes in a level",
    );
}

#[test]
fn a_tile_past_the_end_of_its_tileset_is_refused_unless_that_is_a_collection() {
    let (map, set) = (tmx(&layer("Ground", 1, &[9])), "<tileset name='t' tilecount='8' columns='4'/>");
    assert_refused(&map, &[("sets/t.tsx", set)], Invalid, r#"tile 9 is past the end of tileset "t""#);
    read(&import(), &map, &[("sets/t.tsx", &set.replace('4', "0"))]).unwrap();
}

#[test]
fn an_element_with_too_many_attributes_is_refused() {
    let attributes: String = (0..257).map(|index| format!(" a{index}='>'")).collect();
    assert_refused(&tmx(&format!("<group{attributes}/>")), &[], TooLarge, "more than 256 attributes");
}
