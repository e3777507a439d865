//! One joint of any kind during a step, in wide numbers.
//!
//! `kinds` builds its rows again after every substep, from where the anchors have turned to. Impulses have `BITS`, and
//! are divided by the two bodies' reduced mass.

use bytemuck::{Contiguous, Pod, Zeroable};

use super::iterative::closing;
use super::jacobian::{BITS, Block, FreeAxis, Jacobian};
use super::kinds;
use super::mounting::Mounting;
use crate::math::{UNIT_BITS, Unit, both, round};
use crate::physics::model::formats::{JOINT_IMPULSES, MAX_JOINT_ARM, MAX_JOINT_IMPULSE, TURN_BITS};
use crate::physics::model::joint::{Coordinate, Freedom, JointParams};
use crate::physics::model::limits::MAX_SPEED;
use crate::physics::model::state::State;
use crate::physics::solve::timing::{Softness, Timing};
use crate::{Angle, Fx, JointKind, Vec2, fx};

/// The places of the free coordinate's impulses, after the three of the block.
pub(super) const SPRING: usize = 3;
pub(super) const LOWER: usize = 4;
pub(super) const UPPER: usize = 5;
pub(super) const MOTOR: usize = 6;
/// In `JointConstraint::extras`: the motor drives toward the lower limit, or toward the upper.
const DRIVES_DOWN: usize = 7;
const DRIVES_UP: usize = 8;

/// How far a body has gone since the step began.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Pose {
    pub(super) travel: Vec2,
    pub(super) rotation: Unit,
    pub(super) angle: Angle,
    pub(super) start: Angle,
    pub(super) spin_exponent: i32,
    /// One if the body has a `JointConstraint`.
    pub(super) wanted: u32,
}

/// A joint's geometry at the bodies' present poses, in the world's axes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Anchors {
    /// From each centre to its anchor.
    pub(super) levers: [Vec2; 2],
    /// From the first anchor to the second.
    pub(super) gap: Vec2,
    /// The second body's angle less the first's, from what it was when the joint was added.
    pub(super) twist: Angle,
    pub(super) axis: Angle,
    pub(super) spin_exponents: [i32; 2],
    /// `MassShares::angular`, with `BITS`.
    angular: [i64; 2],
    /// See `MassShares::mobility`.
    mobility: [i32; 2],
}

impl Anchors {
    /// A lever arm, scaled as that body's spin is.
    #[inline(always)]
    fn arm(&self, side: usize, length: Fx) -> i64 {
        round::scale(length.to_bits(), -self.spin_exponents[side]).clamp(-MAX_JOINT_ARM, MAX_JOINT_ARM)
    }

    /// The row for the speed at which the anchors part along `direction`.
    #[inline(always)]
    pub(super) fn along(&self, direction: Unit) -> Jacobian {
        let across = -direction.perp();
        Jacobian::new(
            direction,
            both!(|side| self.arm(side, across.dot(self.levers[side]))),
            self.angular,
            self.mobility,
        )
    }

    /// The same for both axes, without the products.
    #[inline(always)]
    pub(super) fn along_x_and_y(&self) -> [Jacobian; 2] {
        [
            Jacobian::new(Unit::X, both!(|side| -self.arm(side, self.levers[side].y)), self.angular, self.mobility),
            Jacobian::new(Unit::Y, both!(|side| self.arm(side, self.levers[side].x)), self.angular, self.mobility),
        ]
    }

