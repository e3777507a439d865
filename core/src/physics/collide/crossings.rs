//! Sensor crossings that happen between steps.
//!
//! A character moves outside the step, where the step's swept sensor test cannot see it. Each move therefore records the
//! pairs of a sensor and a solid shape that it brought into contact, and the next step raises their events.

use super::sensors::{is_inside, was_removed};
use crate::physics::model::body_record::FROZEN;
use crate::physics::model::contact::Overlap;
use crate::physics::model::crossing::{Crossing, Side};
use crate::physics::model::shape_record::SENSOR;
use crate::physics::model::state::State;
use crate::{Event, EventKind, Fx, Vec2};

/// Records that a move touched `pair`, which did not overlap at the last step. `entry` is the side on which they met, if
/// they still overlap, and `exit` is the side on which the move left them, if they do not.
///
/// Characters move one after another, but should act as if they moved at once. When one moves onto another that then
/// moves away on the same side, it was only following, and the record is withdrawn.
pub(crate) fn record(state: &mut State<'_>, pair: Overlap, entry: Side, exit: Side) {
    let (ids, len) = ([pair.sensor, pair.visitor].map(|shape| state.shape_id(shape)), state.crossings.len());
    match state.crossings.binary_search_by_key(&ids, Crossing::pair) {
        Ok(place) if state.crossings[place].entry().agrees_with(exit) => {
            state.crossings[place..].rotate_left(1);
            state.crossings.truncate(len - 1);
        }
        Ok(_) => {}
        Err(place) => {
            if state.crossings.push(Crossing::new(ids, entry)) {
                state.crossings[place..].rotate_right(1);
            }
            state.note_room(state.crossings.check_room(len + 1));
        }
    }
}

/// Raises `Enter` and `Exit` for each crossing, and removes them all. It runs before the step moves anything.
///
/// A pair that still overlaps is left to the step's own test, which starts from here. If the step is about to move
/// either shape, it may bring the two together again: a shape that was just overtaken catches up with the character,
/// which has yet to make its next move. Such a pair joins the overlaps, so it enters once and the step raises its `Exit`.
pub(crate) fn report(state: &mut State<'_>) {
    let old_len = state.overlaps.len();
    let mut needed = old_len;
    for place in 0..state.crossings.len() {
        // Since the move, either shape may have been removed, or changed by `set_shape`.
        let [Ok(sensor), Ok(visitor)] = state.crossings[place].pair().map(|id| state.shape_index(id)) else { continue };
        let is_sensor = |shape: u32| state.shapes[shape].flags & SENSOR != 0;
        let pair = Overlap { sensor, visitor };
        if !is_sensor(sensor) || is_sensor(visitor) || is_inside(state, pair) {
            continue;
        }
        let enter = Event::bare(EventKind::Enter, state.party(sensor), state.party(visitor));
        state.raise(enter);
        // In a slot that has changed hands since the last step, an overlap would stand for the former shape.
        let is_new = !was_removed(state, pair) && state.overlaps[..old_len].binary_search(&pair).is_err();
        let joins = is_new && (is_moving(state, sensor) || is_moving(state, visitor));
        needed += usize::from(joins);
        if !(joins && state.overlaps.push(pair)) {
            state.raise(Event { kind: EventKind::Exit, ..enter });
        }
    }
    if needed > old_len {
        state.overlaps.sort_unstable();
        state.note_room(state.overlaps.check_room(needed));
    }
    state.crossings.clear();
}

fn is_moving(state: &State<'_>, shape: u32) -> bool {
    let body = state.shapes[shape].links.body;
    let motion = &state.motions[body];
    (motion.velocity != Vec2::ZERO || motion.spin != Fx::ZERO) && !motion.is_asleep() && !state.bodies[body].has(FROZEN)
}
