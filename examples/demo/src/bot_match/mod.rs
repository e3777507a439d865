//! The `match` command: one bot, thread and UDP socket for each player, and a report on how they fared.

mod ggrs;
mod rooms;
mod server;

use std::net::{Ipv4Addr, UdpSocket};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use serde::Serialize;
use tickback::{Simulate, Simulation};
use tickback_net::{
    Client, Notice, Participant, PeerId, Player, Refusal, Session, SimulatedLink, Stats, Status, Transport,
    UdpTransport,
};

use crate::cli::{MatchArgs, Mode, Vanishing};
use crate::commands::update_bots;
use crate::games::{Example, Task};
use crate::output::{complain, say};
use crate::replay::Recording;
use crate::{Verdict, progress_bar};
use rooms::{Meeting, Watched};
use server::Ruling;

/// How long a peer sleeps between updates. Simulated delays are only as exact as this.
const POLL_INTERVAL: Duration = Duration::from_millis(1);

type Machine<G> = dyn Participant<Sim = Simulation<'static, G>>;

impl Task for MatchArgs {
    fn run<G: Example>(self) -> Result<Verdict> {
        let (setup, assets) = (G::setup(&self.picks, 0), self.assets.load::<G>()?);
        // A setup that the game refuses should be reported before any socket is opened for it.
        Simulation::<G>::new(assets.clone(), setup.clone(), self.seed)?;
        let mode = self.link.mode::<G>();
        if mode == Mode::Ggrs {
            ggrs::check(&self)?;
        }
        let recorded = first_to_stay(&self, G::seats(&setup))?;
        let bind = |_| UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).context("cannot open a UDP socket on 127.0.0.1");
        let sockets = (0..G::seats(&setup)).map(bind).collect::<Result<Vec<_>>>()?;
        let (progress, is_over) = (progress_bar(self.frames), AtomicBool::new(false));
        let server = (mode == Mode::Server).then(|| bind(0)).transpose()?;
        let (peers_ended, gone) = (AtomicUsize::new(0), AtomicBool::new(false));
        let mut table =
            Table::<G> { args: &self, assets, setup, sockets, server, meeting: None, progress, is_over, peers_ended };
        // Building a session tries the link's settings, and sends nothing.
        match mode {
            Mode::Ggrs => drop(table.ggrs_peer(recorded)?),
            _ => drop(table.connect(recorded)?),
        }
        let meet = |settings| Meeting::hold(settings, table.sockets.len(), table.server.is_some());
        table.meeting = self.rooms.settings::<G>().map(meet).transpose()?;
        let mut recording = self.record.create(&self.assets)?;
        let (endings, ruling) = thread::scope(|scope| {
            let (table, gone) = (&table, &gone);
            let server = table.server.as_ref().map(|socket| {
                let recording = recording.take();
                scope.spawn(move || table.serve(socket, recording, gone))
            });
            let spawn = |seat| {
                let recording = recording.take_if(|_| seat == recorded);
                scope.spawn(move || match mode {
                    Mode::Ggrs => table.play_through_ggrs(seat, recording).map(Some),
                    _ => table.play_seat(seat, recording),
                })
            };
            let peers: Vec<_> = (0..table.sockets.len()).map(spawn).collect();
            let endings: Vec<_> = peers.into_iter().map(|peer| peer.join()).collect();
            gone.store(true, Ordering::Relaxed);
            let ruling = server.map(|server| unwind(server.join())).transpose()?;
            anyhow::Ok((
                endings.into_iter().map(unwind).filter_map(Result::transpose).collect::<Result<Vec<_>>>()?,
                ruling,
            ))
        })?;
        let paths = table.meeting.as_ref().map(Meeting::paths);
        drop(table);

        let (report, verdict) = (Report::new(&endings, paths), judge(&endings, ruling.as_ref()));
        if self.json {
            say!("{}", serde_json::to_string(&report)?);
        } else {
            report.print::<G>(&self, &endings, ruling.as_ref(), &verdict);
        }
        Ok(verdict)
    }
}

