//! Corrects the motion of one body that may have tunnelled, by collide and slide against moving obstacles.
//!
//! Its path through the step is a series of legs. The first is the motion that the solver gave it. Each impact ends a leg,
//! and on the next the body is carried by the obstacle that it hit, and slides along it. Merely stopping it at the time of
//! impact would do for a static obstacle, but a moving one would run over it in the rest of the step.

use bytemuck::Zeroable;

use super::active::{ActiveSet, Sweep};
use super::broad_phase::BroadPhase;
use super::narrow_phase::pair;
use super::neighbours::kind;
use super::proxy::{FAST_BODY, IMMOVABLE, Proxy, class};
use super::surfaces::faces_up;
use crate::geometry::{Hull, Movement, Pair, SLOP, SweptHit, SweptPair, manhattan, rotation_by};
use crate::math::Unit;
use crate::physics::model::contact::{Contact, PASSING, SPECULATIVE_DISTANCE, SUNK, pair_key};
use crate::physics::model::shape_record::{ONE_WAY, SENSOR};
use crate::physics::model::state::State;
use crate::{Angle, Fx};

/// A body slides after its first impacts, up to this many. In a corner, more would only take it back and forth.
const SLIDES: u32 = 2;
/// A body that is squeezed between obstacles cannot stay clear of them all. After each this many impacts it ignores the
/// lowest [`Rank`] that is left, so that a container outlasts its other contents, and a static shape always holds.
const IMPACTS_PER_RANK: u32 = 3;

/// How firmly an obstacle holds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Rank {
    /// A dynamic body of about the same size and mass, or less.
    Peer,
    /// A dynamic body that [`is_massive`].
    Massive,
    Kinematic,
    Static,
}

/// What is known of a body in this step, as bits.
pub(super) mod risk {
    /// It may have crossed a static or kinematic shape.
    pub(crate) const LEVEL: u8 = 1;
    /// It may have crossed a dynamic shape that it must give way to.
    pub(crate) const DYNAMIC: u8 = 2;
    /// It may have crossed a trapped body.
    pub(crate) const CRUSHES: u8 = 4;
    /// It is deep in an obstacle, so that even a slow move can take it too deep.
    pub(crate) const PRESSED: u8 = 8;
    /// It could not get out of the way of a massive body, which must then give way to it.
    pub(crate) const TRAPPED: u8 = 16;
}

/// What a body is swept against. The level is always among it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Obstacles {
    Level,
    /// Also the dynamic bodies that it [gives way](gives_way) to.
    All,
    /// Also the dynamic bodies that are trapped.
    Trapped,
}

/// A body's motion from some time in the step to the end of it.
struct Leg {
    /// The fraction of the step at which it begins.
    time: Fx,
    /// From where the body began the step to where the leg begins.
    before: Sweep,
    /// From there straight to where it ends.
    chord: Sweep,
    /// The turning body that carries it along an arc, if any.
    carrier: Option<Carrier>,
}

struct Carrier {
    body: u32,
    rank: Rank,
    /// Its motion during the leg. The arm reaches the centre of the carried body.
    movement: Movement,
    /// The carried body's motion in the carrier's frame, along the world's axes as they lie when the leg begins.
    slide: Sweep,
}

/// Where a leg is cut short.
struct Impact {
    /// Of the leg.
    fraction: Fx,
    /// Out of the obstacle.
    normal: Unit,
    own: u32,
    obstacle: u32,
    rank: Rank,
}

/// Whether it is the body of `own` that is corrected when two dynamic shapes have crossed.
///
/// Being lighter, being smaller and being the only one that is `fast` each count for it, and size breaks a tie. So a ball
/// gives way to a bat, whichever of them is `fast`.
pub(super) fn gives_way(state: &State<'_>, own: &Proxy, other: &Proxy) -> bool {
    let can_yield = |proxy: &Proxy| proxy.class == class::AWAKE && !proxy.has(IMMOVABLE | ONE_WAY);
    if !can_yield(own) || !can_yield(other) {
        return can_yield(own);
    }
    let [ours, theirs] = [own, other].map(|proxy| &state.bodies[proxy.body].mass_data);
    let by_size = theirs.radius.cmp(&ours.radius);
    let by_speed = own.has(FAST_BODY).cmp(&other.has(FAST_BODY));
    let votes = by_size as i32 + by_speed as i32 + theirs.mass.cmp(&ours.mass) as i32;
    votes.cmp(&0).then(by_size).then(other.body.cmp(&own.body)).is_gt()
}

