//! The runner, on real threads and real time. No test depends on how fast the machine is.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tickback::view::{Feel, Visible};
use tickback::*;
use tickback_net::*;

const TAP: Buttons = Buttons(1);
const CRASH: Buttons = Buttons(2);

#[derive(Clone, Copy)]
struct Buttons(u8);

impl Input for Buttons {
    type Bytes = [u8; 1];

    fn to_bytes(self) -> [u8; 1] {
        [self.0]
    }

    fn from_bytes([bits]: [u8; 1]) -> Self {
        Self(bits)
    }

    fn merge(self, later: Self) -> Self {
        Self(self.0 | later.0)
    }
}

/// Counts ticks and the ticks on which the button was down, and emits each frame's number.
#[derive(Clone, Serialize, Deserialize)]
struct Counter {
    ticks: u32,
    down: u32,
}

impl Game for Counter {
    const NAME: &'static str = "counter";
    type Assets = ();
    type Setup = ();
    type Input = Buttons;
    type Command = ();
    type Event = u32;

    fn seats((): &()) -> usize {
        2
    }

    fn capacity((): &()) -> Capacity {
        Capacity::bodies(1)
    }

    fn start((): &(), _: &mut Start<Self>) -> Result<Self, Error> {
        Ok(Self { ticks: 0, down: 0 })
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        let buttons = tick.input(0).map_or(0, |buttons| buttons.0);
        assert!(buttons & CRASH.0 == 0, "the game crashed");
        self.ticks += 1;
        self.down += u32::from(buttons & TAP.0);
        tick.emit(tick.frame().into(), tick.frame());
    }
}

impl Visible for Counter {}

type Threaded = Runner<Session<Simulation<'static, Counter>, MemoryTransport>, Presenter<Counter>>;

fn spawn(transport: MemoryTransport, players: [Player; 2], settings: SessionSettings) -> Result<Threaded, RunnerError> {
    Runner::spawn(move || {
        let sim = Simulation::new((), (), 0)?;
        let presenter = Presenter::new(&sim, Feel::new().hide_input_delay(true))?;
        Ok((Session::new(sim, &players, transport, settings)?, presenter))
    })
}

fn wait_until(runner: &mut Threaded, done: impl Fn(&Published<Picture<Counter>>) -> bool) {
    let start = Instant::now();
    while !done(runner.latest().unwrap()) {
        assert!(start.elapsed() < Duration::from_secs(30), "it never happened");
        sleep(Duration::from_millis(1));
    }
}

fn alone() -> Threaded {
    let mut runner =
        spawn(MemoryNetwork::new().join(), [Player::Local, Player::Empty], SessionSettings::new()).unwrap();
    wait_until(&mut runner, |now| now.stats.frames > 0);
    runner
}

fn panic_message(job: impl FnOnce()) -> &'static str {
    panic::catch_unwind(AssertUnwindSafe(job)).unwrap_err().downcast_ref::<&str>().unwrap()
}

#[test]
fn a_match_is_played_out_while_one_renderer_sleeps_and_its_events_keep() {
    let network = MemoryNetwork::new();
    let (first, second) = (network.join(), network.join());
    let seats = [[Player::Local, Player::Remote(second.id())], [Player::Remote(first.id()), Player::Local]];
    let settings = SessionSettings::new().end_at(60);
    let (mut asleep, mut awake) =
        (spawn(first, seats[0], settings).unwrap(), spawn(second, seats[1], settings).unwrap());
    wait_until(&mut awake, |now| now.status.is_over());
    wait_until(&mut asleep, |now| now.status.is_over());
    for mut runner in [asleep, awake] {
        let end = runner.latest().unwrap();
        assert_eq!((end.status, end.picture.view.game().ticks), (Status::Finished, 60));
        let reports: Vec<_> = std::iter::from_fn(|| runner.poll_event()).collect();
        for status in [EventStatus::Predicted, EventStatus::Confirmed] {
            assert!(reports.iter().filter(|report| report.status == status).map(|report| report.event).eq(0..60));
        }
        runner.stop().unwrap();
    }
}

