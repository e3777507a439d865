//! The engine's `Game`, whose tick calls a script.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize, Serializer};
use tickback::script::Value;
use tickback::view::Visible;
use tickback::{BodyId, Character, Difference, Error, Game, Input, Mover, Settings, Start, Tick, Vec2};
use tickback_hosting::{Fallible, Fault, Hosted, Setup, Sim, body_field};
use wasm_bindgen::prelude::*;

use crate::turn::Turn;
use crate::values::{Given, list};

pub const PAD_BYTES: usize = 16;
/// The first bytes of a pad, which hold a bit for each button.
const BUTTON_BYTES: usize = 4;
/// Each is looked for whenever a body is made.
const MAX_LABELS: usize = 1024;
const FAILED: &str = "a rule threw an exception";

#[wasm_bindgen]
extern "C" {
    /// `lib/script.ts`. It gives the new state, or nothing if the rules threw.
    pub type Script;

    #[wasm_bindgen(method)]
    fn start(this: &Script, seats: usize, setup: &[u8]) -> Option<Vec<u8>>;

    /// `pads` has for each seat whether it is taken, its pad, and its last pad.
    #[wasm_bindgen(method)]
    fn tick(this: &Script, frame: u32, state: &[u8], pads: &[u8], commands: &[u8]) -> Option<Vec<u8>>;
}

#[derive(Clone, Copy, Default)]
pub struct Pad(pub [u8; PAD_BYTES]);

impl Input for Pad {
    type Bytes = [u8; PAD_BYTES];

    fn to_bytes(self) -> Self::Bytes {
        self.0
    }

    fn from_bytes(bytes: Self::Bytes) -> Self {
        Self(bytes)
    }

    fn merge(self, mut later: Self) -> Self {
        later.0.iter_mut().zip(&self.0[..BUTTON_BYTES]).for_each(|(later, earlier)| *later |= earlier);
        later
    }
}

/// A match's assets.
#[derive(Clone)]
pub struct Rules {
    script: Rc<Script>,
    /// The game's name, version, inputs and settings, which every machine must share.
    identity: Rc<Value>,
    settings: Settings,
    failure: Rc<Cell<Option<&'static str>>>,
}

impl Rules {
    pub fn new(script: Script, identity: &[u8]) -> Fallible<Self> {
        let identity = Value::from_bytes(identity)?;
        let given = Given(&identity);
        let settings = Settings::new()
            .gravity(given.need("gravity", Given::point)?)
            .tick_rate(given.need("tickRate", Given::whole)?);
        Ok(Self { script: Rc::new(script), identity: Rc::new(identity), settings, failure: Rc::default() })
    }

    /// For another match.
    pub fn afresh(&self) -> Self {
        Self { failure: Rc::default(), ..self.clone() }
    }

    pub fn forget_failure(&self) {
        self.failure.set(None);
    }

    pub fn identity(&self) -> Given<'_> {
        Given(&self.identity)
    }

    fn read(&self, state: Option<Vec<u8>>) -> Option<Rc<Value>> {
        let state = state.and_then(|bytes| Value::from_bytes(&bytes).ok());
        if state.is_none() {
            self.failure.set(Some(FAILED));
        }
        state.map(Rc::new)
    }
}

impl Serialize for Rules {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.identity.serialize(serializer)
    }
}

/// Replays hold this, so a change to it needs a new `STATE_VERSION`.
#[derive(Clone, Serialize, Deserialize)]
pub struct State {
    pub state: Rc<Value>,
    pub tables: Tables,
    /// For telling a fresh press from a held one.
    last_pads: Vec<[u8; PAD_BYTES]>,
}

/// What the package keeps beside the world.
#[derive(Clone, Serialize, Deserialize)]
pub struct Tables {
    /// The tag of a body or a shape is an index into these.
    pub labels: Rc<Vec<String>>,
    pub characters: BTreeMap<BodyId, (Character, Mover)>,
}

impl Tables {
    pub fn label(&self, tag: u64) -> &str {
        usize::try_from(tag).ok().and_then(|index| self.labels.get(index)).map_or("", String::as_str)
    }

