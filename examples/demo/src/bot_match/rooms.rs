//! `match --rooms`: the bots meet in a room, as players would.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result};
use tickback_net::{MemberChange, PeerId, PeerProfile, Transport};
use tickback_online::{OnlineSettings, Path, Room};

use crate::rooms::{describe_paths, enter, wait_until};

/// The path that each pair of machines last used.
type Paths = Arc<Mutex<BTreeMap<(PeerId, PeerId), Path>>>;

pub(super) struct Meeting {
    settings: OnlineSettings,
    code: String,
    /// Each bot's place, and the server's as `None`, until its thread takes it.
    rooms: Mutex<BTreeMap<Option<usize>, Room>>,
    paths: Paths,
}

/// The service gives a restarted program its place back by its name.
fn named(settings: &OnlineSettings, bot: Option<usize>) -> OnlineSettings {
    let mut settings = settings.clone();
    settings.name = bot.map_or("server".into(), |seat| format!("bot {seat}"));
    settings
}

impl Meeting {
    /// Fills a room, one at a time so that the seats are in order. A server is its host.
    pub(super) fn hold(settings: OnlineSettings, bots: usize, has_server: bool) -> Result<Self> {
        let machines: Vec<_> = has_server.then_some(None).into_iter().chain((0..bots).map(Some)).collect();
        let host = Room::host(named(&settings, machines[0]), machines.len());
        let mut rooms = vec![enter(host.context("a room cannot be opened for the bots and any server")?)?];
        let code = rooms[0].code().context("the room has no code")?.to_string();
        for &machine in &machines[1..] {
            rooms.push(Room::join(named(&settings, machine), &code)?);
            wait_until(&mut rooms, |room| room.code().is_some())?;
        }
        rooms[0].start()?;
        wait_until(&mut rooms, Room::has_started)?;
        Ok(Self {
            settings,
            code,
            rooms: Mutex::new(machines.into_iter().zip(rooms).collect()),
            paths: Paths::default(),
        })
    }

    /// A machine that has taken its place before joins again by the code.
    pub(super) fn take_room(&self, bot: Option<usize>) -> Result<Room> {
        let first = self.rooms.lock().ok().and_then(|mut rooms| rooms.remove(&bot));
        first.map_or_else(|| enter(Room::join(named(&self.settings, bot), &self.code)?), Ok)
    }

    pub(super) fn paths(&self) -> String {
        describe_paths(self.paths.lock().iter().flat_map(|paths| paths.values().copied()))
    }
}

/// A room that notes the paths that it sends on, while the other end is still there.
pub(super) struct Watched {
    room: Room,
    own: PeerId,
    paths: Paths,
}

impl Watched {
    pub(super) fn new(room: Room, meeting: &Meeting) -> Self {
        let own = room.members().find(|member| member.is_local).map_or(PeerId(0), |member| member.id);
        Self { room, own, paths: meeting.paths.clone() }
    }
}

impl Transport for Watched {
    fn send(&mut self, to: PeerId, datagram: &[u8]) -> io::Result<()> {
        if let (Some(path), Ok(mut paths)) = (self.room.path(to), self.paths.lock()) {
            paths.insert((self.own.min(to), self.own.max(to)), path);
        }
        self.room.send(to, datagram)
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
        self.room.receive(buffer)
    }

    fn pass_time(&mut self, elapsed: Duration) {
        self.room.pass_time(elapsed);
    }

    fn profile(&self, peer: PeerId) -> PeerProfile {
        self.room.profile(peer)
    }

    fn poll_member_change(&mut self) -> Option<MemberChange> {
        self.room.poll_member_change()
    }
}
