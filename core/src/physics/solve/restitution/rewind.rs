//! Takes back the impulses with which the substeps absorbed an impact.
//!
//! For free bodies, taking back all of them restores the velocities exactly. But a joint or a support may have carried
//! part of the impact, and its reaction stays, so that taking back all would add energy. Each group therefore takes back
//! only a share `k` of its impulses `P`. With `u` the relative speeds along the contacts' rows, which are linear in `k`,
//! the share is the one that restores `P · u` to what it was at the impact:
//!
//! ```text
//! k = (P · u_now - P · u_impact) / (P · u_now - P · u_all_taken_back),  held within 0 to 1
//! ```
//!
//! An impulse changes the kinetic energy by `P · (u_before + u_after) / 2`. So this gives back `k` times the energy
//! that the impulses absorbed, and never more.

use super::gather::steady_load;
use super::{Member, Pass};
use crate::Fx;
use crate::math::{UNIT_BITS, both, round};
use crate::physics::model::contact::Contact;
use crate::physics::model::formats::{GAP_BITS, MAX_IMPULSE, SPEED_BITS};
use crate::physics::model::state::State;

const WHOLE: i64 = 1 << UNIT_BITS;
/// A group that must keep more of its impulses than this is held by something. Gravity alone accounts for less.
const KEPT_IF_FREE: i64 = WHOLE / 8;

impl Pass<'_> {
    /// Rewinds the groups that were struck, and says whether there were any.
    pub(super) fn rewind(&mut self, state: &State<'_>, members: &mut [Member]) -> bool {
        let mut any = false;
        for member in members.iter_mut().filter(|member| member.is_rewound != 0) {
            member.is_rewound = self.group(member).is_struck;
            if member.is_rewound != 0 {
                let contact = &state.contacts[member.contact as usize];
                let speeds = [self.relative_speeds(member), self.speeds_at_impact(member, contact)];
                let [now, at_impact] = weighted_products(state, member, speeds);
                let group = self.group(member);
                group.share = [group.share[0] + now - at_impact, group.share[1] + now];
                any = true;
            }
        }
        if !any {
            return false;
        }
        let rewound = || members.iter().filter(|member| member.is_rewound != 0);
        for member in rewound() {
            self.apply(member, member.excess.map(|impulse| -impulse));
        }
        for member in rewound() {
            let [all_taken_back] = weighted_products(state, member, [self.relative_speeds(member)]);
            self.group(member).share[1] -= all_taken_back;
        }
        for member in members.iter_mut().filter(|member| member.is_rewound != 0) {
            let group = self.group(member);
            let kept = WHOLE - ratio(group.share);
            group.is_anchored |= u16::from(kept > KEPT_IF_FREE || member.slots.contains(&0));
            if kept != 0 {
                self.apply(
                    member,
                    member.excess.map(|impulse| round::shift(i64::from(impulse) * kept, UNIT_BITS) as i32),
                );
            }
            member.warm_start = steady_load(&self.links[member.contact as usize], member.warm_start);
        }
        true
    }

    /// As `relative_speeds`, when the points met. One that fell through a gap `s` closed at `sqrt(v² + 2as)`.
    fn speeds_at_impact(&self, member: &Member, contact: &Contact) -> [i32; 3] {
        let (link, batch, lane) = (&self.links[member.contact as usize], &self.batches[member.batch()], member.lane());
        let [a, b] = link.slots.map(|slot| self.integrators[slot as usize].gains.map(i64::from));
        let (x, y) = (b[0] - a[0], b[1] - a[1]);
        let pull = -contact.normal.project(x, y);
        let [first, second] = both!(|point| {
            let arrival = i64::from(batch.start_speeds[point].0[lane]);
            if arrival >= 0 || pull == 0 || member.excess[point] == 0 {
                arrival
            } else {
                // The pull is below 2^29, and the gap and the speed below 2^31, so the sum fits.
                let fallen = (i64::from(self.timing.gap(link.separations[point]))
                    - i64::from(batch.gaps[point].0[lane].max(0)))
                .max(0);
                -(arrival * arrival + ((2 * pull * fallen) << (SPEED_BITS - GAP_BITS))).max(0).isqrt()
            }
        });
        let slid = contact.normal.perp().project(x, y) * i64::from(self.timing.substeps);
        let sliding = i64::from(self.totals[member.batch()].sliding.0[lane]) + slid;
        [first, second, sliding].map(|speed| speed.clamp(-i64::from(MAX_IMPULSE), MAX_IMPULSE.into()) as i32)
    }
}

/// `P · u` for a member's excess and each of `speeds`. The solver's impulses are over the pair's reduced mass, so it is
/// multiplied back in. The results have `SPEED_BITS + 32` fraction bits and are below 2^100.
fn weighted_products<const N: usize>(state: &State<'_>, member: &Member, speeds: [[i32; 3]; N]) -> [i128; N] {
    let contact = &state.contacts[member.contact as usize];
    let [a, b] = [contact.a, contact.b].map(|shape| state.bodies[state.shapes[shape].links.body].movable_mass());
    let (light, heavy) = (a.min(b), a.max(b));
    let reduced_mass = if light == Fx::ZERO { heavy } else { light * (heavy / (a + b)) };
    speeds.map(|speeds| {
        let product = (0..3).map(|row| i64::from(member.excess[row]) * i64::from(speeds[row])).sum();
        i128::from(round::shift(product, SPEED_BITS)) * i128::from(reduced_mass.to_bits())
    })
}

/// Held within 0 to 1, with `UNIT_BITS`.
fn ratio([numerator, denominator]: [i128; 2]) -> i64 {
    if numerator >= denominator {
        return WHOLE;
    }
    if numerator <= 0 {
        return 0;
    }
    let down = (i128::BITS - denominator.leading_zeros()).saturating_sub(32);
    round::div(((numerator >> down) as i64) << UNIT_BITS, (denominator >> down) as i64)
}
