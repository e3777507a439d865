//! The clocks that move the playheads. Times are in frames, and no clock here runs backwards.

/// After a stall, a playhead makes up the time at this many times real speed rather than in one leap.
const CATCH_UP: f64 = 2.0;
/// How fast the peak lag of confirmations decays, in frames for each frame.
const PEAK_DECAY: f64 = 0.03;
/// The confirmed playhead stays this many frames further back than the peak lag.
const MARGIN: f64 = 1.0;
/// The fraction of its error that the confirmed playhead corrects in one frame.
const GAIN: f64 = 0.1;
/// The most by which it runs fast or slow to do so, as a fraction of real time.
const MAX_STRETCH: f64 = 0.25;

/// Where a clock that was at `last` stands `step` frames of real time later, if it aims for `target`.
pub(super) fn chase(last: Option<f64>, target: f64, step: f64) -> f64 {
    last.map_or(target, |last| target.min(last + CATCH_UP * step).max(last))
}

/// An adaptive jitter buffer. Confirmations come in bursts, and this trails them by enough to play them at an even
/// pace.
#[derive(Clone, Copy, Default)]
pub(super) struct Playout {
    /// The most by which confirmation has lately trailed the present.
    peak_lag: f64,
}

impl Playout {
    pub(super) fn advance(&mut self, last: Option<f64>, present: f64, confirmed: u32, step: f64) -> f64 {
        let confirmed = f64::from(confirmed);
        self.peak_lag = (self.peak_lag - PEAK_DECAY * step).max(present - confirmed).max(0.0);
        let target = present - self.peak_lag - MARGIN;
        last.map_or(target, |last| {
            let steer = (target - last - step) * (GAIN * step).min(1.0);
            (last + step + steer.clamp(-MAX_STRETCH * step, MAX_STRETCH * step)).min(confirmed).max(last)
        })
    }
}
