//! A tick that panics or fails stops its machine, and the recording plays up to it and through it.

use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use tickback::*;
use tickback_net::replay::{self, Comparison, Ending, Header, Playback, Recorder, Replay};
use tickback_net::*;

use crate::mines::*;

fn panic_of<T>(job: impl FnOnce() -> T) -> Option<String> {
    panic::catch_unwind(AssertUnwindSafe(job)).err().map(|panic| *panic.downcast().unwrap())
}

fn recorder(mine: Mine, path: &Path) -> Recorder<std::fs::File> {
    Recorder::create(Header::of(&minefield(mine)).unwrap(), path).unwrap()
}

/// The panic's message has the frame and a sum of all inputs, so equal messages mean the very same run.
#[track_caller]
fn assert_reproduces(path: &Path, message: &str) -> Replay {
    let replay = Replay::open(path).unwrap();
    let playback = || Playback::<Minefield>::new(&replay, Miscount::default()).unwrap();
    let (mut stepped, frame) = (playback(), replay.crash_frame().unwrap());
    let panics = [
        panic_of(|| while stepped.step(&mut |_, _| ()).unwrap() {}),
        panic_of(|| playback().seek(replay.last_frame())),
        panic_of(|| replay::verify::<Minefield>(&replay, Miscount::default(), |_, _| ())),
    ];
    assert_eq!(panics, [(); 3].map(|()| Some(message.into())));
    playback().seek(frame).unwrap();
    assert!(message.contains(&format!("frame {frame},")) && replay.to_string().contains("crash"), "{replay}");
    replay
}

/// Plays until machine `recorded` panics, and says how. Only that machine has the mine, so the others play on.
fn crash_a_peer(mine: Mine, recorded: usize, path: &Path) -> (String, [Session<Armed, Link>; 3]) {
    let mut machines = peers(|index| Armed::new(mine, index == recorded), SessionSettings::new().input_delay(0));
    machines[recorded].record(recorder(mine, path));
    let message = panic_of(|| run_until(|| machines.iter_mut().any(|machine| update(machine).is_err())));
    (message.unwrap(), machines)
}

#[test]
fn a_peer_s_panic_is_in_its_recording_before_the_session_is_dropped() {
    let folder = tempfile::tempdir().unwrap();
    // On its own input, in a rollback, on a prediction that no machine ever confirms, and as a spectator.
    for (mine, recorded) in [(Mine::Press, 1), (Mine::Press, 0), (Mine::LatePress, 0), (Mine::Press, 2)] {
        let path = folder.path().join("crash.replay");
        let (message, machines) = crash_a_peer(mine, recorded, &path);
        assert!(matches!(assert_reproduces(&path, &message).ending(), Ending::Cut { .. }));
        let confirmed = machines[recorded].confirmed();
        drop(machines);
        let replay = assert_reproduces(&path, &message);
        assert_eq!((replay.ending(), replay.confirmed_frame()), (Ending::Complete, confirmed));
    }
}

#[test]
fn a_server_s_or_a_client_s_panic_is_in_its_recording() {
    let folder = tempfile::tempdir().unwrap();
    for (mine, recorded) in [(Mine::Press, 2), (Mine::Press, 1), (Mine::Press, 0), (Mine::LatePress, 0)] {
        let path = folder.path().join("crash.replay");
        let (mut server, mut clients) = served(|index| Armed::new(mine, index == recorded), 600);
        match clients.get_mut(recorded) {
            Some(client) => client.record(recorder(mine, &path)),
            None => server.record(recorder(mine, &path)),
        }
        let play = || server.update(STEP).is_err() || clients.iter_mut().any(|client| update(client).is_err());
        assert_reproduces(&path, &panic_of(|| run_until(play)).unwrap());
    }
}

#[test]
fn a_panic_in_the_preview_of_a_delayed_input_is_recorded() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut machines = peers(|_| minefield(Mine::Press), SessionSettings::new().input_delay(12));
    let mut presenter = Presenter::new(machines[1].sim(), view::Feel::new().hide_input_delay(true)).unwrap();
    machines[1].record(recorder(Mine::Press, file.path()));
    let play = || machines.iter_mut().any(|it| update(it).is_err()) || presenter.update(&machines[1], STEP).is_err();
    let message = panic_of(|| run_until(play)).unwrap();
    assert!(assert_reproduces(file.path(), &message).crash_frame() > Some(machines[1].frame() + 5));

    // The match itself is unharmed. If it goes on, the recording does not end in a crash.
    let confirmed = machines[1].confirmed();
    run_until(|| machines.iter_mut().all(|it| update(it).is_ok()) && machines[1].confirmed() > confirmed);
    machines[1].stop_recording();
    let replay = Replay::open(file.path()).unwrap();
    assert_eq!((replay.crash_frame(), replay.last_frame()), (None, machines[1].confirmed()));
}

