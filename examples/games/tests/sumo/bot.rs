//! The bot as an opponent.

use tickback::{Input, Rng};
use tickback_games::bot_input;
use tickback_games::sumo::{Ability, Cue, Pad, Phase, Rules, Tuning};

use crate::Bout;

/// How many of 40 duels the bot wins. The ring does not shrink, so waiting in the middle wins nothing.
fn wins_against(mut rival: impl FnMut(u32) -> Pad) -> usize {
    let wins = |&seed: &u64| {
        let mut bout = Bout::new(Rules::new(2), Tuning { grace_ticks: u16::MAX, ..Tuning::default() }, seed);
        while bout.game().phase == Phase::Fight && bout.game().clock < 1800 {
            bout.tick(&[None, Some(rival(bout.game().clock))]);
        }
        bout.game().phase == Phase::RoundOver { winner: Some(0) }
    };
    (0..40).filter(wins).count()
}

#[test]
fn the_bot_pushes_out_an_idle_player() {
    let wins = wins_against(|_| Pad::default());
    assert!(wins >= 38, "{wins} of 40");
}

#[test]
fn the_bot_beats_a_player_who_mashes_the_pad() {
    let (mut rng, mut pad) = (Rng::new(5), Pad::default());
    let wins = wins_against(|clock| {
        if clock.is_multiple_of(12) {
            pad = Pad::from_slice(&rng.next_u32().to_le_bytes());
        }
        pad
    });
    assert!(wins >= 36, "{wins} of 40");
}

#[test]
fn bots_decide_rounds_by_fighting_and_every_seat_wins_some() {
    for players in [2, 4, 8] {
        let rounds = 12 * u32::from(players);
        let mut bout = Bout::new(Rules::new(players), Tuning::default(), players.into());
        let mut fought = 0;
        for _ in 0..rounds {
            fought += bout.until(&[], |bout| bout.game().phase != Phase::Fight);
            bout.until(&[], |bout| bout.game().phase == Phase::Fight);
        }
        // The ring alone would take 34 s.
        assert!((5..25).contains(&(fought / rounds / 60)), "{players} bots take {} ticks a round", fought / rounds);
        let scores: Vec<_> = bout.game().wrestlers.iter().map(|wrestler| wrestler.score).collect();
        assert!(scores.iter().all(|score| (3..=25).contains(score)), "{scores:?}");
        for wanted in [Ability::Shield, Ability::Freeze, Ability::Shrink] {
            assert!(bout.cues.iter().any(|cue| matches!(cue, Cue::Cast { ability, .. } if *ability == wanted)));
        }
    }
}

#[test]
fn the_bot_plays_the_same_as_a_source_of_input_as_in_an_empty_seat() {
    let [mut inside, mut outside] = [(); 2].map(|()| Bout::new(Rules::new(4), Tuning::default(), 9));
    for _ in 0..3000 {
        inside.tick(&[]);
        outside.tick(&[0, 1, 2, 3].map(|seat| Some(bot_input(&outside.sim, seat))));
    }
    assert_eq!(inside.sim.checksum(), outside.sim.checksum());
    assert!(inside.game().round > 1);
}
