//! The passes over batches of joints: `iterative`, in lanes.
//!
//! The three rows' speeds are measured once. The motors, the spring, the limits and the block are then solved against
//! those, each allowing for the impulses before it, and the bodies get the sum.

use bytemuck::Zeroable;

use super::functions::{negate, resolve, rotate, times};
use super::{ARM_BITS, Group, JointBatch, at, role};
use crate::math::lanes::{BATCH, BodyVelocity, Column, Lanes, Vector, Work, clamp, dispatch, dot, narrow_limited};
use crate::math::{UNIT_BITS, both};
use crate::physics::model::formats::{MAX_IMPULSE, SPEED_BITS, TURN_BITS};
use crate::physics::solve::joints::JointPass;
use crate::physics::solve::kernel::MAX_PART;
use crate::physics::solve::row::RATIO_BITS;

/// Bounds each impulse along a free row: what a head-on hit at top speed needs. An impulse, the changes of two others and
/// the result of `narrow_limited` then add up within 32 bits.
pub(super) const MAX_FREE_IMPULSE: i32 = 800 << SPEED_BITS;
/// Bounds a free row's speed, to leave room for a bias or for the result of `narrow_limited`.
const MAX_FREE_SPEED: i32 = 2 * MAX_PART;

/// Runs a pass over batches in order.
pub(in super::super) fn run(
    vector: Option<Vector>,
    pass: JointPass,
    mut batches: &mut [JointBatch],
    bodies: &mut [BodyVelocity],
) {
    while let Some(first) = batches.first() {
        let vector = vector.filter(|_| first.serial == 0);
        let len = batches.iter().take_while(|batch| batch.serial == first.serial).count();
        let (run, rest) = batches.split_at_mut(len);
        dispatch(vector, BatchPass { pass, batches: run, bodies });
        batches = rest;
    }
}

struct BatchPass<'a> {
    pass: JointPass,
    batches: &'a mut [JointBatch],
    bodies: &'a mut [BodyVelocity],
}

impl Work for BatchPass<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { pass, batches, bodies } = self;
        match pass {
            JointPass::WarmStart => for_each_group!(batches, |group| group.warm_start(bodies)),
            JointPass::Solve(push) => for_each_group!(batches, |group| group.solve(bodies, Some(push.scale))),
            JointPass::Relax => {
                for batch in batches {
                    let mut borne = [Column::zeroed(); 3];
                    for_each_group!(core::slice::from_mut(batch), |group| {
                        group.solve(bodies, None);
                        for (part, column) in group.in_world(group.impulses()).into_iter().zip(&mut borne) {
                            part.store(column, group.lane);
                        }
                    });
                    for (totals, column) in batch.totals.iter_mut().zip(&borne) {
                        totals.iter_mut().zip(column.0).for_each(|(total, part)| *total += i64::from(part));
                    }
                }
            }
        }
    }
}

