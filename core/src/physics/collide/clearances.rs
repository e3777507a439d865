//! Spares the narrow phase the awake pairs whose bounds meet, but which are known to be too far apart for a contact.
//!
//! In a resting heap they are many, and the same ones on every step. Each shape has an *odometer*, which bounds how far any
//! point of it has ever moved, restores included. A pair that is found to be apart is noted with the sum of readings at
//! which that gap could be used up. This is a cache: a pair that it skips would have had no contact.

use bytemuck::{Pod, Zeroable};

use super::active::Sweep;
use super::proxy::Proxy;
use crate::geometry::Pair;
use crate::physics::model::contact::{Contact, SPECULATIVE_DISTANCE, pair_key};
use crate::storage::Buf;
use crate::{Angle, Error, Fx, Memory, Vec2, fx};

/// Lengths count in 2^-16 m.
const SHIFT: u32 = 16;
/// No wider gap is noted, so a move of this much ends all of a shape's notes.
const MAX_GAP: Fx = fx!(0.25);
const MAX_UNITS: i64 = MAX_GAP.to_bits() >> SHIFT;
/// Several times the error of the narrow phase's distances.
const SLACK: Fx = fx!(0.002);
/// Pairs that move further in a step are not noted, since the note would not last.
const MAX_LEAD: i32 = (fx!(0.015).to_bits() >> SHIFT) as i32;
/// A pair that turns further in a step is always measured: its time of impact may run out of iterations.
const MAX_TURN: Fx = fx!(0.015);
/// At this reading everything starts afresh, so that sums fit an `i32`.
const MAX_READING: i32 = 1 << 29;
/// The notes for each shape.
const NOTES: usize = 8;

/// A shape's notes on shapes of higher index.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Notes {
    others: [u32; NOTES],
    /// The two are apart while their readings add up to less.
    limits: [i32; NOTES],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Odometer {
    reading: i32,
    /// What it would read after the predicted sweep.
    ahead: i32,
}

pub(super) struct Clearances<'s> {
    /// Both by shape.
    notes: Buf<'s, Notes>,
    odometers: Buf<'s, Odometer>,
    /// About what gravity adds to every sweep. Only relative travel closes a gap.
    pub(super) common_travel: Vec2,
    /// Whether the last pairing made or used a note. If not, the next looks for none.
    pub(super) is_in_use: bool,
}

/// Rounds up, and stops at the widest gap.
#[inline(always)]
fn to_units(bits: i64) -> i32 {
    ((bits + ((1 << SHIFT) - 1)) >> SHIFT).min(MAX_UNITS) as i32
}

impl<'s> Clearances<'s> {
    pub(super) fn new(memory: &mut Memory<'s>, shapes: u32) -> Result<Self, Error> {
        let (notes, odometers) = (memory.take_growing(shapes as usize)?, memory.take_growing(shapes as usize)?);
        Ok(Self { notes, odometers, common_travel: Vec2::ZERO, is_in_use: false })
    }

    pub(super) fn grow(&mut self, shapes: u32) {
        self.notes.grow(shapes as usize);
        self.odometers.grow(shapes as usize);
    }

    /// Ends the notes on a shape that may have changed in any way.
    pub(super) fn forget(&mut self, shape: u32) {
        self.advance(shape, MAX_UNITS as i32);
    }

    /// Follows a shape whose body has come from another pose.
    #[inline(always)]
    pub(super) fn follow_move(&mut self, shape: u32, proxy: &Proxy, (anchor, angle): (Vec2, Angle)) {
        let (x, y) = proxy.anchor.minus(anchor).bits();
        // Turns have 32 fraction bits and are at most a half, radii are under 256 m, and 7 is over 2π.
        let arc = (proxy.angle - angle).signed().abs() * (((proxy.swing_radius.to_bits() + 0xFFFF) >> 16) * 7);
        self.advance(shape, to_units(x.abs() + y.abs() + (arc >> 16)));
    }

    #[inline(always)]
    fn advance(&mut self, shape: u32, units: i32) {
        let reading = &mut self.odometers[shape as usize].reading;
        *reading += units;
        if *reading > MAX_READING {
            self.clear();
        }
    }

