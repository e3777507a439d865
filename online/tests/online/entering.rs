//! Getting into a room, and being turned away.

use std::net::TcpListener;

use tickback_net::{Player, SessionSettings, Transport};
use tickback_online::{OnlineError, OnlineSettings, Room};

use crate::rig::*;

fn failure(room: Result<Room, OnlineError>) -> String {
    let (mut room, mut error) = match room {
        Ok(room) => (room, None),
        Err(error) => return error.to_string(),
    };
    until(|elapsed| {
        error = room.update(elapsed).err();
        error.is_some()
    });
    error.unwrap().to_string()
}

#[test]
fn members_are_listed_and_the_room_starts_when_all_are_ready() {
    let (_service, settings) = serve(config());
    let mut host = named(&settings, " Ada\u{1b}\n");
    host.description = "best of three".into();
    let (mut rooms, code) = gather(2, &[host]);
    let typed = format!(" {} {}\n", &code[..3], &code[3..]).to_lowercase();
    rooms.push(Room::join(named(&settings, "Bo"), &typed).unwrap());
    rooms[1].set_ready(true);
    update_until(&mut rooms, |room| room.members().any(|member| member.is_ready));
    let seen: Vec<_> = rooms[1].members().map(|it| (it.name, it.seat, it.is_ready, it.is_local)).collect();
    assert_eq!(seen, [("Ada".into(), Some(0), false, false), ("Bo".into(), Some(1), true, true)]);
    assert_eq!((rooms[1].description(), rooms[1].has_started()), (Some("best of three"), false));
    assert!(matches!(rooms[1].start(), Err(OnlineError::NotHost)));
    rooms[0].set_ready(true);
    update_until(&mut rooms, Room::has_started);
    assert_eq!(rooms[1].players(), [Player::Remote(rooms[0].host_id().unwrap()), Player::Local]);
}

#[test]
fn the_next_player_is_host_when_the_first_leaves_before_the_start() {
    let (_service, settings) = serve(config());
    let (mut rooms, _) = gather(3, &[settings.clone(), settings]);
    assert!(matches!(rooms.remove(0).into_lobby(SessionSettings::new()), Err(OnlineError::NotStarted)));
    update_until(&mut rooms, |room| room.players() == [Player::Local, Player::Empty, Player::Empty]);
    assert!(rooms[0].is_host());
}

#[test]
fn each_pair_of_members_has_a_secret_of_its_own() {
    let (_service, settings) = serve(config());
    let (rooms, _) = gather(3, &[settings.clone(), settings.clone(), settings]);
    let ids: Vec<_> = rooms[0].members().map(|member| member.id).collect();
    let secret = |own: usize, other: usize| rooms[own].profile(ids[other]).secret;
    assert_eq!(secret(0, 1), secret(1, 0));
    assert!(secret(0, 1) != secret(0, 2) && secret(0, 1) != secret(2, 1) && secret(0, 1) != [0; 16]);
}

#[test]
fn quick_match_pairs_players_of_one_build() {
    let (_service, settings) = serve(config());
    let mut other = Room::quick_match(OnlineSettings::for_game(&settings.url, "tally", "2.0"), 2).unwrap();
    update_until(std::slice::from_mut(&mut other), |room| room.code().is_some());
    let mut rooms = [(); 2].map(|()| Room::quick_match(settings.clone(), 2).unwrap());
    update_until(&mut rooms, Room::has_started);
    assert!(rooms[0].code() == rooms[1].code() && rooms[0].code() != other.code());
}

#[test]
fn each_failure_has_its_own_message() {
    let (service, settings) = serve(config());
    let (_rooms, code) = gather(1, std::slice::from_ref(&settings));
    let other_code = if code == "KX74RM" { "KX74RR" } else { "KX74RM" };
    let join = |settings: &OnlineSettings, code| failure(Room::join(settings.clone(), code));
    assert!(join(&settings, other_code).starts_with(&format!("there is no room {other_code}")));
    assert_eq!(join(&settings, &code), "the room is full");
    let newer = join(&OnlineSettings::for_game(&settings.url, "tally", "2.0"), &code);
    assert!(newer.contains("another build: \"tally 1.0") && newer.contains("not \"tally 2.0"), "{newer}");
    assert!(join(&named(&settings, &"x".repeat(65)), &code).contains("name must be from 0 to 64, not 65"));
    assert!(failure(Room::host(settings.clone(), 65)).contains("seats must be from 1 to 64, not 65"));
    drop(service);
    assert!(join(&settings, &code).contains("cannot be reached"));
}

#[test]
fn a_room_that_a_restarted_service_has_forgotten_is_closed() {
    let (service, settings) = serve(config());
    let ((mut rooms, code), address) = (gather(2, &[settings]), service.address());
    drop(service);
    let _restarted = serve(tickback_rooms::Config::new(address));
    assert_eq!(failure(Ok(rooms.remove(0))), format!("room {code} has closed"));
}

#[test]
fn a_port_that_never_answers_is_unreachable() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let settings = OnlineSettings::new::<Tally>(&format!("ws://{}", silent.local_addr().unwrap()));
    assert!(failure(Room::host(settings, 2)).ends_with("cannot be reached: it did not answer"));
}

#[test]
fn wss_works_with_a_trusted_certificate_and_no_other() {
    let (folder, made) =
        (tempfile::tempdir().unwrap(), rcgen::generate_simple_self_signed(["localhost".into()]).unwrap());
    let (mut config, [cert, key]) = (config(), ["cert.pem", "key.pem"].map(|name| folder.path().join(name)));
    std::fs::write(&cert, made.cert.pem()).unwrap();
    std::fs::write(&key, made.signing_key.serialize_pem()).unwrap();
    (config.cert, config.key) = (Some(cert), Some(key));
    let (service, plain) = serve(config);
    let mut secure = OnlineSettings::new::<Tally>(&format!("wss://localhost:{}", service.address().port()));
    assert!(failure(Room::host(plain, 2)).contains("it needs wss://"));
    assert!(failure(Room::host(secure.clone(), 2)).contains("certificate is not trusted"));
    secure.root_certificate = Some(made.cert.pem());
    Match::start(gather(2, &[secure.clone(), secure]).0).finish();
}
