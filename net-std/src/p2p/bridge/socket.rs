//! The socket that plays the other machines' part for GGRS: it answers the handshake, and forges input messages.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ggrs::Frame;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::NetError;

/// A machine's address in GGRS is its lowest seat.
pub(super) type Address = usize;

/// Names the sender of a message. GGRS takes any number but 0.
const MAGIC: u16 = 1;

/// The body of a `ggrs::Message`, whose fields are private but serialise like these. A magic number precedes it.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Body {
    SyncRequest(u32),
    SyncReply(u32),
    Input { statuses: Vec<(bool, Frame)>, disconnect: bool, start: Frame, ack: Frame, bytes: Vec<u8> },
    InputAck(Frame),
    QualityReport { frame_advantage: i16, ping: u128 },
    QualityReply(u128),
    ChecksumReport { checksum: u128, frame: Frame },
    KeepAlive,
}

impl Body {
    /// One frame as GGRS would write it: its length and its XOR with the frame before, here as one literal run. It
    /// acknowledges everything, because GGRS drops a peer that owes it 128 acknowledgements.
    pub(super) fn input(players: usize, frame: Frame, inputs: &[u8], before: &[u8]) -> Result<Self, NetError> {
        debug_assert!(u16::try_from(inputs.len()).is_ok());
        let mut bytes = encode(&((size_of::<u16>() + inputs.len()) << 1))?;
        bytes.extend((inputs.len() as u16).to_le_bytes());
        bytes.extend(inputs.iter().zip(before.iter().chain(std::iter::repeat(&0))).map(|(new, old)| new ^ old));
        let statuses = vec![(false, ggrs::NULL_FRAME); players];
        Ok(Self::Input { statuses, disconnect: false, start: frame, ack: Frame::MAX, bytes })
    }
}

pub(super) fn refusal(message: impl ToString) -> NetError {
    NetError::Ggrs { message: message.to_string() }
}

pub(super) fn encode(value: &impl Serialize) -> Result<Vec<u8>, NetError> {
    postcard::to_allocvec(value).map_err(|error| refusal(format_args!("a message does not encode: {error}")))
}

/// Reads a value as another type that serialises alike, to the last byte.
pub(super) fn transcode<T: DeserializeOwned>(value: &impl Serialize) -> Result<T, NetError> {
    match postcard::take_from_bytes(&encode(value)?) {
        Ok((value, [])) => Ok(value),
        Ok((_, rest)) => Err(refusal(format_args!("a message does not decode: {} bytes are left over", rest.len()))),
        Err(error) => Err(refusal(format_args!("a message does not decode: {error}"))),
    }
}

struct Queues {
    to_ggrs: Vec<(Address, ggrs::Message)>,
    /// `None` after the handshake: nothing that GGRS sends from then on needs an answer.
    from_ggrs: Option<Vec<(Address, ggrs::Message)>>,
}

/// A mutex, because another crate can switch on GGRS's `sync-send` feature.
#[derive(Clone)]
pub(super) struct Socket(Arc<Mutex<Queues>>);

impl Socket {
    pub(super) fn new() -> Self {
        Self(Arc::new(Mutex::new(Queues { to_ggrs: Vec::new(), from_ggrs: Some(Vec::new()) })))
    }

    pub(super) fn deliver(&self, from: Address, body: &Body) -> Result<(), NetError> {
        let message = transcode(&(MAGIC, body))?;
        self.queues().to_ggrs.push((from, message));
        Ok(())
    }

    pub(super) fn answer_handshake(&self) -> Result<(), NetError> {
        let sent = self.queues().from_ggrs.replace(Vec::new());
        for (to, message) in sent.unwrap_or_default() {
            if let (_, Body::SyncRequest(number)) = transcode::<(u16, _)>(&message)? {
                self.deliver(to, &Body::SyncReply(number))?;
            }
        }
        Ok(())
    }

    pub(super) fn end_handshake(&self) {
        self.queues().from_ggrs = None;
    }

    fn queues(&self) -> MutexGuard<'_, Queues> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ggrs::NonBlockingSocket<Address> for Socket {
    fn send_to(&mut self, message: &ggrs::Message, to: &Address) {
        if let Some(sent) = &mut self.queues().from_ggrs {
            sent.push((*to, message.clone()));
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(Address, ggrs::Message)> {
        std::mem::take(&mut self.queues().to_ggrs)
    }
}
