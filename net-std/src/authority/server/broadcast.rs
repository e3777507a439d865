//! The quantised stream for viewers: one scene for the match, and a sender for each viewer.

use std::collections::VecDeque;

use tickback::stream::{ACK_BYTES, Budget, Delivery, MAX_ANNOUNCEMENT_BYTES, Scene, Schema, Sender};
use tickback::{Error, Fx, Game, SimError, Simulate, Simulation, Vec2};

use super::Server;
use super::remote::{Part, RemoteClient};
use super::round::Round;
use crate::authority::protocol::ServerPacket;
use crate::link::{Rejected, encode};
use crate::{Dismissal, NetError};

/// What IP, UDP, the link and [`ServerPacket::Scene`] usually add to each of the stream's datagrams.
const OVERHEAD_BYTES: u32 = 50 + 34;
/// The most that the packet adds.
const ENVELOPE_BYTES: usize = 12;
/// The least that leaves an update room for more than its header.
const MIN_UPDATE_BYTES: u32 = 2 * OVERHEAD_BYTES;

type Capture<S> = Box<dyn FnMut(&S, &mut Scene, bool) -> Result<(), Error> + Send>;

pub(super) struct Broadcast<S> {
    schema: Schema<'static>,
    capture: Capture<S>,
    budget: Budget,
    /// Built when the first viewer comes, with the frame that it shows.
    scene: Option<(Scene<'static>, u32)>,
}

/// One viewer.
#[derive(Default)]
pub(super) struct Viewing {
    /// Built for its first update.
    sender: Option<Box<Sender<'static>>>,
    backlog: Backlog,
    /// It has seen the last frame.
    pub(super) is_done: bool,
}

impl Viewing {
    pub(super) fn receive(
        &mut self,
        ack: &[u8; ACK_BYTES],
        focus: Option<(Vec2, Fx)>,
        done: bool,
    ) -> Result<(), Rejected> {
        self.is_done = done;
        let Some(sender) = &mut self.sender else { return Ok(()) };
        focus.into_iter().for_each(|(point, radius)| sender.focus(point, radius));
        sender.acknowledge(ack).map_err(|_| Rejected)
    }
}

/// The sender and backlog of a viewer that has been sent something.
fn shown(client: &mut RemoteClient) -> Option<(&mut Sender<'static>, &mut Backlog)> {
    let Part::Viewing(Viewing { sender, backlog, .. }) = &mut client.admitted_mut()?.part else { return None };
    Some((sender.as_mut()?, backlog))
}

/// Reliable announcements that wait, each with its frame, for room in one viewer's sender.
#[derive(Default)]
struct Backlog(VecDeque<(u32, Vec<u8>)>);

impl Backlog {
    /// What one takes, at most.
    const ENTRY_BYTES: usize = size_of::<(u32, Vec<u8>)>() + MAX_ANNOUNCEMENT_BYTES;

    /// Hands over as many as the sender will take, oldest first.
    fn flush(&mut self, sender: &mut Sender) {
        while self.0.pop_front_if(|(frame, bytes)| sender.announce(*frame, bytes, Delivery::Reliable).is_ok()).is_some()
        {
        }
    }
}

impl<S: Simulate<'static>> Round<S> {
    /// Brings the scene up to date, once for all viewers. After an error there is no stream.
    pub(super) fn capture(&mut self) -> Result<(), Error> {
        self.fill_scene().inspect_err(|_| self.broadcast = None)
    }

    fn fill_scene(&mut self) -> Result<(), Error> {
        let (Some(broadcast), timeline) = (&mut self.broadcast, &self.history.timeline) else { return Ok(()) };
        let (scene, shown) = match &mut broadcast.scene {
            Some(built) => built,
            unbuilt => unbuilt.insert((Scene::new(broadcast.schema, self.terms.round)?, timeline.frame())),
        };
        let is_paused = std::mem::replace(shown, timeline.frame()) == timeline.frame();
        (broadcast.capture)(timeline.sim(), scene, is_paused)
    }

