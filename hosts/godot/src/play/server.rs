//! An authoritative server, which plays no seat itself.

use std::time::Duration;

use tickback::view::View;
use tickback_net::{Key, Notice, Server, ServerSettings, SimulatedLink, Status, UdpListener};

use super::{Mode, News, Options, Picture, Progress};
use crate::fault::Fallible;
use crate::stage::Sim;
use crate::state::State;

pub struct Serving {
    server: Server<Sim, SimulatedLink<UdpListener>>,
    view: View<'static, State>,
}

impl Serving {
    pub fn new(sim: Sim, listener: UdpListener, key: Option<Key>, options: &Options) -> Fallible<Self> {
        let (view, recorder) = (View::new(&sim, options.feel)?, options.recorder(&sim)?);
        let settings = key
            .into_iter()
            .fold(ServerSettings::new().wait_for(options.server_waits_for.min(options.seats())), ServerSettings::key);
        let mut server = Server::new(sim, SimulatedLink::new(listener, options.link(), options.seed)?, settings)?;
        if let Some(recorder) = recorder {
            server.record(recorder);
        }
        Ok(Self { server, view })
    }
}

impl Mode for Serving {
    fn update(&mut self, picture: &mut Picture) -> Fallible<Progress> {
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

    fn sim(&self) -> &Sim {
        self.server.sim()
    }

    fn view(&self) -> &View<'static, State> {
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
