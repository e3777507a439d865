//! Matches over a room.

use std::net::UdpSocket;

use tickback::Simulation;
use tickback_net::{Client, ClientSettings, HostTransport, Player, Server, ServerSettings, SessionSettings, Status};
use tickback_online::{OnlineSettings, Path, Room};

use crate::rig::*;

#[test]
fn a_direct_match_outlasts_the_service() {
    let (service, settings) = serve(config());
    let mut game = Match::start(gather(3, &[settings.clone(), settings.clone(), settings]).0);
    game.until_paths_are(Path::Direct);
    drop(service);
    game.until(|session| session.transport().service_error().is_some());
    game.play(150);
    let frames = game.finish();
    assert_eq!(frames, [game.session(0).confirmed(); 3], "no seat was ever empty");
}

#[test]
fn one_player_who_insists_on_the_relay_is_relayed() {
    let (_service, settings) = serve(config());
    let mut hidden = settings.clone();
    hidden.relay_only = true;
    let mut game = Match::start(gather(2, &[settings, hidden]).0);
    game.until_paths_are(Path::Relay);
    game.play(60);
    game.until_paths_are(Path::Relay);
    game.finish();
}

#[test]
fn a_match_on_the_websocket_is_not_in_the_clear_and_outlasts_a_cut() {
    let (mut config, deaf) = (config(), UdpSocket::bind("127.0.0.1:0").unwrap());
    config.public_port = Some(deaf.local_addr().unwrap().port());
    let (service, _) = serve(config);
    let tap = Tap::new(service.address());
    let mut settings = named(&OnlineSettings::new::<Tally>(&format!("ws://{}", tap.address)), "plain as day");
    settings.relay_only = true;
    let mut game = Match::start(gather(2, &[settings.clone(), settings]).0);
    assert_eq!(tap.cut(), 2);
    game.play(150);
    game.until_paths_are(Path::WebSocket);
    let frames = game.finish();
    assert_eq!(frames, [game.session(0).confirmed(); 2], "no seat was ever empty");
    let has_passed = |text: &[u8]| tap.to_players.lock().unwrap().windows(text.len()).any(|bytes| bytes == text);
    assert!(has_passed(b"plain as day") && !has_passed(&LAST_WORDS));
}

#[test]
fn a_latecomer_and_a_spectator_use_the_code_after_the_host_has_gone() {
    let (_service, settings) = serve(config());
    let (rooms, code) = gather(3, &[named(&settings, "host"), settings.clone()]);
    let mut game = Match::start(rooms);
    game.session(0).leave();
    game.until(|session| session.status().is_over() || session.player(0) == Player::Empty);
    game.0.remove(0);
    game.add(Room::join(named(&settings, "late"), &code).unwrap());
    game.add(Room::watch(settings, &code).unwrap());
    game.play(30);
    assert!(game.session(1).is_local(2));
    let frames = game.finish();
    assert!(frames[0] > 0 && frames[2] >= 30 && frames[0] + frames[2] < frames[1], "{frames:?}");
}

#[test]
fn a_restarted_host_gets_its_seat_back_and_plays_the_rematch() {
    let (_service, settings) = serve(config());
    let (rooms, code) = gather(3, &[named(&settings, "Ada"), named(&settings, "Bo")]);
    let mut game = Match::start(rooms);
    game.0.remove(0);
    game.until(|session| session.player(0) == Player::Empty);
    game.add(Room::join(named(&settings, "Ada"), &code).unwrap());
    game.play(30);
    assert!(game.session(1).is_local(0));
    game.finish();

    game.rematch();
    game.play(10);
    assert_eq!(game.session(0).sim().seed(), 8);
    game.finish();
}

#[test]
fn a_key_of_the_players_own_is_needed_beside_the_rooms() {
    let (_service, settings) = serve(config());
    let (mut rooms, _) = gather(2, &[settings.clone(), settings]);
    rooms[0].start().unwrap();
    update_until(&mut rooms, Room::has_started);
    let open = |(key, room): (u8, Room)| {
        let settings = SessionSettings::new().key(tickback_net::Key::new([key; 16])).connect_attempts(10);
        let sim = Simulation::new((), 2, 7).unwrap();
        Machine::Session(room.into_lobby(settings).unwrap().start(sim).unwrap().into())
    };
    Match((1..).zip(rooms).map(open).collect()).until(|session| matches!(session.status(), Status::TimedOut { .. }));
}

#[test]
fn a_listen_server_takes_a_latecomer() {
    let (_service, settings) = serve(config());
    let (mut rooms, code) = gather(2, std::slice::from_ref(&settings));
    rooms[0].start().unwrap();
    update_until(&mut rooms, Room::has_started);
    let sim = || Simulation::<Tally>::new((), 2, 7).unwrap();
    let (transport, local, server_id) = HostTransport::new(rooms.remove(0));
    let mut server = Server::new(sim(), transport, ServerSettings::new().wait_for(1)).unwrap();
    let mut own = Client::new(sim(), local, server_id, ClientSettings::new()).unwrap();
    let mut step = |elapsed| {
        server.update(elapsed).unwrap();
        own.update(elapsed).unwrap();
        (server.status(), server.frame(), server.checksum())
    };
    until(|elapsed| step(elapsed).1 > 30);

    let mut room = Room::join(settings, &code).unwrap();
    until(|elapsed| {
        step(elapsed);
        room.update(elapsed).unwrap();
        room.has_started()
    });
    let host = room.host_id().unwrap();
    let mut guest = Client::new(sim(), room, host, ClientSettings::new()).unwrap();
    until(|elapsed| {
        step(elapsed);
        guest.update(elapsed).unwrap() == Status::Playing && guest.transport().path(host) == Some(Path::Direct)
    });
    guest.send_command(1, &LAST_WORDS).unwrap();
    until(|elapsed| (step(elapsed).0, guest.update(elapsed).unwrap()) == (Status::Finished, Status::Finished));
    assert_eq!(guest.checksum(), server.checksum());
}
