use tickback_net::replay::*;
use tickback_net::*;

use crate::pucks::*;
use crate::table::*;

const FLIP: Faults = Faults { flip_charge_on: Some(500), heal_on: None, nudge_on: None };
const SOUND: Faults = Faults { flip_charge_on: None, ..FLIP };

fn evidence(machine: &mut Machine<Pucks>) -> Replay {
    let mut bytes = Vec::new();
    machine.write_evidence(Header::of(machine.sim()).unwrap(), &mut bytes).unwrap();
    Replay::from_bytes(&bytes).unwrap()
}

fn compare(a: &Replay, b: &Replay) -> String {
    diff::<Pucks>(a, b, SOUND).unwrap().to_string()
}

fn check(replay: &Replay) -> Verdict {
    verify::<Pucks>(replay, SOUND, |_, _| ()).unwrap()
}

const FLIP_REPORT: &str = "the runs differ at frame 501, and last agreed at frame 500\n\
                           frame 501: game.pucks[1].charge: 0.5000000002 vs 0.5";

#[test]
fn flipped_bit_at_300_ms_is_reported_and_traced_to_its_frame_and_field() {
    let settings = SessionSettings::new().input_delay(0).check_interval(1).end_at(10_000);
    let mut machines = puck_match(&[FLIP, SOUND], link(300, 0, 0.0), settings, 0);
    run_scripted(&mut machines);
    for (machine, other) in machines.iter().zip([1, 0]) {
        let status = machine.status();
        assert!(
            matches!(status, Status::Desynced { frame: 501..=515, peer, .. } if peer == PeerId(other)),
            "{status:?}"
        );
    }
    let [faulty, sound] = [0, 1].map(|index| evidence(&mut machines[index]));
    assert_eq!(compare(&faulty, &sound), FLIP_REPORT);
    assert_eq!(check(&faulty).to_string(), format!("recording vs clean run: {FLIP_REPORT}"));
    assert!(matches!(check(&sound), Verdict::Matches { frame: 501.., .. }));
}

#[test]
fn with_default_settings_on_a_lossy_link_every_peer_s_recording_holds_the_evidence() {
    let folder = tempfile::tempdir().unwrap();
    let path = |index: usize| folder.path().join(index.to_string());
    for seed in 0..10 {
        let mut machines = puck_match(&[SOUND, SOUND, FLIP, SOUND], link(200, 30, 0.2), SessionSettings::new(), seed);
        for (index, machine) in machines.iter_mut().enumerate() {
            machine.record(Recorder::create(Header::of(machine.sim()).unwrap(), path(index)).unwrap());
        }
        run_scripted(&mut machines);
        let faulty = Replay::open(path(2)).unwrap();
        assert_eq!((faulty.first_frame(), faulty.ending()), (0, Ending::Complete));
        assert!(check(&faulty).to_string().ends_with(FLIP_REPORT));
        for sound in [0, 1, 3] {
            let told = explain::<Pucks>(&Replay::open(path(sound)).unwrap(), SOUND).unwrap().unwrap().to_string();
            assert!(told.ends_with("frame 501: game.pucks[1].charge: 0.5 vs 0.5000000002"), "seed {seed}: {told}");
            assert!(matches!(machines[sound].status(), Status::Desynced { peer: PeerId(2), .. }), "seed {seed}");
            assert_eq!(compare(&faulty, &Replay::open(path(sound)).unwrap()), FLIP_REPORT, "seed {seed}");
        }
    }
}

#[test]
fn fault_in_the_physics_names_the_body() {
    let nudge = Faults { nudge_on: Some(77), ..SOUND };
    let mut machines = puck_match(&[SOUND, nudge], link(100, 20, 0.05), SessionSettings::new(), 0);
    run_scripted(&mut machines);
    let [a, b] = [0, 1].map(|index| evidence(&mut machines[index]));
    let Ok(Comparison::States(found)) = diff::<Pucks>(&a, &b, SOUND) else { panic!() };
    let path = found.fields[0].path();
    assert!(found.frame == 78 && path.starts_with("world.bodies") && path.ends_with("velocity.x"), "{found}");
}

#[test]
fn difference_that_lasts_one_frame_is_caught_though_its_datagram_may_be_lost() {
    for seed in 0..5 {
        let blip = Faults { heal_on: Some(501), ..FLIP };
        let settings = SessionSettings::new().check_interval(1).end_at(700);
        let mut machines = puck_match(&[blip, SOUND], link(100, 20, 0.3), settings, seed);
        run_scripted(&mut machines);
        let [faulty, sound] = [0, 1].map(|index| evidence(&mut machines[index]));
        assert!(machines.iter().all(|machine| matches!(machine.status(), Status::Desynced { .. })));
        assert_eq!(compare(&faulty, &sound), FLIP_REPORT);
    }
}

#[test]
fn fault_on_the_very_last_tick_is_not_called_finished() {
    let mut machines = puck_match(&[FLIP, SOUND], link(100, 20, 0.2), SessionSettings::new().end_at(501), 0);
    run_scripted(&mut machines);
    assert!(machines.iter().all(|machine| matches!(machine.status(), Status::Desynced { frame: 501, .. })));
}
