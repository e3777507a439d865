//! What differs between a native program and a page: the WebSocket to the service, and the links to other members.
//! No call blocks.

#[cfg(all(target_arch = "wasm32", target_os = "unknown"))]
mod browser;
#[cfg(not(all(target_arch = "wasm32", target_os = "unknown")))]
mod native;

#[cfg(all(target_arch = "wasm32", target_os = "unknown"))]
pub(crate) use browser::{PlatformLinks, PlatformSocket};
#[cfg(not(all(target_arch = "wasm32", target_os = "unknown")))]
pub(crate) use native::{PlatformLinks, PlatformSocket};
use tickback_rooms_protocol::MemberId;

use crate::Path;
use crate::url::ServiceUrl;

/// One connection to the service. Dropping it sends what is queued if it can, and closes it.
pub(crate) trait Socket {
    /// Starts to connect. `root_certificate` is PEM, to be trusted beside the usual authorities.
    fn open(url: &ServiceUrl, root_certificate: Option<&str>) -> Self;

    /// Sends a binary message, or queues it until that is possible. A failure shows in [`receive`](Self::receive).
    fn send(&mut self, message: Vec<u8>);

    /// How much has been sent and has not left this program.
    fn queued_bytes(&self) -> usize;

    /// The next binary message. After the last, an error says in plain words why the connection ended or never began.
    fn receive(&mut self) -> Result<Option<Vec<u8>>, String>;
}

/// One attempt to reach a member without the WebSocket. Both ends give it the same number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LinkId {
    pub(crate) member: MemberId,
    pub(crate) attempt: u32,
}

/// A server for STUN and TURN over UDP, and a login for it.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct RelayServer {
    /// A name or an IP address, without brackets.
    pub(crate) host: String,
    pub(crate) port: u16,
    pub(crate) username: String,
    pub(crate) password: String,
}

/// Unreliable links to other members, found by ICE. The caller decides when a link is dead, and opens another.
pub(crate) trait Links {
    /// Only links of one kind can reach each other.
    const KIND: u8;

    /// With `relay_only`, no address of this machine is ever told to a member or used to send to one.
    fn new(relay: RelayServer, relay_only: bool) -> Self;

    /// For links that are opened from now on.
    fn set_relay(&mut self, relay: RelayServer);

    /// The caller gives the first signal. The other end opens its link when that arrives.
    fn open(&mut self, link: LinkId, is_caller: bool);

    fn close(&mut self, link: LinkId);

    /// Takes what [`poll_signal`](Self::poll_signal) gave at the other end, in order. The bytes are not to be trusted.
    fn receive_signal(&mut self, link: LinkId, signal: &[u8]);

    /// Something for the other end of a link, of at most 4,000 bytes.
    fn poll_signal(&mut self) -> Option<(LinkId, Vec<u8>)>;

    /// Called once in each update of the game, before that update's sends.
    fn update(&mut self);

    /// Sends a frame, whose first byte has its high bit set. It is dropped if the link is not up or is backed up.
    fn send(&mut self, link: LinkId, frame: &[u8]);

    /// The next frame from any link.
    fn receive(&mut self) -> Option<(MemberId, Vec<u8>)>;

    /// [`Path::Direct`] or [`Path::Relay`], once that is known.
    fn path(&self, link: LinkId) -> Option<Path>;
}