impl<L: Lanes> Group<'_, L> {
    #[inline(always)]
    fn ends(&self, bodies: &[BodyVelocity]) -> [[L; 3]; 2] {
        both!(|side| L::gather(bodies, &self.columns[at::SLOTS + side], self.lane, false))
    }

    #[inline(always)]
    fn axis(&self) -> [L; 2] {
        both!(|i| self.get(at::DIRECTION + i))
    }

    /// Each row's whole impulse.
    #[inline(always)]
    fn impulses(&self) -> [L; 3] {
        let free = self.get(at::SPRING_IMPULSE).add(self.get(at::MOTOR_IMPULSE)).add(self.get(at::LIMIT_IMPULSE));
        [self.get(at::IMPULSES), self.get(at::IMPULSES + 1), self.get(at::IMPULSES + 2).add(free)]
    }

    /// Impulses along the rows as a vector, and that along the angle's row.
    #[inline(always)]
    fn in_world(&self, [across, second, third]: [L; 3]) -> [L; 3] {
        if !self.any(role::HAS_AXIS) {
            return [second, across, third];
        }
        let [along, angle] = self.in_order(second, third);
        let [x, y] = rotate(self.axis(), [along, across.opaque()]);
        [x, y, angle]
    }

    #[inline(always)]
    fn warm_start(&mut self, bodies: &mut [BodyVelocity]) {
        self.apply(self.ends(bodies), self.impulses(), bodies);
    }

    #[inline(always)]
    fn apply(&self, ends: [[L; 3]; 2], impulses: [L; 3], bodies: &mut [BodyVelocity]) {
        let mut spins =
            both!(|side| dot(self.get(at::TURNS + side), impulses[0], self.get(at::TURNS + 2 + side), impulses[1]));
        if self.has_third() {
            spins = both!(|side| L::add_wide(spins[side], self.get(at::TURNS + 4 + side).mul(impulses[2])));
        }
        let world = self.in_world(impulses);
        let [x, y] = both!(|axis| world[axis].opaque());
        both!(|side| {
            let share = self.get(at::LINEAR + side);
            let changes =
                [times(x, share, UNIT_BITS), times(y, share, UNIT_BITS), narrow_limited(spins[side], TURN_BITS)];
            let mut end = ends[side];
            for (speed, change) in end.iter_mut().zip(changes) {
                *speed = clamp(if side == 0 { speed.sub(change) } else { speed.add(change) }, MAX_PART);
            }
            L::scatter(end, bodies, &self.columns[at::SLOTS + side], self.lane);
        });
    }

    /// What the spins add to a row's speed. With a relative speed of `2√2 MAX_PART` and a bias, it fits.
    #[inline(always)]
    fn turning_speed(&self, row: usize, ends: &[[L; 3]; 2]) -> L {
        let [a, b] = both!(|side| self.get(at::ARMS + 2 * row + side).mul(ends[side][2]));
        narrow_limited(L::sub_wide(b, a), ARM_BITS)
    }

    /// With `push`, which is `Softness::scale`, errors are closed softly. Without, only their growth is stopped.
    #[inline(always)]
    fn solve(&mut self, bodies: &mut [BodyVelocity], push: Option<i32>) {
        let (zero, ends, before) = (L::splat(0), self.ends(bodies), self.impulses());
        let relative = both!(|axis| ends[1][axis].sub(ends[0][axis]));
        let [along, across] = if self.any(role::HAS_AXIS) { resolve(self.axis(), relative) } else { relative };
        let [second, third] = self.in_order(along, zero);
        if self.any(role::HOLDS[0]) {
            let speeds = both!(|row| [across, second][row].add(self.turning_speed(row, &ends)));
            let errors =
                both!(|row| if push.is_some() { speeds[row].add(self.get(at::BIASES + row)) } else { speeds[row] });
            let mut drops = both!(|row| self.block_times(row, errors));
            if self.has_third() {
                // A held third row is part of the block, and so makes up for what the other two close.
                let seen = both!(|row| self.pick(role::HOLDS[2], errors[row], speeds[row]));
                let reactions = both!(|row| self.get(at::REACTIONS + row));
                let lost = narrow_limited(dot(reactions[0], seen[0], reactions[1], seen[1]), RATIO_BITS);
                let speed = clamp(third.add(self.turning_speed(2, &ends)), MAX_FREE_SPEED);
                let mut speed = clamp(speed.sub(lost), MAX_FREE_SPEED);
                if self.any(role::AXLE) {
                    let change = self.solve_axle(speeds);
                    drops[0] = L::add_wide(drops[0], self.get(at::SECOND_REACTION).mul(change));
                    let gain = narrow_limited(self.get(at::AXLE_COUPLING).mul(change), TURN_BITS);
                    speed = clamp(speed.add(gain), MAX_FREE_SPEED);
                }
                let change = self.solve_third(speed, push);
                drops = both!(|row| L::add_wide(drops[row], reactions[row].mul(change)));
            }
            self.solve_block(drops, push);
        } else {
            self.solve_third(clamp(third.add(self.turning_speed(2, &ends)), MAX_FREE_SPEED), push);
        }
        let after = self.impulses();
        self.apply(ends, [after[0].sub(before[0]), after[1].sub(before[1]), after[2].sub(before[2])], bodies);
    }

    /// Takes `drops`, which have `RATIO_BITS` more, off the held rows' impulses, and softens what is left.
    #[inline(always)]
    fn solve_block(&mut self, drops: [L::Wide; 2], push: Option<i32>) {
        let mut new =
            both!(|row| clamp(self.get(at::IMPULSES + row).sub(narrow_limited(drops[row], RATIO_BITS)), MAX_IMPULSE));
        if let Some(scale) = push {
            // See `FreeAxis::balancing`.
            let mut firm = [L::splat(0); 2];
            if self.any(role::FREE) {
                let load = dot(self.get(at::ECHOES), new[0], self.get(at::ECHOES + 1), new[1]);
                let load: L = narrow_limited(load, RATIO_BITS);
                firm = both!(|row| clamp(
                    narrow_limited(self.get(at::REACTIONS + row).mul(load), RATIO_BITS),
                    MAX_IMPULSE
                ));
            }
            let soft = both!(|row| firm[row].add(times(new[row].sub(firm[row]), L::splat(scale), UNIT_BITS)));
            new = [soft[0], self.pick(role::AXLE, new[1], soft[1])];
        }
        both!(|row| self.set(at::IMPULSES + row, new[row]));
    }

    /// Solves a wheel's motor as if the first row held. Returns the change of its impulse.
    #[inline(always)]
    fn solve_axle(&mut self, speeds: [L; 2]) -> L {
        let lost = narrow_limited(self.get(at::SECOND_REACTION).mul(speeds[0]), RATIO_BITS);
        let excess = clamp(speeds[1], MAX_FREE_SPEED).sub(lost).sub(self.get(at::MOTOR_SPEED));
        let old = self.get(at::IMPULSES + 1);
        let new = self.within_motor(old.sub(narrow_limited(self.get(at::SECOND_MASS).mul(excess), RATIO_BITS)));
        self.replace(at::IMPULSES + 1, self.pick(role::AXLE, new, old))
    }

    /// Solves all that acts on the third row, which has `speed` once the block is solved. Returns the impulse that the
    /// block must react to.
    #[inline(always)]
    fn solve_third(&mut self, speed: L, push: Option<i32>) -> L {
        let (zero, mut change) = (L::splat(0), L::splat(0));
        if self.any(role::HOLDS[2]) {
            let error = if push.is_some() { speed.add(self.get(at::BIASES + 2)) } else { speed };
            let old = self.get(at::IMPULSES + 2);
            let rigid = self.only(role::HOLDS[2], clamp(old.sub(self.impulse_for(error)), MAX_IMPULSE));
            self.set(at::IMPULSES + 2, soften(rigid, push));
            change = rigid.sub(old);
        }
        // Solving a spring again after the move would only damp it.
        if self.any(role::SPRING) && push.is_some() {
            let scale = self.get(at::SPRING_SCALE);
            let drop = self.impulse_for(times(speed, scale, UNIT_BITS).add(self.get(at::BIASES + 2)));
            let new = clamp(times(self.get(at::SPRING_IMPULSE), scale, UNIT_BITS).sub(drop), MAX_FREE_IMPULSE);
            change = change.add(self.replace(at::SPRING_IMPULSE, self.only(role::SPRING, new)));
        }
        if self.any(role::MOTOR) {
            let new = self.get(at::MOTOR_IMPULSE).sub(change).sub(self.impulse_for(speed.sub(self.motor_target())));
            change = change.add(self.replace(at::MOTOR_IMPULSE, self.only(role::MOTOR, self.within_motor(new))));
        }
        if self.has_limits() {
            // At most one limit pushes, so they share an impulse. Both are speculative.
            let start = self.get(at::LIMIT_IMPULSE).sub(change);
            let [lower, upper] = both!(|end| {
                let allowed = self.get(at::ALLOWED + end);
                let bias = if push.is_some() { allowed } else { allowed.max(zero) };
                let rigid = match end {
                    0 => start.sub(self.impulse_for(speed.add(bias))),
                    _ => self.impulse_for(speed.sub(bias)).sub(start),
                };
                let rigid = self.only(role::LIMITS[end], rigid.max(zero).min(L::splat(MAX_FREE_IMPULSE)));
                allowed.if_above(zero, rigid, soften(rigid, push))
            });
            change = change.add(self.replace(at::LIMIT_IMPULSE, lower.sub(upper)));
        }
        change
    }

    /// See `JointConstraint::motor_target`.
    #[inline(always)]
    fn motor_target(&self) -> L {
        let speed = self.get(at::MOTOR_SPEED);
        if !self.has_limits() {
            return speed;
        }
        let up = speed.min(self.get(at::ALLOWED + 1).max(negate(speed)));
        speed.if_above(L::splat(0), up, speed.max(negate(self.get(at::ALLOWED).max(speed))))
    }

    #[inline(always)]
    fn within_motor(&self, impulse: L) -> L {
        let most = self.get(at::MAX_MOTOR_IMPULSE);
        impulse.max(negate(most)).min(most)
    }

    /// The impulse along the third row that cancels `speed`.
    #[inline(always)]
    fn impulse_for(&self, speed: L) -> L {
        narrow_limited(self.get(at::MASS).mul(speed), RATIO_BITS)
    }

    /// Returns the change.
    #[inline(always)]
    fn replace(&mut self, place: usize, impulse: L) -> L {
        let change = impulse.sub(self.get(place));
        self.set(place, impulse);
        change
    }
}

#[inline(always)]
fn soften<L: Lanes>(rigid: L, push: Option<i32>) -> L {
    match push {
        Some(scale) => times(rigid, L::splat(scale), UNIT_BITS),
        None => rigid,
    }
}
