//! Flying the projectiles through a step, once the bodies have moved.
//!
//! Within a step a projectile flies along the chord of its course. It is cast against each shape as that ends the step,
//! along the path that the shape sees, so a moving shape is met where it was at that moment.

use bytemuck::{Pod, Zeroable};

use super::radar::{Scan, Sighting, Sightings, Suspects};
use super::{Course, ProjectileEvent, ProjectileRecord, Radar, is_in_world};
use crate::geometry::{Bounds, Convex, Glance, Path};
use crate::math::Unit;
use crate::physics::broad_phase::{BroadPhase, Proxy};
use crate::physics::lanes::dispatch;
use crate::physics::limits::MAX_SPEED;
use crate::physics::shape::{ONE_WAY, SENSOR};
use crate::physics::solver::Solver;
use crate::physics::state::State;
use crate::physics::surfaces::faces_up;
use crate::physics::tree::{Coarse, Tree};
use crate::storage::{Buf, Memory, record};
use crate::{Capacity, Error, Fx, Hit, ProjectileId, ShapeId, Vec2, World};

/// A projectile that bounces this often in a step stays where it last did for the rest of it.
const MAX_BOUNCES: u32 = 4;

record! {
    /// A projectile touched a shape that it pierces in the last step. Both are the bits of ids, which may be stale.
    struct Touch {
        projectile: u64,
        shape: u64,
    }
}

impl Touch {
    /// The order of touches.
    #[inline]
    pub(crate) fn key(&self) -> (u32, u32) {
        (ProjectileId::from_bits(self.projectile).index, ShapeId::from_bits(self.shape).index)
    }
}

/// Where a leg meets a shape.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Strike {
    /// Of the leg.
    fraction: Fx,
    point: Vec2,
    normal: Unit,
    shape: u64,
}

pub(crate) struct SweepScratch<'s> {
    strikes: Buf<'s, Strike>,
    /// With room for one more projectile's than the state has, so that those dropped can be chosen in order.
    touches: Buf<'s, Touch>,
}

impl<'s> SweepScratch<'s> {
    pub(crate) fn new(memory: &mut Memory<'s>, capacity: Capacity) -> Result<Self, Error> {
        let shapes = if capacity.projectiles == 0 { 0 } else { capacity.shapes as usize };
        Ok(Self {
            strikes: memory.take_growing(shapes)?,
            touches: memory.take_growing(capacity.touch_room() as usize + shapes)?,
        })
    }

    pub(crate) fn grow(&mut self, len: usize) {
        self.strikes.grow(len);
        self.touches.grow(len);
    }
}

impl ProjectileRecord {
    /// What it covers around its own position between two times. A beam that turns covers a triangle.
    #[inline]
    pub(super) fn outline(&self, start: Fx, end: Fx) -> Convex {
        self.tips(start, end).map_or(Convex::POINT, Convex::fan).grown(self.radius)
    }

    #[inline(always)]
    fn tips(&self, start: Fx, end: Fx) -> Option<[Vec2; 2]> {
        let tip = |seconds| self.course.facing_at(seconds).direction() * self.length;
        (self.length != Fx::ZERO).then(|| [tip(start), tip(end)])
    }
}

impl World<'_> {
    pub(in crate::physics) fn fly_projectiles(&mut self) {
        let Self { state, broad_phase, solver, radar, sweep_scratch: scratch, .. } = self;
        state.projectile_events.clear();
        if state.projectiles.len() == 0 {
            return state.touches.clear();
        }
        let use_grids = radar.pays(state.projectiles.len());
        let covered = |broad_phase: &BroadPhase<'_>, shape: u32| covered(&broad_phase.proxies[shape as usize], solver);
        if use_grids {
            radar.paint_settled(broad_phase, state.shapes.used());
            broad_phase.active_shapes.iter().for_each(|shape| radar.paint(shape, covered(broad_phase, shape)));
        }
        let travels = solver.slots().map(|slot| solver.course(slot).travel);
        let drift = travels.fold(Fx::ZERO, |most, travel| most.max(travel.x.abs()).max(travel.y.abs()));
        let mut sweep =
            Sweep { state, broad_phase, solver, radar, scratch, drift, touches: 0, lost_touches: 0, old_touches: 0 };
        sweep.run(use_grids);
        let Sweep { touches, lost_touches, .. } = sweep;
        state.header.dropped_contacts = state.header.dropped_contacts.saturating_add(lost_touches as u32);
        state.note_room(state.touches.check_room(touches + lost_touches));
        if scratch.touches[..touches] != *state.touches {
            state.touches.assign(&scratch.touches[..touches]);
        }
        if use_grids {
            broad_phase.active_shapes.iter().for_each(|shape| radar.erase(covered(broad_phase, shape)));
        }
    }
}

