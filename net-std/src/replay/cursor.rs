//! A simulation at one frame of a replay. It does not hold the replay, so a playback can borrow one and a kill-cam can
//! own one that grows.

use tickback::{EventSink, Game, InputRow, Inputs, SimError, Simulation};

use super::{Recents, Replay, ReplayError};

pub(crate) struct Cursor<G: Game> {
    pub(crate) sim: Simulation<'static, G>,
    /// Ahead of the simulation's own count if this build finishes the match earlier than the recording did.
    pub(crate) frame: u32,
    /// The kill-cams that follow what is played here.
    pub(crate) recents: Recents,
}

impl<G: Game> Cursor<G> {
    pub(crate) fn new(sim: Simulation<'static, G>) -> Self {
        Self { frame: sim.frame(), sim, recents: Recents::default() }
    }

    /// Plays one frame, and loads the keyframe that it reaches. At the last frame it returns `false`.
    pub(crate) fn step(&mut self, replay: &Replay, events: &mut dyn EventSink<G::Event>) -> Result<bool, ReplayError> {
        let stepped = self.simulate(replay, events)?;
        if stepped {
            self.load_keyframe(replay, self.frame)?;
        }
        Ok(stepped)
    }

    /// Goes to `frame`. It plays on from where it is if that is no further than from the keyframe before.
    pub(crate) fn seek(&mut self, replay: &Replay, frame: u32) -> Result<(), ReplayError> {
        let keyframe = replay.keyframe_before(frame);
        if !(keyframe..=frame).contains(&self.frame) {
            self.load_keyframe(replay, keyframe)?;
        }
        while self.frame < frame && replay.inputs(self.frame).is_some() {
            self.simulate(replay, &mut |_, _| ())?;
        }
        self.frame = frame;
        Ok(())
    }

    /// Goes to `frame` from a state that need not be one of this replay's.
    pub(crate) fn seek_afresh(&mut self, replay: &Replay, frame: u32) -> Result<(), ReplayError> {
        self.recents.restart();
        self.load_keyframe(replay, replay.keyframe_before(frame))?;
        self.seek(replay, frame)
    }

    /// Plays one frame, and ignores any keyframe but that of a rejoin.
    pub(crate) fn simulate(
        &mut self,
        replay: &Replay,
        events: &mut dyn EventSink<G::Event>,
    ) -> Result<bool, ReplayError> {
        if self.frame == replay.last_frame() {
            return Ok(false);
        }
        let inputs = replay.inputs(self.frame);
        match inputs {
            Some(inputs) if inputs.layout() == self.sim.layout() => self.advance(inputs, events)?,
            // The game's room for commands has changed since the recording.
            Some(inputs) => self.advance(self.row_from(inputs)?.inputs(), events)?,
            None => self.frame += 1,
        }
        if let Some((&rejoined, _)) = replay.absences.range(self.frame..).next()
            && (inputs.is_none() || rejoined == self.frame)
        {
            self.recents.restart();
            self.load_keyframe(replay, rejoined)?;
        }
        Ok(true)
    }

    pub(super) fn advance(&mut self, inputs: Inputs, events: &mut dyn EventSink<G::Event>) -> Result<(), SimError> {
        self.recents.record_tick(&self.sim, inputs);
        self.sim.advance(inputs, events)?;
        self.frame += 1;
        Ok(())
    }

    /// A copy of recorded inputs, in the simulation's layout.
    pub(super) fn row_from(&self, inputs: Inputs) -> Result<InputRow, SimError> {
        let mut row = InputRow::new(self.sim.layout());
        for seat in 0..inputs.seats() {
            row.set(seat, inputs.bytes(seat))?;
            row.set_command_bytes(seat, inputs.command_bytes(seat))?;
        }
        Ok(row)
    }

    fn load_keyframe(&mut self, replay: &Replay, frame: u32) -> Result<(), ReplayError> {
        if let Some(state) = replay.keyframes.get(&frame) {
            self.sim.load_bytes(state)?;
            self.frame = frame;
            self.recents.record_keyframe(frame, state);
        }
        Ok(())
    }
}
