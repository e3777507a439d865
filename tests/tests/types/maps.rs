//! Maps and sets, whatever their order, and assets that use the rest of serde.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::json;
use tickback::*;
use tickback_net::replay::{Header, Playback, Recorder, Replay, Verdict, verify};
use tickback_net::*;

use crate::rig::*;

/// Each one that is built has its own random order.
#[derive(Clone, Serialize, Deserialize)]
struct Tables {
    units: HashMap<String, HashMap<u32, i32>>,
    flags: HashSet<u32>,
}

impl Default for Tables {
    fn default() -> Self {
        let stats = |unit| (0..8).map(|stat| (stat, unit * 8 + stat as i32)).collect();
        Self { units: (0..12).map(|unit| (format!("unit {unit}"), stats(unit))).collect(), flags: (0..30).collect() }
    }
}

impl Piece for Tables {
    fn tick(&mut self, frame: u32) {
        self.flags.insert(1000 + frame);
        self.units.entry(format!("unit {}", frame % 20)).or_default().insert(frame, 1);
    }
}

type Mapped = Holder<Tables, Tables, Tables>;

fn start() -> Simulation<'static, Mapped> {
    Simulation::new(Tables::default(), Tables::default(), 0).unwrap()
}

fn hash<A: Clone + Serialize + 'static>(assets: A) -> u64 {
    Simulation::<Holder<(), A>>::hash_assets(&assets).unwrap()
}

#[test]
fn peers_with_equal_hash_maps_in_their_assets_setup_and_state_play_together() {
    let mut peers = peers(start);
    assert!(!peers[0].sim().assets().flags.iter().eq(&peers[1].sim().assets().flags), "the orders are the same");
    assert_eq!(play(&mut peers), [Status::Finished; 2]);
}

#[test]
fn equal_hash_maps_give_equal_bytes_so_deltas_replays_and_the_sync_test_hold() {
    let (mut ours, mut theirs) = (start(), start());
    assert_eq!(Header::of(&ours), Header::of(&theirs));
    let baseline = ours.to_bytes().unwrap();
    ours.tick(&[]).unwrap();
    theirs.load_delta(&theirs.to_bytes().unwrap(), &ours.to_delta(&baseline).unwrap()).unwrap();
    assert_eq!((ours.checksum(), Difference::all(&ours, &theirs)), (theirs.checksum(), vec![]));

    let mut test = SyncTest::<Mapped>::new(Tables::default(), Tables::default(), 0, 3).unwrap();
    let mut timeline = Timeline::new(start(), TimelineSettings::new()).unwrap();
    let mut recorder = Recorder::new(Header::of(timeline.sim()).unwrap(), Vec::new()).keyframe_every(10);
    for frame in 1..=30 {
        test.tick(&[]).unwrap();
        recorder.record(&mut timeline);
        timeline.tick(&[]).and_then(|()| timeline.confirm(frame)).unwrap();
    }
    let replay = Replay::from_bytes(&recorder.finish(&mut timeline).unwrap()).unwrap();
    assert!(matches!(verify::<Mapped>(&replay, Tables::default(), |_, _| ()), Ok(Verdict::Matches { frame: 30, .. })));
    assert_eq!(Playback::<Mapped>::new(&replay, Tables::default()).unwrap().sim().setup().flags.len(), 30);
}

