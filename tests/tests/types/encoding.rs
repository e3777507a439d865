//! The bytes are postcard's, and the hash of plain assets is that of those bytes, as in stored replays.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::rig::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Variant {
    Unit,
    Newtype(i16),
    Tuple(u8, char),
    Struct { unit: (), text: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Pair(bool, Fx);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Everything {
    unsigned: [(u8, u16, u32, u64, u128, usize); 2],
    signed: [(i8, i16, i32, i64, i128); 3],
    floats: (f32, f64),
    variants: VecDeque<Option<Variant>>,
    map: BTreeMap<i32, BTreeSet<String>>,
    pair: Box<Pair>,
    bytes: std::ffi::CString,
    #[serde(serialize_with = "displayed")]
    displayed: String,
    units: Vec<()>,
}

fn displayed<S: serde::Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(text)
}

fn everything() -> Everything {
    let variants = [Variant::Unit, Variant::Newtype(-300), Variant::Tuple(200, '€')];
    Everything {
        unsigned: [(0, 127, 128, 16_384, 1 << 70, 5), (u8::MAX, u16::MAX, u32::MAX, u64::MAX, u128::MAX, 1 << 31)],
        signed: [
            (-1, -64, 64, -65, 1),
            (i8::MIN, i16::MIN, i32::MIN, i64::MIN, i128::MIN),
            (i8::MAX, i16::MAX, i32::MAX, i64::MAX, i128::MAX),
        ],
        floats: (-0.5, 1e300),
        variants: variants
            .map(Some)
            .into_iter()
            .chain([None, Some(Variant::Struct { unit: (), text: "é".into() })])
            .collect(),
        map: [(-2, ["b".into(), "aa".into()].into()), (300, [].into())].into(),
        pair: Box::new(Pair(true, fx!(-1.5))),
        bytes: c"bytes".into(),
        displayed: "x".repeat(200),
        units: vec![(); 3000],
    }
}

#[test]
fn every_kind_of_value_has_the_bytes_that_postcard_gives_it() {
    let bytes = postcard::to_extend(&everything(), Vec::new()).unwrap();
    assert_eq!(encode_setup(&everything()), Ok(bytes.clone()));
    assert_eq!(decode_setup(&bytes), Ok(Some(everything())));
    assert_eq!(
        Simulation::<Holder<(), Everything>>::hash_assets(&everything()),
        Ok(xxhash_rust::xxh3::xxh3_64(&bytes))
    );
    for len in 0..bytes.len() {
        assert_eq!(decode_setup::<Everything>(&bytes[..len]), Ok(None), "cut to {len}");
    }
    assert_eq!(decode_setup::<Everything>(&[&bytes[..], &[0]].concat()), Ok(None));
}
