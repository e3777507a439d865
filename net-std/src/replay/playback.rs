//! Plays a replay, forwards or from any frame.

use tickback::{EventSink, Game, SimError, Simulation};

use super::take_over::TakeOver;
use super::{Cursor, Header, Mismatch, Replay, ReplayError};

/// A replay and a simulation at one of its frames.
///
/// Each keyframe is loaded as it is passed. A replay that this build does not reproduce exactly (see
/// [`mismatch`](Self::mismatch)) therefore strays from the recorded match only until the next one.
pub struct Playback<'r, G: Game> {
    replay: &'r Replay,
    pub(crate) cursor: Cursor<G>,
    pub(super) take_over: Option<Box<TakeOver<G>>>,
    mismatch: Option<Mismatch>,
}

impl<'r, G: Game> Playback<'r, G> {
    /// Starts at the replay's first frame.
    pub fn new(replay: &'r Replay, assets: G::Assets) -> Result<Self, ReplayError> {
        let header = replay.header();
        if header.game != G::NAME {
            return Err(ReplayError::OtherGame { found: header.game.clone(), expected: G::NAME });
        }
        let Some(setup) = tickback::decode_setup(&header.setup)? else {
            return Err(ReplayError::Unusable("its setup is not one that this build of the game can read"));
        };
        let sim = Simulation::new(assets, setup, header.seed)?;
        let ours = Header::of(&sim)?;
        if (header.seats, header.input_bytes) != (ours.seats, ours.input_bytes) {
            return Err(ReplayError::Unusable("its seats or inputs differ from those of this build of the game"));
        }
        let mut playback = Self { replay, cursor: Cursor::new(sim), take_over: None, mismatch: header.mismatch(&ours) };
        playback.cursor.seek_afresh(replay, replay.first_frame())?;
        Ok(playback)
    }

    /// The replay being played.
    pub fn replay(&self) -> &'r Replay {
        self.replay
    }

    /// The match at [`frame`](Self::frame).
    pub fn sim(&self) -> &Simulation<'static, G> {
        &self.cursor.sim
    }

    /// The frame shown.
    pub fn frame(&self) -> u32 {
        self.cursor.frame
    }

    /// The checksum of the frame shown.
    pub fn checksum(&mut self) -> u64 {
        self.cursor.sim.checksum()
    }

    /// How the recording's build differs from this one, if it does. Only the keyframes are then exact.
    pub fn mismatch(&self) -> Option<&Mismatch> {
        self.mismatch.as_ref()
    }

    /// Plays one frame and hands its events to `events`. It skips the frames that the recording machine
    /// [missed](Replay::absences). It returns `false` at the last frame, or once [taken over](Self::take_over), when
    /// the game has finished.
    pub fn step(&mut self, events: &mut dyn EventSink<G::Event>) -> Result<bool, ReplayError> {
        match &mut self.take_over {
            Some(take_over) => Ok(take_over.step(&mut self.cursor, self.replay, events)?),
            None => self.cursor.step(self.replay, events),
        }
    }

    /// Goes to any frame of the replay, by way of the keyframe before it, and ends a [take-over](Self::take_over). No
    /// events are reported. A frame that the recording machine missed shows the last state before it.
    pub fn seek(&mut self, frame: u32) -> Result<(), ReplayError> {
        let Self { replay, cursor, take_over, .. } = self;
        let (first, last) = (replay.first_frame(), replay.last_frame());
        SimError::check_range("frame", frame as usize, first as usize..=last as usize)?;
        // A kill-cam that follows needs the seconds before the frame too, so those are played one by one.
        let run_start = replay.runs.range(..=frame).next_back().map_or(first, |(&start, _)| start);
        let lead_in = frame.saturating_sub(cursor.recents.frames()).max(run_start);
        let can_play_on =
            (lead_in..=frame).contains(&cursor.frame) && !cursor.recents.would_lack(lead_in, cursor.frame, frame);
        if take_over.is_some() || !can_play_on {
            let mut recents = std::mem::take(&mut cursor.recents);
            let go_to = if take_over.is_some() { Cursor::seek_afresh } else { Cursor::seek };
            let outcome = go_to(cursor, replay, lead_in);
            recents.restart();
            cursor.recents = recents;
            outcome?;
            *take_over = None;
        }
        while cursor.frame < frame && replay.inputs(cursor.frame).is_some() {
            cursor.step(replay, &mut |_, _| ())?;
        }
        cursor.seek(replay, frame)
    }

    /// Plays one frame, and ignores any keyframe but that of a rejoin.
    pub(super) fn simulate(&mut self, events: &mut dyn EventSink<G::Event>) -> Result<bool, ReplayError> {
        self.cursor.simulate(self.replay, events)
    }
}
