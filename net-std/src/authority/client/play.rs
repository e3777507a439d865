//! A client's ticks: it reconciles with the inputs that the server used, and predicts from there to its own clock.

use std::time::Duration;

use tickback::{Input, InputRow, MAX_COMMAND_BYTES, SimError, Simulate};

use super::Client;
use super::clock::{Clock, Side};
use super::phase::Phase;
use crate::authority::protocol::{ClientMessage, SLACK_PARTS, ServerState, Stage};
use crate::input::Sampler;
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
/// Rows are decoded this far ahead of the confirmed frame.
const READ_FRAMES: u32 = 512;

impl<S: Simulate<'static>, T> Client<S, T> {
    /// Plays what is due, and returns the ticks by which the clock has moved. `shown` is the frame that the last update
    /// reached.
    pub(super) fn play(&mut self, elapsed: Duration, shown: u32, sample: &mut Sampler<S>) -> Result<u32, SimError> {
        let (Phase::CatchingUp { rows, .. } | Phase::Running { rows, .. }, Some(server)) =
            (&mut self.phase, self.server)
        else {
            return Ok(0);
        };
        let (known, confirmed) = (self.history.log.end(), self.history.confirmed());
        if rows.read(&mut self.history.log, confirmed.saturating_add(READ_FRAMES)).is_err() {
            self.conclude(Status::Dismissed { reason: Dismissal::Misbehaved });
            return Ok(0);
        }
        let (end, frames) = (self.history.log.end(), self.frames_in(elapsed.as_secs_f64()));
        let before = self.position();
        self.strides = [self.strides[1], frames.min(self.frames_in(SAMPLED_SECONDS))];
        self.keep_time(server, known..end, frames);

        let budget = CATCH_UP_FRAMES.saturating_add(frames as u32);
        let due = self.position().filter(|_| self.player.is_none()).unwrap_or(u32::MAX);
        let rolled_back = self.history.confirm_log(due.min(shown.max(confirmed).saturating_add(budget)))?;
        self.connection.endpoint.port.stats.count_rollback(rolled_back);
        if self.phase.clock().is_none() {
            self.start_clock(server, end)?;
        } else if self.player.is_some() {
            self.predict(shown)?;
            self.make_moves(sample)?;
        }
        Ok(self.position().zip(before).map_or(0, |(now, before)| now.saturating_sub(before)))
    }

    /// The frames that an update steadily covers.
    pub(super) fn stride(&self) -> f64 {
        self.strides[0].min(self.strides[1])
    }

    fn position(&self) -> Option<u32> {
        self.phase.clock().map(|clock| clock.position() as u32)
    }

    fn frames_in(&self, seconds: f64) -> f64 {
        seconds * f64::from(self.sim().tick_rate())
    }

    fn round_trip_frames(&self) -> f64 {
        self.frames_in(self.connection.link().round_trip().as_secs_f64())
    }

    fn is_close(&self, server: ServerState, frame: u32) -> bool {
        f64::from(server.frame.saturating_sub(frame)) <= self.frames_in(CLOSE_SECONDS).max(2.0)
    }

    /// `arrived` are the frames whose rows have just come.
    fn keep_time(&mut self, server: ServerState, arrived: std::ops::Range<u32>, frames: f64) {
        let lead = self.round_trip_frames() + self.frames_in(MAX_LEAD_SECONDS).max(4.0);
        let (plays, is_close) = (self.seat().is_some(), self.is_close(server, arrived.start));
        let first_position = self.first_position(server);
        let far = f64::from(server.frame) - self.frames_in(FAR_SECONDS).max(8.0);
        if !plays && self.phase.clock().is_some_and(|clock| clock.position() < far) {
            self.phase.set_clock(None);
        }
        let Phase::Running { clock, .. } = &mut self.phase else { return };
        for arrival in &self.arrivals {
            if let Some(made_at) = self.player.as_ref().and_then(|player| player.made_at(arrival.frame)) {
                clock.sample(f64::from(arrival.frame) + 1.0, made_at + f64::from(arrival.slack) / SLACK_PARTS);
            }
        }
        if !plays && is_close && !arrived.is_empty() {
            clock.sample(arrived.start.into(), clock.now() + frames);
        }
        clock.advance(frames, if plays { f64::from(server.frame) + lead } else { arrived.end.into() });
        // Moves for frames that the server has played are not sent, so no sample would ever bring this clock forward.
        if plays && clock.position() < f64::from(server.frame) {
            clock.jump_to(first_position);
        }
    }

    /// Where a player's clock stands until it has measured what it needs.
    fn first_position(&self, server: ServerState) -> f64 {
        f64::from(server.frame) + self.round_trip_frames() + self.first_distance()
    }

    fn first_distance(&self) -> f64 {
        self.frames_in(FIRST_SECONDS).max(2.0)
    }

    fn start_clock(&mut self, server: ServerState, end: u32) -> Result<(), SimError> {
        if server.stage == Stage::Waiting || self.confirmed() < end || !self.is_close(server, end) {
            return Ok(());
        }
        let (tick_rate, position) = (self.sim().tick_rate(), self.first_position(server));
        if let Some(player) = &mut self.player {
            player.restart(position as u32);
            self.phase.set_clock(Some(Clock::new(Side::Ahead, tick_rate, position)));
            self.predict((position as u32).saturating_sub(self.input_delay()))?;
        } else {
            self.phase.set_clock(Some(Clock::new(Side::Behind, tick_rate, f64::from(end) - self.first_distance())));
        }
        self.history.stopwatch.skip_to(self.frame());
        Ok(())
    }

    /// Predicts up to `goal`, or as far as the window allows.
    fn predict(&mut self, goal: u32) -> Result<(), SimError> {
        let (confirmed, history) = (self.history.confirmed(), &mut self.history);
        // What is guessed while rows wait to be played would only be played again.
        let Some((rows, player)) =
            self.phase.rows().zip(self.player.as_ref()).filter(|_| history.log.end() == confirmed)
        else {
            return Ok(());
        };
        let (layout, limit) = (history.timeline.sim().layout(), confirmed.saturating_add(history.timeline.window()));
        let was_stalled = std::mem::replace(&mut self.is_stalled, goal > limit);
        self.connection.endpoint.port.stats.stalls += u64::from(self.is_stalled && !was_stalled);
        let mut row = InputRow::new(layout);
        for frame in history.timeline.frame()..goal.min(limit) {
            let Some(last) = (if frame == confirmed { Some(rows.last()) } else { history.timeline.inputs(frame - 1) })
            else {
                break;
            };
            for seat in 0..layout.seats() {
                let own = player.input(frame).filter(|_| seat == player.local.seat);
                let input = own.or_else(|| last.get(seat).map(S::Input::predict));
                row.set(seat, input.map(Input::to_bytes).as_ref().map(AsRef::as_ref))?;
            }
            history.advance(row.inputs())?;
        }
        Ok(())
    }

    fn make_moves(&mut self, sample: &mut Sampler<S>) -> Result<(), SimError> {
        let (stride, sampled) = (self.stride(), self.frames_in(SAMPLED_SECONDS));
        let allowance = self.frames_in(PICTURE_SECONDS).max(stride);
        let (Phase::Running { round, clock, .. }, Some(player)) = (&self.phase, &mut self.player) else {
            return Ok(());
        };
        if self.history.timeline.ended() {
            return Ok(());
        }
        let (round, now, position, delay) =
            (*round, clock.now(), clock.position(), self.connection.settings.input_delay);
        player.skip_to((position - sampled.max(1.0)) as u32, now);
        let due = player.end()..(position as u32).max(player.end());
        for frame in due.clone() {
            self.predict(frame.saturating_sub(delay))?;
            let Some(player) = &mut self.player else { break };
            let input = sample(&mut player.local, self.history.timeline.sim());
            // An input waits for the next update, and as the clocks drift it will sooner or later wait a whole one.
            player.push(input, now - (position - f64::from(frame) - 1.0).clamp(stride, allowance));
            // The server holds the commands of an empty seat, but only so many.
            let has_room = self.connection.link().queued_bytes() < COMMAND_BACKLOG_BYTES
                && (self.history.taken.has(player.local.seat) || self.history.confirmed() == 0);
            if let Some(bytes) = has_room.then(|| player.local.take_command(MAX_COMMAND_BYTES)).flatten() {
                self.connection.queue(&ClientMessage::Command { round, frame, bytes });
            }
        }
        self.predict(due.end.saturating_sub(delay))
    }
}
