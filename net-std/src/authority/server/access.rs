//! What a client may ask to be, how it gets its seat back, and why it may be turned away.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What a client does in a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Role {
    /// Holds a seat, and predicts.
    Player,
    /// Simulates the confirmed frames, a little behind the server. It sees exactly what the players see.
    Spectator,
    /// Simulates nothing, and is sent a lossy, quantised [stream](tickback::stream) of what there is to see.
    Viewer,
}

/// A player's claim to a seat. With it a new connection, from any address, takes over from the old one. Keep it secret.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Ticket([u8; 16]);

impl Ticket {
    /// A ticket that was stored with [`to_bytes`](Self::to_bytes).
    pub const fn from_bytes(bytes: [u8; 16]) -> Self {
        Self(bytes)
    }

    /// The ticket in a form that can outlast the program.
    pub const fn to_bytes(self) -> [u8; 16] {
        self.0
    }
}

impl PartialEq for Ticket {
    // One comparison of whole words takes the same time wherever they differ.
    fn eq(&self, other: &Self) -> bool {
        u128::from_le_bytes(self.0) == u128::from_le_bytes(other.0)
    }
}

impl Eq for Ticket {}

impl fmt::Debug for Ticket {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Ticket(..)")
    }
}

/// Why a machine is not, or is no longer, in a match. Only [`StateTooLarge`](Self::StateTooLarge) happens between peers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum Dismissal {
    // This stays the first, so that every version can read it.
    /// The two were built with releases of Tickback that cannot talk to each other.
    #[error("the server speaks another version of the protocol")]
    OtherProtocol,
    /// The client's [`Key`](crate::Key) is not the server's.
    #[error("the server has another key")]
    WrongKey,
    /// The server's public key is not the one [expected](crate::ClientSettings::server_key).
    #[error("the server's public key is not the one expected")]
    OtherServer,
    /// The seat asked for is taken, or all are, or there are as many watchers as the server allows.
    #[error("the server has no room")]
    Full,
    /// The server's program [removed](crate::Server::remove_peer) the client.
    #[error("the server has removed this client")]
    Removed,
    /// The server has [closed](crate::Server::close).
    #[error("the server has closed")]
    Closed,
    /// Another connection has shown this seat's [`Ticket`].
    #[error("another connection has taken over this seat")]
    Superseded,
    /// The server began another match before this client had seen the end of the last. The client is still connected:
    /// [`into_connection`](crate::Client::into_connection) leads to the new match.
    #[error("the server has begun another match")]
    Rematch,
    /// The client did not build the match within the [load time-out](crate::ServerSettings::load_timeout).
    #[error("this client took too long to load")]
    TooSlow,
    /// One of the two sent what the protocol does not allow.
    #[error("the client or the server broke the protocol")]
    Misbehaved,
    /// The match's state does not fit the sender's or the receiver's `queue_bytes`, or cannot be written.
    #[error("the match's state cannot be sent; it may be larger than queue_bytes, which both machines must then raise")]
    StateTooLarge,
    /// A viewer came to a match that has no [stream](crate::Server::stream), or whose stream has changed or failed.
    #[error("the server has no stream for this viewer")]
    NoStream,
    /// The reliable [announcements](crate::Server::announce) that wait for a viewer have passed the server's
    /// `queue_bytes`.
    #[error("this viewer is too far behind with announcements; the server must make fewer or raise viewer_bytes_per_s")]
    TooFarBehind,
}
