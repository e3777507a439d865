//! Measures one service process that holds 1,000 rooms of two, 100 of them relaying. It needs Linux.
//!
//! Run it with `cargo run --release -p tickback-rooms --example load`.

mod player;
mod process;
#[path = "../../tests/rooms/turn_client.rs"]
mod turn_client;

use std::error::Error;
use std::time::{Duration, Instant};

use futures_util::future::try_join_all;
use tickback_rooms_protocol::Intent;

use crate::player::{Carrier, Player};
use crate::process::ServiceProcess;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const ROOMS: u32 = 1000;
/// Half of them by TURN, and half by WebSocket.
const RELAYING_ROOMS: u32 = 100;
const SECONDS: u32 = 30;
const RATE: u32 = 60;
const PAYLOAD_BYTES: usize = 200;
const MIN_DELIVERED: f64 = 0.99;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    rlimit::increase_nofile_limit(u64::from(3 * ROOMS))?;
    let service = ServiceProcess::start()?;
    let empty_mb = service.peak_resident_mb()?;

    let mut players = Vec::new();
    for room in 0..ROOMS {
        let intent = Intent::Host { seats: 2, description: String::new() };
        let mut host = Player::enter(service.address, 2 * room, intent).await?;
        let mut guest = Player::enter(service.address, 2 * room + 1, Intent::Join(host.code())).await?;
        if room < RELAYING_ROOMS / 2 {
            let (to_host, to_guest) = (host.allocate().await?, guest.allocate().await?);
            host.bind_channel(to_guest).await?;
            guest.bind_channel(to_host).await?;
        } else if room < RELAYING_ROOMS {
            (host.carrier, guest.carrier) = (Carrier::WebSocket, Carrier::WebSocket);
        }
        players.extend([host, guest]);
    }

    let (start, cpu_before) = (Instant::now(), service.cpu_time()?);
    // Real players do not send in step, and sending in step would let the service work in batches.
    let first_send = |n| start + Duration::from_secs(1) / RATE * n / (2 * RELAYING_ROOMS);
    let tasks = tokio::task::LocalSet::new();
    let playing = players.into_iter().zip(0..).map(|(player, n)| tasks.spawn_local(player.play(first_send(n))));
    let players = tasks.run_until(try_join_all(playing)).await?.into_iter().collect::<Result<Vec<_>>>()?;
    let cpu = (service.cpu_time()? - cpu_before).as_secs_f64() / f64::from(SECONDS);

    println!(
        "{ROOMS} rooms of two, {RELAYING_ROOMS} relaying {RATE} datagrams of {PAYLOAD_BYTES} bytes a second each way"
    );
    println!("resident memory: {:.1} MB at most, {empty_mb:.1} MB when empty", service.peak_resident_mb()?);
    println!("CPU: {:.1}% of one core over {SECONDS} s", 100.0 * cpu);
    let relaying = &players[..2 * RELAYING_ROOMS as usize];
    let (by_turn, by_websocket) = relaying.split_at(relaying.len() / 2);
    for (carrier, players) in [("TURN", by_turn), ("WebSocket", by_websocket)] {
        let sent = players.len() as u32 * RATE * SECONDS;
        let share = f64::from(players.iter().map(|it| it.received).sum::<u32>()) / f64::from(sent);
        println!("delivered by {carrier}: {:.2}% of {sent}", 100.0 * share);
        if share < MIN_DELIVERED {
            return Err(format!("{carrier} delivered less than {}%", 100.0 * MIN_DELIVERED).into());
        }
    }
    Ok(())
}
