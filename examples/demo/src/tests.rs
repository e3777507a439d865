//! Shows that the commands notice a game that is not deterministic, and replay one that crashes. No real game of the
//! demo can show that.

use std::sync::atomic::{AtomicU32, Ordering};

use serde::{Deserialize, Serialize};
use tickback::{Capacity, Error, EventReport, Game, Simulation, Start, Tick, World};
use tickback_games::Bot;

use crate::cli::{Command, Picks, parse_from};
use crate::games::{Example, Task};
use crate::play::{Moment, View};
use crate::{Verdict, conclude};

/// Reads a counter that no snapshot holds.
#[derive(Clone, Serialize, Deserialize)]
struct Leaky {
    ticket: u32,
    crashes: bool,
}

impl Game for Leaky {
    const NAME: &'static str = "leaky";
    type Assets = ();
    /// Whether it is sound instead, but for a panic on frame 20.
    type Setup = bool;
    type Input = [u8; 1];
    type Command = ();
    type Event = ();

    fn seats(_: &bool) -> usize {
        2
    }

    fn capacity(_: &bool) -> Capacity {
        Capacity::bodies(1)
    }

    fn start(crashes: &bool, _: &mut Start<Self>) -> Result<Self, Error> {
        Ok(Self { ticket: 0, crashes: *crashes })
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        static TICKETS: AtomicU32 = AtomicU32::new(0);
        if self.crashes {
            return assert!(tick.frame() != 20, "the planted crash");
        }
        self.ticket = TICKETS.fetch_add(1, Ordering::Relaxed);
    }
}

impl Bot for Leaky {
    fn bot(&self, _: &World, _: &(), _: usize) -> [u8; 1] {
        [0]
    }
}

impl tickback::view::Visible for Leaky {}

impl Example for Leaky {
    type View = ();

    fn setup(picks: &Picks, _: u8) -> bool {
        picks.no_hazards
    }
}

impl View<Leaky> for () {
    fn input(&mut self, _: &Simulation<Leaky>, _: &tickback::view::View<Leaky>, _: usize) -> [u8; 1] {
        [0]
    }

    fn hear(&mut self, _: EventReport<()>) {}

    fn draw(&mut self, _: &Moment<Leaky>) {}
}

fn assert_fails_with(command: &str, clue: &str) {
    let outcome = match parse_from(format!("tickback-demo {command} --frames 60").split(' ')).unwrap() {
        Some(Command::Match(args)) => args.run::<Leaky>(),
        Some(Command::Synctest(args)) => args.run::<Leaky>(),
        _ => unreachable!("{command} needs a window"),
    };
    assert!(matches!(&outcome, Ok(Verdict::Failed(reason)) if reason.contains(clue)), "{outcome:?}");
    assert_eq!(conclude(outcome), 1);
}

#[test]
fn a_match_that_desyncs_exits_with_1() {
    assert_fails_with("match", "desync at frame");
    assert_fails_with("match --mode server", "desync at frame");
    assert_fails_with("match --mode ggrs", "desync at frame 30");
}

#[test]
fn a_failed_sync_test_names_the_field_and_exits_with_1() {
    assert_fails_with("synctest", "ticket");
}

#[test]
fn the_recording_of_a_match_that_panics_panics_when_it_is_verified() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("crash.replay");
    let panic_of = |args: &str| {
        let args = args.split(' ').map(Into::into).chain([file.clone().into_os_string()]);
        let run = || match parse_from(args).unwrap() {
            Some(Command::Match(args)) => args.run::<Leaky>(),
            Some(Command::Replay(args)) => args.open()?.run::<Leaky>(),
            _ => unreachable!(),
        };
        *std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)).unwrap_err().downcast::<&str>().unwrap()
    };
    for mode in ["rollback", "ggrs"] {
        let play = format!("tickback-demo match --mode {mode} --no-hazards --frames 60 --rtt-ms 100 --record");
        assert_eq!(panic_of(&play), "the planted crash");
        assert_eq!(panic_of("tickback-demo replay verify"), "the planted crash");
    }
}
