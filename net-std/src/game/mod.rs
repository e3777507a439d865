//! A timeline and all that follows its confirmed frames: notices, checksums, evidence, the recording, and snapshots in
//! and out. Peers, servers and clients each have one [`History`].

mod audit;
mod evidence;
mod greeting;
mod history;
mod notices;
mod stopwatch;

use serde::de::DeserializeOwned;
use tracing::{info, warn};

use crate::{NetError, Status};
pub(crate) use audit::{Checkpoint, Comparison};
pub use greeting::Refusal;
pub(crate) use greeting::{Greeting, MatchRules, StateFrom};
pub(crate) use history::{History, Snapshot, advance};
pub(crate) use stopwatch::Stopwatch;

/// The setup that a host or a server has sent, as the type that the game asks for.
pub(crate) fn decode_setup<Setup: DeserializeOwned>(bytes: &[u8]) -> Result<Setup, NetError> {
    tickback::decode_setup(bytes)?.ok_or(NetError::UnreadableSetup)
}

/// Stores a status, and logs it if it is new.
pub(crate) fn set_status(current: &mut Status, status: Status) {
    match std::mem::replace(current, status) {
        last if last == status => {}
        _ if status.is_over() && !matches!(status, Status::Finished | Status::Left) => {
            warn!(?status, "the match is over")
        }
        _ => info!(?status, "the status has changed"),
    }
}
