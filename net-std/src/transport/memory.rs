//! A network inside one process, for tests and local play.

use std::collections::VecDeque;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{PeerId, Transport, unknown_peer};

/// Like a socket's buffer, a full inbox drops what arrives.
const INBOX_DATAGRAMS: usize = 4096;

type Inbox = VecDeque<(PeerId, Vec<u8>)>;

/// Connects [`MemoryTransport`]s, on any threads, with no delay.
#[derive(Clone, Debug, Default)]
pub struct MemoryNetwork {
    inboxes: Arc<Mutex<Vec<Inbox>>>,
}

impl MemoryNetwork {
    /// A network with nobody on it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a machine. Ids count from 0 in the order of joining.
    pub fn join(&self) -> MemoryTransport {
        let mut inboxes = self.inboxes();
        inboxes.push(Inbox::new());
        MemoryTransport { network: self.clone(), index: inboxes.len() - 1 }
    }

    fn inboxes(&self) -> MutexGuard<'_, Vec<Inbox>> {
        self.inboxes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One machine on a [`MemoryNetwork`]. It holds up to 4,096 unread datagrams and drops the rest.
#[derive(Debug)]
pub struct MemoryTransport {
    network: MemoryNetwork,
    index: usize,
}

impl MemoryTransport {
    /// What the other machines call this one.
    pub fn id(&self) -> PeerId {
        PeerId(self.index as u64)
    }
}

impl Transport for MemoryTransport {
    fn send(&mut self, to: PeerId, datagram: &[u8]) -> io::Result<()> {
        let mut inboxes = self.network.inboxes();
        let inbox = usize::try_from(to.0).ok().and_then(|to| inboxes.get_mut(to)).ok_or_else(|| unknown_peer(to))?;
        if inbox.len() < INBOX_DATAGRAMS {
            inbox.push_back((self.id(), datagram.to_vec()));
        }
        Ok(())
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
        Ok(self.network.inboxes()[self.index].pop_front().map(|(from, datagram)| {
            let len = datagram.len().min(buffer.len());
            buffer[..len].copy_from_slice(&datagram[..len]);
            (from, len)
        }))
    }
}
