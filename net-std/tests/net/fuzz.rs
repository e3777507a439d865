//! `fuzz_game` passes a sound game, and names the field in each kind of unsound one.

use std::cell::Cell;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use tickback::{Capacity, Error, Game, Rng, Start, Tick};
use tickback_net::fuzz_game;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Fault {
    None,
    SkippedField,
    SharedCell,
    UnstableKey,
}

#[derive(Clone, Serialize, Deserialize)]
struct Tally {
    fault: Fault,
    score: u32,
    #[serde(skip)]
    skipped: u32,
    #[serde(skip)]
    shared: Rc<Cell<u32>>,
}

impl Game for Tally {
    const NAME: &'static str = "tally";
    const COMMAND_BYTES: usize = 2;
    type Assets = ();
    type Setup = Fault;
    type Input = [u8; 1];
    type Command = u8;
    type Event = ();

    fn seats(_: &Fault) -> usize {
        2
    }

    fn capacity(_: &Fault) -> Capacity {
        Capacity::bodies(1)
    }

    fn start(&fault: &Fault, _: &mut Start<Self>) -> Result<Self, Error> {
        Ok(Self { fault, score: 0, skipped: 0, shared: Rc::default() })
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        let pressed = tick.input(1).map_or(0, |[byte]| byte.into());
        self.skipped += 1 + tick.commands().map(|(_, amount)| u32::from(amount)).sum::<u32>();
        self.shared.set(self.shared.get() + 1);
        self.score += match self.fault {
            Fault::SkippedField => self.skipped,
            Fault::SharedCell => self.shared.get(),
            _ => pressed,
        };
        tick.emit(if self.fault == Fault::UnstableKey { self.shared.get() } else { pressed }.into(), ());
    }
}

/// The seed, then two frames of play, then `plan`.
fn finding(fault: Fault, plan: u8) -> String {
    fuzz_game::<Tally>((), fault, &[0, 0, 0, 0, 0, 0, 0, 0, 0x08, 1, 5, plan, 1, 6]).unwrap_err().to_string()
}

#[test]
fn a_sound_game_passes_on_any_bytes() {
    let mut rng = Rng::new(1);
    for len in (0..16).chain([100, 2000]) {
        let data: Vec<u8> = (0..len).map(|_| rng.next_u32() as u8).collect();
        fuzz_game::<Tally>((), Fault::None, &data).unwrap();
    }
}

#[test]
fn a_field_left_out_of_serialisation_is_named() {
    // 1 + 2 + 3, against 1 + 2 + 1 where the counter restarts.
    let expected = "frame 3: game.score: 6 vs 4 (the straight run vs one loaded from bytes)";
    assert_eq!(finding(Fault::SkippedField, 0x40), expected);
}

#[test]
fn commands_reach_the_game_once() {
    // A command of 10 in the first of two frames: 11 + 12 + 13, against 11 + 12 + 1.
    let data = [0, 0, 0, 0, 0, 0, 0, 0, 0x88, 1, 5, 10, 0, 0x40, 1, 6];
    let finding = fuzz_game::<Tally>((), Fault::SkippedField, &data).unwrap_err().to_string();
    assert!(finding.starts_with("frame 3: game.score: 36 vs 24"), "{finding}");
}

#[test]
fn state_that_survives_a_rollback_is_named() {
    // Two mispredicted frames leave the counter at 5 in place of 3.
    assert_eq!(finding(Fault::SharedCell, 2), "frame 3: game.score: 6 vs 8 (the straight run vs one with rollbacks)");
    assert_eq!(finding(Fault::UnstableKey, 2), "frame 2: the keys of the events differ after a rollback");
}
