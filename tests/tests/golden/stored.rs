//! Files written by this simulation revision and by every earlier one must open.

use tickback::{Capacity, JointKind, SIMULATION_REVISION, Settings, World, vec2};
use tickback_games::sumo::{Sumo, Tuning};
use tickback_net::replay::{Ending, Playback, Replay, Verdict, verify};

use crate::records::{REPLAY_FRAMES, WORLD_STEPS, stored_files, stored_path};

#[test]
fn stored_snapshots_load_and_play_on() {
    for revision in 1..=SIMULATION_REVISION {
        let mut world = World::new(Capacity::bodies(64), Settings::new().tick_rate(30)).unwrap();
        world.load_bytes(&std::fs::read(stored_path(revision, "world.bin")).unwrap()).unwrap();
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

#[test]
fn this_revision_still_writes_the_files_that_it_stored() {
    for (path, bytes) in stored_files() {
        assert!(std::fs::read(&path).unwrap() == bytes, "{} would be written differently now", path.display());
    }
}
