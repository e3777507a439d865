//! The peers of `match --mode ggrs`: each is a stock GGRS session, served by the adapter alone.

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tickback::{Simulation, Timeline, TimelineSettings};
use tickback_games::{bot_command, bot_input};
use tickback_net::ggrs_0_13::ggrs::{DesyncDetection, GgrsEvent, P2PSession, PlayerType, SessionBuilder, SessionState};
use tickback_net::ggrs_0_13::{Adapter, Config, Socket, WINDOW_MARGIN};
use tickback_net::replay::{Recorder, Save};
use tickback_net::{PeerId, SimulatedLink, Stats, Traffic, Transport, UdpTransport};

use super::{Ending, POLL_INTERVAL, Table, unwind};
use crate::cli::{MatchArgs, Mode};
use crate::games::Example;
use crate::replay::Recording;

const WINDOW: u32 = 16;
const MAX_INPUT_DELAY: u32 = 16;
const CHECKSUM_INTERVAL: u32 = 30;
/// GGRS can panic when it drops a peer, so it never may. A peer that confirms nothing for [`PATIENCE`] gives up instead.
const GGRS_TIMEOUT: Duration = Duration::from_secs(7 * 24 * 3600);
/// Long enough for GGRS's handshake of five round trips on the slowest link.
const PATIENCE: Duration = Duration::from_secs(15);

/// The peer that records plays on for this long after another has stopped, so that it meets the same crash.
const GRACE: Duration = Duration::from_secs(1);

fn input_delay(args: &MatchArgs) -> u32 {
    args.link.input_delay(Mode::Ggrs).unwrap_or_default()
}

/// Refuses the flags that stock GGRS has no way to honour.
pub(super) fn check(args: &MatchArgs) -> Result<()> {
    let delay = input_delay(args);
    ensure!(args.drop.is_empty(), "--drop does not apply to --mode ggrs: GGRS can panic when a player leaves");
    ensure!(!args.link.has_key(), "--key does not apply to --mode ggrs: GGRS does not authenticate its datagrams");
    ensure!(!args.rooms.is_given(), "--rooms does not apply to --mode ggrs: GGRS does not encrypt its datagrams");
    ensure!(delay <= MAX_INPUT_DELAY, "input delay {delay} is outside 0..={MAX_INPUT_DELAY}");
    Ok(())
}

/// Counts what a peer sends.
struct Metered {
    link: SimulatedLink<UdpTransport>,
    sent: Traffic,
    received: Traffic,
}

fn count(traffic: &mut Traffic, len: usize) {
    traffic.datagrams += 1;
    traffic.bytes += len as u64;
    traffic.largest = traffic.largest.max(len);
}

impl Transport for Metered {
    fn send(&mut self, to: PeerId, datagram: &[u8]) -> io::Result<()> {
        count(&mut self.sent, datagram.len());
        self.link.send(to, datagram)
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
        Ok(self.link.receive(buffer)?.inspect(|&(_, len)| count(&mut self.received, len)))
    }
}

pub(super) struct Peer<G: Example> {
    seat: usize,
    ggrs: P2PSession<Config<G::Input, PeerId>>,
    socket: Socket<Metered>,
    adapter: Adapter,
    timeline: Timeline<'static, Simulation<'static, G>>,
    offline: Simulation<'static, G>,
    recorder: Option<Recorder<Box<dyn Write + Send>>>,
    stats: Stats,
    first_frame: u32,
    /// When the first frame was played.
    started: Option<Instant>,
    desync_frame: Option<i32>,
}

