//! The moving bodies during a step: their forces, speed limits and integration.

use bytemuck::{Pod, Zeroable};

use super::{SPEED_BITS, Solver, Timing};
use crate::math::{UNIT_BITS, Unit, round};
use crate::physics::body::{FROZEN, Motion};
use crate::physics::lanes::{Lanes, Speeds, Work, dispatch};
use crate::physics::limits::MAX_SPEED;
use crate::physics::state::State;
use crate::{Angle, Fx, Vec2, fx};

const FROM_FX: u32 = Fx::FRACTION_BITS - SPEED_BITS;
const TOP_SPEED: i64 = MAX_SPEED.to_bits() >> FROM_FX;

/// A velocity whose parts are within this is below the top speed.
const SAFE_PART: i32 = (TOP_SPEED * 7 / 10) as i32;

const BY_FORCES: u16 = 1;
const BY_VELOCITY: u16 = 2;

/// Where a body is expected to go during the step, if nothing stops it. After the solve, where it went.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Course {
    pub(crate) travel: Vec2,
    /// In radians, either way.
    pub(crate) turn: Fx,
}

/// What every substep needs of a body, as `[x, y, spin, unused]`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub(super) struct Drive {
    /// The sum of the speeds that it has moved at. Moving by this, not by rounded distances, keeps slow motion true.
    pub(super) sums: [i64; 4],
    /// The speed that forces add in each substep.
    pub(super) gains: [i32; 4],
    /// Within these, no limit applies. That for the spin is the limit itself.
    safe: [i32; 4],
}

/// What else integration needs of a body.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Active {
    pub(super) course: Course,
    /// The share of the speed and of the spin that damping takes in each substep, with `UNIT_BITS`.
    losses: [i32; 2],
    pub(super) body: u32,
    /// What moves it: `BY_FORCES`, `BY_VELOCITY`, or zero while it is frozen.
    driver: u16,
    /// One if its result is known already.
    pub(super) reused: u16,
}

/// What an acceleration adds to a velocity.
#[derive(Clone, Copy, Default)]
pub(super) struct Pull {
    /// In a substep, as in `Drive`.
    gains: [i32; 4],
    per_step: Vec2,
}

impl Pull {
    pub(super) fn new(acceleration: Vec2, timing: &Timing) -> Self {
        let gain = |part: Fx| round::shift(timing.per_substep(part).to_bits(), FROM_FX) as i32;
        let per_step = Vec2::new(timing.per_step(acceleration.x), timing.per_step(acceleration.y));
        Self { gains: [gain(acceleration.x), gain(acceleration.y), 0, 0], per_step }
    }
}

