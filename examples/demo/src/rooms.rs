//! Meeting through a room service, for `play` and `match`.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use tickback::Game;
use tickback_net::{HostTransport, MemoryTransport, Transport, UdpListener, UdpTransport};
use tickback_online::{OnlineSettings, Room};

const POLL_INTERVAL: Duration = Duration::from_millis(5);

#[derive(Args)]
#[command(next_help_heading = "Rooms")]
pub(crate) struct RoomArgs {
    /// Meet through the room service at this address, such as wss://rooms.example.com or ws://192.0.2.7:7780
    #[arg(long, value_name = "URL")]
    rooms: Option<String>,
    /// Never connect directly, so that the others do not learn this machine's address
    #[arg(long, requires = "rooms")]
    relay_only: bool,
}

impl RoomArgs {
    pub(crate) fn is_given(&self) -> bool {
        self.rooms.is_some()
    }

    /// `None` without `--rooms`.
    pub(crate) fn settings<G: Game>(&self) -> Option<OnlineSettings> {
        let mut settings = OnlineSettings::new::<G>(self.rooms.as_ref()?);
        settings.relay_only = self.relay_only;
        Some(settings)
    }
}

/// Blocks until `is_done` holds for all of the rooms.
pub(crate) fn wait_until(rooms: &mut [Room], is_done: impl Fn(&Room) -> bool) -> Result<()> {
    while !rooms.iter().all(&is_done) {
        std::thread::sleep(POLL_INTERVAL);
        rooms.iter_mut().try_for_each(|room| room.update(POLL_INTERVAL))?;
    }
    Ok(())
}

/// Blocks until the service has let this machine in.
pub(crate) fn enter(mut room: Room) -> Result<Room> {
    wait_until(std::slice::from_mut(&mut room), |room| room.code().is_some())?;
    Ok(room)
}

/// Such as `direct`, or `2 direct, 1 relay`.
pub(crate) fn describe_paths(paths: impl IntoIterator<Item = tickback_online::Path>) -> String {
    let mut counts = BTreeMap::new();
    paths.into_iter().for_each(|path| *counts.entry(path).or_insert(0) += 1);
    let describe = |(path, count)| if counts.len() == 1 { format!("{path}") } else { format!("{count} {path}") };
    counts.iter().map(describe).collect::<Vec<_>>().join(", ")
}

/// Any of the demo's transports, of which one is a room.
pub(crate) trait Carrier: Transport {
    fn room(&self) -> Option<&Room> {
        None
    }
}

impl Carrier for MemoryTransport {}
impl Carrier for UdpListener {}
impl Carrier for UdpTransport {}

impl Carrier for Room {
    fn room(&self) -> Option<&Room> {
        Some(self)
    }
}

impl<T: Carrier> Carrier for HostTransport<T> {
    fn room(&self) -> Option<&Room> {
        self.inner().room()
    }
}
