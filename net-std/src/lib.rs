//! Online play and replays for [`tickback`] games.
//!
//! - A [`Session`] runs a match between peers: feed it elapsed time and local input, and draw what it holds.
//! - A [`Server`] runs a match for [`Client`]s, which are used like sessions and reach it through a [`Connection`].
//!   A [`Viewer`] watches one without simulating.
//! - A [`Presenter`] turns a session or a client into smooth pictures, and a [`Runner`] keeps it on a thread of its own.
//! - A [`KillCam`] plays the last seconds of any match again, beside the match itself.
//! - A [`Lobby`] hands out the host's setup, and keeps the connections from one match to the next.
//! - A [`Transport`] carries their datagrams: [`UdpTransport`], [`MemoryTransport`] or your own. [`SimulatedLink`] makes
//!   any of them as bad as you like.
//! - [`ggrs_0_13`] is the small part that connects GGRS to a [`Timeline`](tickback::Timeline), for people who build
//!   their own GGRS session.
//! - [`replay`] records matches, plays them back, lets the user take them over, and traces a desync to its frame and field.
//!   Its [`Save`](replay::Save) keeps a match to go on with later.
//! - [`fuzz_game`] lets a fuzzer look for desyncs in your own game.

mod authority;
mod endpoint;
mod error;
mod fuzz;
mod game;
pub mod ggrs_0_13;
mod input;
mod limits;
mod link;
mod p2p;
mod peer_id;
mod present;
pub mod replay;
mod stats;
mod status;
mod transport;

pub use authority::client::{Client, ClientSettings, Connection, Viewer};
pub use authority::protocol::{Role, Ticket};
pub use authority::server::{ClientStats, Server, ServerSettings};
pub use error::NetError;
pub use fuzz::{FuzzError, fuzz_game};
pub use game::Refusal;
pub use link::Key;
pub use p2p::{Lobby, OnDesync, Session, SessionSettings};
pub use peer_id::PeerId;
pub use present::{
    KillCam, KillCamSource, Monitor, Observer, Participant, Picture, Presenter, Published, Reading, Runner, RunnerError,
};
pub use stats::{Download, PeerStats, Stats, Traffic};
pub use status::{Dismissal, Notice, Player, Status};
pub use tickback::stream::MAX_DATAGRAM_BYTES;
pub use transport::{
    HostTransport, LinkConditions, MemberChange, MemoryNetwork, MemoryTransport, PeerProfile, SimulatedLink, Transport,
    UdpListener, UdpTransport,
};

/// Guards replay chunks and handshakes against accidental damage.
const CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISCSI);
