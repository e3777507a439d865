//! The Jacobian of each kind of joint. The iterative and the direct solver both work from these rows, and `batch` has the
//! same ones in lanes.
//!
//! A kind `hold`s up to three position errors `C` at zero, and may leave one coordinate free for its limits, spring and
//! motor. The constraint is scratch, so it must always call `hold`, and `leave_free` whenever the joint `has_free_rows`.
//! Otherwise it is solved with another joint's rows.
//!
//! Each row is the time derivative of its error, `Ċ = J v`. Below, `rA` and `rB` run from each centre to its anchor, `d`
//! runs from the first anchor to the second, and `v` and `ω` are velocities and spins, so that
//! `ḋ = vB + ωB × rB - vA - ωA × rA`.

use super::constraint::{Anchors, JointConstraint};
use crate::math::Unit;
use crate::{Angle, JointKind};

/// Builds the rows of a joint whose anchors are `at`.
#[inline]
pub(super) fn build(kind: JointKind, at: &mut Anchors, joint: &mut JointConstraint) {
    match kind {
        JointKind::Revolute => revolute(at, joint),
        JointKind::Prismatic => prismatic(at, joint),
        JointKind::Distance => distance(at, joint),
        JointKind::Weld => weld(at, joint),
        JointKind::Wheel => wheel(at, joint),
        JointKind::Target => target(at, joint),
        JointKind::Filter => joint.hold([], []),
    }
}

/// `C = d`, with the rows `x · ḋ` and `y · ḋ`. The free angle has the row `ωB - ωA`.
#[inline(always)]
fn revolute(at: &Anchors, joint: &mut JointConstraint) {
    joint.hold(at.along_x_and_y(), [at.gap.x, at.gap.y]);
    if joint.has_free_rows() {
        joint.leave_free(at.turning(), joint.unwrap_angle(at.twist));
    }
}

/// A revolute joint that also holds `C = θB - θA`, unless a spring acts on that.
#[inline(always)]
fn weld(at: &Anchors, joint: &mut JointConstraint) {
    if joint.has_free_rows() {
        return revolute(at, joint);
    }
    let [x, y] = at.along_x_and_y();
    joint.hold([x, y, at.turning()], [at.gap.x, at.gap.y, at.twist.to_radians()]);
}

/// `C = (n · d, θB - θA)`, where `n` is across the axis `u`. The free travel is `u · d`.
#[inline(always)]
fn prismatic(at: &mut Anchors, joint: &mut JointConstraint) {
    let axis = slide(at);
    joint.hold([at.along(axis.perp()), at.turning()], [axis.perp().dot(at.gap), at.twist.to_radians()]);
    joint.leave_free(at.along(axis), axis.dot(at.gap));
}

/// A prismatic joint that holds only `C = n · d`, and whose motor has the row `ωB - ωA`.
#[inline(always)]
fn wheel(at: &mut Anchors, joint: &mut JointConstraint) {
    let axis = slide(at);
    joint.hold([at.along(axis.perp())], [axis.perp().dot(at.gap)]);
    joint.leave_free(at.along(axis), axis.dot(at.gap));
    joint.drive(at.turning());
}

/// The rows of a weld, which `target.rs` solves within bounds. The target turns with the first body, so as for a slider that
/// body is pushed where the second anchor is.
#[inline(always)]
fn target(at: &mut Anchors, joint: &mut JointConstraint) {
    at.levers[0] = at.levers[0].plus(at.gap);
    joint.hold(at.along_x_and_y(), [at.gap.x, at.gap.y]);
    joint.leave_uncoupled(at.turning(), (at.twist - Angle::from_radians(joint.free.rest)).to_radians());
}

/// The axis `u` of a slider. It turns with the first body, so `(u · d)˙ = u · ḋ + (ωA × u) · d`, and likewise for `n`. That is
/// the row along `u` with `rA + d` in place of `rA`: the first body is pushed where the second anchor is.
#[inline(always)]
fn slide(at: &mut Anchors) -> Unit {
    at.levers[0] = at.levers[0].plus(at.gap);
    Unit::from_angle(at.axis)
}

/// `C = |d| - rest`, with the row `u · ḋ` for `u = d / |d|`. With limits or a spring that length is free.
#[inline(always)]
fn distance(at: &Anchors, joint: &mut JointConstraint) {
    let direction = Unit::along(at.gap.x.to_bits(), at.gap.y.to_bits()).map_or(Unit::X, |(direction, _)| direction);
    let (row, length) = (at.along(direction), direction.dot(at.gap));
    if joint.has_free_rows() {
        joint.hold([], []);
        joint.leave_free(row, length);
    } else {
        joint.hold([row], [length - joint.free.rest]);
    }
    joint.swing_about(direction, length);
}