fn rank(state: &State<'_>, own: &Proxy, obstacle: &Proxy) -> Rank {
    match obstacle.class {
        class::STATIC => Rank::Static,
        class::KINEMATIC => Rank::Kinematic,
        _ if is_massive(state, own, obstacle) => Rank::Massive,
        _ => Rank::Peer,
    }
}

/// Whether a dynamic obstacle is twice as large as the body of `own`, four times as heavy, or frozen.
pub(super) fn is_massive(state: &State<'_>, own: &Proxy, obstacle: &Proxy) -> bool {
    let [ours, theirs] = [own, obstacle].map(|proxy| &state.bodies[proxy.body].mass_data);
    theirs.radius >= ours.radius * 2 || theirs.mass >= ours.mass * 4 || obstacle.has(IMMOVABLE)
}

/// Whether their bounds alone show that `own` stays too shallow in a static shape for [`penetration`] to act, as
/// when it slides along a floor. Its own must take in its path. An overlap along an axis bounds the depth.
#[inline(always)]
pub(super) fn only_grazes(own: &Proxy, level: &Proxy) -> bool {
    let ((x0, y0), (x1, y1)) =
        (level.bounds.max.minus(own.bounds.min).bits(), own.bounds.max.minus(level.bounds.min).bits());
    // The bounds have a margin, of the speculative distance between the two.
    let depth = x0.min(y0).min(x1).min(y1) - SPECULATIVE_DISTANCE.to_bits();
    (depth * 16 < own.min_extent.to_bits() * 7) & (own.min_extent >= SLOP) & !level.has(ONE_WAY)
}

/// Corrects the motion and the sweep of `body`. Returns whether it is trapped: it had to ignore a massive obstacle.
pub(super) fn deflect(
    state: &mut State<'_>,
    broad_phase: &mut BroadPhase<'_>,
    active: &mut ActiveSet<'_>,
    risks: &[u8],
    body: u32,
    obstacles: Obstacles,
) -> bool {
    let slot = active.slot_of(body);
    let solved = *active.sweep(slot);
    let mut leg = Leg { time: Fx::ZERO, before: Sweep::zeroed(), chord: solved, carrier: None };
    let (mut impacts, mut hit_massive) = (0, false);
    // A slide would leave a locked axis.
    let is_free = state.bodies[body].locked_axes() == 0;
    let ranks = [Rank::Peer, Rank::Massive, Rank::Kinematic, Rank::Static];
    let ranks = &ranks[if obstacles == Obstacles::Level { 2 } else { 0 }..];
    while let Some(&least) = ranks.get((impacts / IMPACTS_PER_RANK) as usize) {
        let search = Search { state, active, risks, leg: &leg, is_first: impacts == 0, least, obstacles };
        let found = state.shapes_of(body).filter_map(|shape| search.first_impact(broad_phase, shape));
        let Some(impact) = found.min_by_key(|impact| impact.fraction) else { break };
        hit_massive |= impact.rank == Rank::Massive;
        leg = leg.after(state, &broad_phase.proxies, active, &impact, impacts < SLIDES && is_free);
        impacts += 1;
    }
    if impacts > 0 {
        let travel = state.bodies[body].along_free_axes(leg.before.travel.plus(leg.chord.travel));
        let sweep = Sweep { travel, turn: leg.before.turn + leg.chord.turn };
        let motion = &mut state.motions[body];
        motion.center = motion.center.plus(sweep.travel.minus(solved.travel));
        motion.angle += Angle::from_radians(sweep.turn - solved.turn);
        motion.rotation = Unit::from_angle(motion.angle);
        motion.keep_in_world(&state.bodies[body].mass_data);
        *active.sweep_mut(slot) = sweep;
    }
    hit_massive && impacts >= 2 * IMPACTS_PER_RANK
}

impl Leg {
    fn carrier_of(&self, obstacle: &Proxy) -> Option<&Carrier> {
        self.carrier.as_ref().filter(|carrier| carrier.body == obstacle.body)
    }

