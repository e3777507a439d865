//! A match from its setup to its rematch, and clients that come and go meanwhile.

use std::time::Duration;

use tickback::Simulation;
use tickback_net::replay::{self, Ending, Header, Recorder, Replay, Verdict};
use tickback_net::*;

use crate::rig::*;
use crate::tally::*;

fn poor() -> LinkConditions {
    link(100, 20, 0.05)
}

/// Steps the rig until the connection has terms, and builds the match from them.
fn enter(rig: &mut Rig, mut connection: Connection<Box<dyn Transport>>, socket: Socket) -> usize {
    let deadline = rig.now + 10 * SECOND;
    loop {
        rig.step();
        connection.update(STEP).unwrap();
        if let Some((stage, seed)) = connection.terms::<Stage>().unwrap() {
            return rig
                .add(connection.start(Simulation::new(Quirks::default(), stage, seed).unwrap()).unwrap(), socket);
        }
        assert!(rig.now < deadline, "no terms came");
    }
}

fn connect(rig: &mut Rig, settings: ClientSettings) -> usize {
    let socket = rig.new_socket();
    enter(rig, Connection::new(Box::new(socket.clone()) as _, SERVER, settings).unwrap(), socket)
}

/// Those who were there all along never waited, and were never moved.
#[track_caller]
fn assert_undisturbed(rig: &Rig, machines: std::ops::Range<usize>) {
    assert!(rig.server.stats().fps() > 59.9);
    for machine in &rig.machines[machines] {
        let stats = machine.client.stats();
        assert!(stats.stalls == 0 && stats.fps() > 59.5 && machine.client.late_inputs() < 10, "{stats:?}");
        assert!(!machine.notices.iter().any(is_replacement));
    }
}

#[test]
fn clients_get_the_setup_pick_play_to_the_finish_and_have_a_rematch_on_another_stage() {
    let sim = |seats, rounds, seed| {
        Simulation::new(Quirks::default(), Stage { rounds: Some(rounds), ballast: 9, ..Stage::of(seats) }, seed)
            .unwrap()
    };
    let mut rig = Rig::new(sim(3, 100, 7), press, poor(), ServerSettings::new().wait_for(3), 1);
    (0..2).for_each(|_| _ = connect(&mut rig, ClientSettings::new()));
    rig.run_for(8 * SECOND);
    assert_eq!((rig.server.status(), rig.client(0).status()), (Status::Connecting, Status::Connecting));
    connect(&mut rig, ClientSettings::new());
    (0..3).for_each(|seat| rig.client(seat).send_command(seat, &(seat as u16)).unwrap());
    rig.finish_in_agreement();
    assert_eq!(rig.seat_changes(), [(0, true, 0), (1, true, 0), (2, true, 0)]);
    assert_eq!(rig.server.frame(), rig.server.sim().game().picks[2].0 + 100);

    // The players look at the result for longer than any time-out. Then the first leaves, and the next match is for two.
    rig.run_for(40 * SECOND);
    rig.client(0).leave();
    assert_eq!(rig.result(0), Status::Left);
    rig.server.rematch(sim(2, 50, 8)).unwrap();
    rig.rows.clear();
    for machine in std::mem::take(&mut rig.machines).into_iter().skip(1) {
        enter(&mut rig, machine.client.into_connection(), machine.socket);
    }
    assert_eq!([0, 1].map(|index| rig.client(index).seat()), [Some(1), Some(0)]);
    (0..2).for_each(|index| rig.client(index).send_command(1 - index, &9).unwrap());
    rig.finish_in_agreement();
    assert_eq!((rig.client(0).sim().seed(), rig.client(0).sim().game().picks.len()), (8, 2));
}

#[test]
fn a_rematch_in_the_middle_of_play_takes_the_clients_along() {
    let mut rig = Rig::tally(2, 2, poor(), ServerSettings::new().end_at(300), 1);
    rig.run_to_frame(200);
    rig.server.rematch(tally(2)).unwrap();
    assert_eq!([0, 1].map(|index| rig.result(index)), [Status::Dismissed { reason: Dismissal::Rematch }; 2]);
    for machine in std::mem::take(&mut rig.machines) {
        enter(&mut rig, machine.client.into_connection(), machine.socket);
    }
    rig.finish_in_agreement();
}