    #[cold]
    fn clear(&mut self) {
        bytemuck::fill_zeroes(&mut self.notes);
        bytemuck::fill_zeroes(&mut self.odometers);
    }

    /// Follows the sweep that is predicted for a shape, on which it swings by `swing`.
    #[inline(always)]
    pub(super) fn predict(&mut self, shape: u32, sweep: &Sweep, swing: Fx) {
        let (x, y) = sweep.travel.minus(self.common_travel).bits();
        let is_spinning = (swing != Fx::ZERO) & (sweep.turn.to_bits().abs() > MAX_TURN.to_bits());
        let swing = swing.to_bits() + i64::from(is_spinning) * MAX_GAP.to_bits();
        let odometer = &mut self.odometers[shape as usize];
        odometer.ahead = odometer.reading + to_units(x.abs() + y.abs() + swing);
    }

    /// Tells whether two awake shapes are known to need no contact in this step. If so, they had none in the last.
    #[inline(always)]
    pub(super) fn test(&self) -> impl Fn(u32, u32) -> bool {
        let (notes, odometers): (&[Notes], &[Odometer]) = (&self.notes, &self.odometers);
        #[inline(always)]
        move |a, b| {
            let (notes, sum) = (&notes[a as usize], odometers[a as usize].ahead + odometers[b as usize].ahead);
            let mut any = 0;
            for i in 0..NOTES {
                any |= -i32::from(notes.others[i] == b) & (sum - notes.limits[i]);
            }
            any < 0
        }
    }

    /// Notes the gap between two awake shapes that have no contact, if they are slow.
    #[inline]
    pub(super) fn note<'a>(&mut self, (a, b): (u32, u32), pair: impl FnOnce() -> Pair<'a>) {
        let [ours, theirs] = [a, b].map(|shape| self.odometers[shape as usize]);
        let readings = ours.reading + theirs.reading;
        if ours.ahead + theirs.ahead - readings > MAX_LEAD {
            return;
        }
        let room = pair().gap_up_to(MAX_GAP) - SPECULATIVE_DISTANCE - SLACK;
        if room <= Fx::ZERO {
            return;
        }
        let (notes, odometers) = (&mut self.notes[a as usize], &self.odometers);
        // It replaces the pair's own note, or else the one with the least room left.
        let worth = |&i: &usize| match notes.others[i] {
            other if other == b => i32::MIN,
            other => notes.limits[i] - odometers[other as usize].reading,
        };
        let place = (0..NOTES).min_by_key(worth).unwrap_or(0);
        (notes.others[place], notes.limits[place]) = (b, readings + (room.to_bits() >> SHIFT) as i32);
        self.is_in_use = true;
    }

    /// Ends the note on a pair that has come to have a contact, which the pairing must be left to keep or to end.
    #[inline(always)]
    pub(super) fn follow_contact(&mut self, contact: &Contact) {
        let notes = &mut self.notes[contact.a as usize];
        for i in 0..NOTES {
            notes.limits[i] &= -i32::from(notes.others[i] != contact.b);
        }
    }

    /// See `World::validate`. `gap` gives how far apart two shapes are, if it is less than some length.
    pub(super) fn validate(&self, shapes: u32, lists: [&[Contact]; 2], gap: impl Fn((u32, u32), Fx) -> Fx) {
        for (notes, a) in self.notes.iter().zip(0..shapes) {
            for (&b, &limit) in notes.others.iter().zip(&notes.limits) {
                let room = limit - self.odometers[a as usize].reading - self.odometers[b as usize].reading;
                if room > 0 {
                    let is_paired =
                        lists.iter().any(|list| list.binary_search_by_key(&pair_key(a, b), Contact::key).is_ok());
                    assert!(!is_paired, "shapes {a} and {b} have both a contact and a clearance");
                    let least = Fx::raw(i64::from(room) << SHIFT) + SPECULATIVE_DISTANCE;
                    assert!(gap((a, b), least) >= least, "shapes {a} and {b} are closer than is noted");
                }
            }
        }
    }
}
