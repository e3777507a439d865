//! Training, wells, walls, fights and the end.

use tickback::{Sight, Vec2, fx, vec2};
use tickback_games::skirmish::{Cue, Kind, Name, Order, Outcome, Piece, Rules, Squad, Tuning};

use crate::{War, duel};

#[test]
fn gold_buys_soldiers_who_go_to_the_rally_point_and_take_a_well() {
    let mut war = War::new(duel(0), Tuning { starting_gold: 50, ..Tuning::default() });
    war.order(1, Order::Rally(war.cell(Vec2::ZERO)));
    war.order(1, Order::Train { kind: Kind::Knight, count: 1000 });
    assert_eq!((war.army(1).gold, war.army(1).queued), (2, [0, 0, 2]));
    war.until(|war| war.game().wells[0].owner == Some(1));
    assert_eq!((war.army(1).size, war.army(1).queued), (2, [0; 3]));

    let before = [0, 1].map(|seat| war.army(seat).gold);
    let wells = war.game().wells.iter().filter(|well| well.owner == Some(1)).count() as u32;
    (0..60).for_each(|_| war.tick(&[]));
    assert_eq!([0, 1].map(|seat| war.army(seat).gold - before[seat]), [6, 6 + 4 * wells]);
}

#[test]
fn a_wall_hides_what_is_behind_it_and_is_walked_round_until_it_is_pulled_down() {
    let mut war = War::new(duel(2), Tuning::default());
    let (from, to, behind) = (war.cell(vec2!(-8.5, -3.5)), war.cell(vec2!(-8.5, 3.5)), vec2!(-6.5, 0.5));
    assert_eq!(war.sim.world().sight(0, behind), Sight::Now);
    war.order(0, Order::Build(from, to));
    assert_eq!((war.army(0).gold, war.sim.world().sight(0, behind)), (150 - 8 * 2, Sight::Before));

    war.order(1, Order::Demolish(from, to));
    war.order(0, Order::Move { squad: Squad::of([0]), to: war.cell(behind) });
    war.until(|war| war.position(0, 0).x > fx!(-8.5));
    assert!(war.position(0, 0).y.abs() > fx!(4));

    war.order(0, Order::Demolish(from, to));
    assert_eq!((war.sim.world().grid().unwrap().cost(from), war.army(0).wall_health(0)), (1, 0));
}

#[test]
fn equal_soldiers_fall_on_the_same_tick_and_their_slots_stay_empty_for_a_while() {
    let mut war = War::new(Rules { pitched: true, ..duel(2) }, Tuning::default());
    war.until(|war| war.game().population() < 2);
    assert_eq!(war.game().population(), 0);
    // Nine blows of 8 take a spearman's 70.
    assert_eq!(war.cues.iter().filter(|cue| matches!(cue, Cue::Strike { .. })).count(), 2 * 9);

    war.order(0, Order::Train { kind: Kind::Archer, count: 1 });
    war.until(|war| war.army(0).size == 1);
    assert!(war.army(0).soldier(0).is_none());
}

#[test]
fn an_attack_breaks_through_a_wall_and_wins_by_razing_the_keep() {
    let mut war = War::new(duel(1), Tuning { keep_health: 30, keep_damage: 1, wall_health: 8, ..Tuning::default() });
    war.order(1, Order::Build(war.cell(vec2!(9, -1)), war.cell(vec2!(9, 1))));
    war.order(0, war.game().charge(0, war.game().map.keep(1)));
    war.until(|war| war.sim.finished());
    assert_eq!(war.game().outcome, Some(Outcome::Won(0)));
    let fallen = war.cues.iter().filter_map(|cue| match cue {
        Cue::Fall { name: Name { piece, seat: 1, .. }, .. } => Some(*piece),
        _ => None,
    });
    assert_eq!(fallen.collect::<Vec<_>>(), [Piece::Wall, Piece::Wall, Piece::Wall, Piece::Keep]);
    assert!(war.army(0).soldier(0).unwrap().health < 70, "the keep never shot back");
}
