//! A peer's session or a server's client.

use std::time::Duration;

use tickback::script::Value;
use tickback::view::View;
use tickback_net::replay::{Header, ReplayError};
use tickback_net::{
    Client, MemoryTransport, Monitor, Notice, Participant, Player, Presenter, Session, SimulatedLink, Status,
    UdpTransport,
};
use tickback_online::Room;

use crate::fault::{Fallible, Fault};
use crate::meeting::company_of;
use crate::{Company, Meeting, Mode, News, Options, Picture, Progress, desync};
use crate::{Hosted, Sim};

/// A script's user has no setting for this, so it is enough to find a desync's first frame on a slow link and a busy machine.
pub(crate) const EVIDENCE_FRAMES: u32 = 96;

/// What [`Participant`] leaves to each kind of machine.
pub trait Machine<G: Hosted>: Participant<Sim = Sim<G>> + Sized {
    /// Whether it plays on after a desync, as a server's client does. Between peers the match stops.
    const IS_REPAIRED: bool = false;

    fn evidence(&mut self, header: Header, out: &mut Vec<u8>) -> Result<(), ReplayError>;

    fn room(&self) -> Option<&Room> {
        None
    }

    fn into_meeting(self) -> Option<Meeting> {
        None
    }
}

impl<G: Hosted> Machine<G> for Session<Sim<G>, SimulatedLink<Room>> {
    fn evidence(&mut self, header: Header, out: &mut Vec<u8>) -> Result<(), ReplayError> {
        self.write_evidence(header, out)
    }

    fn room(&self) -> Option<&Room> {
        Some(self.transport().inner())
    }

    fn into_meeting(self) -> Option<Meeting> {
        Some(Meeting::Lobby { lobby: Box::new(self.into_lobby()), has_proposed: false })
    }
}

impl<G: Hosted> Machine<G> for Session<Sim<G>, SimulatedLink<MemoryTransport>> {
    fn evidence(&mut self, header: Header, out: &mut Vec<u8>) -> Result<(), ReplayError> {
        self.write_evidence(header, out)
    }
}

impl<G: Hosted> Machine<G> for Client<Sim<G>, SimulatedLink<UdpTransport>> {
    const IS_REPAIRED: bool = true;

    fn evidence(&mut self, header: Header, out: &mut Vec<u8>) -> Result<(), ReplayError> {
        self.write_evidence(header, out)
    }
}

pub struct Networked<G: Hosted, M> {
    pub machine: M,
    presenter: Presenter<G>,
}

impl<G: Hosted, M: Machine<G>> Networked<G, M> {
    pub fn new(mut machine: M, options: &Options) -> Fallible<Self> {
        if let Some(recorder) = options.recorder(machine.sim())? {
            machine.record(recorder);
        }
        Ok(Self { presenter: Presenter::new(machine.sim(), options.feel)?, machine })
    }

    fn local_seats(&self) -> Vec<usize> {
        (0..self.machine.sim().layout().seats()).filter(|&seat| self.machine.is_local(seat)).collect()
    }

    fn explain_desync(&mut self) -> Fallible<Option<String>> {
        let mut evidence = Vec::new();
        self.machine.evidence(Header::of(self.machine.sim())?, &mut evidence)?;
        desync::explain::<G>(&evidence, self.machine.sim().assets())
    }

    fn progress(&mut self, status: Status, news: &mut Vec<News<G::Event>>) -> Fallible<Progress> {
        Err(Fault(match status {
            Status::Connecting | Status::Joining => return Ok(Progress::Waiting),
            Status::Playing | Status::Ending => return Ok(Progress::Playing),
            Status::Finished => return Ok(Progress::Finished),
            Status::Desynced { frame, .. } => {
                let found = self
                    .explain_desync()
                    .ok()
                    .flatten()
                    .unwrap_or_else(|| format!("frame {frame}: the checksums differ"));
                news.push(News::Desynced(found.clone()));
                format!("the machines no longer agree: {found}")
            }
            Status::Unconfirmed { seat, .. } => {
                format!("the result is not certain, because the player in seat {seat} was out of reach")
            }
            Status::Refused { .. } => {
                let difference = self.machine.refusal().map(ToString::to_string).unwrap_or_default();
                format!("the machines do not have the same level, version, inputs and settings: {difference}")
            }
            Status::TimedOut { .. } => "the other machine stopped answering".into(),
            Status::Dismissed { reason } => reason.to_string(),
            other => format!("the match is over: {other:?}"),
        }))
    }
}

impl<G: Hosted, M: Machine<G>> Mode<G> for Networked<G, M> {
    fn update(&mut self, picture: &mut Picture<G>) -> Fallible<Progress> {
        for (player, seat) in self.local_seats().into_iter().enumerate() {
            self.machine.set_input(seat, (picture.pads)(player))?;
        }
        let status = self.machine.update(picture.elapsed.real)?;
        self.presenter.update(&self.machine, picture.elapsed.real)?;
        picture.news.extend(std::iter::from_fn(|| self.machine.poll_event()).map(News::Event));
        while let Some(notice) = self.machine.poll_notice() {
            picture.news.extend(match notice {
                Notice::SeatTaken { seat, .. } => Some(News::SeatTaken(seat)),
                Notice::SeatEmptied { seat, .. } => Some(News::SeatEmptied(seat)),
                Notice::Evidence { .. } if M::IS_REPAIRED => self.explain_desync().ok().flatten().map(News::Desynced),
                Notice::Refused { .. } => {
                    Some(News::Warned("a newcomer was refused: its scene or version differs".into()))
                }
                Notice::RecordingFailed { .. } => self
                    .machine
                    .recording_error()
                    .map(|error| News::Warned(format!("the recording has stopped: {error}"))),
                _ => None,
            });
        }
        self.progress(status, picture.news)
    }

    fn sim(&self) -> &Sim<G> {
        self.machine.sim()
    }

    fn view(&self) -> &View<'static, G> {
        &self.presenter.picture().view
    }

    fn checksum(&mut self) -> u64 {
        self.machine.checksum()
    }

    fn confirmed(&self) -> &G {
        self.machine.timeline().saved(self.machine.confirmed()).map_or(self.sim().game(), |saved| saved.game())
    }

    fn company(&self) -> Company {
        self.machine
            .room()
            .map_or_else(|| Company { local_seats: self.local_seats(), ..Company::default() }, company_of)
    }

    fn monitor(&self) -> Option<&Monitor> {
        Some(&self.presenter.picture().monitor)
    }

    fn send_command(&mut self, seat: usize, command: &Value) -> Fallible {
        Ok(self.machine.send_command_bytes(seat, &command.to_bytes()?)?)
    }

    fn leave(&mut self) {
        self.machine.leave();
        // The goodbye goes out with the next datagram. If that is lost, the others time this machine out.
        for _ in 0..3 {
            let _ = self.machine.update(Duration::from_millis(100));
        }
    }

    fn has_rematch(&self) -> bool {
        self.machine.room().is_some()
    }

    fn is_stranded(&self) -> bool {
        let Some(room) = self.machine.room().filter(|_| self.machine.status() == Status::Connecting) else {
            return false;
        };
        let is_there =
            |peer| room.members().any(|member| member.id == peer && (member.is_connected || member.path.is_some()));
        (0..self.sim().layout().seats())
            .any(|seat| matches!(self.machine.player(seat), Player::Remote(peer) if !is_there(peer)))
    }

    fn rematch(self: Box<Self>) -> Option<Meeting> {
        self.machine.into_meeting()
    }
}
