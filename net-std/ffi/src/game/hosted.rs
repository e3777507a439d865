//! The host's game as a [`Game`].

use std::cell::RefCell;
use std::ffi::c_void;
use std::ptr::NonNull;
use std::rc::Rc;
use std::sync::Mutex;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tickback::view::Visible;
use tickback::{BodyId, BodyRef, Capacity, Error, Game, Rng, Settings, Simulation, Start, Tick, World};
use tickback_ffi::glue::{Done, Failure, fail, last_message, lend};
use tickback_ffi::*;

use super::context::Context;
use super::input::Bytes;
use super::tb_game;
use super::tick::{Command, TB_MAX_COMMAND_BYTES, tb_tick};
use crate::wait;

pub(crate) type Sim = Simulation<'static, Hosted>;

/// What must be equal on every machine before another's setup is shown to the host.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Rules {
    pub(crate) name: String,
    pub(crate) seats: usize,
    pub(crate) state_bytes: usize,
    pub(crate) input_bytes: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Setup {
    pub(crate) rules: Rules,
    pub(crate) bytes: Vec<u8>,
}

impl Rules {
    /// The host's callbacks trust the sizes that they gave, so no other machine or file may change one.
    pub(crate) fn check(&self, theirs: &Self) -> Done {
        let differences = [
            ("number of seats", self.seats != theirs.seats),
            ("size of state", self.state_bytes != theirs.state_bytes),
            ("size of input", self.input_bytes != theirs.input_bytes),
        ];
        match differences.iter().find(|(_, differs)| *differs) {
            _ if self.name != theirs.name => {
                fail(TB_ERROR_INVALID, format!("the match is of the game {:?}, not {:?}", theirs.name, self.name))
            }
            Some((what, _)) => fail(TB_ERROR_INVALID, format!("the match is of a build with another {what}")),
            None => Ok(()),
        }
    }
}

/// The game's callbacks, and the handles that they are lent. All simulations of one session share it.
pub(crate) struct Host {
    pub(crate) game: tb_game,
    /// What `tb_session_world` lends. The callbacks have their own, so that a reader on another thread cannot hold theirs.
    pub(crate) world: Mutex<tb_world>,
    callback_world: Mutex<tb_world>,
    tick: Mutex<tb_tick>,
    /// The state during a callback. Words keep it aligned.
    state: RefCell<Vec<u64>>,
    /// The first failure of a callback. None is run after it.
    failure: RefCell<Option<String>>,
}

/// It stands for the game's assets, of which the library knows only the build, the hash, the context and the
/// limit on commands.
#[derive(Clone)]
pub(crate) struct Assets(pub(crate) Rc<Host>);

impl Serialize for Assets {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let tb_game { build, asset_hash, context, command_bytes, .. } = &self.0.game;
        // Stored replays hold this hash, so the limit on commands is in it only when it is not the default.
        if *command_bytes == TB_MAX_COMMAND_BYTES {
            (build, asset_hash, context).serialize(serializer)
        } else {
            (build, asset_hash, context, command_bytes).serialize(serializer)
        }
    }
}

impl Assets {
    pub(crate) fn new(game: &tb_game) -> Self {
        let state = vec![0; game.setup.rules.state_bytes.div_ceil(size_of::<u64>())].into();
        let ([world, callback_world], tick) = ([tb_world::Away, tb_world::Away].map(Mutex::new), Mutex::default());
        Self(Rc::new(Host { game: game.clone(), world, callback_world, tick, state, failure: None.into() }))
    }

    /// Runs work that may reach the game. A callback's failure outranks whatever that led to.
    pub(crate) fn run<T>(&self, work: impl FnOnce() -> Done<T>) -> Done<T> {
        let _context = self.0.game.context.enter();
        let outcome = work();
        self.0.failure.borrow().as_ref().map_or(outcome, |message| Err(Failure::new(TB_ERROR_CALLBACK, message)))
    }

    pub(crate) fn sim(&self, setup: Setup, seed: u64) -> Done<Sim> {
        self.0.game.setup.rules.check(&setup.rules)?;
        self.run(|| Ok(Sim::new(self.clone(), setup, seed)?))
    }

    /// As [`sim`](Self::sim), beside a match that goes on if the game refuses the setup.
    pub(crate) fn next_sim(&self, setup: Setup, seed: u64) -> Done<Sim> {
        self.sim(setup, seed).inspect_err(|_| drop(self.0.failure.take()))
    }
}

