//! The settings of peers, servers and clients. A field left at `TB_AUTO` has the default that its comment names. Above
//! 60 Hz, the defaults that count frames grow in proportion to the tick rate.

use std::time::Duration;

use tickback_ffi::glue::Fill;
use tickback_ffi::*;
use tickback_net::{ClientSettings, Key, OnDesync, Role, ServerSettings, SessionSettings, Ticket};

/// The settings of a peer.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct tb_session_settings {
    size: u32,
    /// Frames between a local input and its effect, 0 to 16. Each makes rollbacks one frame shallower. Default 2.
    input_delay: u32,
    /// How far to predict before waiting for a peer, 2 to 40 frames, or at high tick rates up to 120. Default 16.
    window: u32,
    /// Datagrams a second to each player. Default 20.
    send_rate: u32,
    /// Compares checksums every this many frames. It must be the same on every machine. Default 10.
    check_interval: u32,
    /// Ends the match at this frame, if the game has not. It must be the same on every machine. Default never.
    end_at: u32,
    /// Goes on without a peer that is silent for this long. Default 2,000.
    timeout_ms: u32,
    /// Gives up on a peer that is silent for this long before play. Default 30,000.
    connect_timeout_ms: u32,
    /// Gives up sooner, on a peer that has answered none of this many calls, 0.1 s apart. Default no limit.
    connect_attempts: u32,
    /// Gives up on a peer that answers, but has not started its match this long after ours. Default 120,000.
    load_timeout_ms: u32,
    /// The most that may wait for one machine, 4 KiB to 1 GiB. A joiner's snapshot must fit. Default 16 MiB.
    queue_bytes: u32,
    /// Confirmed frames kept as evidence for a desync. Default 24.
    evidence_frames: u32,
    /// Reserves room for this many events that await their last report. The room grows as needed. Default 1,024.
    events: u32,
    /// Never predicts: each frame waits for every input. Unless it is set, the input delay then follows the connection.
    lockstep: tb_bool,
    /// After a desync, goes on from the larger group's state, and does not stop. It must be the same on every machine.
    repair: tb_bool,
    /// A rollback simulates even the physics that it has not changed. That saves memory, and changes no result.
    without_reuse: tb_bool,
    /// The secret that every machine of the match has. With all zeros there is none, and traffic is still encrypted.
    key: [u8; 16],
    /// The largest datagram, 400 to 1,200 bytes, for a carrier that takes less than the default of 1,200.
    max_datagram_bytes: u32,
}

/// The settings of a server.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct tb_server_settings {
    size: u32,
    /// A match begins when this many players have loaded. Default 1.
    wait_for: u32,
    /// The most clients that may watch. Default 64.
    spectators: u32,
    /// Datagrams a second to each client. Default 20.
    send_rate: u32,
    /// Clients compare checksums every this many frames. Default 10.
    check_interval: u32,
    /// Ends each match at this frame, if the game has not. Default never.
    end_at: u32,
    /// A seat is empty once no input has come in time for this long. Default 2,000.
    timeout_ms: u32,
    /// A silent client keeps its claim to its seat for this long. Default 30,000.
    hold_ms: u32,
    /// Dismisses a client that has not built the match in this long. Default 120,000.
    load_timeout_ms: u32,
    /// The most that may wait for one client, 4 KiB to 1 GiB. A snapshot must fit. Default 16 MiB.
    queue_bytes: u32,
    /// Frames kept as evidence for a client's desync. Default 32.
    evidence_frames: u32,
    /// Reserves room for this many events that await their last report. The room grows as needed. Default 1,024.
    events: u32,
    /// The password that every client must have. All zeros lets anyone in.
    key: [u8; 16],
    /// Random bytes that only this server has, from which its public key follows. With all zeros it draws its own.
    secret: [u8; 32],
    /// The largest datagram, 400 to 1,200 bytes, for a carrier that takes less than the default of 1,200.
    max_datagram_bytes: u32,
}