    /// The row for the relative spin.
    #[inline(always)]
    pub(super) fn turning(&self) -> Jacobian {
        Jacobian::new(Unit::zeroed(), both!(|side| self.arm(side, Fx::ONE)), self.angular, self.mobility)
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct JointConstraint {
    /// A `JointKind`.
    kind: u16,
    /// How many rows the block has.
    pub(super) held: u16,
    /// A bit at the place of each of the free coordinate's impulses that is in use, and `DRIVES_DOWN` or `DRIVES_UP`.
    extras: u32,
    pub(super) slots: [u32; 2],
    /// From the first centre to the second, when the step began.
    span: Vec2,
    /// The sum over the substeps of the impulse as a vector, and of that about the anchor.
    pub(super) totals: [i64; 3],
    /// For each body and axis, `MassShares::linear`, or zero if that axis is locked.
    pub(super) linear: [[i32; 2]; 2],
    /// From each centre to its anchor, in the body's frame. Zero for a static body, whose anchor serves as its centre.
    levers: [Vec2; 2],
    /// Added to each pose's angle. Slot 0 has none of its own.
    angles: [Angle; 2],
    axis: Angle,
    /// The relative angle that counts as zero.
    zero: Angle,
    pub(super) anchors: Anchors,
    /// For a joint that swings like a pendulum, its direction and its length. Otherwise zeros.
    pub(super) swing_direction: Unit,
    pub(super) swing_length: Fx,
    pub(super) block: Block,
    /// The position error of each of the block's rows, as the bits of an `Fx`.
    pub(super) errors: [i64; 3],
    pub(super) impulses: [i64; JOINT_IMPULSES],
    pub(super) reduced_mass: Fx,
    pub(super) free: Free,
}

/// What acts on a joint's free angle, travel or length.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Free {
    /// The row of the limits and the spring, and that of the motor.
    pub(super) along: FreeAxis,
    pub(super) driven: FreeAxis,
    pub(super) value: Fx,
    pub(super) rest: Fx,
    /// For a target joint, the first is the most that its point gives in a substep.
    pub(super) limits: [Fx; 2],
    motor_speed: Fx,
    /// The most that the motor gives in a substep.
    pub(super) motor_impulse: i64,
    pub(super) spring: Softness,
}

impl JointConstraint {
    /// Sets up for `joint`.
    pub(super) fn prepare(&mut self, state: &State<'_>, timing: &Timing, joint: u32, mounting: &Mounting) {
        let (record, params) = (&state.joints[joint], state.joints[joint].params());
        (self.slots, self.span, self.levers) = (mounting.slots, mounting.span, mounting.levers);
        let (shares, locks) = (&mounting.shares, record.bodies.map(|body| state.bodies[body].locked_axes()));
        self.linear =
            both!(|side| both!(|axis| if locks[side] >> axis & 1 == 1 { 0 } else { shares.linear[side] as i32 }));
        (self.anchors.mobility, self.reduced_mass) =
            (shares.mobility(locks).map(|part| part as i32), mounting.reduced_mass);
        for (side, body) in record.bodies.into_iter().enumerate() {
            self.angles[side] = if self.slots[side] == 0 { state.motions[body].angle } else { Angle::ZERO };
            let turn = shares.linear[side] * i64::from(state.bodies[body].mass_data.inverse_inertia);
            self.anchors.angular[side] = round::shift(turn, UNIT_BITS + TURN_BITS - BITS);
        }
        (self.axis, self.zero) = (record.frame.axis, record.frame.angle);
        (self.impulses, self.totals) = (state.joint_impulses[joint].impulses, [0; 3]);
        (self.kind, self.swing_length) = (params.kind as u16, Fx::ZERO);
        self.prepare_free(&params, timing);
    }

    #[inline]
    fn prepare_free(&mut self, params: &JointParams, timing: &Timing) {
        (self.extras, self.free.rest) = (0, params.rest);
        if let Some([hertz, damping_ratio]) = params.spring {
            self.extras |= 1 << SPRING;
            self.free.spring = Softness::new(hertz, damping_ratio, timing.rate);
        }
        let most = |force: Fx| (timing.per_substep(force) / self.reduced_mass).to_bits().min(MAX_JOINT_IMPULSE);
        if let Some([max_force, max_torque]) = params.limits.filter(|_| params.kind == JointKind::Target) {
            self.extras |= 1 << MOTOR;
            (self.free.limits[0], self.free.motor_impulse) = (Fx::raw(most(max_force)), most(max_torque));
            return;
        }
        if let Some([speed, max_force]) = params.motor {
            self.extras |= 1 << MOTOR;
            (self.free.motor_speed, self.free.motor_impulse) = (speed, most(max_force));
        }
        self.free.limits = params.limits.unwrap_or([params.rest; 2]);
        if let Some([lower, _]) = params.limits {
            // A rope's ends may pass through each other.
            let Freedom { free, driven } = params.kind.freedom();
            let has_lower = free != Coordinate::Length || lower > Fx::ZERO;
            self.extras |= 1 << UPPER | u32::from(has_lower) << LOWER;
            if let Some([speed, _]) = params.motor.filter(|_| driven == free) {
                self.extras |= u32::from(speed > Fx::ZERO) << DRIVES_UP;
                self.extras |= u32::from(speed < Fx::ZERO && has_lower) << DRIVES_DOWN;
            }
        }
    }

    /// Builds the rows for the bodies' present poses.
    pub(super) fn rebuild(&mut self, poses: &[Pose]) {
        let [a, b] = both!(|side| &poses[self.slots[side] as usize]);
        let levers = [a.rotation.rotate(self.levers[0]), b.rotation.rotate(self.levers[1])];
        let angle_a = a.angle + self.angles[0];
        let mut anchors = Anchors {
            levers,
            gap: self.span.plus(b.travel.plus(levers[1])).minus(a.travel.plus(levers[0])),
            twist: b.angle + self.angles[1] - angle_a - self.zero,
            axis: angle_a + self.axis,
            spin_exponents: [a.spin_exponent, b.spin_exponent],
            angular: self.anchors.angular,
            mobility: self.anchors.mobility,
        };
        kinds::build(JointKind::from_integer(self.kind).unwrap_or_default(), &mut anchors, self);
        self.anchors = anchors;
    }

