//! Flying the projectiles through a step, once the bodies have moved.
//!
//! Within a step a projectile flies along the chord of its course. It is cast against each shape as that ends the step,
//! along the path that the shape sees, so a moving shape is met where it was at that moment.

use super::grid::{Candidates, ProjectileGrid, Scan, Targets};
use super::leg::{Leg, Strike, cast, cast_turning, is_turning};
use crate::geometry::{Bounds, QuickCast};
use crate::math::Unit;
use crate::math::lanes::{Vector, dispatch, prefetch};
use crate::physics::collide::active::ActiveSet;
use crate::physics::collide::broad_phase::BroadPhase;
use crate::physics::collide::proxy::Proxy;
use crate::physics::collide::surfaces::faces_up;
use crate::physics::collide::tree::{CoarseBounds, Tree};
use crate::physics::model::limits::{MAX_SPEED, is_in_world};
use crate::physics::model::projectile::definition::{Piercing, ProjectileRecord};
use crate::physics::model::projectile::trajectory::Trajectory;
use crate::physics::model::shape_record::{ONE_WAY, SENSOR};
use crate::physics::model::state::State;
use crate::storage::Buf;
use crate::{Capacity, Error, Fx, Hit, Memory, ProjectileEvent, Vec2};

/// A projectile that bounces this often in a step stays where it last did for the rest of it.
const MAX_BOUNCES: u32 = 4;

pub(crate) struct FlightScratch<'s> {
    strikes: Buf<'s, Strike>,
    /// With room for one more projectile's than the state has, so that those dropped can be chosen in order.
    piercings: Buf<'s, Piercing>,
}

impl<'s> FlightScratch<'s> {
    pub(crate) fn new(memory: &mut Memory<'s>, capacity: Capacity) -> Result<Self, Error> {
        let shapes = if capacity.projectiles == 0 { 0 } else { capacity.shapes as usize };
        Ok(Self {
            strikes: memory.take_growing(shapes)?,
            piercings: memory.take_growing(capacity.piercing_room() as usize + shapes)?,
        })
    }

    pub(crate) fn grow(&mut self, len: usize) {
        self.strikes.grow(len);
        self.piercings.grow(len);
    }
}

/// Moves the projectiles through the step, and raises their hits and expiries.
pub(crate) fn fly_projectiles<'s>(
    state: &mut State<'s>,
    broad_phase: &mut BroadPhase<'s>,
    active: &ActiveSet<'s>,
    projectile_grid: &mut ProjectileGrid<'s>,
    scratch: &mut FlightScratch<'s>,
    vector: Option<Vector>,
) {
    state.projectile_events.clear();
    if state.projectiles.len() == 0 {
        return state.piercings.clear();
    }
    let use_grids = projectile_grid.pays(state.projectiles.len());
    let covered = |broad_phase: &BroadPhase<'_>, shape: u32| covered(&broad_phase.proxies[shape as usize], active);
    if use_grids {
        projectile_grid.paint_settled(broad_phase, state.shapes.used());
        broad_phase.active_shapes.iter().for_each(|shape| projectile_grid.paint(shape, covered(broad_phase, shape)));
    }
    let drift = broad_phase.active_shapes.iter().fold(Fx::ZERO, |most, shape| {
        let proxy = &broad_phase.proxies[shape as usize];
        let sweep = active.sweep(proxy.slot);
        most.max(sweep.travel.x.abs().max(sweep.travel.y.abs()) + proxy.swing(sweep.turn))
    });
    let mut flight = Flight {
        state,
        broad_phase,
        active,
        projectile_grid,
        scratch,
        drift,
        piercings: 0,
        lost_piercings: 0,
        old_piercings: 0,
    };
    flight.run(use_grids, vector);
    let Flight { piercings, lost_piercings, .. } = flight;
    state.header.dropped_contacts = state.header.dropped_contacts.saturating_add(lost_piercings as u32);
    state.note_room(state.piercings.check_room(piercings + lost_piercings));
    if scratch.piercings[..piercings] != *state.piercings {
        state.piercings.assign(&scratch.piercings[..piercings]);
    }
    if use_grids {
        broad_phase.active_shapes.iter().for_each(|shape| projectile_grid.erase(covered(broad_phase, shape)));
    }
}

