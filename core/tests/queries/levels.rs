//! Concave outlines, chains, and bodies read from text.

use serde::Deserialize;
use tickback::{Angle, Body, Capacity, Filter, Part, Prefab, PrefabBuf, Rng, Settings, Shape, Vec2, World, fx, vec2};

use crate::reference::{Outline, outlines, side};
use crate::scenes::*;

fn area(outline: &Outline) -> f64 {
    outline.edges().map(|(a, b)| side([0.0; 2], a, b)).sum::<f64>().abs() / 2.0
}

/// Checks that the pieces spawn, have the outline's area, and cover each point inside it once. Returns their number.
fn check_filled(points: &[Vec2]) -> usize {
    let (mut world, whole, mut rng) = (world(), Outline::new(points, 0.0), Rng::new(1));
    world.spawn_shapes(Body::fixed(), Shape::outline(points).unwrap()).unwrap();
    let pieces = outlines(&world);
    assert_near(pieces.iter().map(|(_, piece)| area(piece)).sum(), area(&whole), area(&whole) * 1e-3);
    for point in (0..300).map(|_| floats(random_point(&mut rng, 10))).filter(|&point| whole.to_rim(point) > 0.005) {
        assert_eq!(pieces.iter().filter(|(_, piece)| piece.holds(point)).count(), usize::from(whole.holds(point)));
    }
    pieces.len()
}

fn points(pairs: &[[i32; 2]]) -> Vec<Vec2> {
    pairs.iter().map(|&[x, y]| at(x.into(), y.into())).collect()
}

#[test]
fn random_outlines_are_filled_exactly_in_either_winding() {
    let mut rng = Rng::new(2);
    for count in (3..60).chain([200, 512]) {
        let spokes = (0..count).map(|i| Angle::from_ratio(i, count).direction() * rng.range(fx!(1), fx!(10)));
        let mut star: Vec<_> = spokes.collect();
        check_filled(&star);
        star.reverse();
        check_filled(&star);
    }
    check_filled(&(0..512).map(|i| Angle::from_ratio(i, 512).direction() * 9).collect::<Vec<_>>());
}

#[test]
fn outlines_on_a_grid_are_filled_despite_points_in_line() {
    let mut rng = Rng::new(3);
    for _ in 0..200 {
        let mut skyline = |sign: i32| -> Vec<_> {
            let column = |x| [[x, x + 1].map(|x| x * sign), [(1 + rng.below(4) as i32) * sign; 2]];
            (-8..8).map(column).flat_map(|[x, y]| [[x[0], y[0]], [x[1], y[1]]]).collect()
        };
        check_filled(&points(&[skyline(1), skyline(-1)].concat()));
    }
    let spiral = [[0, 0], [9, 0], [9, 9], [2, 9], [2, 4], [5, 4], [5, 5], [3, 5], [3, 8], [8, 8], [8, 1], [0, 1]];
    assert!(check_filled(&points(&spiral)) <= 6);
    assert_eq!(check_filled(&points(&[[0, 0], [2, 0], [4, 0], [4, 4], [4, 4], [0, 4], [0, 0]])), 1);
    assert_eq!(check_filled(&points(&[[0, 0], [4, 0], [4, 1], [1, 1], [1, 4], [0, 4]])), 2);
}

#[test]
fn any_scribble_is_filled_or_refused() {
    let mut rng = Rng::new(4);
    let scribble = |_| (0..4 + rng.below(5)).map(|_| [0; 2].map(|_| rng.below(5) as i32 * 4 - 8)).collect::<Vec<_>>();
    let sound: Vec<_> =
        (0..3_000).map(scribble).map(|it| points(&it)).filter(|it| Shape::outline(it).is_ok()).collect();
    assert!(sound.len() > 300 && sound.iter().all(|outline| check_filled(outline) > 0));
}

#[test]
fn a_bad_outline_or_chain_is_refused_with_its_cause() {
    let refusal = |pairs: &[[i32; 2]]| Shape::outline(&points(pairs)).err().unwrap().to_string();
    assert_eq!(
        refusal(&[[0, 0], [2, 2], [2, 0], [0, 2]]),
        "an outline crosses itself near (1, 1): see the edges that start at (0, 0) and (2, 0)"
    );
    assert!(refusal(&[[0, 0], [4, 0], [4, 4], [2, 0], [0, -4]]).contains("near (2, 0)"));
    assert!(refusal(&[[0, 0], [1, 1], [3, 3]]).contains("on one line"));
    assert!(refusal(&[[1, 1]; 3]).contains("on one line"));
    assert!(refusal(&[]).contains("point count 0 is outside 3..=1048576"));
    assert!(refusal(&vec![[0, 0]; 1_048_577]).contains("point count 1048577"));
    assert!(refusal(&[[0, 0], [i32::MAX, 0], [0, 1]]).contains("not pixels"));
    assert!(Shape::chain(&[Vec2::X; 2]).is_err() && Shape::chain_loop(&[Vec2::X, Vec2::Y]).is_err());
}

#[test]
fn a_chain_has_a_segment_for_each_gap_and_a_loop_closes_once() {
    let [a, b, c] = [Vec2::ZERO, Vec2::X, Vec2::Y];
    let ring = [Shape::segment(a, b), Shape::segment(b, c), Shape::segment(c, a)];
    assert!(Shape::chain(&[a, b, b, c]).unwrap().eq(ring[..2].iter().copied()));
    assert!(Shape::chain_loop(&[a, b, c]).unwrap().eq(ring));
    assert!(Shape::chain_loop(&[a, b, c, a]).unwrap().eq(ring));
}

