//! A player's place in a room, which is also the transport of the room's match.

use std::collections::VecDeque;
use std::io;
use std::time::Duration;

use tickback_net::{Lobby, MemberChange, PeerId, PeerProfile, Player, SessionSettings, Transport};
use tickback_rooms_protocol::{Intent, MAX_DESCRIPTION_BYTES, MAX_SEATS, MemberId, ToPlayer, ToService};

use crate::platform::{Links, PlatformLinks};
use crate::roster::{Entry, Roster, peer_id};
use crate::route::encode_signal;
use crate::service::Service;
use crate::url::ServiceUrl;
use crate::{Member, OnlineError, OnlineSettings, Path, RoomCode};

/// With a browser's SCTP and DTLS and a relay's header, this still fits one packet.
const MAX_DATAGRAM_BYTES: usize = 1100;
/// From the service, and from the links, so that a flood cannot hold up a frame. As many datagrams may wait.
const MAX_READS_PER_UPDATE: usize = 4096;
/// Through a longer gap this program was not listening, so the silence says nothing of the other end.
const MAX_STEP: Duration = Duration::from_millis(100);
/// How long a room that has not started waits for a lost service.
const OUTAGE_PATIENCE: Duration = Duration::from_secs(10);

/// A place in a room of a `tickback-rooms` service.
///
/// Call [`update`](Self::update) once for each picture until the room [has started](Self::has_started), and then
/// [`into_lobby`](Self::into_lobby). The room is a [`Transport`], and whatever owns it keeps it up to date.
///
/// Dropping it before the start gives up the place. After that, the place is kept for a restarted program.
pub struct Room {
    service: Service,
    /// `None` until the service has answered.
    roster: Option<Roster>,
    relay_only: bool,
    is_ready: bool,
    /// The host has called `start`.
    is_starting: bool,
    now: Duration,
    inbox: VecDeque<(MemberId, Vec<u8>)>,
}

/// Ways into a room. None blocks, and what the service answers comes from [`update`](Self::update).
impl Room {
    /// Opens a room with 1 to 64 seats, and takes the first.
    pub fn host(settings: OnlineSettings, seats: usize) -> Result<Self, OnlineError> {
        let description = settings.description.clone();
        OnlineError::check_range("the bytes in a room's description", description.len(), 0, MAX_DESCRIPTION_BYTES)?;
        Self::new(settings, Intent::Host { seats: seat_count(seats)?, description })
    }

    /// Takes a seat in the room with this code, in any letter case. It may be before the start, in the middle of the
    /// match, or after this program has restarted.
    pub fn join(settings: OnlineSettings, code: &str) -> Result<Self, OnlineError> {
        Self::new(settings, Intent::Join(code.parse()?))
    }

    /// Enters the room with this code as a spectator, at any time.
    pub fn watch(settings: OnlineSettings, code: &str) -> Result<Self, OnlineError> {
        Self::new(settings, Intent::Watch(code.parse()?))
    }

    /// Meets the next players of this game and build who ask for the same number. The room starts when it is full.
    pub fn quick_match(settings: OnlineSettings, players: usize) -> Result<Self, OnlineError> {
        Self::new(settings, Intent::QuickMatch(seat_count(players)?))
    }

    fn new(settings: OnlineSettings, intent: Intent) -> Result<Self, OnlineError> {
        let is_ready = matches!(intent, Intent::QuickMatch(_));
        let (url, hello) = (ServiceUrl::parse(&settings.url)?, settings.hello(intent)?);
        let service = Service::new(url, settings.root_certificate, hello);
        let (roster, is_starting, now, inbox) = Default::default();
        Ok(Self { service, roster, relay_only: settings.relay_only, is_ready, is_starting, now, inbox })
    }
}

fn seat_count(seats: usize) -> Result<u8, OnlineError> {
    OnlineError::check_range("the number of seats", seats, 1, MAX_SEATS.into()).map(|()| seats as u8)
}

/// Before the match.
impl Room {
    /// Talks to the service and looks for paths. It fails if this player is refused, or the service cannot be reached.
    /// Once the room has started it never fails, since a match may not need the service.
    pub fn update(&mut self, elapsed: Duration) -> Result<(), OnlineError> {
        self.pass_time(elapsed);
        let patience = if self.roster.is_some() { OUTAGE_PATIENCE } else { Duration::ZERO };
        self.service.failure(patience).filter(|_| !self.has_started()).map_or(Ok(()), Err)
    }

    /// Says whether this player is ready, which at first it is not. The room starts by itself when every seat has a
    /// player who is.
    pub fn set_ready(&mut self, is_ready: bool) {
        if std::mem::replace(&mut self.is_ready, is_ready) != is_ready {
            self.service.send(ToService::Ready(is_ready));
        }
    }

