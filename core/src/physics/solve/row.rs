//! A contact's constraint coefficients: its Jacobian, effective masses and mixed materials.
//!
//! They follow from the contact, its bodies' masses and its shapes, so they are a cache, kept for as long as the contact is.

use bytemuck::{Pod, Zeroable};

use super::timing::Timing;
use crate::math::lanes::{BATCH, Column, prefetch};
use crate::math::{UNIT_BITS, both, round};
use crate::physics::model::body_record::BodyRecord;
use crate::physics::model::contact::{Contact, TWO_POINTS};
use crate::physics::model::formats::{SPEED_BITS, TURN_BITS};
use crate::physics::model::shape_record::ShapeRecord;
use crate::physics::model::state::State;
use crate::storage::{Buf, NONE};
use crate::{BodyKind, Error, Fx, Memory};

/// The fraction bits of masses, couplings and materials.
pub(super) const RATIO_BITS: u32 = 24;

/// Where each coefficient is. Of a group of three, the first two are for the points and the last is for friction.
pub(super) mod at {
    /// x and y, with `UNIT_BITS`.
    pub(in super::super) const NORMAL: usize = 0;
    /// Three lever arms, with `UNIT_BITS`.
    pub(in super::super) const ARMS_A: usize = 2;
    pub(in super::super) const ARMS_B: usize = 5;
    /// x and y of the velocity that a unit impulse along the normal gives, with `UNIT_BITS`.
    pub(in super::super) const PUSH_A: usize = 8;
    pub(in super::super) const PUSH_B: usize = 10;
    /// Three spins that a unit impulse gives, with `TURN_BITS`.
    pub(in super::super) const TURNS_A: usize = 12;
    pub(in super::super) const TURNS_B: usize = 15;
    /// Three impulses that cancel a unit of speed.
    pub(in super::super) const MASSES: usize = 18;
    /// For each point, the impulse that cancels a unit impulse at the other.
    pub(in super::super) const COUPLINGS: usize = 21;
    /// The second row of the inverse of the points' 2 x 2 matrix, or zeros where that is ill-conditioned.
    pub(in super::super) const BLOCK: usize = 23;
    /// For each point, the friction impulse that cancels the sliding from a unit impulse there.
    pub(in super::super) const FRICTION_COUPLINGS: usize = 25;
    pub(in super::super) const FRICTION: usize = 27;
    /// See `Softness`.
    pub(in super::super) const SOFT_SCALE: usize = 28;
    pub(in super::super) const SOFT_RATE: usize = 29;
    /// How fast conveyors make the surfaces slide, with `SPEED_BITS`.
    pub(in super::super) const SURFACE: usize = 30;
    pub(in super::super) const RESTITUTION: usize = 31;
}

/// A row is this many blocks of eight numbers.
pub(super) const ROW_PARTS: usize = 4;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Row(pub(super) [Column; ROW_PARTS]);

/// The rows of the state's contacts. A row stays where it is for as long as its contact is kept.
pub(super) struct Rows<'s> {
    /// With room for the last step's contacts and this step's.
    pub(super) store: Buf<'s, Row>,
    /// By contact of the last step: its place in `store`, or `NONE`.
    places: Buf<'s, u32>,
    /// The same for this step's.
    next_places: Buf<'s, u32>,
    free: Buf<'s, u32>,
    free_count: usize,
    used: u32,
    /// Whether `places` are those of the state's contacts.
    known: bool,
}

impl<'s> Rows<'s> {
    pub(super) fn new(memory: &mut Memory<'s>, contacts: usize) -> Result<Self, Error> {
        let (store, free) = (memory.take_growing(2 * contacts)?, memory.take_growing(2 * contacts + 1)?);
        let (places, next_places) = (memory.take_growing(contacts)?, memory.take_growing(contacts)?);
        Ok(Self { store, places, next_places, free, free_count: 0, used: 0, known: false })
    }

    pub(super) fn grow(&mut self, contacts: usize) {
        self.store.resize(2 * contacts);
        self.free.resize(2 * contacts + 1);
        self.places.resize(contacts);
        self.next_places.resize(contacts);
    }

    pub(super) fn forget(&mut self) {
        (self.known, self.free_count, self.used) = (false, 0, 0);
    }

    #[inline(always)]
    pub(super) fn place(&self, was: usize) -> u32 {
        if self.known { self.places[was] } else { NONE }
    }

    /// Gives contact `index` the row of the last step's contact `was`, and says whether that had one.
    #[inline(always)]
    pub(super) fn keep(&mut self, index: usize, was: usize) -> bool {
        let place = self.place(was);
        self.next_places[index] = place;
        // Pairing has work to do while the row comes from memory, and filling the batches has none.
        self.store.get(place as usize).map(prefetch).is_some()
    }

