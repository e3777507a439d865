//! Golden scenes: together they use every feature of the engine, and each must give the same bits on every CPU.
//!
//! They detect change. Whether the physics is right is for other tests to say.
#![no_std]

mod play;
mod scenes;
mod scripted;

use core::fmt;

use tickback::{SIMULATION_REVISION, SimError};
use tickback_games::arena::{self, Arena};
use tickback_games::barrage::{self, Barrage};
use tickback_games::brawl::{self, Brawl};
use tickback_games::sumo::{self, Sumo};

use play::{Fingerprint, Player};
pub use scripted::Scripted;

/// The memory that [`report`] needs.
pub const MEMORY_BYTES: usize = 8 << 20;

/// Plays every scene, and prints a line for each: the simulation revision, its name and its fingerprint.
pub fn report(memory: &mut [u8], simd: bool, print: &mut dyn FnMut(fmt::Arguments)) {
    let mut line = |name: &str, result: Result<Fingerprint, SimError>| match result {
        Ok(fingerprint) => print(format_args!("{SIMULATION_REVISION} {name:<12} {fingerprint}")),
        Err(error) => panic!("{name}: {error}"),
    };
    let mut player = Player { memory, simd };
    for (index, scene) in (0..).zip(scenes::ALL) {
        line(scene.name, player.play::<Scripted>((), index, scene.frames, |game| game.reached));
    }
    line("sumo", player.play::<Sumo>(sumo::Tuning::default(), sumo::Rules::new(8), 1500, |game| game.round > 1));
    let hurt = |game: &Brawl| game.fighters.iter().any(|fighter| fighter.falls > 0);
    line("brawl", player.play::<Brawl>(brawl::Assets::default(), brawl::Rules::new(4), 1500, hurt));
    let killed = |game: &Arena| game.players.iter().any(|player| player.score > 1);
    line("arena", player.play::<Arena>(arena::Tuning::default(), arena::Rules::new(8), 900, killed));
    // Thin and brisk, so that every act fits the frames and a small machine's memory.
    let tuning = barrage::Tuning { lull_ticks: 30, act_health: 80, ..Default::default() };
    let rules = barrage::Rules { density: 1, ..barrage::Rules::new(2) };
    line("barrage", player.play::<Barrage>(tuning, rules, 1250, |game| game.boss.act == barrage::Act::Bloom));
}
