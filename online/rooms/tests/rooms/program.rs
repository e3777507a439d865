//! The command line.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use tickback_rooms_protocol::Relay;

use crate::harness::{hello, host};
use crate::sockets::{greet, tcp};

struct Program(Child);

impl Program {
    fn start(folder: &Path, arguments: &str) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tickback-rooms"));
        command.current_dir(folder).args(["--bind", "127.0.0.1:0"]).args(arguments.split(' '));
        Self(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
    }

    /// Empty if it ends without one.
    fn first_line(&mut self) -> String {
        let mut line = String::new();
        BufReader::new(self.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        line
    }

    fn relay_for(&mut self, name: &str) -> Relay {
        let address = self.first_line().trim().strip_prefix("listening on ws://").unwrap().parse().unwrap();
        greet(tcp(address), "", hello(name, 1, host(2))).unwrap().1.relay
    }

    fn log(&mut self) -> String {
        let mut log = String::new();
        self.0.stderr.as_mut().unwrap().read_to_string(&mut log).unwrap();
        log
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn the_flags_choose_where_players_are_sent_for_the_relay() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("secret"), "sesame\r\n").unwrap();
    for (arguments, host, port) in [
        ("--public-host relay.invalid --public-port 443", "relay.invalid", 443),
        ("--turn [::1]:3478 --turn-secret-file secret", "::1", 3478),
    ] {
        let relay = Program::start(folder.path(), arguments).relay_for("");
        assert_eq!((relay.host.as_deref(), relay.port), (Some(host), port));
    }
}

#[test]
fn a_name_cannot_forge_a_line_of_the_log() {
    let mut program = Program::start(Path::new("."), "--verbose");
    program.relay_for("Ann\nWARN \x1b[2J");
    program.0.kill().unwrap();
    let log = program.log();
    assert!(log.contains(r#"name="Ann\nWARN \u{1b}[2J""#), "{log}");
}

#[test]
fn a_mistake_in_the_flags_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let [one, other] = [(); 2].map(|()| rcgen::generate_simple_self_signed(["localhost".into()]).unwrap());
    for (name, text) in [("empty", "\n".into()), ("cert", one.cert.pem()), ("key", other.signing_key.serialize_pem())] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    for (arguments, expected) in [
        ("--cert cert", "--key <FILE>"),
        ("--cert absent --key key", "cannot read the certificate absent"),
        ("--cert key --key cert", "key has no certificate in PEM form"),
        ("--cert cert --key cert", "cert has no private key in PEM form"),
        ("--cert cert --key key", "cannot use cert with key"),
        ("--turn localhost:3478", "--turn-secret-file <FILE>"),
        ("--turn localhost --turn-secret-file empty", "expected a host and a port"),
        ("--turn localhost:3478 --turn-secret-file absent", "cannot read the TURN secret absent"),
        ("--turn localhost:3478 --turn-secret-file empty", "the TURN secret empty is empty"),
        ("--public-host localhost:7780", "with no scheme or port"),
    ] {
        let mut program = Program::start(folder.path(), arguments);
        assert_eq!(program.first_line(), "", "{arguments}");
        let log = program.log();
        assert!(log.contains(expected) && !program.0.wait().unwrap().success(), "{arguments}: {log}");
    }
}
