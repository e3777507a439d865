//! The substepped soft solver, in 32-bit integers with 64-bit products.
//!
//! Each substep applies forces, applies the last impulses again, solves with a soft push out of overlap, moves the
//! bodies, and solves once more without the push. Bounces come last. `docs/architecture.md` has the number formats.

mod batches;
mod bodies;
mod joint_rows;
mod joints;
mod kernel;
mod linkage;
mod passes;
mod pin;
mod row;
mod timing;

use bytemuck::{Pod, Zeroable};

pub(crate) use self::bodies::Course;
use self::bodies::{Active, Drive, Pull};
use self::joints::{JointPass, Joints};
use self::kernel::Batch;
use self::passes::{CACHED_BATCHES, ContactPass, Pass};
use self::row::{RATIO_BITS, Rows, at};
use self::timing::Timing;
use super::Capacity;
use super::broad_phase::{HELD, Proxy, class};
use super::contact::{Contact, TOUCHING, TWO_POINTS, to_length};
use super::growth::Extent;
use super::lanes::{BATCH, Column, Speeds, Vector, Work};
use super::settings::Rules;
use super::state::State;
use crate::geometry::SLOP;
use crate::math::{both, round};
use crate::storage::{Buf, Memory, NONE};
use crate::{Error, Fx, fx};

/// The fraction bits of speeds, of spins times `2^spin_exponent`, and of impulses.
const SPEED_BITS: u32 = 18;
/// The fraction bits of a separation over the length of a substep.
const GAP_BITS: u32 = 16;
/// The fraction bits of resistance to turning, which reaches 1,024.
pub(crate) const TURN_BITS: u32 = 20;
/// Two and a half times what a head-on hit at top speed needs.
pub(crate) const MAX_IMPULSE: i32 = 2_000 << SPEED_BITS;
/// Three for what a joint holds, and one each for its spring, limits and motor.
pub(crate) const JOINT_IMPULSES: usize = 7;
/// With 32 fraction bits. Turning a 100 m body needs far more than moving it does.
pub(crate) const MAX_JOINT_IMPULSE: i64 = 30_000 << 32;
/// A joint's lever arm over `2^spin_exponent`, with 32 fraction bits.
pub(crate) const MAX_JOINT_ARM: i64 = 512 << 32;
/// More than a pair can close in 16 substeps, with room to add one more.
const MAX_GAP: i32 = 26_000 << GAP_BITS;
/// At the end of a step, a gap wider than this slows nothing: the impact belongs to the next step, at its full speed.
const ARRIVED: Fx = fx!(0.001);

/// How a contact takes part in this step.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Link {
    pub(crate) slots: [u32; 2],
    /// See `Batch`. These two are as the step begins.
    gaps: [i32; 2],
    impulses: [i32; 3],
    /// Its group, and then its lane counted over all batches. `NONE` if it is not solved.
    place: u32,
    /// One if both bodies are dynamic.
    shared: u16,
    /// Not zero if the solver leaves it as it is: one if neither body can be moved, or else `REUSED`.
    held: u16,
}

const REUSED: u16 = 2;

impl Link {
    #[inline(always)]
    fn new(timing: &Timing, contact: &Contact, [a, b]: [&Proxy; 2], separations: [i32; 2]) -> Self {
        Self {
            slots: [a.slot, b.slot],
            gaps: both!(|point| timing.gap(separations[point])),
            impulses: contact.impulses,
            place: 0,
            shared: (b.class == class::AWAKE).into(),
            held: (a.has(HELD) & b.has(HELD)).into(),
        }
    }

    #[inline(always)]
    pub(crate) fn is_reused(&self) -> bool {
        self.held == REUSED
    }

    /// Its slots, gaps and impulses, and one number more.
    #[inline(always)]
    fn start(&self) -> Column {
        bytemuck::pod_read_unaligned(&bytemuck::bytes_of(self)[..size_of::<Column>()])
    }
}