#[test]
fn a_kill_cam_on_the_renderers_thread_follows_the_session_on_its_own() {
    let mut runner = alone();
    let mut cam = KillCam::new(&Simulation::<Counter>::new((), (), 0).unwrap(), Duration::from_secs(60)).unwrap();
    cam.follow(&mut runner);
    let (sender, live) = mpsc::channel();
    wait_until(&mut runner, |_| cam.replay().is_some_and(|kept| kept.last_frame() > kept.first_frame() + 6));
    runner.call(move |session, _| sender.send((session.confirmed(), session.checksum())).unwrap());
    let (frame, checksum) = live.recv().unwrap();

    assert!(cam.play(frame - 1, Duration::from_millis(50), Duration::ZERO).unwrap());
    while cam.update(Duration::from_millis(10)).unwrap() {}
    assert_eq!((cam.view().game().ticks, cam.checksum()), (frame, checksum));
    assert!(std::iter::from_fn(|| cam.poll_event()).step_by(2).map(|report| report.event).eq(frame - 4..frame));
}

/// Parks the session's thread until the returned sender is dropped.
fn park(runner: &Threaded) -> mpsc::Sender<()> {
    let ((parked, is_parked), (release, released)) = (mpsc::channel(), mpsc::channel::<()>());
    runner.call(move |_, _| _ = (parked.send(()), released.recv()));
    is_parked.recv().unwrap();
    release
}

#[test]
fn a_tap_shorter_than_a_tick_acts_on_exactly_one() {
    let mut runner = alone();
    let parked = park(&runner);
    [Buttons(0), TAP, Buttons(0), Buttons(0)].into_iter().for_each(|input| runner.set_input(0, input).unwrap());
    let tapped = runner.latest().unwrap().stats.frames;
    drop(parked);
    wait_until(&mut runner, |now| now.picture.view.game().ticks > tapped + 10);
    assert_eq!(runner.latest().unwrap().picture.view.game().down, 1);
    for seat in [1, 2, usize::MAX] {
        assert!(matches!(runner.set_input(seat, TAP), Err(NetError::NotLocal(_))));
    }
}

#[test]
fn a_panic_in_the_game_reaches_the_caller_once() {
    let mut runner = alone();
    runner.set_input(0, CRASH).unwrap();
    assert_eq!(panic_message(|| wait_until(&mut runner, |_| false)), "the game crashed");
    assert!(runner.latest().unwrap().stats.frames > 0);
    assert!(matches!(runner.stop(), Err(RunnerError::Failed)));
}

#[test]
fn a_panic_that_nobody_saw_comes_out_of_the_drop() {
    let runner = alone();
    // Not `panic!`: on a busy machine, printing its backtrace can outlast the drop's patience.
    runner.call(|_, _| panic::resume_unwind(Box::new("the call crashed")));
    assert_eq!(panic_message(|| drop(runner)), "the call crashed");
}

#[test]
fn a_failed_start_reaches_the_caller() {
    let refused = spawn(MemoryNetwork::new().join(), [Player::Empty; 2], SessionSettings::new());
    assert!(matches!(refused, Err(RunnerError::Net(NetError::NoLocalPlayer))));
    assert_eq!(panic_message(|| _ = Threaded::spawn(|| panic!("no assets"))), "no assets");
}

#[test]
fn a_stuck_thread_holds_up_neither_reading_nor_stopping() {
    let mut runner = alone();
    let _parked = park(&runner);
    assert_eq!(runner.latest().unwrap().status, Status::Playing);
    assert!(matches!(runner.stop(), Err(RunnerError::Stuck)));
}

#[test]
fn calls_run_in_order_and_all_before_the_stop() {
    let (runner, (ran, order)) = (alone(), mpsc::channel());
    let parked = park(&runner);
    for number in 0..3 {
        let ran = ran.clone();
        runner.call(move |_, _| ran.send(number).unwrap());
    }
    // The thread wakes to find the calls and the stop in one delivery.
    std::thread::spawn(move || (sleep(Duration::from_millis(50)), drop(parked)));
    runner.stop().unwrap();
    assert!(order.try_iter().eq(0..3));
}

#[test]
fn a_frame_carries_the_time_of_its_update() {
    let mut runner = alone();
    let asked = Instant::now();
    let frames = runner.latest().unwrap().stats.frames;
    wait_until(&mut runner, |now| now.stats.frames > frames + 30);
    assert!((asked..Instant::now()).contains(&runner.latest().unwrap().at));
}
