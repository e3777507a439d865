//! A service, a small game, and players that go from a room to the end of a match.

use std::io;
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tickback::{Error, Game, Settings, Simulation, Start, Tick};
use tickback_net::{Lobby, Session, SessionSettings, Status};
use tickback_online::{OnlineSettings, Path, Room};
use tickback_rooms::{Config, Running};

pub(crate) fn config() -> Config {
    Config::new(([127, 0, 0, 1], 0).into())
}

pub(crate) fn serve(config: Config) -> (Running, OnlineSettings) {
    let service = tickback_rooms::spawn(config).unwrap();
    let settings = OnlineSettings::new::<Tally>(&format!("ws://{}", service.address()));
    (service, settings)
}

pub(crate) fn named(settings: &OnlineSettings, name: &str) -> OnlineSettings {
    let mut settings = settings.clone();
    settings.name = name.into();
    settings
}

/// Counts the ticks in which each seat was played. Its setup is the number of seats, and any command ends it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Tally(pub(crate) Vec<u32>);

impl Game for Tally {
    const NAME: &'static str = "tally";
    const BUILD: &'static str = "1.0";
    type Assets = ();
    type Setup = u8;
    type Input = [u8; 1];
    type Command = [u8; 12];
    type Event = ();

    fn seats(seats: &u8) -> usize {
        usize::from(*seats)
    }

    fn settings(_: &u8) -> Settings {
        Settings::new()
    }

    fn start(seats: &u8, _: &mut Start<Self>) -> Result<Self, Error> {
        Ok(Self(vec![0; usize::from(*seats)]))
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        tick.seats().for_each(|seat| self.0[seat.index] += u32::from(seat.input.is_some()));
        if tick.commands().next().is_some() {
            tick.finish();
        }
    }
}

/// The command that ends a match. It is text, so that it can be looked for on the wire.
pub(crate) const LAST_WORDS: [u8; 12] = *b"game is over";

/// Calls `step` with the true elapsed time until it says that it is done.
#[track_caller]
pub(crate) fn until(mut step: impl FnMut(Duration) -> bool) {
    let (began, mut last) = (Instant::now(), Instant::now());
    while !step(std::mem::replace(&mut last, Instant::now()).elapsed()) {
        assert!(began.elapsed() < Duration::from_secs(30), "it never came to pass");
        thread::sleep(Duration::from_millis(4));
    }
}

#[track_caller]
pub(crate) fn update_until(rooms: &mut [Room], is_done: impl Fn(&Room) -> bool) {
    until(|elapsed| {
        rooms.iter_mut().for_each(|room| room.update(elapsed).unwrap());
        rooms.iter().all(&is_done)
    });
}

/// A room of `seats` that has not started, with a player for each of the settings.
pub(crate) fn gather(seats: usize, players: &[OnlineSettings]) -> (Vec<Room>, String) {
    let mut rooms = vec![Room::host(players[0].clone(), seats).unwrap()];
    update_until(&mut rooms, |room| room.code().is_some());
    let code = rooms[0].code().unwrap().to_string();
    for (index, settings) in players.iter().enumerate().skip(1) {
        rooms.push(Room::join(settings.clone(), &code).unwrap());
        update_until(&mut rooms, |room| room.members().count() == index + 1);
    }
    (rooms, code)
}

pub(crate) enum Machine {
    Room(Box<Room>),
    Lobby(Box<Lobby<Room>>),
    Session(Box<Session<Simulation<'static, Tally>, Room>>),
}

impl Machine {
    fn update(self, elapsed: Duration) -> Self {
        match self {
            Self::Room(room) if room.has_started() => {
                let seats = room.players().len() as u8;
                let mut lobby = room.into_lobby(SessionSettings::new()).unwrap();
                if lobby.is_host() {
                    lobby.propose(&seats, 7).unwrap();
                }
                Self::Lobby(lobby.into())
            }
            Self::Room(mut room) => {
                room.update(elapsed).unwrap();
                Self::Room(room)
            }
            Self::Lobby(mut lobby) => {
                lobby.update(elapsed).unwrap();
                let Some((seats, seed)) = lobby.terms().unwrap() else { return Self::Lobby(lobby) };
                Self::Session(lobby.start(Simulation::new((), seats, seed).unwrap()).unwrap().into())
            }
            Self::Session(mut session) => {
                session.update_with(elapsed, |seat, sim| [(sim.frame() / 7) as u8 ^ seat as u8]).unwrap();
                Self::Session(session)
            }
        }
    }
}

pub(crate) type Playing = Session<Simulation<'static, Tally>, Room>;

pub(crate) struct Match(pub(crate) Vec<Machine>);

impl Match {
    pub(crate) fn start(mut rooms: Vec<Room>) -> Self {
        rooms[0].start().unwrap();
        let mut started = Self(rooms.into_iter().map(|room| Machine::Room(room.into())).collect());
        started.play(10);
        started
    }

