//! What the server sends: terms, snapshots and evidence when they are needed, and the tape at the set rate.

use std::time::Duration;

use tickback::{Error, Simulate};

use super::Dismissal;
use super::guest::Guest;
use super::listen::House;
use super::port::Port;
use super::round::{Clip, Round};
use super::tape::Cursor;
use super::wire::{Desync, Grant, News, Start};
use crate::link::encode;
use crate::replay;
use crate::{Notice, PeerId, Role, Transport};

/// Datagrams of pieces alone, to one client in one update.
const MAX_OVERFLOW: usize = 8;
/// A client that has been silent for this long is sent no inputs or state until it speaks again.
pub(super) const AWAY: Duration = Duration::from_secs(1);
/// The wait between two snapshots for one client doubles from the first of these to the second, so that asking for them
/// cannot keep the server busy. It starts again when the client has gone that long without.
const SNAPSHOT_WAITS: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(8)];
/// The least time between two snapshots, whoever asks. Those who wait share the next.
const SNAPSHOT_GAP: Duration = Duration::from_millis(200);
/// The same for clips, each of which is dozens of snapshots.
const CLIP_GAP: Duration = Duration::from_secs(2);

impl<S: Simulate<'static>> House<S> {
    pub(super) fn send(&mut self, port: &mut Port<impl Transport>, is_due: bool) -> Result<(), Error> {
        let is_viewed = is_due && self.guests.values().any(Guest::is_viewing);
        let captured = if is_viewed { self.round.capture() } else { Ok(()) };
        if captured.is_err() {
            self.round.broadcast = None;
        }
        // Made at most once in an update, however many need it.
        let mut snapshot = None;
        for (&peer, guest) in &mut self.guests {
            self.round.supply(peer, guest, &mut snapshot);
            let mut datagrams = Vec::new();
            if is_due && guest.welcome.is_none() {
                let payloads = self.round.payloads(guest);
                datagrams.extend(payloads.iter().filter_map(|payload| guest.tunnel.datagram(payload)));
            }
            if guest.dismissed.is_none() {
                datagrams.extend(std::iter::from_fn(|| guest.tunnel.overflow()).take(MAX_OVERFLOW));
            }
            for datagram in datagrams {
                guest.sent.count(datagram.len(), port.playing);
                port.send(peer, &datagram);
            }
        }
        captured
    }
}

impl<S: Simulate<'static>> Round<S> {
    /// Queues what a client lacks, but only when its queue is empty, which bounds the memory that it can tie up.
    fn supply(&mut self, peer: PeerId, guest: &mut Guest, snapshot: &mut Option<Option<Grant>>) {
        if guest.role.is_none() || guest.silent_for() > AWAY || !guest.tunnel.channel.is_flushed() {
            return;
        }
        let visit = &mut guest.visit;
        if !visit.has_terms {
            (visit.has_terms, visit.age) = (true, Duration::ZERO);
            let place = guest.seat.as_ref().map(|seat| seat.place);
            if !guest.grant(&Grant::Terms(Box::new(self.terms.clone()), place)) {
                guest.dismiss(Dismissal::StateTooLarge);
            }
            return;
        }
        if guest.role == Some(Role::Viewer) {
            return;
        }
        let current = visit.progress.filter(|progress| progress.starts == visit.starts);
        let desync = current.and_then(|progress| progress.desync);
        let is_lost = |cursor: &Cursor| current.is_some() && cursor.has_fallen_off(&self.tape);
        if !visit.greeted
            || visit.age < visit.next_start
            || !(desync.is_some() || visit.cursor.as_ref().is_none_or(is_lost))
        {
            return;
        }
        let needs_state = self.tape.end() > 0 || desync.is_some();
        if needs_state && snapshot.is_none() && self.since_snapshot < SNAPSHOT_GAP {
            return;
        }
        let [shortest, longest] = SNAPSHOT_WAITS;
        let was_calm = visit.age - visit.next_start > longest;
        visit.last_wait = if was_calm { shortest } else { (2 * visit.last_wait).clamp(shortest, longest) };
        visit.next_start = visit.age.saturating_add(visit.last_wait);
        visit.starts = visit.starts.saturating_add(1);
        visit.cursor.get_or_insert_with(|| Cursor::at_end(&self.tape));

        let sent = if needs_state {
            self.since_snapshot = Duration::ZERO;
            snapshot.get_or_insert_with(|| self.snapshot()).as_ref().is_some_and(|start| guest.grant(start))
        } else {
            guest.grant(&self.start(None))
        };
        match desync {
            _ if !sent => guest.dismiss(Dismissal::StateTooLarge),
            Some(desync) => self.give_evidence(peer, guest, desync),
            None => {}
        }
    }

    fn snapshot(&mut self) -> Option<Grant> {
        let mut state = Vec::new();
        let len = self.history.write_confirmed(&mut state)?;
        state.truncate(len);
        Some(self.start(Some(state)))
    }

    fn start(&self, state: Option<Vec<u8>>) -> Grant {
        let (round, checkpoint) = (self.terms.round, self.history.audit.newest());
        Grant::Start(Start { round, state, checkpoint, offset: self.tape.end(), row: self.tape.row().to_vec() })
    }

    fn give_evidence(&mut self, peer: PeerId, guest: &mut Guest, desync: Desync) {
        guest.visit.repairs = guest.visit.repairs.saturating_add(1);
        self.history.notices.push(Notice::Desync { frame: desync.differed, peer });
        self.evidence.take_if(|clip| clip.age > CLIP_GAP);
        let timeline = &mut self.history.timeline;
        let frames = desync.agreed.clamp(timeline.oldest(), timeline.confirmed())..=timeline.confirmed();
        let make =
            || Clip { bytes: replay::clip(timeline, *frames.start()).unwrap_or_default(), frames, age: Duration::ZERO };
        let clip = self.evidence.get_or_insert_with(make);
        // If the clip is of other frames, or does not fit, the client still has its own side.
        let clip = if clip.frames.contains(&desync.differed) { clip.bytes.clone() } else { Vec::new() };
        guest.grant(&Grant::Evidence { round: self.terms.round, clip });
    }

    fn payloads(&self, guest: &mut Guest) -> Vec<Vec<u8>> {
        let is_away = guest.silent_for() > AWAY;
        if guest.is_viewing() && !is_away {
            return self.show(guest);
        }
        let Some(cursor) = &mut guest.visit.cursor else {
            return vec![encode(&guest.dismissed.map_or(News::Idle, |(reason, _)| News::Dismissed(reason)))];
        };
        let ranges = cursor.advance(&self.tape).into_iter().filter(|_| !is_away);
        let mut segments: Vec<_> = ranges.flat_map(|range| self.tape.segments(range)).collect();
        // Even with nothing new, the offset shows the client whether it has missed something.
        segments.extend(segments.is_empty().then(|| (self.tape.end(), Vec::new())));
        let (round, mut pulse) = (self.terms.round, Some(self.pulse(guest.seat.as_mut())));
        segments
            .iter()
            .map(|&(offset, ref bytes)| encode(&News::Play { round, pulse: pulse.take(), offset, bytes }))
            .collect()
    }
}
