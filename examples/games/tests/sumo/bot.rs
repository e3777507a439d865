//! The bot as an opponent.

use tickback::{Input, Rng, Stick, fx};
use tickback_games::bot_input;
use tickback_games::sumo::{Ability, Cue, Pad, Phase, Rules, Tuning};

use crate::Bout;

/// How many of 40 duels seat 0 wins within 30 s, holding `own` or, without it, as the bot. The ring does not shrink,
/// so waiting in the middle wins nothing.
fn wins(own: Option<Pad>, mut rival: impl FnMut(&Bout) -> Pad) -> usize {
    let is_won = |&seed: &u64| {
        let mut bout = Bout::new(Rules::new(2), Tuning { grace_ticks: u16::MAX, ..Tuning::default() }, seed);
        while bout.game().phase == Phase::Fight && bout.game().clock < 1800 {
            bout.tick(&[own, Some(rival(&bout))]);
        }
        bout.game().phase == Phase::RoundOver { winner: Some(0) }
    };
    (0..40).filter(is_won).count()
}

/// Mashes the pad, but heads back when far from the middle, or it would lose to anyone by walking out.
fn masher() -> impl FnMut(&Bout) -> Pad {
    let (mut rng, mut pad) = (Rng::new(5), Pad::default());
    move |bout| {
        if bout.game().clock.is_multiple_of(12) {
            pad = Pad::from_slice(&rng.next_u32().to_le_bytes());
        }
        let at = bout.position(1);
        if at.length() < fx!(3) { pad } else { Pad { stick: Stick::from_vec2(-at.normalize()), charge: false, ..pad } }
    }
}

#[test]
fn the_bot_pushes_out_an_idle_player() {
    let by_bot = wins(None, |_| Pad::default());
    assert!(by_bot >= 37, "{by_bot} of 40");
}

#[test]
fn the_bot_beats_a_random_player_whom_waiting_does_not() {
    let (by_bot, by_waiting) = (wins(None, masher()), wins(Some(Pad::default()), masher()));
    assert!(by_bot >= 36 && by_waiting <= 8, "{by_bot} and {by_waiting} of 40");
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
