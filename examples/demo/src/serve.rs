//! The `serve` command, a dedicated server, and the dealer that it shares with a player who hosts.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::net::{Ipv4Addr, SocketAddr};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tickback::Simulation;
use tickback_net::replay::Header;
use tickback_net::*;

use crate::Verdict;
use crate::cli::{Bind, DEFAULT_PORT, ServeArgs, Wire};
use crate::games::{Example, Task};
use crate::output::{self, complain, say};
use crate::saves::{FINISHED, SaveArgs};

/// The pause between updates, which is also the most that a datagram waits to be read.
const POLL_INTERVAL: Duration = Duration::from_millis(2);
/// How long the players look at the result before the next match.
const INTERMISSION: Duration = Duration::from_secs(6);
/// Ctrl-C gives no time to save, so it loses the play of up to this many seconds.
const SAVE_INTERVAL_SECONDS: u32 = 10;
/// The demo keeps no ticket between runs, so a seat is not held for long.
const HOLD: Duration = Duration::from_secs(10);

/// A server that deals one match after another.
pub(crate) struct Dealer<G: Example, T> {
    pub(crate) server: Server<Simulation<'static, G>, T>,
    /// `None` draws a new one for each match.
    seed: Option<u64>,
    finished_for: Duration,
}

pub(crate) fn choose_seed(seed: Option<u64>) -> u64 {
    seed.unwrap_or_else(|| RandomState::new().hash_one(()))
}

pub(crate) fn listen(bind: Option<Bind>) -> Result<UdpListener> {
    let Bind { ip, port } = bind.unwrap_or(Bind { ip: Ipv4Addr::LOCALHOST.into(), port: None });
    let address = SocketAddr::new(ip, port.unwrap_or(DEFAULT_PORT));
    UdpListener::bind(address).with_context(|| format!("cannot listen on {address}"))
}

pub(crate) fn check_humans(humans: u8, seats: usize) -> Result<()> {
    ensure!(usize::from(humans) <= seats, "--humans {humans} is more than the match's {seats} seats; raise --players");
    Ok(())
}

/// The settings of a server whose matches begin when there are `humans`.
pub(crate) fn settings(wire: &Wire, humans: u8, seats: usize) -> Result<ServerSettings> {
    check_humans(humans, seats)?;
    Ok(ServerSettings::new().key(wire.key()).wait_for(humans.into()).hold(HOLD))
}

impl<G: Example, T: Transport> Dealer<G, T> {
    pub(crate) fn new(server: Server<Simulation<'static, G>, T>, seed: Option<u64>) -> Self {
        Self { server, seed, finished_for: Duration::ZERO }
    }

    pub(crate) fn update(&mut self, elapsed: Duration) -> Result<Status> {
        if self.finished_for >= INTERMISSION {
            self.deal()?;
        }
        let status = self.server.update(elapsed)?;
        while self.server.poll_event().is_some() {}
        self.finished_for += if status == Status::Finished { elapsed } else { Duration::ZERO };
        Ok(status)
    }

    pub(crate) fn deal(&mut self) -> Result<()> {
        let (last, seed) = (self.server.sim(), choose_seed(self.seed));
        self.finished_for = Duration::ZERO;
        Ok(self.server.rematch(Simulation::new(last.assets().clone(), last.setup().clone(), seed)?)?)
    }
}

