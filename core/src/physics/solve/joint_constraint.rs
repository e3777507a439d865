//! One joint during a step. Its rows are built again after every substep, from where the anchors have turned to.

use bytemuck::{Pod, Zeroable};

use super::hinge_batch::Hinge;
use super::joint_rows::{BITS, Block, Ends, FreeLine, Line};
use super::row::MassShares;
use super::timing::{Softness, Timing};
use crate::math::lanes::BodyVelocity;
use crate::math::{UNIT_BITS, Unit, both, round};
use crate::physics::model::formats::{JOINT_IMPULSES, MAX_JOINT_ARM, MAX_JOINT_IMPULSE, TURN_BITS};
use crate::physics::model::joint::JointParams;
use crate::physics::model::limits::MAX_SPEED;
use crate::physics::model::state::State;
use crate::{Angle, Fx, JointKind, Vec2};

/// Where impulses are kept, after the three of the block.
const SPRING: usize = 3;
const LOWER: usize = 4;
const UPPER: usize = 5;
const MOTOR: usize = 6;

/// What the block holds.
mod holds {
    pub(super) const POINT: u32 = 0;
    pub(super) const POINT_AND_ANGLE: u32 = 1;
    pub(super) const TRACK: u32 = 2;
    pub(super) const TRACK_AND_ANGLE: u32 = 3;
    pub(super) const LENGTH: u32 = 4;
    /// Nothing: the length is free.
    pub(super) const NO_LENGTH: u32 = 5;
}

/// How far a body has gone since the step began.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Pose {
    pub(super) travel: Vec2,
    pub(super) rotation: Unit,
    pub(super) angle: Angle,
    pub(super) start: Angle,
    pub(super) spin_exponent: i32,
    /// One if the body has a joint.
    pub(super) wanted: u32,
}

/// A joint while it is solved.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct JointConstraint {
    holds: u32,
    /// A bit at the place of each impulse beyond the block's that is in use.
    extras: u32,
    slots: [u32; 2],
    /// From the first centre to the second, when the step began.
    span: Vec2,
    /// The sum over the substeps of the impulse as a vector, and of that about the anchor.
    pub(super) totals: [i64; 3],
    /// `MassShares`, the angular ones with `BITS`.
    linear: [i64; 2],
    angular: [i64; 2],
    /// From each centre to its anchor, in the body's frame. Zero for a static body, whose anchor serves as its centre.
    levers: [Vec2; 2],
    /// Added to each pose's angle. Slot 0 has none of its own.
    angles: [Angle; 2],
    axis: Angle,
    /// The relative angle that counts as zero.
    zero: Angle,
    block: Block,
    errors: [i64; 3],
    pub(super) impulses: [i64; JOINT_IMPULSES],
    pub(super) reduced_mass: Fx,
    free: Free,
}

/// What acts on a joint's free angle, travel or length.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Free {
    along: FreeLine,
    /// The same line, except on a wheel.
    driven: FreeLine,
    value: Fx,
    rest: Fx,
    limits: [Fx; 2],
    motor_speed: Fx,
    motor_impulse: i64,
    spring: Softness,
}

