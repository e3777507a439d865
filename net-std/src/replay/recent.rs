//! The last seconds of a match, as a replay in memory that drops its oldest second as it gains a new one.
//!
//! A kill-cam owns the [`Recent`], and the match writes to it through a weak reference. So the two may be on different
//! threads, and the match stops recording when the kill-cam is dropped. The lock is never held during a tick.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use tickback::{Game, Inputs, SimError, Simulate, Simulation, Timeline};

use super::{FORMAT_VERSION, Header, Replay, ReplayError, portable_state};

type State = Result<Arc<[u8]>, ReplayError>;

pub(crate) struct Recent {
    header: Header,
    /// The [`Identity::setup_hash`](tickback::Identity::setup_hash) of the match, which covers its assets.
    setup_hash: u64,
    /// How many frames before the last can be shown.
    frames: u32,
    /// `None` until a frame is recorded, and after a restart.
    pub(crate) replay: Option<Replay>,
    /// The last keyframe that the match itself loaded, and which its inputs need not lead to; or else zero.
    pub(crate) last_load: u32,
    /// Set by a restart, and cleared by the reader. What was recorded from this frame on may not have happened.
    void_from: Option<u32>,
    /// Why the last attempt to record failed.
    pub(crate) error: Option<ReplayError>,
    /// Whether any match has been asked to record here.
    pub(crate) has_source: bool,
}

pub(crate) fn lock(recent: &Mutex<Recent>) -> MutexGuard<'_, Recent> {
    // Only a game's `Serialize` can panic under the lock, which leaves a sound replay that lacks one keyframe.
    recent.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Recent {
    pub(crate) fn new<G: Game>(sim: &Simulation<G>, frames: u32) -> Result<Self, SimError> {
        let (header, setup_hash) = (Header::of(sim)?, sim.identity()?.setup_hash);
        Ok(Self {
            header,
            setup_hash,
            frames,
            replay: None,
            last_load: 0,
            void_from: None,
            error: None,
            has_source: false,
        })
    }

    /// An empty one for another match of the same setup.
    pub(crate) fn for_next_source(&self) -> Self {
        let header = self.header.clone();
        Self { header, replay: None, last_load: 0, void_from: Some(u32::MAX), error: None, has_source: true, ..*self }
    }

    /// Forgets everything. What was recorded from `void_from` on is also to be dropped from any copy.
    pub(crate) fn restart(&mut self, void_from: u32) {
        (self.replay, self.last_load) = (None, 0);
        self.void_from = Some(self.void_from.unwrap_or(u32::MAX).min(void_from));
    }

    /// A copy that can be [brought up to date](Self::update_copy) from now on.
    pub(crate) fn copy(&mut self) -> Option<Replay> {
        self.void_from = None;
        self.replay.clone()
    }

    /// Extends `copy` towards `end`, and returns the frame at which it is now to end.
    pub(crate) fn update_copy(&self, copy: &mut Replay, end: u32) -> u32 {
        match (self.void_from, &self.replay) {
            (None, Some(replay)) => {
                copy.extend_from(replay, end);
                end
            }
            (void_from, _) => end.min(copy.last_frame()).min(void_from.unwrap_or(u32::MAX)),
        }
    }

    /// Records what the timeline has confirmed since the last call, or else starts again at its confirmed frame.
    pub(crate) fn record<'s, S: Simulate<'s>>(&mut self, timeline: &Timeline<'s, S>) {
        let state = |frame, mut room: Vec<u8>| portable_state(timeline, frame, &mut room).map(|len| room[..len].into());
        let confirmed = timeline.confirmed();
        self.attempt(|recent| {
            let from = recent.last_frame().filter(|last| (timeline.oldest()..=confirmed).contains(last));
            let Some(from) = from else { return recent.begin(timeline.sim(), confirmed, state(confirmed, Vec::new())) };
            for frame in from..confirmed {
                recent.push(timeline.inputs(frame).ok_or(ReplayError::Gap(frame))?)?;
                recent.keyframe_if_due(&|room| state(frame + 1, room))?;
            }
            Ok(())
        });
    }

    /// Records the tick that `sim` is about to play. It starts again unless that follows the last one.
    pub(crate) fn record_tick<G: Game>(&mut self, sim: &Simulation<G>, inputs: Inputs) {
        let state = |mut room: Vec<u8>| match sim.write_bytes(&mut room) {
            Ok(len) => Ok(room[..len].into()),
            Err(_) => Ok(sim.to_bytes()?.into()),
        };
        self.attempt(|recent| {
            if recent.last_frame() != Some(sim.frame()) {
                recent.begin(sim, sim.frame(), Ok(sim.to_bytes()?.into()))?;
            }
            recent.keyframe_if_due(&state)?;
            if sim.finished() { Ok(()) } else { recent.push(inputs) }
        });
    }

    /// A failure must not stop the match, so it is kept for the kill-cam to report, and nothing is recorded till then.
    fn attempt(&mut self, step: impl FnOnce(&mut Self) -> Result<(), ReplayError>) {
        self.has_source = true;
        if self.error.is_none()
            && let Err(error) = step(self)
        {
            self.restart(u32::MAX);
            self.error = Some(error);
        }
    }

    fn last_frame(&self) -> Option<u32> {
        self.replay.as_ref().map(Replay::last_frame)
    }

    fn begin<'s>(&mut self, sim: &impl Simulate<'s>, frame: u32, state: State) -> Result<(), ReplayError> {
        if sim.identity()?.setup_hash != self.setup_hash {
            return Err(ReplayError::OtherMatch);
        }
        if self.replay.is_some() {
            self.restart(u32::MAX);
        }
        self.replay = Some(Replay::starting_at(FORMAT_VERSION, self.header.clone(), frame, state?)?);
        Ok(())
    }

    fn push(&mut self, inputs: Inputs) -> Result<(), ReplayError> {
        if self.header.layout()? != inputs.layout() {
            return Err(ReplayError::OtherMatch);
        }
        self.replay.iter_mut().for_each(|replay| replay.push(inputs, None));
        Ok(())
    }

    /// Once a second, makes the last frame a keyframe and drops what is too old. `state` is handed room to write in.
    fn keyframe_if_due(&mut self, state: &dyn Fn(Vec<u8>) -> State) -> Result<(), ReplayError> {
        let Some(replay) = &self.replay else { return Ok(()) };
        if let Some((&frame, last)) = replay.keyframes.last_key_value()
            && replay.last_frame() - frame >= self.header.tick_rate
        {
            // With too little room, the whole level is encoded twice, the first time only to measure it.
            self.add_keyframe(state(vec![0; last.len() + last.len() / 4])?);
        }
        Ok(())
    }

    fn add_keyframe(&mut self, state: Arc<[u8]>) {
        let Some(replay) = &mut self.replay else { return };
        replay.keyframes.insert(replay.last_frame(), state);
        replay.discard_before(replay.last_frame().saturating_sub(self.frames));
    }
}

