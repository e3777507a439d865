//! Saves a match of eight sumo bots in mid-fight, plays on, and prints as JSON what a browser must reach from there.

use std::error::Error;

use tickback::Simulation;
use tickback_games::sumo::{Rules, Sumo, Tuning};

const PLAYERS: u8 = 8;
const SAVED_AT: u32 = 200;
/// Enough for new rounds, which draw on the saved random generator.
const FRAMES: u32 = 3000;

fn main() -> Result<(), Box<dyn Error>> {
    let mut sim = Simulation::<Sumo>::new(Tuning::default(), Rules::new(PLAYERS), 7)?;
    (0..SAVED_AT).try_for_each(|_| sim.tick(&[]))?;
    let snapshot = sim.to_bytes()?;
    (0..FRAMES).try_for_each(|_| sim.tick(&[]))?;
    let checksum = sim.checksum();
    println!(
        r#"{{"players": {PLAYERS}, "snapshot": {snapshot:?}, "frames": {FRAMES}, "checksum": "{checksum:016x}"}}"#
    );
    Ok(())
}
