use std::time::{Duration, Instant};

use tickback::{EventSink, InputLayout, Inputs, Memory, SimError, Simulate};
use tickback_net::*;

/// A simulation that is no `Game`, like one written in another language: a hash of all its inputs.
#[derive(Clone, Default)]
struct Digest {
    frame: u32,
    value: u64,
}

impl Simulate<'_> for Digest {
    type Input = [u8; 1];
    type Event = ();
    type Saved = Self;

    fn layout(&self) -> InputLayout {
        InputLayout::new(2, 1).unwrap()
    }

    fn tick_rate(&self) -> u32 {
        240
    }

    fn frame(&self) -> u32 {
        self.frame
    }

    fn finished(&self) -> bool {
        false
    }

    fn new_saved(&self, _: &mut Memory) -> Result<Self, SimError> {
        Ok(Self::default())
    }

    fn save(&self, slot: &mut Self) -> Result<(), SimError> {
        slot.clone_from(self);
        Ok(())
    }

    fn restore(&mut self, slot: &Self) -> Result<(), SimError> {
        slot.save(self)
    }

    fn advance(&mut self, inputs: Inputs, _: &mut dyn EventSink<()>) -> Result<(), SimError> {
        self.value = inputs.as_bytes().iter().fold(self.value, |value, &byte| value.wrapping_mul(31) ^ u64::from(byte));
        self.frame += 1;
        Ok(())
    }

    fn saved_checksum(slot: &mut Self) -> u64 {
        slot.value
    }

    fn write_saved(slot: &Self, out: &mut [u8]) -> Result<usize, SimError> {
        if let Some(out) = out.first_chunk_mut() {
            *out = slot.value.to_le_bytes();
        }
        Ok(8)
    }
}

#[test]
fn simulation_without_a_game_plays_and_records_over_real_udp_from_a_late_frame() {
    let [mut a, mut b] = [(); 2].map(|()| UdpTransport::bind("127.0.0.1:0").unwrap());
    let (to_b, to_a) = (a.add_peer(b.local_addr().unwrap()), b.add_peer(a.local_addr().unwrap()));
    let link = LinkConditions::new().round_trip(Duration::from_millis(30)).loss(0.05);
    let start = Digest { frame: 1000, value: 1 };
    let settings = SessionSettings::new().end_at(1123).timeout(Duration::from_secs(30));
    let mut sessions = [(a, [Player::Local, Player::Remote(to_b)], 1), (b, [Player::Remote(to_a), Player::Local], 2)]
        .map(|(udp, players, seed)| {
            Session::new(start.clone(), &players, SimulatedLink::new(udp, link, seed).unwrap(), settings).unwrap()
        });
    let file = tempfile::NamedTempFile::new().unwrap();
    sessions[0].record(replay::Recorder::create(replay::Header::new(&start).unwrap(), file.path()).unwrap());

    let mut clock = Instant::now();
    while !sessions.iter().all(|session| session.status().is_over()) {
        std::thread::sleep(Duration::from_millis(1));
        let elapsed = std::mem::replace(&mut clock, Instant::now()).elapsed();
        for session in &mut sessions {
            session.update_with(elapsed, |seat, sim| [sim.frame as u8 / 5 + seat as u8]).unwrap();
        }
    }

    let (replay, mut offline) = (replay::Replay::open(file.path()).unwrap(), start);
    while let Some(inputs) = replay.inputs(offline.frame) {
        offline.advance(inputs, &mut |_, ()| ()).unwrap();
    }
    for session in &mut sessions {
        assert_eq!((session.status(), session.frame(), session.checksum()), (Status::Finished, 1123, offline.value));
    }
    assert!(sessions.iter().any(|session| session.stats().rollbacks > 0));
}

#[test]
fn session_names_what_is_wrong_with_its_arguments() {
    let build =
        |players: &[Player], settings| Session::new(Digest::default(), players, MemoryNetwork::new().join(), settings);
    let refusal = |players: &[Player], settings| build(players, settings).err().unwrap().to_string();
    let (both, settings) = ([Player::Local; 2], SessionSettings::new());
    assert!(refusal(&[Player::Local], settings).starts_with("1 players were listed for 2 seats"));
    assert!(refusal(&[Player::Empty, Player::Remote(PeerId(1))], settings).starts_with("no seat is Player::Local"));
    assert_eq!(refusal(&both, settings.input_delay(130)), "input delay 130 is outside 0..=16");
    assert_eq!(refusal(&both, settings.window(u32::MAX)), "prediction window 4294967295 is outside 2..=120");
    assert_eq!(refusal(&both, settings.check_interval(0)), "check interval 0 is outside 1..=3600");

    assert_eq!(refusal(&both, settings.send_rate(0)), "send rate 0 is outside 5..=1000");
    assert_eq!(refusal(&both, settings.queue_bytes(9)), "queue bytes 9 is outside 4096..=1073741824");
    assert_eq!(refusal(&both, settings.timeout(Duration::ZERO)), "time-out in ms 0 is outside 500..=3600000");
    assert!(refusal(&both, settings.connect_timeout(Duration::MAX)).starts_with("connect time-out in ms"));
    assert!(refusal(&both, settings.connect_attempts(0)).starts_with("connect attempts 0"));

    let mut session = build(&[Player::Local, Player::Empty], settings).unwrap();
    assert_eq!(session.set_input(1, [0]).unwrap_err().to_string(), "seat 1 is not played on this machine");
    (0..3).for_each(|_| assert_eq!(session.update(Duration::MAX).unwrap(), Status::Playing));
}
