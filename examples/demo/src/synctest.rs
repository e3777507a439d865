//! The `synctest` command: a bot match that rolls back on every frame.

use anyhow::Result;
use tickback::{InputRow, SyncTest};
use tickback_games::{bot_command, bot_input};

use crate::cli::SynctestArgs;
use crate::games::{Example, Task};
use crate::output::say;
use crate::{Verdict, progress_bar};

impl Task for SynctestArgs {
    fn run<G: Example>(self) -> Result<Verdict> {
        let setup = G::setup(&self.picks, 0);
        let seats = G::seats(&setup);
        let mut test = SyncTest::<G>::new(self.assets.load::<G>()?, setup, self.seed, self.depth)?;
        let progress = progress_bar(self.frames);
        for _ in 0..self.frames {
            // Odd seats stay empty, so that the bots inside the tick are tested along with the inputs from outside.
            let inputs: Vec<_> = (0..seats).map(|seat| (seat % 2 == 0).then(|| bot_input(test.sim(), seat))).collect();
            let mut row = InputRow::from_seats(test.sim().layout(), &inputs)?;
            for seat in (0..seats).step_by(2) {
                bot_command(test.sim(), seat).map(|command| row.set_command(seat, &command)).transpose()?;
            }
            if let Err(difference) = test.advance(row.inputs()) {
                return Ok(Verdict::Failed(difference.to_string()));
            }
            progress.inc(1);
        }
        drop(progress);
        say!("{}: {} frames, each rolled back by up to {}, all in sync", G::NAME, self.frames, self.depth);
        Ok(Verdict::Passed)
    }
}
