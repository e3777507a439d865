use std::collections::BTreeMap;

use serde::Serialize;
use tickback::*;

use crate::runner::*;

#[derive(Clone, Serialize)]
enum Mode {
    Idle,
    Charging { charge: Fx },
    Stunned(u8),
}

#[derive(Clone, Serialize)]
struct Wrestler {
    mode: Mode,
    facing: Angle,
    target: Option<u8>,
}

#[derive(Clone, Serialize)]
struct State {
    wrestlers: Vec<Wrestler>,
    scores: BTreeMap<u8, i64>,
    name: String,
}

/// The differences that `change` makes, after checking that both ways of finding the first agree.
fn after(change: impl FnOnce(&mut State)) -> Vec<String> {
    let wrestler = Wrestler { mode: Mode::Charging { charge: fx!(0.5) }, facing: Angle::ZERO, target: None };
    let before = State { wrestlers: vec![wrestler; 3], scores: [(4, 1)].into(), name: "é".repeat(100) };
    let mut changed = before.clone();
    change(&mut changed);
    let all = Difference::all(&before, &changed);
    assert_eq!(Difference::first(&before, &changed).as_ref(), all.first());
    all.iter().map(Difference::to_string).collect()
}

#[test]
fn equal_values_have_no_differences() {
    assert!(after(|_| ()).is_empty());
}

#[test]
fn fields_are_named_and_shown_in_their_units() {
    let found = after(|state| {
        state.wrestlers[1].facing = Angle::QUARTER;
        state.wrestlers[2].mode = Mode::Charging { charge: fx!(0.52) };
        state.scores.insert(4, 2);
    });
    let expected =
        ["wrestlers[1].facing: 0° vs 90°", "wrestlers[2].mode.charge: 0.5 vs 0.52", "scores[0].value: 1 vs 2"];
    assert_eq!(found, expected);
}

#[test]
fn changes_of_shape_are_named_before_their_contents() {
    let found = after(|state| state.wrestlers[0].mode = Mode::Stunned(3));
    let expected = [
        "wrestlers[0].mode: Charging vs Stunned",
        "wrestlers[0].mode.charge: 0.5 vs absent",
        "wrestlers[0].mode: absent vs 3",
    ];
    assert_eq!(found, expected);
    assert_eq!(after(|state| state.wrestlers[0].mode = Mode::Idle)[0], "wrestlers[0].mode: Charging vs Idle");
    assert_eq!(after(|state| state.wrestlers[1].target = Some(2))[0], "wrestlers[1].target: None vs Some");
    let shorter = after(|state| state.wrestlers.truncate(2));
    assert_eq!(shorter[0], "wrestlers.len: 3 vs 2");
    assert!(shorter[1..].iter().all(|line| line.starts_with("wrestlers[2]")), "{shorter:?}");
}

#[test]
fn difference_beyond_the_cut_of_a_long_value_is_still_found() {
    let found = after(|state| state.name.push('!'));
    assert!(found.len() == 1 && found[0].starts_with("name: \"éé") && found[0].ends_with('…'), "{found:?}");
}

#[test]
fn one_step_of_a_number_shows() {
    let found = Difference::first(&vec2!(1, 2), &Vec2::new(fx!(1), fx!(2) + Fx::EPSILON)).unwrap();
    assert_eq!((found.path(), found.left(), found.right()), ("y", Some("2"), Some("2.0000000002")));
}

#[test]
fn simulations_differ_in_game_and_world_fields() {
    let mut later = sim();
    later.tick(&[Some([1])]).unwrap();
    let found: Vec<_> = Difference::all(&sim(), &later).iter().map(Difference::to_string).collect();
    assert_eq!(found[..2], ["frame: 0 vs 1", "game.swings: 0 vs 1"]);
    assert!(found.iter().any(|line| line.starts_with("world.bodies") && line.contains(".x: 0 vs 0.")), "{found:?}");
}
