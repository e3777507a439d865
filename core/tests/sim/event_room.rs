//! Many events, hosts that poll seldom or never, and ticks that fail.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use proptest::prelude::{any, proptest};
use tickback::EventStatus::{Cancelled, Confirmed, Predicted};
use tickback::*;

use crate::counting::{allocations, held_bytes};
use crate::property::seeded;
use crate::rollbacks::{Turn, WINDOW, padded, schedule};

const FAIL: u8 = 1;
const PANIC: u8 = 2;
const FAIL_TO_SAVE: u8 = 3;
const BROKEN: SimError = SimError::Core(Error::Refused("broken"));

/// Emits as many events as the first byte of its input says, each with its index, and then does what the second says.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Fountain {
    frame: u32,
    total: u64,
    one_key: bool,
    unsavable: bool,
}

impl Simulate<'_> for Fountain {
    type Input = [u8; 2];
    type Event = u8;
    type Saved = Self;

    fn layout(&self) -> InputLayout {
        InputLayout::new(1, 2).unwrap()
    }

    fn tick_rate(&self) -> u32 {
        60
    }

    fn frame(&self) -> u32 {
        self.frame
    }

    fn finished(&self) -> bool {
        false
    }

    fn new_saved(&self, _: &mut Memory) -> Result<Self, SimError> {
        Ok(*self)
    }

    fn save(&self, slot: &mut Self) -> Result<(), SimError> {
        *slot = *self;
        if self.unsavable { Err(BROKEN) } else { Ok(()) }
    }

    fn restore(&mut self, slot: &Self) -> Result<(), SimError> {
        *self = *slot;
        Ok(())
    }

    fn advance(&mut self, inputs: Inputs, events: &mut dyn EventSink<u8>) -> Result<(), SimError> {
        let [count, order] = inputs.get(0).unwrap();
        (0..count).for_each(|index| events.emit(if self.one_key { 0 } else { index.into() }, index));
        (self.frame, self.total) = (self.frame + 1, self.total + u64::from(count));
        self.unsavable = order == FAIL_TO_SAVE;
        assert_ne!(order, PANIC);
        if order == FAIL { Err(BROKEN) } else { Ok(()) }
    }

    fn saved_checksum(slot: &mut Self) -> u64 {
        slot.total
    }

    fn write_saved(_: &Self, _: &mut [u8]) -> Result<usize, SimError> {
        Ok(0)
    }
}

fn on_heap() -> Timeline<'static, Fountain> {
    Timeline::new(Fountain::default(), TimelineSettings::new().window(10)).unwrap()
}

fn poll(timeline: &mut Timeline<Fountain>) -> Vec<(EventStatus, u32, u8)> {
    std::iter::from_fn(|| timeline.poll_event()).map(|report| (report.status, report.frame, report.event)).collect()
}

fn play_confirmed(timeline: &mut Timeline<Fountain>, frames: u32, count: u8) {
    for _ in 0..frames {
        timeline.tick(&[Some([count, 0])]).unwrap();
        timeline.confirm(timeline.frame()).unwrap();
    }
}

/// Plays a match in which each input is a frame's number of events. Returns the reports, and each frame's final count.
fn storm(timeline: &mut Timeline<Fountain>, turns: &[Turn]) -> (Vec<EventReport<u8>>, Vec<u8>) {
    let (mut turns, mut counts, mut reports) = (padded(turns), Vec::new(), Vec::new());
    timeline.end_at(60).unwrap();
    while let Some(turn) = turns.next().filter(|_| !timeline.ended()) {
        let frames = turn.frames(timeline.confirmed(), timeline.frame(), 60);
        timeline.rewind(frames.start).unwrap();
        counts.truncate(frames.start as usize);
        for &count in &turn.inputs[..frames.len()] {
            counts.push(count);
            timeline.tick(&[Some([count, 0])]).unwrap();
        }
        timeline.confirm((timeline.confirmed() + turn.confirms).min(frames.end)).unwrap();
        reports.extend(std::iter::from_fn(|| timeline.poll_event()).take(turn.polls));
    }
    reports.extend(std::iter::from_fn(|| timeline.poll_event()));
    (reports, counts)
}

#[test]
fn every_event_of_a_storm_is_settled_once_whatever_room_was_reserved() {
    let any_cancelled = Cell::new(false);
    proptest!(seeded(12), |(one_key in any::<bool>(), turns in schedule(160, 201, 1500))| {
        let sim = Fountain { one_key, ..Fountain::default() };
        let [(reports, counts), roomy] = [0, 100_000].map(|events| {
            storm(&mut Timeline::new(sim, TimelineSettings::new().window(WINDOW).events(events)).unwrap(), &turns)
        });
        assert!(reports == roomy.0);
        let confirmed = reports.iter().filter(|report| report.status == Confirmed);
        let truth = (0..).zip(counts).flat_map(|(frame, count)| (0..count).map(move |index| (frame, index)));
        assert!(confirmed.map(|report| (report.frame, report.event)).eq(truth));
        let mut stories = BTreeMap::<_, Vec<_>>::new();
        reports.iter().for_each(|report| stories.entry(report.id).or_default().push(report.status));
        assert!(stories.values().all(|story| matches!(story[..], [Predicted, Confirmed | Cancelled])));
        any_cancelled.update(|any| any || stories.values().any(|story| story[1] == Cancelled));
    });
    assert!(any_cancelled.get());
}

