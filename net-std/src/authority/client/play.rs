//! A client's ticks: it reconciles with the inputs that the server used, and predicts from there to its own clock.

use std::time::Duration;

use tickback::{Input, InputRow, Inputs, SimError, Simulate};

use super::Client;
use super::clock::{Clock, Side};
use super::hands::Hands;
use crate::authority::server::wire::{Pulse, Request, SLACK_PARTS, Stage};
use crate::p2p::history;
use crate::{Dismissal, Status};

/// The distance from the server that a clock starts with, beyond the round trip, until it has measured what it needs.
const FIRST_SECONDS: f64 = 0.12;
/// A player's clock stops this far past the last frame heard of, beyond the round trip. The server takes up to a second.
const MAX_LEAD_SECONDS: f64 = 0.75;
/// A client that is within this of the server has caught up.
const CLOSE_SECONDS: f64 = 0.5;
/// A spectator that falls this far behind stops its clock, and catches up as if it had just joined.
const FAR_SECONDS: f64 = 2.0;
/// Of the ticks that a hitch makes due, only those of this long are given samples.
const SAMPLED_SECONDS: f64 = 0.25;
/// An input that is made later than this after its time met a hitch, which the clock should not allow for, unless
/// updates are steadily as slow.
const PICTURE_SECONDS: f64 = 0.035;
/// Frames that an update may play beyond those that its time makes due, to catch up.
const CATCH_UP_FRAMES: u32 = 32;
/// A command waits while this many bytes of earlier ones are unacknowledged.
const COMMAND_BACKLOG_BYTES: usize = 1024;

