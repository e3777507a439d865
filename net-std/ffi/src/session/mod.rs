//! Sessions: one machine's part in a match, as a peer, a server, a client, the viewer of a replay or a kill-cam.
//!
//! For each picture, give the local inputs, update, poll the events and notices, and draw. Stop when the match is over.

mod kill_cam;
mod reading;
mod replay;
mod settings;
mod stage;
mod view;

use std::fs::File;

use tickback::{Input, SimError};
use tickback_ffi::glue::{Array, Done, Failure, Handle, New, OptionalDef, Shared, Text, fail, unknown};
use tickback_ffi::*;
use tickback_net::{Connection, Key, Lobby, PeerId, Player, Server};

use self::settings::{tb_client_settings, tb_server_settings, tb_session_settings};
use self::stage::{Stage, live, only, with};
use self::view::Screen;
use crate::game::{Assets, Bytes, Command, Setup, tb_game};
use crate::transport::{tb_peer_id, tb_transport};
use crate::{Refusal, io, seconds};

/// A match, and the connections for it.
struct tb_session {
    stage: Stage,
    assets: Assets,
    /// The setup and the seed that this machine would propose.
    terms: (Setup, u64),
    screen: Screen,
    /// Where to record a match that has not begun.
    pending_recording: Option<File>,
    /// A client's server.
    server: PeerId,
}

/// Who plays a seat.
type tb_player_kind = u32;
/// Nobody. The game may put a bot there.
const TB_PLAYER_KIND_EMPTY: tb_player_kind = 0;
/// Someone on this machine.
const TB_PLAYER_KIND_LOCAL: tb_player_kind = 1;
/// Someone on another machine, which may hold several seats.
const TB_PLAYER_KIND_REMOTE: tb_player_kind = 2;

/// One seat's player, from this machine's point of view.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct tb_player {
    kind: tb_player_kind,
    reserved: u32,
    /// The machine of a remote player.
    peer: tb_peer_id,
}

impl tb_player {
    fn get(self) -> Done<Player> {
        match self.kind {
            TB_PLAYER_KIND_EMPTY => Ok(Player::Empty),
            TB_PLAYER_KIND_LOCAL => Ok(Player::Local),
            TB_PLAYER_KIND_REMOTE => Ok(Player::Remote(PeerId(self.peer))),
            other => unknown("tb_player_kind", other),
        }
    }
}

impl From<Player> for tb_player {
    fn from(player: Player) -> Self {
        match player {
            Player::Local => Self { kind: TB_PLAYER_KIND_LOCAL, ..Self::default() },
            Player::Remote(PeerId(peer)) => Self { kind: TB_PLAYER_KIND_REMOTE, reserved: 0, peer },
            _ => Self::default(),
        }
    }
}

impl tb_session {
    fn seat(&self, seat: u32) -> Done<usize> {
        SimError::check_range("seat", seat as usize, 0..=self.terms.0.rules.seats - 1)?;
        Ok(seat as usize)
    }
}

/// Starts to connect to peers. Every machine lists the same seats in the same order, one player for each. If the match
/// is under way, this machine joins it, once invited. With no local seat it watches, once added as a spectator.
#[unsafe(no_mangle)]
extern "C" fn tb_session_new(
    game: Shared<tb_game>,
    transport: Handle<tb_transport>,
    players: Array<tb_player>,
    player_count: usize,
    settings: OptionalDef<tb_session_settings>,
    session: New<tb_session>,
) -> tb_result {
    session.create(|| {
        let (game, transport, settings) = (game.lock()?, transport.lock()?.claim()?, settings.or_default()?.into());
        let seats = game.setup.rules.seats;
        if player_count != seats {
            return fail(TB_ERROR_INVALID, format!("{player_count} players were listed for {seats} seats"));
        }
        let players: Vec<_> = players.items(seats)?.map(tb_player::get).collect::<Done<_>>()?;
        let enter = if players.contains(&Player::Local) { Lobby::new } else { Lobby::spectate };
        tb_session::new(&game, |_| Ok(Stage::Lobby(enter(&players, transport, settings).done()?.into(), false)))
    })
}

/// Starts a server, which has no seat of its own and never rolls back. Update it at least once a tick.
#[unsafe(no_mangle)]
extern "C" fn tb_session_serve(
    game: Shared<tb_game>,
    transport: Handle<tb_transport>,
    settings: OptionalDef<tb_server_settings>,
    session: New<tb_session>,
) -> tb_result {
    session.create(|| {
        let (game, transport, settings) = (game.lock()?, transport.lock()?.claim()?, settings.or_default()?.into());
        tb_session::new(&game, |assets| {
            let sim = assets.sim(game.setup.clone(), game.seed)?;
            Ok(Stage::Server(Server::new(sim, transport, settings).done()?.into()))
        })
    })
}