fn unwind<T>(joined: thread::Result<T>) -> T {
    joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Checks the drops, and returns the first player who plays the whole match.
fn first_to_stay(args: &MatchArgs, seats: usize) -> Result<usize> {
    for (index, Vanishing { player, frame }) in args.drop.iter().copied().enumerate() {
        ensure!(player < seats, "--drop {player}@{frame}: the players are 0 to {}", seats - 1);
        ensure!(frame < args.frames, "--drop {player}@{frame}: the match ends at frame {}", args.frames);
        ensure!(
            args.drop[..index].iter().all(|earlier| earlier.player != player),
            "--drop names player {player} twice"
        );
    }
    (0..seats).find(|&seat| args.drop.iter().all(|drop| drop.player != seat)).context("--drop must leave one player")
}

/// What the peers' threads share.
struct Table<'a, G: Example> {
    args: &'a MatchArgs,
    assets: G::Assets,
    setup: G::Setup,
    sockets: Vec<UdpSocket>,
    server: Option<UdpSocket>,
    /// With `--rooms`, this takes the place of the sockets.
    meeting: Option<Meeting>,
    progress: ProgressBar,
    /// A peer's session is over, so there is no match left to rejoin.
    is_over: AtomicBool,
    /// How many peers have confirmed the last frame. Stock GGRS does not tell them of each other.
    peers_ended: AtomicUsize,
}

/// How the match ended for one peer.
struct Ending {
    seat: usize,
    /// What went wrong, if anything.
    trouble: Option<String>,
    is_desynced: bool,
    frames: u32,
    checksum: u64,
    /// The checksum of a second simulation that was given only the confirmed inputs, and never rolled back.
    offline_checksum: u64,
    stats: Stats,
    notices: Vec<Notice>,
    /// Which seats had a player on the last frame.
    taken: Vec<bool>,
    /// Why its recording stopped early.
    unrecorded: Option<String>,
}

