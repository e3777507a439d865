//! The rows that a joint gives an articulation.
//!
//! | row | base | weight | speed that it should have | bounds |
//! |---|---|---|---|---|
//! | held | 0 | 1 | closes the position error | none |
//! | limit | 0 | 1 | uses up the room, or closes the error | not negative |
//! | motor | its last impulse, so that it does not creep | 1 | the motor's | the motor's force |
//! | spring | `-m u² x / h` | `m u (2ζ + u)` | 0 | none |
//! | sway | 0 | see `damping` | 0 | none |
//!
//! The spring is implicit Euler on the effective mass `m`, as in `Softness`.

use bytemuck::Zeroable;

use super::cholesky::{BITS, ONE};
use super::row::{MAX_ERROR, Row, rescale, scaled_mass};
use super::system::Stage;
use crate::math::lanes::BodyVelocity;
use crate::math::{UNIT_BITS, both, round};
use crate::physics::solve::joints::constraint::{JointConstraint, LOWER, MOTOR, SPRING, UPPER};
use crate::physics::solve::joints::iterative::closing;
use crate::physics::solve::joints::jacobian::{BITS as JOINT_BITS, Jacobian};
use crate::physics::solve::timing::Timing;
use crate::storage::NONE;
use crate::{Fx, fx};

/// The place of the row that damps motion across a distance joint, after those of the joint's impulses.
pub(super) const SWAY: usize = 7;
/// Rows are scaled to keep their arms within two to this power, which keeps the matrix in range.
const ARM_BITS: i32 = 6;
/// A row of an angle is scaled as if it acted this many powers of two beyond the smaller body's radius.
const ANGLE_ARM_BITS: i32 = 3;
/// A joint that turns at `ω` opens by `l ω² h / 2` a second, as its ends move in straight lines. Closing that is part of the
/// centripetal force, and a swing dies away unless the speed stays. So up to two to minus this power of the joint's length a
/// second is no correction but a true speed, which covers 8 rad/s.
const CENTRIPETAL_BITS: u32 = 3;
/// A limit with less room than this starts the step as part of the matrix.
const NEARLY_TAUT: Fx = fx!(0.0001);
/// A row keeps a slack of up to its joint's length, or one radian, over this.
const LENGTHS_PER_SLACK: i64 = 64;
/// The rate at which more than that decays, per second. It is below the lowest tick rate.
const SLACK_DECAY: i64 = 4;

/// The rows of a joint whose rows have been built. `source` is its place among the constraints.
///
/// The joint's stored impulses are left as the iterative solver last had them, and each row keeps as `slack` the error by
/// which that solver's spring gave under them. So a bridge jumps neither when a heavy crate comes near nor when it leaves.
pub(super) fn rows_of<'a>(
    joint: &'a JointConstraint,
    source: u32,
    nodes: [u32; 2],
    load: Fx,
    timing: &'a Timing,
) -> impl Iterator<Item = Row> + 'a {
    let extras = [SPRING, LOWER, UPPER, MOTOR].into_iter().filter(|&place| joint.uses(place));
    let places = (0..usize::from(joint.held)).chain(extras).chain((joint.swing_length != Fx::ZERO).then_some(SWAY));
    let moved = (0..2).filter(|&side| nodes[side] != NONE);
    let smaller = moved.clone().map(|side| joint.anchors.spin_exponents[side]).min().unwrap_or(0);
    let arm_bits = moved.fold(0, |bits: i32, side| {
        let reach = joint.anchors.levers[side].x.abs() + joint.anchors.levers[side].y.abs();
        bits.max(round::bit_length(reach.to_bits()) - Fx::FRACTION_BITS as i32 - joint.anchors.spin_exponents[side])
    });
    let reduced_mass = scaled_mass(joint.reduced_mass, load);
    places.map(move |place| {
        let mut row = Row::new(source, place, nodes, reduced_mass);
        let is_angle = jacobian_of(joint, place).direction == Zeroable::zeroed();
        row.exponent = if is_angle { smaller + ANGLE_ARM_BITS } else { (ARM_BITS - arm_bits).clamp(-4, 0) } as i8;
        match place {
            SPRING | SWAY => row.weight = 0,
            MOTOR => {
                row.max_impulse = row.import(joint.free.motor_impulse, JOINT_BITS);
                row.impulse = row.import(joint.impulses[MOTOR], JOINT_BITS).clamp(-row.max_impulse, row.max_impulse);
                if row.impulse.abs() >= row.max_impulse - (row.max_impulse >> 10) {
                    row.bound = if row.impulse < 0 { -1 } else { 1 };
                }
            }
            LOWER | UPPER => {
                (row.is_one_sided, row.slack) = (1, soft_error(joint, place, timing));
                row.bound = -i8::from(joint.room(place) > NEARLY_TAUT.to_bits());
            }
            _ => row.slack = soft_error(joint, place, timing),
        }
        follow(&mut row, joint);
        row
    })
}

/// Whether the row's slack is more than links give under their own weight, so that it is left from a jerk or an overload.
pub(super) fn is_overstretched(row: &Row, joint: &JointConstraint) -> bool {
    let length = if row.direction == [0; 2] { Fx::ONE.to_bits() } else { length_of(joint) };
    row.slack.abs() > length / LENGTHS_PER_SLACK
}

/// Lets the stored impulses decay for a step, and the slack with them.
pub(super) fn take_up_slack(joint: &mut JointConstraint, timing: &Timing) {
    for place in (0..SPRING).chain([LOWER, UPPER]) {
        joint.impulses[place] -= joint.impulses[place] * SLACK_DECAY / i64::from(timing.tick_rate);
    }
}

