//! Chooses what to send one viewer, and packs it into datagrams.
//!
//! Each object that the viewer lacks has a priority accumulator, which grows in every update until the object is sent.
//! An update sorts by those, and fills datagrams from the top until the budget, a token bucket, is spent.

use core::fmt;

use super::acks::{SentDatagrams, SlotAcks};
use super::announcement::{self, Outbox};
use super::budget::EMPTY_BYTES;
use super::header::{Ack, MAX_DATAGRAM_BYTES};
use super::sparse::Sparse;
use super::updates::{self, MAX_UPDATES};
use super::{Budget, Delivery, Header, Scene, Schema};
use crate::snapshot::bits::BitWriter;
use crate::storage::Buf;
use crate::{Error, Fx, Memory, Vec2};

/// Half of what an acknowledgement covers, so that one of them can be lost.
const MAX_DATAGRAMS: u32 = 32;
/// What a near object's priority gains in each update that it waits. The farthest gains 1, so it does not starve.
const NEAR_WEIGHT: u32 = 16;
const ANNOUNCEMENT_WEIGHT: u32 = 16 * NEAR_WEIGHT;

/// The sending end of the stream to one viewer.
pub struct Sender<'s> {
    match_id: u32,
    schema: u32,
    /// The number of slots in the schema.
    slots: usize,
    budget: Budget,
    /// Budget that earlier updates left unspent.
    saved_bytes: u32,
    focus: Option<(Vec2, Fx)>,
    sent: SentDatagrams<'s>,
    slot_acks: Sparse<'s, SlotAcks, ()>,
    outbox: Outbox<'s>,
    /// What is due, highest priority first, as `!priority << 32 | item`. An *item* is a slot's number, or for an
    /// announcement the number of slots plus its offset.
    queue: Buf<'s, u64>,
    /// The items of one datagram, in order.
    batch: Buf<'s, u32>,
}

#[cfg(feature = "alloc")]
impl Sender<'static> {
    /// A sender to a viewer that knows nothing of `scene` yet, with a new [`Receiver`](super::Receiver).
    pub fn new(scene: &Scene, budget: Budget) -> Result<Self, Error> {
        Self::new_in(&mut Memory::heap(), scene, budget)
    }
}

impl<'s> Sender<'s> {
    /// The bytes that [`new_in`](Self::new_in) needs.
    pub fn bytes(schema: Schema) -> Result<usize, Error> {
        schema.totals().map(|totals| Self::measure(totals.slots))
    }

    /// A sender in `memory`, to a viewer that knows nothing of `scene` yet.
    pub fn new_in(memory: &mut Memory<'s>, scene: &Scene, budget: Budget) -> Result<Self, Error> {
        budget.check()?;
        let slots = scene.layout.slots as usize;
        memory.require("a sender of this schema", Self::measure(slots))?;
        let Header { match_id, schema, .. } = scene.header;
        Ok(Self { match_id, schema, budget, ..Self::take(memory, slots)? })
    }

    fn measure(slots: usize) -> usize {
        Memory::measure(|memory| Self::take(memory, slots))
    }

    fn take(memory: &mut Memory<'s>, slots: usize) -> Result<Self, Error> {
        let items = slots + announcement::WINDOW as usize;
        Ok(Self {
            match_id: 0,
            schema: 0,
            slots,
            budget: Budget::per_update(0),
            saved_bytes: 0,
            focus: None,
            sent: SentDatagrams::new(memory)?,
            slot_acks: Sparse::new(memory, slots, 0)?,
            outbox: Outbox::new(memory)?,
            queue: memory.take_growing(items)?,
            batch: memory.take_growing(items.min(MAX_UPDATES))?,
        })
    }

    /// Changes the budget, from the next update on.
    pub fn set_budget(&mut self, budget: Budget) -> Result<(), Error> {
        budget.check()?;
        self.budget = budget;
        Ok(())
    }

    /// Says where the viewer looks. When the budget is short, objects within `radius` of `point` go first. One at `n`
    /// radii waits `n` times as long, up to 16.
    pub fn focus(&mut self, point: Vec2, radius: Fx) {
        self.focus = Some((point, radius));
    }

    /// Queues an [`Announcement`](super::Announcement) of something that happened on `frame`. It is refused if the
    /// viewer is 256 announcements behind.
    pub fn announce(&mut self, frame: u32, bytes: &[u8], delivery: Delivery) -> Result<(), Error> {
        self.outbox.push(frame, bytes, delivery)
    }

    /// Takes in what [`Receiver::ack`](super::Receiver::ack) gave. These may be lost, repeated or out of order.
    pub fn acknowledge(&mut self, ack: &[u8]) -> Result<(), Error> {
        let ack = Ack::read(ack)?;
        if ack.match_id != self.match_id {
            return Err(Error::Invalid("the acknowledgement belongs to another match"));
        }
        self.sent.acknowledge(ack)?;
        self.outbox.retire(&self.sent);
        Ok(())
    }