/// A match's side of a [`Recent`].
pub struct RecentLink(pub(crate) Weak<Mutex<Recent>>);

/// All the kill-cams that follow one match. With none, each call is a test of an empty list.
#[derive(Default)]
pub(crate) struct Recents(Vec<RecentLink>);

impl Recents {
    pub(crate) fn add(&mut self, link: RecentLink) {
        self.0.push(link);
    }

    pub(crate) fn record<'s, S: Simulate<'s>>(&mut self, timeline: &Timeline<'s, S>) {
        self.each(&mut |recent| recent.record(timeline));
    }

    pub(super) fn record_tick<G: Game>(&mut self, sim: &Simulation<G>, inputs: Inputs) {
        self.each(&mut |recent| recent.record_tick(sim, inputs));
    }

    /// The simulation has loaded a state. In another build's replay, that may not be the one that its inputs led to.
    pub(super) fn record_keyframe(&mut self, frame: u32, state: &Arc<[u8]>) {
        self.each(&mut |recent| match recent.last_frame() {
            Some(last) if last == frame => {
                recent.add_keyframe(state.clone());
                recent.last_load = frame;
            }
            _ => recent.restart(u32::MAX),
        });
    }

    /// The match goes on from another state. What it played before did happen.
    pub(super) fn restart(&mut self) {
        self.void(u32::MAX);
    }

    /// The match goes on from another state, and what it played from `from` on may not have happened.
    pub(crate) fn void(&mut self, from: u32) {
        self.each(&mut |recent| recent.restart(from));
    }

    /// The most frames that any of them keeps.
    pub(super) fn frames(&mut self) -> u32 {
        let mut most = 0;
        self.each(&mut |recent| most = most.max(recent.frames));
        most
    }

    /// Whether any of them, played on from `now` to `target`, would lack frames from `earliest` on that it has room for.
    pub(super) fn would_lack(&mut self, earliest: u32, now: u32, target: u32) -> bool {
        let mut lacks = false;
        self.each(&mut |recent| {
            let first = recent.replay.as_ref().map_or(now, Replay::first_frame);
            lacks |= first > target.saturating_sub(recent.frames).max(earliest);
        });
        lacks
    }

    fn each(&mut self, visit: &mut dyn FnMut(&mut Recent)) {
        self.0.retain(|link| link.0.upgrade().map(|recent| visit(&mut lock(&recent))).is_some());
    }
}
