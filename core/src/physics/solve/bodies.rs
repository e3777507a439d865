//! Integration of the active bodies, by semi-implicit Euler in each substep: forces and damping change the velocity, the
//! constraints are solved, and then the body moves at that velocity.
//!
//! No position is updated between substeps. Each body sums the velocities that it moved at, and moves once, by that sum
//! times the substep. Rounding each substep's distance instead would make slow motion run slow, and stacks creep.
//!
//! A substep warm starts with the impulses that the last one ended with. Together, those are just what the contacts did to
//! each body during that substep. So each body keeps the velocity that it would have without them, and takes the difference
//! again, which spares a pass over the contacts. That repeats its rounding errors too. They are about twice those of a pass,
//! and a row of elastic collisions multiplies them, so a body that has a contact with restitution takes the pass instead.
//!
//! Whether the step has any damping, contact, joint or restitution only spares work. It must change no body's result, or an
//! island would depend on the others.

use bytemuck::{Pod, Zeroable};

use super::kernel::MAX_PART;
use super::passes::WarmStart;
use super::restitution::{is_bouncy, restitutions};
use super::timing::Timing;
use super::{Solver, fluids};
use crate::math::lanes::{BATCH, BodyVelocity, Lanes, Work, dispatch, with_cpu_features};
use crate::math::{UNIT_BITS, Unit, round};
use crate::physics::collide::active::{ActiveSet, Sweep};
use crate::physics::collide::broad_phase::BroadPhase;
use crate::physics::model::body_record::{FROZEN, Motion};
use crate::physics::model::formats::SPEED_BITS;
use crate::physics::model::limits::MAX_SPEED;
use crate::physics::model::mass::MassData;
use crate::physics::model::state::State;
use crate::{Angle, Fx, Vec2};

/// The shift from an `Fx` to a speed with `SPEED_BITS`.
pub(super) const FROM_FX: u32 = Fx::FRACTION_BITS - SPEED_BITS;
const TOP_SPEED: i64 = MAX_SPEED.to_bits() >> FROM_FX;

/// A velocity whose components are within this is below the top speed, since 0.7 is under 1/√2.
const SAFE_PART: i32 = (TOP_SPEED * 7 / 10) as i32;

/// In `Damping::driver`: a dynamic body, and a kinematic one.
const BY_FORCES: u32 = 1;
const BY_VELOCITY: u32 = 2;

/// What every substep needs of a body, as `[x, y, spin, unused]`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub(super) struct Integrator {
    /// The sum of the velocities that it has moved at.
    pub(super) sums: [i64; 4],
    /// The speed that forces add in each substep.
    pub(super) gains: [i32; 4],
    /// Within these, no limit applies. That for the spin is the limit itself.
    safe: [i32; 4],
}

/// What else integration needs of a body.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Damping {
    /// The share of the speed and of the spin that damping takes in each substep, with `UNIT_BITS`.
    losses: [i32; 2],
    /// What moves it: `BY_FORCES`, `BY_VELOCITY`, or zero while it is frozen.
    driver: u32,
    /// One if it has a contact with restitution.
    is_bouncy: u8,
    /// One if a force acts on it, other than gravity.
    is_forced: u8,
    /// See `BodyRecord::locked_axes`.
    pub(super) locked_axes: u16,
}

/// What an acceleration adds to a velocity.
#[derive(Clone, Copy, Default)]
pub(super) struct Acceleration {
    /// In a substep, as in `Integrator`.
    gains: [i32; 4],
    per_step: Vec2,
}

impl Acceleration {
    pub(super) fn new(acceleration: Vec2, timing: &Timing) -> Self {
        let gain = |part: Fx| to_speed(timing.per_substep(part), 0);
        let per_step = Vec2::new(timing.per_step(acceleration.x), timing.per_step(acceleration.y));
        Self { gains: [gain(acceleration.x), gain(acceleration.y), 0, 0], per_step }
    }
}

