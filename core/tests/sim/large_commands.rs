//! Commands of up to 4 KiB: their encoding in a row, what they cost, and their way through rollbacks.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::counting::{allocations, held_bytes};

/// Sums the bytes that each of 64 seats has sent.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Chat<const LIMIT: usize> {
    sums: heapless::Vec<u64, MAX_SEATS>,
}

impl<const LIMIT: usize> Game for Chat<LIMIT> {
    const NAME: &'static str = "chat";
    const COMMAND_BYTES: usize = LIMIT;
    type Assets = ();
    type Setup = ();
    type Input = [u8; 1];
    type Command = Vec<u8>;
    type Event = ();

    fn seats((): &()) -> usize {
        MAX_SEATS
    }

    fn capacity((): &()) -> Capacity {
        Capacity::bodies(1)
    }

    fn start((): &(), _: &mut Start<Self>) -> Result<Self, Error> {
        Ok(Self { sums: [0; MAX_SEATS].into() })
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        tick.commands().for_each(|(seat, text)| self.sums[seat] += text.into_iter().map(u64::from).sum::<u64>());
    }
}

/// With the two bytes of its length, a list of this many bytes is the largest command.
const LONGEST: usize = 4094;

fn chat<const LIMIT: usize>() -> Simulation<'static, Chat<LIMIT>> {
    Simulation::new((), (), 0).unwrap()
}

/// Every seat is taken, and each of `senders` sends the largest command, filled with `byte`.
fn row(senders: std::ops::Range<usize>, byte: u8) -> InputRow {
    let mut row = InputRow::from_seats(chat::<4096>().layout(), &[Some([1]); MAX_SEATS]).unwrap();
    senders.rev().for_each(|seat| row.set_command(seat, &vec![byte; LONGEST]).unwrap());
    row
}

#[test]
fn a_row_has_the_documented_bytes_whatever_the_order_of_its_edits() {
    let layout = InputLayout::new(10, 1).unwrap().with_commands(MAX_COMMAND_BYTES).unwrap();
    let (mut rng, mut row) = (Rng::new(3), InputRow::new(layout));
    let (mut inputs, mut commands) = ([None; 10], [const { None::<Vec<u8>> }; 10]);
    for edit in 0..3000u32 {
        let (seat, present) = (rng.below(10) as usize, rng.below(3) > 0);
        if rng.below(2) == 0 {
            inputs[seat] = present.then_some([edit as u8]);
            row.set(seat, inputs[seat].as_ref().map(|input| &input[..])).unwrap();
        } else {
            // The first edits stay within the row's own bytes, and the later ones move it to the heap.
            let len = [0, 1, 300, 4096][rng.below(if edit < 1500 { 3 } else { 4 }) as usize];
            commands[seat] = present.then(|| (0..len).map(|index| (index + edit) as u8).collect());
            row.set_command_bytes(seat, commands[seat].as_deref()).unwrap();
        }
        let taken: u16 = (0..10).map(|seat| u16::from(inputs[seat].is_some()) << seat).sum();
        let mut expected = taken.to_le_bytes().to_vec();
        expected.extend(inputs.iter().flat_map(|input| input.unwrap_or_default()));
        for seat in 0..10 {
            let command = inputs[seat].and(commands[seat].as_deref());
            assert_eq!(row.inputs().command_bytes(seat), command);
            if let Some(command) = command {
                expected.extend([&[seat as u8 + 1][..], &(command.len() as u16).to_le_bytes(), command].concat());
            }
        }
        assert_eq!(Inputs::from_bytes(layout, &expected), Ok(row.inputs()));
    }
}

#[test]
fn malformed_commands_in_a_row_are_refused() {
    let layout = InputLayout::new(3, 0).unwrap().with_commands(2).unwrap();
    let read = |tail: &[u8]| Inputs::from_bytes(layout, &[&[0b1101], tail].concat()).map(drop);
    assert_eq!(read(&[1, 0, 0, 3, 2, 0, 7, 8]), Ok(()));
    for (tail, seat) in [(&[2, 0, 0][..], 1), (&[4, 0, 0], 3), (&[3, 0, 0, 1, 0, 0], 0), (&[1, 0, 0, 1, 0, 0], 0)] {
        assert!(matches!(read(tail), Err(SimError::MisplacedCommand { seat: named, .. }) if named == seat), "{tail:?}");
    }
    assert!(matches!(read(&[1, 3, 0, 7, 8, 9]), Err(SimError::CommandTooLarge { limit: 2, .. })));
    for tail in [&[1][..], &[1, 2, 0, 7], &[0, 0, 0], &[1, 0, 0, 0]] {
        assert!(matches!(read(tail), Err(SimError::OutOfRange { .. })), "{tail:?}");
    }
    assert!(Inputs::from_bytes(InputLayout::new(3, 0).unwrap(), &[1, 1, 0, 0]).is_err());
}

