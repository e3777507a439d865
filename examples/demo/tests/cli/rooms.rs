//! `--rooms`, against a service on loopback.

use serde_json::Value;
use tickback_rooms::{Config, Running};

use super::{assert_refused, demo};

fn service() -> (Running, String) {
    let service = tickback_rooms::spawn(Config::new(([127, 0, 0, 1], 0).into())).unwrap();
    let url = format!("ws://{}", service.address());
    (service, url)
}

#[test]
fn bots_meet_through_the_service_and_report_their_paths() {
    let (_service, url) = service();
    for (options, paths) in [("--mode server --loss 5", "direct"), ("--relay-only --key k", "relay")] {
        let run = demo(&format!("match --rooms {url} --players 3 --frames 180 --json {options}"));
        assert_eq!(run.status, Some(0), "{}", run.stderr);
        let report: Value = serde_json::from_str(&run.stdout).unwrap();
        assert_eq!((&report["frames"], &report["paths"]), (&180.into(), &paths.into()), "{options}");
    }
}

#[test]
fn a_dropped_bot_comes_back_by_the_code() {
    let (_service, url) = service();
    let run = demo(&format!("match --rooms {url} --players 3 --frames 420 --drop 0@30 --rejoin-after-ms 700"));
    assert_eq!(run.status, Some(0), "{}", run.stderr);
    assert!(run.stdout.contains("player 0 rejoined"), "{}", run.stdout);
}

#[test]
fn a_room_that_cannot_be_entered_is_reported_before_a_window_opens() {
    let (service, url) = service();
    assert_refused(&format!("play sumo --rooms {url} --join kx74rm"), "there is no room KX74RM");
    assert_refused(&format!("play sumo --rooms {url} --join KX74R"), "6 letters and digits, not 5");
    assert_refused("play sumo --rooms 127.0.0.1:7780 --host", "must start with wss://");
    assert_refused("play sumo --relay-only", "--rooms");
    drop(service);
    assert_refused(&format!("play sumo --rooms {url} --host"), "cannot be reached");
    assert_refused(&format!("match --rooms {url}"), "cannot be reached");
}
