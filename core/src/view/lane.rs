//! A lane: one moment of the match, and the frames on either side of it.

use core::ops::RangeInclusive;

use super::Visible;
use super::projectiles::{Earlier, Flights};
use super::settled::Content;
use super::still::{Sample, Still};
use super::track::{Pose, Track};
use crate::Fx;
use crate::sim::Boxed;

pub(super) const LANES: usize = 3;
/// A lane waits for a timeline that has gone back by up to this many frames, as on a change of roster. It covers the
/// widest prediction window and input delay. Any further is a different timeline, and the lane starts afresh.
const MAX_WAIT: f64 = 64.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LaneId {
    Present,
    Preview,
    Confirmed,
}

/// A moment between two frames.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub(super) time: f64,
    from: u32,
    to: u32,
    /// The clock has moved since the update before.
    running: bool,
}

impl Span {
    /// How far from `from` to `to` the lane is, `ahead` frames after its update.
    pub(super) fn share(self, ahead: f64, interpolate: bool) -> Fx {
        if !interpolate || self.from >= self.to {
            return Fx::ONE;
        }
        let time = if self.running { self.time + ahead } else { self.time };
        Fx::from_f64(((time - f64::from(self.from)) / f64::from(self.to - self.from)).clamp(0.0, 1.0))
    }
}

#[derive(Clone)]
pub(super) struct Lane<G> {
    pub(super) game: Boxed<G>,
    /// `None` while the lane is not in use.
    pub(super) span: Option<Span>,
    pub(super) share: Fx,
}

/// What an update does with a lane.
pub(super) enum Plan<'a, G> {
    Unused,
    /// Its moment is not in the timeline yet, so it keeps the poses it has.
    Wait,
    Show(Shot<'a, G>),
}

/// The frames that a lane moves on to.
pub(super) struct Shot<'a, G> {
    pub(super) span: Span,
    pub(super) to: Still<'a, G>,
    /// Without it, the poses of the last update stand in.
    from: Option<Still<'a, G>>,
    /// The same `to` as in the last update.
    repeats: bool,
    /// The two frames of the last update, as the timeline has them now.
    revised: Option<[Still<'a, G>; 2]>,
}

impl<G: Clone> Lane<G> {
    pub(super) fn new(game: &G) -> Self {
        Self { game: Boxed::copy_of(game), span: None, share: Fx::ONE }
    }

    #[cfg(feature = "alloc")]
    pub(super) fn copy_from(&mut self, source: &Self) {
        self.game.copy_from(&source.game);
        (self.span, self.share) = (source.span, source.share);
    }

    /// Moves to the time that `clock` gives for the last one, within the frames that are `held`.
    pub(super) fn plan<'a>(
        &self,
        held: RangeInclusive<u32>,
        still: impl Fn(u32) -> Option<Still<'a, G>>,
        clock: impl FnOnce(Option<f64>) -> f64,
    ) -> Plan<'a, G> {
        let (oldest, newest) = (f64::from(*held.start()), f64::from(*held.end()));
        let last = self.span.filter(|last| (oldest..=newest + MAX_WAIT).contains(&last.time));
        let time = clock(last.map(|last| last.time)).max(oldest).min(newest);
        if last.is_some_and(|last| last.time > newest) {
            return Plan::Wait;
        }
        let to = (time as u32).saturating_add(1).min(*held.end());
        let span = Span { time, from: to.saturating_sub(1), to, running: last.is_none_or(|last| time > last.time) };
        // A timeline that went back to the very moment shown has no frame after it yet.
        let revised = last.and_then(|last| Some([still(last.from)?, still(last.to.min(*held.end()))?]));
        match still(to) {
            Some(to) => {
                Plan::Show(Shot { span, from: still(span.from).or(still(span.to)), to, repeats: false, revised })
            }
            None => Plan::Wait,
        }
    }

    /// Moves to a simulation that keeps no past frames, blending from the last one seen.
    pub(super) fn plan_live<'a>(&self, frame: u32, to: Still<'a, G>, time: f64) -> Plan<'a, G> {
        let repeats = self.span.is_some_and(|last| last.to == frame);
        let from = self.span.map_or(frame, |last| if repeats { last.from } else { last.to });
        Plan::Show(Shot { span: Span { time, from, to: frame, running: true }, to, from: None, repeats, revised: None })
    }

    pub(super) fn carry_out(&mut self, plan: &Plan<G>, interpolate: bool) {
        self.span = match plan {
            Plan::Unused => None,
            Plan::Wait => self.span.map(|span| Span { running: false, ..span }),
            Plan::Show(shot) => {
                self.game.copy_from(shot.to.game);
                Some(shot.span)
            }
        };
        self.share = self.span.map_or(Fx::ONE, |span| span.share(0.0, interpolate));
    }
}

impl<G: Visible> Shot<'_, G> {
    pub(super) fn show_projectiles(&self, flights: &mut Flights) {
        if !self.repeats {
            flights
                .show(self.from.as_ref().map_or(Earlier::LastUpdate, |from| Earlier::Frame(from.state)), self.to.state);
        }
    }

    /// A block's content, if it is the same in every frame that the shot reads.
    pub(super) fn steady_content(&self, block: usize) -> Option<Content> {
        let (content, mut others) = (self.to.content(block), self.from.iter().chain(self.revised.iter().flatten()));
        others.all(|still| still.content(block) == content).then_some(content)
    }

    /// The new track of `sample`, with no offset. One that has just appeared or teleported starts where it now is.
    pub(super) fn track(&self, slot: usize, sample: Sample, last: Option<&Track>) -> Track {
        let from = match &self.from {
            Some(from) => from.pose_of(slot, sample.name),
            None => {
                last.filter(|last| last.name == sample.name).map(|last| if self.repeats { last.from } else { last.to })
            }
        };
        Track::new(sample.name, from.unwrap_or(sample.pose), sample.pose, sample.velocity)
    }

    /// Where the last picture had a thing, less where the timeline now has it at that same moment. Ordinary motion
    /// cancels out, so this is exactly zero unless a rollback moved it.
    pub(super) fn correction(&self, slot: usize, last: &Track, share: Fx) -> Option<Pose> {
        let [from, to] = self.revised.as_ref()?;
        let to = to.pose_of(slot, last.name)?;
        Some(last.simulated(share).minus(from.pose_of(slot, last.name).unwrap_or(to).lerp(to, share)))
    }
}