/// What the step did to a contact.
pub(crate) struct Outcome {
    pub(crate) impulses: [i32; 3],
    pub(crate) touching: bool,
    /// Which points pushed.
    pub(crate) pushed: [bool; 2],
    /// The fastest that a pushing point was closing when the step began.
    pub(crate) speed: Fx,
}

/// Scratch for one step, and the cache of rows.
pub(crate) struct Solver<'s> {
    timing: Timing,
    vector: Option<Vector>,
    /// By slot, and a power of two long. Slot 0 stands for everything that does not move.
    speeds: Buf<'s, Speeds>,
    actives: Buf<'s, Active>,
    drives: Buf<'s, Drive>,
    /// Whether any body in this step is.
    any_damped: bool,
    gravity: Pull,
    /// By slot, for any pass to use.
    pub(crate) marks: Buf<'s, u32>,
    slot_count: usize,
    /// By body. Right only for those enlisted in this step.
    slot_of: Buf<'s, u32>,
    /// By contact.
    pub(crate) links: Buf<'s, Link>,
    rows: Rows<'s>,
    /// By lane counted over all batches, its contact.
    lanes: Buf<'s, u32>,
    batches: Buf<'s, Batch>,
    fill_order: Buf<'s, u32>,
    serial_batches: usize,
    batch_count: usize,
    joints: Joints<'s>,
}

impl<'s> Solver<'s> {
    pub(crate) fn new(memory: &mut Memory<'s>, capacity: Capacity) -> Result<Self, Error> {
        let (slots, contacts) = (capacity.bodies as usize + 1, capacity.contacts as usize);
        let batches = batches::most_batches(contacts);
        // Slot 0 is always there.
        let slots = memory.room(slots).max(1);
        Ok(Self {
            timing: Timing::default(),
            vector: Vector::detect(),
            speeds: memory.take(slots.next_power_of_two())?,
            actives: memory.take(slots)?,
            drives: memory.take(slots)?,
            any_damped: false,
            gravity: Pull::default(),
            marks: memory.take(slots)?,
            slot_count: 1,
            slot_of: memory.take_growing(capacity.bodies as usize + 1)?,
            links: memory.take_growing(contacts)?,
            rows: Rows::new(memory, contacts)?,
            lanes: memory.take_growing(batches * BATCH)?,
            batches: memory.take_growing(batches)?,
            fill_order: memory.take(memory.room(batches) + 1)?,
            serial_batches: 0,
            batch_count: 0,
            joints: Joints::new(memory, capacity)?,
        })
    }

    pub(crate) fn grow(&mut self, extent: Extent) {
        self.slot_of.grow(extent.bodies as usize + 1);
        self.joints.grow(extent.joints);
    }

    /// Makes room for `slots`. Only bodies that move need one.
    #[cold]
    pub(crate) fn grow_slots(&mut self, slots: usize) {
        self.joints.poses.grow(slots);
        self.speeds.grow(slots);
        self.actives.grow(slots);
        self.drives.grow(slots);
        self.marks.grow(slots);
    }

    pub(crate) fn grow_contacts(&mut self, contacts: usize) {
        let batches = batches::most_batches(contacts);
        self.links.grow(contacts);
        self.rows.grow(contacts);
        self.lanes.resize(batches * BATCH);
        self.batches.resize(batches);
        self.fill_order.resize(batches + 1);
    }

    pub(crate) fn use_vectors(&mut self, wanted: bool) {
        self.vector = Vector::detect().filter(|_| wanted);
    }

    pub(crate) fn vector(&self) -> Option<Vector> {
        self.vector
    }

    /// To be called when the state's contacts change other than by a step.
    pub(crate) fn forget_rows(&mut self) {
        self.rows.forget();
    }

    /// Keeps the rows that are good for `next`, which is to replace `state`. It cannot tell if a mass or a material
    /// differs between them.
    pub(crate) fn carry_rows(&mut self, state: &State<'_>, next: &State<'_>) {
        if state.edits.is_empty() { self.rows.follow(&state.contacts, &next.contacts) } else { self.forget_rows() }
    }

