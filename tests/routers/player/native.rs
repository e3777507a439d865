//! The player as a program. It reads its orders from standard input, reports to standard output, and logs to standard
//! error.

mod player;

use std::io;
use std::time::{Duration, Instant};

use player::Player;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);

fn main() -> player::Result<()> {
    let log = tracing_subscriber::fmt::layer().with_writer(io::stderr);
    tracing_subscriber::registry().with(log).with(Targets::new().with_target("tickback", LevelFilter::INFO)).init();
    println!(r#"{{"loaded":true}}"#);
    let orders = io::read_to_string(io::stdin())?;
    let start = Instant::now();
    let mut player = Player::new(&orders, |line| println!("{line}"))?;
    while player.update(start.elapsed())? {
        let into_frame = Duration::from_nanos((start.elapsed().as_nanos() % FRAME.as_nanos()) as u64);
        std::thread::sleep(FRAME - into_frame);
    }
    Ok(())
}