#[test]
fn commands_take_effect_once_and_in_order_through_loss_and_an_outage() {
    for seed in 0..effort(3, 100) {
        let mut rig = Rig::tally(3, 3, link(150, 40, 0.2).duplication(0.1), ServerSettings::new().end_at(1500), seed);
        rig.run_to_frame(60);
        for pick in 0..256 {
            (0..3).for_each(|seat| rig.client(seat).send_command(seat, &pick).unwrap());
        }
        assert!(matches!(rig.client(0).send_command(0, &0), Err(NetError::TooManyCommands { .. })));
        rig.run_for(SECOND);
        rig.machines[1].socket.is_mute.set(true);
        rig.run_for(4 * SECOND);
        rig.machines[1].socket.is_mute.set(false);
        rig.finish_in_agreement();
        for seat in 0..3 {
            let picks = rig.server.sim().game().picks.iter().filter(|(_, by, _)| *by == seat).map(|(_, _, pick)| *pick);
            assert!(picks.eq(0..256), "seat {seat}, {}", rig.describe());
        }
    }
}

#[test]
fn a_player_and_a_spectator_join_a_large_match_and_nobody_pauses() {
    let sim = || Simulation::new(Quirks::default(), Stage { ballast: 300_000, ..Stage::of(3) }, 1).unwrap();
    let mut rig = Rig::new(sim(), press, poor(), ServerSettings::new().wait_for(2).end_at(700).check_interval(60), 1);
    (0..2).for_each(|_| _ = rig.join(sim(), ClientSettings::new()));
    rig.run_to_frame(100);
    let (player, spectator) =
        (rig.join(sim(), ClientSettings::new()), rig.join(sim(), ClientSettings::new().role(Role::Spectator)));
    rig.run_until(|rig| rig.machines[player].client.status() == Status::Joining);
    rig.run_to_frame(500);
    for _ in 0..200 {
        rig.step();
        let watcher = &rig.machines[spectator].client;
        assert!(watcher.frame() == watcher.confirmed() && (3..30).contains(&(rig.server.frame() - watcher.frame())));
    }
    rig.finish_in_agreement();
    assert_undisturbed(&rig, 0..2);
    assert!(matches!(rig.seat_changes()[2..], [(2, true, 130..400)]), "{:?}", rig.seat_changes());
    assert_eq!((rig.client(spectator).seat(), rig.client(spectator).stats().rollbacks), (None, 0));
    assert_eq!(rig.client(spectator).player(2), Player::Remote(SERVER));
}

#[test]
fn a_spectator_plays_at_an_even_pace() {
    let mut rig = Rig::tally(2, 2, poor(), ServerSettings::new(), 1);
    let spectator = rig.join(tally(2), ClientSettings::new().role(Role::Spectator));
    rig.run_to_frame(300);
    let mut uneven = 0;
    for _ in 0..300 {
        let before = rig.client(spectator).frame();
        rig.run_for(100 * MS);
        uneven += u32::from(!(5..=7).contains(&(rig.client(spectator).frame() - before)));
    }
    assert!(uneven <= 6, "{uneven} tenths of a second in 300 were uneven");
}

#[test]
fn a_stalled_client_holds_up_nobody_loses_its_seat_and_gets_it_back() {
    for stall in [300 * MS, 5 * SECOND, 45 * SECOND] {
        let end = 600 + 60 * stall.as_secs() as u32;
        let mut rig = Rig::tally(3, 3, poor(), ServerSettings::new().hold(60 * SECOND).end_at(end), 1);
        rig.run_to_frame(100);
        rig.machines[2].is_stalled = true;
        rig.run_for(stall);
        rig.machines[2].is_stalled = false;
        let back = rig.server.frame();
        rig.finish_in_agreement();
        assert_undisturbed(&rig, 0..2);
        match rig.seat_changes()[3..] {
            [] => assert!(stall < SECOND),
            [(2, false, 220..240), (2, true, frame)] => {
                assert!(stall > SECOND && frame < back + 60, "{frame} after {back}")
            }
            ref changes => panic!("{changes:?}"),
        }
        // The server keeps 30 s of inputs.
        assert_eq!(rig.machines[2].notices.iter().any(is_replacement), stall > 30 * SECOND);
    }
}