impl Host {
    /// Lends the world, the state and the tick to one callback, and takes them back.
    fn call(
        &self,
        hosted: &mut Hosted,
        world: &mut World,
        rng: &mut Rng,
        name: &str,
        callback: impl FnOnce(*mut tb_tick, *mut tb_world, *mut c_void) -> tb_result,
    ) {
        if self.failure.borrow().is_some() {
            return;
        }
        let mut words = self.state.borrow_mut();
        let len = self.game.setup.rules.state_bytes;
        // A state that came from a file or a peer may have any length.
        hosted.state.resize(len, 0);
        bytemuck::cast_slice_mut(&mut words)[..len].copy_from_slice(&hosted.state);
        wait(&self.tick).open(rng, &mut hosted.owners);
        *wait(&self.callback_world) = tb_world::Writable(NonNull::from(world).cast());

        let result = callback(lend(&self.tick), lend(&self.callback_world), words.as_mut_ptr().cast());

        *wait(&self.callback_world) = tb_world::Away;
        let frame = wait(&self.tick).close(rng, &mut hosted.owners);
        hosted.state.copy_from_slice(&bytemuck::cast_slice(&words)[..len]);
        if result < 0 {
            let cause = if result == TB_ERROR_CALLBACK { String::new() } else { format!(": {}", last_message()) };
            self.failure.replace(Some(format!("the game's {name} failed on frame {frame}{cause}")));
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Hosted {
    #[serde(serialize_with = "in_one_piece", deserialize_with = "from_one_piece")]
    pub(crate) state: Vec<u8>,
    /// The seat of each body that has one, in order of the body's index.
    owners: Vec<(BodyId, u8)>,
}

/// The same encoding as a list of bytes, but hashed and copied at once.
fn in_one_piece<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}

fn from_one_piece<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    <&[u8]>::deserialize(deserializer).map(<[u8]>::to_vec)
}

impl Clone for Hosted {
    fn clone(&self) -> Self {
        Self { state: self.state.clone(), owners: self.owners.clone() }
    }

    /// Saves and restores reuse their room.
    fn clone_from(&mut self, source: &Self) {
        self.state.clone_from(&source.state);
        self.owners.clone_from(&source.owners);
    }
}

impl Game for Hosted {
    const NAME: &'static str = "hosted";
    const COMMAND_BYTES: usize = tickback::MAX_COMMAND_BYTES;

    type Assets = Assets;
    type Setup = Setup;
    type Input = Bytes;
    type Command = Command;
    type Event = Payload;

    fn seats(setup: &Setup) -> usize {
        setup.rules.seats
    }

    fn capacity(_: &Setup) -> Capacity {
        Context::current().capacity
    }

    fn settings(_: &Setup) -> Settings {
        Context::current().settings
    }

    fn start(setup: &Setup, start: &mut Start<Self>) -> Result<Self, Error> {
        let (host, mut hosted) = (&start.assets.0, Self::default());
        wait(&host.tick).prepare(0, std::iter::repeat_n(None, setup.rules.seats), [].into_iter());
        host.call(&mut hosted, start.world, start.rng, "start", |tick, world, state| {
            // SAFETY: the host promises that its callback and `user` outlast the session.
            unsafe { (host.game.start)(host.game.user, tick, world, state, setup.bytes.as_ptr(), setup.bytes.len()) }
        });
        Ok(hosted)
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        let host = &tick.assets.0;
        // The host's buffers trust the limit that it gave, and another machine or a file may not have kept to it.
        let commands = tick.commands().filter(|(_, command)| command.len() <= host.game.command_bytes);
        wait(&host.tick).prepare(tick.frame(), tick.seats().map(|seat| seat.input), commands);
        host.call(self, tick.world, tick.rng, "tick", |tick, world, state| {
            // SAFETY: as in `start`.
            unsafe { (host.game.tick)(host.game.user, tick, world, state) }
        });
        if host.failure.borrow().is_some() {
            tick.fail("the game's tick failed");
        }
        let mut played = wait(&host.tick);
        played.events.drain(..).for_each(|(key, payload)| tick.emit(key, payload));
        if played.finished {
            tick.finish();
        }
    }
}

impl Visible for Hosted {
    fn owner(&self, body: BodyRef) -> Option<usize> {
        let place = self.owners.binary_search_by_key(&body.id().index(), |(id, _)| id.index()).ok()?;
        Some(self.owners[place]).filter(|(id, _)| *id == body.id()).map(|(_, seat)| seat.into())
    }
}
