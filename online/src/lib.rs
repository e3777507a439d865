//! Room codes for [`tickback`] games, and a transport that crosses home routers.
//!
//! One player [hosts](Room::host) a [`Room`] on a `tickback-rooms` service and reads out its code, and the others
//! [join](Room::join) with that. Once it has started, the room [leads to a lobby](Room::into_lobby) and carries the
//! match: directly where the routers allow, and through the service otherwise.

mod error;
mod platform;
mod room;
mod roster;
mod route;
mod service;
mod settings;
mod url;

pub use error::OnlineError;
pub use room::Room;
pub use roster::Member;
pub use route::Path;
pub use settings::OnlineSettings;
pub use tickback_rooms_protocol::{CodeError, RoomCode};