    /// As the host, starts the room with those who are in it. Latecomers can take the other seats.
    pub fn start(&mut self) -> Result<(), OnlineError> {
        if !self.is_host() {
            return Err(OnlineError::NotHost);
        }
        if !std::mem::replace(&mut self.is_starting, true) {
            self.service.send(ToService::Start);
        }
        Ok(())
    }

    /// Whether the seats are fixed, and the match may begin.
    pub fn has_started(&self) -> bool {
        self.roster.as_ref().is_some_and(|roster| roster.started_by.is_some())
    }

    /// The lobby of a match between peers, as a player or a spectator. Those who come later are let in by themselves.
    pub fn into_lobby(self, settings: SessionSettings) -> Result<Lobby<Self>, OnlineError> {
        let players = self.players();
        match (self.has_started(), self.seat().is_some()) {
            (false, _) => Err(OnlineError::NotStarted),
            (true, true) => Ok(Lobby::new(&players, self, settings)?),
            (true, false) => Ok(Lobby::spectate(&players, self, settings)?),
        }
    }
}

/// What to show.
impl Room {
    /// What the others type, once the service has answered.
    pub fn code(&self) -> Option<RoomCode> {
        Some(self.roster.as_ref()?.code)
    }

    /// The host's [description](OnlineSettings::description), once the service has answered.
    pub fn description(&self) -> Option<&str> {
        Some(&self.roster.as_ref()?.description)
    }

    /// Everyone in the room, this machine included, in the order of their arrival.
    pub fn members(&self) -> impl Iterator<Item = Member> {
        self.roster.iter().flat_map(move |roster| {
            roster.present().map(move |Entry { member, .. }| Member {
                id: peer_id(member.id),
                name: member.name.clone(),
                seat: member.seat.map(usize::from),
                is_ready: member.is_ready,
                is_connected: member.is_connected,
                is_local: member.id == roster.you,
                path: self.path(peer_id(member.id)),
            })
        })
    }

    /// Who has each of the room's seats, as a lobby or a session takes them. The seat of a player who is out of
    /// reach is empty. So is the list, until the service has answered.
    pub fn players(&self) -> Vec<Player> {
        let Some(roster) = &self.roster else { return Vec::new() };
        let mut players = vec![Player::Empty; roster.seats];
        for Entry { member, .. } in roster.present().filter(|it| it.member.id == roster.you || it.is_reachable()) {
            if let Some(player) = member.seat.and_then(|seat| players.get_mut(usize::from(seat))) {
                *player = if member.id == roster.you { Player::Local } else { Player::Remote(peer_id(member.id)) };
            }
        }
        players
    }

    /// This machine's seat, or `None` for a spectator and until the service has answered.
    pub fn seat(&self) -> Option<usize> {
        self.roster.as_ref()?.own_seat().map(usize::from)
    }

    /// The player in the first seat, or the one who had it at the start. A listen server runs there.
    pub fn host_id(&self) -> Option<PeerId> {
        self.roster.as_ref()?.host().map(peer_id)
    }

    /// Whether this machine is the [host](Self::host_id). None is until the service has answered.
    pub fn is_host(&self) -> bool {
        self.roster.as_ref().is_some_and(|roster| roster.host() == Some(roster.you))
    }

    /// How datagrams reach a member now, or `None` if nothing does.
    pub fn path(&self, peer: PeerId) -> Option<Path> {
        let entry = self.roster.as_ref()?.entry(peer)?;
        entry.route.path().or((self.service.is_open() && entry.is_on_service()).then_some(Path::WebSocket))
    }

    /// Why the service is out of reach, if it is. Until it is back, nobody can join and no new path is found.
    pub fn service_error(&self) -> Option<OnlineError> {
        self.service.failure(Duration::ZERO)
    }
}

impl Room {
    fn read(&mut self, message: ToPlayer) {
        if let ToPlayer::Welcome(welcome) = message {
            self.roster = Some(Roster::welcome(self.roster.take(), welcome, &self.service.url.host, self.relay_only));
            if !self.has_started() {
                self.service.send(ToService::Ready(self.is_ready));
                if self.is_starting && self.is_host() {
                    self.service.send(ToService::Start);
                }
            }
            return self.remember_place();
        }
        let Some(Roster { entries, links, started_by, .. }) = &mut self.roster else { return };
        match message {
            ToPlayer::Member(member) => self.roster.iter_mut().for_each(|roster| roster.set(member.clone())),
            ToPlayer::Left(id) => entries.get_mut(&id).into_iter().for_each(|entry| entry.has_left = true),
            ToPlayer::Started(host) => {
                *started_by = Some(host);
                self.remember_place();
            }
            ToPlayer::Signal(from, signal) => {
                let answer = entries.get_mut(&from).and_then(|it| it.route.receive_signal(signal, self.now, links));
                answer.iter().for_each(|answer| self.service.send(ToService::Signal(from, answer)));
            }
            ToPlayer::Datagram(from, datagram) => self.deliver(from, datagram),
            ToPlayer::Welcome(_) | ToPlayer::Refused(_) | ToPlayer::Pong => {}
        }
    }