/// All that a shape has covered in this step.
#[inline(always)]
fn covered(proxy: &Proxy, active: &ActiveSet<'_>) -> Bounds {
    if proxy.slot == 0 {
        return proxy.bounds;
    }
    let sweep = active.sweep(proxy.slot);
    proxy.bounds.swept(Vec2::ZERO.minus(sweep.travel)).grown(proxy.swing(sweep.turn))
}

/// How a leg ended.
enum Ending {
    Arrived,
    Bounced(Leg),
    Expired,
}

struct Flight<'a, 's> {
    state: &'a mut State<'s>,
    broad_phase: &'a BroadPhase<'s>,
    active: &'a ActiveSet<'s>,
    projectile_grid: &'a mut ProjectileGrid<'s>,
    scratch: &'a mut FlightScratch<'s>,
    /// The furthest that any shape moved along an axis.
    drift: Fx,
    /// How many of `scratch.piercings` are filled.
    piercings: usize,
    /// How many more there was no room for.
    lost_piercings: usize,
    /// The first of the state's touches that is not an earlier projectile's.
    old_piercings: usize,
}

impl Flight<'_, '_> {
    fn run(&mut self, use_grids: bool, vector: Option<Vector>) {
        let (step, mut candidates) = (self.state.header.steps, Candidates::new());
        let (proxies, active): (&[Proxy], _) = (&self.broad_phase.proxies, self.active);
        let covered = use_grids.then_some(|shape: u32| covered(&proxies[shape as usize], active));
        loop {
            dispatch(vector, Scan { projectile_grid: self.projectile_grid, step, covered, found: &mut candidates });
            let found @ [_, ..] = candidates.as_slice() else { return };
            // The records lie far apart. Asking for them all before using any lets the waits for memory overlap.
            found.iter().for_each(|seen| prefetch(&self.state.projectiles[seen.index]));
            for &seen in found {
                let record = &self.state.projectiles[seen.index];
                let targets =
                    if use_grids { self.projectile_grid.targets(seen, record, step) } else { Some(Targets::Unknown) };
                if let Some(targets) = targets {
                    self.fly(seen.index, targets);
                }
            }
        }
    }

    #[inline(always)]
    fn fly(&mut self, index: u32, mut targets: Targets) {
        let (record, step) = (&self.state.projectiles[index], self.state.header.steps);
        let (trajectory, is_last) = (&record.trajectory, record.expires_in(step));
        let seconds = [trajectory.seconds(step), trajectory.seconds(step.wrapping_add(1))];
        let (from, to) = (trajectory.position_in_flight(seconds[0]), trajectory.position_in_flight(seconds[1]));
        let mut leg = Leg { from, to, share: Fx::ONE, seconds, kick: Vec2::ZERO, flown: Fx::ZERO, bounces: 0 };
        let first_piercing = self.piercings;
        let ending = loop {
            if !is_in_world(leg.to) || leg.bounces == MAX_BOUNCES {
                break Ending::Arrived;
            }
            let strikes = self.find_strikes(index, &leg, targets, first_piercing);
            match if strikes == 0 { Ending::Arrived } else { self.strike(index, &leg, strikes) } {
                Ending::Bounced(next) => (leg, targets) = (next, Targets::Unknown),
                ending => break ending,
            }
        };
        if self.piercings > first_piercing + 1 {
            self.scratch.piercings[first_piercing..self.piercings].sort_unstable_by_key(Piercing::key);
        }
        let is_spent = matches!(ending, Ending::Expired);
        if is_spent || is_last || !is_in_world(leg.to) {
            self.expire(index, &leg, is_spent);
            self.piercings = first_piercing;
        } else if leg.bounces > 0 {
            self.rebound(index, &leg);
        }
        if let Some(lost @ 1..) = self.piercings.checked_sub(self.state.piercings.limit()) {
            (self.piercings, self.lost_piercings) = (self.piercings - lost, self.lost_piercings + lost);
        }
    }

