//! A game whose state depends on every input and command, and a host's view of its events.

use std::cell::Cell;
use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use tickback::*;

thread_local! {
    /// State that no snapshot holds: how many frames have ever been played.
    static FURTHEST: Cell<u32> = const { Cell::new(0) };
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Rules {
    pub(crate) seats: usize,
    /// The match finishes with this many frames played.
    pub(crate) frames: u32,
}

#[derive(Clone, Copy, Default, Serialize)]
pub(crate) enum Flaw {
    #[default]
    None,
    /// This machine's sum is wrong from this frame on.
    Miscount(u32),
    /// This frame gives one result the first time that it is played, and another ever after.
    FirstPlay(u32),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Event {
    Pressed { seat: usize },
    Empty { seat: usize },
    Said { seat: usize, text: Vec<u8> },
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Chat {
    frames: u32,
    sum: u64,
}

pub(crate) type Sim = Simulation<'static, Chat>;

impl Game for Chat {
    const NAME: &'static str = "chat";
    const COMMAND_BYTES: usize = MAX_COMMAND_BYTES;
    type Assets = Flaw;
    type Setup = Rules;
    type Input = [u8; 1];
    type Command = Vec<u8>;
    type Event = Event;

    fn seats(rules: &Rules) -> usize {
        rules.seats
    }

    fn start(rules: &Rules, _: &mut Start<Self>) -> Result<Self, Error> {
        Ok(Self { frames: rules.frames, sum: 0 })
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        let frame = tick.frame();
        let key = |kind: u64, seat: usize| u64::from(frame) << 16 | kind << 8 | seat as u64;
        let mut add = |value: u64| self.sum = self.sum.wrapping_mul(31).wrapping_add(value);
        for Seat { index: seat, input, .. } in tick.seats() {
            add(input.map_or(256, |[byte]| byte.into()));
            match input {
                Some([byte]) if byte % 2 == 1 => tick.emit(key(0, seat), Event::Pressed { seat }),
                None => tick.emit(key(1, seat), Event::Empty { seat }),
                _ => {}
            }
        }
        for (seat, text) in tick.commands() {
            text.iter().for_each(|&byte| add(byte.into()));
            tick.emit(key(2, seat), Event::Said { seat, text });
        }
        let is_first_play = FURTHEST.replace(FURTHEST.get().max(frame + 1)) <= frame;
        match *tick.assets {
            Flaw::Miscount(on) if on == frame => add(1),
            Flaw::FirstPlay(on) if on == frame && is_first_play => add(1),
            _ => {}
        }
        if frame + 1 == self.frames {
            tick.finish();
        }
    }
}

pub(crate) fn timeline(flaw: Flaw, rules: Rules, window: usize) -> Timeline<'static, Sim> {
    Timeline::new(Sim::new(flaw, rules, 0).unwrap(), TimelineSettings::new().window(window as u32)).unwrap()
}

/// What a seat's player does on a tick: a new input every few frames.
pub(crate) fn input(tick: u32, seat: usize) -> [u8; 1] {
    [Rng::new(u64::from(tick / 5) << 8 | seat as u64).next_u32() as u8]
}

/// The checksum and the events of the match played with no GGRS and no timeline.
pub(crate) fn offline(rules: Rules, delay: u32, is_taken: impl Fn(u32, usize) -> bool) -> (u64, Vec<(u32, Event)>) {
    let (mut sim, mut events) = (Sim::new(Flaw::None, rules, 0).unwrap(), Vec::new());
    for frame in 0..rules.frames {
        let delayed = |seat| frame.checked_sub(delay).map_or([0], |tick| input(tick, seat));
        let seats: Vec<_> = (0..rules.seats).map(|seat| is_taken(frame, seat).then(|| delayed(seat))).collect();
        sim.tick_with(&seats, &mut |_, event| events.push((frame, event))).unwrap();
    }
    (sim.checksum(), events)
}

/// Checks that each event is reported as predicted once, and then as confirmed or cancelled once.
#[derive(Default)]
pub(crate) struct Events {
    pub(crate) predicted: HashMap<u64, Event>,
    pub(crate) confirmed: Vec<(u32, Event)>,
    pub(crate) cancelled: Vec<Event>,
}

impl Events {
    pub(crate) fn poll(&mut self, timeline: &mut Timeline<'static, Sim>) {
        while let Some(EventReport { id, status, frame, event, .. }) = timeline.poll_event() {
            assert_eq!(self.predicted.remove(&id).is_none(), status == EventStatus::Predicted);
            match status {
                EventStatus::Predicted => _ = self.predicted.insert(id, event),
                EventStatus::Confirmed => self.confirmed.push((frame, event)),
                EventStatus::Cancelled => self.cancelled.push(event),
            }
        }
    }

    /// A seat's confirmed commands, with their frames.
    pub(crate) fn said(&self, by: usize) -> (Vec<u32>, Vec<Vec<u8>>) {
        let said = self.confirmed.iter().filter_map(|(frame, event)| match event {
            Event::Said { seat, text } if *seat == by => Some((*frame, text.clone())),
            _ => None,
        });
        said.unzip()
    }
}
