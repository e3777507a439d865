//! A game: two callbacks, and a block of state that the library saves, hashes, compares and sends.
//!
//! The callbacks run inside the calls on a session, on the caller's thread, and again for each frame that is played
//! again. They must depend on their arguments alone, and must return: no exception or long jump may leave one. If one
//! gives an error, every later call on its session gives `TB_ERROR_CALLBACK`. Only a server outlives a failed start,
//! that of a rematch.

mod context;
mod hosted;
mod input;
mod tick;

use std::ffi::c_void;

use tickback::{Input, InputLayout, InputRow, Rng, SimError, SyncError, SyncTest};
use tickback_ffi::glue::{Array, Def, Done, Failure, Fill, Handle, New, OptionalDef, Shared, Text, fail};
use tickback_ffi::*;

use self::context::Context;
use self::hosted::Rules;
pub(crate) use self::hosted::{Assets, Hosted, Setup, Sim};
pub(crate) use self::input::Bytes;
pub(crate) use self::tick::Command;
use self::tick::{TB_MAX_COMMAND_BYTES, TB_MAX_LARGE_COMMAND_BYTES, tb_tick};

/// The longest setup.
const TB_MAX_SETUP_BYTES: usize = 1_048_576;

/// Builds the first frame, in an empty world and a zeroed state, aligned to 8. The setup may have come from another
/// machine or a file, so check it. It may be called more than once for a match.
type tb_start_fn = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        tick: *mut tb_tick,
        world: *mut tb_world,
        state: *mut c_void,
        setup: *const u8,
        length: usize,
    ) -> tb_result,
>;

/// Plays one frame. Nothing moves until it calls `tb_world_step`, which it may do any number of times.
type tb_tick_fn = Option<
    unsafe extern "C" fn(user: *mut c_void, tick: *mut tb_tick, world: *mut tb_world, state: *mut c_void) -> tb_result,
>;

/// The sizes of a game. Every machine must have the same.
#[derive(Clone, Copy)]
#[repr(C)]
struct tb_game_def {
    size: u32,
    /// From 1 to 64. Any of them may be empty on any tick. Default 2.
    seats: u32,
    /// The size of one seat's input, up to 32. All zeros must mean "hands off". Default 1.
    input_bytes: u32,
    /// The size of the state, up to `TB_MAX_STATE_BYTES`. It is copied and hashed as it is, so it can hold no pointer.
    state_bytes: u32,
    /// A hash of whatever read-only data the callbacks use, so that machines with other data are refused.
    asset_hash: u64,
    /// The bits of an input that are one-off actions, such as a shot. They are never predicted, and a tap shorter than
    /// a tick is not lost. All other bits are predicted to stay as they are.
    taps: [u8; 32],
    /// The longest command, up to `TB_MAX_LARGE_COMMAND_BYTES`. It is only a limit: a command costs its own length, on
    /// its own frame. Default 31.
    command_bytes: u32,
    reserved: u32,
}

impl Default for tb_game_def {
    fn default() -> Self {
        let command_bytes = TB_MAX_COMMAND_BYTES as u32;
        Self {
            size: 0,
            seats: 2,
            input_bytes: 1,
            state_bytes: 0,
            asset_hash: 0,
            taps: [0; _],
            command_bytes,
            reserved: 0,
        }
    }
}

/// The rules of a game, with the setup and seed of its next match. Each session takes a copy.
#[derive(Clone)]
pub(crate) struct tb_game {
    build: String,
    asset_hash: u64,
    context: Context,
    pub(crate) command_bytes: usize,
    start: unsafe extern "C" fn(*mut c_void, *mut tb_tick, *mut tb_world, *mut c_void, *const u8, usize) -> tb_result,
    tick: unsafe extern "C" fn(*mut c_void, *mut tb_tick, *mut tb_world, *mut c_void) -> tb_result,
    user: *mut c_void,
    pub(crate) setup: Setup,
    pub(crate) seed: u64,
}

impl Setup {
    pub(crate) fn with_bytes(&self, bytes: &[u8]) -> Done<Self> {
        SimError::check_range("setup length", bytes.len(), 0..=TB_MAX_SETUP_BYTES)?;
        Ok(Self { rules: self.rules.clone(), bytes: bytes.to_vec() })
    }
}

/// Fills in the defaults.
#[unsafe(no_mangle)]
extern "C" fn tb_game_def_init(def: Fill<tb_game_def>, size: usize) -> tb_result {
    def.init(size)
}