/// From centre to centre by way of the anchors, or a little more, as the bits of an `Fx`.
#[inline(always)]
fn length_of(joint: &JointConstraint) -> i64 {
    let levers = joint.anchors.levers.iter().map(|lever| lever.x.abs() + lever.y.abs());
    (levers.sum::<Fx>() + joint.swing_length).to_bits()
}

/// The position error at which the iterative solver's spring bears the stored impulse at `place`.
///
/// At rest `λ = scale (λ - K⁻¹ bias)`, so `bias = -K λ (1 - scale) / scale`.
fn soft_error(joint: &JointConstraint, place: usize, timing: &Timing) -> i64 {
    if joint.impulses[..MOTOR] == [0; MOTOR] {
        return 0;
    }
    let speed = if place < SPRING {
        let rows = &joint.block.rows[..joint.held.into()];
        let speed = |(jacobian, impulse)| i128::from(rows[place].response(jacobian)) * i128::from(impulse);
        rescale(rows.iter().zip(joint.impulses).map(speed).sum(), -(JOINT_BITS as i32), 1 << 60)
    } else {
        joint.free.along.speed_from(joint.impulses[place])
    };
    let scale = i128::from(timing.joints.scale);
    let bias = i128::from(speed) * ((1 << UNIT_BITS) - scale);
    -round::div_wide(bias << UNIT_BITS, scale * i128::from(timing.joint_closing)) as i64
}

/// Takes the row's Jacobian from the joint's present row.
pub(super) fn follow(row: &mut Row, joint: &JointConstraint) {
    let (place, exponent) = (usize::from(row.place), i32::from(row.exponent));
    let (jacobian, sign) = (jacobian_of(joint, place), if place == UPPER { -1 } else { 1 });
    let direction = [jacobian.direction.x, jacobian.direction.y];
    row.direction = both!(|axis| sign * (i64::from(direction[axis]) << ((BITS - UNIT_BITS) as i32 + exponent)));
    // Arms are below 2^41, and exponents from -4 to 11.
    row.arms = both!(|side| sign * (jacobian.arms[side] << ((BITS - JOINT_BITS) as i32 + exponent)));
    if place == SPRING {
        // `u (2ζ + u)` is `scale / (1 - scale)`.
        let (scale, mass) = (i128::from(joint.free.spring.scale), joint.free.along.impulse_for(Fx::ONE.to_bits()));
        let weight = i128::from(mass) * i128::from(row.reduced_mass) * scale / ((1 << UNIT_BITS) - scale);
        row.weight = rescale(weight, -(JOINT_BITS as i32) - 2 * exponent, 64 * ONE);
    }
}

/// Sets the row up for a pass.
#[inline]
pub(super) fn aim(row: &mut Row, joint: &JointConstraint, speeds: &[BodyVelocity], timing: &Timing, stage: Stage) {
    let (place, free) = (usize::from(row.place), &joint.free);
    row.applied = if stage == Stage::Solve { 0 } else { row.impulse };
    row.base = if place == MOTOR { row.impulse } else { row.applied };
    let (allowed, error) = match place {
        // These act once in a substep. Afterwards they only resist what the other rows change.
        SPRING | SWAY if stage == Stage::Relax => {
            row.error = 0;
            return;
        }
        SWAY => (0, 0),
        SPRING => {
            // `u²` is `rate * scale / (1 - scale)`.
            let (scale, rate) = (i128::from(free.spring.scale), i128::from(free.spring.rate));
            let stiffness = scale * rate * i128::from(timing.rate) / ((1 << UNIT_BITS) - scale);
            let pull = stiffness * i128::from((free.value - free.rest).to_bits());
            row.base = -row.import(free.along.impulse_for(rescale(pull, -(UNIT_BITS as i32), 1 << 60)), JOINT_BITS);
            (0, 0)
        }
        MOTOR => (-joint.motor_target(timing), 0),
        LOWER | UPPER => (joint.allowed_speed(place, timing), joint.room(place).min(0)),
        held => (0, joint.errors[held]),
    };
    let to_row = |speed: i64| rescale(speed.into(), (BITS - JOINT_BITS) as i32 + i32::from(row.exponent), MAX_ERROR);
    let error = error - error.clamp(row.slack.min(0), row.slack.max(0));
    let closing = if stage == Stage::Solve { closing(error, timing) } else { 0 };
    let most = if row.direction == [0; 2] { 0 } else { length_of(joint) >> CENTRIPETAL_BITS };
    let centripetal = closing.clamp(-most, most);
    row.correction = to_row(closing - centripetal);
    row.error = row.speed(both!(|side| speeds[joint.slots[side] as usize].now)) + to_row(allowed + centripetal);
}

/// Adds the substep's impulse to the joint's totals, and keeps a motor's for the next step.
pub(super) fn report(row: &Row, joint: &mut JointConstraint) {
    let place = usize::from(row.place);
    // The totals over 16 substeps, times the tick rate, must fit.
    let impulse = if row.impulse == 0 { 0 } else { row.export(JOINT_BITS, 1 << 48) };
    joint.add_to_total(jacobian_of(joint, place).direction, if place == UPPER { -impulse } else { impulse });
    if place == MOTOR {
        let most = joint.free.motor_impulse;
        joint.impulses[MOTOR] = if row.bound == 0 { impulse.clamp(-most, most) } else { most * i64::from(row.bound) };
    }
}

#[inline(always)]
fn jacobian_of(joint: &JointConstraint, place: usize) -> Jacobian {
    match place {
        SPRING | LOWER | UPPER => joint.free.along.row,
        MOTOR => joint.free.driven.row,
        SWAY => joint.anchors.along(joint.swing_direction.perp()),
        held => joint.block.rows[held],
    }
}