/// All that a shape, turned as it is now, has covered in this step.
#[inline(always)]
fn covered(proxy: &Proxy, solver: &Solver<'_>) -> Bounds {
    proxy.bounds.swept(Vec2::ZERO.minus(solver.course(proxy.slot).travel))
}

/// A straight flight to the end of the step: all of the step, or what is left after a bounce.
#[derive(Clone, Copy)]
struct Leg {
    from: Vec2,
    to: Vec2,
    /// The share of the step that it takes.
    share: Fx,
    /// The course's time at the start of the step and at its end.
    seconds: [Fx; 2],
    /// What bounces have added to the course's velocity.
    kick: Vec2,
    /// How far the projectile flew in the step's earlier legs.
    flown: Fx,
    bounces: u32,
}

impl Leg {
    #[inline(always)]
    fn area(&self, record: &ProjectileRecord) -> Bounds {
        let own = Bounds::point(self.from);
        let own = match record.tips(self.seconds[0], self.seconds[1]) {
            Some([first, last]) => own.swept(first).union(own.swept(last)),
            None => own,
        };
        own.swept(self.to.minus(self.from)).grown(record.radius)
    }
}

/// How a leg ended.
enum Ending {
    Arrived,
    Bounced(Leg),
    Expired,
}

struct Sweep<'a, 's> {
    state: &'a mut State<'s>,
    broad_phase: &'a BroadPhase<'s>,
    solver: &'a Solver<'s>,
    radar: &'a mut Radar<'s>,
    scratch: &'a mut SweepScratch<'s>,
    /// The furthest that any body moved along an axis.
    drift: Fx,
    /// How many of `scratch.touches` are filled.
    touches: usize,
    /// How many more there was no room for.
    lost_touches: usize,
    /// The first of the state's touches that is not an earlier projectile's.
    old_touches: usize,
}

impl Sweep<'_, '_> {
    fn run(&mut self, use_grids: bool) {
        let (step, mut sightings) = (self.state.header.steps, Sightings::new());
        let (proxies, solver): (&[Proxy], _) = (&self.broad_phase.proxies, self.solver);
        let covered = use_grids.then_some(|shape: u32| covered(&proxies[shape as usize], solver));
        loop {
            dispatch(solver.vector(), Scan { radar: self.radar, step, covered, found: &mut sightings });
            let found @ [_, ..] = sightings.as_slice() else { return };
            // The records lie far apart. Asking for them all before using any lets the waits for memory overlap.
            let pool = &self.state.projectiles;
            let glance = |&Sighting { index, .. }: &Sighting| {
                // No cache line lies between two of these.
                let words: &[u32; size_of::<ProjectileRecord>() / 4] = bytemuck::cast_ref(&pool[index]);
                words[0] ^ words[12] ^ words[24] ^ words[words.len() - 1] ^ pool.generation(index)
            };
            core::hint::black_box(found.iter().map(glance).fold(0, u32::wrapping_add));
            for &seen in found {
                let record = &self.state.projectiles[seen.index];
                let suspects =
                    if use_grids { self.radar.suspects(seen, record, step) } else { Some(Suspects::Unknown) };
                if let Some(suspects) = suspects {
                    self.fly(seen.index, suspects);
                }
            }
        }
    }

