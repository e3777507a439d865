//! Finds the *hubs*: bodies on which so many joints act, for their mass, that the iterative solver would diverge.
//!
//! Each joint of a hub undoes the work of those before it, so a Gauss-Seidel sweep turns the error more than it shrinks it,
//! and warm starting feeds that back. Take `n` like joints, whose other bodies each have `r` times the hub's mass, or its
//! inertia. A substep's spectral radius is then below one for any `r` while `n` is three or less, and otherwise while
//! `r (n - 3) < 3`, with a little to spare. Sweeping back in the reverse order does not help.

use super::HUB;
use crate::physics::collide::active::ActiveSet;
use crate::physics::model::joint::JointParams;
use crate::physics::model::state::State;
use crate::physics::solve::joints::Member;
use crate::{Fx, JointKind};

/// See `grip_of`.
const RIGID_GRIP: u16 = 3;
/// Four joints that hold an angle, or six others. With fewer of those it takes a load that is heavy in its own right.
const HUB_GRIP: u32 = 12;
/// The `3` above, both as a number of joints and as the bound.
const STABLE_JOINTS: i32 = 3;
/// One very heavy neighbour does no more harm than this `r`.
const MAX_RATIO: i32 = 4;

/// What a joint counts toward `HUB_GRIP`. A spring that holds nothing is too soft to count.
#[inline(always)]
pub(in super::super) fn grip_of(params: &JointParams) -> u16 {
    match params.kind {
        JointKind::Prismatic => RIGID_GRIP,
        JointKind::Weld if params.spring.is_none() => RIGID_GRIP,
        JointKind::Distance if params.spring.is_some() && params.limits.is_none() => 0,
        _ => 2,
    }
}

/// Starts `flags`, which is by slot, with each body's grip and with `HUB` for the hubs. Says whether there are any.
pub(super) fn find(state: &State<'_>, active: &ActiveSet<'_>, members: &[Member], flags: &mut [u32]) -> bool {
    flags.fill(0);
    let mut is_found = false;
    for member in members {
        for slot in member.moved_slots {
            let flags = &mut flags[slot as usize];
            let before = core::mem::replace(flags, *flags + u32::from(member.grip));
            if *flags >= HUB_GRIP && before < HUB_GRIP && slot != 0 && is_outweighed(state, active.body_in(slot)) {
                (*flags, is_found) = (*flags | HUB, true);
            }
        }
    }
    is_found
}

/// Whether the mean `r` of the body's joints is beyond the bound.
#[inline(never)]
fn is_outweighed(state: &State<'_>, body: u32) -> bool {
    let (own, most) = (&state.bodies[body].mass_data, Fx::from_int(MAX_RATIO));
    let (mut count, mut sum) = (0, Fx::ZERO);
    for record in state.structural_joints_of(body).map(|joint| &state.joints[joint]) {
        let (params, other) = (record.params(), record.other(body));
        let (grip, mass) = (grip_of(&params), state.bodies[other].movable_mass());
        if grip == 0 {
            continue;
        }
        // The square of the radius at which the other's mass turns with the body.
        let span = || state.motions[other].center.minus(state.motions[body].center).length_squared();
        let gyration = state.bodies[other].mass_data.gyration;
        let square = match params.kind {
            _ if grip == RIGID_GRIP => span() + gyration * gyration,
            JointKind::Wheel => span(),
            _ => record.frame.anchors[record.side(body)].minus(own.center).length_squared(),
        };
        let ratio = if mass == Fx::ZERO { most } else { (mass / own.mass).max(own.spin_from(mass * square)) };
        // One row meets about half of a motion in any direction.
        sum += (if params.kind == JointKind::Distance { ratio / 2 } else { ratio }).min(most);
        count += 1;
    }
    sum * (count - STABLE_JOINTS) >= Fx::from_int(STABLE_JOINTS * count)
}