/// A game with an empty setup and a seed of zero. Change `build` whenever a result changes. The callbacks are given
/// `user`, and they and it must outlast every session of the game.
#[unsafe(no_mangle)]
extern "C" fn tb_game_new(
    name: Text,
    build: Text,
    def: Def<tb_game_def>,
    capacity: OptionalDef<tb_capacity>,
    settings: OptionalDef<tb_settings>,
    start: tb_start_fn,
    tick: tb_tick_fn,
    user: *mut c_void,
    game: New<tb_game>,
) -> tb_result {
    game.create(|| {
        let (def, build) = (def.get()?, build.get("build")?.to_owned());
        let layout = InputLayout::new(def.seats as usize, def.input_bytes as usize)?;
        SimError::check_range("state bytes", def.state_bytes as usize, 0..=TB_MAX_STATE_BYTES)?;
        let command_bytes = def.command_bytes as usize;
        SimError::check_range("command bytes", command_bytes, 0..=TB_MAX_LARGE_COMMAND_BYTES)?;
        let (start, tick) = start.zip(tick).ok_or_else(|| Failure::new(TB_ERROR_NULL, "a callback is null"))?;
        let rules = Rules {
            name: name.get("name")?.to_owned(),
            seats: layout.seats(),
            state_bytes: def.state_bytes as usize,
            input_bytes: layout.input_bytes(),
        };
        let (capacity, settings) = (capacity.or_default()?.into(), settings.or_default()?.into());
        let context = Context { input_bytes: rules.input_bytes, taps: def.taps, capacity, settings };
        // A world is made only when a match starts. Its limits are better heard of now.
        tickback::World::new(capacity, settings)?;
        let setup = Setup { rules, bytes: Vec::new() };
        Ok(tb_game { build, asset_hash: def.asset_hash, context, command_bytes, start, tick, user, setup, seed: 0 })
    })
}

/// Frees a game. Its sessions go on.
#[unsafe(no_mangle)]
extern "C" fn tb_game_free(game: Handle<tb_game>) -> tb_result {
    game.free()
}

/// Sets the picks and toggles, and the seed, for sessions made from now on. Only those of the server, or among peers
/// those of the machine with the lowest seat, count: the other machines are sent them.
#[unsafe(no_mangle)]
extern "C" fn tb_game_set_setup(game: Handle<tb_game>, setup: Array<u8>, length: usize, seed: u64) -> tb_result {
    game.with(|game| {
        (game.setup, game.seed) = (game.setup.with_bytes(setup.bytes(length)?)?, seed);
        Ok(())
    })
}

/// Mostly short and of small bytes, since a game's commands tend to be a few numbers and it ignores all others.
fn random_command(rng: &mut Rng, limit: usize) -> Command {
    let (longest, values) = [(4, 4), (8, 16), (limit.max(1) as u32, 256)][rng.below(3) as usize];
    (0..=rng.below(longest)).take(limit).map(|_| rng.below(values) as u8).collect()
}

/// Plays `frames` frames of random inputs and commands, rolling back `depth` frames on each. If one comes out
/// differently the second time, it gives `TB_ERROR_DESYNC`, and the message names the frame and the field or the byte
/// of the state.
#[unsafe(no_mangle)]
extern "C" fn tb_game_sync_test(game: Shared<tb_game>, frames: u32, depth: u32) -> tb_result {
    game.with(|game| {
        let assets = Assets::new(game);
        assets.run(|| {
            let mut test = SyncTest::<Hosted>::new(assets.clone(), game.setup.clone(), game.seed, depth)?;
            let (mut rng, mut seats) = (Rng::new(game.seed), vec![None; game.setup.rules.seats]);
            (0..frames).try_for_each(|_| {
                // An input lasts for some frames, as a player's does, so that bodies get somewhere.
                for seat in &mut seats {
                    if rng.below(8) == 0 {
                        let bytes = [(); 4].map(|()| rng.next_u64().to_le_bytes());
                        *seat = (rng.below(16) > 0).then(|| Bytes::from_slice(bytes.as_flattened()));
                    }
                }
                let mut row = InputRow::from_seats(test.sim().layout(), &seats)?;
                for seat in (0..seats.len()).filter(|&seat| seats[seat].is_some()) {
                    if rng.below(8) == 0 {
                        row.set_command(seat, &random_command(&mut rng, game.command_bytes))?;
                    }
                }
                test.advance(row.inputs()).or_else(|error| match error {
                    SyncError::Refused(error) => Err(error.into()),
                    _ => fail(TB_ERROR_DESYNC, error),
                })
            })
        })
    })
}
