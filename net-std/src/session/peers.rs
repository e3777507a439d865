//! The other machines: what each was last heard to say, and the traffic to and from them.

use std::io;
use std::time::Duration;

use smallvec::SmallVec;

use super::Stats;
use super::audit::{Checkpoint, Comparison};
use super::wire::{Datagram, Mailbox, Stage};
use crate::{PeerId, Transport};

/// The largest UDP payload.
const BUFFER_BYTES: usize = 65_507;
/// So that a flood cannot hold up a frame. The rest waits in the transport.
const MAX_RECEIVED_PER_UPDATE: usize = 1024;
/// With nothing else to send, the stage and the checkpoint are repeated this often.
const REPEAT_INTERVAL: Duration = Duration::from_millis(20);

pub(super) struct Peer {
    pub(super) id: PeerId,
    pub(super) stage: Stage,
    pub(super) comparison: Comparison,
    pub(super) silent_for: Duration,
    idle_for: Duration,
    sent: u64,
    newest: u64,
}

pub(super) struct Peers<T> {
    pub(super) transport: T,
    pub(super) list: SmallVec<[Peer; 3]>,
    pub(super) mailbox: Mailbox,
    pub(super) error: Option<io::Error>,
    buffer: Box<[u8]>,
}

impl<T: Transport> Peers<T> {
    pub(super) fn new(transport: T, ids: impl Iterator<Item = PeerId>) -> Self {
        let mut list = SmallVec::<[Peer; 3]>::new();
        for id in ids {
            if list.iter().all(|peer| peer.id != id) {
                let (stage, comparison) = Default::default();
                list.push(Peer {
                    id,
                    stage,
                    comparison,
                    silent_for: Duration::ZERO,
                    idle_for: REPEAT_INTERVAL,
                    sent: 0,
                    newest: 0,
                });
            }
        }
        Self { transport, list, mailbox: Mailbox::default(), error: None, buffer: vec![0; BUFFER_BYTES].into() }
    }

    pub(super) fn pass_time(&mut self, elapsed: Duration) {
        self.transport.pass_time(elapsed);
        for peer in &mut self.list {
            peer.silent_for = peer.silent_for.saturating_add(elapsed);
            peer.idle_for = peer.idle_for.saturating_add(elapsed);
        }
    }

    pub(super) fn receive(&mut self, stats: &mut Stats, playing: bool) {
        for _ in 0..MAX_RECEIVED_PER_UPDATE {
            let received = self.transport.receive(&mut self.buffer).map_err(|error| self.error = Some(error));
            let Ok(Some((from, len))) = received else { break };
            stats.received.count(len, playing);
            let peer = self.list.iter_mut().find(|peer| peer.id == from);
            let Some((peer, datagram)) = peer.zip(self.buffer.get(..len).and_then(Datagram::decode)) else {
                stats.rejected += 1;
                continue;
            };
            stats.lost = stats.lost.saturating_add(datagram.number.saturating_sub(peer.newest)).saturating_sub(1);
            peer.newest = peer.newest.max(datagram.number);
            peer.stage = peer.stage.max(datagram.stage);
            peer.comparison.hear(datagram.checkpoint);
            // A peer that has stopped will send no more inputs, so it must not hold off the time-out.
            if peer.stage != Stage::Desynced {
                peer.silent_for = Duration::ZERO;
            }
            self.mailbox.trays().incoming.extend(datagram.messages.into_iter().map(|message| (from, message)));
        }
    }

    pub(super) fn send(&mut self, stage: Stage, checkpoint: Checkpoint, stats: &mut Stats, playing: bool) {
        let outgoing = &mut self.mailbox.trays().outgoing;
        for peer in &mut self.list {
            let messages: Vec<_> = outgoing.extract_if(.., |(to, _)| *to == peer.id).map(|(_, sent)| sent).collect();
            if messages.is_empty() && peer.idle_for < REPEAT_INTERVAL {
                continue;
            }
            peer.idle_for = Duration::ZERO;
            peer.sent += 1;
            let encoded =
                Datagram { number: peer.sent, stage, checkpoint, messages }.encode(&mut self.buffer).map_err(too_large);
            let sent = encoded.and_then(|bytes| {
                stats.sent.count(bytes.len(), playing);
                self.transport.send(peer.id, bytes)
            });
            self.error = sent.err().or(self.error.take());
        }
    }
}

fn too_large(_: postcard::Error) -> io::Error {
    io::Error::other(format!("the inputs due to one peer exceed a datagram's {BUFFER_BYTES} bytes"))
}
