//! Plays a replay, forwards or from any frame.

use tickback::{EventSink, Game, InputRow, Inputs, SimError, Simulation};

use super::{Header, Mismatch, Replay, ReplayError};

/// A replay and a simulation at one of its frames.
///
/// Each keyframe is loaded as it is passed. A replay that this build does not reproduce exactly (see
/// [`mismatch`](Self::mismatch)) therefore strays from the recorded match only until the next one.
pub struct Playback<'r, G: Game> {
    replay: &'r Replay,
    sim: Simulation<'static, G>,
    /// Ahead of the simulation's own count if this build finishes the match earlier than the recording did.
    frame: u32,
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
        let mut playback = Self { replay, sim, frame: replay.first_frame(), mismatch: header.mismatch(&ours) };
        playback.load_keyframe(playback.frame)?;
        Ok(playback)
    }

    /// The replay being played.
    pub fn replay(&self) -> &'r Replay {
        self.replay
    }

    /// The match at [`frame`](Self::frame).
    pub fn sim(&self) -> &Simulation<'static, G> {
        &self.sim
    }

    /// The frame shown.
    pub fn frame(&self) -> u32 {
        self.frame
    }

    /// The checksum of the frame shown.
    pub fn checksum(&mut self) -> u64 {
        self.sim.checksum()
    }

    /// How the recording's build differs from this one, if it does. Only the keyframes are then exact.
    pub fn mismatch(&self) -> Option<&Mismatch> {
        self.mismatch.as_ref()
    }

    /// Plays one frame and hands its events to `events`. It skips the frames that the recording machine
    /// [missed](Replay::absences). At the last frame it returns `false`.
    pub fn step(&mut self, events: &mut dyn EventSink<G::Event>) -> Result<bool, ReplayError> {
        let stepped = self.simulate(events)?;
        if stepped {
            self.load_keyframe(self.frame)?;
        }
        Ok(stepped)
    }

    /// Goes to any frame of the replay, by way of the keyframe before it. No events are reported. A frame that the
    /// recording machine missed shows the last state before it.
    pub fn seek(&mut self, frame: u32) -> Result<(), ReplayError> {
        let (first, last) = (self.replay.first_frame(), self.replay.last_frame());
        SimError::check_range("frame", frame as usize, first as usize..=last as usize)?;
        let keyframe = self.replay.keyframes.range(..=frame).next_back().map_or(first, |(&keyframe, _)| keyframe);
        if !(keyframe..=frame).contains(&self.frame) {
            self.load_keyframe(keyframe)?;
        }
        while self.frame < frame && self.replay.inputs(self.frame).is_some() {
            self.simulate(&mut |_, _| ())?;
        }
        self.frame = frame;
        Ok(())
    }

    /// Plays one frame, and ignores any keyframe but that of a rejoin.
    pub(super) fn simulate(&mut self, events: &mut dyn EventSink<G::Event>) -> Result<bool, ReplayError> {
        if self.frame == self.replay.last_frame() {
            return Ok(false);
        }
        let inputs = self.replay.inputs(self.frame);
        inputs.map_or(Ok(()), |inputs| self.advance(inputs, events))?;
        self.frame += 1;
        if let Some((&rejoined, _)) = self.replay.absences.range(self.frame..).next()
            && (inputs.is_none() || rejoined == self.frame)
        {
            self.load_keyframe(rejoined)?;
        }
        Ok(true)
    }

    /// The game's room for commands may have changed since the recording.
    fn advance(&mut self, inputs: Inputs, events: &mut dyn EventSink<G::Event>) -> Result<(), SimError> {
        if inputs.layout() == self.sim.layout() {
            return self.sim.advance(inputs, events);
        }
        let mut row = InputRow::new(self.sim.layout());
        for seat in 0..inputs.seats() {
            row.set(seat, inputs.bytes(seat))?;
            row.set_command_bytes(seat, inputs.command_bytes(seat))?;
        }
        self.sim.advance(row.inputs(), events)
    }

    fn load_keyframe(&mut self, frame: u32) -> Result<(), ReplayError> {
        if let Some(state) = self.replay.keyframes.get(&frame) {
            self.sim.load_bytes(state)?;
            self.frame = frame;
        }
        Ok(())
    }
}
