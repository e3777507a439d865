//! The substepped soft solver, in 32-bit integers with 64-bit products.
//!
//! Each substep applies forces, applies the last impulses again, solves with a soft push out of overlap, moves the
//! bodies, and solves once more without the push. Bounces come last. `docs/architecture.md` has the number formats.

mod batches;
mod bodies;
mod embedded;
mod joints;
mod kernel;
mod passes;
pub(crate) mod report;
mod row;
mod timing;
mod validate;

use bytemuck::{Pod, Zeroable};

use self::bodies::{Acceleration, Damping, Integrator};
use self::joints::{JointPass, Joints};
use self::kernel::Batch;
use self::passes::{CACHED_BATCHES, ContactPass, Pass};
use self::row::{RATIO_BITS, Rows, at};
use self::timing::Timing;
use crate::geometry::SLOP;
use crate::math::lanes::Work;
use crate::math::lanes::{BATCH, BodyVelocity, Column, Vector};
use crate::math::{both, round};
use crate::physics::collide::active::ActiveSet;
use crate::physics::collide::pairing::ContactSink;
use crate::physics::collide::proxy::{IMMOVABLE, Proxy, class};
use crate::physics::model::contact::{Contact, TOUCHING, TWO_POINTS, to_length};
use crate::physics::model::extent::SlotCounts;
use crate::physics::model::formats::{GAP_BITS, MAX_IMPULSE, SPEED_BITS};
use crate::physics::model::settings::SettingsRecord;
use crate::physics::model::state::State;
use crate::storage::{Buf, NONE};
use crate::{Capacity, Error, Fx, Memory, fx};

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
            held: (a.has(IMMOVABLE) & b.has(IMMOVABLE)).into(),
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
struct Outcome {
    impulses: [i32; 3],
    touching: bool,
    /// Which points pushed.
    pushed: [bool; 2],
    /// The fastest that a pushing point was closing when the step began.
    speed: Fx,
}

/// Scratch for one step, and the cache of rows.
pub(crate) struct Solver<'s> {
    timing: Timing,
    vector: Option<Vector>,
    /// By slot, and a power of two long. Slot 0 stands for everything that does not move.
    speeds: Buf<'s, BodyVelocity>,
    dampings: Buf<'s, Damping>,
    integrators: Buf<'s, Integrator>,
    /// Whether any body in this step is.
    any_damped: bool,
    gravity: Acceleration,
    /// By slot: a bit for each colour that the body's contacts have taken.
    colours: Buf<'s, u32>,
    /// By slot: how many of the body's contacts are `EMBEDDED`.
    embedded_counts: Buf<'s, u32>,
    /// As in the `ActiveSet`.
    slot_count: usize,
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
        let (slots, contacts) = (capacity.slots(), capacity.contacts as usize);
        let batches = batches::most_batches(contacts);
        // Slot 0 is always there.
        let slots = memory.room(slots).max(1);
        Ok(Self {
            timing: Timing::default(),
            vector: Vector::detect(),
            speeds: memory.take(slots.next_power_of_two())?,
            dampings: memory.take(slots)?,
            integrators: memory.take(slots)?,
            any_damped: false,
            gravity: Acceleration::default(),
            colours: memory.take(slots)?,
            embedded_counts: memory.take(slots)?,
            slot_count: 1,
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

    pub(crate) fn grow(&mut self, extent: SlotCounts) {
        self.joints.grow(extent.joints);
    }

    /// Makes room for `slots`. Only bodies that move need one.
    #[cold]
    pub(crate) fn grow_slots(&mut self, slots: usize) {
        self.joints.grow_slots(slots);
        self.speeds.grow(slots);
        self.dampings.grow(slots);
        self.integrators.grow(slots);
        self.colours.grow(slots);
        self.embedded_counts.grow(slots);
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
    pub(crate) fn begin(&mut self, settings: &SettingsRecord) {
        if (self.timing.tick_rate, self.timing.substeps) != (settings.tick_rate, settings.substeps) {
            self.timing = Timing::new(settings);
            self.forget_rows();
        }
        (self.slot_count, self.any_damped, self.gravity) =
            (1, false, Acceleration::new(settings.gravity, &self.timing));
    }

    /// To be called once the contacts that were taken have become the state's.
    pub(crate) fn adopt_rows(&mut self) {
        self.rows.adopt();
    }

    pub(crate) fn solve(&mut self, state: &State<'_>, active: &ActiveSet<'_>) {
        self.fill_batches(&state.contacts);
        self.prepare_joints(state, active);
        self.run(passes::Measure);
        let arrived = self.timing.gap(const { to_length(ARRIVED) });
        for remaining in (0..self.timing.substeps).rev() {
            self.accelerate();
            self.run_joints(JointPass::WarmStart);
            self.run(passes::WarmStart);
            self.run_joints(JointPass::Solve(self.timing.joints));
            self.run(passes::Solve);
            self.correct_joints();
            self.advance();
            self.follow_joints();
            self.run_joints(JointPass::Relax);
            self.run(passes::Relax { ignore_beyond: if remaining == 0 { arrived } else { kernel::OPEN_GAP } });
        }
        let is_bouncy = |batch: &Batch| restitutions(batch).0 != [0; BATCH];
        if self.batches[..self.batch_count].iter().any(is_bouncy) {
            for (index, contact) in state.contacts.iter().enumerate() {
                self.bounce(index, contact, state.header.settings.bounce_speed, arrived);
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
        let [a, b] = link.slots.map(|slot| self.integrators[slot as usize].gains.map(i64::from));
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
    fn contact_outcome(&self, index: usize, contact: &Contact) -> Outcome {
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

impl ContactSink for Solver<'_> {
    #[inline(always)]
    fn add(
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

    #[inline(always)]
    fn add_run<'a>(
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

    #[inline(always)]
    fn add_reused(&mut self, index: usize, slots: [u32; 2]) {
        self.links[index] = Link { slots, held: REUSED, ..Link::zeroed() };
        self.rows.skip(index);
    }

    #[inline(always)]
    fn release(&mut self, was: usize) {
        self.rows.release(was);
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
