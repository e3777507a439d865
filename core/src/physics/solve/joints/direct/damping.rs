//! Geometric stiffness, as damping (Tournier et al., "Stable Constrained Dynamics", 2015).
//!
//! A tension `T` pulls a link of length `l` into line like a torsion spring of stiffness `k = T l`, and the ends of a distance
//! joint like a spring of `k = T / l`. Those springs are integrated explicitly, which for an inertia `m`, a damping `D` and a
//! substep `h` is stable only while `h² k < 4 m + 2 D`. A light link under a heavy load is far past that, and would zigzag
//! ever faster. So `D = h² k`, which can only take energy away. A mode of frequency `ω` decays at about `h ω² / 2`: a
//! bridge stops ringing within seconds, while a 5 m pendulum loses under half a percent of its swing each second.

use super::cholesky::{BITS, ONE};
use super::joint_rows::SWAY;
use super::row::{MAX_ERROR, Row, rescale};
use super::system::Node;
use crate::math::both;
use crate::physics::solve::joints::constraint::JointConstraint;
use crate::physics::solve::timing::Timing;
use crate::{Fx, Vec2};

const MAX_DAMPING: i64 = 64 * ONE;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Update {
    /// Sets every entry.
    All,
    /// Raises those that are too small to be stable. Each change costs a factorization.
    Unstable,
}

/// Works out each node's damping and each sway row's weight from the `tension` of the joints' `rows`. Says whether it set any.
pub(super) fn update(
    nodes: &mut [Node],
    rows: &mut [Row],
    joints: &[JointConstraint],
    timing: &Timing,
    which: Update,
) -> bool {
    let mut changed = false;
    let mut set = |damping: &mut i64, stiffness: i64, inertia: i64| {
        let wanted = stiffness.clamp(0, MAX_DAMPING);
        // This is a margin short of the bound for stability.
        if which == Update::All || wanted > 2 * inertia + *damping + *damping / 2 {
            (*damping, changed) = (wanted, true);
        }
    };
    nodes.iter_mut().for_each(|node| node.stiffness = 0);
    for rows in rows.chunk_by_mut(|a, b| a.source == b.source) {
        let joint = &joints[rows[0].source as usize];
        // `h² T` on the second body. It has `BITS` although it is an `Fx`, so it is multiplied and divided only by true ones.
        let [x, y] = both!(|axis| {
            let pulling = rows.iter().filter(|row| usize::from(row.place) != SWAY);
            let sum = pulling.map(|row| i128::from(row.direction[axis]) * i128::from(row.tension)).sum();
            timing.per_substep(Fx::raw(rescale(sum, -(BITS as i32), MAX_ERROR)))
        });
        let pull = Vec2::new(x, y);
        for side in 0..2 {
            let Some(node) = nodes.get_mut(rows[0].nodes[side] as usize) else { continue };
            let outward = i128::from(pull.dot(joint.anchors.levers[side]).to_bits()) * [-1, 1][side];
            // A body has at most 2^20 joints, so the sum fits.
            node.stiffness += rescale(outward, -2 * joint.anchors.spin_exponents[side], 4 * ONE);
        }
        if let Some(sway) = rows.last_mut().filter(|row| usize::from(row.place) == SWAY) {
            let stiffness = (-joint.swing_direction.dot(pull) / joint.swing_length).to_bits();
            let masses = sway.nodes.iter().filter_map(|&node| nodes.get(node as usize)).map(|node| node.mass);
            // In a zigzag each body has two such springs, and both ends of each move.
            let [stiffness, mass] = [stiffness, masses.min().unwrap_or(0) / 4]
                .map(|value| rescale(value.into(), -2 * i32::from(sway.exponent), MAX_DAMPING));
            set(&mut sway.weight, stiffness, mass);
        }
    }
    nodes.iter_mut().for_each(|node| set(&mut node.damping, node.stiffness, node.inertia));
    changed
}