    #[inline(always)]
    fn fly(&mut self, index: u32, mut suspects: Suspects) {
        let (record, step) = (&self.state.projectiles[index], self.state.header.steps);
        let (course, is_last) = (&record.course, record.expires_in(step));
        let seconds = [course.seconds(step), course.seconds(step.wrapping_add(1))];
        let (from, to) = (course.position_in_flight(seconds[0]), course.position_in_flight(seconds[1]));
        let mut leg = Leg { from, to, share: Fx::ONE, seconds, kick: Vec2::ZERO, flown: Fx::ZERO, bounces: 0 };
        let first_touch = self.touches;
        let ending = loop {
            if !is_in_world(leg.to) || leg.bounces == MAX_BOUNCES {
                break Ending::Arrived;
            }
            let strikes = self.find_strikes(index, &leg, suspects, first_touch);
            match if strikes == 0 { Ending::Arrived } else { self.strike(index, &leg, strikes) } {
                Ending::Bounced(next) => (leg, suspects) = (next, Suspects::Unknown),
                ending => break ending,
            }
        };
        if self.touches > first_touch + 1 {
            self.scratch.touches[first_touch..self.touches].sort_unstable_by_key(Touch::key);
        }
        let is_spent = matches!(ending, Ending::Expired);
        if is_spent || is_last || !is_in_world(leg.to) {
            self.expire(index, &leg, is_spent);
            self.touches = first_touch;
        } else if leg.bounces > 0 {
            self.rebound(index, &leg);
        }
        if let Some(lost @ 1..) = self.touches.checked_sub(self.state.touches.limit()) {
            (self.touches, self.lost_touches) = (self.touches - lost, self.lost_touches + lost);
        }
    }

    /// Leaves the leg's new meetings in `scratch.strikes` and counts them. Shapes that it is still piercing only stay
    /// touched.
    #[inline(always)]
    fn find_strikes(&mut self, index: u32, leg: &Leg, suspects: Suspects, first_touch: usize) -> usize {
        let (area, broad_phase, solver) = (leg.area(&self.state.projectiles[index]), self.broad_phase, self.solver);
        let (mut count, drift) = (0, self.drift);
        let mut test = |shape: u32| {
            if covered(&broad_phase.proxies[shape as usize], solver).overlaps(&area) {
                count += usize::from(self.test(index, leg, shape, first_touch, count));
            }
        };
        match suspects {
            Suspects::None => {}
            Suspects::One(shape) => test(shape),
            Suspects::Unknown => {
                for (tree, area) in [(Tree::Level, area), (Tree::Moving, area.grown(drift))] {
                    broad_phase.nearby.forest.query(tree, Coarse::around(&area), &mut test);
                }
            }
        }
        count
    }

    /// Says whether the leg strikes `shape` anew, and if so leaves that at `place` in `scratch.strikes`.
    #[inline(never)]
    fn test(&mut self, index: u32, leg: &Leg, shape: u32, first_touch: usize, place: usize) -> bool {
        let (state, proxy) = (&*self.state, &self.broad_phase.proxies[shape as usize]);
        let record = &state.projectiles[index];
        if proxy.layers & record.mask == 0
            || (proxy.has(SENSOR) && record.sensors == 0)
            || (record.owner != 0 && record.owner == state.body_id(proxy.body).to_bits())
        {
            return false;
        }
        let start =
            if proxy.slot == 0 { leg.from } else { leg.from + self.solver.course(proxy.slot).travel * leg.share };
        let local = |point: Vec2| proxy.rotation.inverse().rotate(point.minus(proxy.center));
        let glance = if record.length == Fx::ZERO {
            state.shapes[shape].hull.glance(record.radius, local(start), || local(leg.to))
        } else {
            Glance::Unsure
        };
        let meeting = || match glance {
            Glance::Misses => None,
            Glance::Meets { fraction, normal } => {
                let normal = proxy.rotation.turn(normal);
                let point = start.lerp(leg.to, fraction) - normal.times(record.radius);
                Some(Strike { fraction, point, normal, shape: shape.into() })
            }
            Glance::Touches | Glance::Unsure => cast(state, record, leg, start, shape, proxy),
        };
        let strike = || meeting().filter(|strike| !proxy.has(ONE_WAY) || faces_up(proxy.rotation, strike.normal));
        let touch = Touch { projectile: state.projectile_id(index).to_bits(), shape: state.shape_id(shape).to_bits() };
        let pierces = proxy.layers & record.pierce != 0 && proxy.layers & record.bounce == 0;
        if pierces && leg.bounces > 0 && self.scratch.touches[first_touch..self.touches].contains(&touch) {
            return false;
        }
        if pierces && was_touching(&state.touches, &mut self.old_touches, touch) {
            if matches!(glance, Glance::Touches) || strike().is_some() {
                self.keep(touch);
            }
            return false;
        }
        let Some(strike) = strike() else { return false };
        self.scratch.strikes.grow(place + 1);
        self.scratch.strikes[place] = strike;
        true
    }

