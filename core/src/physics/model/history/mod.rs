//! The recent poses and shapes of the rewindable bodies, for lag compensation. `query/past.rs` casts against them.
//!
//! Poses lie in a ring with one row for each step, so a step writes one row and a save copies only the rows written
//! since. Shapes seldom change, so one is copied only when it is replaced or removed, into a queue of *former shapes*.

mod image;

use bytemuck::Zeroable;

use super::body_record::{DISABLED, REWINDABLE};
use super::event::PartyRecord;
use super::shape_record::ShapeRecord;
use super::state::State;
use crate::storage::Transfer;
use crate::storage::{List, NONE, Queue, Table, hash_records, record};
use crate::{Angle, BodyId, BodyKind, Capacity, Error, Fx, Memory, Party, Shape, ShapeId, Vec2};

/// In borrowed storage, room for replaced and removed shapes for each rewindable body that there is room for.
const FORMERS_PER_BODY: u32 = 4;

record! {
    struct Pose {
        /// Of the body's origin.
        position: Vec2,
        body: u64,
        angle: Angle,
        /// The low bits of the body's count.
        teleports: u32,
    }
}

impl Pose {
    pub(crate) fn body(&self) -> BodyId {
        BodyId::from_bits(self.body)
    }
}

record! {
    /// All zeros for a step with no poses.
    struct Row {
        /// Of the poses and their step, but not of their place in the ring, which depends on capacity.
        hash: u64,
        len: u64,
    }
}

record! {
    /// A shape that a rewindable body had before an edit. All of the body's shapes are kept together.
    struct FormerShape {
        /// The last step at which the body had it.
        until: u64,
        party: PartyRecord,
        /// With no links.
        shape: ShapeRecord,
    }
}

impl FormerShape {
    pub(crate) fn body(&self) -> BodyId {
        Party::from(self.party).body
    }
}

pub(crate) struct History<'s> {
    /// The most rewindable bodies.
    limit: u32,
    /// Room for poses in a row. It doubles as bodies come, from zero.
    width: u32,
    /// How many steps back a rewind may go. The ring has one row more.
    pub(crate) window: u32,
    /// The live rewindable bodies, in order of index.
    members: List<'s, u32>,
    rows: Table<'s, Row>,
    /// Each row is in order of body index. What lies past its length is never read.
    poses: Table<'s, Pose>,
    /// In order of `until`.
    formers: Queue<'s, FormerShape>,
    /// The sum of the rows' hashes.
    hash: u64,
}

impl<'s> History<'s> {
    pub(crate) fn new(memory: &mut Memory<'s>, capacity: Capacity) -> Result<Self, Error> {
        let (limit, window) = (capacity.rewindable, capacity.rewind_steps);
        let depth = if limit == 0 { 0 } else { window + 1 };
        Ok(Self {
            limit,
            width: 0,
            window,
            members: List::new(memory, limit, "rewindable bodies")?,
            rows: Table::new(memory, depth)?,
            poses: Table::new(memory, depth * limit)?,
            formers: Queue::new(memory, limit * FORMERS_PER_BODY, "former shapes of rewindable bodies")?,
            hash: 0,
        })
    }

    pub(crate) fn check_room_for(&self, source: &History<'_>) -> Result<(), Error> {
        self.formers.check_room_for(&source.formers)
    }

    /// Becomes equal to `source`, which has the same capacity, and returns the bytes copied.
    #[inline]
    pub(crate) fn copy_from(&mut self, source: &History<'_>, transfer: Transfer) -> usize {
        if self.limit == 0 {
            return 0;
        }
        (self.width, self.hash) = (source.width, source.hash);
        if !transfer.is_save() {
            self.grow();
        }
        self.members.copy_from(&source.members, transfer)
            + self.rows.copy_from(&source.rows, transfer, |_, _, _| {})
            + self.poses.copy_from(&source.poses, transfer, |_, _, _| {})
            + self.formers.copy_from(&source.formers, transfer)
    }

    /// Zero if nothing is held. The members follow from the bodies' flags.
    #[inline]
    pub(crate) fn hash(&self) -> u64 {
        self.hash.wrapping_add(self.formers.hash())
    }

