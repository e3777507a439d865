//! The session's datagrams, and the mailbox through which GGRS sends and receives without owning the transport.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use super::audit::Checkpoint;
use crate::{CRC, PeerId};

/// How far the sender has come. Stages only rise, so a reordered datagram cannot take one back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Stage {
    #[default]
    Connecting,
    /// GGRS has shaken hands with every peer.
    Ready,
    /// Every peer's last checkpoint has arrived and agrees.
    Agreed,
    Desynced,
}

/// All that one update has for one peer. On the wire it is postcard, then a CRC-32C.
#[derive(Serialize, Deserialize)]
pub(super) struct Datagram {
    pub(super) number: u64,
    pub(super) stage: Stage,
    pub(super) checkpoint: Checkpoint,
    pub(super) messages: Vec<ggrs::Message>,
}

impl Datagram {
    pub(super) fn encode<'b>(&self, buffer: &'b mut [u8]) -> postcard::Result<&'b mut [u8]> {
        postcard::to_slice_crc32(self, buffer, CRC.digest())
    }

    pub(super) fn decode(bytes: &[u8]) -> Option<Self> {
        let (body, crc) = bytes.split_last_chunk()?;
        (CRC.checksum(body) == u32::from_le_bytes(*crc)).then(|| postcard::from_bytes(body).ok())?
    }
}

#[derive(Default)]
pub(super) struct Trays {
    pub(super) incoming: Vec<(PeerId, ggrs::Message)>,
    pub(super) outgoing: Vec<(PeerId, ggrs::Message)>,
}

/// Shared with GGRS. A mutex, because another crate can switch on GGRS's `sync-send` feature.
#[derive(Clone, Default)]
pub(super) struct Mailbox(Arc<Mutex<Trays>>);

impl Mailbox {
    pub(super) fn trays(&self) -> MutexGuard<'_, Trays> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ggrs::NonBlockingSocket<PeerId> for Mailbox {
    fn send_to(&mut self, message: &ggrs::Message, to: &PeerId) {
        self.trays().outgoing.push((*to, message.clone()));
    }

    fn receive_all_messages(&mut self) -> Vec<(PeerId, ggrs::Message)> {
        std::mem::take(&mut self.trays().incoming)
    }
}