    pub fn tag(&mut self, label: &str) -> Fallible<u64> {
        if let Some(index) = self.labels.iter().position(|known| known == label) {
            return Ok(index as u64);
        } else if self.labels.len() >= MAX_LABELS {
            return Err(Fault(format!(
                "a match has at most {MAX_LABELS} labels; a label names a kind of thing, not one body"
            )));
        }
        Rc::make_mut(&mut self.labels).push(label.into());
        Ok(self.labels.len() as u64 - 1)
    }

    /// A character's velocity is the one that its last move left.
    pub fn walking_velocity(&self, body: BodyId) -> Option<Vec2> {
        self.characters.get(&body).map(|(character, _)| character.velocity())
    }
}

#[derive(Clone)]
pub struct Event(pub Rc<Value>);

impl Game for State {
    const NAME: &'static str = "web";
    const COMMAND_BYTES: usize = 1024;
    type Assets = Rules;
    type Setup = Value;
    type Input = Pad;
    type Command = Value;
    type Event = Event;

    fn seats(setup: &Value) -> usize {
        Setup::unpack(setup).0
    }

    fn settings_from_assets(rules: &Rules, _: &Value) -> Settings {
        rules.settings
    }

    fn start(setup: &Value, start: &mut Start<Self>) -> Result<Self, Error> {
        let ((seats, setup), rules) = (Setup::unpack(setup), start.assets);
        let mut tables = Tables { labels: Rc::new(vec![String::new()]), characters: BTreeMap::new() };
        let setup = setup.to_bytes().map_err(|_| Error::Refused("the setup cannot be encoded"))?;
        let state = Turn::new(start.world, start.rng, &mut tables).lend(|| rules.script.start(seats, &setup));
        let state = rules.read(state).ok_or(Error::Refused(FAILED))?;
        Ok(Self { state, tables, last_pads: vec![[0; PAD_BYTES]; seats] })
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        let (rules, frame, mut pads) = (tick.assets, tick.frame(), Vec::new());
        self.last_pads.resize(tick.seats().len(), [0; PAD_BYTES]);
        for (seat, last) in tick.seats().zip(&mut self.last_pads) {
            let pad = seat.input.unwrap_or_default().0;
            pads.extend([&[seat.input.is_some().into()][..], &pad, &std::mem::replace(last, pad)].concat());
        }
        let commands = list(tick.commands(), |(seat, command)| Value::List(vec![(seat as i64).into(), command]));
        let (Ok(state), Ok(commands), None) = (self.state.to_bytes(), commands.to_bytes(), rules.failure.get()) else {
            return tick.fail(FAILED);
        };
        let mut turn = Turn::new(tick.world, tick.rng, &mut self.tables);
        let state = turn.lend(|| rules.script.tick(frame, &state, &pads, &commands));
        let Turn { events, is_finished, .. } = turn;
        let Some(state) = rules.read(state) else { return tick.fail(FAILED) };
        self.state = state;
        events.into_iter().for_each(|(key, event)| tick.emit(key, event));
        if is_finished {
            tick.finish();
        }
    }
}

impl Visible for State {}

impl Hosted for State {
    fn name_differences(differences: &[Difference], sim: &Sim<Self>) -> Vec<String> {
        let name = |difference: &Difference| {
            let [left, right] = [difference.left(), difference.right()].map(|side| side.unwrap_or("absent"));
            if let Some(path) = difference.path().strip_prefix("game.state") {
                let ending = if path.ends_with(".len") { "gth" } else { "" };
                return Some(format!("state{path}{ending}: {left} vs {right}"));
            }
            let (body, field) = body_field(difference, sim)?;
            let label = sim.game().tables.label(sim.world().body(body).ok()?.tag());
            Some(format!("the body \"{label}\": {field}: {left} vs {right}"))
        };
        differences.iter().filter_map(name).collect()
    }

    fn failure(rules: &Rules) -> Option<Fault> {
        rules.failure.get().map(Fault::new)
    }

    fn abandon(rules: &Rules) {
        rules.failure.update(|failure| failure.or(Some("the match was left")));
    }
}
