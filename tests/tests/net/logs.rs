//! What a player's log says.

use std::fs;

use tickback_net::*;

use crate::rig::*;
use crate::table::link;

/// The lines that are logged at `INFO` and above while three machines play.
fn log_of(play: impl FnOnce(&mut Rig)) -> String {
    // While there is only one dispatcher, `tracing` turns an event off for all threads if a test without one logs it first.
    let _second = tracing::Dispatch::new(tracing::subscriber::NoSubscriber::new());
    let file = tempfile::NamedTempFile::new().unwrap();
    let subscriber = tracing_subscriber::fmt().with_writer(file.reopen().unwrap()).without_time().finish();
    tracing::subscriber::with_default(subscriber, || {
        play(&mut Rig::new(3, link(60, 0, 0.0), SessionSettings::new().connect_timeout(3 * SECOND), 0));
    });
    fs::read_to_string(file).unwrap()
}

#[test]
fn the_log_is_quiet_during_play_and_says_why_a_player_dropped() {
    let quiet = [60, 600].map(|frame| log_of(|rig| rig.run_to_frame(frame)));
    assert!(quiet[0] == quiet[1] && quiet[0].contains("status=Playing") && !quiet[0].contains("WARN"), "{}", quiet[1]);

    let faults: [(fn(&mut Rig), _); 4] = [
        (|rig| rig.machines[1].paused = true, r#"seats=[1] cause="it has been silent for longer than the time-out""#),
        (|rig| rig.machines[2].session.leave(), r#"seats=[2] cause="it has left""#),
        (|rig| rig.machines[0].session.remove_peer(PeerId(1)), r#"seats=[1] cause="this program has removed it""#),
        (|rig| rig.cut(&[2], &[0, 1]), r#"cause="it has gone on without this machine""#),
    ];
    for (fault, expected) in faults {
        let log = log_of(|rig| {
            rig.run_to_frame(60);
            fault(rig);
            rig.run_for(4 * SECOND);
        });
        assert!(log.lines().any(|line| line.contains("WARN") && line.contains(expected)), "{expected}\n{log}");
    }
}

#[test]
fn the_log_names_a_wrong_key() {
    let log = log_of(|rig| {
        rig.machines[0].session.set_peer_key(PeerId(1), Key::new([1; 16]));
        rig.run_out();
    });
    assert!(log.contains(r#"peer=1 cause="it has another key""#), "{log}");
}
