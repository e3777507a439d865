//! `serve`, and `match` with a server.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tickback::Simulation;
use tickback_games::bot_input;
use tickback_games::sumo::Sumo;
use tickback_net::*;

use crate::{assert_refused, demo, demo_in, games};

#[test]
fn every_game_plays_under_a_server_and_the_servers_recording_verifies() {
    for game in games() {
        let folder = tempfile::tempdir().unwrap();
        let flags = "--mode server --players 2 --frames 120 --rtt-ms 100 --jitter-ms 20 --loss 5 --record r --json";
        let runs = [format!("match --game {game} {flags}"), "replay verify r --json".into()];
        let [played, verified] = runs.map(|args| {
            let run = demo_in(folder.path(), &args);
            assert_eq!(run.status, Some(0), "{args}: {}", run.stderr);
            serde_json::from_str::<Value>(&run.stdout).unwrap()
        });
        assert_eq!(played["frames"], 120);
        assert_eq!(played["checksums"].as_array().unwrap(), &vec![verified["checksums"][0].clone(); 2]);
    }
}

#[test]
fn a_client_that_vanishes_comes_back_to_its_seat() {
    let run =
        demo("match --mode server --players 3 --frames 420 --rtt-ms 40 --key k --drop 0@30 --rejoin-after-ms 2500");
    assert_eq!(run.status, Some(0), "{}", run.stderr);
    for words in ["with a server", "a bot took player 0's seat", "player 0 rejoined", "In sync"] {
        assert!(run.stdout.contains(words), "{words} in {}", run.stdout);
    }
}

#[test]
fn a_dedicated_server_plays_a_match_with_a_client_in_another_process() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tickback-demo"));
    let command = command.args("serve sumo --bind 127.0.0.1:0 --frames 90 --matches 1 --key k".split(' '));
    let mut server = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines().map(Result::unwrap);
    let address = lines.next().unwrap().split(' ').find_map(|word| word.trim_end_matches('.').parse().ok()).unwrap();

    let mut last = Instant::now();
    let mut wait = || {
        std::thread::sleep(Duration::from_millis(2));
        std::mem::replace(&mut last, Instant::now()).elapsed()
    };
    let mut play = || {
        let mut udp = UdpTransport::bind("127.0.0.1:0").unwrap();
        let id = udp.add_peer(address);
        let mut connection = Connection::new(udp, id, ClientSettings::new().key(Key::from_phrase("k")))?;
        let (setup, seed) = loop {
            connection.update(wait())?;
            let Some(terms) = connection.terms()? else { continue };
            break terms;
        };
        let mut client = connection.start(Simulation::<Sumo>::new(Default::default(), setup, seed)?)?;
        while !client.update_with(wait(), |seat, sim| bot_input(sim, seat))?.is_over() {}
        Ok::<_, NetError>(client.checksum())
    };
    let checksum = play().inspect_err(|_| _ = server.kill());
    let log = lines.collect::<Vec<_>>().join("\n");
    assert!(server.wait().unwrap().success(), "{checksum:?}");
    assert!(
        log.contains("as player 0") && log.contains(&format!("frame 90, checksum {:016x}", checksum.unwrap())),
        "{log}"
    );
}

#[test]
fn bad_arguments_to_a_server_are_named() {
    let socket = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    let taken = socket.local_addr().unwrap();
    assert_refused(&format!("serve sumo --bind {taken}"), &format!("cannot listen on {taken}"));
    assert_refused("serve sumo --humans 5", "raise --players");
    assert_refused("serve sumo --players 9", "2 to 8");
    assert_refused("match --mode server --input-delay 17", "input delay 17");
    assert_refused("play sumo --spectate", "--join");
}