impl<G: Example> Table<'_, G> {
    /// `None` for a player who was dropped and did not come back.
    fn play_seat(&self, seat: usize, recording: Option<Recording>) -> Result<Option<Ending>> {
        let vanishes_at = self.args.drop.iter().find(|drop| drop.player == seat).map(|drop| drop.frame);
        let ending = self.run_program(seat, vanishes_at, recording)?;
        let Some(away) = self.args.rejoin_after_ms.filter(|_| ending.is_none()) else { return Ok(ending) };
        let back = Instant::now() + Duration::from_millis(away);
        while Instant::now() < back && !self.is_over.load(Ordering::Relaxed) {
            thread::sleep(POLL_INTERVAL);
        }
        // A room closes with its match.
        let is_too_late = self.meeting.is_some() && self.is_over.load(Ordering::Relaxed);
        let ending = if is_too_late { None } else { self.run_program(seat, None, None)? };
        if ending.is_none() {
            self.progress.suspend(|| complain!("warning: the match ended before player {seat} could rejoin"));
        }
        Ok(ending)
    }

    fn new_sim(&self) -> Result<Simulation<'static, G>> {
        Ok(Simulation::new(self.assets.clone(), self.setup.clone(), self.args.seed)?)
    }

    fn connect(&self, seat: usize) -> Result<Box<Machine<G>>> {
        if let Some(meeting) = &self.meeting {
            let room = meeting.take_room(Some(seat))?;
            let (players, server) = (room.players(), room.host_id().filter(|_| self.server.is_some()));
            return self.start(seat, Watched::new(room, meeting), &players, server);
        }
        let (mut udp, mut players) = (UdpTransport::from_socket(self.sockets[seat].try_clone()?)?, Vec::new());
        if let Some(server) = &self.server {
            let server = udp.add_peer(server.local_addr()?);
            return self.start(seat, udp, &[], Some(server));
        }
        for (other, socket) in self.sockets.iter().enumerate() {
            players.push(if other == seat {
                Player::Local
            } else {
                Player::Remote(udp.add_peer(socket.local_addr()?))
            });
        }
        self.start(seat, udp, &players, None)
    }

    /// A client of `server` if there is one, and otherwise a session with `players`.
    fn start(
        &self,
        seat: usize,
        transport: impl Transport + 'static,
        players: &[Player],
        server: Option<PeerId>,
    ) -> Result<Box<Machine<G>>> {
        let (args, sim) = (self.args, self.new_sim()?);
        let link = SimulatedLink::new(transport, args.link.conditions(), args.seed.wrapping_add(seat as u64))?;
        Ok(match server {
            Some(server) => Box::new(Client::new(sim, link, server, args.link.client_settings().seat(seat))?),
            None => Box::new(Session::new(sim, players, link, args.link.settings::<G>().end_at(args.frames))?),
        })
    }

    /// One session from start to end, or `None` if it vanished or came too late.
    fn run_program(
        &self,
        seat: usize,
        vanishes_at: Option<u32>,
        recording: Option<Recording>,
    ) -> Result<Option<Ending>> {
        let (mut session, mut offline, mut notices) = (self.connect(seat)?, self.new_sim()?, Vec::new());
        if let Some(recording) = &recording {
            session.record(recording.recorder(session.sim())?);
        }
        let (mut last_update, mut has_played) = (Instant::now(), false);
        let is_second_run = vanishes_at.is_none() && self.args.drop.iter().any(|drop| drop.player == seat);
        while !session.status().is_over() {
            thread::sleep(POLL_INTERVAL);
            let now = Instant::now();
            let status = update_bots(&mut *session, now - last_update)?;
            last_update = now;
            has_played |= status == Status::Playing;
            let vanishes = has_played && vanishes_at.is_some_and(|frame| session.frame() >= frame);
            if vanishes || (is_second_run && !has_played && !status.is_over() && self.is_over.load(Ordering::Relaxed)) {
                return Ok(None);
            }
            follow_offline(&mut *session, &mut offline, &mut notices)?;
            self.progress.set_position(self.progress.position().max(session.confirmed().into()));
        }
        self.is_over.store(true, Ordering::Relaxed);
        session.stop_recording();
        // Those who are left may be too few to confirm the result, which is no fault if `--drop` took the others.
        let was_dropped = |seat| self.args.drop.iter().any(|drop| drop.player == seat);
        let is_expected = matches!(session.status(), Status::Unconfirmed { seat, .. } if was_dropped(seat));
        Ok(Some(Ending {
            seat,
            unrecorded: recording.and_then(|recording| recording.fault(session.recording_error())),
            trouble: trouble(session.status(), session.refusal()).filter(|_| !is_expected),
            is_desynced: matches!(session.status(), Status::Desynced { .. }),
            frames: session.confirmed(),
            checksum: session.checksum(),
            offline_checksum: offline.checksum(),
            stats: session.stats(),
            taken: (0..self.sockets.len()).map(|seat| session.player(seat) != Player::Empty).collect(),
            notices,
        }))
    }
}

/// Takes the news of one update, and brings `offline` up to the confirmed frame.
fn follow_offline<G: Example>(
    session: &mut Machine<G>,
    offline: &mut Simulation<G>,
    notices: &mut Vec<Notice>,
) -> Result<()> {
    while session.poll_event().is_some() {}
    let known = notices.len();
    notices.extend(std::iter::from_fn(|| session.poll_notice()));
    if notices[known..].iter().any(|notice| matches!(notice, Notice::Replaced { .. })) {
        let saved = session.timeline().saved(session.confirmed()).context("the confirmed frame is not held")?;
        let mut bytes = Vec::new();
        while let len = Simulation::write_saved(saved, &mut bytes)?
            && len > bytes.len()
        {
            bytes.resize(len, 0);
        }
        return Ok(offline.load_bytes(&bytes)?);
    }
    Ok(session.confirmed_inputs().try_for_each(|(_, inputs)| offline.advance(inputs, &mut |_, _| ()))?)
}