#[test]
fn a_seat_is_held_for_its_ticket_and_for_its_address_and_then_given_up() {
    let mut rig = Rig::tally(2, 2, poor(), ServerSettings::new().hold(10 * SECOND).end_at(2400), 1);
    rig.run_to_frame(100);
    let ticket = Ticket::from_bytes(rig.client(1).ticket().unwrap().to_bytes());
    rig.machines[1].is_stalled = true;
    rig.run_for(3 * SECOND);
    let stranger = rig.join(tally(2), ClientSettings::new().ticket(Ticket::from_bytes([0; 16])));
    assert_eq!(rig.result(stranger), Status::Dismissed { reason: Dismissal::Full });
    rig.machines.pop();

    let moved = connect(&mut rig, ClientSettings::new().ticket(ticket));
    rig.run_until(|rig| rig.stats(moved).is_some_and(|stats| stats.playing));
    let twin = connect(&mut rig, ClientSettings::new().ticket(ticket));
    assert_eq!(rig.result(moved), Status::Dismissed { reason: Dismissal::Superseded });
    rig.run_until(|rig| rig.stats(twin).is_some_and(|stats| stats.playing && stats.seat == Some(1)));

    let socket = rig.machines.pop().unwrap().socket;
    let restarted = rig.join_through(Box::new(socket.clone()), socket, tally(2), ClientSettings::new());
    rig.run_for(3 * SECOND);
    assert_eq!((rig.client(restarted).status(), rig.client(0).player(1)), (Status::Playing, Player::Remote(SERVER)));

    rig.machines.truncate(1);
    rig.run_for(11 * SECOND);
    let newcomer = connect(&mut rig, ClientSettings::new());
    rig.finish_in_agreement();
    assert_eq!(rig.client(newcomer).player(1), Player::Local);
    assert_undisturbed(&rig, 0..1);
}

#[test]
fn leaving_removal_and_closing_are_heard_at_once() {
    let mut rig = Rig::tally(3, 3, poor(), ServerSettings::new(), 1);
    rig.run_to_frame(100);
    rig.client(0).leave();
    rig.server.remove_peer(rig.machines[1].socket.id());
    assert_eq!([0, 1].map(|index| rig.result(index)), [Status::Left, Status::Dismissed { reason: Dismissal::Removed }]);
    assert!(matches!(rig.seat_changes()[3..], [(1, false, 100), (0, false, ..115)]), "{:?}", rig.seat_changes());
    rig.server.close();
    assert_eq!(rig.result(2), Status::Dismissed { reason: Dismissal::Closed });
    rig.run_for(500 * MS);
    assert_eq!((rig.server.status(), rig.server.clients().count()), (Status::Left, 0));
}

#[test]
fn a_dismissal_is_heard_though_a_hitch_came_before_it() {
    let mut rig = Rig::tally(1, 1, link(100, 0, 0.0), ServerSettings::new(), 1);
    rig.run_to_frame(100);
    rig.is_stalled = true;
    rig.run_for(SECOND);
    rig.server.close();
    rig.is_stalled = false;
    assert_eq!(rig.result(0), Status::Dismissed { reason: Dismissal::Closed });
}

#[test]
fn a_client_that_moves_before_the_first_answer_and_calls_again_gets_its_own_seat() {
    let mut rig = Rig::tally(1, 0, link(100, 0, 0.0), ServerSettings::new(), 1);
    let mut connection = Connection::new(rig.new_socket(), SERVER, ClientSettings::new()).unwrap();
    while rig.server.clients().count() == 0 {
        rig.step();
        connection.update(STEP).unwrap();
    }
    *connection.transport_mut() = rig.new_socket();
    let back_at = rig.now + 4 * SECOND;
    while connection.seat().is_none() {
        connection.transport().is_mute.set(rig.now < back_at);
        rig.step();
        connection.update(STEP).unwrap();
    }
    let seated: Vec<_> = rig.server.clients().map(|client| (client.address, client.seat)).collect();
    assert_eq!(seated, [(connection.transport().id(), Some(0))]);
}

#[test]
fn a_connection_that_leaves_before_it_has_loaded_frees_its_seat() {
    let mut rig = Rig::tally(2, 1, link(0, 0, 0.0), ServerSettings::new(), 1);
    let mut connection = Connection::new(rig.new_socket(), SERVER, ClientSettings::new()).unwrap();
    while connection.seat().is_none() {
        rig.step();
        connection.update(STEP).unwrap();
    }
    assert_eq!(rig.server.clients().count(), 2);
    connection.leave();
    rig.step();
    assert_eq!(rig.server.clients().count(), 1);
}