    /// Starts a step with no bodies.
    pub(crate) fn begin(&mut self, rules: &Rules) {
        if (self.timing.tick_rate, self.timing.substeps) != (rules.tick_rate, rules.substeps) {
            self.timing = Timing::new(rules);
            self.forget_rows();
        }
        (self.slot_count, self.any_damped, self.gravity) = (1, false, Pull::new(rules.gravity, &self.timing));
    }

    /// The slots in use.
    pub(crate) fn slots(&self) -> core::ops::Range<u32> {
        1..self.slot_count as u32
    }

    /// The body's slot, or zero if it has none in this step.
    #[inline]
    pub(crate) fn slot_of(&self, body: u32) -> u32 {
        let slot = self.slot_of[body as usize];
        if self.slots().contains(&slot) && self.body_in(slot) == body { slot } else { 0 }
    }

    #[inline(always)]
    pub(crate) fn body_in(&self, slot: u32) -> u32 {
        self.actives[slot as usize].body
    }

    #[inline(always)]
    pub(crate) fn course(&self, slot: u32) -> &Course {
        &self.actives[slot as usize].course
    }

    #[inline(always)]
    pub(crate) fn course_mut(&mut self, slot: u32) -> &mut Course {
        &mut self.actives[slot as usize].course
    }

    /// Takes a contact as number `index`. `was` is its number in the last step, if it has not been measured since.
    #[inline(always)]
    pub(crate) fn add(
        &mut self,
        (index, was): (usize, Option<usize>),
        state: &State<'_>,
        contact: &Contact,
        [a, b]: [&Proxy; 2],
        separations: [i32; 2],
    ) {
        self.links[index] = Link::new(&self.timing, contact, [a, b], separations);
        if !was.is_some_and(|was| self.rows.keep(index, was)) {
            self.rows.add(index).set(state, &self.timing, contact);
        }
    }