const STAGE: &str = r#"
body = { kind = "kinematic", position = [0, 5], tag = 7 }
shapes = [
    { rect = [2, 0.5], offset = [1, 0], angle = 90, friction = 0.25, surface_speed = -2, one_way = true },
    { circle = 0.5, sensor = true, layers = 0b10, mask = 0b110, tag = 3 },
    { capsule = { a = [0, 0], b = [0, 1], radius = 0.25 }, density = 2, restitution = 0.5 },
    { outline = [[0, 0], [4, 0], [4, 1], [1, 1], [1, 4], [0, 4]], friction = 0 },
    { chain = [[0, 0], [1, 0], [2, 1]] },
    { loop = [[0, 0], [1, 0], [2, 1]] },
]
"#;

#[test]
fn a_prefab_spawns_what_its_text_says_with_or_without_a_heap() {
    let plain = [
        Shape::rect(fx!(2), fx!(0.5))
            .at(Vec2::X)
            .rotated(Angle::QUARTER)
            .friction(fx!(0.25))
            .surface_speed(fx!(-2))
            .one_way(),
        Shape::circle(fx!(0.5)).sensor().layers(2, 6).tag(3),
        Shape::capsule(Vec2::ZERO, Vec2::Y, fx!(0.25)).density(fx!(2)).restitution(fx!(0.5)),
    ];
    let (bend, line) = (points(&[[0, 0], [4, 0], [4, 1], [1, 1], [1, 4], [0, 4]]), points(&[[0, 0], [1, 0], [2, 1]]));
    let shapes = plain.into_iter().chain(Shape::outline(&bend).unwrap().map(|piece| piece.friction(fx!(0))));
    let shapes = shapes.chain(Shape::chain(&line).unwrap()).chain(Shape::chain_loop(&line).unwrap());
    let mut worlds = [world(), world(), world()];
    worlds[0].spawn_shapes(Body::kinematic().at(vec2!(0, 5)).tag(7), shapes).unwrap();

    let prefab: PrefabBuf = toml::from_str(STAGE).unwrap();
    prefab.spawn(&mut worlds[1]).unwrap();
    assert_eq!(toml::from_str(&toml::to_string(&prefab).unwrap()), Ok(prefab.clone()));
    let bytes = postcard::to_allocvec(&prefab).unwrap();
    let bounded: Prefab<heapless::Vec<Part<heapless::Vec<Vec2, 8>>, 8>> = postcard::from_bytes(&bytes).unwrap();
    bounded.spawn(&mut worlds[2]).unwrap();
    assert_eq!(worlds[0].overlap_point::<9>(vec2!(0.5, 8), Filter::new()).len(), 1);
    let [expected, rest @ ..] = worlds.map(|mut world| world.checksum());
    assert_eq!(rest, [expected; 2]);
}

#[test]
fn a_prefab_built_in_code_equals_the_one_read_and_is_checked_alike() {
    let line = points(&[[0, 0], [1, 0], [2, 1]]);
    let parts = vec![
        Part::rect(fx!(2), fx!(0.5))
            .at(Vec2::X)
            .rotated(Angle::QUARTER)
            .friction(fx!(0.25))
            .surface_speed(fx!(-2))
            .one_way(),
        Part::circle(fx!(0.5)).sensor().layers(2, 6).tag(3),
        Part::capsule(Vec2::ZERO, Vec2::Y, fx!(0.25)).density(fx!(2)).restitution(fx!(0.5)),
        Part::outline(points(&[[0, 0], [4, 0], [4, 1], [1, 1], [1, 4], [0, 4]])).friction(fx!(0)),
        Part::chain(line.clone()),
        Part::chain_loop(line),
    ];
    assert_eq!(Prefab::new(Body::kinematic().at(vec2!(0, 5)).tag(7), parts).ok(), toml::from_str(STAGE).ok());
    assert!(PrefabBuf::new(Body::fixed(), vec![Part::outline(vec![])]).is_err());
    assert!(PrefabBuf::new(Body::fixed(), vec![Part::circle(fx!(0))]).is_err());
}

#[test]
fn a_mistake_in_a_level_file_gets_its_line_and_cause() {
    #[derive(Debug, Deserialize)]
    struct Level {
        #[serde(rename = "bodies")]
        _bodies: Vec<PrefabBuf>,
    }
    let sound = "[[bodies]]\nshapes = [{ circle = 1 }]\n\n[[bodies]]\nshapes = [\n  { circle = 1 },\n";
    let cases = [
        ("{ circle = -1 }]", 7, "circle radius -1 is outside"),
        ("{ circle = 1, rect = [1, 1] }]", 7, "exactly one of"),
        ("{ friction = 1 }]", 7, "exactly one of"),
        ("{ circle = 1, fiction = 1 }]", 7, "unknown field `fiction`"),
        ("{ outline = [[0, 0], [2, 2], [2, 0], [0, 2]] }]", 7, "crosses"),
        ("{ circle = 640 }]\nbody.kind = 'dynamic'", 4, "not pixels"),
        ("]\nbody.velocity = [1, 0]", 4, "a static body cannot have a velocity"),
    ];
    for (rest, line, cause) in cases {
        let error = toml::from_str::<Level>(&format!("{sound}{rest}")).unwrap_err().to_string();
        assert!(error.contains(&format!("line {line},")) && error.contains(cause), "{error}");
    }
}

#[test]
fn a_prefab_that_does_not_fit_adds_nothing() {
    let mut world = World::new(Capacity::bodies(4).shapes(9), Settings::new()).unwrap();
    let before = world.checksum();
    let error = toml::from_str::<PrefabBuf>(STAGE).unwrap().spawn(&mut world).unwrap_err();
    assert!(error.to_string().contains("room for only 9 shapes"));
    assert!(world.spawn_shapes(Body::fixed(), std::iter::repeat(Shape::circle(fx!(1)))).is_err());
    assert_eq!(world.checksum(), before);
}