    fn keep(&mut self, touch: Touch) {
        self.scratch.touches.grow(self.touches + 1);
        self.scratch.touches[self.touches] = touch;
        self.touches += 1;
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
            let velocity = record.course.velocity_at(leg.seconds[1].lerp(leg.seconds[0], share)) + leg.kick;
            let (travel, distance) = (self.solver.course(proxy.slot).travel, leg.flown + length * fraction);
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
                self.keep(Touch {
                    projectile: self.state.projectile_id(index).to_bits(),
                    shape: target.shape.to_bits(),
                });
                continue;
            }
            // What is left of the path and the velocity are both mirrored, as the shape sees them.
            let mirroring = |vector: Vec2| normal.times(normal.dot(vector).min(Fx::ZERO) * -2);
            let kick = leg.kick + mirroring(velocity - travel * record.course.tick_rate as i32);
            let bounces = leg.bounces + 1;
            let to = if bounces == MAX_BOUNCES {
                position + travel * share
            } else {
                leg.to + mirroring(leg.to - position - travel * share)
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
            let velocity = self.state.projectiles[index].course.velocity_at(leg.seconds[1]) + leg.kick;
            self.raise(index, leg.to, velocity, None, true);
        }
        self.state.projectiles.remove(index);
        self.radar.reset(index, false);
    }

    /// Starts a new course from where the step's bounces have left a projectile.
    #[inline(never)]
    fn rebound(&mut self, index: u32, leg: &Leg) {
        let (old, step) = (self.state.projectiles[index], self.state.header.steps.wrapping_add(1));
        let velocity = (old.course.velocity_at(leg.seconds[1]) + leg.kick).clamp_length(MAX_SPEED);
        let record = old.restarted(step, old.course.tick_rate);
        self.state.projectiles[index] =
            ProjectileRecord { course: Course { origin: leg.to, velocity, ..record.course }, ..record };
        self.radar.reset(index, true);
    }
}

/// Whether `touch` is among the last step's. `*cursor` moves up to its projectile's first, and never back.
#[inline]
fn was_touching(old: &[Touch], cursor: &mut usize, touch: Touch) -> bool {
    while old.get(*cursor).is_some_and(|other| other.key().0 < touch.key().0) {
        *cursor += 1;
    }
    let rest = &old[*cursor..];
    let has_several = rest.get(1).is_some_and(|other| other.key().0 == touch.key().0);
    let place = if has_several { rest.partition_point(|other| other.key() < touch.key()) } else { 0 };
    rest.get(place) == Some(&touch)
}

/// Where a leg first meets a shape, which sees it begin at `start`.
fn cast(
    state: &State<'_>,
    record: &ProjectileRecord,
    leg: &Leg,
    start: Vec2,
    shape: u32,
    proxy: &Proxy,
) -> Option<Strike> {
    let (path, target) = (Path::new(leg.to.minus(start)), state.convex(shape, start));
    let mover = record.outline(leg.seconds[0], leg.seconds[1]);
    let one_way = proxy.has(ONE_WAY);
    let impact = if one_way || proxy.layers & record.bounce != 0 {
        let apart = target.separation(&mover);
        let is_through = one_way && apart.distance < -target.tolerance(&mover);
        path.cast_leniently(&mover, &target, apart).filter(|_| !is_through)
    } else {
        path.cast(&mover, &target)
    }?;
    let moved = path.point(Vec2::ZERO, impact.distance);
    let point = target.moved(-moved).facing_point(&mover, impact.normal);
    Some(Strike {
        fraction: path.fraction(impact.distance),
        point: start + moved + point,
        normal: impact.normal,
        shape: shape.into(),
    })
}
