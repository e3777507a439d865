//! Reading a session. Until its match has begun, it has no state and its world gives `TB_ERROR_BUSY`.

use tickback_ffi::glue::{Buffer, Done, Fill, Handle, Lent, Maybe, Out, Shared, TextBuffer, fail, lend};
use tickback_ffi::*;
use tickback_net::{Notice, PeerId, Player, Refusal, Stats, Status};

use super::stage::{Stage, live, only, with};
use super::{tb_player, tb_session};
use crate::transport::tb_peer_id;

/// Stands for no seat.
pub(super) const TB_NO_SEAT: u32 = 0xFFFF_FFFF;

/// Where a session stands. Later versions may add more.
pub(super) type tb_status = u32;
/// Waiting for the other machines.
pub(super) const TB_STATUS_CONNECTING: tb_status = 0;
/// Catching up with a match that is under way.
const TB_STATUS_JOINING: tb_status = 1;
/// Playing, or watching.
const TB_STATUS_PLAYING: tb_status = 2;
/// Play has stopped, and the machines are comparing results.
const TB_STATUS_ENDING: tb_status = 3;
/// The match ended, and this is its one result: every machine that has this status has the same last frame.
const TB_STATUS_FINISHED: tb_status = 4;
/// A peer's state differs from ours: see `tb_session_write_evidence`.
const TB_STATUS_DESYNCED: tb_status = 5;
/// Another machine has another game, build or settings.
pub(super) const TB_STATUS_REFUSED: tb_status = 6;
/// Another machine did not connect in time, fell silent, or does not hear this one.
pub(super) const TB_STATUS_TIMED_OUT: tb_status = 7;
/// This machine has left.
pub(super) const TB_STATUS_LEFT: tb_status = 8;
/// The server has turned this client away, or the state of a match under way is too large to join it.
pub(super) const TB_STATUS_DISMISSED: tb_status = 9;
/// Between peers, the match ended here, but too many of its players were out of reach to rule out that they ended it
/// another way. The last frame is not one to report as the result.
const TB_STATUS_UNCONFIRMED: tb_status = 10;

/// How a session is doing.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct tb_session_info {
    status: tb_status,
    /// Whether the match is over. `tb_session_reason` says why, if it went wrong.
    is_over: tb_bool,
    /// Whether there is a world and a state to read.
    has_state: tb_bool,
    /// Whether a client's server has begun another match, to which `tb_session_rematch` leads.
    has_next_match: tb_bool,
    /// The frame that they are at, predictions included.
    frame: u32,
    /// The newest frame that no rollback can change.
    confirmed: u32,
    /// The lowest local seat, or `TB_NO_SEAT`. A client learns it from the server.
    seat: u32,
    /// In frames.
    input_delay: u32,
    /// The deepest rollback, in frames.
    max_rollback: u32,
    /// The depth of the latest.
    last_rollback: u32,
    /// How often a prediction was wrong.
    rollbacks: u64,
    /// Frames played again.
    resimulated_frames: u64,
    /// Frames that had to wait for another machine.
    stalls: u64,
    /// The payloads of the datagrams sent.
    sent_bytes: u64,
    received_bytes: u64,
    /// Datagrams that never came, or came damaged.
    lost: u64,
    /// Datagrams dropped as damaged, repeated or from a stranger.
    rejected: u64,
    /// To the slowest machine, in seconds.
    round_trip: f64,
    /// How much has arrived of a large message, such as the snapshot to join from.
    download_received_bytes: u64,
    /// The size of that message, or 0 if none is arriving.
    download_total_bytes: u64,
}

/// What a `tb_notice` reports. Later versions may add kinds.
type tb_notice_kind = u32;
/// `seat` has a player from `frame` on.
const TB_NOTICE_KIND_SEAT_TAKEN: tb_notice_kind = 0;
/// `seat` is empty from `frame` on.
const TB_NOTICE_KIND_SEAT_EMPTIED: tb_notice_kind = 1;
/// This machine has taken another's state, of `frame`. What it confirmed from `from` on may not have happened.
const TB_NOTICE_KIND_REPLACED: tb_notice_kind = 2;
/// The state of `peer` differed from ours on `frame`.
const TB_NOTICE_KIND_DESYNC: tb_notice_kind = 3;
/// The side of `peer` in a desync has arrived, and the evidence now includes it.
const TB_NOTICE_KIND_EVIDENCE: tb_notice_kind = 4;
/// `peer` wanted to join or watch, and cannot.
const TB_NOTICE_KIND_REFUSED: tb_notice_kind = 5;
/// The recording stopped early, at `frame`. `tb_session_stop_recording` gives the cause. The match goes on.
const TB_NOTICE_KIND_RECORDING_FAILED: tb_notice_kind = 6;
/// More than 65,536 notices were waiting to be polled. This takes the place of the oldest, which were forgotten.
const TB_NOTICE_KIND_MISSED: tb_notice_kind = 7;

