//! Players who come and go around the start of a match.

use std::time::Duration;

use tickback_net::Player;
use tickback_online::{OnlineSettings, Room};
use tickback_rooms::Running;

use crate::rig::*;

const NAMES: [&str; 3] = ["Ada", "Bo", "Cy"];

fn three() -> (Running, Match, impl Fn(usize) -> Room) {
    let (service, settings) = serve(config());
    let (rooms, code) = gather(3, &NAMES.map(|name| named(&settings, name)));
    (service, Match::start(rooms), move |seat| Room::join(named(&settings, NAMES[seat]), &code).unwrap())
}

fn until_connected(game: &mut Match, count: usize) {
    game.until(|session| session.transport().members().filter(|it| it.path.is_some()).count() == count - 1);
}

#[test]
fn a_program_restarts_between_matches_after_another_has_left() {
    for (quitter, restarter) in [(2, 0), (0, 1)] {
        let (_service, mut game, join) = three();
        game.session(quitter).leave();
        game.until(|session| session.status().is_over() || session.player(quitter) == Player::Empty);
        game.0.remove(quitter);
        until_connected(&mut game, 2);
        game.finish();
        game.rematch();
        game.0.remove(0);
        game.add(join(restarter));
        game.play(10);
        assert!(game.session(1).is_local(restarter) && game.session(1).sim().seed() == 7);
        assert_eq!(game.finish()[quitter], 0);
    }
}

#[test]
fn a_program_that_restarts_at_the_result_waits_for_the_rematch() {
    for (restarter, seed) in [(0, 7), (2, 8)] {
        let (_service, mut game, join) = three();
        game.finish();
        game.0.remove(restarter);
        until_connected(&mut game, 2);
        game.add(join(restarter));
        game.pass(Duration::from_secs(3));
        assert!(matches!(game.0[2], Machine::Lobby(_)));
        game.rematch();
        game.play(10);
        assert_eq!((game.session(2).is_local(restarter), game.session(0).sim().seed()), (true, seed));
        game.finish();
    }
}

#[test]
fn a_rematch_does_not_wait_for_a_host_that_closed_at_the_result() {
    let (_service, mut game, _) = three();
    game.finish();
    game.0.remove(0);
    until_connected(&mut game, 2);
    game.rematch();
    game.play(10);
    assert_eq!(game.finish()[0], 0);
}

#[test]
fn a_player_who_stalled_across_the_end_is_in_the_rematch() {
    stall_until_the_rematch(|game| drop(game.finish()));
}

/// This is too short for the service to notice.
#[test]
fn a_player_who_stalled_while_the_match_was_given_up_is_in_the_rematch() {
    stall_until_the_rematch(|game| game.play(30));
}

fn stall_until_the_rematch(meanwhile: fn(&mut Match)) {
    let (_service, mut game, _) = three();
    let mut stalled = Match(game.0.split_off(2));
    game.until(|session| session.player(2) == Player::Empty);
    meanwhile(&mut game);
    game.rematch();
    stalled.rematch();
    game.0.append(&mut stalled.0);
    game.play(10);
    assert_eq!(game.session(2).sim().seed(), 8);
    assert!(game.finish()[2] >= 10);
}

#[test]
fn a_player_who_was_thrown_out_is_not_let_back_in() {
    let (_service, mut game, join) = three();
    game.0.pop();
    for index in 0..2 {
        let Player::Remote(peer) = game.session(index).player(2) else { unreachable!() };
        game.session(index).remove_peer(peer);
    }
    until_connected(&mut game, 2);
    let mut back = [join(2)];
    update_until(&mut back, Room::has_started);
    game.play(30);
    assert!(game.session(0).transport().members().all(|member| member.is_connected));
    assert_eq!(game.session(0).peers().count(), 1);
}

#[test]
fn the_start_does_not_wait_for_a_player_who_has_just_crashed() {
    let (service, settings) = serve(config());
    let tap = Tap::new(service.address());
    let tapped = OnlineSettings::new::<Tally>(&format!("ws://{}", tap.address));
    let (mut rooms, _) = gather(3, &[settings.clone(), tapped, settings]);
    let _crashed = rooms.remove(1);
    tap.cut();
    update_until(&mut rooms, |room| room.members().any(|member| !member.is_connected));
    let mut game = Match::start(rooms);
    assert!(game.session(1).is_local(1));
    game.finish();
}
