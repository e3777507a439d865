//! The example games, each played, recorded, replayed and compared by [`fuzz_game`].

use tickback::fx;
use tickback_games::Bot;
use tickback_games::arena::{self, Arena};
use tickback_games::barrage::{self, Act, Barrage};
use tickback_games::brawl::{self, Brawl};
use tickback_games::skirmish::{self, Skirmish};
use tickback_games::sumo::{self, Sumo};
use tickback_net::fuzz_game;

/// A game that the targets can start.
pub(crate) trait Example: Bot {
    /// Some valid match, whatever the bits.
    fn pick(bits: u8) -> (Self::Assets, Self::Setup);
}

impl Example for Sumo {
    fn pick(bits: u8) -> (sumo::Tuning, sumo::Rules) {
        let flag = |bit: u8| bits >> bit & 1 == 0;
        let (rounds, hazards, abilities) = (flag(3), flag(4), flag(5));
        let rules = sumo::Rules { players: (bits & 7).max(1) + 1, goal: bits >> 6, rounds, hazards, abilities };
        // Brisk, so that a short input reaches the end of a round.
        let tuning = sumo::Tuning {
            countdown_ticks: 5,
            grace_ticks: 20,
            closing_ticks: 200,
            pause_ticks: 5,
            cooldown_ticks: 40,
            ..Default::default()
        };
        (tuning, rules)
    }
}

impl Example for Brawl {
    fn pick(bits: u8) -> (brawl::Assets, brawl::Rules) {
        let (hazards, items) = (bits & 8 == 0, bits & 16 == 0);
        let rules = brawl::Rules { players: (bits & 3).max(1) + 1, stocks: bits >> 6, hazards, items };
        let mut assets = brawl::Assets { countdown_ticks: 5, ..Default::default() };
        assets.items.interval_ticks = 30;
        (assets, rules)
    }
}

impl Example for Arena {
    fn pick(bits: u8) -> (arena::Tuning, arena::Rules) {
        let (monsters, compensation) = (bits >> 3 & 3, bits & 32 == 0);
        let rules = arena::Rules { players: (bits & 7) + 2, monsters, goal: bits >> 6, compensation };
        // Frail, and with any muzzle believed, so that a short input of random shots kills someone.
        let (player_health, leeway) = (10, fx!(100));
        (arena::Tuning { player_health, leeway, absence_ticks: 5, fuse_ticks: 20, ..Default::default() }, rules)
    }
}

impl Example for Barrage {
    fn pick(bits: u8) -> (barrage::Tuning, barrage::Rules) {
        let (first_act, beams, bombs) = (Act::ALL[usize::from(bits >> 2 & 7) % 5], bits & 32 == 0, bits & 3 != 0);
        let players = (bits & 3).max(1) + 1;
        let rules = barrage::Rules { players, lives: bits >> 6, first_act, density: 1, beams, bombs };
        // Large targets and a frail boss, so that a short input reaches hits and the end of an act.
        let (core_radius, boss_radius, graze_radius) = (fx!(1), fx!(5), fx!(4));
        let sizes = barrage::Tuning { core_radius, boss_radius, graze_radius, ..Default::default() };
        (barrage::Tuning { lull_ticks: 5, act_health: 20, shield_ticks: 10, grazes_per_bomb: 3, ..sizes }, rules)
    }
}

impl Example for Skirmish {
    fn pick(bits: u8) -> (skirmish::Tuning, skirmish::Rules) {
        let (players, units) = ((bits & 3).max(1) + 1, u32::from(bits >> 2 & 7) * 3);
        let (endless, rocks, walls) = (bits & 32 == 0, bits & 64 == 0, bits & 128 == 0);
        let rules = skirmish::Rules { players, units, side: Some(64), pitched: true, endless, rocks, walls };
        // Frail, and with archers that see and reach a keep, so that a short input gets to the end of a match.
        let mut tuning = skirmish::Tuning { keep_health: 10, sight: fx!(24), ..Default::default() };
        tuning.kinds.iter_mut().for_each(|stats| stats.health = 10);
        tuning.kinds[skirmish::Kind::Archer as usize].reach = fx!(24);
        (tuning, rules)
    }
}

/// Panics if the match that `data` describes depends on how it is run, or if the same bytes, read as calls on a
/// playback and a kill-cam, show a wrong frame.
pub fn check(data: &[u8]) {
    crate::playback::check(data);
    match data {
        [game, bits, data @ ..] if game % 5 == 0 => play::<Sumo>(*bits, data),
        [game, bits, data @ ..] if game % 5 == 1 => play::<Arena>(*bits, data),
        [game, bits, data @ ..] if game % 5 == 2 => play::<Barrage>(*bits, data),
        [game, bits, data @ ..] if game % 5 == 3 => play::<Skirmish>(*bits, data),
        [_, bits, data @ ..] => play::<Brawl>(*bits, data),
        _ => {}
    }
}

fn play<G: Example>(bits: u8, data: &[u8]) {
    let (assets, setup) = G::pick(bits);
    fuzz_game::<G>(assets, setup, data).unwrap_or_else(|error| panic!("{}: {error}", G::NAME));
}
