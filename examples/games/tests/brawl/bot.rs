//! The bot as an opponent, and whole matches under rollback.

use tickback::{Input, Rng, SyncTest, vec2};
use tickback_games::bot_input;
use tickback_games::brawl::{Assets, Brawl, Cue, Pad, Phase, Piece, Rules};

use crate::{DUEL, Fight, IDLE, starting_at};

#[test]
fn the_bot_knocks_out_an_idle_player_wherever_it_stands() {
    for (seed, idler) in
        (0..).zip([vec2!(6, 1), vec2!(8, 4), vec2!(-11, 2), vec2!(0, 1), vec2!(-14, 0), vec2!(-5, 6.5)])
    {
        let mut fight = Fight::new(Rules { stocks: 1, ..DUEL }, starting_at(idler, vec2!(-6, 1)), seed);
        let ticks = fight.until(&[IDLE], |fight| fight.sim.finished());
        assert_eq!(
            (fight.game().phase, fight.fighter(1).knock_outs),
            (Phase::Over { winner: Some(1) }, 1),
            "{idler:?}: {:?}",
            fight.cues
        );
        assert!(ticks < 45 * 60, "{ticks} ticks against one at {idler:?}");
    }
}

#[test]
fn the_bot_gets_back_from_off_the_stage() {
    for start in [vec2!(-18, 2), vec2!(18, 6), vec2!(-12.5, -2), vec2!(0, -2), vec2!(11, -2.8)] {
        let mut assets = starting_at(start, vec2!(6, 1));
        assets.countdown_ticks = 1;
        assets.stage.lifts.0.clear();
        let mut fight = Fight::new(DUEL, assets, 1);
        while !fight.fighter(0).is_grounded() {
            fight.tick(&[None, Some(IDLE)]);
            assert_eq!(fight.fighter(0).falls, 0, "it fell from {start:?}");
        }
    }
}

#[test]
fn bots_decide_matches_by_fighting_with_all_there_is_and_every_seat_wins_some() {
    for players in [2, 4] {
        let (mut wins, mut falls, mut earned, mut ticks, mut hits) = (vec![0; players.into()], 0, 0, 0, Vec::new());
        let matches = 8 * u32::from(players);
        for seed in 0..matches {
            let mut fight = Fight::new(Rules { stocks: 2, ..Rules::new(players) }, Assets::default(), seed.into());
            ticks += fight.until(&[], |fight| {
                assert_eq!(fight.sim.world().dropped_contacts() + fight.sim.world().dropped_events(), 0);
                fight.sim.finished()
            });
            let Phase::Over { winner: Some(winner) } = fight.game().phase else { panic!("{:?}", fight.game()) };
            wins[usize::from(winner)] += 1;
            falls += fight.game().fighters.iter().map(|fighter| fighter.falls).sum::<u16>();
            earned += fight.game().fighters.iter().map(|fighter| fighter.knock_outs).sum::<u16>();
            hits.extend(fight.hits().into_iter().map(|(_, by)| by));
        }
        assert!((20..120).contains(&(ticks / matches / 60)), "{players} bots take {} ticks a match", ticks / matches);
        assert!(wins.iter().all(|&wins| wins >= 2), "{wins:?}");
        assert!(earned * 10 >= falls * 8, "only {earned} of {falls} falls were a rival's doing");
        assert!([Piece::Hazard(0), Piece::Item(0), Piece::Item(1)].iter().all(|piece| hits.contains(piece)));
    }
}

#[test]
fn the_bot_plays_the_same_as_a_source_of_input_as_in_an_empty_seat() {
    let [mut inside, mut outside] = [(); 2].map(|()| Fight::new(Rules::new(4), Assets::default(), 9));
    for _ in 0..3000 {
        inside.tick(&[]);
        outside.tick(&[0, 1, 2, 3].map(|seat| Some(bot_input(&outside.sim, seat))));
    }
    assert_eq!(inside.sim.checksum(), outside.sim.checksum());
    assert!(inside.cues.iter().any(|cue| matches!(cue, Cue::KnockOut { .. })));
}

#[test]
fn a_match_of_bots_and_a_masher_survives_a_rollback_on_every_frame() {
    let mut test = SyncTest::<Brawl>::new(Assets::default(), Rules::new(4), 3, 8).unwrap();
    let (mut rng, mut masher) = (Rng::new(4), IDLE);
    for frame in 0..2400 {
        if frame % 9 == 0 {
            masher = Pad::from_slice(&rng.next_u32().to_le_bytes());
        }
        let inputs = [Some(masher), Some(bot_input(test.sim(), 1)), None, None];
        test.tick(&inputs).unwrap_or_else(|difference| panic!("{difference}"));
    }
    assert!(!test.sim().finished() && test.sim().game().fighters.iter().any(|fighter| fighter.falls > 0));
}
