//! Continuous collision, the guard against tunnelling: after the solve, it takes back any motion that crossed something.
//!
//! Speculative contacts stop nearly everything, but they are linear, and follow the motion that was predicted. A body can
//! be struck or dragged off that, an obstacle can turn into it, and enough weight can press it through a soft contact. So
//! each body at risk is swept along its real motion, against the real motion of its obstacles. From the time of impact on,
//! it moves with the obstacle and slides along it. It keeps its velocity, which the next step's contact corrects.
//!
//! This file picks the bodies and orders the work. `deflection` corrects one body.

use super::active::{ActiveSet, Sweep};
use super::broad_phase::BroadPhase;
use super::deflection::{Obstacles, deflect, gives_way, is_massive, only_grazes, risk};
use super::neighbours::kind;
use super::proxy::{FAST_BODY, IMMOVABLE, Proxy, class};
use crate::geometry::manhattan;
use crate::physics::model::contact::SUNK;
use crate::physics::model::state::State;
use crate::storage::{BitWalk, Buf};
use crate::{Capacity, Error, Memory};

/// Whether a shape moved more than a third of its half width. If neither shape of a pair did, they cannot have crossed.
#[inline(always)]
fn moved_far(proxy: &Proxy, sweep: &Sweep) -> bool {
    (manhattan(sweep.travel) + proxy.swing(sweep.turn)).to_bits() * 3 > proxy.min_extent.to_bits()
}

pub(crate) struct TimeOfImpact<'s> {
    /// By slot, the bits of [`risk`]. Those of slot 0 mean nothing.
    risks: Buf<'s, u8>,
}

impl<'s> TimeOfImpact<'s> {
    pub(crate) fn new(memory: &mut Memory<'s>, capacity: Capacity) -> Result<Self, Error> {
        Ok(Self { risks: memory.take_growing(capacity.slots())? })
    }

    pub(crate) fn grow_slots(&mut self, slots: usize) {
        self.risks.grow(slots);
    }

    /// Corrects the motions that crossed something. The bodies have moved, but their proxies are still at the start.
    pub(crate) fn stop_tunnelling(
        &mut self,
        state: &mut State<'_>,
        broad_phase: &mut BroadPhase<'_>,
        active: &mut ActiveSet<'_>,
        any_sunk: bool,
    ) {
        let is_at_risk = |proxy: &Proxy, sweep: &Sweep| moved_far(proxy, sweep) && proxy.can_collide();
        let obstacles = if broad_phase.fast_shapes > 0 { kind::AWAKE } else { kind::LEVEL };
        broad_phase.bound_paths(state, active, obstacles, is_at_risk);
        let any_moved_far = !broad_phase.bounded.is_empty();
        if !any_moved_far && !any_sunk {
            return;
        }

        let risks = &mut self.risks[..active.slot_count()];
        risks.fill(0);
        if any_sunk {
            find_pressed(risks, state, &broad_phase.proxies);
        }
        if any_moved_far {
            find_risks(risks, state, broad_phase);
        }

        // The level comes first, since a dynamic obstacle may itself be stopped by it.
        deflect_all(risks, state, broad_phase, active, Obstacles::Level);
        if broad_phase.fast_shapes > 0 && deflect_all(risks, state, broad_phase, active, Obstacles::All) {
            find_crushers(risks, broad_phase);
            deflect_all(risks, state, broad_phase, active, Obstacles::Trapped);
        }
    }
}

