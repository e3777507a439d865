//! What a client is built from.

use std::time::Duration;

use tickback::{MAX_SEATS, SimError, TimelineSettings};

use crate::authority::protocol::{Role, Ticket};
use crate::limits::{self, Frames, MAX_EVIDENCE_FRAMES};
use crate::{Key, MAX_DATAGRAM_BYTES};

/// The settings of a [`Client`](crate::Client), checked when it or its [`Connection`](crate::Connection) is built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct ClientSettings {
    pub(super) key: Key,
    pub(super) server_key: Option<[u8; 32]>,
    pub(super) role: Role,
    pub(super) seat: Option<usize>,
    pub(super) ticket: Option<Ticket>,
    pub(super) input_delay: u32,
    pub(super) send_rate: u32,
    pub(super) timeout: Duration,
    pub(super) queue_bytes: usize,
    pub(super) max_datagram_bytes: usize,
    window: Option<u32>,
    evidence_frames: Frames,
    events: usize,
    reuse: bool,
}

impl ClientSettings {
    /// The defaults that each method names.
    pub const fn new() -> Self {
        Self {
            key: Key::NONE,
            server_key: None,
            role: Role::Player,
            seat: None,
            ticket: None,
            input_delay: 0,
            send_rate: 30,
            timeout: Duration::from_secs(10),
            queue_bytes: 16 << 20,
            max_datagram_bytes: MAX_DATAGRAM_BYTES,
            window: None,
            evidence_frames: Frames::At60Hz(24),
            events: 1024,
            reuse: true,
        }
    }

    /// The server's password. By default there is none.
    pub const fn key(self, key: Key) -> Self {
        Self { key, ..self }
    }

    /// Accepts only the server with this [public key](crate::Server::public_key). Without it, someone on the path who
    /// has the password can pose as the server.
    pub const fn server_key(self, public_key: [u8; 32]) -> Self {
        Self { server_key: Some(public_key), ..self }
    }

    /// Whether to play or to watch. Default [`Role::Player`].
    pub const fn role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    /// Asks for this seat and no other. By default a player gets the lowest that is free.
    pub const fn seat(self, seat: usize) -> Self {
        Self { seat: Some(seat), ..self }
    }

    /// Takes back the seat that an earlier connection had the [ticket](crate::Client::ticket) for. If the server no
    /// longer holds it, the client joins like any other.
    pub const fn ticket(self, ticket: Ticket) -> Self {
        Self { ticket: Some(ticket), ..self }
    }

    /// Frames between a local input and its effect on this screen, 0 to 16. Each makes rollbacks one frame shallower.
    /// Default 0.
    pub const fn input_delay(self, frames: u32) -> Self {
        Self { input_delay: frames, ..self }
    }

    /// How far to predict, 2 to 256 frames. Past it, inputs still go out on time, and show later. Each costs one
    /// snapshot's memory. The default is two thirds of a second.
    pub const fn window(self, frames: u32) -> Self {
        Self { window: Some(frames), ..self }
    }

    /// Datagrams a second to the server, 10 to 240, rounded to whole ticks. Default 30.
    pub const fn send_rate(self, per_second: u32) -> Self {
        Self { send_rate: per_second, ..self }
    }

    /// Gives up on a server that is silent, or does not hear this client, for this long, 0.5 s to an hour. Default 10 s.
    pub const fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// The largest setup, snapshot or evidence to take from the server, 4 KiB to 1 GiB.
    /// Memory is taken only as needed. Default 16 MiB.
    pub const fn queue_bytes(self, bytes: usize) -> Self {
        Self { queue_bytes: bytes, ..self }
    }

    /// The largest datagram to send or be sent, 400 to 1,200 bytes, for a carrier that takes less than the default of
    /// 1,200. The connection uses the lesser of this and the server's.
    pub const fn max_datagram_bytes(self, bytes: usize) -> Self {
        Self { max_datagram_bytes: bytes, ..self }
    }

    /// Confirmed frames kept as evidence for a desync, and for drawing the past, up to 1,024. Each costs one snapshot's
    /// memory. Default 24, and in proportion more above 60 Hz.
    pub const fn evidence_frames(self, frames: u32) -> Self {
        Self { evidence_frames: Frames::Exactly(frames), ..self }
    }

    /// Whether a rollback skips the physics that it has not changed. It takes about two snapshots' memory for each frame
    /// of the window, and a few percent more time where little can be reused. Default on.
    pub const fn reuse(self, reuse: bool) -> Self {
        Self { reuse, ..self }
    }

    /// Reserves room for this many events that await their last report. The room grows as needed, so this only spares
    /// allocations. Default 1,024.
    pub const fn events(self, events: usize) -> Self {
        Self { events, ..self }
    }

    pub(super) fn check(&self) -> Result<(), SimError> {
        limits::timeout(self.timeout)?;
        SimError::check_range("seat", self.seat.unwrap_or(0), 0..=MAX_SEATS - 1)?;
        limits::input_delay(self.input_delay)?;
        SimError::check_range("prediction window", self.window.unwrap_or(2) as usize, 2..=256)?;
        SimError::check_range("send rate", self.send_rate as usize, 10..=240)?;
        limits::max_datagram_bytes(self.max_datagram_bytes)?;
        limits::queue_bytes(self.queue_bytes)
    }

    pub(super) fn timeline(&self, tick_rate: u32) -> TimelineSettings {
        let window = match self.role {
            Role::Player => self.window.unwrap_or((tick_rate * 2 / 3).clamp(2, 256)),
            _ => 1,
        };
        let settings = TimelineSettings::new().window(window).reuse(self.reuse && window > 1);
        settings.evidence_frames(self.evidence_frames.at(tick_rate, MAX_EVIDENCE_FRAMES)).events(self.events)
    }
}

impl Default for ClientSettings {
    fn default() -> Self {
        Self::new()
    }
}