    /// The leg that follows an impact.
    fn after(
        &self,
        state: &State<'_>,
        proxies: &[Proxy],
        active: &ActiveSet<'_>,
        impact: &Impact,
        slides: bool,
    ) -> Self {
        let (own, obstacle) = (&proxies[impact.own as usize], &proxies[impact.obstacle as usize]);
        let (fraction, rest) = (impact.fraction, Fx::ONE - impact.fraction);
        let mut made = self.chord.times(fraction);
        // The arc is known to clear the carrier, and the chord to clear the rest. The higher rank decides between them.
        if let Some(Carrier { body, rank, movement, slide }) = &self.carrier
            && (*body == obstacle.body || *rank > impact.rank)
        {
            let slid = slide.travel * fraction;
            made.travel = slid.plus(movement.displacement(movement.arm.plus(slid), fraction));
        }
        let frame = self.carrier_of(obstacle).map_or(Unit::X, |carrier| rotation_by(carrier.movement.turn * fraction));
        let normal = frame.turn(impact.normal);
        let time = self.time.lerp(Fx::ONE, fraction);
        let before = Sweep { travel: self.before.travel.plus(made.travel), turn: self.before.turn + made.turn };

        let whole = active.sweep(obstacle.slot);
        let arm = own.anchor.plus(before.travel).minus(obstacle.anchor.plus(whole.travel * time));
        let mut movement = Movement { arm, ..obstacle.movement(&whole.times(Fx::ONE - time)) };
        // A small body that tumbles does not swing a large one around itself.
        let radius = |proxy: &Proxy| state.bodies[proxy.body].mass_data.radius;
        if obstacle.class == class::AWAKE && radius(obstacle) <= radius(own) {
            movement.turn = Fx::ZERO;
        }

        let mut slide = Sweep::zeroed();
        if slides {
            let relative = match self.carrier_of(obstacle) {
                Some(carrier) => frame.rotate(carrier.slide.travel * rest),
                None => (self.chord.travel * rest).minus(movement.velocity_at(arm)),
            };
            slide.travel = normal.perp().times(normal.perp().dot(relative));
            // A wheel keeps rolling. Anything else would turn a corner into the obstacle again.
            slide.turn = if own.swing_radius == Fx::ZERO { self.chord.turn * rest - movement.turn } else { Fx::ZERO };
        }
        let travel = slide.travel.plus(movement.displacement(arm.plus(slide.travel), Fx::ONE));
        let carrier =
            (movement.turn != Fx::ZERO).then_some(Carrier { body: obstacle.body, rank: impact.rank, movement, slide });
        Self { time, before, chord: Sweep { travel, turn: movement.turn + slide.turn }, carrier }
    }
}

/// The search for the first impact on a leg.
struct Search<'a, 's> {
    state: &'a State<'s>,
    active: &'a ActiveSet<'a>,
    /// By slot.
    risks: &'a [u8],
    leg: &'a Leg,
    is_first: bool,
    /// The lowest rank that still counts.
    least: Rank,
    obstacles: Obstacles,
}

impl Search<'_, '_> {
    fn first_impact(&self, broad_phase: &mut BroadPhase<'_>, shape: u32) -> Option<Impact> {
        let (state, leg, proxy) = (self.state, self.leg, &broad_phase.proxies[shape as usize]);
        if !proxy.can_collide() || proxy.has(IMMOVABLE | ONE_WAY) {
            return None;
        }
        let start = if self.is_first { *proxy } else { proxy.advanced(&leg.before, Fx::ONE) };
        broad_phase.bound_path_from(state, shape, &start, &leg.chord);
        if let Some(carrier) = &leg.carrier {
            broad_phase.bound_path_from(state, shape, &start, &carrier.slide);
        }

        let (proxies, mut first) = (&broad_phase.proxies, None::<Impact>);
        let own = &proxies[shape as usize];
        let kinds = match self.least {
            Rank::Peer | Rank::Massive => kind::LEVEL | kind::AWAKE | kind::ASLEEP,
            Rank::Kinematic => kind::LEVEL,
            Rank::Static => kind::STATIC,
        };
        let (neighbours, crowded) = broad_phase.neighbours.with_crowded(shape, own, kinds);
        for &obstacle in neighbours {
            let other = &proxies[obstacle as usize];
            // A crowded shape is guarded against the level alone, since it has too many others around it.
            let is_guarded = || {
                other.is_level()
                    || (self.is_guarded_against(own, other) && !crowded.contains(shape) && !crowded.contains(obstacle))
            };
            if kinds >> other.class & 1 == 1
                && !other.has(SENSOR)
                && own.may_meet(other)
                && is_guarded()
                && !(self.is_first && other.class == class::STATIC && only_grazes(own, other))
                && !state.joint_disables_collision(own.body, other.body)
                && let Some(found) = self.time_of_impact((obstacle, shape), other, &start)
                && first.as_ref().is_none_or(|first| found.fraction < first.fraction)
            {
                let (fraction, normal) = (found.fraction, found.manifold.normal);
                first = Some(Impact { fraction, normal, own: shape, obstacle, rank: rank(state, own, other) });
            }
        }
        first
    }

    fn is_guarded_against(&self, own: &Proxy, dynamic: &Proxy) -> bool {
        (own.flags | dynamic.flags) & FAST_BODY != 0
            && rank(self.state, own, dynamic) >= self.least
            && match self.obstacles {
                Obstacles::Trapped => self.risks[dynamic.slot as usize] & risk::TRAPPED != 0,
                _ => gives_way(self.state, own, dynamic),
            }
    }

