use std::cell::Cell;
use std::rc::Rc;
use std::sync::atomic::{AtomicI32, Ordering};

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::runner::*;

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Fault {
    SkippedField,
    StaticCounter,
    SharedCell,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "u32", into = "u32")]
struct Shared(Rc<Cell<u32>>);

impl From<u32> for Shared {
    fn from(value: u32) -> Self {
        Self(Rc::new(Cell::new(value)))
    }
}

impl From<Shared> for u32 {
    fn from(shared: Shared) -> Self {
        shared.0.get()
    }
}

/// Its fault first acts on the tick of frame 20.
#[derive(Clone, Serialize, Deserialize)]
struct Faulty {
    fault: Fault,
    charges: [Fx; 3],
    shared: Shared,
    #[serde(skip)]
    combo: i32,
}

impl Game for Faulty {
    const NAME: &'static str = "faulty";
    type Assets = ();
    type Setup = Fault;
    type Input = [u8; 0];
    type Command = ();
    type Event = ();

    fn seats(_: &Fault) -> usize {
        1
    }

    fn capacity(_: &Fault) -> Capacity {
        Capacity::bodies(1)
    }

    fn start(&fault: &Fault, _: &mut Start<Self>) -> Result<Self, Error> {
        Ok(Self { fault, charges: [Fx::ZERO; 3], shared: Shared::default(), combo: 1 })
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        static COUNTER: AtomicI32 = AtomicI32::new(1);
        match self.fault {
            _ if tick.frame() < 20 => {}
            Fault::SkippedField => self.charges[2] = Fx::HALF * self.combo,
            Fault::StaticCounter => self.charges[1] = Fx::HALF * COUNTER.fetch_add(1, Ordering::Relaxed),
            Fault::SharedCell => self.shared.0.set(self.shared.0.get() + 1),
        }
    }
}

fn failure(fault: Fault) -> String {
    let mut test = SyncTest::<Faulty>::new((), fault, 0, 8).unwrap();
    let error = (0..40).find_map(|_| test.tick(&[]).err()).expect("the fault went unnoticed");
    assert_eq!(test.tick(&[]).as_ref(), Err(&error));
    let SyncError::Diverged { field: Some(first), .. } = &error else { panic!("{error}") };
    assert_eq!(test.differences(), std::slice::from_ref(first));
    error.to_string()
}

#[test]
fn field_left_out_of_serialisation_is_traced() {
    let message = failure(Fault::SkippedField);
    assert!(
        message.starts_with("frame 21: game.charges[2]: 0.5 vs 0 (after restoring frame 13 from bytes"),
        "{message}"
    );
}

#[test]
fn static_counter_is_traced() {
    let message = failure(Fault::StaticCounter);
    assert!(
        message.starts_with("frame 21: game.charges[1]: 0.5 vs 1 (after restoring frame 13 from a slot"),
        "{message}"
    );
}

#[test]
fn shared_cell_is_traced() {
    // The write on frame 20 reaches into every saved clone, so the restored frame is already wrong.
    let message = failure(Fault::SharedCell);
    assert!(message.starts_with("frame 13: game.shared: 0 vs 1 (after restoring frame 13 from a slot"), "{message}");
}

#[test]
fn sound_game_passes_at_any_depth_and_ends_like_a_straight_run() {
    for depth in [1, 2, 8] {
        let (mut test, mut straight) = (SyncTest::<Runner>::new((), (), 7, depth).unwrap(), sim());
        for frame in 0..=255u8 {
            let seats = [Some([frame % 3]), (frame > 9).then_some([frame.saturating_add(5)])];
            test.tick(&seats).unwrap();
            straight.tick(&seats).unwrap();
        }
        assert_eq!((test.sim().frame(), test.checksum()), (251, straight.checksum()));
    }
    assert!(SyncTest::<Runner>::new((), (), 7, 0).is_err());
}
