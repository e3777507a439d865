//! The moments that the lanes show. Times are in frames, and no clock here runs backwards.

/// After a stall, a lane makes up the time at this many times real speed rather than in one leap.
const CATCH_UP: f64 = 2.0;
/// How fast the confirmed lane forgets its worst wait, in frames for each frame.
const FORGETTING: f64 = 0.03;
/// The confirmed lane stays this many frames further back than its worst wait asks for.
const MARGIN: f64 = 1.0;
/// The share of its error that the confirmed lane steers away in one frame.
const STEERING: f64 = 0.1;
/// The most by which it runs fast or slow to do so.
const MAX_STRETCH: f64 = 0.25;

/// Where a clock that was at `last` stands `step` frames of real time later, if it aims for `target`.
pub(super) fn chase(last: Option<f64>, target: f64, step: f64) -> f64 {
    last.map_or(target, |last| target.min(last + CATCH_UP * step).max(last))
}

/// Confirmations come in bursts. This trails them by just enough to play them out at an even pace.
#[derive(Clone, Copy, Default)]
pub(super) struct Playout {
    /// The most by which confirmation has lately trailed the present.
    worst_wait: f64,
}

impl Playout {
    pub(super) fn advance(&mut self, last: Option<f64>, present: f64, confirmed: u32, step: f64) -> f64 {
        let confirmed = f64::from(confirmed);
        self.worst_wait = (self.worst_wait - FORGETTING * step).max(present - confirmed).max(0.0);
        let target = present - self.worst_wait - MARGIN;
        last.map_or(target, |last| {
            let steer = (target - last - step) * (STEERING * step).min(1.0);
            (last + step + steer.clamp(-MAX_STRETCH * step, MAX_STRETCH * step)).min(confirmed).max(last)
        })
    }
}
