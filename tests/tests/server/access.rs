//! Who gets in, and what others on the network can see or do.

use tickback::Simulation;
use tickback_net::*;

use crate::rig::*;
use crate::tally::*;
use crate::tap::{hello_cookie, probe, step};

fn quick() -> LinkConditions {
    link(20, 0, 0.0)
}

#[test]
fn the_wrong_password_the_wrong_server_and_a_full_house_are_each_named() {
    let (key, secret) = (Key::from_phrase("open sesame"), [7; 32]);
    let mut rig = Rig::new(tally(1), press, quick(), ServerSettings::new().key(key).secret(secret).spectators(1), 1);
    let public = rig.server.public_key();
    assert_eq!(
        Server::new(tally(1), rig.new_socket(), ServerSettings::new().secret(secret)).unwrap().public_key(),
        public
    );
    let good = ClientSettings::new().key(key).server_key(public);
    let cases = [
        (ClientSettings::new(), Some(Dismissal::WrongKey)),
        (good.server_key([9; 32]), Some(Dismissal::OtherServer)),
        (good.seat(1), Some(Dismissal::Full)),
        (good, None),
        (good, Some(Dismissal::Full)),
        (good.role(Role::Spectator), None),
        (good.role(Role::Spectator), Some(Dismissal::Full)),
    ];
    for (settings, reason) in cases {
        let index = rig.join(tally(1), settings);
        rig.run_for(SECOND);
        assert_eq!(rig.client(index).status(), reason.map_or(Status::Playing, |reason| Status::Dismissed { reason }));
    }
}

#[test]
fn an_address_that_is_not_proved_gets_less_than_it_sent() {
    let mut rig = Rig::tally(2, 1, quick(), ServerSettings::new(), 1);
    rig.machines[0].socket.is_logged.set(true);
    rig.run_to_frame(30);
    // All that a real client sent, and a probe from a later release, under a forged address.
    let mut forged: Vec<_> = rig.machines[0].socket.log.take().into_iter().map(|(_, datagram)| datagram).collect();
    assert!(forged.iter().any(|datagram| hello_cookie(datagram).is_some()));
    forged.push(probe(99, [1; 8]));
    let mut answers = 0;
    for datagram in forged {
        rig.socket.forged.borrow_mut().push_back((PeerId(STRANGERS), datagram.clone()));
        rig.run_for(120 * MS);
        let sent = rig.socket.log.take();
        assert!(sent.iter().map(|(_, answer)| answer.len()).sum::<usize>() < datagram.len());
        assert!(sent.is_empty() || hello_cookie(&datagram).is_none());
        answers += sent.len();
    }
    assert_eq!((answers, rig.server.clients().count()), (2, 1));
}

#[test]
fn a_recorded_hello_with_a_fresh_cookie_does_not_displace_a_silent_player() {
    let mut rig = Rig::tally(1, 1, quick(), ServerSettings::new().end_at(300), 1);
    let socket = rig.machines[0].socket.clone();
    [&socket, &rig.socket].into_iter().for_each(|socket| socket.is_logged.set(true));
    rig.run_to_frame(30);
    let (_, hello) = socket.log.take().into_iter().find(|(_, sent)| hello_cookie(sent).is_some()).unwrap();
    rig.machines[0].is_stalled = true;
    rig.run_for(SECOND);
    let mut answer = |datagram| {
        rig.socket.log.take();
        rig.socket.forged.borrow_mut().push_back((socket.id(), datagram));
        rig.step();
        rig.socket.log.take().remove(0).1
    };
    let nonce_and_cookie = answer(probe(2, [1; 8]))[2..18].to_vec();
    let denial = answer(step(&[&[3][..], &nonce_and_cookie, &hello[18..hello.len() - 4]].concat()));
    assert_eq!(denial[..2], [0, 1]);
    rig.machines[0].is_stalled = false;
    rig.finish_in_agreement();
}

#[test]
fn neither_state_nor_inputs_nor_tickets_cross_in_the_clear() {
    let sim = || TallySim::<32>::new(Quirks::default(), Stage { ballast: 4000, ..Stage::of(1) }, 1).unwrap();
    let mut rig =
        Rig::new(sim(), |_, frame| [0xA0 + frame as u8 % 2; 32], quick(), ServerSettings::new().wait_for(0), 1);
    rig.join(sim(), ClientSettings::new());
    let sockets = [rig.socket.clone(), rig.machines[0].socket.clone()];
    sockets.iter().for_each(|socket| socket.is_logged.set(true));
    rig.run_to_frame(120);
    assert!(rig.stats(0).unwrap().playing);
    let traffic: Vec<u8> = sockets.iter().flat_map(|socket| socket.log.take()).flat_map(|(_, bytes)| bytes).collect();
    let state = rig.server.sim().to_bytes().unwrap();
    for secret in [&state[2000..2008], &[0xA0; 4], &rig.client(0).ticket().unwrap().to_bytes()] {
        assert!(traffic.len() > 20_000 && !traffic.windows(secret.len()).any(|window| window == secret));
    }
}

#[test]
fn one_clients_datagrams_are_no_good_from_anothers_address_or_a_second_time() {
    let mut rig = Rig::tally(2, 2, quick(), ServerSettings::new().end_at(400), 1);
    rig.machines[0].socket.is_logged.set(true);
    rig.run_to_frame(100);
    let recorded = rig.machines[0].socket.log.take();
    let data: Vec<_> = recorded.into_iter().filter(|(_, datagram)| datagram[0] != 0).collect();
    rig.run_for(100 * MS);
    for victim in 0..2 {
        let (id, before) = (rig.machines[victim].socket.id(), rig.stats(victim).unwrap().rejected);
        rig.socket.forged.borrow_mut().extend(data.iter().map(|(_, datagram)| (id, datagram.clone())));
        rig.step();
        assert_eq!(rig.stats(victim).unwrap().rejected - before, data.len() as u64);
    }
    rig.finish_in_agreement();
    assert!(rig.server.clients().all(|client| client.late_inputs == 0));
}

#[test]
fn settings_out_of_range_are_refused_by_name() {
    let socket = || MemoryNetwork::new().join();
    let server = |settings| Server::new(tally(2), socket(), settings).err().unwrap().to_string();
    assert_eq!(server(ServerSettings::new().send_rate(0)), "send rate 0 is outside 5..=240");
    assert_eq!(server(ServerSettings::new().check_interval(0)), "check interval 0 is outside 1..=3600");
    let client = |settings| Client::new(tally(2), socket(), SERVER, settings).err().unwrap().to_string();
    assert_eq!(client(ClientSettings::new().seat(64)), "seat 64 is outside 0..=63");
    assert_eq!(client(ClientSettings::new().window(1000)), "prediction window 1000 is outside 2..=256");

    let mut rig = Rig::tally(2, 2, quick(), ServerSettings::new().end_at(100), 1);
    let mut past_the_end: TallySim = Simulation::new(Quirks::default(), Stage::of(2), 1).unwrap();
    (0..101).for_each(|_| past_the_end.tick(&[]).unwrap());
    rig.run_to_frame(50);
    assert!(rig.server.rematch(past_the_end).is_err());
    rig.finish_in_agreement();
}
