//! A lossy, quantised stream of objects, for viewers that do not simulate. Nothing in it feeds a simulation.
//!
//! | type | how many | job |
//! |---|---|---|
//! | [`Schema`] | the same at both ends | the kinds of object, and each one's fields, ranges and precision |
//! | [`Scene`] | one a match | what there is to see |
//! | [`Sender`] | one a viewer | what that viewer has acknowledged, and what to tell it next within a [`Budget`] |
//! | [`Receiver`] | one, at the viewer | the objects as last heard of, carried along their courses |
//!
//! Nothing here does I/O or reads a clock. Datagrams have no checksum: the transport must reject altered ones.

mod announcement;
mod budget;
mod field;
mod flight;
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
