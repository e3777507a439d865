//! Sensor crossings that happen between steps.
//!
//! A character moves outside the step, where the step's swept sensor test cannot see it. Each move therefore records the
//! pairs of a sensor and a solid shape that it brought into contact, and the next step raises their events.

use super::sensors::is_inside;
use crate::physics::model::contact::Overlap;
use crate::physics::model::crossing::{Crossing, Side};
use crate::physics::model::shape::SENSOR;
use crate::physics::model::state::State;
use crate::{Event, EventKind};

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
/// A pair that still overlaps is left to the step's own test, which starts from here.
pub(crate) fn report(state: &mut State<'_>) {
    for place in 0..state.crossings.len() {
        // Since the move, either shape may have been removed, or changed by `set_shape`.
        let [Ok(sensor), Ok(visitor)] = state.crossings[place].pair().map(|id| state.shape_index(id)) else { continue };
        let is_sensor = |shape: u32| state.shapes[shape].flags & SENSOR != 0;
        if is_sensor(sensor) && !is_sensor(visitor) && !is_inside(state, Overlap { sensor, visitor }) {
            let enter = Event::bare(EventKind::Enter, state.party(sensor), state.party(visitor));
            state.raise(enter);
            state.raise(Event { kind: EventKind::Exit, ..enter });
        }
    }
    state.crossings.clear();
}
