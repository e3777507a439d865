//! A playhead: a time in the match, and the frames on either side of it to interpolate between.
//!
//! An update first makes a [`Plan`] for each playhead, which only reads, and then applies the plans.

use core::ops::RangeInclusive;

use super::Visible;
use super::frame::{FrameRef, Sample};
use super::projectiles::ProjectileFrames;
use super::resting::BlockStamps;
use super::track::{Pose, Track};
use crate::Fx;
use crate::sim::Boxed;

pub(super) const PLAYHEADS: usize = 3;
/// A playhead waits for a timeline that has gone back by up to this many frames, as on a change of roster. It covers
/// the widest prediction window and input delay. Any further is a different timeline, and the playhead starts afresh.
const MAX_WAIT: f64 = 64.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PlayheadId {
    Present,
    Preview,
    Confirmed,
}

/// A time in frames, and the two frames that it lies between.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub(super) time: f64,
    from: u32,
    to: u32,
    /// The clock has moved since the update before.
    running: bool,
}

impl Span {
    /// The interpolation factor from `from` to `to`, `ahead` frames after the last update.
    pub(super) fn alpha(self, ahead: f64, interpolate: bool) -> Fx {
        if !interpolate || self.from >= self.to {
            return Fx::ONE;
        }
        let time = if self.running { self.time + ahead } else { self.time };
        Fx::from_f64(((time - f64::from(self.from)) / f64::from(self.to - self.from)).clamp(0.0, 1.0))
    }
}

#[derive(Clone)]
pub(super) struct Playhead<G> {
    pub(super) game: Boxed<G>,
    /// `None` while the playhead is not in use.
    pub(super) span: Option<Span>,
    pub(super) alpha: Fx,
}

/// What an update does with a playhead.
pub(super) enum Plan<'a, G> {
    Unused,
    /// Its moment is not in the timeline yet, so it keeps the poses it has.
    Wait,
    Show(FramePair<'a, G>),
}

/// The two frames that a playhead interpolates between.
pub(super) struct FramePair<'a, G> {
    pub(super) span: Span,
    pub(super) to: FrameRef<'a, G>,
    /// `None` if the earlier frame is not kept. The poses of the last update then stand in.
    from: Option<FrameRef<'a, G>>,
    /// The same `to` as in the last update.
    repeats: bool,
    /// The two frames of the last update, as the timeline has them now.
    revised: Option<[FrameRef<'a, G>; 2]>,
}

impl<G: Clone> Playhead<G> {
    pub(super) fn new(game: &G) -> Self {
        Self { game: Boxed::copy_of(game), span: None, alpha: Fx::ONE }
    }

    #[cfg(feature = "alloc")]
    pub(super) fn copy_from(&mut self, source: &Self) {
        self.game.copy_from(&source.game);
        (self.span, self.alpha) = (source.span, source.alpha);
    }

    /// Plans a move to the time that `clock` gives, which is passed the last time, within the frames that are `held`.
    pub(super) fn plan<'a>(
        &self,
        held: RangeInclusive<u32>,
        frame_at: impl Fn(u32) -> Option<FrameRef<'a, G>>,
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
        let revised = last.and_then(|last| Some([frame_at(last.from)?, frame_at(last.to.min(*held.end()))?]));
        match frame_at(to) {
            Some(to) => Plan::Show(FramePair {
                span,
                from: frame_at(span.from).or(frame_at(span.to)),
                to,
                repeats: false,
                revised,
            }),
            None => Plan::Wait,
        }
    }

    /// Moves to a simulation that keeps no past frames, blending from the last one seen.
    pub(super) fn plan_live<'a>(&self, frame: u32, to: FrameRef<'a, G>, time: f64) -> Plan<'a, G> {
        let repeats = self.span.is_some_and(|last| last.to == frame);
        let from = self.span.map_or(frame, |last| if repeats { last.from } else { last.to });
        Plan::Show(FramePair {
            span: Span { time, from, to: frame, running: true },
            to,
            from: None,
            repeats,
            revised: None,
        })
    }

    pub(super) fn apply(&mut self, plan: &Plan<G>, interpolate: bool) {
        self.span = match plan {
            Plan::Unused => None,
            Plan::Wait => self.span.map(|span| Span { running: false, ..span }),
            Plan::Show(frames) => {
                self.game.copy_from(frames.to.game);
                Some(frames.span)
            }
        };
        self.alpha = self.span.map_or(Fx::ONE, |span| span.alpha(0.0, interpolate));
    }
}

impl<G: Visible> FramePair<'_, G> {
    /// The frames to read projectiles from, or `None` if they are those of the last update.
    pub(super) fn projectile_frames(&self) -> Option<ProjectileFrames<'_>> {
        (!self.repeats).then(|| ProjectileFrames {
            earlier: self.from.as_ref().map(|from| from.state),
            later: self.to.state,
            revised: self.revised.as_ref().map(|frames| frames.each_ref().map(|frame| frame.state)),
        })
    }

    /// A block's stamps, if they are the same in every frame that is read.
    pub(super) fn steady_stamps(&self, block: usize) -> Option<BlockStamps> {
        let (stamps, mut others) = (self.to.stamps(block), self.from.iter().chain(self.revised.iter().flatten()));
        others.all(|frame| frame.stamps(block) == stamps).then_some(stamps)
    }

    /// The new track of `sample`, with no offset. One that has just appeared or teleported starts where it now is.
    pub(super) fn track(&self, slot: usize, sample: Sample, last: Option<&Track>) -> Track {
        let from = match &self.from {
            Some(from) => from.pose_of(slot, sample.key),
            None => last
                .filter(|last| last.key == sample.key)
                .map(|last| if self.repeats { last.motion.from } else { last.motion.to }),
        };
        Track::new(sample.key, from.unwrap_or(sample.pose), sample.pose, sample.velocity)
    }

    /// How far a rollback moved something: its pose in the last picture, less its pose at that same time in the
    /// timeline as it is now. Ordinary motion cancels out, so this is otherwise exactly zero.
    pub(super) fn correction(&self, slot: usize, last: &Track, alpha: Fx) -> Option<Pose> {
        let [from, to] = self.revised.as_ref()?;
        let to = to.pose_of(slot, last.key)?;
        Some(last.motion.simulated(alpha).minus(from.pose_of(slot, last.key).unwrap_or(to).lerp(to, alpha)))
    }
}