impl<G: Example> Table<'_, G> {
    pub(super) fn ggrs_peer(&self, seat: usize) -> Result<Peer<G>> {
        // GGRS cannot send a state, so every peer loads the file.
        let (args, offline) = (self.args, self.new_sim(true)?);
        let mut udp = UdpTransport::from_socket(self.sockets[seat].try_clone()?)?;
        let mut builder = SessionBuilder::new()
            .with_num_players(self.sockets.len())?
            .with_fps(offline.tick_rate() as usize)?
            .with_max_prediction_window(WINDOW as usize)
            .with_input_delay(input_delay(args) as usize)
            .with_desync_detection_mode(DesyncDetection::On { interval: CHECKSUM_INTERVAL })
            .with_disconnect_timeout(GGRS_TIMEOUT);
        for (handle, socket) in self.sockets.iter().enumerate() {
            let player =
                if handle == seat { PlayerType::Local } else { PlayerType::Remote(udp.add_peer(socket.local_addr()?)) };
            builder = builder.add_player(player, handle)?;
        }
        let link = SimulatedLink::new(udp, args.link.conditions(), args.seed.wrapping_add(seat as u64))?;
        let socket = Socket::new(Metered { link, sent: Traffic::default(), received: Traffic::default() });
        let settings = TimelineSettings::new().window(WINDOW + WINDOW_MARGIN).reuse(true);
        let mut timeline = Timeline::new(self.new_sim(true)?, settings)?;
        timeline.end_at(self.frames.end)?;
        Ok(Peer {
            seat,
            ggrs: builder.start_p2p_session(socket.clone())?,
            socket,
            adapter: Adapter::new(self.frames.start, 0..self.sockets.len()),
            timeline,
            offline,
            recorder: None,
            stats: Stats::default(),
            first_frame: self.frames.start,
            started: None,
            desync_frame: None,
        })
    }

    pub(super) fn play_through_ggrs(&self, seat: usize, recording: Option<Recording>) -> Result<Ending> {
        let mut peer = self.ggrs_peer(seat)?;
        peer.recorder = recording.as_ref().map(|recording| recording.recorder(&peer.offline)).transpose()?;
        let outcome = catch_unwind(AssertUnwindSafe(|| self.keep_time(&mut peer)));
        self.is_over.store(true, Ordering::Relaxed);
        // After a panic too, so that the recording ends in the tick that caused it.
        let error = peer.recorder.take().and_then(|recorder| recorder.finish(&mut peer.timeline).err());
        unwind(outcome)?;
        let unfinished = || (!peer.timeline.ended()).then(|| "a peer did not answer".into());
        Ok(Ending {
            seat,
            save: self.saves(seat).then(|| Save::of(&peer.offline)).transpose()?,
            input_delay: input_delay(self.args),
            trouble: peer.desync_frame.map(|frame| format!("desync at frame {frame}")).or_else(unfinished),
            is_desynced: peer.desync_frame.is_some(),
            frames: peer.timeline.confirmed(),
            checksum: peer.timeline.checksum(peer.timeline.confirmed()).context("the confirmed frame is not held")?,
            offline_checksum: peer.offline.checksum(),
            stats: peer.stats,
            notices: Vec::new(),
            taken: vec![true; self.sockets.len()],
            unrecorded: recording.and_then(|recording| recording.fault(error.as_ref())),
        })
    }

    /// Ticks until every peer has confirmed the end, which the others may need this one's inputs for, or one gives up.
    fn keep_time(&self, peer: &mut Peer<G>) -> Result<()> {
        let period = Duration::from_secs(1) / peer.offline.tick_rate();
        let [mut last_poll, mut last_progress, mut due] = [Instant::now(); 3];
        while self.peers_ended.load(Ordering::Relaxed) < self.sockets.len()
            && (!self.is_over.load(Ordering::Relaxed) || peer.recorder.is_some() && last_progress.elapsed() < GRACE)
            && peer.desync_frame.is_none()
            && (peer.timeline.ended() || last_progress.elapsed() < PATIENCE)
        {
            thread::sleep(POLL_INTERVAL);
            let (now, confirmed, had_ended) = (Instant::now(), peer.timeline.confirmed(), peer.timeline.ended());
            peer.poll(now - std::mem::replace(&mut last_poll, now));
            if peer.ggrs.current_state() == SessionState::Running && now >= due && peer.tick(now)? {
                // A peer that is ahead runs a tenth slower, and one that was held up makes good two ticks at most.
                let slowed = if peer.ggrs.frames_ahead() > 0 { period / 10 } else { Duration::ZERO };
                due = due.max(now - 2 * period) + period + slowed;
            }
            if peer.timeline.confirmed() > confirmed {
                last_progress = now;
                self.progress.set_position(self.progress.position().max(peer.timeline.confirmed().into()));
            }
            self.peers_ended.fetch_add(usize::from(peer.timeline.ended() && !had_ended), Ordering::Relaxed);
        }
        Ok(())
    }
}

impl<G: Example> Peer<G> {
    fn poll(&mut self, elapsed: Duration) {
        self.socket.with_transport(|metered| metered.link.pass_time(elapsed));
        self.ggrs.poll_remote_clients();
        for event in self.ggrs.events() {
            if let GgrsEvent::DesyncDetected { frame, .. } = event {
                self.desync_frame.get_or_insert(frame);
            }
        }
    }

    /// Says whether GGRS played a frame.
    fn tick(&mut self, now: Instant) -> Result<bool> {
        let started = *self.started.get_or_insert_with(|| {
            // The rates leave out the handshake.
            self.socket.with_transport(|metered| (metered.sent, metered.received) = Default::default());
            now
        });
        if let Some(recorder) = self.recorder.as_mut().filter(|_| self.stats.frames == 0) {
            recorder.record(&mut self.timeline);
        }
        self.adapter.add_local_input(&mut self.ggrs, self.seat, bot_input(self.timeline.sim(), self.seat))?;
        let advanced = self.adapter.advance(&mut self.ggrs, &mut self.timeline)?;
        if let Some(command) = bot_command(self.timeline.sim(), self.seat).filter(|_| !advanced.stalled) {
            self.adapter.send_command(&mut self.ggrs, &self.timeline, self.seat, &command)?;
        }
        while self.timeline.poll_event().is_some() {}
        if let Some(recorder) = &mut self.recorder {
            recorder.record(&mut self.timeline);
        }
        for frame in self.offline.frame()..self.timeline.confirmed() {
            self.offline
                .advance(self.timeline.inputs(frame).context("a confirmed frame is not held")?, &mut |_, _| ())?;
        }

        let stats = &mut self.stats;
        stats.rollbacks += u64::from(advanced.rolled_back > 0);
        stats.rejected = self.socket.rejected();
        let played = self.timeline.frame() - self.first_frame;
        if played > stats.frames {
            (stats.frames, stats.play_time) = (played, now - started);
            (stats.sent, stats.received) = self.socket.with_transport(|metered| (metered.sent, metered.received));
        }
        Ok(!advanced.stalled)
    }
}
