//! Sumo, with rollbacks, on storage that the caller lends. A workspace build switches `alloc` on for every crate, so
//! to run this with tickback's default features off, select this package alone:
//!
//!     cargo test -p tickback-tests --no-default-features --test borrowed

use tickback::{EventStatus, Game, Input, Memory, Rng, Simulation, Timeline, TimelineRoom};
use tickback_games::bot_input;
use tickback_games::sumo::{Pad, Rules, Sumo, Tuning};

/// Stops the build if `alloc` has leaked in, since the real `Memory::heap` would then be chosen over this one.
#[cfg(not(feature = "alloc"))]
const _: fn() = || {
    trait NoHeap {
        fn heap() {}
    }
    impl NoHeap for Memory<'_> {}
    let () = Memory::heap();
};

const DEPTH: usize = 8;

#[test]
fn sumo_rolls_back_on_borrowed_storage() {
    let capacity = Sumo::capacity(&Rules::new(4));
    // The last term is for the rows of inputs.
    let mut bytes = vec![0; 2 * capacity.world_bytes() + (DEPTH + 1) * capacity.snapshot_bytes() + 1024];
    let mut room = TimelineRoom::<_, { DEPTH + 1 }, 256>::new();
    let mut memory = Memory::new(&mut bytes);
    let mut new_sim = || Simulation::<Sumo>::new_in(&mut memory, Tuning::default(), Rules::new(4), 7).unwrap();
    let (mut straight, sim) = (new_sim(), new_sim());
    let mut timeline = Timeline::new_in(&mut memory, &mut room, sim).unwrap();

    let mut rng = Rng::new(1);
    let (mut mispredictions, mut cancelled) = (0, 0);
    for _ in 0..600 {
        let start = timeline.frame();
        for _ in 0..DEPTH {
            timeline.tick(&[(); 2].map(|()| Some(Pad::from_slice(&rng.next_u32().to_le_bytes())))).unwrap();
            while let Some(report) = timeline.poll_event() {
                cancelled += u32::from(report.status == EventStatus::Cancelled);
            }
        }
        let guessed = timeline.checksum(timeline.frame());
        timeline.rewind(start).unwrap();
        for _ in 0..DEPTH {
            let inputs = [0, 1].map(|seat| Some(bot_input(&straight, seat)));
            straight.tick(&inputs).unwrap();
            timeline.tick(&inputs).unwrap();
        }
        timeline.confirm(timeline.frame()).unwrap();
        assert_eq!(timeline.checksum(timeline.frame()), Some(straight.checksum()), "from frame {start}");
        mispredictions += u32::from(guessed != Some(straight.checksum()));
    }
    assert!(straight.game().round >= 3 && mispredictions > 200 && cancelled > 20, "{mispredictions} {cancelled}");
}

#[test]
fn a_row_takes_more_than_4288_bytes_of_commands_only_if_there_is_a_heap() {
    let layout = tickback::InputLayout::new(2, 0).unwrap().with_commands(4096).unwrap();
    let mut row = tickback::InputRow::from_seats(layout, &[Some([0; 0]); 2]).unwrap();
    row.set_command_bytes(0, Some(&[1; 4096])).and_then(|()| row.set_command_bytes(1, Some(&[2; 186]))).unwrap();
    let second = row.set_command_bytes(1, Some(&[3; 187]));
    assert_eq!(second.is_ok(), cfg!(feature = "alloc"));
    let expected: &[u8] = if second.is_ok() { &[3; 187] } else { &[2; 186] };
    assert_eq!(row.inputs().command_bytes(1), Some(expected));
}
