//! What sessions and transports refuse.

use tickback::SimError;

/// Why a session or a simulated link refused a call.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum NetError {
    /// The simulation refused, or a setting was out of range.
    #[error(transparent)]
    Sim(#[from] SimError),
    /// GGRS refused.
    #[error("GGRS: {0}")]
    Ggrs(#[from] ggrs::GgrsError),
    /// The list of players does not fit the game.
    #[error(
        "{players} players were listed for {seats} seats; list one for each seat, with Player::Empty for a free one"
    )]
    SeatCount {
        /// The length of the list.
        players: usize,
        /// The game's seats.
        seats: usize,
    },
    /// Every machine in a session must play.
    #[error("no seat is Player::Local; a session needs at least one player on this machine")]
    NoLocalPlayer,
    /// Input was given for a seat that is remote, empty or missing.
    #[error("seat {0} is not played on this machine")]
    NotLocal(usize),
    /// A link condition makes no sense.
    #[error("the link's {what} is {value}, outside {min} to {max}")]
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