#[test]
fn a_client_gives_up_on_a_silent_server() {
    let mut rig = Rig::tally(1, 1, poor(), ServerSettings::new(), 1);
    rig.run_to_frame(100);
    let silent_from = rig.now;
    rig.is_stalled = true;
    assert!(matches!(rig.result(0), Status::TimedOut { peer: SERVER, .. }));
    assert_eq!((rig.now - silent_from).as_secs_f64().round(), 10.0);
    let mut connection = Connection::new(rig.new_socket(), SERVER, ClientSettings::new()).unwrap();
    assert!(matches!(connection.update(11 * SECOND), Err(NetError::NoAnswer(SERVER))));
}

#[test]
fn a_client_that_never_loads_delays_the_start_by_the_grace_and_is_dismissed() {
    let mut rig = Rig::tally(2, 1, link(20, 0, 0.0), ServerSettings::new().load_timeout(8 * SECOND), 1);
    let mut connection = Connection::new(rig.new_socket(), SERVER, ClientSettings::new().seat(1)).unwrap();
    let error = (0..).find_map(|_| {
        rig.step();
        connection.update(STEP).err()
    });
    assert!(matches!(error, Some(NetError::Dismissed(Dismissal::TooSlow))), "{error:?}");
    assert!((165..190).contains(&rig.server.frame()), "{}", rig.describe());
}

#[test]
fn the_servers_and_a_clients_recordings_verify() {
    let folder = tempfile::tempdir().unwrap();
    let recorder = |name| Recorder::create(Header::of(&tally(2)).unwrap(), folder.path().join(name)).unwrap();
    let mut rig = Rig::tally(2, 2, poor(), ServerSettings::new().end_at(300), 1);
    rig.server.record(recorder("server"));
    rig.client(1).record(recorder("client"));
    rig.finish_in_agreement();
    for name in ["server", "client"] {
        let file = Replay::open(folder.path().join(name)).unwrap();
        assert_eq!((file.first_frame(), file.ending()), (0, Ending::Complete));
        assert_eq!(file.checksums().next_back(), Some((300, rig.server.checksum())));
        let verdict = replay::verify::<Tally>(&file, Quirks::default(), |_, _| ()).unwrap();
        assert!(matches!(verdict, Verdict::Matches { .. }), "{verdict}");
    }
}

#[test]
fn a_hosts_own_player_and_one_on_udp_share_each_of_several_matches_in_one_thread() {
    let mut matches = Vec::new();
    for (seed, address) in (1..).zip(["127.0.0.1:0", "127.0.0.1:0", "[::1]:0"]) {
        let sim = || TallySim::<2>::new(Quirks::default(), Stage::of(2), seed).unwrap();
        let Ok(listener) = UdpListener::bind(address) else {
            assert!(address.starts_with('['), "only IPv6 may be missing");
            continue;
        };
        let mut udp = UdpTransport::bind(address).unwrap();
        let (remote, guest) = (udp.add_peer(listener.local_addr().unwrap()), udp.local_addr().unwrap());
        let (transport, local, host) = HostTransport::new(listener);
        let server = Server::new(sim(), transport, ServerSettings::new().wait_for(2).end_at(120)).unwrap();
        let lines: [(Box<dyn Transport>, _); 2] = [(Box::new(local), host), (Box::new(udp), remote)];
        matches.push((
            server,
            lines.map(|(line, id)| Client::new(sim(), line, id, ClientSettings::new()).unwrap()),
            guest,
        ));
    }
    let mut now = Duration::ZERO;
    while matches.iter().any(|(server, ..)| server.status() != Status::Finished) {
        now += STEP;
        assert!(now < 60 * SECOND);
        for (server, clients, _) in &mut matches {
            server.update(STEP).unwrap();
            clients
                .iter_mut()
                .for_each(|client| _ = client.update_with(STEP, |seat, sim| press(seat, sim.frame())).unwrap());
        }
    }
    let mut checksums = std::collections::BTreeSet::new();
    for (server, clients, guest) in &mut matches {
        assert_eq!(clients.each_mut().map(|client| client.checksum()), [server.checksum(); 2]);
        assert!(checksums.insert(server.checksum()));
        let addresses: Vec<_> =
            server.clients().map(|client| server.transport().inner().peer_addr(client.peer)).collect();
        assert_eq!(addresses, [Some(*guest), None]);
    }
}
