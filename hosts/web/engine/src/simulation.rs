//! A match that a program steps itself: for tests, the sync test and checking a replay.

use std::cell::{RefCell, RefMut};
use std::collections::BTreeMap;
use std::rc::Rc;

use tickback::script::Value;
use tickback::{Angle, BodyId, EventStatus, InputRow, Memory, SavedState, SyncError, SyncTest, Vec2};
use tickback_hosting::{Fallible, Fault, Setup, Sim, describe};
use tickback_net::replay::{Playback, Replay, Verdict, verify};
use wasm_bindgen::prelude::*;

use crate::or_throw;
use crate::physics::{Physics, Source};
use crate::state::{Event, PAD_BYTES, Pad, Rules, Script, State};
use crate::values::{Given, id_number, list, radians};

const SYNC_TEST_DEPTH: u32 = 8;

pub enum Runner {
    Plain(Box<Sim<State>>),
    Tested(Box<SyncTest<'static, State>>),
}

impl Runner {
    pub fn sim(&self) -> &Sim<State> {
        match self {
            Self::Plain(sim) => sim,
            Self::Tested(test) => test.sim(),
        }
    }

    fn plain(&mut self) -> Fallible<&mut Sim<State>> {
        if let Self::Plain(sim) = self { Ok(sim) } else { Err(Fault::new("a sync test does its own restoring")) }
    }

    /// Returns the events.
    fn tick(&mut self, row: &InputRow) -> Fallible<Vec<Value>> {
        let mut events = Vec::new();
        match self {
            Self::Plain(sim) => sim.advance(row.inputs(), &mut |_, event: Event| events.push((*event.0).clone()))?,
            Self::Tested(test) => {
                let played = test.advance(row.inputs());
                if let Err(SyncError::Diverged { frame, .. }) = played {
                    let found = describe(frame, &test.differences(), test.sim());
                    return Err(Fault(format!(
                        "{found}\nThe same tick gave another result when it was played again. Look for a variable outside the state."
                    )));
                }
                played?;
                let fresh =
                    std::iter::from_fn(|| test.poll_event()).filter(|report| report.status == EventStatus::Predicted);
                events.extend(fresh.map(|report| (*report.event.0).clone()));
            }
        }
        Ok(events)
    }
}

#[wasm_bindgen]
pub struct Simulation {
    runner: Rc<RefCell<Runner>>,
    slots: RefCell<BTreeMap<u32, SavedState<'static, State>>>,
    /// Where its replay's recording began.
    pub first_frame: u32,
}

impl Simulation {
    fn of(runner: Runner, first_frame: u32) -> Self {
        Self { runner: Rc::new(RefCell::new(runner)), slots: RefCell::default(), first_frame }
    }

    fn with<R>(&self, act: impl FnOnce(RefMut<Runner>) -> Fallible<R>) -> Result<R, JsError> {
        or_throw(|| act(self.runner.try_borrow_mut().map_err(|_| Fault::new("it cannot be called during a tick"))?))
    }
}

#[wasm_bindgen]
impl Simulation {
    #[wasm_bindgen(constructor)]
    pub fn new(
        script: Script,
        identity: &[u8],
        seats: usize,
        setup: &[u8],
        seed: f64,
        is_tested: bool,
    ) -> Result<Self, JsError> {
        or_throw(|| {
            let (rules, setup) = (Rules::new(script, identity)?, Setup::pack(seats, Value::from_bytes(setup)?));
            let runner = if is_tested {
                Runner::Tested(Box::new(SyncTest::new(rules, setup, seed as u64, SYNC_TEST_DEPTH)?))
            } else {
                Runner::Plain(Box::new(Sim::new(rules, setup, seed as u64)?))
            };
            Ok(Self::of(runner, 0))
        })
    }

    /// Plays a recording's inputs again, compares every checksum, and stands at its end.
    pub fn after_replay(script: Script, identity: &[u8], bytes: &[u8]) -> Result<Self, JsError> {
        or_throw(|| {
            let (rules, replay) = (Rules::new(script, identity)?, Replay::from_bytes(bytes)?);
            let verdict = verify::<State>(&replay, rules.clone(), |_, _| ())?;
            let mut playback = Playback::<State>::new(&replay, rules.clone())?;
            match verdict {
                Verdict::Matches { .. } => playback.seek(replay.confirmed_frame())?,
                Verdict::OtherBuild(_) => return Err(Fault::new("the replay is of another game or version")),
                other => return Err(Fault(format!("the replay is not what these rules make of its inputs: {other}"))),
            }
            let mut sim = Sim::new(rules, playback.sim().setup().clone(), playback.sim().seed())?;
            sim.load_bytes(&playback.sim().to_bytes()?)?;
            // A recording that has a gap is only known from the end of that.
            let first = replay.absences().map(|gap| gap.end).fold(replay.first_frame(), u32::max);
            Ok(Self::of(Runner::Plain(Box::new(sim)), first))
        })
    }