#[test]
fn any_change_to_a_hash_map_changes_the_hash_and_is_named_by_its_key() {
    fn stat<'a>(tables: &'a mut Tables, unit: &str) -> &'a mut i32 {
        tables.units.get_mut(unit).unwrap().get_mut(&2).unwrap()
    }
    let differences = |change: fn(&mut Tables)| {
        let (before, mut after) = (Tables::default(), Tables::default());
        change(&mut after);
        let all = Difference::all(&before, &after);
        assert!(all.contains(&Difference::first(&before, &after).unwrap()));
        assert_ne!(hash(before), hash(after));
        all.iter().map(Difference::to_string).collect::<Vec<_>>()
    };
    assert_eq!(differences(|tables| *stat(tables, "unit 3") = -1), [r#"units["unit 3"][2]: 26 vs -1"#]);
    let swapped = differences(|tables| (*stat(tables, "unit 0"), *stat(tables, "unit 1")) = (10, 2));
    assert_eq!(swapped, [r#"units["unit 0"][2]: 2 vs 10"#, r#"units["unit 1"][2]: 10 vs 2"#]);
    let replaced = differences(|tables| _ = (tables.flags.remove(&7), tables.flags.insert(100)));
    assert_eq!(replaced, ["flags[7]: present vs absent", "flags[100]: absent vs present"]);
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct FirstFlag(Tables, Vec<u32>);

impl Piece for FirstFlag {
    fn tick(&mut self, _: u32) {
        self.1 = self.0.flags.iter().copied().collect();
    }
}

#[test]
fn the_sync_test_still_finds_a_game_that_depends_on_the_order_of_a_hash_set() {
    let mut test = SyncTest::<Holder<FirstFlag>>::new((), (), 0, 2).unwrap();
    let Err(SyncError::Diverged { field: Some(field), .. }) = test.tick(&[]) else { panic!("it passed") };
    assert!(field.path().starts_with("game.part.1["), "{field}");
}

/// A map that keeps the order of insertion.
#[derive(Clone)]
struct Ordered(Vec<(u8, u8)>);

impl Serialize for Ordered {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().copied())
    }
}

#[test]
fn a_map_with_an_order_of_its_own_hashes_without_it_and_keeps_it_in_bytes() {
    let (forward, backward) = (Ordered(vec![(1, 5), (2, 6)]), Ordered(vec![(2, 6), (1, 5)]));
    assert_eq!(encode_setup(&backward).unwrap(), [2, 2, 6, 1, 5]);
    assert_eq!(hash(forward), hash(backward));
    assert_ne!(hash(vec![(1, 5), (2, 6)]), hash(vec![(2, 6), (1, 5)]));
}

#[derive(Clone, Serialize)]
struct Loaded {
    #[serde(skip_serializing_if = "Option::is_none")]
    width: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    height: Option<u8>,
    #[serde(flatten)]
    rest: HashMap<String, serde_json::Value>,
}

#[test]
fn assets_may_use_all_of_serde_and_no_two_hash_alike() {
    let loaded = |width, height, gravity| {
        let rest = (0..10).map(|key| (key.to_string(), json!([key, 0.5]))).chain([("gravity".into(), gravity)]);
        hash(Loaded { width, height, rest: rest.collect() })
    };
    let hashes = || {
        let values = [json!(1), json!(-1), json!(true), json!(1.0), json!(null), json!([]), json!({}), json!("")];
        let sizes = [loaded(Some(1), None, json!(1)), loaded(None, Some(1), json!(1))];
        values.map(|gravity| loaded(None, None, gravity)).into_iter().chain(sizes).collect::<HashSet<_>>()
    };
    assert_eq!((hashes().len(), hashes()), (10, hashes()));
}

#[test]
fn peers_whose_untagged_assets_differ_only_in_type_refuse_each_other() {
    let values = std::cell::RefCell::new(vec![json!(1), json!(-1)]);
    let start = || Simulation::<Holder<(), serde_json::Value>>::new(values.borrow_mut().pop().unwrap(), (), 0).unwrap();
    assert!(play(&mut peers(start)).iter().all(|status| matches!(status, Status::Refused { .. })));
}

/// An inventory for each seat.
#[derive(Clone, Serialize, Deserialize)]
struct Bags(Box<[HashMap<u8, u32>]>);

impl Default for Bags {
    fn default() -> Self {
        Self([HashMap::from([(7, 100)]), HashMap::new()].into())
    }
}

impl Piece for Bags {}

#[test]
fn a_slice_of_hash_maps_keeps_its_order() {
    let (saved, mut loaded) = (sim::<Bags>(), sim::<Bags>());
    loaded.load_bytes(&saved.to_bytes().unwrap()).unwrap();
    assert_eq!(loaded.game().part.0, Bags::default().0);
    let mut swapped = Bags::default();
    swapped.0.reverse();
    assert_ne!(hash(swapped), hash(Bags::default()));
}

#[test]
fn a_hash_map_that_is_written_as_a_list_of_pairs_hashes_alike() {
    #[derive(Clone)]
    struct Pairs(HashMap<(u8, u8), u8>);
    impl Serialize for Pairs {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_seq(self.0.iter().map(|(&(x, y), &tile)| (x, y, tile)))
        }
    }
    let pairs = |tile: u8| hash(Pairs((0..50).map(|x| ((x, x), tile)).collect()));
    assert!(pairs(1) == pairs(1) && pairs(1) != pairs(2));
}
