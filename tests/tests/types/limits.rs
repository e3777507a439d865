//! Deep, long and large values.

use serde::{Deserialize, Serialize};
use tickback::view::Feel;
use tickback::*;
use tickback_net::replay::{Header, Playback, Recorder, Replay, ReplayError, Verdict, verify};
use tickback_net::*;

use crate::rig::*;

/// Each link is two levels: a field and a `Some`. It encodes as a 1 for each link, and then a 0.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Chain {
    next: Option<Box<Chain>>,
}

impl Piece for Chain {
    fn tick(&mut self, _: u32) {
        for _ in 0..4 {
            *self = Self { next: Some(Box::new(std::mem::take(self))) };
        }
    }
}

fn links(count: usize) -> Vec<u8> {
    [vec![1; count], vec![0]].concat()
}

#[track_caller]
fn assert_too_deep(error: SimError, start: &str) {
    let message = error.to_string();
    assert!(message.starts_with(start) && message.ends_with("the limit is 256 levels"), "{message}");
}

/// The bytes of a first state whose part, which encodes as one zero, is replaced.
fn with_part<P: Piece>(sim: &Simulation<Holder<P>>, part: &[u8]) -> Vec<u8> {
    forge(&sim.to_bytes().unwrap(), &[0, 0, 0], &[part, &[0, 0]].concat())
}

#[test]
fn bytes_nested_a_hundred_thousand_deep_are_refused_as_a_state_or_a_setup() {
    on_a_small_stack(|| {
        let mut sim = sim::<Chain>();
        assert_too_deep(sim.load_bytes(&with_part(&sim, &links(100_000))).unwrap_err(), "`game.part.next.next");

        let mut lobby = Lobby::new(&[Player::Local], MemoryNetwork::new().join(), SessionSettings::new()).unwrap();
        lobby.propose(&Flood(100_000), 0).unwrap();
        assert_too_deep(sim_error(lobby.terms::<Chain>().err().unwrap()), "`setup.next.next");

        type WithSetup = Holder<(), (), Chain>;
        let sim = Simulation::<WithSetup>::new((), Chain::default(), 0).unwrap();
        let mut header = Header::of(&sim).unwrap();
        header.setup = links(100_000);
        let (mut recorder, mut timeline) =
            (Recorder::new(header, vec![]), Timeline::new(sim, TimelineSettings::new()).unwrap());
        recorder.record(&mut timeline);
        let replay = Replay::from_bytes(&recorder.finish(&mut timeline).unwrap()).unwrap();
        let Err(ReplayError::Sim(error)) = Playback::<WithSetup>::new(&replay, ()) else { panic!("it opened") };
        assert_too_deep(error, "`setup.next.next");
    });
}

/// Encodes as so many links of a `Chain`, without being deep.
struct Flood(usize);

impl Serialize for Flood {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeTuple;
        let mut bytes = serializer.serialize_tuple(self.0 + 1)?;
        links(self.0).iter().try_for_each(|byte| bytes.serialize_element(byte))?;
        bytes.end()
    }
}

#[test]
fn a_state_is_written_and_read_up_to_the_limit_on_nesting_and_stops_beyond_it() {
    on_a_small_stack(|| {
        let (mut sim, mut joiner) = (sim::<Chain>(), sim::<Chain>());
        // `part`, two levels for each of 124 links, and the last `next` make 250. Four more links make 258.
        for _ in 0..31 {
            sim.tick(&[]).unwrap();
            joiner.load_bytes(&sim.to_bytes().unwrap()).unwrap();
        }
        assert_eq!((joiner.checksum(), Difference::first(&sim, &joiner)), (sim.checksum(), None));
        assert_too_deep(sim.tick(&[]).unwrap_err(), "`game.part.next.next");
        assert_too_deep(sim.to_bytes().unwrap_err(), "`game.part.next.next");
    });
}

/// It recurses without taking a byte.
#[derive(Serialize, Deserialize)]
struct Endless(Box<Endless>);

#[test]
fn a_command_that_nests_without_end_counts_as_none() {
    on_a_small_stack(|| {
        let mut row = InputRow::new(sim::<()>().layout());
        row.set(0, Some(&[0])).and_then(|()| row.set_command_bytes(0, Some(&links(3)))).unwrap();
        assert!(row.inputs().command::<Chain>(0).is_some() && row.inputs().command::<Endless>(0).is_none());
    });
}

#[test]
fn a_hostile_length_costs_neither_time_nor_memory() {
    let length = |len: u64| postcard::to_extend(&len, Vec::new()).unwrap();
    for len in [u64::MAX, 1 << 40, 1 << 30, 70_000] {
        assert_eq!(decode_setup::<Vec<()>>(&length(len)), Ok(None));
        assert_eq!(decode_setup::<std::collections::HashMap<u64, u64>>(&length(len)), Ok(None));
        assert_eq!(decode_setup::<String>(&length(len)), Ok(None));
    }
    // Each list is within the limit, and together they are not.
    let lists = [length(1000), length(60_000).repeat(1000)].concat();
    assert_names(&decode_setup::<Vec<Vec<()>>>(&lists).unwrap_err(), "setup[1]", "items that hold no data");
    assert_names(&encode_setup(&vec![vec![(); 60_000]; 2]).unwrap_err(), "setup[1]", "items that hold no data");
    let most = vec![(); 65_536];
    assert_eq!(decode_setup(&encode_setup(&most).unwrap()), Ok(Some(most)));
}