/// Starts to connect to a server as a client. If its match is under way, this client joins it.
#[unsafe(no_mangle)]
extern "C" fn tb_session_connect(
    game: Shared<tb_game>,
    transport: Handle<tb_transport>,
    server: tb_peer_id,
    settings: OptionalDef<tb_client_settings>,
    session: New<tb_session>,
) -> tb_result {
    session.create(|| {
        let server = PeerId(server);
        let connection = Connection::new(transport.lock()?.claim()?, server, settings.or_default()?.into()).done()?;
        Ok(tb_session { server, ..tb_session::new(&*game.lock()?, |_| Ok(Stage::Connection(connection.into())))? })
    })
}

/// Frees a session and its world, and finishes any recording. To spare the others a time-out, leave first.
#[unsafe(no_mangle)]
extern "C" fn tb_session_free(session: Handle<tb_session>) -> tb_result {
    session.free()
}

/// Exchanges datagrams, and plays the ticks that `elapsed`, the seconds since the last call, makes due.
#[unsafe(no_mangle)]
extern "C" fn tb_session_update(session: Handle<tb_session>, elapsed: f64) -> tb_result {
    with(session, |session| session.update(seconds("elapsed time", elapsed)?))
}

/// Gives a local seat's latest input, of the game's `input_bytes`. While no match has begun, it is ignored.
#[unsafe(no_mangle)]
extern "C" fn tb_session_set_input(
    session: Handle<tb_session>,
    seat: u32,
    input: Array<u8>,
    length: usize,
) -> tb_result {
    with(session, |session| {
        let (seat, len) = (session.seat(seat)?, session.terms.0.rules.input_bytes);
        SimError::check_range("input length", length, len..=len)?;
        let input = Bytes::from_slice(input.bytes(length)?);
        match &mut session.stage {
            Stage::Peer(peer) => peer.set_input(seat, input).done(),
            Stage::Client(client) => client.set_input(seat, input).done(),
            Stage::Replay(watch) => watch.playback.set_input(seat, input).done(),
            Stage::Server(_) | Stage::KillCam(_) => only("a peer, a client or a replay that is taken over"),
            _ => Ok(()),
        }
    })
}

/// Queues something rare that a local player asks for, such as a purchase, of up to the game's `command_bytes`. It is
/// never predicted, and takes effect once, on the same frame everywhere.
#[unsafe(no_mangle)]
extern "C" fn tb_session_send_command(
    session: Handle<tb_session>,
    seat: u32,
    command: Array<u8>,
    length: usize,
) -> tb_result {
    with(session, |session| {
        SimError::check_range("command length", length, 0..=session.assets.0.game.command_bytes)?;
        let (seat, command): (_, Command) = (session.seat(seat)?, command.bytes(length)?.to_vec());
        match &mut session.stage {
            Stage::Peer(peer) => peer.send_command(seat, &command).done(),
            Stage::Client(client) => client.send_command(seat, &command).done(),
            Stage::Replay(watch) => watch.playback.send_command(seat, &command).done(),
            _ => only("a peer or a client whose match has begun, or a replay that is taken over"),
        }
    })
}

/// Changes this machine's input delay, 0 to 16 frames, during a match.
#[unsafe(no_mangle)]
extern "C" fn tb_session_set_input_delay(session: Handle<tb_session>, frames: u32) -> tb_result {
    with(session, |session| match &mut session.stage {
        Stage::Peer(peer) => peer.set_input_delay(frames).done(),
        Stage::Client(client) => client.set_input_delay(frames).done(),
        _ => only("a peer or a client whose match has begun"),
    })
}

/// Lets another peer join into a free seat. Every player must do the same. A match that has not begun waits for it.
#[unsafe(no_mangle)]
extern "C" fn tb_session_invite(session: Handle<tb_session>, peer: tb_peer_id, seat: u32) -> tb_result {
    with(session, |session| match (session.seat(seat)?, &mut session.stage) {
        (seat, Stage::Lobby(lobby, _)) => lobby.invite(PeerId(peer), seat).done(),
        (seat, Stage::Peer(own)) => own.invite(PeerId(peer), seat).done(),
        _ => only("a peer"),
    })
}

