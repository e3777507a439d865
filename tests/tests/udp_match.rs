//! A match over real UDP sockets, in real time.

use std::thread::sleep;
use std::time::{Duration, Instant};

use tickback::Simulation;
use tickback_games::bot_input;
use tickback_games::sumo::{Pad, Rules, Sumo, Tuning};
use tickback_net::{LinkConditions, Player, Session, SessionSettings, SimulatedLink, Status, UdpTransport};

const PLAYERS: usize = 4;
const FRAMES: u32 = 480;

fn new_sim() -> Simulation<'static, Sumo> {
    Simulation::new(Tuning::default(), Rules::new(PLAYERS as u8), 3).unwrap()
}

fn connect(conditions: LinkConditions) -> Vec<Session<Simulation<'static, Sumo>, SimulatedLink<UdpTransport>>> {
    let sockets = [(); PLAYERS].map(|()| UdpTransport::bind("127.0.0.1:0").unwrap());
    let addresses = sockets.each_ref().map(|socket| socket.local_addr().unwrap());
    let session = |(me, mut socket): (usize, UdpTransport)| {
        let player = |seat| if seat == me { Player::Local } else { Player::Remote(socket.add_peer(addresses[seat])) };
        let players: [_; PLAYERS] = std::array::from_fn(player);
        let link = SimulatedLink::new(socket, conditions, me as u64).unwrap();
        Session::new(new_sim(), &players, link, SessionSettings::new().end_at(FRAMES)).unwrap()
    };
    sockets.into_iter().enumerate().map(session).collect()
}

#[test]
fn a_match_on_a_bad_link_ends_on_the_checksum_of_an_offline_run() {
    let ms = Duration::from_millis;
    let mut peers = connect(LinkConditions::new().round_trip(ms(100)).jitter(ms(20)).loss(0.05));
    let mut logs: [Vec<[Option<Pad>; PLAYERS]>; PLAYERS] = Default::default();
    let mut last_update = Instant::now();
    while !peers.iter().all(|peer| peer.status().is_over()) {
        sleep(ms(1));
        let elapsed = last_update.elapsed();
        last_update += elapsed;
        for (peer, log) in peers.iter_mut().zip(&mut logs) {
            peer.update_with(elapsed, |seat, sim| bot_input(sim, seat)).unwrap();
            log.extend(peer.confirmed_inputs().map(|(_, inputs)| std::array::from_fn(|seat| inputs.get(seat))));
            while peer.poll_event().is_some() {}
        }
    }

    let mut offline = new_sim();
    logs[0].iter().for_each(|inputs| offline.tick(inputs).unwrap());
    assert_eq!(offline.frame(), FRAMES);
    for (peer, log) in peers.iter_mut().zip(&logs) {
        assert_eq!(peer.status(), Status::Finished);
        assert_eq!(*log, logs[0]);
        assert_eq!(peer.checksum(), offline.checksum());
        assert!(peer.stats().rollbacks > 10, "{:?}", peer.stats());
    }
}
