use proptest::proptest;
use tickback::EventStatus::{Cancelled, Confirmed, Predicted};
use tickback::*;

use crate::property::seeded;
use crate::rollbacks::{WINDOW, padded, schedule};
use crate::runner::*;

fn poll(timeline: &mut RunnerTimeline) -> Vec<EventReport<u8>> {
    std::iter::from_fn(|| timeline.poll_event()).collect()
}

fn summary(reports: &[EventReport<u8>]) -> Vec<(EventStatus, u32, u8)> {
    reports.iter().map(|report| (report.status, report.frame, report.event)).collect()
}

/// Plays frames 0 to 20 once for each history, polling after each, then confirms them all.
fn reports_of(histories: &[&[(u32, u8)]]) -> Vec<EventReport<u8>> {
    let mut timeline = timeline(20);
    let mut reports = Vec::new();
    for swings in histories {
        timeline.rewind(0).unwrap();
        play(&mut timeline, 20, swings);
        reports.extend(poll(&mut timeline));
    }
    timeline.confirm(20).unwrap();
    reports.extend(poll(&mut timeline));
    reports
}

#[test]
fn zone_is_entered_and_left_once_while_every_frame_rolls_back_eight() {
    let mut timeline = timeline(9);
    let mut reports = Vec::new();
    for frame in 0..200u32 {
        let from = frame.saturating_sub(8);
        timeline.confirm(from).unwrap();
        timeline.rewind(from).unwrap();
        play(&mut timeline, frame + 1, &[]);
        reports.extend(poll(&mut timeline));
    }
    let seen: Vec<_> = reports.iter().map(|report| (report.key, report.status, report.frame, report.age)).collect();
    let expected =
        [(ENTER, Predicted, 100, 0), (ENTER, Confirmed, 100, 9), (EXIT, Predicted, 130, 0), (EXIT, Confirmed, 130, 9)];
    assert_eq!(seen, expected);
    assert!(reports[0].id == reports[1].id && reports[2].id == reports[3].id && reports[0].id != reports[2].id);
}

#[test]
fn mispredicted_hit_is_predicted_once_and_cancelled_once() {
    let reports = reports_of(&[&[(5, 40)], &[(5, 40)], &[], &[]]);
    assert_eq!(summary(&reports), [(Predicted, 5, 40), (Cancelled, 5, 40)]);
    assert_eq!(reports[0].id, reports[1].id);
}

#[test]
fn hit_that_moves_a_millimetre_or_a_frame_is_confirmed_with_its_final_payload() {
    for (frame, millimetres) in [(5, 41), (6, 40), (4, 40), (8, 39)] {
        let reports = reports_of(&[&[(5, 40)], &[(frame, millimetres)]]);
        assert_eq!(summary(&reports), [(Predicted, 5, 40), (Confirmed, frame, millimetres)]);
        assert_eq!(reports[0].id, reports[1].id);
    }
}

#[test]
fn hit_that_moves_far_is_another_hit() {
    let reports = reports_of(&[&[(5, 40)], &[(9, 40)]]);
    assert_eq!(summary(&reports), [(Predicted, 5, 40), (Predicted, 9, 40), (Cancelled, 5, 40), (Confirmed, 9, 40)]);
    assert_eq!(reports[1].age, 10);
}

#[test]
fn hit_that_one_rollback_removes_and_the_next_restores_is_announced_once() {
    assert_eq!(summary(&reports_of(&[&[(5, 40)], &[], &[(5, 40)]])), [(Predicted, 5, 40), (Confirmed, 5, 40)]);
}

#[test]
fn of_two_hits_with_one_key_the_one_that_vanished_is_cancelled() {
    let reports = reports_of(&[&[(5, 1), (7, 2)], &[(7, 2)]]);
    assert_eq!(summary(&reports[2..]), [(Cancelled, 5, 1), (Confirmed, 7, 2)]);
}

#[test]
fn hit_put_off_past_the_newest_frame_is_still_the_same_hit() {
    let mut timeline = timeline(8);
    play(&mut timeline, 6, &[(5, 40)]);
    let mut reports = poll(&mut timeline);
    timeline.rewind(5).unwrap();
    for end in 6..=8 {
        play(&mut timeline, end, &[(7, 40)]);
        timeline.confirm(end).unwrap();
        reports.extend(poll(&mut timeline));
    }
    assert_eq!(summary(&reports), [(Predicted, 5, 40), (Confirmed, 7, 40)]);
}

#[test]
fn end_of_the_match_cancels_what_was_predicted_beyond_it() {
    let mut timeline = timeline(20);
    play(&mut timeline, 10, &[(8, 40)]);
    poll(&mut timeline);
    timeline.rewind(0).unwrap();
    play(&mut timeline, 10, &[(3, QUIT)]);
    timeline.confirm(4).unwrap();
    assert_eq!(summary(&poll(&mut timeline)), [(Cancelled, 8, 40)]);
}

#[test]
fn under_random_rollbacks_every_event_settles_once_and_the_confirmed_are_the_true_ones() {
    proptest!(seeded(70), |(turns in schedule(250, 12, 4))| {
        let mut timeline = timeline(WINDOW);
        timeline.end_at(90).unwrap();
        let (mut truth, mut reports, mut turns) = (Vec::new(), Vec::new(), padded(&turns));
        while let Some(turn) = turns.next().filter(|_| !timeline.ended()) {
            let frames = turn.frames(timeline.confirmed(), timeline.frame(), 90);
            truth.retain(|&(frame, _)| frame < frames.start);
            truth.extend(frames.clone().zip(turn.inputs).filter(|(_, swing)| (1..4).contains(swing)));
            timeline.rewind(frames.start).unwrap();
            play(&mut timeline, frames.end, &truth);
            timeline.confirm((timeline.confirmed() + turn.confirms).min(frames.end)).unwrap();
            // Stopping part-way through the reports must lose none of them.
            reports.extend(std::iter::from_fn(|| timeline.poll_event()).take(turn.polls));
        }
        reports.extend(poll(&mut timeline));
        let confirmed = reports.iter().filter(|report| report.status == Confirmed);
        assert_eq!(confirmed.map(|report| (report.frame, report.event)).collect::<Vec<_>>(), truth);
        for report in &reports {
            let story: Vec<_> =
                reports.iter().filter(|other| other.id == report.id).map(|other| other.status).collect();
            assert!(matches!(story[..], [Predicted, Confirmed | Cancelled]), "{story:?}");
        }
    });
}
