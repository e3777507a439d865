//! Clients whose state differs from the server's.

use tickback::Simulation;
use tickback_net::replay::{Header, Replay, explain};
use tickback_net::*;

use crate::pucks::*;
use crate::rig::*;
use crate::tally::*;

#[test]
fn a_client_that_differs_is_repaired_without_losing_its_seat_and_its_evidence_names_the_field() {
    for seed in 0..effort(6, 200) {
        // The last case differs only on the last frame.
        let on = [200, 203, 209, 399][seed as usize % 4];
        let (sound, faulty) = (Faults::default(), Faults { flip_charge_on: Some(on), ..Faults::default() });
        let settings = ServerSettings::new().wait_for(2).end_at(400);
        let mut rig = Rig::new(pucks(2, sound), scripted, link(100, 20, 0.05), settings, seed);
        rig.join(pucks(2, sound), ClientSettings::new());
        rig.join(pucks(2, faulty), ClientSettings::new());
        rig.finish_in_agreement();

        assert_eq!([0, 1].map(|index| rig.stats(index).unwrap().repairs), [0, 1], "{}", rig.describe());
        assert!(rig.seat_changes().len() == 2 && rig.client(1).late_inputs() < 5 && rig.client(1).stats().stalls == 0);
        let (frame, peer) = ((on + 1).next_multiple_of(10), rig.machines[1].socket.id());
        assert!(rig.notices.iter().any(
            |notice| matches!(*notice, Notice::Desync { frame: at, peer: who, .. } if at >= frame && who == peer)
        ));
        let news: Vec<_> = rig.machines[1].notices.iter().skip(2).collect();
        assert!(
            matches!(news[..], [Notice::Desync { .. }, Notice::Replaced { from, .. }, Notice::Evidence { .. }] if *from <= on),
            "{news:?}"
        );

        let mut file = Vec::new();
        rig.client(1).write_evidence(Header::of(&pucks(2, sound)).unwrap(), &mut file).unwrap();
        let told = explain::<Pucks>(&Replay::from_bytes(&file).unwrap(), sound).unwrap().unwrap().to_string();
        let expected = format!("frame {}: game.pucks[1].charge: 0.5000000002 vs 0.5", on + 1);
        assert!(told.ends_with(&expected), "seed {seed}: {told}");
    }
}

#[test]
fn a_client_is_given_the_servers_side_only_of_frames_that_cover_its_own_desync() {
    // The server makes one clip in 2 s. The first two share it, the third comes too soon for another, and the last not.
    let cases = [(200, true), (200, true), (270, false), (400, true)];
    let sim = |miscount_on| TallySim::<2>::new(Quirks { tuning: 0, miscount_on }, Stage::of(4), 1).unwrap();
    let mut rig = Rig::new(sim(None), press, link(40, 0, 0.0), ServerSettings::new().wait_for(4).end_at(500), 1);
    cases.iter().for_each(|&(on, _)| _ = rig.join(sim(Some(on)), ClientSettings::new()));
    rig.finish_in_agreement();

    for (index, (on, is_covered)) in cases.into_iter().enumerate() {
        let mut file = Vec::new();
        rig.client(index).write_evidence(Header::of(&sim(None)).unwrap(), &mut file).unwrap();
        let rivals = Replay::from_bytes(&file).unwrap();
        let spans: Vec<_> = rivals.rivals().map(|side| side.first_frame()..=side.last_frame()).collect();
        assert_eq!(spans.len(), usize::from(is_covered), "client {index} has {spans:?}");
        assert!(spans.iter().all(|span| span.contains(&(on + 1))), "client {index} has {spans:?}");
    }
}

