//! Files written by this simulation revision and by every earlier one must open.

use serde_json::Value;
use tickback::{Capacity, Delta, Game, JointKind, SIMULATION_REVISION, Settings, Simulation, World, vec2};
use tickback_games::sumo::{Sumo, Tuning};
use tickback_games::{arena::Arena, barrage::Barrage, brawl::Brawl};
use tickback_net::replay::{Ending, Playback, Replay, Verdict, verify};

use crate::records::{REPLAY_FRAMES, WORLD_STEPS, stored_files, stored_path};
use crate::samples::{CAPACITY, Values, full_world};

fn read(revision: u32, name: &str) -> Vec<u8> {
    std::fs::read(stored_path(revision, name)).unwrap()
}

/// Fields may have been added since.
#[track_caller]
fn assert_holds(now: &Value, then: &Value, path: &str) {
    match (now, then) {
        (Value::Object(_), Value::Object(then)) => {
            then.iter().for_each(|(name, then)| assert_holds(&now[name], then, &format!("{path}.{name}")));
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            (0..now.len()).for_each(|i| assert_holds(&now[i], &then[i], &format!("{path}[{i}]")));
        }
        _ => assert_eq!(now, then, "{path}"),
    }
}

#[test]
fn every_part_of_a_stored_snapshot_loads_as_it_was_written() {
    for revision in 1..=SIMULATION_REVISION {
        let bytes = Delta::apply_to_vec(&read(revision, "baseline.bin"), &read(revision, "full.delta")).unwrap();
        assert_eq!(bytes, read(revision, "full.bin"));
        let mut world = World::new(CAPACITY, Settings::new()).unwrap();
        world.load_bytes(&bytes).unwrap();

        let mut then: serde_json::Map<_, _> = serde_json::from_slice(&read(revision, "full.json")).unwrap();
        for (name, part) in then.iter().chain(then["solver"].as_object().unwrap()) {
            assert!(part.as_array().is_none_or(|list| !list.is_empty()), "the sample has no {name}");
        }
        if revision != SIMULATION_REVISION {
            // Such a load drops the solver's numbers and wakes everything.
            then.remove("solver");
            then["totals"].as_object_mut().unwrap().remove("stirred");
            for body in then["bodies"].as_array_mut().unwrap() {
                body.as_object_mut().unwrap().retain(|name, _| name != "still_steps" && name != "asleep_with");
            }
        }
        assert_holds(&serde_json::to_value(&world).unwrap(), &then.into(), "world");
    }
}

#[test]
fn a_world_of_format_1_loads_with_no_characters_crossings_or_grid() {
    for bytes in ["full.bin", "baseline.bin"].map(|name| read(1, name)) {
        assert_eq!(bytes[..6], *b"TBKW\x01\x00");
        // What the world held before must not show through.
        let (mut world, _) = full_world().unwrap();
        let lengths = |world: &World| {
            let image = serde_json::to_value(world).unwrap();
            ["characters", "crossings"].map(|part| image[part].as_array().unwrap().len())
        };
        assert_eq!(lengths(&world), [1, 1]);
        world.load_bytes(&bytes).unwrap();
        assert_eq!((lengths(&world), world.grid()), ([0, 0], None));
    }
}

#[test]
fn the_types_that_games_store_keep_their_bytes_and_their_text() {
    for revision in 1..=SIMULATION_REVISION {
        let (bytes, text) = (read(revision, "values.bin"), read(revision, "values.json"));
        let from_bytes: Values = postcard::from_bytes(&bytes).unwrap();
        assert_holds(&serde_json::to_value(&from_bytes).unwrap(), &serde_json::from_slice(&text).unwrap(), "values");
        for values in [from_bytes, serde_json::from_slice(&text).unwrap()] {
            assert_eq!(postcard::to_extend(&values, Vec::new()).unwrap(), bytes);
        }
    }
}

#[test]
fn stored_snapshots_load_and_play_on() {
    for revision in 1..=SIMULATION_REVISION {
        let mut world = World::new(Capacity::bodies(64), Settings::new().tick_rate(30)).unwrap();
        world.load_bytes(&read(revision, "world.bin")).unwrap();
        assert_eq!((world.steps(), world.tick_rate(), world.gravity()), (WORLD_STEPS, 60, vec2!(0, -10)));
        assert_eq!(world.bodies().next().unwrap().position(), vec2!(0, -1), "the floor");
        assert!(world.joints().any(|joint| joint.kind() == JointKind::Wheel));
        assert!(world.bodies().flat_map(|body| body.shapes()).any(|shape| shape.is_sensor()));

        (0..60).for_each(|_| world.step());
        assert!(world.bodies().skip(1).all(|body| body.position().y > 0.into()), "something fell through the floor");
    }
}

#[test]
fn stored_replays_open_whole_and_play() {
    for revision in 1..=SIMULATION_REVISION {
        let replay = Replay::open(stored_path(revision, "sumo.replay")).unwrap();
        assert_eq!((replay.ending(), replay.last_frame()), (Ending::Complete, REPLAY_FRAMES));
        assert_eq!((replay.header().revision, replay.header().seats), (revision, 4));
        match verify::<Sumo>(&replay, Tuning::default(), |_, _| ()).unwrap() {
            Verdict::Matches { frame, .. } => assert_eq!((revision, frame), (SIMULATION_REVISION, REPLAY_FRAMES)),
            Verdict::OtherBuild(_) if revision < SIMULATION_REVISION => {}
            other => panic!("revision {revision}: {other}"),
        }
        let mut playback = Playback::<Sumo>::new(&replay, Tuning::default()).unwrap();
        playback.seek(777).unwrap();
        assert_eq!((playback.sim().frame(), playback.sim().game().wrestlers.len()), (777, 4));
    }
}

/// Seeks to every keyframe and back, and plays through. Returns the keyframes' frames.
fn play_first_release<G: Game<Assets: Default>>() -> Vec<u32> {
    let replay = Replay::open(stored_path(1, &format!("{}.replay", G::NAME))).unwrap();
    assert_eq!((replay.ending(), replay.header().revision), (Ending::Complete, 1), "{}", G::NAME);
    assert_eq!(Simulation::<G>::hash_assets(&G::Assets::default()), Ok(replay.header().asset_hash), "{}", G::NAME);
    let mut playback = Playback::<G>::new(&replay, G::Assets::default()).unwrap();
    let keyframes: Vec<_> = replay.keyframes().map(|(frame, _)| frame).collect();
    for frame in keyframes.iter().copied().chain([200, 0]) {
        playback.seek(frame).unwrap();
        assert_eq!(playback.sim().frame(), frame, "{}", G::NAME);
    }
    let mut events = 0;
    while playback.step(&mut |_, _| events += 1).unwrap() {}
    assert_eq!(playback.sim().frame(), replay.last_frame(), "{}", G::NAME);
    assert!(events > 0 && playback.sim().world().body_count() >= 2, "nothing happens in {}", G::NAME);
    keyframes
}

#[test]
fn replays_of_every_example_game_from_the_first_release_know_their_assets_and_play() {
    assert_eq!(play_first_release::<Sumo>(), [0, 600, 1200]);
    for play in [play_first_release::<Brawl>, play_first_release::<Barrage>, play_first_release::<Arena>] {
        assert_eq!(play(), [0, 150, 300]);
    }
}

#[test]
fn this_revision_still_writes_the_files_that_it_stored() {
    for (path, bytes) in stored_files() {
        assert!(std::fs::read(&path).unwrap() == bytes, "{} would be written differently now", path.display());
    }
}