/// The settings of a client.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct tb_client_settings {
    size: u32,
    /// Asks for this seat and no other. Default the lowest that is free.
    seat: u32,
    /// Frames between a local input and its effect on this screen, 0 to 16. Default 0.
    input_delay: u32,
    /// How far to predict, 2 to 256 frames. Default two thirds of a second.
    window: u32,
    /// Datagrams a second to the server. Default 30.
    send_rate: u32,
    /// Gives up on a server that is silent for this long. Default 10,000.
    timeout_ms: u32,
    /// The largest setup, snapshot or evidence to take from the server, 4 KiB to 1 GiB. Default 16 MiB.
    queue_bytes: u32,
    /// Confirmed frames kept as evidence for a desync, and for drawing the past. Default 24.
    evidence_frames: u32,
    /// Reserves room for this many events that await their last report. The room grows as needed. Default 1,024.
    events: u32,
    /// Watches, and takes no seat.
    spectator: tb_bool,
    /// A rollback simulates even the physics that it has not changed. That saves memory, and changes no result.
    without_reuse: tb_bool,
    /// The server's password.
    key: [u8; 16],
    /// Accepts only the server with this public key. With all zeros, anyone who has the password can pose as it.
    server_key: [u8; 32],
    /// Takes back the seat that an earlier connection had this ticket for. All zeros is none.
    ticket: [u8; 16],
    /// The largest datagram, 400 to 1,200 bytes, for a carrier that takes less than the default of 1,200.
    max_datagram_bytes: u32,
}

impl Default for tb_session_settings {
    fn default() -> Self {
        let [input_delay, window, send_rate, check_interval, end_at] = [TB_AUTO; _];
        let [timeout_ms, connect_timeout_ms, connect_attempts, load_timeout_ms, queue_bytes, evidence_frames, events] =
            [TB_AUTO; _];
        Self {
            size: 0,
            input_delay,
            window,
            send_rate,
            check_interval,
            end_at,
            timeout_ms,
            connect_timeout_ms,
            connect_attempts,
            load_timeout_ms,
            queue_bytes,
            evidence_frames,
            events,
            lockstep: 0,
            repair: 0,
            without_reuse: 0,
            key: [0; _],
            max_datagram_bytes: TB_AUTO,
        }
    }
}

impl Default for tb_server_settings {
    fn default() -> Self {
        let [wait_for, spectators, send_rate, check_interval, end_at] = [TB_AUTO; _];
        let [timeout_ms, hold_ms, load_timeout_ms, queue_bytes, evidence_frames, events] = [TB_AUTO; _];
        Self {
            size: 0,
            wait_for,
            spectators,
            send_rate,
            check_interval,
            end_at,
            timeout_ms,
            hold_ms,
            load_timeout_ms,
            queue_bytes,
            evidence_frames,
            events,
            key: [0; _],
            max_datagram_bytes: TB_AUTO,
            secret: [0; _],
        }
    }
}

impl Default for tb_client_settings {
    fn default() -> Self {
        let [seat, input_delay, window, send_rate, timeout_ms, queue_bytes, evidence_frames, events] = [TB_AUTO; _];
        Self {
            size: 0,
            seat,
            input_delay,
            window,
            send_rate,
            timeout_ms,
            queue_bytes,
            evidence_frames,
            events,
            spectator: 0,
            without_reuse: 0,
            key: [0; _],
            max_datagram_bytes: TB_AUTO,
            server_key: [0; _],
            ticket: [0; _],
        }
    }
}

/// Applies a builder's method unless the field was left alone.
trait Builder: Sized {
    fn number(self, value: u32, set: fn(Self, u32) -> Self) -> Self {
        if value == TB_AUTO { self } else { set(self, value) }
    }

    fn count(self, value: u32, set: fn(Self, usize) -> Self) -> Self {
        if value == TB_AUTO { self } else { set(self, value as usize) }
    }

    fn millis(self, value: u32, set: fn(Self, Duration) -> Self) -> Self {
        if value == TB_AUTO { self } else { set(self, Duration::from_millis(value.into())) }
    }

    fn bytes<const N: usize>(self, value: [u8; N], set: fn(Self, [u8; N]) -> Self) -> Self {
        if value == [0; N] { self } else { set(self, value) }
    }
}

impl<T> Builder for T {}

