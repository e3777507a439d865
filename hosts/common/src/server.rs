//! An authoritative server, which plays no seat itself, and the way to call one.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, ToSocketAddrs};
use std::time::Duration;

use tickback::view::View;
use tickback_net::{
    ClientSettings, Connection, Key, Notice, Server, ServerSettings, SimulatedLink, Status, UdpListener, UdpTransport,
};

use crate::fault::{Fallible, Fault};
use crate::networked::EVIDENCE_FRAMES;
use crate::{Hosted, Sim};
use crate::{Mode, News, Options, Picture, Progress};

pub type Call = Connection<SimulatedLink<UdpTransport>>;

pub fn key(password: &str) -> Option<Key> {
    (!password.is_empty()).then(|| Key::from_phrase(password))
}

pub fn call(address: &str, password: &str, options: &Options) -> Fallible<Call> {
    let server = address.to_socket_addrs()?.min_by_key(|address| address.is_ipv6());
    let server = server.ok_or_else(|| Fault::new("the name has no address"))?;
    let own: IpAddr = match server.ip() {
        loopback if loopback.is_loopback() => loopback,
        IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    };
    let mut socket = UdpTransport::bind((own, 0))?;
    let peer = socket.add_peer(server);
    let settings =
        key(password).into_iter().fold(ClientSettings::new().evidence_frames(EVIDENCE_FRAMES), ClientSettings::key);
    Ok(Connection::new(SimulatedLink::new(socket, options.link(), options.seed)?, peer, settings)?)
}

pub struct Serving<G: Hosted> {
    server: Server<Sim<G>, SimulatedLink<UdpListener>>,
    view: View<'static, G>,
}

impl<G: Hosted> Serving<G> {
    pub fn new(sim: Sim<G>, listener: UdpListener, key: Option<Key>, options: &Options) -> Fallible<Self> {
        let (view, recorder) = (View::new(&sim, options.feel)?, options.recorder(&sim)?);
        let settings = key.into_iter().fold(
            ServerSettings::new()
                .evidence_frames(EVIDENCE_FRAMES)
                .wait_for(options.server_waits_for.min(options.seats())),
            ServerSettings::key,
        );
        let mut server = Server::new(sim, SimulatedLink::new(listener, options.link(), options.seed)?, settings)?;
        if let Some(recorder) = recorder {
            server.record(recorder);
        }
        Ok(Self { server, view })
    }
}

impl<G: Hosted> Mode<G> for Serving<G> {
    fn update(&mut self, picture: &mut Picture<G>) -> Fallible<Progress> {
        let status = self.server.update(picture.elapsed.real)?;
        self.view.follow(self.server.sim(), 1.0, picture.elapsed.real);
        picture.news.extend(std::iter::from_fn(|| self.server.poll_event()).map(News::Event));
        while let Some(notice) = self.server.poll_notice() {
            picture.news.extend(match notice {
                Notice::SeatTaken { seat, .. } => Some(News::SeatTaken(seat)),
                Notice::SeatEmptied { seat, .. } => Some(News::SeatEmptied(seat)),
                Notice::Desync { frame, .. } => {
                    Some(News::Warned(format!("a client differed on frame {frame}, and is being repaired")))
                }
                Notice::RecordingFailed { .. } => self
                    .server
                    .recording_error()
                    .map(|error| News::Warned(format!("the recording has stopped: {error}"))),
                _ => None,
            });
        }
        Ok(match status {
            Status::Connecting => Progress::Waiting,
            _ if status.is_over() => Progress::Finished,
            _ => Progress::Playing,
        })
    }

    fn sim(&self) -> &Sim<G> {
        self.server.sim()
    }

    fn view(&self) -> &View<'static, G> {
        &self.view
    }

    fn checksum(&mut self) -> u64 {
        self.server.checksum()
    }

    fn leave(&mut self) {
        self.server.close();
        let _ = self.server.update(Duration::ZERO);
    }
}