/// News of the match. The fields that its kind does not name are zero.
#[repr(C)]
struct tb_notice {
    kind: tb_notice_kind,
    seat: u32,
    frame: u32,
    from: u32,
    peer: tb_peer_id,
    spare: [u64; 4],
}

/// The link to one other machine.
#[repr(C)]
struct tb_peer_stats {
    peer: tb_peer_id,
    /// In seconds.
    round_trip: f64,
    /// Seconds since its last datagram. Above a few tenths, show that the match is waiting for it.
    silent_for: f64,
    /// Its datagrams that never came, or came damaged.
    lost: u64,
    /// The lowest seat that it plays, or `TB_NO_SEAT`.
    seat: u32,
    /// Whether it is playing.
    playing: tb_bool,
    /// Its id on the transport now. That differs from `peer` once it has moved to another address.
    address: tb_peer_id,
    spare: [u64; 11],
}

/// What a client needs to take its seat back from another connection. Keep it secret.
#[repr(C)]
struct tb_ticket {
    bytes: [u8; 16],
}

/// What a client can check to know that it has reached a server.
#[repr(C)]
struct tb_public_key {
    bytes: [u8; 32],
}

pub(super) fn status_code(status: Status) -> tb_status {
    match status {
        Status::Connecting => TB_STATUS_CONNECTING,
        Status::Joining => TB_STATUS_JOINING,
        Status::Playing => TB_STATUS_PLAYING,
        Status::Ending => TB_STATUS_ENDING,
        Status::Finished => TB_STATUS_FINISHED,
        Status::Unconfirmed { .. } => TB_STATUS_UNCONFIRMED,
        Status::Desynced { .. } => TB_STATUS_DESYNCED,
        Status::Refused { .. } => TB_STATUS_REFUSED,
        Status::TimedOut { .. } => TB_STATUS_TIMED_OUT,
        Status::Dismissed { .. } => TB_STATUS_DISMISSED,
        _ => TB_STATUS_LEFT,
    }
}

fn convert(notice: Notice) -> Option<tb_notice> {
    let nobody = PeerId(0);
    let (kind, seat, frame, from, PeerId(peer)) = match notice {
        Notice::SeatTaken { seat, frame, .. } => (TB_NOTICE_KIND_SEAT_TAKEN, seat, frame, 0, nobody),
        Notice::SeatEmptied { seat, frame, .. } => (TB_NOTICE_KIND_SEAT_EMPTIED, seat, frame, 0, nobody),
        Notice::Replaced { from, frame, .. } => (TB_NOTICE_KIND_REPLACED, 0, frame, from, nobody),
        Notice::Desync { frame, peer, .. } => (TB_NOTICE_KIND_DESYNC, 0, frame, 0, peer),
        Notice::Evidence { peer, .. } => (TB_NOTICE_KIND_EVIDENCE, 0, 0, 0, peer),
        Notice::Refused { peer, .. } => (TB_NOTICE_KIND_REFUSED, 0, 0, 0, peer),
        Notice::RecordingFailed { frame, .. } => (TB_NOTICE_KIND_RECORDING_FAILED, 0, frame, 0, nobody),
        Notice::Missed { .. } => (TB_NOTICE_KIND_MISSED, 0, 0, 0, nobody),
        _ => return None,
    };
    Some(tb_notice { kind, seat: seat as u32, frame, from, peer, spare: [0; _] })
}

fn seat_code(seat: Option<usize>) -> u32 {
    seat.map_or(TB_NO_SEAT, |seat| seat as u32)
}

/// To Rust's sessions, the host's build and its world's definition are a part of the assets.
fn describe(refusal: &Refusal) -> String {
    match refusal.what {
        "asset hash" => {
            format!("{} has another build, asset hash, capacity, world settings, taps or command size", refusal.peer)
        }
        _ => refusal.to_string(),
    }
}

impl tb_session {
    fn player(&self, seat: usize) -> Done<Player> {
        match &self.stage {
            Stage::Lobby(lobby, _) => Ok(lobby.player(seat)),
            Stage::Peer(peer) => Ok(peer.player(seat)),
            Stage::Client(client) => Ok(client.player(seat)),
            Stage::Server(server) => {
                let holder = server.clients().find(|client| client.playing && client.seat == Some(seat));
                Ok(holder.map_or(Player::Empty, |client| Player::Remote(client.peer)))
            }
            _ => only("a peer, a server, or a client whose match has begun"),
        }
    }

