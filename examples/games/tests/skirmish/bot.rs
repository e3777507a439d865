//! The bot, in an empty seat and from outside.

use tickback::Simulation;
use tickback_games::bot_command;
use tickback_games::skirmish::{Order, Outcome, Rules, Skirmish, Tuning};

use crate::{War, duel};

#[test]
fn a_bot_plays_the_same_from_outside_as_in_an_empty_seat() {
    let rules = Rules { units: 24, side: Some(64), ..Rules::new(3) };
    let mut war = War::new(rules, Tuning::default());
    let mut empty = Simulation::<Skirmish>::new(Tuning::default(), rules, 1).unwrap();
    empty.tick(&[]).unwrap();
    let mut has_trained = false;
    for _ in 0..300 {
        let orders: Vec<_> = (0..3).filter_map(|seat| Some((seat, bot_command(&war.sim, seat)?))).collect();
        has_trained |= orders.iter().any(|(_, order)| matches!(order, Order::Train { .. }));
        war.tick(&orders);
        empty.tick(&[]).unwrap();
    }
    assert!(has_trained);
    assert_eq!(war.sim.checksum(), empty.checksum());
}

#[test]
fn a_bot_beats_a_player_who_does_nothing() {
    let tuning = Tuning { keep_health: 300, keep_income: 30, ..Tuning::default() };
    let mut sim = Simulation::<Skirmish>::new(tuning, Rules { rocks: true, ..duel(16) }, 1).unwrap();
    (0..6000).for_each(|_| sim.tick(&[Some([]), None]).unwrap());
    assert_eq!(sim.game().outcome, Some(Outcome::Won(1)));
}
