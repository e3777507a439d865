//! Commands in replays: the largest ones, what room for them costs, and the bytes of both format versions.

use std::panic::{self, AssertUnwindSafe};

use crc::{CRC_32_ISCSI, Crc};
use serde::{Deserialize, Serialize};
use tickback::*;
use tickback_net::fuzz_game;
use tickback_net::replay::{self, Comparison, Ending, Header, Playback, Recorder, Replay, Verdict};

/// Counts the letters that each seat has said, and panics at a line of exclamation marks. The setup is the seats.
#[derive(Clone, Serialize, Deserialize)]
struct Chat<const LIMIT: usize>(Vec<usize>);

impl<const LIMIT: usize> Game for Chat<LIMIT> {
    const NAME: &'static str = "chat";
    const COMMAND_BYTES: usize = LIMIT;
    type Assets = ();
    type Setup = usize;
    type Input = [u8; 1];
    type Command = String;
    type Event = ();

    fn seats(seats: &usize) -> usize {
        *seats
    }

    fn capacity(_: &usize) -> Capacity {
        Capacity::bodies(1)
    }

    fn start(seats: &usize, _: &mut Start<Self>) -> Result<Self, Error> {
        Ok(Self(vec![0; *seats]))
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        for (seat, line) in tick.commands() {
            assert!(!line.starts_with('!'), "seat {seat} shouts {} letters after {:?}", line.len(), self.0);
            self.0[seat] += line.len();
        }
    }
}

/// With the two bytes of its length, this many letters are the largest command.
const LONGEST: usize = 4094;

fn chat<const LIMIT: usize>(seats: usize) -> Simulation<'static, Chat<LIMIT>> {
    Simulation::new((), seats, 1).unwrap()
}

/// Records until `frames` or a panic, with the last three frames unconfirmed. `say(frame, seat)` is a letter to repeat.
fn record<const LIMIT: usize>(seats: usize, frames: u32, say: impl Fn(u32, usize) -> Option<&'static str>) -> Vec<u8> {
    let mut timeline = Timeline::new(chat::<LIMIT>(seats), TimelineSettings::new()).unwrap();
    let mut recorder = Recorder::new(Header::of(timeline.sim()).unwrap(), Vec::new()).keyframe_every(50);
    _ = panic::catch_unwind(AssertUnwindSafe(|| {
        for frame in 0..frames {
            recorder.record(&mut timeline);
            let mut row = InputRow::from_seats(timeline.sim().layout(), &vec![Some([1]); seats]).unwrap();
            for (seat, letter) in (0..seats).filter_map(|seat| Some((seat, say(frame, seat)?))) {
                row.set_command(seat, &letter.repeat(LONGEST)).unwrap();
            }
            timeline.advance(row.inputs()).and_then(|()| timeline.confirm(frame.saturating_sub(2))).unwrap();
        }
    }));
    recorder.finish(&mut timeline).unwrap()
}

#[test]
fn the_largest_commands_are_recorded_verified_sought_and_compared() {
    // Every seat speaks on frame 20, and one on each seventh frame.
    let say = |frame: u32, seat| (frame == 20 || (frame.is_multiple_of(7) && seat == 63)).then_some("a");
    let replay = Replay::from_bytes(&record::<4096>(64, 133, say)).unwrap();
    for (frame, seat) in (0..130).flat_map(|frame| (0..64).map(move |seat| (frame, seat))) {
        assert!(replay.inputs(frame).unwrap().command(seat) == say(frame, seat).map(|letter| letter.repeat(LONGEST)));
    }
    assert!(matches!(replay::verify::<Chat<4096>>(&replay, (), |_, _| ()), Ok(Verdict::Matches { frame: 130, .. })));
    let mut playback = Playback::<Chat<4096>>::new(&replay, ()).unwrap();
    for (frame, lines) in [(130, [1, 20]), (20, [0, 3]), (71, [1, 12])] {
        playback.seek(frame).unwrap();
        assert_eq!([0, 63].map(|seat| playback.sim().game().0[seat]), lines.map(|lines| lines * LONGEST));
    }
    let other =
        record::<4096>(64, 133, |frame, seat| if (frame, seat) == (70, 63) { Some("b") } else { say(frame, seat) });
    let found = replay::diff::<Chat<4096>>(&replay, &Replay::from_bytes(&other).unwrap(), ()).unwrap();
    assert!(matches!(found, Comparison::Inputs { frame: 70, seat: 63, .. }), "{found}");
}

#[test]
fn a_crash_keeps_the_unconfirmed_commands_that_led_to_it() {
    let say = |frame, seat| {
        [(4, 0, "a"), (8, 0, "b"), (10, 1, "!")].iter().find(|it| (it.0, it.1) == (frame, seat)).map(|it| it.2)
    };
    let replay = Replay::from_bytes(&record::<4096>(2, 20, say)).unwrap();
    assert_eq!((replay.confirmed_frame(), replay.crash_frame()), (7, Some(10)));
    let panic = panic::catch_unwind(|| Playback::<Chat<4096>>::new(&replay, ()).unwrap().seek(11)).unwrap_err();
    assert_eq!(*panic.downcast::<String>().unwrap(), "seat 1 shouts 4094 letters after [8188, 0]");
}

