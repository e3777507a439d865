//! The island and the armies on the first frame.

use tickback::{Cell, Filter, Simulation, Vec2, fx};
use tickback_games::skirmish::{Rules, Skirmish, Tuning};

fn start(rules: Rules, seed: u64) -> Simulation<'static, Skirmish> {
    Simulation::new(Tuning::default(), rules, seed).unwrap()
}

fn costs(sim: &Simulation<Skirmish>) -> Vec<u8> {
    sim.world().grid().unwrap().costs().to_vec()
}

#[test]
fn four_seats_have_the_same_ground_turned_and_the_seed_changes_it() {
    let [first, second] = [1, 2].map(|seed| start(Rules::new(4), seed));
    assert_ne!(costs(&first), costs(&second));
    let (grid, side) = (first.world().grid().unwrap(), first.game().map.side());
    for (x, y) in (0..side).flat_map(|x| (0..side).map(move |y| (x, y))) {
        assert_eq!(grid.cost(Cell::new(x, y)), grid.cost(Cell::new(side - 1 - y, x)), "at {x}, {y}");
    }
}

#[test]
fn all_open_ground_is_connected_and_no_soldier_starts_in_anything() {
    for (seed, players) in (0..12).zip([2, 3, 4].into_iter().cycle()) {
        let sim = start(Rules { units: 203, pitched: seed % 2 == 0, ..Rules::new(players) }, seed);
        let (mut open, side) = (costs(&sim), usize::from(sim.game().map.side()));
        let mut frontier = vec![side * side / 2 + side / 2];
        while let Some(cell) = frontier.pop() {
            if std::mem::take(&mut open[cell]) != 0 {
                frontier.extend([cell - 1, cell + 1, cell - side, cell + side]);
            }
        }
        assert!(open.iter().all(|&cost| cost == 0), "seed {seed} cuts off some ground");

        assert_eq!(sim.game().population(), 203);
        for (_, soldier) in sim.game().armies.iter().flat_map(|army| army.soldiers()) {
            let at = sim.world().body(soldier.body).unwrap().position();
            let radius = sim.assets().stats(soldier.kind).radius;
            assert!(sim.world().nearest(at, radius, Filter::new().excluding(soldier.body)).is_none(), "seed {seed}");
        }
    }
}

#[test]
fn the_largest_armies_start_on_the_island() {
    let sim = start(Rules { units: 32_000, ..Rules::new(2) }, 1);
    assert_eq!((sim.game().population(), sim.game().map.side()), (32_000, 512));
    let grid = sim.world().grid().unwrap();
    for (_, soldier) in sim.game().armies.iter().flat_map(|army| army.soldiers()) {
        let at = sim.world().body(soldier.body).unwrap().position();
        assert!(grid.cost(grid.cell_at(at).unwrap()) > 0 && at.distance(Vec2::ZERO) < fx!(254), "one is at {at:?}");
    }
}
