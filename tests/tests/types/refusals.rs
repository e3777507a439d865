//! States and setups that cannot be stored or read back.

use serde::{Deserialize, Serialize};
use tickback::*;
use tickback_net::*;

use crate::counting::allocations;
use crate::rig::*;

#[derive(Clone, Serialize, Deserialize)]
struct Coins {
    coins: u32,
}

macro_rules! samples {
    ($($item:item => $name:ident: $sample:expr;)*) => {$(
        #[derive(Clone, Serialize, Deserialize)]
        $item

        impl Sample for $name {
            fn sample() -> Self {
                $sample
            }
        }
    )*};
}

samples! {
    struct Flat { #[serde(flatten)] purse: Coins } => Flat: Flat { purse: Coins { coins: 1 } };
    #[serde(untagged)] enum Untagged { Coins(u32), Name(String) } => Untagged: Untagged::Coins(1);
    #[serde(tag = "type")] enum Tagged { Gem { carats: u8 } } => Tagged: Tagged::Gem { carats: 1 };
    struct Sparse { #[serde(skip_serializing_if = "Option::is_none")] curse: Option<u8>, coins: u8 }
        => Sparse: Sparse { curse: None, coins: 1 };
    struct SparseTuple(u8, #[serde(skip_serializing_if = "Option::is_none")] Option<u8>);
        => SparseTuple: SparseTuple(1, None);
    struct Unwritten { #[serde(skip_serializing)] #[expect(dead_code)] cache: u8, coins: u8 }
        => Unwritten: Unwritten { cache: 0, coins: 1 };
    struct Unread { #[serde(skip_deserializing)] cache: u8, coins: u8 } => Unread: Unread { cache: 0, coins: 1 };
    struct Aliased { #[serde(alias = "cash", alias = "gold")] coins: u8, prize: Untagged }
        => Aliased: Aliased { coins: 1, prize: Untagged::sample() };
    struct Json { extra: serde_json::Value } => Json: Json { extra: 1.into() };
    enum Secret { #[serde(skip)] Hidden, Shown } => Secret: Secret::Hidden;
    struct Rounded { #[serde(deserialize_with = "even")] coins: u8 } => Rounded: Rounded { coins: 3 };
    struct Speed { speeds: Vec<(u8, f32)> } => Speed: Speed { speeds: vec![(0, 0.5)] };
}

fn even<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<u8, D::Error> {
    u8::deserialize(deserializer).map(|number| number & !1)
}

#[track_caller]
fn assert_stops_at_frame_20<P: Piece>(path: &str, cause: &str) {
    let mut timeline = Timeline::new(sim::<P>(), TimelineSettings::new().window(32)).unwrap();
    let error = (0..30).find_map(|_| timeline.tick(&[]).err()).expect("it went unnoticed");
    assert_names(&error, path, cause);
    assert_eq!((timeline.tick(&[]), timeline.frame()), (Err(error), 20), "it played on");
    timeline.rewind(18).unwrap();
    assert_eq!([(); 3].map(|()| timeline.tick(&[])), [Ok(()), Ok(()), Err(error)]);
}

#[test]
fn a_state_that_can_no_longer_be_written_stops_at_that_frame_and_names_the_field() {
    assert_stops_at_frame_20::<Late<Flat>>("game.part.loot", "(Flat) cannot be stored: it uses #[serde(flatten)]");
    assert_stops_at_frame_20::<Late<Sparse>>("game.part.loot.curse", "skip_serializing_if");
    assert_stops_at_frame_20::<Late<Secret>>("game.part.loot", "Secret::Hidden");
}

#[test]
fn a_state_that_can_no_longer_be_read_back_stops_at_that_frame_and_names_the_field() {
    assert_stops_at_frame_20::<Late<Untagged>>("game.part.loot", "untagged");
    assert_stops_at_frame_20::<Late<Tagged>>("game.part.loot", "#[serde(tag)]");
    assert_stops_at_frame_20::<Late<Json>>("game.part.loot.extra", "JSON");
    assert_stops_at_frame_20::<Late<Aliased>>("game.part.loot.prize", "untagged");
    assert_stops_at_frame_20::<Late<SparseTuple>>("game.part.loot", "is only written or only read");
    assert_stops_at_frame_20::<Late<Unwritten>>("game.part.loot.cache", "skip_serializing");
    assert_stops_at_frame_20::<Late<Unread>>("game.part.loot.cache", "skip_deserializing");
    assert_stops_at_frame_20::<Late<Rounded>>("game.part.loot.coins", "another value");
}

#[derive(Clone, Serialize, Deserialize)]
enum Chest {
    Empty,
    Coins(u32),
    Prize { prize: Untagged },
}

/// Its list is long in use when it first holds the variant at fault.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Chests(Vec<Chest>);

impl Piece for Chests {
    fn tick(&mut self, frame: u32) {
        let last = Chest::Prize { prize: Untagged::sample() };
        self.0
            .push([Chest::Empty, Chest::Coins(frame), last][if frame == 20 { 2 } else { frame as usize % 2 }].clone());
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Lists {
    list: Vec<Untagged>,
}

impl Piece for Lists {
    fn tick(&mut self, frame: u32) {
        self.list.extend((frame == 20).then(Untagged::sample));
    }
}

#[test]
fn a_fault_in_a_list_or_a_variant_is_found_when_that_is_first_used() {
    assert_stops_at_frame_20::<Chests>("game.part[20].prize", "untagged");
    assert_stops_at_frame_20::<Lists>("game.part.list[0]", "untagged");
}

/// Every update after the first error must give it again.
fn keeps_failing(failure: &mut Option<SimError>, update: Result<Status, NetError>) {
    match update.map_err(sim_error) {
        Ok(status) => assert!(failure.is_none() && !status.is_over(), "{status:?} after {failure:?}"),
        Err(error) => assert_eq!(*failure.get_or_insert(error), error),
    }
}

fn assert_every_session_stops<T: Sample>(cause: &str) {
    let (mut peers, mut failures) = (peers(sim::<Late<T>>), [None; 4]);
    let network = MemoryNetwork::new();
    let mut server = Server::new(sim::<Late<T>>(), link(&network), ServerSettings::new().wait_for(1)).unwrap();
    let mut client = Client::new(sim::<Late<T>>(), link(&network), PeerId(0), ClientSettings::new()).unwrap();
    for _ in 0..300 {
        keeps_failing(&mut failures[0], peers[0].update_with(TICK, restless));
        keeps_failing(&mut failures[1], peers[1].update_with(TICK, restless));
        keeps_failing(&mut failures[2], server.update(TICK));
        keeps_failing(&mut failures[3], client.update_with(TICK, restless));
    }
    for failure in failures {
        assert_names(&failure.expect("a session played on"), "game.part.loot", cause);
    }
    assert!(peers.iter().all(|peer| peer.confirmed() <= 20) && client.confirmed() <= 20);
}

#[test]
fn peers_a_server_and_its_client_stop_for_good_and_name_the_field() {
    assert_every_session_stops::<Flat>("flatten");
    assert_every_session_stops::<Untagged>("untagged");
}

#[test]
fn the_checksum_of_a_state_that_cannot_be_written_still_covers_all_of_it() {
    fn checksums<T: Sample>() -> [u64; 2] {
        [1, 2].map(|points| {
            let mut sim = sim::<Late<T>>();
            (0..20).for_each(|_| sim.tick(&[]).unwrap());
            sim.tick(&[Some([points])]).unwrap_err();
            assert!(sim.to_bytes().is_err());
            sim.checksum()
        })
    }
    for [one, two] in [checksums::<Flat>(), checksums::<Sparse>(), checksums::<Secret>()] {
        assert_ne!(one, two, "the score, which comes after the fault, was left out");
    }
}

/// Only some of its values are refused, which no branch of the state shows.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(try_from = "u32")]
struct Level(u32);

impl TryFrom<u32> for Level {
    type Error = &'static str;

    fn try_from(level: u32) -> Result<Self, &'static str> {
        if level <= 5 { Ok(Self(level)) } else { Err("the level is over 5") }
    }
}

impl Piece for Level {
    fn tick(&mut self, frame: u32) {
        self.0 = frame;
    }
}

#[test]
fn bytes_that_would_not_load_are_never_written() {
    let mut sim = sim::<Level>();
    (0..=5).for_each(|_| sim.tick(&[]).unwrap());
    sim.to_bytes().unwrap();
    sim.tick(&[]).unwrap();
    assert_names(&sim.to_bytes().unwrap_err(), "game.part", "the level is over 5");
}

#[test]
fn a_server_or_a_peer_that_cannot_hand_its_state_to_a_late_machine_names_the_field() {
    let network = MemoryNetwork::new();
    let mut server = Server::new(sim::<Level>(), network.join(), ServerSettings::new()).unwrap();
    server.start();
    (0..10).for_each(|_| _ = server.update(TICK).unwrap());
    let mut client = Client::new(sim::<Level>(), network.join(), PeerId(0), ClientSettings::new()).unwrap();
    let error = (0..40).find_map(|_| client.update(TICK).and_then(|_| server.update(TICK)).err());
    assert_names(&sim_error(error.expect("the server played on")), "game.part", "the level is over 5");

    let (network, settings) = (MemoryNetwork::new(), SessionSettings::new());
    let mut peer = Session::new(sim::<Level>(), &[Player::Local, Player::Empty], network.join(), settings).unwrap();
    (0..10).for_each(|_| _ = peer.update(TICK).unwrap());
    peer.add_spectator(PeerId(1)).unwrap();
    let seats = [Player::Remote(PeerId(0)), Player::Empty];
    let mut spectator = Session::spectate(sim::<Level>(), &seats, network.join(), settings).unwrap();
    let error = (0..40).find_map(|_| spectator.update(TICK).and_then(|_| peer.update(TICK)).err());
    assert_names(&sim_error(error.expect("the peer played on")), "game.part", "the level is over 5");
}

#[derive(Clone, Serialize, Deserialize)]
struct Prize {
    prize: Untagged,
}

impl Default for Prize {
    fn default() -> Self {
        Self { prize: Untagged::sample() }
    }
}

impl Piece for Prize {}

#[test]
fn a_first_state_or_a_setup_is_refused_before_the_match() {
    assert_names(&Simulation::<Holder<Prize>>::new((), (), 0).err().unwrap(), "game.part.prize", "untagged");
    let error = Simulation::<Holder<(), (), Prize>>::new((), Prize::default(), 0).err().unwrap();
    assert_names(&error, "setup.prize", "untagged");

    let mut lobby = Lobby::new(&[Player::Local], MemoryNetwork::new().join(), SessionSettings::new()).unwrap();
    assert_names(&sim_error(lobby.propose(&Sparse::sample(), 0).unwrap_err()), "setup.curse", "skip_serializing_if");
    lobby.propose(&Prize::default(), 0).unwrap();
    assert_names(&sim_error(lobby.terms::<Prize>().err().unwrap()), "setup.prize", "untagged");
}

#[test]
fn the_sync_test_names_a_float_in_the_state() {
    let mut test = SyncTest::<Holder<Late<Speed>>>::new((), (), 0, 4).unwrap();
    (0..20).for_each(|_| test.tick(&[]).unwrap());
    for _ in 0..2 {
        let Err(SyncError::Refused(error)) = test.tick(&[]) else { panic!("the float passed") };
        assert_names(&error, "game.part.loot.speeds[0][1]", "(f32) is a float");
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Busy {
    name: String,
    chests: Vec<Option<Chest>>,
    scores: std::collections::HashMap<u32, u32>,
}

impl Piece for Busy {
    fn tick(&mut self, frame: u32) {
        self.name.clear();
        self.name.push_str(["ann", "bob"][frame as usize % 2]);
        self.chests.clear();
        self.chests.extend([None, Some(Chest::Empty), Some(Chest::Coins(frame))].into_iter().take(frame as usize % 4));
        self.scores.insert(frame % 4, frame);
    }
}

#[test]
fn watching_and_hashing_a_steady_state_on_the_heap_allocates_nothing() {
    let mut sim = sim::<Busy>();
    let mut play = |frames| allocations(|| (0..frames).for_each(|_| _ = (sim.tick(&[]).unwrap(), sim.checksum())));
    assert!(play(8) > 0);
    assert_eq!(play(LAST_FRAME - 9), 0);
}
