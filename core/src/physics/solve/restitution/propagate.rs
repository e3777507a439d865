//! Collides bodies through any number of contacts.
//!
//! In each round, the contacts that close faster than the bounce speed collide at once, and the others do nothing. That
//! may make further contacts close, which collide in the next round. The scheme is known as generalized reflections: a
//! symmetric impact stays symmetric, and a row of balls passes a blow to its last.
//!
//! A collision follows Poisson's rule. *Compression* finds the impulses that stop the contacts from closing, and
//! *expansion* applies those again, times the restitution. Friction acts in both halves.

use super::{Member, Pass, restitutions};
use crate::math::{both, round};
use crate::physics::model::formats::{GAP_BITS, SPEED_BITS};
use crate::physics::solve::kernel::{Contacts, OPEN_GAP};
use crate::physics::solve::row::RATIO_BITS;

/// Contacts that still close after this many rounds collide in the next step.
const MAX_ROUNDS: u32 = 64;
/// About 1 mm/s, a thousandth of the default bounce speed.
const CONVERGED: i32 = 1 << (SPEED_BITS - 10);
/// The closing speed that is allowed to a point that does not touch.
const UNLIMITED: i32 = OPEN_GAP << (SPEED_BITS - GAP_BITS);

impl Pass<'_> {
    /// Starts from the bodies that have been marked as changed at any time.
    pub(super) fn propagate(&mut self, members: &mut [Member], selected: &mut [u32]) {
        // A point that was reached only after the impact has not pushed after all, and raises no hit.
        for member in members.iter().filter(|member| member.is_rewound != 0) {
            for point in (0..2).filter(|&point| !member.touches_at(point)) {
                self.batches[member.batch()].max_impulses[point].0[member.lane()] = 0;
            }
        }
        let mut last_round = 1;
        for _ in 0..MAX_ROUNDS {
            let mut len = 0;
            for (index, member) in members.iter().enumerate() {
                if self.has_changed_since(member, last_round) && self.is_colliding(member) {
                    selected[len] = index as u32;
                    len += 1;
                }
            }
            if len == 0 {
                return;
            }
            self.clock += 1;
            last_round = self.clock;
            self.collide(members, &selected[..len]);
        }
    }

    /// Whether a touching point closes faster than the bounce speed. If it did not when the step began, this speed is
    /// noted as its arrival, for the hit event.
    fn is_colliding(&mut self, member: &Member) -> bool {
        let (parting, mut any) = (self.relative_speeds(member), false);
        for point in (0..2).filter(|&point| member.touches_at(point) && parting[point] < -self.bounce_speed) {
            let arrival = &mut self.batches[member.batch()].start_speeds[point].0[member.lane()];
            if *arrival >= -self.bounce_speed {
                *arrival = parting[point];
            }
            any = true;
        }
        any
    }

    fn collide(&mut self, members: &mut [Member], selected: &[u32]) {
        for &index in selected {
            let member = &mut members[index as usize];
            // The shapes are about to part, so any impulses would be a poor start for the next step.
            (member.warm_start, member.expansion) = ([0; 3], 0);
            self.set_impulses(member, [0; 3]);
            self.mark_changed(member);
        }
        self.stop_closing(members, selected);
        for &index in selected {
            let member = &mut members[index as usize];
            let (batch, lane) = (&self.batches[member.batch()], member.lane());
            let restitution = i64::from(restitutions(batch).0[lane]);
            let [first, second] =
                both!(|point| round::shift(i64::from(batch.impulses[point].0[lane]) * restitution, RATIO_BITS) as i32);
            member.expansion = first + second;
            self.set_impulses(member, [0; 3]);
            self.apply(member, [first, second, 0]);
        }
        self.stop_closing(members, selected);
    }

    fn stop_closing(&mut self, members: &[Member], selected: &[u32]) {
        self.iterate(members, selected, CONVERGED, |member, batch, speeds| {
            let allowances = both!(|point| if member.touches_at(point) { 0 } else { UNLIMITED });
            Contacts::single(batch, member.lane(), speeds).solve(allowances, Some(member.expansion), speeds)
        });
    }
}
