//! Runs a session or a client on a thread of its own, so that a slow picture or a dragged window does not stall the match.

mod handoff;

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{io, thread};

use tickback::Simulate;

use super::participant::{InputOf, ReportOf};
use crate::{NetError, Participant, Stats, Status};
use handoff::{Back, Front, Mail};

/// The pause between updates: under half a tick at the highest tick rate.
const PAUSE: Duration = Duration::from_millis(2);
/// How long stopping waits for a game that is stuck in a tick.
const PATIENCE: Duration = Duration::from_secs(2);

/// Makes what a [`Runner`] hands to the renderer. [`Presenter`](crate::Presenter) is one; write your own to hand over
/// more, or for state that is not a Rust `Game`.
pub trait Observer<P> {
    /// What the renderer gets. It crosses by `clone_from`, about 500 times a second.
    type Picture: Clone + Send + 'static;

    /// Reads the session after an update that covered `elapsed`.
    fn observe(&mut self, session: &P, elapsed: Duration) -> Result<&Self::Picture, NetError>;
}

/// Why a [`Runner`] could not start, go on or stop.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RunnerError {
    /// The session refused a call. If it had started, its thread has now ended.
    #[error(transparent)]
    Net(#[from] NetError),
    /// The system refused a thread.
    #[error("cannot start the session's thread: {0}")]
    Thread(#[from] io::Error),
    /// The thread did not stop, and was left behind.
    #[error("the session's thread did not stop within {PATIENCE:?}; a tick or a call is stuck")]
    Stuck,
    /// The thread ended with an error or a panic that has already been reported.
    #[error("the session's thread has already failed")]
    Failed,
}

/// The match as it stood after one update.
#[non_exhaustive]
pub struct Published<F> {
    /// What the [`Observer`] made.
    pub picture: F,
    /// As [`Participant::status`].
    pub status: Status,
    /// As [`Participant::stats`].
    pub stats: Stats,
    /// When the update began. Pass the time since then to [`View::coast`](tickback::view::View::coast).
    pub at: Instant,
    /// One bit for each seat that is played on this machine.
    local_seats: u64,
}

impl<F: Clone> Clone for Published<F> {
    fn clone(&self) -> Self {
        Self { picture: self.picture.clone(), ..*self }
    }
}

type Call<P, O> = Box<dyn FnOnce(&mut P, &mut O) + Send>;
type Outcome = thread::Result<Result<(), NetError>>;
type PublishedOf<P, O> = Published<<O as Observer<P>>::Picture>;
type SimOf<P> = <P as Participant>::Sim;
type FrontOf<P, O> = Front<PublishedOf<P, O>, InputOf<SimOf<P>>, ReportOf<SimOf<P>>, Call<P, O>, Outcome>;
type BackOf<P, O> = Back<PublishedOf<P, O>, InputOf<SimOf<P>>, ReportOf<SimOf<P>>, Call<P, O>, Outcome>;

/// A [`Session`](crate::Session) or a [`Client`](crate::Client) on its own thread. The thread runs until the runner is
/// stopped or dropped, even after the match.
///
/// A panic on that thread continues on this one, from the next [`latest`](Self::latest), [`stop`](Self::stop) or drop.
pub struct Runner<P: Participant, O: Observer<P>> {
    front: FrontOf<P, O>,
    stopped: bool,
}

impl<P, O> Runner<P, O>
where
    P: Participant<Sim: Simulate<'static, Input: Send, Event: Send>> + 'static,
    O: Observer<P> + 'static,
{
    /// Starts the thread, and waits for `build` to run on it. What `build` makes never leaves that thread.
    pub fn spawn(build: impl FnOnce() -> Result<(P, O), NetError> + Send + 'static) -> Result<Self, RunnerError> {
        let (started, start) = mpsc::channel();
        let thread = thread::Builder::new().name("tickback-session".into()).spawn(move || {
            let (session, mut observer) = build()?;
            let picture = observer.observe(&session, Duration::ZERO)?.clone();
            let (status, stats, local_seats) = (session.status(), session.stats(), local_seats(&session));
            let (front, mut back) = Front::new(Published { picture, status, stats, at: Instant::now(), local_seats });
            // `spawn` is waiting for this, so it cannot fail.
            _ = started.send(front);
            // The session is dropped inside, so its recording is whole by the time that the outcome is seen.
            let outcome = panic::catch_unwind(AssertUnwindSafe(|| run(session, observer, &mut back)));
            back.finish(outcome);
            Ok(())
        })?;
        match start.recv() {
            Ok(front) => Ok(Self { front, stopped: false }),
            Err(_) => Err(report(thread.join()).err().unwrap_or(RunnerError::Failed)),
        }
    }

    /// As [`Participant::set_input`]. Samples are merged until the session takes them, so a short tap is not lost.
    pub fn set_input(&mut self, seat: usize, input: InputOf<P::Sim>) -> Result<(), NetError> {
        if seat >= tickback::MAX_SEATS || self.front.frame().local_seats >> seat & 1 == 0 {
            return Err(NetError::NotLocal(seat));
        }
        self.front.set_input(seat, input);
        Ok(())
    }

    /// The newest whole picture. It never waits for the session's thread.
    ///
    /// An error that ended the thread is returned once. After that, this gives the last picture before the error.
    pub fn latest(&mut self) -> Result<&mut Published<O::Picture>, RunnerError> {
        self.front.take_outcome().map_or(Ok(()), report)?;
        Ok(self.front.frame())
    }

    /// As [`Participant::poll_event`]. Each report comes once, in order, and no later than the picture that shows it.
    pub fn poll_event(&mut self) -> Option<ReportOf<P::Sim>> {
        self.front.poll_event()
    }

    /// How many reports were forgotten before the first [`poll_event`](Self::poll_event). Until that call the latest
    /// 1,048,576 are held, so that a renderer with no use for events need not poll them. After it, none is lost:
    /// with more than 33,554,432 waiting, the match stops with an error.
    pub fn dropped_events(&self) -> u64 {
        self.front.dropped_events()
    }

    /// Runs `call` on the session's thread before its next update, for anything else: to start a recording, to
    /// change the feel. Calls run in order, and all of them before the thread stops.
    pub fn call(&self, call: impl FnOnce(&mut P, &mut O) + Send + 'static) {
        if !self.front.is_finished() {
            self.front.call(Box::new(call));
        }
    }

    /// Ends the thread and drops the session. Dropping the runner does the same, but cannot return an error.
    pub fn stop(mut self) -> Result<(), RunnerError> {
        report(self.wait_for_end()?)
    }
}

impl<P: Participant, O: Observer<P>> Runner<P, O> {
    fn wait_for_end(&mut self) -> Result<Outcome, RunnerError> {
        self.stopped = true;
        self.front.ask_to_stop();
        let asked = Instant::now();
        while !self.front.is_finished() {
            if asked.elapsed() > PATIENCE {
                return Err(RunnerError::Stuck);
            }
            thread::sleep(PAUSE);
        }
        self.front.take_outcome().ok_or(RunnerError::Failed)
    }
}

impl<P: Participant, O: Observer<P>> Drop for Runner<P, O> {
    fn drop(&mut self) {
        // A second panic while one unwinds would abort.
        if !self.stopped
            && let Ok(Err(panic)) = self.wait_for_end()
            && !thread::panicking()
        {
            panic::resume_unwind(panic);
        }
    }
}

fn report(outcome: Outcome) -> Result<(), RunnerError> {
    Ok(outcome.unwrap_or_else(|panic| panic::resume_unwind(panic))?)
}

fn local_seats(session: &impl Participant) -> u64 {
    (0..session.sim().layout().seats()).filter(|&seat| session.is_local(seat)).map(|seat| 1 << seat).sum()
}

/// The session's thread.
fn run<P: Participant, O: Observer<P>>(
    mut session: P,
    mut observer: O,
    back: &mut BackOf<P, O>,
) -> Result<(), NetError> {
    let (mut mail, mut last) = (Mail::default(), Instant::now());
    loop {
        back.take_mail(&mut mail);
        mail.calls.drain(..).for_each(|call| call(&mut session, &mut observer));
        if mail.stop {
            return Ok(());
        }
        for samples in &mail.inputs {
            // The renderer may not have heard yet that a seat was given up.
            if session.is_local(samples.seat) {
                samples.in_order().try_for_each(|input| session.set_input(samples.seat, input))?;
            }
        }
        let at = Instant::now();
        let elapsed = at - std::mem::replace(&mut last, at);
        let status = session.update(elapsed);
        // An update that fails may have confirmed frames first.
        let sent = back.send_events(|| session.poll_event());
        let status = status?;
        sent?;
        let picture = observer.observe(&session, elapsed)?;
        back.publish(|published| {
            published.picture.clone_from(picture);
            (published.status, published.stats, published.at) = (status, session.stats(), at);
            published.local_seats = local_seats(&session);
        });
        thread::sleep(PAUSE.saturating_sub(at.elapsed()));
    }
}