fn judge(endings: &[Ending], ruling: Option<&Ruling>) -> Verdict {
    let fault = |ending: &Ending| {
        let (player, first) = (ending.seat, &endings[0]);
        if let Some(trouble) = &ending.trouble {
            Some(format!("player {player}: {trouble}"))
        } else if let Some(Notice::Desync { frame, .. }) =
            ending.notices.iter().find(|notice| matches!(notice, Notice::Desync { .. }))
        {
            Some(format!("player {player}: desync at frame {frame}, which the server repaired"))
        } else if ruling.is_some_and(|ruling| ruling.checksum != ending.checksum) {
            Some(format!("player {player}: desync from the server at the end"))
        } else if ending.checksum != ending.offline_checksum {
            Some(format!("player {player}: desync from an offline run of the confirmed inputs"))
        } else if ending.taken != first.taken {
            Some(format!("player {player}: cut off from player {} at the end", first.seat))
        } else {
            (ending.checksum != first.checksum)
                .then(|| format!("player {player}: desync from player {} at the end", first.seat))
        }
    };
    // A peer that finds a desync stops, and the others may then time out. The desync is the cause.
    let mut peers: Vec<_> = endings.iter().collect();
    peers.sort_by_key(|ending| !ending.is_desynced);
    let unrecorded =
        || endings.iter().find_map(|ending| ending.unrecorded.clone()).or_else(|| ruling?.unrecorded.clone());
    peers.into_iter().find_map(fault).or_else(unrecorded).map_or(Verdict::Passed, Verdict::Failed)
}

/// What went wrong, if a session has ended badly.
pub(crate) fn trouble(status: Status, refusal: Option<&Refusal>) -> Option<String> {
    match status {
        Status::Desynced { frame, .. } => Some(format!("desync at frame {frame}")),
        Status::TimedOut { .. } => Some("a peer or the server did not answer".into()),
        Status::Unconfirmed { seat, .. } => Some(format!("the result cannot be confirmed without seat {seat}")),
        Status::Dismissed { reason } => Some(reason.to_string()),
        Status::Refused { .. } => refusal.map(Refusal::to_string),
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
    /// With `--rooms`, how the players last reached each other.
    #[serde(skip_serializing_if = "Option::is_none")]
    paths: Option<String>,
}

impl Report {
    fn new(endings: &[Ending], paths: Option<String>) -> Self {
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
            paths,
        }
    }

    fn print<G: Example>(&self, args: &MatchArgs, endings: &[Ending], ruling: Option<&Ruling>, verdict: &Verdict) {
        let link = &args.link;
        let (mode, delay) = (link.mode::<G>(), link.input_delay(link.mode::<G>()));
        let mode = match mode {
            Mode::Rollback => "",
            Mode::Lockstep => ", in lockstep",
            Mode::Server => ", with a server",
            Mode::Ggrs => ", through stock GGRS",
        };
        say!("{}: {} bots, each on its own UDP socket{mode}", G::NAME, endings[0].taken.len());
        say!("  link        {} ms round trip, {} ms jitter, {}% loss", link.rtt_ms, link.jitter_ms, link.loss);
        self.paths.iter().for_each(|paths| say!("  paths       {paths}, found through the room service"));
        say!("  frames      {} confirmed, at {:.1} a second on the slowest peer", self.frames, self.fps);
        say!("  rollbacks   {} over all peers, with {delay} frames of input delay", self.rollbacks);
        if let Some(ruling) = ruling {
            say!("  late        {} inputs missed their tick on the server", ruling.late_inputs);
        }
        say!(
            "  traffic     {} B/s up and {} B/s down for the busiest player; largest datagram {} B",
            self.up_bytes_per_s,
            self.down_bytes_per_s,
            self.max_datagram_bytes
        );
        if link.corrupt > 0.0 {
            let rejected: u64 = endings.iter().map(|ending| ending.stats.rejected).sum();
            say!("  damage      {rejected} datagrams dropped over all peers, with {}% corrupted", link.corrupt);
        }
        let stayed = endings.iter().find(|ending| args.drop.iter().all(|drop| drop.player != ending.seat));
        for notice in stayed.iter().flat_map(|ending| &ending.notices) {
            match notice {
                Notice::SeatEmptied { seat, frame, .. } => {
                    say!("  roster      a bot took player {seat}'s seat at frame {frame}")
                }
                Notice::SeatTaken { seat, frame: frame @ 1.., .. } => {
                    say!("  roster      player {seat} rejoined at frame {frame}")
                }
                _ => {}
            }
        }
        say!("  checksums   {}", self.checksums.join(" "));
        if *verdict == Verdict::Passed {
            say!("In sync: every peer ended on the checksum of an offline run of the confirmed inputs.");
        }
    }
}
