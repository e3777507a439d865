//! The equations of one articulation, and its passes in a substep.
//!
//! With the rows' Jacobian `J`, weights `w` and impulses `λ = λ₀ - w J Δv`, the bodies' change of speed is
//! `M Δv = Jᵀ λ - D (v + Δv)`, where `D` is from `damping`. So
//!
//! ```text
//! (M + D + Jᵀ w J) Δv = Jᵀ λ₀ - D v
//! ```
//!
//! This is an implicit penalty method. Solving for speeds and not for impulses keeps the matrix positive definite even when
//! joints are redundant, and a joint to the level adds no block, so a bridge is as cheap as a rope.
//!
//! Bounded rows make the problem piecewise linear, and `D` depends on the impulses. Both are settled by solving again (an
//! active-set method), which in most passes is not needed.

use bytemuck::{Pod, Zeroable};

use super::cholesky::{BITS, Matrix, ONE, Vector, mul};
use super::contact_rows::Lane;
use super::damping::{self, Update};
use super::joint_rows::{self, SWAY};
use super::row::{MAX_ERROR, MIN_MASS, Row, scaled_mass};
use crate::Fx;
use crate::math::lanes::BodyVelocity;
use crate::math::{UNIT_BITS, round};
use crate::physics::model::formats::SPEED_BITS;
use crate::physics::model::formats::TURN_BITS;
use crate::physics::model::mass::MassData;
use crate::physics::solve::joints::constraint::JointConstraint;
use crate::physics::solve::kernel::{Batch, MAX_PART};
use crate::physics::solve::timing::Timing;

/// Solves in which a row may leave its bound. A slack rope goes taut by one joint in each.
const SEARCHING_SOLVES: u32 = 8;
/// In the remaining solves rows only go to their bounds, so that none is left pushing that can only pull.
const MAX_SOLVES: u32 = 16;
const MAX_CORRECTIONS: u32 = 8;
/// A correction's impulses count this many times in the tension. Links that are damped too little close a gap by swinging
/// through the straight line, which opens it again.
const CORRECTION_TENSION: i64 = 4;
/// The inertia of a body that cannot turn.
const LOCKED_INERTIA: i64 = ONE << 21;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    /// Before the bodies move.
    Solve,
    /// After it.
    Relax,
}

/// A body of an articulation. Masses are over `W`, and inertias are for the solver's scaled spin.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Node {
    pub(super) slot: u32,
    pub(super) body: u32,
    pub(super) mass: i64,
    pub(super) inertia: i64,
    /// Its entry of `D`, which acts on the spin.
    pub(super) damping: i64,
    /// `h² k`, while that is summed over its joints.
    pub(super) stiffness: i64,
    /// The speeds that it goes back to once it has moved with a correction.
    pub(super) true_speeds: [i32; 4],
}

impl Node {
    pub(super) fn new(slot: u32, body: u32) -> Self {
        Self { slot, body, ..Self::zeroed() }
    }

    pub(super) fn set_mass(&mut self, mass_data: &MassData, load: Fx) {
        self.mass = scaled_mass(mass_data.mass, load);
        self.inertia = match mass_data.inverse_inertia {
            0 => LOCKED_INERTIA,
            turn => round::div(self.mass << TURN_BITS, turn.into()).max(MIN_MASS),
        };
    }

    #[inline(always)]
    fn diagonal(&self) -> Vector {
        [self.mass, self.mass, self.inertia + self.damping]
    }
}

pub(super) struct System<'a> {
    pub(super) nodes: &'a mut [Node],
    /// The joints' rows, and from `first_contact_row` on the contacts'.
    pub(super) rows: &'a mut [Row],
    pub(super) first_contact_row: usize,
    pub(super) matrix: Matrix<'a>,
    pub(super) constraints: &'a mut [JointConstraint],
    pub(super) batches: &'a mut [Batch],
    pub(super) speeds: &'a mut [BodyVelocity],
    pub(super) timing: &'a Timing,
}

