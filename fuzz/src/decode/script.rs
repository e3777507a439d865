//! A script's values, and the Godot addon's reading of GDScript.

#[path = "../../../hosts/godot/src/lint/mod.rs"]
mod lint;

use arbitrary::Arbitrary;
use tickback::Difference;
use tickback::script::Value;

use super::edit::Edits;

const SOURCE: &str = include_str!("../../../hosts/godot/tests/project/rules/careless.gd");

#[derive(Arbitrary, Debug)]
pub(super) enum ScriptForgery {
    Value(Edits),
    Source(Edits, String),
}

impl ScriptForgery {
    pub(super) fn check(&self) -> bool {
        match self {
            Self::Value(edits) => check_value(edits),
            Self::Source(edits, more) => {
                check_source(&(String::from_utf8_lossy(&edits.apply(SOURCE.as_bytes())) + &**more))
            }
        }
    }
}

fn check_value(edits: &Edits) -> bool {
    let parts =
        vec![1.5.into(), "text".into(), Value::Bytes(vec![1, 2]), Value::Vector { x: 0.1.into(), y: 2.0.into() }];
    let model = Value::map([(Value::tagged("&", "key"), Value::List(parts)), (7.into(), true.into())]);
    let Ok(value) = Value::from_bytes(&edits.apply(&model.to_bytes().unwrap())) else { return false };
    assert_eq!(Value::from_bytes(&value.to_bytes().unwrap()).unwrap(), value);
    assert_eq!(Difference::first(&value, &value.clone()), None);
    Difference::all(&value, &model);
    true
}

/// Every finding names a line that exists, and line ends change none.
fn check_source(source: &str) -> bool {
    let findings = |source: String| {
        let script = lint::Script { path: "a".into(), source, state: vec!["luck".into()], is_on_body: true };
        lint::lint(&[&script], &lint::Handlers::new())
    };
    let found = findings(source.into());
    for finding in &found {
        let line: usize = finding.split(':').nth(1).unwrap().parse().unwrap();
        assert!((1..=source.lines().count()).contains(&line), "{finding}");
    }
    assert_eq!(findings(source.replace('\n', "\r\n")), found);
    !found.is_empty()
}