    /// For `kinds`: holds each error at zero.
    #[inline(always)]
    pub(super) fn hold<const N: usize>(&mut self, rows: [Jacobian; N], errors: [Fx; N]) {
        self.held = N as u16;
        self.block.set(rows);
        self.errors[..N].copy_from_slice(&errors.map(Fx::to_bits));
    }

    /// For `kinds`, after holding at most two rows: the row and the value of the free coordinate.
    #[inline(always)]
    pub(super) fn leave_free(&mut self, row: Jacobian, value: Fx) {
        debug_assert!(self.held <= 2);
        let along = FreeAxis::new(row, &self.block, self.held.into());
        (self.free.along, self.free.driven, self.free.value) = (along, along, value);
    }

    /// For `kinds`: as `leave_free`, for a block that may give way, and so is not taken to hold.
    #[inline(always)]
    pub(super) fn leave_uncoupled(&mut self, row: Jacobian, value: Fx) {
        let along = FreeAxis::new(row, &self.block, 0);
        (self.free.along, self.free.driven, self.free.value) = (along, along, value);
    }

    #[inline(always)]
    pub(super) fn is_target(&self) -> bool {
        self.kind == JointKind::Target as u16
    }

    /// For `kinds`, after `leave_free`: the motor's row, if that is another.
    #[inline(always)]
    pub(super) fn drive(&mut self, row: Jacobian) {
        self.free.driven = FreeAxis::new(row, &self.block, self.held.into());
    }

    /// For `kinds`: the rows turn with the line between the anchors, so that tension resists motion across it.
    #[inline(always)]
    pub(super) fn swing_about(&mut self, direction: Unit, length: Fx) {
        (self.swing_direction, self.swing_length) = (direction, length.max(fx!(0.01)));
    }

    /// Whether it has limits, a spring or a motor.
    #[inline(always)]
    pub(super) fn has_free_rows(&self) -> bool {
        self.extras != 0
    }

    /// In radians, measured from the middle of the range so that it wraps where it is furthest from a limit.
    #[inline(always)]
    pub(super) fn unwrap_angle(&self, angle: Angle) -> Fx {
        let middle = (self.free.limits[0] + self.free.limits[1]) / 2;
        middle + (angle - Angle::from_radians(middle)).to_radians()
    }

    #[inline(always)]
    pub(super) fn uses(&self, place: usize) -> bool {
        self.extras >> place & 1 == 1
    }

    /// How far the free coordinate is inside the limit at `place`, as the bits of an `Fx`.
    #[inline(always)]
    pub(super) fn room(&self, place: usize) -> i64 {
        let Free { value, limits: [lower, upper], .. } = self.free;
        (if place == LOWER { value - lower } else { upper - value }).to_bits()
    }

    /// The speed at which the limit at `place` lets the joint approach it: the room may be used up within the substep.
    #[inline(always)]
    pub(super) fn allowed_speed(&self, place: usize, timing: &Timing) -> i64 {
        self.room(place).clamp(0, 10 * MAX_SPEED.to_bits()) * i64::from(timing.rate)
    }

    /// The speed that the motor aims at, as the bits of an `Fx`.
    ///
    /// It stops at the limit that it drives toward, and backs out of it as the limit would. A limit gives a little under
    /// force, so a strong motor that kept pushing would go right through it.
    #[inline(always)]
    pub(super) fn motor_target(&self, timing: &Timing) -> i64 {
        let speed = self.free.motor_speed.to_bits();
        let most = |place: usize| match self.room(place) {
            room @ ..0 => closing(room, timing).max(-speed.abs()),
            _ => self.allowed_speed(place, timing),
        };
        if self.uses(DRIVES_UP) {
            speed.min(most(UPPER))
        } else if self.uses(DRIVES_DOWN) {
            speed.max(-most(LOWER))
        } else {
            speed
        }
    }

    #[inline(always)]
    pub(super) fn add_to_total(&mut self, direction: Unit, impulse: i64) {
        let (x, y) = direction.times(Fx::raw(impulse)).bits();
        let torque = if direction == Unit::zeroed() { impulse } else { 0 };
        self.totals = [self.totals[0] + x, self.totals[1] + y, self.totals[2] + torque];
    }
}
