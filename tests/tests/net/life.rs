//! A match's life: greetings, the host's terms, slow loaders, commands, lockstep and rematches.

use tickback::*;
use tickback_net::replay::{Header, Playback, Recorder, Replay};
use tickback_net::*;

use crate::pucks::{Faults, pucks};
use crate::rig::*;
use crate::table::{MS, STEP, link};
use crate::tally::*;

/// A simulation that claims to come from the engine's next revision.
struct Revised(TallySim);

impl Simulate<'static> for Revised {
    type Input = [u8; 2];
    type Event = usize;
    type Saved = SavedState<'static, Tally>;

    fn identity(&self) -> Result<Identity<'_>, SimError> {
        let mut identity = self.0.identity()?;
        identity.revision += 1;
        Ok(identity)
    }

    fn layout(&self) -> InputLayout {
        self.0.layout()
    }

    fn tick_rate(&self) -> u32 {
        self.0.tick_rate()
    }

    fn frame(&self) -> u32 {
        self.0.frame()
    }

    fn finished(&self) -> bool {
        self.0.finished()
    }

    fn new_saved(&self, memory: &mut Memory<'static>) -> Result<Self::Saved, SimError> {
        self.0.new_saved(memory)
    }

    fn save(&self, slot: &mut Self::Saved) -> Result<(), SimError> {
        self.0.save(slot)
    }

    fn restore(&mut self, slot: &Self::Saved) -> Result<(), SimError> {
        self.0.restore(slot)
    }

    fn advance(&mut self, inputs: Inputs, events: &mut dyn EventSink<usize>) -> Result<(), SimError> {
        self.0.advance(inputs, events)
    }

    fn saved_checksum(slot: &mut Self::Saved) -> u64 {
        slot.checksum()
    }

    fn write_saved(slot: &Self::Saved, out: &mut [u8]) -> Result<usize, SimError> {
        TallySim::write_saved(slot, out)
    }
}

/// What an ordinary machine says of one with `sim`, `players` and `settings`. Both must have refused within a second.
fn refusal(sim: impl Simulate<'static>, players: &[Player], settings: SessionSettings) -> String {
    let rig = Rig::empty(link(100, 10, 0.05), SessionSettings::new(), 0);
    let mut ours = rig.player(0, 2, tally(3)).session;
    let mut theirs = Session::new(sim, players, rig.wire(1), settings).unwrap();
    for _ in 0..SECOND.as_millis() / STEP.as_millis() {
        ours.update(STEP).unwrap();
        theirs.update(STEP).unwrap();
    }
    assert!(matches!((ours.status(), ours.frame()), (Status::Refused { peer: PeerId(1), .. }, 0)));
    assert!(matches!(theirs.status(), Status::Refused { peer: PeerId(0), .. }));
    assert_eq!(theirs.refusal().unwrap().what, ours.refusal().unwrap().what);
    ours.refusal().unwrap().to_string()
}

#[test]
fn peer_that_differs_is_refused_within_a_second_with_the_difference_named() {
    let (players, usual) = (seating(1, 2, 3), SessionSettings::new());
    let of = |quirks, stage, seed| refusal(TallySim::<2>::new(quirks, stage, seed).unwrap(), &players, usual);
    assert_eq!(
        refusal(pucks(3, Faults::default()), &players, usual),
        r#"peer 1 has another game: "pucks", not "tally""#
    );
    assert_eq!(
        of(Quirks::default(), Stage { tick_rate: 30, ..Stage::of(3) }, 1),
        r#"peer 1 has another tick rate: "30", not "60""#
    );
    let named = [
        ("asset hash", of(Quirks { tuning: 1, miscount_on: None }, Stage::of(3), 1)),
        ("simulation revision", refusal(Revised(tally(3)), &players, usual)),
        ("setup or capacity", of(Quirks::default(), Stage { ballast: 1, ..Stage::of(3) }, 1)),
        ("starting state", of(Quirks::default(), Stage::of(3), 2)),
        ("end frame", refusal(tally(3), &players, usual.end_at(9))),
        ("desync policy", refusal(tally(3), &players, usual.on_desync(OnDesync::Repair))),
    ];
    for (what, said) in named {
        assert!(said.starts_with(&format!("peer 1 has another {what}: ")), "{said}");
    }
}

