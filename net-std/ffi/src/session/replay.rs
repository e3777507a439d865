//! Replays: watching one as a session, taking it over, checking one, and tracing a desync.

use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use tickback::{EventReport, MAX_SEATS};
use tickback_ffi::glue::{Done, Fill, Handle, New, Optional, Out, Shared, Text, TextBuffer, fail};
use tickback_ffi::*;
use tickback_net::Status;
use tickback_net::replay::{self, Ending, Header, Playback, Replay, ReplayError, Verdict};

use super::stage::{Stage, only, with};
use super::tb_session;
use crate::game::{Assets, Hosted, Setup, Sim, tb_game};
use crate::{Refusal, io};

/// The reports that outlast an update for a host that has never polled, and may have no use for them.
const UNPOLLED_REPORTS: usize = 1 << 17;
/// The most that one update plays of a replay that is taken over.
const LONGEST_UPDATE: Duration = Duration::from_secs(1);

/// What a replay holds.
#[derive(Clone, Copy)]
#[repr(C)]
struct tb_replay_info {
    /// The first frame that can be shown.
    first_frame: u32,
    /// The last.
    last_frame: u32,
    /// Whether its recorder finished it. If not, it holds all up to the cut.
    complete: tb_bool,
    /// Whether it is of another engine, build, asset hash, capacity, world settings, taps or command size. It then
    /// plays from its keyframes, and may stray between them.
    other_build: tb_bool,
}

/// A replay that plays in real time.
pub(super) struct Watch {
    /// It borrows from `replay`, so it comes first and is dropped first.
    pub(super) playback: Playback<'static, Hosted>,
    replay: Rc<Replay>,
    /// Frames that are due and not yet played.
    due: f64,
    reports: VecDeque<EventReport<Payload>>,
    emitted: u64,
    was_polled: bool,
}

/// Reads a file that is of this game, with these sizes.
fn open(game: &tb_game, path: &Text) -> Done<Replay> {
    let path = path.get("path")?;
    let replay = match Replay::open(path) {
        Err(ReplayError::Io(error)) => io(path, Err(error))?,
        other => other.done()?,
    };
    match postcard::from_bytes::<Setup>(&replay.header().setup) {
        Ok(setup) if replay.header().game == <Hosted as tickback::Game>::NAME => {
            game.setup.rules.check(&setup.rules)?
        }
        _ => return fail(TB_ERROR_INVALID, format!("{path} is a replay of the Rust game {:?}", replay.header().game)),
    }
    Ok(replay)
}

impl Watch {
    fn new(replay: Replay, assets: &Assets) -> Done<Self> {
        let replay = Rc::new(replay);
        // SAFETY: the replay never moves or changes, and outlives the playback, which never lends the borrow out.
        let playback = Playback::new(unsafe { &*Rc::as_ptr(&replay) }, assets.clone()).done()?;
        Ok(Self { playback, replay, due: 0.0, reports: VecDeque::new(), emitted: 0, was_polled: false })
    }

    pub(super) fn sim(&self) -> &Sim {
        self.playback.sim()
    }

    pub(super) fn checksum(&mut self) -> u64 {
        self.playback.checksum()
    }

    pub(super) fn status(&self) -> Status {
        let has_ended = match self.playback.taken_over_at() {
            Some(_) => self.sim().finished(),
            None => self.playback.frame() == self.replay.last_frame(),
        };
        if has_ended { Status::Finished } else { Status::Playing }
    }

    pub(super) fn fraction(&self) -> f32 {
        if self.status() == Status::Playing { self.due as f32 } else { 1.0 }
    }

    pub(super) fn poll_event(&mut self) -> Option<EventReport<Payload>> {
        self.was_polled = true;
        self.reports.pop_front()
    }

    pub(super) fn update(&mut self, elapsed: Duration) -> Done {
        if !self.was_polled {
            self.reports.drain(..self.reports.len().saturating_sub(UNPOLLED_REPORTS));
        }
        // A replay that is taken over has no last frame to stop a long update.
        let elapsed = if self.playback.taken_over_at().is_some() { elapsed.min(LONGEST_UPDATE) } else { elapsed };
        self.due += elapsed.as_secs_f64() * f64::from(self.replay.header().tick_rate);
        while self.due >= 1.0 {
            let Self { playback, reports, emitted, due, .. } = self;
            let frame = playback.frame();
            let mut report = |key, payload| {
                *emitted += 1;
                reports.extend(EventReport::certain(*emitted, key, frame, payload));
            };
            *due = if playback.step(&mut report).done()? { *due - 1.0 } else { 0.0 };
        }
        Ok(())
    }
}

