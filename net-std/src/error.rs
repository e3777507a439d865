//! What sessions and transports refuse.

use tickback::SimError;

use crate::{Dismissal, PeerId};

/// Why a session, a server, a client or a simulated link refused a call.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum NetError {
    /// The simulation refused, or a setting was out of range.
    #[error(transparent)]
    Sim(#[from] SimError),
    /// The program has caught a panic from a tick, and updated again. The match cannot go on from half a tick.
    #[error("the tick of frame {frame} panicked, so this machine has left the match")]
    #[non_exhaustive]
    TickPanicked {
        /// The frame that was being played.
        frame: u32,
    },
    /// GGRS refused.
    #[error("GGRS: {message}")]
    #[non_exhaustive]
    Ggrs {
        /// In its own words.
        message: String,
    },
    /// The list of players does not fit the game.
    #[error(
        "{players} players were listed for {seats} seats; list one for each seat, with Player::Empty for a free one"
    )]
    #[non_exhaustive]
    SeatCount {
        /// The length of the list.
        players: usize,
        /// The game's seats.
        seats: usize,
    },
    /// A machine that does not spectate must play.
    #[error("no seat is Player::Local; a session needs at least one player on this machine, or else spectate")]
    NoLocalPlayer,
    /// A spectator's list of players has a local seat, or no remote one.
    #[error("a spectator lists at least one Player::Remote, and no Player::Local")]
    SpectatorSeats,
    /// An invitation was for a seat, or to a machine, that is in play.
    #[error("seat {0} is in play, so neither it nor its machine can be given another")]
    SeatTaken(usize),
    /// Commands were queued faster than one a tick for too long.
    #[error("seat {seat} already has {limit} commands waiting; one goes out on each tick")]
    #[non_exhaustive]
    TooManyCommands {
        /// Which seat.
        seat: usize,
        /// The most that may wait.
        limit: usize,
    },
    /// Terms were proposed by a guest, or twice, or after those of a player's saved match were taken.
    #[error("only the host, which holds the lowest seat, proposes the terms, and only once for each match")]
    CannotPropose,
    /// The host's setup is not of the type asked for.
    #[error("the host's setup cannot be read; it has another game or build")]
    UnreadableSetup,
    /// A lobby's host, or a server, did not connect, or fell silent.
    #[error("the host, {0}, does not answer; check its address and the key")]
    NoAnswer(PeerId),
    /// A server has turned the connection away.
    #[error(transparent)]
    Dismissed(Dismissal),
    /// A connection was started as what it is not.
    #[error("a connection with Role::Viewer calls watch once it has the terms, and any other calls start")]
    CannotWatch,
    /// The system gave no random bytes to make keys from.
    #[error("the system has no source of randomness; in a browser, switch on the \"js\" feature of getrandom 0.2")]
    NoRandomness,
    /// Input was given for a seat that is remote, empty or missing.
    #[error("seat {0} is not played on this machine")]
    NotLocal(usize),
    /// A link condition makes no sense.
    #[error("the link's {what} is {value}, outside {min} to {max}")]
    #[non_exhaustive]
    LinkCondition {
        /// Which condition, with its unit.
        what: &'static str,
        /// The value given.
        value: f64,
        /// The least that would do.
        min: f64,
        /// The most that would do.
        max: f64,
    },
}
