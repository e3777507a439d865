//! How a joint sits between its two bodies as the step begins. Every way of solving it starts from this.

use crate::math::{UNIT_BITS, both, round};
use crate::physics::model::state::State;
use crate::physics::solve::row::MassShares;
use crate::{Fx, Vec2};

pub(super) struct Mounting {
    pub(super) slots: [u32; 2],
    /// From the first centre to the second.
    pub(super) span: Vec2,
    /// From each centre to its anchor, in the body's frame. Zero for a body in slot 0, whose anchor serves as its centre.
    pub(super) levers: [Vec2; 2],
    pub(super) spin_exponents: [i32; 2],
    pub(super) shares: MassShares,
    pub(super) has_locked_axis: bool,
    /// Zero if the joint can move neither body.
    pub(super) reduced_mass: Fx,
}

impl Mounting {
    #[inline(always)]
    pub(super) fn of(state: &State<'_>, joint: u32, slots: [u32; 2]) -> Self {
        let record = &state.joints[joint];
        let bodies = both!(|side| &state.bodies[record.bodies[side]]);
        let mut shares = MassShares::of(bodies[0], bodies[1]);
        let [(first, first_lever), (second, second_lever)] = both!(|side| {
            let (motion, mass_data) = (&state.motions[record.bodies[side]], &bodies[side].mass_data);
            if slots[side] == 0 {
                // A sleeper is at the end of a joint only if nothing at the other end moves.
                (shares.linear[side], shares.angular[side]) = (0, 0);
                (motion.locate(record.frame.anchors[side], mass_data), Vec2::ZERO)
            } else {
                (motion.center, record.frame.anchors[side].minus(mass_data.center))
            }
        });
        let lighter = usize::from(shares.linear[1] > shares.linear[0]);
        let mass = bodies[lighter].mass_data.mass;
        Self {
            slots,
            span: second.minus(first),
            levers: [first_lever, second_lever],
            spin_exponents: both!(|side| bodies[side].mass_data.spin_exponent),
            reduced_mass: Fx::raw(round::mul_shift(mass.to_bits(), shares.linear[lighter], UNIT_BITS)),
            shares,
            has_locked_axis: bodies[0].locked_axes() | bodies[1].locked_axes() != 0,
        }
    }
}