#[test]
fn a_client_whose_game_wrongly_ends_or_wrongly_goes_on_is_repaired() {
    /// Finishes on the frame that its assets name, which the asset hash leaves out.
    #[derive(Clone, serde::Serialize, serde::Deserialize)]
    struct Whistle;

    impl tickback::Game for Whistle {
        const NAME: &'static str = "whistle";
        type Assets = Quirks;
        type Setup = ();
        type Input = [u8; 2];
        type Command = ();
        type Event = ();

        fn seats(_: &()) -> usize {
            1
        }

        fn capacity(_: &()) -> tickback::Capacity {
            tickback::Capacity::bodies(1)
        }

        fn start(_: &(), _: &mut tickback::Start<Self>) -> Result<Self, tickback::Error> {
            Ok(Self)
        }

        fn tick(&mut self, tick: &mut tickback::Tick<Self>) {
            if tick.assets.miscount_on == Some(tick.frame()) || tick.frame() == 300 {
                tick.finish();
            }
        }
    }

    let sim = |early| Simulation::<Whistle>::new(Quirks { tuning: 0, miscount_on: early }, (), 1).unwrap();
    for (server, client, end) in [(None, Some(104), 301), (Some(104), None, 105)] {
        let mut rig = Rig::new(sim(server), press, link(100, 20, 0.05), ServerSettings::new(), 1);
        rig.join(sim(client), ClientSettings::new());
        rig.finish_in_agreement();
        assert_eq!((rig.server.frame(), rig.stats(0).unwrap().repairs), (end, 1));
    }
}

#[test]
fn a_client_with_other_assets_or_another_seed_is_refused_by_name_and_frees_its_seat() {
    let others =
        [(Quirks { tuning: 1, ..Quirks::default() }, 1, "asset hash"), (Quirks::default(), 2, "starting state")];
    for (quirks, seed, what) in others {
        let mut rig = Rig::tally(2, 1, link(100, 20, 0.05), ServerSettings::new(), 1);
        let odd = rig.join(Simulation::new(quirks, Stage::of(2), seed).unwrap(), ClientSettings::new().seat(1));
        assert!(matches!(rig.result(odd), Status::Refused { peer: SERVER, .. }));
        assert_eq!([rig.client(odd).refusal().unwrap().what, rig.server.refusal().unwrap().what], [what; 2]);
        assert_eq!(rig.server.clients().count(), 1);
    }
}

#[test]
fn the_server_learns_of_a_refusal_though_a_long_greeting_is_lost() {
    #[derive(Clone, serde::Serialize, serde::Deserialize)]
    struct Wordy;

    impl tickback::Game for Wordy {
        const NAME: &'static str = "a game with a long name";
        const BUILD: &'static str = "1.0.0-beta.1+0123456789abcdef0123456789abcdef01234567";
        type Assets = ();
        type Setup = ();
        type Input = [u8; 2];
        type Command = ();
        type Event = ();

        fn seats(_: &()) -> usize {
            1
        }

        fn capacity(_: &()) -> tickback::Capacity {
            tickback::Capacity::bodies(1)
        }

        fn start(_: &(), _: &mut tickback::Start<Self>) -> Result<Self, tickback::Error> {
            Ok(Self)
        }

        fn tick(&mut self, _: &mut tickback::Tick<Self>) {}
    }

    let sim = |seed| Simulation::<Wordy>::new((), (), seed).unwrap();
    let mut rig = Rig::new(sim(1), press, link(100, 0, 0.0), ServerSettings::new(), 1);
    rig.join(sim(2), ClientSettings::new());
    rig.run_until(|rig| rig.stats(0).is_some());
    rig.machines[0].socket.is_mute.set(true);
    rig.run_until(|rig| rig.machines[0].client.refusal().is_some());
    rig.run_for(200 * MS);
    rig.machines[0].socket.is_mute.set(false);
    assert!(matches!(rig.result(0), Status::Refused { peer: SERVER, .. }));
    assert_eq!(rig.server.refusal().map(|refusal| refusal.what), Some("starting state"));
    assert_eq!(rig.server.clients().count(), 0);
}

#[test]
fn a_state_too_large_for_either_queue_is_named() {
    let sim = || Simulation::new(Quirks::default(), Stage { ballast: 5000, ..Stage::of(2) }, 1).unwrap();
    for (server, client) in [(4096, 8192), (8192, 4096)] {
        let settings = ServerSettings::new().wait_for(0).queue_bytes(server);
        let mut rig: Rig = Rig::new(sim(), press, link(20, 0, 0.0), settings, 1);
        rig.join(sim(), ClientSettings::new().queue_bytes(client));
        assert_eq!(rig.result(0), Status::Dismissed { reason: Dismissal::StateTooLarge });
    }
}
