//! A small Bevy game on a Tickback session.
//!
//! `rules` is the game, `online` runs its session, `mirror` keeps entities in step with its bodies, and `looks` draws.

mod looks;
mod mirror;
mod online;
mod rules;

use std::net::SocketAddr;
use std::time::Duration;

use bevy::prelude::*;
use bevy::winit::WinitSettings;
use clap::{Parser, value_parser};
use tickback_net::LinkConditions;

use online::Match;

/// Two cannons race to shoot crates. Arrows or WASD drive and aim, and Space fires.
#[derive(Parser)]
struct Options {
    /// The score that wins
    #[arg(long, default_value_t = 25, value_parser = value_parser!(u8).range(1..))]
    goal: u8,
    /// The simulated round trip [default: 150 against the bot, 0 with --peer]
    #[arg(long, value_parser = value_parser!(u64).range(..=1000))]
    rtt_ms: Option<u64>,
    /// The percentage of datagrams to lose
    #[arg(long, default_value_t = 0, value_parser = value_parser!(u8).range(..=50))]
    loss: u8,
    /// Play another copy of this program at this UDP address, instead of the bot
    #[arg(long, requires_all = ["bind", "seat"])]
    peer: Option<SocketAddr>,
    /// The UDP address to listen on
    #[arg(long, requires = "peer")]
    bind: Option<SocketAddr>,
    /// 0 on one machine, and 1 on the other
    #[arg(long, requires = "peer", value_parser = value_parser!(u8).range(..2))]
    seat: Option<u8>,
}

fn start(options: Options) -> Result<Match> {
    let link = |default_ms| {
        let round_trip = Duration::from_millis(options.rtt_ms.unwrap_or(default_ms));
        LinkConditions::new().round_trip(round_trip).loss(f64::from(options.loss) / 100.0)
    };
    match (options.seat, options.bind, options.peer) {
        (Some(seat), Some(bind), Some(peer)) => Match::over_udp(options.goal, link(0), seat.into(), bind, peer),
        _ => Match::against_bot(options.goal, link(150)),
    }
}

fn main() -> AppExit {
    let online = match start(Options::parse()) {
        Ok(online) => online,
        Err(error) => {
            eprint!("error: {error}");
            return AppExit::error();
        }
    };
    App::new()
        .add_plugins((DefaultPlugins, online::plugin, mirror::plugin, looks::plugin))
        // The other machine waits for this one, so it must keep its pace when its window loses the focus.
        .insert_resource(WinitSettings::continuous())
        .insert_non_send(online)
        .run()
}
