//! The `match` command: one bot, thread and UDP socket for each player, and a report on how they fared.

use std::net::Ipv4Addr;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use indicatif::ProgressBar;
use serde::Serialize;
use tickback::Simulation;
use tickback_games::bot_input;
use tickback_net::{Player, Session, SessionSettings, SimulatedLink, Stats, Status, UdpTransport};

use crate::cli::{MatchArgs, Mode};
use crate::games::{Example, Task};
use crate::replay::Recording;
use crate::{Verdict, progress_bar};

/// How long a peer sleeps between updates. Simulated delays are only as exact as this.
const POLL_INTERVAL: Duration = Duration::from_millis(1);

impl Task for MatchArgs {
    fn run<G: Example>(self) -> Result<Verdict> {
        let setup = G::setup(&self.picks, 0);
        // A setup that the game refuses should be reported before any socket is opened for it.
        let assets = &self.assets.load::<G>()?;
        Simulation::<G>::new(assets.clone(), setup.clone(), self.seed)?;
        let mut recording = self.record.create()?;
        let sockets = bind_mesh(G::seats(&setup))?;
        let progress = progress_bar(self.frames);
        let (args, setup, bar) = (&self, &setup, &progress);
        let endings = thread::scope(|scope| {
            let peers: Vec<_> = sockets
                .into_iter()
                .map(|socket| {
                    let recording = recording.take();
                    scope.spawn(move || play_peer::<G>(args, assets, setup, socket, recording, bar))
                })
                .collect();
            let endings =
                peers.into_iter().map(|peer| peer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            endings.collect::<Result<Vec<_>>>()
        })?;
        drop(progress);

        let (report, verdict) = (Report::new(&endings), judge(&endings));
        if self.json {
            println!("{}", serde_json::to_string(&report)?);
        } else {
            report.print(G::NAME, &self, &verdict);
        }
        Ok(verdict)
    }
}

/// One peer's socket, and who sits where from its point of view.
struct Socket {
    seat: usize,
    transport: UdpTransport,
    players: Vec<Player>,
}

fn bind_mesh(peers: usize) -> Result<Vec<Socket>> {
    let bind = |_| UdpTransport::bind((Ipv4Addr::LOCALHOST, 0)).context("cannot open a UDP socket on 127.0.0.1");
    let transports = (0..peers).map(bind).collect::<Result<Vec<_>>>()?;
    let addresses = transports.iter().map(UdpTransport::local_addr).collect::<Result<Vec<_>, _>>()?;
    let introduce = |(seat, mut transport): (usize, UdpTransport)| {
        let player =
            |(other, &address)| if other == seat { Player::Local } else { Player::Remote(transport.add_peer(address)) };
        Socket { seat, players: addresses.iter().enumerate().map(player).collect(), transport }
    };
    Ok(transports.into_iter().enumerate().map(introduce).collect())
}

/// How the match ended for one peer.
struct Ending {
    status: Status,
    frames: u32,
    checksum: u64,
    /// The checksum of a second simulation that was given only the confirmed inputs, and never rolled back.
    offline_checksum: u64,
    stats: Stats,
    /// Why its recording stopped early.
    unrecorded: Option<String>,
}

fn play_peer<G: Example>(
    args: &MatchArgs,
    assets: &G::Assets,
    setup: &G::Setup,
    socket: Socket,
    recording: Option<Recording>,
    progress: &ProgressBar,
) -> Result<Ending> {
    let new_sim = || Simulation::<G>::new(assets.clone(), setup.clone(), args.seed);
    let link =
        SimulatedLink::new(socket.transport, args.link.conditions(), args.seed.wrapping_add(socket.seat as u64))?;
    let settings = match args.mode {
        Mode::Rollback => SessionSettings::new().input_delay(args.link.input_delay).end_at(args.frames),
    };
    let mut session = Session::new(new_sim()?, &socket.players, link, settings)?;
    recording.as_ref().map(|recording| recording.start(&mut session)).transpose()?;
    let mut offline = new_sim()?;
    let mut last_update = Instant::now();
    loop {
        let now = Instant::now();
        let status = session.update_with(now - last_update, |seat, sim| bot_input(sim, seat))?;
        last_update = now;
        for (_, inputs) in session.confirmed_inputs() {
            offline.advance(inputs, &mut |_, _| ())?;
        }
        while session.poll_event().is_some() {}
        if socket.seat == 0 {
            progress.set_position(session.confirmed().into());
        }
        if status.is_over() {
            let unrecorded = recording.and_then(|recording| recording.finish(&mut session));
            let (frames, checksum, stats) = (session.confirmed(), session.checksum(), session.stats());
            return Ok(Ending { status, frames, checksum, offline_checksum: offline.checksum(), stats, unrecorded });
        }
        thread::sleep(POLL_INTERVAL);
    }
}

fn judge(endings: &[Ending]) -> Verdict {
    let fault = |(player, ending): (usize, &Ending)| {
        if let Some(trouble) = trouble(ending.status) {
            Some(format!("player {player}: {trouble}"))
        } else if ending.checksum != ending.offline_checksum {
            Some(format!("player {player}: desync from an offline run of the confirmed inputs"))
        } else {
            (ending.checksum != endings[0].checksum)
                .then(|| format!("player {player}: desync from player 0 at the end"))
        }
    };
    // A peer that finds a desync stops, and the others may then time out. The desync is the cause.
    let mut peers: Vec<_> = endings.iter().enumerate().collect();
    peers.sort_by_key(|(_, ending)| !matches!(ending.status, Status::Desynced { .. }));
    let unrecorded = || endings.iter().find_map(|ending| ending.unrecorded.clone());
    peers.into_iter().find_map(fault).or_else(unrecorded).map_or(Verdict::Passed, Verdict::Failed)
}

/// What went wrong, if a session has ended badly.
pub(crate) fn trouble(status: Status) -> Option<String> {
    match status {
        Status::Desynced { frame, .. } => Some(format!("desync at frame {frame}")),
        Status::TimedOut { .. } => Some("a peer stopped answering".into()),
        _ => None,
    }
}

/// The fields of `--json`. Scripts rely on their names.
#[derive(Serialize)]
struct Report {
    frames: u32,
    checksums: Vec<String>,
    rollbacks: u64,
    fps: f64,
    up_bytes_per_s: u64,
    down_bytes_per_s: u64,
    max_datagram_bytes: u64,
}

impl Report {
    fn new(endings: &[Ending]) -> Self {
        let stats = || endings.iter().map(|ending| &ending.stats);
        let busiest = |rate: fn(&Stats) -> f64| stats().map(rate).fold(0.0, f64::max).round() as u64;
        Self {
            frames: endings.iter().map(|ending| ending.frames).min().unwrap_or(0),
            checksums: endings.iter().map(|ending| format!("{:016x}", ending.checksum)).collect(),
            rollbacks: stats().map(|stats| stats.rollbacks).sum(),
            fps: (stats().map(Stats::fps).reduce(f64::min).unwrap_or(0.0) * 100.0).round() / 100.0,
            up_bytes_per_s: busiest(Stats::up_bytes_per_s),
            down_bytes_per_s: busiest(Stats::down_bytes_per_s),
            max_datagram_bytes: stats().map(|stats| stats.sent.largest as u64).max().unwrap_or(0),
        }
    }

    fn print(&self, game: &str, args: &MatchArgs, verdict: &Verdict) {
        let link = &args.link;
        println!("{game}: {} bots, each on its own UDP socket", self.checksums.len());
        println!("  link        {} ms round trip, {} ms jitter, {}% loss", link.rtt_ms, link.jitter_ms, link.loss);
        println!("  frames      {} confirmed, at {:.1} a second on the slowest peer", self.frames, self.fps);
        println!("  rollbacks   {} over all peers, with {} frames of input delay", self.rollbacks, link.input_delay);
        println!(
            "  traffic     {} B/s up and {} B/s down for the busiest player; largest datagram {} B",
            self.up_bytes_per_s, self.down_bytes_per_s, self.max_datagram_bytes
        );
        println!("  checksums   {}", self.checksums.join(" "));
        if *verdict == Verdict::Passed {
            println!("In sync: every peer ended on the checksum of an offline run of the confirmed inputs.");
        }
    }
}