impl JointConstraint {
    /// Sets up for `joint`. Returns the `Hinge` that does the same, if there is one.
    #[inline]
    pub(super) fn prepare(&mut self, state: &State<'_>, timing: &Timing, joint: u32, slots: [u32; 2]) -> Option<Hinge> {
        let (record, params) = (&state.joints[joint], state.joints[joint].params());
        let bodies = both!(|side| &state.bodies[record.bodies[side]]);
        let shares = MassShares::of(bodies[0], bodies[1]);
        let mut centers = [Vec2::ZERO; 2];
        for side in 0..2 {
            let (motion, mass_data, anchor) =
                (&state.motions[record.bodies[side]], &bodies[side].mass_data, record.frame.anchors[side]);
            (centers[side], self.levers[side], self.angles[side]) = match slots[side] {
                0 => (motion.locate(anchor, mass_data), Vec2::ZERO, motion.angle),
                _ => (motion.center, anchor.minus(mass_data.center), Angle::ZERO),
            };
            // A sleeper is at the end of a joint only if nothing at the other end moves.
            self.linear[side] = if slots[side] == 0 { 0 } else { shares.linear[side] };
            self.angular[side] =
                round::shift(self.linear[side] * i64::from(mass_data.inverse_inertia), UNIT_BITS + TURN_BITS - BITS);
        }
        let lighter = usize::from(self.linear[1] > self.linear[0]);
        self.reduced_mass =
            Fx::raw(round::mul_shift(bodies[lighter].mass_data.mass.to_bits(), self.linear[lighter], UNIT_BITS));
        (self.slots, self.span) = (slots, centers[1].minus(centers[0]));
        (self.axis, self.zero) = (record.frame.axis, record.frame.angle);
        (self.impulses, self.totals) = (state.joint_impulses[joint].impulses, [0; 3]);
        self.holds = match params.kind {
            JointKind::Weld if params.spring.is_none() => holds::POINT_AND_ANGLE,
            JointKind::Revolute | JointKind::Weld => holds::POINT,
            JointKind::Prismatic => holds::TRACK_AND_ANGLE,
            JointKind::Wheel => holds::TRACK,
            JointKind::Distance if params.is_rod() => holds::LENGTH,
            JointKind::Distance => holds::NO_LENGTH,
        };
        self.prepare_free(&params, timing);
        if self.holds != holds::POINT || self.extras != 0 {
            return None;
        }
        let exponents = both!(|side| bodies[side].mass_data.spin_exponent);
        let shares =
            MassShares { linear: self.linear, angular: both!(|side| self.angular[side] >> (BITS - TURN_BITS)) };
        Hinge::new((slots, self.span), self.levers, exponents, shares, [self.impulses[0], self.impulses[1]])
    }

    #[inline]
    fn prepare_free(&mut self, params: &JointParams, timing: &Timing) {
        (self.extras, self.free.rest) = (0, params.rest);
        if let Some([hertz, damping_ratio]) = params.spring {
            self.extras |= 1 << SPRING;
            self.free.spring = Softness::new(hertz, damping_ratio, timing.rate);
        }
        if let Some([speed, max_force]) = params.motor {
            self.extras |= 1 << MOTOR;
            self.free.motor_speed = speed;
            self.free.motor_impulse =
                (timing.per_substep(max_force) / self.reduced_mass).to_bits().min(MAX_JOINT_IMPULSE);
        }
        self.free.limits = params.limits.unwrap_or([params.rest; 2]);
        if let Some([lower, _]) = params.limits {
            // A rope's ends may pass through each other.
            self.extras |= 1 << UPPER | u32::from(self.holds != holds::NO_LENGTH || lower > Fx::ZERO) << LOWER;
        }
    }