pub(super) type Sampler<'a, S> =
    dyn FnMut(usize, &mut Hands<<S as Simulate<'static>>::Input>, &S) -> <S as Simulate<'static>>::Input + 'a;

impl<S: Simulate<'static>, T> Client<S, T> {
    /// Plays what is due, and returns the ticks by which the clock has moved. `shown` is the frame that the last update
    /// reached.
    pub(super) fn play(&mut self, elapsed: Duration, shown: u32, sample: &mut Sampler<S>) -> Result<u32, SimError> {
        let (Some(feed), Some(pulse)) = (&mut self.feed, self.pulse) else { return Ok(0) };
        let known = feed.end();
        if feed.read(self.history.confirmed()).is_err() {
            self.conclude(Status::Dismissed { reason: Dismissal::Misbehaved });
            return Ok(0);
        }
        let (end, frames) = (feed.end(), elapsed.as_secs_f64() * f64::from(self.sim().tick_rate()));
        let before = self.position();
        self.strides = [self.strides[1], frames.min(self.frames_in(SAMPLED_SECONDS))];
        self.keep_time(pulse, known..end, frames);

        let budget = CATCH_UP_FRAMES.saturating_add(frames as u32);
        let due = self.position().filter(|_| self.seat().is_none()).unwrap_or(u32::MAX);
        self.reconcile(end.min(due).min(shown.max(self.confirmed()).saturating_add(budget)))?;
        if self.clock.is_none() {
            self.start_clock(pulse, end)?;
        } else if let Some(seat) = self.seat() {
            self.predict(shown)?;
            self.make_moves(seat, sample)?;
        }
        Ok(self.position().zip(before).map_or(0, |(now, before)| now.saturating_sub(before)))
    }

    /// The frames that an update steadily covers.
    pub(super) fn stride(&self) -> f64 {
        self.strides[0].min(self.strides[1])
    }

    fn position(&self) -> Option<u32> {
        self.clock.as_ref().map(|clock| clock.position() as u32)
    }

    fn frames_in(&self, seconds: f64) -> f64 {
        seconds * f64::from(self.sim().tick_rate())
    }

    fn round_trip_frames(&self) -> f64 {
        self.frames_in(self.connection.port.stats.round_trip.as_secs_f64())
    }

    fn is_close(&self, pulse: Pulse, frame: u32) -> bool {
        f64::from(pulse.frame.saturating_sub(frame)) <= self.frames_in(CLOSE_SECONDS).max(2.0)
    }

    /// `arrived` are the frames whose rows have just come.
    fn keep_time(&mut self, pulse: Pulse, arrived: std::ops::Range<u32>, frames: f64) {
        let lead = self.round_trip_frames() + self.frames_in(MAX_LEAD_SECONDS).max(4.0);
        let (plays, is_close) = (self.seat().is_some(), self.is_close(pulse, arrived.start));
        let first_position = self.first_position(pulse);
        let far = f64::from(pulse.frame) - self.frames_in(FAR_SECONDS).max(8.0);
        self.clock.take_if(|clock| !plays && clock.position() < far);
        let Some(clock) = &mut self.clock else { return };
        for arrival in self.arrivals.drain(..) {
            if let Some(made_at) = self.hands.made_at(arrival.frame) {
                clock.sample(f64::from(arrival.frame) + 1.0, made_at + f64::from(arrival.slack) / SLACK_PARTS);
            }
        }
        if !plays && is_close && !arrived.is_empty() {
            clock.sample(arrived.start.into(), clock.now() + frames);
        }
        clock.advance(frames, if plays { f64::from(pulse.frame) + lead } else { arrived.end.into() });
        // Moves for frames that the server has played are not sent, so no sample would ever bring this clock forward.
        if plays && clock.position() < f64::from(pulse.frame) {
            clock.sample(first_position, clock.now());
        }
    }

    /// Where a player's clock stands until it has measured what it needs.
    fn first_position(&self, pulse: Pulse) -> f64 {
        f64::from(pulse.frame) + self.round_trip_frames() + self.first_distance()
    }

    fn first_distance(&self) -> f64 {
        self.frames_in(FIRST_SECONDS).max(2.0)
    }

    fn start_clock(&mut self, pulse: Pulse, end: u32) -> Result<(), SimError> {
        self.arrivals.clear();
        if pulse.stage == Stage::Waiting || self.confirmed() < end || !self.is_close(pulse, end) {
            return Ok(());
        }
        let tick_rate = self.sim().tick_rate();
        if self.seat().is_some() {
            let position = self.first_position(pulse);
            self.clock = Some(Clock::new(Side::Ahead, tick_rate, position));
            self.hands.skip_to(position as u32, 0.0);
            self.predict((position as u32).saturating_sub(self.input_delay()))?;
        } else {
            self.clock = Some(Clock::new(Side::Behind, tick_rate, f64::from(end) - self.first_distance()));
        }
        self.stopwatch.skip_to(self.frame());
        Ok(())
    }

    /// Confirms the frames before `until`. Those that were played with other inputs are played again.
    fn reconcile(&mut self, until: u32) -> Result<(), SimError> {
        let layout = self.sim().layout();
        for frame in self.confirmed()..until {
            let timeline = &mut self.history.timeline;
            let Some(row) = self.feed.as_ref().and_then(|feed| feed.row(frame)).filter(|_| !timeline.ended()) else {
                break;
            };
            let inputs = Inputs::from_bytes(layout, row)?;
            if timeline.inputs(frame) != Some(inputs) {
                if frame < timeline.frame() {
                    self.connection.port.stats.count_rollback(timeline.frame() - frame);
                    timeline.rewind(frame)?;
                }
                history::advance(timeline, self.history.recorder.as_ref(), inputs)?;
            }
            timeline.confirm(frame + 1)?;
            self.history.commit(frame);
        }
        Ok(())
    }

    /// Predicts up to `goal`, or as far as the window allows.
    fn predict(&mut self, goal: u32) -> Result<(), SimError> {
        let (seat, timeline) = (self.seat(), &mut self.history.timeline);
        // What is guessed while rows wait to be played would only be played again.
        let Some(feed) = self.feed.as_ref().filter(|feed| feed.end() == timeline.confirmed()) else { return Ok(()) };
        let (layout, limit) = (timeline.sim().layout(), timeline.confirmed().saturating_add(timeline.window()));
        let was_stalled = std::mem::replace(&mut self.stalled, goal > limit);
        self.connection.port.stats.stalls += u64::from(self.stalled && !was_stalled);
        for frame in timeline.frame()..goal.min(limit) {
            let Some(last) = feed.row_before(frame).or_else(|| Some(timeline.inputs(frame - 1)?.as_bytes())) else {
                break;
            };
            let (last, mut row) = (Inputs::from_bytes(layout, last)?, InputRow::new(layout));
            for index in 0..layout.seats() {
                let own = self.hands.input(frame).filter(|_| Some(index) == seat);
                let input = own.or_else(|| last.get(index).map(S::Input::predict));
                row.set(index, input.map(Input::to_bytes).as_ref().map(AsRef::as_ref))?;
            }
            history::advance(timeline, self.history.recorder.as_ref(), row.inputs())?;
        }
        Ok(())
    }

    fn make_moves(&mut self, seat: usize, sample: &mut Sampler<S>) -> Result<(), SimError> {
        let Some(clock) = self.clock.as_ref().filter(|_| !self.history.timeline.ended()) else { return Ok(()) };
        let (now, position, delay) = (clock.now(), clock.position(), self.input_delay());
        let allowance = self.frames_in(PICTURE_SECONDS).max(self.stride());
        self.hands.skip_to((position - self.frames_in(SAMPLED_SECONDS).max(1.0)) as u32, now);
        for frame in self.hands.end()..position as u32 {
            self.predict(frame.saturating_sub(delay))?;
            let input = sample(seat, &mut self.hands, self.history.timeline.sim());
            self.hands.push(input, now - (position - f64::from(frame) - 1.0).min(allowance));
            self.send_next_command(frame);
        }
        self.predict(self.hands.end().saturating_sub(delay))
    }

    fn send_next_command(&mut self, frame: u32) {
        let has_room = self.connection.channel().is_some_and(|channel| channel.queued_bytes() < COMMAND_BACKLOG_BYTES);
        if let (Some(round), Some(bytes)) = (self.round, self.hands.commands.pop_front_if(|_| has_room)) {
            self.connection.request(&Request::Command { round, frame, bytes });
        }
    }
}