    /// Leaves the leg's new meetings in `scratch.strikes` and counts them. Shapes that it is still piercing only stay
    /// touched.
    #[inline(always)]
    fn find_strikes(&mut self, index: u32, leg: &Leg, targets: Targets, first_piercing: usize) -> usize {
        let (area, broad_phase, active) = (leg.area(&self.state.projectiles[index]), self.broad_phase, self.active);
        let (mut count, drift) = (0, self.drift);
        let mut test = |shape: u32| {
            if covered(&broad_phase.proxies[shape as usize], active).overlaps(&area) {
                count += usize::from(self.test(index, leg, shape, first_piercing, count));
            }
        };
        match targets {
            Targets::None => {}
            Targets::One(shape) => test(shape),
            Targets::Unknown => {
                for (tree, area) in [(Tree::Level, area), (Tree::Moving, area.grown(drift))] {
                    broad_phase.neighbours.trees.query(tree, CoarseBounds::around(&area), &mut test);
                }
            }
        }
        count
    }

    /// Says whether the leg strikes `shape` anew, and if so leaves that at `place` in `scratch.strikes`.
    #[inline(never)]
    fn test(&mut self, index: u32, leg: &Leg, shape: u32, first_piercing: usize, place: usize) -> bool {
        let (state, proxy) = (&*self.state, &self.broad_phase.proxies[shape as usize]);
        let record = &state.projectiles[index];
        if proxy.layers & record.mask == 0
            || (proxy.has(SENSOR) && record.sensors == 0)
            || (record.owner != 0 && record.owner == state.body_id(proxy.body).to_bits())
        {
            return false;
        }
        let start =
            if proxy.slot == 0 { leg.from } else { leg.from + self.active.sweep(proxy.slot).travel * leg.share };
        let local = |point: Vec2| match point.minus(proxy.center) {
            offset if proxy.rotation == Unit::X => offset,
            offset => proxy.rotation.inverse().rotate(offset),
        };
        let sweep = self.active.sweep(proxy.slot);
        let turns = is_turning(proxy, sweep);
        let quick_cast = if record.length == Fx::ZERO && !turns {
            state.shapes[shape].hull.quick_cast(record.radius, local(start), || local(leg.to))
        } else {
            QuickCast::Unsure
        };
        let meeting = || match quick_cast {
            QuickCast::Misses => None,
            QuickCast::Meets { fraction, normal } => {
                let normal = proxy.rotation.turn(normal);
                let point = start.lerp(leg.to, fraction) - normal.times(record.radius);
                Some(Strike { fraction, point, normal, shape: shape.into() })
            }
            QuickCast::Touches | QuickCast::Unsure => cast(state, record, leg, start, shape, proxy),
        };
        let strike = || match turns {
            true => cast_turning(state, record, leg, shape, proxy, sweep),
            false => meeting().filter(|strike| !proxy.has(ONE_WAY) || faces_up(proxy.rotation, strike.normal)),
        };
        let piercing =
            Piercing { projectile: state.projectile_id(index).to_bits(), shape: state.shape_id(shape).to_bits() };
        let pierces = proxy.layers & record.pierce != 0 && proxy.layers & record.bounce == 0;
        if pierces && leg.bounces > 0 && self.scratch.piercings[first_piercing..self.piercings].contains(&piercing) {
            return false;
        }
        if pierces && was_touching(&state.piercings, &mut self.old_piercings, piercing) {
            if matches!(quick_cast, QuickCast::Touches) || strike().is_some() {
                self.keep(piercing);
            }
            return false;
        }
        let Some(strike) = strike() else { return false };
        self.scratch.strikes.grow(place + 1);
        self.scratch.strikes[place] = strike;
        true
    }

    fn keep(&mut self, piercing: Piercing) {
        self.scratch.piercings.grow(self.piercings + 1);
        self.scratch.piercings[self.piercings] = piercing;
        self.piercings += 1;
    }