    /// Makes one update: 1 to 32 datagrams with the most urgent of what the viewer lacks. Returns how many objects and
    /// announcements the budget left waiting.
    ///
    /// Call it at a steady rate, also while the game is paused, since only a later update reveals a loss.
    pub fn send(&mut self, scene: &Scene, mut transmit: impl FnMut(&[u8])) -> Result<usize, Error> {
        let Header { match_id, schema, .. } = scene.header;
        if (match_id, schema, scene.layout.slots as usize) != (self.match_id, self.schema, self.slots) {
            return Err(Error::Invalid("the sender was made for another scene"));
        }
        let after = self.sent.latest;
        if after >= u32::MAX - MAX_DATAGRAMS {
            return Err(Error::Invalid("the stream has run out of datagram numbers; start it under a new match id"));
        }
        let Budget { per_update, overhead, datagram } = self.budget;
        let (due, mut done, mut credit) = (self.prioritize(scene), 0, self.saved_bytes.saturating_add(per_update));
        let wanted = if self.sent.is_congested() { 0 } else { due };
        let mut buffer = [0; MAX_DATAGRAM_BYTES];
        for nth in 0..MAX_DATAGRAMS {
            let header = Header { sequence: self.sent.latest + 1, ..scene.header };
            let room = &mut buffer[..datagram.min(credit - overhead) as usize];
            let (count, len) = self.fill(scene, &header, done, wanted - done, room);
            debug_assert!(len >= EMPTY_BYTES as usize, "the credit always covers an empty datagram");
            if count == 0 && nth > 0 {
                break;
            }
            self.sent.push(after);
            self.mark_sent(scene, count, header.sequence);
            transmit(&room[..len]);
            (done, credit) = (done + count, credit - overhead - len as u32);
            // A small remainder is saved, since it would go mostly on headers.
            if done == wanted || credit < 2 * (overhead + EMPTY_BYTES) {
                break;
            }
        }
        self.saved_bytes = credit.min(datagram + overhead);
        self.outbox.retire(&self.sent);
        Ok(due - done)
    }

    /// Queues all that is due, and returns how much that is.
    fn prioritize(&mut self, scene: &Scene) -> usize {
        let most = scene.slots.len() + announcement::WINDOW as usize;
        let fits = self.queue.grow(most) && self.batch.grow(most.min(MAX_UPDATES));
        debug_assert!(fits, "borrowed storage has room for every slot of the schema");
        let mut due = 0;
        let mut enqueue = |item: u32, priority: u32| {
            self.queue[due] = u64::from(!priority) << 32 | u64::from(item);
            due += 1;
        };
        for section in scene.layout.sections.iter() {
            for (first, slots) in scene.slots.pages(section.slots()) {
                for ((number, slot), acks) in (first..).zip(slots).zip(self.slot_acks.page_entry(first, 0)) {
                    if acks.is_due(slot, &self.sent) {
                        let weight = weight(self.focus, slot.position()) * u32::from(section.priority);
                        acks.priority = acks.priority.saturating_add(weight);
                        enqueue(number, acks.priority);
                    }
                }
            }
        }
        self.outbox.accumulate_priority(ANNOUNCEMENT_WEIGHT, |offset, priority| {
            enqueue(scene.layout.slots + offset, priority)
        });
        self.queue[..due].sort_unstable();
        due
    }

    /// Packs as many as fit of the `waiting` items from `first` in the queue, and returns their count and length.
    ///
    /// It never skips one that is too large, which could then starve. An item's size depends on its neighbours, so the
    /// count is found by binary search.
    fn fill(&mut self, scene: &Scene, header: &Header, first: usize, waiting: usize, out: &mut [u8]) -> (usize, usize) {
        let (mut fits, mut too_many) = (0, waiting.min(MAX_UPDATES));
        if let Some(len) = self.pack(scene, header, first, too_many, out) {
            return (too_many, len);
        }
        while fits + 1 < too_many {
            let count = fits.midpoint(too_many);
            if self.pack(scene, header, first, count, out).is_some() { fits = count } else { too_many = count }
        }
        (fits, self.pack(scene, header, first, fits, out).unwrap_or_default())
    }

    /// Writes a datagram of `count` items from `first` in the queue, and returns its length if it fits `out`.
    fn pack(&mut self, scene: &Scene, header: &Header, first: usize, count: usize, out: &mut [u8]) -> Option<usize> {
        let batch = &mut self.batch[..count];
        batch.iter_mut().zip(&self.queue[first..]).for_each(|(item, &entry)| *item = entry as u32);
        batch.sort_unstable();
        let (slots, announcements) = batch.split_at(batch.partition_point(|&item| item < scene.layout.slots));
        let mut bits = BitWriter::new(out);
        header.write(&mut bits);
        updates::write(&mut bits, scene, slots, |slot| self.slot_acks.get(slot).map_or(0, |(acks, _)| acks.acked));
        self.outbox.write(&mut bits, header, announcements.iter().map(|item| item - scene.layout.slots));
        bits.fits().then(|| bits.bytes())
    }

    fn mark_sent(&mut self, scene: &Scene, count: usize, sequence: u32) {
        for &item in &self.batch[..count] {
            match item.checked_sub(scene.layout.slots) {
                Some(offset) => self.outbox.mark_sent(offset, sequence),
                None => self.slot_acks.entry(item, 0).0.mark_sent(&scene.slot(item).0, sequence),
            }
        }
    }
}

/// `NEAR_WEIGHT` within the focus, and outside it in inverse proportion to the distance.
fn weight(focus: Option<(Vec2, Fx)>, position: Option<Vec2>) -> u32 {
    let Some(((point, radius), position)) = focus.zip(position) else { return NEAR_WEIGHT };
    let distance = point.distance(position);
    if distance <= radius { NEAR_WEIGHT } else { (radius / distance * NEAR_WEIGHT as i32).floor_to_int().max(1) as u32 }
}

impl fmt::Debug for Sender<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sender").field("match_id", &self.match_id).field("budget", &self.budget).finish_non_exhaustive()
    }
}
