//! What a client may ask to be, and how it gets its seat back.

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
