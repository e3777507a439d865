#![expect(clippy::disallowed_types, reason = "a script has floats")]

use proptest::prelude::*;
use serde::{Deserialize, Serialize};
use tickback::script::{MAX_DEPTH, Map, Value};
use tickback::*;

use crate::property::seeded;

/// Its setup is its state.
#[derive(Clone, Serialize, Deserialize)]
struct Scripted(Value);

impl Game for Scripted {
    const NAME: &'static str = "scripted";
    type Assets = ();
    type Setup = Value;
    type Input = Stick;
    type Command = ();
    type Event = ();

    fn seats(_: &Value) -> usize {
        1
    }

    fn start(setup: &Value, _: &mut Start<Self>) -> Result<Self, Error> {
        Ok(Self(setup.clone()))
    }

    fn tick(&mut self, _: &mut Tick<Self>) {}
}

fn checksum(value: &Value) -> u64 {
    Simulation::<Scripted>::new((), value.clone(), 0).unwrap().checksum()
}

fn first(left: Value, right: Value) -> String {
    Difference::first(&left, &right).unwrap().to_string()
}

/// From few parts, so that two are often nearly the same.
fn values() -> impl Strategy<Value = Value> {
    let leaves = prop::sample::select(vec![
        Value::Null,
        false.into(),
        0.into(),
        0.0.into(),
        (-0.0).into(),
        "0".into(),
        Value::Bytes(vec![0]),
        Value::Vector { x: 0.0.into(), y: 1.0.into() },
    ]);
    leaves.prop_recursive(2, 6, 2, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::List),
            (inner.clone(), any::<bool>()).prop_map(|(value, is_swapped)| {
                let keys = if is_swapped { ["b", "a"] } else { ["a", "b"] };
                Value::map(keys.map(|key| (key, value.clone())))
            }),
            inner.prop_map(|value| Value::tagged("&", value)),
        ]
    })
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn bytes_checksums_and_differences_agree_on_what_is_equal(left in values(), right in values()) {
        prop_assert_eq!(&Value::from_bytes(&left.to_bytes()?)?, &left);
        prop_assert_eq!(left.to_bytes()? == right.to_bytes()?, left == right);
        prop_assert_eq!(checksum(&left) == checksum(&right), left == right);
        prop_assert_eq!(Difference::first(&left, &right).is_none(), left == right);
    }
}

#[test]
fn the_encoding_is_postcards_with_a_floats_bytes_swapped() {
    let value = Value::map([("a", Value::List(vec![(-2).into(), 2.0.into(), Value::Null]))]);
    // A map of 1: the text "a", and a list of 3. The bits of 2.0 are 0x40 and then zeros.
    assert_eq!(value.to_bytes().unwrap(), [8, 1, 4, 1, b'a', 7, 3, 2, 3, 3, 0x40, 0]);
}

#[test]
fn every_nan_is_the_same_and_the_order_of_a_map_counts() {
    assert_eq!(checksum(&f64::NAN.into()), checksum(&f64::from_bits(u64::MAX).into()));
    let ordered = |keys: [&str; 2]| Value::map(keys.map(|key| (key, Value::Null)));
    assert_ne!(checksum(&ordered(["a", "b"])), checksum(&ordered(["b", "a"])));
    assert_eq!(first(ordered(["a", "b"]), ordered(["b", "a"])), r#"keys(): ["a", "b"] vs ["b", "a"]"#);
}

#[test]
fn a_difference_is_named_as_a_script_would_name_it() {
    let aim = |y: f64| Value::map([(7, Value::map([("aim", Value::Vector { x: 0.0.into(), y: y.into() })]))]);
    assert_eq!(first(aim(0.1), aim(0.25)), "[7].aim.y: 0.1 vs 0.25");
    let symbol = |value| Value::map([(Value::tagged("&", "hp"), Value::tagged("ints", Value::List(vec![value])))]);
    assert_eq!(first(symbol(1.into()), symbol(1.0.into())), "hp[0]: 1 vs 1.0");
    let bag = |keys: &[&str]| Value::map(keys.iter().map(|&key| (key, true.into())));
    assert_eq!(first(bag(&["z", "rope"]), bag(&["z"])), "rope: true vs absent");
}

#[test]
fn the_deepest_value_that_a_host_allows_passes_a_sync_test() {
    let nest = |inner| Value::Map(Map(vec![(0.5.into(), inner)]));
    let value = (0..MAX_DEPTH).fold(Value::from(0.5), |inner, _| nest(inner));
    SyncTest::<Scripted>::new((), value, 0, 2).unwrap().tick(&[]).unwrap();
    let endless = [7, 1].repeat(100_000);
    assert!(Value::from_bytes(&endless).unwrap_err().to_string().contains("256"));
}