#[test]
fn the_limit_is_4096_bytes() {
    let mut row = row(0..1, 1);
    let refusal = row.set_command(0, &vec![2u8; LONGEST + 1]).unwrap_err();
    assert!(matches!(refusal, SimError::CommandTooLarge { limit: 4096, .. }));
    assert_eq!(row.inputs().command(0), Some(vec![1u8; LONGEST]));
    assert!(Simulation::<Chat<4097>>::new((), (), 0).is_err());
}

#[test]
fn the_largest_commands_from_all_seats_survive_a_rollback_and_a_preview_does_not_repeat_them() {
    let mut timeline = Timeline::new(chat::<4096>(), TimelineSettings::new()).unwrap();
    [row(0..64, 1), row(0..64, 2)].iter().for_each(|row| timeline.advance(row.inputs()).unwrap());
    timeline.rewind(1).unwrap();
    timeline.advance(row(5..6, 7).inputs()).unwrap();
    assert_eq!([0, 1].map(|frame| timeline.inputs(frame)), [Some(row(0..64, 1).inputs()), Some(row(5..6, 7).inputs())]);
    let sums: Vec<u64> = (0..64).map(|seat| if seat == 5 { 8 * 4094 } else { 4094 }).collect();
    assert_eq!(timeline.sim().game().sums[..], sums);

    let mut preview = Preview::new(chat(), 2).unwrap();
    preview.update(&timeline, |seat, _| (seat == 0).then_some([2])).unwrap();
    assert_eq!(preview.saved(4).unwrap().game().sums[..], sums);

    let mut test = SyncTest::<Chat<4096>>::new((), (), 0, 3).unwrap();
    [row(0..64, 1), row(0..0, 0), row(5..6, 7)].iter().for_each(|row| test.advance(row.inputs()).unwrap());
    assert_eq!(test.sim().game().sums[..], sums);
}

#[test]
fn room_for_commands_costs_nothing_on_the_heap_until_one_is_sent() {
    fn cost<const LIMIT: usize>() -> (isize, usize) {
        let before = held_bytes();
        let mut timeline = Timeline::new(chat::<LIMIT>(), TimelineSettings::new().window(64)).unwrap();
        let count = allocations(|| (0..64).for_each(|_| timeline.tick(&[Some([1]); MAX_SEATS]).unwrap()));
        assert_eq!(timeline.inputs(0).unwrap().as_bytes().len(), 8 + 64);
        (held_bytes() - before, count)
    }
    // The first simulation on a thread may set up what later ones share.
    cost::<0>();
    assert_eq!(cost::<4096>(), (cost::<0>().0, 0));
}

#[test]
fn a_timeline_gives_back_what_a_burst_of_commands_took() {
    let (burst, quiet) = (row(0..64, 1), row(0..0, 0));
    let mut timeline = Timeline::new(chat::<4096>(), TimelineSettings::new().window(1)).unwrap();
    let before = held_bytes();
    for row in [&burst, &burst, &quiet, &quiet] {
        timeline.advance(row.inputs()).and_then(|()| timeline.confirm(timeline.frame())).unwrap();
    }
    assert!(held_bytes() - before <= 2 * 4288, "{}", held_bytes() - before);
}

#[test]
fn borrowed_storage_holds_one_of_the_largest_commands_a_frame_and_refuses_more() {
    let (capacity, layout) = (Chat::<4096>::capacity(&()), chat::<4096>().layout());
    assert_eq!(layout.row_bytes(), 8 + 64 + 4288);
    let mut bytes = vec![0xAA; capacity.world_bytes() + 2 * (capacity.snapshot_bytes() + layout.row_bytes())];
    let (mut memory, mut room) = (Memory::new(&mut bytes), TimelineRoom::<_, 2, 1>::new());
    let sim = Simulation::<Chat<4096>>::new_in(&mut memory, (), (), 0).unwrap();
    let mut timeline = Timeline::new_in(&mut memory, &mut room, sim).unwrap();

    // These bytes are no command of the game's, whose decoding would allocate.
    let (mut full, mut largest, quiet) = (row(0..0, 0), row(0..0, 0), row(0..0, 0));
    let count = allocations(|| {
        (0..64).for_each(|seat| full.set_command_bytes(seat, Some(&[0xff; 64])).unwrap());
        largest.set_command_bytes(63, Some(&[0xff; 4096])).unwrap();
        for row in [&full, &largest, &quiet] {
            timeline.rewind(0).and_then(|()| timeline.advance(row.inputs())).unwrap();
            assert_eq!(timeline.inputs(0), Some(row.inputs()));
        }
    });
    assert_eq!(count, 0);

    timeline.confirm(1).unwrap();
    let refusal = timeline.advance(row(0..2, 1).inputs()).unwrap_err().to_string();
    assert_eq!(refusal, "without the heap, one frame's command bytes 8198 is outside 0..=4288");
    timeline.advance(row(1..2, 1).inputs()).unwrap();
    assert_eq!((timeline.frame(), &timeline.sim().game().sums[..3]), (2, &[0, 4094, 0][..]));
}
