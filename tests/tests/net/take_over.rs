//! Taking over a replay, against a simulation that is given the same inputs directly.

use tickback::{InputRow, Simulation, Timeline, TimelineSettings};
use tickback_net::NetError;
use tickback_net::replay::*;

use crate::pucks::*;
use crate::replay::record_pucks;
use crate::tally::*;

#[test]
fn the_users_seats_part_from_the_recording_and_the_others_keep_to_it_through_each_retry() {
    let (bytes, live) = record_pucks(Faults::default(), 260, |_| ());
    let replay = Replay::from_bytes(&bytes).unwrap();
    let mut playback = Playback::<Pucks>::new(&replay, Faults::default()).unwrap();
    for start in [0, 119, 120, 260] {
        playback.seek(start).unwrap();
        assert_eq!((playback.taken_over_at(), playback.checksum()), (None, live[start as usize]));
        // The last seat is empty for half of the time.
        playback.take_over(&[4, 1]).unwrap();
        for attempt in 0..2 {
            let mut expected = pucks(5, Faults::default());
            for frame in 0..300 {
                let seats: [_; 5] = std::array::from_fn(|seat| match seat {
                    1 | 4 if frame >= start => Some(scripted(seat + 10 + attempt, frame)),
                    _ if frame >= 260 => Some(Pad::default()),
                    _ => (seat < 4 || frame % 100 < 50).then(|| scripted(seat, frame)),
                });
                expected.tick(&seats).unwrap();
                if frame >= start {
                    [1, 4].into_iter().for_each(|seat| playback.set_input(seat, seats[seat].unwrap()).unwrap());
                    assert!(playback.step(&mut |_, _| ()).unwrap());
                    assert_eq!((playback.frame(), playback.checksum()), (frame + 1, expected.checksum()));
                }
            }
            playback.set_input(1, Pad { tap: true, ..Pad::default() }).unwrap();
            playback.retry().unwrap();
            assert_eq!((playback.frame(), playback.checksum()), (start, live[start as usize]));
        }
        // So that the next seek goes forwards from a frame that is not the recording's.
        playback.step(&mut |_, _| ()).unwrap();
    }
}

#[test]
fn a_taken_seat_gives_its_own_commands_and_play_ends_with_the_game() {
    let sim = Simulation::new(Quirks::default(), Stage { rounds: Some(5), ..Stage::of(2) }, 1).unwrap();
    let mut timeline: Timeline<TallySim> = Timeline::new(sim, TimelineSettings::new()).unwrap();
    let mut recorder = Recorder::new(Header::of(timeline.sim()).unwrap(), Vec::new());
    for frame in 0..4 {
        recorder.record(&mut timeline);
        let mut row = InputRow::from_seats(timeline.sim().layout(), &[Some([1, 1]); 2]).unwrap();
        (0..2).filter(|_| frame == 2).for_each(|seat| row.set_command(seat, &7_u16).unwrap());
        timeline.advance(row.inputs()).and_then(|()| timeline.confirm(frame + 1)).unwrap();
    }
    let replay = Replay::from_bytes(&recorder.finish(&mut timeline).unwrap()).unwrap();
    let mut playback = Playback::<Tally>::new(&replay, Quirks::default()).unwrap();
    assert!(matches!(playback.retry(), Err(ReplayError::NotTakenOver)));
    assert_eq!(playback.take_over(&[2]).unwrap_err().to_string(), "seat to take over 2 is outside 0..=1");
    assert!(matches!(playback.set_input(1, [0, 0]), Err(NetError::NotLocal(1))));

    playback.take_over(&[1]).unwrap();
    assert!(matches!(playback.send_command(0, &9), Err(NetError::NotLocal(0))));
    playback.send_command(1, &9).unwrap();
    while playback.step(&mut |_, _| ()).unwrap() {}
    assert_eq!((playback.frame(), &playback.sim().game().picks[..]), (7, &[(0, 1, 9), (2, 0, 7)][..]));
}