#[test]
fn a_recorder_on_a_plain_timeline_finishes_with_the_tick_that_panicked() {
    let folder = tempfile::tempdir().unwrap();
    let [crashed, sound] = ["crashed", "sound"].map(|name| folder.path().join(name));
    // The run that crashes has predicted seat 0 wrongly.
    let play = |path: &Path, crashes: bool| {
        let mut timeline = Timeline::new(minefield(Mine::Press), TimelineSettings::new()).unwrap();
        let mut recorder = recorder(Mine::Press, path);
        let message = panic_of(|| {
            for frame in 0..80u32 {
                recorder.record(&mut timeline);
                let (guess, press) = (crashes && frame > 67, crashes && frame == 70);
                timeline.tick(&[Some([guess.into(), 0]), Some([1, press.into()])]).unwrap();
                timeline.confirm(frame.saturating_sub(4)).unwrap();
            }
        });
        recorder.finish(&mut timeline).unwrap();
        message
    };
    let replay = assert_reproduces(&crashed, &play(&crashed, true).unwrap());
    assert_eq!((replay.confirmed_frame(), replay.crash_frame(), play(&sound, false)), (65, Some(70), None));
    let comparison = replay::diff::<Minefield>(&replay, &Replay::open(sound).unwrap(), Miscount::default()).unwrap();
    assert!(matches!(comparison, Comparison::Same { frame: 60, .. }), "{comparison}");

    // Wherever the file is cut, it opens with the whole crash or with none of it.
    let bytes = std::fs::read(crashed).unwrap();
    let cut = (0..bytes.len()).filter_map(|len| Replay::from_bytes(&bytes[..len]).ok());
    let mut ends: Vec<_> = cut.map(|replay| (replay.last_frame(), replay.crash_frame())).collect();
    ends.dedup();
    assert_eq!(ends, [(0, None), (60, None), (71, Some(70))]);
}

#[test]
fn a_panic_that_ends_the_process_without_unwinding_is_recorded() {
    const PATH: &str = "TICKBACK_CRASH_TO";
    if let Some(path) = std::env::var_os(PATH) {
        // As with `panic = "abort"`, the hooks run and no destructor does.
        panic::set_hook(Box::new(|_| std::process::exit(86)));
        crash_a_peer(Mine::LatePress, 0, path.as_ref());
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let (path, name) = (folder.path().join("crash"), std::thread::current().name().unwrap().to_owned());
    let mut child = Command::new(std::env::current_exe().unwrap());
    assert_eq!(
        child.args(["--exact", &name]).env(PATH, &path).stdout(Stdio::null()).status().unwrap().code(),
        Some(86)
    );
    assert_reproduces(&path, &crash_a_peer(Mine::LatePress, 0, &folder.path().join("twin")).0);
}

#[test]
fn a_session_whose_panic_was_caught_leaves_instead_of_playing_on() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let (_, mut machines) = crash_a_peer(Mine::Press, 0, file.path());
    run_until(|| {
        assert!(matches!(update(&mut machines[0]), Err(NetError::TickPanicked { frame: PRESS_FRAME, .. })));
        machines[0].status() == Status::Left
    });
}

const BROKEN: SimError = SimError::Core(Error::Refused("broken"));

#[track_caller]
fn is_broken(outcome: Result<Status, NetError>) -> bool {
    assert!(matches!(outcome, Ok(_) | Err(NetError::Sim(BROKEN))), "{outcome:?}");
    outcome.is_err()
}

#[test]
fn a_peer_or_spectator_whose_simulation_fails_says_so_on_every_update_and_leaves() {
    for failing in [1, 2] {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut machines = peers(|index| Armed::failing(index == failing), SessionSettings::new().end_at(300));
        machines[failing].record(recorder(Mine::None, file.path()));
        let mut has_failed = false;
        run_until(|| {
            let failures = machines.each_mut().map(|machine| is_broken(update(machine)));
            assert!(!failures[0] && failures[failing] >= has_failed);
            has_failed = failures[failing];
            machines[0].status() == Status::Finished
        });
        assert_eq!((has_failed, machines[failing].status(), machines[failing].frame()), (true, Status::Left, 50));
        assert!(std::iter::from_fn(|| machines[failing].poll_event()).all(|report| report.frame < 50));
        assert_eq!(Replay::open(file.path()).unwrap().crash_frame(), Some(50));
    }
}

