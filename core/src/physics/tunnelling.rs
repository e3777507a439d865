//! The last guard against passing through things.
//!
//! Contacts are found along each body's expected course, which stops nearly everything. A body that is struck or dragged
//! during the step leaves that course, so one that has moved far is checked along the path it really took. So
//! is one that has sunk deep into the level, since enough weight can press it through a soft contact at any speed.

use bytemuck::Zeroable;

use super::World;
use super::body::FAST;
use super::broad_phase::{HELD, PRESSED, Proxy};
use super::contact::{Contact, MARGIN, PASSING, SUNK, pair_key};
use super::nearby::kind;
use super::pairing::pair;
use super::shape::{ONE_WAY, SENSOR};
use super::state::State;
use super::surfaces::faces_up;
use crate::geometry::{Hull, Pair, SLOP, approach};
use crate::{Fx, Vec2};

/// In `Solver::marks`: the fraction of its travel that a body may keep, or this for all of it.
const WHOLE: u32 = u32::MAX;

impl World<'_> {
    pub(super) fn stop_tunnelling(&mut self, any_sunk: bool) {
        if any_sunk {
            self.mark_pressed(PRESSED);
        }
        self.cut_paths_short();
        if any_sunk {
            self.mark_pressed(0);
        }
    }

    fn mark_pressed(&mut self, flag: u32) {
        for contact in self.state.contacts.iter().filter(|contact| contact.has(SUNK)) {
            let proxy = &mut self.broad_phase.proxies[contact.a as usize];
            proxy.flags = proxy.flags & !PRESSED | flag;
        }
    }

    fn cut_paths_short(&mut self) {
        let Self { state, broad_phase, solver, .. } = self;
        let is_at_risk = |proxy: &Proxy, travel: Vec2| {
            (((travel.x.to_bits().abs() + travel.y.to_bits().abs()) * 2 > proxy.inner.to_bits()) | proxy.has(PRESSED))
                && !proxy.has(HELD | SENSOR)
                && proxy.mask != 0
        };
        let (mut cursor, mut any) = (0, false);
        while let Some(shape) = broad_phase.active_shapes.next(&mut cursor) {
            let proxy = &broad_phase.proxies[shape as usize];
            let course = solver.course(proxy.slot);
            if is_at_risk(proxy, course.travel) {
                broad_phase.cover_path(state, shape, course);
                any = true;
            }
        }
        if !any {
            return;
        }

        let slots = solver.slots().end as usize;
        solver.marks[..slots].fill(WHOLE);
        let proxies: &[Proxy] = &broad_phase.proxies;
        for shape in broad_phase.active_shapes.iter() {
            let own = &proxies[shape as usize];
            let travel = solver.course(own.slot).travel;
            if !is_at_risk(own, travel) {
                continue;
            }
            // A crowded shape is guarded against the level alone, since it has too many others around it.
            let is_fast = state.bodies[own.body].has(FAST) && !broad_phase.nearby.crowded.contains(shape);
            let guards = if is_fast { kind::SOLID } else { kind::LEVEL };
            for &obstacle in broad_phase.nearby.of(shape, own, guards) {
                let other = &proxies[obstacle as usize];
                if guards >> other.class & 1 == 1
                    && !other.has(SENSOR)
                    && !own.has(ONE_WAY)
                    && own.may_meet(other)
                    && !state.keeps_apart(own.body, other.body)
                {
                    let relative = travel.minus(solver.course(other.slot).travel);
                    let allowed = allowed_fraction(state, (obstacle, shape), other, own, [relative, travel]);
                    let mark = &mut solver.marks[own.slot as usize];
                    *mark = allowed.map_or(WHOLE, |fraction| fraction.to_bits().min(WHOLE.into()) as u32).min(*mark);
                }
            }
        }

        // The body keeps its velocity, and the next step's contact deals with that.
        for slot in solver.slots() {
            let fraction = solver.marks[slot as usize];
            if fraction != WHOLE {
                let (body, course) = (solver.body_in(slot), solver.course_mut(slot));
                let start = state.motions[body].center.minus(course.travel);
                course.travel *= Fx::raw(fraction.into());
                state.motions[body].center = start.plus(course.travel);
                state.motions[body].keep_in_world(&state.bodies[body].bulk);
            }
        }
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
            found.fraction > Fx::ZERO && sunk > MARGIN && faces_up(other.rotation, found.manifold.normal)
        })?
    } else {
        // Overlap is pushed out on the side where the shape's heart is, so it is enough to keep that outside. A point
        // cannot catch on a seam that the whole shape slides over.
        let heart = Hull { count: 1, ..Hull::zeroed() };
        let point = Pair { b: &heart, offset: whole.offset.plus(own.rotation.rotate(whole.b.heart())), ..whole };
        let found = approach(&point, relative, own.inner / 10, own.inner / 5 + Fx::EPSILON)?;
        let (gap, closing) = (found.manifold.deepest().separation, -found.manifold.normal.dot(relative));
        (gap >= Fx::ZERO && closing * (Fx::ONE - found.fraction) * 2 > gap).then_some(found)?
    };
    (found.manifold.normal.dot(absolute) < Fx::ZERO).then_some(found.fraction)
}