impl Solver<'_> {
    /// Gives a slot to each kinematic or awake body that has none, and widens its shapes' bounds to its predicted sweep,
    /// with the forces of any fluids.
    pub(crate) fn activate_bodies(
        &mut self,
        state: &mut State<'_>,
        broad_phase: &mut BroadPhase<'_>,
        active: &mut ActiveSet<'_>,
    ) {
        if broad_phase.fluid_shapes > 0 {
            fluids::add_forces(state, broad_phase, active);
        }
        let state = &*state;
        with_cpu_features(
            self.vector,
            #[inline(always)]
            || {
                let mut cursor = 0;
                while let Some(body) = broad_phase.active_bodies.next(&mut cursor) {
                    if active.slot_of(body) != 0 {
                        continue;
                    }
                    let slot = self.activate(state, active, body);
                    let sweep = active.sweep(slot);
                    for shape in state.shapes_of(body) {
                        broad_phase.proxies[shape as usize].slot = slot;
                        broad_phase.sweep_bounds(shape, sweep);
                    }
                }
            },
        );
    }

    /// Converts a body to the solver's numbers and predicts its sweep. Returns its slot.
    #[inline(always)]
    fn activate(&mut self, state: &State<'_>, active: &mut ActiveSet<'_>, body: u32) -> u32 {
        let (record, motion, timing) = (&state.bodies[body], &state.motions[body], &self.timing);
        let mass_data = &record.mass_data;
        let speed = |value: Fx| to_speed(value, 0);
        let spin = |value: Fx| to_speed(value, mass_data.spin_exponent);
        let mut damping = Damping::zeroed();
        let mut integrator =
            Integrator { safe: [SAFE_PART, SAFE_PART, spin(mass_data.spin_limit), 0], ..Integrator::zeroed() };
        let start = if record.has(FROZEN) { (Vec2::ZERO, Fx::ZERO) } else { (motion.velocity, motion.spin) };
        let (mut velocity, mut turning) = start;
        damping.driver = if record.has(FROZEN) { 0 } else { BY_VELOCITY };

        if record.movable_mass() != Fx::ZERO {
            let forces = &state.forces[body];
            let pull = if record.gravity_scale == Fx::ONE && forces.force == Vec2::ZERO && record.locked_axes() == 0 {
                self.gravity
            } else {
                let mut acceleration = state.header.settings.gravity * record.gravity_scale;
                if forces.force != Vec2::ZERO {
                    damping.is_forced = 1;
                    acceleration =
                        (acceleration + forces.force / mass_data.mass).clamp_length(MAX_SPEED * timing.rate as i32);
                }
                damping.locked_axes = record.locked_axes();
                self.any_locked |= damping.locked_axes != 0;
                Acceleration::new(record.along_free_axes(acceleration), timing)
            };
            (integrator.gains, velocity) = (pull.gains, velocity.plus(pull.per_step));
            if forces.torque != Fx::ZERO {
                damping.is_forced = 1;
                let gain = timing
                    .per_substep(mass_data.spin_from(forces.torque))
                    .clamp(-mass_data.spin_limit, mass_data.spin_limit);
                integrator.gains[2] = spin(gain);
                turning += gain * timing.substeps as i32;
            }
            damping.losses = [loss(record.linear_damping, timing), loss(record.angular_damping, timing)];
            self.any_damped |= damping.losses != [0; 2];
            damping.driver = BY_FORCES;
        }

        // The prediction is free flight at the velocity that the step would end with.
        let travel = |speed: Fx| timing.per_step(speed.clamp(-MAX_SPEED, MAX_SPEED));
        let turn = timing.per_step(turning.clamp(Fx::raw(-mass_data.spin_limit.to_bits()), mass_data.spin_limit));
        let slot =
            active.push(body, Sweep { travel: Vec2::new(travel(velocity.x), travel(velocity.y)), turn }) as usize;
        if slot == self.dampings.len() {
            self.grow_slots(slot + 1);
        }
        self.slot_count = slot + 1;
        (self.dampings[slot], self.integrators[slot]) = (damping, integrator);
        let now = [speed(start.0.x), speed(start.0.y), spin(start.1), 0];
        (self.speeds[slot].now, self.unpushed[slot]) = (now, now);
        slot as u32
    }

    /// Whether a force other than gravity acted on the body in `slot`.
    pub(crate) fn is_forced(&self, slot: u32) -> bool {
        self.dampings[slot as usize].is_forced != 0
    }

    /// Applies a substep's forces and damping, and the last substep's contact impulses.
    pub(super) fn accelerate(&mut self) {
        let slots = 1..self.slot_count;
        let work = Accelerate {
            speeds: &mut self.speeds[slots.clone()],
            unpushed: &mut self.unpushed[slots.clone()],
            integrators: &self.integrators[slots.clone()],
            dampings: &self.dampings[slots],
            any_damped: self.any_damped,
            any_contact: self.batch_count > 0,
        };
        dispatch(self.vector, work);
    }

    /// Notes which bodies have a contact with restitution.
    pub(super) fn mark_bouncy_bodies(&mut self) {
        for batch in self.batches[..self.batch_count].iter().filter(|batch| is_bouncy(batch)) {
            for lane in (0..BATCH).filter(|&lane| restitutions(batch).0[lane] != 0) {
                batch.slots.iter().for_each(|slots| self.dampings[slots.0[lane] as usize].is_bouncy = 1);
            }
        }
    }

    /// After `accelerate`, gives those bodies a warm start by a pass over the contacts, in place of the one that they have.
    pub(super) fn warm_start_bouncy_bodies(&mut self) {
        // `moved` is free until the bodies advance.
        for (speeds, &unpushed) in self.speeds[1..self.slot_count].iter_mut().zip(&self.unpushed[1..]) {
            (speeds.moved, speeds.now) = (speeds.now, unpushed);
        }
        self.run(WarmStart);
        for (speeds, damping) in self.speeds[1..self.slot_count].iter_mut().zip(&self.dampings[1..]) {
            speeds.now = if damping.is_bouncy == 1 { speeds.now } else { speeds.moved };
        }
    }

    /// Does `work`, whose changes to the velocities are not those of contacts. Unless the step `is_mixed`, with both
    /// joints and contacts, there is nothing to tell apart.
    #[inline(always)]
    pub(super) fn between_contacts(&mut self, is_mixed: bool, work: impl FnOnce(&mut Self)) {
        // Meanwhile `unpushed` holds the contacts' part of each velocity, which stays as it is.
        let complement = |solver: &mut Self| {
            for (unpushed, speeds) in solver.unpushed[1..solver.slot_count].iter_mut().zip(&solver.speeds[1..]) {
                *unpushed = minus(speeds.now, *unpushed);
            }
        };
        if is_mixed {
            complement(self);
        }
        work(self);
        if is_mixed {
            complement(self);
        }
    }

    /// Moves the bodies through a substep. `is_mixed` is as for `between_contacts`, within which it runs.
    pub(super) fn advance(&mut self, is_mixed: bool) {
        let (speeds, integrators) = (&mut self.speeds[1..self.slot_count], &mut self.integrators[1..]);
        dispatch(self.vector, Advance { speeds, integrators, unpushed: &mut self.unpushed[1..], is_mixed });
    }

    /// Where the step leaves the centre of the dynamic body in `slot`.
    #[inline(always)]
    pub(super) fn center_after(&self, state: &State<'_>, active: &ActiveSet<'_>, slot: u32) -> Vec2 {
        let (body, sums) = (active.body_in(slot), self.integrators[slot as usize].sums);
        state.motions[body].center.plus(Vec2::new(self.timing.distance(sums[0]), self.timing.distance(sums[1])))
    }

    /// Takes the body in `slot` from `motion` to how the step leaves it. `predicted` is its sweep.
    #[inline(always)]
    pub(crate) fn move_body(&self, slot: u32, mass_data: &MassData, predicted: &Sweep, motion: &mut Motion) {
        let (driver, integrator, timing) =
            (self.dampings[slot as usize].driver, &self.integrators[slot as usize], &self.timing);
        let turn = if driver == BY_FORCES {
            let (now, [along_x, along_y, turns, _]) = (self.speeds[slot as usize].now, integrator.sums);
            let [x, y, spin, _] =
                if may_pass_limits(now, integrator) { held_to_limits(now, integrator.safe[2]) } else { now };
            let (spin, limit) =
                (i64::from(spin) << (FROM_FX as i32 - mass_data.spin_exponent), mass_data.spin_limit.to_bits());
            motion.velocity = Vec2::raw(i64::from(x) << FROM_FX, i64::from(y) << FROM_FX);
            motion.spin = Fx::raw(spin.max(-limit).min(limit));
            motion.center = motion.center.plus(Vec2::new(timing.distance(along_x), timing.distance(along_y)));
            Angle::from_turns(timing.turns(turns, mass_data.spin_exponent))
        } else if driver == BY_VELOCITY {
            motion.center = motion.center.plus(predicted.travel);
            Angle::from_radians(timing.per_step(motion.spin))
        } else {
            Angle::ZERO
        };
        if turn != Angle::ZERO {
            motion.angle += turn;
            motion.rotation = Unit::from_angle(motion.angle);
        }
        motion.keep_in_world(mass_data);
    }
}