#[test]
fn room_for_commands_costs_a_file_one_byte_of_its_header() {
    let [none, room] = [record::<0>(8, 600, |_, _| None), record::<4096>(8, 600, |_, _| None)];
    assert_eq!(room.len(), none.len() + 1);
    // The command, its seat and length, and a varint each in the row and in the chunk that grows by a byte or two.
    let one = record::<4096>(8, 600, |frame, seat| ((frame, seat) == (9, 1)).then_some("a"));
    let keyframes = Replay::from_bytes(&one).unwrap().keyframes().len();
    assert_eq!(one.len() - room.len(), 4096 + 3 + 2 + 1 + (keyframes - 1));
}

#[test]
fn a_few_bytes_from_a_fuzzer_give_the_largest_command() {
    let play = |letter| fuzz_game::<Chat<4096>>((), 2, &[0, 0, 0, 0, 0, 0, 0, 0, 0x8b, 1, 5, 2, 0xfe, 0x1f, letter]);
    play(b'a').unwrap();
    let panic = panic::catch_unwind(|| play(b'!')).unwrap_err();
    assert_eq!(*panic.downcast::<String>().unwrap(), "seat 1 shouts 4094 letters after [0, 0]");
}

/// A file of `Chat<4>` with one inputs chunk, put together as docs/replays.md describes.
fn file(version: u16, seats: usize, packed: &[u8]) -> Vec<u8> {
    let sim = chat::<4>(seats);
    let Header { game, build, revision, asset_hash, setup, .. } = Header::of(&sim).unwrap();
    let bodies = [
        postcard::to_allocvec(&(0u8, game, build, revision, asset_hash, setup, 1u64, 60u32, seats, 1u8, 4u8, "")),
        postcard::to_allocvec(&(3u8, 0u32, sim.to_bytes().unwrap())),
        postcard::to_allocvec(&(1u8, 0u32, packed)),
        postcard::to_allocvec(&4u8),
    ];
    let mut file = [*b"TB", *b"KR", version.to_le_bytes()].concat();
    for body in bodies.map(Result::unwrap) {
        let chunk = [&(body.len() as u32).to_le_bytes(), &body[..]].concat();
        file.extend(chunk.iter().chain(&Crc::<u32>::new(&CRC_32_ISCSI).checksum(&chunk).to_le_bytes()));
    }
    file
}

#[test]
fn both_versions_give_the_commands_that_their_bytes_define() {
    // A row is the seats, two inputs and two slots of five bytes: groups of eight and five.
    #[rustfmt::skip]
    let version_1 = [
        0b0011_1111, 0b11, 7, 9, 3, 1, b'a', 0b1_1111, 5, 3, b'x', b'y', b'z', // both seats speak
        0b0011_1000, 0, 0, 0, 0, // seat 0 is silent, and seat 1 says the same again
        0b0000_1101, 0b01, 0, 6, 0, // seat 0 has an impossible length, and seat 1 has left with its slot filled
    ];
    #[rustfmt::skip]
    let version_2 = [
        3,
        6, 0b11, 7, 9, 1, 12, 1, 2, 0, 1, b'a', 2, 4, 0, 3, b'x', b'y', b'z',
        1, 7, 2, 4, 0, 3, b'x', b'y', b'z',
        7, 0b01, 7, 0,
    ];
    let expected = [
        [(Some([7]), Some("a")), (Some([9]), Some("xyz"))],
        [(Some([7]), None), (Some([9]), Some("xyz"))],
        [(Some([7]), None), (None, None)],
    ];
    for (version, packed) in [(1, &version_1[..]), (2, &version_2)] {
        let replay = Replay::from_bytes(&file(version, 2, packed)).unwrap();
        assert_eq!((replay.ending(), replay.last_frame()), (Ending::Complete, 3));
        for (frame, seats) in (0..).zip(expected) {
            let inputs = replay.inputs(frame).unwrap();
            let found = [0, 1].map(|seat| (inputs.get(seat), inputs.command::<String>(seat)));
            assert_eq!(found, seats.map(|(input, line)| (input, line.map(String::from))), "version {version}");
        }
        let mut playback = Playback::<Chat<4096>>::new(&replay, ()).unwrap();
        playback.seek(3).unwrap();
        assert_eq!(playback.sim().game().0, [1, 6]);
    }
}

#[test]
fn rows_that_would_unpack_to_more_than_16_times_their_size_are_damage() {
    // 100 unchanged rows of 72 bytes take 101, and must be padded to 7,200 / 16.
    let open = |len: usize, last: u8| {
        let packed = [&[100][..], &vec![0; len - 2], &[last]].concat();
        let replay = Replay::from_bytes(&file(2, 64, &packed)).unwrap();
        (replay.last_frame(), matches!(replay.ending(), Ending::Damaged { .. }))
    };
    assert_eq!(open(450, 0), (100, false));
    assert_eq!([open(101, 0), open(449, 0), open(451, 0), open(450, 1)], [(0, true); 4]);
}
