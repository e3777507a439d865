//! The server of `match --mode server`, on a thread and a socket of its own.

use std::net::UdpSocket;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Instant;

use anyhow::Result;
use tickback_net::{Server, ServerSettings, SimulatedLink, Transport, UdpListener};

use super::{POLL_INTERVAL, Table};
use crate::games::Example;
use crate::replay::Recording;

/// How the match ended for the server.
pub(super) struct Ruling {
    pub(super) checksum: u64,
    /// The ticks of all players together that were played without their inputs.
    pub(super) late_inputs: u64,
    pub(super) unrecorded: Option<String>,
}

impl<G: Example> Table<'_, G> {
    /// Serves until the players have all gone home.
    pub(super) fn serve(&self, socket: &UdpSocket, recording: Option<Recording>, gone: &AtomicBool) -> Result<Ruling> {
        let args = self.args;
        let transport: Box<dyn Transport> = match &self.meeting {
            Some(meeting) => Box::new(meeting.take_room(None)?),
            None => Box::new(UdpListener::from_socket(socket.try_clone()?)?),
        };
        let link = SimulatedLink::new(transport, args.link.conditions(), args.seed.wrapping_sub(1))?;
        let settings = ServerSettings::new().key(args.link.key()).wait_for(self.sockets.len()).end_at(self.frames.end);
        let mut server = Server::new(self.new_sim(true)?, link, settings)?;
        if let Some(recording) = &recording {
            server.record(recording.recorder(server.sim())?);
        }
        let mut last_update = Instant::now();
        while !gone.load(Ordering::Relaxed) {
            thread::sleep(POLL_INTERVAL);
            let now = Instant::now();
            server.update(now - std::mem::replace(&mut last_update, now))?;
            while server.poll_event().is_some() {}
            // A player that has given up must not keep the others waiting for ever.
            if self.is_over.load(Ordering::Relaxed) {
                server.start();
            }
        }
        server.stop_recording();
        Ok(Ruling {
            checksum: server.checksum(),
            late_inputs: server.clients().map(|client| client.late_inputs).sum(),
            unrecorded: recording.and_then(|recording| recording.fault(server.recording_error())),
        })
    }
}
