//! What a session is at the moment, and how it gets from waiting for the terms to playing.

use std::fs::File;
use std::ptr::NonNull;
use std::time::Duration;

use tickback_ffi::glue::{Done, Handle, fail};
use tickback_ffi::*;
use tickback_net::replay::{Header, Recorder};
use tickback_net::{Client, Connection, KillCam, Lobby, NetError, PeerId, Server, Session, Status};

use super::reading::*;
use super::replay::Watch;
use super::tb_session;
use crate::game::{Assets, Hosted, Setup, Sim, tb_game};
use crate::transport::tb_transport;
use crate::{Refusal, wait};

pub(super) enum Stage {
    /// With whether this machine has proposed its terms.
    Lobby(Box<Lobby<tb_transport>>, bool),
    Connection(Box<Connection<tb_transport>>),
    Peer(Box<Session<Sim, tb_transport>>),
    Client(Box<Client<Sim, tb_transport>>),
    Server(Box<Server<Sim, tb_transport>>),
    Replay(Box<Watch>),
    KillCam(Box<KillCam<Hosted>>),
    /// It ended before any match began, for this reason.
    Stopped(tb_status, String),
}

/// Calls the method that peers, clients and servers all have by one name, or else gives `$otherwise`.
macro_rules! live {
    ($stage:expr, $live:ident => $call:expr, $($other:pat => $otherwise:expr),+) => {
        match $stage {
            Stage::Peer($live) => $call,
            Stage::Client($live) => $call,
            Stage::Server($live) => $call,
            $($other => $otherwise),+
        }
    };
}
pub(super) use live;

pub(super) fn only<T>(who: &str) -> Done<T> {
    fail(TB_ERROR_INVALID, format!("this call is only for {who}"))
}

impl Stage {
    pub(super) fn sim(&self) -> Option<&Sim> {
        live!(self, live => Some(live.sim()),
            Self::Replay(watch) => Some(watch.sim()),
            Self::KillCam(cam) => Some(cam.sim()),
            _ => None)
    }

    pub(super) fn status(&self) -> tb_status {
        live!(self, live => status_code(live.status()),
            Self::Replay(watch) => status_code(watch.status()),
            Self::KillCam(cam) => status_code(if cam.is_playing() { Status::Playing } else { Status::Finished }),
            Self::Stopped(status, _) => *status,
            _ => TB_STATUS_CONNECTING)
    }

    /// Takes it out, for a change that consumes it.
    pub(super) fn take(&mut self) -> Self {
        std::mem::replace(self, Self::Stopped(TB_STATUS_LEFT, "the match could not be started".into()))
    }
}

pub(super) fn with(session: Handle<tb_session>, work: impl FnOnce(&mut tb_session) -> Done) -> tb_result {
    session.with(|session| session.run(work))
}

impl tb_session {
    /// Runs a whole call on a session. Its world is away meanwhile, and is lent out again wherever it then lies.
    pub(super) fn run<T>(&mut self, work: impl FnOnce(&mut Self) -> Done<T>) -> Done<T> {
        let assets = self.assets.clone();
        *wait(&assets.0.world) = tb_world::Away;
        let outcome = assets.run(|| assets.run(|| Ok(())).and_then(|()| work(self)));
        self.lend_world();
        outcome
    }

    pub(super) fn new(game: &tb_game, stage: impl FnOnce(&Assets) -> Done<Stage>) -> Done<Self> {
        let assets = Assets::new(game);
        let (stage, terms) = (assets.run(|| stage(&assets))?, (game.setup.clone(), game.seed));
        let session =
            Self { stage, assets, terms, screen: Default::default(), pending_recording: None, server: PeerId(0) };
        // Each stage is boxed, so the world stays where it is when the session moves.
        session.lend_world();
        Ok(session)
    }

    fn lend_world(&self) {
        let lent = self.stage.sim().map(|sim| tb_world::Readable(NonNull::from(sim.world())));
        *wait(&self.assets.0.world) = lent.unwrap_or(tb_world::Away);
    }

    pub(super) fn update(&mut self, elapsed: Duration) -> Done {
        let terms = match &mut self.stage {
            Stage::Lobby(lobby, proposed) => {
                if lobby.is_host() && !std::mem::replace(proposed, true) {
                    match lobby.propose(&self.terms.0, self.terms.1) {
                        // The match is under way, and its terms have come first.
                        Ok(()) | Err(NetError::CannotPropose) => (),
                        error => error.done()?,
                    }
                }
                lobby.update(elapsed).and_then(|()| lobby.terms())
            }
            Stage::Connection(connection) => connection.update(elapsed).and_then(|()| connection.terms()),
            Stage::Replay(watch) => watch.update(elapsed).map(|()| Ok(None))?,
            Stage::KillCam(cam) => return cam.update(elapsed).map(drop).done(),
            stage => live!(stage, live => live.update(elapsed).map(|_| None), _ => Ok(None)),
        };
        let status = match terms {
            Ok(None) => return self.screen.update(&self.stage, elapsed),
            Ok(Some((setup, seed))) => return self.start(setup, seed),
            Err(NetError::NoAnswer(_)) => TB_STATUS_TIMED_OUT,
            Err(NetError::Dismissed(_)) => TB_STATUS_DISMISSED,
            Err(NetError::UnreadableSetup) => TB_STATUS_REFUSED,
            error => return error.map(drop).done(),
        };
        self.stage = Stage::Stopped(status, terms.err().map(|error| error.to_string()).unwrap_or_default());
        Ok(())
    }

    fn start(&mut self, setup: Setup, seed: u64) -> Done {
        if let Err(difference) = self.terms.0.rules.check(&setup.rules) {
            self.stage = Stage::Stopped(TB_STATUS_REFUSED, difference.to_string());
            return Ok(());
        }
        let sim = self.assets.sim(setup, seed)?;
        self.stage = match self.stage.take() {
            Stage::Lobby(lobby, _) => Stage::Peer(lobby.start(sim).done()?.into()),
            Stage::Connection(connection) => Stage::Client(connection.start(sim).done()?.into()),
            other => other,
        };
        self.pending_recording.take().map_or(Ok(()), |file| self.record(file))
    }

    /// Records from now on, or if the match has not begun, from its start.
    pub(super) fn record(&mut self, file: File) -> Done {
        live!(&mut self.stage, live => live.record(Recorder::new(Header::of(live.sim())?, file)),
            _ => self.pending_recording = Some(file));
        Ok(())
    }

    pub(super) fn rematch(&mut self, setup: Setup, seed: u64) -> Done {
        match &mut self.stage {
            Stage::Server(server) => server.rematch(self.assets.next_sim(setup.clone(), seed)?).done()?,
            Stage::Peer(_) | Stage::Client(_) => (),
            _ => return only("a peer, a client or a server whose match has begun"),
        }
        self.stage = match self.stage.take() {
            Stage::Peer(peer) => Stage::Lobby(peer.into_lobby().into(), false),
            Stage::Client(client) => Stage::Connection(client.into_connection().into()),
            other => other,
        };
        self.terms = (setup, seed);
        self.screen.forget();
        Ok(())
    }
}
