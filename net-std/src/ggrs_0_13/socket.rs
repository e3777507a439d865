//! Carries GGRS's messages over a [`Transport`].

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::CRC;
use crate::{PeerId, Transport};

/// As in GGRS's own socket.
const RECEIVE_BUFFER_BYTES: usize = 4096;
/// So that a flood cannot keep a poll from returning.
const MAX_DATAGRAMS_PER_POLL: usize = 4096;

/// A [`ggrs::NonBlockingSocket`] over any [`Transport`]. Give GGRS a clone, and keep one to reach the transport.
///
/// GGRS desyncs or panics on a damaged message, so each datagram ends in a CRC-32C. Nothing is authenticated or
/// encrypted. Every machine of a match must use this socket, or none.
#[derive(Debug)]
pub struct Socket<T>(Arc<Mutex<Shared<T>>>);

#[derive(Debug)]
struct Shared<T> {
    transport: T,
    rejected: u64,
    error: Option<io::Error>,
}

impl<T> Socket<T> {
    /// Takes over a transport.
    pub fn new(transport: T) -> Self {
        Self(Arc::new(Mutex::new(Shared { transport, rejected: 0, error: None })))
    }

    /// Lends the transport, for example to [pass time](Transport::pass_time). `act` must not call GGRS or this socket.
    pub fn with_transport<R>(&self, act: impl FnOnce(&mut T) -> R) -> R {
        act(&mut self.shared().transport)
    }

    /// How many datagrams were dropped as damaged or malformed.
    pub fn rejected(&self) -> u64 {
        self.shared().rejected
    }

    /// Takes the transport's latest error. To GGRS it was a lost datagram.
    pub fn take_error(&self) -> Option<io::Error> {
        self.shared().error.take()
    }

    fn shared(&self) -> MutexGuard<'_, Shared<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Clone for Socket<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Transport + Send> ggrs::NonBlockingSocket<PeerId> for Socket<T> {
    fn send_to(&mut self, message: &ggrs::Message, to: &PeerId) {
        let mut shared = self.shared();
        let datagram = postcard::to_allocvec_crc32(message, CRC.digest()).map_err(io::Error::other);
        if let Err(error) = datagram.and_then(|datagram| shared.transport.send(*to, &datagram)) {
            shared.error = Some(error);
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(PeerId, ggrs::Message)> {
        let (mut shared, mut buffer, mut messages) = (self.shared(), [0; RECEIVE_BUFFER_BYTES], Vec::new());
        for _ in 0..MAX_DATAGRAMS_PER_POLL {
            match shared.transport.receive(&mut buffer) {
                Ok(Some((from, len))) => match postcard::from_bytes_crc32(&buffer[..len], CRC.digest()) {
                    Ok(message) => messages.push((from, message)),
                    Err(_) => shared.rejected += 1,
                },
                Ok(None) => break,
                Err(error) => {
                    shared.error = Some(error);
                    break;
                }
            }
        }
        messages
    }
}