#[test]
fn a_server_or_client_whose_simulation_fails_says_so_on_every_update_and_leaves() {
    for (failing, others_end) in [(0, Status::Finished), (2, Status::Dismissed { reason: Dismissal::Closed })] {
        let (mut server, mut clients) = served(|index| Armed::failing(index == failing), 300);
        let mut has_failed = false;
        run_until(|| {
            let failures = [update(&mut clients[0]), update(&mut clients[1]), server.update(STEP)].map(is_broken);
            assert!(!failures[1] && failures[failing] >= has_failed);
            has_failed = failures[failing];
            clients[1].status().is_over() && server.status().is_over()
        });
        let own_end = if failing == 0 { clients[0].status() } else { server.status() };
        assert_eq!((has_failed, own_end, clients[1].status()), (true, Status::Left, others_end));
    }
}

#[test]
fn a_spectator_that_cannot_load_the_state_names_the_cause_of_its_time_out() {
    let mut machines = peers(|_| Armed { loads: false, ..Armed::failing(false) }, SessionSettings::new());
    run_until(|| machines.each_mut().map(|machine| update(machine).unwrap())[2].is_over());
    assert!(matches!(machines[2].status(), Status::TimedOut { .. }));
    assert_eq!(machines[2].load_error(), Some(&BROKEN));
}

#[test]
fn a_runner_hands_over_the_events_of_the_update_that_fails() {
    struct Slow;

    impl<P> Observer<P> for Slow {
        type Picture = ();

        /// Makes each update cover several ticks.
        fn observe(&mut self, _: &P, _: Duration) -> Result<&(), NetError> {
            std::thread::sleep(Duration::from_millis(150));
            Ok(&())
        }
    }

    let (players, settings) = ([Player::Local; 2], SessionSettings::new());
    let build =
        move || Ok((Session::new(Armed::failing(true), &players, MemoryNetwork::new().join(), settings)?, Slow));
    let (mut runner, started) = (Runner::spawn(build).unwrap(), Instant::now());
    while runner.latest().is_ok() {
        assert!(started.elapsed() < Duration::from_secs(60));
        std::thread::sleep(STEP);
    }
    let predicted = std::iter::from_fn(|| runner.poll_event()).filter(|report| report.status == EventStatus::Predicted);
    assert!(predicted.map(|report| report.frame).eq(0..50));
}

/// A minefield in which only one machine meets the mine or the error, as when it runs out of storage.
struct Armed {
    sim: Sim,
    is_armed: bool,
    fails_on: Option<u32>,
    loads: bool,
}

impl Armed {
    fn new(mine: Mine, is_armed: bool) -> Self {
        Self { sim: minefield(mine), is_armed, fails_on: None, loads: true }
    }

    fn failing(fails: bool) -> Self {
        let sim = sim(Field { events_per_tick: 1, ..Field::default() });
        Self { sim, is_armed: false, fails_on: fails.then_some(50), loads: true }
    }
}

impl Simulate<'static> for Armed {
    type Input = [u8; 2];
    type Event = u32;
    type Saved = SavedState<'static, Minefield>;

    fn layout(&self) -> InputLayout {
        self.sim.layout()
    }

    fn tick_rate(&self) -> u32 {
        self.sim.tick_rate()
    }

    fn frame(&self) -> u32 {
        self.sim.frame()
    }

    fn finished(&self) -> bool {
        self.sim.finished()
    }

    fn new_saved(&self, memory: &mut Memory<'static>) -> Result<Self::Saved, SimError> {
        self.sim.new_saved(memory)
    }

    fn save(&self, slot: &mut Self::Saved) -> Result<(), SimError> {
        self.sim.save(slot)
    }

    fn restore(&mut self, slot: &Self::Saved) -> Result<(), SimError> {
        self.sim.restore(slot)
    }

    fn advance(&mut self, inputs: Inputs, events: &mut dyn EventSink<u32>) -> Result<(), SimError> {
        let frame = self.sim.frame();
        IS_ARMED.set(self.is_armed);
        let played = self.sim.advance(inputs, events);
        IS_ARMED.set(true);
        if self.fails_on == Some(frame) { Err(BROKEN) } else { played }
    }

    fn saved_checksum(slot: &mut Self::Saved) -> u64 {
        slot.checksum()
    }

    fn write_saved(slot: &Self::Saved, out: &mut [u8]) -> Result<usize, SimError> {
        Sim::write_saved(slot, out)
    }

    fn load(&mut self, bytes: &[u8]) -> Result<(), SimError> {
        if self.loads { self.sim.load_bytes(bytes) } else { Err(BROKEN) }
    }
}
