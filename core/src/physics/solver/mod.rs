//! The substepped soft solver, in 32-bit integers with 64-bit products.
//!
//! Each substep applies forces, applies the last impulses again, solves with a soft push out of overlap, moves the
//! bodies, and solves once more without the push. Bounces come last. `docs/architecture.md` has the number formats.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod batches;
mod bodies;
mod joint_rows;
mod joints;
mod kernel;
mod lanes;
mod linkage;
mod pin;
mod row;
mod timing;

use bytemuck::{Pod, Zeroable};

#[cfg(target_arch = "x86_64")]
use self::avx2::Vector;
use self::bodies::Active;
pub(crate) use self::bodies::Course;
use self::kernel::{Batch, Pass};
use self::lanes::{BATCH, Speeds};
use self::linkage::{Linkage, Pose};
use self::row::{RATIO_BITS, Row};
use self::timing::Timing;
use super::Capacity;
use super::broad_phase::{HELD, Proxy, class};
use super::contact::{Contact, TOUCHING, TWO_POINTS, to_length};
use super::settings::Rules;
use super::state::State;
use crate::geometry::SLOP;
use crate::math::{both, round};
use crate::storage::{BitSet, Buf, Memory, NONE};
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

/// No vector lanes are written for this CPU.
#[cfg(not(target_arch = "x86_64"))]
#[derive(Clone, Copy)]
enum Vector {}

#[cfg(not(target_arch = "x86_64"))]
impl Vector {
    fn detect() -> Option<Self> {
        None
    }

    fn run(self, _: Pass, _: &mut [Batch], _: &mut [Speeds]) {}
}

/// How a contact takes part in this step.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Link {
    pub(crate) slots: [u32; 2],
    separations: [i32; 2],
    /// One if both bodies are dynamic.
    shared: u16,
    /// One if neither body can be moved.
    held: u16,
    /// Its colour, and then its lane counted over all batches. `NONE` if it is not solved.
    place: u32,
}

impl Link {
    #[inline(always)]
    pub(crate) fn new(a: &Proxy, b: &Proxy, separations: [i32; 2]) -> Self {
        Self {
            slots: [a.slot, b.slot],
            separations,
            shared: (b.class == class::AWAKE).into(),
            held: (a.has(HELD) & b.has(HELD)).into(),
            place: 0,
        }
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
    /// By slot. Slot 0 stands for everything that does not move.
    speeds: Buf<'s, Speeds>,
    actives: Buf<'s, Active>,
    /// By slot, for any pass to use.
    pub(crate) marks: Buf<'s, u32>,
    slot_count: usize,
    /// By body. Right only for those enlisted in this step.
    slot_of: Buf<'s, u32>,
    /// By contact.
    pub(crate) links: Buf<'s, Link>,
    rows: Buf<'s, Row>,
    next_rows: Buf<'s, Row>,
    /// Whether `rows` belong to the state's contacts.
    rows_match: bool,
    batches: Buf<'s, Batch>,
    serial_batches: usize,
    batch_count: usize,
    /// By slot. Kept up to date only for bodies with joints.
    poses: Buf<'s, Pose>,
    /// The joints that are solved in this step, in order.
    linkages: Buf<'s, Linkage>,
    linkage_count: usize,
    wanted_joints: BitSet<'s>,
}

impl<'s> Solver<'s> {
    pub(crate) fn new(memory: &mut Memory<'s>, capacity: Capacity) -> Result<Self, Error> {
        let (slots, contacts) = (capacity.bodies as usize + 1, capacity.contacts as usize);
        Ok(Self {
            timing: Timing::default(),
            vector: Vector::detect(),
            speeds: memory.take(slots)?,
            actives: memory.take(slots)?,
            marks: memory.take(slots)?,
            slot_count: 1,
            slot_of: memory.take(slots)?,
            links: memory.take(contacts)?,
            rows: memory.take(contacts)?,
            next_rows: memory.take(contacts)?,
            rows_match: false,
            batches: memory.take(contacts / BATCH + batches::COLOURS.min(contacts))?,
            serial_batches: 0,
            batch_count: 0,
            poses: memory.take(slots)?,
            linkages: memory.take(capacity.joints as usize)?,
            linkage_count: 0,
            wanted_joints: BitSet::new(memory, capacity.joints)?,
        })
    }

    pub(crate) fn use_vectors(&mut self, wanted: bool) -> bool {
        self.vector = Vector::detect().filter(|_| wanted);
        self.vector.is_some()
    }

