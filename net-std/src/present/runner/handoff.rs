//! All that the renderer's thread and the session's thread share. Under `--cfg loom` it runs on loom's types.
//!
//! Frames cross in a triple buffer: each side owns one slot, and trades it for the third with one atomic swap, so
//! neither ever waits for the other. The rest crosses under locks that are held only to move a few values.

use std::collections::VecDeque;
use std::mem;
use std::sync::PoisonError;
#[cfg(not(loom))]
use std::sync::{Arc, Mutex, MutexGuard, atomic};

use atomic::{AtomicBool, AtomicUsize, Ordering};
#[cfg(loom)]
use loom::sync::{Arc, Mutex, MutexGuard, atomic};
use tickback::{Input, SimError};

/// Set beside the spare slot's index while it holds a frame that the renderer has not taken.
const FRESH: usize = 4;
/// The reports held for a renderer that has never polled: two for each event that a timeline would hold.
const UNPOLLED_REPORTS: usize = 1 << 20;
/// The same for a renderer that has polled, and so must lose none.
const MAX_REPORTS: usize = 1 << 25;

struct Shared<F, I, E, C, O> {
    /// Only a slot's owner locks it, so these locks never wait. They stand in for unsafe code.
    slots: [Mutex<F>; 3],
    spare: AtomicUsize,
    mail: Mutex<Mail<I, C>>,
    events: Mutex<Events<E>>,
    outcome: Mutex<Option<O>>,
    finished: AtomicBool,
}

struct Events<E> {
    waiting: VecDeque<E>,
    is_polled: bool,
    dropped: u64,
}

/// What the renderer has sent since the session last looked.
pub(super) struct Mail<I, C> {
    pub(super) inputs: Vec<Samples<I>>,
    pub(super) calls: Vec<C>,
    pub(super) stop: bool,
}

impl<I, C> Default for Mail<I, C> {
    fn default() -> Self {
        Self { inputs: Vec::new(), calls: Vec::new(), stop: false }
    }
}

/// One seat's samples. The latest stays apart, because later ticks are predicted from it: merged with a tap, it would
/// hold the button down.
pub(super) struct Samples<I> {
    pub(super) seat: usize,
    earlier: Option<I>,
    latest: I,
}

impl<I: Input> Samples<I> {
    pub(super) fn in_order(&self) -> impl Iterator<Item = I> {
        self.earlier.into_iter().chain([self.latest])
    }
}

/// The renderer's end, for frames `F`, inputs `I`, events `E`, calls `C` and the outcome `O`.
pub(super) struct Front<F, I, E, C, O> {
    shared: Arc<Shared<F, I, E, C, O>>,
    slot: usize,
    frame: F,
    events: VecDeque<E>,
}

/// The session's end.
pub(super) struct Back<F, I, E, C, O> {
    shared: Arc<Shared<F, I, E, C, O>>,
    slot: usize,
}