    pub(super) fn rebuild(&mut self, poses: &[Pose]) {
        let [a, b] = both!(|side| &poses[self.slots[side] as usize]);
        let (lever_a, lever_b) = (a.rotation.rotate(self.levers[0]), b.rotation.rotate(self.levers[1]));
        let gap = self.span.plus(b.travel.plus(lever_b)).minus(a.travel.plus(lever_a));
        let (angle_a, angular) = (a.angle + self.angles[0], self.angular);
        let twist = b.angle + self.angles[1] - angle_a - self.zero;
        let arm = |length: Fx, pose: &Pose| {
            round::scale(length.to_bits(), -pose.spin_exponent).clamp(-MAX_JOINT_ARM, MAX_JOINT_ARM)
        };
        let along = |direction: Unit, lever_a: Vec2| {
            let across = -direction.perp();
            Line::new(direction, [arm(across.dot(lever_a), a), arm(across.dot(lever_b), b)], angular)
        };
        let turning = || Line::new(Unit::zeroed(), [arm(Fx::ONE, a), arm(Fx::ONE, b)], angular);
        let x = Line::new(Unit::X, [-arm(lever_a.y, a), -arm(lever_b.y, b)], angular);
        let y = Line::new(Unit::Y, [arm(lever_a.x, a), arm(lever_b.x, b)], angular);

        let (line, value) = match self.holds {
            holds::POINT => {
                self.hold([x, y], [gap.x, gap.y]);
                if self.extras == 0 {
                    return;
                }
                // Measured from the middle of the range, so that the angle wraps where it is furthest from a limit.
                let middle = (self.free.limits[0] + self.free.limits[1]) / 2;
                (turning(), middle + (twist - Angle::from_radians(middle)).to_radians())
            }
            holds::POINT_AND_ANGLE => {
                return self.hold([x, y, turning()], [gap.x, gap.y, twist.to_radians()]);
            }
            holds::TRACK | holds::TRACK_AND_ANGLE => {
                // The track turns with the first body, so that body is pushed where the second one is.
                let (axis, reach) = (Unit::from_angle(angle_a + self.axis), lever_a.plus(gap));
                let (track, off) = (along(axis.perp(), reach), axis.perp().dot(gap));
                if self.holds == holds::TRACK {
                    self.hold([track], [off])
                } else {
                    self.hold([track, turning()], [off, twist.to_radians()])
                }
                (along(axis, reach), axis.dot(gap))
            }
            _ => {
                let direction =
                    Unit::along(gap.x.to_bits(), gap.y.to_bits()).map_or(Unit::X, |(direction, _)| direction);
                let (line, length) = (along(direction, lever_a), direction.dot(gap));
                if self.holds == holds::LENGTH {
                    return self.hold([line], [length - self.free.rest]);
                }
                (line, length)
            }
        };
        let along = FreeLine::new(line, &self.block, self.held());
        let driven = if self.holds == holds::TRACK { FreeLine::new(turning(), &self.block, 1) } else { along };
        self.free = Free { along, driven, value, ..self.free };
    }

    #[inline(always)]
    fn hold<const N: usize>(&mut self, lines: [Line; N], errors: [Fx; N]) {
        self.block.set(lines);
        self.errors[..N].copy_from_slice(&errors.map(Fx::to_bits));
    }

    /// How many lines the block has.
    #[inline(always)]
    fn held(&self) -> usize {
        match self.holds {
            holds::POINT | holds::TRACK_AND_ANGLE => 2,
            holds::POINT_AND_ANGLE => 3,
            holds::NO_LENGTH => 0,
            _ => 1,
        }
    }

    #[inline(always)]
    fn uses(&self, extra: usize) -> bool {
        self.extras >> extra & 1 == 1
    }

    /// The impulses along the free line and the motor's.
    #[inline(always)]
    fn free_impulses(&self) -> [i64; 2] {
        [self.impulses[SPRING] + self.impulses[LOWER] - self.impulses[UPPER], self.impulses[MOTOR]]
    }

    pub(super) fn warm_start(&self, bodies: &mut [BodyVelocity]) {
        let mut ends = Ends::load(bodies, self.slots, self.linear);
        if self.extras != 0 {
            ends.apply([&self.free.along.line, &self.free.driven.line], self.free_impulses());
        }
        let [first, second, third, ..] = self.impulses;
        match self.held() {
            1 => ends.apply(self.block.lines(), [first]),
            2 => ends.apply(self.block.lines(), [first, second]),
            3 => ends.apply(self.block.lines(), [first, second, third]),
            _ => {}
        }
        ends.store(bodies, self.slots);
    }

    /// With `push`, errors are closed softly. Without, only their growth is stopped.
    pub(super) fn solve(&mut self, bodies: &mut [BodyVelocity], timing: &Timing, push: Option<Softness>) {
        let ends = &mut Ends::load(bodies, self.slots, self.linear);
        if self.extras != 0 {
            self.solve_free(ends, timing, push);
        }
        match self.held() {
            1 => self.solve_block::<1>(ends, timing, push),
            2 => self.solve_block::<2>(ends, timing, push),
            3 => self.solve_block::<3>(ends, timing, push),
            _ => {}
        }
        ends.store(bodies, self.slots);
    }

