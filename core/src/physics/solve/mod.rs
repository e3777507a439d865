//! The substepped soft solver, in 32-bit integers with 64-bit products.
//!
//! Each substep integrates velocities, warm starts, solves with a soft bias out of overlap, integrates positions, and
//! relaxes: solves once more without the bias. Restitution comes after the last substep.
//!
//! The number formats are in `model/formats.rs`. Effective masses, friction and restitution have `RATIO_BITS`, and reach ±128.

mod batches;
mod bodies;
mod embedded;
mod fluids;
mod joints;
mod kernel;
mod locks;
mod passes;
pub(crate) mod report;
mod restitution;
mod rolling;
mod row;
mod timing;
mod validate;

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use self::bodies::{Acceleration, Damping, Integrator};
use self::embedded::HeapNode;
use self::joints::{JointPass, Joints};
use self::kernel::Batch;
use self::passes::{CACHED_BATCHES, ContactPass, Pass};
use self::restitution::Restitution;
use self::rolling::RollingRow;
use self::row::Rows;
use self::timing::Timing;
use crate::math::lanes::{BATCH, BodyVelocity, Column, Vector, Work};
use crate::math::round;
use crate::physics::collide::active::ActiveSet;
use crate::physics::collide::pairing::ContactSink;
use crate::physics::collide::proxy::{IMMOVABLE, Proxy, class};
use crate::physics::model::contact::{Contact, DIRECT, to_length};
use crate::physics::model::extent::SlotCounts;
use crate::physics::model::formats::{GAP_BITS, SPEED_BITS};
use crate::physics::model::settings::SettingsRecord;
use crate::physics::model::state::State;
use crate::storage::Buf;
use crate::{Capacity, Error, Fx, Memory, fx};

/// More than a pair can close in 16 substeps, with room to add one more.
const MAX_GAP: i32 = 26_000 << GAP_BITS;
/// At the end of a step, a gap wider than this slows nothing: the impact belongs to the next step, at its full speed.
const ARRIVED: Fx = fx!(0.001);

/// A contact's entry in this step's solve: it links the stored contact to its bodies' slots and to a lane of a batch.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Link {
    pub(crate) slots: [u32; 2],
    /// These two are as the step begins.
    separations: [i32; 2],
    impulses: [i32; 3],
    /// While colouring, its rank in its group. Afterwards, its lane counted over all batches. `NONE` if it is not solved.
    place: u32,
    /// One if both bodies are dynamic.
    shared: u8,
    /// `DIRECT` if it is solved together with joints, and otherwise zero.
    direct: u8,
    /// Why the solver leaves it as it is: `BOTH_IMMOVABLE` or `REUSED`. Otherwise zero.
    skipped: u8,
    /// Its colour's group. See `batches`.
    group: u8,
}

const BOTH_IMMOVABLE: u8 = 1;
const REUSED: u8 = 2;

impl Link {
    #[inline(always)]
    fn new(contact: &Contact, [a, b]: [&Proxy; 2], separations: [i32; 2]) -> Self {
        Self {
            slots: [a.slot, b.slot],
            separations,
            impulses: if contact.has(DIRECT) { [0; 3] } else { contact.impulses },
            direct: 0,
            place: 0,
            shared: (b.class == class::AWAKE).into(),
            group: 0,
            skipped: u8::from(a.has(IMMOVABLE) & b.has(IMMOVABLE)) * BOTH_IMMOVABLE,
        }
    }

    #[inline(always)]
    pub(crate) fn is_reused(&self) -> bool {
        self.skipped == REUSED
    }

    /// Its first eight numbers, which a batch takes by transposing: the slots, separations and impulses, and `place` as filler.
    #[inline(always)]
    fn start(&self) -> Column {
        bytemuck::pod_read_unaligned(&bytemuck::bytes_of(self)[..size_of::<Column>()])
    }
}

