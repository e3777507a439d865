//! Plays the last seconds of a match again, on a simulation of its own.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tickback::view::{Feel, View, Visible};
use tickback::{EventReport, Inputs, SimError, Simulation, Timeline};

use super::KillCamSource;
use crate::replay::{Cursor, Recent, RecentLink, Replay, ReplayError, lock};

const MAX_KEPT: Duration = Duration::from_secs(600);
const MAX_SPEED: f32 = 64.0;
/// The widest rollback window, and so the furthest that a predicted event can be ahead of the confirmed frame.
const MAX_PREDICTED_FRAMES: u32 = 1024;
/// How long a clip waits for its next frame to be confirmed. The match may have been left, paused or ended.
const MAX_WAIT: Duration = Duration::from_secs(1);

/// Plays the last seconds of a match again, beside the match itself.
///
/// It keeps the confirmed inputs and one state for each second, and plays them on a simulation of its own. So it never
/// shows a wrong prediction, and nothing that it does reaches the match.
pub struct KillCam<G: Visible> {
    recent: Arc<Mutex<Recent>>,
    kept: Duration,
    cursor: Cursor<G>,
    view: View<'static, G>,
    /// `None` unless it is playing.
    clip: Option<Clip>,
    speed: f32,
    reports: VecDeque<EventReport<G::Event>>,
    events_emitted: u64,
}

struct Clip {
    /// A copy, since in slow motion the match drops these frames before they have been shown.
    replay: Replay,
    end: u32,
    /// Frames that are due and not yet played.
    due: f64,
    /// How long the next frame has been awaited, since the update that first missed it.
    waited: Option<Duration>,
    /// As [`Recent::last_load`]. Later keyframes follow from the inputs, and a large level is slow to load.
    last_load: u32,
}

/// Recording.
impl<G: Visible> KillCam<G> {
    /// A kill-cam that can go back by `kept`, up to ten minutes. It is for matches with the assets and the setup of
    /// `sim`, whose state does not matter. Next, let it [`follow`](Self::follow) one.
    pub fn new(sim: &Simulation<G>, kept: Duration) -> Result<Self, ReplayError> {
        SimError::check_range("milliseconds to keep", millis(kept), 1..=millis(MAX_KEPT))?;
        let own = Simulation::new(sim.assets().clone(), sim.setup().clone(), sim.seed())?;
        // A second more, since the game hears of an event some frames after it.
        let recent = Recent::new(&own, frames_in(kept, own.tick_rate()) + own.tick_rate())?;
        Ok(Self {
            recent: Arc::new(Mutex::new(recent)),
            kept,
            view: View::new(&own, Feel::new()).map_err(SimError::from)?,
            cursor: Cursor::new(own),
            clip: None,
            speed: 1.0,
            reports: VecDeque::new(),
            events_emitted: 0,
        })
    }

    /// Has `source` record here from its confirmed frame on, until the kill-cam is dropped or follows another. Call it
    /// again after a rematch. Any number of kill-cams can follow one match.
    pub fn follow(&mut self, source: &mut (impl KillCamSource<G> + ?Sized)) {
        let next = lock(&self.recent).for_next_source();
        self.recent = Arc::new(Mutex::new(next));
        source.record_recent(RecentLink(Arc::downgrade(&self.recent)));
    }

    /// In place of [`follow`](Self::follow), for a timeline of your own. Call it before the first frame and after each
    /// [`Timeline::confirm`].
    pub fn record<'s>(&mut self, timeline: &Timeline<'s, Simulation<'s, G>>) {
        lock(&self.recent).record(timeline);
    }

    /// In place of [`follow`](Self::follow), for a plain simulation. Call it just before each
    /// [`Simulation::advance`], with the same inputs.
    pub fn record_tick(&mut self, sim: &Simulation<G>, inputs: Inputs) {
        lock(&self.recent).record_tick(sim, inputs);
    }

    /// Forgets what it has kept. Call it when a timeline or a simulation of your own has loaded another state.
    pub fn clear(&mut self) {
        lock(&self.recent).restart(u32::MAX);
    }

    /// A copy of all that it keeps, for a [`Playback`](crate::replay::Playback) to scrub through or take over.
    pub fn replay(&self) -> Option<Replay> {
        lock(&self.recent).replay.clone()
    }
}

/// Playing.
impl<G: Visible> KillCam<G> {
    /// Starts to play from `before` the tick of `frame` until `after` it, in the match's time. Neither may be longer
    /// than what is kept. The frame is usually that of an [`EventReport`].
    ///
    /// If less has been kept, as at the start of a match, it starts later. It waits up to a second for each frame that
    /// has yet to be confirmed. If `frame` is too old, or from before this machine joined or was repaired, it
    /// returns `false` and changes nothing.
    pub fn play(&mut self, frame: u32, before: Duration, after: Duration) -> Result<bool, ReplayError> {
        SimError::check_range("milliseconds before the frame", millis(before), 0..=millis(self.kept))?;
        SimError::check_range("milliseconds after the frame", millis(after), 0..=millis(self.kept))?;
        let Some((mut replay, last_load)) = self.copy_if_it_holds(frame)? else { return Ok(false) };
        let [before, after] = [before, after].map(|time| frames_in(time, replay.header().tick_rate));
        let start = frame.saturating_sub(before).clamp(replay.first_frame(), replay.last_frame());
        replay.discard_before(start);
        self.stop();
        self.cursor.seek_afresh(&replay, start)?;
        self.view.reset();
        self.view.follow(&self.cursor.sim, 1.0, Duration::ZERO);
        // A view trails its simulation by a tick, so the first is due at once.
        self.clip = Some(Clip { replay, end: frame.saturating_add(after + 1), due: 1.0, waited: None, last_load });
        Ok(true)
    }

