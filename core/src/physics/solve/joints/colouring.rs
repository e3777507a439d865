//! Greedy graph colouring, as for contacts: gives each joint a lane, so that those of a batch share no body that they move.
//!
//! A joint's colour depends only on the earlier joints of its own bodies. Joints of one colour can swap places without
//! changing a bit, so like ones are put side by side, where their batch can skip what none of them needs.

use super::Member;
use super::batch::JointBatch;
use crate::math::lanes::BATCH;
use crate::storage::NONE;

/// The last is for joints that fit no other, and is solved a lane at a time.
const COLOURS: usize = 32;
/// See `Member::class`.
pub(super) const CLASSES: usize = 4;

/// Each colour starts a new batch while there is room for that. Batches are large, so the room is only for a few.
pub(super) fn most_batches(joints: usize) -> usize {
    joints.div_ceil(BATCH) + (joints / BATCH).min(8)
}

/// Gives a lane to each member whose `lane` is not `NONE`, and clears the batches that they need. Returns how many those are.
/// `taken` has an entry for each slot.
pub(super) fn assign_lanes(members: &mut [Member], taken: &mut [u32], batches: &mut [JointBatch]) -> usize {
    let (mut places, mut count, mut colours) = ([[0_u32; CLASSES]; COLOURS], 0, 0);
    taken.fill(0);
    for member in members.iter_mut().filter(|member| member.lane != NONE) {
        let [a, b] = member.moved_slots.map(|slot| slot as usize);
        let colour = ((taken[a] | taken[b]) & u32::MAX >> 1).trailing_ones() as usize;
        (taken[a], taken[b], taken[0]) = (taken[a] | 1 << colour, taken[b] | 1 << colour, 0);
        member.lane = (colour * CLASSES) as u32 + u32::from(member.class);
        places.as_flattened_mut()[member.lane as usize] += 1;
        (count, colours) = (count + 1, colours.max(colour + 1));
    }
    let (mut spare, mut next) = (batches.len() * BATCH - count, 0_usize);
    for (colour, places) in places[..colours].iter_mut().enumerate() {
        let (padding, cleared) = (next.next_multiple_of(BATCH) - next, next.div_ceil(BATCH));
        if padding <= spare {
            (spare, next) = (spare - padding, next + padding);
        } else {
            batches[cleared - 1].serial = 1;
        }
        places.iter_mut().for_each(|place| next += core::mem::replace(place, next as u32) as usize);
        for batch in &mut batches[cleared..next.div_ceil(BATCH)] {
            batch.clear();
            batch.serial = (colour == COLOURS - 1).into();
        }
    }
    for member in members.iter_mut().filter(|member| member.lane != NONE) {
        let place = &mut places.as_flattened_mut()[member.lane as usize];
        (member.lane, *place) = (*place, *place + 1);
    }
    next.div_ceil(BATCH)
}
