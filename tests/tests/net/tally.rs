//! A game with no physics, cheap enough for thousands of matches. Its state depends on every input and command.
//!
//! A stored replay holds its state and setup, so their fields must stay as they are.

use serde::{Deserialize, Serialize};
use tickback::*;

pub(crate) type TallySim<const N: usize = 2> = Simulation<'static, Tally<N>>;

#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct Quirks {
    /// From 100 up, it is the tick rate, in place of the stage's.
    pub(crate) tuning: u8,
    /// A fault: the score is off by one from this frame on.
    #[serde(skip)]
    pub(crate) miscount_on: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stage {
    pub(crate) seats: usize,
    pub(crate) tick_rate: u32,
    /// Bytes of state that do nothing.
    pub(crate) ballast: usize,
    /// With this, play waits until every seat has picked, and then lasts this many frames.
    pub(crate) rounds: Option<u32>,
}

impl Stage {
    pub(crate) fn of(seats: usize) -> Self {
        Self { seats, tick_rate: 60, ballast: 0, rounds: None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tally<const N: usize = 2> {
    pub(crate) score: u64,
    /// Every command, with its frame and seat.
    pub(crate) picks: Vec<(u32, usize, u16)>,
    frames_left: Option<u32>,
    ballast: Vec<u8>,
}

pub(crate) fn tally(seats: usize) -> TallySim {
    Simulation::new(Quirks::default(), Stage::of(seats), 1).unwrap()
}

/// The second byte of every scripted input: a button that is never let go.
pub(crate) const HELD: u8 = 0x80;

/// Changes every eighth frame.
pub(crate) fn press(seat: usize, frame: u32) -> [u8; 2] {
    [Rng::new(u64::from((frame + seat as u32) / 8) << 8 | seat as u64).next_u32() as u8, HELD]
}

impl<const N: usize> Game for Tally<N>
where
    [u8; N]: Default,
{
    const NAME: &'static str = "tally";
    const COMMAND_BYTES: usize = 4;
    type Assets = Quirks;
    type Setup = Stage;
    type Input = [u8; N];
    type Command = u16;
    /// A seat whose first byte is a multiple of 16.
    type Event = usize;

    fn seats(stage: &Stage) -> usize {
        stage.seats
    }

    fn capacity(_: &Stage) -> Capacity {
        Capacity::bodies(1)
    }

    fn settings_from_assets(quirks: &Quirks, stage: &Stage) -> Settings {
        Settings::new().tick_rate(if quirks.tuning < 100 { stage.tick_rate } else { quirks.tuning.into() })
    }

    fn start(stage: &Stage, start: &mut Start<Self>) -> Result<Self, Error> {
        let ballast = (0..stage.ballast).map(|_| start.rng.next_u32() as u8).collect();
        Ok(Self { score: 0, picks: Vec::new(), frames_left: stage.rounds, ballast })
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        let frame = tick.frame();
        self.picks.extend(tick.commands().map(|(seat, pick)| (frame, seat, pick)));
        for (seat, input) in tick.seats().filter_map(|seat| Some((seat.index, seat.input?))) {
            let mix = |score: u64, &byte| score.wrapping_mul(31).wrapping_add(u64::from(byte) + seat as u64 + 1);
            self.score = input.iter().fold(self.score, mix);
            if input[0] % 16 == 0 {
                tick.emit(seat as u64, seat);
            }
        }
        self.score ^= u64::from(tick.assets.miscount_on == Some(frame));
        if let Some(left) = self.frames_left.as_mut().filter(|_| self.picks.len() >= tick.seats().len()) {
            *left -= 1;
            if *left == 0 {
                tick.finish();
            }
        }
    }
}

impl view::Visible for Tally {}
