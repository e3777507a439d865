//! What the server sends: terms, states and evidence when they are needed, and the rows at the set rate.

use std::time::Duration;

use tickback::Simulate;
use tracing::info;

use super::remote::{Admitted, ClientPhase, Part, RemoteClient, Simulating};
use super::round::{Clip, Round};
use crate::authority::protocol::{Desync, ServerMessage, ServerPacket};
use crate::input::Cursor;
use crate::link::{Link, encode};
use crate::{Dismissal, PeerId};

/// The wait between two states for one client doubles from the first of these to the second, so that asking for them
/// cannot keep the server busy. It starts again when the client has gone that long without.
const STATE_WAITS: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(8)];
/// The least time between two snapshots, whoever asks. Those who wait share the next.
const SNAPSHOT_GAP: Duration = Duration::from_millis(200);
/// The same for clips, each of which is dozens of snapshots.
const CLIP_GAP: Duration = Duration::from_secs(2);

/// One update's sending.
pub(super) struct Sending<'a, S: Simulate<'static>> {
    pub(super) round: &'a mut Round<S>,
    /// The regular datagrams are due.
    pub(super) is_due: bool,
    /// The message with the current state, made at most once however many need it. It is empty if there can be none.
    pub(super) snapshot: Option<Vec<u8>>,
}

/// A client's queue of messages.
struct Queue<'a> {
    link: &'a mut Link,
    room: usize,
}

impl Queue<'_> {
    fn push(&mut self, message: &[u8]) -> Result<(), Dismissal> {
        let is_queued = (1..=self.room).contains(&message.len()) && self.link.queue(message);
        if is_queued { Ok(()) } else { Err(Dismissal::StateTooLarge) }
    }
}

impl<S: Simulate<'static>> Sending<'_, S> {
    pub(super) fn send(&mut self, client: &mut RemoteClient, payloads: &mut Vec<Vec<u8>>) {
        if let Err(reason) = self.supply(client).and_then(|()| self.add_payloads(client, payloads)) {
            client.dismiss(reason);
        }
    }

    /// Queues what a client lacks, but only when its queue is empty, which bounds the memory that it can tie up.
    fn supply(&mut self, client: &mut RemoteClient) -> Result<(), Dismissal> {
        let is_ready = client.link.is_flushed() && !client.is_away();
        let RemoteClient { id, link, phase: ClientPhase::Admitted(admitted) } = client else { return Ok(()) };
        let mut queue = Queue { link, room: admitted.room };
        match &mut admitted.part {
            Part::AwaitingTerms if is_ready => {
                admitted.part = Part::Loading { age: Duration::ZERO };
                let place = admitted.seat.as_ref().map(|seat| seat.place);
                queue.push(&encode(&ServerMessage::Terms(Box::new(self.round.terms.clone()), place)))
            }
            Part::Simulating(client) if is_ready => self.supply_state(*id, client, &mut queue),
            _ => Ok(()),
        }
    }

    fn supply_state(&mut self, id: PeerId, client: &mut Simulating, queue: &mut Queue) -> Result<(), Dismissal> {
        let (round, now) = (&mut *self.round, queue.link.now());
        let desync = client.progress.filter(|progress| progress.states == client.states).and_then(|it| it.desync);
        let lacks_rows = client.cursor.as_ref().is_none_or(|cursor| cursor.has_fallen_behind(&round.rows));
        let needs_snapshot = round.rows.end() > 0 || client.lacks_start || desync.is_some();
        let is_too_soon = needs_snapshot && self.snapshot.is_none() && round.since_snapshot < SNAPSHOT_GAP;
        if !(lacks_rows || desync.is_some()) || now < client.next_state_at || is_too_soon {
            return Ok(());
        }
        let [shortest, longest] = STATE_WAITS;
        let was_calm = now - client.next_state_at > longest;
        client.last_wait = if was_calm { shortest } else { (2 * client.last_wait).clamp(shortest, longest) };
        (client.next_state_at, client.states) = (now.saturating_add(client.last_wait), client.states.saturating_add(1));

        let (number, frame) = (round.terms.round, round.history.confirmed());
        if lacks_rows {
            client.cursor = Some(Cursor::at_end(&round.rows));
            let (offset, last) = (round.rows.end(), round.rows.last().as_bytes().to_vec());
            queue.push(&encode(&ServerMessage::Subscription { round: number, frame, offset, last }))?;
        }
        let state = |snapshot| encode(&ServerMessage::State { round: number, snapshot });
        if !needs_snapshot {
            return queue.push(&state(None));
        }
        round.since_snapshot = Duration::ZERO;
        let message =
            self.snapshot.get_or_insert_with(|| round.history.snapshot().map(Some).map(state).unwrap_or_default());
        info!(peer = id.0, frame, bytes = message.len(), "sending a snapshot");
        queue.push(message)?;
        if let Some(desync) = desync {
            client.repairs = client.repairs.saturating_add(1);
            round.history.note_desync(desync.differed, id);
            // If the clip does not fit, the client still has its own side.
            _ = queue.push(&encode(&ServerMessage::Evidence { round: number, clip: clip_of(desync, round) }));
        }
        Ok(())
    }

    fn add_payloads(&mut self, client: &mut RemoteClient, payloads: &mut Vec<Vec<u8>>) -> Result<(), Dismissal> {
        if !self.is_due {
            return Ok(());
        }
        let (round, is_present) = (&*self.round, !client.is_away());
        let admitted = match &mut client.phase {
            ClientPhase::Admitted(admitted) => Some(&mut **admitted),
            ClientPhase::Dismissed { reason, .. } => {
                payloads.push(encode(&ServerPacket::Dismissed(*reason)));
                return Ok(());
            }
            ClientPhase::Connecting { .. } => None,
        };
        match admitted {
            Some(Admitted { part: Part::Viewing(viewing), .. }) if is_present => {
                round.show(viewing, client.link.max_payload_bytes(), payloads)?;
            }
            Some(Admitted { part: Part::Simulating(Simulating { cursor: Some(cursor), .. }), seat, .. }) => {
                let mut state = Some(round.state(seat.as_mut()));
                let packet = |rows| encode(&ServerPacket::Play { round: round.terms.round, state: state.take(), rows });
                payloads.extend(cursor.advance(&round.rows, &client.link, is_present).into_iter().map(packet));
            }
            _ => payloads.push(encode(&ServerPacket::Idle)),
        }
        Ok(())
    }
}

/// The server's side of a desync. It is empty if the latest clip is of other frames, and too recent to replace.
fn clip_of<S: Simulate<'static>>(desync: Desync, round: &mut Round<S>) -> Vec<u8> {
    round.clip.take_if(|clip| clip.age > CLIP_GAP);
    let history = &mut round.history;
    let clip = round.clip.get_or_insert_with(|| Clip {
        frames: history.frames_since(desync.agreed),
        bytes: history.clip_since(desync.agreed),
        age: Duration::ZERO,
    });
    if clip.frames.contains(&desync.differed) { clip.bytes.clone() } else { Vec::new() }
}