/// A panic in a game's `clone` or `merge` is reported by the thread that had it, and leaves these values usable.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<F, I, E, C, O> Front<F, I, E, C, O> {
    /// Both ends, with `first` as the newest frame.
    pub(super) fn new(first: F) -> (Self, Back<F, I, E, C, O>)
    where
        F: Clone,
    {
        let shared = Arc::new(Shared {
            slots: std::array::from_fn(|_| Mutex::new(first.clone())),
            spare: AtomicUsize::new(2),
            mail: Mutex::new(Mail::default()),
            events: Mutex::new(Events { waiting: VecDeque::new(), is_polled: false, dropped: 0 }),
            outcome: Mutex::new(None),
            finished: AtomicBool::new(false),
        });
        (Self { shared: shared.clone(), slot: 0, frame: first, events: VecDeque::new() }, Back { shared, slot: 1 })
    }

    /// The newest whole frame.
    pub(super) fn frame(&mut self) -> &mut F {
        if self.shared.spare.load(Ordering::Relaxed) & FRESH != 0 {
            self.slot = self.shared.spare.swap(self.slot, Ordering::AcqRel) & !FRESH;
            mem::swap(&mut self.frame, &mut lock(&self.shared.slots[self.slot]));
        }
        &mut self.frame
    }

    pub(super) fn set_input(&self, seat: usize, input: I)
    where
        I: Input,
    {
        let inputs = &mut lock(&self.shared.mail).inputs;
        match inputs.iter_mut().find(|samples| samples.seat == seat) {
            Some(Samples { earlier, latest, .. }) => {
                *earlier = Some(earlier.map_or(*latest, |earlier| earlier.merge(*latest)));
                *latest = input;
            }
            None => inputs.push(Samples { seat, earlier: None, latest: input }),
        }
    }

    pub(super) fn call(&self, call: C) {
        lock(&self.shared.mail).calls.push(call);
    }

    pub(super) fn ask_to_stop(&self) {
        lock(&self.shared.mail).stop = true;
    }

    pub(super) fn poll_event(&mut self) -> Option<E> {
        if self.events.is_empty() {
            let mut shared = lock(&self.shared.events);
            shared.is_polled = true;
            mem::swap(&mut self.events, &mut shared.waiting);
        }
        self.events.pop_front()
    }

    pub(super) fn dropped_events(&self) -> u64 {
        lock(&self.shared.events).dropped
    }

    /// Once this is true, [`frame`](Self::frame) gives the very last frame.
    pub(super) fn is_finished(&self) -> bool {
        // Pairs with the store in `finish`, or `frame` could still read the spare slot as stale.
        self.shared.finished.load(Ordering::Acquire)
    }

    /// How the other side ended, once.
    pub(super) fn take_outcome(&self) -> Option<O> {
        self.is_finished().then(|| lock(&self.shared.outcome).take())?
    }
}

impl<F, I, E, C, O> Back<F, I, E, C, O> {
    /// `write` must replace the whole frame: it is handed an old one. If it panics, nothing is published.
    pub(super) fn publish(&mut self, write: impl FnOnce(&mut F)) {
        write(&mut lock(&self.shared.slots[self.slot]));
        self.slot = self.shared.spare.swap(self.slot | FRESH, Ordering::AcqRel) & !FRESH;
    }

    /// Replaces `mail` with what has come, and hands its room back for reuse.
    pub(super) fn take_mail(&self, mail: &mut Mail<I, C>) {
        mail.inputs.clear();
        mail.calls.clear();
        mem::swap(mail, &mut lock(&self.shared.mail));
    }

    /// Sends all that `next` gives, and fails if too many now wait.
    pub(super) fn send_events(&self, mut next: impl FnMut() -> Option<E>) -> Result<(), SimError> {
        let mut waiting = 0;
        // `next` runs the game's code, so it is called with no lock held.
        for event in std::iter::from_fn(&mut next) {
            let mut events = lock(&self.shared.events);
            if !events.is_polled && events.waiting.len() == UNPOLLED_REPORTS {
                events.waiting.pop_front();
                events.dropped += 1;
            }
            events.waiting.push_back(event);
            waiting = events.waiting.len();
        }
        SimError::check_range("event reports that wait for `poll_event`", waiting, 0..=MAX_REPORTS)
    }

    pub(super) fn finish(self, outcome: O) {
        *lock(&self.shared.outcome) = Some(outcome);
        self.shared.finished.store(true, Ordering::Release);
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;

    #[test]
    fn reports_are_bounded_only_until_the_first_poll() {
        let (mut front, back) = Front::<(), (), u32, (), ()>::new(());
        let send = |mut reports: std::ops::Range<u32>| back.send_events(|| reports.next()).unwrap();
        send(0..1_048_580);
        assert!(std::iter::from_fn(|| front.poll_event()).eq(4..1_048_580));
        send(0..1_100_000);
        assert!(std::iter::from_fn(|| front.poll_event()).eq(0..1_100_000));
        assert_eq!(front.dropped_events(), 4);
    }

    #[test]
    fn reports_for_a_renderer_that_has_stopped_polling_end_in_an_error_and_none_is_lost() {
        let (mut front, back) = Front::<(), (), (), (), ()>::new(());
        let send = |mut reports: std::ops::Range<u32>| back.send_events(|| reports.next().map(drop));
        assert_eq!((front.poll_event(), send(0..33_554_432)), (None, Ok(())));
        assert!(matches!(send(0..2), Err(SimError::OutOfRange { value: 33_554_434, .. })));
        assert_eq!(std::iter::from_fn(|| front.poll_event()).count(), 33_554_434);
    }
}

#[cfg(all(test, loom))]
mod loom_tests {
    use loom::thread;

