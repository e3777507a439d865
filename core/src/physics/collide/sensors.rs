//! Which shapes are inside which sensors.

use super::active::ActiveSet;
use super::broad_phase::BroadPhase;
use super::narrow_phase::pair;
use super::neighbours::kind;
use super::proxy::{Proxy, class};
use crate::geometry::{Pair, SLOP, SweptPair};
use crate::physics::model::contact::Overlap;
use crate::physics::model::shape_record::SENSOR;
use crate::physics::model::state::State;
use crate::storage::Buf;
use crate::{Capacity, Error, Event, EventKind, Fx, Memory};

fn is_active(proxy: &Proxy) -> bool {
    matches!(proxy.class, class::KINEMATIC | class::AWAKE)
}

pub(crate) struct Sensors<'s> {
    /// The step's overlaps, until they trade places with the state's.
    found: Buf<'s, Overlap>,
}

impl<'s> Sensors<'s> {
    pub(crate) fn new(memory: &mut Memory<'s>, capacity: Capacity) -> Result<Self, Error> {
        Ok(Self { found: memory.take_growing(capacity.overlaps as usize)? })
    }

    pub(crate) fn grow(&mut self, overlaps: usize) {
        self.found.grow(overlaps);
    }

    /// Updates the overlaps and raises their events. The bodies have moved, but their proxies are still at the start.
    pub(crate) fn update(&mut self, state: &mut State<'s>, broad_phase: &mut BroadPhase<'_>, active: &ActiveSet<'_>) {
        if broad_phase.sensors == 0 && state.overlaps.is_empty() {
            return;
        }
        let len = self.find_overlaps(state, broad_phase, active);
        let found = &mut self.found[..len];
        found.sort_unstable();
        if *found == *state.overlaps && state.edits.is_empty() {
            return;
        }
        for index in 0..state.overlaps.len() {
            let old = state.overlaps[index];
            if was_removed(state, old) || found.binary_search(&old).is_err() {
                state.raise(Event::bare(
                    EventKind::Exit,
                    state.former_party(old.sensor),
                    state.former_party(old.visitor),
                ));
            }
        }
        let mut kept = 0;
        for index in 0..len {
            let overlap = found[index];
            if !was_inside(state, overlap) {
                let enter = Event::bare(EventKind::Enter, state.party(overlap.sensor), state.party(overlap.visitor));
                state.raise(enter);
                if !stays_inside(state, &broad_phase.proxies, overlap) {
                    state.raise(Event { kind: EventKind::Exit, ..enter });
                    continue;
                }
            }
            found[kept] = overlap;
            kept += 1;
        }
        state.overlaps.swap_in(&mut self.found, kept);
    }

    /// Fills `found` with the pairs that end the step overlapping or crossed during it, and counts them.
    fn find_overlaps(
        &mut self,
        state: &mut State<'_>,
        broad_phase: &mut BroadPhase<'_>,
        active: &ActiveSet<'_>,
    ) -> usize {
        broad_phase.bound_paths(state, active, kind::SENSOR, |proxy, _| proxy.mask != 0);
        let (proxies, limit, mut count): (&[Proxy], _, usize) = (&broad_phase.proxies, state.overlaps.limit(), 0);
        let mut keep = |overlap: Overlap| {
            if count < limit && self.found.grow(count + 1) {
                self.found[count] = overlap;
            }
            count = count.saturating_add(1);
        };
        // Pairs in which nothing has moved or changed stay as they are.
        let is_idle = |shape: u32| !is_active(&proxies[shape as usize]) && state.edit_of[shape] == 0;
        state.overlaps.iter().filter(|old| is_idle(old.sensor) && is_idle(old.visitor)).for_each(|&old| keep(old));

        for shape in broad_phase.bounded.iter() {
            let own = &proxies[shape as usize];
            // Where both are active, it is the visitor that finds the sensor.
            let kinds = if own.has(SENSOR) { kind::STATIC | kind::ASLEEP } else { kind::SENSOR };
            for &near in broad_phase.neighbours.of(shape, own, kinds) {
                let other = &proxies[near as usize];
                if other.kinds() & kinds == 0 || !own.may_meet(other) {
                    continue;
                }
                let overlap = if own.has(SENSOR) {
                    Overlap { sensor: shape, visitor: near }
                } else {
                    Overlap { sensor: near, visitor: shape }
                };
                let [sensor, visitor] = [overlap.sensor, overlap.visitor].map(|shape| &proxies[shape as usize]);
                let crossed = || {
                    let motions = [sensor, visitor].map(|proxy| proxy.movement(active.sweep(proxy.slot)));
                    let start = pair(state, (overlap.sensor, overlap.visitor), sensor, visitor);
                    let swept = SweptPair { start, motions };
                    swept.has_motion() && !was_inside(state, overlap) && swept.time_of_impact(-SLOP, Fx::ZERO).is_some()
                };
                if stays_inside(state, proxies, overlap) || crossed() {
                    keep(overlap);
                }
            }
        }
        let len = count.min(limit);
        state.header.dropped_contacts = state.header.dropped_contacts.saturating_add((count - len) as u32);
        state.note_room(state.overlaps.check_room(count));
        // The two trade places, and a restore may have grown the state's.
        state.overlaps.grow(self.found.len());
        self.found.grow(state.overlaps.room());
        len
    }
}

pub(crate) fn was_removed(state: &State<'_>, overlap: Overlap) -> bool {
    state.was_removed(overlap.sensor) || state.was_removed(overlap.visitor)
}

pub(crate) fn was_inside(state: &State<'_>, overlap: Overlap) -> bool {
    state.overlaps.binary_search(&overlap).is_ok() && !was_removed(state, overlap)
}

/// Whether the pair counts as overlapping once the step is over. `proxies` are as the step began.
///
/// A character stands still during a step and moves after it. A shape that it is overtaking would leave in each step and be
/// entered again by each move, so with a character, an overlap at the start of the step counts too.
fn stays_inside(state: &State<'_>, proxies: &[Proxy], overlap: Overlap) -> bool {
    let [sensor, visitor] = [overlap.sensor, overlap.visitor].map(|shape| &proxies[shape as usize]);
    let has_character = || [sensor, visitor].iter().any(|proxy| state.motions[proxy.body].character != 0);
    is_inside(state, overlap)
        || (has_character() && overlaps(&pair(state, (overlap.sensor, overlap.visitor), sensor, visitor)))
}

/// Whether the shapes overlap where their bodies now are.
pub(super) fn is_inside(state: &State<'_>, overlap: Overlap) -> bool {
    let [(a, center_a, rotation_a), (b, center_b, rotation_b)] = [overlap.sensor, overlap.visitor].map(|shape| {
        let (hull, body) = (&state.shapes[shape].hull, state.shapes[shape].links.body);
        (hull, state.motions[body].locate(hull.center, &state.bodies[body].mass_data), state.motions[body].rotation)
    });
    overlaps(&Pair { a, b, rotation_a, rotation_b, offset: center_b.minus(center_a) })
}

fn overlaps(pair: &Pair<'_>) -> bool {
    pair.manifold(Fx::ZERO).is_some_and(|manifold| manifold.deepest().separation <= Fx::ZERO)
}