/// Scratch for one step, and the cache of rows.
pub(crate) struct Solver<'s> {
    timing: Timing,
    vector: Option<Vector>,
    /// By slot, and a power of two long. Slot 0 stands for everything that does not move.
    speeds: Buf<'s, BodyVelocity>,
    dampings: Buf<'s, Damping>,
    integrators: Buf<'s, Integrator>,
    /// By slot: the velocity that the body would have without this substep's contact impulses. See `bodies`.
    unpushed: Buf<'s, [i32; 4]>,
    /// Whether any body in this step has damping.
    any_damped: bool,
    /// Whether any has a locked axis.
    any_locked: bool,
    gravity: Acceleration,
    /// By slot: a bit for each colour that the body's contacts have taken.
    colours: Buf<'s, u32>,
    /// By slot.
    heap_nodes: Buf<'s, HeapNode>,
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
    rolling_rows: Buf<'s, RollingRow>,
    rolling_count: usize,
    restitution: Restitution<'s>,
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
            unpushed: memory.take(slots)?,
            any_damped: false,
            any_locked: false,
            gravity: Acceleration::default(),
            colours: memory.take(slots)?,
            heap_nodes: memory.take(slots)?,
            slot_count: 1,
            links: memory.take_growing(contacts)?,
            rows: Rows::new(memory, contacts)?,
            lanes: memory.take_growing(batches * BATCH)?,
            batches: memory.take_growing(batches)?,
            fill_order: memory.take(memory.room(batches) + 1)?,
            serial_batches: 0,
            batch_count: 0,
            joints: Joints::new(memory, capacity)?,
            rolling_rows: memory.take_growing(contacts)?,
            rolling_count: 0,
            restitution: Restitution::new(memory, slots, contacts, batches)?,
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
        self.unpushed.grow(slots);
        self.colours.grow(slots);
        self.heap_nodes.grow(slots);
        self.restitution.grow_slots(slots);
    }

    pub(crate) fn grow_contacts(&mut self, contacts: usize) {
        let batches = batches::most_batches(contacts);
        self.links.grow(contacts);
        self.rows.grow(contacts);
        self.restitution.grow_contacts(contacts, batches);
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

    /// Keeps the rows of the contacts that stay when others join the state's or leave it.
    pub(crate) fn follow_rows(&mut self, old: &[Contact], new: &[Contact]) {
        self.rows.follow(old, new);
    }

    /// Starts a step with no bodies.
    pub(crate) fn begin(&mut self, settings: &SettingsRecord) {
        if (self.timing.tick_rate, self.timing.substeps) != (settings.tick_rate, settings.substeps) {
            self.timing = Timing::new(settings);
            self.forget_rows();
        }
        (self.slot_count, self.any_damped, self.any_locked, self.gravity) =
            (1, false, false, Acceleration::new(settings.gravity, &self.timing));
    }

    /// To be called once the contacts that were taken have become the state's.
    pub(crate) fn adopt_rows(&mut self) {
        self.rows.adopt();
    }

    /// `any_rolling` says whether any shape has rolling resistance.
    pub(crate) fn solve(&mut self, state: &State<'_>, active: &ActiveSet<'_>, any_rolling: bool) {
        let is_bouncy = self.fill_batches(&state.contacts);
        if self.any_locked {
            self.mark_locked_lanes();
        }
        self.prepare_joints(state, active);
        self.rolling_count = 0;
        if any_rolling {
            self.prepare_rolling(state);
        }
        let arrived = self.timing.gap(const { to_length(ARRIVED) });
        // It is at most 1,600 m/s, which fits.
        let bounce_speed =
            round::shift(state.header.settings.bounce_speed.to_bits(), Fx::FRACTION_BITS - SPEED_BITS) as i32;
        let may_bounce =
            is_bouncy && self.restitution.begin(&mut self.batches[..self.batch_count], &self.speeds, bounce_speed);
        if is_bouncy {
            self.mark_bouncy_bodies();
        }
        let is_mixed = self.joint_count() + self.rolling_count > 0 && self.batch_count > 0;
        for remaining in (0..self.timing.substeps).rev() {
            self.accelerate();
            if remaining + 1 == self.timing.substeps {
                self.run(passes::WarmStart);
            } else if is_bouncy {
                self.warm_start_bouncy_bodies();
            }
            self.between_contacts(is_mixed, |solver| {
                solver.run_joints(JointPass::WarmStart);
                solver.run_joints(JointPass::Solve(solver.timing.joints));
                if any_rolling {
                    solver.warm_start_rolling();
                    solver.solve_rolling();
                }
            });
            self.run(passes::Solve);
            self.between_contacts(is_mixed, |solver| {
                solver.correct_joints();
                solver.advance(is_mixed);
                solver.follow_joints();
                solver.run_joints(JointPass::Relax);
                if any_rolling {
                    solver.solve_rolling();
                }
            });
            self.run(passes::Relax { ignore_beyond: if remaining == 0 { arrived } else { kernel::OPEN_GAP } });
            if may_bounce {
                self.restitution.add_impulses(&self.batches[..self.batch_count]);
            }
        }
        if may_bounce {
            self.apply_restitution(state, active, bounce_speed);
        }
        self.note_outcomes(state.header.settings.hit_speed);
    }

    #[inline(always)]
    fn run(&mut self, pass: impl Pass) {
        if self.any_locked { self.run_with_locks(pass) } else { self.run_batches(pass, 0..self.batch_count) }
    }

    #[inline(never)]
    fn run_batches(&mut self, pass: impl Pass, range: Range<usize>) {
        let serial_end = if self.vector.is_some() { self.serial_batches } else { range.end };
        let serial_count = serial_end.min(range.end).saturating_sub(range.start);
        let ((serial, parallel), bodies) = (self.batches[range].split_at_mut(serial_count), &mut *self.speeds);
        if !serial.is_empty() {
            ContactPass::<_, false> { pass, batches: serial, bodies }.run::<i32>();
        }
        match (self.vector, parallel.len() > CACHED_BATCHES) {
            (Some(vector), true) => vector.run(ContactPass::<_, true> { pass, batches: parallel, bodies }),
            (Some(vector), false) => vector.run(ContactPass::<_, false> { pass, batches: parallel, bodies }),
            (None, _) => {}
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
        self.links[index] = Link::new(contact, [a, b], separations);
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
            *link = Link::new(contact, sides, separations);
            true
        })
    }

    #[inline(always)]
    fn add_reused(&mut self, index: usize, slots: [u32; 2]) {
        self.links[index] = Link { slots, skipped: REUSED, ..Link::zeroed() };
        self.rows.skip(index);
    }

    #[inline(always)]
    fn release(&mut self, was: usize) {
        self.rows.release(was);
    }
}
