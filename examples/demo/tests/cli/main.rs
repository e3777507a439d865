//! The demo as a script sees it: exit statuses, JSON and one-line errors.

mod arena;
mod barrage;
mod brawl;
mod files;
mod ggrs;
mod level;
mod replay;
mod rooms;
mod samples;
mod server;
mod skirmish;

use std::net::UdpSocket;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

struct Run {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

fn demo(args: &str) -> Run {
    demo_in(Path::new("."), args)
}

fn demo_in(folder: &Path, args: &str) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tickback-demo"));
    let output = command.current_dir(folder).args(args.split_whitespace()).env_remove("DISPLAY").output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { status: output.status.code(), stdout, stderr }
}

/// The names that `--game` takes.
fn games() -> Vec<String> {
    let error = demo("match --game none").stderr;
    let names = error.split_once("possible values: ").and_then(|(_, rest)| rest.split_once(']')).unwrap().0;
    names.split(", ").map(Into::into).collect()
}

fn assert_refused(args: &str, cause: &str) {
    assert_refused_in(Path::new("."), args, cause);
}

fn assert_refused_in(folder: &Path, args: &str, cause: &str) {
    let Run { status, stdout, stderr } = demo_in(folder, args);
    assert_eq!((status, stdout.as_str(), stderr.lines().count()), (Some(2), "", 1), "{args}: {stderr}");
    assert!(stderr.contains(cause), "{args}: {stderr}");
}

#[test]
fn a_match_on_a_bad_link_prints_one_json_object_with_equal_checksums() {
    let run =
        demo("match --game SUMO --mode rollback --players 3 --frames 200 --rtt-ms 100 --jitter-ms 20 --loss 5% --json");
    assert_eq!(run.status, Some(0), "{}", run.stderr);
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(report["frames"], 200);
    let checksums = report["checksums"].as_array().unwrap();
    assert_eq!(checksums, &vec![checksums[0].clone(); 3]);
    u64::from_str_radix(checksums[0].as_str().unwrap(), 16).unwrap();
    for field in ["rollbacks", "fps", "up_bytes_per_s", "down_bytes_per_s", "max_datagram_bytes"] {
        assert!(report[field].as_f64().is_some_and(|figure| figure > 0.0), "{field} in {report}");
    }
}

#[test]
fn a_bot_takes_a_dropped_seat_until_its_player_rejoins() {
    let run = demo("match --players 3 --frames 420 --rtt-ms 40 --corrupt 5 --key k --drop 0@30 --rejoin-after-ms 700");
    assert_eq!(run.status, Some(0), "{}", run.stderr);
    for words in ["a bot took player 0's seat", "player 0 rejoined", "5% corrupted", "In sync"] {
        assert!(run.stdout.contains(words), "{words} in {}", run.stdout);
    }
}

#[test]
fn lockstep_never_rolls_back_and_reports_only_the_remaining_peers() {
    let run = demo("match --mode LockStep --players 3 --frames 120 --rtt-ms 60 --drop 2@60 --json");
    assert_eq!(run.status, Some(0), "{}", run.stderr);
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!((report["rollbacks"].as_u64(), report["checksums"].as_array().unwrap().len()), (Some(0), 2));
}

#[test]
fn no_command_plays_four_bots_and_says_how_to_play() {
    let run = demo("");
    assert_eq!(run.status, Some(0), "{}", run.stderr);
    for words in ["4 bots", "5% loss", "600 confirmed", "In sync", "play sumo"] {
        assert!(run.stdout.contains(words), "{words} in {}", run.stdout);
    }
}

#[test]
fn sumo_passes_the_sync_test_with_each_toggle() {
    for toggles in ["--players 8", "--players 2 --no-hazards", "--no-rounds", "--no-abilities"] {
        let run = demo(&format!("synctest --game sumo --frames 1200 {toggles}"));
        assert_eq!(run.status, Some(0), "{toggles}: {}", run.stderr);
    }
}

#[test]
fn bad_arguments_exit_with_2_and_give_the_cause_in_one_line() {
    assert_refused("matc", "similar subcommand");
    assert_refused("match --game chess", "possible values: sumo, brawl");
    assert_refused("match --players 0", "2 to 8");
    assert_refused("match --players 9", "2 to 8");
    assert_refused("match --frames 0", "--frames");
    assert_refused("match --loss 101", "0 to 100");
    assert_refused("match --loss NaN", "0 to 100");
    assert_refused("match --rtt-ms -1", "--rtt-ms");
    assert_refused("match --input-delay 200", "input delay 200");
    assert_refused("match --drop 2", "such as 2@300");
    assert_refused("match --drop 4@10", "0 to 3");
    assert_refused("match --drop 1@600", "ends at frame 600");
    assert_refused("match --players 2 --drop 0@1 --drop 1@1", "leave one player");
    assert_refused("match --rejoin-after-ms 5", "--drop");
    assert_refused("synctest --depth 0", "outside");
    assert_refused("play", "<GAME>");
    assert_refused("play sumo --players 1", "2 to 8");
    assert_refused("play sumo --host --join 127.0.0.1", "cannot be used with");
    assert_refused("play sumo --host --humans 5", "raise --players");
    assert_refused("play sumo --host --bind everywhere", "IP address");
    assert_refused("play sumo --join 127.0.0.1:99999", "cannot find the host");
    assert_refused("play sumo --join 127.0.0.1 --bind ::1", "--bind 0.0.0.0");
}

#[test]
fn hosting_on_a_port_in_use_names_it() {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let taken = socket.local_addr().unwrap();
    assert_refused(&format!("play sumo --host --bind {taken}"), &format!("cannot listen on {taken}"));
}

#[test]
#[cfg(target_os = "linux")]
fn play_without_a_display_says_so() {
    assert_refused("play sumo", "needs a display");
}