    fn solve_block<const N: usize>(&mut self, ends: &mut Ends, timing: &Timing, push: Option<Softness>) {
        let mut speeds: [i64; N] = core::array::from_fn(|i| ends.speed(&self.block.lines[i]));
        if push.is_some() {
            (0..N).for_each(|i| speeds[i] += closing(self.errors[i], timing));
        }
        let (drops, bounded) =
            (self.block.solve(speeds), |impulse: i64| impulse.clamp(-MAX_JOINT_IMPULSE, MAX_JOINT_IMPULSE));
        let rigid: [i64; N] = core::array::from_fn(|i| bounded(self.impulses[i].wrapping_sub(drops[i])));
        let [first, second] =
            if self.extras != 0 && push.is_some() { self.free.along.balancing(&rigid) } else { [0; 2] };
        let changes: [i64; N] = core::array::from_fn(|i| {
            let firm = [first, second, 0][i];
            let new = bounded(firm + soften(rigid[i] - firm, push));
            new - core::mem::replace(&mut self.impulses[i], new)
        });
        ends.apply(self.block.lines(), changes);
    }

    fn solve_free(&mut self, ends: &mut Ends, timing: &Timing, push: Option<Softness>) {
        let (free, rate) = (self.free, i64::from(timing.rate));
        // Solving a spring again after the move would only damp it.
        if self.uses(SPRING) && push.is_some() {
            // Scaled before the mass is applied, because a soft spring's rigid impulse is far out of range.
            let pull = round::mul_shift((free.value - free.rest).to_bits(), free.spring.rate.into(), UNIT_BITS);
            let speed = soften(
                free.along.speed(ends, &self.block) + pull.saturating_mul(rate).clamp(-(1 << 60), 1 << 60),
                Some(free.spring),
            );
            let new = soften(self.impulses[SPRING], Some(free.spring)) - free.along.impulse_for(speed);
            self.set_impulse(ends, SPRING, &free.along, 1, new.clamp(-MAX_JOINT_IMPULSE, MAX_JOINT_IMPULSE));
        }
        if self.uses(MOTOR) {
            let excess = free.driven.speed(ends, &self.block) - free.motor_speed.to_bits();
            let new = self.impulses[MOTOR] - free.driven.impulse_for(excess);
            self.set_impulse(ends, MOTOR, &free.driven, 1, new.clamp(-free.motor_impulse, free.motor_impulse));
        }
        for (place, sign, limit) in [(LOWER, 1, free.limits[0]), (UPPER, -1, free.limits[1])] {
            if self.uses(place) {
                // Room may be used up within the substep, and no faster.
                let room = sign * (free.value - limit).to_bits();
                let push = push.filter(|_| room <= 0);
                let bias = push.map_or(room.clamp(0, 10 * MAX_SPEED.to_bits()) * rate, |_| closing(room, timing));
                let new =
                    self.impulses[place] - free.along.impulse_for(sign * free.along.speed(ends, &self.block) + bias);
                self.set_impulse(ends, place, &free.along, sign, soften(new.clamp(0, MAX_JOINT_IMPULSE), push));
            }
        }
    }

    fn set_impulse(&mut self, ends: &mut Ends, place: usize, line: &FreeLine, sign: i64, new: i64) {
        let change = new - core::mem::replace(&mut self.impulses[place], new);
        if change != 0 {
            line.apply(ends, &self.block, &mut self.impulses, sign * change);
        }
    }

    pub(super) fn add_to_totals(&mut self) {
        let held = self.block.lines.iter().zip(self.impulses).take(self.held());
        let free = [&self.free.along.line, &self.free.driven.line].into_iter().zip(self.free_impulses());
        for (line, impulse) in held.chain(free.filter(|_| self.extras != 0)) {
            let (x, y) = line.direction.times(Fx::raw(impulse)).bits();
            let torque = if line.direction == Unit::zeroed() { impulse } else { 0 };
            self.totals = [self.totals[0] + x, self.totals[1] + y, self.totals[2] + torque];
        }
    }
}

/// The speed at which a joint closes `error`, held within the speed limit.
#[inline(always)]
fn closing(error: i64, timing: &Timing) -> i64 {
    let most = MAX_SPEED.to_bits();
    round::mul_shift(error.clamp(-most, most), timing.joint_closing, UNIT_BITS).clamp(-most, most)
}

#[inline(always)]
fn soften(rigid: i64, softness: Option<Softness>) -> i64 {
    softness.map_or(rigid, |softness| round::mul_shift(rigid, softness.scale.into(), UNIT_BITS))
}
