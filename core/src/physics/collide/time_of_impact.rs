//! The last guard against passing through things.
//!
//! Contacts are found along each body's expected course, which stops nearly everything. A body that is struck or dragged
//! during the step leaves that course, so one that has moved far is checked along the path it really took. So
//! is one that has sunk deep into the level, since enough weight can press it through a soft contact at any speed.

use bytemuck::Zeroable;

use super::active::ActiveSet;
use super::broad_phase::BroadPhase;
use super::narrow_phase::pair;
use super::neighbours::kind;
use super::proxy::{IMMOVABLE, PRESSED, Proxy};
use super::surfaces::faces_up;
use crate::geometry::SLOP;
use crate::geometry::{Hull, Pair, approach};
use crate::physics::model::body_record::FAST;
use crate::physics::model::contact::{Contact, PASSING, SPECULATIVE_DISTANCE, SUNK, pair_key};
use crate::physics::model::shape::{ONE_WAY, SENSOR};
use crate::physics::model::state::State;
use crate::storage::Buf;
use crate::{Capacity, Error, Fx, Memory, Vec2};

/// In `TimeOfImpact::allowed`: all of the travel.
const WHOLE: u32 = u32::MAX;

pub(crate) struct TimeOfImpact<'s> {
    /// By slot: the fraction of its travel that a body may keep, with 32 fraction bits.
    allowed: Buf<'s, u32>,
}

impl<'s> TimeOfImpact<'s> {
    pub(crate) fn new(memory: &mut Memory<'s>, capacity: Capacity) -> Result<Self, Error> {
        Ok(Self { allowed: memory.take_growing(capacity.slots())? })
    }

    pub(crate) fn grow_slots(&mut self, slots: usize) {
        self.allowed.grow(slots);
    }

    /// Takes back the moves that crossed something. The bodies have moved, but their proxies are still at the start.
    pub(crate) fn stop_tunnelling(
        &mut self,
        state: &mut State<'_>,
        broad_phase: &mut BroadPhase<'_>,
        active: &mut ActiveSet<'_>,
        any_sunk: bool,
    ) {
        if any_sunk {
            mark_pressed(&state.contacts, &mut broad_phase.proxies, PRESSED);
        }
        self.cut_paths_short(state, broad_phase, active);
        if any_sunk {
            mark_pressed(&state.contacts, &mut broad_phase.proxies, 0);
        }
    }

    fn cut_paths_short(&mut self, state: &mut State<'_>, broad_phase: &mut BroadPhase<'_>, active: &mut ActiveSet<'_>) {
        let is_at_risk = |proxy: &Proxy, travel: Vec2| {
            (((travel.x.to_bits().abs() + travel.y.to_bits().abs()) * 2 > proxy.min_extent.to_bits())
                | proxy.has(PRESSED))
                && !proxy.has(IMMOVABLE | SENSOR)
                && proxy.mask != 0
        };
        let (mut cursor, mut any) = (0, false);
        while let Some(shape) = broad_phase.active_shapes.next(&mut cursor) {
            let proxy = &broad_phase.proxies[shape as usize];
            let sweep = active.sweep(proxy.slot);
            if is_at_risk(proxy, sweep.travel) {
                broad_phase.bound_path(state, shape, sweep);
                any = true;
            }
        }
        if !any {
            return;
        }

        self.allowed[..active.slot_count()].fill(WHOLE);
        let proxies: &[Proxy] = &broad_phase.proxies;
        for shape in broad_phase.active_shapes.iter() {
            let own = &proxies[shape as usize];
            let travel = active.sweep(own.slot).travel;
            if !is_at_risk(own, travel) {
                continue;
            }
            // A crowded shape is guarded against the level alone, since it has too many others around it.
            let is_fast = state.bodies[own.body].has(FAST) && !broad_phase.neighbours.crowded.contains(shape);
            let guards = if is_fast { kind::SOLID } else { kind::LEVEL };
            for &obstacle in broad_phase.neighbours.of(shape, own, guards) {
                let other = &proxies[obstacle as usize];
                if guards >> other.class & 1 == 1
                    && !other.has(SENSOR)
                    && !own.has(ONE_WAY)
                    && own.may_meet(other)
                    && !state.joint_disables_collision(own.body, other.body)
                {
                    let relative = travel.minus(active.sweep(other.slot).travel);
                    let allowed = allowed_fraction(state, (obstacle, shape), other, own, [relative, travel]);
                    let mark = &mut self.allowed[own.slot as usize];
                    *mark = allowed.map_or(WHOLE, |fraction| fraction.to_bits().min(WHOLE.into()) as u32).min(*mark);
                }
            }
        }

        // The body keeps its velocity, and the next step's contact deals with that.
        for slot in active.slots() {
            let fraction = self.allowed[slot as usize];
            if fraction != WHOLE {
                let (body, sweep) = (active.body_in(slot), active.sweep_mut(slot));
                let start = state.motions[body].center.minus(sweep.travel);
                sweep.travel *= Fx::raw(fraction.into());
                state.motions[body].center = start.plus(sweep.travel);
                state.motions[body].keep_in_world(&state.bodies[body].mass_data);
            }
        }
    }
}

fn mark_pressed(contacts: &[Contact], proxies: &mut [Proxy], flag: u32) {
    for contact in contacts.iter().filter(|contact| contact.has(SUNK)) {
        let proxy = &mut proxies[contact.a as usize];
        proxy.flags = proxy.flags & !PRESSED | flag;
    }
}

/// The part of its travel after which `own` must stop, if any. `travels` are relative to `other`, and then absolute.
fn allowed_fraction(
    state: &State<'_>,
    shapes: (u32, u32),
    other: &Proxy,
    own: &Proxy,
    travels: [Vec2; 2],
) -> Option<Fx> {
    let (whole, [relative, absolute]) = (pair(state, shapes, other, own), travels);
    let is_pressed_in = || {
        let place = state.contacts.binary_search_by_key(&pair_key(shapes.1, shapes.0), Contact::key);
        place.is_ok_and(|place| state.contacts[place].flags & (SUNK | PASSING) == SUNK)
    };
    let found = if other.has(ONE_WAY) && !(own.has(PRESSED) && is_pressed_in()) {
        // It must stop at the surface, or it would count as passing through.
        approach(&whole, relative, Fx::ZERO, SLOP).filter(|found| {
            let sunk = -found.manifold.normal.dot(relative) * (Fx::ONE - found.fraction);
            found.fraction > Fx::ZERO && sunk > SPECULATIVE_DISTANCE && faces_up(other.rotation, found.manifold.normal)
        })?
    } else {
        // Overlap is pushed out on the side where the shape's heart is, so it is enough to keep that outside. A point
        // cannot catch on a seam that the whole shape slides over.
        let interior_point = Hull { count: 1, ..Hull::zeroed() };
        let point = Pair {
            b: &interior_point,
            offset: whole.offset.plus(own.rotation.rotate(whole.b.interior_point())),
            ..whole
        };
        let found = approach(&point, relative, own.min_extent / 10, own.min_extent / 5 + Fx::EPSILON)?;
        let (gap, closing) = (found.manifold.deepest().separation, -found.manifold.normal.dot(relative));
        (gap >= Fx::ZERO && closing * (Fx::ONE - found.fraction) * 2 > gap).then_some(found)?
    };
    (found.manifold.normal.dot(absolute) < Fx::ZERO).then_some(found.fraction)
}
