//! The fields that bodies, shapes and parts have gained, in text and in bytes.

use serde::{Deserialize, Serialize};
use tickback::{Body, Fluid, Fx, Mix, Part, Prefab, PrefabBuf, Shape, decode_setup, encode_setup, fx, vec2};

use crate::scenes::*;

const BODY: Body = Body::dynamic().lock_x().disabled().center_of_mass(vec2!(0, -1)).gyration_radius(fx!(2)).tag(7);

const TEXT: &str = r#"
body = { kind = "dynamic", lock_x = true, disabled = true, center_of_mass = [0, -1], gyration_radius = 2, tag = 7 }
shapes = [
    { rect = [1, 0.5], corner_radius = 0.25, group = 3, friction_mix = "min", restitution_mix = "geometric_mean" },
    { circle = 1, rolling_resistance = 1, one_way = true },
    { circle = 2, fluid = { density = 2, drag = 4, flow = [-1, -3] } },
]
"#;

#[test]
fn a_level_file_sets_the_added_fields_and_they_survive_bytes_text_and_a_world() {
    let river = Fluid::water(fx!(2)).flow(vec2!(-1, -3));
    let rounded = Part::rounded_rect(Fx::ONE, Fx::HALF, fx!(0.25));
    let parts = vec![
        rounded.group(3).friction_mix(Mix::Min).restitution_mix(Mix::GeometricMean),
        Part::circle(Fx::ONE).rolling_resistance(Fx::ONE).one_way(),
        Part::circle(fx!(2)).fluid(river),
    ];
    let prefab: PrefabBuf = toml::from_str(TEXT).unwrap();
    assert_eq!(prefab, Prefab::new(BODY, parts).unwrap());

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct All {
        prefab: PrefabBuf,
        shapes: Vec<Shape>,
    }
    let all = All { shapes: prefab.shapes().collect(), prefab };
    assert_eq!(all.shapes[2], Shape::circle(fx!(2)).fluid(river));
    assert_eq!(decode_setup::<All>(&encode_setup(&all).unwrap()).unwrap().as_ref(), Some(&all));
    assert_eq!(toml::from_str::<All>(&toml::to_string(&all).unwrap()).unwrap(), all);

    let (mut first, mut second) = (world(awake()), world(awake()));
    let id = all.prefab.spawn(&mut first).unwrap();
    second.load_bytes(&first.to_bytes()).unwrap();
    let body = second.body(id).unwrap();
    assert_eq!((body.def(), body.shapes().map(|shape| shape.def()).collect()), (BODY, all.shapes));
    assert_eq!(second.checksum(), first.checksum());
}

/// Such a format writes a bool as a bool, and refuses to read it as anything else.
#[test]
fn they_survive_a_binary_format_that_describes_itself_whether_they_are_set_or_not() {
    let plain: PrefabBuf = Prefab::new(Body::dynamic().rewindable(), vec![Part::circle(Fx::ONE)]).unwrap();
    for prefab in [plain, toml::from_str(TEXT).unwrap()] {
        let (all, mut bytes) = ((prefab.shapes().collect::<Vec<_>>(), prefab), Vec::new());
        ciborium::into_writer(&all, &mut bytes).unwrap();
        assert_eq!(ciborium::from_reader::<(Vec<Shape>, PrefabBuf), _>(&bytes[..]).unwrap(), all);
    }
}