    pub fn physics(&self) -> Physics {
        Source::Simulation(self.runner.clone()).into()
    }

    /// `pads` has for each seat whether it is taken, and its pad. `commands` is a list of a seat and a command each.
    pub fn tick(&self, pads: &[u8], commands: &[u8]) -> Result<Vec<u8>, JsError> {
        self.with(|mut runner| {
            let pad = |&[is_taken, pad @ ..]: &[u8; PAD_BYTES + 1]| (is_taken != 0).then_some(Pad(pad));
            let mut row =
                InputRow::from_seats(runner.sim().layout(), &pads.as_chunks().0.iter().map(pad).collect::<Vec<_>>())?;
            for entry in Given(&Value::from_bytes(commands)?).items()? {
                row.set_command(entry.at(0).whole()?, entry.at(1).0)?;
            }
            Ok(Value::List(runner.tick(&row)?).to_bytes()?)
        })
    }

    pub fn state(&self) -> Result<Vec<u8>, JsError> {
        self.with(|runner| Ok(runner.sim().game().state.to_bytes()?))
    }

    /// The seats, the setup and the seed.
    pub fn terms(&self) -> Result<Vec<u8>, JsError> {
        self.with(|runner| {
            Ok(Value::List(vec![runner.sim().setup().clone(), (runner.sim().seed() as f64).into()]).to_bytes()?)
        })
    }

    pub fn frame(&self) -> Result<u32, JsError> {
        self.with(|runner| Ok(runner.sim().frame()))
    }

    pub fn is_finished(&self) -> Result<bool, JsError> {
        self.with(|runner| Ok(runner.sim().finished()))
    }

    pub fn checksum(&self) -> Result<String, JsError> {
        self.with(|mut runner| {
            let checksum = match &mut *runner {
                Runner::Plain(sim) => sim.checksum(),
                Runner::Tested(test) => test.checksum(),
            };
            Ok(format!("{checksum:016x}"))
        })
    }

    /// As `lib/poses.ts` reads them.
    pub fn poses(&self) -> Result<Vec<f64>, JsError> {
        self.with(|runner| {
            let bodies = runner.sim().world().bodies();
            Ok(bodies
                .flat_map(|body| {
                    pose(runner.sim().game(), body.id(), body.tag(), body.position(), body.angle(), body.velocity())
                })
                .collect())
        })
    }

    pub fn labels(&self) -> Result<Vec<u8>, JsError> {
        self.with(|runner| labels(runner.sim().game()))
    }

    pub fn save(&self, slot: u32) -> Result<(), JsError> {
        self.with(|mut runner| {
            let (sim, mut slots) = (runner.plain()?, self.slots.borrow_mut());
            match slots.get_mut(&slot) {
                Some(saved) => sim.save(saved)?,
                None => drop(slots.insert(slot, sim.new_saved(&mut Memory::heap())?)),
            }
            Ok(())
        })
    }

    pub fn restore(&self, slot: u32) -> Result<(), JsError> {
        self.with(|mut runner| {
            let slots = self.slots.borrow();
            runner.sim().assets().forget_failure();
            Ok(runner
                .plain()?
                .restore(slots.get(&slot).ok_or_else(|| Fault(format!("nothing was saved in slot {slot}")))?)?)
        })
    }
}

pub fn pose(game: &State, id: BodyId, tag: u64, position: Vec2, angle: Angle, velocity: Vec2) -> [f64; 7] {
    let velocity = game.tables.walking_velocity(id).unwrap_or(velocity);
    let [x, y, velocity_x, velocity_y] = [position.x, position.y, velocity.x, velocity.y].map(|part| part.to_f64());
    [id_number(id.to_bits()) as f64, tag as f64, x, y, radians(angle), velocity_x, velocity_y]
}

pub fn labels(game: &State) -> Fallible<Vec<u8>> {
    Ok(list(game.tables.labels.iter(), |label| label.as_str().into()).to_bytes()?)
}
