//! `level info` and `level view`, on the guide's map.

use serde_json::Value;

use crate::{assert_refused, demo};

fn figures(flags: &str) -> [f64; 4] {
    let run = demo(&format!("level info assets/hill.tmx --json {flags}"));
    assert_eq!(run.status, Some(0), "{}", run.stderr);
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    ["levels", "shapes", "entities", "solid_area"].map(|field| report[field].as_f64().unwrap())
}

#[test]
fn info_measures_in_tiles_at_any_scale() {
    // 42 whole tiles in 4 rows, 6 halves, 12 quarters in 4 ledges, a disc a tile across, and a sensor.
    assert_eq!(figures(""), [1.0, 16.0, 4.0, 48.785]);
    assert_eq!(figures("--pixels-per-metre 7"), figures(""));
    assert_eq!(figures("--solid ground=1"), [1.0, 10.0, 4.0, 45.785]); // the ledges and the disc stay
}

#[test]
fn mistakes_get_one_line_with_the_real_names() {
    assert_refused("level info assets/hill.tmx --solid Grund", r#""Ground", "Things""#);
    assert_refused("level view assets/hill.tmx --level cave", r#"the file has "hill""#);
    assert_refused("level view assets/none.tmx", "none.tmx: cannot be read");
    assert_refused("level info assets/blocks.png", "not UTF-8");
}