    fn local_seat(&self) -> Option<usize> {
        let mut seats = 0..self.terms.0.rules.seats;
        match &self.stage {
            Stage::Lobby(lobby, _) => seats.find(|&seat| lobby.player(seat) == Player::Local),
            Stage::Peer(peer) => seats.find(|&seat| peer.is_local(seat)),
            Stage::Client(client) => client.seat(),
            Stage::Replay(watch) => seats.find(|&seat| watch.playback.is_local(seat)),
            _ => None,
        }
    }

    fn info(&self) -> tb_session_info {
        let (status, sim) = (self.stage.status(), self.stage.sim());
        let frame = sim.map_or(0, |sim| sim.frame());
        let stats = live!(&self.stage, live => live.stats(), _ => Stats::default());
        let (confirmed, input_delay) = match &self.stage {
            Stage::Peer(peer) => (peer.confirmed(), peer.input_delay()),
            Stage::Client(client) => (client.confirmed(), client.input_delay()),
            _ => (frame, 0),
        };
        let download = match &self.stage {
            Stage::Lobby(lobby, _) => lobby.download(),
            Stage::Connection(connection) => connection.download(),
            Stage::Peer(peer) => peer.download(),
            Stage::Client(client) => client.download(),
            _ => None,
        };
        let under_way = [TB_STATUS_CONNECTING, TB_STATUS_JOINING, TB_STATUS_PLAYING, TB_STATUS_ENDING];
        tb_session_info {
            status,
            is_over: (!under_way.contains(&status)).into(),
            has_state: sim.is_some().into(),
            has_next_match: matches!(&self.stage, Stage::Client(client) if client.has_next_match()).into(),
            frame,
            confirmed,
            seat: seat_code(self.local_seat()),
            input_delay,
            max_rollback: stats.max_rollback,
            last_rollback: stats.last_rollback,
            rollbacks: stats.rollbacks,
            resimulated_frames: stats.resimulated_frames,
            stalls: stats.stalls,
            sent_bytes: stats.sent.bytes,
            received_bytes: stats.received.bytes,
            lost: stats.lost,
            rejected: stats.rejected,
            round_trip: stats.round_trip.as_secs_f64(),
            download_received_bytes: download.map_or(0, |download| download.received_bytes as u64),
            download_total_bytes: download.map_or(0, |download| download.total_bytes as u64),
        }
    }

    fn reason(&self) -> String {
        let (status, refusal, error) = live!(&self.stage, live => (live.status(), live.refusal(), live.transport_error()),
            Stage::Stopped(_, reason) => return reason.clone(),
            _ => return String::new());
        let cause = error.map(|error| format!("; the transport's last error was: {error}")).unwrap_or_default();
        match status {
            Status::Desynced { frame, peer, .. } => format!("the state of {peer} differs from ours on frame {frame}"),
            Status::TimedOut { peer, .. } => format!("{peer} does not answer{cause}"),
            Status::Unconfirmed { seat, .. } => {
                format!("the result cannot be confirmed without the player in seat {seat}")
            }
            Status::Dismissed { reason } => reason.to_string(),
            _ => refusal.map(describe).unwrap_or_default(),
        }
    }

    fn peers(&self) -> Done<Vec<tb_peer_stats>> {
        let link = |[PeerId(peer), PeerId(address)]: [PeerId; 2],
                    times: [std::time::Duration; 2],
                    lost,
                    seat,
                    playing: bool| {
            let [round_trip, silent_for] = times.map(|time| time.as_secs_f64());
            tb_peer_stats {
                peer,
                round_trip,
                silent_for,
                lost,
                seat: seat_code(seat),
                playing: playing.into(),
                address,
                spare: [0; _],
            }
        };
        Ok(match &self.stage {
            Stage::Peer(own) => {
                let seat = |peer| (0..self.terms.0.rules.seats).find(|&seat| own.player(seat) == Player::Remote(peer));
                let links = own.peers().map(|to| {
                    link([to.peer, to.address], [to.round_trip, to.silent_for], to.lost, seat(to.peer), to.playing)
                });
                links.collect()
            }
            Stage::Server(server) => {
                let links = server.clients().map(|to| {
                    link([to.peer, to.address], [to.round_trip, to.silent_for], to.lost, to.seat, to.playing)
                });
                links.collect()
            }
            Stage::Client(own) => {
                vec![link([self.server; 2], [own.stats().round_trip, own.silent_for()], own.stats().lost, None, false)]
            }
            _ => Vec::new(),
        })
    }
}

