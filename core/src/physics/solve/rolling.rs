//! Rolling resistance: for each contact that has it, one more row, which opposes the bodies' relative spin.
//!
//! The row's speed is `r (ω_b - ω_a)`, for the radius `r` of the round shape, so its impulse is bounded like friction's: by
//! the coefficient times the normal impulse. Few contacts have one, so they are solved one at a time, beside the joints.
//! A row starts each step from nothing. It is solved just after its contact's warm start, and so finds the torque at once.

use bytemuck::{Pod, Zeroable};

use super::Solver;
use super::bodies::FROM_FX;
use super::kernel::MAX_PART;
use super::row::MassShares;
use crate::math::lanes::{BATCH, BodyVelocity};
use crate::math::{UNIT_BITS, both, round};
use crate::physics::model::formats::TURN_BITS;
use crate::physics::model::shape_record::RESISTS_ROLLING;
use crate::physics::model::state::State;
use crate::storage::NONE;
use crate::{BodyKind, Fx};

/// The cosine of about 2.5°. A normal that is this near a face's is on that face.
const FLAT: i64 = (1 << UNIT_BITS) * 999 / 1_000;

/// One contact's row. Its impulse is in the unit of the contact's own.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct RollingRow {
    /// The contact's lane, counted over all batches.
    place: u64,
    slots: [u32; 2],
    /// The radius over each body's `2^spin_exponent`, and the scaled spin that a unit impulse gives it.
    arms: [Fx; 2],
    turns: [Fx; 2],
    /// The speed that a unit impulse gives.
    response: Fx,
    coefficient: Fx,
    impulse: Fx,
}

fn widen(speed: i32) -> Fx {
    Fx::raw(i64::from(speed) << FROM_FX)
}

impl RollingRow {
    fn apply(&self, bodies: &mut [BodyVelocity], impulse: Fx) {
        for (side, impulse) in [-impulse, impulse].into_iter().enumerate() {
            let spin = &mut bodies[self.slots[side] as usize].now[2];
            let changed =
                i64::from(*spin) + round::shift_wide((self.turns[side] * impulse).to_bits().into(), FROM_FX) as i64;
            *spin = changed.clamp((-MAX_PART).into(), MAX_PART.into()) as i32;
        }
    }
}

impl Solver<'_> {
    /// To be called once the contacts have their lanes.
    #[inline(never)]
    pub(super) fn prepare_rolling(&mut self, state: &State<'_>) {
        for (contact, link) in state.contacts.iter().zip(self.links.iter()) {
            let shapes = both!(|side| &state.shapes[[contact.a, contact.b][side]]);
            if link.place == NONE || !shapes.iter().any(|shape| shape.has(RESISTS_ROLLING)) {
                continue;
            }
            let bodies = shapes.map(|shape| &state.bodies[shape.links.body]);
            // What rolls is a dynamic shape that touches on an arc. A floor's corners, or a round hill, play no part.
            let rolls = |&side: &usize| {
                let (hull, rotation) = (&shapes[side].hull, state.motions[shapes[side].links.body].rotation);
                let outward = rotation.inverse().turn(if side == 0 { contact.normal } else { -contact.normal });
                let is_on_face = hull.normals[..hull.len()].iter().any(|face| face.cosine(outward) > FLAT);
                bodies[side].kind() == BodyKind::Dynamic && hull.radius != Fx::ZERO && !is_on_face
            };
            let Some(radius) = (0..2).filter(rolls).map(|side| shapes[side].hull.radius).min() else { continue };
            let shares = MassShares::of(bodies[0], bodies[1]);
            let arms = bodies.map(|body| Fx::raw(round::scale(radius.to_bits(), -body.mass_data.spin_exponent)));
            let turns = both!(|side| Fx::raw(shares.angular[side] << (Fx::FRACTION_BITS - TURN_BITS)) * arms[side]);
            let row = RollingRow {
                place: link.place.into(),
                slots: link.slots,
                arms,
                turns,
                response: arms[0] * turns[0] + arms[1] * turns[1],
                coefficient: shapes[0].material.rolling_resistance().max(shapes[1].material.rolling_resistance()),
                impulse: Fx::ZERO,
            };
            if row.response != Fx::ZERO {
                self.rolling_rows.grow(self.rolling_count + 1);
                self.rolling_rows[self.rolling_count] = row;
                self.rolling_count += 1;
            }
        }
    }

    #[inline]
    pub(super) fn warm_start_rolling(&mut self) {
        self.rolling_rows[..self.rolling_count].iter().for_each(|row| row.apply(&mut self.speeds, row.impulse));
    }

    #[inline]
    pub(super) fn solve_rolling(&mut self) {
        for row in &mut self.rolling_rows[..self.rolling_count] {
            let (batch, lane) = (&self.batches[row.place as usize / BATCH], row.place as usize % BATCH);
            let bound = row.coefficient * (widen(batch.impulses[0].0[lane]) + widen(batch.impulses[1].0[lane]));
            let [a, b] = both!(|side| row.arms[side] * widen(self.speeds[row.slots[side] as usize].now[2]));
            let impulse = (row.impulse - (b - a) / row.response).clamp(-bound, bound);
            let change = impulse - core::mem::replace(&mut row.impulse, impulse);
            row.apply(&mut self.speeds, change);
        }
    }
}
