//! Matches under an authoritative server. The server and its clients share only the protocol.

pub(crate) mod client;
pub(crate) mod protocol;
pub(crate) mod server;
