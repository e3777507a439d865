//! One machine's program, the clock that drives it, and a record of what it was told.

use std::time::Duration;

use tickback::Inputs;
use tickback_net::*;

use crate::games::Playable;
use crate::network::*;

pub(crate) enum Program<S: Playable> {
    Peer(Box<Session<S, Socket>>),
    Client(Box<Client<S, Socket>>),
    Server(Box<Server<S, Socket>>),
}

/// Evaluates an expression that is spelled alike for all three programs.
macro_rules! on_any {
    ($program:expr, $it:ident => $call:expr) => {
        match $program {
            Program::Peer($it) => $call,
            Program::Client($it) => $call,
            Program::Server($it) => $call,
        }
    };
}

/// How a machine sleeps.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sleep {
    /// The first update afterwards is given all of the time. `Instant` on Linux and macOS leaves a suspension out.
    pub(crate) is_counted: bool,
    /// Datagrams wait in the socket's buffer, as for a stopped process. Otherwise they are lost.
    pub(crate) is_buffered: bool,
}

impl Sleep {
    pub(crate) const KINDS: [Self; 4] = [
        Self { is_counted: true, is_buffered: true },
        Self { is_counted: true, is_buffered: false },
        Self { is_counted: false, is_buffered: true },
        Self { is_counted: false, is_buffered: false },
    ];
}

pub(crate) struct Machine<S: Playable> {
    pub(crate) program: Program<S>,
    pub(crate) seat: Option<usize>,
    /// The time between updates.
    pub(crate) period: Duration,
    /// Seconds on its clock for each true second.
    pub(crate) clock_rate: f64,
    /// The most time that its program passes to one update.
    pub(crate) clamp: Duration,
    pub(crate) sleep: Option<Sleep>,
    pub(crate) status: Status,
    /// Each status, with the time when it began.
    statuses: Vec<(Duration, Status)>,
    notices: Vec<(Duration, Notice)>,
    /// The most that one update took back of its confirmed frames.
    pub(crate) setback: u32,
    /// For each seat, the confirmed frames on which it was empty.
    pub(crate) empty_frames: Vec<u32>,
    /// For each seat, whether it had an input on the last confirmed frame.
    pub(crate) seated: Vec<bool>,
    since_due: Duration,
    elapsed: Duration,
}

impl<S: Playable> Machine<S> {
    pub(crate) fn new(program: Program<S>, seat: Option<usize>, period: Duration, now: Duration) -> Self {
        let (status, seats) = on_any!(&program, it => (it.status(), it.sim().layout().seats()));
        Self {
            program,
            seat,
            period,
            clock_rate: 1.0,
            clamp: Duration::MAX,
            sleep: None,
            status,
            statuses: vec![(now, status)],
            notices: Vec::new(),
            setback: 0,
            empty_frames: vec![0; seats],
            seated: vec![false; seats],
            // Machines do not update in step with each other.
            since_due: period * seat.map_or(0, |seat| seat as u32 * 3 % 8) / 8,
            elapsed: Duration::ZERO,
        }
    }

    /// Like a real program, it stops for good once its status is over.
    pub(crate) fn is_running(&self) -> bool {
        self.sleep.is_none() && !self.status.is_over()
    }

    pub(crate) fn pass_millisecond(&mut self, now: Duration) {
        if self.sleep.is_none_or(|sleep| sleep.is_counted) {
            self.elapsed += MS;
        }
        self.since_due += MS;
        if self.since_due >= self.period && self.is_running() {
            self.since_due = Duration::from_nanos((self.since_due.as_nanos() % self.period.as_nanos()) as u64);
            let elapsed = std::mem::take(&mut self.elapsed).mul_f64(self.clock_rate).min(self.clamp);
            self.update(elapsed, now);
        }
    }

    fn update(&mut self, elapsed: Duration, now: Duration) {
        let confirmed = self.confirmed();
        let input = |seat, sim: &S| S::input(seat, sim.frame());
        let status = match &mut self.program {
            Program::Peer(session) => session.update_with(elapsed, input),
            Program::Client(client) => client.update_with(elapsed, input),
            Program::Server(server) => server.update(elapsed),
        };
        let status = status.unwrap();
        if std::mem::replace(&mut self.status, status) != status {
            self.statuses.push((now, status));
        }
        self.setback = self.setback.max(confirmed.saturating_sub(self.confirmed()));
        let note = |(_, inputs): (u32, Inputs)| {
            for (seat, (seated, empty_frames)) in self.seated.iter_mut().zip(&mut self.empty_frames).enumerate() {
                *seated = inputs.bytes(seat).is_some();
                *empty_frames += u32::from(!*seated);
            }
        };
        on_any!(&mut self.program, it => {
            it.confirmed_inputs().for_each(note);
            self.notices.extend(std::iter::from_fn(|| it.poll_notice()).map(|notice| (now, notice)));
            while it.poll_event().is_some() {}
        });
    }

    pub(crate) fn sim(&self) -> &S {
        on_any!(&self.program, it => it.sim())
    }

    pub(crate) fn frame(&self) -> u32 {
        on_any!(&self.program, it => it.frame())
    }

    pub(crate) fn confirmed(&self) -> u32 {
        match &self.program {
            Program::Peer(session) => session.confirmed(),
            Program::Client(client) => client.confirmed(),
            Program::Server(server) => server.frame(),
        }
    }

    /// The last frame and its checksum, if it has finished.
    pub(crate) fn result(&mut self) -> Option<(u32, u64)> {
        (self.status == Status::Finished).then(|| (self.confirmed(), on_any!(&mut self.program, it => it.checksum())))
    }

    pub(crate) fn participant(&mut self) -> &mut dyn Participant<Sim = S> {
        match &mut self.program {
            Program::Peer(session) => &mut **session,
            Program::Client(client) => &mut **client,
            Program::Server(_) => panic!("a server is not a participant"),
        }
    }

    pub(crate) fn was_replaced(&self) -> bool {
        self.notices.iter().any(|(_, notice)| matches!(notice, Notice::Replaced { .. }))
    }

    pub(crate) fn saw_a_seat_emptied(&self) -> bool {
        self.notices.iter().any(|(_, notice)| matches!(notice, Notice::SeatEmptied { .. }))
    }

    pub(crate) fn describe(&self) -> String {
        let who = match (&self.program, self.seat) {
            (Program::Server(_), _) => "server".into(),
            (_, Some(seat)) => format!("seat {seat}"),
            (_, None) => "spectator".into(),
        };
        let statuses = self.statuses.iter().map(|(at, status)| (*at, format!("{status:?}")));
        let mut log: Vec<_> =
            statuses.chain(self.notices.iter().map(|(at, news)| (*at, format!("{news:?}")))).collect();
        log.sort_by_key(|(at, _)| *at);
        let log: String = log.iter().map(|(at, entry)| format!("\n    {at:.2?} {entry}")).collect();
        format!("{who}, {:?} at frames {}..{}{log}", self.status, self.confirmed(), self.frame())
    }
}
