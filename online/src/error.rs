//! Why a player is not in a room.

use tickback_net::NetError;
use tickback_rooms_protocol::{Build, CodeError, Refusal, RoomCode, VERSION};

/// Why a room could not be opened, joined or kept. Each prints as a sentence that a player can be shown.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OnlineError {
    /// The service's address is not a WebSocket URL.
    #[error("{url:?} is not the address of a room service: {cause}")]
    #[non_exhaustive]
    Url {
        /// What was given.
        url: String,
        /// What is wrong with it.
        cause: &'static str,
    },
    /// What was typed cannot be a room code.
    #[error(transparent)]
    Code(#[from] CodeError),
    /// A setting or an argument is out of range.
    #[error("{what} must be from {min} to {max}, not {value}")]
    #[non_exhaustive]
    Range {
        /// Which.
        what: &'static str,
        /// What was given.
        value: usize,
        /// The least that will do.
        min: usize,
        /// The most that will do.
        max: usize,
    },
    /// The service did not answer, or was lost before the room started.
    #[error("the room service at {url} cannot be reached: {cause}")]
    #[non_exhaustive]
    Unreachable {
        /// Where it was looked for.
        url: String,
        /// What the system said.
        cause: String,
    },
    /// No room has this code, or everyone has left it.
    #[error("there is no room {0}: check the code, or ask the host for a new one")]
    NoSuchRoom(RoomCode),
    /// The room that this player was in is no more, as after a restart of the service.
    #[error("room {0} has closed")]
    Closed(RoomCode),
    /// Every seat is taken, or every spectator's place.
    #[error("the room is full")]
    Full,
    /// The room is for another game, or another version of this one.
    #[error("the room is for another build: {theirs:?}, not {ours:?}")]
    #[non_exhaustive]
    OtherBuild {
        /// The game and version of this program.
        ours: String,
        /// Those of the room.
        theirs: String,
    },
    /// The service is from another release of Tickback.
    #[error("the room service speaks version {0} of its protocol, and this program speaks version {VERSION}")]
    OtherService(u8),
    /// This player was away for so long that its place went to another.
    #[error("this player's place in the room has gone to another")]
    PlaceLost,
    /// Too many wrong codes have come from this player's address.
    #[error("too many wrong codes have been tried from this address: wait a minute")]
    TooManyWrongCodes,
    /// This player's address has as many rooms or connections as the service allows one.
    #[error("this address has too many rooms or connections on the room service")]
    AddressLimit,
    /// The service has as many rooms or connections as it allows.
    #[error("the room service is full: try again later")]
    ServiceFull,
    /// One side sent what the other could not read.
    #[error("the room service and this program do not understand each other")]
    Garbled,
    /// The call needs a room that [has started](crate::Room::has_started).
    #[error("the room has not started yet")]
    NotStarted,
    /// Only the host may [start](crate::Room::start) a room.
    #[error("only the host can start the room")]
    NotHost,
    /// The lobby could not be made, or the system has no random numbers.
    #[error(transparent)]
    Net(#[from] NetError),
}

impl OnlineError {
    pub(crate) fn check_range(what: &'static str, value: usize, min: usize, max: usize) -> Result<(), Self> {
        if (min..=max).contains(&value) { Ok(()) } else { Err(Self::Range { what, value, min, max }) }
    }

    /// `code` is that of the room that was asked for, if one was.
    pub(crate) fn of_refusal(refusal: &Refusal, code: Option<RoomCode>, ours: &Build) -> Self {
        let name = |build: &Build| format!("{} {}", build.game, build.version);
        match refusal {
            Refusal::OtherVersion(version) => Self::OtherService(*version),
            Refusal::NoSuchRoom => code.map_or(Self::Garbled, Self::NoSuchRoom),
            Refusal::Full => Self::Full,
            Refusal::OtherBuild(theirs) => Self::OtherBuild { ours: name(ours), theirs: name(theirs) },
            Refusal::PlaceLost => Self::PlaceLost,
            Refusal::TooManyWrongCodes => Self::TooManyWrongCodes,
            Refusal::AddressLimit => Self::AddressLimit,
            Refusal::ServiceFull => Self::ServiceFull,
            Refusal::BadRequest => Self::Garbled,
        }
    }
}