/// Watches a recording of this game. Updates play it; scale their time to change its speed.
#[unsafe(no_mangle)]
extern "C" fn tb_session_replay(game: Shared<tb_game>, path: Text, session: New<tb_session>) -> tb_result {
    session.create(|| {
        let game = game.lock()?;
        tb_session::new(&game, |assets| Ok(Stage::Replay(Watch::new(open(&game, &path)?, assets)?.into())))
    })
}

/// Runs a call that takes a replay to another frame, and draws it afresh.
fn jump(session: Handle<tb_session>, go: impl FnOnce(&mut Playback<Hosted>) -> Result<(), ReplayError>) -> tb_result {
    with(session, |session| {
        let Stage::Replay(watch) = &mut session.stage else { return only("a replay") };
        go(&mut watch.playback).done()?;
        watch.due = 0.0;
        session.screen.forget();
        Ok(())
    })
}

/// Goes to any frame of a replay, and ends a take-over. No events are reported on the way.
#[unsafe(no_mangle)]
extern "C" fn tb_session_seek(session: Handle<tb_session>, frame: u32) -> tb_result {
    jump(session, |playback| playback.seek(frame))
}

/// Takes over a replay from the frame that it is on. `seats` has a bit for each seat that is now played with
/// `tb_session_set_input` and `tb_session_send_command`. The others keep their recorded inputs, and after the end of the
/// recording their hands are off. It plays until the game finishes, by at most a second for each update.
#[unsafe(no_mangle)]
extern "C" fn tb_session_take_over(session: Handle<tb_session>, seats: u64) -> tb_result {
    let seats: Vec<_> = (0..MAX_SEATS).filter(|seat| seats >> seat & 1 == 1).collect();
    jump(session, |playback| playback.take_over(&seats))
}

/// Goes back to the frame from which a replay was taken over, with the same seats.
#[unsafe(no_mangle)]
extern "C" fn tb_session_retry(session: Handle<tb_session>) -> tb_result {
    jump(session, |playback| playback.retry())
}

/// Reads what a replay holds.
#[unsafe(no_mangle)]
extern "C" fn tb_session_get_replay_info(
    session: Shared<tb_session>,
    info: Fill<tb_replay_info>,
    size: usize,
) -> tb_result {
    with(session, |session| {
        let Stage::Replay(watch) = &session.stage else { return only("a replay") };
        let (first_frame, last_frame) = (watch.replay.first_frame(), watch.replay.last_frame());
        let complete = (watch.replay.ending() == Ending::Complete).into();
        let other_build = watch.playback.mismatch().is_some().into();
        info.put(size, tb_replay_info { first_frame, last_frame, complete, other_build })
    })
}

/// Plays a recording's inputs, and gives the last frame's checksum. If any frame departs from what was recorded, it
/// gives `TB_ERROR_DESYNC`, and the message names the frame and the fields.
#[unsafe(no_mangle)]
extern "C" fn tb_game_verify(game: Shared<tb_game>, path: Text, checksum: Optional<u64>) -> tb_result {
    game.with(|game| {
        let (replay, assets) = (open(game, &path)?, Assets::new(game));
        match assets.run(|| replay::verify::<Hosted>(&replay, assets.clone(), |_, _| ()).done())? {
            Verdict::Matches { checksum: last, .. } => checksum.put(last),
            Verdict::OtherBuild(_) => {
                fail(TB_ERROR_VERSION, "the replay is of another build, engine, asset hash, capacity or settings")
            }
            departure => fail(TB_ERROR_DESYNC, departure),
        }
    })
}

/// Writes a short replay of a peer's latest desync, with what the other side sent of its own. A file that is
/// there is kept, as by `tb_session_record`.
#[unsafe(no_mangle)]
extern "C" fn tb_session_write_evidence(session: Handle<tb_session>, path: Text) -> tb_result {
    with(session, |session| {
        let Stage::Peer(peer) = &mut session.stage else { return only("a peer whose match has begun") };
        let path = path.get("path")?;
        peer.write_evidence(Header::of(peer.sim())?, io(path, replay::create_file(path))?.0).done()
    })
}

/// Names the first frame and the fields that differ between the two sides in such evidence, or in a recording that met
/// a desync. If it holds no other side that differs, the text is empty.
#[unsafe(no_mangle)]
extern "C" fn tb_game_explain(
    game: Shared<tb_game>,
    path: Text,
    text: TextBuffer,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    game.with(|game| {
        let (replay, assets) = (open(game, &path)?, Assets::new(game));
        let comparison = assets.run(|| replay::explain::<Hosted>(&replay, assets.clone()).done())?;
        text.fill(capacity, count, comparison.map(|comparison| comparison.to_string()).unwrap_or_default())
    })
}
