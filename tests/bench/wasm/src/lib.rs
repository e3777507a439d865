//! Tickback playing one of the benchmark's scenes, as exports for `tickback.js`.

use std::cell::RefCell;

use bench_scenes::{ALL, Engine, Frame, Nudge, Scene, Tickback};
use serde_json::{Value, json};

struct Match {
    scene: Scene,
    frames: Vec<Frame>,
    nudges: Vec<Nudge>,
    engine: Tickback,
}

thread_local! {
    static MATCH: RefCell<Option<Match>> = const { RefCell::new(None) };
    static REPLY: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

fn with_match<T>(work: impl FnOnce(&mut Match) -> T) -> T {
    MATCH.with_borrow_mut(|started| work(started.as_mut().expect("`start` comes first")))
}

/// The address of `value` as JSON with a zero byte after it, which holds until the next reply.
fn reply(value: Value) -> *const u8 {
    REPLY.set(format!("{value}\0").into_bytes());
    REPLY.with_borrow(|bytes| bytes.as_ptr())
}

#[unsafe(no_mangle)]
extern "C" fn scene_names() -> *const u8 {
    reply(ALL.iter().map(|(name, _)| *name).collect())
}

/// Builds a scene with its first `frames`, and replies with it and its nudges, for the peer to build.
#[unsafe(no_mangle)]
extern "C" fn start(scene: usize, frames: usize) -> *const u8 {
    let scene = ALL[scene].1();
    let engine = Tickback::new(&scene, true, true).expect("the scene is within the limits");
    let (nudges, frames) = (scene.nudges(frames), scene.frames(frames));
    let described = reply(json!({ "scene": scene, "nudges": nudges }));
    MATCH.set(Some(Match { scene, frames, nudges, engine }));
    described
}

#[unsafe(no_mangle)]
extern "C" fn tick(frame: usize) {
    with_match(|Match { scene, frames, engine, .. }| scene.tick(engine, &frames[frame]));
}

#[unsafe(no_mangle)]
extern "C" fn nudge(number: usize) {
    with_match(|Match { nudges, engine, .. }| engine.nudge(&nudges[number]));
}

#[unsafe(no_mangle)]
extern "C" fn save(slot: usize) {
    with_match(|started| started.engine.save(slot));
}

#[unsafe(no_mangle)]
extern "C" fn restore(slot: usize) {
    with_match(|started| started.engine.restore(slot));
}

#[unsafe(no_mangle)]
extern "C" fn checksum() -> u64 {
    with_match(|started| started.engine.checksum())
}

#[unsafe(no_mangle)]
extern "C" fn portable_bytes() -> usize {
    with_match(|started| started.engine.portable_bytes())
}

#[unsafe(no_mangle)]
extern "C" fn positions() -> *const u8 {
    reply(with_match(|started| json!(started.engine.positions())))
}
