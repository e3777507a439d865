//! Stock peers and a spectator of the first, ticked in turn on virtual time.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tickback::Timeline;
use tickback_net::ggrs_0_13::ggrs::{self, Message, P2PSession, PlayerType, SessionState, SpectatorSession};
use tickback_net::ggrs_0_13::{Adapter, AdapterError, Config, Socket, WINDOW_MARGIN};
use tickback_net::{LinkConditions, MemoryNetwork, MemoryTransport, PeerId, SimulatedLink, Transport};

use crate::game::{Events, Flaw, Rules, Sim, input, timeline};

pub(crate) type Pads = Config<[u8; 1], PeerId>;
pub(crate) type Builder = ggrs::SessionBuilder<Pads>;

const TICK: Duration = Duration::from_micros(16_667);

pub(crate) fn bad_link() -> LinkConditions {
    let delay = LinkConditions::new().round_trip(Duration::from_millis(100)).jitter(Duration::from_millis(20));
    delay.loss(0.05).duplication(0.02).corruption(0.05)
}

/// Notes the largest datagram as GGRS's own socket would write it, which is longer than ours.
struct Measured(Socket<SimulatedLink<MemoryTransport>>, Arc<AtomicUsize>);

impl ggrs::NonBlockingSocket<PeerId> for Measured {
    fn send_to(&mut self, message: &Message, to: &PeerId) {
        self.1.fetch_max(bincode::serialize(message).unwrap().len(), Ordering::Relaxed);
        self.0.send_to(message, to);
    }

    fn receive_all_messages(&mut self) -> Vec<(PeerId, Message)> {
        self.0.receive_all_messages()
    }
}

pub(crate) struct Machine<G> {
    pub(crate) ggrs: G,
    pub(crate) adapter: Adapter,
    pub(crate) timeline: Timeline<'static, Sim>,
    pub(crate) socket: Socket<SimulatedLink<MemoryTransport>>,
    pub(crate) events: Events,
    pub(crate) deepest_rollback: u32,
    pub(crate) stalls: u32,
}

impl<G: tickback_net::ggrs_0_13::GgrsSession<Config = Pads>> Machine<G> {
    /// Says whether a frame was played.
    fn advance(&mut self) -> Result<bool, AdapterError> {
        self.socket.with_transport(|link| link.pass_time(TICK));
        let advanced = self.adapter.advance(&mut self.ggrs, &mut self.timeline)?;
        self.deepest_rollback = self.deepest_rollback.max(advanced.rolled_back);
        self.stalls += u32::from(advanced.stalled);
        self.events.poll(&mut self.timeline);
        Ok(!advanced.stalled)
    }

    pub(crate) fn set_link(&self, conditions: LinkConditions) {
        self.socket.with_transport(|link| link.set_conditions(conditions)).unwrap();
    }

    pub(crate) fn checksum(&mut self) -> u64 {
        self.timeline.checksum(self.timeline.confirmed()).unwrap()
    }
}

pub(crate) struct Rig {
    pub(crate) peers: Vec<Machine<P2PSession<Pads>>>,
    pub(crate) spectator: Machine<SpectatorSession<Pads>>,
    /// By handle.
    seats: Vec<usize>,
    largest: Arc<AtomicUsize>,
}

