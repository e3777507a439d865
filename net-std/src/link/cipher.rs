//! Encrypts the datagrams of an open link, under keys that only its two ends have.
//!
//! A datagram is the receiver's connection id, the datagram's number, which is also the cipher's nonce, and then the
//! encrypted contents with their tag.

use serde::{Deserialize, Serialize};
use snow::{HandshakeState, StatelessTransportState};

use super::handshake::MARK;
use super::{MAX_DATAGRAM_BYTES, Rejected, random};
use crate::NetError;
use crate::limits::MIN_DATAGRAM_BYTES;
use crate::transport::{CONNECTION_ID_BYTES, MIN_CONNECTED_BYTES};

const TAG_BYTES: usize = 16;
const MAX_NUMBER_BYTES: usize = 10;
/// The most that a datagram adds to its contents.
pub(super) const OVERHEAD_BYTES: usize = CONNECTION_ID_BYTES + MAX_NUMBER_BYTES + TAG_BYTES;

/// Tells the receiver which of its links a datagram is for, whatever address it came from.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct ConnectionId([u8; CONNECTION_ID_BYTES]);

impl ConnectionId {
    pub(crate) fn random() -> Result<Self, NetError> {
        let mut bytes: [u8; _] = random()?;
        bytes[0] = bytes[0].max(MARK + 1);
        Ok(Self(bytes))
    }

    pub(crate) fn of(datagram: &[u8]) -> Option<Self> {
        datagram.first_chunk().copied().map(Self)
    }
}

/// What each end says of itself in the handshake.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Offer {
    pub(super) connection_id: ConnectionId,
    pub(super) max_datagram_bytes: usize,
}

pub(super) struct Cipher {
    keys: StatelessTransportState,
    remote_id: ConnectionId,
    /// The lesser of the two offers.
    pub(super) max_datagram_bytes: usize,
}

impl Cipher {
    /// `theirs` is the payload of the other end's Noise message.
    pub(super) fn new(finished: HandshakeState, ours: Offer, theirs: &[u8]) -> Result<Self, snow::Error> {
        let is_sound = |offer: &Offer| offer.max_datagram_bytes >= MIN_DATAGRAM_BYTES;
        let theirs = postcard::from_bytes(theirs).ok().filter(is_sound).ok_or(snow::Error::Input)?;
        Ok(Self {
            keys: finished.into_stateless_transport_mode()?,
            remote_id: theirs.connection_id,
            max_datagram_bytes: ours.max_datagram_bytes.min(theirs.max_datagram_bytes),
        })
    }

    pub(super) fn seal(&self, number: u64, plain: &[u8]) -> Option<Vec<u8>> {
        let mut datagram = vec![0; OVERHEAD_BYTES + plain.len()];
        let start = postcard::to_slice(&(self.remote_id, number), &mut datagram).ok()?.len();
        let len = start + self.keys.write_message(number, plain, &mut datagram[start..]).ok()?;
        debug_assert!((MIN_CONNECTED_BYTES..=self.max_datagram_bytes).contains(&len));
        datagram.truncate(len);
        Some(datagram)
    }

    /// Gives a genuine datagram's number and contents. One whose number `is_new` refuses is not decrypted.
    pub(super) fn open(&self, datagram: &[u8], is_new: impl Fn(u64) -> bool) -> Result<(u64, Vec<u8>), Rejected> {
        let ((_, number), sealed) = postcard::take_from_bytes::<(ConnectionId, u64)>(datagram).map_err(|_| Rejected)?;
        if !is_new(number) || datagram.len() > MAX_DATAGRAM_BYTES {
            return Err(Rejected);
        }
        let mut plain = vec![0; sealed.len()];
        let len = self.keys.read_message(number, sealed, &mut plain).map_err(|_| Rejected)?;
        plain.truncate(len);
        Ok((number, plain))
    }
}
