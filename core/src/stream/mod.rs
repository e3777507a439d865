//! A lossy, quantised stream of objects, for viewers that do not simulate. Nothing in it feeds a simulation.
//!
//! Viewers extrapolate each object (dead reckoning), and it is sent again only when that is too far off.
//!
//! | type | how many | job |
//! |---|---|---|
//! | [`Schema`] | the same at both ends | the kinds of object, and each one's fields, ranges and precision |
//! | [`Scene`] | one a match | the quantised state of every object |
//! | [`Sender`] | one a viewer | what that viewer has acknowledged, and what to send it next within a [`Budget`] |
//! | [`Receiver`] | one, at the viewer | the objects as last received, extrapolated to the present |
//!
//! Nothing here does I/O or reads a clock. Datagrams have no checksum: the transport must reject altered ones.

// A datagram is a `header`, then `updates` to objects, then each `announcement`. `field` quantises values, `acks`
// detects loss, `sparse` stores the slots at both ends, and `world` has ready-made kinds for a `World`.

mod acks;
mod announcement;
mod budget;
mod field;
mod header;
mod receiver;
mod scene;
mod schema;
mod sender;
mod sparse;
mod updates;
mod world;

pub use announcement::{Announcement, Delivery, MAX_ANNOUNCEMENT_BYTES};
pub use budget::Budget;
pub use field::Field;
pub use header::{ACK_BYTES, Header, MAX_DATAGRAM_BYTES};
pub use receiver::{Receiver, Seen};
pub use scene::Scene;
pub use schema::{Kind, MAX_FIELDS, Schema};
pub use sender::Sender;
pub use world::{Detail, SeenBody, SeenProjectile, SeenShape};