impl Solver<'_> {
    /// Gives an active body a slot for this step.
    #[inline(always)]
    pub(crate) fn enlist(&mut self, state: &State<'_>, body: u32) -> u32 {
        let (record, motion, timing) = (&state.bodies[body], &state.motions[body], &self.timing);
        let bulk = &record.bulk;
        let speed = |value: Fx| round::shift(value.to_bits(), FROM_FX) as i32;
        let spin = |value: Fx| round::shift(value.to_bits(), (FROM_FX as i32 - bulk.spin_exponent) as u32) as i32;
        let mut active = Active { body, ..Active::zeroed() };
        let mut drive = Drive { safe: [SAFE_PART, SAFE_PART, spin(bulk.spin_limit), 0], ..Drive::zeroed() };
        let start = if record.has(FROZEN) { (Vec2::ZERO, Fx::ZERO) } else { (motion.velocity, motion.spin) };
        let (mut velocity, mut turning) = start;
        active.driver = if record.has(FROZEN) { 0 } else { BY_VELOCITY };

        if record.movable_mass() != Fx::ZERO {
            let load = &state.loads[body];
            let pull = if record.gravity_scale == Fx::ONE && load.force == Vec2::ZERO {
                self.gravity
            } else {
                let mut acceleration = state.header.rules.gravity * record.gravity_scale;
                if load.force != Vec2::ZERO {
                    acceleration = (acceleration + load.force / bulk.mass).clamp_length(MAX_SPEED * timing.rate as i32);
                }
                Pull::new(acceleration, timing)
            };
            (drive.gains, velocity) = (pull.gains, velocity.plus(pull.per_step));
            if load.torque != Fx::ZERO {
                let gain = timing.per_substep(bulk.spin_from(load.torque)).clamp(-bulk.spin_limit, bulk.spin_limit);
                drive.gains[2] = spin(gain);
                turning += gain * timing.substeps as i32;
            }
            active.losses = [loss(record.linear_damping, timing), loss(record.angular_damping, timing)];
            self.any_damped |= active.losses != [0; 2];
            active.driver = BY_FORCES;
        }

        let travel = |speed: Fx| timing.per_step(speed.clamp(-MAX_SPEED, MAX_SPEED));
        let turn = timing.per_step(turning.abs().min(bulk.spin_limit)).min(fx!(2));
        active.course = Course { travel: Vec2::new(travel(velocity.x), travel(velocity.y)), turn };
        let slot = self.slot_count;
        if slot == self.actives.len() {
            self.grow_slots(slot + 1);
        }
        self.slot_count += 1;
        (self.actives[slot], self.drives[slot]) = (active, drive);
        self.speeds[slot].now = [speed(start.0.x), speed(start.0.y), spin(start.1), 0];
        self.slot_of[body as usize] = slot as u32;
        slot as u32
    }

    pub(crate) fn set_reused(&mut self, slot: u32, reused: bool) {
        self.actives[slot as usize].reused = reused.into();
    }

    #[inline(always)]
    pub(crate) fn is_reused(&self, slot: u32) -> bool {
        self.actives[slot as usize].reused != 0
    }

    /// Applies a substep's forces and damping.
    pub(super) fn accelerate(&mut self) {
        let speeds = &mut self.speeds[1..self.slot_count];
        for (speeds, active) in speeds.iter_mut().zip(&self.actives[1..]).take_while(|_| self.any_damped) {
            // Truncating toward zero lets damped bodies stop.
            let keep = |speed: i32, loss: i32| {
                (i64::from(speed) * i64::from((1 << UNIT_BITS) - loss) / (1 << UNIT_BITS)) as i32
            };
            let ([x, y, spin, _], [linear, angular]) = (speeds.now, active.losses);
            speeds.now = [keep(x, linear), keep(y, linear), keep(spin, angular), 0];
        }
        for (speeds, drive) in speeds.iter_mut().zip(&self.drives[1..]) {
            speeds.now = core::array::from_fn(|i| speeds.now[i] + drive.gains[i]);
        }
    }

    /// Moves the bodies through a substep.
    pub(super) fn advance(&mut self) {
        dispatch(self.vector, Advance { speeds: &mut self.speeds[1..self.slot_count], drives: &mut self.drives[1..] });
    }

    /// After the solve, holds a body to the speed that its forces alone would have given it, or to `least` if that is more.
    pub(crate) fn take_back_gain(&mut self, slot: u32, least: Fx) {
        let most = (self.course(slot).travel.length() * self.timing.tick_rate as i32).max(least);
        let [x, y, ..] = &mut self.speeds[slot as usize].now;
        let held = Vec2::raw(i64::from(*x) << FROM_FX, i64::from(*y) << FROM_FX).clamp_length(most);
        [*x, *y] = [held.x, held.y].map(|part| round::shift(part.to_bits(), FROM_FX) as i32);
    }

    /// Where the step leaves the centre of the dynamic body in `slot`.
    #[inline(always)]
    pub(crate) fn center_after(&self, state: &State<'_>, slot: u32) -> Vec2 {
        let (body, sums) = (self.body_in(slot), self.drives[slot as usize].sums);
        state.motions[body].center.plus(Vec2::new(self.timing.distance(sums[0]), self.timing.distance(sums[1])))
    }

    /// The body in `slot` as the step leaves it.
    #[inline(always)]
    pub(crate) fn outcome(&self, state: &State<'_>, slot: u32) -> Motion {
        let (active, drive, timing) = (&self.actives[slot as usize], &self.drives[slot as usize], &self.timing);
        let (mut motion, bulk) = (state.motions[active.body], &state.bodies[active.body].bulk);
        let turn = if active.driver == BY_FORCES {
            let [x, y, spin, _] = limited(self.speeds[slot as usize].now, drive);
            let (x, y, spin) = (i64::from(x), i64::from(y), i64::from(spin));
            motion.velocity = Vec2::raw(x << FROM_FX, y << FROM_FX);
            motion.spin =
                Fx::raw(spin << (FROM_FX as i32 - bulk.spin_exponent)).clamp(-bulk.spin_limit, bulk.spin_limit);
            motion.center = self.center_after(state, slot);
            Angle::from_turns(timing.turns(drive.sums[2], bulk.spin_exponent))
        } else if active.driver == BY_VELOCITY {
            motion.center = motion.center.plus(active.course.travel);
            Angle::from_radians(timing.per_step(motion.spin))
        } else {
            Angle::ZERO
        };
        if turn != Angle::ZERO {
            motion.angle += turn;
            motion.rotation = Unit::from_angle(motion.angle);
        }
        motion.keep_in_world(bulk);
        motion
    }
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

struct Advance<'a> {
    speeds: &'a mut [Speeds],
    drives: &'a mut [Drive],
}

/// It uses no lanes, but the compiler finds a use for the same instructions.
impl Work for Advance<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        for (speeds, drive) in self.speeds.iter_mut().zip(self.drives) {
            let now = limited(speeds.now, drive);
            *speeds = Speeds { now, moved: now };
            drive.sums = core::array::from_fn(|i| drive.sums[i] + i64::from(now[i]));
        }
    }
}

#[inline(always)]
fn limited(speeds: [i32; 4], drive: &Drive) -> [i32; 4] {
    let is_over = (0..4).fold(false, |any, i| any | (speeds[i].wrapping_abs() > drive.safe[i]));
    if is_over { held_to_limits(speeds, drive.safe[2]) } else { speeds }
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