pub(super) fn not_begun<T>() -> Done<T> {
    fail(TB_ERROR_BUSY, "the match has not begun")
}

/// Reads how it is doing.
#[unsafe(no_mangle)]
extern "C" fn tb_session_get_info(session: Shared<tb_session>, info: Fill<tb_session_info>, size: usize) -> tb_result {
    with(session, |session| info.put(size, session.info()))
}

/// Why the match went wrong, or else why the latest newcomer was refused. Otherwise the text is empty.
#[unsafe(no_mangle)]
extern "C" fn tb_session_reason(
    session: Shared<tb_session>,
    text: TextBuffer,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    with(session, |session| text.fill(capacity, count, session.reason()))
}

/// The newest world, predictions included, for the calls that only read. It lasts as long as the session, and must not
/// be freed. During a call on the session it gives `TB_ERROR_BUSY`, so a callback uses the handle that it is given.
#[unsafe(no_mangle)]
extern "C" fn tb_session_world(session: Shared<tb_session>, world: Lent<tb_world>) -> tb_result {
    with(session, |session| world.put(lend(&session.assets.0.world)))
}

/// A copy of the newest state of the game, predictions included.
#[unsafe(no_mangle)]
extern "C" fn tb_session_state(
    session: Shared<tb_session>,
    state: Buffer<u8>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    with(session, |session| {
        let Some(sim) = session.stage.sim() else { return not_begun() };
        let (held, len) = (&sim.game().state, session.terms.0.rules.state_bytes);
        if held.len() != len {
            return fail(TB_ERROR_DAMAGED, format!("a file or a peer gave a state of {} bytes, not {len}", held.len()));
        }
        state.copy(capacity, count, held)
    })
}

/// The checksum of the confirmed frame: the world, the state and the random generator.
#[unsafe(no_mangle)]
extern "C" fn tb_session_checksum(session: Shared<tb_session>, checksum: Out<u64>) -> tb_result {
    with(session, |session| {
        checksum.put(live!(&mut session.stage, live => live.checksum(),
            Stage::Replay(watch) => watch.checksum(),
            Stage::KillCam(cam) => cam.checksum(),
            _ => not_begun()?))
    })
}

/// The next piece of news about one of the game's events. After each update, call it until it gives `TB_NONE`.
#[unsafe(no_mangle)]
extern "C" fn tb_session_poll_event(session: Handle<tb_session>, report: Maybe<tb_event_report>) -> tb_result {
    with(session, |session| {
        report.find(|| {
            Ok(live!(&mut session.stage, live => live.poll_event(),
                Stage::Replay(watch) => watch.poll_event(),
                Stage::KillCam(cam) => cam.poll_event(),
                _ => None))
        })
    })
}

/// The next piece of news about a seat or a desync. The latest 1,024 are kept.
#[unsafe(no_mangle)]
extern "C" fn tb_session_poll_notice(session: Handle<tb_session>, notice: Maybe<tb_notice>) -> tb_result {
    with(session, |session| {
        let next = || live!(&mut session.stage, live => live.poll_notice(), _ => None);
        notice.find(|| Ok(std::iter::from_fn(next).find_map(convert)))
    })
}

/// Who played a seat on the confirmed frame. A client knows all other clients by the server's id.
#[unsafe(no_mangle)]
extern "C" fn tb_session_player(session: Shared<tb_session>, seat: u32, player: Out<tb_player>) -> tb_result {
    with(session, |session| player.put(session.player(session.seat(seat)?)?))
}

/// The link to each other machine: a peer's peers, a server's clients, or a client's server.
#[unsafe(no_mangle)]
extern "C" fn tb_session_peers(
    session: Shared<tb_session>,
    peers: Buffer<tb_peer_stats>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    with(session, |session| peers.fill(capacity, count, session.peers()?))
}

/// A client's ticket, for `tb_client_settings`, once it has a seat.
#[unsafe(no_mangle)]
extern "C" fn tb_session_ticket(session: Shared<tb_session>, ticket: Maybe<tb_ticket>) -> tb_result {
    with(session, |session| {
        let held = if let Stage::Client(client) = &session.stage { client.ticket() } else { None };
        ticket.find(|| Ok(held.map(|ticket| tb_ticket { bytes: ticket.to_bytes() })))
    })
}

/// A server's public key, for its clients' `tb_client_settings`.
#[unsafe(no_mangle)]
extern "C" fn tb_session_public_key(session: Shared<tb_session>, key: Out<tb_public_key>) -> tb_result {
    with(session, |session| {
        let Stage::Server(server) = &session.stage else { return only("a server") };
        key.put(tb_public_key { bytes: server.public_key() })
    })
}