impl From<tb_session_settings> for SessionSettings {
    fn from(def: tb_session_settings) -> Self {
        (if def.lockstep != 0 { Self::lockstep() } else { Self::new() })
            .key(Key::new(def.key))
            .on_desync(if def.repair != 0 { OnDesync::Repair } else { OnDesync::Stop })
            .number(def.input_delay, Self::input_delay)
            .number(def.window, Self::window)
            .number(def.send_rate, Self::send_rate)
            .number(def.check_interval, Self::check_interval)
            .number(def.end_at, Self::end_at)
            .millis(def.timeout_ms, Self::timeout)
            .millis(def.connect_timeout_ms, Self::connect_timeout)
            .number(def.connect_attempts, Self::connect_attempts)
            .millis(def.load_timeout_ms, Self::load_timeout)
            .count(def.queue_bytes, Self::queue_bytes)
            .reuse(def.without_reuse == 0)
            .number(def.evidence_frames, Self::evidence_frames)
            .count(def.events, Self::events)
            .count(def.max_datagram_bytes, Self::max_datagram_bytes)
    }
}

impl From<tb_server_settings> for ServerSettings {
    fn from(def: tb_server_settings) -> Self {
        (Self::new().key(Key::new(def.key)).bytes(def.secret, Self::secret))
            .count(def.wait_for, Self::wait_for)
            .count(def.spectators, Self::spectators)
            .number(def.send_rate, Self::send_rate)
            .number(def.check_interval, Self::check_interval)
            .number(def.end_at, Self::end_at)
            .millis(def.timeout_ms, Self::timeout)
            .millis(def.hold_ms, Self::hold)
            .millis(def.load_timeout_ms, Self::load_timeout)
            .count(def.queue_bytes, Self::queue_bytes)
            .number(def.evidence_frames, Self::evidence_frames)
            .count(def.events, Self::events)
            .count(def.max_datagram_bytes, Self::max_datagram_bytes)
    }
}

impl From<tb_client_settings> for ClientSettings {
    fn from(def: tb_client_settings) -> Self {
        (Self::new().key(Key::new(def.key)).bytes(def.server_key, Self::server_key))
            .bytes(def.ticket, |settings, bytes| settings.ticket(Ticket::from_bytes(bytes)))
            .role(if def.spectator != 0 { Role::Spectator } else { Role::Player })
            .count(def.seat, Self::seat)
            .count(def.queue_bytes, Self::queue_bytes)
            .reuse(def.without_reuse == 0)
            .number(def.input_delay, Self::input_delay)
            .number(def.window, Self::window)
            .number(def.send_rate, Self::send_rate)
            .millis(def.timeout_ms, Self::timeout)
            .number(def.evidence_frames, Self::evidence_frames)
            .count(def.events, Self::events)
            .count(def.max_datagram_bytes, Self::max_datagram_bytes)
    }
}

/// Fills in the defaults.
#[unsafe(no_mangle)]
extern "C" fn tb_session_settings_init(settings: Fill<tb_session_settings>, size: usize) -> tb_result {
    settings.init(size)
}

/// Fills in the defaults.
#[unsafe(no_mangle)]
extern "C" fn tb_server_settings_init(settings: Fill<tb_server_settings>, size: usize) -> tb_result {
    settings.init(size)
}

/// Fills in the defaults.
#[unsafe(no_mangle)]
extern "C" fn tb_client_settings_init(settings: Fill<tb_client_settings>, size: usize) -> tb_result {
    settings.init(size)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_defaults_are_those_of_rust() {
        assert_eq!(SessionSettings::from(tb_session_settings::default()), SessionSettings::new());
        assert_eq!(ServerSettings::from(tb_server_settings::default()), ServerSettings::new());
        assert_eq!(ClientSettings::from(tb_client_settings::default()), ClientSettings::new());
    }

    #[test]
    fn limits_reach_the_settings_of_their_name() {
        let (queue_bytes, load_timeout_ms, load_timeout) = (5000, 3000, Duration::from_secs(3));
        let peer = tb_session_settings {
            queue_bytes,
            load_timeout_ms,
            connect_attempts: 7,
            without_reuse: 1,
            ..Default::default()
        };
        let expected = SessionSettings::new().queue_bytes(5000).load_timeout(load_timeout).connect_attempts(7);
        assert_eq!(expected.reuse(false), peer.into());
        let server = tb_server_settings { queue_bytes, load_timeout_ms, ..Default::default() };
        assert_eq!(ServerSettings::new().queue_bytes(5000).load_timeout(load_timeout), server.into());
        let client =
            tb_client_settings { queue_bytes, without_reuse: 1, max_datagram_bytes: 500, ..Default::default() };
        assert_eq!(ClientSettings::new().queue_bytes(5000).reuse(false).max_datagram_bytes(500), client.into());
    }
}
