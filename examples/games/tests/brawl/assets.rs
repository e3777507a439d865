//! The asset file, as shipped and as people edit it.

use tickback::{Rng, Simulation};
use tickback_games::brawl::{Assets, Brawl, Rules};

const FILE: &str = include_str!("../../assets/brawl.toml");

#[test]
fn the_shipped_file_holds_the_built_in_assets() {
    assert_eq!(toml::from_str::<Assets>(FILE).unwrap(), Assets::default());
}

/// Each is a piece of the file, what is typed in its place, the start of the line to blame, and the cause.
const MISTAKES: &[(&str, &str, &str, &str)] = &[
    ("run_speed = 7.5", "run_sped = 7.5", "run_sped", "unknown field `run_sped`"),
    ("run_speed = 7.5", "run_speed = 7,5", "run_speed", "unexpected key or value"),
    ("run_speed = 7.5", "run_speed = \"fast\"", "run_speed", "a decimal number"),
    ("run_speed = 7.5", "run_speed = 450", "run_speed", "450 is outside 0..=100"),
    ("run_speed = 7.5", "run_speed = nan", "run_speed", "not a number"),
    ("run_speed = 7.5", "", "[fighter]", "missing field `run_speed`"),
    ("max_slope = 50", "max_slope = 89", "mover", "max slope 89 is outside 0..=80"),
    ("period_ticks = 600", "period_ticks = 0", "period_ticks = 0", "0 is outside 60..=3600"),
    ("circle = 0.26", "circle = 64", "prop.body = { kind = \"dynamic\", mass = 0.4", "metres, not pixels"),
    ("restitution = 0.6", "restitution = 6", "prop.shapes = [{ circle", "restitution 6 is outside 0..=1"),
    ("mass = 0.4", "mass = -1", "prop.body = { kind = \"dynamic\", mass = -1", "mass -1 is outside"),
    ("[9, 0], [10.2, 0.6]", "[9, -6], [10.2, 0.6]", "[[stage.ground.shapes]]   # the right", "crosses"),
    ("\"kinematic\", position = [14", "\"static\", position = [14", "prop.body = { kind = \"static\"", "kinematic"),
    ("[[-4, -0.1], [4, -0.1]]", "[[4, -0.1], [-4, -0.1]]", "ends", "span from left end to right end"),
    (", [8, 4.5]]", ", [8, 4.5], [0, 0]]", "spawns", "at most 4 entries"),
    ("[4, -0.1]]", "[4, -0.1], [5, 0]]", "ends", "at most 2 entries"),
    ("pivot = [0, 9.5]", "pivot = [0, 9,5]", "pivot", "more than 2 numbers"),
    (", [8, 4.5]]", "]", "[stage]", "needs 4 points"),
    ("max = [21, 16]", "max = [21, 3]", "[stage]", "inside `blast_zone`"),
];

#[test]
fn a_mistake_gets_its_line_and_its_cause() {
    for &(right, wrong, line, cause) in MISTAKES {
        let text = FILE.replacen(right, wrong, 1);
        let error = toml::from_str::<Assets>(&text).expect_err(wrong);
        let line_start = text[..error.span().unwrap().start].rfind('\n').unwrap() + 1;
        assert!(text[line_start..].starts_with(line) && error.message().contains(cause), "for {wrong}: {error}");
    }
}

#[test]
fn a_stage_needs_no_lifts_bridges_hazards_or_items() {
    let cut =
        |text: &str, from: &str, to: &str| text.replace(&text[text.find(from).unwrap()..text.find(to).unwrap()], "");
    let text = cut(&FILE[..FILE.find("[[stage.lifts]]").unwrap()], "[[items.kinds]]", "[stage]");
    let mut sim = Simulation::<Brawl>::new(toml::from_str(&text).unwrap(), Rules::new(2), 1).unwrap();
    (0..700).for_each(|_| sim.tick(&[]).unwrap());
    assert_eq!((sim.world().body_count(), sim.finished()), (3, false));
}

#[test]
fn whatever_numbers_the_file_accepts_can_be_played() {
    const EXTREMES: [&str; 14] =
        ["0", "0.0001", "0.1", "1", "-1", "2", "5", "24", "30", "60", "100", "-200", "255", "1000000"];
    let bare: String = FILE.lines().map(|line| format!("{}\n", line.split('#').next().unwrap())).collect();
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.' || c == '-';
    let mut rng = Rng::new(1);
    let mut changes = 0;
    for seed in 0..40 {
        let mut text = bare.clone();
        for _ in 0..60 {
            let from = rng.below(text.len() as u32) as usize;
            let Some(digit) = text[from..].find(|c: char| c.is_ascii_digit()).map(|at| from + at) else { continue };
            let start = text[..digit].trim_end_matches(is_numeric).len();
            let rest = text[digit..].trim_start_matches(is_numeric);
            let edited = format!("{}{}{rest}", &text[..start], EXTREMES[rng.below(14) as usize]);
            if toml::from_str::<Assets>(&edited).is_ok() {
                (text, changes) = (edited, changes + 1);
            }
        }
        let started = Simulation::<Brawl>::new(toml::from_str(&text).unwrap(), Rules::new(4), seed);
        let mut sim = started.unwrap_or_else(|error| panic!("{error}, with\n{text}"));
        (0..700).for_each(|_| sim.tick(&[]).unwrap());
        assert!(!sim.finished(), "the match stopped, with\n{text}");
    }
    assert!(changes > 800, "only {changes} edits were accepted");
}
