//! A channel between a client and a server, encrypted under keys that only the two have.
//!
//! A datagram is its number, which is also the cipher's nonce, and then the encrypted cover and payload.

use snow::StatelessTransportState;

use super::channel::{Channel, Cover, Queues};
use super::{HEAD_BYTES, MAX_DATAGRAM_BYTES, Rejected, encode};

const TAG_BYTES: usize = 16;

pub(crate) struct Tunnel {
    keys: StatelessTransportState,
    pub(crate) channel: Channel,
}

/// A datagram that is genuine and new, and has had no effect yet.
pub(crate) struct Opened {
    number: u64,
    plain: Vec<u8>,
}

impl Tunnel {
    pub(crate) const MAX_PAYLOAD_BYTES: usize = MAX_DATAGRAM_BYTES - HEAD_BYTES - TAG_BYTES;

    pub(super) fn new(keys: StatelessTransportState, queues: Queues) -> Self {
        Self { keys, channel: Channel::new(queues) }
    }

    pub(crate) fn open(&self, datagram: &[u8]) -> Result<Opened, Rejected> {
        let (number, sealed) = postcard::take_from_bytes(datagram)
            .ok()
            .filter(|(number, _)| self.channel.is_new(*number))
            .ok_or(Rejected)?;
        let mut plain = [0; MAX_DATAGRAM_BYTES];
        let len = self.keys.read_message(number, sealed, &mut plain).map_err(|_| Rejected)?;
        Ok(Opened { number, plain: plain[..len].to_vec() })
    }

    /// Gives the payload, and says whether no later datagram has overtaken it.
    pub(crate) fn accept<'a>(&mut self, opened: &'a Opened) -> Result<(&'a [u8], bool), Rejected> {
        let (cover, payload) = postcard::take_from_bytes::<Cover>(&opened.plain).map_err(|_| Rejected)?;
        Ok((payload, self.channel.arrive(opened.number, cover)?))
    }

    /// A datagram with `payload`, and any pieces that are due and fit. `None` if the payload exceeds
    /// [`MAX_PAYLOAD_BYTES`](Self::MAX_PAYLOAD_BYTES).
    pub(crate) fn datagram(&mut self, payload: &[u8]) -> Option<Vec<u8>> {
        self.build(payload, true)
    }

    /// A datagram of pieces alone, if some are due that [`datagram`](Self::datagram) had no room for.
    pub(crate) fn overflow(&mut self) -> Option<Vec<u8>> {
        self.channel.has_bulk().then(|| self.build(&[], false))?
    }

    fn build(&mut self, payload: &[u8], repeat_small: bool) -> Option<Vec<u8>> {
        let (number, cover) = self.channel.depart(Self::MAX_PAYLOAD_BYTES.checked_sub(payload.len())?, repeat_small);
        let (mut datagram, mut plain) = (encode(&number), encode(&cover));
        plain.extend(payload);
        let start = datagram.len();
        datagram.resize(start + plain.len() + TAG_BYTES, 0);
        self.keys.write_message(number, &plain, &mut datagram[start..]).ok()?;
        Some(datagram)
    }
}
