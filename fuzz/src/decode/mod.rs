//! Every decoder gives an error or a value that is safe to use: never a panic, a hang or a large allocation.
//!
//! Random bytes would stop at the first check, so most inputs are real bytes with a few edits and fresh CRCs. Whatever
//! is accepted is then used.

mod delta;
pub(crate) mod edit;
mod game;
mod maps;
mod rows;
mod script;
mod seal;
mod stream;
mod text;
mod types;

use std::sync::LazyLock;

use arbitrary::Arbitrary;
use tickback::{BodyMap, Capacity, Fx, Settings, World};
use tickback_games::brawl::Brawl;
use tickback_games::sumo::Sumo;

use crate::sample;
use crate::world::Script;
use delta::DeltaForgery;
use edit::Edits;
use game::{GameForgery, Recording};
use maps::MapForgery;
use rows::RowsForgery;
use script::ScriptForgery;
use stream::StreamForgery;
use text::Typos;
use types::TypesForgery;

/// Bytes that no encoder wrote.
#[derive(Arbitrary, Debug)]
pub struct Forgery(Kind);

#[derive(Arbitrary, Debug)]
enum Kind {
    /// One of the sample worlds, and the calls to make on it once it has loaded.
    World(u8, Edits, Script),
    /// Loaded into a world with less room than the one that wrote it.
    Cramped(u8, Edits, u8),
    Sumo(GameForgery),
    Brawl(GameForgery),
    Prefab(Typos),
    BrawlAssets(Typos),
    Raw(Vec<u8>),
    Delta(DeltaForgery),
    Stream(StreamForgery),
    Types(TypesForgery),
    Rows(RowsForgery),
    Map(MapForgery),
    Script(ScriptForgery),
}

/// Small worlds that have seen every kind of call.
static WORLDS: LazyLock<Vec<World<'static>>> = LazyLock::new(|| {
    let worlds = (0..).filter_map(|seed| sample::<Script>(seed, 300).outcome());
    worlds.filter(|world| world.contact_count() > 0 && world.body_count() <= 8).take(64).collect()
});
static SUMO: LazyLock<Recording> = LazyLock::new(Recording::of::<Sumo>);
static BRAWL: LazyLock<Recording> = LazyLock::new(Recording::of::<Brawl>);

fn sample_world(index: u8) -> &'static World<'static> {
    &WORLDS[usize::from(index) % WORLDS.len()]
}

impl Forgery {
    /// Panics if the bytes do harm. Returns whether they were accepted.
    pub fn check(&self) -> bool {
        match &self.0 {
            Kind::World(index, edits, script) => {
                let model = sample_world(*index);
                load_world(model, model.capacity(), &seal::forge_sealed(&model.to_bytes(), edits), Some(script))
            }
            Kind::Cramped(index, edits, room) => {
                let capacity = Capacity::bodies(u32::from(room % 8) + 1).contacts(u32::from(room / 8));
                let bytes = seal::forge_sealed(&sample_world(*index).to_bytes(), edits);
                load_world(sample_world(!index), capacity, &bytes, None)
            }
            Kind::Sumo(forgery) => forgery.check::<Sumo>(&SUMO),
            Kind::Brawl(forgery) => forgery.check::<Brawl>(&BRAWL),
            Kind::BrawlAssets(typos) => typos.check_brawl_assets(),
            Kind::Prefab(typos) => typos.check_prefab(),
            Kind::Raw(bytes) => raw(bytes),
            Kind::Delta(forgery) => forgery.check(),
            Kind::Stream(forgery) => forgery.check(),
            Kind::Types(forgery) => forgery.check(),
            Kind::Map(forgery) => forgery.check(),
            Kind::Script(forgery) => forgery.check(),
            Kind::Rows(forgery) => forgery.check(),
        }
    }
}

/// Loads `bytes` over a copy of `before`, if that fits, and into a fresh world. The two must then act alike.
fn load_world(before: &World, capacity: Capacity, bytes: &[u8], script: Option<&Script>) -> bool {
    let [mut used, mut fresh] = [(); 2].map(|()| World::new(capacity, Settings::new()).unwrap());
    let _ = used.load_bytes(&before.to_bytes());
    let unchanged = (used.to_bytes(), used.checksum());
    if used.load_bytes(bytes).is_err() {
        assert!(unchanged == (used.to_bytes(), used.checksum()), "a refused load changed the world");
        used.step();
        return false;
    }
    fresh.load_bytes(&used.to_bytes()).expect("a loaded world writes bytes that load");
    fresh.use_simd(false);
    for world in [&mut used, &mut fresh] {
        script.inspect(|script| script.play_on(world));
        (0..3).for_each(|_| world.step());
    }
    assert_eq!(used.checksum(), fresh.checksum(), "a loaded world's future depends on more than its bytes");
    fresh.load_bytes(&used.to_bytes()).expect("a loaded world still writes bytes that load after it has been used");
    true
}

/// The same bytes as every format, as they are and behind a valid frame.
fn raw(bytes: &[u8]) -> bool {
    let world = sample_world(0);
    let framed = seal::seal([&world.to_bytes()[..10], bytes].concat());
    let (baseline, state) = bytes.split_at(bytes.len() / 2);
    delta::round_trip(baseline, state);
    if let Ok(number) = String::from_utf8_lossy(bytes).parse::<Fx>() {
        assert_eq!(number.to_string().parse(), Ok(number));
    }
    if let Ok((settings, body, shape)) = postcard::from_bytes(bytes) {
        let _ =
            World::new(Capacity::bodies(1), settings).map(|mut world| world.spawn(body, shape).map(|_| world.step()));
    }
    if let Ok(mut map) = postcard::from_bytes::<BodyMap<u8, 4>>(bytes) {
        assert!(map.iter().all(|(body, value)| map.get(body) == Some(value)), "a loaded map cannot find its own keys");
        map.prune(world);
    }
    postcard::from_bytes(bytes).is_ok_and(|prefab| text::drop_on_itself(&prefab))
        | game::load_state::<Sumo>(&SUMO, bytes)
        | game::play_replay::<Sumo>(&SUMO, bytes)
        | load_world(world, world.capacity(), bytes, None)
        | load_world(world, world.capacity(), &framed, None)
}