    /// See `World::validate`. `rewindable` lists the bodies that have the flag, in order.
    pub(super) fn validate(&self, rewindable: impl Iterator<Item = u32>) {
        assert!(self.members.iter().copied().eq(rewindable), "the history follows the wrong bodies");
        assert!(self.members.len() <= self.width as usize, "the history's rows are too narrow");
        let places = (0..=self.window).filter(|_| self.width > 0);
        let hash = places.clone().fold(0, |sum: u64, place| sum.wrapping_add(self.rows[place].hash));
        assert_eq!(self.hash, hash, "the history's hash is not that of its rows");
        let is_in_order = |place: u32| self.row(place.into()).is_sorted_by(|a, b| a.body().index < b.body().index);
        assert!(places.into_iter().all(is_in_order), "a row of the history is out of order");
        assert!(
            self.formers.iter_from(0).is_sorted_by_key(|former| former.until),
            "the former shapes are out of order"
        );
    }

    /// Refuses unless one more rewindable body fits.
    pub(crate) fn reserve(&self) -> Result<(), Error> {
        self.reserve_many(1)
    }

    /// Refuses unless `count` more rewindable bodies fit.
    pub(crate) fn reserve_many(&self, count: usize) -> Result<(), Error> {
        match self.limit {
            _ if count == 0 => Ok(()),
            0 => Err(Error::Invalid("a rewindable body needs a world whose capacity has a history")),
            capacity if self.members.len() + count > capacity as usize => {
                Err(Error::Full { what: "rewindable bodies", capacity })
            }
            _ => Ok(()),
        }
    }

    /// Starts to follow a body, for which room was reserved.
    pub(crate) fn add_body(&mut self, body: u32) {
        self.widen(self.members.len() as u32 + 1);
        let place = self.members.partition_point(|&other| other < body);
        if self.members.push(body) {
            self.members[place..].rotate_right(1);
        }
    }

    /// Makes room for `columns` poses in each row, which is within the limit.
    fn widen(&mut self, columns: u32) {
        if columns <= self.width {
            return;
        }
        let old = core::mem::replace(&mut self.width, columns.next_power_of_two().min(self.limit));
        self.grow();
        // From the back, so that no pose is overwritten before it has moved.
        for place in (1..=self.window).rev() {
            for column in (0..self.rows[place].len as u32).rev() {
                self.poses[place * self.width + column] = self.poses[place * old + column];
            }
        }
    }

    fn grow(&mut self) {
        if self.width > 0 {
            self.rows.grow(self.window + 1);
            self.poses.grow((self.window + 1) * self.width);
        }
    }

    pub(crate) fn remove_body(&mut self, body: u32) {
        if let Ok(place) = self.members.binary_search(&body) {
            self.members[place..].rotate_left(1);
            self.members.truncate(self.members.len() - 1);
        }
    }

    fn place_of(&self, step: u64) -> u32 {
        (step % (u64::from(self.window) + 1)) as u32
    }

    /// The poses at a step within the window, in a world's history. A snapshot's may not lie side by side.
    pub(crate) fn row(&self, step: u64) -> &[Pose] {
        if self.width == 0 {
            return &[];
        }
        let place = self.place_of(step);
        self.poses.slice(place * self.width, self.rows[place].len as u32)
    }

    pub(crate) fn pose(&self, step: u64, body: BodyId) -> Option<&Pose> {
        let row = self.row(step);
        let place = row.binary_search_by_key(&body.index, |pose| pose.body().index).ok()?;
        Some(&row[place]).filter(|pose| pose.body() == body)
    }

    fn write_pose(&mut self, step: u64, column: u32, pose: Pose) {
        let index = self.place_of(step) * self.width + column;
        // Writing only what changed keeps an idle body out of the next save.
        if self.poses[index] != pose {
            self.poses[index] = pose;
        }
    }

    /// Makes the first `len` poses written for `step` its row, in place of whatever row had that part of the ring.
    fn close_row(&mut self, step: u64, len: u32) {
        let place = self.place_of(step);
        let hash = if len == 0 { 0 } else { hash_records(self.poses.slice(place * self.width, len), step) };
        let (old, new) = (self.rows[place], Row { hash, len: len.into() });
        if old != new {
            self.hash = self.hash.wrapping_sub(old.hash).wrapping_add(hash);
            self.rows[place] = new;
        }
    }

    fn forget_past(&mut self) {
        self.rows.clear();
        self.formers.keep(0, 0);
        self.hash = 0;
    }