impl Task for ServeArgs {
    fn run<G: Example>(self) -> Result<Verdict> {
        let sim = self.saves.start::<G>(
            self.assets.load::<G>()?,
            G::setup(&self.picks, self.goal),
            choose_seed(self.seed),
        )?;
        self.saves.check::<G>(self.record.path())?;
        let (seats, start) = (sim.layout().seats(), sim.frame());
        let settings = settings(&self.wire, self.humans, seats)?;
        let listener = listen(self.bind)?;
        let address = listener.local_addr()?;
        let link = SimulatedLink::new(listener, self.wire.conditions(), sim.seed())?;
        let server = Server::new(
            sim,
            link,
            self.frames.map_or(settings, |frames| settings.end_at(start.saturating_add(frames))),
        )?;
        let mut dealer = Dealer::new(server, self.seed);
        let mut recording = self.record.create(&self.assets)?;
        if let Some(recording) = &recording {
            dealer.server.record(recording.recorder(dealer.server.sim())?);
        }
        say!("Serving {} for {seats} players on {address}. Ctrl-C stops it.", G::NAME);
        self.saves.resumed().into_iter().for_each(|_| say!("The match resumes at frame {start}"));

        let (mut log, mut last_update, mut verdict) = (Log::default(), Instant::now(), Verdict::Passed);
        let (mut is_closed, mut saved_frame) = (false, self.saves.is_saving().then_some(start));
        while dealer.server.status() != Status::Left {
            std::thread::sleep(POLL_INTERVAL);
            let (now, was) = (Instant::now(), dealer.server.status());
            let status = dealer.update(now - std::mem::replace(&mut last_update, now))?;
            log.tell(&mut dealer.server);
            let is_deserted = status == Status::Playing && self.humans > 0 && dealer.server.clients().next().is_none();
            let match_is_over = is_deserted || (status == Status::Finished && was != status);
            let (frame, interval) = (dealer.server.frame(), SAVE_INTERVAL_SECONDS * dealer.server.sim().tick_rate());
            let stops = match_is_over || output::has_failed();
            if saved_frame.is_some_and(|saved| stops || frame - saved >= interval) {
                // Only the first match is saved, so that the next does not take its place.
                saved_frame = (!stops).then_some(frame);
                match save(&mut dealer.server, &self.saves) {
                    Ok(line) if stops => say!("{line}"),
                    Ok(_) => {}
                    Err(error) => {
                        complain!("warning: {error:#}");
                        verdict = Verdict::Failed(format!("{error:#}"));
                    }
                }
            }
            if output::has_failed() || (match_is_over && self.matches.is_some_and(|wanted| log.matches >= wanted)) {
                // Closing again would put off the end.
                if !std::mem::replace(&mut is_closed, true) {
                    dealer.server.close();
                }
            } else if match_is_over {
                dealer.server.stop_recording();
            }
            let error = dealer.server.recording_error();
            if let Some(fault) = recording.take_if(|_| error.is_some()).and_then(|recording| recording.fault(error)) {
                complain!("warning: {fault}");
                verdict = Verdict::Failed(fault);
            }
            if is_deserted && !is_closed {
                dealer.deal()?;
            }
        }
        Ok(verdict)
    }
}

fn save<G: Example, T>(server: &mut Server<Simulation<'static, G>, T>, saves: &SaveArgs) -> Result<String> {
    if server.sim().finished() {
        return Ok(FINISHED.into());
    }
    saves.write(&server.save(Header::of(server.sim())?)?)
}

/// Prints a line for each thing that happens.
#[derive(Default)]
struct Log {
    status: Option<Status>,
    matches: u32,
    clients: BTreeMap<PeerId, (String, ClientStats)>,
}

impl Log {
    fn tell<G: Example>(&mut self, server: &mut Server<Simulation<'static, G>, SimulatedLink<UdpListener>>) {
        let name = |server: &Server<_, SimulatedLink<UdpListener>>, peer| {
            server.transport().inner().peer_addr(peer).map_or(peer.to_string(), |address| address.to_string())
        };
        let mut gone = std::mem::take(&mut self.clients);
        for client in server.clients() {
            let known = gone.remove(&client.peer).map(|(name, _)| name).unwrap_or_else(|| {
                let (name, part) = (name(server, client.peer), client.seat.map(|seat| format!("as player {seat}")));
                say!("{name} has joined {}", part.as_deref().unwrap_or("to watch"));
                name
            });
            self.clients.insert(client.peer, (known, client));
        }
        for (name, last) in gone.into_values() {
            say!("{name} has gone: {} ms round trip, {} late inputs", last.round_trip.as_millis(), last.late_inputs);
        }
        while let Some(notice) = server.poll_notice() {
            match (notice, server.refusal()) {
                (Notice::SeatEmptied { seat, frame, .. }, _) => {
                    say!("A bot has player {seat}'s seat from frame {frame}")
                }
                (Notice::Desync { frame, peer, .. }, _) => {
                    say!("{} differed at frame {frame}, and is repaired", name(server, peer))
                }
                (Notice::Refused { peer, .. }, Some(refusal)) => {
                    say!("{} is refused: it has another {}", name(server, peer), refusal.what)
                }
                _ => {}
            }
        }
        match server.status() {
            status if self.status.replace(status) == Some(status) => {}
            Status::Connecting => say!("Waiting for players"),
            Status::Playing => {
                self.matches += 1;
                say!("Match {} has begun, with seed {}", self.matches, server.sim().seed());
            }
            Status::Finished => {
                say!("Match {} is over at frame {}, checksum {:016x}", self.matches, server.frame(), server.checksum());
            }
            _ => {}
        }
    }
}
