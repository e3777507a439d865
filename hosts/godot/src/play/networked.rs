//! A peer's session or a server's client.

use std::time::Duration;

use tickback::script::Value;
use tickback::view::View;
use tickback_net::replay::{Header, ReplayError};
use tickback_net::{
    Client, MemoryTransport, Monitor, Notice, Participant, Presenter, Session, SimulatedLink, Status, UdpTransport,
};
use tickback_online::Room;

use super::meeting::company_of;
use super::{Company, Meeting, Mode, News, Options, Picture, Progress, desync};
use crate::fault::{Fallible, Fault};
use crate::stage::Sim;
use crate::state::State;

/// What [`Participant`] leaves to each kind of machine.
pub trait Machine: Participant<Sim = Sim> + Sized {
    fn evidence(&mut self, header: Header, out: &mut Vec<u8>) -> Result<(), ReplayError>;

    fn room(&self) -> Option<&Room> {
        None
    }

    fn into_meeting(self) -> Option<Meeting> {
        None
    }
}

impl Machine for Session<Sim, SimulatedLink<Room>> {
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

impl Machine for Session<Sim, SimulatedLink<MemoryTransport>> {
    fn evidence(&mut self, header: Header, out: &mut Vec<u8>) -> Result<(), ReplayError> {
        self.write_evidence(header, out)
    }
}

impl Machine for Client<Sim, SimulatedLink<UdpTransport>> {
    fn evidence(&mut self, header: Header, out: &mut Vec<u8>) -> Result<(), ReplayError> {
        self.write_evidence(header, out)
    }
}

pub struct Networked<M> {
    pub machine: M,
    presenter: Presenter<State>,
}

impl<M: Machine> Networked<M> {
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
        desync::explain(&evidence, self.machine.sim().assets())
    }

    fn progress(&mut self, status: Status, news: &mut Vec<News>) -> Fallible<Progress> {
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
                format!("the machines do not have the same scene, version, actions and settings: {difference}")
            }
            Status::TimedOut { .. } => "the other machine stopped answering".into(),
            Status::Dismissed { reason } => reason.to_string(),
            other => format!("the match is over: {other:?}"),
        }))
    }
}

impl<M: Machine> Mode for Networked<M> {
    fn update(&mut self, picture: &mut Picture) -> Fallible<Progress> {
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
                // A server has repaired this client. Between peers the match stops, which is reported below.
                Notice::Evidence { .. } if status == Status::Playing => {
                    self.explain_desync().ok().flatten().map(News::Desynced)
                }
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

    fn sim(&self) -> &Sim {
        self.machine.sim()
    }

    fn view(&self) -> &View<'static, State> {
        &self.presenter.picture().view
    }

    fn checksum(&mut self) -> u64 {
        self.machine.checksum()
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

    fn rematch(self: Box<Self>) -> Option<Meeting> {
        self.machine.into_meeting()
    }
}
