//! What is kept on disk about the simulation's results, and how each part is made. The `bless` example shares this.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::path::{Path, PathBuf};

use tickback::{SIMULATION_REVISION, Simulation, Timeline, TimelineSettings};
use tickback_games::bot_input;
use tickback_games::sumo::{Rules, Sumo, Tuning};
use tickback_net::replay::{Header, Recorder};
use tickback_tests::{MEMORY_BYTES, Scripted, report};
use xxhash_rust::xxh3::xxh3_64;

use crate::samples;

pub(crate) const WORLD_STEPS: u64 = 150;
pub(crate) const REPLAY_FRAMES: u32 = 1200;

pub(crate) fn golden_path() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("cross/golden.txt")
}

pub(crate) fn seals_path() -> PathBuf {
    golden_path().with_file_name("seals.txt")
}

pub(crate) fn stored_path(revision: u32, name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("stored/{revision}-{name}"))
}

/// What golden.txt must hold.
pub(crate) fn play_scenes(simd: bool) -> String {
    let mut text = String::new();
    report(&mut vec![0; MEMORY_BYTES], simd, &mut |line| writeln!(text, "{line}").unwrap());
    text
}

/// The files that this revision stores, with their contents. The JSON says by name what the bytes beside it hold.
pub(crate) fn stored_files() -> [(PathBuf, Vec<u8>); 8] {
    let ((full, baseline), values) = (samples::full_world().unwrap(), samples::values().unwrap());
    [
        ("world.bin", world_bytes()),
        ("sumo.replay", replay_bytes()),
        ("full.bin", full.to_bytes()),
        ("full.json", serde_json::to_vec(&full).unwrap()),
        ("full.delta", full.to_delta(&baseline).unwrap()),
        ("baseline.bin", baseline),
        ("values.bin", postcard::to_extend(&values, Vec::new()).unwrap()),
        ("values.json", serde_json::to_vec(&values).unwrap()),
    ]
    .map(|(name, bytes)| (stored_path(SIMULATION_REVISION, name), bytes))
}

fn world_bytes() -> Vec<u8> {
    let mut sim = Simulation::<Scripted>::new((), Scripted::named("workshop").unwrap(), 1).unwrap();
    (0..WORLD_STEPS).for_each(|_| sim.tick(&[Some([0])]).unwrap());
    sim.world().to_bytes()
}

fn replay_bytes() -> Vec<u8> {
    let sim = Simulation::<Sumo>::new(Tuning::default(), Rules::new(4), 7).unwrap();
    let header = Header::of(&sim).unwrap().with_notes("three bots and an empty seat");
    let mut recorder = Recorder::new(header, Vec::new()).keyframe_every(REPLAY_FRAMES / 2);
    let mut timeline = Timeline::new(sim, TimelineSettings::new()).unwrap();
    for frame in 1..=REPLAY_FRAMES {
        recorder.record(&mut timeline);
        timeline.tick(&[0, 1, 2].map(|seat| Some(bot_input(timeline.sim(), seat)))).unwrap();
        timeline.confirm(frame).unwrap();
    }
    recorder.finish(&mut timeline).unwrap()
}

/// A hash of the golden line of every scene in every revision. No failing test prints one, so a new result cannot be
/// pasted in; and unlike the repository's history, they are there in any checkout.
pub(crate) struct Seals(BTreeMap<(u32, String), String>);

/// Splits a line of either file into its revision and scene, and the rest.
fn split(line: &str) -> ((u32, String), String) {
    let mut words = line.split_whitespace();
    let key = words.next().and_then(|revision| Some((revision.parse().ok()?, words.next()?.into())));
    (key.unwrap_or_else(|| panic!("{line:?} does not start with a revision and a scene")), words.collect())
}

impl Seals {
    pub(crate) fn parse(text: &str) -> Self {
        Self(text.lines().map(split).collect())
    }

    /// Seals the lines of `golden` that are new, and counts them. Fails with the scenes that were sealed otherwise.
    pub(crate) fn admit(&mut self, golden: &str) -> Result<usize, Vec<String>> {
        let (known, mut changed) = (self.0.len(), Vec::new());
        for (key, result) in golden.lines().map(split) {
            let seal = format!("{:016x}", xxh3_64(result.as_bytes()));
            if *self.0.entry(key.clone()).or_insert(seal.clone()) != seal {
                changed.push(key.1);
            }
        }
        if changed.is_empty() { Ok(self.0.len() - known) } else { Err(changed) }
    }

    pub(crate) fn forget(&mut self, revision: u32) {
        self.0.retain(|key, _| key.0 != revision);
    }
}

impl fmt::Display for Seals {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|((revision, scene), seal)| writeln!(f, "{revision} {scene} {seal}"))
    }
}
