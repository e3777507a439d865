//! The moving bodies during a step: their forces, speed limits and integration.

use bytemuck::{Pod, Zeroable};

use super::lanes::Speeds;
use super::{SPEED_BITS, Solver, Timing};
use crate::math::{UNIT_BITS, Unit, round};
use crate::physics::body::{FROZEN, Motion};
use crate::physics::limits::MAX_SPEED;
use crate::physics::state::State;
use crate::{Angle, Fx, Vec2, fx};

const FROM_FX: u32 = Fx::FRACTION_BITS - SPEED_BITS;
const TOP_SPEED: i64 = MAX_SPEED.to_bits() >> FROM_FX;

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

/// What integration needs of a body. Triples are `[x, y, spin]`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Active {
    pub(super) course: Course,
    /// The sum of the speeds that it has moved at. Moving by this, not by rounded distances, keeps slow motion true.
    pub(super) sums: [i64; 3],
    /// The speed that forces add in each substep.
    pub(super) gains: [i32; 3],
    /// The share of the speed and of the spin that damping takes in each substep, with `UNIT_BITS`.
    losses: [i32; 2],
    spin_limit: i32,
    pub(super) body: u32,
    /// What moves it: `BY_FORCES`, `BY_VELOCITY`, or zero while it is frozen.
    driver: u16,
    /// One if its result is known already.
    pub(super) reused: u16,
}

impl Solver<'_> {
    /// Gives an active body a slot for this step.
    #[inline]
    pub(crate) fn enlist(&mut self, state: &State<'_>, body: u32) -> u32 {
        let (record, motion, timing) = (&state.bodies[body], &state.motions[body], &self.timing);
        let bulk = &record.bulk;
        let speed = |value: Fx| round::shift(value.to_bits(), FROM_FX) as i32;
        let spin = |value: Fx| round::shift(value.to_bits(), (FROM_FX as i32 - bulk.spin_exponent) as u32) as i32;
        let mut active = Active { body, spin_limit: spin(bulk.spin_limit), ..Active::zeroed() };
        let start = if record.has(FROZEN) { (Vec2::ZERO, Fx::ZERO) } else { (motion.velocity, motion.spin) };
        let (mut velocity, mut turning) = start;
        active.driver = if record.has(FROZEN) { 0 } else { BY_VELOCITY };

        if record.movable_mass() != Fx::ZERO {
            let (load, gravity) = (&state.loads[body], state.header.rules.gravity);
            let mut acceleration =
                if record.gravity_scale == Fx::ONE { gravity } else { gravity * record.gravity_scale };
            if load.force != Vec2::ZERO {
                acceleration = (acceleration + load.force / bulk.mass).clamp_length(MAX_SPEED * timing.rate as i32);
            }
            active.gains = [speed(timing.per_substep(acceleration.x)), speed(timing.per_substep(acceleration.y)), 0];
            velocity = velocity.plus(Vec2::new(timing.per_step(acceleration.x), timing.per_step(acceleration.y)));
            if load.torque != Fx::ZERO {
                let gain = timing.per_substep(bulk.spin_from(load.torque)).clamp(-bulk.spin_limit, bulk.spin_limit);
                active.gains[2] = spin(gain);
                turning += gain * timing.substeps as i32;
            }
            active.losses = [loss(record.linear_damping, timing), loss(record.angular_damping, timing)];
            active.driver = BY_FORCES;
        }

        let travel = |speed: Fx| timing.per_step(speed.clamp(-MAX_SPEED, MAX_SPEED));
        let turn = timing.per_step(turning.abs().min(bulk.spin_limit)).min(fx!(2));
        active.course = Course { travel: Vec2::new(travel(velocity.x), travel(velocity.y)), turn };
        let slot = self.slot_count;
        self.slot_count += 1;
        self.actives[slot] = active;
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
        for (speeds, active) in self.speeds[1..self.slot_count].iter_mut().zip(&self.actives[1..]) {
            if active.reused != 0 {
                continue;
            }
            if active.losses != [0; 2] {
                // Truncating toward zero lets damped bodies stop.
                let keep = |speed: i32, loss: i32| {
                    (i64::from(speed) * i64::from((1 << UNIT_BITS) - loss) / (1 << UNIT_BITS)) as i32
                };
                let ([x, y, spin, _], [linear, angular]) = (speeds.now, active.losses);
                speeds.now = [keep(x, linear), keep(y, linear), keep(spin, angular), 0];
            }
            (0..3).for_each(|i| speeds.now[i] += active.gains[i]);
        }
    }

    /// Moves the bodies through a substep.
    pub(super) fn advance(&mut self) {
        for (speeds, active) in self.speeds[1..self.slot_count].iter_mut().zip(&mut self.actives[1..]) {
            if active.reused != 0 {
                continue;
            }
            speeds.now = limited(speeds, active);
            speeds.moved = speeds.now;
            (0..3).for_each(|i| active.sums[i] += i64::from(speeds.now[i]));
        }
    }

    /// Where the step leaves the centre of the dynamic body in `slot`.
    #[inline(always)]
    pub(crate) fn center_after(&self, state: &State<'_>, slot: u32) -> Vec2 {
        let Active { body, sums, .. } = self.actives[slot as usize];
        state.motions[body].center.plus(Vec2::new(self.timing.distance(sums[0]), self.timing.distance(sums[1])))
    }

    /// The body in `slot` as the step leaves it.
    #[inline]
    pub(crate) fn outcome(&self, state: &State<'_>, slot: u32) -> Motion {
        let (active, timing) = (&self.actives[slot as usize], &self.timing);
        let (mut motion, bulk) = (state.motions[active.body], &state.bodies[active.body].bulk);
        let turn = if active.driver == BY_FORCES {
            let [x, y, spin, _] = limited(&self.speeds[slot as usize], active).map(i64::from);
            motion.velocity = Vec2::raw(x << FROM_FX, y << FROM_FX);
            motion.spin =
                Fx::raw(spin << (FROM_FX as i32 - bulk.spin_exponent)).clamp(-bulk.spin_limit, bulk.spin_limit);
            motion.center = self.center_after(state, slot);
            Angle::from_turns(timing.turns(active.sums[2], bulk.spin_exponent))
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

#[inline(always)]
fn limited(speeds: &Speeds, active: &Active) -> [i32; 4] {
    let [mut x, mut y, spin, _] = speeds.now;
    let square = i64::from(x).pow(2) + i64::from(y).pow(2);
    if square > TOP_SPEED * TOP_SPEED {
        let length = square.isqrt() + 1;
        [x, y] = [x, y].map(|part| (i64::from(part) * TOP_SPEED / length) as i32);
    }
    [x, y, spin.max(-active.spin_limit).min(active.spin_limit), 0]
}