#[test]
fn a_steady_stream_of_events_allocates_only_while_it_warms_up() {
    let mut timeline = on_heap();
    let mut play = |frames: std::ops::Range<u32>| {
        for frame in frames {
            timeline.confirm(frame.saturating_sub(8)).unwrap();
            timeline.rewind(timeline.confirmed()).unwrap();
            (timeline.frame()..=frame).for_each(|_| timeline.tick(&[Some([250, 0])]).unwrap());
            while timeline.poll_event().is_some() {}
        }
    };
    assert!(allocations(|| play(0..20)) > 0);
    assert_eq!(allocations(|| play(20..200)), 0);
}

#[test]
fn a_host_that_never_polls_holds_a_bounded_number_of_the_latest_events() {
    let mut timeline = on_heap();
    play_confirmed(&mut timeline, 4096, 128);
    let full = held_bytes();
    assert_eq!(timeline.dropped_events(), 0);
    play_confirmed(&mut timeline, 5000, 128);
    assert_eq!((held_bytes(), timeline.dropped_events()), (full, 5000 * 128));
    let reports = poll(&mut timeline);
    assert_eq!((reports.len(), reports[0]), (2 * 524_288, (Predicted, 5000, 0)));
}

#[test]
fn a_host_that_polls_seldom_loses_nothing() {
    let mut timeline = on_heap();
    assert_eq!(timeline.poll_event(), None);
    play_confirmed(&mut timeline, 3000, 200);
    let confirmed = poll(&mut timeline).iter().filter(|report| report.0 == Confirmed).count();
    assert_eq!((confirmed, timeline.dropped_events()), (600_000, 0));
}

#[test]
fn full_borrowed_room_refuses_the_frame_and_names_the_size_needed() {
    let (mut bytes, mut room) = ([0; 256], TimelineRoom::<_, 5, 8>::new());
    let mut timeline = Timeline::new_in(&mut Memory::new(&mut bytes), &mut room, Fountain::default()).unwrap();
    play_confirmed(&mut timeline, 1, 5);
    let before = *timeline.sim();
    let error = timeline.tick(&[Some([7, 0])]).unwrap_err();
    assert!(matches!(error, SimError::Core(Error::OutOfRoom { needed: 12, capacity: 8, .. })), "{error}");
    assert!(error.to_string().contains("events"), "{error}");
    assert_eq!((timeline.frame(), *timeline.sim(), timeline.dropped_events()), (1, before, 0));

    assert_eq!(poll(&mut timeline).iter().map(|report| report.1).collect::<Vec<_>>(), [0; 10]);
    // Polling has freed the room, and a rollback takes no more of it.
    for news in [8, 0, 0] {
        timeline.rewind(1).unwrap();
        timeline.tick(&[Some([8, 0])]).unwrap();
        assert_eq!(poll(&mut timeline).len(), news);
    }
}

#[test]
fn a_tick_that_fails_or_panics_reports_no_events_and_can_be_rewound() {
    for order in [FAIL, FAIL_TO_SAVE, PANIC] {
        for back_to in [1, 2] {
            let mut timeline = on_heap();
            (0..2).for_each(|_| timeline.tick(&[Some([1, 0])]).unwrap());
            let outcome = catch_unwind(AssertUnwindSafe(|| timeline.tick(&[Some([9, order])])));
            assert_eq!(outcome.ok(), (order != PANIC).then_some(Err(BROKEN)));
            assert!(order == PANIC || timeline.sim().total == 2);
            assert_eq!((timeline.frame(), timeline.failed_inputs().unwrap().get(0)), (2, Some([9, order])));
            assert_eq!(poll(&mut timeline), [(Predicted, 0, 0), (Predicted, 1, 0)]);

            if back_to < timeline.frame() {
                timeline.rewind(back_to).unwrap();
            }
            play_confirmed(&mut timeline, 3 - back_to, 1);
            assert_eq!((timeline.sim().total, timeline.checksum(3), timeline.failed_inputs()), (3, Some(3), None));
            assert_eq!(
                poll(&mut timeline),
                [(Confirmed, 0, 0), (Confirmed, 1, 0), (Predicted, 2, 0), (Confirmed, 2, 0)]
            );
        }
    }
}