    /// What is kept, and its [`Recent::last_load`].
    fn copy_if_it_holds(&self, frame: u32) -> Result<Option<(Replay, u32)>, ReplayError> {
        let mut recent = lock(&self.recent);
        if let Some(error) = recent.error.take().or((!recent.has_source).then_some(ReplayError::NotFollowing)) {
            return Err(error);
        }
        let holds =
            |it: &Replay| (it.first_frame()..it.last_frame().saturating_add(MAX_PREDICTED_FRAMES)).contains(&frame);
        Ok(if recent.replay.as_ref().is_some_and(holds) { recent.copy().zip(Some(recent.last_load)) } else { None })
    }

    /// Plays what `elapsed`, the real time since the last call, makes due. Call it for each picture, and draw the
    /// kill-cam while it returns `true`.
    pub fn update(&mut self, elapsed: Duration) -> Result<bool, ReplayError> {
        let Some(mut clip) = self.clip.take() else { return Ok(false) };
        let recent = lock(&self.recent);
        clip.end = recent.update_copy(&mut clip.replay, clip.end);
        clip.last_load = clip.last_load.max(recent.last_load);
        drop(recent);
        clip.due += elapsed.as_secs_f64() * f64::from(self.speed) * f64::from(clip.replay.header().tick_rate);
        while clip.due >= 1.0 && self.frame() < clip.end && self.step(&clip)? {
            (clip.due, clip.waited) = (clip.due - 1.0, None);
        }
        let is_overdue = clip.due >= 1.0;
        if is_overdue {
            let waiting = if self.speed > 0.0 { elapsed } else { Duration::ZERO };
            clip.waited = Some(clip.waited.map_or(Duration::ZERO, |waited| waited.saturating_add(waiting)));
            clip.due = 1.0;
        }
        self.view.follow(&self.cursor.sim, clip.due as f32, elapsed);
        let has_no_more = self.frame() >= clip.end || self.cursor.sim.finished() || clip.waited > Some(MAX_WAIT);
        // The end lies behind it if a repair has shown that these frames did not happen.
        let is_over = (is_overdue && has_no_more) || self.frame() > clip.end;
        self.clip = (!is_over).then_some(clip);
        Ok(!is_over)
    }

    fn step(&mut self, clip: &Clip) -> Result<bool, ReplayError> {
        let Self { cursor, reports, events_emitted, .. } = self;
        let frame = cursor.frame;
        let play = if frame < clip.last_load { Cursor::step } else { Cursor::simulate };
        let stepped = play(cursor, &clip.replay, &mut |key, event| {
            *events_emitted += 1;
            reports.extend(EventReport::certain(*events_emitted, key, frame, event));
        })?;
        // The view blends from the frame before, so it must see each one.
        self.view.follow(&cursor.sim, 0.0, Duration::ZERO);
        Ok(stepped)
    }

    /// Stops playing, and drops the events that were not polled. It goes on recording.
    pub fn stop(&mut self) {
        self.clip = None;
        self.reports.clear();
    }

    /// Sets the speed, from 0 to 64, at any time: 0.25 is slow motion, and 0 holds the picture. It starts at 1.
    pub fn set_speed(&mut self, speed: f32) -> Result<(), ReplayError> {
        if !(0.0..=MAX_SPEED).contains(&speed) {
            return Err(ReplayError::Speed { found: speed, max: MAX_SPEED });
        }
        self.speed = speed;
        Ok(())
    }

    /// As [`View::set_feel`]. Nothing is predicted here, so only interpolation matters.
    pub fn set_feel(&mut self, feel: Feel) {
        self.view.set_feel(feel);
    }
}

/// Reading. Once it has stopped, these give its last frame.
impl<G: Visible> KillCam<G> {
    /// Whether it has been started, and has not yet stopped.
    pub fn is_playing(&self) -> bool {
        self.clip.is_some()
    }

    /// Where to draw everything, between the last two ticks.
    pub fn view(&self) -> &View<'static, G> {
        &self.view
    }

    /// The match as it was at [`frame`](Self::frame).
    pub fn sim(&self) -> &Simulation<'static, G> {
        &self.cursor.sim
    }

    /// The frame that it has reached.
    pub fn frame(&self) -> u32 {
        self.cursor.frame
    }

    /// The checksum of that frame.
    pub fn checksum(&mut self) -> u64 {
        self.cursor.sim.checksum()
    }

    /// The next report on an event that it has played again. Each is reported as predicted, and at once as confirmed,
    /// under an id from the kill-cam's own count, which may equal that of another event in the match.
    pub fn poll_event(&mut self) -> Option<EventReport<G::Event>> {
        self.reports.pop_front()
    }
}

fn millis(time: Duration) -> usize {
    time.as_millis().try_into().unwrap_or(usize::MAX)
}

/// To the nearest frame. `time` is at most [`MAX_KEPT`], so the result fits.
fn frames_in(time: Duration, tick_rate: u32) -> u32 {
    (time.as_secs_f64() * f64::from(tick_rate)).round() as u32
}