    /// To be called when the state's contacts change other than by a step.
    pub(crate) fn forget_rows(&mut self) {
        self.rows_match = false;
    }

    /// Starts a step with no bodies.
    pub(crate) fn begin(&mut self, rules: &Rules) {
        if (self.timing.tick_rate, self.timing.substeps) != (rules.tick_rate, rules.substeps) {
            self.timing = Timing::new(rules);
            self.forget_rows();
        }
        self.slot_count = 1;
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

    /// Takes a contact that was measured in this step as number `index`.
    #[inline(always)]
    pub(crate) fn add(&mut self, index: usize, link: Link, state: &State<'_>, contact: &Contact) {
        self.links[index] = link;
        self.next_rows[index] = Row::new(state, &self.timing, contact);
    }

    /// Takes the last step's contact number `was`, unchanged, as number `index`.
    #[inline(always)]
    pub(crate) fn keep(&mut self, index: usize, was: usize, link: Link, state: &State<'_>, contact: &Contact) {
        if self.rows_match {
            (self.links[index], self.next_rows[index]) = (link, self.rows[was]);
        } else {
            self.add(index, link, state, contact);
        }
    }

    /// To be called once the contacts that were taken have become the state's.
    pub(crate) fn adopt_rows(&mut self) {
        core::mem::swap(&mut self.rows, &mut self.next_rows);
        self.rows_match = true;
    }

    pub(crate) fn solve(&mut self, state: &State<'_>) {
        self.fill_batches(&state.contacts);
        self.prepare_joints(state);
        self.run(Pass::Measure);
        let arrived = self.timing.gap(const { to_length(ARRIVED) });
        for remaining in (0..self.timing.substeps).rev() {
            self.accelerate();
            self.warm_start_joints();
            self.run(Pass::WarmStart);
            self.solve_joints();
            self.run(Pass::Solve);
            self.advance();
            self.relax_joints();
            self.run(Pass::Relax { ignore_beyond: if remaining == 0 { arrived } else { kernel::OPEN_GAP } });
        }
        for (index, contact) in state.contacts.iter().enumerate() {
            if self.rows[index].restitution != 0 && self.links[index].place != NONE {
                self.bounce(index, contact, state.header.rules.bounce_speed, arrived);
            }
        }
    }

    fn run(&mut self, pass: Pass) {
        let batches = &mut self.batches[..self.batch_count];
        let (serial, parallel) =
            batches.split_at_mut(if self.vector.is_some() { self.serial_batches } else { batches.len() });
        kernel::run::<i32>(pass, serial, &mut self.speeds);
        if let Some(vector) = self.vector {
            vector.run(pass, parallel, &mut self.speeds);
        }
    }

    /// Gives back a share of the speed at impact, which is `sqrt(v² + 2as)` after falling through a gap `s`.
    fn bounce(&mut self, index: usize, contact: &Contact, threshold: Fx, arrived: i32) {
        let link = &self.links[index];
        let (batch, lane) = (&mut self.batches[link.place as usize / BATCH], link.place as usize % BATCH);
        let [a, b] = link.slots.map(|slot| self.actives[slot as usize].gains.map(i64::from));
        let pull = contact.normal.project(a[0] - b[0], a[1] - b[1]);
        let speeds = both!(|i| {
            let closing = -i64::from(batch.arrivals[i].0[lane]);
            (batch.peaks[i].0[lane] > 0 && to_fx(closing) > threshold).then(|| {
                let fallen = i64::from(self.timing.gap(link.separations[i])) - i64::from(batch.gaps[i].0[lane].max(0));
                let square = closing * closing + ((2 * pull * fallen.max(0)) << (SPEED_BITS - GAP_BITS));
                let speed = square.max(0).isqrt().min(MAX_IMPULSE.into());
                round::shift(speed * i64::from(self.rows[index].restitution), RATIO_BITS) as i32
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
        let closing = both!(|i| if pushed[i] { -i64::from(batch.arrivals[i].0[lane]) } else { 0 });
        Outcome {
            impulses: [batch.impulses[0].0[lane], batch.impulses[1].0[lane], batch.impulses[2].0[lane]],
            touching: pushed[0] | pushed[1] | (gap <= slop),
            pushed,
            speed: to_fx(closing[0].max(closing[1]).max(0)),
        }
    }
}

#[inline(always)]
fn to_fx(speed: i64) -> Fx {
    Fx::raw(speed << (Fx::FRACTION_BITS - SPEED_BITS))
}