/// Corrects the bodies that are at risk from `obstacles`, and returns whether any is trapped. They go in the order of their
/// indices, and each sees the corrected motion of those before it.
fn deflect_all(
    risks: &mut [u8],
    state: &mut State<'_>,
    broad_phase: &mut BroadPhase<'_>,
    active: &mut ActiveSet<'_>,
    obstacles: Obstacles,
) -> bool {
    let wanted = match obstacles {
        Obstacles::Level => risk::LEVEL,
        Obstacles::All => risk::DYNAMIC,
        Obstacles::Trapped => risk::CRUSHES,
    };
    if risks[1..].iter().fold(0, |any, risk| any | risk) & wanted == 0 {
        return false;
    }
    let (mut walk, mut any_trapped) = (BitWalk::default(), false);
    while let Some(body) = walk.next(&broad_phase.active_bodies) {
        let slot = active.slot_of(body) as usize;
        if risks[slot] & wanted != 0 && deflect(state, broad_phase, active, risks, body, obstacles) {
            risks[slot] |= risk::TRAPPED;
            any_trapped = true;
        }
    }
    any_trapped
}

/// Marks the bodies that are pressed deep into the level, or into a massive body if either is `fast`.
fn find_pressed(risks: &mut [u8], state: &State<'_>, proxies: &[Proxy]) {
    for contact in state.contacts.iter().filter(|contact| contact.has(SUNK)) {
        let [a, b] = [contact.a, contact.b].map(|shape| &proxies[shape as usize]);
        if b.is_level() {
            risks[a.slot as usize] |= if a.has(IMMOVABLE) { 0 } else { risk::LEVEL | risk::PRESSED };
        } else {
            let (own, other) = if gives_way(state, a, b) { (a, b) } else { (b, a) };
            risks[own.slot as usize] |= if is_massive(state, own, other) { risk::DYNAMIC | risk::PRESSED } else { 0 };
        }
    }
}

/// Marks the bodies that a shape which moved far puts at risk: of each pair that it is in, the one that would give way.
fn find_risks(risks: &mut [u8], state: &State<'_>, broad_phase: &mut BroadPhase<'_>) {
    let BroadPhase { proxies, neighbours, bounded, fast_shapes, .. } = broad_phase;
    for shape in bounded.iter() {
        let own = &proxies[shape as usize];
        // The level and the sleepers are in its list, but awake shapes take a search.
        let (listed, awake) = match own.class {
            class::KINEMATIC => (0, kind::AWAKE | kind::CROWDED),
            _ if *fast_shapes == 0 || neighbours.crowded.contains(shape) => (kind::LEVEL, 0),
            _ => (kind::LEVEL | kind::ASLEEP, if own.has(FAST_BODY) { kind::AWAKE } else { kind::FAST }),
        };
        for kinds in [listed, awake].into_iter().filter(|&kinds| kinds != 0) {
            let (candidates, crowded) = neighbours.with_crowded(shape, own, kinds);
            for &near in candidates {
                let other = &proxies[near as usize];
                if other.kinds() & kinds == 0 || !own.may_meet(other) {
                    continue;
                }
                if other.class == class::STATIC {
                    risks[own.slot as usize] |= if only_grazes(own, other) { 0 } else { risk::LEVEL };
                } else if own.is_level() || other.is_level() {
                    risks[if own.is_level() { other.slot } else { own.slot } as usize] |= risk::LEVEL;
                } else if (own.flags | other.flags) & FAST_BODY != 0 && !crowded.contains(near) {
                    risks[if gives_way(state, own, other) { own.slot } else { other.slot } as usize] |= risk::DYNAMIC;
                }
            }
        }
    }
}

/// Marks the awake bodies around each trapped one.
#[cold]
fn find_crushers(risks: &mut [u8], broad_phase: &mut BroadPhase<'_>) {
    let BroadPhase { proxies, neighbours, active_shapes, .. } = broad_phase;
    for shape in active_shapes.iter() {
        let own = &proxies[shape as usize];
        if risks[own.slot as usize] & risk::TRAPPED == 0 {
            continue;
        }
        let (candidates, crowded) = neighbours.with_crowded(shape, own, kind::AWAKE);
        for &near in candidates {
            let other = &proxies[near as usize];
            if other.class == class::AWAKE && own.may_meet(other) && !crowded.contains(near) {
                risks[other.slot as usize] |= risk::CRUSHES;
            }
        }
    }
}