    /// When `own`, which lies as the leg begins, must stop for `other`, which lies as the step began.
    fn time_of_impact(&self, shapes: (u32, u32), other: &Proxy, own: &Proxy) -> Option<SweptHit> {
        let (leg, whole) = (self.leg, self.active.sweep(other.slot));
        let is_pressed = self.risks[own.slot as usize] & risk::PRESSED != 0;
        let advanced;
        let (other, sweeps) = if self.is_first {
            let moved =
                manhattan(leg.chord.travel.minus(whole.travel)) + own.swing(leg.chord.turn) + other.swing(whole.turn);
            if moved * 3 <= own.min_extent && !is_pressed {
                return None;
            }
            (other, [*whole, leg.chord])
        } else {
            advanced = other.advanced(whole, leg.time);
            // The carrier's shapes are swept in its own frame, where the arc is a straight line.
            let in_frame = leg.carrier_of(other).map(|carrier| [Sweep::zeroed(), carrier.slide]);
            (&advanced, in_frame.unwrap_or([whole.times(Fx::ONE - leg.time), leg.chord]))
        };
        let motions = [other.movement(&sweeps[0]), own.movement(&sweeps[1])];
        let swept = SweptPair { start: pair(self.state, shapes, other, own), motions };
        let is_pressed_in = || {
            let contacts = &self.state.contacts;
            let place = contacts.binary_search_by_key(&pair_key(shapes.1, shapes.0), Contact::key);
            place.is_ok_and(|place| contacts[place].flags & (SUNK | PASSING) == SUNK)
        };
        match other.has(ONE_WAY) && !(is_pressed && is_pressed_in()) {
            _ if !swept.has_motion() => None,
            true => landing(&swept),
            false => penetration(&swept),
        }
    }
}

/// When `b` lands on the one-way shape `a`, if it would otherwise end so deep as to count as passing through.
fn landing(swept: &SweptPair<'_>) -> Option<SweptHit> {
    let found = swept.time_of_impact(Fx::ZERO, SLOP).filter(|found| found.fraction > Fx::ZERO)?;
    let rotation = rotation_by(swept.motions[0].turn * found.fraction).turn(swept.start.rotation_a);
    let sinks = || swept.time_of_impact(-SPECULATIVE_DISTANCE * 2, -SPECULATIVE_DISTANCE / 2).is_some();
    (faces_up(rotation, found.manifold.normal) && sinks()).then_some(found)
}

/// When `b` must stop, if it would otherwise get so deep into `a` that a contact might push it out on the far side.
///
/// The centroid of a convex shape is at least two thirds of its half width from its surface, so it stays on its own side
/// at any smaller depth. The guard acts at half the half width, which leaves shallower overlaps to the solver and lets a
/// shape slide over seams. It stops the shape well short of that, so that the next step starts with room to move.
fn penetration(swept: &SweptPair<'_>) -> Option<SweptHit> {
    let depth = |sixteenths: i32| -swept.start.b.min_extent / 16 * sixteenths;
    if swept.start.b.min_extent >= SLOP {
        let deep = swept.time_of_impact(depth(9), depth(8))?;
        if deep.fraction > Fx::ZERO {
            let shallow = swept.time_of_impact(depth(2), depth(1));
            return shallow.filter(|shallow| shallow.fraction < deep.fraction).or(Some(deep));
        }
        if deep.separation > depth(10) {
            return swept.time_of_closing(deep.separation).and(Some(deep));
        }
    }
    penetration_of_middle(swept)
}

/// For a shape that starts deep in `a`, or is too thin for a depth to tell: when a point in its middle must stop. An
/// overlap is pushed out on the side where that point is.
fn penetration_of_middle(swept: &SweptPair<'_>) -> Option<SweptHit> {
    let (whole, [obstacle, own]) = (swept.start, swept.motions);
    let (point, middle) = (Hull::stroke(Fx::ZERO, Fx::ZERO), whole.rotation_b.rotate(whole.b.interior_point()));
    let swept = SweptPair {
        start: Pair { b: &point, offset: whole.offset.plus(middle), ..whole },
        motions: [obstacle, Movement { arm: own.arm.plus(middle), ..own }],
    };
    let clearance = (whole.b.min_extent / 10).max(SLOP / 50);
    match swept.time_of_impact(clearance, clearance * 2)? {
        found if found.fraction > Fx::ZERO => swept.time_of_impact(clearance / 2, clearance).and(Some(found)),
        found if found.separation < Fx::ZERO => None,
        found => swept.time_of_closing(found.separation).and(Some(found)),
    }
}