    /// As `keep` for one contact after another, while they have rows and `go_on` agrees. Returns how many.
    #[inline(always)]
    pub(super) fn keep_while(&mut self, index: usize, was: usize, mut go_on: impl FnMut() -> bool) -> usize {
        let (places, mut kept) = (if self.known { &self.places[was..] } else { &[] }, 0);
        for (next, &place) in self.next_places[index..].iter_mut().zip(places) {
            let Some(row) = self.store.get(place as usize).filter(|_| go_on()) else { break };
            prefetch(row);
            *next = place;
            kept += 1;
        }
        kept
    }

    /// Leaves contact `index` without a row.
    #[inline(always)]
    pub(super) fn skip(&mut self, index: usize) {
        self.next_places[index] = NONE;
    }

    /// Room for the row of contact `index`.
    #[inline(always)]
    pub(super) fn add(&mut self, index: usize) -> &mut Row {
        let place = match self.free_count.checked_sub(1) {
            Some(last) => {
                self.free_count = last;
                self.free[last]
            }
            None => {
                self.used += 1;
                self.used - 1
            }
        };
        self.next_places[index] = place;
        &mut self.store[place as usize]
    }

    /// Frees the row of the last step's contact `was`.
    #[inline(always)]
    pub(super) fn release(&mut self, was: usize) {
        self.free[self.free_count] = self.place(was);
        self.free_count += usize::from(self.place(was) != NONE);
    }

    /// Follows the state's contacts from `old` to `new`, where no mass or material differs.
    pub(super) fn follow(&mut self, old: &[Contact], new: &[Contact]) {
        if !self.known {
            return;
        }
        let mut was = 0;
        for (index, contact) in new.iter().enumerate() {
            while old.get(was).is_some_and(|old| old.key() < contact.key()) {
                self.release(was);
                was += 1;
            }
            let is_kept = old.get(was).is_some_and(|old| old.has_same_row(contact));
            self.next_places[index] = if is_kept { self.places[was] } else { NONE };
            was += usize::from(is_kept);
        }
        (was..old.len()).for_each(|was| self.release(was));
        self.adopt();
    }

    /// To be called once this step's contacts have become the state's.
    pub(super) fn adopt(&mut self) {
        core::mem::swap(&mut self.places, &mut self.next_places);
        self.known = true;
    }

    /// By contact, its place in `store`.
    pub(super) fn places(&self) -> &[u32] {
        &self.places
    }
}

/// How two bodies share an impulse.
///
/// Impulses are held times `1/mass_a + 1/mass_b`, which makes them speeds whatever the bodies weigh.
#[derive(Clone, Copy)]
pub(super) struct MassShares {
    /// For each body, its part of that sum, with `UNIT_BITS`.
    pub(super) linear: [i64; 2],
    /// The same, times `MassData::inverse_inertia`, with `TURN_BITS`.
    pub(super) angular: [i64; 2],
}

impl MassShares {
    #[inline(always)]
    pub(super) fn of(a: &BodyRecord, b: &BodyRecord) -> Self {
        let one = 1 << UNIT_BITS;
        let linear = match (a.movable_mass().to_bits(), b.movable_mass().to_bits()) {
            (a, b) if a == 0 || b == 0 => [a.signum() * one, b.signum() * one],
            (a, b) if a == b => [one / 2; 2],
            (a, b) => {
                let down = (round::bit_length(a + b) - 32).max(0);
                let (a, b) = (a >> down, b >> down);
                [round::div(b * one, a + b), round::div(a * one, a + b)]
            }
        };
        let angular =
            both!(|side| round::shift(linear[side] * i64::from([a, b][side].mass_data.inverse_inertia), UNIT_BITS));
        Self { linear, angular }
    }

    /// For x and y, what is left of the shares' sum once those of bodies that are locked along it are left out.
    pub(super) fn mobility(&self, locked_axes: [u16; 2]) -> [i64; 2] {
        both!(|axis| match locked_axes.map(|axes| axes >> axis & 1) {
            [0, 0] => 1 << UNIT_BITS,
            locks => (0..2).filter(|&side| locks[side] == 0).map(|side| self.linear[side]).sum(),
        })
    }
}

/// With locked axes, the linear part of a row's response is held to at least this, so that its mass fits.
const MIN_LINEAR_RESPONSE: i64 = (1 << TURN_BITS) / 100;
/// The largest ratio that fits.
const MAX_RATIO: i64 = 127 << RATIO_BITS;

impl Row {
    #[inline(never)]
    pub(super) fn set(&mut self, state: &State<'_>, timing: &Timing, contact: &Contact) {
        let shapes = both!(|side| &state.shapes[[contact.a, contact.b][side]]);
        let bodies = both!(|side| &state.bodies[shapes[side].links.body]);
        if bodies[0].locked_axes() | bodies[1].locked_axes() == 0 {
            self.fill::<false>(timing, contact, shapes, bodies);
        } else {
            self.fill::<true>(timing, contact, shapes, bodies);
        }
    }