    /// Adds one update for a viewer, in payloads of up to `max_bytes`.
    pub(super) fn show(
        &self,
        viewing: &mut Viewing,
        max_bytes: usize,
        payloads: &mut Vec<Vec<u8>>,
    ) -> Result<(), Dismissal> {
        let Some(Broadcast { scene: Some((scene, _)), budget, .. }) = &self.broadcast else {
            return Err(Dismissal::NoStream);
        };
        let sender = match &mut viewing.sender {
            Some(sender) => sender,
            unbuilt => {
                let sender = Sender::new(scene, budget.datagram((max_bytes - ENVELOPE_BYTES) as u32));
                unbuilt.insert(Box::new(sender.map_err(|_| Dismissal::NoStream)?))
            }
        };
        viewing.backlog.flush(sender);
        let (round, stage) = (self.terms.round, self.stage);
        let sent = sender.send(scene, |bytes| payloads.push(encode(&ServerPacket::Scene { round, stage, bytes })));
        sent.map(drop).map_err(|_| Dismissal::NoStream)
    }
}

/// What [viewers](crate::Viewer) see.
impl<S: Simulate<'static>, T> Server<S, T> {
    /// Sets what viewers of this match are sent, and dismisses any that have been sent something else. A [`Game`]'s
    /// match starts with [`Schema::world`] and [`Scene::capture`]; any other has no stream until this is called.
    ///
    /// `capture(sim, scene, paused)` fills the scene before each update, if anyone is viewing. `paused` says that no frame
    /// has been played since the last. An error from it dismisses the viewers, and `update` returns it.
    pub fn stream(
        &mut self,
        schema: Schema<'static>,
        capture: impl FnMut(&S, &mut Scene, bool) -> Result<(), Error> + Send + 'static,
    ) -> Result<(), NetError> {
        Scene::bytes(schema).map_err(SimError::from)?;
        self.set_stream(schema, Box::new(capture));
        Ok(())
    }

    fn set_stream(&mut self, schema: Schema<'static>, capture: Capture<S>) {
        let (bytes_per_s, ticks) = (self.settings.viewer_bytes_per_s, self.round.send_rate.ticks);
        let per_update = (u64::from(bytes_per_s) * u64::from(ticks) / u64::from(self.sim().tick_rate())) as u32;
        let budget = Budget::per_update(per_update.max(MIN_UPDATE_BYTES)).overhead(OVERHEAD_BYTES);
        self.round.broadcast = Some(Broadcast { schema, capture, budget, scene: None });
        for client in self.endpoint.remotes.values_mut() {
            if shown(client).is_some() {
                client.dismiss(Dismissal::NoStream);
            }
        }
    }

    /// Tells every viewer of something that has just happened, in up to 64 bytes. A viewer that is 256 announcements
    /// behind misses an unreliable one. Reliable ones wait, and a viewer for which they pass
    /// [`queue_bytes`](crate::ServerSettings::queue_bytes) is dismissed.
    pub fn announce(&mut self, bytes: &[u8], delivery: Delivery) -> Result<(), NetError> {
        SimError::check_range("bytes in an announcement", bytes.len(), 0..=MAX_ANNOUNCEMENT_BYTES)?;
        let (frame, most) = (self.frame(), self.settings.queue_bytes / Backlog::ENTRY_BYTES);
        for client in self.endpoint.remotes.values_mut() {
            let Some((sender, backlog)) = shown(client) else { continue };
            backlog.flush(sender);
            // The length was checked above, so the sender refuses only when it is full.
            if sender.announce(frame, bytes, delivery).is_err() && delivery == Delivery::Reliable {
                backlog.0.push_back((frame, bytes.into()));
            }
            if backlog.0.len() > most {
                client.dismiss(Dismissal::TooFarBehind);
            }
        }
        Ok(())
    }
}

impl<G: Game, T> Server<Simulation<'static, G>, T> {
    pub(super) fn stream_the_world(&mut self) {
        let mut steps = 0;
        let capture = move |sim: &Simulation<G>, scene: &mut Scene, paused: bool| {
            // A game pauses by not stepping its world.
            let stands_still = std::mem::replace(&mut steps, sim.world().steps()) == sim.world().steps();
            scene.capture(sim.world(), sim.frame(), paused || stands_still)
        };
        self.set_stream(Schema::world(self.sim().world().capacity()), Box::new(capture));
    }
}
