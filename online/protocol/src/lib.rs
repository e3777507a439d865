//! What a player and the room service say to each other. Each message is one binary WebSocket message, in postcard.
//!
//! The player opens with a [`Hello`], and is answered with [`ToPlayer::Welcome`] or [`ToPlayer::Refused`]. After that
//! it sends [`ToService`]. The service closes the connection after any refusal.

mod code;

use std::net::Ipv4Addr;

use serde::{Deserialize, Serialize};

pub use code::{CodeError, RoomCode};

/// The first byte of a [`Hello`]. The refusal of another version is encoded alike in all of them.
pub const VERSION: u8 = 1;
/// The service's TCP and UDP port, unless another is given.
pub const DEFAULT_PORT: u16 = 7780;
/// The most seats in a room.
pub const MAX_SEATS: u8 = 64;
/// The most spectators in a room.
pub const MAX_SPECTATORS: usize = 64;
/// The longest name of a player, a game or a build.
pub const MAX_NAME_BYTES: usize = 64;
/// The longest description of a room.
pub const MAX_DESCRIPTION_BYTES: usize = 256;
/// The longest payload of a [`ToService::Datagram`], or of a datagram through the built-in TURN relay.
pub const MAX_DATAGRAM_BYTES: usize = 1400;
/// The longest message to the service.
pub const MAX_REQUEST_BYTES: usize = 4 << 10;
/// The longest message to a player. The welcome to a full room fits.
pub const MAX_RESPONSE_BYTES: usize = 32 << 10;
/// The IP address of every allocation on the built-in TURN relay. It is reserved, so no router forwards to it, and its
/// ports mean something only inside one room.
pub const RELAY_IP: Ipv4Addr = Ipv4Addr::new(240, 0, 0, 1);

/// Names a member within its room. Ids rise in the order of arrival and are never used again, but a restarted program
/// gets its old one back.
pub type MemberId = u32;

/// What players must have in common to meet.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Build {
    /// The game's name.
    pub game: String,
    /// Its version.
    pub version: String,
}

/// The first message on a connection.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hello {
    /// Always [`VERSION`].
    pub version: u8,
    /// What the player runs.
    pub build: Build,
    /// Shown to the other members. It may be empty.
    pub name: String,
    /// Random, and the same on each connection of one run of a program. A member that has it is this player.
    pub ticket: [u8; 16],
    /// Which room.
    pub intent: Intent,
}

/// Which room a [`Hello`] is for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Intent {
    /// A new one.
    Host {
        /// From 1 to [`MAX_SEATS`].
        seats: u8,
        /// Passed on to whoever joins.
        description: String,
    },
    /// A seat in this one.
    Join(RoomCode),
    /// A spectator's place in this one.
    Watch(RoomCode),
    /// The one that waits for this many players of the build, or else a new one. The player is ready at once.
    QuickMatch(u8),
    /// The place that the ticket holds in this one, and no other.
    Resume(RoomCode),
}

/// From a player that has been welcomed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ToService<'a> {
    /// Asks for a [`ToPlayer::Pong`].
    Ping,
    /// The room starts by itself when every seat has a player who is connected and ready.
    Ready(bool),
    /// From seat 0, starts the room with those who are there.
    Start,
    /// Gives up the place for good.
    Leave,
    /// Something about finding a path, for another member.
    Signal(MemberId, &'a [u8]),
    /// An encrypted datagram of the match, for another member.
    Datagram(MemberId, &'a [u8]),
}

/// From the service.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ToPlayer<'a> {
    /// The last message.
    Refused(Refusal),
    /// The first message.
    Welcome(Welcome),
    /// Answers a [`ToService::Ping`].
    Pong,
    /// A member has come or changed. It may be the receiver.
    Member(Member),
    /// A member has gone for good.
    Left(MemberId),
    /// The seats are now fixed. This member had seat 0.
    Started(MemberId),
    /// From that member.
    Signal(MemberId, &'a [u8]),
    /// From that member.
    Datagram(MemberId, &'a [u8]),
}

/// The whole state of a room.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Welcome {
    /// The room's code.
    pub code: RoomCode,
    /// The receiver.
    pub you: MemberId,
    /// How many seats the room has.
    pub seats: u8,
    /// The host's description.
    pub description: String,
    /// As [`ToPlayer::Started`], once it has.
    pub started_by: Option<MemberId>,
    /// Everyone, the receiver included.
    pub members: Vec<Member>,
    /// Where to ask for STUN and TURN.
    pub relay: Relay,
}

/// One member, as told to another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    /// Who it is.
    pub id: MemberId,
    /// What it calls itself.
    pub name: String,
    /// `None` for a spectator. Until the start, players move up to fill a gap.
    pub seat: Option<u8>,
    /// Whether it has said that it is ready.
    pub is_ready: bool,
    /// Whether it has a connection to the service.
    pub is_connected: bool,
    /// How many times its program has restarted.
    pub restarts: u32,
    /// Known only to this member and the receiver, and the same for as long as both are in the room.
    pub secret: [u8; 16],
}

/// A STUN and TURN server on UDP, and a login for it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Relay {
    /// A name or an IP address, without brackets. `None` is the host by which the player reached the service.
    pub host: Option<String>,
    /// Its UDP port.
    pub port: u16,
    /// For TURN's long-term credentials.
    pub username: String,
    /// For TURN's long-term credentials.
    pub password: String,
}

/// Why the service turned a player away.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Refusal {
    /// The service speaks this other version. It must stay the first variant.
    OtherVersion(u8),
    /// No room has the code, or everyone has left its match.
    NoSuchRoom,
    /// No seat is free, or no spectator's place.
    Full,
    /// The room is for this other game or version.
    OtherBuild(Build),
    /// The ticket's place has gone to another.
    PlaceLost,
    /// Too many wrong codes have come from the player's address.
    TooManyWrongCodes,
    /// The player's address has as many rooms or connections as one may.
    AddressLimit,
    /// The service has as many rooms or connections as it may.
    ServiceFull,
    /// A message did not decode, or was past a limit.
    BadRequest,
}

/// The bytes of a message.
pub fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(message).expect("a message is plain data")
}

/// The message that is exactly these bytes.
pub fn decode<'a, M: Deserialize<'a>>(bytes: &'a [u8]) -> Option<M> {
    postcard::take_from_bytes(bytes).ok().and_then(|(message, rest)| rest.is_empty().then_some(message))
}
