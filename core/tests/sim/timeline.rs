use tickback::*;

use crate::runner::*;

#[test]
fn corrected_history_equals_a_straight_run() {
    let mut timeline = timeline(8);
    play(&mut timeline, 8, &[(2, 9), (3, 9)]);
    let mispredicted = timeline.checksum(8);
    timeline.rewind(1).unwrap();
    play(&mut timeline, 8, &[(4, 5)]);

    let mut straight = sim();
    for frame in 0..8 {
        assert_eq!(timeline.checksum(frame), Some(straight.checksum()));
        straight.advance(timeline.inputs(frame).unwrap(), &mut |_, _| ()).unwrap();
    }
    assert_eq!((straight.game().swings, timeline.checksum(8)), (1, Some(straight.checksum())));
    assert_ne!(timeline.checksum(8), mispredicted);
}

#[test]
fn starts_at_any_frame() {
    let mut late = sim();
    (0..1234).for_each(|_| late.tick(&IDLE).unwrap());
    let checksum = late.checksum();
    let mut timeline = Timeline::new(late, TimelineSettings::new()).unwrap();
    play(&mut timeline, 1240, &[]);
    assert_eq!((timeline.oldest(), timeline.confirmed(), timeline.checksum(1233)), (1234, 1234, None));
    timeline.rewind(1234).unwrap();
    assert_eq!(timeline.into_sim().checksum(), checksum);
}

#[test]
fn refuses_to_outrun_its_window_or_to_touch_confirmed_frames() {
    let mut timeline = timeline(4);
    play(&mut timeline, 4, &[]);
    let checksum = timeline.checksum(4);
    assert!(matches!(timeline.tick(&IDLE), Err(SimError::WindowFull { window: 4, .. })));
    timeline.confirm(2).unwrap();
    assert_eq!(timeline.rewind(1).unwrap_err().to_string(), "frame to rewind to 1 is outside 2..=4");
    assert!(timeline.rewind(5).is_err() && timeline.confirm(1).is_err() && timeline.confirm(5).is_err());
    assert!(timeline.end_at(3).is_err() && timeline.tick(&[None; 3]).is_err());
    assert!(timeline.advance(InputRow::new(InputLayout::new(2, 4).unwrap()).inputs()).is_err());
    assert_eq!((timeline.frame(), timeline.checksum(4)), (4, checksum));
}

#[test]
fn holds_its_history_and_never_answers_with_another_frame() {
    let mut timeline = Timeline::new(sim(), TimelineSettings::new().window(4).evidence_frames(3)).unwrap();
    for frame in 0..20u32 {
        timeline.confirm(frame.saturating_sub(3)).unwrap();
        play(&mut timeline, frame + 1, &[(frame, frame as u8)]);
    }
    timeline.rewind(17).unwrap();
    for frame in 0..30 {
        assert_eq!(timeline.saved(frame).map(SavedState::frame), (13..=17).contains(&frame).then_some(frame));
        let input = timeline.inputs(frame).and_then(|inputs| inputs.get(0));
        assert_eq!(input, (13..17).contains(&frame).then_some([frame as u8]));
    }
}

#[test]
fn mispredicted_finish_is_undone() {
    let mut timeline = timeline(8);
    play(&mut timeline, 8, &[(2, QUIT)]);
    assert_eq!((timeline.frame(), timeline.sim().finished(), timeline.ended()), (3, true, false));
    timeline.rewind(2).unwrap();
    play(&mut timeline, 8, &[(5, QUIT)]);
    timeline.confirm(6).unwrap();
    assert!(timeline.ended());
}

#[test]
fn rows_hold_64_seats_each_empty_or_taken() {
    let layout = InputLayout::new(MAX_SEATS, MAX_INPUT_BYTES).unwrap();
    let seats: Vec<_> = (0..64u8).map(|seat| (seat % 3 > 0).then_some([seat; 32])).collect();
    let row = InputRow::from_seats(layout, &seats).unwrap();
    let inputs = Inputs::from_bytes(layout, row.inputs().as_bytes()).unwrap();
    assert_eq!((0..64).map(|seat| inputs.get(seat)).collect::<Vec<_>>(), seats);
    assert_eq!(inputs.bytes(64), None);
    assert!(InputLayout::new(65, 1).is_err() && InputLayout::new(0, 1).is_err() && InputLayout::new(1, 33).is_err());
    assert!(Inputs::from_bytes(layout, &[0; 7]).is_err());
}
