//! Plays the window's match without the window, for the tests of each game's scores and results.

use std::fmt::Debug;
use std::time::Duration;

use tickback::Simulation;
use tickback_games::bot_input;
use tickback_net::Status;

use super::Table;
use crate::cli::{Command, parse_from};
use crate::games::Example;
use crate::play::Moment;

const PICTURE: Duration = Duration::from_micros(16_667);
const MAX_PICTURES: u32 = 30_000;

/// Bots play `play GAME FLAGS` to its end at 500 ms and 40% loss. On every picture, what `shown` reads must be what it
/// reads from a second simulation, which gets only the confirmed inputs.
pub(crate) fn assert_shows_only_confirmed<G: Example, T: PartialEq + Debug>(flags: &str, shown: fn(&Moment<G>) -> T) {
    let command = format!("tickback-demo play {} --rtt-ms 500 --loss 40 --seed 1 {flags}", G::NAME);
    let Some(Command::Play(args)) = parse_from(command.split(' ')).unwrap() else { unreachable!() };
    let mut table = Table::<G>::against_bots(&args).unwrap();
    let sim = table.line.get().sim();
    let mut reference = Simulation::<G>::new(sim.assets().clone(), sim.setup().clone(), sim.seed()).unwrap();
    let mut has_guess_differed = false;
    for _ in 0..MAX_PICTURES {
        if let (Some(seat), line) = (table.seat(), table.line.get_mut()) {
            line.set_input(seat, bot_input(line.sim(), seat)).unwrap();
        }
        table.update(PICTURE).unwrap();
        for (frame, inputs) in table.line.get().confirmed_inputs() {
            assert_eq!(frame, reference.frame());
            reference.advance(inputs, &mut |_, _| ()).unwrap();
        }
        let (status, moment) = (table.line.get().status(), table.moment().0);
        let view = tickback::view::View::new(&reference, G::feel(0)).unwrap();
        let expected = shown(&Moment { sim: &reference, view: &view, confirmed: reference.game(), ..moment });
        assert_eq!(shown(&moment), expected, "with {} frames confirmed", reference.frame());
        has_guess_differed |= shown(&Moment { confirmed: moment.sim.game(), ..moment }) != expected;
        if status.is_over() {
            assert_eq!(status, Status::Finished);
            assert!(has_guess_differed, "the present frame never differed, so this match shows nothing");
            return;
        }
    }
    panic!("the match did not end");
}
