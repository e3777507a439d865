//! Real processes on loopback, in real time. Each is this test program, started again to run [`player_process`].

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;

use tickback_net::*;

use crate::table::MS;
use crate::tally::{press, tally};

const SEAT: &str = "TICKBACK_TEST_SEAT";

#[test]
#[ignore = "run by the test that kills a process"]
fn player_process() {
    let Ok(Ok(me)) = std::env::var(SEAT).map(|seat| seat.parse::<usize>()) else { return };
    let mut udp = UdpTransport::bind("127.0.0.1:0").unwrap();
    println!("\naddress {}", udp.local_addr().unwrap());
    let addresses = std::io::stdin().lines().take(3).map(|line| line.unwrap().parse().unwrap()).enumerate();
    let players: Vec<_> =
        addresses.map(|(seat, at)| if seat == me { Player::Local } else { Player::Remote(udp.add_peer(at)) }).collect();
    let settings = SessionSettings::new().key(Key::from_phrase("three processes")).end_at(240);
    let mut session = Session::new(tally(3), &players, udp, settings).unwrap();
    let (mut clock, mut announced) = (Instant::now(), false);
    while !session.status().is_over() {
        std::thread::sleep(2 * MS);
        let elapsed = std::mem::replace(&mut clock, Instant::now()).elapsed();
        session.update_with(elapsed, |seat, sim| press(seat, sim.frame())).unwrap();
        if session.confirmed() >= 60 && !std::mem::replace(&mut announced, true) {
            println!("playing ");
        }
    }
    let notices: Vec<_> = std::iter::from_fn(|| session.poll_notice()).collect();
    println!("result {:?} {} {notices:?} {:x}", session.status(), session.confirmed(), session.checksum());
}

/// Killed when dropped, so that a failed test leaves nothing running.
struct Process(Child, BufReader<ChildStdout>);

impl Process {
    fn start(seat: usize) -> Self {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["--exact", "processes::player_process", "--ignored", "--nocapture"]).env(SEAT, seat.to_string());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        Self(child, output)
    }

    fn line_after(&mut self, word: &str) -> String {
        (&mut self.1).lines().find_map(|line| Some(line.unwrap().strip_prefix(word)?.into())).expect(word)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn two_processes_finish_in_agreement_when_the_third_is_killed() {
    let mut processes = [0, 1, 2].map(Process::start);
    let addresses = processes.each_mut().map(|process| process.line_after("address ")).join("\n");
    processes.iter().for_each(|process| writeln!(process.0.stdin.as_ref().unwrap(), "{addresses}").unwrap());
    let [mut victim, first, second] = processes;
    victim.line_after("playing ");
    drop(victim);
    let results = [first, second].map(|mut process| process.line_after("result "));
    assert!(results[0].starts_with("Finished 240 [SeatEmptied { seat: 0, frame: "), "{results:?}");
    assert_eq!(results[0], results[1]);
}