type Tiles = [[[u32; 32]; 32]; 32];

#[derive(Serialize, Deserialize)]
struct WideChain {
    next: Option<Box<WideChain>>,
    tiles: [Tiles; 4],
}

#[test]
fn deep_bytes_for_a_type_with_large_nodes_are_refused_too() {
    on_a_small_stack(|| {
        let refusal = decode_setup::<Box<WideChain>>(&links(100_000)).err().unwrap();
        assert!(refusal.to_string().contains("too large to decode on the stack"), "{refusal}");
    });
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Terrain {
    tiles: Tiles,
}

impl Piece for Terrain {
    fn tick(&mut self, frame: u32) {
        self.tiles[frame as usize % 32][7][9] += frame;
    }
}

const _: () = assert!(size_of::<Terrain>() == 128 << 10);

#[test]
fn a_state_of_128_kib_is_simulated_tested_and_replayed_on_a_small_stack() {
    on_a_small_stack(|| {
        let mut test = SyncTest::<Holder<Terrain>>::new((), (), 0, 1).unwrap();
        let mut timeline = Timeline::new(sim::<Terrain>(), TimelineSettings::new()).unwrap();
        let mut recorder = Recorder::new(Header::of(timeline.sim()).unwrap(), Vec::new()).keyframe_every(2);
        for frame in 1..=4 {
            test.tick(&[]).unwrap();
            recorder.record(&mut timeline);
            timeline.tick(&[]).and_then(|()| timeline.confirm(frame)).unwrap();
        }
        let replay = Replay::from_bytes(&recorder.finish(&mut timeline).unwrap()).unwrap();
        assert!(matches!(verify::<Holder<Terrain>>(&replay, (), |_, _| ()), Ok(Verdict::Matches { frame: 4, .. })));
        let mut playback = Playback::<Holder<Terrain>>::new(&replay, ()).unwrap();
        playback.seek(4).unwrap();
        assert_eq!((playback.sim().game().part.tiles[3][7][9], playback.checksum()), (3, test.checksum()));
    });
}

#[test]
fn a_state_of_128_kib_plays_between_peers_and_is_shown_on_a_small_stack() {
    on_a_small_stack(|| {
        let mut peers = peers(sim::<Terrain>);
        let mut presenter = Presenter::new(peers[0].sim(), Feel::new()).unwrap();
        while !peers.iter().all(|peer| peer.status().is_over()) {
            peers.iter_mut().for_each(|peer| _ = peer.update_with(TICK, restless).unwrap());
            presenter.update(&peers[0], TICK).unwrap();
        }
        assert!(peers.iter().all(|peer| peer.status() == Status::Finished && peer.stats().rollbacks > 0));
        assert_eq!(presenter.picture().clone().view.game().part.tiles[3][7][9], 3 + 35);
    });
}

#[test]
fn a_state_of_128_kib_is_served_to_a_late_client_on_a_small_stack() {
    on_a_small_stack(|| {
        let network = MemoryNetwork::new();
        let mut server = Server::new(sim::<Terrain>(), network.join(), ServerSettings::new()).unwrap();
        server.start();
        (0..10).for_each(|_| _ = server.update(TICK).unwrap());
        let mut client = Client::new(sim::<Terrain>(), network.join(), PeerId(0), ClientSettings::new()).unwrap();
        while !client.status().is_over() {
            server.update(TICK).and_then(|_| client.update(TICK)).unwrap();
        }
        assert_eq!((client.status(), client.sim().game().part.tiles[3][7][9]), (Status::Finished, 3 + 35));
    });
}

#[test]
fn assets_of_128_kib_play_between_peers_on_a_small_stack() {
    on_a_small_stack(|| {
        let start = || Simulation::<Holder<(), Terrain>>::new(Terrain::default(), (), 0).unwrap();
        assert_eq!(play(&mut peers(start)), [Status::Finished; 2]);
    });
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Log(Vec<String>);

impl Piece for Log {
    fn tick(&mut self, frame: u32) {
        self.0.push(frame.to_string().repeat(300_000));
    }
}

#[test]
fn the_sync_test_makes_room_for_a_state_that_keeps_growing() {
    let mut test = SyncTest::<Holder<Log>>::new((), (), 0, 3).unwrap();
    (0..5).for_each(|_| test.tick(&[]).unwrap());
    assert!(test.sim().to_bytes().unwrap().len() > 1_500_000);
}