/// Lets another machine watch through this peer. Play never waits for it.
#[unsafe(no_mangle)]
extern "C" fn tb_session_add_spectator(session: Handle<tb_session>, peer: tb_peer_id) -> tb_result {
    with(session, |session| match &mut session.stage {
        Stage::Lobby(lobby, _) => lobby.add_spectator(PeerId(peer)).done(),
        Stage::Peer(own) => own.add_spectator(PeerId(peer)).done(),
        _ => only("a peer"),
    })
}

/// Seals the link to one peer with a key of 16 bytes that only the two have, in place of that in the settings. Both must
/// set it, before they first update with the other listed or invited.
#[unsafe(no_mangle)]
extern "C" fn tb_session_set_peer_key(
    session: Handle<tb_session>,
    peer: tb_peer_id,
    key: Array<u8>,
    length: usize,
) -> tb_result {
    with(session, |session| {
        SimError::check_range("key length", length, 16..=16)?;
        let key = Key::new(Input::from_slice(key.bytes(length)?));
        match &mut session.stage {
            Stage::Lobby(lobby, _) => lobby.set_peer_key(PeerId(peer), key),
            Stage::Peer(own) => own.set_peer_key(PeerId(peer), key),
            _ => return only("a peer"),
        }
        Ok(())
    })
}

/// Throws out a peer, or a server's client.
#[unsafe(no_mangle)]
extern "C" fn tb_session_remove_peer(session: Handle<tb_session>, peer: tb_peer_id) -> tb_result {
    with(session, |session| {
        match &mut session.stage {
            Stage::Lobby(lobby, _) => lobby.remove_peer(PeerId(peer)),
            Stage::Peer(own) => own.remove_peer(PeerId(peer)),
            Stage::Server(server) => server.remove_peer(PeerId(peer)),
            _ => return only("a peer or a server"),
        }
        Ok(())
    })
}

/// Begins a server's match now, without waiting for more players.
#[unsafe(no_mangle)]
extern "C" fn tb_session_start(session: Handle<tb_session>) -> tb_result {
    with(session, |session| {
        let Stage::Server(server) = &mut session.stage else { return only("a server") };
        server.start();
        Ok(())
    })
}

/// Tells the others that this machine is going; a server closes. Keep updating until the status is `TB_STATUS_LEFT` or
/// the match is otherwise over.
#[unsafe(no_mangle)]
extern "C" fn tb_session_leave(session: Handle<tb_session>) -> tb_result {
    with(session, |session| {
        match &mut session.stage {
            Stage::Peer(peer) => peer.leave(),
            Stage::Client(client) => client.leave(),
            Stage::Server(server) => server.close(),
            Stage::Stopped(..) => (),
            stage => {
                let left = std::mem::replace(stage, Stage::Stopped(reading::TB_STATUS_LEFT, String::new()));
                if let Stage::Connection(connection) = left {
                    connection.leave();
                }
            }
        }
        Ok(())
    })
}

/// Goes on to another match on the same connections. Every machine calls it, and the setup and seed are as for
/// `tb_game_set_setup`.
#[unsafe(no_mangle)]
extern "C" fn tb_session_rematch(session: Handle<tb_session>, setup: Array<u8>, length: usize, seed: u64) -> tb_result {
    with(session, |session| session.rematch(session.terms.0.with_bytes(setup.bytes(length)?)?, seed))
}

/// Records to a file, from the confirmed frame or the start of the match until its end. A replay that is there is
/// renamed, as from `match.replay` to `match.1.replay`, and any other file with content is refused.
#[unsafe(no_mangle)]
extern "C" fn tb_session_record(session: Handle<tb_session>, path: Text) -> tb_result {
    with(session, |session| {
        if matches!(session.stage, Stage::Replay(_) | Stage::KillCam(_) | Stage::Stopped(..)) {
            return only("a peer, a client or a server");
        }
        let path = path.get("path")?;
        // A recording under way to the same path is moved aside, and finishes there.
        session.record(io(path, tickback_net::replay::create_file(path))?.0)
    })
}

/// Finishes the recording now. It gives the error that stopped the recording early, if one did, such as a full disk.
#[unsafe(no_mangle)]
extern "C" fn tb_session_stop_recording(session: Handle<tb_session>) -> tb_result {
    with(session, |session| {
        session.pending_recording = None;
        live!(&mut session.stage, live => live.stop_recording(), _ => ());
        let error = live!(&session.stage, live => live.recording_error(), _ => None);
        error.map_or(Ok(()), |error| Err(Failure::new(TB_ERROR_IO, error)))
    })
}