impl System<'_> {
    /// Applies the substep's impulses, which needs no warm start. With `is_factored` it starts from the factor that `relax` left.
    pub(super) fn solve(&mut self, is_factored: bool) {
        self.run(Stage::Solve, is_factored);
    }

    /// Adds the speeds that close position errors, for the move only (split impulses). If they stayed, the stretch left by a
    /// hard jerk would throw the load back up.
    pub(super) fn correct(&mut self) {
        self.nodes.iter_mut().for_each(|node| node.true_speeds = self.speeds[node.slot as usize].now);
        if self.rows.iter().all(|row| row.correction == 0) {
            return;
        }
        let mut is_factored = true;
        for row in self.rows.iter_mut().filter(|row| row.bound < 0 && row.error.max(0) < -row.correction) {
            // A violated limit or contact that bears no load.
            (row.bound, is_factored) = (0, false);
        }
        for _ in 0..MAX_CORRECTIONS {
            if !is_factored {
                self.factor();
            }
            self.matrix.columns.iter_mut().for_each(|column| column.value = [0; 3]);
            for row in self.rows.iter().filter(|row| row.is_active()) {
                row.add_impulse_to(self.matrix.columns, -row.correction);
            }
            self.matrix.solve();
            for row in self.rows[..self.first_contact_row].iter_mut().filter(|row| row.is_active()) {
                let impulse = -mul(row.weight, row.correction + row.speed_change(self.matrix.columns));
                row.tension = row.impulse + impulse.clamp(-MAX_ERROR, MAX_ERROR) * CORRECTION_TENSION;
            }
            is_factored = !self.update_damping(Update::Unstable);
            if is_factored {
                break;
            }
        }
        // The share that slows the bodies most does stay. Otherwise a load could fall for ever while corrections hold it up.
        let [along, square] = self.energy_terms();
        let share = ((-along).clamp(0, square) / (square >> UNIT_BITS).max(1)).min(1 << UNIT_BITS) as i64;
        for (node, column) in self.nodes.iter_mut().zip(self.matrix.columns.iter()) {
            let changes = column.value.map(to_speed);
            let kept = changes.map(|change| round::shift(i64::from(change) * share, UNIT_BITS) as i32);
            self.speeds[node.slot as usize].now = plus(node.true_speeds, changes);
            node.true_speeds = plus(node.true_speeds, kept);
        }
    }

    /// Once the bodies have moved and the correction is taken back, stops the errors' growth at the new pose.
    pub(super) fn relax(&mut self) {
        for row in &mut self.rows[..self.first_contact_row] {
            joint_rows::follow(row, &self.constraints[row.source as usize]);
        }
        self.update_damping(Update::All);
        self.run(Stage::Relax, false);
        for row in &self.rows[..self.first_contact_row] {
            joint_rows::report(row, &mut self.constraints[row.source as usize]);
        }
    }

    fn run(&mut self, stage: Stage, mut is_factored: bool) {
        for row in &mut self.rows[..self.first_contact_row] {
            joint_rows::aim(row, &self.constraints[row.source as usize], self.speeds, self.timing, stage);
        }
        self.for_each_contact(|lane, rows, speeds| lane.aim(rows, speeds, stage));
        let mut is_damped = stage == Stage::Solve;
        for count in 1.. {
            if !is_factored {
                self.factor();
            }
            self.substitute(is_damped);
            // Relaxing leaves `D v` out, so that a swing is damped once and not twice. That makes `D` an inertia, which could
            // drive the load, so the term is put back if the bodies would gain energy.
            if !is_damped && self.gains_energy() {
                is_damped = true;
                for row in self.rows[..self.first_contact_row].iter_mut().filter(|row| usize::from(row.place) == SWAY) {
                    let slots = self.constraints[row.source as usize].slots;
                    row.error = row.speed(slots.map(|slot| self.speeds[slot as usize].now));
                }
                self.substitute(is_damped);
            }
            let mut changed = false;
            for row in self.rows.iter_mut() {
                let change = row.speed_change(self.matrix.columns);
                row.impulse = row.impulse_after(change);
                row.tension = row.impulse;
                changed |= count < MAX_SOLVES && row.update_bound(change, count < SEARCHING_SOLVES);
            }
            if count < MAX_SOLVES {
                self.for_each_contact(|lane, rows, _| changed |= lane.limit_friction(rows));
                changed |= stage == Stage::Solve && self.update_damping(Update::Unstable);
            }
            if !changed {
                break;
            }
            is_factored = false;
        }
        for row in self.rows.iter_mut().filter(|row| row.correction != 0) {
            row.error += row.speed_change(self.matrix.columns);
        }
        for (node, column) in self.nodes.iter().zip(self.matrix.columns.iter()) {
            let speeds = &mut self.speeds[node.slot as usize].now;
            *speeds = plus(*speeds, column.value.map(to_speed));
        }
        self.for_each_contact(|mut lane, rows, _| lane.write(rows));
    }

    fn factor(&mut self) {
        self.matrix.reset(self.nodes.iter().map(Node::diagonal));
        for row in self.rows.iter().filter(|row| row.is_active()) {
            self.matrix.add_outer_product(row.nodes, &row.jacobian(), row.weight);
        }
        self.matrix.factor(|node| self.nodes[node].diagonal());
    }

    /// Leaves `Δv` in the columns.
    fn substitute(&mut self, is_damped: bool) {
        for (node, column) in self.nodes.iter().zip(self.matrix.columns.iter_mut()) {
            let spin = if is_damped { self.speeds[node.slot as usize].now[2] } else { 0 };
            column.value = [0, 0, -round::mul_shift(node.damping, spin.into(), SPEED_BITS)];
        }
        for row in self.rows.iter() {
            row.add_impulse_to(self.matrix.columns, row.impulse_after(0) - row.applied);
        }
        self.matrix.solve();
    }

    /// `vᵀ M Δv` and `Δvᵀ M Δv`, for the `Δv` in the columns. Each term is below 2^102.
    fn energy_terms(&self) -> [i128; 2] {
        let mut sums = [0; 2];
        for (node, column) in self.nodes.iter().zip(self.matrix.columns.iter()) {
            let masses = [node.mass, node.mass, node.inertia.min(ONE)];
            for ((mass, change), speed) in masses.into_iter().zip(column.value).zip(self.speeds[node.slot as usize].now)
            {
                let change = i64::from(to_speed(change));
                sums[0] += i128::from(mass) * i128::from(change * i64::from(speed));
                sums[1] += i128::from(mass) * i128::from(change * change);
            }
        }
        sums
    }

    fn gains_energy(&self) -> bool {
        let [along, square] = self.energy_terms();
        2 * along + square > 0
    }

    fn update_damping(&mut self, which: Update) -> bool {
        damping::update(self.nodes, &mut self.rows[..self.first_contact_row], self.constraints, self.timing, which)
    }

    #[inline(always)]
    fn for_each_contact(&mut self, mut visit: impl FnMut(Lane<'_>, &mut [Row], &[BodyVelocity])) {
        for rows in self.rows[self.first_contact_row..].chunk_by_mut(|a, b| a.source == b.source) {
            visit(Lane::new(self.batches, rows[0].source), rows, self.speeds);
        }
    }
}

/// A part of the solution, with `SPEED_BITS`.
#[inline(always)]
fn to_speed(value: i64) -> i32 {
    let most = (2 * i64::from(MAX_PART)) << (BITS - SPEED_BITS);
    round::shift(value.clamp(-most, most), BITS - SPEED_BITS) as i32
}

#[inline(always)]
fn plus(speeds: [i32; 4], changes: [i32; 3]) -> [i32; 4] {
    let [x, y, spin] = core::array::from_fn(|i| (speeds[i] + changes[i]).clamp(-MAX_PART, MAX_PART));
    [x, y, spin, 0]
}