    /// The shapes that were replaced or removed after the poses of `step` were taken, oldest first.
    pub(crate) fn formers_since(&self, step: u64) -> impl Iterator<Item = &FormerShape> {
        self.formers.iter_from(self.formers.partition_point(|former| former.until < step))
    }

    fn has_formers(&self, body: BodyId, until: u64) -> bool {
        self.formers_since(until).take_while(|former| former.until == until).any(|former| former.body() == body)
    }

    /// Notes that a body had no shapes, as a shape in no layer, which no filter sees.
    fn keep_no_shapes(&mut self, body: BodyId, until: u64) {
        let party = Party { body, shape: ShapeId::default(), body_tag: 0, shape_tag: 0 }.into();
        if let Ok(shape) = Shape::circle(Fx::ONE).layers(0, 0).to_record(BodyKind::Static) {
            self.formers.push(FormerShape { until, party, shape: ShapeRecord { links: Zeroable::zeroed(), ..shape } });
        }
    }

    /// Drops the shapes that no row within the window has.
    fn expire_formers(&mut self, now: u64) {
        let expired = self.formers.partition_point(|former| now - former.until > u64::from(self.window));
        if expired > 0 {
            self.formers.keep(expired, self.formers.len());
        }
    }

    /// The row of `now` is being taken again, so the shapes replaced since it was first taken end a step sooner.
    fn backdate_formers(&mut self, now: u64) {
        let first = self.formers.partition_point(|former| former.until < now);
        let previous = self.formers.partition_point(|former| former.until.saturating_add(1) < now)..first;
        let mut kept = first;
        for index in first..self.formers.len() {
            let former = self.formers[index];
            if now > 0 && !previous.clone().any(|earlier| self.formers[earlier].body() == former.body()) {
                self.formers.set(kept, FormerShape { until: now - 1, ..former });
                kept += 1;
            }
        }
        self.formers.keep(0, kept);
    }
}

impl State<'_> {
    /// To be called before a body's shapes change or go.
    #[inline]
    pub(crate) fn keep_former_shapes(&mut self, body: u32) {
        if !self.bodies[body].has(REWINDABLE) {
            return;
        }
        let (id, until, history) = (self.body_id(body), self.header.steps, &self.history);
        if history.pose(until, id).is_none() || history.has_formers(id, until) {
            return;
        }
        let room = history.formers.check_room(history.formers.len() + self.shapes_of(body).count().max(1) as u32);
        if room.is_err() {
            return self.note_room(room);
        }
        if self.bodies[body].first_shape == NONE {
            self.history.keep_no_shapes(id, until);
        }
        let mut walk = self.walk_shapes(body);
        while let Some(index) = walk.next(self) {
            let shape = ShapeRecord { links: Zeroable::zeroed(), ..self.shapes[index] };
            self.history.formers.push(FormerShape { until, party: self.party(index).into(), shape });
        }
    }

    /// See `World::record_poses`.
    #[inline]
    pub(crate) fn record_poses(&mut self) {
        if self.history.width != 0 {
            self.record_row();
        }
    }

    fn record_row(&mut self) {
        let State { header, bodies, motions, history, .. } = self;
        let mut len = 0;
        for member in 0..history.members.len() {
            let index = history.members[member];
            let (record, motion) = (&bodies[index], &motions[index]);
            if record.has(DISABLED) {
                continue;
            }
            let pose = Pose {
                position: motion.origin(&record.mass_data),
                body: BodyId { index, generation: bodies.generation(index) }.to_bits(),
                angle: motion.angle,
                teleports: record.teleports as u32,
            };
            history.write_pose(header.steps, len, pose);
            len += 1;
        }
        history.close_row(header.steps, len);
        history.backdate_formers(header.steps);
        history.expire_formers(header.steps);
    }

    /// No step ends at step 0, so the first takes its row before it starts.
    #[inline]
    pub(crate) fn record_first_poses(&mut self) {
        if self.header.steps == 0 && self.history.row(0).is_empty() {
            self.record_poses();
        }
    }

    #[inline]
    pub(crate) fn record_stepped_poses(&mut self) {
        // The count has wrapped, so the ring is out of order.
        if self.header.steps == 0 {
            self.history.forget_past();
        }
        self.record_poses();
    }
}
