//! How orders are encoded, and what is done with those that no honest player sends.

use tickback::{Cell, Game, InputLayout, InputRow, Progress, Rng, vec2};
use tickback_games::skirmish::{Cue, Kind, Order, Refusal, Rules, Skirmish, Squad, Tuning};

use crate::{War, duel};

fn encoded_len(slots: &[u16]) -> usize {
    let squad = Squad::of(slots.iter().rev().copied());
    assert_eq!(squad.slots(u16::MAX).collect::<Vec<_>>(), slots);
    let mut row = InputRow::new(InputLayout::new(1, 0).unwrap().with_commands(Skirmish::COMMAND_BYTES).unwrap());
    row.set(0, Some(&[])).unwrap();
    row.set_command(0, &Order::Attack { squad, to: Cell::new(511, 511) }).unwrap();
    row.inputs().command_bytes(0).unwrap().len()
}

#[test]
fn a_squad_takes_a_few_bytes_as_a_block_and_a_bit_a_slot_at_worst() {
    let mut rng = Rng::new(1);
    let mut half_of = |slots: u16| (0..slots).filter(|_| rng.below(2) == 0).collect::<Vec<_>>();
    assert_eq!(encoded_len(&(1000..1500).collect::<Vec<_>>()), 11);
    assert!(encoded_len(&half_of(1000)) <= 125 + 8);
    let largest = Rules { units: Rules::MAX_UNITS, ..Rules::new(2) }.army_limit();
    assert!(encoded_len(&half_of(largest)) <= usize::from(largest) / 8 + 9);
    assert_eq!(encoded_len(&[]), 7);
}

#[test]
fn one_order_sends_500_soldiers_and_no_others() {
    let mut war = War::new(Rules { units: 1200, ..Rules::new(2) }, Tuning::default());
    war.order(1, Order::Move { squad: Squad::of(50..550), to: war.cell(vec2!(0, 0)) });
    let moving = |seat| -> Vec<u16> {
        let is_moving = |body| war.sim.world().unit(body).unwrap().progress == Progress::Moving;
        war.army(seat).soldiers().filter(|(_, soldier)| is_moving(soldier.body)).map(|(slot, _)| slot).collect()
    };
    assert_eq!((moving(0), moving(1)), (vec![], (50..550).collect()));
}

#[test]
fn an_order_that_is_not_allowed_changes_nothing_and_says_why() {
    let tuning = Tuning { starting_gold: 9, ..Tuning::default() };
    let [mut war, mut quiet] = [(); 2].map(|()| War::new(duel(2), tuning.clone()));
    let (far, home, everyone) = (Cell::new(64, 0), Cell::new(20, 36), Squad::of(0..9));
    let wall = |at| Order::Build(war.cell(at), war.cell(at));
    let cases = [
        (Order::Attack { squad: everyone.clone(), to: far }, Some(Refusal::OffMap)),
        (Order::Rally(Cell::new(0, u16::MAX)), Some(Refusal::OffMap)),
        (Order::Build(home, far), Some(Refusal::OffMap)),
        (Order::Train { kind: Kind::Spearman, count: u16::MAX }, Some(Refusal::NoGold)),
        (wall(vec2!(10, 10)), Some(Refusal::Unseen)),
        (wall(war.position(0, 0)), Some(Refusal::Occupied)),
        (wall(vec2!(-21, 4)), Some(Refusal::TooNear)),
        // These name only slots that nobody is in, or a keep.
        (Order::Hold(Squad::Runs(vec![(1, u16::MAX), (u16::MAX, u16::MAX), (0, 5)])), None),
        (Order::Move { squad: Squad::Bits { first: u16::MAX - 3, bytes: vec![255; 900] }, to: home }, None),
        (Order::Demolish(Cell::new(5, 32), Cell::new(60, 32)), None),
    ];
    for (order, why) in cases {
        war.order(0, order.clone());
        quiet.tick(&[]);
        assert_eq!(war.sim.checksum(), quiet.sim.checksum(), "{order:?}");
        let refusal = war.cues.drain(..).find(|cue| matches!(cue, Cue::Refused { .. }));
        assert_eq!(refusal, why.map(|why| Cue::Refused { seat: 0, why }), "{order:?}");
    }
}