    /// Before the start, a player who has lost its place may take another. After it, only the same one will do.
    fn remember_place(&mut self) {
        let Some(roster) = &self.roster else { return };
        self.service.set_intent(match (roster.started_by, roster.own_seat()) {
            (Some(_), _) => Intent::Resume(roster.code),
            (None, Some(_)) => Intent::Join(roster.code),
            (None, None) => Intent::Watch(roster.code),
        });
    }

    fn deliver(&mut self, from: MemberId, datagram: &[u8]) {
        let Some(entry) = self.roster.as_mut().and_then(|roster| roster.entries.get_mut(&from)) else { return };
        entry.note_datagram(self.now);
        if self.inbox.len() == MAX_READS_PER_UPDATE {
            self.inbox.pop_front();
        }
        self.inbox.push_back((from, datagram.to_vec()));
    }

    /// Reads one frame from the links, if one has come.
    fn read_frame(&mut self) -> Option<()> {
        let roster = self.roster.as_mut()?;
        let (from, frame) = roster.links.receive()?;
        if let Some(datagram) = roster.entries.get_mut(&from).and_then(|it| it.route.receive(&frame, self.now)) {
            self.deliver(from, datagram);
        }
        Some(())
    }
}

impl Transport for Room {
    fn send(&mut self, to: PeerId, datagram: &[u8]) -> io::Result<()> {
        if datagram.len() > MAX_DATAGRAM_BYTES {
            let message = format!("a room carries at most {MAX_DATAGRAM_BYTES} bytes in a datagram");
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        let (path, id) = (self.path(to), MemberId::try_from(to.0).ok());
        let Some((id, Roster { entries, links, .. })) = id.zip(self.roster.as_mut()) else { return Ok(()) };
        // A match goes on calling a player who has gone. That is a loss like any other.
        let Some(Entry { route, .. }) = entries.get_mut(&id) else { return Ok(()) };
        route.mark_used(self.now);
        if path == Some(Path::WebSocket) {
            self.service.send(ToService::Datagram(id, datagram));
        } else if !route.send(datagram, self.now, links)
            && let Some(error) = self.service_error()
        {
            return Err(io::Error::new(io::ErrorKind::NotConnected, error.to_string()));
        }
        Ok(())
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
        Ok(self.inbox.pop_front().map(|(from, datagram)| {
            let len = datagram.len().min(buffer.len());
            buffer[..len].copy_from_slice(&datagram[..len]);
            (peer_id(from), len)
        }))
    }

    fn pass_time(&mut self, elapsed: Duration) {
        self.now += elapsed.min(MAX_STEP);
        let mut bytes = Vec::new();
        for _ in 0..MAX_READS_PER_UPDATE {
            let Some(message) = self.service.receive(&mut bytes) else { break };
            self.read(message);
        }
        std::iter::from_fn(|| self.read_frame()).take(MAX_READS_PER_UPDATE).for_each(drop);
        let mut needs_service = false;
        if let Some(roster) = &mut self.roster {
            roster.links.update();
            needs_service = roster.update(self.now, self.service.is_open());
            while let Some((link, body)) = roster.links.poll_signal() {
                let signal = encode_signal::<PlatformLinks>(link.attempt, &body);
                self.service.send(ToService::Signal(link.member, &signal));
            }
        }
        self.service.update(self.now, needs_service);
    }

    fn profile(&self, peer: PeerId) -> PeerProfile {
        let mut profile = PeerProfile::default();
        profile.max_datagram_bytes = Some(MAX_DATAGRAM_BYTES);
        if let Some(entry) = self.roster.as_ref().and_then(|roster| roster.entry(peer)) {
            profile.secret = entry.member.secret;
        }
        profile
    }

    fn poll_member_change(&mut self) -> Option<MemberChange> {
        self.roster.as_mut()?.poll_change()
    }
}

impl Drop for Room {
    fn drop(&mut self) {
        if !self.has_started() {
            self.service.send(ToService::Leave);
        }
    }
}