    use super::*;

    /// A button that is down if it was in either sample.
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Button(bool);

    impl Input for Button {
        type Bytes = [u8; 1];

        fn to_bytes(self) -> [u8; 1] {
            [self.0.into()]
        }

        fn from_bytes([byte]: [u8; 1]) -> Self {
            Self(byte != 0)
        }

        fn merge(self, later: Self) -> Self {
            Self(self.0 || later.0)
        }
    }

    type Renderer = Front<[u8; 2], Button, u8, u8, &'static str>;

    #[test]
    fn frames_are_whole_and_never_go_back() {
        loom::model(|| {
            let (mut front, mut back) = Renderer::new([0; 2]);
            let session = thread::spawn(move || {
                for number in 1..=3 {
                    back.publish(|frame| {
                        frame[0] = number;
                        thread::yield_now();
                        frame[1] = number;
                    });
                }
            });
            let seen = [*front.frame(), *front.frame(), *front.frame()];
            assert!(seen.is_sorted() && seen.iter().all(|[first, second]| first == second), "{seen:?}");
            session.join().unwrap();
            assert_eq!(*front.frame(), [3, 3]);
        });
    }

    #[test]
    fn the_renderer_reads_while_the_session_is_stuck_in_a_write() {
        loom::model(|| {
            let (mut front, mut back) = Renderer::new([0; 2]);
            let gate = Arc::new(Mutex::new(()));
            let (closed, theirs) = (gate.lock().unwrap(), gate.clone());
            let session = thread::spawn(move || {
                back.publish(|frame| *frame = [1; 2]);
                back.publish(|_| drop(theirs.lock()));
            });
            // Loom reports a deadlock if either read waits for the writer.
            assert!(front.frame()[0] <= 1 && front.frame()[0] <= 1);
            drop(closed);
            session.join().unwrap();
        });
    }

    #[test]
    fn the_end_comes_with_the_last_frame_and_the_outcome() {
        loom::model(|| {
            let (mut front, mut back) = Renderer::new([0; 2]);
            let session = thread::spawn(move || {
                back.publish(|frame| *frame = [1; 2]);
                back.finish("panicked");
            });
            if front.is_finished() {
                assert_eq!(*front.frame(), [1; 2]);
                assert_eq!([front.take_outcome(), front.take_outcome()], [Some("panicked"), None]);
            }
            session.join().unwrap();
        });
    }

    #[test]
    fn events_come_once_in_order_and_no_later_than_their_frame() {
        loom::model(|| {
            let (mut front, mut back) = Renderer::new([0; 2]);
            let session = thread::spawn(move || {
                for (number, events) in [(2, 1..=2), (3, 3..=3)] {
                    let mut events = events;
                    back.send_events(|| events.next()).unwrap();
                    back.publish(|frame| *frame = [number; 2]);
                }
            });
            let sent = front.frame()[0];
            let mut heard: Vec<_> = std::iter::from_fn(|| front.poll_event()).collect();
            assert!(heard.len() >= usize::from(sent));
            session.join().unwrap();
            heard.extend(std::iter::from_fn(|| front.poll_event()));
            assert_eq!(heard, [1, 2, 3]);
        });
    }

    #[test]
    fn a_tap_and_a_call_sent_before_a_stop_arrive() {
        loom::model(|| {
            let (front, back) = Renderer::new([0; 2]);
            let session = thread::spawn(move || {
                let (mut mail, mut inputs, mut calls) = (Mail::default(), Vec::new(), Vec::new());
                while !mail.stop {
                    back.take_mail(&mut mail);
                    inputs.extend(mail.inputs.iter().flat_map(Samples::in_order));
                    calls.append(&mut mail.calls);
                    thread::yield_now();
                }
                (inputs, calls)
            });
            [true, false, false].into_iter().for_each(|down| front.set_input(0, Button(down)));
            front.call(7);
            front.ask_to_stop();
            let (inputs, calls) = session.join().unwrap();
            assert_eq!(inputs.iter().filter(|button| button.0).count(), 1);
            assert_eq!((inputs.last(), &calls[..]), (Some(&Button(false)), &[7][..]));
        });
    }
}