/// `value * 2^exponent`, with `SPEED_BITS`.
#[inline(always)]
fn to_speed(value: Fx, exponent: i32) -> i32 {
    let speed = round::shift(value.to_bits(), (FROM_FX as i32 - exponent) as u32);
    debug_assert!(
        speed.abs() <= 3 * TOP_SPEED,
        "speeds and gains are clamped, and a scaled spin is twice the rim's at most"
    );
    speed as i32
}

/// What a substep `h` takes away: `1 - exp(-x)` for `x = damping * h`, by implicit Euler `x / (1 + x)`.
#[inline(always)]
fn loss(damping: Fx, timing: &Timing) -> i32 {
    if damping == Fx::ZERO {
        return 0;
    }
    let x = round::shift(timing.per_substep(damping).to_bits(), Fx::FRACTION_BITS - UNIT_BITS);
    round::div(x << UNIT_BITS, (1 << UNIT_BITS) + x) as i32
}

/// `a - b`. Only a sum of pushes of 8 km/s wraps, and what is made of it is clamped.
#[inline(always)]
fn minus(a: [i32; 4], b: [i32; 4]) -> [i32; 4] {
    core::array::from_fn(|i| a[i].wrapping_sub(b[i]))
}

struct Accelerate<'a> {
    speeds: &'a mut [BodyVelocity],
    unpushed: &'a mut [[i32; 4]],
    integrators: &'a [Integrator],
    dampings: &'a [Damping],
    any_damped: bool,
    /// Without one, `unpushed` does not follow what joints do, and no body has a push.
    any_contact: bool,
}

