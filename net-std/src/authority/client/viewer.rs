//! A client that is shown the match as a quantised stream, and simulates nothing.

use std::collections::VecDeque;
use std::time::Duration;

use tickback::stream::{Receiver, Schema};
use tickback::{Fx, SimError, Vec2};

use super::FAREWELL;
use super::connection::{Connection, Received};
use crate::authority::protocol::{ClientPacket, Role, ServerPacket, Stage};
use crate::game::{Stopwatch, set_status};
use crate::{NetError, Stats, Status, Transport};

/// Things are carried along their paths for at most this long after the last datagram.
const MAX_AHEAD: Duration = Duration::from_millis(500);
/// How long the last frame is watched for, so that what was lost of it is sent again.
const LAST_LOOK: Duration = Duration::from_secs(1);
/// How many unpolled announcements outlast an update, so that a game which never polls does not fill its memory.
const MAX_ANNOUNCEMENTS: usize = 1024;

/// Watches a [`Server`](crate::Server)'s match without simulating it, so it needs neither the game's rules nor its
/// assets. It comes from [`Connection::watch`].
pub struct Viewer<T> {
    connection: Connection<T>,
    round: u32,
    receiver: Receiver<'static>,
    focus: Option<(Vec2, Fx)>,
    announcements: VecDeque<(u32, Vec<u8>)>,
    stage: Stage,
    /// The time since the newest frame came, and since the match ended or this viewer left it.
    age: Duration,
    ending_for: Duration,
    is_leaving: bool,
    stopwatch: Stopwatch,
    status: Status,
}

impl<T: Transport> Connection<T> {
    /// Starts to view the match whose [terms](Self::terms) this [`Role::Viewer`] has. `schema` must be the server's: by
    /// default `Schema::world(G::capacity(&setup))`.
    pub fn watch(mut self, schema: Schema) -> Result<Viewer<T>, NetError> {
        let terms = self.terms.take().filter(|_| self.settings.role == Role::Viewer).ok_or(NetError::CannotWatch)?;
        self.endpoint.port.stats = Stats::default();
        Ok(Viewer {
            receiver: Receiver::new(schema, terms.round).map_err(SimError::from)?,
            connection: self,
            round: terms.round,
            focus: None,
            announcements: VecDeque::new(),
            stage: Stage::Waiting,
            age: Duration::ZERO,
            ending_for: Duration::ZERO,
            is_leaving: false,
            stopwatch: Stopwatch::new(u32::MAX),
            status: Status::Connecting,
        })
    }
}

impl<T: Transport> Viewer<T> {
    /// Exchanges datagrams. `elapsed` is the time since the last call. It fails if the server has another schema.
    pub fn update(&mut self, elapsed: Duration) -> Result<Status, NetError> {
        if self.status.is_over() && !self.status.keeps_connection() {
            return Ok(self.status);
        }
        self.age = self.age.saturating_add(elapsed);
        if self.is_leaving || self.stage == Stage::Ended {
            self.ending_for = self.ending_for.saturating_add(elapsed);
        }
        self.stopwatch.pass_time(elapsed, self.status == Status::Playing);
        let has_heard = self.receive(elapsed)?;
        // A time-out is logged each time that it is found, so it is not looked for once there is a result.
        let status = match (!self.status.is_over()).then(|| self.connection.interruption()).flatten() {
            _ if self.status.is_over() => self.status,
            _ if self.is_leaving => {
                Some(Status::Left).filter(|_| self.ending_for >= FAREWELL).unwrap_or(Status::Ending)
            }
            ending if self.stage == Stage::Ended && (ending.is_some() || self.ending_for >= LAST_LOOK) => {
                Status::Finished
            }
            Some(status) => status,
            None if self.stage == Stage::Waiting => Status::Connecting,
            None if self.stage == Stage::Running => Status::Playing,
            None => Status::Ending,
        };
        set_status(&mut self.status, status);
        self.connection.endpoint.port.is_playing = self.status == Status::Playing;
        let (ack, done) = (self.receiver.ack(), self.status == Status::Finished);
        let packet = if self.is_leaving {
            ClientPacket::Leaving
        } else {
            ClientPacket::Watch { round: self.round, ack, focus: self.focus, done }
        };
        if has_heard {
            self.connection.send(&packet, 1)
        } else {
            self.connection.idle(&packet)
        }
        Ok(self.status)
    }

    /// Says whether anything came.
    fn receive(&mut self, elapsed: Duration) -> Result<bool, SimError> {
        self.announcements.drain(..self.announcements.len().saturating_sub(MAX_ANNOUNCEMENTS));
        let (before, mut outcome) = (self.frame(), Ok(false));
        self.connection.receive(elapsed, |received| {
            let Received::Packet(ServerPacket::Scene { round, stage, bytes }) = received else { return };
            if round == self.round && outcome.is_ok() {
                self.stage = self.stage.max(stage);
                let keep = |news: tickback::stream::Announcement| {
                    self.announcements.push_back((news.frame, news.bytes.into()))
                };
                outcome = self.receiver.receive(bytes, keep).map(|()| true);
            }
        });
        if let Some(frame) = self.frame().filter(|&frame| Some(frame) != before) {
            self.age = Duration::ZERO;
            before.is_none().then(|| self.stopwatch.skip_to(frame));
            self.stopwatch.note(frame, &mut self.connection.endpoint.port.stats);
        }
        Ok(outcome?)
    }
}

impl<T> Viewer<T> {
    /// What the last update returned.
    pub fn status(&self) -> Status {
        self.status
    }

    /// The bodies, shapes, projectiles and other objects, as last heard of. Read them at [`ahead`](Self::ahead).
    pub fn receiver(&self) -> &Receiver<'static> {
        &self.receiver
    }

    /// The seconds since the newest frame came, up to a half.
    pub fn ahead(&self) -> Fx {
        Fx::from_f64(self.age.min(MAX_AHEAD).as_secs_f64())
    }

    /// The newest frame heard of.
    pub fn frame(&self) -> Option<u32> {
        self.receiver.header().map(|header| header.frame)
    }

    /// Asks for what lies within `radius` of `point` first, when the server's budget does not cover everything.
    pub fn focus(&mut self, point: Vec2, radius: Fx) {
        self.focus = Some((point, radius));
    }

    /// The next of the server's [announcements](crate::Server::announce), with its frame. Poll them all between
    /// updates: of those that are left, an update keeps the latest 1,024.
    pub fn poll_announcement(&mut self) -> Option<(u32, Vec<u8>)> {
        self.announcements.pop_front()
    }

    /// Frame rate and traffic.
    pub fn stats(&self) -> Stats {
        self.connection.endpoint.port.stats
    }

    /// As [`Client::leave`](crate::Client::leave).
    pub fn leave(&mut self) {
        if !self.is_leaving && (!self.status.is_over() || self.status.keeps_connection()) {
            (self.is_leaving, self.ending_for, self.status) = (true, Duration::ZERO, Status::Ending);
        }
    }

    /// As [`Client::has_next_match`](crate::Client::has_next_match).
    pub fn has_next_match(&self) -> bool {
        self.connection.terms.is_some()
    }

    /// As [`Client::into_connection`](crate::Client::into_connection).
    pub fn into_connection(mut self) -> Connection<T> {
        self.connection.endpoint.port.is_playing = false;
        self.connection
    }
}