    /// As `add` for a run of the last step's contacts, up to the first that has no row. Returns how many it took.
    #[inline(always)]
    pub(crate) fn add_run<'a>(
        &mut self,
        (index, was): (usize, usize),
        mut run: impl Iterator<Item = (&'a Contact, [&'a Proxy; 2], [i32; 2])>,
    ) -> usize {
        let mut links = self.links[index..].iter_mut();
        self.rows.keep_while(index, was, || {
            let Some(((contact, sides, separations), link)) = run.next().zip(links.next()) else { return false };
            *link = Link::new(&self.timing, contact, sides, separations);
            true
        })
    }

    /// Takes a contact whose result is known already as number `index`.
    #[inline(always)]
    pub(crate) fn add_reused(&mut self, index: usize, slots: [u32; 2]) {
        self.links[index] = Link { slots, held: REUSED, ..Link::zeroed() };
        self.rows.skip(index);
    }

    /// Lets go of the last step's contact number `was`.
    #[inline(always)]
    pub(crate) fn release(&mut self, was: usize) {
        self.rows.release(was);
    }

    /// To be called once the contacts that were taken have become the state's.
    pub(crate) fn adopt_rows(&mut self) {
        self.rows.adopt();
    }

    pub(crate) fn solve(&mut self, state: &State<'_>) {
        self.fill_batches(&state.contacts);
        self.prepare_joints(state);
        self.run(passes::Measure);
        let arrived = self.timing.gap(const { to_length(ARRIVED) });
        for remaining in (0..self.timing.substeps).rev() {
            self.accelerate();
            self.run_joints(JointPass::WarmStart);
            self.run(passes::WarmStart);
            self.run_joints(JointPass::Solve(self.timing.joints));
            self.run(passes::Solve);
            self.advance();
            self.follow_joints();
            self.run_joints(JointPass::Relax);
            self.run(passes::Relax { ignore_beyond: if remaining == 0 { arrived } else { kernel::OPEN_GAP } });
        }
        let is_bouncy = |batch: &Batch| restitutions(batch).0 != [0; BATCH];
        if self.batches[..self.batch_count].iter().any(is_bouncy) {
            for (index, contact) in state.contacts.iter().enumerate() {
                self.bounce(index, contact, state.header.rules.bounce_speed, arrived);
            }
        }
    }

    fn run(&mut self, pass: impl Pass) {
        let (batches, bodies) = (&mut self.batches[..self.batch_count], &mut *self.speeds);
        let (serial, parallel) =
            batches.split_at_mut(if self.vector.is_some() { self.serial_batches } else { batches.len() });
        if !serial.is_empty() {
            ContactPass::<_, false> { pass, batches: serial, bodies }.run::<i32>();
        }
        match (self.vector, parallel.len() > CACHED_BATCHES) {
            (Some(vector), true) => vector.run(ContactPass::<_, true> { pass, batches: parallel, bodies }),
            (Some(vector), false) => vector.run(ContactPass::<_, false> { pass, batches: parallel, bodies }),
            (None, _) => {}
        }
    }

    /// Gives back a share of the speed at impact, which is `sqrt(v² + 2as)` after falling through a gap `s`.
    fn bounce(&mut self, index: usize, contact: &Contact, threshold: Fx, arrived: i32) {
        let link = &self.links[index];
        let lane = link.place as usize % BATCH;
        let Some(batch) = self.batches.get_mut(link.place as usize / BATCH) else { return };
        let restitution @ 1.. = i64::from(restitutions(batch).0[lane]) else { return };
        let [a, b] = link.slots.map(|slot| self.drives[slot as usize].gains.map(i64::from));
        let pull = contact.normal.project(a[0] - b[0], a[1] - b[1]);
        let speeds = both!(|i| {
            let closing = -i64::from(batch.arrivals[i].0[lane]);
            (batch.peaks[i].0[lane] > 0 && to_fx(closing) > threshold).then(|| {
                let fallen = i64::from(link.gaps[i]) - i64::from(batch.gaps[i].0[lane].max(0));
                let square = closing * closing + ((2 * pull * fallen.max(0)) << (SPEED_BITS - GAP_BITS));
                let speed = square.max(0).isqrt().min(MAX_IMPULSE.into());
                round::shift(speed * restitution, RATIO_BITS) as i32
            })
        });
        if speeds != [None; 2] {
            kernel::bounce(batch, lane, &mut self.speeds, speeds, arrived);
            // The shapes are parting, so these would be a poor start for the next step.
            batch.impulses.iter_mut().for_each(|column| column.0[lane] = 0);
        }
    }

    #[inline(always)]
    pub(crate) fn contact_outcome(&self, index: usize, contact: &Contact) -> Outcome {
        let link = &self.links[index];
        if link.place == NONE {
            let (impulses, touching) =
                if link.held == 1 { (contact.impulses, contact.has(TOUCHING)) } else { ([0; 3], false) };
            return Outcome { impulses, touching, pushed: [false; 2], speed: Fx::ZERO };
        }
        let (batch, lane) = (&self.batches[link.place as usize / BATCH], link.place as usize % BATCH);
        let pushed = both!(|i| batch.peaks[i].0[lane] > 0);
        let gap = batch.gaps[0].0[lane].min(if contact.has(TWO_POINTS) { batch.gaps[1].0[lane] } else { MAX_GAP });
        // Parting takes twice the gap, so that a resting contact does not flicker.
        let slop = self.timing.gap(const { to_length(SLOP) }) << u32::from(contact.has(TOUCHING));
        let closing = both!(|i| -i64::from(batch.arrivals[i].0[lane]) * i64::from(pushed[i]));
        Outcome {
            impulses: [batch.impulses[0].0[lane], batch.impulses[1].0[lane], batch.impulses[2].0[lane]],
            touching: pushed[0] | pushed[1] | (gap <= slop),
            pushed,
            speed: to_fx(closing[0].max(closing[1]).max(0)),
        }
    }
}

#[inline(always)]
fn restitutions(batch: &Batch) -> &Column {
    &batch.row.as_flattened()[at::RESTITUTION]
}

#[inline(always)]
fn to_fx(speed: i64) -> Fx {
    Fx::raw(speed << (Fx::FRACTION_BITS - SPEED_BITS))
}