/// It names no lanes, but as `Work` it is compiled with the vector instructions on, and the compiler vectorises it.
impl Work for Accelerate<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let bodies = self.speeds.iter_mut().zip(&mut *self.unpushed);
        for ((speeds, unpushed), damping) in bodies.zip(self.dampings).take_while(|_| self.any_damped) {
            // Truncating toward zero lets damped bodies stop.
            let keep = |speed: i32, loss: i32| {
                (i64::from(speed) * i64::from((1 << UNIT_BITS) - loss) / (1 << UNIT_BITS)) as i32
            };
            let ([x, y, spin, _], [linear, angular]) = (speeds.now, damping.losses);
            let damped = [keep(x, linear), keep(y, linear), keep(spin, angular), 0];
            (speeds.now, *unpushed) = (damped, minus(*unpushed, minus(speeds.now, damped)));
        }
        let mask = -i32::from(self.any_contact);
        for ((speeds, unpushed), integrator) in self.speeds.iter_mut().zip(self.unpushed).zip(self.integrators) {
            let (push, free) =
                (minus(speeds.now, *unpushed), core::array::from_fn(|i| speeds.now[i] + integrator.gains[i]));
            *unpushed = free;
            speeds.now = core::array::from_fn(|i| free[i].wrapping_add(push[i] & mask));
            // The branch also keeps the compiler from vectorising across bodies, which takes twice the instructions.
            if speeds.now.iter().fold(false, |any, part| any | (part.unsigned_abs() > MAX_PART as u32)) {
                clamp_parts(&mut speeds.now, unpushed);
            }
        }
    }
}

/// Clamps both alike, so that a body with no contact is left with no push. It would take one again only while some other
/// island has a contact.
#[cold]
#[inline(never)]
fn clamp_parts(now: &mut [i32; 4], unpushed: &mut [i32; 4]) {
    now.iter_mut().chain(unpushed).for_each(|part| *part = (*part).clamp(-MAX_PART, MAX_PART));
}

struct Advance<'a> {
    speeds: &'a mut [BodyVelocity],
    integrators: &'a mut [Integrator],
    unpushed: &'a mut [[i32; 4]],
    is_mixed: bool,
}

/// As for `Accelerate`.
impl Work for Advance<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        for (index, (speeds, integrator)) in self.speeds.iter_mut().zip(self.integrators).enumerate() {
            if may_pass_limits(speeds.now, integrator) {
                let held = held_to_limits(speeds.now, integrator.safe[2]);
                if !self.is_mixed {
                    self.unpushed[index] = minus(self.unpushed[index], minus(speeds.now, held));
                }
                speeds.now = held;
            }
            speeds.moved = speeds.now;
            integrator.sums = core::array::from_fn(|i| integrator.sums[i] + i64::from(speeds.now[i]));
        }
    }
}

/// A quick test against the limits on speed and spin, which nearly every body is well within.
#[inline(always)]
fn may_pass_limits(speeds: [i32; 4], integrator: &Integrator) -> bool {
    (0..4).fold(false, |any, i| any | (speeds[i].wrapping_abs() > integrator.safe[i]))
}

#[cold]
fn held_to_limits([mut x, mut y, spin, _]: [i32; 4], spin_limit: i32) -> [i32; 4] {
    let square = i64::from(x).pow(2) + i64::from(y).pow(2);
    if square > TOP_SPEED * TOP_SPEED {
        let length = square.isqrt() + 1;
        [x, y] = [x, y].map(|part| (i64::from(part) * TOP_SPEED / length) as i32);
    }
    [x, y, spin.clamp(-spin_limit, spin_limit), 0]
}