    /// Raises the first `count` strikes in order, up to one that the projectile does not pierce.
    #[inline(never)]
    fn strike(&mut self, index: u32, leg: &Leg, count: usize) -> Ending {
        self.scratch.strikes[..count].sort_unstable_by_key(|strike| (strike.fraction, strike.shape));
        let (record, length) = (self.state.projectiles[index], leg.from.distance(leg.to));
        for place in 0..count {
            let Strike { fraction, point, normal, shape } = self.scratch.strikes[place];
            let (proxy, target) = (&self.broad_phase.proxies[shape as usize], self.state.party(shape as u32));
            let (position, share) = (leg.from.lerp(leg.to, fraction), leg.share * (Fx::ONE - fraction));
            let velocity = record.trajectory.velocity_at(leg.seconds[1].lerp(leg.seconds[0], share)) + leg.kick;
            let (travel, distance) = (self.active.sweep(proxy.slot).travel, leg.flown + length * fraction);
            let hit = Hit {
                target,
                point: point - travel * share,
                normal: normal.to_vec2(),
                distance,
                fraction: Fx::ONE - share,
            };
            let expired = proxy.layers & (record.pierce | record.bounce) == 0;
            self.raise(index, position, velocity, Some(hit), expired);
            if expired {
                return Ending::Expired;
            }
            if proxy.layers & record.bounce == 0 {
                self.keep(Piercing {
                    projectile: self.state.projectile_id(index).to_bits(),
                    shape: target.shape.to_bits(),
                });
                continue;
            }
            // What is left of the path and the velocity are both mirrored, as the shape sees them.
            let mirroring = |vector: Vec2| normal.times(normal.dot(vector).min(Fx::ZERO) * -2);
            let movement = proxy.movement(self.active.sweep(proxy.slot));
            let surface = movement.velocity_at(point - proxy.anchor);
            let kick = leg.kick + mirroring(velocity - surface * record.trajectory.tick_rate as i32);
            let bounces = leg.bounces + 1;
            let to = if bounces == MAX_BOUNCES {
                position + movement.displacement(position - proxy.anchor + travel * share, share)
            } else {
                leg.to + mirroring(leg.to - position - surface * share)
            };
            return Ending::Bounced(Leg { from: position, to, share, kick, flown: distance, bounces, ..*leg });
        }
        Ending::Arrived
    }

    fn raise(&mut self, index: u32, position: Vec2, velocity: Vec2, hit: Option<Hit>, expired: bool) {
        let (id, record) = (self.state.projectile_id(index), &self.state.projectiles[index]);
        let (kind, word, owner) = (record.kind, record.word, record.owner());
        let event = ProjectileEvent { id, kind, word, owner, position, velocity, hit, expired };
        if !self.state.projectile_events.push(event.into()) {
            self.state.header.dropped_events = self.state.header.dropped_events.saturating_add(1);
        }
    }

    /// Removes a projectile. One that is `spent` on a hit has had its event.
    #[inline(never)]
    fn expire(&mut self, index: u32, leg: &Leg, spent: bool) {
        if !spent {
            let velocity = self.state.projectiles[index].trajectory.velocity_at(leg.seconds[1]) + leg.kick;
            self.raise(index, leg.to, velocity, None, true);
        }
        self.state.projectiles.remove(index);
        self.projectile_grid.reset(index, false);
    }

    /// Starts a new course from where the step's bounces have left a projectile.
    #[inline(never)]
    fn rebound(&mut self, index: u32, leg: &Leg) {
        let (old, step) = (self.state.projectiles[index], self.state.header.steps.wrapping_add(1));
        let velocity = (old.trajectory.velocity_at(leg.seconds[1]) + leg.kick).clamp_length(MAX_SPEED);
        let record = old.restarted(step, old.trajectory.tick_rate);
        self.state.projectiles[index] =
            ProjectileRecord { trajectory: Trajectory { origin: leg.to, velocity, ..record.trajectory }, ..record };
        self.projectile_grid.reset(index, true);
    }
}

/// Whether `piercing` is among the last step's. `*cursor` moves up to its projectile's first, and never back.
#[inline]
fn was_touching(old: &[Piercing], cursor: &mut usize, piercing: Piercing) -> bool {
    while old.get(*cursor).is_some_and(|other| other.key().0 < piercing.key().0) {
        *cursor += 1;
    }
    let rest = &old[*cursor..];
    let has_several = rest.get(1).is_some_and(|other| other.key().0 == piercing.key().0);
    let place = if has_several { rest.partition_point(|other| other.key() < piercing.key()) } else { 0 };
    rest.get(place) == Some(&piercing)
}