#[test]
fn peer_that_claims_another_seat_is_refused() {
    let mut rig = Rig::of(vec![tally(3), tally(3)], link(100, 0, 0.0), SessionSettings::new(), 0);
    let greedy = [Player::Remote(PeerId(0)), Player::Local, Player::Local];
    rig.machines[1].session = Session::new(tally(3), &greedy, rig.wire(1), rig.settings).unwrap();
    rig.run_for(SECOND);
    let said = rig.machines[0].session.refusal().unwrap().to_string();
    assert_eq!(said, r#"peer 1 has another place: "seats [1, 2]", not "seats [1]""#);
}

#[test]
fn late_joiner_that_differs_is_refused_and_the_match_goes_on() {
    let mut rig = Rig::of(vec![tally(3), tally(3)], link(100, 10, 0.05), SessionSettings::new().end_at(300), 0);
    rig.run_to_frame(60);
    rig.machines.iter_mut().for_each(|machine| machine.session.invite(PeerId(2), 2).unwrap());
    rig.machines.push(rig.player(2, 3, Simulation::new(Quirks::default(), Stage::of(3), 2).unwrap()));
    rig.run_for(SECOND);
    assert!(matches!(rig.machines.pop().unwrap().session.status(), Status::Refused { .. }));
    rig.finish_in_agreement();
    assert!(matches!(rig.machines[0].notices[..], [Notice::Refused { peer: PeerId(2), .. }]));
}

#[test]
fn peer_with_another_key_is_never_heard_and_is_given_up_after_the_set_calls() {
    let mut rig = Rig::new(2, link(100, 0, 0.0), SessionSettings::new().connect_attempts(20), 0);
    rig.settings = rig.settings.key(Key::from_phrase("another match"));
    rig.machines[1] = rig.player(1, 2, tally(2));
    rig.run_out();
    let session = &rig.machines[0].session;
    assert!(matches!(session.status(), Status::TimedOut { peer: PeerId(1), .. }));
    assert!((1900 * MS..2100 * MS).contains(&rig.now) && session.stats().rejected >= 19, "{:?}", rig.now);
}

/// Takes every machine from its lobby into a match on `stage`. The last one takes `loading` steps to load.
fn meet(rig: &mut Rig, lobbies: Vec<Lobby<Wire>>, stage: &Stage, loading: u32) {
    let mut lobbies: Vec<_> = lobbies.into_iter().map(Some).collect();
    assert!(matches!(lobbies[1].as_mut().unwrap().propose(stage, 0), Err(NetError::CannotPropose)));
    lobbies[0].as_mut().unwrap().propose(stage, 77).unwrap();
    let (mut sessions, last): (Vec<Option<Watched>>, _) = (lobbies.iter().map(|_| None).collect(), lobbies.len() - 1);
    for step in 0..loading + 2000 {
        for (index, (slot, session)) in lobbies.iter_mut().zip(&mut sessions).enumerate() {
            session.iter_mut().for_each(|machine| machine.update(STEP));
            let Some(lobby) = slot else { continue };
            lobby.update(STEP).unwrap();
            if let Some((stage, seed)) = lobby.terms::<Stage>().unwrap().filter(|_| index != last || step >= loading) {
                let sim = Simulation::new(Quirks::default(), stage, seed).unwrap();
                *session = Some(Watched::new(slot.take().unwrap().start(sim).unwrap()));
            }
        }
        if lobbies.iter().all(Option::is_none) {
            break;
        }
    }
    rig.machines = sessions.into_iter().map(Option::unwrap).collect();
    assert!(rig.machines.iter().all(|machine| machine.session.frame() == 0 && machine.session.sim().setup() == stage));
}

#[test]
fn players_pick_play_finish_and_rematch_on_another_stage_at_20_percent_loss() {
    for seed in 0..effort(5, 100) {
        let mut rig = Rig::empty(link(100, 20, 0.2), SessionSettings::new(), seed);
        let open = |index| Lobby::new(&seating(index, 4, 4), rig.wire(index), rig.settings).unwrap();
        let (mut lobbies, mut scores) = ((0..4).map(open).collect(), Vec::new());
        // The first load outlasts the connect time-out.
        for (rounds, loading) in [(200, 40 * 250), (120, 0), (90, 500)] {
            meet(&mut rig, lobbies, &Stage { rounds: Some(rounds), ballast: rounds as usize, ..Stage::of(4) }, loading);
            for seat in 0..4 {
                rig.machines[seat].session.send_command(seat, &(rounds as u16 + seat as u16)).unwrap();
                rig.run_for(300 * MS);
            }
            rig.finish_in_agreement();
            let sim = rig.machines[0].session.sim();
            let mut picks: Vec<_> = sim.game().picks.iter().map(|&(_, seat, pick)| (seat, pick)).collect();
            picks.sort_unstable();
            assert_eq!(picks, [0, 1, 2, 3].map(|seat| (seat, rounds as u16 + seat as u16)));
            assert!(
                sim.frame() == sim.game().picks[3].0 + rounds
                    && rig.all_seated(4)
                    && !scores.contains(&sim.game().score)
            );
            scores.push(sim.game().score);
            // The host goes on updating while it shows the result, and the others do not.
            rig.machines[0].update(10 * SECOND);
            lobbies = rig.machines.drain(..).map(|machine| machine.session.into_lobby()).collect();
        }
    }
}

#[test]
fn rematch_goes_on_without_a_vanished_host_and_a_late_joiner_is_given_its_terms() {
    let mut rig = Rig::new(3, link(100, 10, 0.05), SessionSettings::new().end_at(400), 0);
    rig.run_to_frame(60);
    rig.machines[0].paused = true;
    rig.finish_in_agreement();
    let lobbies = rig.machines.drain(..).skip(1).map(|machine| machine.session.into_lobby()).collect();
    meet(&mut rig, lobbies, &Stage { ballast: 5000, ..Stage::of(3) }, 0);
    rig.run_to_frame(60);

    rig.machines.iter_mut().for_each(|machine| machine.session.invite(PeerId(0), 0).unwrap());
    let mut lobby = Lobby::new(&seating(0, 3, 3), rig.wire(0), rig.settings).unwrap();
    for _ in 0..400 {
        lobby.update(STEP).unwrap();
        rig.step();
    }
    let (stage, seed) = lobby.terms().unwrap().unwrap();
    rig.machines.push(Watched::new(lobby.start(Simulation::new(Quirks::default(), stage, seed).unwrap()).unwrap()));
    rig.finish_in_agreement();
    assert!(rig.all_seated(3), "{}", rig.describe());
}

#[test]
fn restarted_host_or_guest_is_given_the_running_match_s_terms_and_takes_its_seat_back() {
    for (seed, (restarted, away)) in [(0, 0), (0, 4000), (2, 0), (2, 4000)].into_iter().enumerate() {
        let mut rig = Rig::empty(link(100, 10, 0.1), SessionSettings::new().end_at(700), seed as u64);
        let open = |rig: &Rig, index| Lobby::new(&seating(index, 3, 3), rig.wire(index), rig.settings).unwrap();
        let (lobbies, stage) = ((0..3).map(|index| open(&rig, index)).collect(), Stage { ballast: 9, ..Stage::of(3) });
        meet(&mut rig, lobbies, &stage, 0);
        rig.run_to_frame(100);
        rig.machines[restarted].paused = true;
        rig.run_for(away * MS);

        // The program starts as it always does, knowing nothing of the match.
        let mut lobby = open(&rig, restarted);
        if lobby.is_host() {
            lobby.propose(&Stage::of(3), 1).unwrap();
        }
        for _ in 0..1000 {
            if lobby.terms::<Stage>().unwrap().is_none() {
                lobby.update(STEP).unwrap();
                rig.step();
            }
        }
        assert_eq!(lobby.terms().unwrap(), Some((stage.clone(), 77)));
        let sim = Simulation::new(Quirks::default(), stage, 77).unwrap();
        rig.machines[restarted] = Watched::new(lobby.start(sim).unwrap());
        rig.finish_in_agreement();
        assert!(rig.all_seated(3), "{}", rig.describe());
    }
}

#[test]
fn peer_that_answers_but_never_loads_and_a_host_that_never_answers_end_in_time_outs() {
    let rig = Rig::empty(link(100, 0, 0.0), SessionSettings::new().load_timeout(5 * SECOND), 0);
    let mut waiting = rig.player(0, 2, tally(2)).session;
    let mut loading = Lobby::new(&seating(1, 2, 2), rig.wire(1), rig.settings).unwrap();
    let mut steps = 0;
    while loading.update(STEP).is_ok() {
        steps += 1;
        let status = waiting.update(STEP).unwrap();
        assert!(matches!(
            (steps, status),
            (..=1250, Status::Connecting) | (1251.., Status::TimedOut { peer: PeerId(1), .. })
        ));
    }
    assert!((35 * SECOND).abs_diff(steps * STEP) < 200 * MS);
    assert_eq!(
        loading.update(STEP).unwrap_err().to_string(),
        "the host, peer 0, does not answer; check its address and the key"
    );
}

#[test]
fn commands_are_applied_once_and_in_order_through_a_drop_and_are_replayed() {
    for seed in 0..10 {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut rig = Rig::new(3, link(100, 20, 0.2), SessionSettings::new().end_at(600), seed);
        rig.machines[1].session.record(Recorder::create(Header::of(&tally(3)).unwrap(), file.path()).unwrap());
        for command in 0..200 {
            rig.machines[2].paused = command > 60;
            (0..2).for_each(|seat| rig.machines[seat].session.send_command(seat, &command).unwrap());
            rig.run_for(32 * MS);
        }
        rig.finish_in_agreement();
        let game = rig.machines[0].session.sim().game();
        assert!((0..2).all(|seat| game.picks.iter().filter(|pick| pick.1 == seat).map(|pick| pick.2).eq(0..200)));

        let replay = Replay::open(file.path()).unwrap();
        let mut offline = tally(3);
        (0..600).for_each(|frame| offline.advance(replay.inputs(frame).unwrap(), &mut |_, _| ()).unwrap());
        assert_eq!(offline.game(), game);
        assert!(Playback::<Tally>::new(&replay, Quirks::default()).is_ok());
    }
}

#[test]
fn command_queue_is_bounded_and_says_so() {
    let mut session = Rig::new(2, link(0, 0, 0.0), SessionSettings::new(), 0).machines.remove(0).session;
    assert!(matches!(session.send_command(1, &0), Err(NetError::NotLocal(1))));
    assert!(matches!(
        session.send_command_bytes(0, &[0; 5]),
        Err(NetError::Sim(SimError::CommandTooLarge { limit: 4, .. }))
    ));
    (0..256).for_each(|command| session.send_command(0, &command).unwrap());
    assert!(matches!(session.send_command(0, &0), Err(NetError::TooManyCommands { seat: 0, limit: 256, .. })));
}

#[test]
fn lockstep_holds_59_fps_at_100_ms_and_never_predicts() {
    for (players, delay, loss) in [(2, 4, 0.0), (4, 4, 0.0), (2, 6, 0.05), (4, 6, 0.05)] {
        let mut rig =
            Rig::new(players, link(100, 0, loss), SessionSettings::lockstep().input_delay(delay).end_at(1800), 0);
        rig.run_until(|rig| {
            assert!(rig.machines.iter().all(|machine| machine.session.frame() == machine.session.confirmed()));
            rig.machines[0].session.confirmed() == 1800
        });
        rig.finish_in_agreement();
        for stats in rig.machines.iter().map(|machine| machine.session.stats()) {
            assert!(stats.fps() >= 59.0 && stats.rollbacks == 0, "{} fps: {stats:?}", stats.fps());
        }
    }
}

/// Machine `faulty` miscounts on frame `on`.
fn miscounting(players: usize, faulty: usize, on: u32, settings: SessionSettings, loss: f64, seed: u64) -> Rig {
    let quirks = |index| Quirks { tuning: 0, miscount_on: (index == faulty).then_some(on) };
    let sims = (0..players).map(|index| Simulation::new(quirks(index), Stage::of(players), 1).unwrap());
    Rig::of(sims.collect(), link(100, 10, loss), settings, seed)
}

fn explanation(machine: &mut Watched) -> String {
    let mut file = Vec::new();
    machine.session.write_evidence(Header::of(machine.session.sim()).unwrap(), &mut file).unwrap();
    let found = replay::explain::<Tally>(&Replay::from_bytes(&file).unwrap(), Quirks::default()).unwrap();
    found.map_or("nothing".into(), |found| found.to_string())
}

#[test]
fn every_player_s_own_file_names_the_field_of_a_desync_in_rollback_and_in_lockstep() {
    for seed in 0..effort(12, 200) {
        let settings = [SessionSettings::new(), SessionSettings::lockstep()][seed as usize % 2];
        let mut rig = miscounting(2 + seed as usize % 3, 1, 200, settings, 0.1, seed);
        rig.run_out();
        let story = rig.describe();
        for machine in &mut rig.machines {
            assert!(matches!(machine.session.status(), Status::Desynced { frame: 201..240, .. }), "{story}");
            let said = explanation(machine);
            assert!(said.contains("last agreed at frame 200\nframe 201: game.score: "), "{said}\n{story}");
        }
    }
}

#[test]
fn repair_goes_on_from_the_larger_group_s_state_even_on_the_last_tick() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for seed in 0..effort(24, 480) {
        let (players, on) = (2 + seed as usize % 3, [200, 499][seed as usize / 3 % 2]);
        // Between two, the lower seat's state stands.
        let faulty = if players == 2 { 1 } else { seed as usize / 6 % players };
        let mut rig =
            miscounting(players, faulty, on, SessionSettings::new().on_desync(OnDesync::Repair).end_at(500), 0.1, seed);
        rig.machines[faulty].session.record(Recorder::create(Header::of(&tally(players)).unwrap(), &file).unwrap());
        rig.finish_in_agreement();
        let story = rig.describe();

        let (recording, field) = (Replay::open(&file).unwrap(), format!("\nframe {}: game.score: ", on + 1));
        let explained = replay::explain::<Tally>(&recording, Quirks::default()).unwrap().unwrap().to_string();
        let verified = replay::verify::<Tally>(&recording, Quirks::default(), |_, _| ()).unwrap().to_string();
        assert!(recording.last_frame() == 500 && explained.contains(&field) && verified.contains(&field), "{story}");
        assert!(on == 499 || rig.all_seated(players), "{story}");

        let (sound, mut offline) = (&rig.machines[(faulty + 1) % players], tally(players));
        sound.rows.values().for_each(|row| offline.tick(row).unwrap());
        assert_eq!(offline.game(), sound.session.sim().game());
        for (index, machine) in rig.machines.iter_mut().enumerate() {
            assert_eq!(machine.was_replaced(), index == faulty, "{story}");
            let said = explanation(machine);
            assert!(said.contains(&field), "{index}: {said}\n{story}");
        }
    }
}
