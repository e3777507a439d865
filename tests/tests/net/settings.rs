//! A game whose tick rate is in its assets.

use tickback::{Simulation, SyncTest};
use tickback_net::replay::{Header, Playback, Recorder, Replay};
use tickback_net::*;

use crate::rig::{Rig, SECOND};
use crate::table::link;
use crate::tally::*;

#[test]
fn peers_replays_and_the_sync_test_keep_the_tick_rate_of_the_assets() {
    let assets = Quirks { tuning: 120, miscount_on: None };
    let sim = || Simulation::new(assets, Stage::of(2), 1).unwrap();
    assert_eq!(SyncTest::<Tally>::new(assets, Stage::of(2), 1, 4).unwrap().sim().world().tick_rate(), 120);

    let mut rig = Rig::of(vec![sim(), sim()], link(20, 0, 0.0), SessionSettings::new().end_at(400), 0);
    let file = tempfile::NamedTempFile::new().unwrap();
    rig.machines[0].session.record(Recorder::create(Header::of(&sim()).unwrap(), &file).unwrap());
    rig.run_to_frame(100);
    rig.run_for(2 * SECOND);
    assert!(rig.machines.iter().all(|machine| machine.session.confirmed().abs_diff(340) < 6), "{}", rig.describe());
    rig.finish_in_agreement();

    let replay = Replay::open(&file).unwrap();
    let playback = Playback::<Tally>::new(&replay, assets).unwrap();
    assert_eq!((replay.header().tick_rate, playback.sim().tick_rate(), playback.mismatch()), (120, 120, None));
}

#[test]
fn a_tick_rate_out_of_range_in_the_assets_is_refused_by_name() {
    let error = TallySim::<2>::new(Quirks { tuning: 255, miscount_on: None }, Stage::of(2), 1).err().unwrap();
    assert!(error.to_string().contains("tick rate"), "{error}");
}
