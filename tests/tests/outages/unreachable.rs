//! Machines that cannot be heard, sockets that report errors, and callers with a wrong key.

use std::time::Duration;

use tickback_net::*;

use crate::machine::Sleep;
use crate::network::*;
use crate::rig::*;
use crate::tally::Stage;

#[track_caller]
fn assert_times_out(rig: &mut Rig, index: usize, on: usize, limit: Duration) {
    let took = rig.expect("it is told", 90 * SECOND, |rig| rig.machines[index].status.is_over());
    let status = rig.machines[index].status;
    let names_it = matches!(status, Status::TimedOut { peer, .. } if peer == PeerId(on as u64));
    assert!(names_it && took <= limit, "it ended in {status:?} after {took:?}{}", rig.describe());
}

#[test]
fn a_client_whose_link_fails_in_either_direction_is_told_within_its_time_out() {
    for_each(cross(WAYS, [10 * SECOND, 3 * SECOND]), |(way, timeout)| {
        let client = ClientSettings::new().timeout(timeout);
        let mut rig: Rig = Rig::playing(Plan { client, ..Plan::new(Mode::Server, 2, 100) });
        rig.cut(&[0], way);
        // What was on its way still arrives, and is answered.
        assert_times_out(&mut rig, 0, 2, timeout + 250 * MS);
        assert_eq!(rig.machines[1].status, Status::Playing);
    });
}

#[test]
fn a_joiner_that_one_player_cannot_reach_is_told_which() {
    for_each(cross([(2, 0), (2, 1), (3, 0), (3, 2)], WAYS), |((players, blocked), way)| {
        let mut rig: Rig = Rig::playing(Plan { stage: Stage::of(players + 1), ..Plan::new(Mode::Peers, players, 100) });
        let joiner = rig.join(Some(players));
        rig.network().cuts.extend(way.paths(&[joiner], &[blocked]));
        assert_times_out(&mut rig, joiner, blocked, 32 * SECOND);
        let rate = rig.frame_rate(0..players, 5 * SECOND);
        assert!(rate >= 59.0, "the players hold {rate:.1} frames a second{}", rig.describe());
        rig.assert_no_seat_emptied();
    });
}

#[test]
fn a_receive_error_does_not_hide_the_datagrams_behind_it() {
    for_each(cross(MODES, [1, 8]), |(mode, errors)| {
        let mut rig: Rig = Rig::playing(Plan { period: SECOND / 60, ..Plan::new(mode, 4, 15) });
        rig.network().hosts.iter_mut().for_each(|host| host.errors_per_datagram = errors);
        let rate = rig.frame_rate(0..4, 10 * SECOND);
        assert!(rate >= 59.0, "the players hold {rate:.1} frames a second{}", rig.describe());
        rig.finish_in_agreement();
        rig.assert_no_seat_emptied();
    });
}

/// A program with a wrong key, which starts again whenever it is turned away.
enum Caller {
    Peer(Box<Lobby<Socket>>),
    Client(Box<Connection<Socket>>),
}

impl Caller {
    fn new(rig: &Rig, socket: Socket) -> Self {
        let (key, hub) = (Key::new([2; 16]), PeerId(rig.hub() as u64));
        match rig.plan.mode {
            Mode::Peers => {
                let players = [Player::Remote(hub), Player::Local];
                Self::Peer(Lobby::new(&players, socket, SessionSettings::new().key(key)).unwrap().into())
            }
            Mode::Server => Self::Client(Connection::new(socket, hub, ClientSettings::new().key(key)).unwrap().into()),
        }
    }

    fn update(&mut self, rig: &Rig, elapsed: Duration) {
        let ended = match self {
            Self::Peer(lobby) => lobby.update(elapsed).is_err().then(|| lobby.transport().clone()),
            Self::Client(connection) => connection.update(elapsed).is_err().then(|| connection.transport().clone()),
        };
        if let Some(socket) = ended {
            *self = Self::new(rig, socket);
        }
    }
}

/// The time that four players take to start a match, when others have been calling for a while.
fn time_to_start(mode: Mode, callers: usize, head_start: Duration) -> Duration {
    let (plan, key) = (Plan::new(mode, 4, 60), Key::new([1; 16]));
    let (session, server, client) = (plan.session.key(key), plan.server.key(key), plan.client.key(key));
    let mut rig: Rig = Rig::new(Plan { session, server, client, ..plan });
    let mut callers: Vec<_> = (0..callers).map(|_| Caller::new(&rig, rig.open_socket())).collect();
    rig.network().hosts[rig.machines.len()..].iter_mut().for_each(|host| host.set_link(LinkConditions::new()));
    let unstarted = Sleep { is_counted: false, is_buffered: false };
    while !rig.all_seated() && rig.now < head_start + 5 * SECOND {
        (1..4).for_each(|index| rig.set_sleep(index, Some(unstarted).filter(|_| rig.now < head_start)));
        rig.run_for(5 * MS);
        callers.iter_mut().for_each(|caller| caller.update(&rig, 5 * MS));
    }
    rig.now - head_start
}

#[test]
fn callers_with_a_wrong_key_do_not_delay_those_with_the_right_one() {
    for_each(cross(MODES, [500, 535, 570]), |(mode, head_start_ms)| {
        let [alone, crowded] = [0, 90].map(|callers| time_to_start(mode, callers, head_start_ms * MS));
        assert!(alone < 2 * SECOND && crowded <= alone + 100 * MS, "starting took {crowded:?} instead of {alone:?}");
    });
}