    /// `LOCKS` says whether either body has a locked axis.
    #[inline(always)]
    fn fill<const LOCKS: bool>(
        &mut self,
        timing: &Timing,
        contact: &Contact,
        [shape_a, shape_b]: [&ShapeRecord; 2],
        [body_a, body_b]: [&BodyRecord; 2],
    ) {
        let shares = MassShares::of(body_a, body_b);
        let row: &mut [i32; ROW_PARTS * BATCH] = bytemuck::cast_mut(self);
        row[at::COUPLINGS..at::FRICTION].fill(0);
        let mut put = |place: usize, values: &[i64]| {
            row[place..][..values.len()].iter_mut().zip(values).for_each(|(slot, &value)| {
                debug_assert!(i32::try_from(value).is_ok(), "coefficient {place} is {value}");
                *slot = value as i32;
            });
        };

        let normal = [contact.normal.x, contact.normal.y].map(i64::from);
        let arms: [[i64; 3]; 2] = both!(|side| {
            let [first, second] = [contact.arms_a, contact.arms_b][side];
            [first.into(), second.into(), contact.friction_arms[side].into()]
        });
        let turns = both!(|side| {
            let turn = |row: usize| round::shift(shares.angular[side] * arms[side][row], UNIT_BITS);
            [turn(0), turn(1), turn(2)]
        });
        put(at::NORMAL, &normal);
        for (side, places) in
            [(at::ARMS_A, at::TURNS_A, at::PUSH_A), (at::ARMS_B, at::TURNS_B, at::PUSH_B)].into_iter().enumerate()
        {
            put(places.0, &arms[side]);
            put(places.1, &turns[side]);
            put(places.2, &normal.map(|part| round::shift(part * shares.linear[side], UNIT_BITS)));
        }

        // K = J M⁻¹ Jᵀ: the speed at row i from a unit impulse at row j, with `TURN_BITS`. Impulses are held times
        // `1/mass_a + 1/mass_b`, so its linear part is 1, and each body adds `share * arm_i * arm_j / gyration²`. That
        // makes it 1 to 1,025 on the diagonal. A locked axis takes that body's share out of the linear part.
        let (mut along, mut mixed, mut across) = (1 << TURN_BITS, 0, 1 << TURN_BITS);
        if LOCKS {
            let ([x, y], free) = (normal, shares.mobility([body_a.locked_axes(), body_b.locked_axes()]));
            let linear = |first: [i64; 2], second: [i64; 2]| {
                let part = |axis: usize| round::shift(first[axis] * second[axis], UNIT_BITS) * free[axis];
                round::shift(part(0) + part(1), 2 * UNIT_BITS - TURN_BITS)
            };
            [along, across] = [normal, [-y, x]].map(|direction| linear(direction, direction).max(MIN_LINEAR_RESPONSE));
            mixed = linear(normal, [-y, x]);
        }
        let fitted = |ratio: i64| if LOCKS { ratio.clamp(-MAX_RATIO, MAX_RATIO) } else { ratio };
        let angular = |i: usize, j: usize| round::shift(turns[0][j] * arms[0][i] + turns[1][j] * arms[1][i], UNIT_BITS);
        let response = |i: usize, j: usize| (if i == 2 { across } else { along }) + angular(i, j);
        let mass = |response: i64| ((1 << (TURN_BITS + RATIO_BITS)) + (response >> 1)) / response;
        let first = response(0, 0);
        let mut masses = [mass(first), 0, mass(response(2, 2))];
        if contact.has(TWO_POINTS) {
            let (second, mutual) = (response(1, 1), response(0, 1));
            masses[1] = mass(second);
            put(at::COUPLINGS, &both!(|i| fitted(round::shift(mutual * masses[i], TURN_BITS))));
            let determinant = first * second - mutual * mutual;
            // Points that almost coincide make K singular. They are then solved one after the other.
            if determinant > first * second / 100 {
                const SPARE_BITS: u32 = 12;
                let inverse =
                    |value: i64| round::div(value << (TURN_BITS + RATIO_BITS - SPARE_BITS), determinant >> SPARE_BITS);
                let block = [inverse(-mutual), inverse(first)];
                if block.map(fitted) == block {
                    put(at::BLOCK, &block);
                }
            }
        }
        put(at::MASSES, &masses);
        // The tangent is square to the normal, so only the spins couple them, or a locked axis.
        put(
            at::FRICTION_COUPLINGS,
            &both!(|point| fitted(round::shift((mixed + angular(2, point)) * masses[2], TURN_BITS))),
        );

        let [friction, restitution] = shape_a.mixed_with(shape_b, RATIO_BITS);
        let softness = if body_b.kind() == BodyKind::Dynamic { timing.between_bodies } else { timing.against_level };
        put(at::FRICTION, &[friction]);
        put(at::SOFT_SCALE, &[softness.scale.into(), softness.rate.into()]);
        let surface = shape_a.material.surface_speed + shape_b.material.surface_speed;
        put(at::SURFACE, &[round::shift(surface.to_bits(), Fx::FRACTION_BITS - SPEED_BITS)]);
        put(at::RESTITUTION, &[restitution]);
    }
}