    pub(crate) fn add(&mut self, room: Room) {
        self.0.push(Machine::Room(room.into()));
    }

    /// Takes every machine that is in a session to the lobby of a match with the seed 8.
    pub(crate) fn rematch(&mut self) {
        let next = |machine| {
            let Machine::Session(session) = machine else { return machine };
            let seats = *session.sim().setup();
            let mut lobby = session.into_lobby();
            if lobby.is_host() {
                lobby.propose(&seats, 8).unwrap();
            }
            Machine::Lobby(lobby.into())
        };
        self.0 = self.0.drain(..).map(next).collect();
    }

    pub(crate) fn session(&mut self, index: usize) -> &mut Playing {
        let Machine::Session(session) = &mut self.0[index] else { panic!("machine {index} is not in the match") };
        session
    }

    pub(crate) fn pass(&mut self, time: Duration) {
        let end = Instant::now() + time;
        until(|elapsed| {
            self.0 = self.0.drain(..).map(|machine| machine.update(elapsed)).collect();
            Instant::now() >= end
        });
    }

    #[track_caller]
    pub(crate) fn until(&mut self, is_done: impl Fn(&Playing) -> bool) {
        until(|elapsed| {
            self.0 = self.0.drain(..).map(|machine| machine.update(elapsed)).collect();
            self.0.iter().all(|machine| matches!(machine, Machine::Session(session) if is_done(session)))
        });
    }

    /// Until everyone is playing, and has confirmed `frames` more.
    #[track_caller]
    pub(crate) fn play(&mut self, frames: u32) {
        self.until(|session| session.status() == Status::Playing);
        let target = (0..self.0.len()).map(|index| self.session(index).confirmed()).max().unwrap() + frames;
        self.until(|session| session.confirmed() >= target);
    }

    #[track_caller]
    pub(crate) fn until_paths_are(&mut self, path: Path) {
        self.until(|session| session.transport().members().all(|it| it.is_local || it.path == Some(path)));
    }

    /// Ends the match, checks that it has one result, and gives that.
    #[track_caller]
    pub(crate) fn finish(&mut self) -> Vec<u32> {
        let first = self.session(0);
        let seat = (0..64).find(|&seat| first.is_local(seat)).unwrap();
        first.send_command(seat, &LAST_WORDS).unwrap();
        self.until(|session| session.status().is_over());
        let checksum = self.session(0).checksum();
        for index in 0..self.0.len() {
            let session = self.session(index);
            assert_eq!((session.status(), session.checksum()), (Status::Finished, checksum), "machine {index}");
        }
        self.session(0).sim().game().0.clone()
    }
}

/// Stands between players and the service's TCP port, keeps what passes, and can cut the connections.
pub(crate) struct Tap {
    pub(crate) address: SocketAddr,
    pub(crate) to_players: Arc<Mutex<Vec<u8>>>,
    streams: Arc<Mutex<Vec<TcpStream>>>,
}

struct Copying(TcpStream, Arc<Mutex<Vec<u8>>>);

impl io::Write for Copying {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1.lock().unwrap().extend(bytes);
        self.0.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Tap {
    pub(crate) fn new(service: SocketAddr) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let tap = Self { address: listener.local_addr().unwrap(), to_players: Arc::default(), streams: Arc::default() };
        let (to_players, streams) = (tap.to_players.clone(), tap.streams.clone());
        thread::spawn(move || {
            for player in listener.incoming().flatten() {
                let Ok(service) = TcpStream::connect(service) else { continue };
                streams.lock().unwrap().push(player.try_clone().unwrap());
                for (from, to, kept) in [(&player, &service, Arc::default()), (&service, &player, to_players.clone())] {
                    let (mut from, mut to) = (from.try_clone().unwrap(), Copying(to.try_clone().unwrap(), kept));
                    to.0.set_nodelay(true).unwrap();
                    thread::spawn(move || {
                        _ = io::copy(&mut from, &mut to);
                        _ = to.0.shutdown(Shutdown::Both);
                    });
                }
            }
        });
        tap
    }

    pub(crate) fn cut(&self) -> usize {
        self.streams.lock().unwrap().drain(..).filter(|stream| stream.shutdown(Shutdown::Both).is_ok()).count()
    }
}