impl Rig {
    /// `players` has each handle's machine and seat. The link is bad from the first frame on.
    pub(crate) fn new(rules: Rules, players: &[(u64, usize)], settings: impl Fn(Builder) -> Builder) -> Self {
        let (network, largest) = (MemoryNetwork::new(), Arc::new(AtomicUsize::new(0)));
        let machines = players.iter().map(|player| player.0).max().unwrap() + 1;
        let seats: Vec<_> = players.iter().map(|player| player.1).collect();
        let start = |id| {
            let socket = Socket::new(SimulatedLink::new(network.join(), LinkConditions::new(), id).unwrap());
            let builder = Builder::new().with_num_players(players.len()).unwrap();
            let builder = settings(builder.with_disconnect_timeout(Duration::from_secs(3600)));
            (builder, Measured(socket.clone(), largest.clone()), socket)
        };
        let peer = |id| {
            let (mut builder, measured, socket) = start(id);
            for (handle, &(at, _)) in players.iter().enumerate() {
                let player = if at == id { PlayerType::Local } else { PlayerType::Remote(PeerId(at)) };
                builder = builder.add_player(player, handle).unwrap();
            }
            if id == 0 {
                builder = builder.add_player(PlayerType::Spectator(PeerId(machines)), players.len()).unwrap();
            }
            let ggrs = builder.start_p2p_session(measured).unwrap();
            let window = ggrs.max_prediction() + WINDOW_MARGIN as usize;
            machine(ggrs, socket, &seats, timeline(Flaw::None, rules, window))
        };
        let peers = (0..machines).map(peer).collect();
        let (builder, measured, socket) = start(machines);
        let builder = builder.with_max_frames_behind(3).unwrap().with_catchup_speed(4).unwrap();
        let ggrs = builder.start_spectator_session(PeerId(0), measured);
        let spectator = machine(ggrs, socket, &seats, timeline(Flaw::None, rules, 1));
        let mut rig = Self { peers, spectator, seats, largest };
        // GGRS repeats its handshake by the wall clock, so nothing is lost until that is over.
        for _ in 0..16 {
            rig.peers.iter_mut().for_each(|peer| peer.ggrs.poll_remote_clients());
            rig.spectator.ggrs.poll_remote_clients();
        }
        assert!(rig.peers.iter().all(|peer| peer.ggrs.current_state() == SessionState::Running));
        rig.set_links(bad_link());
        rig
    }

    pub(crate) fn set_links(&self, conditions: LinkConditions) {
        self.peers.iter().for_each(|peer| peer.set_link(conditions));
        self.spectator.set_link(conditions);
    }

    pub(crate) fn try_tick(&mut self) -> Result<(), AdapterError> {
        let mut any_played = false;
        for peer in &mut self.peers {
            for handle in peer.ggrs.local_player_handles() {
                let input = input(peer.ggrs.current_frame() as u32, self.seats[handle]);
                peer.adapter.add_local_input(&mut peer.ggrs, handle, input)?;
            }
            any_played |= peer.advance()?;
        }
        if !any_played {
            // Stalled peers send again by the wall clock.
            std::thread::sleep(Duration::from_millis(2));
        }
        self.spectator.advance().map(drop)
    }

    pub(crate) fn run(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.try_tick().unwrap());
    }

    pub(crate) fn run_to_end(&mut self) {
        for _ in 0..20_000 {
            if self.peers.iter().all(|peer| peer.timeline.ended()) && self.spectator.timeline.ended() {
                return;
            }
            self.run(1);
        }
        panic!("the match did not end");
    }

    /// The checksum and the confirmed events, which must be the same on every machine.
    pub(crate) fn result(&mut self) -> (u64, Vec<(u32, crate::game::Event)>) {
        let result = (self.spectator.checksum(), self.spectator.events.confirmed.clone());
        assert!(self.spectator.events.predicted.is_empty() && self.spectator.events.cancelled.is_empty());
        for peer in &mut self.peers {
            assert!(peer.events.predicted.is_empty());
            assert!(peer.events.confirmed == result.1 && peer.checksum() == result.0, "the machines disagree");
        }
        result
    }

    /// Since the last call.
    pub(crate) fn take_largest_datagram(&self) -> usize {
        self.largest.swap(0, Ordering::Relaxed)
    }
}

fn machine<G>(
    ggrs: G,
    socket: Socket<SimulatedLink<MemoryTransport>>,
    seats: &[usize],
    timeline: Timeline<'static, Sim>,
) -> Machine<G> {
    let adapter = Adapter::new(0, seats.iter().copied());
    Machine { ggrs, adapter, timeline, socket, events: Events::default(), deepest_rollback: 0, stalls: 0 }
}
